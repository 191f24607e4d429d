//! The background fetch: 33 columns of 8 dots, one VRAM word a dot (ref-docs/ppu.md has the order).

use std::ops::Range;

use serde::{Deserialize, Serialize};

use crate::registers::Registers;
use crate::state::{PpuState, Vram, vram_word};

pub(crate) const COLUMNS: usize = 33;
pub(crate) const FETCH_DOTS: u16 = 8 * COLUMNS as u16;
/// The columns, rounded up to whole vectors.
const LANES: usize = 48;

/// A word for each column. The nesting lets serde derive it.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[repr(align(32))]
pub(crate) struct Columns([[u16; 16]; LANES / 16]);

impl Columns {
    const EMPTY: Self = Self([[0; _]; _]);

    #[inline(always)]
    pub fn words(&self) -> &[u16] {
        self.0.as_flattened()
    }

    #[inline(always)]
    pub fn words_mut(&mut self) -> &mut [u16] {
        self.0.as_flattened_mut()
    }

    /// Calls `word` for every lane, in a loop that vectorises.
    #[inline(always)]
    pub fn from_fn(word: impl Fn(usize) -> u16) -> Self {
        let mut columns = Self::EMPTY;
        for (lane, place) in columns.words_mut().iter_mut().enumerate() {
            *place = word(lane);
        }
        columns
    }

    #[inline(always)]
    fn take(&mut self, source: &Self, columns: &Range<usize>) {
        let (start, count) = (columns.start as u16, columns.len() as u16);
        for (lane, place) in self.words_mut().iter_mut().enumerate() {
            let (old, new) = (*place, source.words()[lane]);
            *place = if (lane as u16).wrapping_sub(start) < count { new } else { old };
        }
    }
}

/// What the fetch has read on this line. A word that forced blank kept it from reading is 0.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub(crate) struct Fetched {
    /// Each background's map entries. With offset-per-tile, BG3's and BG4's hold the two rows of offsets.
    pub entries: [Columns; 4],
    /// The address of the tile row that each entry names.
    pub addresses: [Columns; 4],
    /// Two planes of pixels a word, by the dot of the column in which they are read, from dot 2 on.
    pub tiles: [Columns; 6],
}

impl Fetched {
    pub const EMPTY: Self =
        Self { entries: [Columns::EMPTY; _], addresses: [Columns::EMPTY; _], tiles: [Columns::EMPTY; _] };

    /// A background's map entries and tile words.
    #[inline(always)]
    pub fn line(&self, mode: usize, background: usize) -> (&Columns, &[Columns]) {
        (&self.entries[background], &self.tiles[first_tile_word(mode, background)..])
    }
}

/// For each mode and background, the dot of a column that reads its map entry and the dot that reads its first
/// tile word. The other tile words follow at once.
const SLOTS: [[(u8, u8); 4]; 8] = {
    const NONE: (u8, u8) = (0, 2);
    let two_layers = [(1, 4), (0, 2), NONE, NONE];
    [
        [(3, 7), (2, 6), (1, 5), (0, 4)],
        [(2, 6), (1, 4), (0, 3), NONE],
        [(1, 6), (0, 4), NONE, NONE],
        two_layers,
        [(1, 4), (0, 3), NONE, NONE],
        two_layers,
        two_layers,
        [NONE; 4],
    ]
};

/// Where a background's tile words start in [`Fetched::tiles`].
#[inline(always)]
fn first_tile_word(mode: usize, background: usize) -> usize {
    usize::from(SLOTS[mode][background].1) - 2
}

/// The columns whose dot number `slot` falls within `dots`.
#[inline(always)]
fn columns_of(dots: &Range<u16>, slot: usize) -> Range<usize> {
    let column = |dot: u16| ((usize::from(dot) + 7 - slot) / 8).min(COLUMNS);
    column(dots.start)..column(dots.end)
}

/// How one background's map and tiles are laid out. `column` counts 8 dots and `y` counts pixels.
#[derive(Clone, Copy)]
pub(crate) struct Layout {
    map: u16,
    tile_base: u16,
    /// Log 2 of the words in a tile.
    tile_shift: u16,
    /// 1 if an entry covers two columns.
    wide: u16,
    /// 1 if an entry covers 16 lines.
    tall: u16,
    /// 1 if an entry names two tiles side by side.
    paired: u16,
}

impl Layout {
    #[inline(always)]
    pub fn new(registers: &Registers, background: usize) -> Self {
        let (large, hires) = (registers.large_tiles(background), registers.hires_tiles());
        Self {
            map: registers.backgrounds[background].map.into(),
            tile_base: registers.tile_base(background),
            tile_shift: 3 + u16::from(registers.depth(background) / 4),
            wide: (large && !hires).into(),
            tall: large.into(),
            paired: (large || hires).into(),
        }
    }

