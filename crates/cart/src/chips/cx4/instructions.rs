//! The instruction set. An opcode is 6 bits of operation, 2 that vary it, and 8 of operand.

use serde::{Deserialize, Serialize};
use supercycle_plain::Register;

use super::bus::Transfer;
use super::tables::DATA_ROM;
use super::{Cx4, DATA_RAM_SIZE, MASK, Memories};

const SIGN: u32 = 0x80_0000;
const PAGE_MASK: u16 = 0x7FFF;

/// Registers $50-$5F.
const CONSTANTS: [u32; 16] = [
    0x00_0000, 0xFF_FFFF, 0x00_FF00, 0xFF_0000, 0x00_FFFF, 0xFF_FF00, 0x80_0000, 0x7F_FFFF, 0x00_8000, 0x00_7FFF,
    0xFF_7FFF, 0xFF_FF7F, 0x01_0000, 0xFE_FFFF, 0x00_0100, 0x00_FEFF,
];

#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct Registers {
    pub page: u16,
    pub pc: u8,
    /// P: the page of a far jump.
    pub far_page: u16,
    a: u32,
    negative: bool,
    zero: bool,
    carry: bool,
    overflow: bool,
    product_high: u32,
    product_low: u32,
    pub bus_data: u32,
    bus_address: u32,
    rom_data: u32,
    ram_data: u32,
    ram_pointer: u32,
    pub general: [u32; 16],
    /// Pages and places to return to, the latest first.
    stack: [(u16, u8); 8],
}

fn signed(value: u32) -> i32 {
    (value << 8) as i32 >> 8
}

impl Registers {
    /// The registers that simply hold 24 bits.
    fn plain(&mut self, number: u8) -> Option<&mut u32> {
        Some(match number {
            0x01 => &mut self.product_high,
            0x02 => &mut self.product_low,
            0x03 => &mut self.bus_data,
            0x08 => &mut self.rom_data,
            0x0C => &mut self.ram_data,
            0x13 => &mut self.bus_address,
            0x1C => &mut self.ram_pointer,
            0x60..=0x7F => &mut self.general[usize::from(number % 16)],
            _ => return None,
        })
    }

    fn jumps(&self, operation: u8) -> bool {
        [true, self.zero, self.carry, self.negative, self.overflow][usize::from(operation % 0x20 / 4 - 2)]
    }

    fn set_flags(&mut self, value: u32) -> u32 {
        (self.negative, self.zero) = (value & SIGN != 0, value & MASK == 0);
        value & MASK
    }

    fn set_a(&mut self, value: u32) {
        self.a = self.set_flags(value);
    }

    /// V follows the rule for addition, also after a subtraction.
    fn arithmetic(&mut self, left: u32, right: u32, subtract: bool) -> u32 {
        let result = if subtract { left.wrapping_sub(right) } else { left + right };
        self.carry = (result > MASK) != subtract;
        self.overflow = !(left ^ right) & (left ^ result) & SIGN != 0;
        self.set_flags(result)
    }

    /// The operations that take a register or a constant, which differ in the operation's lowest bit.
    fn compute(&mut self, operation: u8, variant: u8, operand: u32) {
        let a = self.a & MASK;
        let scaled = a << [0, 1, 8, 16][usize::from(variant)] & MASK;
        let distance = if operand % 32 > 24 { 0 } else { operand % 32 };
        match operation & !4 {
            0x48 => _ = self.arithmetic(operand, scaled, true),
            0x50 => _ = self.arithmetic(scaled, operand, true),
            0x60 => match variant {
                0 => self.a = operand,
                1 => self.bus_data = operand,
                2 => self.bus_address = operand,
                _ => self.far_page = operand as u16 & PAGE_MASK,
            },
            0x80 => self.a = self.arithmetic(scaled, operand, false),
            0x88 => self.a = self.arithmetic(operand, scaled, true),
            0x90 => self.a = self.arithmetic(scaled, operand, true),
            0x98 => {
                let product = i64::from(signed(a)) * i64::from(signed(operand));
                (self.product_high, self.product_low) = ((product >> 24) as u32 & MASK, product as u32 & MASK);
            }
            0xA0 => self.set_a(!scaled ^ operand),
            0xA8 => self.set_a(scaled ^ operand),
            0xB0 => self.set_a(scaled & operand),
            0xB8 => self.set_a(scaled | operand),
            0xC0 => self.set_a(a >> distance),
            0xC8 => self.set_a((signed(a) >> distance) as u32),
            0xD0 => self.set_a(a >> distance | a << (24 - distance)),
            _ => self.set_a(a << distance),
        }
    }

