//! Keeps the presenter and the session in step with the settings for presets, Mode 7 and packs.

use std::path::{Path, PathBuf};
use std::sync::{Arc, mpsc};

use supercycle_hd::{MANIFEST, Pack, PackError};

use super::Player;

#[derive(Default)]
pub struct Graphics {
    /// The current game's pack, once it is read.
    pub pack: Option<Arc<Pack>>,
    pub pack_problem: Option<String>,
    /// The preset in the settings when they were last looked at.
    preset: Option<PathBuf>,
    /// A preset that the user has chosen. It goes into the settings once it works.
    chosen: Option<PathBuf>,
    /// The game that `pack` is for.
    game: Option<String>,
    reading: Option<(PathBuf, mpsc::Receiver<Result<Pack, PackError>>)>,
}

impl Graphics {
    pub fn is_reading_pack(&self) -> bool {
        self.reading.is_some()
    }
}

impl Player {
    /// Choosing the preset in use compiles it again.
    pub fn choose_preset(&mut self, path: Option<PathBuf>) {
        if path.is_none() {
            (self.settings.graphics.preset, self.graphics.preset) = (None, None);
        }
        self.graphics.chosen.clone_from(&path);
        self.emulator.stage.ask_for_preset(path);
    }

    /// Takes a pack's folder or its manifest. The pack in use stays until this one has been read.
    pub fn choose_pack(&mut self, path: &Path) {
        if self.game.is_none() {
            return self.services.notices.warn("Open the game first");
        }
        let folder = path.parent().filter(|_| path.ends_with(MANIFEST)).unwrap_or(path).to_owned();
        let ((sender, read), notices) = (mpsc::channel(), self.services.notices.clone());
        (self.graphics.reading, self.graphics.pack_problem) = (Some((folder.clone(), read)), None);
        std::thread::spawn(move || {
            let _ = sender.send(Pack::open(&folder));
            notices.wake_ui();
        });
    }

    pub fn remove_pack(&mut self) {
        self.graphics.game.iter().for_each(|game| _ = self.settings.graphics.packs.remove(game));
        (self.graphics.pack, self.graphics.pack_problem, self.graphics.reading) = (None, None, None);
    }

    pub(super) fn publish_graphics(&mut self) {
        self.follow_preset();
        self.follow_pack();
        if let Some(session) = self.emulator.session.lock().as_mut() {
            let capture = &mut session.hd.capture;
            capture.mode7_scale = Some(self.settings.graphics.mode7_scale.0).filter(|&scale| scale > 1);
            capture.pack.clone_from(&self.graphics.pack);
        }
    }

    fn follow_preset(&mut self) {
        let (settings, graphics, stage) = (&mut self.settings.graphics, &mut self.graphics, &self.emulator.stage);
        if settings.preset != graphics.preset {
            graphics.preset.clone_from(&settings.preset);
            stage.ask_for_preset(settings.preset.clone());
        }
        stage.tune_presets(&settings.parameters);
        let in_use = stage.presets.lock().in_use.clone();
        if let Some(path) = graphics.chosen.take_if(|chosen| in_use.is_some_and(|about| about.path == *chosen)) {
            (settings.preset, graphics.preset) = (Some(path.clone()), Some(path));
        }
    }

    fn follow_pack(&mut self) {
        let game = self.game.as_ref().map(|game| &game.settings_key);
        if game != self.graphics.game.as_ref() {
            let folder = game.and_then(|game| self.settings.graphics.packs.get(game)).cloned();
            let graphics = &mut self.graphics;
            (graphics.game, graphics.pack, graphics.pack_problem, graphics.reading) = (game.cloned(), None, None, None);
            folder.iter().for_each(|folder| self.choose_pack(folder));
        }
        let graphics = &mut self.graphics;
        let Some(read) = graphics.reading.as_ref().and_then(|(_, read)| read.try_recv().ok()) else { return };
        let (Some((folder, _)), Some(game)) = (graphics.reading.take(), &graphics.game) else { return };
        match read {
            Ok(pack) => {
                graphics.pack = Some(Arc::new(pack));
                self.settings.graphics.packs.insert(game.clone(), folder);
            }
            Err(error) => {
                let problem = format!("The texture pack in {} cannot be used: {error}", folder.display());
                self.services.notices.warn(&problem);
                graphics.pack_problem = Some(problem);
            }
        }
        self.services.notices.wake_ui();
    }
}
