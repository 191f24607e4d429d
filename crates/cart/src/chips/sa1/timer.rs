//! The SA-1's timer: H and V counters of its own, worked out from the time when they are wanted.

use serde::{Deserialize, Serialize};
use supercycle_plain::{InvalidState, Region, Register, require};

use super::Sa1;
use super::registers::TIMER_IRQ;

/// Bits of $2210.
const MATCH_H: u8 = 1;
const MATCH_V: u8 = 2;
const LINEAR: u8 = 0x80;

const SLOTS_PER_DOT: u64 = 2;

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Timer {
    control: u8,
    /// $2212 to $2215: H, and then V.
    targets: u32,
    /// When both counters were 0.
    origin: u64,
    next_match: u64,
    latched: [u16; 2],
}

impl Timer {
    pub fn new(origin: u64) -> Self {
        Self { control: 0, targets: 0, origin, next_match: u64::MAX, latched: [0; 2] }
    }

    #[inline(always)]
    pub fn next_match(&self) -> u64 {
        self.next_match
    }

    pub fn is_armed(&self) -> bool {
        self.next_match != u64::MAX
    }

    /// The slots in a line, and the lines before the count starts again.
    fn shape(&self, region: Region) -> (u64, u64) {
        if self.control & LINEAR != 0 {
            (512 * SLOTS_PER_DOT, 512)
        } else {
            (341 * SLOTS_PER_DOT, region.lines().into())
        }
    }

    /// Finds the first match after `time`.
    fn arm(&mut self, time: u64, region: Region) {
        let (line, lines) = self.shape(region);
        let h = if self.control & MATCH_H != 0 { u64::from(self.targets & 0x1FF) * SLOTS_PER_DOT } else { 0 };
        let (v, period) =
            if self.control & MATCH_V != 0 { (u64::from(self.targets >> 16 & 0x1FF), lines * line) } else { (0, line) };
        let possible = self.control & (MATCH_H | MATCH_V) != 0 && h < line && v < lines;
        let since_match = || (time - self.origin + period - (v * line + h)) % period;
        self.next_match = if possible { time + period - since_match() } else { u64::MAX };
    }

    /// $2210 to $2215.
    pub fn write(&mut self, time: u64, index: u16, value: u8, region: Region) {
        match index {
            0 => self.control = value,
            1 => self.origin = time,
            _ => self.targets.set_byte(index - 2, value),
        }
        self.arm(time, region);
    }

    /// $2302 to $2305. The first latches both counters.
    pub fn read(&mut self, time: u64, index: u16, region: Region) -> u8 {
        if index == 0 {
            let ((line, lines), elapsed) = (self.shape(region), time - self.origin);
            self.latched = [(elapsed % line / SLOTS_PER_DOT) as u16, (elapsed / line % lines) as u16];
        }
        self.latched[usize::from(index / 2)].to_le_bytes()[usize::from(index % 2)]
    }

    pub fn validate(&self, processor_time: u64, now: u64) -> Result<(), InvalidState> {
        require(self.origin <= processor_time && self.next_match > now, "SA-1 timer")
    }
}

impl Sa1 {
    #[inline(always)]
    pub(super) fn run_timer(&mut self, time: u64) {
        if time >= self.timer.next_match {
            self.link.raise_for_sa1(TIMER_IRQ);
            self.timer.arm(time, self.region);
        }
    }
}
