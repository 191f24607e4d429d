//! Breakpoints and watchpoints, and finding those at an address quickly.

use std::collections::HashMap;

use supercycle::Console;

use crate::expression::Context;
use crate::machine::{Machine, Place};
use crate::{Expression, Processor, Space};

/// Breakpoints at one time.
pub const MAX_BREAKPOINTS: usize = 4096;
/// Bytes that one covers.
pub const MAX_WATCHED_BYTES: u32 = 128 << 10;

/// Every memory map is uniform within this many bytes.
const PAGE: u32 = 256;
/// Tells an address as it was given from the place behind it.
const AS_GIVEN: u32 = 1 << 31;

/// What sets a breakpoint off.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Triggers {
    /// An instruction is about to begin there.
    pub execute: bool,
    /// Data was read there.
    pub read: bool,
    /// It was written. In VRAM, OAM and CGRAM, only a write that changes a byte counts.
    pub write: bool,
}

/// A reason to stop. It holds for every mirror of its bytes.
#[derive(Clone, Debug)]
pub struct Breakpoint {
    /// The caller's own number for it, which a stop gives back.
    pub id: u32,
    /// Whose instructions and accesses count. DMA counts as the 65816's.
    pub processor: Processor,
    /// That processor's bus, or a memory.
    pub space: Space,
    /// The first byte.
    pub start: u32,
    /// How many bytes.
    pub length: u32,
    /// What sets it off.
    pub on: Triggers,
    /// It stops only where this is not 0.
    pub condition: Option<Expression>,
    /// It stops only at this opcode, which tells apart the programs that take turns in RAM.
    pub opcode: Option<u8>,
    /// If not, it is only kept.
    pub enabled: bool,
}

/// Why breakpoints were refused. Those set before stay.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
pub enum BreakpointError {
    /// There are too many.
    #[error("at most {MAX_BREAKPOINTS} breakpoints can be set")]
    TooMany,
    /// One is empty, too long, or past the end of its space.
    #[error("a breakpoint covers 1 to {MAX_WATCHED_BYTES} bytes within the {0}")]
    Range(&'static str),
    /// One could never be set off.
    #[error("the {0} cannot be stopped by that in the {1}")]
    Unreachable(&'static str, &'static str),
}

impl Breakpoint {
    /// One that stops before the instruction at an address.
    pub fn at(processor: Processor, address: u32) -> Self {
        let (space, on) = (Space::Bus(processor), Triggers { execute: true, ..Triggers::default() });
        Self { id: 0, processor, space, start: address, length: 1, on, condition: None, opcode: None, enabled: true }
    }

    pub(crate) fn watches_video(&self) -> bool {
        matches!(self.space, Space::Vram | Space::Oam | Space::Cgram)
    }

    /// `size` is that of its space.
    pub(crate) fn check(&self, size: u32) -> Result<(), BreakpointError> {
        let Self { processor, space, on, .. } = *self;
        let reachable = match space {
            Space::Bus(owner) => owner == processor,
            Space::WorkRam => processor == Processor::Cpu,
            Space::Vram | Space::Oam | Space::Cgram => processor == Processor::Cpu && !on.read && !on.execute,
            Space::SoundRam => processor == Processor::Spc700,
            Space::CartridgeRam | Space::Rom => processor != Processor::Spc700,
            Space::Dsp | Space::Cache => false,
        };
        let foreign = self.condition.as_ref().is_some_and(|condition| condition.processor() != processor);
        if !reachable || foreign || on == Triggers::default() {
            return Err(BreakpointError::Unreachable(processor.name(), space.name()));
        }
        let fits = self.start.checked_add(self.length).is_some_and(|end| end <= size);
        let is_valid = fits && (1..=MAX_WATCHED_BYTES).contains(&self.length);
        if is_valid { Ok(()) } else { Err(BreakpointError::Range(space.name())) }
    }

    pub(crate) fn holds(&self, context: &Context<'_>) -> bool {
        self.condition.as_ref().is_none_or(|condition| condition.evaluate(context) != 0)
    }
}

/// Runs of keys, each with a breakpoint's index.
#[derive(Default)]
pub(crate) struct Index {
    /// A bit for the low 16 bits of each key, which rules nearly everything out at once.
    filter: Vec<u64>,
    pages: HashMap<u32, Vec<(u8, u8, u16)>>,
}

impl Index {
    #[inline(always)]
    pub fn is_empty(&self) -> bool {
        self.filter.is_empty()
    }

    /// The run is cut at the end of its page.
    fn add(&mut self, key: u32, length: u32, breakpoint: u16) {
        let last = (key % PAGE + length - 1).min(PAGE - 1);
        self.pages.entry(key / PAGE).or_default().push((key as u8, last as u8, breakpoint));
        self.filter.resize(1 << 10, 0);
        for low in (key % PAGE..=last).map(|offset| usize::from((key & !(PAGE - 1) | offset) as u16)) {
            self.filter[low / 64] |= 1 << (low % 64);
        }
    }

    #[inline(always)]
    pub fn may_have(&self, address: u32, place: Place) -> bool {
        let has = |low: u16| self.filter.get(usize::from(low / 64)).is_some_and(|word| word >> (low % 64) & 1 != 0);
        has(address as u16) || has(place.offset as u16)
    }

    /// One may come twice.
    pub fn at(&self, address: u32, place: Place) -> impl Iterator<Item = usize> {
        [address | AS_GIVEN, place.key()].into_iter().flat_map(|key| {
            let runs = self.pages.get(&(key / PAGE)).into_iter().flatten();
            runs.filter(move |run| (run.0..=run.1).contains(&(key as u8))).map(|run| run.2.into())
        })
    }
}

/// Breakpoints that are ready for use. Each array has a place for each lane.
#[derive(Default)]
pub(crate) struct Watches {
    pub list: Vec<Breakpoint>,
    pub executed: [Index; 3],
    pub read: [Index; 3],
    pub written: [Index; 3],
    pub video: Vec<usize>,
    /// Whether a condition of the 65816's may look at memory that a cartridge's chip changes.
    pub cpu_has_conditions: bool,
}

impl Watches {
    /// An address counts as it is given, and also as the byte that it now leads to.
    pub fn new(list: Vec<Breakpoint>, console: &Console) -> Self {
        let mut watches = Self::default();
        for (number, breakpoint) in list.iter().enumerate().filter(|(_, breakpoint)| breakpoint.enabled) {
            let Breakpoint { processor, space, on, mut start, length, .. } = *breakpoint;
            let Some(machine) = Machine::of(console, processor) else { continue };
            watches.cpu_has_conditions |= processor == Processor::Cpu && breakpoint.condition.is_some();
            if breakpoint.watches_video() {
                watches.video.push(number);
                continue;
            }
            let end = start + length;
            while start < end {
                let length = (PAGE - start % PAGE).min(end - start);
                let keys = match space {
                    Space::Bus(_) => [Some(start | AS_GIVEN), Some(machine.locate(start).key())],
                    _ => [Some(Place { space, offset: start }.key()), None],
                };
                let Self { executed, read, written, .. } = &mut watches;
                for (indexes, wanted) in [(executed, on.execute), (read, on.read), (written, on.write)] {
                    for key in keys.into_iter().flatten().filter(|_| wanted) {
                        indexes[processor.lane()].add(key, length, number as u16);
                    }
                }
                start += length;
            }
        }
        Self { list, ..watches }
    }

    #[inline(always)]
    pub fn accessed(&self, processor: Processor, writes: bool) -> &Index {
        &(if writes { &self.written } else { &self.read })[processor.lane()]
    }
}
