//! Writes to the console's registers, and where the beam was.

use supercycle::{Accessor, BusAccess, Position};

#[rustfmt::skip]
const PPU: [&str; 0x44] = [
    "INIDISP", "OBSEL", "OAMADDL", "OAMADDH", "OAMDATA", "BGMODE", "MOSAIC", "BG1SC",
    "BG2SC", "BG3SC", "BG4SC", "BG12NBA", "BG34NBA", "BG1HOFS", "BG1VOFS", "BG2HOFS",
    "BG2VOFS", "BG3HOFS", "BG3VOFS", "BG4HOFS", "BG4VOFS", "VMAIN", "VMADDL", "VMADDH",
    "VMDATAL", "VMDATAH", "M7SEL", "M7A", "M7B", "M7C", "M7D", "M7X",
    "M7Y", "CGADD", "CGDATA", "W12SEL", "W34SEL", "WOBJSEL", "WH0", "WH1",
    "WH2", "WH3", "WBGLOG", "WOBJLOG", "TM", "TS", "TMW", "TSW",
    "CGWSEL", "CGADSUB", "COLDATA", "SETINI", "MPYL", "MPYM", "MPYH", "SLHV",
    "RDOAM", "RDVRAML", "RDVRAMH", "RDCGRAM", "OPHCT", "OPVCT", "STAT77", "STAT78",
    "APUIO0", "APUIO1", "APUIO2", "APUIO3",
];

#[rustfmt::skip]
const CPU: [&str; 0x20] = [
    "NMITIMEN", "WRIO", "WRMPYA", "WRMPYB", "WRDIVL", "WRDIVH", "WRDIVB", "HTIMEL",
    "HTIMEH", "VTIMEL", "VTIMEH", "MDMAEN", "HDMAEN", "MEMSEL", "", "",
    "RDNMI", "TIMEUP", "HVBJOY", "RDIO", "RDDIVL", "RDDIVH", "RDMPYL", "RDMPYH",
    "JOY1L", "JOY1H", "JOY2L", "JOY2H", "JOY3L", "JOY3H", "JOY4L", "JOY4H",
];

const CHANNEL: [&str; 11] = ["DMAP", "BBAD", "A1TL", "A1TH", "A1B", "DASL", "DASH", "DASB", "A2AL", "A2AH", "NTRL"];

/// The usual name of one of the console's registers.
pub fn register_name(register: u16) -> Option<String> {
    let low = usize::from(register & 0xFF);
    let name = match register {
        0x2100..=0x2143 => PPU[low],
        0x2180..=0x2183 => ["WMDATA", "WMADDL", "WMADDM", "WMADDH"][low - 0x80],
        0x4016 => "JOYA",
        0x4017 => "JOYB",
        0x4200..=0x421F => CPU[low],
        0x4300..=0x437F => return Some(format!("{}{}", CHANNEL.get(low % 16)?, low / 16)),
        _ => "",
    };
    (!name.is_empty()).then(|| name.into())
}

/// A write to $2100-$21FF or $4000-$43FF.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct RegisterWrite {
    /// Where the beam was.
    pub position: Position,
    /// The instruction that wrote, or the last before the DMA that did.
    pub from: u32,
    /// The register.
    pub register: u16,
    /// The byte.
    pub value: u8,
    /// Whether DMA or HDMA wrote it.
    pub by_dma: bool,
}

/// What a register is about.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[allow(missing_docs, reason = "`name` says it")]
pub enum WriteGroup {
    Vram,
    Sprites,
    Palette,
    Scroll,
    Mode7,
    Screen,
    Sound,
    Dma,
    Cpu,
}

impl WriteGroup {
    /// All of them.
    pub const ALL: [Self; 9] = {
        use WriteGroup::*;
        [Vram, Sprites, Palette, Scroll, Mode7, Screen, Sound, Dma, Cpu]
    };

    /// For people.
    pub fn name(self) -> &'static str {
        ["VRAM", "Sprites", "Palette", "Scroll", "Mode 7", "Screen", "Sound", "DMA", "CPU"][self as usize]
    }
}

impl RegisterWrite {
    #[inline(always)]
    pub(crate) fn of(access: &BusAccess, from: u32) -> Option<Self> {
        let (register, by_dma) = (access.address as u16, access.by == Accessor::Dma);
        matches!(access.address & 0x40_FFFF, 0x2100..=0x21FF | 0x4000..=0x43FF).then_some(Self {
            position: access.position,
            from,
            register,
            value: access.value,
            by_dma,
        })
    }

    /// What its register is about.
    pub fn group(&self) -> WriteGroup {
        match self.register {
            0x2115..=0x2119 => WriteGroup::Vram,
            0x2101..=0x2104 => WriteGroup::Sprites,
            0x2121 | 0x2122 => WriteGroup::Palette,
            0x210D..=0x2114 => WriteGroup::Scroll,
            0x211A..=0x2120 => WriteGroup::Mode7,
            0x2100..=0x213F => WriteGroup::Screen,
            0x2140..=0x217F => WriteGroup::Sound,
            0x420B | 0x420C | 0x4300.. => WriteGroup::Dma,
            _ => WriteGroup::Cpu,
        }
    }
}
