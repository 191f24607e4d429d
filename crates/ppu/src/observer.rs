//! What tools can see of the picture while it is drawn.

mod layers;

use std::ops::Range;

pub use layers::{Dots, LayerLine, Strip};

use crate::layer::{Layer, SPRITES};
use crate::mode7::Mode7;
use crate::screen::{MAIN, SUB, Screen};
use crate::state::{PpuState, vram_word};

/// Watches the picture being drawn. It is not called under forced blank, nor while drawing is off.
pub trait Observer {
    /// The methods below are called only if this is true.
    const WATCHES_PIXELS: bool = false;

    /// A stretch of a line has been drawn. Where the stretches are cut means nothing.
    fn span(&mut self, _span: &Span<'_>) {}

    /// A line starts in Mode 7, with these registers.
    fn mode7_line(&mut self, _line: u16, _registers: &Mode7) {}
}

impl Observer for () {}

/// An [`Observer`] behind a pointer, so that the renderer is compiled only once.
pub(crate) trait Watch {
    fn watch(&mut self, span: &Span<'_>);
}

impl<O: Observer> Watch for O {
    fn watch(&mut self, span: &Span<'_>) {
        if span.pixels.start == 0 && span.state.registers.mode() == 7 {
            self.mode7_line(span.line(), &span.state.mode7_line().0);
        }
        self.span(span);
    }
}

pub(crate) type Watcher<'a> = Option<&'a mut dyn Watch>;

#[inline(always)]
pub(crate) fn watcher<O: Observer>(observer: &mut O) -> Watcher<'_> {
    if O::WATCHES_PIXELS { Some(observer) } else { None }
}

/// What a pixel shows. Addresses count VRAM words. Under a mosaic they are those of the pixel's own place.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Source {
    /// No layer covers the pixel.
    Backdrop,
    /// A tile of modes 0 to 6.
    Background {
        /// 0 to 3 for BG1 to BG4.
        layer: u8,
        /// The tile map's entry.
        entry: u16,
        /// The address of the tile's row. In modes 5 and 6, that of the left tile of the two.
        row_address: u16,
        /// Dots from the tile's left edge on screen.
        offset: u8,
    },
    /// The map of Mode 7.
    Mode7 {
        /// 0 for BG1, 1 for EXTBG.
        layer: u8,
        /// The tile's number.
        tile: u8,
        /// X and Y in the map, before wrapping.
        position: [i32; 2],
    },
    /// A sprite.
    Sprite {
        /// Its place in OAM.
        number: u8,
        /// Its flips, priority and palette: byte 3 of its entry.
        attributes: u8,
        /// The address of the tile's row.
        row_address: u16,
        /// Dots from the tile's left edge on screen.
        offset: u8,
    },
}

/// A stretch of a line that has just been drawn.
pub struct Span<'a> {
    pub(crate) state: &'a PpuState,
    pub(crate) screens: &'a [Screen; 2],
    pub(crate) has_sub: bool,
    pub(crate) layers: &'a [Layer],
    /// A bit for each of `layers` that was filled in.
    pub(crate) drawn: u8,
    pub(crate) pixels: Range<usize>,
}

impl Span<'_> {
    /// The V counter. Line 1 is the top row of the picture.
    pub fn line(&self) -> u16 {
        self.state.beam.line
    }

    /// The dots covered, out of 256.
    pub fn pixels(&self) -> Range<usize> {
        self.pixels.clone()
    }

    /// The memories and registers that the span was drawn with.
    pub fn state(&self) -> &PpuState {
        self.state
    }

    /// What the main screen shows at `x`, and its colour index. `None` outside the span.
    pub fn main(&self, x: usize) -> Option<(Source, u8)> {
        self.source(MAIN, x)
    }

    /// The same for the sub screen. Also `None` if the sub screen plays no part in the span.
    pub fn sub(&self, x: usize) -> Option<(Source, u8)> {
        self.source(SUB, x).filter(|_| self.has_sub)
    }

    fn source(&self, screen: usize, x: usize) -> Option<(Source, u8)> {
        let (state, screen) = (self.state, &self.screens[screen]);
        let layer = screen.won.iter().position(|won| won.get(x)).filter(|_| self.pixels.contains(&x))?;
        let source = match layer {
            SPRITES => state.sprites.shown_on(self.line()).iter().rev().find_map(|sliver| {
                let offset = u8::try_from(x as i16 - sliver.x).ok().filter(|&offset| offset < 8)?;
                let (number, attributes, row_address) = (sliver.sprite, sliver.attributes, sliver.address);
                sliver.covers(offset).then_some(Source::Sprite { number, attributes, row_address, offset })
            })?,
            0..SPRITES if state.registers.mode() == 7 => {
                let (mode7, line) = state.mode7_line();
                let (start, step) = mode7.walk(line);
                let position @ [across, down] = [0, 1].map(|axis| (start[axis] + x as i32 * step[axis]) >> 8);
                let filled = mode7.select >> 6 == 3 && (across | down) >> 10 != 0;
                let entry = vram_word(&state.vram, ((down >> 3 & 127) << 7 | across >> 3 & 127) as u16);
                Source::Mode7 { layer: layer as u8, tile: if filled { 0 } else { entry as u8 }, position }
            }
            0..SPRITES => {
                let dot = x + usize::from(state.registers.backgrounds[layer].scroll[0] & 7);
                let fetched = &state.pipeline.fetched;
                let entry = fetched.entries[layer].words()[dot / 8];
                let row_address = fetched.addresses[layer].words()[dot / 8];
                Source::Background { layer: layer as u8, entry, row_address, offset: dot as u8 % 8 }
            }
            _ => Source::Backdrop,
        };
        Some((source, screen.index_at(x)))
    }
}
