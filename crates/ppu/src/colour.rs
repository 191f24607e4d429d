//! From CGRAM indices to colours: the palette, direct colour, colour math and brightness.
//!
//! Colours are RGB565 throughout. The sixth bit of green repeats its top bit and takes no part in arithmetic.

use std::ops::Range;

use fearless_simd::{Simd, mask8x64, mask16x32, prelude::*, u8x64, u16x32};

use crate::bits::transpose;
use crate::layer::Layer;
use crate::registers::Registers;
use crate::screen::{BACKDROP, Screen};
use crate::state::Cgram;

/// The colours of a line.
#[derive(Clone)]
#[repr(align(64))]
pub(crate) struct Colours(pub [u16; 256]);

impl Default for Colours {
    fn default() -> Self {
        Self([0; 256])
    }
}

impl Colours {
    #[inline(always)]
    pub fn group<S: Simd>(&self, simd: S, group: usize) -> u16x32<S> {
        u16x32::load_array_ref(simd, &self.0.as_chunks().0[group % 8])
    }

    #[inline(always)]
    pub fn set_group<S: Simd>(&mut self, group: usize, colours: u16x32<S>) {
        colours.store_array(&mut self.0.as_chunks_mut().0[group % 8]);
    }
}

#[inline(always)]
const fn rgb565(bgr555: u16) -> u16 {
    bgr555 << 11 | (bgr555 & 0x3E0) << 1 | bgr555 >> 4 & 0x20 | bgr555 >> 10 & 0x1F
}

/// CGRAM converted, both as words and as the two tables of bytes that a vector permutation takes.
#[derive(Clone)]
#[repr(align(64))]
pub(crate) struct Palette {
    words: [u16; 256],
    bytes: [[u8; 256]; 2],
}

impl Palette {
    pub fn new(cgram: &Cgram) -> Self {
        let mut palette = Self { words: [0; 256], bytes: [[0; 256]; 2] };
        for (index, bytes) in cgram.as_chunks().0.iter().enumerate() {
            palette.set(index as u8, u16::from_le_bytes(*bytes));
        }
        palette
    }

    #[inline(always)]
    pub fn set(&mut self, index: u8, bgr555: u16) {
        let (index, colour) = (usize::from(index), rgb565(bgr555));
        self.words[index] = colour;
        [self.bytes[0][index], self.bytes[1][index]] = colour.to_le_bytes();
    }

    /// Looks up at least the pixels of `span`.
    #[inline(always)]
    pub fn look_up<S: Simd>(&self, simd: S, screen: &Screen, span: &Range<usize>, colours: &mut Colours) {
        let index = &screen.index;
        let transposed = if permutes_128_bytes(simd) { None } else { Some(transpose(simd, index)) };
        for word in span.start / 64..span.end.div_ceil(64).min(4) {
            let (left, right) = if screen.won[BACKDROP].0[word] == u64::MAX {
                (u16x32::splat(simd, self.words[0]), u16x32::splat(simd, self.words[0]))
            } else if let Some(transposed) = &transposed {
                self.look_up_bytes(transposed, word, colours);
                continue;
            } else {
                let mut low_bits = u8x64::splat(simd, 0);
                for (plane, bits) in index[..7].iter().enumerate() {
                    let set = mask8x64::from_bitmask(simd, bits.0[word]);
                    low_bits |= set.select(u8x64::splat(simd, 1 << plane), u8x64::splat(simd, 0));
                }
                let top_bit = mask8x64::from_bitmask(simd, index[7].0[word]);
                let low = permute(simd, &self.bytes[0], low_bits, top_bit);
                let (left, right) = low.interleave(permute(simd, &self.bytes[1], low_bits, top_bit));
                (left.bitcast(), right.bitcast())
            };
            colours.set_group(2 * word, left);
            colours.set_group(2 * word + 1, right);
        }
    }

    /// Looks up the pixels from `64 * word` on, one at a time.
    ///
    /// Kept apart from the vector code, whose instruction sets tempt the compiler into slow gathers.
    #[inline(never)]
    fn look_up_bytes(&self, indices: &[[u8; 32]; 8], word: usize, colours: &mut Colours) {
        for column in (0..8).map(|column| word % 4 * 8 + column) {
            for (offset, indices) in indices.iter().enumerate() {
                colours.0[8 * column + offset] = self.words[usize::from(indices[column])];
            }
        }
    }
}

/// Whether one instruction looks bytes up in a table of 128.
#[inline(always)]
fn permutes_128_bytes<S: Simd>(_: S) -> bool {
    S::u8s::LEN == 64
}

#[inline(always)]
fn permute<S: Simd>(simd: S, table: &[u8; 256], low_bits: u8x64<S>, top_bit: mask8x64<S>) -> u8x64<S> {
    let quarters: &[[u8; 64]] = table.as_chunks().0;
    let lower = u8x64::load_array_ref(simd, &quarters[0]);
    let lower = lower.concat_swizzle_dyn(u8x64::load_array_ref(simd, &quarters[1]), low_bits);
    let upper = u8x64::load_array_ref(simd, &quarters[2]);
    top_bit.select(upper.concat_swizzle_dyn(u8x64::load_array_ref(simd, &quarters[3]), low_bits), lower)
}

