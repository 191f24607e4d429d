//! A voice's volume envelope: ADSR and GAIN.

use serde::{Deserialize, Serialize};

use super::rate::{self, EVERY_SAMPLE};

pub const MAX_LEVEL: i16 = 0x7FF;

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub enum Stage {
    #[default]
    Release,
    Attack,
    Decay,
    Sustain,
}

/// The registers that shape an envelope.
#[derive(Clone, Copy)]
pub struct Shape {
    pub adsr1: u8,
    pub adsr2: u8,
    pub gain: u8,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct Envelope {
    pub stage: Stage,
    pub level: i16,
    /// Whether the last level computed, taken or not, was past the bend of a bent increase, or negative.
    pub past_bend: bool,
}

impl Envelope {
    /// Released and at zero. Only a key-on changes it.
    #[inline(always)]
    pub fn is_over(&self) -> bool {
        self.stage == Stage::Release && self.level == 0
    }

    #[inline(always)]
    pub fn cut(&mut self) {
        (self.stage, self.level) = (Stage::Release, 0);
    }

    /// Runs sample number `sample`. A new level is computed on every sample, and moves the stage, but is taken only
    /// at its rate. Returns the samples until it is next taken: 0 if it just was.
    #[inline(always)]
    pub fn step(&mut self, shape: Shape, sample: u64) -> usize {
        let level = self.level;
        if self.stage == Stage::Release {
            self.level = (level - 8).max(0);
            return 0;
        }
        let exponential = level - 1 - ((level - 1) >> 8);
        let uses_adsr = shape.adsr1 & 0x80 != 0;
        let (next, rate) = match (uses_adsr, self.stage, shape.gain >> 5) {
            (true, Stage::Attack, _) if shape.adsr1 & 15 == 15 => (level + 1024, EVERY_SAMPLE),
            (true, Stage::Attack, _) => (level + 32, (shape.adsr1 & 15) * 2 + 1),
            (true, Stage::Decay, _) => (exponential, (shape.adsr1 >> 4 & 7) * 2 + 16),
            (true, ..) => (exponential, shape.adsr2 & 31),
            (false, _, 0..4) => (i16::from(shape.gain) * 16, EVERY_SAMPLE),
            (false, _, 4) => (level - 32, shape.gain & 31),
            (false, _, 5) => (exponential, shape.gain & 31),
            (false, _, 7) if self.past_bend => (level + 8, shape.gain & 31),
            (false, ..) => (level + 32, shape.gain & 31),
        };
        let sustain = if uses_adsr { shape.adsr2 } else { shape.gain } >> 5;
        match self.stage {
            Stage::Decay if next >> 8 == sustain.into() => self.stage = Stage::Sustain,
            Stage::Attack if !(0..=MAX_LEVEL).contains(&next) => self.stage = Stage::Decay,
            _ => {}
        }
        self.past_bend = !(0..0x600).contains(&next);
        let wait = rate::wait(rate, sample);
        if wait == 0 {
            self.level = next.clamp(0, MAX_LEVEL);
        }
        wait
    }

    /// Runs a sample for each of `levels`, from number `first`, and notes the level that each finds.
    /// Returns the highest.
    #[inline(always)]
    pub fn run(&mut self, shape: Shape, first: u64, levels: &mut [i16]) -> i16 {
        let (mut done, mut peak) = (0, 0);
        while done < levels.len() {
            let before = *self;
            let wait = self.step(shape, first + done as u64);
            // After a step that moved nothing, the next ones repeat it until the rate's
            // event. If even the event moved nothing, they repeat it for good.
            let repeats = match (*self == before, wait) {
                (true, 0) => usize::MAX,
                (true, wait) => wait,
                (false, _) => 1,
            };
            let end = levels.len().min(done.saturating_add(repeats));
            levels[done..end].fill(before.level);
            (done, peak) = (end, peak.max(before.level));
        }
        peak
    }
}

/// Applies an envelope's level. Samples have 15 bits, held in the top of 16.
#[inline(always)]
pub fn apply(sample: i16, level: i16) -> i16 {
    ((i32::from(sample) * i32::from(level)) >> 11) as i16 & !1
}
