//! The course of a debugging session: launching, running and stopping.

use std::collections::BTreeMap;
use std::path::Path;
use std::sync::Arc;

use serde_json::{Value, json};
use supercycle::Buttons;
use supercycle_formats::Picture;
use supercycle_formats::movie::{Input, Setup};

use super::breakpoints::Group;
use super::request::{Call, Thread};
use super::sources::{MAX_ROOTS, Sources};
use super::{Host, Launch, Request, Target};
use crate::{Breakpoint, Command, Debugger, Motion, Processor, Program, Reason, Space};

/// A response's body, or its message of failure.
pub(super) type Answer = Result<Value, Failure>;

pub(super) struct Failure(pub String);

impl<E: std::fmt::Display> From<E> for Failure {
    fn from(error: E) -> Self {
        Self(error.to_string())
    }
}

/// A game that has been launched.
pub(super) struct Session {
    pub debugger: Debugger,
    pub sources: Sources,
    pub groups: BTreeMap<Group, Vec<Breakpoint>>,
    pub last_id: u32,
    pub launch: Launch,
    /// What the client calls the first line, and the first column.
    pub origin: [u32; 2],
    movie: Option<(Setup, Vec<Input>)>,
    first_frame: u64,
    pad: Buttons,
    is_configured: bool,
    /// The processor that the last command was about, and why a pause was made.
    focus: Processor,
    pause_reason: &'static str,
    stops_reported: u64,
}

/// Turns requests into responses and events.
pub struct Server<'a> {
    host: &'a mut dyn Host,
    session: Option<Session>,
    origin: [u32; 2],
    messages: Vec<Value>,
    /// Events that follow the response to the current request.
    events: Vec<(&'static str, Value)>,
    last_seq: i32,
    has_ended: bool,
}

pub(super) fn thread_id(processor: Processor) -> i32 {
    processor as i32 + 1
}

/// The reference to an address.
pub(super) fn reference(space: Space, address: u32) -> String {
    format!("0x{:06X}", (space.index() as u32) << 24 | address & 0xFF_FFFF)
}

/// The space of a reference, and an address that may lie outside it.
pub(super) fn dereference(reference: &str, offset: i32) -> Result<(Space, i64), Failure> {
    let number = reference.strip_prefix("0x").map_or_else(|| reference.parse(), |hex| u32::from_str_radix(hex, 16));
    let found = number.ok().and_then(|number| Some((*Space::ALL.get(number as usize >> 24)?, number & 0xFF_FFFF)));
    let (space, address) = found.ok_or("that is not a memory reference")?;
    Ok((space, i64::from(address) + i64::from(offset)))
}

/// The protocol leaves out what is absent. Only `dataId` may be null.
fn drop_nulls(value: &mut Value) {
    match value {
        Value::Object(fields) => {
            fields.retain(|name, field| !field.is_null() || name == "dataId");
            fields.values_mut().for_each(drop_nulls);
        }
        Value::Array(items) => items.iter_mut().for_each(drop_nulls),
        _ => {}
    }
}

fn capabilities() -> Value {
    #[rustfmt::skip]
    let names = [
        "ConfigurationDoneRequest", "ConditionalBreakpoints", "FunctionBreakpoints", "InstructionBreakpoints",
        "DataBreakpoints", "DataBreakpointBytes", "EvaluateForHovers", "StepBack", "SteppingGranularity", "SetVariable",
        "ReadMemoryRequest", "WriteMemoryRequest", "DisassembleRequest", "TerminateRequest",
    ];
    names.into_iter().map(|name| (format!("supports{name}"), true)).collect()
}

impl<'a> Server<'a> {
    /// A server that has heard nothing yet.
    pub fn new(host: &'a mut dyn Host) -> Self {
        let (messages, events) = Default::default();
        Self { host, session: None, origin: [1; 2], messages, events, last_seq: 0, has_ended: false }
    }

    /// Whether [`Server::work`] has anything to do.
    pub fn is_running(&self) -> bool {
        self.session.as_ref().is_some_and(|session| session.is_configured && session.debugger.stop().is_none())
    }

    /// Whether the client has disconnected.
    pub fn has_ended(&self) -> bool {
        self.has_ended
    }

    /// What is to be sent, in order.
    pub fn take_messages(&mut self) -> Vec<Value> {
        std::mem::take(&mut self.messages)
    }

    /// Answers the body of a message.
    pub fn handle(&mut self, body: &[u8]) {
        match Request::parse(body) {
            Ok(Request { seq, command, call }) => {
                let (body, message) = match call.map_err(Failure).and_then(|call| self.answer(call)) {
                    Ok(body) => (body, None),
                    Err(Failure(message)) => (json!({}), Some(message)),
                };
                let success = message.is_none();
                self.send(json!({
                    "type": "response", "request_seq": seq, "command": command,
                    "success": success, "message": message, "body": body,
                }));
            }
            Err(error) => self.say(error.to_string()),
        }
        self.send_events();
    }

