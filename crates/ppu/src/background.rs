//! The background fetch: 33 columns of 8 dots, one VRAM word a dot (ref-docs/ppu.md has the order).

use std::ops::Range;

use serde::{Deserialize, Serialize};

use crate::registers::Registers;
use crate::state::{PpuState, Vram, vram_word};

const COLUMNS: usize = 33;
pub(crate) const FETCH_DOTS: u16 = 8 * COLUMNS as u16;
/// The columns, rounded up to whole vectors.
const LANES: usize = 40;

/// A word for each column. The nesting lets serde derive it.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub(crate) struct Columns([[u16; 8]; LANES / 8]);

impl Columns {
    #[inline(always)]
    pub fn words(&self) -> &[u16] {
        self.0.as_flattened()
    }

    #[inline(always)]
    fn words_mut(&mut self) -> &mut [u16] {
        self.0.as_flattened_mut()
    }

    #[inline(always)]
    fn take(&mut self, source: &[u16; LANES], columns: &Range<usize>) {
        if *columns == (0..COLUMNS) {
            self.words_mut()[..COLUMNS].copy_from_slice(&source[..COLUMNS]);
        } else {
            self.words_mut()[columns.clone()].copy_from_slice(&source[columns.clone()]);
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
pub(crate) fn first_tile_word(mode: usize, background: usize) -> usize {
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
struct Layout {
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
    fn new(registers: &Registers, background: usize) -> Self {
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
    fn entries(self, vram: &Vram, first_column: u16, y: u16) -> [u16; LANES] {
        // The line starts in one row of 32 entries and ends in the next screen's.
        let mut rows = [0; 32 + LANES];
        for screen in 0..2 {
            let address = self.entry_address(first_column + (screen << (5 + self.wide)), y) & !31;
            let row = &vram.as_chunks().0[usize::from(address)..][..32];
            for (entry, bytes) in rows[usize::from(screen) * 32..].iter_mut().zip(row) {
                *entry = u16::from_le_bytes(*bytes);
            }
        }
        let rows = &rows[usize::from(first_column >> self.wide & 31)..][..LANES];
        let mut entries = [0; LANES];
        if self.wide == 0 {
            entries.copy_from_slice(rows);
        } else {
            let odd = usize::from(first_column & 1);
            for (index, pair) in entries.as_chunks_mut().0.iter_mut().enumerate() {
                *pair = [rows[index], rows[index + odd]];
            }
        }
        entries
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
    /// Runs the fetch over `dots`, for the backgrounds in `layers`.
    #[inline(always)]
    pub(crate) fn fetch_backgrounds(&mut self, dots: Range<u16>, layers: u8) {
        let mode = self.registers.mode();
        if dots.is_empty() || mode == 7 || self.registers.forced_blank() {
            return;
        }
        let offset_per_tile = matches!(mode, 2 | 4 | 6);
        if offset_per_tile {
            self.fetch_offsets(&dots);
        }
        let mut backgrounds = layers & self.registers.existing_backgrounds();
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

    #[inline(always)]
    fn fetch_map(&mut self, background: usize, layout: Layout, columns: Range<usize>, offset_per_tile: bool) {
        let line = self.background_line(background);
        let [x, y] = self.registers.backgrounds[background].scroll;
        let (first_column, y) = (x >> 3 & 0x7F, y & 0x3FF);
        let (mut entries, mut addresses) = ([0; LANES], [0; LANES]);
        if offset_per_tile {
            let (sources, rows) = self.offset_positions(background, first_column, y, line);
            for lane in 0..LANES {
                addresses[lane] = layout.entry_address(sources[lane], rows[lane]);
            }
            for column in columns.clone() {
                entries[column] = vram_word(&self.vram, addresses[column]);
            }
            for lane in 0..LANES {
                addresses[lane] = layout.row_address(entries[lane], sources[lane], rows[lane]);
            }
        } else {
            entries = layout.entries(&self.vram, first_column, line + y);
            for lane in 0..LANES {
                addresses[lane] = layout.row_address(entries[lane], first_column + lane as u16, line + y);
            }
        }
        self.pipeline.fetched.entries[background].take(&entries, &columns);
        self.pipeline.fetched.addresses[background].take(&addresses, &columns);
    }

    /// The map column and line that each column shows under offset-per-tile. The first column takes no offset.
    #[inline(always)]
    fn offset_positions(&self, background: usize, column: u16, y: u16, line: u16) -> ([u16; LANES], [u16; LANES]) {
        let [.., across, down] = &self.pipeline.fetched.entries;
        let enable = 0x2000 << (background % 2);
        // Mode 4's one entry says in bit 15 which way it applies.
        let (down, direction) = if self.registers.mode() == 4 { (across, 0x8000) } else { (down, 0) };
        // In Mode 6 a horizontal offset counts half pixels.
        let column_shift = 3 + u16::from(self.registers.hires_tiles());
        let (mut horizontal, mut vertical) = ([0; LANES], [0; LANES]);
        horizontal[1..].copy_from_slice(&across.words()[..LANES - 1]);
        vertical[1..].copy_from_slice(&down.words()[..LANES - 1]);
        let tested = enable | direction;
        for lane in 0..LANES {
            let (across, down) = (horizontal[lane], vertical[lane]);
            let column = if across & tested == enable { (across & 0x3FF) >> column_shift } else { column };
            horizontal[lane] = column + lane as u16;
            vertical[lane] = line + if down & tested == tested { down & 0x3FF } else { y };
        }
        (horizontal, vertical)
    }

    #[inline(always)]
    fn fetch_tiles(&mut self, background: usize, layout: Layout, dots: &Range<u16>) {
        let vram: &Vram = &self.vram;
        let Fetched { entries, addresses, tiles } = &mut self.pipeline.fetched;
        let first = first_tile_word(self.registers.mode(), background);
        let words = usize::from(self.registers.depth(background) / 2);
        let mut addresses = &addresses[background];
        let right_addresses;
        gather(vram, addresses, &mut tiles[first..first + words], first + 2, dots);
        if self.registers.hires_tiles() {
            // The right half of the column is the next tile or, when flipped, the one before.
            let mut right = *addresses;
            let tiles_mask = ((0x400u32 << layout.tile_shift) - 1) as u16;
            for (address, entry) in right.words_mut().iter_mut().zip(entries[background].words()) {
                let step = if entry & 0x4000 == 0 { 1 } else { u16::MAX } << layout.tile_shift;
                let offset = address.wrapping_sub(layout.tile_base).wrapping_add(step) & tiles_mask;
                *address = offset.wrapping_add(layout.tile_base);
            }
            right_addresses = right;
            addresses = &right_addresses;
            gather(vram, addresses, &mut tiles[first + words..first + 2 * words], first + words + 2, dots);
        }
    }
}

/// Reads the words of a tile row, which lie 8 apart, on consecutive dots from `slot` on.
#[inline(always)]
fn gather(vram: &Vram, addresses: &Columns, tiles: &mut [Columns], slot: usize, dots: &Range<u16>) {
    let addresses = addresses.words();
    for (word, tile) in tiles.iter_mut().enumerate() {
        let read = |column: usize| vram_word(vram, addresses[column] | (8 * word) as u16);
        let tile = tile.words_mut();
        match columns_of(dots, slot + word) {
            // A constant length unrolls.
            Range { start: 0, end: COLUMNS } => (0..COLUMNS).for_each(|column| tile[column] = read(column)),
            columns => columns.for_each(|column| tile[column] = read(column)),
        }
    }
}
