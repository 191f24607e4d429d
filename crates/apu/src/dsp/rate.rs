//! The 32 rates at which envelopes and noise move. All divide one counter, which counts samples down from reset.

use super::FIRST_SAMPLE;

const COUNTER_RANGE: u64 = 30_720;

/// Samples between events, from fullsnes by Martin Korth. Rate 0 has none.
const PERIODS: [u32; 32] = [
    0, 2048, 1536, 1280, 1024, 768, 640, 512, 384, 320, 256, 192, 160, 128, 96, 80, 64, 48, 40, 32, 24, 20, 16, 12, 10,
    8, 6, 5, 4, 3, 2, 1,
];

/// The rate at which there is an event on every sample.
pub const EVERY_SAMPLE: u8 = 31;

/// How many samples after number `sample` the next event comes: 0 if on that sample.
#[inline(always)]
pub fn wait(rate: u8, sample: u64) -> usize {
    match rate {
        0 => usize::MAX,
        EVERY_SAMPLE => 0,
        _ => {
            // Periods with a factor of 5 or 3 come from dividers of their own, which start out of step.
            let offset = [536, 0, 1040][usize::from(rate % 3)];
            let counter = (COUNTER_RANGE + FIRST_SAMPLE - sample % COUNTER_RANGE) as u32;
            ((counter + offset) % PERIODS[usize::from(rate & 31)]) as usize
        }
    }
}
