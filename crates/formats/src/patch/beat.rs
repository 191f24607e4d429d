//! BPS and UPS, which share their numbers and their three closing checksums.

use super::{PatchError, take};
use crate::limits;

pub const BPS: &[u8] = b"BPS1";
pub const UPS: &[u8] = b"UPS1";

const OUT_OF_RANGE: PatchError = PatchError::Damaged("it reaches outside the ROM");

/// Seven bits a byte, low bits first. The top bit ends the number, and each further byte also adds one to its place.
fn number(data: &mut &[u8]) -> Result<usize, PatchError> {
    let mut value = 0;
    for place in 0..5 {
        let byte = take(data, 1)?[0];
        value += (u64::from(byte & 0x7F) + u64::from(place > 0)) << (7 * place);
        if byte & 0x80 != 0 {
            return u32::try_from(value).map(|value| value as usize).map_err(|_| PatchError::TooLarge);
        }
    }
    Err(PatchError::TooLarge)
}

pub fn apply(patch: &[u8], source: &[u8]) -> Result<Vec<u8>, PatchError> {
    let is_bps = patch.starts_with(BPS);
    if !is_bps && !patch.starts_with(UPS) {
        return Err(PatchError::NotAPatch);
    }
    let (mut data, footer) = patch[4..].split_last_chunk::<12>().ok_or(PatchError::Damaged("it ends early"))?;
    let [source_crc, target_crc, patch_crc] = [0, 1, 2].map(|i| u32::from_le_bytes(footer.as_chunks().0[i]));
    if crc32fast::hash(&patch[..patch.len() - 4]) != patch_crc {
        return Err(PatchError::Damaged("its own checksum is wrong"));
    }
    match crc32fast::hash(source) {
        actual if actual == source_crc => {}
        actual if actual == target_crc => return Err(PatchError::AlreadyPatched),
        actual => return Err(PatchError::WrongRom { expected: source_crc, actual }),
    }
    let (_source_size, size) = (number(&mut data)?, number(&mut data)?);
    if size > limits::ROM {
        return Err(PatchError::TooLarge);
    }
    let out = if is_bps { bps(data, source, size) } else { ups(data, source, size) }?;
    if out.len() != size || crc32fast::hash(&out) != target_crc {
        return Err(PatchError::Damaged("the result has the wrong checksum"));
    }
    Ok(out)
}

fn bps(mut data: &[u8], source: &[u8], size: usize) -> Result<Vec<u8>, PatchError> {
    let metadata = number(&mut data)?;
    take(&mut data, metadata)?;
    let mut out = Vec::with_capacity(size);
    let (mut source_at, mut target_at) = (0, 0);
    let from_source =
        |at: usize, length: usize| source.get(at..).and_then(|rest| rest.get(..length)).ok_or(OUT_OF_RANGE);
    while !data.is_empty() {
        let action = number(&mut data)?;
        let length = (action >> 2) + 1;
        if length > size - out.len() {
            return Err(OUT_OF_RANGE);
        }
        match action & 3 {
            0 => out.extend_from_slice(from_source(out.len(), length)?),
            1 => out.extend_from_slice(take(&mut data, length)?),
            2 => {
                source_at = moved(source_at, &mut data)?;
                out.extend_from_slice(from_source(source_at, length)?);
                source_at += length;
            }
            _ => {
                target_at = moved(target_at, &mut data)?;
                // The copy may run into its own output.
                for _ in 0..length {
                    out.push(*out.get(target_at).ok_or(OUT_OF_RANGE)?);
                    target_at += 1;
                }
            }
        }
    }
    Ok(out)
}

/// Moves a cursor by a number whose lowest bit is its sign.
fn moved(cursor: usize, data: &mut &[u8]) -> Result<usize, PatchError> {
    let step = number(data)?;
    if step & 1 == 0 { cursor.checked_add(step >> 1) } else { cursor.checked_sub(step >> 1) }.ok_or(OUT_OF_RANGE)
}

fn ups(mut data: &[u8], source: &[u8], size: usize) -> Result<Vec<u8>, PatchError> {
    let mut out = source.to_vec();
    out.resize(size, 0);
    let mut at = 0usize;
    while !data.is_empty() {
        at = at.saturating_add(number(&mut data)?);
        loop {
            let difference = take(&mut data, 1)?[0];
            // A patch that shrinks the ROM also describes the part cut off, so that it can be undone.
            if let Some(byte) = out.get_mut(at) {
                *byte ^= difference;
            }
            at = at.saturating_add(1);
            if difference == 0 {
                break;
            }
        }
    }
    Ok(out)
}
