//! The frame buffer. Each row is 256 or 512 pixels wide until the frame is published.

use std::ops::Range;

use fearless_simd::{Simd, prelude::*};

use crate::colour::Colours;
use crate::state::Beam;

const PITCH: usize = 512;
const MOST_LINES: usize = 239;
/// Pixels in a cache line. Rows start on one.
const ALIGNMENT: usize = 32;

/// A finished picture.
#[derive(Clone, Copy, Debug)]
pub struct Frame<'a> {
    /// 256, or 512 if any line is in hi-res.
    pub width: usize,
    /// 224 or 239, and twice that in interlace, with the two fields woven.
    pub height: usize,
    /// Pixels from one row to the next.
    pub pitch: usize,
    /// `height` rows of `pitch` RGB565 pixels.
    pub pixels: &'a [u16],
}

impl<'a> Frame<'a> {
    /// The rows from the top, `width` pixels each.
    pub fn rows(self) -> impl Iterator<Item = &'a [u16]> {
        self.pixels.chunks(self.pitch).map(move |row| &row[..self.width])
    }
}

#[derive(Clone)]
pub(crate) struct Picture {
    buffer: Vec<u16>,
    origin: usize,
    wide_rows: [bool; 2 * MOST_LINES],
    width: usize,
    height: usize,
    /// The field last published, if that frame was interlaced.
    field: Option<bool>,
}

impl Default for Picture {
    fn default() -> Self {
        let buffer = vec![0; 2 * MOST_LINES * PITCH + ALIGNMENT];
        let origin = buffer.as_ptr().align_offset(2 * ALIGNMENT).min(ALIGNMENT);
        Self { buffer, origin, wide_rows: [false; _], width: 256, height: 224, field: None }
    }
}

/// The row that shows line `index + 1`.
#[inline(always)]
fn row_of(index: usize, beam: &Beam) -> usize {
    if beam.interlace { 2 * index + usize::from(beam.field) } else { index }
}

#[inline(never)]
fn put_part(row: &mut [u16], span: Range<usize>, left: Option<&Colours>, main: &Colours) {
    match left {
        Some(left) => interleave(&mut row[2 * span.start..], &left.0[span.clone()], &main.0[span]),
        None => row[span.clone()].copy_from_slice(&main.0[span]),
    }
}

fn interleave(row: &mut [u16], left: &[u16], right: &[u16]) {
    for (pair, (left, right)) in row.as_chunks_mut().0.iter_mut().zip(left.iter().zip(right)) {
        *pair = [*left, *right];
    }
}

impl Picture {
    pub fn frame(&self) -> Frame<'_> {
        let pixels = &self.buffer[self.origin..][..self.height * PITCH];
        Frame { width: self.width, height: self.height, pitch: PITCH, pixels }
    }

    #[inline(always)]
    fn row(&mut self, row: usize) -> &mut [u16] {
        &mut self.buffer[self.origin + row * PITCH..][..PITCH]
    }

    /// Stores `span` of the beam's line. In hi-res, `halves` go to the left of the main screen's pixels.
    #[inline(always)]
    pub fn put<S: Simd>(&mut self, simd: S, beam: &Beam, span: Range<usize>, main: &Colours, halves: Option<&Colours>) {
        let Some(index) = usize::from(beam.line).checked_sub(1) else { return };
        let row = row_of(index, beam);
        if span.start == 0 {
            self.wide_rows[row] = halves.is_some();
        } else if halves.is_some() {
            self.widen(row);
        }
        let (wide, left) = (self.wide_rows[row], halves.unwrap_or(main));
        let row = self.row(row);
        if span != (0..256) {
            return put_part(row, span, wide.then_some(left), main);
        }
        for group in 0..8 {
            if wide {
                let (first, second) = left.group(simd, group).interleave(main.group(simd, group));
                first.store_slice(&mut row[64 * group..][..32]);
                second.store_slice(&mut row[64 * group + 32..][..32]);
            } else {
                main.group(simd, group).store_slice(&mut row[32 * group..][..32]);
            }
        }
    }

    fn widen(&mut self, row: usize) {
        if !std::mem::replace(&mut self.wide_rows[row], true) {
            let mut narrow = [0; 256];
            narrow.copy_from_slice(&self.row(row)[..256]);
            interleave(self.row(row), &narrow, &narrow);
        }
    }

    /// Makes a frame of the `drawn` lines.
    pub fn publish(&mut self, drawn: usize, beam: &Beam) {
        let lines = if drawn > 224 { MOST_LINES } else { 224 };
        for row in (drawn..lines).map(|index| row_of(index, beam)) {
            self.row(row).fill(0);
            self.wide_rows[row] = false;
        }
        let height = lines << usize::from(beam.interlace);
        if beam.interlace && (self.field != Some(!beam.field) || self.height != height) {
            // There is no other field to weave with, so this one stands in for it.
            for row in (0..lines).map(|index| row_of(index, beam)) {
                let start = self.origin + row * PITCH;
                self.buffer.copy_within(start..start + PITCH, self.origin + (row ^ 1) * PITCH);
                self.wide_rows[row ^ 1] = self.wide_rows[row];
            }
        }
        // The newer field decides the width.
        let wide = (0..lines).any(|index| self.wide_rows[row_of(index, beam)]);
        for row in 0..height {
            if wide {
                self.widen(row);
            } else if self.wide_rows[row] {
                self.narrow(row);
            }
        }
        self.width = if wide { 512 } else { 256 };
        self.height = height;
        self.field = beam.interlace.then_some(beam.field);
    }

    /// Keeps the main screen's half of a row left over from a wide field.
    fn narrow(&mut self, row: usize) {
        self.wide_rows[row] = false;
        let pixels = self.row(row);
        (0..256).for_each(|x| pixels[x] = pixels[2 * x + 1]);
    }
}
