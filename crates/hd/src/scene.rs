//! A frame before its layers are stacked, in the form that a GPU reads. The player's `hd.wgsl` has the same constants.

use std::sync::Arc;

use supercycle_formats::Picture;

use crate::Pack;

/// Lines of the tallest frame.
pub const LINES: usize = 239;
/// Pieces in a frame. Past this and the next two limits, the rest of a frame is left as the console drew it.
pub const PIECES: usize = 2048;
/// Palettes of Mode 7 in a frame.
pub const PALETTES: usize = 512;
/// States of VRAM that Mode 7 reads in a frame.
pub const MAPS: usize = 4;
/// Bytes of VRAM that Mode 7 reads.
pub const MAP_BYTES: usize = 0x8000;

/// A [`slot`] word for each of BG1 to BG4 and for three sprites from front to back, then a [`control`] word.
pub type Dot = [u32; 8];

pub(crate) const FIRST_SPRITE: usize = 4;
pub(crate) const CONTROL: usize = 7;

/// The bits of one layer's part in a dot. A word of 0 shows nothing.
///
/// The low bits are a BGR555 colour, unless [`ART`](slot::ART) or [`SAMPLED`](slot::SAMPLED) is set.
pub mod slot {
    /// With [`ART`], bits 0 to 14 are a tile of the atlas. Here are the column and the row in it, 3 bits each.
    pub const PIXEL_SHIFT: u32 = 15;
    /// With [`ART`], the two flips.
    pub const FLIPS_SHIFT: u32 = 21;
    /// The dot comes from the pack.
    pub const ART: u32 = 1 << 23;
    /// The dot is to be read from the map of Mode 7.
    pub const SAMPLED: u32 = 1 << 24;
    /// It takes part in colour math.
    pub const MATH: u32 = 1 << 25;
    /// It may show on the main screen. The next bit is for the sub screen.
    pub const MAIN: u32 = 1 << 26;
    /// Four bits of rank. The highest is in front.
    pub const RANK_SHIFT: u32 = 28;
}

/// The bits that hold for all layers of a dot. The low 16 are its [`Piece`].
pub mod control {
    /// The main screen is black before colour math.
    pub const CLIP: u32 = 1 << 16;
    /// There is no colour math.
    pub const NO_MATH: u32 = 1 << 17;
    /// The dot is described. Without this bit it is taken from the console's picture.
    pub const DESCRIBED: u32 = 1 << 18;
}

/// What holds for a stretch of a line.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Piece {
    /// $2100, $2130, $2131 and $211A, from the low byte up.
    pub registers: u32,
    /// The backdrop, and above it the fixed colour.
    pub colours: u32,
    /// Which of the scene's palettes Mode 7 uses.
    pub palette: u32,
    /// Which of the scene's maps it reads.
    pub map: u32,
    /// The console's map position at dot 0, and its step for each dot: X and Y in 256ths of a pixel.
    pub walk: [[i32; 2]; 2],
    /// What to add to those two for the plane that the rounded registers stand for.
    pub correction: [[f32; 2]; 2],
    /// How the two change from this line to the next.
    pub slope: [[f32; 2]; 2],
}

impl Piece {
    /// The fields in order.
    pub fn words(&self) -> [[u32; 4]; 4] {
        let four = |[[a, b], [c, d]]: [[u32; 2]; 2]| [a, b, c, d];
        [
            [self.registers, self.colours, self.palette, self.map],
            four(self.walk.map(|pair| pair.map(i32::cast_unsigned))),
            four(self.correction.map(|pair| pair.map(f32::to_bits))),
            four(self.slope.map(|pair| pair.map(f32::to_bits))),
        ]
    }
}

/// One frame.
#[derive(Clone, Debug, Default)]
pub struct Scene {
    /// The frame as the console drew it.
    pub picture: Picture,
    /// Pixels across for each dot.
    pub scale: u32,
    /// 256 for each of [`LINES`].
    pub dots: Vec<Dot>,
    /// What the dots refer to.
    pub pieces: Vec<Piece>,
    /// For each index: its colour, and above that one more than the atlas tile for the Mode 7 tile of that number.
    pub palettes: Vec<[u32; 256]>,
    /// The lower half of VRAM, [`MAP_BYTES`] for each state that it had.
    pub maps: Vec<u8>,
    /// The pack that the dots refer to.
    pub pack: Option<Arc<Pack>>,
}

impl Scene {
    /// Whether the console's picture says it all.
    pub fn is_plain(&self) -> bool {
        self.pieces.is_empty() || self.picture.height > LINES
    }

    /// The width and height of the picture that it makes.
    pub fn size(&self) -> [u32; 2] {
        [256 * self.scale, self.picture.height as u32 * self.scale]
    }
}
