//! The instruction set.

use super::processor::{Flags, Prefix, Processor};
use super::{NOP, Phase};

/// Calls a copy of `execute` that is specialised for the opcode, which also names a register or a constant.
macro_rules! dispatch {
    ($processor:ident, $opcode:expr, $prefix:ident, $($row:literal)*) => {
        dispatch!(@rows $processor, $opcode, $prefix, $(($row: 0 1 2 3 4 5 6 7 8 9 10 11 12 13 14 15))*)
    };
    (@rows $processor:ident, $opcode:expr, $prefix:ident, $(($row:literal: $($column:literal)*))*) => {
        match $opcode {
            $($(Opcode::<{ 16 * $row + $column }>::BYTE => $processor.execute::<{ 16 * $row + $column }>($prefix),)*)*
        }
    };
}

/// Lets a computed opcode be a pattern.
struct Opcode<const BYTE: u8>;

impl<const BYTE: u8> Opcode<BYTE> {
    const BYTE: u8 = BYTE;
}

impl Processor<'_, '_> {
    /// Runs one instruction or prefix. Returns the prefix that is then in force, if it may be any.
    #[inline(always)]
    pub fn step(&mut self, prefix: Prefix) -> Option<Prefix> {
        dispatch!(self, self.take_byte(), prefix, 0 1 2 3 4 5 6 7 8 9 10 11 12 13 14 15)
    }

