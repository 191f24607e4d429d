//! The files of an MSU-1 game, which the host streams.

use std::fmt;
use std::sync::Arc;

/// A file of an MSU-1 pack.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum PackFile {
    /// The `.msu` file.
    Data,
    /// A `.pcm` file, with its header.
    Track(u16),
}

/// The files that an MSU-1 reads. A run repeats exactly as long as they do not change.
pub trait Pack: Send + Sync {
    /// Fills `buffer` from `offset` on, and returns how many bytes there were. A missing file has none.
    fn read(&self, file: PackFile, offset: u64, buffer: &mut [u8]) -> usize;
}

const BLOCK_SIZE: usize = 16 << 10;

/// The block of a file that was read last.
#[derive(Default)]
struct Block {
    place: Option<(PackFile, u64)>,
    bytes: Vec<u8>,
}

/// Reads a pack a block at a time. It is no part of a state.
pub struct Reader {
    pack: Arc<dyn Pack>,
    /// For the data, and for the track.
    blocks: [Block; 2],
}

impl Reader {
    pub fn new(pack: Arc<dyn Pack>) -> Self {
        Self { pack, blocks: Default::default() }
    }

    /// The bytes at a multiple of their number, unless the file ends first.
    pub fn bytes<const N: usize>(&mut self, file: PackFile, offset: u64) -> Option<[u8; N]> {
        let (block, within) = (&mut self.blocks[usize::from(file != PackFile::Data)], offset % BLOCK_SIZE as u64);
        if block.place != Some((file, offset - within)) {
            block.bytes.resize(BLOCK_SIZE, 0);
            let size = self.pack.read(file, offset - within, &mut block.bytes);
            block.bytes.truncate(size);
            block.place = Some((file, offset - within));
        }
        block.bytes.get(within as usize..)?.first_chunk().copied()
    }
}

impl fmt::Debug for Reader {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter.write_str("Reader")
    }
}
