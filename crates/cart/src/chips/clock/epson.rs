//! Epson's RTC-4513, behind the SPC7110's ports $4840 to $4842.

use serde::{Deserialize, Serialize};
use supercycle_plain::Region;

use super::calendar::Date;
use super::{Digits, HostTime, number, set_number};
use crate::chips::oscillator::cycles_at;

const HOUR_TENS: usize = 5;
const PM: u8 = 4;
const WEEKDAY: usize = 12;

const CONTROL_D: usize = 13;
const HOLD: u8 = 1;
const CALENDAR: u8 = 2;
const IRQ: u8 = 4;
const ROUND: u8 = 8;

const CONTROL_E: usize = 14;
const MASK: u8 = 1;
const LATCH_IRQ: u8 = 2;

const CONTROL_F: usize = 15;
const RESET: u8 = 1;
const STOP: u8 = 2;
const HOURS_24: u8 = 4;
const TEST: u8 = 8;

/// The digits whose top bit says that the time has changed since the chip was selected.
const FLAGGED: [usize; 5] = [3, 5, 7, 9, 12];

/// The top bit of the second digit says that the battery has failed.
const UNSET: Digits = [0, 8, 0, 0, 0, 0, 1, 0, 1, 0, 0, 0, 6, CALENDAR, MASK, HOURS_24];

/// The master clocks that a digit takes over the serial line: 8 at 2 MHz.
const TRANSFER_CLOCKS: u64 = 82;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
enum Mode {
    Command,
    Index { writing: bool },
    Data { writing: bool, index: u8 },
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Epson {
    select: u8,
    mode: Mode,
    last_written: u8,
    selected_at: u64,
    ready_at: u64,
    irq_read_at: u64,
    pub host: HostTime,
}

fn advance(digits: &mut Digits, seconds: u32) {
    if seconds == 0 {
        return;
    }
    let [second, minute, hour, day, month, year] =
        [(0, 7), (2, 7), (4, 3), (6, 3), (8, 1), (10, 15)].map(|(at, tens)| number(digits, at, tens));
    let half_days = digits[CONTROL_F] & HOURS_24 == 0;
    let hour = if half_days { hour % 12 + 12 * u32::from(digits[HOUR_TENS] & PM != 0) } else { hour };
    let mut date = Date { year: 2000 + year, month, day, weekday: (digits[WEEKDAY] & 7).into(), hour, minute, second };
    date.advance(seconds);
    set_number(digits, 0, 7, date.second);
    set_number(digits, 2, 7, date.minute);
    if date.hour != hour {
        set_number(digits, 4, 3, if half_days { (date.hour + 11) % 12 + 1 } else { date.hour });
        digits[HOUR_TENS] = digits[HOUR_TENS] & !PM | (PM * u8::from(half_days && date.hour >= 12));
    }
    if digits[CONTROL_D] & CALENDAR != 0 {
        set_number(digits, 6, 3, date.day);
        set_number(digits, 8, 1, date.month);
        set_number(digits, 10, 15, date.year % 100);
        digits[WEEKDAY] = date.weekday as u8;
    }
}

impl Epson {
    pub fn new(region: Region) -> Self {
        let host = HostTime::new(region);
        Self { select: 0, mode: Mode::Command, last_written: 0, selected_at: 0, ready_at: 0, irq_read_at: 0, host }
    }

    pub fn reset(&mut self) {
        (self.select, self.mode) = (0, Mode::Command);
    }

    /// The digits now, and whether HOLD is keeping a second back.
    fn digits(&mut self, ram: &[u8], now: u64) -> (Digits, bool) {
        let (mut digits, passed) = self.host.load(ram, now, UNSET);
        let (running, held) = (digits[CONTROL_F] & (STOP | RESET) == 0, digits[CONTROL_D] & HOLD != 0);
        if running && !held {
            advance(&mut digits, passed);
        }
        (digits, running && held && passed > 0)
    }

