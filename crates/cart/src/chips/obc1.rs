//! The OBC1: ports that address a sprite table in the save RAM. The RAM holds its registers too.

use serde::{Deserialize, Serialize};
use supercycle_plain::InvalidState;

use super::{Board, Memories};
use crate::{Location, Mapping};

pub const RAM_SIZE: usize = 0x2000;

const TABLE_SELECT: usize = 0x1FF5;
const SPRITE: usize = 0x1FF6;

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Obc1;

/// The byte that an address leads to, and which of its bits a write changes.
fn follow(ram: &[u8], address: u32) -> (usize, u8) {
    let (table, sprite) = (if ram[TABLE_SELECT] & 1 == 0 { 0x1C00 } else { 0x1800 }, usize::from(ram[SPRITE] & 0x7F));
    match address as usize % RAM_SIZE {
        port @ 0x1FF0..=0x1FF3 => (table + 4 * sprite + port % 4, 0xFF),
        0x1FF4 => (table + 0x200 + sprite / 4, 3 << (sprite % 4 * 2)),
        offset => (offset, 0xFF),
    }
}

impl Board for Obc1 {
    fn locate(&self, address: u32, rom_size: usize, _: usize) -> Location {
        let decoded = address & 0x40_E000 == 0x6000 || address & 0x7E_6000 == 0x70_6000;
        match address as usize % RAM_SIZE {
            _ if !decoded => Mapping::LoRom.locate(address, rom_size, 0),
            0x1FF0.. => Location::Chip,
            offset => Location::Ram(offset),
        }
    }

    fn behind(&self, address: u32, _: usize, _: usize) -> Location {
        Location::Ram(address as usize % RAM_SIZE)
    }

    fn read(&mut self, memories: Memories<'_>, _: u64, address: u32) -> Option<u8> {
        Some(memories.ram[follow(memories.ram, address).0])
    }

    fn write(&mut self, memories: Memories<'_>, _: u64, address: u32, value: u8) {
        let (offset, bits) = follow(memories.ram, address);
        memories.ram[offset] = memories.ram[offset] & !bits | value << bits.trailing_zeros() & bits;
    }

    fn reset(&mut self, _: u64) {}

    fn validate(&self, _: u64) -> Result<(), InvalidState> {
        Ok(())
    }
}
