//! The three timers, computed when they are looked at.

use serde::{Deserialize, Serialize};

/// Ticks between the steps of each timer, as powers of two: 8, 8 and 64 kHz.
const PERIOD_BITS: [u32; 3] = [8, 8, 5];

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct Timer {
    pub enabled: bool,
    /// 0 divides by 256.
    pub divider: u8,
    pub count: u8,
    /// Four bits.
    pub output: u8,
    /// The prescaler's time that `count` and `output` reflect.
    pub time: u64,
}

impl Timer {
    /// The count is compared for equality after each step, so one that is past the divider goes round.
    fn steps_to_output(&self) -> u64 {
        u64::from(self.divider.wrapping_sub(self.count).wrapping_sub(1)) + 1
    }

    #[inline]
    fn step(&mut self, steps: u64) {
        if !self.enabled {
            return;
        }
        let Some(beyond) = steps.checked_sub(self.steps_to_output()) else {
            self.count = self.count.wrapping_add(steps as u8);
            return;
        };
        let period = u64::from(self.divider.wrapping_sub(1)) + 1;
        self.output = self.output.wrapping_add(1).wrapping_add((beyond / period) as u8) & 15;
        self.count = (beyond % period) as u8;
    }
}

/// The timers and the prescaler that they share.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Timers {
    pub units: [Timer; 3],
    /// Whether TEST lets the prescaler's signal through.
    pub running: bool,
    /// Ticks that the prescaler has missed in long wait states.
    pub missed: u64,
}

impl Timers {
    /// Timer `index`, brought up to `clock`.
    #[inline]
    pub fn at(&mut self, index: usize, clock: u64) -> &mut Timer {
        let (timer, time, bits) = (&mut self.units[index], clock - self.missed, PERIOD_BITS[index]);
        if self.running {
            timer.step((time >> bits) - (timer.time >> bits));
        }
        timer.time = time;
        timer
    }

    /// A timer steps on a falling edge, so closing the gate while the prescaler's signal is high makes a step.
    pub fn set_running(&mut self, running: bool, clock: u64) {
        let closes = self.running && !running;
        for (index, bits) in PERIOD_BITS.into_iter().enumerate() {
            let timer = self.at(index, clock);
            if closes && timer.time >> (bits - 1) & 1 != 0 {
                timer.step(1);
            }
        }
        self.running = running;
    }

    /// The first clock at which timer `index` can read other than 0, if nothing is written meanwhile.
    pub fn silent_until(&self, index: usize) -> u64 {
        let (timer, bits) = (&self.units[index], PERIOD_BITS[index]);
        match (timer.output, self.running && timer.enabled) {
            (1.., _) => 0,
            (0, false) => u64::MAX,
            (0, true) => (((timer.time >> bits) + timer.steps_to_output()) << bits) + self.missed,
        }
    }
}
