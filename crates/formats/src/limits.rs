//! The largest inputs that are accepted.

use std::fs::File;
use std::io::{self, Read};
use std::path::Path;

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
/// A zip archive's list of files.
pub const ZIP_LIST: usize = 16 * MIB;
/// A 7z archive's list of files, unpacked. Each byte of it can claim a file, which takes about 100 bytes to hold.
pub const SEVEN_ZIP_LIST: usize = 4 * MIB;
/// Methods that a 7z block passes through. 7-Zip uses four at most, and a fifth for a password.
pub const SEVEN_ZIP_CODERS: usize = 5;
/// Bytes unpacked to tell which files of an archive are ROMs, with all that precedes them in a solid block. Larger archives are listed by name and size.
pub const ARCHIVE_SEARCH: u64 = 64 << 20;
/// Bytes of a solid 7z block that are unpacked to reach one file.
pub const SOLID_BLOCK: u64 = 4 << 30;
/// The dictionary of a 7z archive.
pub const DICTIONARY: usize = 512 * MIB;
/// Files of one size that are tried as a part of split firmware. Those with its usual name come first.
pub const FIRMWARE_PARTS: usize = 32;

/// Whether a path from a stranger's file names another machine. On Windows, merely looking at it logs in there.
pub fn is_on_network(path: &str) -> bool {
    let path = path.replace('\\', "/");
    path.starts_with("//") || path.starts_with("/??/")
}

/// Opens a regular file. A pipe or a device could keep its reader waiting for ever.
pub fn open(path: &Path) -> io::Result<File> {
    if !path.metadata()?.is_file() {
        return Err(io::Error::other("it is a folder, a pipe or a device, not a file"));
    }
    File::open(path)
}

/// Reads a regular file. One of more than `limit` bytes is refused unread.
pub fn read_file(path: &Path, limit: usize) -> io::Result<Vec<u8>> {
    let file = open(path)?;
    if file.metadata()?.len() > limit as u64 {
        return Err(too_large(limit));
    }
    read_at_most(file, limit)
}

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
