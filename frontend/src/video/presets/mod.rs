//! RetroArch shader presets. The menus ask for one at the [`Desk`], and the presenter's [`Runner`] answers there.

#[cfg(feature = "shaders")]
mod chain;
#[cfg(feature = "shaders")]
mod runner;
#[cfg(all(test, feature = "shaders"))]
mod tests;
#[cfg(feature = "shaders")]
mod trial;

use std::ops::RangeInclusive;
use std::path::{Path, PathBuf};
use std::sync::Arc;

#[cfg(not(feature = "shaders"))]
pub use absent::{Runner, check_preset};
#[cfg(feature = "shaders")]
pub use {runner::Runner, trial::check_preset};

use crate::settings::Tuned;

/// A parameter of a preset.
pub struct Knob {
    pub name: String,
    pub label: String,
    pub initial: f32,
    pub range: RangeInclusive<f32>,
    pub step: f32,
}

impl Knob {
    /// The user's value, kept within the range, or else the preset's.
    pub fn value(&self, preset: &Path, tuned: &[Tuned]) -> f32 {
        let own = tuned.iter().find(|tuned| tuned.name == self.name && tuned.preset == preset);
        own.map_or(self.initial, |tuned| (tuned.value as f32).clamp(*self.range.start(), *self.range.end()))
    }
}

/// A preset that has drawn a picture.
pub struct InUse {
    pub path: PathBuf,
    pub knobs: Vec<Knob>,
}

#[derive(Default)]
pub struct Desk {
    /// A preset to change to, or none at all. The presenter takes it when it is free.
    pub asked: Option<Option<PathBuf>>,
    /// The values that the user has set, for all presets.
    pub tuned: Arc<[Tuned]>,
    pub compiling: Option<PathBuf>,
    pub in_use: Option<Arc<InUse>>,
    /// Why the last preset asked for is not drawn.
    pub problem: Option<String>,
}

#[cfg(not(feature = "shaders"))]
mod absent {
    use std::path::Path;
    use std::sync::Arc;

    use crate::video::gpu::Gpu;
    use crate::video::screen::Source;
    use crate::video::{Stage, View};

    const ABSENT: &str = "This Supercycle was built without shader presets";

    pub fn check_preset(_: &Path) -> anyhow::Result<()> {
        anyhow::bail!(ABSENT)
    }

    pub struct Runner(Arc<Stage>);

    impl Runner {
        pub fn new(_: &Gpu, stage: Arc<Stage>) -> Self {
            Self(stage)
        }

        pub fn claims_errors(&self) -> impl Fn(&wgpu::Error) -> bool + use<> {
            |_| false
        }

        pub fn device_lost(&mut self) {}

        pub fn run(&mut self, _: Option<(Source, &View)>, _: bool) -> Option<wgpu::Texture> {
            let mut desk = self.0.presets.lock();
            if let Some(asked) = desk.asked.take() {
                desk.problem = asked.map(|_| ABSENT.into());
                desk.problem.iter().for_each(|problem| self.0.notices.warn(problem));
            }
            None
        }
    }
}
