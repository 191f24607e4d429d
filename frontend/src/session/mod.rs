//! One game being played: its console, and all that is kept about it.

mod capture;
mod cheats;
mod debugging;
mod hd;
mod leniency;
mod movies;
mod netplay;
mod remote;
mod script;
mod states;
#[cfg(test)]
mod tests;

use std::fs::{File, TryLockError};
use std::path::PathBuf;
use std::time::{Duration, Instant};

use supercycle::{Console, Controllers, Leniency, Output, Snapshot};
use supercycle_formats::Picture;
use supercycle_formats::cheat::Entry;
use supercycle_formats::movie::{Input, PowerOn, Setup};
use supercycle_script::{Overlay, Script};

pub use debugging::Debugging;
pub use movies::Tape;
pub use states::{SLOTS, Slot};

use crate::battery::{Battery, SaveFile};
use crate::disk::Writer;
use crate::folders::Folders;
use crate::game::Game;
use crate::notices::Notices;
use crate::rewind::History;
use crate::settings::Play;

/// How often the resume state, the thumbnail and a movie being recorded are written, in case of a crash.
const CHECKPOINT: Duration = Duration::from_secs(60);

/// What a session needs from the rest of the player.
#[derive(Clone)]
pub struct Services {
    pub folders: Folders,
    pub notices: Notices,
    pub writer: Writer,
}

pub struct Session {
    pub game: Game,
    pub console: Console,
    pub options: Play,
    /// The frame to show, and the sound of the last one that ran.
    pub picture: Picture,
    pub sound: Vec<[i16; 2]>,
    pub hd: hd::Hd,
    pub history: History,
    pub battery: Battery,
    /// The reset and power buttons, which are pressed as part of the next frame's input.
    pub pending: Input,
    pub tape: Option<Tape>,
    pub netplay: Option<netplay::Netplay>,
    /// Why a guest's match has ended. Its own game stands still until this has been taken and shown.
    pub match_ending: Option<String>,
    pub script: Option<Script>,
    /// What the script has drawn over the picture.
    pub drawing: Overlay,
    /// How many frames in a row the script has made slow.
    slow_script_frames: u32,
    pub folder: PathBuf,
    /// The switches for old ROM hacks that the game has shown a need for.
    pub faults_seen: Leniency,
    debugging: Option<Box<Debugging>>,
    setup: Setup,
    services: Services,
    cheats: Vec<Entry>,
    wav: Option<capture::Wav>,
    before_load: Option<states::Moment>,
    last_saved_slot: Option<Slot>,
    run_ahead_from: Snapshot,
    last_checkpoint: Instant,
    has_run: bool,
    /// The console is where a movie left it, with the movie's save, and the user has yet to play on.
    is_after_movie: bool,
    /// Held so that another copy of the player can tell that this game is open.
    _presence: Option<File>,
}

impl Session {
    pub fn start(game: Game, options: Play, services: Services) -> anyhow::Result<Self> {
        let folder = services.folders.game(&game.id);
        let presence = std::fs::create_dir_all(&folder).and_then(|()| File::create(folder.join("open.lock"))).ok();
        if presence.as_ref().is_some_and(|file| matches!(file.try_lock(), Err(TryLockError::WouldBlock))) {
            services
                .notices
                .warn("This game is also open in another window. If both save, the replaced save is kept as a copy");
        }
        let beside = game.save_path.clone().filter(|_| game.rom.header().save_size > 0);
        let save = SaveFile::open(beside, &folder, &services.notices)?;
        let power_on = PowerOn { leniency: game.leniency, ..PowerOn::of(game.region) };
        let setup = Setup { rom: game.rom.clone(), power_on, cheats: Vec::new() };
        let mut console = setup.console(&save.stored);
        console.set_time(std::time::UNIX_EPOCH.elapsed().unwrap_or_default().as_secs());
        let mut session = Self {
            battery: Battery::new(save, console.save_ram(), services.writer.clone()),
            run_ahead_from: console.snapshot(),
            game,
            console,
            options,
            picture: Picture::default(),
            sound: Vec::new(),
            hd: hd::Hd::default(),
            history: History::default(),
            pending: Input::default(),
            tape: None,
            netplay: None,
            match_ending: None,
            script: None,
            debugging: None,
            drawing: Overlay::default(),
            slow_script_frames: 0,
            folder,
            faults_seen: Leniency::default(),
            setup,
            services,
            cheats: Vec::new(),
            wav: None,
            before_load: None,
            last_saved_slot: None,
            last_checkpoint: Instant::now(),
            has_run: false,
            is_after_movie: false,
            _presence: presence,
        };
        let notices = session.services.notices.clone();
        session.game.companions.iter().for_each(|(_, text)| notices.say(text));
        session.game.warnings.iter().for_each(|warning| notices.warn(warning));
        notices.report(session.read_cheats());
        Ok(session)
    }

