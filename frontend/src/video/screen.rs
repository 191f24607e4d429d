//! The GPU pass that scales the console's picture.

use supercycle_formats::Picture;

use super::View;

const LARGEST: wgpu::Extent3d = wgpu::Extent3d { width: 512, height: 480, depth_or_array_layers: 1 };

pub struct Screen {
    pipeline: wgpu::RenderPipeline,
    bindings: wgpu::BindGroup,
    frame: wgpu::Texture,
    layout: wgpu::Buffer,
    size: (usize, usize),
}

impl Screen {
    pub fn new(device: &wgpu::Device, format: wgpu::TextureFormat) -> Self {
        let module = &device.create_shader_module(wgpu::include_wgsl!("screen.wgsl"));
        let pipeline = device.create_render_pipeline(&wgpu::RenderPipelineDescriptor {
            label: Some("screen"),
            layout: None,
            vertex: wgpu::VertexState {
                module,
                entry_point: None,
                buffers: &[],
                compilation_options: Default::default(),
            },
            fragment: Some(wgpu::FragmentState {
                module,
                entry_point: None,
                targets: &[Some(format.into())],
                compilation_options: Default::default(),
            }),
            primitive: Default::default(),
            depth_stencil: None,
            multisample: Default::default(),
            multiview_mask: None,
            cache: None,
        });
        let frame = device.create_texture(&wgpu::TextureDescriptor {
            label: Some("frame"),
            size: LARGEST,
            mip_level_count: 1,
            sample_count: 1,
            dimension: wgpu::TextureDimension::D2,
            format: wgpu::TextureFormat::R16Uint,
            usage: wgpu::TextureUsages::TEXTURE_BINDING | wgpu::TextureUsages::COPY_DST,
            view_formats: &[],
        });
        let layout = device.create_buffer(&wgpu::BufferDescriptor {
            label: Some("layout"),
            size: size_of::<[egui::Vec2; 6]>() as u64,
            usage: wgpu::BufferUsages::UNIFORM | wgpu::BufferUsages::COPY_DST,
            mapped_at_creation: false,
        });
        let bindings = device.create_bind_group(&wgpu::BindGroupDescriptor {
            label: Some("screen"),
            layout: &pipeline.get_bind_group_layout(0),
            entries: &[
                wgpu::BindGroupEntry {
                    binding: 0,
                    resource: wgpu::BindingResource::TextureView(&frame.create_view(&Default::default())),
                },
                wgpu::BindGroupEntry { binding: 1, resource: layout.as_entire_binding() },
            ],
        });
        Self { pipeline, bindings, frame, layout, size: (0, 0) }
    }

    pub fn upload(&mut self, queue: &wgpu::Queue, picture: &Picture) {
        self.size = (picture.width, picture.height);
        if !picture.pixels.is_empty() {
            let rows = wgpu::TexelCopyBufferLayout {
                offset: 0,
                bytes_per_row: Some(picture.width as u32 * 2),
                rows_per_image: None,
            };
            let size = wgpu::Extent3d { width: picture.width as u32, height: picture.height as u32, ..LARGEST };
            queue.write_texture(self.frame.as_image_copy(), bytemuck::cast_slice(&picture.pixels), rows, size);
        }
    }

    pub fn draw(&self, queue: &wgpu::Queue, pass: &mut wgpu::RenderPass, view: &View) {
        let (source, target) = (view.source(self.size.0, self.size.1), view.target());
        // The shader's loops grow as the picture shrinks.
        if self.size.0 == 0 || target.size().min_elem() < 32.0 {
            return;
        }
        let layout = [
            source.min.to_vec2(),
            source.size(),
            egui::vec2(self.size.0 as f32, self.size.1 as f32),
            target.size(),
            egui::vec2(view.lines(), f32::from(view.settings.shader as u8)),
            egui::Vec2::ZERO,
        ];
        queue.write_buffer(&self.layout, 0, bytemuck::cast_slice(&layout));
        pass.set_viewport(target.left(), target.top(), target.width(), target.height(), 0.0, 1.0);
        pass.set_pipeline(&self.pipeline);
        pass.set_bind_group(0, &self.bindings, &[]);
        pass.draw(0..3, 0..1);
    }
}

/// Starts a pass on a black `target`.
pub fn begin_pass(encoder: &mut wgpu::CommandEncoder, target: &wgpu::Texture) -> wgpu::RenderPass<'static> {
    let attachment = wgpu::RenderPassColorAttachment {
        view: &target.create_view(&Default::default()),
        resolve_target: None,
        ops: wgpu::Operations { load: wgpu::LoadOp::Clear(wgpu::Color::BLACK), store: wgpu::StoreOp::Store },
        depth_slice: None,
    };
    encoder
        .begin_render_pass(&wgpu::RenderPassDescriptor { color_attachments: &[Some(attachment)], ..Default::default() })
        .forget_lifetime()
}
