//! The multiplier, divider and accumulator.

use serde::{Deserialize, Serialize};
use supercycle_plain::Register;

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct Arithmetic {
    /// $2250.
    mode: u8,
    /// $2251 to $2254: A, and then B.
    operands: u32,
    /// 40 bits.
    result: u64,
    overflow: bool,
}

const DIVIDE: u8 = 1;
const ACCUMULATE: u8 = 2;

impl Arithmetic {
    /// $2250 to $2254. The last starts the operation, which uses up B, and in a division A as well.
    pub fn write(&mut self, index: u16, value: u8) {
        if index == 0 {
            self.mode = value;
            self.result = if value & ACCUMULATE != 0 { 0 } else { self.result };
            return;
        }
        self.operands.set_byte(index - 1, value);
        if index < 4 {
            return;
        }
        let (a, b) = (i32::from(self.operands as i16), (self.operands >> 16) as u16);
        let product = a * i32::from(b as i16);
        self.operands &= 0xFFFF;
        if self.mode & ACCUMULATE != 0 {
            let sum = self.result.wrapping_add_signed(product.into());
            (self.result, self.overflow) = (sum % (1 << 40), sum >> 40 & 1 != 0);
        } else if self.mode & DIVIDE != 0 {
            // The divisor and the remainder have no sign.
            let quotient = a.checked_div_euclid(b.into()).unwrap_or(0) as u16;
            let remainder = a.checked_rem_euclid(b.into()).unwrap_or(0) as u16;
            (self.result, self.operands) = (u64::from(remainder) << 16 | u64::from(quotient), 0);
        } else {
            self.result = (product as u32).into();
        }
    }

    /// $2306 to $230B.
    pub fn read(&self, index: u16) -> u8 {
        if index < 5 { self.result.to_le_bytes()[usize::from(index)] } else { u8::from(self.overflow) << 7 }
    }
}
