//! The opcode table.

use super::{Bus, DIRECT_PAGE, HALF_CARRY, INTERRUPT, OVERFLOW, Spc700};

impl Spc700 {
    /// Runs one instruction.
    #[inline(always)]
    pub(crate) fn execute(&mut self, bus: &mut impl Bus) {
        macro_rules! operand {
            (immediate) => { self.fetch(bus) };
            ($mode:ident $($index:ident)?) => {{
                let address = self.$mode(bus $(, self.$index)?);
                bus.read(address)
            }};
        }
        macro_rules! load {
            ($register:ident, $($mode:ident)+) => {{
                let value = operand!($($mode)+);
                self.$register = self.test(value);
            }};
        }
        macro_rules! store {
            ($register:ident, $mode:ident $($index:ident)?) => {{
                let address = self.$mode(bus $(, self.$index)?);
                Self::store(bus, address, self.$register);
            }};
        }
        macro_rules! combine {
            ($register:ident, $operation:ident, $($mode:ident)+) => {{
                let value = operand!($($mode)+);
                self.$register = self.$operation(self.$register, value);
            }};
        }
        macro_rules! combine_in_memory {
            ($operation:ident, $mode:ident, $writes:literal) => {{
                let (right, address) = self.$mode(bus);
                let result = self.$operation(bus.read(address), right);
                if $writes { bus.write(address, result) } else { bus.idle() }
            }};
        }
        macro_rules! modify {
            ($operation:ident, $mode:ident $($index:ident)?) => {{
                let address = self.$mode(bus $(, self.$index)?);
                let result = self.$operation(bus.read(address));
                bus.write(address, result);
            }};
        }
        macro_rules! assign {
            ($register:ident = $value:expr $(, idle $cycles:literal)?) => {{
                self.implied(bus);
                $(Self::pause(bus, $cycles);)?
                self.$register = $value;
            }};
        }
        macro_rules! internal {
            ($operation:ident, idle $cycles:literal) => {{
                self.implied(bus);
                Self::pause(bus, $cycles);
                self.$operation();
            }};
        }
        macro_rules! branch_unless_a {
            ($($mode:ident)+) => {{
                let value = operand!($($mode)+);
                bus.idle();
                self.branch(bus, value != self.a);
            }};
        }

        let opcode = self.fetch(bus);
        match opcode {
            0x00 => self.implied(bus),
            0x04 => combine!(a, or, direct),
            0x05 => combine!(a, or, absolute),
            0x06 => combine!(a, or, at_x),
            0x07 => combine!(a, or, indexed_indirect),
            0x08 => combine!(a, or, immediate),
            0x09 => combine_in_memory!(or, direct_to_direct, true),
            0x0A => self.bit_to_carry(bus, 1, |carry, bit| carry | bit),
            0x0B => modify!(asl, direct),
            0x0C => modify!(asl, absolute),
            0x0D => self.push_register(bus, self.psw()),
            0x0E => self.test_bits(bus, true),
            0x0F => self.software_break(bus),
            0x10 => self.branch(bus, !self.negative()),
            0x14 => combine!(a, or, direct_indexed x),
            0x15 => combine!(a, or, absolute_indexed x),
            0x16 => combine!(a, or, absolute_indexed y),
            0x17 => combine!(a, or, indirect_indexed),
            0x18 => combine_in_memory!(or, immediate_to_direct, true),
            0x19 => combine_in_memory!(or, y_to_x, true),
            0x1A => self.step_word(bus, 0xFFFF),
            0x1B => modify!(asl, direct_indexed x),
            0x1C => assign!(a = self.asl(self.a)),
            0x1D => assign!(x = self.dec(self.x)),
            0x1E => combine!(x, cmp, absolute),
            0x1F => self.jump_indexed(bus),
            0x20 => assign!(flags = self.flags & !DIRECT_PAGE),
            0x24 => combine!(a, and, direct),
            0x25 => combine!(a, and, absolute),
            0x26 => combine!(a, and, at_x),
            0x27 => combine!(a, and, indexed_indirect),
            0x28 => combine!(a, and, immediate),
            0x29 => combine_in_memory!(and, direct_to_direct, true),
            0x2A => self.bit_to_carry(bus, 1, |carry, bit| carry | !bit),
            0x2B => modify!(rol, direct),
            0x2C => modify!(rol, absolute),
            0x2D => self.push_register(bus, self.a),
            0x2E => branch_unless_a!(direct),
            0x2F => self.branch(bus, true),
            0x30 => self.branch(bus, self.negative()),
            0x34 => combine!(a, and, direct_indexed x),
            0x35 => combine!(a, and, absolute_indexed x),
            0x36 => combine!(a, and, absolute_indexed y),
            0x37 => combine!(a, and, indirect_indexed),
            0x38 => combine_in_memory!(and, immediate_to_direct, true),
            0x39 => combine_in_memory!(and, y_to_x, true),
            0x3A => self.step_word(bus, 1),
            0x3B => modify!(rol, direct_indexed x),
            0x3C => assign!(a = self.rol(self.a)),
            0x3D => assign!(x = self.inc(self.x)),
            0x3E => combine!(x, cmp, direct),
            0x3F => self.call(bus),
            0x40 => assign!(flags = self.flags | DIRECT_PAGE),
            0x44 => combine!(a, eor, direct),
            0x45 => combine!(a, eor, absolute),
            0x46 => combine!(a, eor, at_x),
            0x47 => combine!(a, eor, indexed_indirect),
            0x48 => combine!(a, eor, immediate),
            0x49 => combine_in_memory!(eor, direct_to_direct, true),
            0x4A => self.bit_to_carry(bus, 0, |carry, bit| carry & bit),
            0x4B => modify!(lsr, direct),
            0x4C => modify!(lsr, absolute),
            0x4D => self.push_register(bus, self.x),
            0x4E => self.test_bits(bus, false),
            0x4F => self.call_top_page(bus),
            0x50 => self.branch(bus, self.flags & OVERFLOW == 0),
            0x54 => combine!(a, eor, direct_indexed x),
            0x55 => combine!(a, eor, absolute_indexed x),
            0x56 => combine!(a, eor, absolute_indexed y),
            0x57 => combine!(a, eor, indirect_indexed),
            0x58 => combine_in_memory!(eor, immediate_to_direct, true),
            0x59 => combine_in_memory!(eor, y_to_x, true),
            0x5A => self.compare_word(bus),
            0x5B => modify!(lsr, direct_indexed x),
            0x5C => assign!(a = self.lsr(self.a)),
            0x5D => assign!(x = self.test(self.a)),
            0x5E => combine!(y, cmp, absolute),
            0x5F => self.pc = self.absolute(bus),
            0x60 => assign!(carry = false),
            0x64 => combine!(a, cmp, direct),
            0x65 => combine!(a, cmp, absolute),
            0x66 => combine!(a, cmp, at_x),
            0x67 => combine!(a, cmp, indexed_indirect),
            0x68 => combine!(a, cmp, immediate),
            0x69 => combine_in_memory!(cmp, direct_to_direct, false),
            0x6A => self.bit_to_carry(bus, 0, |carry, bit| carry & !bit),
            0x6B => modify!(ror, direct),
            0x6C => modify!(ror, absolute),
            0x6D => self.push_register(bus, self.y),
            0x6E => self.count_down_memory(bus),
            0x6F => self.return_from_call(bus),
            0x70 => self.branch(bus, self.flags & OVERFLOW != 0),
            0x74 => combine!(a, cmp, direct_indexed x),
            0x75 => combine!(a, cmp, absolute_indexed x),
            0x76 => combine!(a, cmp, absolute_indexed y),
            0x77 => combine!(a, cmp, indirect_indexed),
            0x78 => combine_in_memory!(cmp, immediate_to_direct, false),
            0x79 => combine_in_memory!(cmp, y_to_x, false),
            0x7A => self.add_word_from_memory(bus, false),
            0x7B => modify!(ror, direct_indexed x),
            0x7C => assign!(a = self.ror(self.a)),
            0x7D => assign!(a = self.test(self.x)),
            0x7E => combine!(y, cmp, direct),
            0x7F => self.return_from_break(bus),
            0x80 => assign!(carry = true),
            0x84 => combine!(a, adc, direct),
            0x85 => combine!(a, adc, absolute),
            0x86 => combine!(a, adc, at_x),
            0x87 => combine!(a, adc, indexed_indirect),
            0x88 => combine!(a, adc, immediate),
            0x89 => combine_in_memory!(adc, direct_to_direct, true),
            0x8A => self.bit_to_carry(bus, 1, |carry, bit| carry ^ bit),
            0x8B => modify!(dec, direct),
            0x8C => modify!(dec, absolute),
            0x8D => load!(y, immediate),
            0x8E => self.pull_psw(bus),
            0x8F => self.move_immediate(bus),
            0x90 => self.branch(bus, !self.carry),
            0x94 => combine!(a, adc, direct_indexed x),
            0x95 => combine!(a, adc, absolute_indexed x),
            0x96 => combine!(a, adc, absolute_indexed y),
            0x97 => combine!(a, adc, indirect_indexed),
            0x98 => combine_in_memory!(adc, immediate_to_direct, true),
            0x99 => combine_in_memory!(adc, y_to_x, true),
            0x9A => self.add_word_from_memory(bus, true),
            0x9B => modify!(dec, direct_indexed x),
            0x9C => assign!(a = self.dec(self.a)),
            0x9D => assign!(x = self.test(self.sp)),
            0x9E => internal!(divide, idle 10),
            0x9F => assign!(a = self.test(self.a.rotate_left(4)), idle 3),
            0xA0 => assign!(flags = self.flags | INTERRUPT, idle 1),
            0xA4 => combine!(a, sbc, direct),
            0xA5 => combine!(a, sbc, absolute),
            0xA6 => combine!(a, sbc, at_x),
            0xA7 => combine!(a, sbc, indexed_indirect),
            0xA8 => combine!(a, sbc, immediate),
            0xA9 => combine_in_memory!(sbc, direct_to_direct, true),
            0xAA => self.bit_to_carry(bus, 0, |_, bit| bit),
            0xAB => modify!(inc, direct),
            0xAC => modify!(inc, absolute),
            0xAD => combine!(y, cmp, immediate),
            0xAE => self.a = self.pull_register(bus),
            0xAF => self.store_and_advance(bus),
            0xB0 => self.branch(bus, self.carry),
            0xB4 => combine!(a, sbc, direct_indexed x),
            0xB5 => combine!(a, sbc, absolute_indexed x),
            0xB6 => combine!(a, sbc, absolute_indexed y),
            0xB7 => combine!(a, sbc, indirect_indexed),
            0xB8 => combine_in_memory!(sbc, immediate_to_direct, true),
            0xB9 => combine_in_memory!(sbc, y_to_x, true),
            0xBA => self.load_word(bus),
            0xBB => modify!(inc, direct_indexed x),
            0xBC => assign!(a = self.inc(self.a)),
            0xBD => assign!(sp = self.x),
            0xBE => internal!(decimal_adjust_subtract, idle 1),
            0xBF => self.load_and_advance(bus),
            0xC0 => assign!(flags = self.flags & !INTERRUPT, idle 1),
            0xC4 => store!(a, direct),
            0xC5 => store!(a, absolute),
            0xC6 => store!(a, at_x),
            0xC7 => store!(a, indexed_indirect),
            0xC8 => combine!(x, cmp, immediate),
            0xC9 => store!(x, absolute),
            0xCA => self.carry_to_bit(bus),
            0xCB => store!(y, direct),
            0xCC => store!(y, absolute),
            0xCD => load!(x, immediate),
            0xCE => self.x = self.pull_register(bus),
            0xCF => self.multiply(bus),
            0xD0 => self.branch(bus, !self.zero()),
            0xD4 => store!(a, direct_indexed x),
            0xD5 => store!(a, absolute_indexed x),
            0xD6 => store!(a, absolute_indexed y),
            0xD7 => self.store_indirect_indexed(bus),
            0xD8 => store!(x, direct),
            0xD9 => store!(x, direct_indexed y),
            0xDA => self.store_word(bus),
            0xDB => store!(y, direct_indexed x),
            0xDC => assign!(y = self.dec(self.y)),
            0xDD => assign!(a = self.test(self.y)),
            0xDE => branch_unless_a!(direct_indexed x),
            0xDF => internal!(decimal_adjust_add, idle 1),
            0xE0 => assign!(flags = self.flags & !(OVERFLOW | HALF_CARRY)),
            0xE4 => load!(a, direct),
            0xE5 => load!(a, absolute),
            0xE6 => load!(a, at_x),
            0xE7 => load!(a, indexed_indirect),
            0xE8 => load!(a, immediate),
            0xE9 => load!(x, absolute),
            0xEA => self.invert_bit(bus),
            0xEB => load!(y, direct),
            0xEC => load!(y, absolute),
            0xED => assign!(carry = !self.carry, idle 1),
            0xEE => self.y = self.pull_register(bus),
            0xF0 => self.branch(bus, self.zero()),
            0xF4 => load!(a, direct_indexed x),
            0xF5 => load!(a, absolute_indexed x),
            0xF6 => load!(a, absolute_indexed y),
            0xF7 => load!(a, indirect_indexed),
            0xF8 => load!(x, direct),
            0xF9 => load!(x, direct_indexed y),
            0xFA => self.move_direct(bus),
            0xFB => load!(y, direct_indexed x),
            0xFC => assign!(y = self.inc(self.y)),
            0xFD => assign!(y = self.test(self.a)),
            0xFE => self.count_down_y(bus),
            0xEF | 0xFF => self.halt(bus),
            0x01 | 0x11 | 0x21 | 0x31 | 0x41 | 0x51 | 0x61 | 0x71 | 0x81 | 0x91 | 0xA1 | 0xB1 | 0xC1 | 0xD1 | 0xE1
            | 0xF1 => self.call_table(bus, opcode >> 4),
            0x02 | 0x12 | 0x22 | 0x32 | 0x42 | 0x52 | 0x62 | 0x72 | 0x82 | 0x92 | 0xA2 | 0xB2 | 0xC2 | 0xD2 | 0xE2
            | 0xF2 => self.change_bit(bus, 1 << (opcode >> 5), opcode & 0x10 == 0),
            0x03 | 0x13 | 0x23 | 0x33 | 0x43 | 0x53 | 0x63 | 0x73 | 0x83 | 0x93 | 0xA3 | 0xB3 | 0xC3 | 0xD3 | 0xE3
            | 0xF3 => self.branch_on_bit(bus, 1 << (opcode >> 5), opcode & 0x10 == 0),
        }
    }
}
