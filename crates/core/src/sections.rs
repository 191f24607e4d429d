//! The container of a saved state: named, versioned sections with bincode inside. No other module knows bincode.

use bincode::config::{Config, standard};
use serde::Serialize;
use serde::de::DeserializeOwned;

use crate::StateError;

const MAGIC: &[u8; 8] = b"SCYSTATE";

/// No section of a real state comes near this size, so a damaged length cannot ask for more memory.
const MAX_SECTION: usize = 4 << 20;

/// The room that each section has beyond its memories, for registers and for values whose size varies.
const SPARE: usize = 2048;

fn config() -> impl Config {
    standard().with_fixed_int_encoding().with_limit::<MAX_SECTION>()
}

#[derive(Clone, Copy)]
pub struct Section {
    /// Four bytes.
    pub name: &'static str,
    pub version: u16,
}

pub struct Writer<'a>(&'a mut Vec<u8>);

impl<'a> Writer<'a> {
    pub fn new(bytes: &'a mut Vec<u8>) -> Self {
        bytes.clear();
        bytes.extend_from_slice(MAGIC);
        Self(bytes)
    }

    /// Pads the section to a size that depends on `memory` alone, as libretro needs states of one size.
    pub fn section(&mut self, section: Section, value: &impl Serialize, memory: usize) {
        let size = memory + SPARE;
        self.0.extend_from_slice(section.name.as_bytes());
        self.0.extend_from_slice(&section.version.to_le_bytes());
        self.0.extend_from_slice(&(size as u32).to_le_bytes());
        let end = self.0.len() + size;
        bincode::serde::encode_into_std_write(value, self.0, config()).expect("plain data encodes into a vector");
        assert!(self.0.len() <= end, "the {} section has outgrown its room", section.name);
        self.0.resize(end, 0);
    }
}

pub struct Reader<'a>(&'a [u8]);

impl<'a> Reader<'a> {
    pub fn new(bytes: &'a [u8]) -> Result<Self, StateError> {
        bytes.strip_prefix(MAGIC).map(Self).ok_or(StateError::NotAState)
    }

    /// The version and body of the first section with this name.
    fn find(&self, wanted: &str) -> Option<(u16, &'a [u8])> {
        let mut rest = self.0;
        loop {
            let (name, after) = rest.split_first_chunk::<4>()?;
            let (version, after) = after.split_first_chunk()?;
            let (size, after) = after.split_first_chunk()?;
            let (body, after) = after.split_at_checked(u32::from_le_bytes(*size) as usize)?;
            if name == wanted.as_bytes() {
                return Some((u16::from_le_bytes(*version), body));
            }
            rest = after;
        }
    }

    pub fn optional<T: DeserializeOwned>(&self, section: Section) -> Result<Option<T>, StateError> {
        self.find(section.name).map(|_| self.section(section)).transpose()
    }

    pub fn section<T: DeserializeOwned>(&self, section: Section) -> Result<T, StateError> {
        let name = section.name.trim_end();
        match self.find(section.name) {
            Some((version, _)) if version > section.version => Err(StateError::Newer { section: name, version }),
            Some((version, body)) if version == section.version => {
                bincode::serde::borrow_decode_from_slice(body, config())
                    .map(|(value, _)| value)
                    .map_err(|_| StateError::Damaged(name))
            }
            _ => Err(StateError::Damaged(name)),
        }
    }
}
