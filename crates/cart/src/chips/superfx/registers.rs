//! The console's view of the chip, at $3000-$34FF.

use serde::{Deserialize, Serialize};

use super::processor::Flags;
use super::timing::Timing;
use super::{NOP, Phase, SuperFx};

pub const GO: u8 = 0x20;
/// A GSU-2.
const VERSION: u8 = 4;

#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct Control {
    /// $3037.
    config: u8,
    /// $3038, in KiB.
    pub screen_base: u8,
    /// $3039.
    fast_clock: bool,
    /// $303A.
    screen_mode: u8,
    /// The low byte of a register, until its high byte is written.
    latch: u8,
}

impl Control {
    #[inline(always)]
    pub fn irq_enabled(&self) -> bool {
        self.config & 0x80 == 0
    }

    #[inline(always)]
    pub fn multiplies_fast(&self) -> bool {
        self.config & 0x20 != 0
    }

    /// Master clocks in a cycle.
    #[inline(always)]
    pub fn cycle(&self) -> u64 {
        2 - u64::from(self.fast_clock)
    }

    #[inline(always)]
    pub fn has_rom(&self) -> bool {
        self.screen_mode & 0x10 != 0
    }

    #[inline(always)]
    pub fn has_ram(&self) -> bool {
        self.screen_mode & 0x08 != 0
    }

    #[inline(always)]
    pub fn planes(&self) -> u8 {
        [2, 4, 4, 8][usize::from(self.screen_mode & 3)]
    }

    /// The screen's height, unless it is laid out as sprites are.
    #[inline(always)]
    pub fn tiles_in_column(&self) -> Option<usize> {
        let height = usize::from(self.screen_mode >> 2 & 1 | self.screen_mode >> 4 & 2);
        (height < 3).then_some(16 + 4 * height)
    }
}

/// The place in the cache that an address shows.
fn in_cache(address: u16) -> Option<u16> {
    (0x3100..0x3300).contains(&address).then(|| address - 0x3100)
}

/// The 64 bytes repeat, and within them $20-$2F show $30-$3F.
fn register_at(address: u16) -> usize {
    usize::from(address & 0x3F | (address & 0x20) >> 1)
}

impl SuperFx {
    #[inline(always)]
    pub(super) fn read_register(&mut self, now: u64, address: u16) -> u8 {
        if let Some(place) = in_cache(address) {
            return self.cache.read(place);
        }
        match register_at(address) {
            0x30 => {
                let reading = self.is_going() && (self.buses.rom_buffer_starved || now < self.buses.rom_buffer_ready);
                self.flags.bits() | if self.is_going() { GO } else { 0 } | u8::from(reading) << 6
            }
            0x31 => self.prefix.mode | u8::from(self.irq_since.take().is_some()) << 7,
            0x34 => self.buses.program_bank,
            0x36 => self.buses.rom_bank,
            0x3B => VERSION,
            0x3C => self.buses.ram_bank,
            index @ 0x3E..=0x3F => self.cache.base.to_le_bytes()[index % 2],
            index @ 0x00..=0x1F => self.r[index / 2].to_le_bytes()[index % 2],
            _ => 0,
        }
    }

    pub(super) fn write_register(&mut self, rom: &[u8], now: u64, address: u16, value: u8) {
        match (in_cache(address), register_at(address)) {
            (None, 0x30) => {
                self.flags = Flags::from_bits(value);
                if value & GO != 0 { self.start(now) } else { self.abort(now) }
            }
            (None, 0x3A) => {
                self.control.screen_mode = value;
                self.buses.rom_buffer_starved &= !self.control.has_rom();
            }
            _ if self.is_going() => {}
            (Some(place), _) => self.cache.write(place, value),
            (_, 0x34) => {
                self.buses.program_bank = value & 0x7F;
                self.cache.restart(self.cache.base);
            }
            (_, 0x37) => self.control.config = value,
            (_, 0x38) => self.control.screen_base = value,
            (_, 0x39) => self.control.fast_clock = value & 1 != 0,
            (_, index @ 0x00..=0x1F) if index % 2 == 0 => self.control.latch = value,
            (_, index @ 0x00..=0x1F) => {
                self.r[index / 2] = u16::from_le_bytes([self.control.latch, value]);
                match index / 2 {
                    14 => self.fill_rom_buffer(rom, now, Timing::new(self.control.cycle(), true)),
                    15 => self.start(now),
                    _ => {}
                }
            }
            _ => {}
        }
    }

    fn start(&mut self, now: u64) {
        if !self.is_going() {
            (self.phase, self.time) = (Phase::Running, now);
        }
    }

    fn abort(&mut self, now: u64) {
        (self.phase, self.time, self.pipeline, self.prefix) = (Phase::Stopped, now, NOP, Default::default());
        self.cache.restart(0);
    }
}
