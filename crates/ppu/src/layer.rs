//! One layer of one line as bit planes, and how fetched tile words become one.

use fearless_simd::{Simd, prelude::*, u8x32, u16x16};

use crate::background::Columns;
use crate::bits::{Bits, IN_LINE_ORDER, Plane, any, filled};
use crate::registers::Registers;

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

    /// Puts tile bytes in line order, given the high bytes of their map entries.
    #[inline(always)]
    fn flipped(self, attributes: Self) -> Self {
        let first = (attributes.first & 0x40).simd_eq(0x40).select(self.first, self.first.reverse_bits());
        Self { first, last: IN_LINE_ORDER[usize::from(attributes.last >> 6 & 1)][0][usize::from(self.last)] }
    }

    /// Every other one of the 16 half pixels in `self` and `right`, starting with number `odd`.
    #[inline(always)]
    fn alternate(self, right: Self, odd: u32) -> Self {
        // The same steps serve the vector and the last byte.
        macro_rules! nibble {
            ($half:expr) => {{
                let spaced = $half >> odd & 0x55;
                let pairs = (spaced | spaced >> 1) & 0x33;
                (pairs | pairs >> 2) & 0x0F
            }};
        }
        Self {
            first: nibble!(self.first) | nibble!(right.first) << 4,
            last: nibble!(self.last) | nibble!(right.last) << 4,
        }
    }

    /// The 256 pixels that start `fine` pixels into the first column.
    #[inline(always)]
    fn scrolled(self, simd: S, fine: u32) -> Plane<S> {
        let next: Plane<S> = self.first.slide::<1>(u8x32::splat(simd, self.last)).bitcast();
        self.first.bitcast::<Plane<S>>() >> fine | next << (8 - fine)
    }
}

impl Layer {
    /// Fills the layer from a background's map entries and tile words, and says whether any pixel is opaque. In
    /// modes 5 and 6, `odd` picks the half pixels: the odd ones belong to the main screen.
    #[inline(always)]
    pub fn decode<S: Simd>(
        &mut self,
        simd: S,
        registers: &Registers,
        background: usize,
        (entries, tiles): (&Columns, &[Columns]),
        odd: bool,
    ) -> bool {
        let fine = u32::from(registers.backgrounds[background].scroll[0] & 7);
        let depth = usize::from(registers.depth(background)).min(8);
        let [_, attributes] = ByColumn::split(simd, entries);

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
            self.set(2 * word, low);
            self.set(2 * word + 1, high);
            opaque |= low | high;
        }
        self.set(Self::OPAQUE, opaque);
        if !any(opaque) {
            return false;
        }

        if depth == 2 {
            // In Mode 0 each background has 32 colours of its own.
            let block = if registers.mode() == 0 { background } else { 0 };
            self.set(5, filled(simd, block & 1 != 0));
            self.set(6, filled(simd, block & 2 != 0));
        }
        if depth < 8 {
            self.set(7, filled(simd, false));
        }
        // An attribute holds for a whole column, so each byte of the line takes its bits from two attributes.
        let left = attributes.first;
        let right = left.slide::<1>(u8x32::splat(simd, attributes.last));
        let left_bits = u8x32::splat(simd, 0xFF >> fine);
        let palette = if depth == 8 { Self::PALETTE } else { depth };
        for (plane, bit) in [(palette, 4), (palette + 1, 8), (palette + 2, 0x10), (Self::HIGH, 0x20)] {
            let bytes = spread(simd, left, bit) & left_bits | spread(simd, right, bit) & !left_bits;
            self.set::<S>(plane, bytes.bitcast());
        }
        true
    }
}

/// All ones in the bytes that have `bit` set.
#[inline(always)]
fn spread<S: Simd>(simd: S, bytes: u8x32<S>, bit: u8) -> u8x32<S> {
    (bytes & bit).simd_eq(bit).select(u8x32::splat(simd, 0xFF), u8x32::splat(simd, 0))
}
