//! A fast, cycle-accurate SNES emulator.
//!
//! A [`Console`] does no I/O and reads no clock: its ROM, [`Config`] and input fix every picture, sample and state.
//!
//! ```
//! use supercycle::{Buttons, Config, Console, Rom};
//!
//! # fn main() -> Result<(), Box<dyn std::error::Error>> {
//! # let path = "../../tests/cartridges/game.sfc";
//! let rom = Rom::parse(&std::fs::read(path)?)?;
//! let mut console = Console::new(rom, Config::default());
//!
//! console.set_pad(0, Buttons::START | Buttons::RIGHT);
//! console.run_frame();
//! let (picture, sound) = (console.frame(), console.samples());
//! assert_eq!((picture.width, picture.height), (256, 224));
//! assert!(!sound.is_empty());
//!
//! let before = console.snapshot();
//! let byte = console.peek(0x7E_1000);
//! console.poke(0x7E_1000, !byte);
//! console.restore(&before)?;
//! assert_eq!(console.peek(0x7E_1000), byte);
//! # Ok(())
//! # }
//! ```
#![forbid(unsafe_code)]

#[cfg(doctest)]
#[doc = include_str!("../../../README.md")]
struct Readme;

mod beam;
mod console;
mod dma;
mod inspect;
mod interrupts;
mod leniency;
mod math;
mod observer;
mod ports;
mod sections;
mod snapshot;
mod system;

pub use console::{Config, Console, Output};
pub use inspect::NextStep;
pub use leniency::Leniency;
pub use observer::{Accessor, BusAccess, Hazard, Observer};
pub use ports::{Buttons, Controllers, Device, Pointer, PointerButtons};
pub use snapshot::{Snapshot, StateError};
pub use supercycle_apu::{self as apu, SAMPLE_RATE};
pub use supercycle_cart::{
    self as cart, Chip, Firmware, Header, MAX_ROM_SIZE, Mapping, Pack, PackFile, Rom, RomError, RomWarning,
};
pub use supercycle_plain::{Fill, Region};
pub use supercycle_ppu::{self as ppu, Frame, Position};
pub use supercycle_wdc65816::{self as wdc65816, Cpu};
pub use system::{Cheat, work_ram_offset};
