//! The files around a SNES game: archives, patches, cheats, state files, movies and symbols.
//!
//! Bytes go in and values come out: only [`companions`] and [`limits`] open paths. Every reader has a limit in [`limits`] and a
//! typed error whose text is fit to show to a user. docs/formats.md describes the layouts.
#![forbid(unsafe_code)]

pub mod archive;
pub mod cheat;
pub mod companions;
mod container;
mod game_id;
pub mod limits;
pub mod movie;
pub mod patch;
mod picture;
pub mod remote;
pub mod rom_file;
pub mod state_file;
pub mod symbols;
pub mod tiles;

pub use container::FileError;
pub use game_id::GameId;
pub use picture::Picture;

/// Decodes a text file: UTF-8, or what its byte-order mark says.
pub fn text(bytes: &[u8]) -> std::borrow::Cow<'_, str> {
    encoding_rs::UTF_8.decode(bytes).0
}
