//! The system's file dialog, and what is done with the file.

use std::path::PathBuf;
use std::time::{Duration, Instant};

use supercycle_formats::patch;

use super::{Finished, Player, Screen};
use crate::disk;
use crate::game::{ARCHIVE_EXTENSIONS, Location, Patch, ROM_EXTENSIONS};

/// Nobody cancels a dialog this fast, so there was none.
const NEVER_SHOWN: Duration = Duration::from_millis(250);

#[derive(Clone, Copy, PartialEq)]
pub enum Purpose {
    Game,
    Patch,
    State,
    Movie,
    Cheats,
    Script,
    Symbols,
    Preset,
    Pack,
    Folder,
    /// Where to put an in-game save that could not be written.
    Rescue,
}

impl Player {
    pub fn pick(&mut self, purpose: Purpose) {
        if std::mem::replace(&mut self.is_picking, true) {
            return;
        }
        let data = &self.services.folders.data;
        let games = self.recent.games.first().and_then(|game| game.path.parent()).map(PathBuf::from);
        let (title, extensions, folder) = match purpose {
            Purpose::Game => ("Open a game", [ROM_EXTENSIONS, ARCHIVE_EXTENSIONS, &["bin"]].concat(), games),
            Purpose::Patch => ("Apply a patch", [&patch::EXTENSIONS, ARCHIVE_EXTENSIONS].concat(), games),
            Purpose::State => ("Load a state", vec!["state"], self.ask(|session| session.folder.clone())),
            Purpose::Movie => ("Play a movie", vec!["scmovie", "bk2"], Some(data.join("movies"))),
            Purpose::Cheats => ("Import cheats", vec!["cht"], games),
            Purpose::Script => ("Run a script", vec!["lua"], games),
            Purpose::Preset => {
                let beside = self.settings.graphics.preset.as_ref().and_then(|preset| preset.parent());
                ("Choose a shader preset", vec!["slangp"], beside.map(PathBuf::from))
            }
            Purpose::Pack => ("Choose a texture pack's pack.toml", vec!["toml"], Some(data.join("packs"))),
            Purpose::Symbols => ("Load symbols", supercycle_debugger::SYMBOL_EXTENSIONS.into(), games),
            Purpose::Folder => ("Add a folder of games", Vec::new(), None),
            Purpose::Rescue => ("Save a copy", vec!["srm"], None),
        };
        let mut dialog = rfd::AsyncFileDialog::new().set_title(title);
        if !extensions.is_empty() {
            let both_cases: Vec<_> =
                extensions.iter().flat_map(|&extension| [extension.into(), extension.to_uppercase()]).collect();
            dialog = dialog.add_filter(extensions.join(", "), &both_cases).add_filter("All files", &["*"]);
        }
        if let Some(folder) = folder {
            dialog = dialog.set_directory(folder);
        }
        let name = self.game.as_ref().map(|game| game.location.name()).unwrap_or_default();
        let (finished, notices) = (self.finished.0.clone(), self.services.notices.clone());
        std::thread::spawn(move || {
            let start = Instant::now();
            let file = match purpose {
                Purpose::Folder => pollster::block_on(dialog.pick_folder()),
                Purpose::Rescue => pollster::block_on(dialog.set_file_name(format!("{name}.srm")).save_file()),
                _ => pollster::block_on(dialog.pick_file()),
            };
            if file.is_none() && start.elapsed() < NEVER_SHOWN {
                notices.warn("This desktop has no file dialog: install zenity, or drop the file on the window");
            }
            let _ = finished.send(Finished::Picking(purpose, file.map(PathBuf::from)));
            notices.wake_ui();
        });
    }

    pub(super) fn picked(&mut self, purpose: Purpose, path: Option<PathBuf>) {
        self.is_picking = false;
        if let Some(path) = path {
            self.use_file(purpose, path);
        }
    }

    pub fn use_file(&mut self, purpose: Purpose, path: PathBuf) {
        match purpose {
            Purpose::Game => self.open(Location::of(path)),
            Purpose::Patch => self.repatch(Patch::File(path)),
            Purpose::State if self.with_session(|session| session.load_state(&path)) => self.return_to_game(),
            Purpose::Movie if self.with_session(|session| session.play_movie(&path)) => self.return_to_game(),
            Purpose::State | Purpose::Movie => {}
            Purpose::Cheats => _ = self.with_session(|session| session.import_cheats(&path)),
            Purpose::Script => _ = self.with_session(|session| session.run_script(&path, false)),
            Purpose::Preset => self.choose_preset(Some(path)),
            Purpose::Pack => self.choose_pack(&path),
            Purpose::Symbols => _ = self.with_session(|session| session.load_symbols(&path)),
            Purpose::Folder => {
                self.add_folder(path);
                self.show(Screen::Library);
            }
            Purpose::Rescue => {
                if let Some(Screen::Unsaved { save, next }) = self.screens.last().cloned()
                    && self.services.notices.report(disk::write(&path, &save))
                {
                    self.abandon_game(next);
                }
            }
        }
    }

    /// Opens the current game again with another patch.
    pub fn repatch(&mut self, patch: Patch) {
        if let Some(game) = &self.game {
            self.open(Location { patch, ..game.location.clone() });
        }
    }
}
