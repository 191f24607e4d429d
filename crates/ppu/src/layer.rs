//! One layer of one line as bit planes, and how fetched tile words become one.

use fearless_simd::{Simd, prelude::*, u8x32, u16x16};

use crate::background::{Columns, first_tile_word};
use crate::bits::{Bits, IN_LINE_ORDER, Plane, any, filled};
use crate::state::PpuState;

/// The layers are BG1 to BG4, then this.
pub(crate) const SPRITES: usize = 4;

/// The planes of a layer. Where it is not opaque, the others may hold anything.
#[derive(Clone, Copy, Default)]
pub(crate) struct Layer(pub [Bits; 13]);

impl Layer {
    /// Planes 0 to 7 are the CGRAM index.
    pub const OPAQUE: usize = 8;
    /// A background's priority bit, or the upper one of a sprite.
    pub const HIGH: usize = 9;
    /// The lower priority bit of a sprite.
    pub const ODD: usize = 10;
    /// The three palette bits of a 256-colour background, for direct colour.
    pub const PALETTE: usize = 10;

    #[inline(always)]
    pub fn get<S: Simd>(&self, simd: S, plane: usize) -> Plane<S> {
        self.0[plane].load(simd)
    }

    #[inline(always)]
    pub fn set<S: Simd>(&mut self, plane: usize, value: Plane<S>) {
        self.0[plane] = Bits::of(value);
    }
}

/// A byte for each of the 33 columns.
#[derive(Clone, Copy)]
struct ByColumn<S: Simd> {
    first: u8x32<S>,
    last: u8,
}

impl<S: Simd> ByColumn<S> {
    /// The low and the high bytes of a word for each column.
    #[inline(always)]
    fn split(simd: S, columns: &Columns) -> [Self; 2] {
        let words = columns.words();
        let left = u16x16::from_slice(simd, &words[..16]).to_bytes();
        let (low, high) = left.deinterleave(u16x16::from_slice(simd, &words[16..32]).to_bytes());
        let [last_low, last_high] = words[32].to_le_bytes();
        [Self { first: low, last: last_low }, Self { first: high, last: last_high }]
    }

    /// All ones in the columns that have `bit` set.
    #[inline(always)]
    fn spread(self, simd: S, bit: u8) -> Self {
        let first = (self.first & bit).simd_eq(bit).select(u8x32::splat(simd, 0xFF), u8x32::splat(simd, 0));
        Self { first, last: if self.last & bit == 0 { 0 } else { 0xFF } }
    }

    /// Puts tile bytes in line order, given the high bytes of their map entries.
    #[inline(always)]
    fn flipped(self, attributes: Self) -> Self {
        let first = (attributes.first & 0x40).simd_eq(0x40).select(self.first, self.first.reverse_bits());
        Self { first, last: IN_LINE_ORDER[usize::from(attributes.last >> 6 & 1)][usize::from(self.last)] }
    }

    /// Every other one of the 16 half pixels in `self` and `right`, starting with number `odd`.
    #[inline(always)]
    fn alternate(self, right: Self, odd: u32) -> Self {
        macro_rules! pack {
            ($left:expr, $right:expr) => {{
                let nibbles = [$left, $right].map(
                    #[inline(always)]
                    |half| {
                        let spaced = half >> odd & 0x55;
                        let pairs = (spaced | spaced >> 1) & 0x33;
                        (pairs | pairs >> 2) & 0x0F
                    },
                );
                nibbles[0] | nibbles[1] << 4
            }};
        }
        Self { first: pack!(self.first, right.first), last: pack!(self.last, right.last) }
    }

    /// The 256 pixels that start `fine` pixels into the first column.
    #[inline(always)]
    fn scrolled(self, simd: S, fine: u32) -> Plane<S> {
        let next: Plane<S> = self.first.slide::<1>(u8x32::splat(simd, self.last)).bitcast();
        self.first.bitcast::<Plane<S>>() >> fine | next << (8 - fine)
    }
}

impl PpuState {
    /// Turns a background's fetched words into `layer`, and says whether any pixel is opaque. In modes 5 and 6,
    /// `odd` picks the half pixels: the odd ones belong to the main screen.
    #[inline(always)]
    pub(crate) fn decode_background<S: Simd>(&self, simd: S, background: usize, odd: bool, layer: &mut Layer) -> bool {
        let (registers, fetched) = (&self.registers, &self.pipeline.fetched);
        let fine = u32::from(registers.backgrounds[background].scroll[0] & 7);
        let depth = usize::from(registers.depth(background)).min(8);
        let tiles = &fetched.tiles[first_tile_word(registers.mode(), background)..];
        let [_, attributes] = ByColumn::split(simd, &fetched.entries[background]);

        let mut opaque = filled(simd, false);
        for word in 0..depth / 2 {
            let [low, high] = ByColumn::split(simd, &tiles[word]);
            let (mut low, mut high) = (low.flipped(attributes), high.flipped(attributes));
            if registers.hires_tiles() {
                let [right_low, right_high] = ByColumn::split(simd, &tiles[word + depth / 2]);
                low = low.alternate(right_low.flipped(attributes), odd.into());
                high = high.alternate(right_high.flipped(attributes), odd.into());
            }
            let (low, high) = (low.scrolled(simd, fine), high.scrolled(simd, fine));
            layer.set(2 * word, low);
            layer.set(2 * word + 1, high);
            opaque |= low | high;
        }
        layer.set(Layer::OPAQUE, opaque);
        if !any(opaque) {
            return false;
        }

        if depth == 2 {
            // In Mode 0 each background has 32 colours of its own.
            let block = if registers.mode() == 0 { background } else { 0 };
            layer.set(5, filled(simd, block & 1 != 0));
            layer.set(6, filled(simd, block & 2 != 0));
        }
        if depth < 8 {
            layer.set(7, filled(simd, false));
        }
        let palette = if depth == 8 { Layer::PALETTE } else { depth };
        for bit in 0..3 {
            layer.set(palette + bit, attributes.spread(simd, 4 << bit).scrolled(simd, fine));
        }
        layer.set(Layer::HIGH, attributes.spread(simd, 0x20).scrolled(simd, fine));
        true
    }
}
