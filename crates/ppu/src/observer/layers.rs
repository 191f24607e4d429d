//! A span's layers before they are stacked, for a tool that builds the picture again in its own way.

use fearless_simd::Fallback;

use super::Span;
use crate::bits::Bits;
use crate::layer::{Layer, SPRITES};
use crate::mode7::Mode7;
use crate::screen::{colour_regions, window};

/// A set of the 256 dots of a line.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Dots(Bits);

impl Dots {
    /// Whether the dot at `x` is in the set.
    #[inline]
    pub fn has(&self, x: usize) -> bool {
        self.0.get(x)
    }
}

/// One background, after its mosaic. Only the span's dots mean anything.
#[derive(Clone, Debug)]
pub struct LayerLine {
    /// Each opaque dot's CGRAM index.
    pub indices: [u8; 256],
    /// The dots that the background covers.
    pub opaque: Dots,
    /// The opaque dots that have the higher priority.
    pub high: Dots,
    /// The palette bits of a 256-colour background, which direct colour uses.
    pub palette: [Dots; 3],
}

/// One row of a tile, as it lies on the line.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Strip {
    /// Its leftmost dot, which may be off the screen.
    pub x: i16,
    /// The VRAM word address of the row.
    pub row_address: u16,
    /// Bit 0 for a tile flipped left to right, and bit 1 for one upside down.
    pub flips: u8,
    /// The CGRAM index of the tile's colour 0.
    pub palette: u8,
    /// 0 or 1 for a background, and 0 to 3 for a sprite.
    pub priority: u8,
}

/// Turns bit `n` of a byte into bit 0 of byte `n`.
fn spread(bits: u8) -> u64 {
    (((u64::from(bits) * 0x0101_0101_0101_0101) & 0x8040_2010_0804_0201) + 0x7F7F_7F7F_7F7F_7F7F) >> 7
        & 0x0101_0101_0101_0101
}

impl Span<'_> {
    /// Whether each dot is two half pixels, or the frame is one of two fields.
    pub fn is_hires_or_interlaced(&self) -> bool {
        self.state.registers.hires() || self.state.beam.interlace
    }

    /// Whether BG1's pixels are colours, and not indices.
    pub fn has_direct_colour(&self) -> bool {
        self.state.registers.direct_colour()
    }

    /// Whether a mosaic changes background 0 to 3.
    pub fn is_pixelated(&self, background: usize) -> bool {
        let (registers, mosaic) = (&self.state.registers, &self.state.mosaic);
        registers.has_mosaic(background)
            && !(mosaic.is_invisible(registers.mosaic_size()) && mosaic.top_line() == self.line())
    }

    /// The registers of Mode 7 as the span uses them, and the line to give to [`Mode7::walk`].
    pub fn mode7(&self) -> (Mode7, u16) {
        self.state.mode7_line()
    }

    /// Where background 0 to 3, or 4 for the sprites, may show on the main and on the sub screen. `None` if it is on
    /// neither, or the mode lacks it.
    pub fn shown(&self, layer: usize) -> Option<[Dots; 2]> {
        let registers = &self.state.registers;
        let [main, sub] = registers.screen_layers;
        if ((registers.existing_backgrounds() | 1 << SPRITES) & (main | sub)) >> layer & 1 == 0 {
            return None;
        }
        let outside = Bits::of(!window(Fallback::new(), registers, layer));
        let bit = |layers: u8| layers >> layer & 1 != 0;
        Some([0, 1].map(|screen| {
            match (bit(registers.screen_layers[screen]), bit(registers.windowed_layers[screen])) {
                (false, _) => Dots::default(),
                (true, false) => Dots(Bits([u64::MAX; 4])),
                (true, true) => Dots(outside),
            }
        }))
    }

    /// Where the main screen is clipped to black, and where colour math is prevented.
    pub fn colour_regions(&self) -> [Dots; 2] {
        colour_regions(Fallback::new(), &self.state.registers).map(|plane| Dots(Bits::of(plane)))
    }

    /// Background 0 to 3, unless it is known to be hidden or empty. In modes 5 and 6, the main screen's half pixels.
    pub fn background(&self, background: usize) -> Option<LayerLine> {
        let planes = &self.layers[background].0;
        (self.drawn >> background & 1 != 0).then(|| {
            let mut indices = [0; 256];
            for (column, eight) in indices.as_chunks_mut().0.iter_mut().enumerate() {
                let part = |plane: usize| spread((planes[plane].0[column / 8] >> (column % 8 * 8)) as u8) << plane;
                *eight = (0..8).fold(0, |indices, plane| indices | part(plane)).to_le_bytes();
            }
            let palette = [0, 1, 2].map(|bit| Dots(planes[Layer::PALETTE + bit]));
            LayerLine { indices, opaque: Dots(planes[Layer::OPAQUE]), high: Dots(planes[Layer::HIGH]), palette }
        })
    }

    /// The tiles that the span crosses, of a background that is [shown](Self::shown) in modes 0 to 4.
    pub fn background_strips(&self, background: usize) -> impl Iterator<Item = Strip> {
        let (registers, fetched) = (&self.state.registers, &self.state.pipeline.fetched);
        let fine = usize::from(registers.backgrounds[background].scroll[0] & 7);
        let block = if registers.mode() == 0 { 32 * background as u16 } else { 0 };
        let depth = registers.depth(background);
        ((self.pixels.start + fine) / 8..(self.pixels.end + fine).div_ceil(8)).map(move |column| {
            let entry = fetched.entries[background].words()[column];
            Strip {
                x: 8 * column as i16 - fine as i16,
                row_address: fetched.addresses[background].words()[column],
                flips: (entry >> 14) as u8,
                palette: (block + ((entry >> 10 & 7) << depth)) as u8,
                priority: (entry >> 13 & 1) as u8,
            }
        })
    }

    /// The sprites' tiles on the whole line, from front to back, each with its pixels from left to right.
    pub fn sprite_strips(&self) -> impl Iterator<Item = (Strip, [u8; 8])> {
        self.state.sprites.shown_on(self.line()).iter().rev().map(|sliver| {
            let strip = Strip {
                x: sliver.x,
                row_address: sliver.address,
                flips: sliver.attributes >> 6,
                palette: 128 + 16 * (sliver.attributes >> 1 & 7),
                priority: sliver.attributes >> 4 & 3,
            };
            let pixels = (0..4).fold(0, |pixels, plane| pixels | spread(sliver.planes[plane]) << plane);
            (strip, if strip.flips & 1 == 0 { pixels.to_be_bytes() } else { pixels.to_le_bytes() })
        })
    }
}
