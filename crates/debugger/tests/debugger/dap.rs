//! The protocol's server. tests/dap also drives the real program with a client that is not ours.

use std::io::Cursor;
use std::path::{Path, PathBuf};

use serde_json::{Value, json};
use supercycle_debugger::dap::{self, Host, Launch, Server, Target};
use supercycle_formats::Picture;

use crate::rig::*;

struct Files;

impl Host for Files {
    fn load(&mut self, launch: &Launch) -> Result<Target, String> {
        let (image, path) =
            (std::fs::read(&launch.program).map_err(|_| "no ROM")?, launch.program.with_extension("dbg"));
        Ok(Target {
            console: console_of(&image),
            symbols: Some((path.clone(), std::fs::read(path).unwrap())),
            movie: None,
        })
    }

    fn identify(&self, path: &Path) -> Option<(PathBuf, u64)> {
        Some((path.canonicalize().ok()?, path.metadata().ok()?.len()))
    }

    fn save_picture(&mut self, _: &Path, _: &Picture) -> Result<(), String> {
        Err("no disk".into())
    }
}

struct Client {
    server: Server<'static>,
    events: Vec<Value>,
    sources: PathBuf,
}

impl Client {
    /// The sources are not near the debug file, so the server learns of them from the breakpoints.
    fn launch(name: &str, stop_on_entry: bool) -> Self {
        let server = Server::new(Box::leak(Box::new(Files)));
        let mut client = Self { server, events: Vec::new(), sources: cartridges().join(name) };
        assert_eq!(client.ask("initialize", json!({ "adapterID": "supercycle" }))["supportsStepBack"], true);
        client.ask(
            "launch",
            json!({ "program": built().join(name).with_extension("sfc"), "stopOnEntry": stop_on_entry }),
        );
        assert_eq!(client.events.pop().unwrap()["event"], "initialized");
        client
    }

    fn response(&mut self, command: &str, arguments: Value) -> Value {
        let request = json!({ "seq": 1, "type": "request", "command": command, "arguments": arguments });
        self.server.handle(request.to_string().as_bytes());
        let mut messages = self.server.take_messages();
        self.events.extend(messages.drain(1..));
        messages.remove(0)
    }

    #[track_caller]
    fn ask(&mut self, command: &str, arguments: Value) -> Value {
        let mut response = self.response(command, arguments);
        assert_eq!(response["success"], true, "{response}");
        response["body"].take()
    }

    /// Returns why it stopped, which thread did, and the text of the line.
    #[track_caller]
    fn go(&mut self, command: &str, thread: i32) -> (String, i64, String) {
        self.ask(command, json!({ "threadId": thread }));
        for _ in 0..400 {
            self.server.work();
            self.events.extend(self.server.take_messages());
        }
        let stopped = self.events.pop().expect("a stop")["body"].take();
        let frame = self.ask("stackTrace", json!({ "threadId": stopped["threadId"] }))["stackFrames"][0].take();
        let text =
            frame["source"]["path"].as_str().map_or(String::new(), |path| std::fs::read_to_string(path).unwrap());
        let line = text.lines().nth((frame["line"].as_u64().unwrap() as usize).saturating_sub(1)).unwrap_or_default();
        (stopped["reason"].as_str().unwrap().into(), stopped["threadId"].as_i64().unwrap(), line.trim().into())
    }

    fn break_at(&mut self, file: &str, text: &str, condition: Option<&str>) -> Value {
        let path = self.sources.join(file);
        let line = std::fs::read_to_string(&path).unwrap().lines().position(|line| line.contains(text)).unwrap() + 1;
        let arguments =
            json!({ "source": { "path": path }, "breakpoints": [{ "line": line, "condition": condition }] });
        self.ask("setBreakpoints", arguments)["breakpoints"][0].take()
    }

    fn evaluate(&mut self, expression: &str) -> Value {
        self.ask("evaluate", json!({ "expression": expression, "context": "repl" }))["result"].take()
    }
}

fn stop(reason: &str, thread: i64, line: &str) -> (String, i64, String) {
    (reason.into(), thread, line.into())
}

