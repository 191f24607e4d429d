//! State slots, their undo, and resuming.

use std::path::{Path, PathBuf};
use std::time::SystemTime;

use anyhow::Context;
use supercycle_formats::state_file::StateFile;
use supercycle_formats::{Picture, limits};

use super::Session;
use crate::disk;

pub const SLOTS: u8 = 9;

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Slot {
    /// From 1 to [`SLOTS`].
    Numbered(u8),
    Resume,
}

impl Slot {
    pub fn path(self, folder: &Path) -> PathBuf {
        match self {
            Self::Numbered(number) => folder.join(format!("slot{number}.state")),
            Self::Resume => folder.join("resume.state"),
        }
    }
}

/// Holds what a slot had before it was last written.
fn undo_path(path: &Path) -> PathBuf {
    path.with_extension("undo.state")
}

pub(super) struct Moment {
    state: Vec<u8>,
    picture: Picture,
    is_of_movie: bool,
}

impl From<StateFile> for Moment {
    fn from(file: StateFile) -> Self {
        Self { state: file.console, picture: file.picture, is_of_movie: false }
    }
}

impl Session {
    pub fn save_state(&mut self, number: u8) {
        let queued = self.try_save_state(number);
        self.services.notices.report(queued);
    }

    pub fn try_save_state(&mut self, number: u8) -> anyhow::Result<()> {
        // Such a state would bring the host's save into the guest's own game.
        anyhow::ensure!(!self.is_guest(), "Only the host can save a state of a match");
        self.last_saved_slot = Some(Slot::Numbered(number));
        self.write_state(Slot::Numbered(number));
        Ok(())
    }

    pub(super) fn write_state(&mut self, slot: Slot) {
        self.battery.flush();
        let Moment { state, picture, .. } = self.moment();
        let saved_at = SystemTime::UNIX_EPOCH.elapsed().map_or(0, |time| time.as_secs());
        let (game, path, save) = (self.game.id.clone(), slot.path(&self.folder), self.battery.file.clone());
        self.services.writer.queue(move |notices| {
            let file = StateFile { game, saved_at, save_checksum: save.lock().checksum(), picture, console: state };
            if let Some(old) = disk::read_if_there(&path, limits::STATE)? {
                disk::write(&undo_path(&path), &old).context("The state was not saved")?;
            }
            disk::write(&path, &file.encode()).context("The state was not saved")?;
            if let Slot::Numbered(number) = slot {
                notices.say(format!("Saved slot {number}"));
            }
            Ok(())
        });
    }

    /// Swaps the slot that was saved last with what it held before, so that a second undo is a redo.
    pub fn undo_save(&mut self) -> anyhow::Result<()> {
        self.services.writer.wait();
        let path = self.last_saved_slot.context("There is no save to undo")?.path(&self.folder);
        let older = disk::read_if_there(&undo_path(&path), limits::STATE)?.context("That slot was empty before")?;
        let newer = disk::read(&path, limits::STATE)?;
        disk::write(&path, &older)?;
        disk::write(&undo_path(&path), &newer)?;
        self.services.notices.say("The slot holds its earlier state again");
        Ok(())
    }

    pub fn load_slot(&mut self, number: u8) -> anyhow::Result<()> {
        self.services.writer.wait();
        let path = Slot::Numbered(number).path(&self.folder);
        anyhow::ensure!(path.exists(), "Slot {number} is empty");
        self.load_state(&path)?;
        self.services.notices.say(format!("Loaded slot {number}"));
        Ok(())
    }

    pub fn load_state(&mut self, path: &Path) -> anyhow::Result<()> {
        let loaded = self.read_state(path).and_then(|file| self.go_to(file.into()));
        loaded.with_context(|| format!("{} was not loaded", path.display()))
    }

    /// Goes back to the moment before the last load, so that a second undo is a redo.
    pub fn undo_load(&mut self) -> anyhow::Result<()> {
        self.may_alter()?;
        let moment = self.before_load.take().context("There is no load to undo")?;
        self.go_to(moment)?;
        self.services.notices.say("Back to before the load");
        Ok(())
    }

    /// Goes on from where the game was left, unless its in-game save has changed since.
    pub fn resume(&mut self) -> anyhow::Result<()> {
        let path = Slot::Resume.path(&self.folder);
        if !self.options.resume || !path.exists() {
            return Ok(());
        }
        let resumed = self.read_state(&path).and_then(|file| {
            if file.save_checksum != self.battery.file.lock().checksum() {
                self.services.notices.say("Starting from the in-game save, which is newer than where you left off");
                return Ok(());
            }
            self.go_to(file.into())?;
            self.services.notices.say("Resumed where you left off");
            Ok(())
        });
        // The next checkpoint would overwrite it, and a newer release may still read it.
        let set_aside = |_: &anyhow::Error| _ = std::fs::rename(&path, path.with_extension("refused.state"));
        resumed.inspect_err(set_aside).context("The game starts afresh, as its resume state cannot be loaded")
    }

    fn read_state(&self, path: &Path) -> anyhow::Result<StateFile> {
        let file = StateFile::decode(&disk::read(path, limits::STATE)?)?;
        file.game.must_be(&self.game.id)?;
        Ok(file)
    }

    pub(super) fn state_bytes(&self) -> Vec<u8> {
        let mut state = Vec::new();
        self.console.save_state(&mut state);
        state
    }

    fn moment(&self) -> Moment {
        let is_of_movie = self.is_playing_movie() || self.is_after_movie;
        Moment { state: self.state_bytes(), picture: self.picture.clone(), is_of_movie }
    }

    /// Lets [`Self::undo_load`] come back to now.
    pub(super) fn remember_for_undo(&mut self) {
        self.before_load = Some(self.moment());
    }

    fn go_to(&mut self, moment: Moment) -> anyhow::Result<()> {
        self.may_alter()?;
        let before = self.moment();
        self.console.load_state(&moment.state)?;
        self.stop_movie();
        self.is_after_movie = moment.is_of_movie;
        (self.before_load, self.picture) = (Some(before), moment.picture);
        self.history.cut();
        self.battery.replaced(self.console.save_ram());
        Ok(())
    }
}
