//! An ARMv3 CPU. Each bus access and each internal step takes a cycle.

use serde::{Deserialize, Serialize};

pub trait Bus {
    /// The word that holds an address.
    fn read(&mut self, address: u32) -> u32;
    fn write(&mut self, address: u32, value: u32);
    fn read_byte(&mut self, address: u32) -> u8;
    fn write_byte(&mut self, address: u32, value: u8);
}

const NEGATIVE: u32 = 1 << 31;
const ZERO: u32 = 1 << 30;
const CARRY: u32 = 1 << 29;
const OVERFLOW: u32 = 1 << 28;
const FLAGS: u32 = 0xF000_0000;
/// The interrupt masks and the mode.
const CONTROL: u32 = 0xDF;
const IRQ_MASK: u32 = 0x80;

const USER: u32 = 0x10;
const FIQ: u32 = 0x11;
const SUPERVISOR: u32 = 0x13;
const UNDEFINED: u32 = 0x1B;

/// A jump refills the pipeline.
const REFILL_CYCLES: u32 = 2;

#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct Cpu {
    /// The address of the next instruction.
    pub pc: u32,
    registers: [u32; 15],
    status: u32,
    /// R8 to R12 of FIQ mode, or in that mode of the others.
    other_high: [u32; 5],
    /// R13 and R14 of each bank but the one in use.
    banked: [[u32; 2]; 6],
    saved_status: [u32; 6],
}

fn bank(status: u32) -> usize {
    match status & 0x1F {
        FIQ => 1,
        0x12 => 2,
        SUPERVISOR => 3,
        0x17 => 4,
        UNDEFINED => 5,
        _ => 0,
    }
}

fn bit(word: u32, number: u32) -> bool {
    word >> number & 1 != 0
}

/// The result and carry of a shift by up to 255.
fn shift(kind: u32, value: u32, amount: u32, carry: bool) -> (u32, bool) {
    let right = |wide: u64| ((wide >> 32) as u32, bit(wide as u32, 31));
    match kind & 3 {
        _ if amount == 0 => (value, carry),
        0 => {
            let wide = u64::from(value) << amount.min(33);
            (wide as u32, wide >> 32 & 1 != 0)
        }
        1 => right(u64::from(value) << 32 >> amount.min(33)),
        2 => right((i64::from(value as i32) << 32 >> amount.min(32)) as u64),
        _ => (value.rotate_right(amount), bit(value.rotate_right(amount), 31)),
    }
}

fn load(bus: &mut impl Bus, address: u32, byte: bool) -> u32 {
    if byte { bus.read_byte(address).into() } else { bus.read(address).rotate_right(8 * (address & 3)) }
}

fn store(bus: &mut impl Bus, address: u32, byte: bool, value: u32) {
    if byte { bus.write_byte(address, value as u8) } else { bus.write(address, value) }
}

impl Cpu {
    pub fn new() -> Self {
        Self { status: 0xC0 | SUPERVISOR, ..Self::default() }
    }

    /// Runs an instruction, and returns its cycles.
    #[inline(always)]
    pub fn step(&mut self, bus: &mut impl Bus) -> u32 {
        let word = bus.read(self.pc);
        self.pc = self.pc.wrapping_add(4);
        if word >> 28 != 14 && !self.passes(word >> 28) {
            return 1;
        }
        1 + match word >> 25 & 7 {
            0 if word & 0x0FC0_00F0 == 0x90 => self.multiply(word),
            0 if word & 0x0FB0_00F0 == 0x0100_0090 => {
                let (address, byte) = (self.get(word >> 16, 4), bit(word, 22));
                let old = load(bus, address, byte);
                store(bus, address, byte, self.get(word, 4));
                3 + self.set(word >> 12, old)
            }
            0 if word & 0x90 == 0x90 => self.trap(UNDEFINED, 4),
            0 | 1 if word & 0x0190_0000 == 0x0100_0000 => self.move_status(word),
            0 | 1 => self.process(word),
            3 if bit(word, 4) => self.trap(UNDEFINED, 4),
            2 | 3 => self.transfer(word, bus),
            4 => self.transfer_block(word, bus),
            5 => {
                if bit(word, 24) {
                    self.registers[14] = self.pc;
                }
                self.set(15, self.get(15, 4).wrapping_add_signed((word << 8) as i32 >> 6))
            }
            7 if bit(word, 24) => self.trap(SUPERVISOR, 8),
            // No coprocessor answers.
            _ => self.trap(UNDEFINED, 4),
        }
    }