    #[inline(always)]
    fn execute<const OPCODE: u8>(&mut self, prefix: Prefix) -> Option<Prefix> {
        let (n, to) = (OPCODE & 15, prefix.destination);
        let (alt1, alt2) = (prefix.has(Prefix::ALT1), prefix.has(Prefix::ALT2));
        let (source, operand) = (self.get(prefix.source), if alt2 { n.into() } else { self.get(n) });
        let alternative = |mode: u8| Some(Prefix { mode: prefix.mode & !Prefix::WITH | mode, ..prefix });
        match OPCODE {
            0x00 => self.stop(),
            0x01 => {}
            0x02 => self.start_cache(),
            0x03 => self.shift(to, source >> 1, source & 1),
            0x04 => self.shift(to, source << 1 | u16::from(self.chip.flags.carry), source >> 15),
            0x05 => return self.branch(prefix, |_| true),
            0x06 => return self.branch(prefix, |flags| flags.sign() == flags.overflow),
            0x07 => return self.branch(prefix, |flags| flags.sign() != flags.overflow),
            0x08 => return self.branch(prefix, |flags| !flags.zero()),
            0x09 => return self.branch(prefix, Flags::zero),
            0x0A => return self.branch(prefix, |flags| !flags.sign()),
            0x0B => return self.branch(prefix, Flags::sign),
            0x0C => return self.branch(prefix, |flags| !flags.carry),
            0x0D => return self.branch(prefix, |flags| flags.carry),
            0x0E => return self.branch(prefix, |flags| !flags.overflow),
            0x0F => return self.branch(prefix, |flags| flags.overflow),
            0x10..=0x1F if prefix.has(Prefix::WITH) => self.set(n, source),
            0x10..=0x1F => return Some(Prefix { destination: n, ..prefix }),
            0x20..=0x2F => return Some(Prefix { mode: prefix.mode | Prefix::WITH, source: n, destination: n }),
            0x30..=0x3B => self.store(self.get(n), source, !alt1),
            0x3C => self.end_loop(),
            0x3D => return alternative(Prefix::ALT1),
            0x3E => return alternative(Prefix::ALT2),
            0x3F => return alternative(Prefix::ALT1 | Prefix::ALT2),
            0x40..=0x4B => self.load_into(to, self.get(n), !alt1),
            0x4C if alt1 => {
                let colour = self.read_pixel();
                self.result(to, colour.into());
            }
            0x4C => self.plot(),
            0x4D => self.result(to, source.swap_bytes()),
            0x4E if alt1 => self.chip.plotter.options = source as u8,
            0x4E => self.chip.plotter.set_colour(source as u8),
            0x4F => self.result(to, !source),
            0x50..=0x5F => {
                let sum = self.add(source, operand, alt1 && self.chip.flags.carry);
                self.set(to, sum);
            }
            // CMP
            0x60..=0x6F if alt1 && alt2 => _ = self.add(source, !self.get(n), true),
            0x60..=0x6F => {
                let difference = self.add(source, !operand, !alt1 || self.chip.flags.carry);
                self.set(to, difference);
            }
            0x70 => self.merge(to),
            0x71..=0x7F => self.result(to, source & if alt1 { !operand } else { operand }),
            0x80..=0x8F => self.multiply_bytes(to, source, operand, !alt1),
            0x90 => self.store(self.chip.buses.ram_address, source, true),
            0x91..=0x94 => self.set(11, self.get(15).wrapping_add(n.into())),
            0x95 => self.result(to, source as i8 as u16),
            // DIV2 differs from ASR in taking -1 to 0.
            0x96 if alt1 && source == 0xFFFF => self.shift(to, 0, 1),
            0x96 => self.shift(to, (source as i16 >> 1) as u16, source & 1),
            0x97 => self.shift(to, source >> 1 | u16::from(self.chip.flags.carry) << 15, source & 1),
            0x98..=0x9D if alt1 => self.jump_long(self.get(n) as u8, source),
            0x98..=0x9D => self.pc = self.get(n),
            0x9E => self.byte_result(to, source & 0xFF),
            0x9F => self.multiply_words(to, source, alt1),
            0xA0..=0xAF if alt1 || alt2 => self.move_direct(n, alt1, true),
            0xA0..=0xAF => {
                let value = self.take_byte() as i8;
                self.set(n, value as u16);
            }
            // MOVES
            0xB0..=0xBF if prefix.has(Prefix::WITH) => {
                self.chip.flags.overflow = self.get(n) & 0x80 != 0;
                self.result(to, self.get(n));
            }
            0xB0..=0xBF => return Some(Prefix { source: n, ..prefix }),
            0xC0 => self.byte_result(to, source >> 8),
            0xC1..=0xCF if alt1 => self.result(to, source ^ operand),
            0xC1..=0xCF => self.result(to, source | operand),
            0xD0..=0xDE => self.result(n, self.get(n).wrapping_add(1)),
            0xDF if !alt2 => {
                let colour = self.rom_buffer();
                self.chip.plotter.set_colour(colour);
            }
            0xDF if alt1 => {
                self.rom_buffer();
                self.chip.buses.rom_bank = source as u8 & 0x7F;
            }
            0xDF => {
                self.wait_for_ram();
                self.chip.buses.ram_bank = source as u8 & 1;
            }
            0xE0..=0xEE => self.result(n, self.get(n).wrapping_sub(1)),
            0xEF => {
                let byte = self.rom_buffer();
                let value = match (alt1, alt2) {
                    (false, false) => byte.into(),
                    (true, false) => u16::from(byte) << 8 | source & 0x00FF,
                    (false, true) => u16::from(byte) | source & 0xFF00,
                    (true, true) => byte as i8 as u16,
                };
                self.set(to, value);
            }
            0xF0..=0xFF if alt1 || alt2 => self.move_direct(n, alt1, false),
            0xF0..=0xFF => {
                let value = self.take_word();
                self.set(n, value);
            }
        }
        None
    }

    #[inline(always)]
    fn set_zero_and_sign(&mut self, value: u16) {
        (self.chip.flags.zero_if_0, self.chip.flags.sign_in_bit_15) = (value, value);
    }

    #[inline(always)]
    fn result(&mut self, to: u8, value: u16) {
        self.set_zero_and_sign(value);
        self.set(to, value);
    }

