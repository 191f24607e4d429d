//! The SA-1's fast path: whole instructions that touch only memory, with no timer, DMA or interrupt in sight.
//!
//! An instruction that turns out to need more is dropped, with its writes taken back, and left to the processor's
//! recorded attempts.

use supercycle_wdc65816::{Access, Bus, Cpu, Pins};

use super::Sa1;
use super::arithmetic::Arithmetic;
use super::memory::{PAGE, Side, Target};
use super::processor::Processor;
use super::timeline::{BW_RAM, HISTORY, IRAM, ROM, Timeline};
use super::timing::{Pace, Slots};
use crate::Location;
use crate::chips::{Goal, Memories};

/// BRK and COP push this many bytes.
const MOST_WRITES: usize = 4;

/// Few instructions take more slots than this.
const USUAL_LONGEST: u64 = 10;

/// The most slots between two saves of the processor's state, and between two anchors.
const CHECKPOINT_SLOTS: u64 = 64;

impl Slots for &Timeline {
    #[inline(always)]
    fn free_at(&mut self, mut slot: u64, resource: u8) -> u64 {
        while !self.is_free(slot, resource) {
            slot += 1;
        }
        slot
    }

    /// A pair that begins within four slots has too few single slots before it to matter.
    #[inline(always)]
    fn after_pair(&mut self, start: u64, resource: u8) -> u64 {
        let (slots, pair) = (self.eight(start).unwrap_or(u64::MAX), u64::from(resource) * 0x0101);
        for wait in 0..4 {
            if slots & pair << (8 * wait) == 0 {
                return start + wait + 2;
            }
        }
        self.search_for_pair(start, resource)
    }
}

#[derive(Clone, Copy)]
enum Replaced {
    Nothing,
    Memory(Target, u8),
    Arithmetic(Arithmetic),
}

struct Stride<'a, 'm> {
    sa1: &'a mut Sa1,
    memories: &'a mut Memories<'m>,
    goal: &'a Goal<'a>,
    /// No instruction may end after this. It becomes 0 to drop the one under way.
    deadline: u64,
    pace: Pace,
    /// The memory that the program is in.
    resource: u8,
    /// How many writes the instruction under way has made, and what they replaced.
    writes: usize,
    replaced: [Replaced; MOST_WRITES],
    /// The memories that have been used.
    used: u8,
    /// The end of an earlier pass of the loop that the program is in, if nothing was written since.
    anchor: Option<(Cpu, Pace)>,
}

/// The cycles of an instruction that have yet to be timed. Apart from [`Stride`], it can live in registers.
struct Cycles<'s, 'a, 'm> {
    stride: &'s mut Stride<'a, 'm>,
    untimed: Untimed,
    /// The bytes that are yet to be fetched.
    code: u32,
    open_bus: u8,
    /// PC, A, X and Y at the last jump back, and whether this one has the same.
    signature: u64,
    repeated: bool,
}

#[derive(Clone, Copy)]
struct Untimed {
    address: u32,
    fetches: u8,
    idles: u8,
}

impl Stride<'_, '_> {
    #[inline(always)]
    fn after(&self, Untimed { address, fetches, idles }: Untimed) -> Pace {
        let (mut pace, timeline) = (self.pace, &mut &self.sa1.timeline);
        let addresses = address..address + u32::from(fetches);
        match self.resource {
            ROM => addresses.for_each(
                #[inline(always)]
                |address| pace.fetch(timeline, address, ROM),
            ),
            IRAM => addresses.for_each(
                #[inline(always)]
                |_| pace.access(timeline, IRAM),
            ),
            _ => addresses.for_each(
                #[inline(always)]
                |_| pace.access(timeline, BW_RAM),
            ),
        }
        pace.time += u64::from(idles);
        pace
    }

