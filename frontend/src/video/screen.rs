//! The GPU pass that scales a picture.

use egui::{Rect, Vec2, vec2};

use super::gpu::{COLOURS, Gpu};
use crate::settings::Shader;

/// A picture on the GPU: the console's RGB565 words, or colours.
#[derive(Clone, Copy)]
pub struct Source<'a> {
    pub texture: &'a wgpu::Texture,
    /// How much of the texture it fills.
    pub size: [u32; 2],
    /// The part to show, which may reach past it.
    pub shown: Rect,
    /// The console's lines in that part.
    pub lines: f32,
}

pub struct Screen {
    pipeline: wgpu::RenderPipeline,
    layout: wgpu::Buffer,
    /// Stand in for the kind of source that is not drawn.
    no_words: wgpu::Texture,
    no_colours: wgpu::Texture,
}

impl Screen {
    pub fn new(gpu: &Gpu, format: wgpu::TextureFormat) -> Self {
        Self {
            pipeline: gpu.pipeline(wgpu::include_wgsl!("screen.wgsl"), format),
            layout: gpu.uniform::<[Vec2; 6]>(),
            no_words: gpu.texture([1, 1], wgpu::TextureFormat::R16Uint),
            no_colours: gpu.texture([1, 1], COLOURS),
        }
    }

    /// Can be called once for each submission.
    pub fn draw(&self, gpu: &Gpu, pass: &mut wgpu::RenderPass, source: Source, target: Rect, shader: Shader) {
        // The shader's loops grow as the picture shrinks.
        if source.size[0] == 0 || target.size().min_elem() < 32.0 {
            return;
        }
        let has_colours = source.texture.format() == COLOURS;
        let layout = [
            source.shown.min.to_vec2(),
            source.shown.size(),
            vec2(source.size[0] as f32, source.size[1] as f32),
            target.size(),
            vec2(source.lines, f32::from(shader as u8)),
            vec2(f32::from(has_colours), 0.0),
        ];
        gpu.queue.write_buffer(&self.layout, 0, bytemuck::cast_slice(&layout));
        pass.set_viewport(target.left(), target.top(), target.width(), target.height(), 0.0, 1.0);
        let textures = if has_colours { [&self.no_words, source.texture] } else { [source.texture, &self.no_colours] };
        gpu.draw(pass, &self.pipeline, &self.layout, &textures);
    }
}