#[inline(always)]
fn lanes<S: Simd>(simd: S, bits: u32) -> mask16x32<S> {
    mask16x32::from_bitmask(simd, bits.into())
}

/// The bit of a BGR555 colour that each plane of BG1 gives: the pixel is BBGGGRRR and the palette number bgr.
const DIRECT_BITS: [(usize, u16); 11] = [
    (0, 2),
    (1, 3),
    (2, 4),
    (3, 7),
    (4, 8),
    (5, 9),
    (6, 13),
    (7, 14),
    (Layer::PALETTE, 1),
    (Layer::PALETTE + 1, 6),
    (Layer::PALETTE + 2, 12),
];

/// Replaces the colours of BG1's pixels with their direct colours.
#[inline(always)]
pub(crate) fn apply_direct<S: Simd>(simd: S, bg1: &Layer, screen: &Screen, groups: Range<usize>, out: &mut Colours) {
    for group in groups {
        let mut direct = u16x32::splat(simd, 0);
        for (plane, bit) in &DIRECT_BITS {
            direct = lanes(simd, bg1.0[*plane].group(group)).select(direct | rgb565(1 << bit), direct);
        }
        out.set_group(group, lanes(simd, screen.won[0].group(group)).select(direct, out.group(simd, group)));
    }
}

/// What happens to each pixel on its way out, as one bit per pixel in a `T`.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, serde::Serialize, serde::Deserialize)]
pub(crate) struct Decisions<T> {
    pub clip: T,
    pub math: T,
    /// The second operand is the other screen and not the fixed colour.
    pub other_screen: T,
    pub halve: T,
}

impl<T> Decisions<T> {
    #[inline(always)]
    pub fn map<U>(&self, each: impl Fn(&T) -> U) -> Decisions<U> {
        self.zip(self, |bits, _| each(bits))
    }

    #[inline(always)]
    pub fn zip<U, V>(&self, with: &Decisions<U>, each: impl Fn(&T, &U) -> V) -> Decisions<V> {
        Decisions {
            clip: each(&self.clip, &with.clip),
            math: each(&self.math, &with.math),
            other_screen: each(&self.other_screen, &with.other_screen),
            halve: each(&self.halve, &with.halve),
        }
    }
}

/// Clipping, colour math and brightness.
#[derive(Clone, Copy)]
pub(crate) struct Mixer {
    fixed: u16,
    subtract: bool,
    /// Brightness / 15 in 2,048ths, rounded up, which is exact enough to give the floor for 5-bit values.
    scale: u16,
}

impl Mixer {
    const FULL: u16 = 2048;

    #[inline(always)]
    pub fn new(registers: &Registers) -> Self {
        Self {
            fixed: rgb565(registers.fixed_colour),
            subtract: registers.math_control & 0x80 != 0,
            scale: (u16::from(registers.display & 15) * Self::FULL).div_ceil(15),
        }
    }

    #[inline(always)]
    fn dims(self) -> bool {
        self.scale != Self::FULL
    }

    #[inline(always)]
    pub fn mix<S: Simd>(self, simd: S, own: u16x32<S>, other: u16x32<S>, decided: Decisions<u32>) -> u16x32<S> {
        let black = u16x32::splat(simd, 0);
        let mut colour = own;
        if decided.clip != 0 {
            colour = lanes(simd, decided.clip).select(black, colour);
        }
        if decided.math == 0 && !self.dims() {
            return colour;
        }
        let [mut red, mut green, mut blue] = channels(colour);
        if decided.math != 0 {
            let operand = lanes(simd, decided.other_screen).select(other, u16x32::splat(simd, self.fixed));
            let [other_red, other_green, other_blue] = channels(lanes(simd, decided.math).select(operand, black));
            [red, green, blue] = if self.subtract {
                [red.saturating_sub(other_red), green.saturating_sub(other_green), blue.saturating_sub(other_blue)]
            } else {
                [red + other_red, green + other_green, blue + other_blue]
            };
            if decided.halve != 0 {
                let halve = lanes(simd, decided.halve);
                red = halve.select(red >> 1, red);
                green = halve.select(green >> 1, green);
                blue = halve.select(blue >> 1, blue);
            }
            [red, green, blue] = [red.min(31), green.min(31), blue.min(31)];
        }
        if self.dims() {
            [red, green, blue] = [(red * self.scale) >> 11, (green * self.scale) >> 11, (blue * self.scale) >> 11];
        }
        red << 11 | green << 6 | (green + green) & 0x20 | blue
    }
}

#[inline(always)]
fn channels<S: Simd>(colour: u16x32<S>) -> [u16x32<S>; 3] {
    [colour >> 11, colour >> 6 & 31, colour & 31]
}
