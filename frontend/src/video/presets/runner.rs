//! Compiles the preset that is asked for on a thread of its own, and changes to it only once it has drawn a picture.

use std::path::{Path, PathBuf};
use std::sync::{Arc, mpsc};
use std::thread::ThreadId;

use anyhow::anyhow;
use egui::{Pos2, Rect, vec2};
use parking_lot::Mutex;

use super::chain::Chain;
use super::trial::{TRIAL_SIZES, brief, check_apart};
use crate::settings::{Shader, Tuned};
use crate::video::gpu::{COLOURS, Gpu, size_of_texture};
use crate::video::screen::{Screen, Source};
use crate::video::{Stage, View};

const COMPILER_STACK: usize = 64 << 20;

/// A preset being compiled.
struct Job {
    presenter: ThreadId,
    /// The first thing that wgpu objected to on any other thread. librashader compiles on threads of its own.
    error: Option<String>,
}

/// What any preset needs on the GPU.
struct Bench {
    cropper: Screen,
    input: wgpu::Texture,
    output: wgpu::Texture,
    /// The part of the frame that `input` holds.
    shown: Option<Rect>,
}

pub struct Runner {
    gpu: Gpu,
    stage: Arc<Stage>,
    job: Arc<Mutex<Option<Job>>>,
    compiled: Option<mpsc::Receiver<anyhow::Result<Chain>>>,
    chain: Option<Chain>,
    /// The sizes at which `chain` has failed. It is tried again at others.
    failed_at: Option<[[u32; 2]; 2]>,
    tuned: Arc<[Tuned]>,
    bench: Option<Bench>,
    frames: usize,
}

impl Runner {
    pub fn new(gpu: &Gpu, stage: Arc<Stage>) -> Self {
        // The device before this one took its compiled preset with it.
        let mut desk = stage.presets.lock();
        let before = desk.compiling.take().or(desk.in_use.take().map(|about| about.path.clone()));
        desk.asked = desk.asked.take().or(before.map(Some));
        drop(desk);
        Self {
            gpu: gpu.clone(),
            stage,
            job: Arc::default(),
            compiled: None,
            chain: None,
            failed_at: None,
            tuned: Arc::default(),
            bench: None,
            frames: 0,
        }
    }

    /// A test for the device's errors, which keeps those that are the fault of a preset being compiled.
    pub fn claims_errors(&self) -> impl Fn(&wgpu::Error) -> bool + use<> {
        let job = self.job.clone();
        move |error| match job.lock().as_mut().filter(|job| job.presenter != std::thread::current().id()) {
            Some(job) => {
                job.error.get_or_insert_with(|| error.to_string());
                true
            }
            None => false,
        }
    }

    /// A shader that never ends makes the driver reset the GPU, and would do so again.
    pub fn device_lost(&mut self) {
        let mut desk = self.stage.presets.lock();
        let suspect = desk.in_use.take().map(|about| about.path.clone()).or(desk.compiling.take());
        drop(desk);
        if let Some(path) = suspect {
            self.complain(&path, &anyhow!("the graphics device was lost while it ran"));
        }
    }

    fn complain(&self, path: &Path, error: &anyhow::Error) {
        let name = path.file_name().unwrap_or_default().display();
        let problem = format!("The preset {name} cannot be used: {}", brief(error));
        self.stage.notices.warn(&problem);
        self.stage.presets.lock().problem = Some(problem);
    }

    fn start_compiling(&mut self, path: PathBuf) {
        let (sender, compiled) = mpsc::channel();
        let (gpu, stage, job) = (self.gpu.clone(), self.stage.clone(), self.job.clone());
        *job.lock() = Some(Job { presenter: std::thread::current().id(), error: None });
        let watched = stage.clone();
        let compile = move || {
            // A unit test's program is no player. tests/presets.rs runs the real one.
            if !cfg!(test) {
                check_apart(&gpu, &path, || watched.presets.lock().asked.is_some())?;
            }
            let chain = Chain::compile(&gpu, &path);
            job.lock().take().and_then(|job| job.error).map_or(chain, |error| Err(anyhow!(error)))
        };
        // If the thread cannot start, the channel closes.
        let _ = std::thread::Builder::new().stack_size(COMPILER_STACK).spawn(move || {
            let _ = sender.send(compile());
            stage.redraw();
        });
        self.compiled = Some(compiled);
    }

