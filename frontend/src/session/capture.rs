//! Screenshots, library thumbnails and sound recordings.

use std::fs::File;
use std::io::BufWriter;
use std::path::{Path, PathBuf};

use anyhow::Context;
use supercycle::SAMPLE_RATE;
use supercycle_formats::Picture;

use super::Session;
use crate::{disk, library};

/// A WAV file counts its bytes in 32 bits, and a sample has two.
const MOST_WAV_SAMPLES: u32 = u32::MAX / 2 - 100_000;

pub(super) struct Wav {
    writer: hound::WavWriter<BufWriter<File>>,
    path: PathBuf,
}

fn write_png(path: &Path, picture: &Picture) -> anyhow::Result<()> {
    disk::write(path, &picture.to_png()?)
}

impl Session {
    pub fn screenshot(&self) -> anyhow::Result<()> {
        anyhow::ensure!(!self.picture.pixels.is_empty(), "There is no picture yet");
        let (picture, folders, name) = (self.picture.clone(), self.services.folders.clone(), self.game.location.name());
        self.services.writer.queue(move |notices| {
            let path = folders.numbered("screenshots", &name, "png");
            write_png(&path, &picture.at_scale(if picture.width > 256 || picture.height > 240 { 2 } else { 1 }))?;
            notices.say(format!("Saved {}", path.display()));
            Ok(())
        });
        Ok(())
    }

    /// A blank screen does not replace a better thumbnail.
    pub fn write_thumbnail(&self) {
        if self.picture.pixels.iter().any(|&pixel| pixel != self.picture.pixels[0]) {
            let (path, picture) =
                (library::thumbnail_path(&self.services.folders, &self.game.location), self.picture.clone());
            self.services.writer.queue(move |_| write_png(&path, &picture.at_scale(1)));
        }
    }

    pub fn is_recording_sound(&self) -> bool {
        self.wav.is_some()
    }

    pub fn start_sound_recording(&mut self) -> anyhow::Result<()> {
        let path = self.services.folders.numbered("recordings", &self.game.location.name(), "wav");
        let spec = hound::WavSpec {
            channels: 2,
            sample_rate: SAMPLE_RATE,
            bits_per_sample: 16,
            sample_format: hound::SampleFormat::Int,
        };
        let created = std::fs::create_dir_all(path.parent().unwrap_or(&path))
            .map_err(Into::into)
            .and_then(|()| hound::WavWriter::create(&path, spec));
        self.wav =
            Some(Wav { writer: created.with_context(|| format!("{} cannot be written", path.display()))?, path });
        Ok(())
    }

    pub fn stop_sound_recording(&mut self) {
        let Some(Wav { writer, path }) = self.wav.take() else { return };
        if self.services.notices.report(writer.finalize().with_context(|| format!("{} is incomplete", path.display())))
        {
            self.services.notices.say(format!("Saved {}", path.display()));
        }
    }

    pub(super) fn record_sound(&mut self) {
        let Some(wav) = &mut self.wav else { return };
        // Flushing also updates the header, so the file is whole after a crash.
        let written = self
            .sound
            .as_flattened()
            .iter()
            .try_for_each(|&sample| wav.writer.write_sample(sample))
            .and_then(|()| wav.writer.flush());
        if !self.services.notices.report(written.with_context(|| format!("{} cannot be written", wav.path.display()))) {
            self.wav = None;
        } else if wav.writer.len() > MOST_WAV_SAMPLES {
            self.stop_sound_recording();
        }
    }
}
