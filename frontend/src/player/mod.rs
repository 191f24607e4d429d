//! The player's state, and what each command does to it. The window and the menus are only ways to reach this.

mod actions;
mod debugging;
mod graphics;
mod netplay;
mod opening;
mod picker;
mod remote;

use std::path::PathBuf;
use std::sync::{Arc, mpsc};

use supercycle::Region;

pub use netplay::NetworkArguments;
pub use opening::{Next, Request};
pub use picker::Purpose;

use crate::disk::Writer;
use crate::emulator::Emulator;
use crate::folders::Folders;
use crate::game::{Game, Location, Opened};
use crate::input::{Action, Event, Mode};
use crate::library::{Recent, Scan};
use crate::notices::Notices;
use crate::session::{Services, Session};
use crate::settings::{Overrides, Settings, SettingsFile};
use crate::sound::Line;
use crate::video::View;

/// Something that covers the game, and pauses it outside a netplay match.
#[derive(Clone)]
pub enum Screen {
    Library,
    Pause,
    States,
    Settings,
    Cheats,
    Cartridge,
    Messages,
    Netplay,
    Chooser {
        request: Request,
        names: Arc<[String]>,
    },
    Problem {
        text: String,
        without_patch: Option<Location>,
    },
    /// The in-game save could not be written, and `next` would lose it.
    Unsaved {
        save: Arc<[u8]>,
        next: Next,
    },
}

/// The outcome of work done on another thread.
enum Finished {
    Opening(u32, Request, Opened),
    Picking(Purpose, Option<PathBuf>),
}

pub struct Player {
    pub settings: Settings,
    pub services: Services,
    pub emulator: Arc<Emulator>,
    /// The session's game, which can be read here without its lock.
    pub game: Option<Game>,
    pub graphics: graphics::Graphics,
    pub recent: Recent,
    pub library: Scan,
    pub netplay: netplay::Netplay,
    pub remote: remote::Remote,
    /// The last is on top.
    pub screens: Vec<Screen>,
    pub slot: u8,
    pub paused: bool,
    pub fast_forward: bool,
    pub slow_motion: bool,
    pub fullscreen: bool,
    pub in_background: bool,
    /// The game is running, and has the keys and the mouse.
    pub is_playing: bool,
    pub is_opening: bool,
    pub wants_new_graphics: bool,
    pub has_quit: bool,
    /// A script for the first game that starts, and whether it is trusted.
    pub first_script: Option<(PathBuf, bool)>,
    /// The first game that starts is stopped in the debugger.
    pub debugs_first: bool,
    settings_file: SettingsFile,
    is_picking: bool,
    /// Counts requests to open a game, as only the last one matters.
    openings: u32,
    finished: (mpsc::Sender<Finished>, mpsc::Receiver<Finished>),
}

impl Player {
    /// Also returns the way to give the emulator a sound device.
    pub fn new(folders: Folders, notices: Notices) -> (Self, mpsc::Sender<Line>) {
        let (settings_file, settings, settings_read) = SettingsFile::open(folders.settings.clone());
        notices.report(settings_read);
        let (emulator, lines) = Emulator::start(notices.clone());
        let services = Services { folders, writer: Writer::start(notices.clone()), notices };
        let player = Self {
            recent: Recent::read(&services),
            fullscreen: settings.window.fullscreen,
            settings,
            services,
            emulator,
            game: None,
            graphics: Default::default(),
            library: Scan::default(),
            netplay: Default::default(),
            remote: Default::default(),
            screens: Vec::new(),
            slot: 1,
            paused: false,
            fast_forward: false,
            slow_motion: false,
            in_background: false,
            is_playing: false,
            is_opening: false,
            wants_new_graphics: false,
            has_quit: false,
            first_script: None,
            debugs_first: false,
            settings_file,
            is_picking: false,
            openings: 0,
            finished: mpsc::channel(),
        };
        (player, lines)
    }

    pub fn overrides(&self) -> Overrides {
        self.game.as_ref().map(|game| self.settings.overrides(&game.settings_key)).unwrap_or_default()
    }

    pub fn set_overrides(&mut self, overrides: Overrides) {
        if let Some(game) = &self.game {
            self.settings.set_overrides(&game.settings_key, overrides);
        }
    }

    pub fn view(&self, area: egui::Rect) -> Option<View> {
        let is_pal = self.game.as_ref()?.region == Region::Pal;
        Some(View { settings: self.overrides().picture(self.settings.picture), is_pal, area })
    }