    /// Acts on what is at the desk. Returns a preset that has just been compiled.
    fn attend(&mut self) -> Option<Chain> {
        let outcome = match self.compiled.as_ref().map(mpsc::Receiver::try_recv) {
            Some(Err(mpsc::TryRecvError::Empty)) => return None,
            Some(outcome) => Some(outcome.unwrap_or_else(|_| Err(anyhow!("its compiler did not start")))),
            None => None,
        };
        (self.compiled, *self.job.lock()) = (None, None);
        let stage = self.stage.clone();
        let mut desk = stage.presets.lock();
        if let Some(asked) = desk.asked.take() {
            (desk.compiling, desk.problem) = (asked.clone(), None);
            match asked {
                Some(path) => self.start_compiling(path),
                None => (self.chain, self.bench, desk.in_use) = (None, None, None),
            }
            stage.notices.wake_ui();
            return None;
        }
        let path = desk.compiling.clone();
        drop(desk);
        outcome?.inspect_err(|error| self.finish(&path.unwrap_or_default(), Some(error))).ok()
    }

    fn finish(&self, path: &Path, error: Option<&anyhow::Error>) {
        error.iter().for_each(|error| self.complain(path, error));
        let mut desk = self.stage.presets.lock();
        (desk.compiling, desk.in_use) = (None, self.chain.as_ref().map(|chain| chain.about.clone()));
        self.stage.notices.wake_ui();
    }

    /// Brings the preset's input up to date, and its output to size. Says whether either changed.
    fn fill_bench(&mut self, shown: Option<(Source, &View)>, is_new: bool) -> bool {
        let gpu = &self.gpu;
        let bench = self.bench.get_or_insert_with(|| {
            let [input, output] = TRIAL_SIZES.map(|size| gpu.texture(size, COLOURS));
            Bench { cropper: Screen::new(gpu, COLOURS), input, output, shown: None }
        });
        let Some((source, view)) = shown else {
            bench.shown = None;
            return false;
        };
        let pixels = |rect: Rect| [rect.width() as u32, rect.height() as u32].map(|side| side.max(1));
        let ([width, height], output) = (pixels(source.shown), pixels(view.target()));
        if !is_new && bench.shown == Some(source.shown) && size_of_texture(&bench.output) == output {
            return false;
        }
        bench.shown = Some(source.shown);
        gpu.resize(&mut bench.input, [width, height]);
        gpu.resize(&mut bench.output, output);
        let whole = Rect::from_min_size(Pos2::ZERO, vec2(width as f32, height as f32));
        gpu.paint(&bench.input, |pass| bench.cropper.draw(gpu, pass, source, whole, Shader::Sharp));
        true
    }

    /// The picture at the size of its place in the window, if there is a preset to make it.
    pub fn run(&mut self, shown: Option<(Source, &View)>, is_new: bool) -> Option<wgpu::Texture> {
        let candidate = self.attend();
        if candidate.is_none() && self.chain.is_none() {
            return None;
        }
        let shown = shown.filter(|(source, _)| source.size[0] != 0);
        let tuned = self.stage.presets.lock().tuned.clone();
        let mut is_due = self.fill_bench(shown, is_new);
        if !Arc::ptr_eq(&tuned, &self.tuned) {
            self.chain.iter().for_each(|chain| chain.tune(&tuned));
            (self.tuned, is_due) = (tuned, true);
        }
        self.frames += usize::from(is_new);
        let bench = self.bench.as_ref()?;
        let (textures, is_pal) = ([&bench.input, &bench.output], shown.is_some_and(|(_, view)| view.is_pal));
        if let Some(mut chain) = candidate {
            chain.tune(&self.tuned);
            let (drawn, about) = (chain.draw(&self.gpu, textures, self.frames, is_pal), chain.about.clone());
            if drawn.is_ok() {
                (self.chain, self.failed_at, is_due) = (Some(chain), None, false);
            }
            self.finish(&about.path, drawn.as_ref().err());
        }
        let (chain, sizes) = (self.chain.as_mut().filter(|_| shown.is_some())?, Some(textures.map(size_of_texture)));
        if is_due && self.failed_at != sizes {
            let (drawn, about) = (chain.draw(&self.gpu, textures, self.frames, is_pal), chain.about.clone());
            match (drawn.as_ref().err(), self.failed_at) {
                (Some(error), None) => self.complain(&about.path, error),
                (None, Some(_)) => self.stage.presets.lock().problem = None,
                _ => {}
            }
            self.failed_at = sizes.filter(|_| drawn.is_err());
        }
        self.failed_at.is_none().then(|| bench.output.clone())
    }
}
