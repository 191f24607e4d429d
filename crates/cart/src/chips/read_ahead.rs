//! The cartridge RAM that the console has read while ahead of the chip.

/// Offsets are kept modulo this, which divides the size of every RAM and so catches every mirror.
const SPAN: usize = 2048;

#[derive(Debug, Default)]
pub(crate) struct ReadAhead {
    bits: [u64; SPAN / 64],
    any: bool,
}

impl ReadAhead {
    /// Notes 4 bytes from `offset`, and one on each side, so that a write of a word is caught at its first byte.
    #[inline]
    pub fn add(&mut self, offset: usize) {
        let first = (offset + SPAN - 1) % SPAN;
        let bits = 0b11_1111_u128 << (first % 64);
        self.bits[first / 64] |= bits as u64;
        self.bits[(first / 64 + 1) % (SPAN / 64)] |= (bits >> 64) as u64;
        self.any = true;
    }

    #[inline]
    pub fn contains(&self, offset: usize) -> bool {
        self.bits[offset % SPAN / 64] >> (offset % 64) & 1 != 0
    }

    pub fn is_empty(&self) -> bool {
        !self.any
    }
}
