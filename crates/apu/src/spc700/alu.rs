//! Arithmetic and its flags.

use super::{HALF_CARRY, OVERFLOW, Spc700};

impl Spc700 {
    /// Sets N and Z from `value`, and passes it on.
    #[inline(always)]
    pub(super) fn test(&mut self, value: u8) -> u8 {
        self.sign_zero = value.into();
        value
    }

    #[inline(always)]
    pub(super) fn test_word(&mut self, value: u16) -> u16 {
        self.sign_zero = value >> 8 | u16::from(value as u8 != 0);
        value
    }

    #[inline(always)]
    pub(super) fn or(&mut self, left: u8, right: u8) -> u8 {
        self.test(left | right)
    }

    #[inline(always)]
    pub(super) fn and(&mut self, left: u8, right: u8) -> u8 {
        self.test(left & right)
    }

    #[inline(always)]
    pub(super) fn eor(&mut self, left: u8, right: u8) -> u8 {
        self.test(left ^ right)
    }

    /// Returns `left`, which a comparison leaves alone.
    #[inline(always)]
    pub(super) fn cmp(&mut self, left: u8, right: u8) -> u8 {
        self.carry = left >= right;
        self.test(left.wrapping_sub(right));
        left
    }

    #[inline(always)]
    pub(super) fn adc(&mut self, left: u8, right: u8) -> u8 {
        let wide = u16::from(left) + u16::from(right) + u16::from(self.carry);
        let sum = wide as u8;
        self.carry = wide > 0xFF;
        self.set_flag(HALF_CARRY, (left ^ right ^ sum) & 0x10 != 0);
        self.set_flag(OVERFLOW, (left ^ sum) & (right ^ sum) & 0x80 != 0);
        self.test(sum)
    }

    #[inline(always)]
    pub(super) fn sbc(&mut self, left: u8, right: u8) -> u8 {
        self.adc(left, !right)
    }

    #[inline(always)]
    pub(super) fn asl(&mut self, value: u8) -> u8 {
        self.carry = false;
        self.rol(value)
    }

    #[inline(always)]
    pub(super) fn rol(&mut self, value: u8) -> u8 {
        let incoming = std::mem::replace(&mut self.carry, value & 0x80 != 0);
        self.test(value << 1 | u8::from(incoming))
    }

    #[inline(always)]
    pub(super) fn lsr(&mut self, value: u8) -> u8 {
        self.carry = false;
        self.ror(value)
    }

    #[inline(always)]
    pub(super) fn ror(&mut self, value: u8) -> u8 {
        let incoming = std::mem::replace(&mut self.carry, value & 1 != 0);
        self.test(value >> 1 | u8::from(incoming) << 7)
    }

    #[inline(always)]
    pub(super) fn dec(&mut self, value: u8) -> u8 {
        self.test(value.wrapping_sub(1))
    }

    #[inline(always)]
    pub(super) fn inc(&mut self, value: u8) -> u8 {
        self.test(value.wrapping_add(1))
    }

    /// ADDW, and SUBW with the operand inverted and a carry in. H comes from the high byte.
    #[inline(always)]
    pub(super) fn add_word(&mut self, operand: u16, carry: bool) {
        self.carry = carry;
        self.a = self.adc(self.a, operand as u8);
        self.y = self.adc(self.y, (operand >> 8) as u8);
        self.test_word(self.ya());
    }

    /// The divider makes a 9-bit quotient, V being its top bit. Past that its result is this garbage.
    #[inline(always)]
    pub(super) fn divide(&mut self) {
        let (dividend, divisor) = (u32::from(self.ya()), u32::from(self.x));
        self.set_flag(HALF_CARRY, self.y & 15 >= self.x & 15);
        self.set_flag(OVERFLOW, self.y >= self.x);
        let (quotient, remainder) = if dividend < divisor << 9 {
            (dividend / divisor, dividend % divisor)
        } else {
            let (excess, complement) = (dividend - (divisor << 9), 256 - divisor);
            (255u32.wrapping_sub(excess / complement), divisor + excess % complement)
        };
        self.a = self.test(quotient as u8);
        self.y = remainder as u8;
    }

    #[inline(always)]
    pub(super) fn decimal_adjust_add(&mut self) {
        self.carry |= self.a > 0x99;
        let high = if self.carry { 0x60 } else { 0 };
        let low = if self.flags & HALF_CARRY != 0 || self.a & 15 > 9 { 6 } else { 0 };
        self.a = self.test(self.a.wrapping_add(high + low));
    }

    #[inline(always)]
    pub(super) fn decimal_adjust_subtract(&mut self) {
        self.carry &= self.a <= 0x99;
        let high = if self.carry { 0 } else { 0x60 };
        let low = if self.flags & HALF_CARRY == 0 || self.a & 15 > 9 { 6 } else { 0 };
        self.a = self.test(self.a.wrapping_sub(high + low));
    }
}