    /// Runs at most a frame.
    pub fn work(&mut self) {
        if let Some(Session { debugger, movie, first_frame, pad, is_configured: true, .. }) = &mut self.session {
            let index = (debugger.frames[debugger.at].number - *first_frame) as usize;
            debugger.run(&mut |console| match movie
                .as_ref()
                .and_then(|(setup, inputs)| Some((setup, inputs.get(index)?)))
            {
                Some((setup, input)) => setup.apply(*input, console),
                None => console.set_pad(0, *pad),
            });
        }
        self.send_events();
    }

    fn send(&mut self, mut message: Value) {
        self.last_seq = self.last_seq.checked_add(1).unwrap_or(1);
        message["seq"] = self.last_seq.into();
        drop_nulls(&mut message);
        self.messages.push(message);
    }

    fn say(&mut self, text: String) {
        self.events.push(("output", json!({ "category": "console", "output": text + "\n" })));
    }

    fn send_events(&mut self) {
        self.events.extend(self.session.as_mut().and_then(Session::new_stop).map(|body| ("stopped", body)));
        for (event, body) in std::mem::take(&mut self.events) {
            self.send(json!({ "type": "event", "event": event, "body": body }));
        }
    }

    fn answer(&mut self, call: Call) -> Answer {
        match call {
            Call::Initialize { path_format: Some(format), .. } if format != "path" => {
                return Err("only the path format \"path\" is supported".into());
            }
            Call::Initialize { lines_start_at1, columns_start_at1, .. } => {
                self.origin = [lines_start_at1, columns_start_at1].map(|at_1| at_1.unwrap_or(true).into());
                return Ok(capabilities());
            }
            Call::Launch(launch) => self.launch(launch)?,
            Call::Disconnect {} => self.has_ended = true,
            Call::Terminate {} => {
                self.session = None;
                self.events.push(("terminated", Value::Null));
            }
            Call::Threads {} => {
                let processors = self.session.iter().flat_map(|session| session.debugger.processors());
                let threads =
                    processors.map(|processor| json!({ "id": thread_id(processor), "name": processor.name() }));
                return Ok(json!({ "threads": threads.collect::<Value>() }));
            }
            call => return self.session.as_mut().ok_or("no game has been launched")?.answer(call, self.host),
        }
        Ok(Value::Null)
    }

    fn launch(&mut self, launch: Launch) -> Result<(), Failure> {
        if self.session.is_some() {
            return Err("a game has been launched already".into());
        }
        if launch.source_roots.len() > MAX_ROOTS {
            return Err(format!("sourceRoots may name at most {MAX_ROOTS} folders").into());
        }
        let Target { console, symbols, movie } = self.host.load(&launch)?;
        let (first_frame, mut debugger, mut sources) =
            (console.frame_count(), Debugger::new(console), Sources::default());
        if let Some((path, bytes)) = symbols {
            let program = Program::parse(&bytes).map_err(|error| format!("cannot read {}: {error}", path.display()))?;
            sources = Sources::find(&program, &launch.source_roots, &path, self.host);
            debugger.set_program(Arc::new(program));
        }
        if debugger.program().files().is_empty() {
            self.say("There are no source lines. Assemble with ca65 -g, and link with ld65 --dbgfile.".into());
        }
        self.events.push(("initialized", Value::Null));
        self.session = Some(Session {
            debugger,
            sources,
            groups: BTreeMap::new(),
            last_id: 0,
            launch,
            origin: self.origin,
            movie,
            first_frame,
            pad: Buttons::empty(),
            is_configured: false,
            focus: Processor::Cpu,
            pause_reason: "entry",
            stops_reported: 0,
        });
        Ok(())
    }
}

impl Session {
    pub fn thread(&self, id: i32) -> Result<Processor, Failure> {
        let found = self.debugger.processors().into_iter().find(|&processor| thread_id(processor) == id);
        Ok(found.ok_or("there is no such thread")?)
    }

    /// The processor of a stack frame, or else the one that was last stepped or stopped.
    pub fn processor_of(&self, frame: Option<i32>) -> Result<Processor, Failure> {
        frame.map_or(Ok(self.focus), |frame| self.thread(frame / super::inspection::IDS_PER_THREAD))
    }

