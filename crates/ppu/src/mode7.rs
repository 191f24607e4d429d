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
    /// The centre, and how far the scroll is from it, as X and Y in pixels.
    #[inline(always)]
    pub fn centre_and_offset(&self) -> ([i32; 2], [i32; 2]) {
        let signed = |value: u16| i32::from((value << 3).cast_signed() >> 3);
        // The difference keeps its sign and only 10 more bits.
        let offset = |axis: usize| match signed(self.scroll[axis]) - signed(self.centre[axis]) {
            negative @ ..0 => negative | !0x3FF,
            positive => positive & 0x3FF,
        };
        ([signed(self.centre[0]), signed(self.centre[1])], [offset(0), offset(1)])
    }

    /// The map position of a line's first pixel and the step to the next, as X and Y in 256ths of a pixel.
    #[inline(always)]
    pub fn walk(&self, line: u16) -> ([i32; 2], [i32; 2]) {
        let (centre, offset) = self.centre_and_offset();
        let y = i32::from(line as u8 ^ if self.select & 2 == 0 { 0 } else { 255 });
        let axis = |axis: usize| {
            let (across, down) = (i32::from(self.matrix[2 * axis]), i32::from(self.matrix[2 * axis + 1]));
            // Each product loses its low 6 bits.
            let products = ((across * offset[0]) & !63) + ((down * offset[1]) & !63) + ((down * y) & !63);
            let start = products + (centre[axis] << 8);
            if self.select & 1 == 0 { (start, across) } else { (start + 255 * across, -across) }
        };
        let ((x, step_x), (y, step_y)) = (axis(0), axis(1));
        ([x, y], [step_x, step_y])
    }

    /// Reads 64 pixels from `first` on.
    #[inline(always)]
    fn sample<S: Simd>(&self, simd: S, vram: &Vram, (start, step): ([i32; 2], [i32; 2]), first: i32) -> u8x64<S> {
        let (mut places, mut inside) = ([0; 64], [0; 64]);
        let (mut x, mut y) = (start[0] + first * step[0], start[1] + first * step[1]);
        for place in &mut places {
            let (entry, within_tile) = (y >> 3 & 0x7F00 | x >> 10 & 0xFE, y >> 4 & 0x70 | x >> 7 & 0x0E | 1);
            *place = (entry | within_tile << 16).cast_unsigned();
            (x, y) = (x + step[0], y + step[1]);
        }
        let mut pixels = [0; 64];
        read_pixels(vram, &places, &mut pixels);
        if self.select & 0x80 != 0 {
            let (mut x, mut y) = (start[0] + first * step[0], start[1] + first * step[1]);
            for mask in &mut inside {
                *mask = if (x | y) >> 18 == 0 { 0xFF } else { 0 };
                (x, y) = (x + step[0], y + step[1]);
            }
            // Outside the map lies tile 0, or nothing.
            let mut outside = u8x64::splat(simd, 0);
            if self.select & 0x40 != 0 {
                outside = u8x64::from_fn(simd, |lane| vram[(places[lane] >> 16) as usize % 128]);
            }
            return u8x64::load_array(simd, inside).simd_eq(0).select(outside, u8x64::load_array(simd, pixels));
        }
        u8x64::load_array(simd, pixels)
    }
}

/// Each of `places` holds the byte address of a map entry and, above that, an offset into its tile.
///
/// Kept apart from the vector code, whose instruction sets tempt the compiler into slow gathers.
#[inline(never)]
fn read_pixels(vram: &Vram, places: &[u32; 64], pixels: &mut [u8; 64]) {
    for (pixel, &place) in pixels.iter_mut().zip(places) {
        let tile = usize::from(vram[usize::from(place as u16)]);
        *pixel = vram[128 * tile + usize::from((place >> 16) as u8)];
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
            let pixels = mode7.sample(simd, &self.vram, walk, 64 * word as i32);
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
