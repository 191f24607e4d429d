//! IPS, BPS and UPS patches, applied in memory.

mod beat;
mod ips;

use crate::limits;

const COPIER_HEADER: usize = 512;

/// The usual file extensions, in the order in which to look for a patch beside a ROM.
pub const EXTENSIONS: [&str; 3] = ["bps", "ups", "ips"];

/// Why a patch was not applied.
#[derive(Debug, Eq, PartialEq, thiserror::Error)]
pub enum PatchError {
    /// The signature is unknown.
    #[error("it is not an IPS, BPS or UPS patch")]
    NotAPatch,
    /// The patch is cut short or contradicts itself.
    #[error("the patch is damaged: {0}")]
    Damaged(&'static str),
    /// The patch is for another ROM.
    #[error(
        "the patch is for a ROM with CRC-32 {expected:08X}, but this one has {actual:08X}: it may be another revision or region"
    )]
    WrongRom {
        /// The checksum that the patch asks for.
        expected: u32,
        /// The checksum of the ROM, without a copier header.
        actual: u32,
    },
    /// The ROM is what the patch would make.
    #[error("the ROM already has this patch")]
    AlreadyPatched,
    /// The result would be past [`limits::ROM`].
    #[error("the patched ROM would be larger than the limit of {} MiB", limits::ROM >> 20)]
    TooLarge,
}

/// A patched image.
#[derive(Debug, Eq, PartialEq)]
pub struct Patched {
    /// The image.
    pub bytes: Vec<u8>,
    /// For IPS: whether the offsets were taken to count a copier header.
    pub ips_header: Option<bool>,
    /// No checksum could settle `ips_header`.
    pub guessed: bool,
}

/// Whether `bytes` starts like a patch.
pub fn is_patch(bytes: &[u8]) -> bool {
    [ips::SIGNATURE, beat::BPS, beat::UPS].iter().any(|signature| bytes.starts_with(signature))
}

/// Patches `image`, which may have a copier header whether or not the patch expects one.
///
/// BPS and UPS carry checksums, which are verified. IPS does not say whether its offsets count a header: unless
/// `ips_header` does, both readings are tried and the one that gives a valid ROM checksum is kept.
pub fn apply(patch: &[u8], image: &[u8], ips_header: Option<bool>) -> Result<Patched, PatchError> {
    let has_header = image.len() % 1024 == COPIER_HEADER;
    let bare = if has_header { &image[COPIER_HEADER..] } else { image };
    let headered = if has_header { image.to_vec() } else { [&[0; COPIER_HEADER], image].concat() };
    if patch.starts_with(ips::SIGNATURE) {
        return apply_ips(patch, bare, &headered, ips_header, has_header);
    }
    let bytes = match beat::apply(patch, bare) {
        Err(refusal @ PatchError::WrongRom { .. }) => match beat::apply(patch, &headered) {
            Err(PatchError::WrongRom { .. }) => Err(refusal),
            result => result,
        },
        result => result,
    }?;
    Ok(Patched { bytes, ips_header: None, guessed: false })
}

fn apply_ips(
    patch: &[u8],
    bare: &[u8],
    headered: &[u8],
    choice: Option<bool>,
    has_header: bool,
) -> Result<Patched, PatchError> {
    let attempt = |header: bool| -> Result<Patched, PatchError> {
        let mut bytes = ips::apply(patch, if header { headered } else { bare })?;
        if header {
            bytes.drain(..COPIER_HEADER.min(bytes.len()));
        }
        // A grown image ends with its last changed byte, and must not then look as if it had a header.
        if bytes.len() > bare.len() {
            bytes.resize(bytes.len().next_multiple_of(0x8000), 0);
        }
        Ok(Patched { bytes, ips_header: Some(header), guessed: false })
    };
    if let Some(header) = choice {
        return attempt(header);
    }
    let rank = |patched: &Patched| {
        supercycle::Rom::parse(&patched.bytes).ok().map(|rom| (rom.header().checksum_ok, rom.header().score))
    };
    let (as_stored, other) = (attempt(has_header)?, attempt(!has_header)?);
    let (stored_rank, other_rank) = (rank(&as_stored), rank(&other));
    let guessed = stored_rank.is_some_and(|(ok, _)| ok) == other_rank.is_some_and(|(ok, _)| ok);
    Ok(Patched { guessed, ..if other_rank > stored_rank { other } else { as_stored } })
}

fn take<'a>(data: &mut &'a [u8], count: usize) -> Result<&'a [u8], PatchError> {
    data.split_off(..count).ok_or(PatchError::Damaged("it ends early"))
}