    fn passes(&self, condition: u32) -> bool {
        let [negative, zero, carry, overflow] = [NEGATIVE, ZERO, CARRY, OVERFLOW].map(|flag| self.status & flag != 0);
        let signed_at_least = negative == overflow;
        let tests = [zero, carry, negative, overflow, carry && !zero, signed_at_least, signed_at_least && !zero, true];
        tests[condition as usize >> 1] != bit(condition, 0)
    }

    /// The register in the low 4 bits of `field`. R15 reads `lead` bytes past the next instruction.
    #[inline(always)]
    fn get(&self, field: u32, lead: u32) -> u32 {
        self.registers.get(field as usize & 15).copied().unwrap_or(self.pc.wrapping_add(lead))
    }

    /// Returns the cycles that it adds.
    #[inline(always)]
    fn set(&mut self, field: u32, value: u32) -> u32 {
        if let Some(register) = self.registers.get_mut(field as usize & 15) {
            *register = value;
            return 0;
        }
        self.pc = value & !3;
        REFILL_CYCLES
    }

    fn set_status(&mut self, status: u32) {
        let (old, new) = (bank(self.status), bank(status));
        self.registers[13..].swap_with_slice(&mut self.banked[old]);
        self.registers[13..].swap_with_slice(&mut self.banked[new]);
        if (old == bank(FIQ)) != (new == bank(FIQ)) {
            self.registers[8..13].swap_with_slice(&mut self.other_high);
        }
        self.status = status;
    }

    fn restore_status(&mut self) {
        if bank(self.status) != 0 {
            self.set_status(self.saved_status[bank(self.status)]);
        }
    }

    fn set_sign_and_zero(&mut self, result: u32) {
        self.status = self.status & !(NEGATIVE | ZERO) | result & NEGATIVE | (ZERO * u32::from(result == 0));
    }

    fn trap(&mut self, mode: u32, vector: u32) -> u32 {
        self.saved_status[bank(mode)] = self.status;
        self.set_status(self.status & !0x1F | IRQ_MASK | mode);
        self.registers[14] = self.pc;
        self.set(15, vector)
    }

    /// A register shifted by a constant. To the right, 0 means 32, or for a rotation one step through the carry.
    #[inline(always)]
    fn shifted_by_constant(&self, word: u32) -> (u32, bool) {
        let (value, carry) = (self.get(word, 4), self.status & CARRY != 0);
        match (word >> 5 & 3, word >> 7 & 31) {
            (3, 0) => (u32::from(carry) << 31 | value >> 1, bit(value, 0)),
            (kind @ (1 | 2), 0) => shift(kind, value, 32, carry),
            (kind, amount) => shift(kind, value, amount, carry),
        }
    }

    #[inline(always)]
    fn process(&mut self, word: u32) -> u32 {
        let (carry, by_register) = (self.status & CARRY != 0, !bit(word, 25) && bit(word, 4));
        let (right, shifted_out) = if bit(word, 25) {
            shift(3, word & 0xFF, word >> 7 & 30, carry)
        } else if by_register {
            shift(word >> 5, self.get(word, 8), self.get(word >> 8, 4) & 0xFF, carry)
        } else {
            self.shifted_by_constant(word)
        };
        let left = self.get(word >> 16, if by_register { 8 } else { 4 });
        let logic = |result: u32| (result, shifted_out, self.status & OVERFLOW != 0);
        let add = |left: u32, right: u32, carry: bool| {
            let (sum, carry) = left.carrying_add(right, carry);
            (sum, carry, bit((left ^ sum) & (right ^ sum), 31))
        };
        let operation = word >> 21 & 15;
        let (result, carry, overflow) = match operation {
            0 | 8 => logic(left & right),
            1 | 9 => logic(left ^ right),
            2 | 10 => add(left, !right, true),
            3 => add(right, !left, true),
            4 | 11 => add(left, right, false),
            5 => add(left, right, carry),
            6 => add(left, !right, carry),
            7 => add(right, !left, carry),
            12 => logic(left | right),
            13 => logic(right),
            14 => logic(left & !right),
            _ => logic(!right),
        };
        let refill = if operation >> 2 == 2 { 0 } else { self.set(word >> 12, result) };
        if bit(word, 20) && word >> 12 & 15 == 15 {
            self.restore_status();
        } else if bit(word, 20) {
            self.status = self.status & !FLAGS | (CARRY * u32::from(carry)) | (OVERFLOW * u32::from(overflow));
            self.set_sign_and_zero(result);
        }
        u32::from(by_register) + refill
    }

