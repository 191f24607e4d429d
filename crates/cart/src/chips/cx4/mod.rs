//! The Cx4: a 24-bit Hitachi HG51B169 at 20 MHz that runs code from the game's ROM. The rules are in ref-docs/cx4.md.
//!
//! Its times are its own cycles. A step takes effect whole as its first cycle ends.

mod bus;
mod instructions;
mod ports;
mod program;
mod tables;

use serde::{Deserialize, Serialize};
use supercycle_plain::{InvalidState, Region, require};

use super::{Board, BusyFlag, Goal, Memories, Signals};
use crate::Location;
use bus::Target;

pub const DATA_RAM_SIZE: usize = 3 << 10;

const CLOCK_RATE: u128 = 20_000_000;

/// No step or pause lasts this many cycles.
const MAX_LEAD: u64 = 256;

/// Registers and addresses have 24 bits.
const MASK: u32 = 0xFF_FFFF;

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Cx4 {
    region: Region,
    /// When the next step begins.
    time: u64,
    /// When the last one did.
    last_step: u64,
    running: bool,
    /// An impossible DMA has hung the chip.
    hung: bool,
    /// It is paused until this time.
    paused_until: Option<u64>,
    irq_flag: bool,
    irq_since: Option<u64>,
    ports: ports::Ports,
    registers: instructions::Registers,
    /// How many bytes a running DMA has moved.
    dma: Option<u16>,
    transfer: Option<bus::Transfer>,
    cache: program::Cache,
}

impl Cx4 {
    pub fn new(region: Region) -> Self {
        Self {
            region,
            time: 0,
            last_step: 0,
            running: false,
            hung: false,
            paused_until: None,
            irq_flag: false,
            irq_since: None,
            ports: ports::Ports::new(),
            registers: instructions::Registers::default(),
            dma: None,
            transfer: None,
            cache: program::Cache::new(),
        }
    }

    /// The cycles that have ended by a time of the console's.
    fn cycles_by(&self, now: u64) -> u64 {
        (u128::from(now) * CLOCK_RATE / u128::from(self.region.clock_rate())) as u64
    }

    /// The console's time when the last step took effect.
    fn last_effect(&self) -> u64 {
        (u128::from(self.last_step + 1) * u128::from(self.region.clock_rate())).div_ceil(CLOCK_RATE) as u64
    }

    fn uses_bus(&self) -> bool {
        self.cache.is_loading() || self.dma.is_some() || self.transfer.is_some()
    }

    fn is_busy(&self) -> bool {
        self.running || self.uses_bus()
    }

    fn halt(&mut self) {
        self.running = false;
        if self.ports.irq_enabled() {
            self.irq_flag = true;
            self.irq_since = self.irq_since.or(Some(self.last_effect()));
        }
    }

    /// Takes every step that begins before `end`, while there is work.
    fn run(&mut self, memories: &mut Memories<'_>, end: u64, stop_on_irq: bool) {
        while self.time < end && self.is_busy() && !(stop_on_irq && self.irq_since.is_some()) {
            let held_until = if self.hung { u64::MAX } else { self.paused_until.unwrap_or(0) };
            if self.time < held_until {
                self.time = held_until.min(end);
                continue;
            }
            self.last_step = self.time;
            if self.cache.is_loading() {
                self.load_program_byte(memories);
            } else if let Some(moved) = self.dma {
                self.move_dma_byte(memories, moved);
            } else if !self.running {
                self.pass(memories, 1);
            } else if let Some(opcode) = self.fetch() {
                self.pass(memories, 1);
                self.execute(memories, opcode);
            }
        }
    }
}

impl Board for Cx4 {
    fn locate(&self, address: u32, rom_size: usize, ram_size: usize) -> Location {
        match bus::decode(address) {
            Target::Rom(_) => self.behind(address, rom_size, ram_size),
            Target::Open => Location::Open,
            _ => Location::Chip,
        }
    }

    fn behind(&self, address: u32, rom_size: usize, ram_size: usize) -> Location {
        bus::decode(address).location(rom_size, ram_size)
    }

    fn read(&mut self, memories: Memories<'_>, now: u64, address: u32) -> Option<u8> {
        Some(self.read_bus(&memories, self.cycles_by(now), address))
    }

    fn write(&mut self, mut memories: Memories<'_>, now: u64, address: u32, value: u8) {
        // An idle chip keeps no time.
        let now = self.cycles_by(now);
        self.time = self.time.max(now);
        self.write_bus(&mut memories, now, address, value);
    }

    fn run_to(&mut self, mut memories: Memories<'_>, goal: &Goal<'_>) -> u64 {
        if self.is_busy() {
            self.run(&mut memories, self.cycles_by(goal.time), goal.stop_on_irq);
        }
        goal.reached(self.irq_since)
    }

    fn lead_while_busy(&mut self, mut memories: Memories<'_>, limit: u64) -> u64 {
        if !self.is_busy() {
            return 0;
        }
        self.run(&mut memories, self.cycles_by(limit), false);
        if self.is_busy() { limit } else { self.last_effect() }
    }

    fn irq_since(&self) -> Option<u64> {
        self.irq_since
    }

    fn signals(&self) -> Signals {
        let may_irq = self.irq_since.is_some() || self.running && self.ports.irq_enabled();
        let busy = self.is_busy().then_some(BusyFlag { address: 0x7F5E, mask: ports::BUSY });
        Signals { may_irq, busy, ..Signals::default() }
    }

    fn reset(&mut self, _: u64) {
        *self = Self::new(self.region);
    }

    fn validate(&self, now: u64) -> Result<(), InvalidState> {
        let cycles = self.cycles_by(now);
        let latest = self.time.max(self.transfer.map_or(0, |transfer| transfer.done));
        require(latest <= cycles + MAX_LEAD && (!self.is_busy() || cycles <= self.time + MAX_LEAD), "Cx4 time")?;
        require(self.last_step <= cycles && self.irq_since.is_none_or(|since| since <= now), "Cx4 time")?;
        self.cache.validate()
    }
}