    pub fn frame_rate(&self) -> f64 {
        self.console.region().frame_rate()
    }

    fn next_input(&mut self, controllers: Controllers) -> Option<Input> {
        let live = Input { controllers, ..std::mem::take(&mut self.pending) };
        let mut input = self.movie_input().or_else(|| self.shared_input(live))?;
        self.steer_by_script(&mut input);
        Some(input)
    }

    /// Runs one frame. One that is not `shown` leaves the picture as it was.
    pub fn advance(&mut self, controllers: Controllers, shown: bool) {
        let Some(input) = self.input_past_debugger(controllers) else { return };
        let options = self.options_in_force();
        match options.rewind_mib.0 as usize {
            0 => self.history = History::default(),
            mib => self.history.record(&self.console, input, mib << 20),
        }
        self.setup.apply(input, &mut self.console);
        let ahead = if shown && !self.is_playing_movie() && self.script.is_none() { options.run_ahead.0 } else { 0 };
        self.console.set_output(Output { picture: shown && ahead == 0 || self.script.is_some(), sound: true });
        let mut hd = std::mem::take(&mut self.hd);
        self.run_with_script(|console| hd.run_frame(console, shown && ahead == 0));
        self.hd = hd;
        self.has_run = true;
        self.is_after_movie &= controllers.pads.iter().all(|pad| pad.is_empty())
            && controllers.pointers.iter().all(|pointer| pointer.buttons.is_empty());
        self.record_sound();
        self.offer_leniency();
        self.watch_battery();
        self.movie_frame_done(input);
        if ahead > 0 {
            self.show_future(ahead);
        } else if shown {
            self.picture.copy_from(self.console.frame());
        }
        if self.last_checkpoint.elapsed() >= CHECKPOINT {
            self.checkpoint();
        }
    }

    fn watch_battery(&mut self) {
        if self.is_own_game() {
            self.battery.watch(self.console.save_ram(), Instant::now());
        }
    }

    /// Run-ahead: shows the frame that the held buttons lead to, which hides the game's own delay.
    fn show_future(&mut self, frames: u32) {
        self.console.snapshot_into(&mut self.run_ahead_from);
        for frame in 1..=frames {
            self.console.set_output(Output { picture: frame == frames, sound: false });
            self.hd.run_frame(&mut self.console, frame == frames);
        }
        self.picture.copy_from(self.console.frame());
        self.console.restore(&self.run_ahead_from).expect("a snapshot of this console");
    }

    /// Goes back one frame, if the history reaches that far.
    pub fn step_back(&mut self) {
        self.sound.clear();
        if self.history.step_back(&mut self.console, &self.setup, |console| self.hd.run_frame(console, true)) {
            self.picture.copy_from(self.console.frame());
            self.sound.extend(self.console.samples().iter().rev());
            self.battery.rewound(self.console.save_ram());
            self.movie_step_back();
        }
    }

    fn checkpoint(&mut self) {
        self.last_checkpoint = Instant::now();
        self.write_movie();
        if self.has_run && self.is_own_game() {
            self.write_thumbnail();
            if self.options.resume {
                self.write_state(Slot::Resume);
            }
        }
    }

    /// Writes everything, waits for the disk, and returns the in-game save if it could not be written.
    pub fn put_away(&mut self) -> Option<Vec<u8>> {
        self.leave_match();
        self.stop_sound_recording();
        self.finish_dump();
        self.checkpoint();
        self.battery.finish()
    }
}
