//! A save state as it is stored: the console's state with a thumbnail, compression and a checksum.

use crate::container::{Layout, damaged};
use crate::{FileError, GameId, Picture, limits};

const LAYOUT: Layout = Layout {
    signature: b"SCYSAVED",
    kind: "state",
    limit: limits::STATE,
    sections: &[("game", 1), ("about", 1), ("picture", 1), ("console", 1)],
};

/// The contents of a `.state` file.
#[derive(Clone, Debug, Eq, PartialEq)]
pub struct StateFile {
    /// The ROM that it belongs to.
    pub game: GameId,
    /// When it was made, in seconds since 1970.
    pub saved_at: u64,
    /// CRC-32 of the `.srm` file at that time, or 0. It tells whether the game has been saved since.
    pub save_checksum: u32,
    /// What was on the screen. It may be empty.
    pub picture: Picture,
    /// The bytes of `Console::save_state`.
    pub console: Vec<u8>,
}

impl StateFile {
    /// The file's bytes.
    pub fn encode(&self) -> Vec<u8> {
        let about = [&self.saved_at.to_le_bytes()[..], &self.save_checksum.to_le_bytes()].concat();
        let size = [self.picture.width as u16, self.picture.height as u16];
        let picture: Vec<u8> = size.iter().chain(&self.picture.pixels).flat_map(|word| word.to_le_bytes()).collect();
        let game = self.game.encode();
        LAYOUT.encode(&[("game", &game), ("about", &about), ("picture", &picture), ("console", &self.console)])
    }

    /// Reads a file. Check [`GameId::must_be`] before loading its state, for an error that names both ROMs.
    pub fn decode(bytes: &[u8]) -> Result<Self, FileError> {
        let sections = LAYOUT.decode(bytes)?;
        let mut about = sections.required("about")?;
        let mut picture = sections.required("picture")?;
        let (width, height) = (usize::from(picture.u16()?), usize::from(picture.u16()?));
        if width > 512 || height > 480 || (width == 0) != (height == 0) {
            return Err(damaged("its picture has an impossible size"));
        }
        let pixels = picture.take(width * height * 2)?.as_chunks().0.iter().map(|&p| u16::from_le_bytes(p)).collect();
        Ok(Self {
            game: GameId::decode(sections.required("game")?)?,
            saved_at: about.u64()?,
            save_checksum: about.u32()?,
            picture: Picture { width, height, pixels },
            console: sections.required("console")?.0.to_vec(),
        })
    }
}
