//! The SA-1's 65816, which must be able to stop between any two cycles.
//!
//! An instruction runs on a copy of the registers, and each finished cycle is recorded. If time runs out, the copy is
//! dropped. The next attempt replays the record with no side effects, and goes on from there. Far from that, `stride`
//! runs whole instructions with no record.

use serde::{Deserialize, Serialize};
use supercycle_plain::{InvalidState, require};
use supercycle_wdc65816::{Access, Bus, Cpu, Interrupt, Pins, Run};

use super::Sa1;
use super::memory::{Side, Target};
use super::timeline::{MAX_LAG, MAX_SPAN, Timeline};
use super::timing::{Pace, Slots};
use crate::chips::{Goal, Memories};

/// More cycles than any instruction has.
const RECORD: usize = 16;

/// What the processor does next, or is in the middle of.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
enum Work {
    Instruction,
    Interrupt(Interrupt),
    Reset,
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Processor {
    /// The registers as the work began.
    pub cpu: Cpu,
    work: Work,
    /// What each finished cycle of the work read.
    record: [u8; RECORD],
    finished: u8,
    /// As of the last of them.
    pub pace: Pace,
    pub open_bus: u8,
}

impl Processor {
    pub fn new(time: u64) -> Self {
        let (record, pace) = ([0; RECORD], Pace::new(time));
        Self { cpu: Cpu::default(), work: Work::Reset, record, finished: 0, pace, open_bus: 0 }
    }

    pub fn reset(&mut self) {
        // The sequence takes 3 from the stack pointer.
        let cpu = Cpu { s: 0x102, pc: 0, ..self.cpu };
        *self = Self { cpu, open_bus: self.open_bus, ..Self::new(self.pace.time) };
    }

    /// Whether an ordinary instruction is about to begin.
    pub fn is_between_instructions(&self) -> bool {
        self.work == Work::Instruction && self.finished == 0 && self.cpu.run == Run::Running
    }

    pub fn interrupt(&self) -> Option<Interrupt> {
        if let Work::Interrupt(interrupt) = self.work { Some(interrupt) } else { None }
    }

    pub fn validate(&self) -> Result<(), InvalidState> {
        require(usize::from(self.finished) < RECORD && self.pace.is_valid(), "SA-1 cycle")
    }
}

/// One attempt at the work.
struct Attempt<'a, 'm> {
    sa1: &'a mut Sa1,
    memories: &'a mut Memories<'m>,
    goal: &'a Goal<'a>,
    deadline: u64,
    cycle: u8,
    out_of_time: bool,
    irq_masked: bool,
    /// The I flag as the last cycle began.
    sampled_mask: bool,
}

impl Slots for Attempt<'_, '_> {
    /// The DMA has first call on each slot. Past the deadline nothing is known, and nothing will count.
    fn free_at(&mut self, mut slot: u64, resource: u8) -> u64 {
        while slot < self.deadline {
            self.sa1.run_dma(self.memories, slot + 1);
            if self.sa1.timeline.is_free(slot, resource) {
                break;
            }
            slot += 1;
        }
        slot
    }
}

impl Attempt<'_, '_> {
    /// Runs a cycle that takes the time that `spend` finds, and does `effect` at its end.
    #[inline(always)]
    fn cycle(&mut self, spend: impl FnOnce(&mut Pace, &mut Self), effect: impl FnOnce(&mut Self, u64) -> u8) -> u8 {
        let index = usize::from(self.cycle) % RECORD;
        self.cycle += 1;
        if self.out_of_time || self.cycle <= self.sa1.processor.finished {
            return self.sa1.processor.record[index];
        }
        let mut pace = self.sa1.processor.pace;
        spend(&mut pace, self);
        self.out_of_time = pace.time > self.deadline;
        if self.out_of_time {
            return 0;
        }
        self.sa1.run_units(self.memories, pace.time);
        (self.sa1.processor.pace, self.sampled_mask) = (pace, self.irq_masked);
        let value = effect(self, pace.time);
        (self.sa1.processor.record[index], self.sa1.processor.finished) = (value, self.cycle);
        value
    }

    fn drive(&mut self, value: Option<u8>) -> u8 {
        let open_bus = &mut self.sa1.processor.open_bus;
        *open_bus = value.unwrap_or(*open_bus);
        *open_bus
    }

    /// Returns whether the work was finished.
    fn run_work(&mut self) -> bool {
        let mut cpu = self.sa1.processor.cpu;
        let mut opcode = None;
        match self.sa1.processor.work {
            Work::Reset => cpu.reset(self),
            _ if cpu.run != Run::Running => {
                cpu.halted_cycle(self);
                opcode = Some(WAI);
            }
            Work::Interrupt(interrupt) => {
                cpu.begin(self, Some(interrupt));
                cpu.enter(self, interrupt);
            }
            Work::Instruction => {
                let fetched = cpu.fetch_opcode(self);
                cpu.execute(self, *opcode.insert(fetched));
            }
        }
        let Sa1 { processor, link, .. } = &mut *self.sa1;
        if self.out_of_time {
            // A cycle can wait long for a DMA. Counting it from later changes nothing, as no slot since has counted.
            processor.pace.time = processor.pace.time.max(self.deadline.saturating_sub(MAX_LAG));
            return false;
        }
        processor.pace.end_instruction(opcode.unwrap_or(BRK), self.cycle > 2);
        let interrupt = if cpu.run == Run::Running { link.take_sa1_interrupt(self.sampled_mask) } else { None };
        (processor.cpu, processor.work) = (cpu, interrupt.map_or(Work::Instruction, Work::Interrupt));
        (processor.record, processor.finished) = ([0; RECORD], 0);
        true
    }
}

/// To the ROM's prefetch, an interrupt is as BRK and a halted cycle as WAI.
const BRK: u8 = 0x00;
const WAI: u8 = 0xCB;

impl Bus for Attempt<'_, '_> {
    #[inline(never)]
    fn read(&mut self, address: u32, pins: Pins) -> u8 {
        let target = self.sa1.map.decode(address, Side::Sa1);
        let spend = |pace: &mut Pace, this: &mut Self| match pins.access {
            Access::Opcode | Access::Operand => pace.fetch(this, address, target.resource()),
            _ => pace.access(this, target.resource()),
        };
        self.cycle(spend, |this, time| {
            let vector = if pins.access == Access::Vector { this.sa1.link.sa1_vector(address) } else { None };
            let value = match target {
                Target::Registers => this.sa1.read_register(this.memories, time, address as u16),
                _ => vector.or_else(|| this.sa1.map.read(this.memories, target)),
            };
            let value = this.drive(value);
            if let Some(tap) = this.goal.tap.filter(|_| pins.access == Access::Data) {
                tap.access(address, value, false);
            }
            value
        })
    }

