//! SNES cartridges: recognising an image, and the board that wires it to the console's bus.
#![forbid(unsafe_code)]

mod board;
mod cartridge;
mod chips;
mod firmware;
mod header;
mod reset_code;
mod rom;
mod tiers;
mod titles;

pub use board::{Location, Mapping, mirror};
pub use cartridge::{Cartridge, CartridgeState};
pub use chips::msu1::{Pack, PackFile};
pub use chips::probe::{ChipCopy, ChipRegisters, Coprocessor, Probe, SuperFxRegisters};
pub use chips::{BusyFlag, Signals};
pub use firmware::Firmware;
pub use header::{Chip, Header};
pub use rom::{MAX_ROM_SIZE, Rom, RomError, RomWarning};
pub use tiers::{BOARDS, BoardInfo, Tier};
