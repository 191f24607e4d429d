//! The multiplier and divider, which do one bit in each CPU cycle.

use serde::{Deserialize, Serialize};
use supercycle_plain::{InvalidState, Register, require};

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Math {
    multiplicand: u8,
    dividend: u16,
    /// $4214: the quotient. A multiplication shifts its operands out through it.
    quotient: u16,
    /// $4216: the product or the remainder.
    product: u16,
    /// The operand that is added or subtracted, moving one place with each step.
    shifted: u32,
    dividing: bool,
    steps_left: u8,
}

impl Math {
    pub fn new() -> Self {
        Self {
            multiplicand: 0xFF,
            dividend: 0xFFFF,
            quotient: 0,
            product: 0,
            shifted: 0,
            dividing: false,
            steps_left: 0,
        }
    }

    #[inline(always)]
    pub fn busy(&self) -> bool {
        self.steps_left != 0
    }

    /// Lets `cycles` CPU cycles pass.
    #[inline(always)]
    pub fn run(&mut self, cycles: u16) {
        if self.busy() {
            self.step(cycles.min(self.steps_left.into()) as u8);
        }
    }

    fn step(&mut self, steps: u8) {
        self.steps_left -= steps;
        if self.dividing {
            for _ in 0..steps {
                self.shifted >>= 1;
                let fits = u32::from(self.product) >= self.shifted;
                self.product -= if fits { self.shifted as u16 } else { 0 };
                self.quotient = self.quotient << 1 | u16::from(fits);
            }
        } else {
            let bits = self.quotient & ((1 << steps) - 1);
            self.product = self.product.wrapping_add(bits.wrapping_mul(self.shifted as u16));
            self.quotient >>= steps;
            self.shifted <<= steps;
        }
    }

    /// $4214 to $4217, as `index` 0 to 3.
    pub fn read(&self, index: u16) -> u8 {
        (if index < 2 { self.quotient } else { self.product }).to_le_bytes()[usize::from(index & 1)]
    }

    /// $4202 to $4206. A unit that `was_busy` as the write cycle began starts nothing new.
    pub fn write(&mut self, address: u16, value: u8, was_busy: bool) {
        match address {
            0x4202 => self.multiplicand = value,
            0x4203 => {
                self.product = 0;
                if !self.busy() {
                    self.quotient = u16::from_le_bytes([self.multiplicand, value]);
                }
                if !was_busy {
                    (self.shifted, self.dividing, self.steps_left) = (value.into(), false, 8);
                }
            }
            0x4204 | 0x4205 => self.dividend.set_byte(address - 0x4204, value),
            _ => {
                self.product = self.dividend;
                if !was_busy {
                    (self.shifted, self.dividing, self.steps_left) = (u32::from(value) << 16, true, 16);
                }
            }
        }
    }

    pub fn validate(&self) -> Result<(), InvalidState> {
        require(self.steps_left <= if self.dividing { 16 } else { 8 }, "multiply or divide step")
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn after(writes: &[(u16, u8)], spans: &[u8]) -> (u16, u16) {
        let mut math = Math::new();
        writes.iter().for_each(|&(address, value)| math.write(address, value, false));
        spans.iter().for_each(|&cycles| math.run(cycles.into()));
        (math.quotient, math.product)
    }

    #[test]
    fn every_product_is_right_after_8_cycles_however_they_are_cut() {
        for (a, b) in (0..=255).flat_map(|a| (0..=255).map(move |b| (a, b))) {
            let expected = (u16::from(b), u16::from(a) * u16::from(b));
            assert_eq!(after(&[(0x4202, a), (0x4203, b)], &[a % 9, 8 - a % 9]), expected);
        }
    }

    /// 1000 ($03E8) = 7 x 142 + 6. Dividing by 0 gives $FFFF and leaves the dividend.
    #[test]
    fn a_quotient_takes_16_cycles() {
        let by = |divisor| [(0x4204, 0xE8), (0x4205, 3), (0x4206, divisor)];
        assert_eq!(after(&by(7), &[16]), (142, 6));
        assert_eq!(after(&by(7), &[15]).0, 142 >> 1);
        assert_eq!(after(&by(0), &[200]), (0xFFFF, 1000));
    }
}
