//! Targets that run a chip or the console.

pub mod apu;
pub mod chip;
pub mod console;
pub mod ppu;
pub mod wdc65816;
