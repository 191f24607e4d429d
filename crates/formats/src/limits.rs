//! The largest inputs that are accepted.

use std::io::{self, Read};

const MIB: usize = 1 << 20;

/// A ROM, before or after patching: 16 MiB and a copier header.
pub const ROM: usize = supercycle::MAX_ROM_SIZE + 512;
/// A patch.
pub const PATCH: usize = 32 * MIB;
/// A cheat or settings file.
pub const TEXT: usize = 4 * MIB;
/// A symbol file.
pub const SYMBOLS: usize = 256 * MIB;
/// A state file, and all its sections unpacked.
pub const STATE: usize = 16 * MIB;
/// A movie file, all its sections unpacked, or the input log of a `.bk2`.
pub const MOVIE: usize = 256 * MIB;
/// Frames in a movie: 24 hours at 60 a second.
pub const MOVIE_FRAMES: usize = 24 * 60 * 60 * 60;
/// Codes in force in a movie.
pub const CHEATS: usize = 10_000;
/// Files in an archive.
pub const ARCHIVE_MEMBERS: usize = 50_000;
/// Bytes unpacked to tell which files of an archive are ROMs. Larger archives are listed by name and size.
pub const ARCHIVE_SEARCH: u64 = 64 << 20;
/// Bytes of a solid 7z block that are unpacked to reach one file.
pub const SOLID_BLOCK: u64 = 4 << 30;
/// The dictionary of a 7z archive.
pub const DICTIONARY: usize = 512 * MIB;
/// Files of one size that are tried as a part of split firmware. Those with its usual name come first.
pub const FIRMWARE_PARTS: usize = 32;

/// Reads to the end, or fails with [`io::ErrorKind::FileTooLarge`] as soon as more than `limit` bytes have come.
pub fn read_at_most(reader: impl Read, limit: usize) -> io::Result<Vec<u8>> {
    let mut bytes = Vec::new();
    reader.take(limit as u64 + 1).read_to_end(&mut bytes)?;
    if bytes.len() > limit {
        return Err(too_large(limit));
    }
    Ok(bytes)
}

pub(crate) fn too_large(limit: usize) -> io::Error {
    io::Error::new(io::ErrorKind::FileTooLarge, format!("it is larger than the limit of {} MiB", limit / MIB))
}
