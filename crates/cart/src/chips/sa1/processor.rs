//! The SA-1's 65816, which must be able to stop between any two cycles.
//!
//! An instruction runs on a copy of the registers, and each finished cycle is recorded. If time runs out, the copy is
//! dropped. The next attempt replays the record with no side effects, and goes on from there.

use serde::{Deserialize, Serialize};
use supercycle_plain::{InvalidState, require};
use supercycle_wdc65816::{Access, Bus, Cpu, Interrupt, Pins, Run};

use super::Sa1;
use super::memory::{Side, Target, is_rom};
use super::timeline::{BW_RAM, HISTORY, IRAM, MAX_LAG, MAX_SPAN, ROM, Timeline};
use crate::chips::Memories;

/// More cycles than any instruction has.
const RECORD: usize = 16;

/// No ROM word has this number.
const NO_WORD: u32 = u32::MAX;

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
    cpu: Cpu,
    work: Work,
    /// What each finished cycle of the work read.
    record: [u8; RECORD],
    finished: u8,
    /// When the last of them ended.
    pub time: u64,
    open_bus: u8,
    /// The ROM is 16 bits wide: this word of it is at hand.
    word: u32,
    /// When the ROM began to read the word after it, or after a jump the first word wanted.
    prefetch_start: u64,
}

impl Processor {
    pub fn new(time: u64) -> Self {
        Self {
            cpu: Cpu::default(),
            work: Work::Reset,
            record: [0; RECORD],
            finished: 0,
            time,
            open_bus: 0,
            word: NO_WORD,
            prefetch_start: time,
        }
    }

    pub fn reset(&mut self, time: u64) {
        // The sequence takes 3 from the stack pointer.
        let cpu = Cpu { s: 0x102, pc: 0, ..self.cpu };
        *self = Self { cpu, open_bus: self.open_bus, ..Self::new(time) };
    }

    pub fn validate(&self) -> Result<(), InvalidState> {
        require(usize::from(self.finished) < RECORD && self.prefetch_start <= self.time, "SA-1 cycle")
    }
}

/// How many slots before the end of an instruction the ROM learns of its jump, or `None` if it has none. A branch
/// knows its target during its last, internal cycle.
#[inline(always)]
fn jump_notice(opcode: u8, cycles: u8) -> Option<u64> {
    const BRANCH: u8 = 2;
    const JUMP: u8 = 1;
    const KINDS: [u8; 256] = {
        let (mut kinds, mut opcode) = ([0; 256], 0);
        while opcode < 256 {
            kinds[opcode] = match opcode {
                0x00 | 0x02 | 0x20 | 0x22 | 0x40 | 0x44 | 0x4C | 0x54 | 0x5C | 0x60 | 0x6B | 0x6C | 0x7C | 0xDC
                | 0xFC => JUMP,
                _ if opcode & 0x1F == 0x10 || opcode == 0x80 || opcode == 0x82 => BRANCH,
                _ => 0,
            };
            opcode += 1;
        }
        kinds
    };
    match KINDS[usize::from(opcode)] {
        JUMP => Some(0),
        BRANCH if cycles > 2 => Some(1),
        _ => None,
    }
}

/// One attempt at the work. With `CLEAR` it is known to be fresh, to end in time, and to meet no timer or DMA.
struct Attempt<'a, 'm, const CLEAR: bool> {
    sa1: &'a mut Sa1,
    memories: &'a mut Memories<'m>,
    time: u64,
    deadline: u64,
    stop_on_irq: bool,
    cycle: u8,
    out_of_time: bool,
    irq_masked: bool,
    /// The I flag as the last cycle began.
    sampled_mask: bool,
    /// The timer or DMA may have been started.
    wrote_register: bool,
}

impl<const CLEAR: bool> Attempt<'_, '_, CLEAR> {
    /// The time at which the first free slot of a memory from `start` ends, or some time past the deadline.
    #[inline(always)]
    fn after_one(&mut self, start: u64, resource: u8) -> u64 {
        let mut slot = start;
        loop {
            if !CLEAR && slot >= self.deadline {
                return slot + 1;
            }
            if !CLEAR || self.wrote_register {
                self.sa1.run_dma(self.memories, slot + 1);
            }
            if self.sa1.timeline.is_free(slot, resource) {
                return slot + 1;
            }
            slot += 1;
        }
    }

    /// The same for an access of two slots. It survives the console's 2 between them, but starts again after a DMA.
    #[inline(always)]
    fn after_two(&mut self, start: u64, resource: u8) -> u64 {
        let mut first = self.after_one(start, resource);
        loop {
            let second = self.after_one(first, resource);
            if second - first <= 3 {
                return second;
            }
            first = second;
        }
    }