#[test]
fn a_debug_file_cannot_multiply_a_breakpoint_or_name_another_machine() {
    struct Crafted;
    impl Host for Crafted {
        fn load(&mut self, _: &Launch) -> Result<Target, String> {
            // One file is recorded 2,000 times, and 8 of the records have 2,000 spans each on its first line.
            let mut file = "version major=2\nseg id=0,name=,start=32768,size=4000,ooffs=0\n".to_owned();
            let spans = (0..2000).map(|id| id.to_string()).collect::<Vec<_>>().join("+");
            for id in 0..2000 {
                let (name, spans) = (if id == 0 { r"\\host\m.s" } else { "m.s" }, if id < 9 { &spans } else { "0" });
                file += &format!("span id={id},seg=0,start={id},size=1\nfile id={id},name={name},size=1\n");
                file += &format!("line file={id},line=1,span={spans}\n");
            }
            Ok(Target { console: console("sa1"), symbols: Some(("a.dbg".into(), file.into())), movie: None })
        }

        fn identify(&self, path: &Path) -> Option<(PathBuf, u64)> {
            assert!(!path.to_string_lossy().contains("host"));
            Some(("m.s".into(), 1))
        }

        fn save_picture(&mut self, path: &Path, picture: &Picture) -> Result<(), String> {
            Files.save_picture(path, picture)
        }
    }
    let mut client =
        Client { server: Server::new(Box::leak(Box::new(Crafted))), events: Vec::new(), sources: "".into() };
    client.ask("initialize", json!({}));
    client.ask("launch", json!({ "program": "a" }));
    let refusal =
        client.response("setBreakpoints", json!({ "source": { "path": "m.s" }, "breakpoints": [{ "line": 1 }] }));
    assert!(refusal["message"].as_str().unwrap().contains("4096"), "{refusal}");
}

#[test]
fn a_session_breaks_steps_and_changes_variables() {
    let mut client = Client::launch("game", false);
    assert_eq!(client.break_at("main.s", "jsr read_pad", Some("{frame} == 2"))["verified"], true);
    assert_eq!(client.go("configurationDone", 1), stop("breakpoint", 1, "jsr read_pad"));
    assert_eq!(client.go("stepIn", 1), stop("step", 1, ":   lda HVBJOY"));
    assert_eq!(client.go("stepOut", 1), stop("step", 1, "inc frame"));
    assert_eq!(client.go("next", 1), stop("step", 1, "bra forever"));
    assert_eq!(client.evaluate("frame"), "$0003 (3), at $000008");
    assert_eq!(client.go("stepBack", 1), stop("step", 1, "inc frame"));

    let scope = client.ask("scopes", json!({ "frameId": 1000 }))["scopes"][2]["variablesReference"].take();
    let variables = client.ask("variables", json!({ "variablesReference": scope }))["variables"].take();
    let frame = variables.as_array().unwrap().iter().find(|variable| variable["name"] == "frame").unwrap();
    assert_eq!(frame["value"], "$0002 (2)");
    client.ask("setVariable", json!({ "variablesReference": scope, "name": "frame", "value": "$0140 (2)" }));
    let watch =
        client.ask("dataBreakpointInfo", json!({ "variablesReference": scope, "name": "frame" }))["dataId"].take();
    client.ask("setDataBreakpoints", json!({ "breakpoints": [{ "dataId": watch }] }));
    assert_eq!(client.go("continue", 1), stop("data breakpoint", 1, "bra forever"));
    // $41 $01
    assert_eq!(
        client.ask("readMemory", json!({ "memoryReference": frame["memoryReference"], "count": 2 }))["data"],
        "QQE="
    );

    client.ask("setDataBreakpoints", json!({ "breakpoints": [] }));
    client.ask("setFunctionBreakpoints", json!({ "breakpoints": [{ "name": "ride" }] }));
    client.evaluate("/pad start");
    assert_eq!(client.go("continue", 1).0, "function breakpoint");
    assert_eq!(client.evaluate("{lives}"), "$3 (3)");
}

