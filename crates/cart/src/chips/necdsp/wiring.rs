//! Where each board puts the DSP's two ports.

use serde::{Deserialize, Serialize};

use crate::{Firmware, Location, Mapping, Rom};

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Port {
    Data,
    Status,
}

/// Every range is mirrored 128 banks up.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum Wiring {
    /// $30-$3F:8000-FFFF.
    SmallLoRom,
    /// $20-$3F:8000-FFFF.
    SmallLoRomWithRam,
    /// $60-$6F:0000-7FFF, for Super Bases Loaded 2.
    LargeLoRom,
    /// $00-$1F:6000-7FFF.
    HiRom,
    /// $60-$67:0000-3FFF.
    Seta,
}

impl Wiring {
    pub fn of(rom: &Rom) -> Self {
        let header = rom.header();
        match (header.firmware(), header.mapping) {
            (Some(Firmware::St010 | Firmware::St011), _) => Self::Seta,
            (_, Mapping::HiRom | Mapping::ExHiRom) => Self::HiRom,
            _ if rom.bytes().len() > 1 << 20 => Self::LargeLoRom,
            (Some(Firmware::Dsp2 | Firmware::Dsp3), _) => Self::SmallLoRomWithRam,
            _ if header.save_size > 0 => Self::SmallLoRomWithRam,
            _ => Self::SmallLoRom,
        }
    }

    pub fn port(self, address: u32) -> Option<Port> {
        let status_line = match (self, address >> 16 & 0x7F, address as u16) {
            (Self::SmallLoRom, 0x30..=0x3F, 0x8000..)
            | (Self::SmallLoRomWithRam, 0x20..=0x3F, 0x8000..)
            | (Self::LargeLoRom, 0x60..=0x6F, ..0x8000) => 0x4000,
            (Self::HiRom, ..=0x1F, 0x6000..0x8000) => 0x1000,
            (Self::Seta, 0x60..=0x67, ..0x4000) => 1,
            _ => return None,
        };
        Some(if address & status_line == 0 { Port::Data } else { Port::Status })
    }

    pub fn locate(self, address: u32, rom_size: usize, save_size: usize) -> Location {
        match (self.port(address), self) {
            (Some(_), _) => Location::Chip,
            (None, Self::HiRom) => Mapping::HiRom.locate(address, rom_size, save_size),
            (None, _) => Mapping::LoRom.locate(address, rom_size, save_size),
        }
    }
}
