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
static SHIFTED: [[i16; 16]; 16] = {
    let mut table = [[0; 16]; 16];
    let mut index = 0;
    while index < 256 {
        let (shift, nibble) = (index >> 4, ((index << 4) as i8 >> 4) as i16);
        table[shift][index & 15] = if shift <= 12 { nibble << shift >> 1 } else { nibble >> 3 << 11 };
        index += 1;
    }
    table
};

/// The weights of the last sample in 64ths, and of the one before in 16ths.
const FILTERS: [(i32, i32); 4] = [(0, 0), (60, 0), (122, -15), (115, -13)];

/// The last two samples decoded, in 15 bits.
#[derive(Clone, Copy)]
pub struct Decoder {
    last: i32,
    before_last: i32,
}

impl Decoder {
    /// From two samples as [`Self::decode`] returns them.
    #[inline(always)]
    pub fn after(before_last: i16, last: i16) -> Self {
        Self { last: i32::from(last >> 1), before_last: i32::from(before_last >> 1) }
    }

    /// Decodes two bytes to four samples, each in the top 15 bits of 16. Both products round down.
    #[inline(always)]
    pub fn decode(&mut self, header: u8, [first, second]: [u8; 2]) -> [i16; 4] {
        let (shifted, (near, far)) = (&SHIFTED[usize::from(header >> 4)], FILTERS[usize::from(header >> 2 & 3)]);
        let mut samples = [0; 4];
        for (sample, nibble) in samples.iter_mut().zip([first >> 4, first & 15, second >> 4, second & 15]) {
            let mut sum = i32::from(shifted[usize::from(nibble)]) + ((self.before_last * far) >> 4);
            sum += (self.last * near) >> 6;
            if !(-0x4000..0x4000).contains(&sum) {
                std::hint::cold_path();
                // It is clamped to 16 bits, then wraps to 15.
                sum = sum.clamp(-0x8000, 0x7FFF) << 17 >> 17;
            }
            (self.before_last, self.last) = (self.last, sum);
            *sample = (sum * 2) as i16;
        }
        samples
    }
}
