//! PLOT and RPIX, and the cache that gathers a tile's row of 8 pixels.

use serde::{Deserialize, Serialize};

use super::processor::Processor;
use super::registers::Control;

/// The bits that CMODE sets.
const OPAQUE: u8 = 0x01;
const DITHER: u8 = 0x02;
const HIGH_NIBBLE: u8 = 0x04;
const FREEZE_HIGH: u8 = 0x08;
const OBJECTS: u8 = 0x10;

const WHOLE_ROW: u8 = 0xFF;

#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct Plotter {
    colour: u8,
    pub options: u8,
    /// The row's place: Y in the high byte, and the X of its first pixel in the low.
    row: u16,
    /// Which of its pixels were plotted, the first in bit 7. A whole row is already in RAM, but its time is owed.
    plotted: u8,
    pixels: [u8; 8],
}

impl Plotter {
    #[inline(always)]
    pub fn set_colour(&mut self, value: u8) {
        let low = if self.options & HIGH_NIBBLE != 0 { value >> 4 } else { value & 0x0F };
        self.colour = low | 0xF0 & if self.options & FREEZE_HIGH != 0 { self.colour } else { value };
    }

    /// The colour to plot at a place, unless it is transparent.
    #[inline(always)]
    fn colour_at(&self, x: u8, y: u8, control: &Control) -> Option<u8> {
        let planes = control.planes();
        let significant = (0xFF >> (8 - planes)) & if self.options & FREEZE_HIGH != 0 { 0x0F } else { 0xFF };
        let dithered = self.options & DITHER != 0 && planes < 8 && (x ^ y) & 1 != 0;
        (self.colour & significant != 0 || self.options & OPAQUE != 0).then_some(if dithered {
            self.colour >> 4
        } else {
            self.colour
        })
    }

    /// Where the planes of a row lie in a RAM of `size` bytes.
    #[inline(always)]
    fn planes_of(&self, row: u16, control: &Control, size: usize) -> impl Iterator<Item = (usize, usize)> + use<> {
        let (x, y) = (usize::from(row & 0xFF) / 8, usize::from(row >> 8) / 8);
        let tile = match control.tiles_in_column().filter(|_| self.options & OBJECTS == 0) {
            Some(height) => x * height + y,
            None => y / 16 * 0x200 + x / 16 * 0x100 + y % 16 * 0x10 + x % 16,
        };
        let planes = usize::from(control.planes());
        let start = usize::from(control.screen_base) * 0x400 + tile * planes * 8 + usize::from(row >> 8) % 8 * 2;
        (0..planes).map(move |plane| (plane, (start + plane / 2 * 16 + plane % 2) & (size - 1)))
    }

    #[inline(never)]
    fn write_row(&self, ram: &mut [u8], control: &Control) {
        let pixels = u64::from_le_bytes(self.pixels);
        for (plane, offset) in self.planes_of(self.row, control, ram.len()) {
            // The product gathers bit 0 of each byte in its top byte.
            let bits = ((pixels >> plane & 0x0101_0101_0101_0101).wrapping_mul(0x8040_2010_0804_0201) >> 56) as u8;
            ram[offset] = ram[offset] & !self.plotted | bits & self.plotted;
        }
    }

    #[inline(never)]
    fn read_pixel(&self, ram: &[u8], control: &Control, x: u8, y: u8) -> u8 {
        let planes = self.planes_of(row_of(x, y), control, ram.len());
        planes.fold(0, |colour, (plane, offset)| colour | (ram[offset] >> (7 - x % 8) & 1) << plane)
    }
}

#[inline(always)]
fn row_of(x: u8, y: u8) -> u16 {
    u16::from_le_bytes([x & !7, y])
}

impl Processor<'_, '_> {
    #[inline(always)]
    pub fn plot(&mut self) {
        let (x, y) = (self.get(1) as u8, self.get(2) as u8);
        self.set(1, self.get(1).wrapping_add(1));
        let Some(colour) = self.chip.plotter.colour_at(x, y, &self.chip.control) else { return };
        if self.chip.plotter.row != row_of(x, y) || self.chip.plotter.plotted == WHOLE_ROW {
            self.send_row();
            self.chip.plotter.row = row_of(x, y);
        }
        let plotter = &mut self.chip.plotter;
        plotter.pixels[usize::from(x % 8)] = colour;
        plotter.plotted |= 0x80 >> (x % 8);
        if plotter.plotted == WHOLE_ROW {
            plotter.write_row(self.memories.ram, &self.chip.control);
        }
    }

    /// Hands the row to the RAM, which must first read the planes of one that is not whole.
    #[inline(always)]
    fn send_row(&mut self) {
        let (planes, plotted) = (u64::from(self.chip.control.planes()), self.chip.plotter.plotted);
        let merged = plotted != WHOLE_ROW;
        if plotted != 0 {
            if merged {
                self.chip.plotter.write_row(self.memories.ram, &self.chip.control);
            }
            self.occupy_ram(self.timing().burst(planes << u8::from(merged)), planes, merged);
            self.chip.plotter.plotted = 0;
        }
    }

    /// RPIX always spends the time to merge a row, even an empty one, before it reads.
    #[inline(always)]
    pub fn read_pixel(&mut self) -> u8 {
        let (planes, timing) = (u64::from(self.chip.control.planes()), self.timing());
        self.wait_for_ram();
        if self.chip.plotter.plotted == WHOLE_ROW {
            self.time += timing.burst(planes);
        } else {
            self.chip.plotter.write_row(self.memories.ram, &self.chip.control);
        }
        self.chip.plotter.plotted = 0;
        self.time += timing.burst(3 * planes) + timing.after_load();
        self.chip.plotter.read_pixel(self.memories.ram, &self.chip.control, self.get(1) as u8, self.get(2) as u8)
    }
}
