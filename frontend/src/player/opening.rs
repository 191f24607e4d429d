//! Opening files, and leaving one game for another.

use std::path::PathBuf;

use supercycle_formats::patch;
use supercycle_hd::MANIFEST;

use super::{Finished, Player, Purpose, Screen};
use crate::disk;
use crate::game::{self, Game, Location, Opened, has_extension};
use crate::session::Session;

#[derive(Clone)]
pub struct Request {
    pub location: Location,
    /// Start at power-on, whatever the resume setting.
    pub afresh: bool,
    pub movie: Option<PathBuf>,
    /// Show the library once the game is open.
    pub behind_library: bool,
}

impl From<Location> for Request {
    fn from(location: Location) -> Self {
        Self { location, afresh: false, movie: None, behind_library: false }
    }
}

/// What follows when the current game has been put away.
#[derive(Clone)]
pub enum Next {
    Play(Box<(Game, Request)>),
    Quit,
}

impl Player {
    /// Opens what the command line names.
    pub fn begin(&mut self, mut location: Location, movie: Option<PathBuf>) {
        if location.path.is_dir() {
            self.add_folder(std::mem::take(&mut location).path);
        }
        let behind_library = location.is_built_in() && movie.is_none() && !self.settings.library.folders.is_empty();
        if location.is_built_in() && !behind_library {
            self.services.notices.hint("Drop a game or a folder here, or press Esc for the menu");
        }
        self.open(Request { movie, behind_library, ..location.into() });
    }

    /// Archives can be large, so the work is done on another thread.
    pub fn open(&mut self, request: impl Into<Request>) {
        self.openings += 1;
        self.is_opening = true;
        let (request, number, settings) = (request.into(), self.openings, self.settings.clone());
        let (finished, notices) = (self.finished.0.clone(), self.services.notices.clone());
        let folders = self.services.folders.clone();
        std::thread::spawn(move || {
            let opened = game::open(&request.location, &settings, &folders);
            let _ = finished.send(Finished::Opening(number, request, opened));
            notices.wake_ui();
        });
    }

    /// Does the fitting thing with a dropped file.
    pub fn open_dropped(&mut self, path: PathBuf) {
        let kinds: [(&[&str], _); _] = [
            (&patch::EXTENSIONS, Purpose::Patch),
            (&["state"], Purpose::State),
            (&["scmovie", "bk2"], Purpose::Movie),
            (&["cht"], Purpose::Cheats),
            (&["lua"], Purpose::Script),
            (&supercycle_debugger::SYMBOL_EXTENSIONS, Purpose::Symbols),
        ];
        match kinds.into_iter().find(|(extensions, _)| has_extension(&path, extensions)) {
            _ if has_extension(&path, &["slangp"]) => self.use_file(Purpose::Preset, path),
            _ if path.ends_with(MANIFEST) || path.join(MANIFEST).is_file() => self.use_file(Purpose::Pack, path),
            _ if path.is_dir() => self.use_file(Purpose::Folder, path),
            Some(_) if self.game.is_none() => self.services.notices.warn("Open the game first"),
            kind => self.use_file(kind.map_or(Purpose::Game, |(_, purpose)| purpose), path),
        }
    }

    pub(super) fn add_folder(&mut self, folder: PathBuf) {
        if !self.settings.library.folders.contains(&folder) {
            self.settings.library.folders.push(folder);
        }
    }

    pub(super) fn opened(&mut self, request: Request, opened: Opened) {
        self.is_opening = false;
        match opened {
            Opened::Game(game) => self.leave_game(Next::Play(Box::new((*game, request)))),
            Opened::Choice(names) => self.show(Screen::Chooser { request, names: names.into() }),
            Opened::BadPatch(error) => {
                self.problem(&error, Some(Location { patch: game::Patch::None, ..request.location }))
            }
            Opened::Failed(error) => self.problem(&error, None),
        }
    }

    fn problem(&mut self, error: &anyhow::Error, without_patch: Option<Location>) {
        eprintln!("supercycle: {error:#}");
        self.show(Screen::Problem { text: format!("{error:#}"), without_patch });
    }

    /// Goes on to `next`, unless that would lose the in-game save.
    pub fn leave_game(&mut self, next: Next) {
        let mut session = self.emulator.session.lock();
        match session.as_mut().and_then(Session::put_away) {
            Some(save) => {
                drop(session);
                self.show(Screen::Unsaved { save: save.into(), next });
            }
            None => {
                *session = None;
                drop(session);
                self.abandon_game(next);
            }
        }
    }

    pub fn abandon_game(&mut self, next: Next) {
        (*self.emulator.session.lock(), self.game) = (None, None);
        self.return_to_game();
        match next {
            Next::Play(next) => self.start(next.0, next.1),
            Next::Quit => self.has_quit = true,
        }
    }

    /// Quits with nobody to ask. A save that fits nowhere else goes to the system's temporary folder.
    pub fn terminate(&mut self) {
        let session = self.emulator.session.lock().take();
        if let Some(mut session) = session
            && let Some(save) = session.put_away()
        {
            let path =
                std::env::temp_dir().join(format!("supercycle-{}-{}.srm", session.game.id.short(), std::process::id()));
            if self.services.notices.report(disk::write(&path, &save)) {
                self.services.notices.warn(format!("The save was rescued to {}", path.display()));
            }
        }
        self.has_quit = true;
    }

    fn start(&mut self, game: Game, request: Request) {
        let options = self.settings.overrides(&game.settings_key).play(self.settings.play);
        match Session::start(game.clone(), options, self.services.clone()) {
            Ok(session) => *self.emulator.session.lock() = Some(session),
            Err(error) => {
                return self.problem(&error.context("The game was not started, so as not to hide its save"), None);
            }
        }
        self.recent.add(&game.location, &self.services);
        (self.game, self.fast_forward, self.slow_motion) = (Some(game), false, false);
        self.with_session(|session| if request.afresh { Ok(()) } else { session.resume() });
        if let Some(movie) = request.movie {
            self.use_file(Purpose::Movie, movie);
        }
        if let Some((path, trusted)) = self.first_script.take() {
            self.with_session(|session| session.run_script(&path, trusted));
        }
        if std::mem::take(&mut self.debugs_first) {
            self.paused = true;
            self.with_session(Session::open_debugger);
        }
        if request.behind_library {
            self.show(Screen::Library);
        }
    }
}
