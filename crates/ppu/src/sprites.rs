//! Sprites: each line finds and fetches the ones that the next line shows.

use std::ops::Range;

use fearless_simd::{Simd, prelude::*, u8x32, u8x64, u32x8};
use serde::{Deserialize, Serialize};
use supercycle_plain::{InvalidState, require};

use crate::bits::{IN_LINE_ORDER, Plane, between, filled};
use crate::layer::Layer;
use crate::registers::Registers;
use crate::schedule::LINE_DOTS;
use crate::state::{Oam, PpuState, Vram, vram_word};

const RANGE_LIMIT: u8 = 32;
const TIME_LIMIT: usize = 34;
const FIRST_FETCH_DOT: u16 = 272;
pub(crate) const RANGE_OVER: u8 = 0x40;
pub(crate) const TIME_OVER: u8 = 0x80;

/// Width and height of small and large sprites, for each setting of $2101.
const SIZES: [[(u8, u8); 2]; 8] = [
    [(8, 8), (16, 16)],
    [(8, 8), (32, 32)],
    [(8, 8), (64, 64)],
    [(16, 16), (32, 32)],
    [(16, 16), (64, 64)],
    [(32, 32), (64, 64)],
    [(16, 32), (32, 64)],
    [(16, 32), (32, 32)],
];

/// One entry of OAM.
struct Entry {
    x: i16,
    y: u8,
    tile: u8,
    attributes: u8,
    width: u8,
    height: u8,
}

impl Entry {
    #[inline(always)]
    fn read(oam: &Oam, registers: &Registers, number: u8) -> Self {
        let number = usize::from(number % 128);
        let [x, y, tile, attributes] = oam.as_chunks().0[number];
        let extra = oam[512 + number / 4] >> (number % 4 * 2);
        let (width, height) = SIZES[usize::from(registers.sprites >> 5)][usize::from(extra >> 1 & 1)];
        Self { x: i16::from(x) - 256 * i16::from(extra & 1), y, tile, attributes, width, height }
    }

    /// The tiles, from the left, that count as on screen. At X = -256 all of them do, unseen.
    #[inline(always)]
    fn columns(&self) -> Range<u8> {
        let x = if self.x == -256 { 0 } else { self.x };
        ((-x).max(0) / 8) as u8..(self.width / 8).min(((263 - x) / 8) as u8)
    }
}

/// The lines that each sprite covers, ready to be compared all at once.
#[derive(Clone)]
pub(crate) struct Rows {
    pub stale: bool,
    tops: [u8; 128],
    /// 0 for a sprite beyond the left edge.
    heights: [u8; 128],
}

impl Rows {
    pub const STALE: Self = Self { stale: true, tops: [0; 128], heights: [0; 128] };

    fn refresh(&mut self, oam: &Oam, registers: &Registers) {
        for number in 0..128 {
            let entry = Entry::read(oam, registers, number as u8);
            let height = match registers.sprite_interlace() {
                // Interlace cuts the 16 by 32 size down to a square.
                true if entry.width == 16 => 8,
                true => entry.height / 2,
                false => entry.height,
            };
            self.tops[number] = entry.y;
            self.heights[number] = if entry.x + i16::from(entry.width) > 0 || entry.x == -256 { height } else { 0 };
        }
        self.stale = false;
    }

    /// A bit for each sprite on `line`.
    #[inline(always)]
    fn covering<S: Simd>(&self, simd: S, line: u8) -> u128 {
        let mut sprites = 0;
        for first in [0, 64] {
            let rows = u8x64::splat(simd, line) - u8x64::from_slice(simd, &self.tops[first..first + 64]);
            let covered = rows.simd_lt(u8x64::from_slice(simd, &self.heights[first..first + 64]));
            sprites |= u128::from(covered.to_bitmask()) << first;
        }
        sprites
    }
}

/// Eight fetched pixels of a sprite.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub(crate) struct Sliver {
    pub planes: [u8; 4],
    pub x: i16,
    pub address: u16,
    pub attributes: u8,
    pub sprite: u8,
}

