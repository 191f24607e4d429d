//! HD Mode 7 and texture packs: the scene that goes with the picture, and dumps of tiles.

use std::sync::Arc;

use supercycle::Console;
use supercycle_hd::{Capture, Scene};

use super::Session;
use crate::disk;

#[derive(Default)]
pub struct Hd {
    pub capture: Capture,
    /// The newest is the last. The others are used again once the presenter has let go of them.
    scenes: Vec<Arc<Scene>>,
    /// The console's clock at the end of the newest scene's frame.
    drawn_by: u64,
}

impl Hd {
    /// Runs a frame, and keeps its scene if it will be shown.
    pub fn run_frame(&mut self, console: &mut Console, is_shown: bool) {
        if self.capture.is_off() {
            self.scenes.clear();
        }
        if self.capture.is_off() || !is_shown {
            return console.run_frame();
        }
        let free = self.scenes.iter_mut().position(|scene| Arc::get_mut(scene).is_some());
        let mut scene = free.map_or_else(Arc::default, |free| self.scenes.remove(free));
        self.capture.run_frame(console, Arc::make_mut(&mut scene));
        self.scenes.push(scene);
        self.drawn_by = console.clock();
    }
}

impl Session {
    /// The scene of the picture. There is none once anything but [`Hd::run_frame`] has made the picture.
    pub fn scene(&self) -> Option<Arc<Scene>> {
        let Hd { capture, scenes, drawn_by } = &self.hd;
        let is_wanted = capture.mode7_scale.is_some() || capture.pack.is_some();
        let newest = scenes.last().filter(|scene| is_wanted && !scene.is_plain())?;
        (self.console.clock() <= *drawn_by && newest.picture == self.picture).then(|| newest.clone())
    }

    /// Writes the tiles that have been collected into a new folder.
    pub fn finish_dump(&mut self) {
        let Some(dump) = self.hd.capture.dump.take() else { return };
        let (folders, name) = (self.services.folders.clone(), self.game.location.name());
        self.services.writer.queue(move |notices| {
            let (folder, count) = (folders.numbered("packs", &name, "tiles"), dump.tile_count());
            if count == 0 {
                notices.say("No tiles were drawn, so none are saved");
                return Ok(());
            }
            if dump.is_full() {
                notices.warn("The dump was full, and later tiles were left out");
            }
            dump.into_files(&name).iter().try_for_each(|(file, bytes)| disk::write(&folder.join(file), bytes))?;
            notices.hint(&format!("Saved {count} tiles in {}", folder.display()));
            Ok(())
        });
    }
}