#[test]
fn source_breakpoints_find_the_processor_that_runs_the_line() {
    let mut game = Client::launch("game", false);
    game.break_at("driver.s", "    s_call", None);
    let (reason, thread, line) = game.go("configurationDone", 1);
    assert!((&reason[..], thread) == ("breakpoint", 2) && line.contains("s_call"), "{line}");

    let mut superfx = Client::launch("superfx", false);
    superfx.break_at("draw.s", "sine_and_cosine 3, 5", None);
    superfx.break_at("main.s", "stx pictures", None);
    assert_eq!(superfx.go("configurationDone", 1), stop("breakpoint", 4, "sine_and_cosine 3, 5"));
    assert_eq!(superfx.go("next", 4), stop("step", 4, "iwt 6, 640"));
    // This line runs from work RAM.
    assert_eq!(superfx.go("continue", 4), stop("breakpoint", 1, "stx pictures"));
}

#[test]
fn bad_requests_fail_with_their_cause_and_the_session_goes_on() {
    let mut client = Client::launch("game", true);
    assert_eq!(client.go("configurationDone", 1).0, "entry");
    let cases = [
        ("restartFrame", json!({}), "not supported"),
        ("next", json!({ "threadId": "one" }), "bad arguments"),
        ("next", json!({ "threadId": 3 }), "no such thread"),
        ("launch", json!({ "program": "other.sfc" }), "already"),
        ("variables", json!({ "variablesReference": 1999 }), "no such scope"),
        ("setVariable", json!({ "variablesReference": 1000, "name": "db", "value": "256" }), "8 bits"),
        ("readMemory", json!({ "memoryReference": "0xFF000000", "count": 1 }), "not a memory reference"),
        ("writeMemory", json!({ "memoryReference": "0x8000", "data": "AA==" }), "no RAM at $8000"),
        ("disassemble", json!({ "memoryReference": "0", "instructionCount": 4_000_000_000_u32 }), "at most"),
        ("evaluate", json!({ "expression": "/pad jump", "context": "repl" }), "not a button"),
        ("evaluate", json!({ "expression": "/screenshot a.png", "context": "repl" }), "no disk"),
    ];
    for (command, arguments, cause) in cases {
        let response = client.response(command, arguments);
        assert!(response["success"] == false && response["message"].as_str().unwrap().contains(cause), "{response}");
    }
    let refused = client.break_at("main.s", "jsr read_pad", Some("nothing > 1"));
    assert!(refused["verified"] == false && refused["message"].as_str().unwrap().contains("nothing"));
    let arguments = json!({ "memoryReference": "0x01000000", "instructionOffset": -2, "instructionCount": 3 });
    assert_eq!(client.ask("disassemble", arguments)["instructions"].as_array().unwrap().len(), 3);
    let past_the_end = client.ask("readMemory", json!({ "memoryReference": "0x06000000", "offset": 543, "count": 4 }));
    assert_eq!(past_the_end["unreadableBytes"], 3);
}

#[test]
fn the_stream_is_bounded_and_a_message_that_is_no_request_is_dropped() {
    let serve = |input: String| {
        let mut output = Vec::new();
        dap::serve(Cursor::new(input), &mut output, &mut Files).map(|()| String::from_utf8(output).unwrap())
    };
    let frame = |body: &str| format!("Content-Length: {}\r\n\r\n{body}", body.len());
    let output =
        serve(frame(&"[".repeat(100_000)) + &frame(r#"{"seq":2,"type":"request","command":"threads"}"#)).unwrap();
    assert!(output.contains("a message was dropped") && output.contains(r#""request_seq":2"#), "{output}");
    for (input, cause) in [
        ("Content-Length: 99999999999\r\n\r\n".into(), "larger than the limit"),
        ("Content-Length: -1\r\n\r\n".into(), "Content-Length"),
        ("X: y\r\n".repeat(1000), "Content-Length"),
        ("Content-Length: 9\r\n\r\n{}".into(), "connection"),
    ] {
        assert!(serve(input).unwrap_err().to_string().contains(cause));
    }
}
