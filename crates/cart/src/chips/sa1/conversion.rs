//! Character conversion: packed pixels into the PPU's bit planes, through a buffer in I-RAM.

use serde::{Deserialize, Serialize};

use super::Sa1;
use super::memory::Target;
use crate::chips::Memories;

#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct Conversion {
    /// $2231.
    format: u8,
    /// The console reads characters in place of BW-RAM.
    feeding: bool,
    /// $2240 to $224F: two rows of pixels.
    pixels: [u8; 16],
    /// The next row of the buffer's two characters.
    row: u8,
}

impl Conversion {
    pub fn configure(&mut self, value: u8) {
        self.format = value;
        self.feeding &= value & 0x80 == 0;
    }

    pub fn start_feeding(&mut self) {
        self.feeding = true;
    }

    pub fn is_feeding(&self) -> bool {
        self.feeding
    }

    pub fn restart(&mut self) {
        self.row = 0;
    }

    /// Bits in a pixel, which is also the bytes in a row of 8.
    fn depth(&self) -> usize {
        8 >> (self.format & 3).min(2)
    }

    /// Characters across the bitmap.
    fn width(&self) -> usize {
        1 << (self.format >> 2 & 7).min(5)
    }
}

/// Writes a row of the character at `character`. Planes are paired, 16 bytes to a pair.
fn store_row(memories: &mut Memories<'_>, character: usize, row: usize, depth: usize, pixel: impl Fn(usize) -> u8) {
    for plane in 0..depth {
        let bits = (0..8).fold(0, |bits, x| bits << 1 | pixel(x) >> plane & 1);
        memories.store(Target::IRam(character + plane / 2 * 16 + row * 2 + plane % 2), bits);
    }
}

impl Sa1 {
    /// Type 1: the console reads the bitmap in BW-RAM as if it were characters, left to right and then down.
    pub(super) fn feed_character(&mut self, memories: &mut Memories<'_>, offset: usize) -> u8 {
        let (depth, width) = (self.conversion.depth(), self.conversion.width());
        let (bitmap, buffer) = (self.dma.source as usize, self.dma.target as usize);
        let (size, bw_ram_mask) = (8 * depth, (memories.ram.len() - super::IRAM_SIZE).saturating_sub(1));
        if offset.is_multiple_of(size) {
            let number = (offset.wrapping_sub(bitmap) & bw_ram_mask) / size;
            for row in 0..8 {
                let start = bitmap + ((number / width * 8 + row) * width + number % width) * depth;
                let packed = std::array::from_fn(|byte| memories.load(Target::BwRam(start + byte)).unwrap_or(0));
                store_row(memories, buffer, row, depth, |x| (u64::from_le_bytes(packed) >> (x * depth)) as u8);
            }
        }
        memories.load(Target::IRam(buffer + offset % size)).unwrap_or(0)
    }

    /// Type 2: the SA-1 writes a pixel to each register, and the eighth converts the row.
    pub(super) fn write_pixel(&mut self, memories: &mut Memories<'_>, index: usize, value: u8) {
        let conversion = &mut self.conversion;
        conversion.pixels[index] = value;
        if index % 8 == 7 && self.dma.converts_pixels() {
            let (depth, row) = (conversion.depth(), usize::from(conversion.row % 16));
            let buffer = self.dma.target as usize & !(16 * depth - 1);
            store_row(memories, buffer + row / 8 * 8 * depth, row % 8, depth, |x| conversion.pixels[row % 2 * 8 + x]);
            conversion.row = (row as u8 + 1) % 16;
        }
    }
}
