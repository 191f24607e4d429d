//! A netplay match, which takes over the session's input.

use std::mem::replace;
use std::net::SocketAddr;

use anyhow::Context;
use supercycle::Console;
use supercycle_formats::Picture;
use supercycle_formats::movie::{Input, Setup};
use supercycle_netplay::{Code, Match};

use super::Session;
use crate::rewind::History;
use crate::settings::{Play, Within};

/// A guest's own game, which stands still through the match.
struct SetAside {
    console: Console,
    setup: Setup,
    picture: Picture,
    history: History,
    has_run: bool,
    is_after_movie: bool,
}

pub struct Netplay {
    pub game: Match,
    /// A host's, to show.
    pub code: Option<Code>,
    own: Option<Box<SetAside>>,
}

impl Session {
    /// Whether the console may be changed, stopped or moved in time from this side alone. In a match it may not, and
    /// the error says so. Ask before any write to memory, breakpoint, step or load.
    pub fn may_alter(&self) -> anyhow::Result<()> {
        anyhow::ensure!(self.netplay.is_none(), "That is not possible during a netplay match");
        Ok(())
    }

    /// The console holds the host's game, of which nothing is kept on this machine.
    pub fn is_guest(&self) -> bool {
        self.netplay.as_ref().is_some_and(|netplay| netplay.own.is_some())
    }

    /// Whether the game on the console is the user's own, and so is saved.
    pub(super) fn is_own_game(&self) -> bool {
        !self.is_playing_movie() && !self.is_after_movie && !self.is_guest()
    }

    pub fn host(&mut self, address: SocketAddr, players: u8) -> anyhow::Result<Code> {
        self.may_alter()?;
        let code = Code::random()?;
        let game = Match::host(address, &code, players, &self.setup)
            .with_context(|| format!("A match cannot be hosted at {address}"))?;
        self.stop_movie();
        self.netplay = Some(Netplay { game, code: Some(code.clone()), own: None });
        (self.history, self.drawing) = Default::default();
        Ok(code)
    }

    pub fn join(&mut self, address: SocketAddr, code: &Code, watch: bool) -> anyhow::Result<()> {
        self.may_alter()?;
        let game = Match::join(address, code, watch, &self.setup).context("The host cannot be called")?;
        self.stop_movie();
        // Nothing of the guest's own game is written again until the match ends.
        self.checkpoint();
        self.battery.flush();
        self.drawing = Default::default();
        let own = SetAside {
            console: replace(&mut self.console, self.setup.console(&[])),
            setup: self.setup.clone(),
            picture: self.picture.clone(),
            history: std::mem::take(&mut self.history),
            has_run: self.has_run,
            is_after_movie: self.is_after_movie,
        };
        self.netplay = Some(Netplay { game, code: None, own: Some(Box::new(own)) });
        Ok(())
    }

    /// A host plays on alone. A guest is back in its own game.
    pub fn leave_match(&mut self) {
        let Some(netplay) = self.netplay.take() else { return };
        if self.match_ending.is_none() {
            self.services.notices.say("You have left the match");
        }
        if let Some(own) = netplay.own {
            SetAside {
                console: self.console,
                setup: self.setup,
                picture: self.picture,
                history: self.history,
                has_run: self.has_run,
                is_after_movie: self.is_after_movie,
            } = *own;
        }
        self.apply_cheats();
    }

    /// A match has no rewind, and its delay takes the place of run-ahead.
    pub(super) fn options_in_force(&self) -> Play {
        match self.netplay {
            Some(_) => Play { rewind_mib: Within(0), run_ahead: Within(0), ..self.options },
            None => self.options,
        }
    }

    /// How much longer than usual the next frame should last.
    pub fn match_slowdown(&self) -> f64 {
        self.netplay.as_ref().map_or(1.0, |netplay| netplay.game.slowdown())
    }

    /// The input for the next frame, after any rollback. Nothing if the game has to wait.
    pub(super) fn shared_input(&mut self, held: Input) -> Option<Input> {
        let Some(Netplay { game, .. }) = &mut self.netplay else {
            return self.match_ending.is_none().then_some(held);
        };
        let (input, notices) = (game.step(&mut self.console, &mut self.setup, held), &self.services.notices);
        for event in game.take_events() {
            if event.is_trouble() { notices.warn(event.to_string()) } else { notices.say(event.to_string()) }
        }
        if let Some(ending) = game.ending() {
            self.match_ending = Some(ending.to_string());
            notices.wake_ui();
            self.leave_match();
        }
        if input.is_none() {
            self.sound.clear();
        }
        input
    }
}

#[cfg(test)]
mod tests {
    use std::collections::BTreeMap;
    use std::path::{Path, PathBuf};
    use std::time::{Duration, Instant};

    use supercycle::Buttons;
    use supercycle_formats::cheat::Entry;

    use super::*;
    use crate::game::BUILT_IN;
    use crate::session::tests::{NONE, open, run};
    use crate::testing::Home;

