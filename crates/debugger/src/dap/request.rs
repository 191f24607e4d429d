//! Requests, as far as the server uses them. Fields that it has no use for are ignored.

use std::path::PathBuf;

use serde::Deserialize;
use serde_json::{Value, json};

use super::MAX_MESSAGE_BYTES;

/// Why a message is not a request that can be answered.
#[derive(Debug, thiserror::Error)]
#[error("a message was dropped: {0}")]
pub struct RequestError(String);

/// A message from the client.
#[derive(Debug)]
pub struct Request {
    /// The number that the response repeats.
    pub seq: i32,
    /// Its name.
    pub command: String,
    /// What it asks, or why that is not understood.
    pub(super) call: Result<Call, String>,
}

impl Request {
    /// Reads the body of a message.
    pub fn parse(body: &[u8]) -> Result<Self, RequestError> {
        #[derive(Deserialize)]
        struct Envelope {
            seq: i32,
            r#type: String,
            command: String,
            arguments: Option<Value>,
        }
        if body.len() > MAX_MESSAGE_BYTES {
            return Err(RequestError("it is too large".into()));
        }
        let Envelope { seq, r#type, command, arguments } =
            serde_json::from_slice(body).map_err(|error| RequestError(error.to_string()))?;
        if r#type != "request" || seq < 1 {
            return Err(RequestError("it is not a request with a seq from 1".into()));
        }
        let call = serde_json::from_value(json!({ &command: arguments.unwrap_or(json!({})) })).map_err(|error| {
            let text = error.to_string();
            let is_unknown = text.starts_with(&format!("unknown variant `{command}`"));
            if is_unknown { "this request is not supported".into() } else { format!("bad arguments: {text}") }
        });
        Ok(Self { seq, command, call })
    }
}

/// The arguments of `launch`.
#[derive(Clone, Debug, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct Launch {
    /// The ROM.
    pub program: PathBuf,
    /// A symbol file. Without it, one beside the ROM is used.
    pub symbols: Option<PathBuf>,
    /// The folders that the assembler ran in.
    #[serde(default)]
    pub source_roots: Vec<PathBuf>,
    /// A state to start from.
    pub state: Option<PathBuf>,
    /// A movie to start from and take input from.
    pub movie: Option<PathBuf>,
    /// Stop before the first instruction.
    #[serde(default)]
    pub stop_on_entry: bool,
    /// Set no breakpoints.
    #[serde(default)]
    pub no_debug: bool,
}

#[derive(Debug, Deserialize)]
pub struct Source {
    pub path: Option<PathBuf>,
}

/// Where any kind of breakpoint is, and when it counts.
#[derive(Debug, Deserialize)]
pub struct Wanted<T> {
    #[serde(flatten)]
    pub at: T,
    pub condition: Option<String>,
}

#[derive(Debug, Deserialize)]
pub struct AtLine {
    pub line: u32,
}

#[derive(Debug, Deserialize)]
pub struct AtName {
    pub name: String,
}

#[derive(Debug, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct AtInstruction {
    pub instruction_reference: String,
    #[serde(default)]
    pub offset: i32,
}

#[derive(Debug, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct AtData {
    pub data_id: String,
    pub access_type: Option<AccessType>,
}

#[derive(Clone, Copy, Debug, Deserialize, PartialEq)]
#[serde(rename_all = "camelCase")]
pub enum AccessType {
    Read,
    Write,
    ReadWrite,
}

#[derive(Debug, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct Thread {
    pub thread_id: i32,
    pub granularity: Option<String>,
}

#[derive(Debug, Deserialize)]
#[serde(rename_all = "camelCase", rename_all_fields = "camelCase")]
pub enum Call {
    Initialize {
        lines_start_at1: Option<bool>,
        columns_start_at1: Option<bool>,
        path_format: Option<String>,
    },
    Launch(Launch),
    ConfigurationDone {},
    Disconnect {},
    Terminate {},
    SetBreakpoints {
        source: Source,
        #[serde(default)]
        breakpoints: Vec<Wanted<AtLine>>,
    },
    SetFunctionBreakpoints {
        breakpoints: Vec<Wanted<AtName>>,
    },
    SetInstructionBreakpoints {
        breakpoints: Vec<Wanted<AtInstruction>>,
    },
    SetDataBreakpoints {
        breakpoints: Vec<Wanted<AtData>>,
    },
    SetExceptionBreakpoints {},
    DataBreakpointInfo {
        variables_reference: Option<i32>,
        name: String,
        frame_id: Option<i32>,
        bytes: Option<u32>,
    },
    Continue(Thread),
    ReverseContinue(Thread),
    Next(Thread),
    StepIn(Thread),
    StepOut(Thread),
    StepBack(Thread),
    Pause(Thread),
    Threads {},
    StackTrace {
        thread_id: i32,
        #[serde(default)]
        start_frame: usize,
        #[serde(default)]
        levels: usize,
    },
    Scopes {
        frame_id: i32,
    },
    Variables {
        variables_reference: i32,
        #[serde(default)]
        start: usize,
        #[serde(default)]
        count: usize,
    },
    SetVariable {
        variables_reference: i32,
        name: String,
        value: String,
    },
    Evaluate {
        expression: String,
        frame_id: Option<i32>,
        context: Option<String>,
    },
    ReadMemory {
        memory_reference: String,
        #[serde(default)]
        offset: i32,
        count: u32,
    },
    WriteMemory {
        memory_reference: String,
        #[serde(default)]
        offset: i32,
        data: String,
    },
    Disassemble {
        memory_reference: String,
        #[serde(default)]
        offset: i32,
        #[serde(default)]
        instruction_offset: i32,
        instruction_count: u32,
    },
}