    #[inline(always)]
    fn entry_address(self, column: u16, y: u16) -> u16 {
        let (column, row) = (column >> self.wide, y >> (3 + self.tall));
        let (two_across, two_down) = (self.map & 1, self.map >> 1 & 1);
        let screen = (column >> 5 & two_across) + ((row >> 5 & two_down) << two_across);
        (((self.map >> 2 & 31) + screen) << 10 | (row & 31) << 5 | column & 31) & 0x7FFF
    }

    /// The entries of consecutive columns.
    #[inline(always)]
    pub fn entries(self, vram: &Vram, first_column: u16, y: u16) -> Columns {
        // The line starts in one row of 32 entries and ends in the next screen's.
        let mut rows = [[0; 64]; 3];
        for (screen, row) in (0..2).zip(&mut rows) {
            let address = self.entry_address(first_column + (screen << (5 + self.wide)), y);
            *row = vram.as_chunks().0[usize::from(address / 32)];
        }
        let rows = &rows.as_flattened().as_chunks().0[usize::from(first_column >> self.wide & 31)..][..LANES];
        let entry = |index: usize| u16::from_le_bytes(rows[index]);
        if self.wide == 0 {
            return Columns::from_fn(entry);
        }
        let (mut entries, odd) = (Columns::EMPTY, usize::from(first_column & 1));
        for (index, pair) in entries.words_mut().as_chunks_mut().0.iter_mut().enumerate() {
            *pair = [entry(index), entry(index + odd)];
        }
        entries
    }

    /// The address of line `y` of the tile in each of consecutive columns.
    #[inline(always)]
    pub fn row_addresses(self, entries: &Columns, first_column: u16, y: u16) -> Columns {
        Columns::from_fn(|lane| self.row_address(entries.words()[lane], first_column + lane as u16, y))
    }

    /// In modes 5 and 6, the right half of a column is the next tile or, when flipped, the one before.
    #[inline(always)]
    pub fn right_addresses(self, entries: &Columns, left: &Columns) -> Columns {
        let tiles_mask = ((0x400u32 << self.tile_shift) - 1) as u16;
        Columns::from_fn(|lane| {
            let step = if entries.words()[lane] & 0x4000 == 0 { 1 } else { u16::MAX } << self.tile_shift;
            let offset = left.words()[lane].wrapping_sub(self.tile_base).wrapping_add(step) & tiles_mask;
            offset.wrapping_add(self.tile_base)
        })
    }

    #[inline(always)]
    fn row_address(self, entry: u16, column: u16, y: u16) -> u16 {
        let y = y ^ (entry.cast_signed() >> 15).cast_unsigned();
        let right = (column & self.wide ^ entry >> 14) & self.paired;
        let tile = ((entry & 0x3FF) + right + (y << 1 & self.tall << 4)) & 0x3FF;
        (self.tile_base + ((tile << self.tile_shift) & 0x7FFF) + (y & 7)) & 0x7FFF
    }
}

impl PpuState {
    /// Runs the fetch over `dots`, given a bit for each background. The screen is on, in mode 0 to 6.
    #[inline(always)]
    pub(crate) fn fetch_backgrounds(&mut self, dots: Range<u16>, mut backgrounds: u8) {
        let mode = self.registers.mode();
        let offset_per_tile = self.registers.offset_per_tile();
        if offset_per_tile {
            self.fetch_offsets(&dots);
        }
        while backgrounds != 0 {
            let background = backgrounds.trailing_zeros() as usize % 4;
            backgrounds &= backgrounds - 1;
            let layout = Layout::new(&self.registers, background);
            let columns = columns_of(&dots, SLOTS[mode][background].0.into());
            if !columns.is_empty() {
                self.fetch_map(background, layout, columns, offset_per_tile);
            }
            self.fetch_tiles(background, layout, &dots);
        }
    }

    /// Dots 2 and 3 of a column read BG3's map for the offsets of the next column. Mode 4 has only the first.
    #[inline(always)]
    fn fetch_offsets(&mut self, dots: &Range<u16>) {
        let layout = Layout::new(&self.registers, 2);
        let [x, y] = self.registers.backgrounds[2].scroll;
        for row in 0..if self.registers.mode() == 4 { 1 } else { 2 } {
            let entries = layout.entries(&self.vram, x >> 3, (y & 0x3FF) + 8 * row as u16);
            self.pipeline.fetched.entries[2 + row].take(&entries, &columns_of(dots, 2 + row));
        }
    }

