//! The latches that all voices share, loaded in phases 27 to 30, and the noise generator.

use serde::{Deserialize, Serialize};

use super::rate;
use super::registers::{DIR, EON, KOFF, NON, PMON, Registers};

/// The first and the last phase in which latches are loaded.
pub const FIRST_PHASE: u64 = 27;
pub const LAST_PHASE: u64 = 30;

/// Each field but `directory` has a bit for each voice.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct Control {
    pub modulated: u8,
    pub noisy: u8,
    pub echoed: u8,
    pub directory: u8,
    /// What was written to KON and has not been used up.
    pub requested: u8,
    pub key_on: u8,
    pub key_off: u8,
}

/// KON and KOFF act on every other sample.
#[inline(always)]
pub fn polls_keys(sample: u64) -> bool {
    sample.is_multiple_of(2)
}

impl Control {
    /// Whether the latches stay as they are until a register is written.
    #[inline]
    pub fn is_settled(&self, registers: &Registers) -> bool {
        let latched = [self.modulated, self.noisy, self.echoed, self.directory, self.key_off];
        self.requested | self.key_on == 0 && latched == [PMON, NON, EON, DIR, KOFF].map(|address| registers[address])
    }

    pub fn run_phase(&mut self, registers: &Registers, time: u64) {
        let polls = polls_keys(time / 32 + 1);
        match time % 32 {
            27 => self.modulated = registers[PMON],
            28 => (self.noisy, self.echoed, self.directory) = (registers[NON], registers[EON], registers[DIR]),
            29 if polls => self.requested &= !self.key_on,
            30 if polls => (self.key_on, self.key_off) = (self.requested, registers[KOFF]),
            _ => {}
        }
    }
}

/// A 15-bit shift register.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Noise(u16);

impl Noise {
    pub const AT_RESET: Self = Self(0x4000);

    pub fn sample(self) -> i16 {
        (self.0 << 1) as i16
    }

    /// Runs a sample for each of `samples`, from number `first`, and notes what each hears.
    pub fn run(&mut self, rate: u8, first: u64, samples: &mut [i16]) {
        let mut done = 0;
        while done < samples.len() {
            let wait = rate::wait(rate, first + done as u64);
            if wait == 0 {
                self.0 = (self.0 << 13 ^ self.0 << 14) & 0x4000 | self.0 >> 1;
            }
            let end = samples.len().min(done.saturating_add(wait.max(1)));
            samples[done..end].fill(self.sample());
            done = end;
        }
    }
}
