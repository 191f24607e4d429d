//! Mode 7: one map of 1,024 by 1,024 pixels under an affine transform.

use std::ops::Range;

use fearless_simd::{Simd, prelude::*, u8x64};
use serde::{Deserialize, Serialize};

use crate::bits::{Bits, filled};
use crate::layer::Layer;
use crate::state::{PpuState, Vram};

/// The registers of Mode 7.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct Mode7 {
    /// $211A: the flips, and what lies outside the map.
    pub select: u8,
    /// A, B, C and D, in 256ths.
    pub matrix: [i16; 4],
    /// X and Y of the centre, signed in 13 bits.
    pub centre: [u16; 2],
    /// The horizontal and vertical scroll, signed in 13 bits.
    pub scroll: [u16; 2],
}

impl Mode7 {
    /// The map position of a line's first pixel and the step to the next, as X and Y in 256ths of a pixel.
    #[inline(always)]
    pub fn walk(&self, line: u16) -> ([i32; 2], [i32; 2]) {
        let signed = |value: u16| i32::from((value << 3).cast_signed() >> 3);
        // The difference keeps its sign and only 10 more bits.
        let offset = |axis: usize| match signed(self.scroll[axis]) - signed(self.centre[axis]) {
            negative @ ..0 => negative | !0x3FF,
            positive => positive & 0x3FF,
        };
        let y = i32::from(line as u8 ^ if self.select & 2 == 0 { 0 } else { 255 });
        let axis = |axis: usize| {
            let (across, down) = (i32::from(self.matrix[2 * axis]), i32::from(self.matrix[2 * axis + 1]));
            // Each product loses its low 6 bits.
            let products = ((across * offset(0)) & !63) + ((down * offset(1)) & !63) + ((down * y) & !63);
            let start = products + (signed(self.centre[axis]) << 8);
            if self.select & 1 == 0 { (start, across) } else { (start + 255 * across, -across) }
        };
        let ((x, step_x), (y, step_y)) = (axis(0), axis(1));
        ([x, y], [step_x, step_y])
    }

    /// Reads 64 pixels from `first` on.
    #[inline(always)]
    fn sample(&self, vram: &Vram, (start, step): ([i32; 2], [i32; 2]), first: i32) -> [u8; 64] {
        let outside_tile = if self.select >> 6 == 3 { 0 } else { 0xFF };
        let outside_pixel = if self.select >> 6 == 2 { 0 } else { 0xFF };
        let (mut addresses, mut within_tile, mut inside) = ([0u16; 64], [0u16; 64], [0u8; 64]);
        let (mut x, mut y) = (start[0] + first * step[0], start[1] + first * step[1]);
        for lane in 0..64 {
            addresses[lane] = (y >> 3 & 0x7F00 | x >> 10 & 0xFE) as u16;
            within_tile[lane] = (y >> 4 & 0x70 | x >> 7 & 0x0E | 1) as u16;
            inside[lane] = if (x | y) >> 18 == 0 { 0xFF } else { 0 };
            x += step[0];
            y += step[1];
        }
        let mut bytes = [0u8; 64];
        for lane in 0..64 {
            bytes[lane] = vram[usize::from(addresses[lane])];
        }
        for lane in 0..64 {
            addresses[lane] = u16::from(bytes[lane] & (inside[lane] | outside_tile)) << 7 | within_tile[lane];
        }
        for lane in 0..64 {
            bytes[lane] = vram[usize::from(addresses[lane])];
        }
        for lane in 0..64 {
            bytes[lane] &= inside[lane] | outside_pixel;
        }
        bytes
    }
}

impl PpuState {
    /// The registers as this line uses them, and the line that they are applied to. BG1's mosaic bit decides
    /// that line for BG2 as well.
    #[inline(always)]
    pub(crate) fn mode7_line(&self) -> (Mode7, u16) {
        let line = if self.registers.has_mosaic(0) { self.mosaic.top_line() } else { self.beam.line };
        (Mode7 { scroll: self.pipeline.mode7_scroll, ..self.registers.mode7 }, line)
    }

    /// Draws at least `span` of BG1, and of BG2, which reads the same bytes with bit 7 as its priority.
    #[inline(always)]
    pub(crate) fn draw_mode7<S: Simd>(&self, simd: S, span: &Range<usize>, [first, second]: [&mut Layer; 2]) {
        let (mode7, line) = self.mode7_line();
        let walk = mode7.walk(line);
        for word in span.start / 64..span.end.div_ceil(64).min(4) {
            let pixels = u8x64::load_array(simd, mode7.sample(&self.vram, walk, 64 * word as i32));
            for plane in 0..8 {
                first.0[plane].0[word] = (pixels & (1 << plane)).simd_eq(1 << plane).to_bitmask();
            }
        }
        let mut low_bits = filled(simd, false);
        for plane in 0..7 {
            low_bits |= first.get(simd, plane);
            second.0[plane] = first.0[plane];
        }
        first.set(Layer::OPAQUE, low_bits | first.get(simd, 7));
        first.0[Layer::HIGH..].fill(Bits::default());
        second.0[7] = Bits::default();
        second.set(Layer::OPAQUE, low_bits);
        second.0[Layer::HIGH] = first.0[7];
    }
}