/// The slivers of one line, from back to front. The nesting lets serde derive it.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
struct Slivers {
    list: [[Sliver; TIME_LIMIT / 2]; 2],
    count: u8,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub(crate) struct Sprites {
    /// [`RANGE_OVER`] and [`TIME_OVER`].
    pub overflow: u8,
    next_evaluated: u8,
    last_fetched: u8,
    /// The sprites in range. The fetch takes them from the end.
    found: [u8; RANGE_LIMIT as usize],
    found_count: u8,
    /// The next tile of the sprite being fetched.
    column: u8,
    /// By the parity of the line that shows them.
    lines: [Slivers; 2],
}

impl Sprites {
    pub fn validate(&self) -> Result<(), InvalidState> {
        require(self.found_count <= RANGE_LIMIT && self.column <= 8, "count of sprites")?;
        require(self.lines.iter().all(|line| usize::from(line.count) <= TIME_LIMIT), "count of sprite tiles")?;
        let mut slivers = self.lines.iter().flat_map(|line| line.list.as_flattened());
        require(slivers.all(|sliver| (-256..256).contains(&sliver.x)), "sprite position")
    }

    pub fn start_frame(&mut self, forced_blank: bool) {
        if !forced_blank {
            self.overflow = 0;
        }
    }

    #[inline(always)]
    pub fn start_line(&mut self, line: u16, first_sprite: u8) {
        (self.next_evaluated, self.found_count, self.column) = (first_sprite, 0, 0);
        let next = &mut self.lines[usize::from(!line & 1)];
        if next.count != 0 {
            *next = Slivers::default();
        }
    }

    /// The sprite whose OAM entry is being read after `dots` dots of the line.
    pub fn busy_with(&self, dots: u16) -> u8 {
        let sprite = match self.found_count {
            _ if dots <= 256 => self.next_evaluated,
            0 => self.last_fetched,
            count => self.found[usize::from(count) - 1],
        };
        sprite % 128
    }

    #[inline(always)]
    pub fn shown_on(&self, line: u16) -> &[Sliver] {
        let slivers = &self.lines[usize::from(line & 1)];
        &slivers.list.as_flattened()[..usize::from(slivers.count)]
    }

    /// Looks at the next `entries` entries, from 1 to 128, given the sprites that cover the line.
    #[inline(always)]
    fn evaluate(&mut self, covering: u128, entries: u16) {
        let first = self.next_evaluated % 128;
        self.next_evaluated = (first + entries as u8) % 128;
        let mut in_range = covering.rotate_right(first.into()) & u128::MAX >> (128 - entries);
        while in_range != 0 {
            let Some(place) = self.found.get_mut(usize::from(self.found_count)) else {
                self.overflow |= RANGE_OVER;
                return;
            };
            *place = (first + in_range.trailing_zeros() as u8) % 128;
            self.found_count += 1;
            in_range &= in_range - 1;
        }
    }

