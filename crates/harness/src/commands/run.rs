//! `run`: runs a ROM or an `.spc` file, and keeps what it shows and plays.

use std::io::Write;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, bail, ensure};
use supercycle::apu::{Apu, ApuState};
use supercycle::{Console, Frame, Output, Rom};
use supercycle_formats::Picture;
use supercycle_formats::symbols::Symbols;
use supercycle_script::Overlay;
use xxhash_rust::xxh3::Xxh3;

use super::{Verdict, printable};
use crate::case::on_console::{Sink, Trial};
use crate::case::{Case, Ending, condition};
use crate::files::{self, Program, Wav};

/// Master clocks in the average NTSC frame: 262 lines of 1,364, less 4 on every other frame.
const TUNE_FRAME: u64 = 262 * 1364 - 2;

#[derive(clap::Args)]
pub struct Arguments {
    #[command(flatten)]
    case: Case,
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
    /// Write the last state, for --load-state or the player
    #[arg(long, value_name = "FILE")]
    save_state: Option<PathBuf>,
    /// Write memory at the end: wram, sram, vram, cgram, oam, aram, or ADDRESS/LENGTH
    #[arg(long, value_name = "MEMORY=FILE", value_parser = super::parse_option)]
    dump: Vec<(String, String)>,
}

/// Where each frame's picture and sound go.
struct Sinks<'a> {
    arguments: &'a Arguments,
    wav: Option<Wav<'a>>,
    /// Of the pictures and of the sound.
    hashes: Option<[Xxh3; 2]>,
    bytes: Vec<u8>,
    overlay: Overlay,
}

impl Sink for Sinks<'_> {
    fn wants(&self, left: u64) -> Output {
        let Arguments { hash, screenshot, save_state, wav, .. } = self.arguments;
        // An interlaced picture is woven from the last two frames.
        Output {
            picture: *hash || left < 2 && screenshot.as_ref().or(save_state.as_ref()).is_some(),
            sound: *hash || wav.is_some(),
        }
    }

    fn start(&mut self) -> Result<()> {
        self.wav.take().map(Wav::finish).transpose()?;
        self.wav = self.arguments.wav.as_deref().map(Wav::create).transpose()?;
        self.hashes = self.arguments.hash.then(Default::default);
        Ok(())
    }

    fn frame(&mut self, picture: Frame<'_>, sound: &[[i16; 2]]) -> Result<()> {
        self.picture(picture);
        self.sound(sound)
    }

    fn drawn(&mut self, overlay: &Overlay) {
        self.overlay.clone_from(overlay);
    }
}

/// Gives the bytes that `--dump` names.
type Memory = Box<dyn Fn(&Console) -> Vec<u8>>;

fn memory(name: &str, symbols: &Symbols) -> Result<Memory> {
    Ok(match name {
        _ if Console::MEMORY_NAMES.contains(&name) => {
            let name = name.to_owned();
            Box::new(move |console| console.memory_named(&name).unwrap_or_default().into())
        }
        _ => {
            let Some((start, length)) = name.split_once('/') else {
                bail!("{name:?} is no memory, nor ADDRESS/LENGTH")
            };
            let start = condition::address(start, symbols)?;
            let length = length.parse().ok().filter(|&length: &u32| length <= (1 << 24) - start);
            let end =
                start + length.with_context(|| format!("{name:?} has no length in decimal that ends by $FFFFFF"))?;
            Box::new(move |console| (start..end).map(|address| console.peek(address)).collect())
        }
    })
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
        let (program, case) = (files::load(&self.case.rom)?, &self.case);
        self.spare(
            [&case.movie, &case.symbols, &case.script].into_iter().flatten().chain([&case.rom]).map(PathBuf::as_path),
            true,
        )?;
        // A state may be carried forward in place.
        self.spare(case.load_state.as_deref(), false)?;
        let mut sinks =
            Sinks { arguments: self, wav: None, hashes: None, bytes: Vec::new(), overlay: Overlay::default() };
        let verdict = match program {
            Program::Rom(rom) => self.run_rom(rom, &mut sinks, out)?,
            Program::Tune(state) => {
                let shows = self.screenshot.is_some() || self.save_state.is_some() || !self.dump.is_empty();
                let takes =
                    case.input.is_some() || case.load_state.is_some() || case.movie.is_some() || case.has_check();
                ensure!(!shows && !takes, "an .spc file has no picture and takes no input");
                sinks.start()?;
                self.play_tune(*state, &mut sinks).map(|()| Verdict::Passed)?
            }
        };
        sinks.wav.map(Wav::finish).transpose()?;
        if let Some([video, audio]) = sinks.hashes {
            writeln!(out, "video={:016x} audio={:016x}", video.digest(), audio.digest())?;
        }
        Ok(verdict)
    }

    /// Refuses to write over any of `inputs`. `--save-state` is looked at only `with_state`.
    fn spare<'a>(&self, inputs: impl IntoIterator<Item = &'a Path>, with_state: bool) -> Result<()> {
        let inputs: Vec<_> = inputs.into_iter().flat_map(Path::canonicalize).collect();
        let named = [&self.screenshot, &self.wav, &self.save_spc]
            .into_iter()
            .flatten()
            .chain(self.save_state.iter().filter(|_| with_state));
        for path in named.map(PathBuf::as_path).chain(self.dump.iter().map(|(_, file)| Path::new(file))) {
            let is_input = path.canonicalize().is_ok_and(|path| inputs.contains(&path));
            ensure!(!is_input, "{} is a file that the run reads, and would be overwritten", path.display());
        }
        Ok(())
    }

    fn run_rom(&self, rom: Rom, sinks: &mut Sinks, out: &mut impl Write) -> Result<Verdict> {
        for warning in rom.warnings() {
            eprintln!("warning: {warning}");
        }
        let trial = Trial::new(&self.case, rom, "".as_ref(), false)?;
        self.spare(trial.goldens(), true)?;
        let dumps: Vec<_> = self.dump.iter().map(|(name, _)| memory(name, trial.symbols())).collect::<Result<_>>()?;
        let (outcome, console) = trial.run(sinks)?;
        let unended = !outcome.text.is_empty() && !outcome.text.ends_with('\n');
        write!(out, "{}{}{}", printable(&outcome.text), if unended { "\n" } else { "" }, printable(&outcome.report))?;
        if let Some(path) = &self.screenshot {
            let mut picture = Picture::default();
            picture.copy_from(console.frame());
            sinks.overlay.paint(&mut picture);
            files::write(path, &picture.to_png()?)?;
        }
        self.save_state.iter().try_for_each(|path| files::write(path, &files::state(&console)))?;
        dumps
            .iter()
            .zip(&self.dump)
            .try_for_each(|(memory, (_, file))| files::write(file.as_ref(), &memory(&console)))?;
        self.save_spc(console.apu())?;
        Ok(match outcome.ending {
            Ending::Passed => Verdict::Passed,
            Ending::Failed => Verdict::Failed,
            Ending::OutOfTime => Verdict::OutOfTime,
        })
    }

    fn play_tune(&self, state: ApuState, sinks: &mut Sinks) -> Result<()> {
        let mut apu = Apu::with_state(state);
        apu.set_lockstep(self.case.lockstep);
        for frame in 1..=self.case.frames.map_or(0, u64::from) {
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
