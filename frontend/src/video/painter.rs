//! The way from a frame to the window: the HD pass, then a shader preset or the built-in scaler. A step that is off
//! has nothing on the GPU.

use egui::{Pos2, Rect, vec2};
use supercycle_formats::Picture;
use supercycle_hd::Scene;

use super::View;
use super::gpu::{Gpu, size_of_texture};
use super::hd::Hd;
use super::presets::Runner;
use super::screen::{Screen, Source};
use crate::settings::Shader;

pub struct Painter {
    pub presets: Runner,
    gpu: Gpu,
    screen: Screen,
    frame: wgpu::Texture,
    frame_size: [u32; 2],
    hd: Option<Hd>,
    shows_hd: bool,
    /// A frame has come since the last was prepared.
    is_new: bool,
    /// What a preset has made of it.
    shaded: Option<wgpu::Texture>,
}

impl Painter {
    pub fn new(gpu: &Gpu, format: wgpu::TextureFormat, presets: Runner) -> Self {
        Self {
            presets,
            gpu: gpu.clone(),
            screen: Screen::new(gpu, format),
            frame: gpu.texture([512, 480], wgpu::TextureFormat::R16Uint),
            frame_size: [0; 2],
            hd: None,
            shows_hd: false,
            is_new: false,
            shaded: None,
        }
    }

    /// Takes a frame, and its scene if it has one. If the scene cannot be drawn, the picture is shown.
    pub fn upload(&mut self, picture: &Picture, scene: Option<&Scene>) -> anyhow::Result<()> {
        self.frame_size = [picture.width as u32, picture.height as u32];
        self.gpu.upload(&self.frame, picture.width as u32, bytemuck::cast_slice(&picture.pixels));
        (self.is_new, self.shows_hd) = (true, false);
        if let Some(scene) = scene {
            Hd::can_draw(&self.gpu, scene)?;
            self.hd.get_or_insert_with(|| Hd::new(&self.gpu)).draw(&self.gpu, scene, &self.frame);
            self.shows_hd = true;
        }
        Ok(())
    }

    /// Does all that comes before the window's pass.
    pub fn prepare(&mut self, view: Option<&View>) {
        let hd = self.hd.as_ref().filter(|_| self.shows_hd);
        let shown = view.map(|view| (source(&self.frame, self.frame_size, hd, view), view));
        self.shaded = self.presets.run(shown, std::mem::take(&mut self.is_new));
    }

    pub fn draw(&self, pass: &mut wgpu::RenderPass, view: &View) {
        let (source, shader) = match &self.shaded {
            Some(texture) => {
                let size = size_of_texture(texture);
                let shown = Rect::from_min_size(Pos2::ZERO, vec2(size[0] as f32, size[1] as f32));
                (Source { texture, size, shown, lines: view.lines() }, Shader::Sharp)
            }
            None => {
                let hd = self.hd.as_ref().filter(|_| self.shows_hd);
                (source(&self.frame, self.frame_size, hd, view), view.settings.shader)
            }
        };
        self.screen.draw(&self.gpu, pass, source, view.target(), shader);
    }
}

fn source<'a>(frame: &'a wgpu::Texture, size: [u32; 2], hd: Option<&'a Hd>, view: &View) -> Source<'a> {
    let lines = view.lines();
    match hd {
        Some(Hd { output, .. }) => {
            let shown = view.source(256, size[1] as usize) * (output.width() / 256) as f32;
            Source { texture: output, size: size_of_texture(output), shown, lines }
        }
        None => Source { texture: frame, size, shown: view.source(size[0] as usize, size[1] as usize), lines },
    }
}
