//! The output stage: from layers to the pixels of one span.

use std::ops::Range;

use fearless_simd::{Simd, prelude::*, u16x32};
use serde::{Deserialize, Serialize};

use crate::Ppu;
use crate::bits::{Bits, any, apart, filled};
use crate::colour::{Colours, Decisions, Mixer, Palette, apply_direct};
use crate::layer::{Layer, SPRITES};
use crate::observer::{Span, Watcher};
use crate::registers::Registers;
use crate::screen::{BACKDROP, MAIN, SUB, Screen, colour_regions};
use crate::state::PpuState;
use crate::tile_rows::TileRow;

/// What the last pixel shown leaves behind.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub(crate) struct LastPixel {
    /// The CGRAM entry last looked up, which is where the CPU's accesses land.
    pub index: u8,
    /// The main screen's colour before math. In hi-res, the next half pixel is mixed with it.
    colour: u16,
    decided: Decisions<bool>,
}

/// Working memory. Only the rows of tiles outlive a span.
#[derive(Clone, Default)]
pub(crate) struct Scratch {
    /// The five layers, then the even half pixels of BG1 and BG2 in modes 5 and 6.
    layers: [Layer; 7],
    pub tile_rows: [TileRow; 4],
    /// A bit for each background that this span takes from `tile_rows` and not from the fetch.
    pub cached: u8,
    screens: [Screen; 2],
    colours: [Colours; 2],
    /// The sub screen as hi-res shows it.
    halves: Colours,
    decided: Decisions<Bits>,
}

const EVEN_HALVES: usize = 5;

impl Ppu {
    /// Shows `span` of the present line. Only the layers in `wanted` can matter.
    #[inline(always)]
    pub(crate) fn show<S: Simd>(&mut self, simd: S, span: Range<usize>, wanted: u8, watcher: &mut Watcher<'_>) {
        let (state, scratch) = (&mut self.state, &mut *self.scratch);
        if span.start == 0 {
            state.pipeline.mode7_scroll = state.registers.mode7.scroll;
        }
        let blank = state.registers.forced_blank();
        let hires = !blank && state.registers.hires();
        if blank {
            state.pipeline.last = LastPixel::default();
            scratch.colours[MAIN] = Colours::default();
        } else {
            let present = scratch.draw_layers(simd, state, &span, wanted);
            let has_sub = scratch.colour_screens(simd, &state.registers, &self.palette, &span, present);
            let before = state.pipeline.last;
            if span.end < 256 {
                state.pipeline.last = scratch.last_pixel(&state.registers, span.end - 1);
            }
            if self.drawing {
                if hires {
                    apart!(simd, scratch.mix_sub_screen(simd, &state.registers, &span, before));
                }
                let decided = &scratch.decided;
                if state.registers.display != 15 || any(decided.clip.load(simd) | decided.math.load(simd)) {
                    apart!(simd, scratch.mix_main_screen(simd, &state.registers, &span));
                }
                if let Some(watcher) = watcher {
                    let Scratch { screens, layers, .. } = &*scratch;
                    let (drawn, pixels) = (present[MAIN], span.clone());
                    watcher.watch(&Span { state, screens, has_sub, layers, drawn, pixels });
                }
            }
        }
        if span.end < 256 {
            state.mosaic.advance(span.len(), state.registers.mosaic_size());
        }
        if self.drawing {
            self.picture.put(simd, &state.beam, span, &scratch.colours[MAIN], hires.then_some(&scratch.halves));
        }
    }
}

/// The groups of 32 pixels that a span touches.
#[inline(always)]
fn groups(span: &Range<usize>) -> Range<usize> {
    span.start / 32..span.end.div_ceil(32).min(8)
}

impl Scratch {
    pub fn forget_tiles(&mut self) {
        self.tile_rows.iter_mut().for_each(TileRow::forget);
    }

    /// Fills in the `wanted` layers. Returns, for each screen, a bit for each layer that may have an opaque pixel.
    #[inline(always)]
    fn draw_layers<S: Simd>(&mut self, simd: S, state: &mut PpuState, span: &Range<usize>, wanted: u8) -> [u8; 2] {
        let backgrounds = wanted & state.registers.existing_backgrounds();
        let hires = state.registers.hires_tiles();
        // A bit for each of `self.layers`.
        let mut drawn = 0;
        if state.registers.mode() != 7 {
            let mut remaining = if hires { backgrounds | backgrounds << EVEN_HALVES } else { backgrounds };
            while remaining != 0 {
                let index = remaining.trailing_zeros() as usize;
                remaining &= remaining - 1;
                let background = index % EVEN_HALVES % 4;
                let words = if self.cached >> background & 1 != 0 {
                    if self.tile_rows[background].empty {
                        self.layers[index].0[Layer::OPAQUE] = Bits::default();
                        continue;
                    }
                    self.tile_rows[background].line()
                } else {
                    state.pipeline.fetched.line(state.registers.mode(), background)
                };
                let odd = index < EVEN_HALVES;
                drawn |= u8::from(self.layers[index].decode(simd, &state.registers, background, words, odd)) << index;
            }
        } else if backgrounds != 0 {
            let [first, second, ..] = &mut self.layers;
            apart!(simd, state.draw_mode7(simd, span, [first, second]));
            drawn = backgrounds;
        }
        let pixelated = backgrounds & state.registers.mosaic;
        if pixelated != 0 && (hires || span.end < 256 || !state.mosaic.is_invisible(state.registers.mosaic_size())) {
            apart!(simd, self.apply_mosaic(simd, state, span, pixelated));
            drawn |= if hires { pixelated | pixelated << EVEN_HALVES } else { pixelated };
        }
        let slivers = state.sprites.shown_on(state.beam.line);
        if wanted >> SPRITES & 1 != 0 && !slivers.is_empty() {
            apart!(simd, self.layers[SPRITES].draw_slivers(simd, slivers, span));
            drawn |= 1 << SPRITES;
        }
        [drawn, if hires { drawn & 1 << SPRITES | drawn >> EVEN_HALVES } else { drawn }]
    }

