//! Finds ROMs in files as people keep them. Contents decide what is a ROM; names never do.

use std::io::{Read, Seek};

use supercycle::{Rom, RomError};

use crate::archive::{Archive, ArchiveError, Member};
use crate::limits;

/// Why a file gave no ROM.
#[derive(Debug, thiserror::Error)]
pub enum RomFileError {
    /// The file or archive cannot be read.
    #[error(transparent)]
    Archive(#[from] ArchiveError),
    /// The file is no ROM, or needs a chip that is not emulated.
    #[error(transparent)]
    Rom(#[from] RomError),
    /// No member of the archive can be played.
    #[error("the archive holds no SNES ROM that can be played{}", .0.as_ref().map(|(name, why)| format!(" ({name:?}: {why})")).unwrap_or_default())]
    NoRom(Option<(String, RomError)>),
    /// The archive has no member of that name.
    #[error("the archive has no file called {0:?}")]
    NoSuchMember(String),
    /// The archive is past [`limits::ARCHIVE_SEARCH`], so its best ROM is unknown.
    #[error("the archive is too large to search for a ROM, past {} MiB: unpack the one that you want", limits::ARCHIVE_SEARCH >> 20)]
    Collection,
}

/// An image as it was stored, with its copier header if it has one.
#[derive(Clone, Debug)]
pub struct Image {
    /// Its path in the archive, or nothing.
    pub name: String,
    /// Its bytes.
    pub bytes: Vec<u8>,
}

/// What a file holds.
#[derive(Debug)]
pub enum Contents {
    /// A single file, which may yet turn out to be no ROM, or the only ROM of an archive.
    One(Image),
    /// Several ROMs, by name in the archive's order.
    Several {
        /// Every ROM.
        names: Vec<String>,
        /// The one with the best header, unless the archive is too large to search.
        best: Option<Image>,
    },
}

/// Looks into a plain, gzip, zip or 7z file.
pub fn find(reader: impl Read + Seek) -> Result<Contents, RomFileError> {
    let mut archive = Archive::open(reader)?;
    let mut members = archive.members().to_vec();
    if members.len() == 1 && !archive.has_names() {
        return Ok(Contents::One(read(&mut archive, &members[0])?));
    }
    members.retain(|member| member.size <= limits::ROM as u64);
    if members.is_empty() && !archive.members().is_empty() {
        return Err(ArchiveError::Io(limits::too_large(limits::ROM)).into());
    }
    if archive.cost(&members) > limits::ARCHIVE_SEARCH {
        // Dumps come in whole banks, with or without a copier header.
        let names = members.into_iter().filter(|member| member.size % 512 == 0).map(|member| member.name);
        let names: Vec<_> = names.collect();
        return if names.is_empty() {
            Err(RomFileError::NoRom(None))
        } else {
            Ok(Contents::Several { names, best: None })
        };
    }

    let mut names = Vec::new();
    let mut best = None;
    let mut largest_refusal: Option<(Member, RomError)> = None;
    archive.read_each(&members, limits::ROM, |member, bytes| match Rom::parse(&bytes) {
        Ok(rom) => {
            names.push(member.name.clone());
            let rank = (rom.header().score, rom.header().checksum_ok);
            if best.as_ref().is_none_or(|(best_rank, _)| rank > *best_rank) {
                best = Some((rank, Image { name: member.name.clone(), bytes }));
            }
        }
        Err(why) if largest_refusal.as_ref().is_none_or(|(other, _)| member.size > other.size) => {
            largest_refusal = Some((member.clone(), why));
        }
        Err(_) => {}
    })?;
    match best {
        None => Err(RomFileError::NoRom(largest_refusal.map(|(member, why)| (member.name, why)))),
        Some((_, image)) if names.len() == 1 => Ok(Contents::One(image)),
        Some((_, image)) => Ok(Contents::Several { names, best: Some(image) }),
    }
}

/// Unpacks the member that [`find`] listed as `name`.
pub fn member(reader: impl Read + Seek, name: &str) -> Result<Image, RomFileError> {
    let mut archive = Archive::open(reader)?;
    let member = archive.members().iter().find(|member| member.name == name).cloned();
    read(&mut archive, &member.ok_or_else(|| RomFileError::NoSuchMember(name.into()))?)
}

/// The image with the best header in a file, for programs that cannot ask.
pub fn best_image(reader: impl Read + Seek) -> Result<Image, RomFileError> {
    match find(reader)? {
        Contents::One(image) | Contents::Several { best: Some(image), .. } => Ok(image),
        Contents::Several { best: None, .. } => Err(RomFileError::Collection),
    }
}

/// [`best_image`], parsed.
pub fn best_rom(reader: impl Read + Seek) -> Result<Rom, RomFileError> {
    Ok(Rom::parse(&best_image(reader)?.bytes)?)
}

fn read<R: Read + Seek>(archive: &mut Archive<R>, member: &Member) -> Result<Image, RomFileError> {
    Ok(Image { name: member.name.clone(), bytes: archive.read(member, limits::ROM)? })
}