    #[inline(never)]
    fn write(&mut self, address: u32, value: u8, _: Pins) {
        let target = self.sa1.map.decode(address, Side::Sa1);
        let spend = |pace: &mut Pace, this: &mut Self| {
            pace.access(this, target.resource());
            if this.sa1.would_surprise(this.goal, target) {
                this.deadline = this.deadline.min(pace.time - 1);
            }
        };
        self.cycle(spend, |this, time| {
            match target {
                Target::Registers => this.sa1.write_register(this.memories, time, address as u16, value, Side::Sa1),
                _ => this.sa1.map.write(this.memories, target, value, Side::Sa1),
            }
            if this.sa1.irq_ends(this.goal) {
                this.deadline = time;
            }
            if let Some(tap) = this.goal.tap {
                tap.access(address, value, true);
            }
            this.drive(Some(value))
        });
    }

    #[inline(never)]
    fn idle(&mut self, _: u32, _: Pins) {
        self.cycle(|pace, _| pace.time += 1, |_, _| 0);
    }

    fn wait(&mut self, _: u32, _: Pins) -> bool {
        self.cycle(|pace, _| pace.time += 1, |this, _| this.sa1.link.wakes_sa1().into()) != 0
    }

    fn irq_masked(&mut self, masked: bool) {
        self.irq_masked = masked;
    }
}

impl Sa1 {
    #[inline]
    pub(super) fn is_asleep(&self) -> bool {
        let Processor { cpu, work, .. } = &self.processor;
        *work != Work::Reset && (cpu.run == Run::Stopped || cpu.run == Run::Waiting && !self.link.wakes_sa1())
    }

    fn irq_ends(&self, goal: &Goal<'_>) -> bool {
        goal.stop_on_irq && self.link.console_irq_since().is_some()
    }

    /// Whether a write may change what the console has read ahead. Any register may start a DMA or conversion that does.
    #[inline(always)]
    pub(super) fn would_surprise(&self, goal: &Goal<'_>, target: Target) -> bool {
        goal.read_ahead.is_some_and(|read| match target {
            Target::IRam(offset) | Target::BwRam(offset) => read.contains(offset),
            Target::Bitmap(index) => read.contains(index / 2) || read.contains(index / 4),
            Target::Registers => true,
            Target::Rom(_) | Target::Open => false,
        })
    }

    /// Brings the timer and the DMA up to `time`.
    #[inline(always)]
    fn run_units(&mut self, memories: &mut Memories<'_>, time: u64) {
        self.run_dma(memories, time);
        self.run_timer(time);
    }

    /// Returns the slot that was reached.
    pub(super) fn run(&mut self, memories: &mut Memories<'_>, target: u64, goal: &Goal<'_>) -> u64 {
        let mut reached = self.processor.pace.time;
        while reached < target && !self.irq_ends(goal) {
            let wanted = target.min(self.processor.pace.time + MAX_SPAN);
            reached = if self.is_dormant() { wanted } else { self.run_span(memories, wanted, goal) };
            if self.is_dormant() && !self.irq_ends(goal) && reached == wanted {
                self.run_timer(target);
                (self.processor.pace.time, self.timeline) = (target, Timeline::new(target));
                return target;
            }
            self.run_units(memories, reached);
            self.timeline.forget_before(self.processor.pace.time, super::slot(goal.console_time));
            if reached < wanted {
                break;
            }
        }
        reached
    }

    /// Runs the processor up to `deadline`. Returns that, or the earlier time at which `goal` stopped it.
    fn run_span(&mut self, memories: &mut Memories<'_>, mut deadline: u64, goal: &Goal<'_>) -> u64 {
        loop {
            if self.link.holds_processor() {
                self.processor.pace.time = deadline;
            } else if self.is_asleep() && !self.dma.is_running() {
                let time = &mut self.processor.pace.time;
                *time = self.timer.next_match().saturating_sub(1).min(deadline).max(*time);
            } else if goal.tap.is_none() {
                self.stride(memories, deadline, goal);
            }
            if self.processor.pace.time >= deadline {
                return deadline;
            }
            let irq_masked = self.processor.cpu.p.i;
            let (cycle, out_of_time, sampled_mask) = (0, false, true);
            let mut attempt =
                Attempt { sa1: self, memories, goal, deadline, cycle, out_of_time, irq_masked, sampled_mask };
            let finished = attempt.run_work();
            deadline = attempt.deadline;
            if !finished {
                return deadline;
            }
            if let Some(tap) = goal.tap {
                self.report_boundary(memories, tap);
            }
        }
    }
}
