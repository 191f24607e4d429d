//! Follows one processor through a frame.
//!
//! The processors catch up with each other in spans, so their instructions are not seen in the order of time. Each
//! lane finds its own stop, and the frame's is the earliest or the latest of them.

use std::ops::{Bound, RangeBounds};
use std::sync::Arc;

use supercycle::apu::ApuState;
use supercycle::cart::{ChipCopy, Coprocessor, Probe};
use supercycle::wdc65816::Interrupt;

use crate::breakpoint::Watches;
use crate::edit::Edit;
use crate::expression::Context;
use crate::machine::{Machine, Place};
use crate::motion::Arrival;
use crate::track::Track;
use crate::{Access, Moment, Processor, Reason, Registers, Stop, TraceEntry};

/// In the code log: an instruction has begun here. The low bits are its modes.
pub const EXECUTED: u8 = 0x80;
/// As many as one DMA channel makes.
const MAX_ACCESSES: usize = 1 << 16;

/// What a pass over a frame is for.
pub struct Plan {
    pub frame: u64,
    pub watches: Arc<Watches>,
    pub edits: Vec<Edit>,
    /// The moments at which a stop is looked for, if any is.
    pub search: Option<(Bound<Moment>, Bound<Moment>)>,
    /// The last stop is wanted, and not the first.
    pub is_backward: bool,
    pub arrival: Option<Arrival>,
    pub traced: [bool; 4],
    /// The pass leaves the console as it is at this moment.
    pub halt_at: Option<Moment>,
}

/// A processor that is not the 65816, as it was at the halt. The console itself can halt only a little later.
pub enum Held {
    Apu(Box<ApuState>),
    Chip(Box<ChipCopy>),
}

pub struct Lane {
    pub processor: Processor,
    pub plan: Arc<Plan>,
    pub track: Track,
    pub code_log: Vec<u8>,
    pub trace: Vec<TraceEntry>,
    pub stop: Option<Stop>,
    pub held: Option<Held>,
    /// A change in a video memory that a watchpoint has seen.
    pub video_change: Option<Reason>,
    /// How many of the track's accesses are known to be watched.
    pub sifted: usize,
}

impl Lane {
    #[inline(always)]
    fn moment(&self, clock: u64) -> Moment {
        Moment { frame: self.plan.frame, clock, processor: self.processor }
    }

    /// `place` is given where the address does not tell it.
    #[inline(always)]
    pub fn accessed(&mut self, address: u32, place: Option<Place>, value: u8, writes: bool) {
        if !self.plan.watches.accessed(self.processor, writes).is_empty()
            && self.track.accesses.len() < 2 * MAX_ACCESSES
        {
            self.track.accesses.push((Access { address, value, writes, from: self.track.address }, place));
        }
    }

    /// Drops the new accesses that no watchpoint covers.
    #[inline(always)]
    pub fn sift(&mut self, machine: Machine<'_>) {
        if self.track.accesses.len() > self.sifted {
            self.sift_new(machine);
        }
    }

    fn sift_new(&mut self, machine: Machine<'_>) {
        let accesses = &mut self.track.accesses;
        for index in self.sifted..accesses.len() {
            let (access, place) = accesses[index];
            let place = place.unwrap_or_else(|| machine.locate(access.address));
            let watched = self.plan.watches.accessed(self.processor, access.writes);
            if watched.may_have(access.address, place) && watched.at(access.address, place).next().is_some() {
                accesses[self.sifted] = (access, Some(place));
                self.sifted += 1;
            }
        }
        accesses.truncate(self.sifted);
    }

    /// The processor is about to run an instruction, or to enter an interrupt.
    #[inline(always)]
    pub fn step(&mut self, clock: u64, machine: Machine<'_>, interrupt: Option<Interrupt>) {
        let registers = machine.registers();
        let Some(address) = self.track.arrive(&registers) else { return };
        if let Some(interrupt) = interrupt {
            return self.track.enter(address, interrupt, &registers);
        }
        let place = machine.locate(address);
        let opcode = match &registers {
            Registers::SuperFx(gsu) => gsu.pipeline,
            _ => machine.byte_at(place).unwrap_or(0),
        };
        if let Some(logged) = self.code_log.get_mut(machine.code_log_index(place)) {
            *logged = EXECUTED | registers.modes();
        }
        let (plan, moment) = (&*self.plan, self.moment(clock));
        let has_news = !self.track.accesses.is_empty() || self.video_change.is_some();
        if has_news
            || plan.arrival.is_some()
            || plan.traced[self.processor as usize]
            || plan.watches.executed[self.processor.lane()].may_have(address, place)
        {
            self.consider(moment, machine, address, place, opcode);
        }
        self.track.depart(address, opcode, &registers);
    }

