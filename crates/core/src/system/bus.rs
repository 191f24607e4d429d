//! The CPU's bus cycles in full: each arbitrates with DMA, samples the interrupt lines and lets time pass.

use supercycle_wdc65816::{Access, Bus, Pins};

use super::System;
use super::io::WORK_RAM_PORT;
use super::memory::{speed, work_ram_offset};
use crate::{Accessor, BusAccess, Hazard, Observer};

/// Master clocks in an internal cycle.
pub const IDLE_CLOCKS: u8 = 6;

/// A read samples the bus this long before its cycle ends. A write lands at the end.
pub const READ_LEAD: u8 = 4;

/// The bus on which every cycle is run in full.
pub struct FullBus<'a, O> {
    pub system: &'a mut System,
    pub observer: &'a mut O,
}

impl<O: Observer> Bus for FullBus<'_, O> {
    #[inline(never)]
    fn read(&mut self, address: u32, pins: Pins) -> u8 {
        self.system.read_cycle(address, pins.access, self.observer)
    }

    #[inline(never)]
    fn write(&mut self, address: u32, value: u8, pins: Pins) {
        self.system.write_cycle(address, value, pins.access, self.observer);
    }

    #[inline(always)]
    fn idle(&mut self, _: u32, _: Pins) {
        self.system.idle_cycle(self.observer);
    }

    #[inline(always)]
    fn implied(&mut self, address: u32, _: Pins) {
        self.system.implied_cycle(address, self.observer);
    }

    fn reserved_operand(&mut self, address: u32, pins: Pins) {
        self.read(address, Pins { access: Access::Operand, ..pins });
    }

    fn wait(&mut self, _: u32, _: Pins) -> bool {
        self.system.wait_cycle(self.observer)
    }

    #[inline(always)]
    fn irq_masked(&mut self, masked: bool) {
        self.system.irq_masked = masked;
    }
}

impl System {
    /// Whether the start of a cycle has anything to do, or the end of an instruction must be noticed.
    #[inline(always)]
    pub(super) fn needs_every_cycle(&self) -> bool {
        let chip = self.chip.watches_bus | (self.chip.may_irq & !self.irq_masked) | self.chip_sample.is_some();
        self.console_needs_every_cycle() | chip | self.chip_polled
    }

    /// The same, leaving the cartridge aside.
    #[inline(always)]
    pub(super) fn console_needs_every_cycle(&self) -> bool {
        let state = &self.state;
        state.dma.concerns_cpu() | state.interrupts.need_sampling(self.irq_masked) | self.frame_done | self.lockstep
    }

    /// Lets any DMA go first, and samples the interrupt lines. Returns whether a DMA did.
    #[inline(always)]
    fn start_cycle(&mut self, clocks: u8, observer: &mut impl Observer) -> bool {
        if self.lockstep {
            self.sync_chips(observer);
        }
        let after_dma = self.state.dma.concerns_cpu() && self.arbitrate(clocks, observer);
        self.state.interrupts.sample(self.irq_masked, after_dma);
        if !after_dma {
            self.start_chip_sample();
        }
        after_dma
    }

    #[inline(always)]
    pub(super) fn read_cycle(&mut self, address: u32, access: Access, observer: &mut impl Observer) -> u8 {
        let clocks = speed(address, self.state.fast_rom);
        self.start_cycle(clocks, observer);
        self.advance((clocks - READ_LEAD).into(), observer);
        self.note_access(address);
        let value = self.observed_read(Accessor::Cpu(access), address, observer, Self::read);
        self.advance(READ_LEAD.into(), observer);
        self.state.math.run(1);
        value
    }

    #[inline(always)]
    pub(super) fn write_cycle(&mut self, address: u32, value: u8, access: Access, observer: &mut impl Observer) {
        let clocks = speed(address, self.state.fast_rom);
        self.start_cycle(clocks, observer);
        self.advance((clocks - READ_LEAD).into(), observer);
        self.note_access(address);
        self.advance(READ_LEAD.into(), observer);
        self.math_was_busy = self.state.math.busy();
        self.state.math.run(1);
        self.observe_write(Accessor::Cpu(access), address, value, observer);
        self.write(address, value, observer);
    }

    #[inline(never)]
    pub(super) fn idle_cycle(&mut self, observer: &mut impl Observer) {
        self.start_cycle(IDLE_CLOCKS, observer);
        self.advance(IDLE_CLOCKS.into(), observer);
        self.state.math.run(1);
    }

    /// Returns whether the cycle ends a WAI.
    #[inline(never)]
    pub(super) fn wait_cycle(&mut self, observer: &mut impl Observer) -> bool {
        let after_dma = self.start_cycle(IDLE_CLOCKS, observer);
        let woken = !after_dma && (self.state.interrupts.wake() || self.chip_irq());
        self.advance(IDLE_CLOCKS.into(), observer);
        self.state.math.run(1);
        woken
    }

    #[inline(never)]
    pub(super) fn implied_cycle(&mut self, address: u32, observer: &mut impl Observer) {
        let imminent = !self.irq_masked && self.chip_irq() || self.state.interrupts.imminent(self.irq_masked);
        if imminent && self.state.dma.paused_for.is_none() {
            self.read_cycle(address, Access::Internal, observer);
        } else {
            self.idle_cycle(observer);
        }
    }

    fn hazard(&self, address: u32, writes: bool) -> Option<Hazard> {
        let drawing = || !self.state.beam.in_vblank() && !self.ppu.state().registers().forced_blank();
        let reading_pads = || {
            let mut ports = self.state.ports;
            ports.run_to(self.state.beam.now);
            ports.is_busy()
        };
        match (address & 0x40_FFFF, writes) {
            (0x2118 | 0x2119, true) => drawing().then_some(Hazard::VramInUse),
            (0x2104, true) => drawing().then_some(Hazard::OamInUse),
            (0x4214..=0x4217, false) => self.state.math.busy().then_some(Hazard::MathBusy),
            (0x4016 | 0x4017 | 0x4218..=0x421F, false) => reading_pads().then_some(Hazard::PadsBusy),
            _ => None,
        }
    }

    fn describe(&self, by: Accessor, address: u32, value: u8, writes: bool) -> BusAccess {
        let through_port = address & 0x40_FFFF == 0x2100 | u32::from(WORK_RAM_PORT);
        let work_ram = if through_port { Some(self.state.work_ram_address as usize) } else { work_ram_offset(address) };
        BusAccess {
            by,
            address,
            value,
            work_ram,
            hazard: self.hazard(address, writes),
            time: self.state.beam.now,
            position: self.state.beam.position(),
        }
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
        let access = O::WATCHES_CPU.then(|| self.describe(by, address, 0, false));
        let value = read(self, address, observer);
        if let Some(access) = access {
            Observer::read(observer, BusAccess { value, ..access });
        }
        value
    }

    #[inline(always)]
    pub(super) fn observe_write<O: Observer>(&self, by: Accessor, address: u32, value: u8, observer: &mut O) {
        if O::WATCHES_CPU {
            Observer::write(observer, self.describe(by, address, value, true));
        }
    }
}
