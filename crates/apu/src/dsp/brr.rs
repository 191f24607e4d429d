//! BRR: blocks of a header and 16 four-bit samples, decoded four at a time.

pub const BLOCK_SIZE: u16 = 9;

/// The block is the sample's last, and the loop point follows.
#[inline(always)]
pub fn is_last(header: u8) -> bool {
    header & 1 != 0
}

/// The block is the last and does not loop. The voice falls silent as soon as it sees the header.
#[inline(always)]
pub fn silences(header: u8) -> bool {
    header & 3 == 1
}

/// Each nibble under each shift. Shifts past 12 keep only the sign.
static SHIFTED: [[i32; 16]; 16] = {
    let mut table = [[0; 16]; 16];
    let mut index = 0;
    while index < 256 {
        let (shift, nibble) = (index >> 4, ((index << 4) as i8 >> 4) as i32);
        table[shift][index & 15] = if shift <= 12 { nibble << shift >> 1 } else { nibble >> 3 << 11 };
        index += 1;
    }
    table
};

/// The weights of the last sample in 64ths, and of the one before in 16ths.
const FILTERS: [(i32, i32); 4] = [(0, 0), (60, 0), (122, -15), (115, -13)];

/// The last two samples decoded. A sample has 15 bits.
#[derive(Clone, Copy)]
pub struct Decoder {
    last: i32,
    before_last: i32,
}

impl Decoder {
    #[inline(always)]
    pub fn after(before_last: i16, last: i16) -> Self {
        Self { last: last.into(), before_last: before_last.into() }
    }

    /// Decodes each two bytes to a group of four samples.
    #[inline(always)]
    pub fn decode(&mut self, header: u8, bytes: &[[u8; 2]], groups: &mut [[i16; 4]]) {
        let (shifted, filter) = (&SHIFTED[usize::from(header >> 4)], FILTERS[usize::from(header >> 2 & 3)]);
        if header & 0x0C == 0 {
            // Without a filter nothing can overflow.
            self.run::<false>(shifted, FILTERS[0], bytes, groups);
            return;
        }
        let start = *self;
        if !self.run::<false>(shifted, filter, bytes, groups) {
            std::hint::cold_path();
            *self = start;
            self.run::<true>(shifted, filter, bytes, groups);
        }
    }

    /// Both products round down. A sum is clamped to 16 bits, then wraps to 15, which is left out unless `LIMITS`.
    /// Returns whether every sum had 15 bits anyway.
    #[inline(always)]
    fn run<const LIMITS: bool>(
        &mut self,
        shifted: &[i32; 16],
        (near, far): (i32, i32),
        bytes: &[[u8; 2]],
        groups: &mut [[i16; 4]],
    ) -> bool {
        let mut spread = 0;
        for (&[first, second], samples) in bytes.iter().zip(groups) {
            for (sample, nibble) in samples.iter_mut().zip([first >> 4, first & 15, second >> 4, second & 15]) {
                let mut sum = shifted[usize::from(nibble)] + (self.before_last.wrapping_mul(far) >> 4);
                sum += self.last.wrapping_mul(near) >> 6;
                spread |= sum + 0x4000;
                if LIMITS {
                    sum = sum.clamp(-0x8000, 0x7FFF) << 17 >> 17;
                }
                (self.before_last, self.last, *sample) = (self.last, sum, sum as i16);
            }
        }
        (0..0x8000).contains(&spread)
    }
}