    fn read_digit(&mut self, ram: &[u8], now: u64, index: usize) -> u8 {
        let (digits, region) = (self.digits(ram, now).0, self.host.region);
        if index == CONTROL_D {
            // In 128ths of a second, which is the length of a pulse.
            let [tick, read_at] = [now, self.irq_read_at].map(|time| cycles_at(time, 128, region));
            let in_hour = u64::from(60 * number(&digits, 2, 7) + number(&digits, 0, 7)) * 128 + tick % 128;
            let age = in_hour % [2, 128, 60 * 128, 3600 * 128][usize::from(digits[CONTROL_E] >> 2)];
            let raised = age < tick.saturating_sub(read_at) && (age == 0 || digits[CONTROL_E] & LATCH_IRQ != 0);
            self.irq_read_at = now;
            return digits[index] | (IRQ * u8::from(raised && digits[CONTROL_E] & MASK == 0));
        }
        let running = digits[CONTROL_F] & (STOP | RESET) == 0 && digits[CONTROL_D] & HOLD == 0;
        let changed = running && cycles_at(now, 1, region) != cycles_at(self.selected_at, 1, region);
        digits[index] | u8::from(changed && FLAGGED.contains(&index)) << 3
    }

    fn write_digit(&mut self, ram: &mut [u8], now: u64, index: usize, value: u8) {
        let (mut digits, second_held) = self.digits(ram, now);
        let before = digits;
        digits[index] = if FLAGGED.contains(&index) { value & 7 } else { value };
        if index == CONTROL_D {
            digits[index] &= HOLD | CALENDAR;
            advance(&mut digits, (second_held && value & HOLD == 0).into());
        }
        let rounds = index == CONTROL_D && value & ROUND != 0;
        if rounds && number(&digits, 0, 7) >= 30 {
            advance(&mut digits, 30);
        }
        if rounds || index == CONTROL_F && value & RESET != 0 {
            set_number(&mut digits, 0, 7, 0);
        }
        if digits[CONTROL_F] & HOURS_24 != 0 {
            digits[HOUR_TENS] &= !PM;
        }
        if digits != before {
            self.host.store(ram, now, digits);
        }
    }

    pub fn read(&mut self, ram: &[u8], now: u64, port: u32) -> u8 {
        let ready = now >= self.ready_at;
        match (port, self.mode) {
            (0, _) => self.select,
            (2, _) => u8::from(ready) << 7,
            (_, Mode::Data { writing: true, .. }) if ready => self.last_written,
            (_, Mode::Data { writing, index }) if ready => {
                self.mode = Mode::Data { writing, index: index.wrapping_add(1) % 16 };
                self.ready_at = now + TRANSFER_CLOCKS;
                self.read_digit(ram, now, usize::from(index % 16))
            }
            _ => 0,
        }
    }

    pub fn write(&mut self, ram: &mut [u8], now: u64, port: u32, value: u8) {
        let value = value & 15;
        if port == 0 {
            (self.select, self.selected_at, self.ready_at) = (value & 3, now, now);
            if self.select != 1 {
                let control = self.digits(ram, now).0[CONTROL_F];
                self.write_digit(ram, now, CONTROL_F, control & !(RESET | TEST));
                self.mode = Mode::Command;
            }
        } else if port == 1 && self.select == 1 && now >= self.ready_at {
            self.mode = match self.mode {
                Mode::Command if value == 3 || value == 12 => Mode::Index { writing: value == 3 },
                Mode::Index { writing } => Mode::Data { writing, index: value },
                Mode::Data { writing: true, index } => {
                    self.write_digit(ram, now, usize::from(index % 16), value);
                    Mode::Data { writing: true, index: index.wrapping_add(1) % 16 }
                }
                _ => return,
            };
            (self.last_written, self.ready_at) = (value, now + TRANSFER_CLOCKS);
        }
    }
}