    /// The line of a background that is fetched now, before scrolling.
    #[inline(always)]
    fn background_line(&self, background: usize) -> u16 {
        let mosaic = self.registers.has_mosaic(background);
        let line = if mosaic { self.mosaic.top_line() } else { self.beam.line };
        if self.registers.hires_tiles() && self.registers.interlace() {
            2 * line + u16::from(self.beam.field && !mosaic)
        } else {
            line
        }
    }

    /// The column and line of a background's map at the left edge of the screen.
    #[inline(always)]
    pub(crate) fn background_origin(&self, background: usize) -> (u16, u16) {
        let [x, y] = self.registers.backgrounds[background].scroll;
        (x >> 3 & 0x7F, (y & 0x3FF) + self.background_line(background))
    }

    #[inline(always)]
    fn fetch_map(&mut self, background: usize, layout: Layout, columns: Range<usize>, offset_per_tile: bool) {
        let (entries, addresses) = if offset_per_tile {
            let (sources, lines) = self.offset_positions(background);
            let (sources, lines) = (sources.words(), lines.words());
            let mut entries = Columns::EMPTY;
            let places = Columns::from_fn(|lane| layout.entry_address(sources[lane], lines[lane]));
            gather(&self.vram, &places, 0, &mut entries, columns.clone());
            (entries, Columns::from_fn(|lane| layout.row_address(entries.words()[lane], sources[lane], lines[lane])))
        } else {
            let (first_column, y) = self.background_origin(background);
            let entries = layout.entries(&self.vram, first_column, y);
            (entries, layout.row_addresses(&entries, first_column, y))
        };
        self.pipeline.fetched.entries[background].take(&entries, &columns);
        self.pipeline.fetched.addresses[background].take(&addresses, &columns);
    }

    /// The map column and line that each column shows under offset-per-tile. The first column takes no offset.
    #[inline(always)]
    fn offset_positions(&self, background: usize) -> (Columns, Columns) {
        let ((first_column, y), line) = (self.background_origin(background), self.background_line(background));
        let [.., across, down] = &self.pipeline.fetched.entries;
        let enable = 0x2000 << (background % 2);
        // Mode 4's one entry says in bit 15 which way it applies.
        let (down, tested) = if self.registers.mode() == 4 { (across, enable | 0x8000) } else { (down, enable) };
        // In Mode 6 a horizontal offset counts half pixels.
        let column_shift = 3 + u16::from(self.registers.hires_tiles());
        let (mut horizontal, mut vertical) = ([0; LANES], [0; LANES]);
        horizontal[1..].copy_from_slice(&across.words()[..LANES - 1]);
        vertical[1..].copy_from_slice(&down.words()[..LANES - 1]);
        let columns = Columns::from_fn(|lane| {
            let offset = horizontal[lane];
            lane as u16 + if offset & tested == enable { (offset & 0x3FF) >> column_shift } else { first_column }
        });
        let lines = Columns::from_fn(|lane| {
            let offset = vertical[lane];
            if offset & tested == tested { line + (offset & 0x3FF) } else { y }
        });
        (columns, lines)
    }

    /// Reads the words of a tile row, which lie 8 apart, on consecutive dots.
    #[inline(always)]
    fn fetch_tiles(&mut self, background: usize, layout: Layout, dots: &Range<u16>) {
        let Fetched { entries, addresses, tiles } = &mut self.pipeline.fetched;
        let first = first_tile_word(self.registers.mode(), background);
        let words = usize::from(self.registers.depth(background) / 2);
        let mut addresses = addresses[background];
        for word in 0..words << usize::from(self.registers.hires_tiles()) {
            if word == words {
                addresses = layout.right_addresses(&entries[background], &addresses);
            }
            let columns = columns_of(dots, first + word + 2);
            if !columns.is_empty() {
                gather(&self.vram, &addresses, 8 * (word & (words - 1)) as u16, &mut tiles[first + word], columns);
            }
        }
    }
}

#[inline(always)]
fn gather(vram: &Vram, addresses: &Columns, offset: u16, words: &mut Columns, columns: Range<usize>) {
    let addresses = Columns::from_fn(|lane| (addresses.words()[lane] | offset) << 1);
    read_words(vram, &addresses, words, columns);
}

/// Kept apart from the vector code, whose instruction sets tempt the compiler into slow gathers.
#[inline(never)]
fn read_words(vram: &Vram, byte_addresses: &Columns, words: &mut Columns, columns: Range<usize>) {
    let read = |column: usize| words.words_mut()[column] = vram_word(vram, byte_addresses.words()[column] / 2);
    // A constant length unrolls.
    if columns == (0..COLUMNS) { (0..COLUMNS).for_each(read) } else { columns.for_each(read) }
}
