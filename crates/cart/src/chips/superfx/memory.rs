//! The instruction cache, and the buffers in front of ROM and RAM.
//!
//! Data moves at once. What a buffer adds is the time at which its bus is free again.

use serde::{Deserialize, Serialize};

use super::processor::Processor;
use super::timing::Timing;
use super::{Memories, SuperFx};

const CACHE_SIZE: u16 = 512;
const LINE_SIZE: u16 = 16;
const LINES: usize = (CACHE_SIZE / LINE_SIZE) as usize;
const EMPTY: [u16; LINES] = [u16::MAX; LINES];
pub const FIRST_RAM_BANK: u8 = 0x60;

/// Banks $00-$3F show 32 KiB twice, and $40-$5F the same 2 MiB in whole banks.
#[inline(always)]
pub fn rom_offset(bank: u8, address: u16) -> usize {
    let (bank, address) = (usize::from(bank), usize::from(address));
    if bank & 0x40 == 0 { (bank & 0x3F) << 15 | address & 0x7FFF } else { (bank & 0x1F) << 16 | address }
}

/// The RAM's size is a power of two.
#[inline(always)]
pub fn ram_offset(bank: u8, address: u16, size: usize) -> usize {
    (usize::from(bank & 1) << 16 | usize::from(address)) & (size - 1)
}

#[inline(always)]
fn rom_byte(rom: &[u8], bank: u8, address: u16) -> u8 {
    let offset = rom_offset(bank, address);
    match rom.get(offset) {
        Some(&byte) => byte,
        None => mirrored_byte(rom, offset),
    }
}

#[cold]
#[inline(never)]
fn mirrored_byte(rom: &[u8], offset: usize) -> u8 {
    rom[crate::mirror(offset, rom.len())]
}

/// It covers the 512 bytes from its base, each at the place that the low 9 bits of its address give.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Cache {
    pub base: u16,
    /// The address of what each line holds, over 16.
    tags: [u16; LINES],
    #[serde(with = "serde_bytes")]
    pub bytes: [u8; CACHE_SIZE as usize],
}

impl Default for Cache {
    fn default() -> Self {
        Self { base: 0, tags: EMPTY, bytes: [0; _] }
    }
}

impl Cache {
    #[inline(always)]
    pub fn covers(&self, address: u16) -> bool {
        address.wrapping_sub(self.base) < CACHE_SIZE
    }

    #[inline(always)]
    pub fn holds(&self, address: u16) -> bool {
        self.tags[usize::from(address / LINE_SIZE) % LINES] == address / LINE_SIZE
    }

    #[inline(always)]
    pub fn read(&self, address: u16) -> u8 {
        self.bytes[usize::from(address % CACHE_SIZE)]
    }

    /// A line counts as filled once its last byte is written.
    pub fn write(&mut self, address: u16, value: u8) {
        self.bytes[usize::from(address % CACHE_SIZE)] = value;
        if address % LINE_SIZE == LINE_SIZE - 1 {
            let covered = self.base.wrapping_add(address.wrapping_sub(self.base) % CACHE_SIZE);
            self.tags[usize::from(address / LINE_SIZE) % LINES] = covered / LINE_SIZE;
        }
    }

    /// Empties the cache, and starts it at the line of `address`.
    #[inline(always)]
    pub fn restart(&mut self, address: u16) {
        (self.base, self.tags) = (address & !(LINE_SIZE - 1), EMPTY);
    }
}

#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct Buses {
    pub program_bank: u8,
    pub rom_bank: u8,
    pub ram_bank: u8,
    /// The byte at R14.
    rom_buffer: u8,
    /// R14 changed while the console had the ROM.
    pub rom_buffer_starved: bool,
    /// When the buffer's byte can be used.
    pub rom_buffer_ready: u64,
    rom_free: u64,
    pub ram_free: u64,
    /// The last address that was loaded or stored, for SBK.
    pub ram_address: u16,
}

impl Buses {
    pub fn latest(&self) -> u64 {
        self.rom_buffer_ready.max(self.rom_free).max(self.ram_free)
    }

    #[inline(always)]
    pub fn code_in_ram(&self) -> bool {
        self.program_bank >= FIRST_RAM_BANK
    }