    /// Spends `slots` pairs of dots on fetching slivers.
    #[inline(always)]
    fn fetch(&mut self, mut slots: u8, line: u16, field: bool, registers: &Registers, oam: &Oam, vram: &Vram) {
        let slivers = &mut self.lines[usize::from(!line & 1)];
        slots = slots.min(TIME_LIMIT as u8 - slivers.count);
        while slots > 0 && self.found_count > 0 {
            let sprite = self.found[usize::from(self.found_count - 1) % 32];
            let entry = Entry::read(oam, registers, sprite);
            let mut row = (line as u8).wrapping_sub(entry.y);
            if registers.sprite_interlace() {
                row = row << 1 | u8::from(field);
            }
            // A vertical flip mirrors each square of a sprite in place.
            row ^= (entry.attributes >> 7) * (entry.width - 1);
            let mirror = (entry.attributes >> 6 & 1) * (entry.width / 8 - 1);
            let select = u16::from(registers.sprites);
            let table = 2 * (select & 7) + u16::from(entry.attributes & 1) * ((select >> 3 & 3) + 1);
            let tile_row = entry.tile.wrapping_add(row >> 3 << 4) & 0xF0;
            let row_address = (table & 7) << 12 | u16::from(tile_row) << 4 | u16::from(row & 7);

            let columns = entry.columns();
            let start = columns.start.max(self.column);
            let count = columns.end.saturating_sub(start).min(slots);
            let places = &mut slivers.list.as_flattened_mut()[usize::from(slivers.count)..][..usize::from(count)];
            for (column, place) in (start..).zip(places) {
                let address = row_address | u16::from(entry.tile.wrapping_add(column ^ mirror) & 15) << 4;
                let planes = u32::from(vram_word(vram, address)) | u32::from(vram_word(vram, address | 8)) << 16;
                let x = entry.x + 8 * i16::from(column);
                *place = Sliver { planes: planes.to_le_bytes(), x, address, attributes: entry.attributes, sprite };
            }
            slivers.count += count;
            slots -= count;
            self.last_fetched = sprite;
            let finished = start + count >= columns.end;
            self.column = if finished { 0 } else { start + count };
            self.found_count -= u8::from(finished);
        }
    }
}

impl Sliver {
    /// The planes with the leftmost pixel in bit 0.
    #[inline(always)]
    pub fn in_line_order(&self) -> [u8; 4] {
        let order = &IN_LINE_ORDER[usize::from(self.attributes >> 6 & 1)];
        let [first, second, third, fourth] = self.planes;
        [order[usize::from(first)], order[usize::from(second)], order[usize::from(third)], order[usize::from(fourth)]]
    }
}

/// The 3 palette and 2 priority bits of a sprite, each spread over a word.
static SPREAD_ATTRIBUTES: [[u32; 5]; 32] = {
    let mut table = [[0; 5]; 32];
    let mut index = 0;
    while index < 32 * 5 {
        table[index / 5][index % 5] = 0u32.wrapping_sub((index as u32 / 5) >> (index % 5) & 1);
        index += 1;
    }
    table
};

impl PpuState {
    /// Runs evaluation and fetch until `dots` dots of the line have begun.
    #[inline(always)]
    pub(crate) fn run_sprites<S: Simd>(&mut self, simd: S, dots: u16, rows: &mut Rows) {
        let done = self.beam.sprite_dots;
        if dots <= done {
            return;
        }
        self.beam.sprite_dots = dots;
        let entries = dots.min(256) / 2 - done.min(256) / 2;
        let slots_by = |dots: u16| dots.saturating_sub(FIRST_FETCH_DOT).div_ceil(2).min(TIME_LIMIT as u16) as u8;
        let slots = slots_by(dots) - slots_by(done);
        let sprites = &mut self.sprites;
        if self.registers.forced_blank() {
            // Evaluation stands still, and each turn of the fetch loses a sprite.
            if slots > 0 {
                (sprites.found_count, sprites.column) = (sprites.found_count.saturating_sub(slots), 0);
            }
            return;
        }
        if entries > 0 {
            if rows.stale {
                rows.refresh(&self.oam, &self.registers);
            }
            sprites.evaluate(rows.covering(simd, self.beam.line as u8), entries);
        }
        sprites.fetch(slots, self.beam.line, self.beam.field, &self.registers, &self.oam, &self.vram);
        if dots == LINE_DOTS && sprites.found_count > 0 {
            sprites.overflow |= TIME_OVER;
        }
    }

    /// Draws at least `span` of this line's sprites into `layer`, and says whether there are any.
    #[inline(always)]
    pub(crate) fn draw_sprites<S: Simd>(&self, simd: S, span: &Range<usize>, layer: &mut Layer) -> bool {
        let slivers = self.sprites.shown_on(self.beam.line);
        if slivers.is_empty() {
            return false;
        }
        let mut opaque = filled(simd, false);
        let (mut colours, mut attributes) = ([opaque; 4], [opaque; 5]);
        for sliver in slivers.iter().rev() {
            let x = isize::from(sliver.x);
            if x + 8 <= span.start as isize || x >= span.end as isize {
                continue;
            }
            // Repeated along the whole line and rotated, the sliver's pixels fall in place at its position.
            let mut patterns = [opaque; 4];
            for (pattern, byte) in patterns.iter_mut().zip(sliver.in_line_order()) {
                *pattern = u8x32::splat(simd, byte.rotate_left(x as u32 % 8)).bitcast();
            }
            let solid = patterns[0] | patterns[1] | patterns[2] | patterns[3];
            let won = solid & between(simd, x.max(0) as usize, (x + 8) as usize) & !opaque;
            opaque |= won;
            for (plane, pattern) in colours.iter_mut().zip(patterns) {
                *plane |= pattern & won;
            }
            for (plane, bit) in attributes.iter_mut().zip(&SPREAD_ATTRIBUTES[usize::from(sliver.attributes >> 1 & 31)])
            {
                *plane |= u32x8::splat(simd, *bit).bitcast::<Plane<S>>() & won;
            }
        }
        for (index, plane) in colours.into_iter().enumerate() {
            layer.set(index, plane);
        }
        for (index, plane) in [4, 5, 6, Layer::ODD, Layer::HIGH].into_iter().zip(attributes) {
            layer.set(index, plane);
        }
        layer.set(7, opaque);
        layer.set(Layer::OPAQUE, opaque);
        true
    }
}
