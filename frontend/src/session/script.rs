//! Running a Lua script beside the game.

use std::path::Path;
use std::time::{Duration, Instant};

use anyhow::Context;
use supercycle::Console;
use supercycle_formats::limits;
use supercycle_formats::movie::Input;
use supercycle_formats::symbols::Symbols;
use supercycle_script::{Access, Options, Overlay, PATIENCE, SOURCE_LIMIT, Script};

use super::{Session, Tape};
use crate::disk;

/// Of what a script prints in one frame, only this many lines at the end are shown.
const LINES_SHOWN: usize = 20;
const LONGEST_LINE: usize = 300;
/// The menus wait for each frame, so a script that is always this slow could not be stopped from them.
const SLOW_FRAME: Duration = Duration::from_millis(250);
const MOST_SLOW_FRAMES: u32 = 10;

impl Session {
    /// Replaces the running script, unless the new one cannot be read.
    pub fn run_script(&mut self, path: &Path, trusted: bool) -> anyhow::Result<()> {
        self.may_alter()?;
        let load = || -> anyhow::Result<Script> {
            let options = Options { trusted, symbols: self.symbols_beside()? };
            let name = path.file_name().unwrap_or_default().to_string_lossy();
            Ok(Script::load(&name, &disk::read(path, SOURCE_LIMIT)?, options)?)
        };
        let mut script = load().with_context(|| format!("{} was not run", path.display()))?;
        let writer = self.services.writer.clone();
        script.when_stuck(PATIENCE, move || {
            eprintln!(
                "The player has to close: its script has been stuck in one call for {} seconds",
                PATIENCE.as_secs()
            );
            writer.wait();
            std::process::exit(1);
        });
        script.allow(self.script_access());
        self.script.insert(script).start(&mut self.console);
        self.heed_script();
        Ok(())
    }

    fn symbols_beside(&self) -> anyhow::Result<Symbols> {
        let Some(path) = self.symbol_file() else { return Ok(Symbols::default()) };
        Symbols::parse(&disk::read(&path, limits::SYMBOLS)?)
            .with_context(|| format!("{} cannot be read", path.display()))
    }

    pub fn stop_script(&mut self) {
        (self.script, self.drawing, self.slow_script_frames) = (None, Overlay::default(), 0);
    }

    fn script_access(&self) -> Access {
        match self.tape {
            None => Access::Change,
            Some(Tape::Recording { .. }) => Access::Press,
            Some(Tape::Playing { .. }) => Access::Watch,
        }
    }

    pub(super) fn steer_by_script(&mut self, input: &mut Input) {
        let access = self.script_access();
        if let (Some(script), None) = (&mut self.script, &self.netplay) {
            script.allow(access);
            script.steer(input);
        }
    }

    /// Runs a frame with the script's callbacks, and keeps its sound. `plain` runs the console where none interrupts.
    pub(super) fn run_with_script(&mut self, mut plain: impl FnMut(&mut Console)) {
        // A script rests during a match, whose frames may be taken back.
        let (Some(script), None) = (&mut self.script, &self.netplay) else {
            plain(&mut self.console);
            return self.console.samples().clone_into(&mut self.sound);
        };
        let start = Instant::now();
        script.run_frame(&mut self.console, &mut self.sound, |console, traps| {
            if traps.is_empty() { plain(console) } else { traps.run_frame(console) }
        });
        self.heed_script();
        self.note_script_time(start.elapsed());
    }

    fn note_script_time(&mut self, frame: Duration) {
        self.slow_script_frames = if frame > SLOW_FRAME { self.slow_script_frames + 1 } else { 0 };
        if self.slow_script_frames >= MOST_SLOW_FRAMES {
            self.services.notices.warn("The script was stopped, as it held up every frame");
            self.stop_script();
        }
    }

