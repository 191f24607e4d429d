//! The CPU's bus cycles.
//!
//! A cycle on plain memory, with no event, DMA or interrupt in sight, only takes its cost from a budget. Any other is
//! run in full: it settles the budget, arbitrates, samples the interrupt lines and lets time pass.

use supercycle_wdc65816::{Access, Bus, Cpu, Pins};

use super::System;
use super::io::WORK_RAM_PORT;
use super::memory::{IN_WORK_RAM, WORK_RAM_SIZE, speed, work_ram_offset};
use crate::{Accessor, BusAccess, Observer};

/// Master clocks in an internal cycle.
pub const IDLE_CLOCKS: u8 = 6;

/// A read samples the bus this long before its cycle ends. A write lands at the end.
const READ_LEAD: u8 = 4;

/// Master clocks times 256, plus 1 for the cycle, so that one subtraction counts both.
#[derive(Clone, Copy, PartialEq, Eq)]
pub struct Cost(i32);

impl Cost {
    /// More than any budget.
    pub const SLOW: Self = Self(1 << 30);

    #[inline(always)]
    pub const fn of_cycle(clocks: u8) -> Self {
        Self((clocks as i32) << 8 | 1)
    }
}

/// What the CPU may spend before the next event. Events come every line, so its cycles stay under 256.
#[derive(Clone, Copy)]
pub struct Budget(i32);

impl Budget {
    /// Every cycle is run in full, and the CPU stops after each instruction.
    pub const NONE: Self = Self(-1);

    #[inline(always)]
    fn pay(&mut self, cost: Cost) -> bool {
        let left = self.0 - cost.0;
        if left < 0 {
            std::hint::cold_path();
            return false;
        }
        self.0 = left;
        true
    }

    #[inline(always)]
    pub fn is_none(self) -> bool {
        self.0 < 0
    }
}

/// The system as the CPU sees it. It never escapes from the CPU's loop, so its fields can live in registers.
pub struct CpuBus<'a, O> {
    pub system: &'a mut System,
    pub rom: &'a [u8],
    pub observer: &'a mut O,
    pub budget: Budget,
}

impl<O: Observer> Bus for CpuBus<'_, O> {
    #[inline(always)]
    fn read(&mut self, address: u32, pins: Pins) -> u8 {
        let page = self.system.pages.at(address);
        let value;
        if !O::WATCHES_CPU && self.budget.pay(page.cost) {
            let index = page.index(address) as usize;
            value = match self.rom.get(index) {
                Some(&byte) => byte,
                None => self.system.work_ram[index % WORK_RAM_SIZE],
            };
            self.system.state.open_bus = value;
        } else {
            (self.budget, value) = self.system.read_cycle(self.budget, address, pins.access, self.observer);
        }
        value
    }

    #[inline(always)]
    fn write(&mut self, address: u32, value: u8, pins: Pins) {
        let page = self.system.pages.at(address);
        let index = page.index(address);
        if !O::WATCHES_CPU && index & IN_WORK_RAM != 0 && self.budget.pay(page.cost) {
            self.system.write_work_ram(index as usize, value);
            self.system.state.open_bus = value;
        } else {
            self.budget = self.system.write_cycle(self.budget, address, value, pins.access, self.observer);
        }
    }

    #[inline(always)]
    fn idle(&mut self, _: u32, _: Pins) {
        if !self.budget.pay(Cost::of_cycle(IDLE_CLOCKS)) {
            self.budget = self.system.idle_cycle(self.budget, self.observer).0;
        }
    }

    #[inline(always)]
    fn implied(&mut self, address: u32, _: Pins) {
        if !self.budget.pay(Cost::of_cycle(IDLE_CLOCKS)) {
            self.budget = self.system.implied_cycle(self.budget, address, self.observer);
        }
    }

    #[inline(always)]
    fn reserved_operand(&mut self, address: u32, pins: Pins) {
        self.read(address, Pins { access: Access::Operand, ..pins });
    }

    #[inline(always)]
    fn wait(&mut self, _: u32, _: Pins) -> bool {
        let woken;
        (self.budget, woken) = self.system.idle_cycle(self.budget, self.observer);
        woken
    }

    #[inline(always)]
    fn irq_masked(&mut self, masked: bool) {
        self.system.irq_masked = masked;
        if self.system.state.interrupts.need_sampling(masked) {
            self.halted();
        }
    }

    #[inline(always)]
    fn halted(&mut self) {
        self.budget = self.system.withdraw_budget(self.budget);
    }

    #[inline(always)]
    fn looped(&mut self, cpu: &Cpu) {
        if !O::WATCHES_CPU && self.system.watch.may_repeat(cpu) {
            self.budget = self.system.skip_passes(self.budget, *cpu, self.observer);
        }
    }
}

