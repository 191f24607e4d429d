//! The CPU of NEC's uPD7725 and uPD96050. Every instruction takes one cycle.

use serde::{Deserialize, Serialize};

use crate::chips::oscillator::IdleWatch;

/// Status: the CPU waits for the console.
pub const REQUEST: u16 = 0x8000;
/// Status: the low byte of a word has been moved.
pub const HALFWAY: u16 = 0x1000;
/// Status: the data register is 8 bits wide.
pub const BYTE_MODE: u16 = 0x0400;
const READ_ONLY_STATUS: u16 = REQUEST | HALFWAY | 0x007C;

// An accumulator's flags, in the order that jumps number them.
const CARRY: u8 = 1;
const ZERO: u8 = 2;
const OVERFLOW: u8 = 4;
/// The sum of the last few additions is out of range.
const NET_OVERFLOW: u8 = 8;
const SIGN: u8 = 16;
/// The sign as the sum left its range.
const OVERFLOW_SIGN: u8 = 32;

/// The memories inside the chip, as little-endian words. Each has a power of two of them.
pub struct Memory<'a> {
    pub program: &'a [[u8; 3]],
    pub table: &'a [[u8; 2]],
    pub ram: &'a mut [[u8; 2]],
    pub stack_levels: usize,
}

impl Memory<'_> {
    #[inline(always)]
    fn table_at(&self, pointer: u16) -> u16 {
        u16::from_le_bytes(self.table[usize::from(pointer) & (self.table.len() - 1)])
    }

    #[inline(always)]
    fn ram_at(&mut self, pointer: u16) -> &mut [u8; 2] {
        &mut self.ram[usize::from(pointer) & (self.ram.len() - 1)]
    }
}

#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct Cpu {
    pc: u16,
    accumulators: [u16; 2],
    flags: [u8; 2],
    ram_pointer: u16,
    table_pointer: u16,
    /// The multiplier's inputs.
    k: u16,
    l: u16,
    temporaries: [u16; 2],
    serial_out: u16,
    data: u16,
    status: u16,
    stack: [u16; 8],
    depth: u8,
}

impl Cpu {
    pub fn reset(&mut self) {
        (self.pc, self.flags, self.status, self.table_pointer) = (0, [0; 2], 0, 0x3FF);
    }

    pub fn status(&self) -> u8 {
        (self.status >> 8) as u8
    }

    /// The console reads the data register, or writes it.
    pub fn exchange(&mut self, written: Option<u8>) -> u8 {
        let half = usize::from(self.status & (BYTE_MODE | HALFWAY) == HALFWAY);
        let mut bytes = self.data.to_le_bytes();
        bytes[half] = written.unwrap_or(bytes[half]);
        self.data = u16::from_le_bytes(bytes);
        if self.status & BYTE_MODE == 0 {
            self.status ^= HALFWAY;
        }
        if self.status & (BYTE_MODE | HALFWAY) != HALFWAY {
            self.status &= !REQUEST;
        }
        bytes[half]
    }

    /// Inlined so that the sizes of the memories are constants.
    #[inline(always)]
    pub fn run(&mut self, memory: &mut Memory<'_>, mut left: u64) {
        let mut watch = IdleWatch::new();
        let pc_mask = memory.program.len() - 1;
        while left > 0 {
            left -= 1;
            let here = usize::from(self.pc) & pc_mask;
            let [low, middle, high] = memory.program[here];
            let word = u32::from_le_bytes([low, middle, high, 0]);
            self.pc = ((here + 1) & pc_mask) as u16;
            match word >> 22 {
                2 => {
                    self.jump(word, memory.stack_levels);
                    self.pc &= pc_mask as u16;
                    if usize::from(self.pc) == here && word >> 14 & 0xFF != 0xA0 {
                        // No jump changes its own condition, and only a call changes anything else.
                        return;
                    } else if usize::from(self.pc) < here {
                        left = watch.skip(self, left);
                    }
                }
                3 => self.store(word & 15, (word >> 6) as u16, memory, &mut watch),
                returns => {
                    self.operate(word, memory, &mut watch);
                    if returns == 1 {
                        self.depth = self.depth.wrapping_sub(1) & (memory.stack_levels - 1) as u8;
                        self.pc = self.stack[usize::from(self.depth) % 8];
                    }
                }
            }
        }
    }

    #[inline(always)]
    fn jump(&mut self, word: u32, stack_levels: usize) {
        let kind = word >> 13 & 0x1FF;
        let target = (word >> 2 & 0x7FF | (word & 3) << 11) as u16;
        let holds = match kind {
            0 => return self.pc = self.serial_out,
            0x100 | 0x101 | 0x140 | 0x141 => {
                if kind & 0x40 != 0 {
                    self.stack[usize::from(self.depth) % 8] = self.pc;
                    self.depth = self.depth.wrapping_add(1) & (stack_levels - 1) as u8;
                }
                return self.pc = target | (kind as u16 & 1) << 13;
            }
            0x80..=0xAF if kind & 1 == 0 => {
                u32::from(self.flags[kind as usize >> 2 & 1]) >> (kind >> 3 & 7) & 1 == kind >> 1 & 1
            }
            0xB0 | 0xB1 => (self.ram_pointer & 15 == 0) == (kind == 0xB0),
            0xB2 | 0xB3 => (self.ram_pointer & 15 == 15) == (kind == 0xB2),
            // The serial port is not wired, so it never acknowledges.
            0xB4 | 0xB8 => true,
            0xBC | 0xBE => (self.status & REQUEST != 0) == (kind == 0xBE),
            _ => false,
        };
        if holds {
            self.pc = self.pc & 0x2000 | target;
        }
    }

