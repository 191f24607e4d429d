//! The SA-1's memory map, as each of the two CPUs sees it.

use serde::{Deserialize, Serialize};

use super::timeline::{BW_RAM, IRAM, ROM};
use crate::chips::Memories;
use crate::{Location, mirror};

/// The I-RAM lies at the end of the cartridge's RAM, after the BW-RAM.
pub const IRAM_SIZE: usize = 2048;

/// The map is the same throughout this many bytes.
pub const PAGE: u32 = 2048;

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Side {
    Console,
    Sa1,
}

/// What an address selects. Offsets are not yet mirrored.
#[derive(Clone, Copy)]
pub enum Target {
    Rom(usize),
    IRam(usize),
    BwRam(usize),
    /// A pixel of BW-RAM.
    Bitmap(usize),
    Registers,
    Open,
}

impl Target {
    /// The memory that an access takes, if any.
    #[inline(always)]
    pub fn resource(self) -> u8 {
        match self {
            Self::Rom(_) => ROM,
            Self::IRam(_) => IRAM,
            Self::BwRam(_) | Self::Bitmap(_) => BW_RAM,
            Self::Registers | Self::Open => 0,
        }
    }
}

#[inline(always)]
fn is_rom(address: u32) -> bool {
    address & 0x40_8000 == 0x00_8000 || address >= 0xC0_0000
}

/// The memory that an access by the console takes. The high nibble repeats it, to tell it from the SA-1's own DMA.
#[inline(always)]
pub fn resource_at(address: u32) -> u8 {
    let resource = if is_rom(address) {
        ROM
    } else if address & 0xFE_0000 == 0x7E_0000 {
        0
    } else if address & 0x40_E000 == 0x6000 || address >> 20 == 4 {
        BW_RAM
    } else if address & 0x40_F800 == 0x3000 {
        IRAM
    } else {
        0
    };
    resource * 0x11
}

#[inline(always)]
pub fn location(target: Target, rom_size: usize, ram_size: usize) -> Location {
    // A power of two, or 0.
    let bw_ram_size = ram_size - IRAM_SIZE;
    match target {
        Target::Rom(offset) if offset < rom_size => Location::Rom(offset),
        Target::Rom(offset) => Location::Rom(mirror(offset, rom_size)),
        Target::IRam(offset) => Location::Ram(bw_ram_size + offset % IRAM_SIZE),
        Target::BwRam(offset) if bw_ram_size > 0 => Location::Ram(offset & (bw_ram_size - 1)),
        _ => Location::Open,
    }
}

impl Memories<'_> {
    #[inline(always)]
    pub(super) fn load(&self, target: Target) -> Option<u8> {
        match location(target, self.rom.len(), self.ram.len()) {
            Location::Rom(offset) => Some(self.rom[offset]),
            Location::Ram(offset) => Some(self.ram[offset]),
            _ => None,
        }
    }

    /// Where the page lies whose first address selects `target`, if it is one run of memory.
    #[inline(always)]
    pub(super) fn page(&self, target: Target) -> Location {
        let whole = self.rom.len().is_multiple_of(PAGE as usize);
        if whole { location(target, self.rom.len(), self.ram.len()) } else { Location::Open }
    }

    /// The 4 bytes from `address`, if they lie within its `page`.
    #[inline(always)]
    pub(super) fn four_bytes(&self, page: Location, address: u32) -> Option<u32> {
        let (memory, start) = match page {
            Location::Rom(start) => (self.rom, start),
            Location::Ram(start) => (&*self.ram, start),
            _ => return None,
        };
        let at = start + Some(address % PAGE).filter(|&offset| offset <= PAGE - 4)? as usize;
        memory.get(at..at + 4)?.try_into().ok().map(u32::from_le_bytes)
    }

    /// Writes with no regard to protection, as DMA does.
    #[inline(always)]
    pub(super) fn store(&mut self, target: Target, value: u8) {
        if let Location::Ram(offset) = location(target, self.rom.len(), self.ram.len()) {
            self.ram[offset] = value;
        }
    }
}

