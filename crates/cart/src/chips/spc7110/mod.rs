//! The SPC7110: a bank switcher, a decompressor, a port into the data ROM and a multiplier, with a clock on one
//! board. See ref-docs/decompressors.md.

mod decoder;

use std::ops::Range;

use serde::{Deserialize, Serialize};
use supercycle_plain::{InvalidState, Region, require};

use self::decoder::Decoder;
use super::clock::{BATTERY_SIZE, Epson};
use super::{Board, Memories, Signals};
use crate::{Location, mirror};

const MIB: usize = 1 << 20;

// The registers, from $4800.
const DIRECTORY: Range<usize> = 0x01..0x04;
const ENTRY: usize = 0x04;
const ROWS_SKIPPED: Range<usize> = 0x05..0x07;
const ROW_STEP: usize = 0x07;
const COUNTER: Range<usize> = 0x09..0x0B;
const DECODER_MODE: usize = 0x0B;
const PORT: usize = 0x10;
const POINTER: Range<usize> = 0x11..0x14;
const OFFSET: Range<usize> = 0x14..0x16;
const STEP: Range<usize> = 0x16..0x18;
const PORT_MODE: usize = 0x18;
const MULTIPLICAND: Range<usize> = 0x20..0x22;
const DIVIDEND: Range<usize> = 0x20..0x24;
const MULTIPLIER: Range<usize> = 0x24..0x26;
const DIVISOR: Range<usize> = 0x26..0x28;
const RESULT: Range<usize> = 0x28..0x2C;
const REMAINDER: Range<usize> = 0x2C..0x2E;
const SIGNED: usize = 0x2E;
const MATH_STATUS: usize = 0x2F;
const BANKS: usize = 0x30;
const ROM_SIZES: usize = 0x34;
/// Not on the bus: when the rows decoded so far would have been done, at one a master clock.
const ROWS_DONE_AT: Range<usize> = 0x38..0x40;

/// Rows take no emulated time, so without a limit a program could keep the host in one frame for minutes. A row is at
/// least 8 coded bits, so the real chip would be busy for seconds with this many.
const MOST_ROWS_AHEAD: i64 = 1 << 22;

// Master clocks.
const DECODER_START: u64 = 20;
const MULTIPLICATION: u64 = 30;
const DIVISION: u64 = 40;

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Spc7110 {
    #[serde(with = "serde_bytes")]
    registers: [u8; 0x40],
    /// The directory entry that was last chosen: a mode, and a big-endian address.
    entry: [u8; 4],
    decoder: Option<Decoder>,
    /// The decoder's newest row, which is the next for a tile.
    row: [u8; 4],
    tile: [u8; 32],
    tile_read: u8,
    decoder_ready_at: u64,
    math_ready_at: u64,
    pub clock: Option<Epson>,
}

/// Tengai Makyou Zero's translation adds a MiB after the data ROM.
fn has_extra_rom(rom_size: usize) -> bool {
    rom_size == 7 * MIB
}

/// Where a byte of the data ROM is. It follows the program's MiB, and `sizes` says how many MiB are decoded.
fn data_offset(sizes: u8, address: usize, rom_size: usize) -> Option<usize> {
    let size = rom_size.saturating_sub(MIB) - MIB * usize::from(has_extra_rom(rom_size));
    let selected = size > 0 && (sizes & 3 == 3 || address & (4 * MIB) == 0);
    selected.then(|| MIB + mirror(address % (MIB << (sizes & 3)), size))
}

impl Spc7110 {
    pub fn new(with_clock: bool, region: Region) -> Self {
        Self::with(with_clock.then(|| Epson::new(region)))
    }

    fn with(clock: Option<Epson>) -> Self {
        let mut registers = [0; 0x40];
        registers[BANKS..ROM_SIZES].copy_from_slice(&[0, 0, 1, 2]);
        let (entry, row, tile) = Default::default();
        Self { registers, entry, decoder: None, row, tile, tile_read: 0, decoder_ready_at: 0, math_ready_at: 0, clock }
    }

    pub fn ram_size(&self) -> usize {
        if self.clock.is_some() { BATTERY_SIZE } else { 0 }
    }

    /// The number in some registers, with its sign if `signed`.
    fn get(&self, at: Range<usize>, signed: bool) -> i64 {
        let sign = if signed && self.registers[at.end - 1] >= 0x80 { -1 } else { 0 };
        self.registers[at].iter().rev().fold(sign, |value, &byte| value << 8 | i64::from(byte))
    }

