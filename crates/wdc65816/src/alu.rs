//! Arithmetic and its flags. `wide` picks 16 bits over 8, and operands arrive masked to that width.

use crate::Cpu;

/// What a read-modify-write instruction does.
#[derive(Clone, Copy)]
pub(crate) enum Modify {
    Asl,
    Lsr,
    Rol,
    Ror,
    Inc,
    Dec,
    Tsb,
    Trb,
}

#[inline(always)]
pub(crate) fn mask(wide: bool) -> u16 {
    if wide { 0xFFFF } else { 0xFF }
}

#[inline(always)]
fn sign(wide: bool) -> u16 {
    if wide { 0x8000 } else { 0x80 }
}

impl Cpu {
    /// Sets N and Z from `value`, and returns it masked.
    #[inline(always)]
    pub(crate) fn flagged(&mut self, value: u16, wide: bool) -> u16 {
        self.p.z = value & mask(wide) == 0;
        self.p.n = value & sign(wide) != 0;
        value & mask(wide)
    }

    /// Loads the accumulator. At 8 bits, B is kept.
    #[inline(always)]
    pub(crate) fn load_a(&mut self, value: u16, wide: bool) {
        self.a = self.a & !mask(wide) | self.flagged(value, wide);
    }

    #[inline(always)]
    pub(crate) fn compare(&mut self, register: u16, value: u16, wide: bool) {
        self.p.c = register & mask(wide) >= value;
        self.flagged(register.wrapping_sub(value), wide);
    }

    #[inline(always)]
    pub(crate) fn test_bits(&mut self, value: u16, wide: bool) {
        self.p.z = self.a & value == 0;
        self.p.n = value & sign(wide) != 0;
        self.p.v = value & sign(wide) >> 1 != 0;
    }

    /// ADC, or with `subtract` SBC, which adds the complement.
    #[inline(always)]
    pub(crate) fn add(&mut self, value: u16, subtract: bool, wide: bool) {
        let left = self.a & mask(wide);
        let right = if subtract { value ^ mask(wide) } else { value };
        let (unadjusted, result, carry) = if self.p.d {
            decimal_sum(left, right, self.p.c, subtract, wide)
        } else {
            let sum = u32::from(left) + u32::from(right) + u32::from(self.p.c);
            (sum as u16, sum as u16, sum > mask(wide).into())
        };
        self.p.v = !(left ^ right) & (left ^ unadjusted) & sign(wide) != 0;
        self.p.c = carry;
        self.load_a(result, wide);
    }

    #[inline(always)]
    pub(crate) fn modify(&mut self, operation: Modify, value: u16, wide: bool) -> u16 {
        let (top, bottom) = (value & sign(wide) != 0, value & 1 != 0);
        let result;
        (result, self.p.c) = match operation {
            Modify::Asl => (value << 1, top),
            Modify::Lsr => (value >> 1, bottom),
            Modify::Rol => (value << 1 | u16::from(self.p.c), top),
            Modify::Ror => (value >> 1 | if self.p.c { sign(wide) } else { 0 }, bottom),
            Modify::Inc => (value.wrapping_add(1), self.p.c),
            Modify::Dec => (value.wrapping_sub(1), self.p.c),
            Modify::Tsb | Modify::Trb => {
                self.p.z = value & self.a == 0;
                return if matches!(operation, Modify::Tsb) { value | self.a } else { value & !self.a };
            }
        };
        self.flagged(result, wide)
    }
}

/// Adds digit by digit. Returns the sum before its top digit is adjusted, from which V comes, then the sum and carry.
#[cold]
fn decimal_sum(left: u16, right: u16, mut carry: bool, subtract: bool, wide: bool) -> (u16, u16, bool) {
    let (mut unadjusted, mut result) = (0, 0);
    for shift in (0..if wide { 16 } else { 8 }).step_by(4) {
        let digit = (left >> shift & 15) + (right >> shift & 15) + u16::from(carry);
        unadjusted = result | (digit & 15) << shift;
        carry = digit > if subtract { 15 } else { 9 };
        let adjusted = match (subtract, carry) {
            (false, true) => digit + 6,
            (true, false) => digit.wrapping_sub(6),
            _ => digit,
        };
        result |= (adjusted & 15) << shift;
    }
    (unadjusted, result, carry)
}
