//! Runs the CPU on the system, a frame at a time.

use supercycle_wdc65816::{Cpu, Run, Step};

use super::System;
use super::bus::{Budget, CpuBus};
use crate::Observer;

/// From the release of reset to the CPU's first cycle. With its 54 clocks, the first instruction starts at 186.
const RESET_DELAY: u64 = 132;

impl System {
    /// Starts a frame, and takes the CPU through its reset sequence.
    pub fn boot(&mut self, cpu: &mut Cpu, rom: &[u8]) {
        self.ppu.start_frame(false, false, &mut ());
        self.schedule();
        self.advance(RESET_DELAY, &mut ());
        // The first cycle's address is arbitrary, and must not reach a register.
        cpu.pc = 0;
        self.with_bus(rom, &mut (), |bus| cpu.reset(bus));
        self.sync_chips(&mut ());
    }

    /// Lends the bus to the CPU. Outside, the clock is always settled.
    #[inline(always)]
    fn with_bus<O: Observer, T>(&mut self, rom: &[u8], observer: &mut O, run: impl FnOnce(&mut CpuBus<O>) -> T) -> T {
        let budget = self.grant_budget::<O>();
        let mut bus = CpuBus { system: self, rom, observer, budget };
        let result = run(&mut bus);
        let left = bus.budget;
        self.settle(left);
        self.granted_budget = Budget::NONE;
        result
    }

    /// Runs until vblank has begun and the CPU is between instructions, or a DMA between bytes.
    pub fn run_frame<O: Observer>(&mut self, cpu: &mut Cpu, rom: &[u8], observer: &mut O) {
        (self.frame_done, self.irq_masked) = (false, cpu.p.i);
        self.schedule();
        loop {
            self.watch.disturb();
            // A DMA starts at most one cycle into a step. It runs here, where it can be left and taken up again.
            if self.dma_is_next() {
                self.run_transfers(true, observer);
                if self.state.dma.running != 0 {
                    break;
                }
            }
            if let Some(step) = self.state.begun.take() {
                self.finish(cpu, step, rom, observer);
            } else if self.frame_done {
                break;
            } else if cpu.run != Run::Running {
                self.skip_halt(cpu.run, observer);
                self.with_bus(rom, observer, |bus| cpu.halted_cycle(bus));
            } else {
                let (before, interrupt) = (*cpu, self.state.interrupts.take_due());
                let step = self.with_bus(rom, observer, |bus| cpu.begin(bus, interrupt));
                if O::WATCHES_CPU {
                    Observer::step(observer, &before, step);
                }
                self.state.begun = Some(step);
            }
        }
        self.sync_chips(observer);
    }

    fn dma_is_next(&self) -> bool {
        self.state.dma.granted && self.state.dma.running != 0
    }

    fn finish(&mut self, cpu: &mut Cpu, step: Step, rom: &[u8], observer: &mut impl Observer) {
        match step {
            Step::Opcode(opcode) => self.run_instructions(cpu, opcode, rom, observer),
            Step::Interrupt(interrupt) => self.with_bus(rom, observer, |bus| cpu.enter(bus, interrupt)),
        }
    }

    /// The hot loop: finishes one instruction, and goes on for as long as there is a budget.
    #[inline(never)]
    fn run_instructions(&mut self, cpu: &mut Cpu, mut opcode: u8, rom: &[u8], observer: &mut impl Observer) {
        self.with_bus(
            rom,
            observer,
            #[inline(always)]
            |bus| loop {
                cpu.execute(bus, opcode);
                if bus.budget.is_none() {
                    break;
                }
                opcode = cpu.fetch_opcode(bus);
            },
        );
    }

    /// Brings every chip up to now.
    #[inline(never)]
    pub(super) fn sync_chips(&mut self, observer: &mut impl Observer) {
        let beam = &self.state.beam;
        self.ppu.run_to(beam.position(), observer);
        self.apu.sync(beam.now, observer);
        self.state.ports.run_to(beam.now);
    }
}
