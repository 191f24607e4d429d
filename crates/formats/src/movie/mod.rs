//! Movies: the input of a run, with all that is needed to repeat it and to notice when it goes another way.

mod bk2;
mod file;

use supercycle::{Cheat, Config, Console, Controllers, Leniency, Region, Rom, StateError};

use crate::archive::ArchiveError;
use crate::{FileError, GameId};

/// All that comes from outside during one frame.
#[derive(Clone, Copy, Debug, Default, Eq, PartialEq)]
pub struct Input {
    /// What is plugged in, and what is done with it.
    pub controllers: Controllers,
    /// The reset button is pressed before the frame.
    pub reset: bool,
    /// The console is switched off and on before the frame. Save RAM survives.
    pub power: bool,
}

impl Input {
    /// Gives `console` all of this but the power switch, which needs a [`Setup`].
    pub fn press(self, console: &mut Console) {
        if self.reset {
            console.reset();
        }
        console.set_controllers(self.controllers);
    }
}

/// What decides a console's state at power-on.
#[derive(Clone, Copy, Debug, Eq, PartialEq)]
pub struct PowerOn {
    /// The console's region.
    pub region: Region,
    /// The seed of the pattern in RAM.
    pub seed: u64,
    /// The switches for old ROM hacks.
    pub leniency: Leniency,
}

impl PowerOn {
    /// An exact console of a region, with the default seed.
    pub fn of(region: Region) -> Self {
        Self { region, seed: Config::default().seed, leniency: Leniency::default() }
    }

    /// A console that has just been switched on, with `save_ram` in its cartridge.
    pub fn console(self, rom: &Rom, save_ram: &[u8]) -> Console {
        let Self { region, seed, leniency } = self;
        let mut console =
            Console::new(rom.clone(), Config { region: Some(region), seed, leniency, ..Config::default() });
        let target = console.save_ram_mut();
        let shared = target.len().min(save_ram.len());
        target[..shared].copy_from_slice(&save_ram[..shared]);
        console
    }
}

/// What a console is made of, and so what is needed to switch it off and on.
#[derive(Clone)]
pub struct Setup {
    /// The cartridge.
    pub rom: Rom,
    /// The power-on state.
    pub power_on: PowerOn,
    /// The cheats in force.
    pub cheats: Vec<Cheat>,
}

impl Setup {
    /// A console that has just been switched on.
    pub fn console(&self, save_ram: &[u8]) -> Console {
        let mut console = self.power_on.console(&self.rom, save_ram);
        console.set_cheats(&self.cheats);
        console
    }

    /// Gives `console` the input for its next frame.
    pub fn apply(&self, input: Input, console: &mut Console) {
        if input.power {
            let time = console.time();
            *console = self.console(console.save_ram());
            if let Some(time) = time {
                console.set_time(time);
            }
        }
        input.press(console);
    }
}

/// Where a movie begins.
#[derive(Clone, Debug, Eq, PartialEq)]
pub enum Start {
    /// At power-on, with these bytes in save RAM. None means a fresh cartridge.
    PowerOn(Vec<u8>),
    /// At the state with these bytes, from `Console::save_state`.
    State(Vec<u8>),
}

/// Why a movie cannot be read or started.
#[derive(Debug, thiserror::Error)]
pub enum MovieError {
    /// Our own format is damaged, too new, or for another ROM.
    #[error(transparent)]
    File(#[from] FileError),
    /// The state that it starts from cannot be loaded.
    #[error("its starting state cannot be loaded: {0}")]
    State(#[from] StateError),
    /// The `.bk2` archive cannot be read.
    #[error(transparent)]
    Archive(#[from] ArchiveError),
    /// The `.bk2` is for something else, or is malformed.
    #[error("the BizHawk movie cannot be imported: {0}")]
    Bk2(String),
}

/// The run has left the path that was recorded.
#[derive(Clone, Copy, Debug, Eq, PartialEq, thiserror::Error)]
#[error("the movie is out of sync at frame {frame}: memory differs from the recording")]
pub struct Desync {
    /// The first frame, counted from 0, after which memory differed.
    pub frame: usize,
}

/// A recorded run.
#[derive(Clone, Debug, Eq, PartialEq)]
pub struct Movie {
    /// The ROM.
    pub game: GameId,
    /// The power-on state.
    pub power_on: PowerOn,
    /// The cheats in force throughout.
    pub cheats: Vec<Cheat>,
    /// Where it begins.
    pub start: Start,
    /// Each frame's input.
    pub inputs: Vec<Input>,
    /// A hash of memory after each frame. An imported movie has none.
    pub checks: Vec<u32>,
}

impl Movie {
    /// An empty movie, ready to record.
    pub fn new(setup: &Setup, start: Start) -> Self {
        let (game, power_on, cheats) = (GameId::of(&setup.rom), setup.power_on, setup.cheats.clone());
        Self { game, power_on, cheats, start, inputs: Vec::new(), checks: Vec::new() }
    }

    /// Reads one of our movies, or imports a BizHawk `.bk2`, and checks that it is for `rom`.
    pub fn load(bytes: &[u8], rom: &Rom) -> Result<Self, MovieError> {
        if bytes.starts_with(b"PK") {
            return bk2::import(bytes, rom);
        }
        let movie = Self::decode(bytes)?;
        movie.game.must_be(&GameId::of(rom))?;
        Ok(movie)
    }

    /// The console as it is before the first frame, and the set-up through which to give it each frame's input.
    pub fn begin(&self, rom: &Rom) -> Result<(Setup, Console), MovieError> {
        let setup = Setup { rom: rom.clone(), power_on: self.power_on, cheats: self.cheats.clone() };
        let console = match &self.start {
            Start::PowerOn(save_ram) => setup.console(save_ram),
            Start::State(state) => {
                let mut console = setup.console(&[]);
                console.load_state(state)?;
                console
            }
        };
        Ok((setup, console))
    }

    /// Adds the frame that `console` has just run with `input`.
    pub fn record(&mut self, input: Input, console: &Console) {
        self.inputs.push(input);
        self.checks.push(memory_hash(console));
    }

    /// Keeps only the first `frames` frames.
    pub fn truncate(&mut self, frames: usize) {
        self.inputs.truncate(frames);
        self.checks.truncate(frames);
    }

    /// Compares `console`, which has just run `frame`, with the recording.
    pub fn check(&self, frame: usize, console: &Console) -> Result<(), Desync> {
        match self.checks.get(frame) {
            Some(&recorded) if recorded != memory_hash(console) => Err(Desync { frame }),
            _ => Ok(()),
        }
    }
}

/// Covers memory and not the whole state, whose bytes may change from one release to the next.
fn memory_hash(console: &Console) -> u32 {
    use xxhash_rust::xxh3::xxh3_64;
    (xxh3_64(console.work_ram()) ^ xxh3_64(console.save_ram())) as u32
}