    fn heed_script(&mut self) {
        let (Some(script), notices) = (&mut self.script, &self.services.notices) else { return };
        let changes = script.take_changes();
        if changes.wrote || changes.loaded {
            self.history.cut();
        }
        if changes.loaded {
            self.battery.replaced_by_script(self.console.save_ram(), Instant::now());
        }
        let output = script.take_output();
        for line in output.lines().skip(output.lines().count().saturating_sub(LINES_SHOWN)) {
            notices.say(&line[..line.floor_char_boundary(LONGEST_LINE)]);
        }
        if *script.overlay() != self.drawing {
            self.drawing.clone_from(&script.overlay());
            notices.wake_ui();
        }
        match script.error() {
            _ if script.is_active() => return,
            Some(error) => notices.warn(format!("The script has stopped: {}", error.summary())),
            None => notices.say("The script has ended"),
        }
        self.stop_script();
    }
}

#[cfg(test)]
mod tests {
    use crate::game::BUILT_IN;
    use crate::session::tests::{NONE, open, run};
    use crate::testing::Home;

    #[test]
    fn a_movie_keeps_a_scripts_buttons_and_refuses_its_writes() {
        let home = Home::new();
        home.file("road.sym", b"al 7E0000 .mode");
        let mut session = open(&home, "road.sfc", BUILT_IN);
        session.record_movie(true);
        let source = b"snes.wait(30) snes.hold('start', 3) print('mode', snes.read8('mode'))\nsnes.write8(0, 0)";
        session.run_script(&home.file("bot.lua", source), false).unwrap();
        run(&mut session, NONE, 35);
        assert!(
            home.heard("mode\t2")
                && home.heard("during a movie")
                && home.heard("bot.lua:2")
                && session.script.is_none()
        );

        session.stop_movie();
        session.play_movie(&home.path("home/movies/road 001.scmovie")).unwrap();
        run(&mut session, NONE, 35);
        assert!(session.console.work_ram()[0] == 2 && !home.heard("out of sync"));
    }

    #[test]
    fn a_script_that_keeps_loading_keeps_the_users_save_and_no_other() {
        let home = Home::new();
        home.file("road.srm", &[0xAA; 2048]);
        let mut session = open(&home, "road.sfc", BUILT_IN);
        let source = b"snes.write8(0x700100, 0) local state = snes.save_state()
            for count = 1, 10 do snes.load_state(state) snes.wait() snes.write8(0x700100, count) snes.wait() end";
        session.run_script(&home.file("bot.lua", source), false).unwrap();
        run(&mut session, NONE, 21);
        session.put_away();
        let files = std::fs::read_dir(&session.folder).unwrap().map(|entry| entry.unwrap().path());
        let kept = files.filter(|path| path.extension() == Some("srm".as_ref()));
        let kept: Vec<_> = kept.map(|path| std::fs::read(path).unwrap()).collect();
        assert!(kept == [[0xAA; 2048]], "{} saves are kept", kept.len());
        assert_eq!(home.read("road.srm").unwrap()[0x100], 10);
    }

    #[test]
    fn only_a_script_that_slows_every_frame_is_stopped() {
        let home = Home::new();
        let mut session = open(&home, "road.sfc", BUILT_IN);
        session.run_script(&home.file("slow.lua", b"snes.on_frame(print)"), false).unwrap();
        // Nine slow frames, a quick one, and then ten.
        for frame in 0..20 {
            assert!(session.script.is_some());
            session.note_script_time(super::SLOW_FRAME * if frame == 9 { 0 } else { 2 });
        }
        assert!(session.script.is_none() && home.heard("held up every frame"));
    }

    #[test]
    fn a_drawing_lasts_as_long_as_its_script_and_a_broken_one_replaces_nothing() {
        let home = Home::new();
        let mut session = open(&home, "road.sfc", BUILT_IN);
        session.run_script(&home.file("hud.lua", b"snes.on_frame(function() draw.pixel(0, 0) end)"), false).unwrap();
        assert!(session.run_script(&home.file("bad.lua", b"end"), false).is_err());
        run(&mut session, NONE, 1);
        assert_eq!(session.drawing.pixels()[0], [255; 4]);
        session.stop_script();
        assert!(session.drawing.pixels().is_empty());
    }
}