    /// Reads something from the session.
    pub fn ask<T>(&self, question: impl FnOnce(&Session) -> T) -> Option<T> {
        self.emulator.session.lock().as_ref().map(question)
    }

    /// Does something to the session, shows its picture and reports any error. Says whether all went well.
    pub fn with_session(&self, change: impl FnOnce(&mut Session) -> anyhow::Result<()>) -> bool {
        let mut session = self.emulator.session.lock();
        let Some(session) = session.as_mut() else { return false };
        let result = change(session);
        self.emulator.stage.show(&session.picture, session.scene());
        self.services.notices.report(result)
    }

    /// As [`Self::with_session`], for what cannot fail.
    pub fn tell(&self, change: impl FnOnce(&mut Session)) {
        self.with_session(|session| {
            change(session);
            Ok(())
        });
    }

    pub fn show(&mut self, screen: Screen) {
        if matches!(screen, Screen::Library) {
            self.screens.clear();
            self.tell(|session| session.write_thumbnail());
            self.library = Scan::start(self.settings.library.folders.clone(), self.services.notices.clone());
        }
        self.screens.retain(|open| std::mem::discriminant(open) != std::mem::discriminant(&screen));
        self.screens.push(screen);
    }

    /// Closes the top screen. With no game there is nothing behind the library.
    pub fn back(&mut self) {
        if self.game.is_some() || !matches!(self.screens[..], [Screen::Library]) {
            self.screens.pop();
        }
    }

    pub fn return_to_game(&mut self) {
        self.screens.clear();
        self.paused = false;
    }

    /// Acts on what the other threads have sent, and returns the input that is for the menus.
    pub fn take_news(&mut self) -> Vec<Event> {
        while let Ok(finished) = self.finished.1.try_recv() {
            match finished {
                Finished::Opening(number, request, opened) if number == self.openings => self.opened(request, opened),
                Finished::Opening(..) => {}
                Finished::Picking(purpose, path) => self.picked(purpose, path),
            }
        }
        if self.ask(|_| ()).is_none() {
            self.game = None;
            if self.screens.is_empty() && !self.is_opening {
                self.show(Screen::Library);
            }
        }
        self.follow_match();
        let notices = self.services.notices.clone();
        let mut events = std::mem::take(&mut self.emulator.controls.lock().events);
        events.retain(|event| {
            match event {
                Event::Hotkey(action) => self.perform(*action),
                Event::Claimed { device, port } => {
                    let menu = Action::Menu.chords(device, &self.settings.bindings).join(" or ");
                    notices.say(format!("This pad is player {}. Menu: {menu}", port + 1));
                }
                Event::Unplugged { port } => {
                    notices.warn(format!("Player {}'s pad is disconnected", port + 1));
                    if self.screens.is_empty() {
                        self.show(Screen::Pause);
                    }
                }
                Event::Returned { port } => notices.say(format!("Player {}'s pad is back", port + 1)),
                Event::DevicesChanged => {}
                Event::Navigate(..) | Event::Captured(_) => return true,
            }
            false
        });
        events
    }

    /// Passes the state on to the other threads. `mode` says who has the keys and pads.
    pub fn publish(&mut self, mode: Mode) {
        // The sender of a command goes on once its effect has been published.
        let _served = self.serve_remote();
        let hidden = self.in_background && self.settings.window.pause_in_background;
        let running = self.game.is_some() && mode == Mode::Game && !self.paused && !hidden && !self.is_picking;
        if let Some(session) = self.emulator.session.lock().as_mut() {
            session.options = self.overrides().play(self.settings.play);
        }
        self.publish_graphics();
        let mut controls = self.emulator.controls.lock();
        controls.set_bindings(&self.settings.bindings);
        controls.pointing.plug(self.overrides().controllers.devices());
        self.is_playing = running;
        controls.set_mode(mode);
        drop(controls);
        let running = self.match_wants_running().unwrap_or(running);
        self.emulator.order(|orders| {
            (orders.running, orders.sound) = (running, self.settings.sound);
            (orders.fast_forward, orders.slow_motion) = (self.fast_forward, self.slow_motion);
        });
    }

    pub fn store_settings(&mut self) {
        self.services.notices.report(self.settings_file.store(&self.settings));
    }
}

impl Drop for Player {
    fn drop(&mut self) {
        self.emulator.stop();
        self.services.writer.wait();
    }
}
