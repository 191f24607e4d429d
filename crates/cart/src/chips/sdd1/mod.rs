//! The S-DD1: a bank switcher that decompresses what a DMA reads. See ref-docs/decompressors.md.

mod decoder;

use serde::{Deserialize, Serialize};
use supercycle_plain::InvalidState;

use self::decoder::Decoder;
use super::{Board, Memories, Signals};
use crate::{Location, mirror};

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Sdd1 {
    /// $4800 and $4801: a channel is decompressed while it has its bit in both.
    enabled: u8,
    armed: u8,
    /// $4804 to $4807: the MiB in each quarter of banks $C0-$FF.
    banks: [u8; 4],
    /// What was last written to each channel's $43x2 to $43x6: an address, and a count.
    channels: [[u8; 5]; 8],
    decoder: Option<Decoder>,
}

fn rom_offset(banks: [u8; 4], address: u32, rom_size: usize) -> usize {
    let address = address as usize;
    mirror(usize::from(banks[address >> 20 & 3] & 15) << 20 | address & 0xF_FFFF, rom_size)
}

impl Sdd1 {
    pub fn new() -> Self {
        Self { enabled: 0, armed: 0, banks: [0, 1, 2, 3], channels: [[0; 5]; 8], decoder: None }
    }

    pub fn snoop(&mut self, register: u16, value: u8) {
        if let field @ 2..=6 = usize::from(register & 15) {
            self.channels[usize::from(register >> 4 & 7)][field - 2] = value;
        }
    }

    pub fn decompress(&mut self, rom: &[u8], address: u32) -> Option<u8> {
        let (active, banks) = (if address < 0xC0_0000 { 0 } else { self.enabled & self.armed }, self.banks);
        let source = |[low, high, bank, ..]: [u8; 5]| u32::from_le_bytes([low, high, bank, 0]);
        let channel =
            (0..8).find(|&channel| active >> channel & 1 != 0 && source(self.channels[channel]) == address)?;
        let input = |address: u32| rom[rom_offset(banks, address, rom.len())];
        let byte = self.decoder.get_or_insert_with(|| Decoder::new(address, &input)).next_byte(&input);
        let [.., low, high] = &mut self.channels[channel];
        [*low, *high] = u16::from_le_bytes([*low, *high]).wrapping_sub(1).to_le_bytes();
        if [*low, *high] == [0, 0] {
            (self.armed, self.decoder) = (self.armed & !(1 << channel), None);
        }
        Some(byte)
    }
}

impl Board for Sdd1 {
    fn locate(&self, address: u32, rom_size: usize, ram_size: usize) -> Location {
        let (bank, offset) = (address as usize >> 16, address as usize & 0xFFFF);
        match (bank, offset) {
            (0xC0.., _) => Location::Rom(rom_offset(self.banks, address, rom_size)),
            (0x70..=0x73, _) | (..0x40 | 0x80.., 0x6000..0x8000) if ram_size > 0 => Location::Ram(
                if bank & 0x40 == 0 { offset & 0x1FFF } else { (bank & 3) << 15 | offset & 0x7FFF } % ram_size,
            ),
            (0x40..0x80, _) => Location::Open,
            (_, 0x4800..0x4810) => Location::Chip,
            (_, 0x8000..) => {
                // Bit 7 of $4805, or $4807 for the upper banks, repeats the first MiB in place of the second.
                let banks = if self.banks[1 + 2 * (bank >> 7)] & 0x80 == 0 { 0x3F } else { 0x1F };
                Location::Rom(mirror((bank & banks) << 15 | offset & 0x7FFF, rom_size))
            }
            _ => Location::Open,
        }
    }

    fn read(&mut self, memories: Memories<'_>, _: u64, address: u32) -> Option<u8> {
        if let Some(byte) = self.decompress(memories.rom, address) {
            return Some(byte);
        }
        match (self.locate(address, memories.rom.len(), 0), address & 15) {
            (Location::Rom(offset), _) => Some(memories.rom[offset]),
            (_, 0) => Some(self.enabled),
            (_, 1) => Some(self.armed),
            (_, register @ 4..=7) => Some(self.banks[register as usize - 4]),
            _ => None,
        }
    }

    fn write(&mut self, _: Memories<'_>, _: u64, address: u32, value: u8) {
        match address & 15 {
            0 => self.enabled = value,
            1 => self.armed = value,
            register @ 4..=7 => self.banks[register as usize - 4] = value & 0x8F,
            _ => {}
        }
    }

    fn signals(&self) -> Signals {
        let map = u32::from_le_bytes(self.banks).into();
        Signals { contests_rom: self.enabled & self.armed != 0, map, ..Signals::default() }
    }

    fn reset(&mut self, _: u64) {
        *self = Self::new();
    }

    fn validate(&self, _: u64) -> Result<(), InvalidState> {
        Ok(())
    }
}
