//! Remembers decoded BRR blocks. Notes loop and come again, so most blocks are decoded many times from the same start.

use super::brr::{BLOCK_SIZE, Decoder};

const ENTRIES: usize = 4096;

/// All that a block's samples depend on, and the samples. Zeros decode to zeros, so a blank entry is a true one.
#[derive(Clone, Copy, Default)]
struct Entry {
    data: [u8; 8],
    history: [i16; 2],
    header: u8,
    groups: [[i16; 4]; 4],
}

/// An entry is checked against the block's bytes on each use, so nothing ever has to be invalidated.
#[derive(Clone)]
pub struct Memo(Box<[Entry; ENTRIES]>);

impl Memo {
    pub fn new() -> Self {
        Self(
            vec![Entry::default(); ENTRIES]
                .try_into()
                .unwrap_or_else(|_| unreachable!("the vector has ENTRIES entries")),
        )
    }

    /// The samples of the block at `address`, when `history` is the two samples before it.
    #[inline(always)]
    pub fn decode(&mut self, address: u16, header: u8, data: [u8; 8], history: [i16; 2]) -> &[[i16; 4]; 4] {
        let entry = &mut self.0[usize::from(address / BLOCK_SIZE) % ENTRIES];
        if (entry.data, entry.history, entry.header) != (data, history, header) {
            entry.renew(header, data, history);
        }
        &entry.groups
    }
}

impl Entry {
    #[inline(never)]
    fn renew(&mut self, header: u8, data: [u8; 8], history: [i16; 2]) {
        (self.data, self.history, self.header) = (data, history, header);
        Decoder::after(history[0], history[1]).decode(header, data.as_chunks().0, &mut self.groups);
    }
}
