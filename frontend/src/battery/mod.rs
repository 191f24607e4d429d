//! Keeps a game's battery-backed RAM on disk.

mod file;
#[cfg(test)]
mod tests;

use std::sync::Arc;
use std::time::{Duration, Instant};

use parking_lot::Mutex;

pub use file::SaveFile;

use crate::disk::Writer;

/// A game writes its save over several frames, so a write waits until the RAM has been still for this long.
const SETTLE: Duration = Duration::from_secs(1);
/// Some games use save RAM as work RAM, and never leave it still. A failed write is tried again as often.
const AT_LATEST: Duration = Duration::from_secs(5);
/// A script's load that comes sooner than this after its last one counts as a rewind.
const RETAKE: Duration = Duration::from_secs(60);

pub struct Battery {
    /// Locked for the length of a write, which is why the writer's thread does most of the locking.
    pub file: Arc<Mutex<SaveFile>>,
    writer: Writer,
    seen: Vec<u8>,
    /// When the first and the last change came that are not yet on their way to the disk.
    changed: Option<(Instant, Instant)>,
    last_retry: Instant,
    last_script_load: Option<Instant>,
}

impl Battery {
    pub fn new(file: SaveFile, save_ram: &[u8], writer: Writer) -> Self {
        Self {
            file: Arc::new(Mutex::new(file)),
            writer,
            seen: save_ram.into(),
            changed: None,
            last_retry: Instant::now(),
            last_script_load: None,
        }
    }

    /// Called after each frame that the game has run.
    pub fn watch(&mut self, save_ram: &[u8], now: Instant) {
        if self.seen != save_ram {
            save_ram.clone_into(&mut self.seen);
            self.changed = Some((self.changed.map_or(now, |(first, _)| first), now));
        }
        match self.changed {
            Some((_, last)) if now - last >= SETTLE => self.write(true),
            Some((first, _)) if now - first >= AT_LATEST => self.write(false),
            None if now - self.last_retry >= AT_LATEST => {
                self.last_retry = now;
                self.retry();
            }
            _ => {}
        }
    }

    /// Starts to write any change at once.
    pub fn flush(&mut self) {
        if self.changed.is_some() {
            self.write(false);
        }
    }

    /// Save RAM has been put back in time. That is not the game saving, so nothing is written until the game does.
    pub fn rewound(&mut self, save_ram: &[u8]) {
        self.flush();
        save_ram.clone_into(&mut self.seen);
    }

    /// As [`Self::rewound`], for save RAM from a state or movie. The save that it later replaces is kept.
    pub fn replaced(&mut self, save_ram: &[u8]) {
        self.rewound(save_ram);
        let (file, save_ram) = (self.file.clone(), save_ram.to_vec());
        self.writer.queue(move |_| {
            let mut file = file.lock();
            file.protect = !file.stored.is_empty() && !file.stored.starts_with(&save_ram);
            Ok(())
        });
    }

    /// As [`Self::replaced`]. A script can load in every frame, and a write and a copy for each would fill the disk.
    pub fn replaced_by_script(&mut self, save_ram: &[u8], now: Instant) {
        if self.last_script_load.replace(now).is_some_and(|last| now - last < RETAKE) {
            self.changed = None;
            self.rewound(save_ram);
        } else {
            self.replaced(save_ram);
        }
    }

    /// Waits for all writes, and returns the save if it could not be written.
    pub fn finish(&mut self) -> Option<Vec<u8>> {
        self.flush();
        self.retry();
        self.writer.wait();
        self.file.lock().unwritten.clone()
    }

    pub fn has_failed(&self) -> bool {
        self.file.try_lock().is_some_and(|file| file.unwritten.is_some())
    }

    fn write(&mut self, announce: bool) {
        self.changed = None;
        let (file, save_ram) = (self.file.clone(), self.seen.clone());
        self.writer.queue(move |notices| {
            let written = file.lock().write(save_ram, notices);
            written.map_err(|error| error.context("Not saved yet"))?;
            if announce {
                notices.say("Saved");
            }
            Ok(())
        });
    }

    fn retry(&self) {
        let file = self.file.clone();
        self.writer.queue(move |notices| {
            let mut file = file.lock();
            if file.unwritten.clone().is_some_and(|save_ram| file.write(save_ram, notices).is_ok()) {
                drop(file);
                notices.say("Saved");
            }
            Ok(())
        });
    }
}