    /// The byte of data RAM at A, or else at a distance from the pointer. The missing fourth KiB shows the third.
    fn ram_byte<'a>(&self, ram: &'a mut [u8], distance: Option<u8>) -> &'a mut u8 {
        let address =
            distance.map_or(self.a, |distance| self.ram_pointer.wrapping_add(distance.into())) as usize & 0xFFF;
        let start = ram.len() - DATA_RAM_SIZE;
        &mut ram[start + if address < DATA_RAM_SIZE { address } else { address - 0x400 }]
    }
}

impl Cx4 {
    /// Registers $2E and $2F start an access, with the ROM's wait states or the RAM's.
    fn start_transfer(&mut self, number: u8, writes: bool) {
        let cycles = if number == 0x2E { self.ports.rom_cycles() } else { self.ports.ram_cycles() };
        self.transfer = Some(Transfer { done: self.time + cycles, address: self.registers.bus_address, writes });
    }

    fn get(&mut self, number: u8) -> u32 {
        match number & 0x7F {
            0x00 => self.registers.a & MASK,
            0x20 => self.registers.pc.into(),
            0x28 => self.registers.far_page.into(),
            number @ (0x2E | 0x2F) => {
                self.start_transfer(number, false);
                0
            }
            number @ 0x50..=0x5F => CONSTANTS[usize::from(number % 16)],
            number => self.registers.plain(number).map_or(0, |value| *value & MASK),
        }
    }

    fn set(&mut self, number: u8, value: u32) {
        match number & 0x7F {
            0x20 => self.registers.pc = value as u8,
            0x28 => self.registers.far_page = value as u16 & PAGE_MASK,
            number @ (0x2E | 0x2F) => self.start_transfer(number, true),
            number => self.registers.plain(number).into_iter().for_each(|register| *register = value),
        }
    }

    /// The instruction's first cycle has passed.
    #[inline(always)]
    pub(super) fn execute(&mut self, memories: &mut Memories<'_>, opcode: u16) {
        let [low, high] = opcode.to_le_bytes();
        let (operation, variant, immediate) = (high & 0xFC, high & 3, high & 4 != 0);
        let r = &mut self.registers;
        match (operation, variant) {
            // Jumps, and from $28 calls.
            (0x08..=0x18 | 0x28..=0x38, _) if r.jumps(operation) => {
                if operation >= 0x28 {
                    r.stack.rotate_right(1);
                    r.stack[0] = (r.page, r.pc);
                }
                (r.page, r.pc) = (if variant & 2 != 0 { r.far_page } else { r.page }, low);
                self.pass(memories, 2);
            }
            (0x1C, _) => {
                self.pass(memories, self.transfer.map_or(0, |transfer| transfer.done.saturating_sub(self.time)))
            }
            (0x24, _) if [r.overflow, r.carry, r.zero, r.negative][usize::from(variant)] == (low & 1 != 0) => {
                self.advance();
                self.pass(memories, 1);
            }
            (0x3C, _) => {
                (r.page, r.pc) = std::mem::take(&mut r.stack[0]);
                r.stack.rotate_left(1);
                self.pass(memories, 2);
            }
            (0x40, _) => r.bus_address = r.bus_address.wrapping_add(1) & MASK,
            (0x58, 1) => r.set_a(r.a as i8 as u32),
            (0x58, 2) => r.set_a(r.a as i16 as u32),
            (0x60, 3) => r.compute(operation, variant, r.general[usize::from(low % 16)] & MASK),
            (0x48..=0x54 | 0x60 | 0x64 | 0x80..=0xDC, _) => {
                let operand = if immediate { low.into() } else { self.get(low) };
                self.registers.compute(operation, variant, operand);
            }
            (0x68 | 0x6C, ..3) => {
                let byte = *r.ram_byte(memories.ram, immediate.then_some(low));
                r.ram_data.set_byte(variant, byte);
            }
            (0x70, _) => r.rom_data = DATA_ROM[r.a as usize % 1024],
            (0x74, _) => r.rom_data = DATA_ROM[usize::from(opcode) % 1024],
            (0x7C, 0) => r.far_page = r.far_page & 0xFF00 | u16::from(low),
            (0x7C, 1) => r.far_page = (r.far_page & 0x00FF | u16::from(low) << 8) & PAGE_MASK,
            (0xE0, 0) => self.set(low, self.registers.a),
            (0xE0, 1) => self.set(low, self.registers.bus_data),
            (0xE8 | 0xEC, ..3) => {
                *r.ram_byte(memories.ram, immediate.then_some(low)) = (r.ram_data >> (8 * variant)) as u8
            }
            (0xF0, _) => std::mem::swap(&mut r.a, &mut r.general[usize::from(low % 16)]),
            (0xF8, _) => (r.a, r.far_page, r.ram_data, r.ram_pointer) = (0, 0, 0, 0),
            (0xFC, _) => self.halt(),
            _ => {}
        }
    }
}
