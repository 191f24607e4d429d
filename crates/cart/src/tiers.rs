//! How well each board is known to be emulated.

use std::fmt;

use crate::{Chip, Header, Mapping, Rom};

/// What stands behind a board's emulation.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Tier {
    /// A plain board.
    Core,
    /// Outside test ROMs or hardware captures.
    Curated,
    /// Documents, and comparison with other emulators. It backs no accuracy figure.
    BestEffort,
}

impl fmt::Display for Tier {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        fmt::Debug::fmt(self, formatter)
    }
}

/// A kind of cartridge.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct BoardInfo {
    /// Its name in manifests and reports.
    pub name: &'static str,
    /// Its tier.
    pub tier: Tier,
    /// What its evidence covers.
    pub evidence: &'static str,
}

const fn board(name: &'static str, tier: Tier, evidence: &'static str) -> BoardInfo {
    BoardInfo { name, tier, evidence }
}

/// Every board. docs/chips.md's table is made from this.
pub const BOARDS: [BoardInfo; 18] = [
    board("LoROM", Tier::Core, "Most outside test ROMs and games run on it."),
    board("HiROM", Tier::Core, "Outside test ROMs and games run on it."),
    board("ExLoROM", Tier::Core, "Our own tests of its map."),
    board("ExHiROM", Tier::Core, "Our own tests of its map."),
    board("slotted LoROM", Tier::Core, "Our own tests of its map. The slot is empty."),
    board(
        "SA-1",
        Tier::Curated,
        "absindx's protection test, and captures of Vitor Vilela's speed test. Character conversion, the timer and the bit reader have only our own tests.",
    ),
    board(
        "Super FX",
        Tier::Curated,
        "Peter Lemon's instruction and plotting tests, and captures of paulb-nl's speed test on GSU-1 and GSU-2. The first chip's timing is not modelled.",
    ),
    board(
        "Cx4",
        Tier::Curated,
        "An outside test ROM of its RAM and ports. Opcodes, flags and tables are compared with bsnes; timing has no hardware evidence.",
    ),
    board(
        "DSP-1 to DSP-4",
        Tier::BestEffort,
        "Our own programs, as firmware, compared with bsnes. The DSP-1 stand-in is compared with Snes9x. No real firmware has been run.",
    ),
    board(
        "ST010/ST011",
        Tier::BestEffort,
        "Our own programs, as firmware, compared with bsnes. No real firmware has been run.",
    ),
    board(
        "ST018",
        Tier::BestEffort,
        "Our own programs, as firmware, compared with bsnes. No real firmware has been run.",
    ),
    board("S-DD1", Tier::BestEffort, "Seeded streams compared with bsnes, and vectors made with Snes9x."),
    board("SPC7110", Tier::BestEffort, "Seeded streams and clock settings, compared with bsnes."),
    board("OBC1", Tier::BestEffort, "Seeded accesses, compared with bsnes."),
    board("S-RTC", Tier::BestEffort, "Seeded accesses, compared with bsnes."),
    board("Sufami Turbo", Tier::BestEffort, "Our own tests of its map. Its real ROM has not been run."),
    board("MSU-1", Tier::BestEffort, "Our own tests, from its specification."),
    board("unsupported", Tier::BestEffort, "The Super Game Boy and the Satellaview are refused by name."),
];

impl Rom {
    /// The tier of its board, or of an MSU-1 if it has one.
    pub fn tier(&self) -> Tier {
        if self.msu1().is_some() { Tier::BestEffort } else { self.header().board().tier }
    }
}

impl Header {
    /// The kind of cartridge that this is.
    pub fn board(&self) -> &'static BoardInfo {
        let name = self.chip.as_ref().map_or_else(|| Mapping::to_string(&self.mapping), Chip::to_string);
        BOARDS.iter().find(|board| board.name == name).unwrap_or(&BOARDS[BOARDS.len() - 1])
    }
}
