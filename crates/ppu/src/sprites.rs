//! Sprites: each line finds and fetches the ones that the next line shows.

use std::ops::Range;

use fearless_simd::{Simd, prelude::*, u8x32, u8x64, u32x8};
use serde::{Deserialize, Serialize};
use supercycle_plain::{InvalidState, require};

use crate::bits::{IN_LINE_ORDER, Plane, eight_before, filled};
use crate::layer::Layer;
use crate::registers::Registers;
use crate::schedule::LINE_DOTS;
use crate::state::{Beam, Oam, PpuState, Vram, vram_word};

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

impl Registers {
    /// The width and height of small sprites, and of large ones.
    #[inline(always)]
    pub fn sprite_sizes(&self) -> [(u8, u8); 2] {
        SIZES[usize::from(self.sprites >> 5)]
    }
}

/// What the fetch needs from one entry of OAM.
#[derive(Clone, Copy)]
struct Entry {
    x: i16,
    tile: u8,
    attributes: u8,
    /// The tiles, from the left, that count as on screen.
    first_column: u8,
    end_column: u8,
    /// The flips, as what to XOR a tile's column and a pixel's row with.
    mirror_column: u8,
    mirror_row: u8,
}

/// OAM, decoded for the present sprite sizes.
#[derive(Clone)]
#[repr(C, align(64))]
pub(crate) struct Table {
    tops: [u8; 128],
    /// 0 for a sprite beyond the left edge.
    heights: [u8; 128],
    entries: [Entry; 128],
    pub stale: bool,
}

impl Table {
    pub const STALE: Self = {
        let entry =
            Entry { x: 0, tile: 0, attributes: 0, first_column: 0, end_column: 0, mirror_column: 0, mirror_row: 0 };
        Self { tops: [0; _], heights: [0; _], entries: [entry; _], stale: true }
    };

