//! The 64 bytes at $00:FFC0, and how far they can be believed.

use std::fmt;

use supercycle_plain::Region;

use crate::board::{Location, Mapping};
use crate::reset_code;

/// The largest save RAM that any board addresses. Larger claims are junk.
const MAX_SAVE_SIZE: usize = 256 << 10;

/// A chip on the cartridge besides its memories.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum Chip {
    /// NEC uPD7725: DSP-1 to DSP-4.
    Dsp,
    /// Super FX.
    SuperFx,
    /// OBC1.
    Obc1,
    /// SA-1.
    Sa1,
    /// S-DD1.
    Sdd1,
    /// S-RTC.
    Srtc,
    /// SPC7110.
    Spc7110,
    /// NEC uPD96050: ST010 and ST011.
    St010,
    /// ST018.
    St018,
    /// Cx4.
    Cx4,
    /// The Game Boy inside a Super Game Boy.
    SuperGameBoy,
    /// The Satellaview's memory controller.
    Satellaview,
    /// The Sufami Turbo adaptor.
    SufamiTurbo,
}

impl fmt::Display for Chip {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter.write_str(match self {
            Self::Dsp => "DSP-1 to DSP-4",
            Self::SuperFx => "Super FX",
            Self::Obc1 => "OBC1",
            Self::Sa1 => "SA-1",
            Self::Sdd1 => "S-DD1",
            Self::Srtc => "S-RTC",
            Self::Spc7110 => "SPC7110",
            Self::St010 => "ST010/ST011",
            Self::St018 => "ST018",
            Self::Cx4 => "Cx4",
            Self::SuperGameBoy => "Super Game Boy",
            Self::Satellaview => "Satellaview",
            Self::SufamiTurbo => "Sufami Turbo",
        })
    }
}

/// What a cartridge says about itself.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Header {
    /// The title, without padding or control characters.
    pub title: String,
    /// The game code of an extended header, or nothing.
    pub serial: String,
    /// The board.
    pub mapping: Mapping,
    /// The consoles that the cartridge was sold for.
    pub region: Region,
    /// Its chip.
    pub chip: Option<Chip>,
    /// Bytes of save RAM.
    pub save_size: usize,
    /// Whether it has a battery.
    pub battery: bool,
    /// Whether it has a real-time clock.
    pub clock: bool,
    /// The revision of the game.
    pub version: u8,
    /// The checksum that the header gives.
    pub checksum: u16,
    /// Whether the image adds up to it.
    pub checksum_ok: bool,
    /// How much speaks for this header. Of several images, the one with the highest score is the best guess.
    pub score: u32,
}

/// An image seen through one board.
pub(crate) struct Candidate<'a> {
    image: &'a [u8],
    pub mapping: Mapping,
    /// $00:FFB0 to $00:FFFF.
    bytes: [u8; 0x50],
}

impl<'a> Candidate<'a> {
    pub fn new(image: &'a [u8], mapping: Mapping) -> Self {
        let mut candidate = Self { image, mapping, bytes: [0; 0x50] };
        candidate.bytes = std::array::from_fn(|index| candidate.read(0xFFB0 + index as u32).unwrap_or(0));
        candidate
    }

    fn read(&self, address: u32) -> Option<u8> {
        match self.mapping.locate(address, self.image.len(), 0) {
            Location::Rom(offset) => Some(self.image[offset]),
            _ => None,
        }
    }

    fn byte(&self, address: usize) -> u8 {
        self.bytes[address - 0xFFB0]
    }

    fn word(&self, address: usize) -> u16 {
        u16::from_le_bytes([self.byte(address), self.byte(address + 1)])
    }

    fn title_bytes(&self) -> &[u8] {
        &self.bytes[0x10..0x25]
    }

    fn title_is_text(&self) -> bool {
        let title = self.title_bytes();
        title[0] != 0 && title.iter().all(|byte| matches!(byte, 0 | 0x20..=0x7E | 0xA1..=0xDF))
    }

    fn map_byte_fits(&self) -> bool {
        let mode = self.byte(0xFFD5) & !0x10;
        match self.mapping {
            Mapping::HiRom => matches!(mode, 0x21 | 0x2A),
            Mapping::ExHiRom => matches!(mode, 0x21 | 0x25),
            _ => matches!(mode, 0x20 | 0x22 | 0x23),
        }
    }

    /// Text fails this, as it has no byte below a tab to serve as the RAM size.
    fn sizes_are_sane(&self) -> bool {
        self.byte(0xFFD7) <= 13 && self.byte(0xFFD8) <= 8 && self.byte(0xFFD9) <= 0x14
    }

    fn checksum_pair_agrees(&self) -> bool {
        self.word(0xFFDC) == !self.word(0xFFDE)
    }

