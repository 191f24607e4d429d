//! A chip's own crystal, against the console's.

use serde::{Deserialize, Serialize};
use supercycle_plain::{InvalidState, Region, require};

/// The cycles of a crystal of `hertz` in the first `now` master clocks.
pub fn cycles_at(now: u64, hertz: u32, region: Region) -> u64 {
    let (hertz, master) = (u64::from(hertz), u64::from(region.clock_rate()));
    now / master * hertz + now % master * hertz / master
}

/// In a state a chip is up to date, but for the few clocks that the reset button skips.
const MAX_LAG: u64 = 1024;

/// A chip starts just after the console's reset sequence, so that it never works on RAM before a save is loaded.
const FIRST_CLOCK: u64 = 256;

/// How far a chip has been run.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Oscillator {
    region: Region,
    time: u64,
}

impl Oscillator {
    pub fn new(region: Region) -> Self {
        Self { region, time: FIRST_CLOCK }
    }

    /// Moves on to `time`, and returns the cycles on the way.
    pub fn advance(&mut self, time: u64, hertz: u32) -> u64 {
        if time <= self.time {
            return 0;
        }
        let before = std::mem::replace(&mut self.time, time);
        cycles_at(time, hertz, self.region) - cycles_at(before, hertz, self.region)
    }

    pub fn validate(&self, now: u64) -> Result<(), InvalidState> {
        require(self.time.abs_diff(now) < MAX_LAG, "cartridge chip's clock")
    }
}

/// Finds a loop in which a CPU waits: one that comes back to the same registers having changed nothing else.
pub struct IdleWatch<R> {
    /// The registers at the last backward jump, and the cycles that were left.
    last: Option<(R, u64)>,
}

impl<R: Clone + PartialEq> IdleWatch<R> {
    pub fn new() -> Self {
        Self { last: None }
    }

    /// Something outside the registers has changed.
    pub fn disturb(&mut self) {
        self.last = None;
    }

    /// At a backward jump with `left` cycles to run: how many are left once whole idle passes are skipped.
    #[inline]
    pub fn skip(&mut self, registers: &R, left: u64) -> u64 {
        match &self.last {
            Some((last, before)) if last == registers && *before > left => {
                let left = left % (before - left);
                self.last = None;
                left
            }
            _ => {
                self.last = Some((registers.clone(), left));
                left
            }
        }
    }
}
