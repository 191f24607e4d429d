//! The debugger beside a game. It tries each frame on a console of its own, and the game's then runs the same frame.

use std::io::BufWriter;
use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::time::{Duration, Instant};

use anyhow::Context;
use supercycle::{Cheat, Controllers};
use supercycle_debugger::{Command, Debugger, EditError, Motion, Processor, Program, Progress, SYMBOL_EXTENSIONS};
use supercycle_formats::limits;
use supercycle_formats::movie::{Input, PowerOn};

use super::Session;
use crate::disk;

/// How long a search through past frames may keep the session to itself.
const SEARCH_SLICE: Duration = Duration::from_millis(12);

pub struct Debugging {
    pub debugger: Debugger,
    /// The processor that is shown and stepped.
    pub focus: Processor,
    /// That of the frame that the debugger is within.
    input: Input,
    /// What its console was made with, as that is no part of a state.
    made_with: (PowerOn, Vec<Cheat>),
    had_movie: bool,
    stops_told: u64,
    /// It only stays to finish a frame that was edited.
    is_closing: bool,
}

impl Session {
    pub fn open_debugger(&mut self) -> anyhow::Result<()> {
        self.may_alter()?;
        if let Some(debugging) = &mut self.debugging {
            debugging.is_closing = false;
            return Ok(());
        }
        let mut debugger = Debugger::new(self.setup.console(&[]));
        debugger.restart(&self.console);
        self.debugging = Some(Box::new(Debugging {
            debugger,
            focus: Processor::Cpu,
            input: Input::default(),
            made_with: (self.setup.power_on, self.setup.cheats.clone()),
            had_movie: self.tape.is_some(),
            stops_told: 0,
            is_closing: false,
        }));
        self.symbol_file().map_or(Ok(()), |path| self.load_symbols(&path))
    }

    /// The one beside the ROM.
    pub(super) fn symbol_file(&self) -> Option<PathBuf> {
        SYMBOL_EXTENSIONS.iter().find_map(|extension| self.game.location.beside(extension))
    }

    pub fn close_debugger(&mut self) {
        self.debugging.take_if(|debugging| !debugging.debugger.has_pending_edits());
        if let Some(debugging) = &mut self.debugging {
            debugging.is_closing = true;
            debugging.debugger.set_breakpoints(Vec::new()).expect("no breakpoint can be wrong");
            debugging.debugger.resume(Command::new(Motion::Run, Processor::Cpu));
        }
    }

    /// The open debugger, once it has heard of any change to the console.
    pub fn debugging(&mut self) -> Option<&mut Debugging> {
        self.update_debugger();
        self.debugging.as_deref_mut().filter(|debugging| !debugging.is_closing)
    }

    fn update_debugger(&mut self) {
        let is_refused = self.debugging.is_some() && self.may_alter().is_err();
        if self.debugging.take_if(|_| is_refused).is_some() {
            self.services.notices.say("The debugger is closed during a netplay match");
        }
        let (Some(debugging), setup) = (&mut self.debugging, &self.setup) else { return };
        let (had_edits, debugger) = (debugging.debugger.has_pending_edits(), &mut debugging.debugger);
        let movie_began = !std::mem::replace(&mut debugging.had_movie, self.tape.is_some()) && self.tape.is_some();
        if movie_began || debugging.made_with.0 != setup.power_on || debugging.made_with.1 != setup.cheats {
            debugging.made_with = (setup.power_on, setup.cheats.clone());
            debugger.replace_console(setup.console(&[]), &self.console);
        }
        debugger.follow(&self.console);
        if had_edits && !debugger.has_pending_edits() {
            self.services.notices.warn("The debugger's edits in the unfinished frame were dropped");
        }
    }

    pub fn load_symbols(&mut self, path: &Path) -> anyhow::Result<()> {
        let program = Program::parse(&disk::read(path, limits::SYMBOLS)?);
        let program = program.with_context(|| format!("{} cannot be read", path.display()))?;
        self.debugging().context("Open the debugger first")?.debugger.set_program(Arc::new(program));
        Ok(())
    }

