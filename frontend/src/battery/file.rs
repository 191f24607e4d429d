//! The `.srm` file: raw save RAM, as other emulators keep it.

use std::fs::{self, File};
use std::path::{Path, PathBuf};

use supercycle_formats::limits;

use crate::disk;
use crate::notices::Notices;

struct Place {
    path: PathBuf,
    /// What we last read or wrote there.
    known: Option<Vec<u8>>,
    backed_up: bool,
}

pub struct SaveFile {
    /// Beside the ROM first, then in `home`.
    places: Vec<Place>,
    home: PathBuf,
    /// The save as it stands on disk.
    pub stored: Vec<u8>,
    /// A newer save that could not be written anywhere.
    pub unwritten: Option<Vec<u8>>,
    /// Save RAM came from a state, so the next write must keep a copy of what it replaces.
    pub protect: bool,
    warned_of_fallback: bool,
}

impl SaveFile {
    /// Reads the newest save there is. One that exists and cannot be read is an error, as playing on would hide it.
    pub fn open(beside: Option<PathBuf>, home: &Path, notices: &Notices) -> anyhow::Result<Self> {
        let place =
            |path: PathBuf| Ok(Place { known: disk::read_if_there(&path, limits::TEXT)?, path, backed_up: false });
        let places: Vec<_> =
            beside.into_iter().chain([home.join("game.srm")]).map(place).collect::<anyhow::Result<_>>()?;
        let found = places.iter().rev().filter(|place| place.known.is_some());
        let newest = found.max_by_key(|place| fs::metadata(&place.path).and_then(|file| file.modified()).ok());
        if let Some(newest) = newest.filter(|newest| places[0].known.is_some() && newest.known != places[0].known) {
            notices.warn(format!("Using {}, which is newer than the save beside the game", newest.path.display()));
        }
        let stored = newest.and_then(|place| place.known.clone()).unwrap_or_default();
        let mut file =
            Self { places, home: home.into(), stored, unwritten: None, protect: false, warned_of_fallback: false };
        if let [first, second] = &file.places[..]
            && let Err(error) = disk::begin_write(&first.path)
        {
            notices.warn(format!(
                "The game's folder cannot be written ({error}), so saves go to {}",
                second.path.display()
            ));
            file.warned_of_fallback = true;
        }
        Ok(file)
    }

    pub fn path(&self) -> &Path {
        let current = self.places.iter().find(|place| place.known.as_ref() == Some(&self.stored));
        &current.unwrap_or(&self.places[usize::from(self.warned_of_fallback).min(self.places.len() - 1)]).path
    }

    pub fn checksum(&self) -> u32 {
        crc32fast::hash(&self.stored)
    }

    /// Writes to the first place that takes it. After an error the data is in `unwritten`.
    pub fn write(&mut self, save_ram: Vec<u8>, notices: &Notices) -> anyhow::Result<()> {
        // Other emulators append a clock to the file.
        let bytes = [&save_ram[..], self.stored.get(save_ram.len()..).unwrap_or_default()].concat();
        self.unwritten = Some(save_ram);
        // Keeps another copy of the player from writing between our look at the file and our write.
        let _turn = File::create(self.home.join("write.lock")).inspect(|lock| _ = lock.lock());
        if let Err(error) = self.write_to(0, &bytes, notices) {
            if self.places.len() == 1 || self.write_to(1, &bytes, notices).is_err() {
                return Err(error);
            }
            if !std::mem::replace(&mut self.warned_of_fallback, true) {
                notices.warn(format!("{error:#}. The save went to {}", self.places[1].path.display()));
            }
        }
        (self.stored, self.unwritten, self.protect) = (bytes, None, false);
        Ok(())
    }

    fn write_to(&mut self, index: usize, bytes: &[u8], notices: &Notices) -> anyhow::Result<()> {
        let place = &mut self.places[index];
        if let Some(old) = disk::read_if_there(&place.path, limits::TEXT)?.filter(|old| old != bytes) {
            let foreign = place.known.as_ref() != Some(&old);
            if foreign || self.protect {
                let kept = self.home.join(format!("replaced-{:08x}.srm", crc32fast::hash(&old)));
                disk::write(&kept, &old)?;
                let cause = if foreign {
                    "Another program changed this game's save"
                } else {
                    "The game saved after a state was loaded"
                };
                notices.warn(format!("{cause}. The save that this replaces is kept as {}", kept.display()));
            }
            if !place.backed_up {
                disk::write(&place.path.with_extension("srm.bak"), &old)?;
            }
            place.backed_up = true;
        }
        disk::write(&place.path, bytes)?;
        place.known = Some(bytes.into());
        Ok(())
    }
}
