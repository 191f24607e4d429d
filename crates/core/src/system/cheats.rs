//! Cheats, which replace what the CPU reads.

use supercycle_cart::{Cartridge, Location};

use super::System;
use super::memory::{IN_WORK_RAM, PAGE_SIZE, work_ram_offset};

/// Replaces the byte that is read at an address, and at its mirrors.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Cheat {
    /// An address in ROM, work RAM or save RAM.
    pub address: u32,
    /// What is read there.
    pub value: u8,
    /// If given, the cheat acts only while the real byte has this value.
    pub compare: Option<u8>,
}

const IN_SAVE_RAM: u32 = 1 << 30;

/// The cheats, sorted by the byte that they replace.
#[derive(Default)]
pub struct Cheats(Vec<(u32, Cheat)>);

/// Names a byte of memory as a page does, so that all its mirrors agree.
fn index_of(cartridge: &Cartridge, address: u32) -> Option<u32> {
    match (work_ram_offset(address), cartridge.locate_memory(address)) {
        (Some(offset), _) => Some(offset as u32 | IN_WORK_RAM),
        (None, Location::Rom(offset)) => Some(offset as u32),
        (None, Location::Ram(offset)) => Some(offset as u32 | IN_SAVE_RAM),
        _ => None,
    }
}

impl Cheats {
    fn from(&self, first: u32) -> &[(u32, Cheat)] {
        &self.0[self.0.partition_point(|&(index, _)| index < first)..]
    }

    pub fn is_empty(&self) -> bool {
        self.0.is_empty()
    }

    pub fn touch_page(&self, first: u32) -> bool {
        self.from(first).first().is_some_and(|&(index, _)| index < first + PAGE_SIZE)
    }

    #[inline]
    pub fn apply(&self, cartridge: &Cartridge, address: u32, real: u8) -> u8 {
        if self.is_empty() {
            return real;
        }
        let Some(wanted) = index_of(cartridge, address) else { return real };
        let mut here = self.from(wanted).iter().take_while(|&&(index, _)| index == wanted);
        here.find(|(_, cheat)| cheat.compare.is_none_or(|compare| compare == real))
            .map_or(real, |(_, cheat)| cheat.value)
    }
}

impl System {
    pub fn memory_index(&self, address: u32) -> Option<u32> {
        index_of(&self.cartridge, address & 0xFF_FFFF)
    }

    pub fn set_cheats(&mut self, cheats: &[Cheat]) {
        // A restored state may have other banks than those that were last heeded.
        self.heed_chip();
        let placed = |cheat: &Cheat| Some((index_of(&self.cartridge, cheat.address & 0xFF_FFFF)?, *cheat));
        self.cheats.0 = cheats.iter().filter_map(placed).collect();
        self.cheats.0.sort_by_key(|&(index, _)| index);
        self.map_pages();
    }
}