    #[inline(never)]
    fn refresh(&mut self, oam: &Oam, registers: &Registers) {
        let sizes = registers.sprite_sizes().map(|(width, height)| {
            match registers.sprite_interlace() {
                // Interlace also cuts the 16 by 32 size down to a square.
                true => (width, if width == 16 { 8 } else { height / 2 }),
                false => (width, height),
            }
        });
        for (number, &[x, y, tile, attributes]) in oam.as_chunks().0[..128].iter().enumerate() {
            let extra = oam[512 + number / 4] >> (number % 4 * 2);
            let (width, height) = sizes[usize::from(extra >> 1 & 1)];
            let x = i16::from(x) - 256 * i16::from(extra & 1);
            // A sprite at X = -256 counts against both limits as if it were at 0.
            let counted_x = if x == -256 { 0 } else { x };
            self.tops[number] = y;
            self.heights[number] = if counted_x + i16::from(width) > 0 { height } else { 0 };
            self.entries[number] = Entry {
                x,
                tile,
                attributes,
                first_column: ((-counted_x).max(0) >> 3) as u8,
                end_column: (width / 8).min(((263 - counted_x) >> 3) as u8),
                mirror_column: (attributes >> 6 & 1) * (width / 8 - 1),
                // A vertical flip mirrors each square of a sprite in place.
                mirror_row: (attributes >> 7) * (width - 1),
            };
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
#[repr(C)]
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

impl Slivers {
    const EMPTY: Self =
        Self { list: [[Sliver { planes: [0; 4], x: 0, address: 0, attributes: 0, sprite: 0 }; _]; _], count: 0 };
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
        require(self.found_count <= RANGE_LIMIT && self.column < 32, "count of sprites")?;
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
            *next = Slivers::EMPTY;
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
        let in_range = covering.rotate_right(first.into()) & u128::MAX >> (128 - entries);
        let mut count = self.found_count;
        for (first, mut in_range) in [(first, in_range as u64), (first + 64, (in_range >> 64) as u64)] {
            while in_range != 0 {
                let Some(place) = self.found.get_mut(usize::from(count)) else {
                    self.overflow |= RANGE_OVER;
                    break;
                };
                *place = (first + in_range.trailing_zeros() as u8) % 128;
                count += 1;
                in_range &= in_range - 1;
            }
        }
        self.found_count = count;
    }

    /// Spends `slots` pairs of dots on fetching slivers.
    #[inline(never)]
    fn fetch(&mut self, slots: u8, beam: &Beam, registers: &Registers, table: &Table, vram: &Vram) {
        let slivers = &mut self.lines[usize::from(!beam.line & 1)];
        let places = slivers.list.as_flattened_mut();
        let (mut count, limit) = (usize::from(slivers.count), usize::from(slivers.count + slots).min(TIME_LIMIT));
        let select = u16::from(registers.sprites);
        let name_tables = [select << 13, (select << 13).wrapping_add(((select >> 3 & 3) + 1) << 12)];
        let (interlace, field) = (registers.sprite_interlace(), beam.field);
        let (mut remaining, mut column) = (usize::from(self.found_count), self.column);
        while count < limit && remaining > 0 {
            let sprite = self.found[(remaining - 1) % 32];
            let entry = table.entries[usize::from(sprite % 128)];
            let row = (beam.line as u8).wrapping_sub(table.tops[usize::from(sprite % 128)]);
            let row = if interlace { row << 1 | u8::from(field) } else { row } ^ entry.mirror_row;
            let tile_row = entry.tile.wrapping_add(row >> 3 << 4) & 0xF0;
            let name_table = name_tables[usize::from(entry.attributes & 1)] & 0x7000;
            let row_address = name_table | u16::from(tile_row) << 4 | u16::from(row & 7);
            column = column.max(entry.first_column);
            while column < entry.end_column && count < limit {
                let address = row_address | u16::from(entry.tile.wrapping_add(column ^ entry.mirror_column) & 15) << 4;
                let planes = u32::from(vram_word(vram, address)) | u32::from(vram_word(vram, address | 8)) << 16;
                let (x, attributes) = (entry.x + 8 * i16::from(column), entry.attributes);
                places[count] = Sliver { planes: planes.to_le_bytes(), x, address, attributes, sprite };
                (count, column) = (count + 1, column + 1);
            }
            self.last_fetched = sprite;
            if column >= entry.end_column {
                (remaining, column) = (remaining - 1, 0);
            }
        }
        (slivers.count, self.found_count, self.column) = (count as u8, remaining as u8, column);
    }
}

impl Sliver {
    /// Whether the pixel `offset` dots from the left is opaque.
    pub fn covers(&self, offset: u8) -> bool {
        let order = &IN_LINE_ORDER[usize::from(self.attributes >> 6 & 1)][0];
        self.planes.iter().any(|&plane| order[usize::from(plane)] >> offset & 1 != 0)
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
    pub(crate) fn run_sprites<S: Simd>(&mut self, simd: S, dots: u16, table: &mut Table) {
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
        if table.stale {
            table.refresh(&self.oam, &self.registers);
        }
        if entries > 0 {
            sprites.evaluate(table.covering(simd, self.beam.line as u8), entries);
        }
        if sprites.found_count > 0 && slots > 0 {
            sprites.fetch(slots, &self.beam, &self.registers, table, &self.vram);
        }
        if dots == LINE_DOTS && sprites.found_count > 0 {
            sprites.overflow |= TIME_OVER;
        }
    }
}

impl Layer {
    /// Draws at least the part of `slivers` that lies within `span`.
    #[inline(always)]
    pub fn draw_slivers<S: Simd>(&mut self, simd: S, slivers: &[Sliver], span: &Range<usize>) {
        let mut opaque = filled(simd, false);
        let (mut colours, mut attributes) = ([opaque; 4], [opaque; 5]);
        let (least_end, ends) = (span.start + 1, span.len() + 7);
        for sliver in slivers.iter().rev() {
            let end = (isize::from(sliver.x) + 8).cast_unsigned();
            if end.wrapping_sub(least_end) >= ends {
                continue;
            }
            // Rotated and repeated along the whole line, the sliver's pixels fall in place at its position.
            let order = &IN_LINE_ORDER[usize::from(sliver.attributes >> 6 & 1)][end % 8];
            let mut patterns = [opaque; 4];
            for (plane, pattern) in patterns.iter_mut().enumerate() {
                *pattern = u8x32::splat(simd, order[usize::from(sliver.planes[plane])]).bitcast();
            }
            let won = (patterns[0] | patterns[1] | patterns[2] | patterns[3]) & eight_before(simd, end) & !opaque;
            opaque |= won;
            for (plane, bits) in colours.iter_mut().enumerate() {
                *bits |= patterns[plane] & won;
            }
            let spread = &SPREAD_ATTRIBUTES[usize::from(sliver.attributes >> 1 & 31)];
            for (plane, bits) in attributes.iter_mut().enumerate() {
                *bits |= u32x8::splat(simd, spread[plane]).bitcast::<Plane<S>>() & won;
            }
        }
        for (plane, bits) in colours.iter().chain(&attributes[..3]).enumerate() {
            self.set(plane, *bits);
        }
        self.set(7, opaque);
        self.set(Self::OPAQUE, opaque);
        self.set(Self::ODD, attributes[3]);
        self.set(Self::HIGH, attributes[4]);
    }
}
