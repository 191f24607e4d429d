//! IPS: records of a 24-bit offset and bytes to put there.

use super::{PatchError, take};
use crate::limits;

pub const SIGNATURE: &[u8] = b"PATCH";

fn big_endian(bytes: &[u8]) -> usize {
    bytes.iter().fold(0, |value, &byte| value << 8 | usize::from(byte))
}

pub fn apply(patch: &[u8], source: &[u8]) -> Result<Vec<u8>, PatchError> {
    let mut data = &patch[SIGNATURE.len()..];
    let mut out = source.to_vec();
    // Runs may overlap, so the size of the result does not bound the work.
    let mut budget = 16 * limits::ROM;
    loop {
        let offset = take(&mut data, 3)?;
        if offset == b"EOF" {
            // Three more bytes give a size to cut the result to.
            if data.len() == 3 {
                out.truncate(big_endian(data));
            }
            return Ok(out);
        }
        let offset = big_endian(offset);
        let (length, is_run) = match big_endian(take(&mut data, 2)?) {
            0 => (big_endian(take(&mut data, 2)?), true),
            length => (length, false),
        };
        if offset + length > limits::ROM {
            return Err(PatchError::TooLarge);
        }
        budget = budget.checked_sub(length).ok_or(PatchError::Damaged("it writes more than 256 MiB in all"))?;
        out.resize(out.len().max(offset + length), 0);
        let target = &mut out[offset..offset + length];
        if is_run {
            target.fill(take(&mut data, 1)?[0]);
        } else {
            target.copy_from_slice(take(&mut data, length)?);
        }
    }
}
