//! `run`: runs a ROM or an `.spc` file, and keeps what it shows and plays.

use std::io::Write;
use std::path::PathBuf;

use anyhow::{Result, ensure};
use supercycle::apu::{Apu, ApuState};
use supercycle::{Config, Console, Frame, Output, Rom};
use supercycle_formats::movie::Desync;
use xxhash_rust::xxh3::Xxh3;

use super::Verdict;
use crate::files::{self, Program, Wav};
use crate::script::Script;

/// Master clocks in the average NTSC frame: 262 lines of 1,364, less 4 on every other frame.
const TUNE_FRAME: u64 = 262 * 1364 - 2;

#[derive(clap::Args)]
pub struct Arguments {
    /// A ROM, plain or in a zip, 7z or gzip file, or an .spc file
    rom: PathBuf,
    /// How many frames to run. An .spc file plays 60.1 of them a second
    #[arg(long, value_name = "N", value_parser = clap::value_parser!(u32).range(1..), required_unless_present = "movie")]
    frames: Option<u32>,
    /// Replay a movie or a BizHawk .bk2, to its end unless --frames is given. A desync fails the run
    #[arg(long, value_name = "FILE", conflicts_with = "input")]
    movie: Option<PathBuf>,
    /// Pad input, such as start@120,right@200+90,2:a@0,reset@600,play@700
    #[arg(long, value_name = "SCRIPT")]
    input: Option<Script>,
    /// Write the last frame as a PNG
    #[arg(long, value_name = "FILE")]
    screenshot: Option<PathBuf>,
    /// Write all the sound as a WAV
    #[arg(long, value_name = "FILE")]
    wav: Option<PathBuf>,
    /// Write the sound module's last state as an .spc file
    #[arg(long, value_name = "FILE")]
    save_spc: Option<PathBuf>,
    /// Print hashes of every picture and every sample
    #[arg(long)]
    hash: bool,
    /// Bring every chip up to date on every cycle. It is slow, and must give the same results
    #[arg(long)]
    lockstep: bool,
}

/// Where each frame's picture and sound go.
struct Sinks<'a> {
    wav: Option<Wav<'a>>,
    /// Of the pictures and of the sound.
    hashes: Option<[Xxh3; 2]>,
    bytes: Vec<u8>,
}

impl Sinks<'_> {
    fn picture(&mut self, frame: Frame) {
        let Some([hash, _]) = &mut self.hashes else { return };
        self.bytes.clear();
        self.bytes.extend([frame.width, frame.height].into_iter().flat_map(|size| (size as u16).to_le_bytes()));
        for row in frame.rows() {
            self.bytes.extend(row.iter().flat_map(|pixel| pixel.to_le_bytes()));
        }
        hash.update(&self.bytes);
    }

    fn sound(&mut self, samples: &[[i16; 2]]) -> Result<()> {
        if let Some([_, hash]) = &mut self.hashes {
            self.bytes.clear();
            self.bytes.extend(samples.as_flattened().iter().flat_map(|value| value.to_le_bytes()));
            hash.update(&self.bytes);
        }
        self.wav.as_mut().map_or(Ok(()), |wav| wav.append(samples))
    }
}

impl Arguments {
    pub fn run(&self, out: &mut impl Write) -> Result<Verdict> {
        let program = files::load(&self.rom)?;
        let needs_console = self.screenshot.is_some() || self.input.is_some() || self.movie.is_some();
        ensure!(!needs_console || matches!(program, Program::Rom(_)), "an .spc file has no picture and takes no input");
        for path in [&self.screenshot, &self.wav, &self.save_spc].into_iter().flatten() {
            let mut inputs = self.movie.iter().chain([&self.rom]).flat_map(|input| input.canonicalize());
            let is_input = path.canonicalize().is_ok_and(|path| inputs.any(|input| input == path));
            ensure!(!is_input, "{} is the file being run, and would be overwritten", path.display());
        }
        let wav = self.wav.as_deref().map(Wav::create).transpose()?;
        let mut sinks = Sinks { wav, hashes: self.hash.then(Default::default), bytes: Vec::new() };
        let desync = match program {
            Program::Rom(rom) => self.run_rom(rom, &mut sinks)?,
            Program::Tune(state) => self.play_tune(*state, &mut sinks).map(|()| None)?,
        };
        sinks.wav.map(Wav::finish).transpose()?;
        if let Some([video, audio]) = sinks.hashes {
            writeln!(out, "video={:016x} audio={:016x}", video.digest(), audio.digest())?;
        }
        if let Some(desync) = desync {
            writeln!(out, "{desync}")?;
            return Ok(Verdict::Failed);
        }
        Ok(Verdict::Passed)
    }

    fn run_rom(&self, rom: Rom, sinks: &mut Sinks) -> Result<Option<Desync>> {
        for warning in rom.warnings() {
            eprintln!("warning: {warning}");
        }
        let (replay, mut console) = match &self.movie {
            Some(path) => files::movie(path, &rom).map(|(movie, setup, console)| (Some((movie, setup)), console))?,
            None => (None, Console::new(rom, Config::default())),
        };
        let recorded = replay.as_ref().map_or(0, |(movie, _)| movie.inputs.len() as u64);
        let (script, frames) = (self.input.clone().unwrap_or_default(), self.frames.map_or(recorded, u64::from));
        let mut desync = None;
        for frame in 0..frames {
            // An interlaced picture is woven from the last two frames.
            let picture = self.hash || self.screenshot.is_some() && frames - frame <= 2;
            match &replay {
                Some((movie, setup)) => {
                    setup.apply(movie.inputs.get(frame as usize).copied().unwrap_or_default(), &mut console)
                }
                None => script.at(frame).apply(&mut console),
            }
            // A movie's power cycle makes a new console, so these are set for each frame.
            console.set_lockstep(self.lockstep);
            console.set_output(Output { picture, sound: self.hash || self.wav.is_some() });
            console.run_frame();
            desync = desync.or_else(|| replay.as_ref()?.0.check(frame as usize, &console).err());
            sinks.picture(console.frame());
            sinks.sound(console.samples())?;
        }
        if let Some(path) = &self.screenshot {
            files::write(path, &files::png(console.frame())?)?;
        }
        self.save_spc(console.apu())?;
        Ok(desync)
    }

    fn play_tune(&self, state: ApuState, sinks: &mut Sinks) -> Result<()> {
        let mut apu = Apu::with_state(state);
        apu.set_lockstep(self.lockstep);
        for frame in 1..=self.frames.map_or(0, u64::from) {
            apu.sync(frame * TUNE_FRAME, &mut ());
            sinks.sound(apu.samples())?;
            apu.clear_samples();
        }
        self.save_spc(apu.state())
    }

    fn save_spc(&self, state: &ApuState) -> Result<()> {
        self.save_spc.as_ref().map_or(Ok(()), |path| files::write(path, &state.to_spc_file()))
    }
}
