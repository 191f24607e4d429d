//! Starts and stops remote control, and carries out the commands that are like hotkeys.

use std::sync::mpsc;

use supercycle_debugger::Motion;
use supercycle_formats::remote::{Command, Key};

use super::Player;
use crate::input::Action;
use crate::remote::Server;
use crate::session::SLOTS;

#[derive(Default)]
pub struct Remote {
    /// By the command line, whatever the settings say.
    pub is_forced: bool,
    pub server: Option<Server>,
    /// The port that was last asked for, so that a failure is reported once.
    port: Option<u16>,
}

/// Commands that have been carried out. Dropping it lets the server go on to the next.
pub struct Served(Vec<(mpsc::Sender<String>, Option<String>)>);

impl Drop for Served {
    fn drop(&mut self) {
        self.0.drain(..).for_each(|(sender, answer)| _ = answer.map(|answer| sender.send(answer)));
    }
}

impl Player {
    pub(super) fn serve_remote(&mut self) -> Served {
        let port = (self.remote.is_forced || self.settings.remote.enabled).then_some(self.settings.remote.port);
        if std::mem::replace(&mut self.remote.port, port) != port {
            let notices = &self.services.notices;
            self.remote.server = port.and_then(|port| {
                let started = Server::start(port, self.emulator.clone(), notices.clone());
                started
                    .inspect_err(|error| notices.warn(format!("Remote control cannot use port {port}: {error}")))
                    .ok()
            });
        }
        let errands: Vec<_> = self.remote.server.iter().flat_map(|server| server.errands.try_iter()).collect();
        if !errands.is_empty() {
            self.services.notices.wake_ui();
        }
        Served(errands.into_iter().map(|(command, sender)| (sender, self.obey(command))).collect())
    }

    fn obey(&mut self, command: Command) -> Option<String> {
        let known = |slot: u32| u8::try_from(slot).ok().filter(|slot| (1..=SLOTS).contains(slot));
        let (name, slot, is_done) = match command {
            Command::SaveSlot(slot) => {
                let save = |slot| self.with_session(|session| session.try_save_state(slot));
                ("SAVE_STATE_SLOT", slot, known(slot).is_some_and(save))
            }
            Command::LoadSlot(slot) => {
                let load = |slot| self.with_session(|session| session.load_slot(slot));
                ("LOAD_STATE_SLOT", slot, known(slot).is_some_and(load))
            }
            Command::Key(key) => {
                self.press(key);
                return None;
            }
            _ => return None,
        };
        Some(format!("{name} {slot}{}\n", if is_done { "" } else { " -1" }))
    }

    fn press(&mut self, key: Key) {
        self.perform(match key {
            // The frame is run here and now, so that the next command finds it done.
            Key::FrameAdvance if self.paused => {
                self.step(Motion::Frame, false);
                self.tell(|session| {
                    let held = self.emulator.controls.lock().poll(session.options.allow_opposites);
                    session.advance(held.controllers, true);
                });
                return self.follow_debugger();
            }
            Key::FrameAdvance => Action::FrameAdvance,
            Key::Pause => Action::Pause,
            Key::Reset => Action::Reset,
            Key::SaveState => Action::SaveState,
            Key::LoadState => Action::LoadState,
            Key::NextSlot => Action::NextSlot,
            Key::PreviousSlot => Action::PreviousSlot,
            Key::FastForward => Action::ToggleFastForward,
            Key::SlowMotion => Action::SlowMotion,
            Key::Mute => Action::Mute,
            Key::Screenshot => Action::Screenshot,
            Key::Fullscreen => Action::Fullscreen,
            Key::Menu => Action::Menu,
            Key::Quit => Action::Quit,
        });
    }
}