    fn files(folder: &Path) -> BTreeMap<PathBuf, Vec<u8>> {
        let paths = std::fs::read_dir(folder).unwrap().map(|entry| entry.unwrap().path());
        paths
            .flat_map(
                |path| if path.is_dir() { files(&path) } else { [(path.clone(), std::fs::read(path).unwrap())].into() },
            )
            .collect()
    }

    /// "SC", a best score, no rides, and the XOR of those words.
    fn save(best: u8) -> [u8; 8] {
        [b'S', b'C', best, 0, 0, 0, b'S' ^ best, b'C']
    }

    fn connect(host: &mut Session, guest: &mut Session) {
        let code = host.host(([127, 0, 0, 1], 0).into(), 2).unwrap();
        guest.join(host.netplay.as_ref().unwrap().game.address(), &code, false).unwrap();
    }

    fn play(host: &mut Session, guest: &mut Session, buttons: Buttons, frames: u64) {
        let frame = |session: &Session| session.netplay.as_ref().unwrap().game.status().frame;
        let (end, limit) = (frame(guest) + frames, Instant::now() + Duration::from_secs(60));
        while frame(guest) < end {
            assert!(Instant::now() < limit);
            run(host, buttons, 1);
            run(guest, NONE, 1);
        }
    }

    #[test]
    fn the_hosts_save_is_played_and_written_and_none_of_a_guests_files_changes() {
        for host_leaves_first in [true, false] {
            let (hosts, guests) = (Home::new(), Home::new());
            hosts.file("road.srm", &save(0x11));
            guests.file("road.srm", &save(0x22));
            let mut earlier = open(&guests, "road.sfc", BUILT_IN);
            run(&mut earlier, NONE, 30);
            earlier.put_away();
            drop(earlier);
            let before = files(&guests.path(""));

            let (mut host, mut guest) = (open(&hosts, "road.sfc", BUILT_IN), open(&guests, "road.sfc", BUILT_IN));
            let own = guest.state_bytes();
            connect(&mut host, &mut guest);
            play(&mut host, &mut guest, NONE, 40);
            // Starting a ride makes the game count it in its save.
            play(&mut host, &mut guest, Buttons::START, 40);
            assert_eq!(guest.console.save_ram()[2..5], [0x11, 0, 1]);
            guest.checkpoint();
            guest.save_state(1);
            if host_leaves_first {
                host.leave_match();
                while guest.match_ending.is_none() {
                    run(&mut guest, NONE, 1);
                }
                run(&mut guest, NONE, 3);
                assert_eq!(guest.match_ending.as_deref(), Some("The host has ended the match"));
            }
            assert_eq!((guest.put_away(), host.put_away()), (None, None));
            assert!(guest.state_bytes() == own && files(&guests.path("")) == before);
            assert_eq!(hosts.read("road.srm").unwrap()[2..5], [0x11, 0, 1]);
        }
    }

    #[test]
    fn a_guest_that_is_killed_in_a_match_resumes_its_own_game() {
        let (hosts, guests) = (Home::new(), Home::new());
        let (mut host, mut guest) = (open(&hosts, "road.sfc", BUILT_IN), open(&guests, "road.sfc", BUILT_IN));
        run(&mut guest, NONE, 30);
        let own = guest.state_bytes();
        connect(&mut host, &mut guest);
        guests.writer.wait();
        drop(guest);
        assert!(open(&guests, "road.sfc", BUILT_IN).state_bytes() == own);
    }

    #[test]
    fn nothing_changes_one_console_alone() {
        let (hosts, guests) = (Home::new(), Home::new());
        let (mut host, mut guest) = (open(&hosts, "road.sfc", BUILT_IN), open(&guests, "road.sfc", BUILT_IN));
        let script = hosts.file("poke.lua", b"snes.on_frame(function() snes.write8(0x7FFFF0, 1) end)");
        for session in [&mut host, &mut guest] {
            run(session, NONE, 5);
            session.save_state(1);
            session.load_slot(1).unwrap();
        }
        guest.run_script(&script, false).unwrap();
        connect(&mut host, &mut guest);
        play(&mut host, &mut guest, NONE, 20);
        for session in [&mut host, &mut guest] {
            let before = session.state_bytes();
            for refused in [session.load_slot(1), session.undo_load(), session.play_movie("none".as_ref())] {
                assert!(format!("{:#}", refused.unwrap_err()).contains("during a netplay match"));
            }
            assert!(session.run_script(&script, false).is_err());
            session.step_back();
            session.record_movie(true);
            session.set_cheats(vec![Entry { code: "7E000002".into(), enabled: true, ..Entry::default() }]);
            assert!(session.state_bytes() == before && session.tape.is_none() && session.setup.cheats.is_empty());
        }
        host.pending.reset = true;
        play(&mut host, &mut guest, NONE, 160);
        assert!(!hosts.heard("out of sync") && host.netplay.as_ref().unwrap().game.status().check.is_some());
        host.leave_match();
        assert!(host.setup.cheats.len() == 1 && host.undo_load().is_ok());
    }
}
