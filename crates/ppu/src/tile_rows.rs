//! A cache of whole lines of the background fetch. The 8 lines of a row of tiles read the same map entries and
//! adjacent words, so one pass of vector loads serves them all.

use fearless_simd::{Simd, prelude::*, u8x16, u16x8};

use crate::background::{COLUMNS, Columns, Layout};
use crate::bits::apart;
use crate::state::{PpuState, Vram};

/// One background's row of tiles. It is forgotten after each blank, and each lenient write to VRAM.
#[derive(Clone, Default)]
pub(crate) struct TileRow {
    /// The registers and the place in the map that the row stands for.
    key: Option<u64>,
    /// Whether a second line has asked for the same key.
    repeated: bool,
    filled: bool,
    /// Whether every pixel of the 8 lines is transparent.
    pub empty: bool,
    line: usize,
    entries: Columns,
    /// The tile words of each of the 8 lines.
    tiles: [[Columns; 4]; 8],
}

impl TileRow {
    pub fn forget(&mut self) {
        (self.key, self.repeated) = (None, true);
    }

    /// The map entries and tile words of the line last prepared.
    #[inline(always)]
    pub fn line(&self) -> (&Columns, &[Columns]) {
        (&self.entries, &self.tiles[self.line % 8])
    }

    /// Gets the present line of `background` ready. Declines while each line is in another row of tiles, since the
    /// plain fetch is then quicker.
    #[inline(always)]
    pub fn prepare<S: Simd>(&mut self, simd: S, state: &PpuState, background: usize) -> bool {
        let registers = &state.registers;
        let (first_column, y) = state.background_origin(background);
        let settings = [registers.background_mode, registers.backgrounds[background].map];
        let key = u64::from(u16::from_le_bytes(settings))
            | u64::from(registers.tile_base(background)) << 16
            | u64::from(first_column) << 32
            | u64::from(y / 8) << 48;
        self.line = usize::from(y % 8);
        if self.key.replace(key) == Some(key) {
            self.repeated = true;
        } else {
            self.filled = false;
            if !std::mem::take(&mut self.repeated) {
                return false;
            }
        }
        if !std::mem::replace(&mut self.filled, true) {
            apart!(simd, self.fill(simd, state, background));
        }
        true
    }

    #[inline(always)]
    fn fill<S: Simd>(&mut self, simd: S, state: &PpuState, background: usize) {
        let layout = Layout::new(&state.registers, background);
        let (first_column, y) = state.background_origin(background);
        self.entries = layout.entries(&state.vram, first_column, y);
        let mut addresses = layout.row_addresses(&self.entries, first_column, y);
        let words = usize::from(state.registers.depth(background) / 2);
        let orders = Columns::from_fn(|lane| (self.entries.words()[lane] >> 15) * 16);
        self.empty = true;
        for word in 0..words << usize::from(state.registers.hires_tiles()) {
            if word == words {
                addresses = layout.right_addresses(&self.entries, &addresses);
            }
            let plane_pair = (word & (words - 1)) as u16;
            let offsets = Columns::from_fn(|lane| ((addresses.words()[lane] / 8) | plane_pair) << 4);
            apart!(simd, self.fill_word(simd, &state.vram, &offsets, &orders, word % 4));
        }
    }

    /// Reads a word for all 8 lines of each tile, and stores them at `place` among the tile words.
    #[inline(always)]
    fn fill_word<S: Simd>(&mut self, simd: S, vram: &Vram, offsets: &Columns, orders: &Columns, place: usize) {
        let (offsets, orders) = (offsets.words(), orders.words());
        let last = tile_lines(simd, vram, offsets[COLUMNS - 1], orders[COLUMNS - 1]);
        for (line, tiles) in self.tiles.iter_mut().enumerate() {
            tiles[place % 4].words_mut()[COLUMNS - 1] = last[line];
        }
        let mut any_bits = last;
        for first in (0..4).map(|block| 8 * block) {
            let mut tiles = [last; 8];
            for (index, tile) in tiles.iter_mut().enumerate() {
                *tile = tile_lines(simd, vram, offsets[first + index], orders[first + index]);
                any_bits |= *tile;
            }
            // Three perfect shuffles transpose 8 by 8.
            for _ in 0..3 {
                let before = tiles;
                for index in 0..4 {
                    (tiles[2 * index], tiles[2 * index + 1]) = before[index].interleave(before[index + 4]);
                }
            }
            for (line, words) in tiles.iter().enumerate() {
                words.store_slice(&mut self.tiles[line][place % 4].words_mut()[first..first + 8]);
            }
        }
        self.empty &= any_bits.simd_eq(0).all_true();
    }
}

/// The 8 words at byte `offset` of VRAM. `order` is 16 to flip them vertically, and otherwise 0.
#[inline(always)]
fn tile_lines<S: Simd>(simd: S, vram: &Vram, offset: u16, order: u16) -> u16x8<S> {
    static ORDERS: [[u8; 16]; 2] = [
        [0, 1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12, 13, 14, 15],
        [14, 15, 12, 13, 10, 11, 8, 9, 6, 7, 4, 5, 2, 3, 0, 1],
    ];
    let bytes = u8x16::from_slice(simd, &vram[usize::from(offset & !15)..][..16]);
    bytes.swizzle_dyn(u8x16::from_slice(simd, &ORDERS.as_flattened()[usize::from(order & 16)..][..16])).bitcast()
}