    /// In modes 5 and 6 a block, even of size 1, repeats its first half pixel on both screens.
    #[inline(always)]
    fn apply_mosaic<S: Simd>(&mut self, simd: S, state: &mut PpuState, span: &Range<usize>, backgrounds: u8) {
        let registers = &state.registers;
        for background in (0..4).filter(|background| backgrounds >> background & 1 != 0) {
            let source = if registers.hires_tiles() { background + EVEN_HALVES } else { background };
            let planes = if registers.depth(background) == 8 { Layer::PALETTE + 3 } else { Layer::HIGH + 1 };
            state.mosaic.apply(simd, (background, &mut self.layers[source]), planes, span, registers.mosaic_size());
            if source != background {
                self.layers[background] = self.layers[source];
            }
        }
    }

    /// Finds each screen's colours and what math to do on them. Says whether the sub screen was needed.
    #[inline(always)]
    fn colour_screens<S: Simd>(
        &mut self,
        simd: S,
        registers: &Registers,
        palette: &Palette,
        span: &Range<usize>,
        present: [u8; 2],
    ) -> bool {
        let none = filled(simd, false);
        let halves = filled(simd, registers.math_control & 0x40 != 0);
        let takes_sub = registers.math_select & 2 != 0;
        let mut math = none;
        let mut screen = MAIN;
        loop {
            let [bg1, bg2, bg3, bg4, sprites, even1, even2] = &self.layers;
            let [bg1, bg2] = if screen == SUB && registers.hires_tiles() { [even1, even2] } else { [bg1, bg2] };
            let composed = &mut self.screens[screen];
            composed.compose(simd, registers, screen, [bg1, bg2, bg3, bg4, sprites], present[screen]);
            palette.look_up(simd, composed, span, &mut self.colours[screen]);
            if registers.direct_colour() {
                apart!(simd, apply_direct(simd, bg1, composed, groups(span), &mut self.colours[screen]));
            }
            if screen == SUB {
                if takes_sub {
                    // Where the sub screen is empty the fixed colour stands in, and the result is not halved.
                    let covered = math & !composed.won[BACKDROP].load(simd);
                    self.decided.other_screen = Bits::of(covered);
                    self.decided.halve = Bits::of(covered & halves & !self.decided.clip.load(simd));
                }
                return true;
            }
            let [clip, prevented] = colour_regions(simd, registers);
            math = composed.math_pixels(simd, registers) & !prevented;
            let halve = if takes_sub { none } else { math & halves & !clip };
            self.decided = Decisions {
                clip: Bits::of(clip),
                math: Bits::of(math),
                other_screen: Bits::default(),
                halve: Bits::of(halve),
            };
            let mixes_sub = takes_sub && present[SUB] & registers.screen_layers[SUB] != 0 && any(math);
            if !(mixes_sub || registers.hires() || registers.direct_colour() && span.end < 256) {
                return false;
            }
            screen = SUB;
        }
    }

    /// Each dot looks up the sub screen's colour and then the main screen's. Direct colour needs no look-up.
    fn last_pixel(&self, registers: &Registers, x: usize) -> LastPixel {
        let looked_up = self.screens.iter().find(|screen| !(registers.direct_colour() && screen.won[0].get(x)));
        LastPixel {
            index: looked_up.map_or(0, |screen| screen.index_at(x)),
            colour: self.colours[MAIN].0[x],
            decided: self.decided.map(|bits| bits.get(x)),
        }
    }

    #[inline(always)]
    fn mix_main_screen<S: Simd>(&mut self, simd: S, registers: &Registers, span: &Range<usize>) {
        let mixer = Mixer::new(registers);
        let [main, sub] = &mut self.colours;
        for group in groups(span) {
            let decided = self.decided.map(|bits| bits.group(group));
            main.set_group(group, mixer.mix(simd, main.group(simd, group), sub.group(simd, group), decided));
        }
    }

    /// A half pixel of the sub screen is treated like the main screen's pixel to its left, and mixed with that.
    #[inline(always)]
    fn mix_sub_screen<S: Simd>(&mut self, simd: S, registers: &Registers, span: &Range<usize>, mut before: LastPixel) {
        let mixer = Mixer::new(registers);
        if span.start == 0 {
            before.decided.clip = self.decided.clip.get(0);
        }
        let [main, sub] = &self.colours;
        let mut left = [0; 257];
        left[1..].copy_from_slice(&main.0);
        left[span.start] = before.colour;
        for group in groups(span) {
            let first = if group == span.start / 32 { 1 << (span.start % 32) } else { 0 };
            let decided = self.decided.zip(&before.decided, |bits, &carried| {
                let shifted = bits.group(group) << 1 | bits.group(group + 7) >> 31;
                if carried { shifted | first } else { shifted & !first }
            });
            let left = u16x32::from_slice(simd, &left[32 * group..][..32]);
            self.halves.set_group(group, mixer.mix(simd, sub.group(simd, group), left, decided));
        }
    }
}
