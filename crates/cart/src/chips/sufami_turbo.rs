//! The Sufami Turbo: an adaptor with a ROM of its own and slots for two small cartridges.
//!
//! Its image has the adaptor's ROM in the first MiB and a slot in each of the next two, as combined dumps do.

use serde::{Deserialize, Serialize};
use supercycle_plain::{InvalidState, Region};

use super::{Board, Memories};
use crate::header::text;
use crate::{Chip, Header, Location, Mapping, mirror};

pub const SLOT_SIZE: usize = 1 << 20;

const GAME_ID: &[u8] = b"BANDAI SFC-ADX";
const MAX_RAM_SIZE: usize = 128 << 10;

/// The adaptor's ROM starts with the two texts that it looks for in a game's ROM and RAM.
pub fn is_adaptor(image: &[u8]) -> bool {
    image.starts_with(GAME_ID) && image.get(0x10..0x1E) == Some(b"SFC-ADX BACKUP")
}

pub fn is_game(image: &[u8]) -> bool {
    image.starts_with(GAME_ID) && image.len() >= 0x40 && !is_adaptor(image)
}

/// Repeats a ROM through a slot of an image, which grows to hold it.
pub fn insert(image: &mut Vec<u8>, slot: usize, rom: &[u8]) {
    image.resize(image.len().max((slot + 1) * SLOT_SIZE), 0);
    let smallest_chip = SLOT_SIZE.min(1 << rom.len().trailing_zeros());
    for (index, run) in image[slot * SLOT_SIZE..][..SLOT_SIZE].chunks_mut(smallest_chip).enumerate() {
        run.copy_from_slice(&rom[mirror(index * smallest_chip, rom.len())..][..smallest_chip]);
    }
}

fn game(image: &[u8], slot: usize) -> Option<&[u8]> {
    image.get(slot * SLOT_SIZE..).filter(|rom| is_game(rom))
}

fn ram_sizes(image: &[u8]) -> [u32; 2] {
    [1, 2].map(|slot| game(image, slot).map_or(0, |rom| (usize::from(rom[0x37]) << 11).min(MAX_RAM_SIZE) as u32))
}

pub fn header(image: &[u8]) -> Header {
    Header {
        title: game(image, 1).map_or_else(|| "SUFAMI TURBO".into(), |rom| text(&rom[0x10..0x1E])),
        serial: String::new(),
        mapping: Mapping::LoRom,
        region: Region::Ntsc,
        chip: Some(Chip::SufamiTurbo),
        save_size: ram_sizes(image).iter().sum::<u32>() as usize,
        battery: true,
        clock: false,
        version: 0,
        checksum: 0,
        checksum_ok: false,
        // A game beats the adaptor's ROM beside it in an archive.
        score: if game(image, 1).is_some() { 100 } else { 50 },
    }
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct SufamiTurbo {
    /// The save RAM holds the first game's, and then the second's.
    ram_sizes: [u32; 2],
}

impl SufamiTurbo {
    pub fn new(image: &[u8]) -> Self {
        Self { ram_sizes: ram_sizes(image) }
    }
}

impl Board for SufamiTurbo {
    fn locate(&self, address: u32, rom_size: usize, _: usize) -> Location {
        let bank = address as usize >> 16 & 0x7F;
        // The adaptor has no A15, so wherever the console selects it both halves of a bank answer.
        let offset = bank << 15 | address as usize & 0x7FFF;
        let [first, second] = self.ram_sizes.map(|size| size as usize);
        match bank {
            ..0x40 if address & 0x8000 == 0 => Location::Open,
            ..0x60 if offset < rom_size => Location::Rom(offset),
            0x60..0x70 if first > 0 => Location::Ram(offset % MAX_RAM_SIZE % first),
            0x70.. if second > 0 => Location::Ram(first + offset % MAX_RAM_SIZE % second),
            _ => Location::Open,
        }
    }

    fn read(&mut self, _: Memories<'_>, _: u64, _: u32) -> Option<u8> {
        None
    }

    fn write(&mut self, _: Memories<'_>, _: u64, _: u32, _: u8) {}

    fn reset(&mut self, _: u64) {}

    fn build(&self) -> u64 {
        u64::from(self.ram_sizes[0]) << 32 | u64::from(self.ram_sizes[1])
    }

    fn validate(&self, _: u64) -> Result<(), InvalidState> {
        Ok(())
    }
}
