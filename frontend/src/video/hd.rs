//! The GPU pass that stacks a scene's layers at a higher resolution.

use std::sync::{Arc, Weak};

use supercycle_hd::scene::{self, Piece};
use supercycle_hd::{Pack, Scene};
use wgpu::TextureFormat::{R8Uint, R32Uint, Rgba8Uint, Rgba32Uint};

use super::gpu::{COLOURS, Gpu};

pub struct Hd {
    pub output: wgpu::Texture,
    pipeline: wgpu::RenderPipeline,
    sizes: wgpu::Buffer,
    dots: wgpu::Texture,
    pieces: wgpu::Texture,
    palettes: wgpu::Texture,
    maps: wgpu::Texture,
    atlas: wgpu::Texture,
    /// The pack that `atlas` holds.
    pack: Weak<Pack>,
}

impl Hd {
    pub fn new(gpu: &Gpu) -> Self {
        Self {
            output: gpu.texture([1, 1], COLOURS),
            pipeline: gpu.pipeline(wgpu::include_wgsl!("hd.wgsl"), COLOURS),
            sizes: gpu.uniform::<[u32; 4]>(),
            dots: gpu.texture([2 * 256, scene::LINES as u32], Rgba32Uint),
            pieces: gpu.texture([4, scene::PIECES as u32], Rgba32Uint),
            palettes: gpu.texture([256, scene::PALETTES as u32], R32Uint),
            maps: gpu.texture([256, (scene::MAPS * scene::MAP_BYTES / 256) as u32], R8Uint),
            atlas: gpu.texture([1, 1], Rgba8Uint),
            pack: Weak::new(),
        }
    }

    /// Checks that the GPU's textures are large enough.
    pub fn can_draw(gpu: &Gpu, scene: &Scene) -> anyhow::Result<()> {
        let [width, height] = scene.pack.as_ref().map_or([0; 2], |pack| pack.atlas().0);
        let most = gpu.device.limits().max_texture_dimension_2d;
        anyhow::ensure!(
            width.max(height) <= most,
            "The texture pack needs a texture of {width} by {height} pixels, and this GPU's limit is {most}"
        );
        Ok(())
    }

    /// Draws on `output`. `frame` holds the scene's picture.
    pub fn draw(&mut self, gpu: &Gpu, scene: &Scene, frame: &wgpu::Texture) {
        let pack = scene.pack.as_ref().map_or_else(Weak::new, Arc::downgrade);
        if !pack.ptr_eq(&self.pack) {
            let (size, pixels) = scene.pack.as_ref().map_or(([1, 1], &[][..]), |pack| pack.atlas());
            (self.atlas, self.pack) = (gpu.texture(size, Rgba8Uint), pack);
            gpu.upload(&self.atlas, size[0], pixels);
        }
        let pieces: Vec<_> = scene.pieces.iter().map(Piece::words).collect();
        for (texture, bytes) in [
            (&self.dots, bytemuck::cast_slice(&scene.dots[..256 * scene.picture.height])),
            (&self.pieces, bytemuck::cast_slice(&pieces)),
            (&self.palettes, bytemuck::cast_slice(&scene.palettes)),
            (&self.maps, &scene.maps[..]),
        ] {
            gpu.upload(texture, texture.width(), bytes);
        }
        let art_scale = scene.pack.as_ref().map_or(1, |pack| pack.scale());
        let sizes = [scene.scale, art_scale, scene.picture.width as u32, 0];
        gpu.queue.write_buffer(&self.sizes, 0, bytemuck::cast_slice(&sizes));
        gpu.resize(&mut self.output, scene.size());
        let textures = [frame, &self.dots, &self.pieces, &self.palettes, &self.maps, &self.atlas];
        gpu.paint(&self.output, |pass| gpu.draw(pass, &self.pipeline, &self.sizes, &textures));
    }
}
