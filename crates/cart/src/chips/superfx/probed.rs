//! The Super FX under a debugger's probe. It is run an instruction at a time, so the hot loop has no hook.

use super::memory::{FIRST_RAM_BANK, ram_offset, rom_offset};
use super::processor::{Flags, Prefix};
use super::registers::GO;
use super::{Phase, SuperFx};
use crate::Location;
use crate::chips::probe::{ChipRef, Tap};
use crate::chips::{ChipState, Memories};

const RAM_BANK: u8 = 0x70;

/// The registers of a Super FX.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct SuperFxRegisters {
    /// R0 to R15. R15 is the next address to fetch, which follows the byte in the pipeline unless it has jumped.
    pub r: [u16; 16],
    /// $3030 and $3031: the flags, GO and the prefixes. Only the flags and prefixes can be set.
    pub status: u16,
    /// $3034.
    pub program_bank: u8,
    /// $3036.
    pub rom_bank: u8,
    /// $303C.
    pub ram_bank: u8,
    /// $303E, which cannot be set.
    pub cache_base: u16,
    /// The next opcode.
    pub pipeline: u8,
    /// The register that FROM or WITH has chosen.
    pub source: u8,
    /// The register that TO or WITH has chosen.
    pub destination: u8,
}

pub fn locate_own(address: u32, rom_size: usize, ram_size: usize) -> Location {
    match (address >> 16) as u8 & 0x7F {
        bank @ FIRST_RAM_BANK.. => Location::Ram(ram_offset(bank, address as u16, ram_size)),
        bank => Location::Rom(crate::mirror(rom_offset(bank, address as u16), rom_size)),
    }
}

impl SuperFx {
    /// Runs every instruction that begins before `end`.
    #[cold]
    #[inline(never)]
    pub(super) fn run_probed(&mut self, memories: &mut Memories<'_>, end: u64, tap: &dyn Tap) {
        let has_buses = self.control.has_rom() && self.control.has_ram();
        while self.phase == Phase::Running && self.time < end && (has_buses || !self.lacks_a_bus()) {
            if let Some(changed) = tap.boundary(self.time, ChipRef::SuperFx(self), memories)
                && let ChipState::SuperFx(changed) = changed.chip
            {
                *self = changed;
            }
            let transfer = self.transfer();
            self.run_freely(memories, self.time + 1);
            if let Some((bytes, writes)) = transfer {
                let bank = RAM_BANK | self.buses.ram_bank;
                for address in (0..bytes).map(|index| self.buses.ram_address ^ index) {
                    let value = memories.ram[ram_offset(bank, address, memories.ram.len())];
                    tap.access(u32::from(bank) << 16 | u32::from(address), value, writes);
                }
            }
        }
        if self.phase != Phase::Running {
            tap.with(&mut |probe| probe.stopped());
        }
    }

    /// How many bytes of RAM the next instruction loads or stores, and whether it stores.
    fn transfer(&self) -> Option<(u16, bool)> {
        let (alt1, alt2) = (self.prefix.has(Prefix::ALT1), self.prefix.has(Prefix::ALT2));
        match self.pipeline {
            opcode @ (0x30..=0x3B | 0x40..=0x4B) => Some((2 - u16::from(alt1), opcode < 0x40)),
            0x90 => Some((2, true)),
            0xA0..=0xAF | 0xF0..=0xFF if alt1 || alt2 => Some((2, !alt1)),
            _ => None,
        }
    }

    #[inline]
    pub fn registers(&self) -> SuperFxRegisters {
        let going = if self.is_going() { GO } else { 0 };
        SuperFxRegisters {
            r: self.r,
            status: u16::from_le_bytes([self.flags.bits() | going, self.prefix.mode]),
            program_bank: self.buses.program_bank,
            rom_bank: self.buses.rom_bank,
            ram_bank: self.buses.ram_bank,
            cache_base: self.cache.base,
            pipeline: self.pipeline,
            source: self.prefix.source,
            destination: self.prefix.destination,
        }
    }

    pub fn set_registers(&mut self, new: SuperFxRegisters) {
        let [flags, mode] = new.status.to_le_bytes();
        let mode = mode & (Prefix::ALT1 | Prefix::ALT2 | Prefix::WITH);
        (self.r, self.flags, self.pipeline) = (new.r, Flags::from_bits(flags), new.pipeline);
        self.prefix = Prefix { mode, source: new.source & 15, destination: new.destination & 15 };
        self.buses.program_bank = new.program_bank & 0x7F;
        (self.buses.rom_bank, self.buses.ram_bank) = (new.rom_bank & 0x7F, new.ram_bank & 1);
    }

    pub fn cache_bytes(&self) -> &[u8] {
        &self.cache.bytes
    }

    pub fn cache_bytes_mut(&mut self) -> &mut [u8] {
        &mut self.cache.bytes
    }

    #[inline]
    pub fn cached(&self, address: u32) -> Option<u8> {
        let is_held = address >> 16 == self.buses.program_bank.into() && self.cache.holds(address as u16);
        is_held.then(|| self.cache.read(address as u16))
    }
}
