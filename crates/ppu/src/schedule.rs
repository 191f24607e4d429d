//! Catching up: which stage runs how far.

use std::ops::Range;

use fearless_simd::{Simd, dispatch};

use crate::background::{FETCH_DOTS, Fetched};
use crate::bits::apart;
use crate::observer::Watcher;
use crate::output::LastPixel;
use crate::state::LAST_VBLANK_START;
use crate::{Position, Ppu};

pub(crate) const LINE_DOTS: u16 = 341;
/// Two columns are read before the first pixel (ref-docs/ppu.md has the evidence).
const FIRST_FETCH_DOT: u16 = 6;
const FIRST_PIXEL_DOT: u16 = 22;

/// A set of stages. Earlier lines are always finished by all of them.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) struct Stages(u8);

impl Stages {
    pub const NONE: Self = Self(0);
    /// Sprite evaluation and sprite fetch.
    pub const SPRITES: Self = Self(1);
    pub const FETCH: Self = Self(2);
    pub const OUTPUT: Self = Self(4);
    pub const PICTURE: Self = Self(Self::FETCH.0 | Self::OUTPUT.0);
    pub const ALL: Self = Self(Self::SPRITES.0 | Self::PICTURE.0);

    #[inline(always)]
    fn any(self, other: Self) -> bool {
        self.0 & other.0 != 0
    }
}

/// How many dots of the line have begun.
#[inline(always)]
fn dots_begun(at: Position) -> u16 {
    (at.dot() + 1).min(LINE_DOTS)
}

impl Ppu {
    /// Runs `stages` up to `at`. A position that has been passed does nothing.
    #[inline(always)]
    pub(crate) fn sync(&mut self, at: Position, stages: Stages, watcher: Watcher<'_>) {
        let beam = &self.state.beam;
        let in_hblank = at.line == beam.line && beam.pixels == 256 && !stages.any(Stages::SPRITES);
        if !(beam.vblank || in_hblank) {
            self.catch_up(at, stages, watcher);
        }
    }

    #[inline(never)]
    fn catch_up(&mut self, at: Position, stages: Stages, watcher: Watcher<'_>) {
        dispatch!(self.level, simd => self.run_lines(simd, at, stages, watcher));
    }

    #[inline(always)]
    fn run_lines<S: Simd>(&mut self, simd: S, at: Position, stages: Stages, mut watcher: Watcher<'_>) {
        while self.state.beam.line <= at.line.min(LAST_VBLANK_START - 1) {
            let line = self.state.beam.line;
            let whole = line < at.line;
            let (dots, stages) = if whole { (LINE_DOTS, Stages::ALL) } else { (dots_begun(at), stages) };
            if stages.any(Stages::SPRITES) {
                self.state.run_sprites(simd, dots, &mut self.sprite_table);
            }
            if stages.any(Stages::PICTURE) && self.state.beam.pixels < 256 {
                self.run_picture(simd, dots, stages, &mut watcher);
            }
            if !whole {
                break;
            }
            self.state.start_line(line + 1);
        }
    }

    #[inline(always)]
    fn run_picture<S: Simd>(&mut self, simd: S, dots: u16, stages: Stages, watcher: &mut Watcher<'_>) {
        let beam = self.state.beam;
        let pixels = dots.saturating_sub(FIRST_PIXEL_DOT).min(256);
        let ends_line = pixels == 256;
        let shows = pixels > beam.pixels && (ends_line || stages.any(Stages::OUTPUT));
        if !shows && !stages.any(Stages::FETCH) {
            return;
        }
        // Until the line ends, a write may still turn any layer on.
        let [main, sub] = self.state.registers.screen_layers;
        let layers = if ends_line { main | sub } else { 0x1F };
        let fetch_dots = dots.saturating_sub(FIRST_FETCH_DOT).min(FETCH_DOTS).max(beam.fetch_dots);
        let mut holds_words = beam.fetch_dots > 0;
        if self.drawing || !ends_line {
            let may_use_cache = ends_line && !holds_words && watcher.is_none();
            holds_words |= self.fetch(simd, beam.fetch_dots..fetch_dots, layers, may_use_cache);
            if shows {
                // A mosaic holds its pixel on, and so needs even a hidden layer.
                let wanted = layers & (main | sub | self.state.registers.mosaic & 0x0F);
                self.show(simd, usize::from(beam.pixels)..usize::from(pixels), wanted, watcher);
            }
        }
        self.state.beam.fetch_dots = fetch_dots;
        if shows {
            self.state.beam.pixels = pixels;
        }
        if ends_line {
            let pipeline = &mut self.state.pipeline;
            (pipeline.mode7_scroll, pipeline.last) = ([0; 2], LastPixel::default());
            if holds_words {
                pipeline.fetched = Fetched::EMPTY;
            }
            self.state.mosaic.end_line();
        }
    }

    /// Fetches the backgrounds among `layers` over `dots`, and says whether that left any words in the state.
    #[inline(always)]
    fn fetch<S: Simd>(&mut self, simd: S, dots: Range<u16>, layers: u8, may_use_cache: bool) -> bool {
        let (state, scratch) = (&mut self.state, &mut *self.scratch);
        scratch.cached = 0;
        if dots.is_empty() || state.registers.mode() == 7 || state.registers.forced_blank() {
            return false;
        }
        let mut backgrounds = layers & state.registers.existing_backgrounds();
        if may_use_cache && !state.registers.offset_per_tile() {
            for (background, row) in scratch.tile_rows.iter_mut().enumerate() {
                if backgrounds >> background & 1 != 0 && row.prepare(simd, state, background) {
                    scratch.cached |= 1 << background;
                }
            }
            backgrounds ^= scratch.cached;
        }
        if backgrounds != 0 {
            apart!(simd, state.fetch_backgrounds(dots, backgrounds));
        }
        backgrounds != 0
    }
}
