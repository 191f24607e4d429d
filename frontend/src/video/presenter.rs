//! The thread that draws the stage in the window. It is the only one that the display can hold up.

use std::panic::{AssertUnwindSafe, catch_unwind};
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering::Relaxed};
use std::time::Duration;

use anyhow::Context;
use wgpu::CurrentSurfaceTexture as Acquired;
use winit::window::Window;

use super::Stage;
use super::gpu::{Gpu, begin_pass};
use super::painter::Painter;
use super::presets::Runner;

struct Presenter {
    surface: wgpu::Surface<'static>,
    config: wgpu::SurfaceConfiguration,
    device: wgpu::Device,
    queue: wgpu::Queue,
    painter: Painter,
    /// The last frame's scene could not be drawn, and the user has been told.
    refused_hd: bool,
    menus: egui_wgpu::Renderer,
    lost: Arc<AtomicBool>,
}

pub struct Running {
    pub thread: std::thread::JoinHandle<()>,
    /// The GPU is a real one, whose presents keep time with the display.
    pub waits_for_display: bool,
}

/// Starts the thread, which calls `ended` once the stage is closed or the surface or device is lost. Some systems
/// make surfaces only on the main thread, so recovery is for the caller to start again.
pub fn start(
    window: &Arc<Window>,
    instance: &wgpu::Instance,
    stage: Arc<Stage>,
    ended: impl FnOnce() + Send + 'static,
) -> anyhow::Result<Running> {
    let surface = instance.create_surface(window.clone())?;
    let wanted = wgpu::RequestAdapterOptions { compatible_surface: Some(&surface), ..Default::default() };
    let adapter = pollster::block_on(instance.request_adapter(&wanted))?;
    let gpu = Gpu::open(&adapter)?;
    let Gpu { device, queue } = gpu.clone();
    let presets = Runner::new(&gpu, stage.clone());
    let is_the_presets = presets.claims_errors();
    let lost = Arc::new(AtomicBool::new(false));
    let (on_loss, on_error) = (lost.clone(), lost.clone());
    device.set_device_lost_callback(move |_, _| on_loss.store(true, Relaxed));
    device.on_uncaptured_error(Arc::new(move |error| {
        if !is_the_presets(&error) {
            eprintln!("supercycle: {error}");
            on_error.store(true, Relaxed);
        }
    }));

    let mut config =
        surface.get_default_config(&adapter, 0, 0).context("the graphics driver cannot draw in this window")?;
    config.format = egui_wgpu::preferred_framebuffer_format(&surface.get_capabilities(&adapter).formats)?;
    config.present_mode = wgpu::PresentMode::Fifo;
    config.desired_maximum_frame_latency = 1;
    let painter = Painter::new(&gpu, config.format, presets);
    let menus = egui_wgpu::Renderer::new(&device, config.format, Default::default());
    let mut presenter = Presenter { surface, config, device, queue, painter, refused_hd: false, menus, lost };
    stage.reopen();
    let thread = std::thread::spawn(move || {
        // Drivers have been known to make wgpu panic, which is one more way to lose the device.
        let _ = catch_unwind(AssertUnwindSafe(move || {
            if catch_unwind(AssertUnwindSafe(|| presenter.run(&stage))).is_err() || presenter.lost.load(Relaxed) {
                presenter.painter.presets.device_lost();
            }
        }));
        ended();
    });
    Ok(Running { thread, waits_for_display: adapter.get_info().device_type != wgpu::DeviceType::Cpu })
}

impl Presenter {
    fn run(&mut self, stage: &Stage) {
        let mut outdated = true;
        while let Some([width, height]) = stage.wait_for_work().filter(|_| !self.lost.load(Relaxed)) {
            if std::mem::take(&mut outdated) || (width, height) != (self.config.width, self.config.height) {
                (self.config.width, self.config.height) = (width, height);
                self.surface.configure(&self.device, &self.config);
            }
            let acquired = self.surface.get_current_texture();
            outdated = matches!(acquired, Acquired::Suboptimal(_) | Acquired::Outdated);
            match acquired {
                Acquired::Success(image) | Acquired::Suboptimal(image) => {
                    self.draw(stage, &image.texture);
                    self.queue.present(image);
                }
                Acquired::Outdated => std::thread::sleep(Duration::from_millis(5)),
                Acquired::Timeout | Acquired::Occluded => std::thread::sleep(Duration::from_millis(100)),
                Acquired::Lost | Acquired::Validation => return,
            }
        }
    }

    fn draw(&mut self, stage: &Stage, target: &wgpu::Texture) {
        let update = stage.take_update();
        for (id, change) in update.textures {
            match change {
                Some(delta) => self.menus.update_texture(&self.device, &self.queue, id, &delta),
                None => self.menus.free_texture(&id),
            }
        }
        if let Some(picture) = &update.picture {
            let uploaded = self.painter.upload(picture, update.hd.as_deref());
            if !std::mem::replace(&mut self.refused_hd, uploaded.is_err()) {
                stage.notices.report(uploaded);
            }
        }
        let Some(ui) = update.ui else { return };
        self.painter.prepare(ui.view.as_ref());
        let size = egui_wgpu::ScreenDescriptor {
            size_in_pixels: [target.width(), target.height()],
            pixels_per_point: ui.pixels_per_point,
        };
        let mut encoder = self.device.create_command_encoder(&Default::default());
        let uploads = self.menus.update_buffers(&self.device, &self.queue, &mut encoder, &ui.shapes, &size);
        let mut pass = begin_pass(&mut encoder, target);
        if let Some(view) = &ui.view {
            self.painter.draw(&mut pass, view);
        }
        self.menus.render(&mut pass, &ui.shapes, &size);
        drop(pass);
        self.queue.submit(uploads.into_iter().chain([encoder.finish()]));
        if ui.size != size.size_in_pixels {
            stage.redraw();
        }
    }
}
