//! The APU's time. A tick is half an SPC700 cycle; 64 of them make a sample.

use supercycle_plain::Region;

use crate::SAMPLE_RATE;

/// The tick at which a reset ends. It is a whole period of the slow timers, and keeps the DSP's times positive.
pub const ORIGIN: u64 = 256;

/// Ticks in a cycle without wait states.
pub const CYCLE: u64 = 2;

/// Ticks per master clock, in 0.64 fixed point.
#[derive(Clone, Copy, Debug)]
pub struct Ratio(u64);

impl Ratio {
    pub fn new(region: Region) -> Self {
        Self((u128::from(SAMPLE_RATE * 64) << 64).div_ceil(region.clock_rate().into()) as u64)
    }

    /// The ticks that have passed at `master`.
    #[inline(always)]
    pub fn ticks(self, master: u64) -> u64 {
        ((u128::from(master) * u128::from(self.0)) >> 64) as u64
    }

    /// The first master clock at which `ticks` have passed.
    pub fn master(self, ticks: u64) -> u64 {
        (u128::from(ticks) << 64).div_ceil(self.0.into()) as u64
    }
}