    /// A movie holds only input, so it could not repeat an edit.
    pub fn edit(&mut self, edit: impl FnOnce(&mut Debugger) -> Result<(), EditError>) -> anyhow::Result<()> {
        anyhow::ensure!(
            self.tape.is_none(),
            "Nothing was changed, as the movie could not repeat it. Stop the movie first"
        );
        edit(&mut self.debugging().context("The debugger is closed")?.debugger).context("Nothing was changed")?;
        self.show_debuggers_picture();
        Ok(())
    }

    pub fn save_trace(&mut self) {
        let Some(trace) = self.debugging().map(|debugging| debugging.debugger.trace().clone()) else { return };
        let (folders, name) = (self.services.folders.clone(), self.game.location.name());
        self.services.writer.queue(move |notices| {
            let path = folders.numbered("traces", &name, "txt");
            let write = || {
                let mut file = BufWriter::new(disk::begin_write(&path)?);
                trace.write_to(&mut file)?;
                file.into_inner()?.commit()
            };
            write().with_context(|| format!("{} cannot be written", path.display()))?;
            notices.say(format!("Saved {}", path.display()));
            Ok(())
        });
    }

    /// Whether the debugger has stopped since this was last asked. The picture is then that of the stop.
    pub fn take_debugger_stop(&mut self) -> bool {
        let Some(Debugging { debugger, focus, stops_told, .. }) = self.debugging() else { return false };
        let is_new = std::mem::replace(stops_told, debugger.stops()) != debugger.stops();
        let Some(stop) = debugger.stop().filter(|_| is_new) else { return false };
        if stop.reason.breakpoint().is_some() {
            *focus = stop.moment.processor;
        }
        self.show_debuggers_picture();
        true
    }

    fn show_debuggers_picture(&mut self) {
        if let Some(frame) = self.debugging.as_ref().and_then(|debugging| debugging.debugger.picture()) {
            self.picture.copy_from(frame);
        }
    }

    /// The input for the console's next frame, once the debugger has got through that frame.
    pub(super) fn input_past_debugger(&mut self, controllers: Controllers) -> Option<Input> {
        self.update_debugger();
        let Some(mut debugging) = self.debugging.take() else { return self.next_input(controllers) };
        let (Debugging { debugger, input, .. }, enough) = (&mut *debugging, Instant::now() + SEARCH_SLICE);
        let mut progress = Progress::Within;
        while progress == Progress::Within && debugger.stop().is_none() && Instant::now() < enough {
            if debugger.wants_input() {
                let Some(next) = self.next_input(controllers) else { break };
                *input = next;
            }
            progress = debugger.run(&mut |console| self.setup.apply(*input, console));
        }
        if debugger.stop().is_some() {
            self.services.notices.wake_ui();
        }
        if progress == Progress::EditedFrame {
            let next_frame = self.console.frame_count() + 1;
            self.console.restore(debugger.present()).expect("a snapshot of this game");
            self.history.cut();
            // The game may have saved in that frame. Only an edit in the past puts save RAM back in time.
            if self.console.frame_count() == next_frame {
                self.watch_battery();
            } else {
                self.battery.replaced(self.console.save_ram());
            }
        }
        self.sound.clear();
        let input = (progress == Progress::Frame).then_some(*input);
        self.debugging = Some(debugging).filter(|debugging| !debugging.is_closing || progress == Progress::Within);
        if input.is_none() {
            self.show_debuggers_picture();
        }
        input
    }
}

#[cfg(test)]
mod tests {
    use supercycle::Buttons;
    use supercycle_debugger::{Breakpoint, Space, Triggers};

    use super::*;
    use crate::game::BUILT_IN;
    use crate::session::tests::{NONE, open, run};
    use crate::testing::Home;

