//! Recording and playing movies.

use std::path::{Path, PathBuf};

use anyhow::Context;
use supercycle_formats::limits;
use supercycle_formats::movie::{Input, Movie, Start};

use super::Session;
use crate::disk;
use crate::rewind::History;

pub enum Tape {
    Recording {
        movie: Movie,
        path: PathBuf,
    },
    /// A movie's saves are its own, so none is written while it plays.
    Playing {
        movie: Movie,
        next: usize,
        in_sync: bool,
    },
}

impl Session {
    pub fn is_playing_movie(&self) -> bool {
        matches!(self.tape, Some(Tape::Playing { .. }))
    }

    pub fn record_movie(&mut self, from_power_on: bool) {
        if !self.services.notices.report(self.may_alter()) {
            return;
        }
        self.stop_movie();
        let start = if from_power_on {
            self.remember_for_undo();
            let save_ram = self.console.save_ram().to_vec();
            self.console = self.setup.console(&save_ram);
            Start::PowerOn(save_ram)
        } else {
            Start::State(self.state_bytes())
        };
        self.history = History::default();
        self.services.writer.wait();
        let path = self.services.folders.numbered("movies", &self.game.location.name(), "scmovie");
        self.tape = Some(Tape::Recording { movie: Movie::new(&self.setup, start), path });
    }

    pub fn play_movie(&mut self, path: &Path) -> anyhow::Result<()> {
        self.may_alter()?;
        self.stop_movie();
        self.services.writer.wait();
        let begin = |bytes: Vec<u8>| {
            let movie = Movie::load(&bytes, &self.game.rom)?;
            let region = movie.power_on.region;
            anyhow::ensure!(region == self.game.region, "it needs the {region:?} region, which Cartridge can set");
            Ok((movie.begin(&self.game.rom)?, movie))
        };
        let ((setup, console), movie) = disk::read(path, limits::MOVIE)
            .and_then(begin)
            .with_context(|| format!("{} was not played", path.display()))?;
        self.checkpoint();
        self.remember_for_undo();
        (self.setup, self.console, self.history) = (setup, console, History::default());
        self.tape = Some(Tape::Playing { movie, next: 0, in_sync: true });
        Ok(())
    }

    pub fn stop_movie(&mut self) {
        match self.tape.take() {
            Some(Tape::Recording { movie, path }) => self.services.writer.queue(move |notices| {
                disk::write(&path, &movie.encode())?;
                notices.say(format!("Saved {}", path.display()));
                Ok(())
            }),
            Some(Tape::Playing { .. }) => {
                self.return_to_own_leniency();
                self.battery.replaced(self.console.save_ram());
                self.is_after_movie = true;
            }
            None => return,
        }
        self.apply_cheats();
    }

    pub(super) fn write_movie(&self) {
        if let Some(Tape::Recording { movie, path }) = &self.tape {
            let (movie, path) = (movie.clone(), path.clone());
            self.services.writer.queue(move |_| disk::write(&path, &movie.encode()));
        }
    }

    pub(super) fn movie_input(&mut self) -> Option<Input> {
        let Some(Tape::Playing { movie, next, .. }) = &self.tape else { return None };
        let input = movie.inputs.get(*next).copied();
        if input.is_none() {
            self.services.notices.say("The movie has ended");
            self.stop_movie();
        }
        input
    }

    pub(super) fn movie_frame_done(&mut self, input: Input) {
        match &mut self.tape {
            Some(Tape::Recording { movie, .. }) => {
                movie.record(input, &self.console);
                if movie.inputs.len() == limits::MOVIE_FRAMES {
                    self.stop_movie();
                }
            }
            Some(Tape::Playing { movie, next, in_sync }) => {
                *in_sync =
                    *in_sync && self.services.notices.report(movie.check(*next, &self.console).map_err(Into::into));
                *next += 1;
            }
            None => {}
        }
    }

    pub(super) fn movie_step_back(&mut self) {
        match &mut self.tape {
            Some(Tape::Recording { movie, .. }) => movie.truncate(movie.inputs.len() - 1),
            Some(Tape::Playing { next, .. }) => *next -= 1,
            None => {}
        }
    }
}
