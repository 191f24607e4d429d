//! From a track's 44,100 Hz to the console's 32,040 Hz, through a windowed sinc.

use std::array;
use std::f64::consts::PI;
use std::sync::LazyLock;

use serde::{Deserialize, Serialize};

/// The two rates, over their common factor of 180.
const INPUT_RATE: u16 = 245;
const OUTPUT_RATE: u16 = 178;

const TAPS: usize = 32;
/// As a part of the input's rate. The filter has closed by the time that a tone would fold back below 14.5 kHz.
const CUTOFF: f64 = 14_800.0 / 44_100.0;

/// The taps for each phase, which add up to 2 to the 14th.
static FILTERS: LazyLock<[[i16; TAPS]; OUTPUT_RATE as usize]> = LazyLock::new(|| {
    array::from_fn(|phase| {
        let taps: [f64; TAPS] = array::from_fn(|tap| {
            let distance = tap as f64 - (TAPS / 2 - 1) as f64 - (phase as f64 + 0.5) / f64::from(OUTPUT_RATE);
            let hann = 0.5 + 0.5 * (2.0 * PI * distance / TAPS as f64).cos();
            hann * (2.0 * PI * CUTOFF * distance).sin() / distance
        });
        let sum: f64 = taps.iter().sum();
        taps.map(|tap| (tap / sum * 16384.0).round() as i16)
    })
});

#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct Resampler {
    phase: u8,
    /// Left and right, with the newest last.
    history: [[i16; TAPS]; 2],
}

impl Resampler {
    pub fn next(&mut self, mut input: impl FnMut() -> [i16; 2]) -> [i32; 2] {
        let phase = u16::from(self.phase) + INPUT_RATE;
        for _ in 0..phase / OUTPUT_RATE {
            for (history, value) in self.history.iter_mut().zip(input()) {
                history.copy_within(1.., 0);
                history[TAPS - 1] = value;
            }
        }
        self.phase = (phase % OUTPUT_RATE) as u8;
        let filter = &FILTERS[usize::from(self.phase)];
        let apply = |history: &[i16; TAPS]| (0..TAPS).map(|tap| i32::from(history[tap]) * i32::from(filter[tap])).sum();
        self.history.each_ref().map(apply).map(|sum: i32| (sum + 0x2000) >> 14)
    }
}
