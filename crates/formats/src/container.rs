//! The layout that state files and movies share: named, versioned, compressed sections under one checksum.

use crate::GameId;

const CONTAINER_VERSION: u16 = 1;

/// Why a state file or movie was refused.
#[derive(Debug, Eq, PartialEq, thiserror::Error)]
pub enum FileError {
    /// The signature is that of another kind of file.
    #[error("it is not a Supercycle {0}")]
    WrongKind(&'static str),
    /// The checksum or the contents are wrong.
    #[error("it is damaged: {0}")]
    Damaged(String),
    /// A part of it is unknown to this release.
    #[error("it comes from a newer release of Supercycle (it has version {version} of \"{}\")", part.escape_debug())]
    Newer {
        /// The section's name, or "file".
        part: String,
        /// The version found.
        version: u16,
    },
    /// It was made with another ROM.
    #[error("it belongs to another ROM: {found}, not {expected}")]
    OtherGame {
        /// The ROM in the file.
        found: GameId,
        /// The ROM being played.
        expected: GameId,
    },
    /// It unpacks to more than its limit, given in bytes.
    #[error("it is larger than the limit of {} MiB", .0 >> 20)]
    TooLarge(usize),
}

pub(crate) fn damaged(why: impl Into<String>) -> FileError {
    FileError::Damaged(why.into())
}

/// One kind of file.
pub(crate) struct Layout {
    pub signature: &'static [u8; 8],
    pub kind: &'static str,
    pub limit: usize,
    /// Each section's name and current version.
    pub sections: &'static [(&'static str, u16)],
}

impl Layout {
    fn version_of(&self, name: &[u8]) -> Option<(&'static str, u16)> {
        self.sections.iter().copied().find(|(known, _)| known.as_bytes() == name)
    }

    pub fn encode(&self, sections: &[(&str, &[u8])]) -> Vec<u8> {
        let mut out = [&self.signature[..], &CONTAINER_VERSION.to_le_bytes()].concat();
        for (name, data) in sections {
            let (_, version) = self.version_of(name.as_bytes()).expect("a section of this layout");
            let packed = lz4_flex::compress(data);
            out.push(name.len() as u8);
            out.extend(name.as_bytes());
            out.extend(version.to_le_bytes());
            out.extend((data.len() as u32).to_le_bytes());
            out.extend((packed.len() as u32).to_le_bytes());
            out.extend(packed);
        }
        out.extend(crc32fast::hash(&out).to_le_bytes());
        out
    }

    pub fn decode(&self, bytes: &[u8]) -> Result<Sections, FileError> {
        if !bytes.starts_with(self.signature) {
            return Err(FileError::WrongKind(self.kind));
        }
        let (body, checksum) = bytes.split_last_chunk::<4>().expect("longer than the signature");
        if crc32fast::hash(body) != u32::from_le_bytes(*checksum) {
            return Err(damaged("its checksum is wrong"));
        }
        let mut fields = Fields(body);
        fields.take(self.signature.len())?;
        let version = fields.u16()?;
        if version > CONTAINER_VERSION {
            return Err(FileError::Newer { part: "file".into(), version });
        }
        let mut sections = Sections(Vec::new());
        let mut room = self.limit;
        while !fields.0.is_empty() {
            let name_length = fields.u8()?;
            let name = fields.take(name_length.into())?;
            let (version, size, packed_size) = (fields.u16()?, fields.u32()? as usize, fields.u32()? as usize);
            let packed = fields.take(packed_size)?;
            let Some((name, _)) = self.version_of(name).filter(|&(_, current)| version <= current) else {
                return Err(FileError::Newer { part: String::from_utf8_lossy(name).into(), version });
            };
            room = room.checked_sub(size).ok_or(FileError::TooLarge(self.limit))?;
            match lz4_flex::decompress(packed, size) {
                Ok(data) if data.len() == size && sections.optional(name).is_none() => sections.0.push((name, data)),
                _ => return Err(damaged(format!("section \"{name}\" cannot be unpacked"))),
            }
        }
        Ok(sections)
    }
}

pub(crate) struct Sections(Vec<(&'static str, Vec<u8>)>);

impl Sections {
    pub fn optional(&self, name: &str) -> Option<Fields<'_>> {
        self.0.iter().find(|(known, _)| *known == name).map(|(_, data)| Fields(data))
    }

    pub fn required(&self, name: &str) -> Result<Fields<'_>, FileError> {
        self.optional(name).ok_or_else(|| damaged(format!("section \"{name}\" is missing")))
    }
}

/// Reads little-endian values from the front of a section.
pub(crate) struct Fields<'a>(pub &'a [u8]);

impl<'a> Fields<'a> {
    pub fn take(&mut self, count: usize) -> Result<&'a [u8], FileError> {
        self.0.split_off(..count).ok_or_else(|| damaged("it ends early"))
    }

    fn array<const N: usize>(&mut self) -> Result<[u8; N], FileError> {
        Ok(self.take(N)?.try_into().expect("N bytes"))
    }

    pub fn u8(&mut self) -> Result<u8, FileError> {
        self.array().map(u8::from_le_bytes)
    }

    pub fn u16(&mut self) -> Result<u16, FileError> {
        self.array().map(u16::from_le_bytes)
    }

    pub fn u32(&mut self) -> Result<u32, FileError> {
        self.array().map(u32::from_le_bytes)
    }

    pub fn u64(&mut self) -> Result<u64, FileError> {
        self.array().map(u64::from_le_bytes)
    }
}

impl GameId {
    pub(crate) fn encode(&self) -> Vec<u8> {
        [&self.hash.to_le_bytes(), self.title.as_bytes()].concat()
    }

    pub(crate) fn decode(mut fields: Fields) -> Result<Self, FileError> {
        Ok(Self {
            hash: u128::from_le_bytes(fields.array()?),
            title: String::from_utf8_lossy(fields.0).chars().take(64).collect(),
        })
    }

    /// Fails unless this, read from a file, names the ROM `expected`.
    pub fn must_be(&self, expected: &GameId) -> Result<(), FileError> {
        if self.hash == expected.hash {
            return Ok(());
        }
        Err(FileError::OtherGame { found: self.clone(), expected: expected.clone() })
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    const OLD: Layout = Layout { signature: b"TESTFILE", kind: "test", limit: 1 << 20, sections: &[("one", 1)] };

    #[test]
    fn a_newer_or_unknown_section_is_refused_by_name() {
        let new = Layout { sections: &[("one", 2), ("two", 1)], ..OLD };
        for (part, version) in [("one", 2), ("two", 1)] {
            let refusal = OLD.decode(&new.encode(&[(part, b"data")])).err();
            assert_eq!(refusal, Some(FileError::Newer { part: part.into(), version }));
        }
    }

    #[test]
    fn a_section_past_the_limit_is_not_unpacked() {
        let file = OLD.encode(&[("one", &vec![0; OLD.limit + 1])]);
        assert_eq!(OLD.decode(&file).err(), Some(FileError::TooLarge(OLD.limit)));
    }

    #[test]
    fn every_cut_and_every_flipped_byte_is_noticed() {
        let file = OLD.encode(&[("one", b"some data")]);
        assert_eq!(OLD.decode(&file).unwrap().required("one").unwrap().0, b"some data");
        for at in 0..file.len() {
            let mut flipped = file.clone();
            flipped[at] ^= 1;
            assert!(OLD.decode(&flipped).is_err() && OLD.decode(&file[..at]).is_err());
        }
    }
}
