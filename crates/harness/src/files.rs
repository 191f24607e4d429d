//! Reading ROMs and writing results, with errors that name the file.

use std::fs::File;
use std::io::{BufWriter, Cursor, Read, Seek};
use std::path::Path;

use anyhow::{Context, Result};
use supercycle::apu::{ApuState, SPC_FILE_SIZE, is_spc_file};
use supercycle::{Console, Frame, Rom, SAMPLE_RATE};
use supercycle_formats::movie::{Movie, Setup};
use supercycle_formats::{Picture, limits, rom_file};

/// A file that can be run.
pub enum Program {
    /// A cartridge.
    Rom(Rom),
    /// An `.spc` file.
    Tune(Box<ApuState>),
}

/// Reads a ROM, plain or in an archive, or an `.spc` file. The contents decide which it is.
pub fn load(path: &Path) -> Result<Program> {
    let load = || -> Result<Program> {
        let (mut file, mut start) = (File::open(path)?, Vec::new());
        (&file).take(SPC_FILE_SIZE as u64).read_to_end(&mut start)?;
        if is_spc_file(&start) {
            return Ok(Program::Tune(Box::new(ApuState::from_spc_file(&start)?)));
        }
        file.rewind()?;
        Ok(Program::Rom(rom_file::best_rom(file)?))
    };
    load().with_context(|| format!("cannot load {}", path.display()))
}

/// Reads a movie for `rom`, and sets a console up for its first frame.
pub fn movie(path: &Path, rom: &Rom) -> Result<(Movie, Setup, Console)> {
    let load = || -> Result<_> {
        let movie = Movie::load(&limits::read_at_most(File::open(path)?, limits::MOVIE)?, rom)?;
        let (setup, console) = movie.begin(rom)?;
        Ok((movie, setup, console))
    };
    load().with_context(|| format!("cannot load {}", path.display()))
}

/// Writes a whole file.
pub fn write(path: &Path, bytes: &[u8]) -> Result<()> {
    std::fs::write(path, bytes).with_context(|| format!("cannot write {}", path.display()))
}

/// A frame as a PNG, pixel for pixel.
pub fn png(frame: Frame) -> Result<Vec<u8>> {
    let (mut picture, mut bytes) = (Picture::default(), Cursor::new(Vec::new()));
    picture.copy_from(frame);
    let mut encoder = png::Encoder::new(&mut bytes, frame.width as u32, frame.height as u32);
    encoder.set_color(png::ColorType::Rgb);
    let mut writer = encoder.write_header()?;
    writer.write_image_data(&picture.to_rgb())?;
    writer.finish()?;
    Ok(bytes.into_inner())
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
