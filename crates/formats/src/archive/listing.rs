//! Bounds an archive's list of files before a library reads it, as they make room for all that a list claims.

use std::io::{self, Read, Seek, SeekFrom};
use std::sync::Arc;
use std::sync::atomic::{AtomicUsize, Ordering};

use zip::ZipArchive;

use super::ArchiveError;
use crate::limits;

fn read_at<R: Read + Seek>(reader: &mut R, start: u64, count: u64) -> io::Result<Vec<u8>> {
    let mut bytes = Vec::new();
    reader.seek(SeekFrom::Start(start))?;
    reader.take(count).read_to_end(&mut bytes)?;
    Ok(bytes)
}

fn u64_at(bytes: &[u8], at: usize) -> Option<u64> {
    bytes.get(at..)?.first_chunk().copied().map(u64::from_le_bytes)
}

/// A reader that fails once it has given `left` bytes.
pub struct Metered<R> {
    reader: R,
    left: Arc<AtomicUsize>,
}

impl<R: Read> Read for Metered<R> {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        let count = self.reader.read(buffer)?;
        let left = self.left.load(Ordering::Relaxed).saturating_sub(count);
        self.left.store(left, Ordering::Relaxed);
        if left == 0 { Err(io::ErrorKind::FileTooLarge.into()) } else { Ok(count) }
    }
}

impl<R: Seek> Seek for Metered<R> {
    fn seek(&mut self, to: SeekFrom) -> io::Result<u64> {
        self.reader.seek(to)
    }

    fn stream_position(&mut self) -> io::Result<u64> {
        self.reader.stream_position()
    }
}

/// Opens a zip archive of `size` bytes.
pub fn zip<R: Read + Seek>(mut reader: R, size: u64) -> Result<ZipArchive<Metered<R>>, ArchiveError> {
    // Only zip64 counts past 65,535. Its record (56 bytes) and locator (20) precede the end (22) and a comment.
    let start = size.saturating_sub(56 + 20 + 22 + 0x1_0100);
    for (at, ending) in (start..).zip(read_at(&mut reader, start, u64::MAX)?.windows(56 + 20 + 4)) {
        if ending[56..].starts_with(b"PK\x06\x07") && ending.ends_with(b"PK\x05\x06") {
            let count = u64_at(ending, 24).max(u64_at(ending, 32));
            // The record is nearly always just before its locator, but that may point anywhere.
            let located = read_at(&mut reader, u64_at(ending, 64).unwrap_or(at).min(size), 56)?;
            let located_count = u64_at(&located, 32).filter(|_| located.starts_with(b"PK\x06\x06"));
            if count.max(located_count) > Some(limits::ARCHIVE_MEMBERS as u64) {
                return Err(ArchiveError::TooManyMembers);
            }
        }
    }
    let left = Arc::new(AtomicUsize::new(limits::ZIP_LIST));
    let zip = ZipArchive::new(Metered { reader, left: left.clone() });
    if left.swap(usize::MAX, Ordering::Relaxed) == 0 {
        return Err(ArchiveError::LongList(limits::ZIP_LIST));
    }
    Ok(zip?)
}

/// Refuses a 7z archive whose list of files is too long, packed or unpacked.
pub fn check_seven_zip<R: Read + Seek>(reader: &mut R, size: u64) -> Result<(), ArchiveError> {
    let damaged = || ArchiveError::SevenZip("its list of files is missing or damaged".into());
    let start = read_at(reader, 0, 32)?;
    let (offset, stored) = u64_at(&start, 12).zip(u64_at(&start, 20)).ok_or_else(damaged)?;
    // An archive that was never finished has zeros here, and the library would search it for lists.
    if start[8..].iter().all(|&byte| byte == 0) || offset > size {
        return Err(damaged());
    }
    let unpacked = match &read_at(reader, 32 + offset, stored.min(1024))?[..] {
        [PACKED_LIST, description @ ..] => unpacked_size(description).ok_or_else(damaged)?,
        _ => 0,
    };
    if stored.max(unpacked) > limits::SEVEN_ZIP_LIST as u64 {
        return Err(ArchiveError::LongList(limits::SEVEN_ZIP_LIST));
    }
    Ok(())
}

const PACKED_LIST: u8 = 0x17;

/// The largest size in the description of a packed list: one stream, through a chain of coders (7zFormat.txt).
fn unpacked_size(mut data: &[u8]) -> Option<u64> {
    const PACKED_STREAMS: u8 = 6;
    const SIZES: u8 = 9;
    const CHECKSUMS: u8 = 10;
    const ONE_BLOCK: [u8; 5] = [0, 7, 11, 1, 0];
    const UNPACKED_SIZES: u8 = 12;
    const HAS_PROPERTIES: u8 = 0x20;

    data = data.strip_prefix(&[PACKED_STREAMS])?;
    number(&mut data)?;
    data = data.strip_prefix(&[1, SIZES])?;
    number(&mut data)?;
    if data.starts_with(&[CHECKSUMS, 1]) {
        data.split_off(..6)?;
    }
    data = data.strip_prefix(&ONE_BLOCK)?;
    let coders = number(&mut data).filter(|count| (1..=limits::SEVEN_ZIP_CODERS as u64).contains(count))?;
    for _ in 0..coders {
        let flags = *data.split_off_first().filter(|&flags| flags & !HAS_PROPERTIES < 16)?;
        data.split_off(..usize::from(flags & 15))?;
        if flags & HAS_PROPERTIES != 0 {
            let properties = number(&mut data)?.try_into().ok()?;
            data.split_off(..properties)?;
        }
    }
    // Each coder but the last is joined to another by two numbers.
    (2..2 * coders).try_for_each(|_| number(&mut data).map(drop))?;
    data = data.strip_prefix(&[UNPACKED_SIZES])?;
    (0..coders).try_fold(0, |largest, _| Some(number(&mut data)?.max(largest)))
}

/// The first byte's leading ones count the bytes that follow, lowest first. Its other bits are the highest.
fn number(data: &mut &[u8]) -> Option<u64> {
    let first = *data.split_off_first()?;
    let count = first.leading_ones();
    let high = u64::from(first) & 0x7F >> count;
    Some(data.split_off(..count as usize)?.iter().rev().fold(high, |value, &byte| value << 8 | u64::from(byte)))
}
