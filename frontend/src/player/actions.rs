//! What each hotkey and menu item does.

use super::{Next, Player, Purpose, Screen};
use crate::input::Action;
use crate::session::{SLOTS, Session};

impl Player {
    pub fn perform(&mut self, action: Action) {
        let slot = self.slot;
        match action {
            _ if self.match_refuses(action) || self.debugger_takes(action) => {}
            Action::Menu if self.screens.is_empty() => self.show(Screen::Pause),
            Action::Menu => self.back(),
            Action::Pause => self.paused = !self.paused,
            Action::FrameAdvance if !self.paused => self.paused = true,
            Action::FrameAdvance => self.emulator.order(|orders| orders.steps += 1),
            Action::Rewind if self.paused => self.emulator.order(|orders| orders.steps -= 1),
            Action::ToggleFastForward => self.fast_forward = !self.fast_forward,
            Action::SlowMotion => self.slow_motion = !self.slow_motion,
            Action::SaveState => self.tell(|session| session.save_state(slot)),
            Action::LoadState => _ = self.with_session(|session| session.load_slot(slot)),
            Action::UndoSave => _ = self.with_session(Session::undo_save),
            Action::UndoLoad => _ = self.with_session(Session::undo_load),
            Action::PreviousSlot => self.select_slot((slot + SLOTS - 2) % SLOTS + 1),
            Action::NextSlot => self.select_slot(slot % SLOTS + 1),
            Action::Reset => self.tell(|session| session.pending.reset = true),
            Action::PowerCycle => self.tell(|session| session.pending.power = true),
            Action::Screenshot => _ = self.with_session(|session| session.screenshot()),
            Action::RecordSound if self.ask(Session::is_recording_sound) == Some(true) => {
                self.tell(Session::stop_sound_recording)
            }
            Action::RecordSound => _ = self.with_session(Session::start_sound_recording),
            Action::Mute => self.settings.sound.mute = !self.settings.sound.mute,
            Action::Fullscreen => self.fullscreen = !self.fullscreen,
            Action::ReadOut => self.settings.window.read_out = !self.settings.window.read_out,
            Action::Open => self.pick(Purpose::Game),
            Action::Library => self.show(Screen::Library),
            Action::Quit => self.leave_game(Next::Quit),
            // The rest are held, and the emulator polls them.
            _ => {}
        }
    }

    fn select_slot(&mut self, slot: u8) {
        self.slot = slot;
        self.services.notices.say(format!("Slot {slot}"));
    }
}