    /// Runs a cycle that ends at the time that `end` finds, and does `effect` then.
    #[inline(always)]
    fn cycle(&mut self, end: impl FnOnce(&mut Self) -> u64, effect: impl FnOnce(&mut Self) -> u8) -> u8 {
        let index = usize::from(self.cycle) % RECORD;
        self.cycle += 1;
        if !CLEAR && (self.out_of_time || self.cycle <= self.sa1.processor.finished) {
            return self.sa1.processor.record[index];
        }
        let end = end(self);
        if !CLEAR {
            self.out_of_time = end > self.deadline;
            if self.out_of_time {
                return 0;
            }
        }
        if !CLEAR || self.wrote_register {
            self.sa1.run_units(self.memories, end);
        }
        (self.time, self.sampled_mask) = (end, self.irq_masked);
        let value = effect(self);
        if !CLEAR {
            (self.sa1.processor.record[index], self.sa1.processor.finished) = (value, self.cycle);
            if self.stop_on_irq && self.sa1.link.console_irq_since().is_some() {
                self.deadline = end;
            }
        }
        value
    }

    #[inline(always)]
    fn access_end(&mut self, target: Target) -> u64 {
        match target {
            Target::Rom(_) => self.after_one(self.time, ROM),
            Target::IRam(_) => self.after_one(self.time, IRAM),
            Target::BwRam(_) | Target::Bitmap(_) => self.after_two(self.time, BW_RAM),
            Target::Registers | Target::Open => self.time + 1,
        }
    }

    #[inline(always)]
    fn drive(&mut self, value: Option<u8>) -> u8 {
        let open_bus = &mut self.sa1.processor.open_bus;
        *open_bus = value.unwrap_or(*open_bus);
        *open_bus
    }

    /// A word takes the ROM two slots, and it reads the next while the processor uses the last.
    #[inline(always)]
    fn fetch_from_rom(&mut self, address: u32) -> u8 {
        let at_hand = self.sa1.processor.word == address >> 1;
        let end = |this: &mut Self| {
            let start = this.sa1.processor.prefetch_start.max(this.time.saturating_sub(HISTORY));
            (this.time + 1).max(if at_hand { 0 } else { this.after_two(start, ROM) })
        };
        self.cycle(end, |this| {
            if !at_hand {
                (this.sa1.processor.word, this.sa1.processor.prefetch_start) = (address >> 1, this.time);
            }
            this.drive(this.memories.load(Target::Rom(this.sa1.map.rom_offset(address))))
        })
    }
}

impl<const CLEAR: bool> Bus for Attempt<'_, '_, CLEAR> {
    #[inline(never)]
    fn fetch(&mut self, address: u32, pins: Pins) -> u8 {
        if is_rom(address) { self.fetch_from_rom(address) } else { self.read(address, pins) }
    }

    #[inline(never)]
    fn read(&mut self, address: u32, pins: Pins) -> u8 {
        if pins.access == Access::Operand && is_rom(address) {
            return self.fetch_from_rom(address);
        }
        let target = self.sa1.map.decode(address, Side::Sa1);
        self.cycle(
            |this| this.access_end(target),
            |this| {
                let value = match target {
                    Target::Registers => this.sa1.read_register(this.memories, this.time, address as u16),
                    _ if pins.access == Access::Vector => {
                        this.sa1.link.sa1_vector(address).or_else(|| this.memories.load(target))
                    }
                    _ => this.sa1.map.read(this.memories, target),
                };
                this.drive(value)
            },
        )
    }

    #[inline(never)]
    fn write(&mut self, address: u32, value: u8, _: Pins) {
        let target = self.sa1.map.decode(address, Side::Sa1);
        self.cycle(
            |this| this.access_end(target),
            |this| {
                match target {
                    Target::Registers => {
                        this.wrote_register = true;
                        this.sa1.write_register(this.memories, this.time, address as u16, value, Side::Sa1)
                    }
                    _ => this.sa1.map.write(this.memories, target, value, Side::Sa1),
                }
                this.drive(Some(value))
            },
        );
    }

    #[inline]
    fn idle(&mut self, _: u32, _: Pins) {
        self.cycle(|this| this.time + 1, |_| 0);
    }

    fn wait(&mut self, _: u32, _: Pins) -> bool {
        self.cycle(|this| this.time + 1, |this| this.sa1.link.wakes_sa1().into()) != 0
    }

    #[inline(always)]
    fn irq_masked(&mut self, masked: bool) {
        self.irq_masked = masked;
    }
}

impl Sa1 {
    pub(super) fn is_asleep(&self) -> bool {
        let Processor { cpu, work, .. } = &self.processor;
        *work != Work::Reset && (cpu.run == Run::Stopped || cpu.run == Run::Waiting && !self.link.wakes_sa1())
    }

    /// Brings the timer and the DMA up to `time`.
    #[inline(always)]
    pub(super) fn run_units(&mut self, memories: &mut Memories<'_>, time: u64) {
        self.run_dma(memories, time);
        self.run_timer(time);
    }