    fn new_stop(&mut self) -> Option<Value> {
        let stop = self.debugger.stop().filter(|_| self.debugger.stops() != self.stops_reported)?;
        self.stops_reported = self.debugger.stops();
        let (reason, hit) = match stop.reason {
            Reason::Paused => (self.pause_reason, None),
            Reason::Step | Reason::OldestMoment => ("step", None),
            Reason::Breakpoint(id) => (self.group_of(id).map_or("breakpoint", Group::reason), Some([id])),
            Reason::Watchpoint(id, _) => ("data breakpoint", Some([id])),
        };
        if hit.is_some() {
            self.focus = stop.moment.processor;
        }
        Some(json!({
            "reason": reason, "description": self.debugger.describe_stop(), "threadId": thread_id(self.focus),
            "allThreadsStopped": true, "hitBreakpointIds": hit,
        }))
    }

    fn resume(&mut self, thread: &Thread, motion: Motion, is_backward: bool) -> Answer {
        self.focus = self.thread(thread.thread_id)?;
        let by_source_line = thread.granularity.as_deref() != Some("instruction");
        self.debugger.resume(Command { motion, processor: self.focus, is_backward, by_source_line });
        Ok(if motion == Motion::Run && !is_backward { json!({ "allThreadsContinued": true }) } else { Value::Null })
    }

    fn answer(&mut self, call: Call, host: &mut dyn Host) -> Answer {
        match call {
            Call::ConfigurationDone {} => {
                if !std::mem::replace(&mut self.is_configured, true)
                    && self.launch.stop_on_entry
                    && !self.launch.no_debug
                {
                    self.debugger.pause();
                }
                Ok(Value::Null)
            }
            Call::Pause(thread) => {
                (self.focus, self.pause_reason) = (self.thread(thread.thread_id)?, "pause");
                self.debugger.pause();
                Ok(Value::Null)
            }
            Call::Continue(thread) => self.resume(&thread, Motion::Run, false),
            Call::ReverseContinue(thread) => self.resume(&thread, Motion::Run, true),
            Call::Next(thread) => self.resume(&thread, Motion::Over, false),
            Call::StepIn(thread) => self.resume(&thread, Motion::Into, false),
            Call::StepOut(thread) => self.resume(&thread, Motion::Out, false),
            Call::StepBack(thread) => self.resume(&thread, Motion::Over, true),
            Call::SetBreakpoints { source, breakpoints } => self.set_source_breakpoints(source, &breakpoints, host),
            Call::SetFunctionBreakpoints { breakpoints } => self.set_function_breakpoints(&breakpoints),
            Call::SetInstructionBreakpoints { breakpoints } => self.set_instruction_breakpoints(&breakpoints),
            Call::SetDataBreakpoints { breakpoints } => self.set_data_breakpoints(&breakpoints),
            Call::DataBreakpointInfo { variables_reference, name, frame_id, bytes } => {
                self.data_breakpoint_info(variables_reference, &name, frame_id, bytes)
            }
            Call::StackTrace { thread_id, start_frame, levels } => self.stack_trace(thread_id, start_frame, levels),
            Call::Scopes { frame_id } => self.scopes(frame_id),
            Call::Variables { variables_reference, start, count } => self.variables(variables_reference, start, count),
            Call::SetVariable { variables_reference, name, value } => {
                self.set_variable(variables_reference, &name, &value)
            }
            Call::Evaluate { expression, frame_id, context } => match expression.strip_prefix('/') {
                Some(command) if context.as_deref() == Some("repl") => self.obey(command, host),
                _ => self.evaluate(&expression, frame_id),
            },
            Call::ReadMemory { memory_reference, offset, count } => self.read_memory(&memory_reference, offset, count),
            Call::WriteMemory { memory_reference, offset, data } => self.write_memory(&memory_reference, offset, &data),
            Call::Disassemble { memory_reference, offset, instruction_offset, instruction_count } => {
                self.disassemble(&memory_reference, offset, instruction_offset, instruction_count)
            }
            // There are no exceptions to filter, and the server answers the rest.
            _ => Ok(Value::Null),
        }
    }

    /// The commands of the debug console, which stand in for a pad and a screen.
    fn obey(&mut self, command: &str, host: &mut dyn Host) -> Answer {
        let result = match command.trim().split_once(' ').unwrap_or((command.trim(), "")) {
            ("pad", names) => {
                let button =
                    |name: &str| Buttons::from_name(&name.to_uppercase()).ok_or(format!("{name:?} is not a button"));
                self.pad = names.split_whitespace().map(button).collect::<Result<_, _>>()?;
                "Pad 1 is set for the frames that have not yet begun".to_owned()
            }
            ("screenshot", path) if !path.is_empty() => {
                let mut picture = Picture::default();
                picture.copy_from(self.debugger.console().frame());
                let path = self.launch.program.parent().unwrap_or(Path::new("")).join(path.trim());
                host.save_picture(&path, &picture)?;
                format!("Saved {}", path.display())
            }
            _ => return Err("the commands are /pad [BUTTON...] and /screenshot FILE.png".into()),
        };
        Ok(json!({ "result": result, "variablesReference": 0 }))
    }
}
