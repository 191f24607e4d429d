//! The mosaic: two counters and, for each background, a held pixel.

use std::ops::Range;

use serde::{Deserialize, Serialize};
use supercycle_plain::{InvalidState, require};

use crate::layer::Layer;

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

    /// Repeats the first pixel of each block over `span`. The first `planes` planes of `layer` are in use.
    pub fn apply(&mut self, background: usize, layer: &mut Layer, planes: usize, span: &Range<usize>, size: u8) {
        let first_block = (span.start + usize::from(self.pixels_left)).min(span.end);
        let (mut starts, mut carried) = ([0u64; 4], [0u64; 4]);
        (first_block..span.end).step_by(size.into()).for_each(|x| starts[x / 64] |= 1 << (x % 64));
        (span.start..first_block).for_each(|x| carried[x / 64] |= 1 << (x % 64));

        let mut held = 0;
        for (index, plane) in layer.0[..planes].iter_mut().enumerate() {
            let carried = if self.held[background] >> index & 1 == 0 { [0; 4] } else { carried };
            let mut spill = 0;
            for (word, bits) in plane.0.iter_mut().enumerate() {
                // Blocks do not overlap, so a multiplication copies each first pixel along its block.
                let blocks = u128::from(*bits & starts[word]) * ((1 << size) - 1);
                *bits = blocks as u64 | spill | carried[word];
                spill = (blocks >> 64) as u64;
            }
            held |= u16::from(plane.get(span.end - 1)) << index;
        }
        self.held[background] = if held >> Layer::OPAQUE & 1 == 0 { 0 } else { held };
    }
}