    fn set(&mut self, at: Range<usize>, value: i64) {
        let value = if at == POINTER { value & 0x7F_FFFF } else { value };
        self.registers[at.clone()].copy_from_slice(&value.to_le_bytes()[..at.len()]);
    }

    fn data_rom<'a>(&self, rom: &'a [u8]) -> impl Fn(u32) -> u8 + use<'a> {
        let sizes = self.registers[ROM_SIZES];
        move |address| data_offset(sizes, address as usize, rom.len()).map_or(0, |offset| rom[offset])
    }

    /// Stops the decoder if it would get too far ahead of the real one.
    fn allow_rows(&mut self, now: u64, rows: i64) {
        let done_at = self.get(ROWS_DONE_AT, false).max(now as i64).saturating_add(rows);
        if done_at.saturating_sub(now as i64) > MOST_ROWS_AHEAD {
            self.decoder = None;
        } else {
            self.set(ROWS_DONE_AT, done_at);
        }
    }

    fn start_decoder(&mut self, rom: &[u8], now: u64) {
        let (input, mode) = (self.data_rom(rom), self.entry[0] & 3);
        let skipped = if self.registers[DECODER_MODE] & 2 == 0 { 0 } else { self.get(ROWS_SKIPPED, false) };
        self.decoder = (mode < 3).then(|| Decoder::new(mode, u32::from_be_bytes(self.entry) & 0xFF_FFFF, &input));
        self.allow_rows(now, skipped);
        if let Some(decoder) = &mut self.decoder {
            (0..=skipped).for_each(|_| self.row = decoder.next_row(&input));
        }
        (self.tile_read, self.decoder_ready_at) = (0, now + DECODER_START);
    }

    fn read_decoded(&mut self, rom: &[u8], now: u64) -> u8 {
        self.set(COUNTER, self.get(COUNTER, false) - 1);
        let input = self.data_rom(rom);
        let step = if self.registers[DECODER_MODE] & 1 == 0 { 1 } else { self.registers[ROW_STEP] };
        if self.tile_read == 0 && step > 1 {
            self.allow_rows(now, 8 * i64::from(step));
        }
        let Some(decoder) = &mut self.decoder else { return 0 };
        let (planes, index) = (decoder.planes(), usize::from(self.tile_read));
        if index == 0 {
            for row in 0..8 {
                for plane in 0..planes {
                    self.tile[plane / 2 * 16 + row * planes.min(2) + plane % 2] = self.row[plane];
                }
                (0..step).for_each(|_| self.row = decoder.next_row(&input));
            }
        }
        self.tile_read = ((index + 1) % (8 * planes)) as u8;
        self.tile[index]
    }

    fn port_mode(&self, bit: u8) -> bool {
        self.registers[PORT_MODE] >> bit & 1 != 0
    }

    /// The port reads ahead.
    fn fill_port(&mut self, rom: &[u8]) {
        let offset = if self.port_mode(1) { self.get(OFFSET, self.port_mode(3)) } else { 0 };
        self.registers[PORT] = self.data_rom(rom)((self.get(POINTER, false) + offset) as u32);
    }

    fn read_port(&mut self, rom: &[u8]) -> u8 {
        let (value, moved) = (self.registers[PORT], if self.port_mode(4) { OFFSET } else { POINTER });
        let step = if self.port_mode(0) { self.get(STEP, self.port_mode(2)) } else { 1 };
        self.set(moved.clone(), self.get(moved, false) + step);
        self.fill_port(rom);
        value
    }

    /// Adds the offset to the pointer, if the port's mode names this of the three triggers.
    fn trigger_offset(&mut self, rom: &[u8], trigger: u8) {
        if self.registers[PORT_MODE] >> 5 == trigger {
            self.set(POINTER, self.get(POINTER, false) + self.get(OFFSET, self.port_mode(3)));
            self.fill_port(rom);
        }
    }

    fn multiply(&mut self, now: u64) {
        let signed = self.registers[SIGNED] != 0;
        self.set(RESULT, self.get(MULTIPLICAND, signed) * self.get(MULTIPLIER, signed));
        (self.registers[MATH_STATUS], self.math_ready_at) = (1, now + MULTIPLICATION);
    }

    fn divide(&mut self, now: u64) {
        let signed = self.registers[SIGNED] != 0;
        let (dividend, divisor) = (self.get(DIVIDEND, signed), self.get(DIVISOR, signed));
        self.set(RESULT, dividend.checked_div(divisor).unwrap_or(0));
        self.set(REMAINDER, dividend.checked_rem(divisor).unwrap_or(dividend));
        self.math_ready_at = now + DIVISION;
    }
}

