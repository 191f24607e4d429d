//! Runs the CPU on the system, a frame at a time.

use supercycle_wdc65816::{Cpu, Run, Step};

use super::System;
use super::bus::FullBus;
use crate::{NextStep, Observer};

/// From the release of reset to the CPU's first cycle. With its 54 clocks, the first instruction starts at 186.
const RESET_DELAY: u64 = 132;

impl System {
    /// Starts a frame, and takes the CPU through its reset sequence.
    pub fn boot(&mut self, cpu: &mut Cpu) {
        self.ppu.start_frame(false, false, &mut ());
        self.heed_chip();
        self.reschedule();
        self.advance(RESET_DELAY, &mut ());
        // The first cycle's address is arbitrary, and must not reach a register.
        cpu.pc = 0;
        cpu.reset(&mut FullBus { system: self, observer: &mut () });
        self.sync_chips(&mut ());
    }

    /// Runs until vblank has begun and the CPU is between instructions, or a DMA between bytes.
    pub fn run_frame<O: Observer>(&mut self, cpu: &mut Cpu, rom: &[u8], observer: &mut O) {
        self.begin_frame(cpu);
        loop {
            if !O::WATCHES_CPU && cpu.run == Run::Running && self.state.begun.is_none() {
                if self.needs_every_cycle() {
                    self.run_speculatively(cpu, rom, observer);
                } else {
                    self.run_on_budget(cpu, rom, observer);
                }
            }
            if self.chip_polled {
                self.skip_polls(cpu, rom, observer);
            }
            if !self.step_in_full(cpu, observer) {
                break;
            }
        }
        self.end_frame(observer);
    }

    #[inline(always)]
    pub fn begin_frame(&mut self, cpu: &Cpu) {
        (self.frame_done, self.irq_masked, self.refresh_clocks) = (false, cpu.p.i, 0);
        (self.chip_synced, self.msu1_mixed) = (0, 0);
        self.speculation.start_frame();
        self.heed_chip();
        self.reschedule();
    }

    #[inline(always)]
    pub fn end_frame(&mut self, observer: &mut impl Observer) {
        self.sync_chips(observer);
        self.finish_sound(observer);
    }

    /// For a debugger: what [`Self::step_in_full`] will do.
    #[inline]
    pub fn next_step(&mut self, cpu: &Cpu, observer: &mut impl Observer) -> Option<NextStep> {
        self.chip_polled = false;
        self.reach_step(cpu, observer)
    }

    /// Runs any waiting DMA, and says what follows. `None` if the frame is over.
    #[inline(always)]
    fn reach_step(&mut self, cpu: &Cpu, observer: &mut impl Observer) -> Option<NextStep> {
        if self.state.begun.is_some() {
            return Some(NextStep::Remainder);
        }
        if !self.run_waiting_dma(observer) || self.frame_done {
            return None;
        }
        if cpu.run != Run::Running {
            return Some(NextStep::Halted);
        }
        self.finish_chip_sample();
        Some(self.state.interrupts.due().map_or(NextStep::Instruction, NextStep::Interrupt))
    }

    pub fn catch_up_cartridge(&mut self) {
        self.sync_chip();
    }

    pub fn set_irq_mask(&mut self, masked: bool) {
        self.irq_masked = masked;
    }

    /// Runs an instruction, an interrupt entry or a halted cycle. Returns false if the frame ended first.
    #[inline(never)]
    pub fn step_in_full<O: Observer>(&mut self, cpu: &mut Cpu, observer: &mut O) -> bool {
        let Some(next) = self.reach_step(cpu, observer) else { return false };
        if next == NextStep::Halted {
            self.skip_halt(cpu.run, observer);
            cpu.halted_cycle(&mut FullBus { system: self, observer });
            return true;
        }
        if next != NextStep::Remainder {
            if O::WATCHES_CPU {
                observer.before_step(cpu, next);
                if observer.pauses(cpu) {
                    return false;
                }
            }
            let (before, interrupt) = (*cpu, self.state.interrupts.take_due());
            let step = cpu.begin(&mut FullBus { system: self, observer }, interrupt);
            if O::WATCHES_CPU {
                Observer::step(observer, &before, step);
            }
            self.state.begun = Some(step);
        }
        if !self.run_waiting_dma(observer) {
            return false;
        }
        match self.state.begun.take() {
            Some(Step::Opcode(opcode)) => cpu.execute(&mut FullBus { system: self, observer }, opcode),
            Some(Step::Interrupt(interrupt)) => cpu.enter(&mut FullBus { system: self, observer }, interrupt),
            None => {}
        }
        true
    }

    /// A DMA starts at most one cycle into a step. Run from here, it can be left at the end of a frame and taken up
    /// again. Returns false if it was left.
    #[inline(always)]
    fn run_waiting_dma(&mut self, observer: &mut impl Observer) -> bool {
        if self.state.dma.granted && self.state.dma.running != 0 {
            self.run_transfers(true, observer);
            return self.state.dma.running == 0;
        }
        true
    }

    /// Brings every chip up to now.
    #[inline(never)]
    pub(super) fn sync_chips(&mut self, observer: &mut impl Observer) {
        let beam = &self.state.beam;
        self.ppu.run_to(beam.position(), observer);
        self.apu.sync(beam.now, observer);
        self.state.ports.run_to(beam.now);
        self.sync_chip();
    }
}
