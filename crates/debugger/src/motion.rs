//! Where a run goes, and where and why it stops.

use std::ops::Range;

use crate::{Access, Processor};

/// An instant at which a processor is between instructions. Those of all processors have one order.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct Moment {
    /// Frames since power-on. It counts on through a power cycle.
    pub frame: u64,
    /// Master clocks since power-on.
    pub clock: u64,
    /// The processor.
    pub processor: Processor,
}

/// How far to go. Any breakpoint on the way stops it sooner.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Motion {
    /// With no end.
    Run,
    /// One instruction.
    Into,
    /// One instruction, where a call or an interrupt counts as none.
    Over,
    /// To the caller.
    Out,
    /// To the instruction at an address.
    To(u32),
    /// To the start of a scanline.
    Scanline,
    /// To the start of a frame, which is where vblank begins.
    Frame,
}

/// What the user asks for.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Command {
    /// How far.
    pub motion: Motion,
    /// Whose instructions count.
    pub processor: Processor,
    /// Into the past.
    pub is_backward: bool,
    /// [`Motion::Into`] and [`Motion::Over`] leave the line of source, if there is one.
    pub by_source_line: bool,
}

impl Command {
    /// Forward, by instructions.
    pub fn new(motion: Motion, processor: Processor) -> Self {
        Self { motion, processor, is_backward: false, by_source_line: false }
    }

    /// The same, into the past.
    pub fn backward(self) -> Self {
        Self { is_backward: true, ..self }
    }
}

/// Why the run has stopped.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Reason {
    /// It was paused, or the host changed the console.
    Paused,
    /// The motion is complete.
    Step,
    /// The breakpoint with this id is at the next instruction.
    Breakpoint(u32),
    /// The watchpoint with this id has seen an access.
    Watchpoint(u32, Access),
    /// Nothing earlier is kept.
    OldestMoment,
}

impl Reason {
    /// The id of the breakpoint or watchpoint that was hit.
    pub fn breakpoint(self) -> Option<u32> {
        if let Self::Breakpoint(id) | Self::Watchpoint(id, _) = self { Some(id) } else { None }
    }
}

/// Where and why the run has stopped.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Stop {
    /// Where.
    pub moment: Moment,
    /// Why.
    pub reason: Reason,
}

/// A [`Command`] in terms of where it began.
#[derive(Clone, Debug)]
pub(crate) enum Goal {
    None,
    Instruction(Arrival),
    Clock(u64),
    FrameStart,
}

/// Says at which instructions a step ends.
#[derive(Clone, Debug)]
pub(crate) struct Arrival {
    pub processor: Processor,
    pub deepest: i64,
    /// The rest of the line of source.
    pub not_within: Range<u32>,
    pub only_at: Option<u32>,
}

impl Arrival {
    #[inline]
    pub fn is_at(&self, processor: Processor, address: u32, depth: i64) -> bool {
        processor == self.processor
            && depth <= self.deepest
            && !self.not_within.contains(&address)
            && self.only_at.is_none_or(|wanted| wanted == address)
    }
}
