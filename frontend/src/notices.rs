//! Messages for the user, from any thread.

use std::sync::Arc;
use std::time::{Duration, Instant};

use parking_lot::Mutex;

const KEPT: usize = 100;

#[derive(Clone)]
pub struct Notice {
    pub text: String,
    pub is_warning: bool,
    pub until: Instant,
}

#[derive(Clone, Default)]
pub struct Notices {
    log: Arc<Mutex<Vec<Notice>>>,
    ui: egui::Context,
}

impl Notices {
    pub fn new(ui: egui::Context) -> Self {
        Self { log: Arc::default(), ui }
    }

    pub fn say(&self, text: impl Into<String>) {
        self.push(text.into(), false, 2.5);
    }

    pub fn hint(&self, text: &str) {
        self.push(text.into(), false, 6.0);
    }

    pub fn warn(&self, text: impl Into<String>) {
        let text = text.into();
        eprintln!("supercycle: {text}");
        self.push(text, true, 10.0);
    }

    /// Warns of an error, and says whether there was none.
    pub fn report(&self, result: anyhow::Result<()>) -> bool {
        result.inspect_err(|error| self.warn(format!("{error:#}"))).is_ok()
    }

    /// Oldest first.
    pub fn all(&self) -> Vec<Notice> {
        self.log.lock().clone()
    }

    /// Has the menus built again, as something that they show has changed.
    pub fn wake_ui(&self) {
        self.ui.request_repaint();
    }

    fn push(&self, text: String, is_warning: bool, seconds: f32) {
        let mut log = self.log.lock();
        log.retain(|notice| notice.text != text);
        if log.len() == KEPT {
            log.remove(0);
        }
        log.push(Notice { text, is_warning, until: Instant::now() + Duration::from_secs_f32(seconds) });
        drop(log);
        self.wake_ui();
    }
}
