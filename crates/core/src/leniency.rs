//! Switches for ROM hacks that were only ever tested on inexact emulators.

use crate::Console;

/// Fewer lost bytes than a 4-bit tile has are not worth a mention: released games lose a few too.
const LOST_VRAM_BYTES: u32 = 32;

/// Rules of the console to waive. The default waives none.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub struct Leniency {
    /// The echo buffer has a memory of its own, and so cannot overwrite the sound driver or its samples.
    pub echo: bool,
    /// VRAM can be read and written while the picture is drawn.
    pub vram: bool,
}

impl Console {
    /// The rules that this console waives.
    pub fn leniency(&self) -> Leniency {
        Leniency { echo: self.system.apu.echo_ram().is_some(), vram: self.system.ppu.vram_is_lenient() }
    }

    /// The switches that would hide a fault which the game shows: `vram` once it has lost writes to VRAM, and `echo`
    /// when its echo buffer lies over sound code, data or samples that are in use.
    pub fn wanted_leniency(&self) -> Leniency {
        Leniency {
            echo: self.system.apu.echo_overwrites(),
            vram: self.system.ppu.lost_vram_writes() >= LOST_VRAM_BYTES,
        }
    }
}
