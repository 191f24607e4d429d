//! The SA-1: a second 65816 at 10.74 MHz, with DMA, arithmetic and a timer. The rules are in ref-docs/sa1.md.
//!
//! Its times are slots of 2 master clocks.

mod arithmetic;
mod bit_reader;
mod conversion;
mod dma;
mod memory;
mod probed;
mod processor;
mod registers;
mod stride;
mod timeline;
mod timer;
mod timing;

use serde::{Deserialize, Serialize};
use supercycle_plain::{InvalidState, Region, require};

pub use memory::IRAM_SIZE;

use super::{Board, Goal, Memories, Signals};
use crate::Location;
use memory::{Side, Target};

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Sa1 {
    region: Region,
    processor: processor::Processor,
    timeline: timeline::Timeline,
    map: memory::Map,
    link: registers::Link,
    dma: dma::Dma,
    conversion: conversion::Conversion,
    arithmetic: arithmetic::Arithmetic,
    bit_reader: bit_reader::BitReader,
    timer: timer::Timer,
}

fn slot(master_clocks: u64) -> u64 {
    master_clocks / 2
}

impl Sa1 {
    pub fn new(region: Region, now: u64) -> Self {
        Self {
            region,
            processor: processor::Processor::new(slot(now)),
            timeline: timeline::Timeline::new(slot(now)),
            map: memory::Map::new(),
            link: registers::Link::new(),
            dma: dma::Dma::default(),
            conversion: conversion::Conversion::default(),
            arithmetic: arithmetic::Arithmetic::default(),
            bit_reader: bit_reader::BitReader::default(),
            timer: timer::Timer::new(slot(now)),
        }
    }

    #[inline(always)]
    pub fn note_access(&mut self, now: u64, address: u32) {
        self.timeline.occupy(slot(now), memory::resource_at(address));
    }

    pub fn note_refresh(&mut self, now: u64) {
        self.timeline.refresh(slot(now));
    }

    /// Whether nothing will touch memory until the console writes a register.
    fn is_dormant(&self) -> bool {
        !self.dma.is_running() && (self.link.holds_processor() || self.is_asleep() && !self.timer.is_armed())
    }
}

impl Board for Sa1 {
    fn locate(&self, address: u32, rom_size: usize, _: usize) -> Location {
        match self.map.decode(address, Side::Console) {
            // The console's vectors can be replaced.
            Target::Rom(_) if (0xFFE0..=0xFFFF).contains(&address) => Location::Chip,
            Target::Rom(offset) => Location::Rom(crate::mirror(offset, rom_size)),
            Target::Open => Location::Open,
            _ => Location::Chip,
        }
    }

    fn behind(&self, address: u32, rom_size: usize, ram_size: usize) -> Location {
        memory::location(self.map.decode(address, Side::Console), rom_size, ram_size)
    }

    fn read(&mut self, mut memories: Memories<'_>, _: u64, address: u32) -> Option<u8> {
        match self.map.decode(address, Side::Console) {
            Target::Registers => (address as u16 == 0x2300).then(|| self.link.console_status()),
            Target::BwRam(offset) if self.conversion.is_feeding() => Some(self.feed_character(&mut memories, offset)),
            target => self.link.console_vector(address).or_else(|| self.map.read(&memories, target)),
        }
    }

    fn write(&mut self, mut memories: Memories<'_>, now: u64, address: u32, value: u8) {
        match self.map.decode(address, Side::Console) {
            Target::Registers => {
                // The console's accesses are not always reported to a dormant chip, so none may count.
                if self.is_dormant() {
                    self.timeline = timeline::Timeline::new(self.processor.pace.time);
                }
                self.write_register(&mut memories, slot(now), address as u16, value, Side::Console);
            }
            target => self.map.write(&mut memories, target, value, Side::Console),
        }
    }

    fn run_to(&mut self, mut memories: Memories<'_>, goal: &Goal<'_>) -> u64 {
        2 * self.run(&mut memories, slot(goal.time), goal)
    }

    fn read_ahead(&self, memories: &Memories<'_>, address: u32) -> Option<(u32, Option<usize>)> {
        let target = self.map.decode(address - address % memory::PAGE, Side::Console);
        let steady = match target {
            Target::Rom(_) => !(0xFFDD..=0xFFFF).contains(&address),
            _ => !self.dma.is_running() && !self.conversion.is_feeding(),
        };
        let page = memories.page(target);
        let offset =
            if let Location::Ram(start) = page { Some(start + (address % memory::PAGE) as usize) } else { None };
        Some((memories.four_bytes(page, address).filter(|_| steady)?, offset))
    }

    fn repeat_accesses(&mut self, now: u64, period: u64, end: u64) {
        self.timeline.repeat(slot(now), slot(period), slot(end));
    }

    fn forget_accesses(&mut self, from: u64) {
        self.timeline.free_from(slot(from));
    }

    fn irq_since(&self) -> Option<u64> {
        self.link.console_irq_since().map(|slot| 2 * slot)
    }

    fn signals(&self) -> Signals {
        let active = !self.is_dormant();
        let may_irq = self.irq_since().is_some() || active && self.link.console_takes_irqs();
        Signals { may_irq, watches_bus: active, map: self.map.rom_banks(), ..Signals::default() }
    }

    fn reset(&mut self, now: u64) {
        *self = Self::new(self.region, now);
    }

    fn validate(&self, now: u64) -> Result<(), InvalidState> {
        let now = slot(now);
        require(self.processor.pace.time <= now && now - self.processor.pace.time <= timeline::MAX_LAG, "SA-1 time")?;
        require(self.link.console_irq_since().is_none_or(|since| since <= now), "time of the SA-1's IRQ")?;
        self.processor.validate()?;
        self.timeline.validate(self.processor.pace.time)?;
        self.dma.validate(now)?;
        self.timer.validate(self.processor.pace.time, now)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn an_irq_from_the_future_is_refused() {
        let raised_at = |time| {
            let (mut chip, mut memories) =
                (Sa1::new(Region::Ntsc, 100), Memories { rom: &[], firmware: &[], ram: &mut [] });
            chip.write_register(&mut memories, 0, 0x2201, 0x80, Side::Console);
            chip.link.raise_for_console(time, 0x80);
            chip.validate(100)
        };
        // Master clock 100 is slot 50.
        assert_eq!([raised_at(50), raised_at(1 << 63)], [Ok(()), Err(InvalidState("time of the SA-1's IRQ"))]);
    }
}
