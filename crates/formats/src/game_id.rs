use supercycle::Rom;

/// Names the ROM that a state or movie belongs to.
#[derive(Clone, Debug, Eq, PartialEq)]
pub struct GameId {
    /// `Rom::hash` of the image after patching.
    pub hash: u128,
    /// The title in the header, for messages.
    pub title: String,
}

impl GameId {
    /// Identifies a ROM.
    pub fn of(rom: &Rom) -> Self {
        Self { hash: rom.hash(), title: rom.header().title.clone() }
    }

    /// The first 16 hexadecimal digits of the hash.
    pub fn short(&self) -> String {
        format!("{:016x}", self.hash >> 64)
    }
}

impl std::fmt::Display for GameId {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        write!(f, "\"{}\" ({})", self.title.escape_debug(), self.short())
    }
}