    /// At the end of a loop's pass. If the registers are as they were at the anchor, the program is idle, and the
    /// stretch since then repeats exactly for as long as the console's accesses do.
    #[inline(never)]
    fn skip_passes(&mut self, cpu: Cpu) {
        let now = self.pace.time;
        match self.anchor {
            Some((then, pace)) if then == cpu && now - pace.time <= CHECKPOINT_SLOTS => {
                let period = now - pace.time;
                if pace.delayed(period) == self.pace {
                    // A cycle looks at no slot further than the history from its own, on either side.
                    let (from, limit) = (now.saturating_sub(HISTORY), self.deadline + HISTORY);
                    let end = self.sa1.timeline.repeats_until(from, period, self.used, limit).min(limit);
                    self.pace = self.pace.delayed(end.saturating_sub(now + HISTORY) / period * period);
                }
            }
            _ => self.anchor = Some((cpu, self.pace)),
        }
    }

    #[inline(never)]
    fn read(&mut self, untimed: Untimed, address: u32, access: Access) -> Option<u8> {
        let (mut pace, target) = (self.after(untimed), self.sa1.map.decode(address, Side::Sa1));
        match access {
            Access::Operand => pace.fetch(&mut &self.sa1.timeline, address, target.resource()),
            _ => pace.access(&mut &self.sa1.timeline, target.resource()),
        }
        (self.pace, self.used) = (pace, self.used | target.resource());
        match (target, address as u16) {
            (Target::Registers, register @ 0x2306..=0x230B) => Some(self.sa1.arithmetic.read(register - 0x2306)),
            _ if matches!(target, Target::Registers) || access == Access::Vector => {
                self.deadline = 0;
                None
            }
            _ => self.sa1.map.read(self.memories, target),
        }
    }

    #[inline(never)]
    fn write(&mut self, untimed: Untimed, address: u32, value: u8) {
        let (mut pace, target) = (self.after(untimed), self.sa1.map.decode(address, Side::Sa1));
        pace.access(&mut &self.sa1.timeline, target.resource());
        (self.pace, self.anchor) = (pace, None);
        self.replaced[self.writes % MOST_WRITES] = match (target, address as u16) {
            _ if pace.time > self.deadline => return,
            (Target::Registers, register @ 0x2250..=0x2254) => {
                let before = self.sa1.arithmetic;
                self.sa1.arithmetic.write(register - 0x2250, value);
                Replaced::Arithmetic(before)
            }
            (Target::Registers, 0x2255..=0x2257) => Replaced::Nothing,
            _ if matches!(target, Target::Registers) || self.sa1.would_surprise(self.goal, target) => {
                return self.deadline = 0;
            }
            _ => {
                let before = self.sa1.map.read(self.memories, target).unwrap_or(0);
                self.sa1.map.write(self.memories, target, value, Side::Sa1);
                Replaced::Memory(target, before)
            }
        };
        self.writes += 1;
    }

    /// A dropped instruction runs again, and may have written over its own code or pointer.
    #[inline(never)]
    fn take_writes_back(&mut self) {
        for replaced in self.replaced[..self.writes].iter().rev() {
            match *replaced {
                Replaced::Nothing => {}
                Replaced::Memory(target, value) => self.sa1.map.write(self.memories, target, value, Side::Sa1),
                Replaced::Arithmetic(arithmetic) => self.sa1.arithmetic = arithmetic,
            }
        }
    }
}

impl Cycles<'_, '_, '_> {
    #[inline(always)]
    fn take_untimed(&mut self) -> Untimed {
        std::mem::replace(&mut self.untimed, Untimed { address: 0, fetches: 0, idles: 0 })
    }
}