    /// The sign is bit 7.
    #[inline(always)]
    fn byte_result(&mut self, to: u8, value: u16) {
        self.set_zero_and_sign(value << 8);
        self.set(to, value);
    }

    #[inline(always)]
    fn shift(&mut self, to: u8, value: u16, carry: u16) {
        self.chip.flags.carry = carry != 0;
        self.result(to, value);
    }

    /// To subtract, add the complement and a carry.
    #[inline(always)]
    fn add(&mut self, left: u16, right: u16, carry: bool) -> u16 {
        let wide = u32::from(left) + u32::from(right) + u32::from(carry);
        let sum = wide as u16;
        (self.chip.flags.carry, self.chip.flags.overflow) = (wide > 0xFFFF, (left ^ sum) & (right ^ sum) >= 0x8000);
        self.set_zero_and_sign(sum);
        sum
    }

    /// Each flag says that some top bits of either byte are set, Z included.
    #[inline(always)]
    fn merge(&mut self, to: u8) {
        let value = self.get(7) & 0xFF00 | self.get(8) >> 8;
        let either = value | value << 8;
        self.chip.flags = Flags {
            zero_if_0: (either < 0x1000).into(),
            sign_in_bit_15: either,
            carry: either >= 0x2000,
            overflow: either >= 0x4000,
        };
        self.set(to, value);
    }

    #[inline(always)]
    fn multiply_bytes(&mut self, to: u8, left: u16, right: u16, signed: bool) {
        let extend = |value: u16| if signed { value as i8 as u16 } else { value & 0xFF };
        self.time += self.timing().short_multiply(self.chip.control.multiplies_fast());
        self.result(to, extend(left).wrapping_mul(extend(right)));
    }

    #[inline(always)]
    fn multiply_words(&mut self, to: u8, source: u16, keep_low_word: bool) {
        let product = i32::from(source as i16) * i32::from(self.get(6) as i16);
        self.time += self.timing().long_multiply(self.chip.control.multiplies_fast());
        if keep_low_word {
            self.set(4, product as u16);
        }
        self.shift(to, (product >> 16) as u16, product as u16 >> 15);
    }

    #[inline(always)]
    fn load_into(&mut self, to: u8, address: u16, word: bool) {
        let value = self.load(address, word);
        self.set(to, value);
    }

    /// LM, LMS, SM and SMS. The RAM must be free before the address is fetched.
    #[inline(always)]
    fn move_direct(&mut self, register: u8, loads: bool, short: bool) {
        self.wait_for_ram();
        let address = if short { 2 * u16::from(self.take_byte()) } else { self.take_word() };
        if loads { self.load_into(register, address, true) } else { self.store(address, self.get(register), true) }
    }

    /// The byte after any jump is already in the pipeline, and runs. Only branches leave it their prefix.
    #[inline(always)]
    fn branch(&mut self, prefix: Prefix, condition: impl FnOnce(&Flags) -> bool) -> Option<Prefix> {
        let distance = self.take_byte() as i8;
        if condition(&self.chip.flags) {
            self.pc = self.get(15).wrapping_add_signed(distance.into());
        }
        (prefix != Prefix::NONE).then_some(prefix)
    }

    #[inline(always)]
    fn end_loop(&mut self) {
        let count = self.get(12).wrapping_sub(1);
        self.result(12, count);
        if count != 0 {
            self.pc = self.get(13);
        }
    }

    #[inline(always)]
    fn jump_long(&mut self, bank: u8, address: u16) {
        (self.chip.buses.program_bank, self.pc) = (bank & 0x7F, address);
        self.chip.cache.restart(address);
    }

    #[inline(always)]
    fn start_cache(&mut self) {
        if self.chip.cache.base != self.get(15) & 0xFFF0 {
            self.chip.cache.restart(self.get(15));
        }
    }

    #[inline(always)]
    fn stop(&mut self) {
        self.wait_for_ram();
        (self.chip.phase, self.pipeline, self.end) = (Phase::Stopping, NOP, 0);
    }
}
