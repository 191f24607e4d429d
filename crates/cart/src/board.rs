//! How the plain boards decode addresses.

use std::fmt;

use serde::{Deserialize, Serialize};

const MIB: usize = 1 << 20;

/// How a board lays its ROM and RAM over the address space.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub enum Mapping {
    /// 32 KiB in the upper half of each bank.
    LoRom,
    /// Whole banks.
    HiRom,
    /// LoROM with up to 4 MiB more in banks $00-$7D.
    ExLoRom,
    /// HiROM with up to 4 MiB more in banks $00-$7D.
    ExHiRom,
    /// The LoROM board with a memory-pack slot, which holds 3 MiB in banks $00-$3F and $80-$BF.
    SlottedLoRom,
}

/// What answers at an address.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Location {
    /// The ROM, at this offset.
    Rom(usize),
    /// The cartridge's RAM, at this offset.
    Ram(usize),
    /// A chip, which must be brought up to date and asked.
    Chip,
    /// Nothing.
    Open,
}

impl Mapping {
    /// The boards whose headers lie at different places in an image.
    pub const BY_HEADER: [Self; 4] = [Self::LoRom, Self::HiRom, Self::ExLoRom, Self::ExHiRom];

    /// Where the byte at $00:FFC0 lies in an image that is large enough.
    pub(crate) fn header_offset(self) -> usize {
        self.rom_offset(0, 0xFFC0)
    }

    fn is_hirom(self) -> bool {
        matches!(self, Self::HiRom | Self::ExHiRom)
    }

    fn rom_offset(self, bank: usize, offset: usize) -> usize {
        let half_banks = |bank: usize| bank << 15 | offset & 0x7FFF;
        let whole_banks = (bank & 0x3F) << 16 | offset;
        let extension = if bank < 0x80 { 4 * MIB } else { 0 };
        match self {
            Self::LoRom => half_banks(bank & 0x7F),
            Self::HiRom => whole_banks,
            Self::ExLoRom => extension + half_banks(bank & 0x7F),
            Self::ExHiRom => extension + whole_banks,
            Self::SlottedLoRom => half_banks(if (0x80..0xA0).contains(&bank) { bank - 0x40 } else { bank & 0x3F }),
        }
    }

    /// Decodes an address outside work RAM, on a board with memories of these sizes.
    pub fn locate(self, address: u32, rom_size: usize, ram_size: usize) -> Location {
        let (bank, offset) = ((address >> 16 & 0xFF) as usize, (address & 0xFFFF) as usize);
        let (upper_half, system_bank) = (offset >= 0x8000, bank & 0x40 == 0);
        if ram_size > 0 {
            if self.is_hirom() {
                let decoded = bank & 0x20 != 0 || self == Self::ExHiRom && bank >= 0x80;
                if system_bank && decoded && (0x6000..0x8000).contains(&offset) {
                    return Location::Ram(((bank & 0x1F) << 13 | offset & 0x1FFF) % ram_size);
                }
            } else if bank & 0x70 == 0x70 && (!upper_half || rom_size < 2 * MIB) {
                return Location::Ram(((bank & 0x0F) << 15 | offset & 0x7FFF) % ram_size);
            }
        }
        let selected = upper_half || !system_bank && self.is_hirom();
        let empty_slot = self == Self::SlottedLoRom && !system_bank;
        if selected && !empty_slot {
            Location::Rom(mirror(self.rom_offset(bank, offset), rom_size))
        } else {
            Location::Open
        }
    }
}

impl fmt::Display for Mapping {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter.write_str(match self {
            Self::LoRom => "LoROM",
            Self::HiRom => "HiROM",
            Self::ExLoRom => "ExLoROM",
            Self::ExHiRom => "ExHiROM",
            Self::SlottedLoRom => "slotted LoROM",
        })
    }
}

/// Folds `offset` into a memory of `size` bytes, more than 0, that is built from chips whose sizes are powers of
/// two. The largest chip comes first, and the rest repeat to fill as much space again.
#[inline]
pub fn mirror(offset: usize, size: usize) -> usize {
    let offset = offset & (size.next_power_of_two() - 1);
    if offset < size {
        return offset;
    }
    let first_chip = size.next_power_of_two() / 2;
    first_chip + mirror(offset - first_chip, size - first_chip)
}
