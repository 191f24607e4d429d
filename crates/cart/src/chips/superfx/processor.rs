//! The processor's working state, and the loop that runs it.

use serde::{Deserialize, Serialize};

use super::timing::Timing;
use super::{Memories, Phase, SuperFx};

/// What the prefixes have chosen for the next instruction.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct Prefix {
    pub mode: u8,
    pub source: u8,
    pub destination: u8,
}

impl Prefix {
    pub const NONE: Self = Self { mode: 0, source: 0, destination: 0 };
    /// The bits of `mode`, as they lie in $3031.
    pub const ALT1: u8 = 0x01;
    pub const ALT2: u8 = 0x02;
    pub const WITH: u8 = 0x10;

    #[inline(always)]
    pub fn has(self, mode: u8) -> bool {
        self.mode & mode != 0
    }
}

/// Z and S are kept as the values that set them.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Flags {
    pub zero_if_0: u16,
    pub sign_in_bit_15: u16,
    pub carry: bool,
    pub overflow: bool,
}

impl Default for Flags {
    fn default() -> Self {
        Self::from_bits(0)
    }
}

impl Flags {
    #[inline(always)]
    pub fn zero(&self) -> bool {
        self.zero_if_0 == 0
    }

    #[inline(always)]
    pub fn sign(&self) -> bool {
        self.sign_in_bit_15 >= 0x8000
    }

    /// As they lie in $3030.
    pub fn bits(&self) -> u8 {
        u8::from(self.zero()) << 1
            | u8::from(self.carry) << 2
            | u8::from(self.sign()) << 3
            | u8::from(self.overflow) << 4
    }

    pub fn from_bits(bits: u8) -> Self {
        let wide = u16::from(bits);
        Self { zero_if_0: !wide & 2, sign_in_bit_15: (wide & 8) << 12, carry: bits & 4 != 0, overflow: bits & 16 != 0 }
    }
}

/// The chip while it runs. This never escapes from the loop, so its fields can live in registers.
pub struct Processor<'a, 'm> {
    pub chip: &'a mut SuperFx,
    pub memories: &'a mut Memories<'m>,
    pub time: u64,
    /// No instruction begins at or after this time.
    pub end: u64,
    pub cycle: u64,
    /// The next address to fetch. R15 meanwhile holds the last one, which is what instructions see.
    pub pc: u16,
    pub pipeline: u8,
}

impl Processor<'_, '_> {
    #[inline(always)]
    pub fn timing(&self) -> Timing {
        Timing::new(self.cycle, self.chip.cache.covers(self.chip.r[15]))
    }

    #[inline(always)]
    pub fn get(&self, register: u8) -> u16 {
        self.chip.r[usize::from(register & 15)]
    }

    #[inline(always)]
    pub fn set(&mut self, register: u8, value: u16) {
        let register = register & 15;
        if register == 15 {
            std::hint::cold_path();
            self.pc = value;
            return;
        }
        self.chip.r[usize::from(register)] = value;
        if register == 14 {
            self.chip.fill_rom_buffer(self.memories.rom, self.time, self.timing());
        }
    }
}

impl SuperFx {
    /// Runs every instruction that begins before `end`.
    #[inline(always)]
    pub(super) fn run(&mut self, mut memories: Memories<'_>, end: u64) {
        if self.control.has_rom() && self.control.has_ram() {
            return self.run_freely(&mut memories, end);
        }
        while self.phase == Phase::Running && self.time < end {
            if self.lacks_a_bus() {
                self.time = end;
            } else {
                self.run_freely(&mut memories, self.time + 1);
            }
        }
    }

    /// The hot loop. Instructions with no prefix get a copy of their own, in which the choices are already made.
    #[inline(never)]
    pub(super) fn run_freely(&mut self, memories: &mut Memories<'_>, end: u64) {
        let (time, cycle, pc, pipeline) = (self.time, self.control.cycle(), self.r[15], self.pipeline);
        let mut prefix = Some(self.prefix).filter(|&prefix| prefix != Prefix::NONE);
        let mut processor = Processor { chip: self, memories, time, end, cycle, pc, pipeline };
        'run: loop {
            while let Some(pending) = prefix {
                if processor.time >= processor.end {
                    break 'run;
                }
                prefix = processor.step(pending);
            }
            while prefix.is_none() {
                if processor.time >= processor.end {
                    break 'run;
                }
                prefix = processor.step(Prefix::NONE);
            }
        }
        let Processor { time, pc, pipeline, .. } = processor;
        (self.time, self.r[15], self.pipeline, self.prefix) = (time, pc, pipeline, prefix.unwrap_or(Prefix::NONE));
    }

    /// Whether the next instruction must wait for ROM or RAM that the console has kept.
    pub(super) fn lacks_a_bus(&self) -> bool {
        let (alt1, alt2) = (self.prefix.has(Prefix::ALT1), self.prefix.has(Prefix::ALT2));
        let (length, uses_ram, uses_rom_buffer) = match self.pipeline {
            0x05..=0x0F => (2, false, false),
            0x30..=0x3B | 0x40..=0x4C | 0x90 => (1, true, false),
            0xA0..=0xAF => (2, alt1 || alt2, false),
            0xF0..=0xFF => (3, alt1 || alt2, false),
            0xDF => (1, false, !alt2),
            opcode => (1, false, opcode == 0xEF),
        };
        let has_code_bus = if self.buses.code_in_ram() { self.control.has_ram() } else { self.control.has_rom() };
        !has_code_bus && (0..length).any(|index| !self.cache.holds(self.r[15].wrapping_add(index)))
            || uses_ram && !self.control.has_ram()
            || uses_rom_buffer && self.buses.rom_buffer_starved
    }
}
