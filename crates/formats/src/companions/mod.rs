//! The files that a cartridge needs besides its ROM: firmware, and an MSU-1 pack. These have to be searched for and
//! streamed, so this module opens paths.

pub mod firmware;
mod msu1;

use std::fmt;
use std::path::{Path, PathBuf};

use supercycle::Rom;

use self::firmware::{Dump, Missing};

/// A file that goes with a game, or the lack of one. Its text is for the user to see.
#[derive(Debug)]
pub enum Companion {
    /// The ROM file holds its firmware.
    Included(supercycle::Firmware),
    /// Firmware was found.
    Firmware(Dump),
    /// Firmware was not found, and its stand-in runs.
    StandIn(Missing),
    /// An MSU-1 pack was found.
    Msu1 {
        /// Its `.msu` file.
        data: PathBuf,
        /// How many `.pcm` files it has.
        tracks: usize,
    },
}

impl fmt::Display for Companion {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Included(kind) => write!(formatter, "Using the {kind} firmware in the ROM file"),
            Self::Firmware(dump) => write!(formatter, "Using the {} firmware in {}", dump.kind, dump.path.display()),
            Self::StandIn(missing) => write!(formatter, "Using the DSP-1 stand-in, which is not exact: {missing}"),
            Self::Msu1 { data, tracks } => {
                write!(formatter, "Using the MSU-1 pack {} (tracks: {tracks})", data.display())
            }
        }
    }
}

/// Gives a ROM the MSU-1 pack that has the name of `game`, its file, and the firmware that it needs. Firmware is
/// looked for beside the game and then in `folders`.
pub fn attach(mut rom: Rom, game: Option<&Path>, folders: &[PathBuf]) -> Result<(Rom, Vec<Companion>), Missing> {
    let game = game.and_then(|path| std::path::absolute(path).ok());
    let (game, beside) = (game.as_deref(), game.as_deref().and_then(Path::parent));
    let mut companions = Vec::new();
    if let Some(kind) = rom.missing_firmware() {
        let mut folders: Vec<_> = beside.map(Path::to_owned).into_iter().chain(folders.iter().cloned()).collect();
        folders.dedup();
        companions.push(match firmware::find(kind, &folders, firmware::identify) {
            Ok(dump) => {
                rom = rom.with_firmware(&dump.bytes).expect("an identified dump fits its chip");
                Companion::Firmware(dump)
            }
            Err(missing) if kind.has_stand_in() => Companion::StandIn(missing),
            Err(missing) => return Err(missing),
        });
    } else {
        companions.extend(rom.header().firmware().map(Companion::Included));
    }
    if let Some(pack) =
        beside.zip(game.and_then(Path::file_stem)).and_then(|(folder, name)| msu1::Files::find(folder, name))
    {
        companions.push(Companion::Msu1 { data: pack.data.clone(), tracks: pack.tracks.len() });
        rom = rom.with_msu1(std::sync::Arc::new(pack));
    }
    Ok((rom, companions))
}

/// Whether a folder holds any MSU-1 pack. [`attach`] lists the game's folder, which a caller with many ROMs can spare.
pub fn has_packs(folder: &Path) -> bool {
    entries(folder).iter().any(|path| path.extension().is_some_and(|kind| kind.eq_ignore_ascii_case("msu")))
}

/// The entries of a folder, in order. One that cannot be read has none.
fn entries(folder: &Path) -> Vec<PathBuf> {
    let mut paths: Vec<_> = folder.read_dir().into_iter().flatten().flatten().map(|entry| entry.path()).collect();
    paths.sort_by(|a, b| a.as_os_str().cmp(b.as_os_str()));
    paths
}
