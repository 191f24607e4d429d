//! The mosaic: two counters and, for each background, a held pixel.

use std::ops::Range;

use fearless_simd::{Simd, i64x4, prelude::*};
use serde::{Deserialize, Serialize};
use supercycle_plain::{InvalidState, require};

use crate::bits::{Bits, Plane, between, filled, from};
use crate::layer::Layer;

/// For each size, every `size`th bit.
static BLOCK_STARTS: [u64; 17] = {
    let mut table = [0; 17];
    let mut index = 64;
    while index < 17 * 64 {
        table[index / 64] |= (((index % 64) % (index / 64) == 0) as u64) << (index % 64);
        index += 1;
    }
    table
};

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub(crate) struct Mosaic {
    top_line: u8,
    /// Lines of the block after this one. A new size waits for the block to end.
    lines_left: u8,
    /// Pixels of the block that are still to be shown.
    pixels_left: u8,
    /// A bit for each plane of the held pixel.
    held: [u16; 4],
}

impl Mosaic {
    pub fn validate(&self) -> Result<(), InvalidState> {
        require(self.lines_left < 16 && self.pixels_left < 16, "mosaic counter")
    }

    /// The line that the present row of blocks repeats.
    #[inline(always)]
    pub fn top_line(&self) -> u16 {
        self.top_line.into()
    }

    #[inline(always)]
    pub fn start_line(&mut self, line: u16, size: u8) {
        if line <= 1 || self.lines_left == 0 {
            (self.top_line, self.lines_left) = (line as u8, size);
        }
        self.lines_left -= 1;
    }

    /// Makes the next line the top of a block.
    pub fn restart(&mut self, line: u16) {
        (self.top_line, self.lines_left) = (line as u8, 0);
    }

    #[inline(always)]
    pub fn end_line(&mut self) {
        (self.pixels_left, self.held) = (0, [0; 4]);
    }

    /// Whether [`Self::apply`] would change no pixel.
    #[inline(always)]
    pub fn is_invisible(&self, size: u8) -> bool {
        size == 1 && self.pixels_left == 0
    }

    /// Moves the horizontal counter past `pixels` pixels.
    pub fn advance(&mut self, pixels: usize, size: u8) {
        self.pixels_left = match pixels.checked_sub(self.pixels_left.into()) {
            Some(beyond) => (beyond.next_multiple_of(size.into()) - beyond) as u8,
            None => self.pixels_left - pixels as u8,
        };
    }

    /// The first pixel of each block that starts at `first` or later.
    #[inline(always)]
    fn block_starts<S: Simd>(simd: S, first: usize, size: u8) -> Plane<S> {
        let (pattern, size) = (BLOCK_STARTS[usize::from(size)], u32::from(size));
        // A multiple of the size keeps the sum positive.
        let word = |word: u32| pattern << ((first as u32 + 192 * size - 64 * word) % size);
        Bits([word(0), word(1), word(2), word(3)]).load(simd) & from(simd, first)
    }

    /// Repeats the first pixel of each block over `span`. The first `planes` planes of `layer` are in use.
    #[inline(always)]
    pub fn apply<S: Simd>(
        &mut self,
        simd: S,
        (background, layer): (usize, &mut Layer),
        planes: usize,
        span: &Range<usize>,
        size: u8,
    ) {
        let first_block = span.start + usize::from(self.pixels_left);
        let starts = Self::block_starts(simd, first_block, size);
        // The pixels of each 64 that belong to a block begun in the 64 before.
        let spilled = (starts - 1) & !starts;
        let carried = between(simd, span.start, first_block);
        for plane in 0..planes {
            let samples = layer.get(simd, plane) & starts;
            // Blocks do not overlap, so multiplying by 2^size - 1 copies each sample along its block.
            let blocks = (samples << u32::from(size)) - samples;
            let before = filled(simd, false).slide::<3>(blocks).bitcast::<i64x4<S>>() >> 63;
            let held = filled(simd, self.held[background] >> plane & 1 != 0);
            layer.set(plane, blocks | before.bitcast::<Plane<S>>() & spilled | held & carried);
        }
        if span.end < 256 {
            let held =
                layer.0[..planes].iter().rev().fold(0, |held, bits| held << 1 | u16::from(bits.get(span.end - 1)));
            self.held[background] = if held >> Layer::OPAQUE & 1 == 0 { 0 } else { held };
        }
    }
}