/// Each pair has a register for the console and one for the SA-1.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Map {
    /// $2220 to $2223.
    pub rom_blocks: [u8; 4],
    /// $2224 and $2225: the 8 KiB of BW-RAM at $6000.
    pub windows: [u8; 2],
    /// $2226 and $2227.
    pub bw_ram_writable: [bool; 2],
    /// $2228.
    pub protected_size: u8,
    /// $2229 and $222A: a bit for each 256 bytes.
    pub iram_writable: [u8; 2],
    /// $223F: the bitmap has 2 bits a pixel, and not 4.
    pub two_bit_pixels: bool,
}

impl Map {
    pub fn new() -> Self {
        Self {
            rom_blocks: [0, 1, 2, 3],
            windows: [0; 2],
            bw_ram_writable: [false; 2],
            protected_size: 0xFF,
            iram_writable: [0; 2],
            two_bit_pixels: false,
        }
    }

    pub fn rom_banks(&self) -> u64 {
        u32::from_le_bytes(self.rom_blocks).into()
    }

    /// The LoROM banks follow a block's register only if its bit 7 is set.
    #[inline(always)]
    pub fn rom_offset(&self, address: u32) -> usize {
        let address = address as usize;
        if address & 0x40_0000 != 0 {
            return usize::from(self.rom_blocks[address >> 20 & 3] & 7) << 20 | address & 0xF_FFFF;
        }
        let index = address >> 22 & 2 | address >> 21 & 1;
        let register = self.rom_blocks[index];
        let block = if register & 0x80 != 0 { usize::from(register & 7) } else { index };
        block << 20 | address >> 1 & 0xF_8000 | address & 0x7FFF
    }

    #[inline(always)]
    pub fn decode(&self, address: u32, side: Side) -> Target {
        if is_rom(address) {
            return Target::Rom(self.rom_offset(address));
        }
        let (own, offset) = (side == Side::Sa1, address as usize & 0xFFFF);
        if address & 0x40_0000 != 0 {
            return match address >> 20 {
                4 => Target::BwRam(address as usize & 0xF_FFFF),
                5 if own => Target::BwRam(address as usize & 0xF_FFFF),
                6 if own => Target::Bitmap(address as usize & 0xF_FFFF),
                _ => Target::Open,
            };
        }
        let window = usize::from(self.windows[side as usize]);
        match offset {
            0..0x800 if own => Target::IRam(offset),
            0x3000..0x3800 => Target::IRam(offset),
            0x2200..0x2400 => Target::Registers,
            0x6000.. if own && window >= 0x80 => Target::Bitmap((window & 0x7F) << 13 | offset & 0x1FFF),
            0x6000.. => Target::BwRam((window & 0x1F) << 13 | offset & 0x1FFF),
            _ => Target::Open,
        }
    }

    /// The byte that holds a pixel, and the pixel's shift and mask.
    fn pixel(&self, index: usize) -> (Target, usize, u8) {
        let bits = if self.two_bit_pixels { 2 } else { 4 };
        (Target::BwRam(index * bits / 8), index * bits % 8, (1 << bits) - 1)
    }

    #[inline(always)]
    pub fn read(&self, memories: &Memories<'_>, target: Target) -> Option<u8> {
        let Target::Bitmap(index) = target else { return memories.load(target) };
        let (byte, shift, mask) = self.pixel(index);
        Some(memories.load(byte)? >> shift & mask)
    }

    /// The start of BW-RAM is protected only while neither CPU has enabled writes (Kirby's Dream Land 3).
    #[inline]
    pub fn write(&self, memories: &mut Memories<'_>, target: Target, value: u8, side: Side) {
        let allowed = match target {
            Target::IRam(offset) => self.iram_writable[side as usize] >> (offset >> 8 & 7) & 1 != 0,
            Target::BwRam(offset) => {
                self.bw_ram_writable != [false; 2] || offset & 0x3_FFFF >= 256 << (self.protected_size & 15)
            }
            Target::Bitmap(index) => {
                let (byte, shift, mask) = self.pixel(index);
                let others = memories.load(byte).unwrap_or(0) & !(mask << shift);
                return memories.store(byte, others | (value & mask) << shift);
            }
            _ => false,
        };
        if allowed {
            memories.store(target, value);
        }
    }
}