    #[inline(never)]
    fn consider(&mut self, moment: Moment, machine: Machine<'_>, address: u32, place: Place, opcode: u8) {
        let plan = &*self.plan;
        if plan.search.is_some_and(|window| window.contains(&moment)) && (plan.is_backward || self.stop.is_none()) {
            if plan.traced[self.processor as usize] {
                self.trace.push(TraceEntry::new(moment, machine, address));
            }
            self.sift(machine);
            if let Some(reason) = self.reason_to_stop(moment, machine, address, place, opcode) {
                self.stop = Some(Stop { moment, reason });
            }
        }
        self.track.accesses.clear();
        (self.sifted, self.video_change) = (0, None);
    }

    fn reason_to_stop(
        &self,
        moment: Moment,
        machine: Machine<'_>,
        address: u32,
        place: Place,
        opcode: u8,
    ) -> Option<Reason> {
        let watches = &*self.plan.watches;
        let context = |access| Context { machine, frame: moment.frame, clock: moment.clock, access };
        let watchpoint = |&(access, place): &(Access, Option<Place>)| {
            let covering = watches.accessed(self.processor, access.writes).at(access.address, place?);
            let found = covering.map(|index| &watches.list[index]).find(|found| found.holds(&context(Some(access))))?;
            Some(Reason::Watchpoint(found.id, access))
        };
        let breakpoint = || {
            let executed =
                Some(&watches.executed[self.processor.lane()]).filter(|index| index.may_have(address, place))?;
            let mut here = executed.at(address, place).map(|index| &watches.list[index]);
            let found =
                here.find(|found| found.opcode.is_none_or(|wanted| wanted == opcode) && found.holds(&context(None)))?;
            Some(Reason::Breakpoint(found.id))
        };
        let arrival = self.plan.arrival.as_ref().filter(|goal| goal.is_at(self.processor, address, self.track.depth()));
        let accessed = self.video_change.or_else(|| self.track.accesses.iter().find_map(watchpoint));
        accessed.or_else(breakpoint).or(arrival.map(|_| Reason::Step))
    }

    fn edits_at(&self, moment: Moment) -> impl Iterator<Item = &Edit> {
        self.plan.edits.iter().filter(move |edit| edit.in_lane && edit.at == moment)
    }

    #[inline(always)]
    pub fn spc_boundary(&mut self, clock: u64, apu: &ApuState) -> Option<Box<ApuState>> {
        if self.held.is_some() {
            return None;
        }
        let (moment, mut changed) = (self.moment(clock), None);
        for edit in self.edits_at(moment) {
            edit.change.apply_to_apu(changed.get_or_insert_with(|| Box::new(apu.clone())));
        }
        let apu = changed.as_deref().unwrap_or(apu);
        self.step(clock, Machine::Spc700(apu), None);
        if self.plan.halt_at == Some(moment) {
            self.held = Some(Held::Apu(Box::new(apu.clone())));
        }
        changed
    }
}

impl Probe for Lane {
    fn boundary(&mut self, clock: u64, chip: Coprocessor<'_>) -> Option<Box<ChipCopy>> {
        if self.held.is_some() {
            return None;
        }
        let (moment, mut changed) = (self.moment(clock), None);
        for edit in self.edits_at(moment) {
            edit.change.apply_to_chip(changed.get_or_insert_with(|| chip.copy()), chip.rom());
        }
        let chip = changed.as_ref().map_or(chip, |copy| copy.with_rom(chip.rom()));
        self.step(clock, Machine::Chip(self.processor, chip), chip.interrupt());
        if self.plan.halt_at == Some(moment) {
            self.held = Some(Held::Chip(chip.copy()));
        }
        changed
    }

    fn access(&mut self, address: u32, value: u8, writes: bool) {
        self.accessed(address, None, value, writes);
    }

    fn stopped(&mut self) {
        if self.held.is_none() {
            self.track.stop();
        }
    }
}