impl Board for Spc7110 {
    fn locate(&self, address: u32, rom_size: usize, ram_size: usize) -> Location {
        let (quarter, within) = (address as usize >> 20 & 3, address as usize % MIB);
        match (address >> 16, address as u16) {
            (0x40..=0x4F, _) if has_extra_rom(rom_size) => Location::Rom(6 * MIB + within),
            (0x50, _) => Location::Chip,
            (0x40..0x80, _) => Location::Open,
            (0xC0.., _) | (_, 0x8000..) => {
                let sizes = self.registers[ROM_SIZES];
                if quarter == 0 || quarter == 1 && sizes & 4 != 0 {
                    return Location::Rom(mirror(within, rom_size.min(MIB)));
                }
                let address = usize::from(self.registers[BANKS + quarter] & 7) * MIB + within;
                data_offset(sizes, address, rom_size).map_or(Location::Chip, Location::Rom)
            }
            (_, 0x6000..) if self.registers[BANKS] & 0x80 != 0 => self.behind(address, rom_size, ram_size),
            (_, 0x4800..0x4840 | 0x6000..) => Location::Chip,
            (_, 0x4840..=0x4842) if self.clock.is_some() => Location::Chip,
            _ => Location::Open,
        }
    }

    fn behind(&self, address: u32, _: usize, ram_size: usize) -> Location {
        let offset = (address as usize >> 16 & 0x3F) << 13 | address as usize & 0x1FFF;
        let offset = offset.checked_rem(ram_size - self.ram_size());
        offset.filter(|_| address & 0x40_E000 == 0x6000).map_or(Location::Open, Location::Ram)
    }

    fn read(&mut self, memories: Memories<'_>, now: u64, address: u32) -> Option<u8> {
        Some(match if address >> 16 == 0x50 { 0x4800 } else { address & 0x40_FFFF } {
            0x4800 => self.read_decoded(memories.rom, now),
            0x480C => u8::from(self.decoder.is_some() && now >= self.decoder_ready_at) << 7,
            0x4810 => self.read_port(memories.rom),
            0x481A => {
                self.trigger_offset(memories.rom, 3);
                0
            }
            0x482F => self.registers[MATH_STATUS] | u8::from(now < self.math_ready_at) << 7,
            register @ (0x4801..=0x480B | 0x4811..=0x4818 | 0x4820..=0x4834) => {
                self.registers[register as usize % 0x40]
            }
            0x480D..0x4840 => return None,
            port @ 0x4840..=0x4842 => self.clock.as_mut()?.read(memories.ram, now, port & 3),
            // RAM that is switched off, and data ROM that is not there.
            _ => 0,
        })
    }

    fn write(&mut self, memories: Memories<'_>, now: u64, address: u32, value: u8) {
        let (rom, register) = (memories.rom, address & 0x40_FFFF);
        if let (0x4840..=0x4842, Some(clock)) = (register, &mut self.clock) {
            return clock.write(memories.ram, now, register & 3, value);
        }
        let bits = match register {
            0x4801..=0x4807 | 0x4809 | 0x480A | 0x4811 | 0x4812 | 0x4814..=0x4817 | 0x4820..=0x4827 => 0xFF,
            0x480B => 3,
            0x4813 | 0x4818 => 0x7F,
            0x482E => 1,
            0x4830 => 0x87,
            0x4831..=0x4834 => 7,
            _ => return,
        };
        self.registers[register as usize % 0x40] = value & bits;
        match register {
            0x4804 => {
                let start = self.get(DIRECTORY, false) as u32 + 4 * u32::from(self.registers[ENTRY]);
                self.entry = [start, start + 1, start + 2, start + 3].map(self.data_rom(rom));
            }
            0x4806 => self.start_decoder(rom, now),
            0x4813 | 0x4818 => self.fill_port(rom),
            0x4814 => self.trigger_offset(rom, 1),
            0x4815 => {
                if self.port_mode(1) {
                    self.fill_port(rom);
                }
                self.trigger_offset(rom, 2);
            }
            0x4825 => self.multiply(now),
            0x4827 => self.divide(now),
            _ => {}
        }
    }

    fn signals(&self) -> Signals {
        Signals { map: self.get(BANKS + 1..ROM_SIZES + 1, false) as u64, ..Signals::default() }
    }

    fn reset(&mut self, _: u64) {
        *self = Self::with(self.clock.take());
        self.clock.iter_mut().for_each(Epson::reset);
    }

    fn build(&self) -> u64 {
        self.clock.is_some().into()
    }

    fn validate(&self, _: u64) -> Result<(), InvalidState> {
        require(usize::from(self.tile_read) < self.tile.len(), "place in the SPC7110's tile")
    }
}