    /// A move, an ALU operation and the pointers' steps, all in one instruction.
    #[inline(always)]
    fn operate(&mut self, word: u32, memory: &mut Memory<'_>, watch: &mut IdleWatch<Self>) {
        let moved = self.load(word >> 4 & 15, memory);
        if word >> 16 & 15 != 0 {
            let product = (i32::from(self.k as i16) * i32::from(self.l as i16)) << 1;
            let operand = match word >> 20 & 3 {
                0 => u16::from_le_bytes(*memory.ram_at(self.ram_pointer)),
                1 => moved,
                2 => (product >> 16) as u16,
                _ => product as u16,
            };
            self.calculate(word >> 16 & 15, word as usize >> 15 & 1, operand);
        }
        let destination = word & 15;
        self.store(destination, moved, memory, watch);
        if destination != 4 {
            let pointer = self.ram_pointer;
            let stepped = match word >> 13 & 3 {
                0 => pointer,
                1 => pointer & 0xF0 | pointer.wrapping_add(1) & 15,
                2 => pointer & 0xF0 | pointer.wrapping_sub(1) & 15,
                _ => pointer & 0xF0,
            };
            self.ram_pointer = stepped ^ (word >> 5) as u16 & 0xF0;
        }
        if destination != 5 && word & 0x100 != 0 {
            self.table_pointer = self.table_pointer.wrapping_sub(1) & (memory.table.len() - 1) as u16;
        }
    }

    #[inline(always)]
    fn calculate(&mut self, operation: u32, which: usize, operand: u16) {
        let (value, old) = (self.accumulators[which], self.flags[which]);
        let other_carry = u16::from(self.flags[which ^ 1] & CARRY);
        let add = |term: u16, carry: u16| {
            let sum = u32::from(value) + u32::from(term) + u32::from(carry);
            (sum as u16, sum > 0xFFFF, Some((value ^ sum as u16) & (term ^ sum as u16) >= 0x8000))
        };
        let subtract = |term: u16, borrow: u16| {
            let (result, carry, overflow) = add(!term, borrow ^ 1);
            (result, !carry, overflow)
        };
        let (result, carry, overflow) = match operation {
            1 => (value | operand, false, None),
            2 => (value & operand, false, None),
            3 => (value ^ operand, false, None),
            4 => subtract(operand, 0),
            5 => add(operand, 0),
            6 => subtract(operand, other_carry),
            7 => add(operand, other_carry),
            8 => subtract(1, 0),
            9 => add(1, 0),
            10 => (!value, false, None),
            11 => ((value as i16 >> 1) as u16, value & 1 != 0, None),
            12 => (value << 1 | other_carry, value >= 0x8000, None),
            13 => (value << 2 | 3, false, None),
            14 => (value << 4 | 15, false, None),
            _ => (value.swap_bytes(), false, None),
        };
        let (sign, was_out) = (result >= 0x8000, old & NET_OVERFLOW != 0);
        let overflow_sign = if was_out { old & OVERFLOW_SIGN != 0 } else { sign };
        let is_out = match overflow {
            // A second overflow brings the sum back if it goes the other way.
            Some(true) => sign == overflow_sign,
            Some(false) => was_out,
            None => false,
        };
        let flag = |flag: u8, holds: bool| flag * u8::from(holds);
        self.accumulators[which] = result;
        self.flags[which] = flag(CARRY, carry)
            | flag(ZERO, result == 0)
            | flag(OVERFLOW, overflow == Some(true))
            | flag(NET_OVERFLOW, is_out)
            | flag(SIGN, sign)
            | flag(OVERFLOW_SIGN, overflow_sign);
    }

    #[inline(always)]
    fn load(&mut self, source: u32, memory: &mut Memory<'_>) -> u16 {
        match source {
            0 => self.temporaries[1],
            1 | 2 => self.accumulators[source as usize - 1],
            3 => self.temporaries[0],
            4 => self.ram_pointer,
            5 => self.table_pointer,
            6 => memory.table_at(self.table_pointer),
            7 => 0x8000 - u16::from(self.flags[0] & OVERFLOW_SIGN != 0),
            8 => {
                self.status |= REQUEST;
                self.data
            }
            9 => self.data,
            10 => self.status,
            11 | 12 => 0,
            13 => self.k,
            14 => self.l,
            _ => u16::from_le_bytes(*memory.ram_at(self.ram_pointer)),
        }
    }

    #[inline(always)]
    fn store(&mut self, destination: u32, value: u16, memory: &mut Memory<'_>, watch: &mut IdleWatch<Self>) {
        match destination {
            0 => {}
            1 | 2 => self.accumulators[destination as usize - 1] = value,
            3 => self.temporaries[0] = value,
            4 => self.ram_pointer = value & (memory.ram.len() - 1) as u16,
            5 => self.table_pointer = value & (memory.table.len() - 1) as u16,
            6 => (self.data, self.status) = (value, self.status | REQUEST),
            7 => self.status = self.status & READ_ONLY_STATUS | value & !READ_ONLY_STATUS,
            8 | 9 => self.serial_out = value,
            10 => self.k = value,
            11 => (self.k, self.l) = (value, memory.table_at(self.table_pointer)),
            12 => (self.k, self.l) = (u16::from_le_bytes(*memory.ram_at(self.ram_pointer | 0x40)), value),
            13 => self.l = value,
            14 => self.temporaries[1] = value,
            _ => {
                if std::mem::replace(memory.ram_at(self.ram_pointer), value.to_le_bytes()) != value.to_le_bytes() {
                    watch.disturb();
                }
            }
        }
    }
}
