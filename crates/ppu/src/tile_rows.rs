//! A cache of whole lines of the background fetch. The 8 lines of a row of tiles read the same map entries and
//! adjacent words, so one pass of vector loads serves them all.

use fearless_simd::{Simd, prelude::*, u8x16, u16x8};

use crate::background::{COLUMNS, Columns, Layout};
use crate::bits::apart;
use crate::state::{PpuState, Vram};

/// One background's row of tiles. VRAM changes only in a blank, so it is forgotten after each.
#[derive(Clone, Default)]
pub(crate) struct TileRow {
    /// The registers and the place in the map that the row stands for.
    key: Option<u64>,
    /// Whether a second line has asked for the same key.
    repeated: bool,
    filled: bool,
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
        for word in 0..words << usize::from(state.registers.hires_tiles()) {
            if word == words {
                addresses = layout.right_addresses(&self.entries, &addresses);
            }
            self.fill_word(simd, &state.vram, &addresses, word % 4, word & (words - 1));
        }
    }

    /// Reads word number `word` of all 8 lines of each tile, and stores them at `place` among the tile words.
    #[inline(always)]
    fn fill_word<S: Simd>(&mut self, simd: S, vram: &Vram, addresses: &Columns, place: usize, word: usize) {
        for first in [0, 8, 16, 24] {
            let mut tiles = [u16x8::splat(simd, 0); 8];
            for (index, tile) in tiles.iter_mut().enumerate() {
                *tile = self.tile_lines(simd, vram, addresses, first + index, word);
            }
            // Three perfect shuffles transpose 8 by 8.
            for _ in 0..3 {
                let before = tiles;
                for index in 0..4 {
                    (tiles[2 * index], tiles[2 * index + 1]) = before[index].interleave(before[index + 4]);
                }
            }
            for (line, words) in tiles.iter().enumerate() {
                words.store_slice(&mut self.tiles[line][place].words_mut()[first..first + 8]);
            }
        }
        let last = self.tile_lines(simd, vram, addresses, COLUMNS - 1, word);
        for (line, tiles) in self.tiles.iter_mut().enumerate() {
            tiles[place].words_mut()[COLUMNS - 1] = last[line];
        }
    }

    /// One word for each line of a column's tile, from the top of the screen down.
    #[inline(always)]
    fn tile_lines<S: Simd>(&self, simd: S, vram: &Vram, addresses: &Columns, column: usize, word: usize) -> u16x8<S> {
        static ORDERS: [[u8; 16]; 2] = [
            [0, 1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12, 13, 14, 15],
            [14, 15, 12, 13, 10, 11, 8, 9, 6, 7, 4, 5, 2, 3, 0, 1],
        ];
        let bytes = &vram.as_chunks().0[(usize::from(addresses.words()[column] / 8) | word) % 0x1000];
        let order = &ORDERS[usize::from(self.entries.words()[column] >> 15)];
        u8x16::load_array_ref(simd, bytes).swizzle_dyn(u8x16::load_array_ref(simd, order)).bitcast()
    }
}