    fn move_status(&mut self, word: u32) -> u32 {
        let (bank, saved) = (bank(self.status), bit(word, 22));
        if !bit(word, 21) {
            return self.set(word >> 12, if saved && bank != 0 { self.saved_status[bank] } else { self.status });
        }
        let value = if bit(word, 25) { (word & 0xFF).rotate_right(word >> 7 & 30) } else { self.get(word, 4) };
        let privileged = self.status & 0x1F != USER;
        let bits = (FLAGS * u32::from(bit(word, 19))) | (CONTROL * u32::from(bit(word, 16) && privileged));
        if saved {
            self.saved_status[bank] = self.saved_status[bank] & !bits | value & bits;
        } else {
            self.set_status(self.status & !bits | value & bits);
        }
        0
    }

    fn multiply(&mut self, word: u32) -> u32 {
        let (factor, addend) = (self.get(word >> 8, 4), if bit(word, 21) { self.get(word >> 12, 4) } else { 0 });
        let result = self.get(word, 4).wrapping_mul(factor).wrapping_add(addend);
        if bit(word, 20) {
            self.set_sign_and_zero(result);
        }
        // The ARM6 retires 2 bits of the factor a cycle.
        ((34 - factor.leading_zeros()) / 2).min(16) + self.set(word >> 16, result)
    }

    #[inline(always)]
    fn transfer(&mut self, word: u32, bus: &mut impl Bus) -> u32 {
        let offset = if bit(word, 25) { self.shifted_by_constant(word).0 } else { word & 0xFFF };
        let base = self.get(word >> 16, 4);
        let moved = if bit(word, 23) { base.wrapping_add(offset) } else { base.wrapping_sub(offset) };
        let (address, stored) = (if bit(word, 24) { moved } else { base }, self.get(word >> 12, 8));
        if !bit(word, 24) || bit(word, 21) {
            self.set(word >> 16, moved);
        }
        if bit(word, 20) {
            return 2 + self.set(word >> 12, load(bus, address, bit(word, 22)));
        }
        store(bus, address, bit(word, 22), stored);
        1
    }

    fn transfer_block(&mut self, word: u32, bus: &mut impl Bus) -> u32 {
        let (count, base) = ((word & 0xFFFF).count_ones(), self.get(word >> 16, 4));
        let (up, loads) = (bit(word, 23), bit(word, 20));
        let moved = if up { base.wrapping_add(4 * count) } else { base.wrapping_sub(4 * count) };
        let lowest = (if up { base } else { moved }).wrapping_add(4 * u32::from(bit(word, 24) == up));
        let (status, returns) = (self.status, bit(word, 22) && loads && bit(word, 15));
        let user_bank = bit(word, 22) && !returns;
        if user_bank {
            self.set_status(status & !0x1F | USER);
        }
        let mut cycles = count + u32::from(loads);
        for (index, register) in (0..).zip((0..16).filter(|&register| bit(word, register))) {
            let address = lowest.wrapping_add(4 * index);
            if !loads {
                bus.write(address, self.get(register, 8));
            }
            // The base moves after the first store, and before any load.
            if index == 0 && bit(word, 21) {
                self.set(word >> 16, moved);
            }
            if loads {
                cycles += self.set(register, bus.read(address));
            }
        }
        if user_bank {
            self.set_status(status);
        } else if returns {
            self.restore_status();
        }
        cycles
    }
}
