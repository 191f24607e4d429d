//! What is to be on the screen. Emulation and the menus leave their latest work here and never wait for the display,
//! so at most one frame is ever queued.

use std::collections::HashMap;
use std::path::PathBuf;
use std::sync::Arc;
use std::time::{Duration, Instant};

use egui::TextureId;
use egui::epaint::ImageDelta;
use parking_lot::{Condvar, Mutex};
use supercycle_formats::Picture;

use super::View;
use super::presets::Desk;
use crate::notices::Notices;
use crate::pacer::{Display, refreshes_per_frame};
use crate::settings::Tuned;

pub struct UiFrame {
    pub shapes: Vec<egui::ClippedPrimitive>,
    pub pixels_per_point: f32,
    pub size: [u32; 2],
    /// Nothing while the library covers the game.
    pub view: Option<View>,
}

/// The changes since the presenter last looked.
pub(super) struct Update {
    pub picture: Option<Picture>,
    /// The picture's layers, if it is to be drawn in high definition.
    pub hd: Option<Arc<supercycle_hd::Scene>>,
    pub ui: Option<Arc<UiFrame>>,
    /// A change to a texture, or its end.
    pub textures: Vec<(TextureId, Option<ImageDelta>)>,
}

#[derive(Default)]
struct Scene {
    picture: Picture,
    hd: Option<Arc<supercycle_hd::Scene>>,
    picture_is_new: bool,
    ui: Option<Arc<UiFrame>>,
    ui_is_new: bool,
    texture_changes: Vec<(TextureId, Option<ImageDelta>)>,
    /// All that it takes to make the textures again on a new GPU device.
    textures: HashMap<TextureId, Vec<ImageDelta>>,
    /// While a game runs.
    frame_rate: Option<f64>,
    display: Display,
    closed: bool,
}

impl Scene {
    /// While a game runs, the menus go along with its frames, which keeps the cadence even.
    fn is_new(&self) -> bool {
        self.picture_is_new || (self.ui_is_new && self.frame_rate.is_none()) || self.closed
    }

    fn followed_rate(&self) -> Option<f64> {
        self.display
            .reported
            .filter(|&rate| self.frame_rate.is_some_and(|frames| refreshes_per_frame(frames, rate).is_some()))
    }
}

pub struct Stage {
    pub presets: Mutex<Desk>,
    pub(super) notices: Notices,
    scene: Mutex<Scene>,
    changed: Condvar,
    epoch: Instant,
}

impl Default for Stage {
    fn default() -> Self {
        Self::new(Notices::default())
    }
}

impl Stage {
    pub fn new(notices: Notices) -> Self {
        let (presets, scene) = Default::default();
        Self { presets, notices, scene, changed: Condvar::new(), epoch: Instant::now() }
    }

    /// The clock that frames and refreshes are timed on.
    pub fn now(&self) -> f64 {
        self.epoch.elapsed().as_secs_f64()
    }

    fn change(&self, change: impl FnOnce(&mut Scene)) {
        let mut scene = self.scene.lock();
        change(&mut scene);
        if scene.is_new() {
            self.changed.notify_one();
        }
    }

    pub fn show(&self, picture: &Picture, hd: Option<Arc<supercycle_hd::Scene>>) {
        self.change(|scene| (scene.picture, scene.hd, scene.picture_is_new) = (picture.clone(), hd, true));
    }

    pub fn ask_for_preset(&self, path: Option<PathBuf>) {
        self.presets.lock().asked = Some(path);
        self.redraw();
    }

    pub fn tune_presets(&self, tuned: &[Tuned]) {
        let mut desk = self.presets.lock();
        if *desk.tuned != *tuned {
            desk.tuned = tuned.into();
            drop(desk);
            self.redraw();
        }
    }

    pub fn show_ui(&self, ui: UiFrame, mut textures: egui::TexturesDelta) {
        self.change(|scene| {
            (scene.ui, scene.ui_is_new) = (Some(Arc::new(ui)), true);
            for (id, delta) in
                textures.set.drain().flat_map(|(id, deltas)| deltas.into_iter().map(move |delta| (id, delta)))
            {
                let history = scene.textures.entry(id).or_default();
                if delta.is_whole() {
                    history.clear();
                }
                history.push(delta.clone());
                scene.texture_changes.push((id, Some(delta)));
            }
            for id in textures.free.drain() {
                scene.textures.remove(&id);
                scene.texture_changes.retain(|(changed, _)| *changed != id);
                scene.texture_changes.push((id, None));
            }
        });
    }

    pub fn set_frame_rate(&self, frame_rate: Option<f64>) {
        self.change(|scene| scene.frame_rate = frame_rate);
    }

    /// Starts to time a display afresh, or stops following any.
    pub fn set_display(&self, reported_rate: Option<f64>) {
        self.change(|scene| scene.display = Display::new(reported_rate));
    }

    pub fn display(&self) -> Display {
        self.scene.lock().display
    }

    /// Makes the presenter's thread end.
    pub fn close(&self) {
        self.change(|scene| scene.closed = true);
    }

    /// Offers everything again, for a presenter that starts with nothing.
    pub(super) fn reopen(&self) {
        self.change(|scene| {
            let all = scene
                .textures
                .iter()
                .flat_map(|(&id, deltas)| deltas.iter().map(move |delta| (id, Some(delta.clone()))));
            scene.texture_changes = all.collect();
            (scene.picture_is_new, scene.closed) = (true, false);
        });
    }

    /// Asks for one more draw.
    pub(super) fn redraw(&self) {
        self.change(|scene| scene.picture_is_new = true);
    }

    /// Waits for something to draw, and returns the window's size, or nothing once closed. A display that is being
    /// followed is drawn on at every refresh, since being held up by it is how its refreshes are timed.
    pub(super) fn wait_for_work(&self) -> Option<[u32; 2]> {
        let mut scene = self.scene.lock();
        self.changed.wait_while(&mut scene, |scene| {
            !scene.closed && (scene.ui.is_none() || !scene.is_new() && scene.followed_rate().is_none())
        });
        scene.ui.as_ref().filter(|_| !scene.closed).map(|ui| ui.size)
    }

    /// Called when the display has freed an image. A frame is due at that moment, so it gets half a refresh to come.
    pub(super) fn take_update(&self) -> Update {
        let mut scene = self.scene.lock();
        if let Some(rate) = scene.followed_rate() {
            scene.display.refreshed(self.now());
            self.changed.wait_while_for(&mut scene, |scene| !scene.is_new(), Duration::from_secs_f64(0.5 / rate));
        }
        scene.ui_is_new = false;
        Update {
            picture: std::mem::take(&mut scene.picture_is_new).then(|| scene.picture.clone()),
            hd: scene.hd.clone(),
            ui: scene.ui.clone(),
            textures: std::mem::take(&mut scene.texture_changes),
        }
    }
}