    #[inline(always)]
    fn code_byte(&self, rom: &[u8], ram: &[u8], address: u16) -> u8 {
        if self.code_in_ram() {
            ram[ram_offset(self.program_bank, address, ram.len())]
        } else {
            rom_byte(rom, self.program_bank, address)
        }
    }
}

impl SuperFx {
    /// Starts to read the byte at R14.
    #[inline(always)]
    pub(super) fn fill_rom_buffer(&mut self, rom: &[u8], time: u64, timing: Timing) {
        let buses = &mut self.buses;
        buses.rom_buffer = rom_byte(rom, buses.rom_bank, self.r[14]);
        buses.rom_buffer_starved = !self.control.has_rom();
        (buses.rom_free, buses.rom_buffer_ready) = (time + timing.access, time + timing.rom_buffer());
    }

    /// Fetches a byte that is not in the cache, from `time`. Returns it and the time after.
    #[inline(never)]
    fn fetch_from_bus(&mut self, memories: &Memories<'_>, time: u64, address: u16) -> (u8, u64) {
        let (buses, timing) = (&self.buses, Timing::new(self.control.cycle(), false));
        let start = time.max(if buses.code_in_ram() { buses.ram_free } else { buses.rom_free });
        if self.cache.covers(address) {
            return (self.fill_line(memories, address), start + timing.line_fill() + timing.cycle);
        }
        (buses.code_byte(memories.rom, memories.ram, address), start + timing.access)
    }

    #[inline(never)]
    fn fill_line(&mut self, memories: &Memories<'_>, address: u16) -> u8 {
        for address in (0..LINE_SIZE).map(|index| address & !(LINE_SIZE - 1) | index) {
            self.cache.write(address, self.buses.code_byte(memories.rom, memories.ram, address));
        }
        self.cache.read(address)
    }
}

impl Processor<'_, '_> {
    /// Takes the byte in the pipeline, and fetches the next into it.
    #[inline(always)]
    pub fn take_byte(&mut self) -> u8 {
        let (byte, address) = (self.pipeline, self.pc);
        self.chip.r[15] = address;
        self.pc = address.wrapping_add(1);
        (self.pipeline, self.time) = if self.chip.cache.holds(address) {
            (self.chip.cache.read(address), self.time + self.cycle)
        } else {
            std::hint::cold_path();
            self.chip.fetch_from_bus(self.memories, self.time, address)
        };
        byte
    }

    #[inline(always)]
    pub fn take_word(&mut self) -> u16 {
        u16::from_le_bytes([self.take_byte(), self.take_byte()])
    }

    #[inline(always)]
    pub fn rom_buffer(&mut self) -> u8 {
        self.time = self.time.max(self.chip.buses.rom_buffer_ready);
        self.chip.buses.rom_buffer
    }

    #[inline(always)]
    pub fn wait_for_ram(&mut self) {
        self.time = self.time.max(self.chip.buses.ram_free);
    }

    /// Waits for the RAM, and then leaves it to write `bytes` in the background, which usually takes `clocks`.
    #[inline(always)]
    pub fn occupy_ram(&mut self, clocks: u64, bytes: u64, merged: bool) {
        self.wait_for_ram();
        let timing = self.timing();
        let interleaves = timing.interleaves(self.chip.buses.code_in_ram());
        self.chip.buses.ram_free = self.time + if interleaves { timing.interleaved(bytes, merged) } else { clocks };
    }

    #[inline(always)]
    fn data(&mut self, address: u16) -> &mut u8 {
        let ram = &mut *self.memories.ram;
        &mut ram[ram_offset(self.chip.buses.ram_bank, address, ram.len())]
    }

    /// A word's high byte is at the other address of the pair, so that an odd address swaps the two.
    #[inline(always)]
    pub fn load(&mut self, address: u16, word: bool) -> u16 {
        self.wait_for_ram();
        self.time += self.timing().transfer(word) + self.timing().after_load();
        self.chip.buses.ram_address = address;
        u16::from_le_bytes([*self.data(address), if word { *self.data(address ^ 1) } else { 0 }])
    }

    #[inline(always)]
    pub fn store(&mut self, address: u16, value: u16, word: bool) {
        self.occupy_ram(self.timing().transfer(word), 1 + u64::from(word), false);
        self.chip.buses.ram_address = address;
        *self.data(address) = value as u8;
        if word {
            *self.data(address ^ 1) = (value >> 8) as u8;
        }
    }
}
