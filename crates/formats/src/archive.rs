//! Zip, 7z, gzip and plain files behind one interface, told apart by their first bytes.

mod listing;

use std::collections::HashMap;
use std::io::{self, Read, Seek};

use sevenz_rust2::{BlockDecoder, Password};

use crate::limits::{self, read_at_most};

/// Why an archive could not be read.
#[derive(Debug, thiserror::Error)]
pub enum ArchiveError {
    /// Reading or unpacking failed, or a file is past its limit.
    #[error(transparent)]
    Io(#[from] io::Error),
    /// The zip library's complaint.
    #[error("the zip archive cannot be read: {0}")]
    Zip(#[from] zip::result::ZipError),
    /// The 7z library's complaint.
    #[error("the 7z archive cannot be read: {0}")]
    SevenZip(String),
    /// An encrypted archive.
    #[error("the archive needs a password: unpack it first")]
    Password,
    /// A kind of archive that is recognised but not read.
    #[error("{0} archives are not supported: unpack it first, or use zip, 7z or gzip")]
    Unsupported(&'static str),
    /// More than [`limits::ARCHIVE_MEMBERS`] files.
    #[error("the archive holds more than {} files", limits::ARCHIVE_MEMBERS)]
    TooManyMembers,
    /// Its list of files is past this many bytes.
    #[error("the archive's list of files is larger than the limit of {} MiB", .0 >> 20)]
    LongList(usize),
}

impl From<sevenz_rust2::Error> for ArchiveError {
    fn from(error: sevenz_rust2::Error) -> Self {
        match error {
            sevenz_rust2::Error::PasswordRequired => Self::Password,
            sevenz_rust2::Error::UnsupportedCompressionMethod(method) if method.contains("AES") => Self::Password,
            sevenz_rust2::Error::MaxMemLimited { .. } => {
                Self::SevenZip(format!("its dictionary is larger than the limit of {} MiB", limits::DICTIONARY >> 20))
            }
            error => Self::SevenZip(error.to_string()),
        }
    }
}

/// A file in an archive.
#[derive(Clone, Debug, Eq, PartialEq)]
pub struct Member {
    /// Its path in the archive. A plain or gzip file has one member, with an empty name.
    pub name: String,
    /// Its size as the archive states it. A gzip file gives its packed size.
    pub size: u64,
    index: usize,
}

enum Kind<R> {
    Plain(R),
    Gzip(R),
    Zip(zip::ZipArchive<listing::Metered<R>>),
    SevenZip(R, Box<sevenz_rust2::Archive>),
}

/// An opened archive. Only the members that are asked for are unpacked.
pub struct Archive<R> {
    kind: Kind<R>,
    members: Vec<Member>,
}

impl<R: Read + Seek> Archive<R> {
    /// Reads the table of contents.
    pub fn open(mut reader: R) -> Result<Self, ArchiveError> {
        let mut signature = Vec::new();
        reader.by_ref().take(6).read_to_end(&mut signature)?;
        let size = reader.seek(io::SeekFrom::End(0))?;
        reader.rewind()?;
        let whole = || vec![Member { name: String::new(), size, index: 0 }];
        let (kind, mut members) = match signature[..] {
            [b'P', b'K', 3, 4, ..] | [b'P', b'K', 5, 6, ..] => {
                let mut zip = listing::zip(reader, size)?;
                if zip.len() > limits::ARCHIVE_MEMBERS {
                    return Err(ArchiveError::TooManyMembers);
                }
                let members = (0..zip.len()).map(|index| zip_member(&mut zip, index)).collect::<Result<_, _>>()?;
                (Kind::Zip(zip), members)
            }
            [b'7', b'z', 0xBC, 0xAF, 0x27, 0x1C] => {
                listing::check_seven_zip(&mut reader, size)?;
                let contents = sevenz_rust2::Archive::read_with_memory_limit(
                    &mut reader,
                    &Password::empty(),
                    limits::DICTIONARY >> 10,
                )?;
                if contents.files.len() > limits::ARCHIVE_MEMBERS {
                    return Err(ArchiveError::TooManyMembers);
                }
                let files = contents.files.iter().enumerate();
                let members =
                    files.map(|(index, file)| Member { name: file.name.clone(), size: file.size, index }).collect();
                (Kind::SevenZip(reader, Box::new(contents)), members)
            }
            [0x1F, 0x8B, 8, ..] => (Kind::Gzip(reader), whole()),
            [b'R', b'a', b'r', b'!', 0x1A, 7] => return Err(ArchiveError::Unsupported("RAR")),
            [0xFD, b'7', b'z', b'X', b'Z', 0] => return Err(ArchiveError::Unsupported("xz")),
            _ => (Kind::Plain(reader), whole()),
        };
        members.retain(|member| member.name.is_empty() || (member.size > 0 && !is_litter(&member.name)));
        Ok(Self { kind, members })
    }

    /// The files, without folders, empty files and what macOS leaves behind.
    pub fn members(&self) -> &[Member] {
        &self.members
    }

    /// Whether this is a zip or 7z archive, as opposed to a single file.
    pub fn has_names(&self) -> bool {
        matches!(self.kind, Kind::Zip(_) | Kind::SevenZip(..))
    }

    /// How many bytes have to be unpacked to read these members. In a solid block, that is all up to the last of them.
    pub fn cost(&self, wanted: &[Member]) -> u64 {
        let Kind::SevenZip(_, contents) = &self.kind else {
            return wanted.iter().map(|member| member.size).fold(0, u64::saturating_add);
        };
        let blocks = &contents.stream_map.file_block_index;
        let last: HashMap<_, _> = wanted.iter().map(|member| (blocks.get(member.index), member.index)).collect();
        let is_passed = |index: &usize| last.get(&blocks.get(*index)).is_some_and(|last| index <= last);
        (0..contents.files.len()).filter(is_passed).map(|index| contents.files[index].size).fold(0, u64::saturating_add)
    }

    /// Unpacks one member of at most `limit` bytes.
    pub fn read(&mut self, member: &Member, limit: usize) -> Result<Vec<u8>, ArchiveError> {
        let mut found = Vec::new();
        self.read_each(std::slice::from_ref(member), limit, |_, bytes| found = bytes)?;
        Ok(found)
    }

    /// Unpacks some members, given in the archive's order, in one pass.
    pub fn read_each(
        &mut self,
        wanted: &[Member],
        limit: usize,
        mut each: impl FnMut(&Member, Vec<u8>),
    ) -> Result<(), ArchiveError> {
        if wanted.iter().any(|member| member.size > limit as u64) {
            return Err(limits::too_large(limit).into());
        }
        let mut wanted = wanted;
        while let Some(member) = wanted.first() {
            let bytes = match &mut self.kind {
                Kind::Plain(reader) => read_at_most(rewound(reader)?, limit)?,
                Kind::Gzip(reader) => read_at_most(flate2::read::MultiGzDecoder::new(rewound(reader)?), limit)?,
                Kind::Zip(zip) => {
                    let (encrypted, packed) =
                        zip.by_index_raw(member.index).map(|file| (file.encrypted(), file.compressed_size()))?;
                    if encrypted {
                        return Err(ArchiveError::Password);
                    }
                    // Many small members could share one long run of empty blocks.
                    if packed > 2 * member.size + 128 {
                        return Err(io::Error::other("the zip archive has a file that is mostly padding").into());
                    }
                    read_at_most(zip.by_index(member.index)?, member.size as usize)?
                }
                Kind::SevenZip(reader, contents) => {
                    read_block(reader, contents, &mut wanted, limit, &mut each)?;
                    continue;
                }
            };
            each(member, bytes);
            wanted = &wanted[1..];
        }
        Ok(())
    }
}

fn rewound<R: Seek>(reader: &mut R) -> io::Result<&mut R> {
    reader.rewind()?;
    Ok(reader)
}

/// A name that is not UTF-8 is taken as code page 437, as the zip format says. It only labels the member.
fn zip_member<R: Read + Seek>(zip: &mut zip::ZipArchive<R>, index: usize) -> Result<Member, ArchiveError> {
    let file = zip.by_index_raw(index)?;
    Ok(Member { name: file.name()?.into_owned(), size: file.size(), index })
}

fn is_litter(name: &str) -> bool {
    name.split(['/', '\\']).any(|part| part == "__MACOSX" || part == ".DS_Store" || part.starts_with("._"))
}

/// Unpacks the 7z block that holds the first wanted member, and takes all that it holds off `wanted`.
fn read_block<R: Read + Seek>(
    reader: &mut R,
    contents: &sevenz_rust2::Archive,
    wanted: &mut &[Member],
    limit: usize,
    each: &mut impl FnMut(&Member, Vec<u8>),
) -> Result<(), ArchiveError> {
    let block_of = |member: &Member| contents.stream_map.file_block_index.get(member.index).copied().flatten();
    let missing = || ArchiveError::SevenZip("a file has no data".into());
    let block = block_of(&wanted[0]).ok_or_else(missing)?;
    if contents.blocks[block].get_unpack_size() > limits::SOLID_BLOCK {
        return Err(ArchiveError::SevenZip(format!("it has a solid block of over {} GiB", limits::SOLID_BLOCK >> 30)));
    }
    if contents.blocks[block].coders.len() > limits::SEVEN_ZIP_CODERS {
        return Err(ArchiveError::SevenZip(format!("it chains more than {} methods", limits::SEVEN_ZIP_CODERS)));
    }
    let before = wanted.len();
    let password = Password::empty();
    let decoder = BlockDecoder::new_with_memory_limit(1, limits::DICTIONARY >> 10, block, contents, &password, reader);
    decoder.for_each_entries(&mut |entry, data| {
        if std::ptr::eq(entry, &contents.files[wanted[0].index]) {
            each(&wanted[0], read_at_most(data, limit)?);
            *wanted = &wanted[1..];
        }
        Ok(wanted.first().is_some_and(|next| block_of(next) == Some(block)))
    })?;
    if wanted.len() == before { Err(missing()) } else { Ok(()) }
}
