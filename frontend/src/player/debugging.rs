//! Opening and driving the debugger. Its stops and the player's pause are kept as one thing.

use supercycle_debugger::{Command, Motion};

use super::Player;
use crate::input::Action;
use crate::session::{Debugging, Session};

/// The step that an action stands for in the debugger, and whether it goes back.
fn step_of(action: Action) -> Option<(Motion, bool)> {
    Some(match action {
        Action::StepInto => (Motion::Into, false),
        Action::StepOver => (Motion::Over, false),
        Action::StepOut => (Motion::Out, false),
        Action::BackInto => (Motion::Into, true),
        Action::BackOver => (Motion::Over, true),
        Action::BackOut => (Motion::Out, true),
        Action::FrameAdvance => (Motion::Frame, false),
        _ => return None,
    })
}

impl Player {
    /// Does something with the debugger, if it is open.
    pub fn with_debugger<T>(&self, work: impl FnOnce(&mut Debugging) -> T) -> Option<T> {
        self.emulator.session.lock().as_mut()?.debugging().map(work)
    }

    /// Says whether the action was the debugger's.
    pub(super) fn debugger_takes(&mut self, action: Action) -> bool {
        match (action, step_of(action)) {
            (Action::Debugger, _) if self.with_debugger(|_| ()).is_some() => {
                self.tell(Session::close_debugger);
                self.paused = false;
            }
            (Action::Debugger, _) => _ = self.with_session(Session::open_debugger),
            (_, Some((motion, is_backward))) => return self.step(motion, is_backward),
            _ => return false,
        }
        true
    }

    /// Sets the debugger off, if it is open.
    pub fn step(&mut self, motion: Motion, is_backward: bool) -> bool {
        let resume = |debugging: &mut Debugging| {
            debugging.debugger.resume(Command { is_backward, ..Command::new(motion, debugging.focus) });
        };
        let is_open = self.with_debugger(resume).is_some();
        self.paused &= !is_open;
        is_open
    }

    /// A new stop pauses the player. Otherwise the debugger does as the player does.
    pub fn follow_debugger(&mut self) {
        let mut session = self.emulator.session.lock();
        let Some(session) = session.as_mut() else { return };
        self.paused |= session.take_debugger_stop();
        let Some(Debugging { debugger, focus, .. }) = session.debugging() else { return };
        match (self.paused, debugger.stop()) {
            (true, _) => debugger.pause(),
            (false, Some(_)) => debugger.resume(Command::new(Motion::Run, *focus)),
            (false, None) => {}
        }
        if self.paused {
            session.take_debugger_stop();
            self.emulator.stage.show(&session.picture, session.scene());
        }
    }
}