    /// The game's count of frames, its best score, and its save.
    const FRAME: u32 = 8;
    const BEST: u32 = 4;
    const SAVE: u32 = 0x70_0000;

    fn debugger(session: &mut Session) -> &mut Debugger {
        &mut session.debugging().unwrap().debugger
    }

    fn watch_writes(session: &mut Session, address: u32) {
        session.open_debugger().unwrap();
        let on = Triggers { write: true, ..Triggers::default() };
        debugger(session).set_breakpoints(vec![Breakpoint { on, ..Breakpoint::at(Processor::Cpu, address) }]).unwrap();
    }

    fn go(session: &mut Session, command: Command, buttons: Buttons) {
        debugger(session).resume(command);
        while debugger(session).stop().is_none() {
            run(session, buttons, 1);
        }
    }

    #[test]
    fn a_movie_that_is_recorded_through_stops_and_steps_back_plays_in_sync_and_refuses_edits() {
        let home = Home::new();
        let mut session = open(&home, "road.sfc", BUILT_IN);
        session.record_movie(true);
        run(&mut session, NONE, 40);
        watch_writes(&mut session, FRAME);
        let onward = Command::new(Motion::Run, Processor::Cpu);
        for buttons in [NONE, Buttons::START, Buttons::LEFT, Buttons::RIGHT] {
            // What is held within a frame that has begun, or in the past, must not count.
            for command in [onward, onward, onward.backward(), Command::new(Motion::Over, Processor::Cpu), onward] {
                go(&mut session, command, buttons);
                run(&mut session, Buttons::B, 2);
            }
        }
        let refusal = session.edit(|debugger| debugger.write_memory(Space::WorkRam, BEST, &[9])).unwrap_err();
        assert!(refusal.to_string().contains("Stop the movie"));
        let (frames, ended) = (session.console.frame_count(), session.console.snapshot());
        assert!(frames >= 47 && session.console.work_ram()[0] == 2, "the ride has begun by frame {frames}");

        session.close_debugger();
        session.stop_movie();
        session.play_movie(&home.path("home/movies/road 001.scmovie")).unwrap();
        run(&mut session, NONE, frames as _);
        assert!(session.console.snapshot() == ended && !home.heard("out of sync"));
    }

    #[test]
    fn a_save_that_the_game_makes_in_an_edited_frame_is_written() {
        let home = Home::new();
        let mut session = open(&home, "road.sfc", BUILT_IN);
        run(&mut session, NONE, 40);
        watch_writes(&mut session, SAVE);
        // Starting a ride makes the game save.
        go(&mut session, Command::new(Motion::Run, Processor::Cpu), Buttons::START);
        session.edit(|debugger| debugger.write_memory(Space::WorkRam, BEST, &[7])).unwrap();
        session.close_debugger();
        run(&mut session, NONE, 3);
        session.put_away();
        assert_eq!(home.read("road.srm").as_deref(), Some(session.console.save_ram()));
    }

    #[test]
    fn an_edit_reaches_the_game_even_if_the_debugger_is_closed_but_never_a_movie() {
        let home = Home::new();
        let mut session = open(&home, "road.sfc", BUILT_IN);
        run(&mut session, NONE, 40);
        let edit = |session: &mut Session, value| {
            session.open_debugger().unwrap();
            go(session, Command::new(Motion::Into, Processor::Cpu), NONE);
            session.edit(|debugger| debugger.write_memory(Space::WorkRam, BEST, &[value])).unwrap();
        };
        edit(&mut session, 7);
        session.close_debugger();
        run(&mut session, NONE, 3);
        assert!(session.console.peek(BEST) == 7 && session.debugging.is_none());

        edit(&mut session, 8);
        session.record_movie(false);
        go(&mut session, Command::new(Motion::Frame, Processor::Cpu), NONE);
        assert!(session.console.peek(BEST) == 7 && home.heard("were dropped"));
    }
}
