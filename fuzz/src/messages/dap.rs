//! The debugger's inputs: an editor's requests with their expressions, and the symbol files that it loads.

use std::path::{Path, PathBuf};

use serde_json::{Value, json};
use supercycle::{Config, Console};
use supercycle_debugger::dap::{Host, Launch, Server, Target, read_message};
use supercycle_debugger::{Expression, Processor, Program};
use supercycle_formats::Picture;
use supercycle_formats::symbols::Symbols;

use crate::boards;
use crate::files::text::seeds_of;

const DEBUG_FILE: &str = "version\tmajor=2,minor=0
file\tid=0,name=\"a.s\",size=20,mtime=0x1,mod=0
line\tid=0,file=0,line=3,span=0
line\tid=1,file=0,line=4,type=2,count=1,span=1+0
seg\tid=0,name=\"CODE\",start=0x8000,size=0x10,type=ro,oname=\"a.sfc\",ooffs=0
seg\tid=1,name=\"ZEROPAGE\",start=0x10,size=0x10,type=rw
span\tid=0,seg=0,start=0,size=3
span\tid=1,seg=0,start=3,size=3
scope\tid=0,name=\"\",mod=0
scope\tid=1,name=\"main\",parent=0
sym\tid=0,name=\"reset\",scope=1,size=3,val=0x8003,seg=0,type=lab
sym\tid=1,name=\"score\",scope=0,size=2,val=0x10,seg=1,type=lab
";

/// Has one file, and loads a cartridge that calls a routine for ever, on the board that the launch's name picks.
struct Files;

impl Host for Files {
    fn load(&mut self, launch: &Launch) -> Result<Target, String> {
        let board = [boards::PLAIN, boards::SA1, boards::SUPER_FX][launch.program.as_os_str().len() % 3];
        let mut program = crate::programs::Program::new();
        program.absolute(0x20, 0x8009).bytes(&[0xCB, 0x80, 0xFA, 0xE6, 0x10, 0x60]);
        let console = Console::new(board.rom(&program.image, &[]), Config::default());
        Ok(Target { console, symbols: Some(("a.dbg".into(), DEBUG_FILE.into())), movie: None })
    }

    fn identify(&self, path: &Path) -> Option<(PathBuf, u64)> {
        path.ends_with("a.s").then(|| ("/a.s".into(), 20))
    }

    fn save_picture(&mut self, _: &Path, _: &Picture) -> Result<(), String> {
        Ok(())
    }
}

/// The input is read as a stream of messages, and again with a message on each line, as no mutation mends a length.
pub fn requests(bytes: &[u8]) -> bool {
    let (mut host, mut stream, mut succeeded) = (Files, bytes, false);
    let mut server = Server::new(&mut host);
    let framed: Vec<_> = std::iter::from_fn(|| read_message(&mut stream).ok().flatten()).collect();
    for body in framed.iter().map(Vec::as_slice).chain(bytes.split(|&byte| byte == b'\n')).take(12) {
        server.handle(body);
        if server.is_running() {
            server.work();
        }
        succeeded |=
            server.take_messages().iter().any(|message| message["command"] == "launch" && message["success"] == true);
    }
    succeeded
}

pub fn request_seeds() -> Vec<Vec<u8>> {
    let line = |command: &str, arguments: Value| {
        json!({ "seq": 1, "type": "request", "command": command, "arguments": arguments }).to_string()
    };
    let (thread, place) = (json!({ "threadId": 1 }), "0x7E0010");
    let requests = [
        (
            "setBreakpoints",
            json!({ "source": { "path": "a.s" }, "breakpoints": [{ "line": 3, "condition": "[score] > 1" }] }),
        ),
        ("setFunctionBreakpoints", json!({ "breakpoints": [{ "name": "reset" }] })),
        ("setInstructionBreakpoints", json!({ "breakpoints": [{ "instructionReference": "0x8009", "offset": 2 }] })),
        ("dataBreakpointInfo", json!({ "name": "score", "bytes": 2 })),
        ("setDataBreakpoints", json!({ "breakpoints": [{ "dataId": "16/2", "accessType": "write" }] })),
        ("stackTrace", json!({ "threadId": 1, "startFrame": 0, "levels": 9 })),
        ("scopes", json!({ "frameId": 1000 })),
        ("variables", json!({ "variablesReference": 1000, "start": 0, "count": 9 })),
        ("variables", json!({ "variablesReference": 1002 })),
        ("variables", json!({ "variablesReference": 1003 })),
        ("setVariable", json!({ "variablesReference": 1000, "name": "A", "value": "$12" })),
        ("setVariable", json!({ "variablesReference": 1002, "name": "score", "value": "$0012 (18)" })),
        ("evaluate", json!({ "expression": "score", "context": "hover", "frameId": 2000 })),
        ("evaluate", json!({ "expression": "/pad a start", "context": "repl" })),
        ("evaluate", json!({ "expression": "/screenshot a.png", "context": "repl" })),
        ("evaluate", json!({ "expression": "({score} * 3 / a) << 2 == -1 || !x", "context": "repl" })),
        ("readMemory", json!({ "memoryReference": place, "offset": -3, "count": 9 })),
        ("writeMemory", json!({ "memoryReference": place, "offset": 3, "data": "AAEC" })),
        (
            "disassemble",
            json!({ "memoryReference": "0x8003", "offset": 1, "instructionOffset": -2, "instructionCount": 9 }),
        ),
    ];
    let motions =
        ["continue", "reverseContinue", "next", "stepIn", "stepOut", "stepBack", "pause", "threads", "terminate"];
    let all = requests.into_iter().chain(motions.map(|command| (command, thread.clone())));
    let session = |(number, (command, arguments)): (usize, (&str, Value))| {
        let launch = line("launch", json!({ "program": "a".repeat(1 + number % 3), "stopOnEntry": true }));
        let start = [
            line("initialize", json!({})),
            launch,
            line("configurationDone", json!({})),
            line("stepIn", thread.clone()),
        ];
        format!("{}\n{}\n{}", start.join("\n"), line(command, arguments), line("continue", thread.clone())).into_bytes()
    };
    let hello = line("initialize", json!({}));
    all.enumerate().map(session).chain([format!("Content-Length: {}\r\n\r\n{hello}", hello.len()).into()]).collect()
}

/// The first line is an expression, and the rest a symbol file.
pub fn symbols(bytes: &[u8]) -> bool {
    let mut parts = bytes.splitn(2, |&byte| byte == b'\n');
    let (expression, file) =
        (String::from_utf8_lossy(parts.next().unwrap_or_default()), parts.next().unwrap_or_default());
    if let Ok(symbols) = Symbols::parse(file) {
        _ = (
            symbols.address(&expression),
            [0, 0x10, 0x8003, 0x7E_0010, 0xFF_FFFF].map(|address| symbols.name(address)),
        );
    }
    Program::parse(file).is_ok_and(|program| Expression::parse(&expression, Processor::Cpu, &program).is_ok())
}

pub fn symbol_seeds() -> Vec<Vec<u8>> {
    seeds_of(&[
        &format!("[score + 1] * (a - $10) >= {{main::reset}} && ~x\n{DEBUG_FILE}"),
        "reset\nal 808000 .reset\nal C:0010 .score\nal 808002 .@loop\n",
        "score\n\u{FEFF}; wla\r\n[labels]\r\n80:8000 reset\r\n[definitions]\r\n00000010 score ; two bytes\r\n",
    ])
}
