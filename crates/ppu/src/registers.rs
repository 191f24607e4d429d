//! The write-only registers that shape the picture, and what their bits mean.

use serde::{Deserialize, Serialize};

use crate::mode7::Mode7;

/// The registers of one background.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct BackgroundRegisters {
    /// $2107-$210A: the tile map's address and size.
    pub map: u8,
    /// $210D-$2114: the horizontal and vertical scroll.
    pub scroll: [u16; 2],
}

/// The registers that shape the picture, as written.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct Registers {
    /// $2100: forced blank and brightness.
    pub display: u8,
    /// $2101: sprite sizes and tile addresses.
    pub sprites: u8,
    /// $2105: the mode, BG3's priority and the tile sizes.
    pub background_mode: u8,
    /// $2106: the mosaic's size and layers.
    pub mosaic: u8,
    /// BG1 to BG4.
    pub backgrounds: [BackgroundRegisters; 4],
    /// $210B and $210C: a nibble of tile address for each background.
    pub tile_bases: [u8; 2],
    /// $211A-$2120, and Mode 7's copy of $210D and $210E.
    pub mode7: Mode7,
    /// $2123-$2125: a nibble for each background, the sprites and colour math.
    pub window_select: [u8; 3],
    /// $2126-$2129: the left and right edge of each window.
    pub window_edges: [u8; 4],
    /// $212A and $212B: how each layer combines the two windows.
    pub window_logic: [u8; 2],
    /// $212C and $212D: the layers of the main and sub screen.
    pub screen_layers: [u8; 2],
    /// $212E and $212F: the layers that windows hide on the main and sub screen.
    pub windowed_layers: [u8; 2],
    /// $2130: clipping, where math applies, its second operand and direct colour.
    pub math_select: u8,
    /// $2131: the operation and the layers that take part.
    pub math_control: u8,
    /// $2132: the fixed colour, as BGR555.
    pub fixed_colour: u16,
    /// $2133: interlace, overscan, pseudo hi-res and EXTBG.
    pub screen_mode: u8,
}

/// Bits per pixel of each background in modes 0 to 7.
const DEPTHS: [[u8; 4]; 8] =
    [[2, 2, 2, 2], [4, 4, 2, 0], [4, 4, 0, 0], [8, 4, 0, 0], [8, 2, 0, 0], [4, 2, 0, 0], [4, 0, 0, 0], [8, 0, 0, 0]];

/// The same as a bit for each background.
static BACKGROUNDS: [u8; 8] = [15, 7, 3, 3, 3, 3, 1, 1];

impl Registers {
    /// Whether the screen is forced black, which opens the memories to the CPU.
    #[inline(always)]
    pub fn forced_blank(&self) -> bool {
        self.display & 0x80 != 0
    }

    /// The background mode, 0 to 7.
    #[inline(always)]
    pub fn mode(&self) -> usize {
        usize::from(self.background_mode & 7)
    }

    /// Bits per pixel of background 0 to 3, or 0 if the mode lacks it. EXTBG is not counted.
    #[inline(always)]
    pub fn depth(&self, background: usize) -> u8 {
        DEPTHS[self.mode()][background]
    }

    /// The word address of a background's first tile.
    #[inline(always)]
    pub fn tile_base(&self, background: usize) -> u16 {
        u16::from(self.tile_bases[background / 2] >> (background % 2 * 4) & 7) << 12
    }

    /// Whether a background's tiles are 16 pixels square.
    #[inline(always)]
    pub fn large_tiles(&self, background: usize) -> bool {
        self.background_mode & 0x10 << background != 0
    }

    /// A bit for each background that exists in this mode.
    #[inline(always)]
    pub(crate) fn existing_backgrounds(&self) -> u8 {
        match self.mode() {
            7 if self.screen_mode & 0x40 != 0 => 3,
            mode => BACKGROUNDS[mode],
        }
    }

    /// Modes 5 and 6 fetch 16 half pixels for each column.
    #[inline(always)]
    pub(crate) fn hires_tiles(&self) -> bool {
        matches!(self.mode(), 5 | 6)
    }

    #[inline(always)]
    pub(crate) fn offset_per_tile(&self) -> bool {
        matches!(self.mode(), 2 | 4 | 6)
    }

    /// Whether the sub screen is shown, in the left half of each dot.
    #[inline(always)]
    pub(crate) fn hires(&self) -> bool {
        self.hires_tiles() || self.screen_mode & 8 != 0
    }

    #[inline(always)]
    pub(crate) fn direct_colour(&self) -> bool {
        self.math_select & 1 != 0 && self.depth(0) == 8
    }

    #[inline(always)]
    pub(crate) fn mosaic_size(&self) -> u8 {
        (self.mosaic >> 4) + 1
    }

    #[inline(always)]
    pub(crate) fn has_mosaic(&self, background: usize) -> bool {
        self.mosaic & 1 << background != 0
    }

    #[inline(always)]
    pub(crate) fn interlace(&self) -> bool {
        self.screen_mode & 1 != 0
    }

    #[inline(always)]
    pub(crate) fn sprite_interlace(&self) -> bool {
        self.screen_mode & 2 != 0
    }

    #[inline(always)]
    pub(crate) fn overscan(&self) -> bool {
        self.screen_mode & 4 != 0
    }
}
