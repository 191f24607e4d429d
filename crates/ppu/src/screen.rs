//! Windows and priority: which layer each pixel of the main or sub screen comes from.

use fearless_simd::Simd;

use crate::bits::{Bits, Plane, between, filled};
use crate::layer::{Layer, SPRITES};
use crate::registers::Registers;

pub(crate) const MAIN: usize = 0;
pub(crate) const SUB: usize = 1;
/// Follows the layers in $2131.
pub(crate) const BACKDROP: usize = 5;
/// Follows the layers in the window registers.
const COLOUR_WINDOW: usize = 5;

/// One line of the main or sub screen.
#[derive(Clone, Default)]
pub(crate) struct Screen {
    /// The planes of the CGRAM index.
    pub index: [Bits; 8],
    /// Where each layer, and then the backdrop, is in front.
    pub won: [Bits; 6],
}

/// The pixels inside a layer's window.
#[inline(always)]
pub(crate) fn window<S: Simd>(simd: S, registers: &Registers, layer: usize) -> Plane<S> {
    let select = registers.window_select[layer / 2] >> (layer % 2 * 4);
    if select & 0b1010 == 0 {
        return filled(simd, false);
    }
    let [left, right, second_left, second_right] = registers.window_edges;
    let first = between(simd, left.into(), usize::from(right) + 1) ^ filled(simd, select & 1 != 0);
    let second = between(simd, second_left.into(), usize::from(second_right) + 1) ^ filled(simd, select & 4 != 0);
    match (select & 0b1010, registers.window_logic[layer / 4] >> (layer % 4 * 2) & 3) {
        (0b0010, _) => first,
        (0b1000, _) => second,
        (_, 0) => first | second,
        (_, 1) => first & second,
        (_, 2) => first ^ second,
        _ => !(first ^ second),
    }
}

/// Where $2130 clips the main screen to black, and where it prevents colour math.
#[inline(always)]
pub(crate) fn colour_regions<S: Simd>(simd: S, registers: &Registers) -> [Plane<S>; 2] {
    let select = registers.math_select;
    if select >> 4 == 0 {
        return [filled(simd, false); 2];
    }
    let inside = window(simd, registers, COLOUR_WINDOW);
    [
        inside & filled(simd, select & 0x80 != 0) | !inside & filled(simd, select & 0x40 != 0),
        inside & filled(simd, select & 0x20 != 0) | !inside & filled(simd, select & 0x10 != 0),
    ]
}

impl Screen {
    /// Stacks up the `layers` that have a bit in `present` and belong on this `screen`.
    #[inline(always)]
    pub fn compose<S: Simd>(
        &mut self,
        simd: S,
        registers: &Registers,
        screen: usize,
        layers: [&Layer; 5],
        present: u8,
    ) {
        let none = filled(simd, false);
        let shown = present & registers.screen_layers[screen] & 0x1F;
        let mut visible = [none; 5];
        for (index, layer) in layers.iter().enumerate() {
            if shown >> index & 1 != 0 {
                visible[index] = layer.get(simd, Layer::OPAQUE);
                if registers.windowed_layers[screen] >> index & 1 != 0 {
                    visible[index] &= !window(simd, registers, index);
                }
            }
        }

        let mut free = !none;
        let mut won = [none; 5];
        let odd = layers[SPRITES].get(simd, Layer::ODD);
        // Going from front to back, a layer's lower priority needs no test: its higher pixels are taken by then.
        macro_rules! claim {
            ($($layer:literal $(if $plane:expr)?),*) => {$(
                let taken = visible[$layer] & free $(& $plane)?;
                won[$layer] |= taken;
                free ^= taken;
            )*};
        }
        let [high1, high2, high3, high4, high] = [
            layers[0].get(simd, Layer::HIGH),
            layers[1].get(simd, Layer::HIGH),
            layers[2].get(simd, Layer::HIGH),
            layers[3].get(simd, Layer::HIGH),
            layers[SPRITES].get(simd, Layer::HIGH),
        ];
        if registers.mode() < 2 {
            if registers.background_mode & 0x0F == 9 {
                claim!(2 if high3);
            }
            claim!(4 if high & odd, 0 if high1, 1 if high2, 4 if high, 0, 1);
            claim!(4 if odd, 2 if high3, 3 if high4, 4, 2, 3);
        } else {
            claim!(4 if high & odd, 0 if high1, 4 if high, 1 if high2, 4 if odd, 0, 4, 1);
        }

        let mut index = [none; 8];
        for (number, layer) in layers.iter().enumerate() {
            self.won[number] = Bits::of(won[number]);
            if shown >> number & 1 != 0 {
                for (plane, bits) in index.iter_mut().enumerate() {
                    *bits |= layer.get(simd, plane) & won[number];
                }
            }
        }
        self.won[BACKDROP] = Bits::of(free);
        for (stored, plane) in self.index.iter_mut().zip(index) {
            *stored = Bits::of(plane);
        }
    }

    /// The pixels that $2131 lets take part in colour math. Sprites with palettes 0 to 3 never do.
    #[inline(always)]
    pub fn math_pixels<S: Simd>(&self, simd: S, registers: &Registers) -> Plane<S> {
        let mut pixels = filled(simd, false);
        for (layer, won) in self.won.iter().enumerate() {
            if registers.math_control >> layer & 1 != 0 {
                pixels |= if layer == SPRITES { won.load(simd) & self.index[6].load(simd) } else { won.load(simd) };
            }
        }
        pixels
    }

    pub fn index_at(&self, x: usize) -> u8 {
        self.index.iter().rev().fold(0, |index, plane| index << 1 | u8::from(plane.get(x)))
    }
}
