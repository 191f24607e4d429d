//! The reader of variable-length codes.

use serde::{Deserialize, Serialize};
use supercycle_plain::Register;

use super::memory::{Map, Side};
use crate::chips::Memories;

#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct BitReader {
    /// $2258.
    control: u8,
    address: u32,
    bit: u8,
}

/// Reading moves the reader on, and not writing the length.
const AUTO_INCREMENT: u8 = 0x80;

impl BitReader {
    fn skip(&mut self) {
        let bits = self.bit % 8 + self.control.wrapping_sub(1) % 16 + 1;
        (self.address, self.bit) = (self.address.wrapping_add(u32::from(bits / 8)) & 0xFF_FFFF, bits % 8);
    }

    /// $2258 to $225B.
    pub fn write(&mut self, index: u16, value: u8) {
        if index == 0 {
            self.control = value;
            if value & AUTO_INCREMENT == 0 {
                self.skip();
            }
        } else {
            self.address.set_byte(index - 1, value);
            self.bit = if index == 3 { 0 } else { self.bit };
        }
    }

    /// A byte of the next 16 bits.
    pub fn read(&mut self, map: &Map, memories: &Memories<'_>, high: bool) -> u8 {
        let byte = |index: u32| memories.load(map.decode(self.address.wrapping_add(index) & 0xFF_FFFF, Side::Sa1));
        let [first, second] = [0, 1].map(|index| byte(index + u32::from(high)).unwrap_or(0xFF));
        let value = (u16::from_le_bytes([first, second]) >> (self.bit % 8)) as u8;
        if high && self.control & AUTO_INCREMENT != 0 {
            self.skip();
        }
        value
    }
}