    pub(super) fn run(&mut self, memories: &mut Memories<'_>, target: u64, stop_on_irq: bool) {
        while self.processor.time < target && !(stop_on_irq && self.link.console_irq_since().is_some()) {
            let mut deadline = target.min(self.processor.time + MAX_SPAN);
            if !self.is_dormant() {
                deadline = self.run_span(memories, deadline, stop_on_irq);
            }
            if self.is_dormant() {
                self.run_timer(target);
                (self.processor.time, self.timeline) = (target, Timeline::new(target));
                return;
            }
            self.run_units(memories, deadline);
            self.timeline.forget_before(self.processor.time);
            if deadline == target {
                return;
            }
        }
    }

    /// Runs the processor up to `deadline`. Returns that, or the earlier time at which an IRQ stopped it.
    fn run_span(&mut self, memories: &mut Memories<'_>, mut deadline: u64, stop_on_irq: bool) -> u64 {
        while self.processor.time < deadline {
            if self.link.holds_processor() || self.is_asleep() {
                // While a DMA runs, any slot may end it.
                let wakes_by = if self.dma.is_running() { 0 } else { self.timer.next_match().saturating_sub(1) };
                let time = wakes_by.clamp(self.processor.time, deadline);
                self.processor.time = if self.link.holds_processor() { deadline } else { time };
                if self.processor.time == deadline {
                    break;
                }
            }
            if !stop_on_irq {
                self.run_clear(memories, deadline);
            }
            let mut attempt = self.attempt::<false>(memories, deadline, stop_on_irq);
            let finished = attempt.run_work();
            deadline = attempt.deadline;
            if !finished {
                break;
            }
        }
        deadline
    }

    #[inline(always)]
    fn attempt<'a, 'm, const CLEAR: bool>(
        &'a mut self,
        memories: &'a mut Memories<'m>,
        deadline: u64,
        stop_on_irq: bool,
    ) -> Attempt<'a, 'm, CLEAR> {
        let Processor { time, cpu, .. } = self.processor;
        Attempt {
            sa1: self,
            memories,
            time,
            deadline,
            stop_on_irq,
            cycle: 0,
            out_of_time: false,
            irq_masked: cpu.p.i,
            sampled_mask: true,
            wrote_register: false,
        }
    }

    /// Runs whole instructions for as long as each is sure to end before anything can come between.
    #[inline(never)]
    fn run_clear(&mut self, memories: &mut Memories<'_>, deadline: u64) {
        /// Nine cycles, each of which may wait for two slots out of six, and with a refresh more.
        const LONGEST: u64 = 64;
        let mut attempt = self.attempt::<true>(memories, deadline, false);
        loop {
            let sa1 = &*attempt.sa1;
            let Processor { work, finished, cpu, .. } = &sa1.processor;
            let ordinary = *work == Work::Instruction && *finished == 0 && cpu.run == Run::Running;
            if !ordinary || sa1.dma.is_running() || attempt.time + LONGEST >= deadline.min(sa1.timer.next_match()) {
                return;
            }
            (attempt.cycle, attempt.wrote_register) = (0, false);
            attempt.run_work();
        }
    }
}

impl<const CLEAR: bool> Attempt<'_, '_, CLEAR> {
    /// Returns whether the work was finished.
    #[inline(always)]
    fn run_work(&mut self) -> bool {
        let mut cpu = self.sa1.processor.cpu;
        let notice = match self.sa1.processor.work {
            Work::Reset if !CLEAR => {
                cpu.reset(self);
                Some(0)
            }
            _ if !CLEAR && cpu.run != Run::Running => {
                cpu.halted_cycle(self);
                None
            }
            Work::Interrupt(interrupt) if !CLEAR => {
                cpu.begin(self, Some(interrupt));
                cpu.enter(self, interrupt);
                Some(0)
            }
            _ => {
                let opcode = cpu.fetch_opcode(self);
                cpu.execute(self, opcode);
                jump_notice(opcode, self.cycle)
            }
        };
        let Sa1 { processor, link, .. } = &mut *self.sa1;
        processor.time = self.time;
        if !CLEAR && self.out_of_time {
            // A cycle can wait long for a DMA. Counting it from later changes nothing, as no slot since has counted.
            processor.time = processor.time.max(self.deadline.saturating_sub(MAX_LAG));
            return false;
        }
        if let Some(notice) = notice {
            (processor.word, processor.prefetch_start) = (NO_WORD, self.time - notice);
        }
        let interrupt = if cpu.run == Run::Running { link.take_sa1_interrupt(self.sampled_mask) } else { None };
        (processor.cpu, processor.work) = (cpu, interrupt.map_or(Work::Instruction, Work::Interrupt));
        if !CLEAR {
            (processor.record, processor.finished) = ([0; RECORD], 0);
        }
        true
    }
}
