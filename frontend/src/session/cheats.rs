//! A game's cheat list.

use std::path::Path;

use anyhow::Context;
use supercycle_formats::cheat::{self, Entry};
use supercycle_formats::limits;

use super::Session;
use crate::disk;

const FILE: &str = "cheats.cht";

fn read(path: &Path) -> anyhow::Result<Vec<Entry>> {
    cheat::read_cht(&disk::read(path, limits::TEXT)?).with_context(|| format!("{} cannot be read", path.display()))
}

impl Session {
    pub fn cheats(&self) -> &[Entry] {
        &self.cheats
    }

    /// Takes the game's own list, or else a `.cht` beside the ROM.
    pub(super) fn read_cheats(&mut self) -> anyhow::Result<()> {
        let own = Some(self.folder.join(FILE)).filter(|path| path.exists());
        if let Some(path) = own.or_else(|| self.game.location.beside("cht")) {
            self.cheats = read(&path)?;
            self.apply_cheats();
        }
        if !self.setup.cheats.is_empty() {
            self.services.notices.say("Cheats are on");
        }
        Ok(())
    }

    /// Adds the entries of a `.cht` file that are not in the list yet.
    pub fn import_cheats(&mut self, path: &Path) -> anyhow::Result<()> {
        let known: std::collections::HashSet<_> = self.cheats.iter().map(|entry| &entry.code).collect();
        let new: Vec<_> = read(path)?.into_iter().filter(|entry| !known.contains(&entry.code)).collect();
        self.services.notices.say(format!("Cheats added: {}", new.len()));
        self.set_cheats([&self.cheats[..], &new].concat());
        Ok(())
    }

    pub fn set_cheats(&mut self, entries: Vec<Entry>) {
        let (path, text) = (self.folder.join(FILE), cheat::write_cht(&entries));
        self.services.writer.queue(move |_| {
            if path.exists() {
                read(&path).context("The cheat list is left as it is")?;
            }
            disk::write(&path, text.as_bytes())
        });
        self.cheats = entries;
        if self.tape.is_some() {
            self.services.notices.say("A movie keeps its cheats, so this takes effect when it stops");
        } else if self.netplay.is_some() {
            self.services.notices.say("A match keeps the host's cheats, so this takes effect when it ends");
        } else {
            self.apply_cheats();
        }
    }

    pub(super) fn apply_cheats(&mut self) {
        let enabled = self.cheats.iter().filter(|entry| entry.enabled);
        let mut codes = enabled.flat_map(|entry| cheat::parse_codes(&entry.code)).flatten();
        self.setup.cheats = codes.by_ref().take(limits::CHEATS).collect();
        if codes.next().is_some() {
            self.services.notices.warn(format!("Only the first {} codes are in force", limits::CHEATS));
        }
        self.console.set_cheats(&self.setup.cheats);
        self.history.cut();
    }
}
