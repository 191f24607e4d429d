//! A debugger for the 65816, the SPC700, the SA-1 and the Super FX, which also runs backwards.
//!
//! A [`Debugger`] has a console of its own, and a snapshot of the start of each recent frame. To move in either
//! direction it replays a frame to find the [`Moment`] to stop at, and then again up to that moment. A host's console
//! is only ever read, so looking cannot change its run.
//!
//! ```
//! use supercycle::{Config, Console, Rom};
//! use supercycle_debugger::{Breakpoint, Command, Debugger, Motion, Processor};
//!
//! # fn main() -> Result<(), Box<dyn std::error::Error>> {
//! let rom = Rom::parse(&std::fs::read("../../tests/cartridges/game.sfc")?)?;
//! let mut debugger = Debugger::new(Console::new(rom, Config::default()));
//! let reset = debugger.evaluate("{$FFFC}", Processor::Cpu)? as u32;
//! debugger.set_breakpoints(vec![Breakpoint::at(Processor::Cpu, reset + 2)])?;
//! debugger.run(&mut |_| {});
//! assert_eq!(debugger.program_counter(Processor::Cpu), reset + 2);
//!
//! debugger.resume(Command::new(Motion::Into, Processor::Cpu).backward());
//! debugger.run(&mut |_| {});
//! assert_eq!(debugger.program_counter(Processor::Cpu), reset + 1);
//! # Ok(())
//! # }
//! ```
#![forbid(unsafe_code)]

mod breakpoint;
pub mod dap;
mod debugger;
mod disassembly;
mod edit;
mod expression;
pub mod graphics;
mod lane;
mod look;
mod machine;
mod motion;
mod pass;
mod processor;
mod program;
mod register_writes;
mod trace;
mod track;

pub use breakpoint::{Breakpoint, BreakpointError, MAX_BREAKPOINTS, MAX_WATCHED_BYTES, Triggers};
pub use debugger::{Debugger, HISTORY_FRAMES, Progress};
pub use disassembly::Instruction;
pub use edit::EditError;
pub use expression::{Expression, ExpressionError, MAX_EXPRESSION_BYTES};
pub use machine::Space;
pub use motion::{Command, Moment, Motion, Reason, Stop};
pub use processor::{Processor, Register, Registers};
pub use program::{Label, Program, ProgramError, SYMBOL_EXTENSIONS};
pub use register_writes::{RegisterWrite, WriteGroup, register_name};
pub use trace::{MAX_TRACE_ENTRIES, Trace, TraceEntry};
pub use track::{Access, Call, CallKind};
