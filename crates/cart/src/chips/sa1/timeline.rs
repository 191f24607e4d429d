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

/// The most slots to run between two calls of [`Timeline::forget_before`]. It is more than a line.
pub const MAX_SPAN: u64 = 704;

const REFRESH_SLOTS: u64 = 20;

/// What is kept when the timeline moves on: the history, the lag, and an access or refresh that has begun.
const KEPT: usize = 64;
const SIZE: usize = MAX_SPAN as usize + 2 * KEPT;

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
        self.take(time, resource);
        self.take(time + 1, resource);
    }

    /// The console's address stays on the bus during refresh, in five cycles of four slots.
    pub fn refresh(&mut self, time: u64) {
        let recent = |resource| (1..=4).any(|back| !self.is_free(time.saturating_sub(back), resource << 4));
        let held: u8 = [ROM, BW_RAM, IRAM].into_iter().filter(|&resource| recent(resource)).sum();
        for cycle in (time + 2..time + REFRESH_SLOTS).step_by(4) {
            self.take(cycle, held);
            self.take(cycle + 1, held & !IRAM);
        }
    }

    /// Moves on to `time`. Nothing is taken from [`KEPT`] slots after it.
    #[inline]
    pub fn forget_before(&mut self, time: u64) {
        let shift = ((time - self.origin) as usize).min(SIZE - KEPT);
        self.slots.copy_within(shift..shift + KEPT, 0);
        self.slots[KEPT..shift + KEPT].fill(0);
        self.origin = time;
    }

    pub fn validate(&self, processor_time: u64) -> Result<(), InvalidState> {
        require(self.origin == processor_time, "SA-1 bus history")
    }
}