    /// Whether the fields agree too well for chance. Pictures often hold $FFFF beside $0000, so that pair proves nothing.
    pub fn is_credible(&self) -> bool {
        let real_checksum = self.checksum_pair_agrees() && !matches!(self.word(0xFFDE), 0 | 0xFFFF);
        let signs = [real_checksum, self.map_byte_fits(), self.title_is_text()];
        self.sizes_are_sane() && signs.into_iter().filter(|&holds| holds).count() >= 2
    }

    /// How much speaks for this board, or `None` if the image is no ROM on it.
    pub fn score(&self) -> Option<u32> {
        let reset = self.word(0xFFFC);
        let code = reset_code::evidence(reset, |address| self.read(address));
        let points = [
            (self.checksum_pair_agrees(), 20),
            (self.map_byte_fits(), 15),
            (self.sizes_are_sane(), 10),
            (self.title_is_text(), 10),
            // An extended image repeats its header in the first 4 MiB, and would lose the rest on the plain board.
            (self.mapping.header_offset() > 4 << 20, 20),
        ];
        let header: u32 = points.iter().filter(|(holds, _)| *holds).map(|(_, points)| points).sum();
        (reset >= 0x8000 && (self.is_credible() || code >= reset_code::PLAUSIBLE)).then_some(header + code.min(40))
    }

    fn chip(&self) -> Option<Chip> {
        let chipset = self.byte(0xFFD6);
        if !matches!(chipset & 15, 3..=6 | 9 | 10) && chipset != 0x32 {
            return None;
        }
        Some(match (chipset >> 4, self.byte(0xFFBF)) {
            (0, _) => Chip::Dsp,
            (1, _) => Chip::SuperFx,
            (2, _) => Chip::Obc1,
            (3, _) => Chip::Sa1,
            (4, _) => Chip::Sdd1,
            (5, _) => Chip::Srtc,
            (14, _) if chipset == 0xE3 => Chip::SuperGameBoy,
            (14, _) if chipset == 0xE5 => Chip::Satellaview,
            (15, _) if chipset == 0xF3 => Chip::Cx4,
            (15, _) if chipset == 0xF6 => Chip::St010,
            (15, 0) => Chip::Spc7110,
            (15, 2) => Chip::St018,
            _ => return None,
        })
    }

    /// The extended header gives it. Star Fox has none, and 32 KiB.
    fn super_fx_ram_size(&self) -> usize {
        let extended = if self.byte(0xFFDA) == 0x33 { self.byte(0xFFBD) } else { 0 };
        1024 << extended.max(self.byte(0xFFD8)).clamp(5, 7)
    }

    /// Reads the fields. A junk header is not believed about its chip, and gets NTSC unless its country is a real one.
    pub fn header(&self) -> Header {
        let believed = self.is_credible() || self.map_byte_fits() && self.sizes_are_sane();
        let serial = if self.byte(0xFFDA) == 0x33 { text(&self.bytes[2..6]) } else { String::new() };
        let slotted = self.mapping == Mapping::LoRom && matches!(&*serial, "ZDBJ" | "ZR2J" | "ZSNJ");
        let checksum = self.word(0xFFDE);
        Header {
            title: text(self.title_bytes()),
            serial,
            mapping: if slotted { Mapping::SlottedLoRom } else { self.mapping },
            region: match self.byte(0xFFD9) {
                0x02..=0x0C | 0x0E | 0x11..=0x14 => Region::Pal,
                _ => Region::Ntsc,
            },
            chip: self.chip().filter(|_| believed),
            save_size: match self.byte(0xFFD8) {
                _ if believed && self.chip() == Some(Chip::SuperFx) => self.super_fx_ram_size(),
                0 => 0,
                shift => MAX_SAVE_SIZE.min(1024 << shift.min(16)),
            },
            battery: matches!(self.byte(0xFFD6) & 15, 2 | 5 | 6 | 9 | 10),
            clock: believed
                && matches!((self.chip(), self.byte(0xFFD6)), (Some(Chip::Srtc), _) | (Some(Chip::Spc7110), 0xF9)),
            version: self.byte(0xFFDB),
            checksum,
            checksum_ok: self.checksum_pair_agrees() && mirrored_sum(self.image) == checksum,
            score: self.score().unwrap_or(0),
        }
    }
}

/// Headers are in JIS X 0201, which Shift JIS contains.
pub(crate) fn text(bytes: &[u8]) -> String {
    let (decoded, _) = encoding_rs::SHIFT_JIS.decode_without_bom_handling(bytes);
    decoded.replace(|c: char| c.is_control() || c == char::REPLACEMENT_CHARACTER, " ").trim().to_owned()
}

/// The sum of an image's bytes once it is mirrored up to a power of two.
fn mirrored_sum(image: &[u8]) -> u16 {
    if image.len().is_power_of_two() {
        return image.iter().fold(0, |sum, &byte| sum.wrapping_add(byte.into()));
    }
    let (first, rest) = image.split_at(image.len().next_power_of_two() / 2);
    let repeats = first.len() / rest.len().next_power_of_two();
    mirrored_sum(first).wrapping_add(mirrored_sum(rest).wrapping_mul(repeats as u16))
}
