//! One bit for each pixel of a line. Bit 0 of word 0 is the leftmost pixel.

use fearless_simd::{Simd, prelude::*, u8x32, u64x4};

/// Runs `$work` in a function of its own, compiled for the same vector instructions. In one huge function the
/// stages would compete for registers.
macro_rules! apart {
    ($simd:expr, $work:expr) => {
        $crate::bits::call_apart(
            $simd,
            #[inline(always)]
            || $work,
        )
    };
}
pub(crate) use apart;

#[inline(never)]
pub(crate) fn call_apart<S: Simd, R>(simd: S, work: impl FnOnce() -> R) -> R {
    simd.vectorize(work)
}

/// A line of bits in a vector register.
pub(crate) type Plane<S> = u64x4<S>;

/// A line of bits in memory.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[repr(align(32))]
pub(crate) struct Bits(pub [u64; 4]);

impl Bits {
    #[inline(always)]
    pub fn load<S: Simd>(&self, simd: S) -> Plane<S> {
        u64x4::load_array_ref(simd, &self.0)
    }

    #[inline(always)]
    pub fn of<S: Simd>(plane: Plane<S>) -> Self {
        Self(plane.to_array())
    }

    #[inline(always)]
    pub fn get(&self, x: usize) -> bool {
        self.0[x / 64 % 4] >> (x % 64) & 1 != 0
    }

    /// The bits of pixels `32 * group` and up.
    #[inline(always)]
    pub fn group(&self, group: usize) -> u32 {
        (self.0[group / 2 % 4] >> (group % 2 * 32)) as u32
    }
}

#[inline(always)]
pub(crate) fn filled<S: Simd>(simd: S, on: bool) -> Plane<S> {
    u64x4::splat(simd, 0u64.wrapping_sub(u64::from(on)))
}

#[inline(always)]
pub(crate) fn any<S: Simd>(plane: Plane<S>) -> bool {
    !plane.simd_eq(0).all_true()
}

/// For each position within a byte, a step from zeros to ones. An unaligned load slides it along the line.
static STEPS: [[u8; 96]; 8] = {
    let mut steps = [[0; 96]; 8];
    let mut index = 0;
    while index < 8 * 96 {
        let (bit, byte) = (index / 96, index % 96);
        if byte >= 63 {
            steps[bit][byte] = if byte == 63 { 0xFF << bit } else { 0xFF };
        }
        index += 1;
    }
    steps
};

/// The pixels from `x` on, for `x` up to 511.
#[inline(always)]
pub(crate) fn from<S: Simd>(simd: S, x: usize) -> Plane<S> {
    u8x32::from_slice(simd, &STEPS[x % 8][63 - x / 8 % 64..][..32]).bitcast()
}

/// The pixels from `start` up to, and not including, `end`.
#[inline(always)]
pub(crate) fn between<S: Simd>(simd: S, start: usize, end: usize) -> Plane<S> {
    from(simd, start) & !from(simd, end)
}

/// Like [`STEPS`], for 8 ones among zeros.
static PULSES: [[u8; 128]; 8] = {
    let mut pulses = [[0; 128]; 8];
    let mut bit = 0;
    while bit < 8 {
        [pulses[bit][62], pulses[bit][63]] = (0xFFu16 << bit).to_le_bytes();
        bit += 1;
    }
    pulses
};

/// The 8 pixels before `end`, for `end` up to 511.
#[inline(always)]
pub(crate) fn eight_before<S: Simd>(simd: S, end: usize) -> Plane<S> {
    u8x32::from_slice(simd, &PULSES[end % 8][63 - end / 8 % 64..][..32]).bitcast()
}

/// A byte of a tile has its leftmost pixel in the top bit. This puts it in line order, given its horizontal flip,
/// and rotates it left by the second index.
pub(crate) static IN_LINE_ORDER: [[[u8; 256]; 8]; 2] = {
    let mut table = [[[0; 256]; 8]; 2];
    let mut index = 0;
    while index < 8 * 256 {
        let (rotation, byte) = (index / 256, index % 256);
        table[0][rotation][byte] = (byte as u8).reverse_bits().rotate_left(rotation as u32);
        table[1][rotation][byte] = (byte as u8).rotate_left(rotation as u32);
        index += 1;
    }
    table
};

/// Turns 8 planes into bytes: pixel `8 * column + offset` comes out at `[offset][column]`.
#[inline(always)]
pub(crate) fn transpose<S: Simd>(simd: S, planes: &[Bits; 8]) -> [[u8; 32]; 8] {
    let mut rows = [filled(simd, false); 8];
    for (row, plane) in rows.iter_mut().zip(planes) {
        *row = plane.load(simd);
    }
    exchange::<S, 4>(&mut rows, 0x0F0F_0F0F_0F0F_0F0F);
    exchange::<S, 2>(&mut rows, 0x3333_3333_3333_3333);
    exchange::<S, 1>(&mut rows, 0x5555_5555_5555_5555);
    let mut bytes = [[0; 32]; 8];
    for (bytes, row) in bytes.iter_mut().zip(rows) {
        *bytes = row.to_bytes().to_array();
    }
    bytes
}

/// Swaps the off-diagonal squares of side `SIDE` in each 8 by 8 matrix of bits.
#[inline(always)]
fn exchange<S: Simd, const SIDE: usize>(rows: &mut [Plane<S>; 8], low_bits: u64) {
    for pair in 0..4 {
        let upper = pair / SIDE * 2 * SIDE + pair % SIDE;
        let difference = ((rows[upper] >> SIDE as u32) ^ rows[upper + SIDE]) & low_bits;
        rows[upper + SIDE] ^= difference;
        rows[upper] ^= difference << SIDE as u32;
    }
}
