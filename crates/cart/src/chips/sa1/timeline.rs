//! Which memories are taken in each slot, by the console or the SA-1's own DMA.

use serde::{Deserialize, Serialize};
use supercycle_plain::{InvalidState, require};

pub const ROM: u8 = 1;
pub const BW_RAM: u8 = 2;
pub const IRAM: u8 = 4;

/// How far back the ROM's prefetch can look.
pub const HISTORY: u64 = 8;

/// The most slots by which a processor that waits for memory stays behind the time it was run to.
pub const MAX_LAG: u64 = 16;

/// The most slots to run between two calls of [`Timeline::forget_before`]: a line and a half.
pub const MAX_SPAN: u64 = 1024;

/// The most slots by which an access or refresh that has begun reaches ahead.
const OVERHANG: usize = 32;

const SIZE: usize = (HISTORY + MAX_LAG + MAX_SPAN) as usize + OVERHANG;

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Timeline {
    /// The time of the slot at index [`HISTORY`].
    origin: u64,
    #[serde(with = "serde_bytes")]
    slots: [u8; SIZE],
}

impl Timeline {
    pub fn new(origin: u64) -> Self {
        Self { origin, slots: [0; SIZE] }
    }

    #[inline(always)]
    fn index(&self, time: u64) -> usize {
        (time + HISTORY).wrapping_sub(self.origin) as usize
    }

    #[inline(always)]
    pub fn is_free(&self, time: u64, resources: u8) -> bool {
        self.slots.get(self.index(time)).is_none_or(|taken| taken & resources == 0)
    }

    #[inline(always)]
    pub fn take(&mut self, time: u64, resources: u8) {
        let index = self.index(time);
        if let Some(taken) = self.slots.get_mut(index) {
            *taken |= resources;
        }
    }

    /// The console has a memory for the last 4 clocks of its cycle.
    #[inline(always)]
    pub fn occupy(&mut self, time: u64, resource: u8) {
        let index = self.index(time);
        if let Some(pair) = self.slots.get_mut(index..).and_then(|slots| slots.first_chunk_mut()) {
            *pair = (u16::from_le_bytes(*pair) | (u16::from(resource) * 0x0101)).to_le_bytes();
        }
    }

    /// The eight slots from `time`, with the first in the low byte.
    #[inline(always)]
    pub fn eight(&self, time: u64) -> Option<u64> {
        let index = self.index(time);
        self.slots.get(index..index.wrapping_add(8))?.try_into().ok().map(u64::from_le_bytes)
    }

    /// The console's last address stays on the bus during refresh, for five more cycles of four slots.
    pub fn refresh(&mut self, time: u64) {
        let held_in = |slot: u64| self.slots.get(self.index(slot)).map_or(0, |taken| taken >> 4);
        let Some(last) = (time.saturating_sub(3)..time + 2).rev().find(|&slot| held_in(slot) != 0) else { return };
        let held = held_in(last);
        for end in (1..=5).map(|cycle| last + 4 * cycle) {
            self.take(end - 1, held);
            self.take(end, held & !IRAM);
        }
    }

    /// The console makes the accesses of the `period` before `time` again and again, until `end`.
    pub fn repeat(&mut self, time: u64, period: u64, end: u64) {
        let (first, mut filled, end) = (self.index(time - period), self.index(time), self.index(end).min(SIZE));
        while first < filled && filled < end {
            let count = (filled - first).min(end - filled);
            self.slots.copy_within(first..first + count, filled);
            filled += count;
        }
    }

    /// A time, at most a little past `limit`, before which each slot from `time` on has the same `resources` taken as
    /// the one a `period` earlier.
    #[inline]
    pub fn repeats_until(&self, mut time: u64, period: u64, resources: u8, limit: u64) -> u64 {
        let mask = u64::from_le_bytes([resources; 8]);
        while time < limit
            && self
                .eight(time)
                .zip(self.eight(time.wrapping_sub(period)))
                .is_some_and(|(now, then)| (now ^ then) & mask == 0)
        {
            time += 8;
        }
        time
    }

    /// Takes back the console's accesses from `time` on.
    pub fn free_from(&mut self, time: u64) {
        let index = self.index(time).min(SIZE);
        self.slots[index..].fill(0);
    }

    /// Moves on to `time`. The console has got no further than `console_time`.
    #[inline]
    pub fn forget_before(&mut self, time: u64, console_time: u64) {
        let used = self.index(console_time).saturating_add(OVERHANG).min(SIZE);
        let shift = ((time - self.origin) as usize).min(used);
        self.slots.copy_within(shift..used, 0);
        self.slots[used - shift..used].fill(0);
        self.origin = time;
    }

    pub fn validate(&self, processor_time: u64) -> Result<(), InvalidState> {
        require(self.origin == processor_time, "SA-1 bus history")
    }
}
