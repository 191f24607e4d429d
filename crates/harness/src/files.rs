//! Reading ROMs and writing results, with errors that name the file.

use std::collections::BTreeMap;
use std::fs::File;
use std::io::{BufReader, BufWriter, Read, Seek};
use std::path::{Path, PathBuf};
use std::sync::Mutex;

use anyhow::{Context, Result};
use supercycle::apu::{ApuState, SPC_FILE_SIZE, is_spc_file};
use supercycle::{Console, Rom, SAMPLE_RATE};
use supercycle_formats::movie::{Movie, Setup};
use supercycle_formats::state_file::StateFile;
use supercycle_formats::symbols::Symbols;
use supercycle_formats::{GameId, Picture, companions, limits, rom_file};

/// Names the folders, besides the game's own, that firmware is looked for in. It is a list like `PATH`.
pub const FIRMWARE_VARIABLE: &str = "SUPERCYCLE_FIRMWARE";

/// A file that can be run.
pub enum Program {
    /// A cartridge.
    Rom(Rom),
    /// An `.spc` file.
    Tune(Box<ApuState>),
}

/// Listing a folder for each of the thousands of ROMs in it would take longer than running them.
fn has_packs(folder: &Path) -> bool {
    static KNOWN: Mutex<BTreeMap<PathBuf, bool>> = Mutex::new(BTreeMap::new());
    let mut known = KNOWN.lock().unwrap_or_else(std::sync::PoisonError::into_inner);
    *known.entry(folder.into()).or_insert_with(|| companions::has_packs(folder))
}

/// Reads a ROM, plain or in an archive, or an `.spc` file. The contents decide which it is.
pub fn load(path: &Path) -> Result<Program> {
    let load = || -> Result<Program> {
        let (mut file, mut start) = (limits::open(path)?, Vec::new());
        (&file).take(SPC_FILE_SIZE as u64).read_to_end(&mut start)?;
        if is_spc_file(&start) {
            return Ok(Program::Tune(Box::new(ApuState::from_spc_file(&start)?)));
        }
        file.rewind()?;
        let mut folders: Vec<_> = std::path::absolute(path)?.parent().map(Path::to_owned).into_iter().collect();
        let game = folders.first().is_some_and(|beside| has_packs(beside)).then_some(path);
        folders.extend(std::env::var_os(FIRMWARE_VARIABLE).iter().flat_map(std::env::split_paths));
        let (rom, companions) = companions::attach(rom_file::best_rom(BufReader::new(file))?, game, &folders)
            .map_err(|missing| anyhow::anyhow!("{missing} ({FIRMWARE_VARIABLE} can name more folders)"))?;
        companions.iter().for_each(|companion| eprintln!("{companion}"));
        Ok(Program::Rom(rom))
    };
    load().with_context(|| format!("cannot load {}", path.display()))
}

/// Reads a movie for `rom`, and sets a console up for its first frame.
pub fn movie(path: &Path, rom: &Rom) -> Result<(Movie, Setup, Console)> {
    let load = || -> Result<_> {
        let movie = Movie::load(&limits::read_file(path, limits::MOVIE)?, rom)?;
        let (setup, console) = movie.begin(rom)?;
        Ok((movie, setup, console))
    };
    load().with_context(|| format!("cannot load {}", path.display()))
}

/// Writes a whole file.
pub fn write(path: &Path, bytes: &[u8]) -> Result<()> {
    std::fs::write(path, bytes).with_context(|| format!("cannot write {}", path.display()))
}

/// Writes a whole file, and makes its folder if need be.
pub fn write_in_new_folder(path: &Path, bytes: &[u8]) -> Result<()> {
    path.parent()
        .map_or(Ok(()), std::fs::create_dir_all)
        .with_context(|| format!("cannot write {}", path.display()))?;
    write(path, bytes)
}

/// Reads a whole file of at most `limit` bytes.
pub fn read(path: &Path, limit: usize) -> Result<Vec<u8>> {
    limits::read_file(path, limit).with_context(|| format!("cannot read {}", path.display()))
}

/// Reads a text file of at most `limit` bytes.
pub fn text(path: &Path, limit: usize) -> Result<String> {
    Ok(supercycle_formats::text(&read(path, limit)?).into_owned())
}

/// Reads a cartridge.
pub fn rom(path: &Path) -> Result<Rom> {
    let Program::Rom(rom) = load(path)? else { anyhow::bail!("{} is an .spc file, not a ROM", path.display()) };
    Ok(rom)
}

/// The bytes of a ROM, out of any archive, for another emulator to make of them what it will.
pub fn image(path: &Path) -> Result<Vec<u8>> {
    let read = || -> Result<_> { Ok(rom_file::best_image(BufReader::new(limits::open(path)?))?.bytes) };
    read().with_context(|| format!("cannot load {}", path.display()))
}

/// Reads a symbol file.
pub fn symbols(path: &Path) -> Result<Symbols> {
    Symbols::parse(&read(path, limits::SYMBOLS)?).with_context(|| format!("cannot read {}", path.display()))
}

/// Loads a state file into a console.
pub fn load_state(path: &Path, console: &mut Console) -> Result<()> {
    let bytes = read(path, limits::STATE)?;
    let mut load = || -> Result<()> {
        let file = StateFile::decode(&bytes)?;
        file.game.must_be(&GameId::of(console.rom()))?;
        Ok(console.load_state(&file.console)?)
    };
    load().with_context(|| format!("cannot load {}", path.display()))
}

/// A console's state as a file that the player opens too. It has no date, so that equal states are equal files.
pub fn state(console: &Console) -> Vec<u8> {
    let (game, picture) = (GameId::of(console.rom()), Picture::default());
    let mut file = StateFile { game, saved_at: 0, save_checksum: 0, picture, console: Vec::new() };
    file.picture.copy_from(console.frame());
    console.save_state(&mut file.console);
    file.encode()
}

/// A WAV file being written.
pub struct Wav<'a> {
    path: &'a Path,
    writer: hound::WavWriter<BufWriter<File>>,
}

impl<'a> Wav<'a> {
    /// Starts a stereo, 16-bit file at the console's rate.
    pub fn create(path: &'a Path) -> Result<Self> {
        let sample_format = hound::SampleFormat::Int;
        let format = hound::WavSpec { channels: 2, sample_rate: SAMPLE_RATE, bits_per_sample: 16, sample_format };
        let writer =
            hound::WavWriter::create(path, format).with_context(|| format!("cannot write {}", path.display()))?;
        Ok(Self { path, writer })
    }

    /// Adds samples, up to the format's limit of 4 GiB.
    pub fn append(&mut self, samples: &[[i16; 2]]) -> Result<()> {
        let (values, path) = (samples.as_flattened(), self.path.display());
        let fits = self.writer.len() as usize + values.len() < (u32::MAX as usize - 64) / 2;
        anyhow::ensure!(fits, "cannot write {path}: a WAV file holds at most 4 GiB");
        values
            .iter()
            .try_for_each(|&value| self.writer.write_sample(value))
            .with_context(|| format!("cannot write {path}"))
    }

    /// Completes the header.
    pub fn finish(self) -> Result<()> {
        self.writer.finalize().with_context(|| format!("cannot write {}", self.path.display()))
    }
}

/// Reads a cartridge without the firmware or other files that it needs to run.
pub fn rom_alone(path: &Path) -> Result<Rom> {
    Rom::parse(&image(path)?).with_context(|| format!("cannot load {}", path.display()))
}
