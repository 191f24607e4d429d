//! The Super FX: a 16-bit processor that plots into tiles. The rules are in ref-docs/superfx.md.
//!
//! An instruction takes effect whole at the clock on which it begins, and then lets its time pass. So the chip's own
//! time may be a little ahead of the console's, which sees nothing of that: even STOP shows only once its time is up.

mod instructions;
mod memory;
mod plot;
mod probed;
mod processor;
mod registers;
mod timing;

use serde::{Deserialize, Serialize};
use supercycle_plain::{InvalidState, require};

pub use probed::{SuperFxRegisters, locate_own};

use super::{Board, BusyFlag, Goal, Memories, Signals};
use crate::Location;

/// No instruction or buffered transfer lasts this many clocks.
const MAX_LEAD: u64 = 2048;

const NOP: u8 = 0x01;

/// What the console reads in place of ROM while the chip has it: vectors into work RAM.
const STAND_IN: [u8; 16] = [0x00, 1, 0x00, 1, 0x04, 1, 0x00, 1, 0x00, 1, 0x08, 1, 0x00, 1, 0x0C, 1];

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
enum Phase {
    #[default]
    Stopped,
    Running,
    /// STOP has begun, and ends at the chip's time.
    Stopping,
}

#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct SuperFx {
    /// When the next instruction begins.
    time: u64,
    phase: Phase,
    irq_since: Option<u64>,
    r: [u16; 16],
    /// The byte that was fetched while the last instruction ran.
    pipeline: u8,
    prefix: processor::Prefix,
    flags: processor::Flags,
    control: registers::Control,
    buses: memory::Buses,
    plotter: plot::Plotter,
    cache: memory::Cache,
}

impl SuperFx {
    pub fn new() -> Self {
        Self { pipeline: NOP, ..Self::default() }
    }

    fn is_going(&self) -> bool {
        self.phase != Phase::Stopped
    }

    fn holds_rom(&self) -> bool {
        self.is_going() && self.control.has_rom()
    }

    fn holds_ram(&self) -> bool {
        self.is_going() && self.control.has_ram()
    }
}

#[inline(always)]
fn is_register(address: u32) -> bool {
    address & 0x40_0000 == 0 && (0x3000..0x3500).contains(&(address as u16))
}

/// The memory at an address of the console's.
#[inline(always)]
fn decode(address: u32, rom_size: usize, ram_size: usize) -> Location {
    match ((address >> 16) as u8 & 0x7F, address as u16) {
        (0x00..=0x3F, offset @ 0x6000..=0x7FFF) => Location::Ram(usize::from(offset) & 0x1FFF),
        (bank @ 0x70..=0x71, offset) => Location::Ram(memory::ram_offset(bank, offset, ram_size)),
        (bank @ 0x00..=0x3F, offset @ 0x8000..) | (bank @ 0x40..=0x5F, offset) => {
            Location::Rom(crate::mirror(memory::rom_offset(bank, offset), rom_size))
        }
        _ => Location::Open,
    }
}

impl Board for SuperFx {
    fn locate(&self, address: u32, rom_size: usize, ram_size: usize) -> Location {
        if is_register(address) {
            return Location::Chip;
        }
        match decode(address, rom_size, ram_size) {
            Location::Ram(_) if self.holds_ram() => Location::Chip,
            location => location,
        }
    }

    fn behind(&self, address: u32, rom_size: usize, ram_size: usize) -> Location {
        decode(address, rom_size, ram_size)
    }

    fn read(&mut self, memories: Memories<'_>, now: u64, address: u32) -> Option<u8> {
        if is_register(address) {
            return Some(self.read_register(now, address as u16));
        }
        match decode(address, memories.rom.len(), memories.ram.len()) {
            Location::Rom(_) if self.holds_rom() => Some(STAND_IN[address as usize % 16]),
            Location::Rom(offset) => Some(memories.rom[offset]),
            Location::Ram(offset) if !self.holds_ram() => Some(memories.ram[offset]),
            _ => None,
        }
    }

    fn write(&mut self, memories: Memories<'_>, now: u64, address: u32, value: u8) {
        match decode(address, memories.rom.len(), memories.ram.len()) {
            _ if is_register(address) => self.write_register(memories.rom, now, address as u16, value),
            Location::Ram(offset) if !self.holds_ram() => memories.ram[offset] = value,
            _ => {}
        }
    }

    fn run_to(&mut self, mut memories: Memories<'_>, goal: &Goal<'_>) -> u64 {
        if !goal.stop_on_irq || self.irq_since.is_none() {
            if let Some(tap) = goal.tap {
                self.run_probed(&mut memories, goal.time, tap);
            }
            self.lead_while_busy(memories, goal.time);
        }
        if self.phase == Phase::Stopping && self.time <= goal.time {
            self.phase = Phase::Stopped;
            if self.control.irq_enabled() {
                self.irq_since.get_or_insert(self.time);
            }
        }
        goal.reached(self.irq_since)
    }

    fn lead_while_busy(&mut self, memories: Memories<'_>, limit: u64) -> u64 {
        if self.phase == Phase::Running && self.time < limit {
            self.run(memories, limit);
        }
        if self.phase == Phase::Running { limit } else { self.time.min(limit) }
    }

    fn irq_since(&self) -> Option<u64> {
        self.irq_since
    }

    fn signals(&self) -> Signals {
        let may_irq = self.irq_since.is_some() || self.is_going() && self.control.irq_enabled();
        let busy = self.is_going().then_some(BusyFlag { address: 0x3030, mask: registers::GO });
        Signals { may_irq, busy, contests_rom: self.holds_rom(), ..Signals::default() }
    }

    fn reset(&mut self, _: u64) {
        *self = Self::new();
    }

    fn validate(&self, now: u64) -> Result<(), InvalidState> {
        let latest = self.time.max(self.buses.latest());
        require(latest <= now + MAX_LEAD && (!self.is_going() || now <= self.time + MAX_LEAD), "Super FX time")?;
        require(self.irq_since.is_none_or(|since| since <= now), "time of the Super FX's IRQ")
    }
}
