//! The SPC7110's decompressor: a binary arithmetic coder under a model of rows of 8 pixels.

use serde::{Deserialize, Serialize};

/// For each estimate: the unlikely bit's share of the range, and the estimates after a likely and an unlikely bit.
/// They are facts about the chip, from fullsnes.
#[rustfmt::skip]
const ESTIMATES: [(u8, u8, u8); 53] = [
    (90, 1, 1), (37, 2, 6), (17, 3, 8), (8, 4, 10), (3, 5, 12), (1, 5, 15),
    (90, 7, 7), (63, 8, 19), (44, 9, 21), (32, 10, 22), (23, 11, 23), (17, 12, 25), (12, 13, 26), (9, 14, 28),
    (7, 15, 29), (5, 16, 31), (4, 17, 32), (3, 18, 34), (2, 5, 35),
    (90, 20, 20), (72, 21, 39), (58, 22, 40), (46, 23, 42), (38, 24, 44), (31, 25, 45), (25, 26, 46), (21, 27, 25),
    (17, 28, 26), (14, 29, 26), (11, 30, 27), (9, 31, 28), (8, 32, 29), (7, 33, 30), (5, 34, 31), (4, 35, 33),
    (4, 36, 33), (3, 37, 34), (2, 38, 35), (2, 5, 36),
    (88, 40, 39), (77, 41, 47), (67, 42, 48), (59, 43, 49), (52, 44, 50), (46, 45, 51), (41, 46, 44), (37, 24, 45),
    (86, 48, 47), (79, 49, 47), (71, 50, 48), (65, 51, 49), (60, 52, 50), (55, 43, 51),
];

/// The 16 colours, a digit each, with the most recent lowest.
const FIRST_ORDER: u64 = 0xFEDC_BA98_7654_3210;

#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct Decoder {
    /// A pixel has 1, 2 or 4 bits in modes 0, 1 and 2.
    mode: u8,
    address: u32,
    /// The code's place in the range, above the input bits that are yet to be used.
    value: u16,
    spare_bits: u8,
    /// The range, less 1.
    top: u8,
    estimates: [u8; 32],
    /// Each context's likely bit.
    likely: u32,
    /// The pixels so far, with the newest lowest.
    pixels: u64,
    order: u64,
}

fn move_to_front(order: u64, colour: u64) -> u64 {
    let place = (0..16).find(|place| order >> (4 * place) & 15 == colour).unwrap_or(0);
    let newer = (1 << (4 * place)) - 1;
    order & !(newer << 4 | 15) | (order & newer) << 4 | colour
}

impl Decoder {
    pub fn new(mode: u8, address: u32, rom: &impl Fn(u32) -> u8) -> Self {
        let value = u16::from(rom(address)) << 8;
        Self { mode, address: address + 1, value, top: 255, order: FIRST_ORDER, ..Self::default() }
    }

    pub fn planes(&self) -> usize {
        1 << self.mode.min(2)
    }

    /// The next row, as a byte for each plane.
    pub fn next_row(&mut self, rom: &impl Fn(u32) -> u8) -> [u8; 4] {
        let depth = self.planes();
        if depth == 1 {
            // Each half of a byte is coded as its difference from that of two bytes before.
            for first_context in [0, 15] {
                let bits =
                    (0..4).fold(0, |bits, bit| 2 * bits + self.next_bit(first_context + (1 << bit) - 1 + bits, rom));
                self.pixels = self.pixels << 4 | (self.pixels >> 12 ^ bits as u64) & 15;
            }
            return [self.pixels as u8, 0, 0, 0];
        }
        let mut row = [0; 4];
        for _ in 0..8 {
            let colour = self.next_pixel(depth, rom);
            for (plane, byte) in row[..depth].iter_mut().enumerate() {
                *byte = *byte << 1 | (colour >> (depth - 1 - plane)) as u8 & 1;
            }
        }
        row
    }

    /// A pixel is coded as its rank among the colours: those of three neighbours first, and then the most recent.
    fn next_pixel(&mut self, depth: usize, rom: &impl Fn(u32) -> u8) -> u64 {
        let pixel = |age: usize| self.pixels >> (depth * age) & ((1 << depth) - 1);
        let (left, above, above_left) = (pixel(usize::from(depth == 2)), pixel(7), pixel(8));
        let likeness = match (left == above, above == above_left) {
            (true, true) => 0,
            (true, false) => 1,
            (false, true) => 2,
            (false, false) => 3 + usize::from(left != above_left),
        };
        let rank = if depth == 2 {
            let first = self.next_bit(likeness, rom);
            2 * first + self.next_bit(5 + 2 * likeness + first, rom)
        } else {
            let first = self.next_bit(0, rom);
            let two = 2 * first + self.next_bit(1 + first, rom);
            let (third_context, fourth_contexts) =
                [(3 + likeness, 15 + 2 * likeness), (8 + likeness, 25), (13, 27), (14, 29)][two];
            let third = self.next_bit(third_context, rom);
            4 * two + 2 * third + self.next_bit(fourth_contexts + third, rom)
        };
        self.order = move_to_front(self.order, left);
        let colour = [above_left, above, left].into_iter().fold(self.order, move_to_front) >> (4 * rank) & 15;
        self.pixels = self.pixels << depth | colour;
        colour
    }

    fn next_bit(&mut self, context: usize, rom: &impl Fn(u32) -> u8) -> usize {
        let (share, after_likely, after_unlikely) = ESTIMATES[usize::from(self.estimates[context]) % ESTIMATES.len()];
        self.top = self.top.wrapping_sub(share);
        let unlikely = (self.value >> 8) as u8 > self.top;
        let bit = (self.likely >> context & 1) as usize ^ usize::from(unlikely);
        if unlikely {
            self.value -= (u16::from(self.top) + 1) << 8;
            (self.top, self.estimates[context]) = (share - 1, after_unlikely);
            self.likely ^= u32::from(share > 80) << context;
        } else if self.top < 127 {
            self.estimates[context] = after_likely;
        }
        while self.top < 127 {
            if self.spare_bits == 0 {
                self.value |= u16::from(rom(self.address));
                (self.address, self.spare_bits) = (self.address.wrapping_add(1), 8);
            }
            (self.top, self.value, self.spare_bits) = (2 * self.top + 1, self.value << 1, self.spare_bits - 1);
        }
        bit
    }
}
