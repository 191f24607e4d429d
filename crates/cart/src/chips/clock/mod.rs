//! The two real-time clocks. See ref-docs/clocks.md.
//!
//! Neither ticks. The battery keeps the digits as the game last set them and the host's time then, and a read works
//! out the rest. So a clock runs while the console is off, and the save changes only when the game sets it.

mod calendar;
mod epson;
mod sharp;

use serde::{Deserialize, Serialize};
use supercycle_plain::Region;

pub use epson::Epson;
pub use sharp::Srtc;

use super::oscillator::cycles_at;

/// The bytes at the end of the save RAM: 16 digits, then seconds since 1970 in 7 bytes, then [`SET`].
pub const BATTERY_SIZE: usize = 24;

/// Marks a clock that a game has set.
const SET: u8 = b'C';

/// A clock that was never set showed the start of the year 2000 then.
const YEAR_2000: u64 = 946_684_800;

type Digits = [u8; 16];

/// The time outside the console.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct HostTime {
    region: Region,
    /// Seconds since 1970 at power-on. Until the host says, no time has passed since the clock was set.
    at_power_on: Option<u64>,
}

impl HostTime {
    fn new(region: Region) -> Self {
        Self { region, at_power_on: None }
    }

    pub fn set(&mut self, now: u64, seconds: u64) {
        self.at_power_on = Some(seconds.saturating_sub(cycles_at(now, 1, self.region)));
    }

    pub fn get(&self, now: u64) -> Option<u64> {
        Some(self.at_power_on?.saturating_add(cycles_at(now, 1, self.region)))
    }

    fn seconds(&mut self, now: u64, otherwise_from: u64) -> u64 {
        self.at_power_on.get_or_insert(otherwise_from).saturating_add(cycles_at(now, 1, self.region))
    }

    /// The digits as they were set, or else `unset`, and the seconds since.
    fn load(&mut self, ram: &[u8], now: u64, unset: Digits) -> (Digits, u32) {
        let (digits, set_at) = match ram.last_chunk::<BATTERY_SIZE>() {
            Some(&[ref digits @ .., a, b, c, d, e, f, g, SET]) => {
                (*digits, u64::from_le_bytes([a, b, c, d, e, f, g, 0]))
            }
            _ => (unset, YEAR_2000),
        };
        let passed = self.seconds(now, set_at).saturating_sub(set_at);
        (digits.map(|digit| digit & 15), passed.try_into().unwrap_or(u32::MAX))
    }

    fn store(&mut self, ram: &mut [u8], now: u64, digits: Digits) {
        if let Some(battery) = ram.last_chunk_mut::<BATTERY_SIZE>() {
            battery[..16].copy_from_slice(&digits);
            battery[16..].copy_from_slice(&self.seconds(now, YEAR_2000).to_le_bytes());
            battery[23] = SET;
        }
    }
}

/// The number in two digits, of whose second only `tens` are part.
fn number(digits: &Digits, at: usize, tens: u8) -> u32 {
    u32::from(digits[at]) + 10 * u32::from(digits[at + 1] & tens)
}

/// Leaves digits that are no decimal number alone, unless the number has changed.
fn set_number(digits: &mut Digits, at: usize, tens: u8, value: u32) {
    if value != number(digits, at, tens) {
        (digits[at], digits[at + 1]) = ((value % 10) as u8, digits[at + 1] & !tens | (value / 10) as u8 & tens);
    }
}
