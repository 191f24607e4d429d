//! Cartridges with their debug files, and short ways to drive a debugger.

use std::path::{Path, PathBuf};
use std::sync::{Arc, OnceLock};

use supercycle::{Config, Console, Fill, Rom};
use supercycle_debugger::{Breakpoint, Command, Debugger, Motion, Processor, Program, Stop, Triggers};

use crate::program::{self, NMI_HANDLER, RTI, WAI};

pub fn cartridges() -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR")).join("../../tests/cartridges").canonicalize().unwrap()
}

/// Holds game.sfc, superfx.sfc and their debug files, built with ca65 and ld65.
pub fn built() -> &'static Path {
    static FOLDER: OnceLock<PathBuf> = OnceLock::new();
    FOLDER.get_or_init(|| {
        let folder = Path::new(env!("CARGO_TARGET_TMPDIR")).join("debug-files");
        for name in ["game", "superfx"] {
            let script = cartridges().join(name).join("build.py");
            let status = std::process::Command::new("python3").arg(script).arg("--debug").arg(&folder).status();
            assert!(status.is_ok_and(|status| status.success()), "this needs python3 and cc65: see scripts/test");
        }
        folder
    })
}

pub fn console_of(image: &[u8]) -> Console {
    Console::new(Rom::parse(image).unwrap(), Config { power_on_ram: Some(Fill::Zeros), ..Config::default() })
}

/// `name` is game, superfx or sa1.
pub fn console(name: &str) -> Console {
    match name {
        "sa1" => console_of(&sa1_image()),
        _ => console_of(&std::fs::read(built().join(name).with_extension("sfc")).unwrap()),
    }
}

pub fn debugger(name: &str) -> Debugger {
    let mut debugger = Debugger::new(console(name));
    if let Ok(bytes) = std::fs::read(built().join(name).with_extension("dbg")) {
        debugger.set_program(Arc::new(Program::parse(&bytes).unwrap()));
    }
    debugger
}

pub const SA1_LOOP: u32 = 0xA00C;
pub const SA1_ROUTINE: u32 = 0xB000;
pub const SA1_HANDLER: u32 = 0xC000;

/// The SA-1 calls a routine that counts in byte $10 of I-RAM. The console sleeps, and passes each NMI on.
fn sa1_image() -> Vec<u8> {
    let mut code = program::Program::new();
    let start = code.at;
    code.org(0xFFD5).bytes(&[0x23, 0x35, 5, 5]);
    code.org(start).store(0x2203, &[0x00, 0xA0, 0x00, 0xC0]).store(0x2200, &[0]).store(0x4200, &[0x80]);
    code.bytes(&[WAI, 0x80, 0xFD]);
    code.org(NMI_HANDLER).load(0x3010).absolute(0x8D, 0x0020).store(0x2200, &[0x10]).bytes(&[RTI]);
    code.org(0xA000).bytes(&[0x18, 0xFB]).store(0x222A, &[0xFF]).store(0x220A, &[0x10]);
    code.absolute(0x20, SA1_ROUTINE as u16).bytes(&[0xE8, 0x80, 0xFA]);
    code.org(SA1_ROUTINE as u16).bytes(&[0xE6, 0x10, 0x60]);
    code.org(SA1_HANDLER as u16).store(0x220B, &[0x10]).bytes(&[RTI]);
    code.image
}

pub fn state(console: &Console) -> Vec<u8> {
    let mut bytes = Vec::new();
    console.save_state(&mut bytes);
    bytes
}

pub trait Drive {
    fn go(&mut self, command: Command) -> Stop;
    fn address(&self, text: &str) -> u32;
    /// Runs on with one breakpoint.
    fn hit(&mut self, breakpoint: Breakpoint) -> Stop;
    fn place(&self, processor: Processor) -> String;

    fn step(&mut self, motion: Motion, processor: Processor) -> Stop {
        self.go(Command::new(motion, processor))
    }

    fn back(&mut self, motion: Motion, processor: Processor) -> Stop {
        self.go(Command::new(motion, processor).backward())
    }

    fn run_to(&mut self, processor: Processor, text: &str) -> Stop {
        self.step(Motion::To(self.address(text)), processor)
    }
}

impl Drive for Debugger {
    #[track_caller]
    fn go(&mut self, command: Command) -> Stop {
        self.resume(command);
        let mut frames = 0..400;
        while self.stop().is_none() && frames.next().is_some() {
            self.run(&mut |_| {});
        }
        self.stop().expect("a stop within 400 frames")
    }

    fn address(&self, text: &str) -> u32 {
        self.evaluate(text, Processor::Cpu).unwrap() as u32
    }

    #[track_caller]
    fn hit(&mut self, breakpoint: Breakpoint) -> Stop {
        self.set_breakpoints(vec![breakpoint]).unwrap();
        let stop = self.step(Motion::Run, Processor::Cpu);
        self.set_breakpoints(Vec::new()).unwrap();
        stop
    }

    fn place(&self, processor: Processor) -> String {
        self.name(processor, self.program_counter(processor)).unwrap_or_default()
    }
}

pub fn on_write(processor: Processor, address: u32) -> Breakpoint {
    Breakpoint { on: Triggers { write: true, ..Triggers::default() }, ..Breakpoint::at(processor, address) }
}

pub fn on_read(processor: Processor, address: u32) -> Breakpoint {
    Breakpoint { on: Triggers { read: true, ..Triggers::default() }, ..Breakpoint::at(processor, address) }
}