impl Bus for Cycles<'_, '_, '_> {
    #[inline(always)]
    fn fetch(&mut self, _: u32, _: Pins) -> u8 {
        (self.open_bus, self.code) = (self.code as u8, self.code >> 8);
        self.untimed.fetches += 1;
        self.open_bus
    }

    #[inline(always)]
    fn read(&mut self, address: u32, pins: Pins) -> u8 {
        let untimed = self.take_untimed();
        self.open_bus = self.stride.read(untimed, address, pins.access).unwrap_or(self.open_bus);
        self.open_bus
    }

    #[inline(always)]
    fn write(&mut self, address: u32, value: u8, _: Pins) {
        let untimed = self.take_untimed();
        self.stride.write(untimed, address, value);
        self.open_bus = value;
    }

    #[inline(always)]
    fn idle(&mut self, _: u32, _: Pins) {
        self.untimed.idles += 1;
    }

    #[inline(always)]
    fn irq_masked(&mut self, _: bool) {
        if self.stride.sa1.link.wakes_sa1() {
            self.halted();
        }
    }

    #[inline(always)]
    fn halted(&mut self) {
        self.stride.deadline = 0;
    }

    #[inline(always)]
    fn looped(&mut self, cpu: &Cpu) {
        self.repeated = std::mem::replace(&mut self.signature, cpu.signature()) == cpu.signature();
    }
}

impl Sa1 {
    /// Runs whole instructions that end by `deadline`, for as long as they are plain.
    pub(super) fn stride(&mut self, memories: &mut Memories<'_>, deadline: u64, goal: &Goal<'_>) {
        let processor = &self.processor;
        if processor.is_between_instructions() && !self.dma.is_running() && !self.link.interrupts_sa1(processor.cpu.p.i)
        {
            let mut deadline = deadline.min(self.timer.next_match().saturating_sub(1));
            while self.processor.pace.time < deadline {
                deadline = self.stride_from_checkpoint(memories, deadline, goal);
            }
        }
    }

    /// Returns when the last plain instruction ended. The processor is left at its last checkpoint, which may be
    /// earlier, but only by instructions that wrote nothing and so can run again.
    #[inline(never)]
    fn stride_from_checkpoint(&mut self, memories: &mut Memories<'_>, deadline: u64, goal: &Goal<'_>) -> u64 {
        let Processor { mut cpu, pace, open_bus, .. } = self.processor;
        let (writes, replaced) = (0, [Replaced::Nothing; MOST_WRITES]);
        let mut stride =
            Stride { sa1: self, memories, goal, deadline, pace, resource: 0, writes, replaced, used: 0, anchor: None };
        let untimed = Untimed { address: 0, fetches: 0, idles: 0 };
        let mut bus = Cycles { stride: &mut stride, untimed, code: 0, open_bus, signature: 0, repeated: false };
        // The program's page, and where that starts in its memory.
        let (mut page, mut start) = (u32::MAX, Location::Open);
        let mut checkpoint_due = 0;
        loop {
            let (address, stride) = (cpu.program_address(), &mut *bus.stride);
            let began = stride.pace.time;
            if address / PAGE != page {
                let target = stride.sa1.map.decode(address - address % PAGE, Side::Sa1);
                (page, start, stride.resource) = (address / PAGE, stride.memories.page(target), target.resource());
                stride.used |= stride.resource;
            }
            let Some(code) = stride.memories.four_bytes(start, address) else { return began };
            (bus.untimed, bus.code, bus.repeated) = (Untimed { address, ..untimed }, code, false);
            let opcode = cpu.fetch_opcode(&mut bus);
            cpu.execute(&mut bus, opcode);
            let stride = &mut *bus.stride;
            let mut pace = stride.after(bus.untimed);
            if pace.time > stride.deadline {
                stride.take_writes_back();
                return began;
            }
            pace.end_instruction(opcode, bus.untimed.idles > 0);
            stride.pace = pace;
            if bus.repeated {
                stride.skip_passes(cpu);
            }
            if stride.writes > 0 || stride.pace.time >= checkpoint_due {
                std::hint::cold_path();
                let processor = &mut stride.sa1.processor;
                (processor.cpu, processor.pace, processor.open_bus) = (cpu, stride.pace, bus.open_bus);
                stride.writes = 0;
                checkpoint_due = (stride.pace.time + CHECKPOINT_SLOTS).min(deadline.saturating_sub(USUAL_LONGEST));
            }
        }
    }
}
