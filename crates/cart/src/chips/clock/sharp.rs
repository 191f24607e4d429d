//! Sharp's S-RTC, on Daikaijuu Monogatari II's ExHiROM board.

use serde::{Deserialize, Serialize};
use supercycle_plain::{InvalidState, Region, require};

use super::calendar::Date;
use super::{BATTERY_SIZE, Digits, HostTime, number, set_number};
use crate::chips::{Board, Memories};
use crate::{Location, Mapping};

const MONTH: usize = 8;
const YEAR: usize = 9;
/// Centuries since the year 1000.
const CENTURY: usize = 11;
const WEEKDAY: usize = 12;

const UNSET: Digits = [0, 0, 0, 0, 0, 0, 1, 0, 1, 0, 0, 10, 6, 0, 0, 0];

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
enum Mode {
    Idle,
    Command,
    /// The place in a frame of $F, 13 digits and $F.
    Reading(u8),
    Writing(u8),
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Srtc {
    mapping: Mapping,
    mode: Mode,
    pub host: HostTime,
}

fn date(digits: &Digits) -> Date {
    let [second, minute, hour, day, year] = [0, 2, 4, 6, YEAR].map(|at| number(digits, at, 15));
    let year = year + 1000 + 100 * u32::from(digits[CENTURY]);
    Date { year, month: digits[MONTH].into(), day, weekday: digits[WEEKDAY].into(), hour, minute, second }
}

impl Srtc {
    pub fn new(mapping: Mapping, region: Region) -> Self {
        Self { mapping, mode: Mode::Reading(0), host: HostTime::new(region) }
    }

    fn digits(&mut self, ram: &[u8], now: u64) -> Digits {
        let (mut digits, passed) = self.host.load(ram, now, UNSET);
        let mut date = date(&digits);
        let year = date.year;
        date.advance(passed);
        for (at, value) in [(0, date.second), (2, date.minute), (4, date.hour), (6, date.day)] {
            set_number(&mut digits, at, 15, value);
        }
        if date.year != year {
            set_number(&mut digits, YEAR, 15, date.year % 100);
            digits[CENTURY] = (date.year / 100 - 10) as u8 & 15;
        }
        (digits[MONTH], digits[WEEKDAY]) = (date.month as u8, date.weekday as u8);
        digits
    }
}

impl Board for Srtc {
    fn locate(&self, address: u32, rom_size: usize, ram_size: usize) -> Location {
        if address & 0x40_FFFE == 0x2800 {
            return Location::Chip;
        }
        self.mapping.locate(address, rom_size, ram_size - BATTERY_SIZE)
    }

    fn read(&mut self, memories: Memories<'_>, now: u64, address: u32) -> Option<u8> {
        match self.mode {
            _ if address & 1 != 0 => None,
            Mode::Reading(place) => {
                self.mode = Mode::Reading((place + 1) % 15);
                Some(if place % 14 == 0 { 15 } else { self.digits(memories.ram, now)[usize::from(place) - 1] })
            }
            _ => Some(0),
        }
    }

    fn write(&mut self, memories: Memories<'_>, now: u64, address: u32, value: u8) {
        self.mode = match (self.mode, value & 15) {
            (mode, _) if address & 1 == 0 => mode,
            (_, 13) => Mode::Reading(0),
            (_, 14) => Mode::Command,
            (mode, 15) => mode,
            (Mode::Command, 0) => Mode::Writing(0),
            (Mode::Command, command) => {
                if command == 4 {
                    self.host.store(memories.ram, now, [0; 16]);
                }
                Mode::Idle
            }
            (Mode::Writing(place), digit) => {
                let (mut digits, last) = (self.digits(memories.ram, now), usize::from(place) == CENTURY);
                digits[usize::from(place)] = digit;
                if last {
                    digits[WEEKDAY] = date(&digits).true_weekday() as u8;
                }
                self.host.store(memories.ram, now, digits);
                if last { Mode::Idle } else { Mode::Writing(place + 1) }
            }
            (mode, _) => mode,
        }
    }

    fn reset(&mut self, _: u64) {
        self.mode = Mode::Reading(0);
    }

    fn build(&self) -> u64 {
        self.mapping as u64
    }

    fn validate(&self, _: u64) -> Result<(), InvalidState> {
        require(!matches!(self.mode, Mode::Reading(15..) | Mode::Writing(12..)), "S-RTC digit")
    }
}
