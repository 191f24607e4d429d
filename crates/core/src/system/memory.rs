//! The A bus: what answers at each address, and how fast.

use super::System;
use super::budget::Cost;
use crate::Observer;

pub const WORK_RAM_SIZE: usize = 128 << 10;

pub const PAGE_SIZE: u32 = 8 << 10;
const PAGES: usize = (1 << 24) / PAGE_SIZE as usize;

/// Marks an index into work RAM. It lies past the end of any ROM, so one bounds check tells the two apart.
pub const IN_WORK_RAM: u32 = 1 << 31;

/// A shortcut to the 8 KiB at some address.
#[derive(Clone, Copy)]
pub struct Page {
    /// Added to an address, gives an index into the ROM, or with [`IN_WORK_RAM`] into work RAM.
    base: u32,
    /// [`Cost::SLOW`] where there is no shortcut.
    pub cost: Cost,
}

impl Page {
    const SLOW: Self = Self { base: 0, cost: Cost::SLOW };

    #[inline(always)]
    pub fn index(self, address: u32) -> u32 {
        self.base.wrapping_add(address)
    }
}

pub struct Pages {
    active: [Page; PAGES],
    /// The pages while no chip contests the ROM.
    uncontested: [Page; PAGES],
}

impl Pages {
    pub fn new() -> Self {
        Self { active: [Page::SLOW; PAGES], uncontested: [Page::SLOW; PAGES] }
    }

    #[inline(always)]
    pub fn at(&self, address: u32) -> Page {
        self.active[(address / PAGE_SIZE) as usize % PAGES]
    }
}

#[inline(always)]
fn in_system_bank(address: u32) -> bool {
    address & 0x40_0000 == 0
}

/// Whether the console's own registers lie around this address.
#[inline(always)]
pub fn is_io(address: u32) -> bool {
    in_system_bank(address) && (0x2000..0x6000).contains(&(address as u16))
}

/// The byte of work RAM at an address.
#[inline(always)]
pub fn work_ram_offset(address: u32) -> Option<usize> {
    if address & 0xFE_0000 == 0x7E_0000 {
        Some(address as usize % WORK_RAM_SIZE)
    } else {
        (address & 0x40_E000 == 0).then_some(address as usize & 0x1FFF)
    }
}

/// The master clocks of a CPU cycle at an address.
#[inline(always)]
pub fn speed(address: u32, fast_rom: bool) -> u8 {
    if is_io(address) {
        if address & 0xFE00 == 0x4000 { 12 } else { 6 }
    } else if fast_rom && address >= 0x80_0000 && address & 0x40_8000 != 0 {
        6
    } else {
        8
    }
}

impl System {
    pub(super) fn map_pages(&mut self) {
        for number in 0..PAGES {
            let address = number as u32 * PAGE_SIZE;
            let index = match work_ram_offset(address) {
                Some(offset) => Some(offset as u32 | IN_WORK_RAM),
                None if is_io(address) => None,
                None => self.cartridge.plain_rom(address, PAGE_SIZE).map(|offset| offset as u32),
            };
            let cost = Cost::of_cycle(speed(address, self.state.fast_rom));
            self.pages.uncontested[number] = match index.filter(|&index| !self.cheats.touch_page(index)) {
                Some(index) => Page { base: index.wrapping_sub(address), cost },
                None => Page::SLOW,
            };
        }
        self.select_pages();
    }

    pub(super) fn select_pages(&mut self) {
        self.pages.active = self.pages.uncontested;
        if self.chip.contests_rom {
            for (number, page) in (0..).zip(&mut self.pages.active) {
                if page.index(number * PAGE_SIZE) & IN_WORK_RAM == 0 {
                    *page = Page::SLOW;
                }
            }
        }
    }

    pub(super) fn set_fast_rom(&mut self, fast: bool) {
        if std::mem::replace(&mut self.state.fast_rom, fast) != fast {
            for (number, page) in self.pages.uncontested.iter_mut().enumerate().skip(PAGES / 2) {
                if page.cost != Cost::SLOW {
                    page.cost = Cost::of_cycle(speed(number as u32 * PAGE_SIZE, fast));
                }
            }
            self.select_pages();
        }
    }

    /// The memory from `address` to the end of its page, if it can be read at any time with no effect.
    #[inline(always)]
    pub(super) fn plain_memory<'a>(
        pages: &Pages,
        rom: &'a [u8],
        work_ram: &'a [u8; WORK_RAM_SIZE],
        address: u32,
    ) -> Option<&'a [u8]> {
        let page = pages.at(address);
        let index = page.index(address);
        let memory = if index & IN_WORK_RAM != 0 { &work_ram[..] } else { rom };
        let start = (index & !IN_WORK_RAM) as usize;
        (page.cost != Cost::SLOW).then(|| &memory[start..][..(PAGE_SIZE - address % PAGE_SIZE) as usize])
    }

    /// Reads the A bus now, and leaves the value on it.
    #[inline(always)]
    pub(super) fn read(&mut self, address: u32, observer: &mut impl Observer) -> u8 {
        if is_io(address) {
            return self.read_io(address, observer);
        }
        let value = match Self::plain_memory(&self.pages, self.cartridge.rom().bytes(), &self.work_ram, address) {
            Some(memory) => memory[0],
            None => self.read_mapped(address),
        };
        self.state.open_bus = value;
        value
    }

    fn read_mapped(&mut self, address: u32) -> u8 {
        let value = match work_ram_offset(address) {
            Some(offset) => self.work_ram[offset],
            None => self.read_cartridge(address),
        };
        self.cheats.apply(&self.cartridge, address, value)
    }

    /// Writes the A bus now.
    #[inline(always)]
    pub(super) fn write(&mut self, address: u32, value: u8, observer: &mut impl Observer) {
        if let Some(offset) = work_ram_offset(address) {
            self.write_work_ram(offset, value);
        } else {
            self.watch.disturb();
            if is_io(address) {
                self.write_io(address, value, observer);
            } else {
                self.write_cartridge(address, value);
            }
        }
        self.state.open_bus = value;
    }

    #[inline(always)]
    pub(super) fn write_work_ram(&mut self, offset: usize, value: u8) {
        let byte = &mut self.work_ram[offset % WORK_RAM_SIZE];
        self.watch.wrote(*byte, value);
        *byte = value;
    }

    /// The byte of memory at an address, or else the open bus.
    pub fn peek(&self, address: u32) -> u8 {
        match work_ram_offset(address) {
            Some(offset) => self.work_ram[offset],
            None => self.cartridge.peek(address).unwrap_or(self.state.open_bus),
        }
    }

    /// Changes the byte of RAM at an address, if there is one.
    pub fn poke(&mut self, address: u32, value: u8) {
        match work_ram_offset(address) {
            Some(offset) => self.work_ram[offset] = value,
            None => self.cartridge.poke(address, value),
        }
    }
}