impl System {
    /// Whether each cycle must be run in full.
    #[inline(always)]
    pub(super) fn needs_every_cycle(&self) -> bool {
        let state = &self.state;
        state.dma.concerns_cpu() | state.interrupts.need_sampling(self.irq_masked) | self.frame_done | self.lockstep
    }

    #[inline(always)]
    pub(super) fn grant_budget<O: Observer>(&mut self) -> Budget {
        self.granted_budget = if O::WATCHES_CPU || self.needs_every_cycle() {
            Budget::NONE
        } else {
            Budget((((self.next_event - self.state.beam.now) as i32) << 8) - 1)
        };
        self.granted_budget
    }

    /// Brings the clock up to what the CPU has spent.
    #[inline(always)]
    pub(super) fn settle(&mut self, left: Budget) {
        let spent = self.granted_budget.0 - left.0;
        self.state.beam.now += (spent >> 8) as u64;
        self.state.math.run(spent as u8);
    }

    #[inline(never)]
    pub(super) fn withdraw_budget(&mut self, left: Budget) -> Budget {
        self.settle(left);
        self.granted_budget = Budget::NONE;
        Budget::NONE
    }

    /// Lets any DMA go first, and samples the interrupt lines. Returns whether a DMA did.
    #[inline(always)]
    fn start_cycle(&mut self, left: Budget, clocks: u8, observer: &mut impl Observer) -> bool {
        self.settle(left);
        // Any budget shows that there was nothing to do as it was granted, and no event has come since.
        if !left.is_none() {
            return false;
        }
        if self.lockstep {
            self.sync_chips(observer);
        }
        let after_dma = self.state.dma.concerns_cpu() && self.arbitrate(clocks, observer);
        self.state.interrupts.sample(self.irq_masked, after_dma);
        after_dma
    }

    #[inline(never)]
    fn read_cycle<O: Observer>(
        &mut self,
        left: Budget,
        address: u32,
        access: Access,
        observer: &mut O,
    ) -> (Budget, u8) {
        let clocks = speed(address, self.state.fast_rom);
        self.start_cycle(left, clocks, observer);
        self.advance((clocks - READ_LEAD).into(), observer);
        let value = self.observed_read(Accessor::Cpu(access), address, observer, Self::read);
        self.advance(READ_LEAD.into(), observer);
        self.state.math.run(1);
        (self.grant_budget::<O>(), value)
    }

    #[inline(never)]
    fn write_cycle<O: Observer>(
        &mut self,
        left: Budget,
        address: u32,
        value: u8,
        access: Access,
        observer: &mut O,
    ) -> Budget {
        let clocks = speed(address, self.state.fast_rom);
        self.start_cycle(left, clocks, observer);
        self.advance(clocks.into(), observer);
        self.math_was_busy = self.state.math.busy();
        self.state.math.run(1);
        self.observe_write(Accessor::Cpu(access), address, value, observer);
        self.write(address, value, observer);
        self.grant_budget::<O>()
    }

    /// Also returns whether the cycle ends a WAI.
    #[inline(never)]
    fn idle_cycle<O: Observer>(&mut self, left: Budget, observer: &mut O) -> (Budget, bool) {
        let after_dma = self.start_cycle(left, IDLE_CLOCKS, observer);
        let woken = !after_dma && self.state.interrupts.wake();
        self.advance(IDLE_CLOCKS.into(), observer);
        self.state.math.run(1);
        (self.grant_budget::<O>(), woken)
    }

    #[inline(never)]
    fn implied_cycle(&mut self, left: Budget, address: u32, observer: &mut impl Observer) -> Budget {
        if self.state.interrupts.imminent(self.irq_masked) && self.state.dma.paused_for.is_none() {
            self.read_cycle(left, address, Access::Internal, observer).0
        } else {
            self.idle_cycle(left, observer).0
        }
    }

    fn describe(&self, by: Accessor, address: u32, value: u8) -> BusAccess {
        let through_port = address & 0x40_FFFF == 0x2100 | u32::from(WORK_RAM_PORT);
        let work_ram = if through_port { Some(self.state.work_ram_address as usize) } else { work_ram_offset(address) };
        BusAccess { by, address, value, work_ram, time: self.state.beam.now, position: self.state.beam.position() }
    }

    /// Reads through `read`, and tells the observer.
    #[inline(always)]
    pub(super) fn observed_read<O: Observer>(
        &mut self,
        by: Accessor,
        address: u32,
        observer: &mut O,
        read: impl FnOnce(&mut Self, u32, &mut O) -> u8,
    ) -> u8 {
        let access = O::WATCHES_CPU.then(|| self.describe(by, address, 0));
        let value = read(self, address, observer);
        if let Some(access) = access {
            Observer::read(observer, BusAccess { value, ..access });
        }
        value
    }

    #[inline(always)]
    pub(super) fn observe_write<O: Observer>(&self, by: Accessor, address: u32, value: u8, observer: &mut O) {
        if O::WATCHES_CPU {
            Observer::write(observer, self.describe(by, address, value));
        }
    }
}
