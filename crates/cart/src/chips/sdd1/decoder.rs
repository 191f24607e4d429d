//! The S-DD1's decompressor: adaptive Golomb codes, with one bit's context made of its neighbours in its plane.

use std::hint::select_unpredictable;

use serde::{Deserialize, Serialize};

/// Each estimate's code order, and the estimates that follow a whole run and a broken one. 1 to 24 form a ladder, and
/// 25 to 32 climb quickly at the start. No run reaches the rest.
const ESTIMATES: [(u8, u8, u8); 256] = {
    let (mut estimates, mut index) = ([(0, 25, 25); 256], 1u8);
    while index <= 32 {
        let higher = if index == 24 || index == 32 { 24 } else { index + 1 };
        estimates[index as usize] = match index {
            1 => (0, higher, 1),
            ..=16 => ((index - 1) / 4, higher, index - 1),
            17..=24 => ((index - 9) / 2, higher, index - 1),
            _ => (index - 25, higher, [1, 2, 4, 8, 12, 16, 18, 22][index as usize - 25]),
        };
        index += 1;
    }
    estimates
};

/// What is left of a run of likely bits.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
struct Run {
    left: u8,
    /// Its last bit is the unlikely one.
    broken: bool,
}

#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct Decoder {
    /// The address of the next input bit, times 8.
    position: u32,
    /// The planes in bits 6 and 7, and the shape of a context in bits 4 and 5.
    format: u8,
    runs: [Run; 8],
    estimates: [u8; 32],
    /// Each context's likely bit.
    likely: u32,
    planes: [u16; 8],
    bytes_out: u8,
}

impl Decoder {
    pub fn new(address: u32, rom: &impl Fn(u32) -> u8) -> Self {
        Self { position: address << 3 | 4, format: rom(address), ..Self::default() }
    }

    pub fn next_byte(&mut self, rom: &impl Fn(u32) -> u8) -> u8 {
        let index = usize::from(self.bytes_out);
        self.bytes_out = self.bytes_out.wrapping_add(1);
        let pairs = match self.format >> 6 {
            0 => 1,
            1 => 4,
            2 => 2,
            _ => return (0..8).fold(0, |byte, plane| byte | self.next_bit(plane, rom) << plane),
        };
        // As in a tile, a pair of planes has 8 rows of 2 bytes.
        let plane = index / 16 % pairs * 2 + index % 2;
        if plane % 2 == 0 {
            for _ in 0..8 {
                self.next_bit(plane, rom);
                self.next_bit(plane + 1, rom);
            }
        }
        self.planes[plane] as u8
    }

    #[inline(always)]
    fn next_bit(&mut self, plane: usize, rom: &impl Fn(u32) -> u8) -> u8 {
        let (above, beside) = [(0x1C0, 1), (0x180, 1), (0xC0, 1), (0x180, 3)][usize::from(self.format >> 4 & 3)];
        let history = usize::from(self.planes[plane]);
        let context = (plane & 1) << 4 | (history & above) >> 5 | history & beside;
        let index = self.estimates[context];
        let (order, after_whole, after_broken) = ESTIMATES[usize::from(index)];
        let order = usize::from(order % 8);
        if self.runs[order].left == 0 {
            self.runs[order] = self.read_run(order, rom);
        }
        let run = &mut self.runs[order];
        run.left -= 1;
        let unlikely = (run.left == 0) & run.broken;
        let bit = (self.likely >> context) as u8 & 1 ^ u8::from(unlikely);
        let after_run = select_unpredictable(unlikely, after_broken, after_whole);
        self.estimates[context] = select_unpredictable(run.left == 0, after_run, index);
        self.likely ^= u32::from(unlikely & (index < 2)) << context;
        self.planes[plane] = self.planes[plane] << 1 | u16::from(bit);
        bit
    }

    /// A 0 is a whole run. A 1 is followed by how far short the run falls, lowest bit first.
    fn read_run(&mut self, order: usize, rom: &impl Fn(u32) -> u8) -> Run {
        let address = self.position >> 3;
        let code = ((u16::from_be_bytes([rom(address), rom(address + 1)]) << (self.position & 7)) >> 8) as u8;
        let broken = code >= 0x80;
        let extra_bits = u32::from(broken) * order as u32;
        self.position = self.position.wrapping_add(1 + extra_bits);
        let short_by = code.reverse_bits() >> 1 & ((1 << extra_bits) - 1);
        Run { left: (1 << order) - short_by, broken }
    }
}
