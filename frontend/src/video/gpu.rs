//! The device, and the few shapes of work that every pass gives it.

#[derive(Clone)]
pub struct Gpu {
    pub device: wgpu::Device,
    pub queue: wgpu::Queue,
}

/// Of every picture between the console's and the window's.
pub const COLOURS: wgpu::TextureFormat = wgpu::TextureFormat::Rgba8Unorm;

pub fn size_of_texture(texture: &wgpu::Texture) -> [u32; 2] {
    [texture.width(), texture.height()]
}

impl Gpu {
    pub fn open(adapter: &wgpu::Adapter) -> anyhow::Result<Self> {
        let for_presets = wgpu::Features::ADDRESS_MODE_CLAMP_TO_BORDER | wgpu::Features::FLOAT32_FILTERABLE;
        let (device, queue) = pollster::block_on(adapter.request_device(&wgpu::DeviceDescriptor {
            required_limits: adapter.limits(),
            required_features: adapter.features() & for_presets,
            ..Default::default()
        }))?;
        Ok(Self { device, queue })
    }

    /// A pipeline whose three vertices cover the viewport.
    pub fn pipeline(&self, shader: wgpu::ShaderModuleDescriptor, format: wgpu::TextureFormat) -> wgpu::RenderPipeline {
        let label = shader.label;
        let module = &self.device.create_shader_module(shader);
        self.device.create_render_pipeline(&wgpu::RenderPipelineDescriptor {
            label,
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
        })
    }

    /// One of [`COLOURS`] can also be drawn on.
    pub fn texture(&self, [width, height]: [u32; 2], format: wgpu::TextureFormat) -> wgpu::Texture {
        use wgpu::TextureUsages as Usages;
        let drawn = if format == COLOURS { Usages::RENDER_ATTACHMENT | Usages::COPY_SRC } else { Usages::empty() };
        self.device.create_texture(&wgpu::TextureDescriptor {
            label: None,
            size: wgpu::Extent3d { width, height, depth_or_array_layers: 1 },
            mip_level_count: 1,
            sample_count: 1,
            dimension: wgpu::TextureDimension::D2,
            format,
            usage: Usages::TEXTURE_BINDING | Usages::COPY_DST | drawn,
            view_formats: &[],
        })
    }

    /// Replaces `texture` if it has another size.
    pub fn resize(&self, texture: &mut wgpu::Texture, size: [u32; 2]) {
        if size_of_texture(texture) != size {
            *texture = self.texture(size, texture.format());
        }
    }

    /// Fills as many rows of `width` texels as `bytes` holds.
    pub fn upload(&self, texture: &wgpu::Texture, width: u32, bytes: &[u8]) {
        let row = width * texture.format().block_copy_size(None).expect("a colour format");
        if !bytes.is_empty() {
            let rows = wgpu::TexelCopyBufferLayout { offset: 0, bytes_per_row: Some(row), rows_per_image: None };
            let size = wgpu::Extent3d { width, height: bytes.len() as u32 / row, depth_or_array_layers: 1 };
            self.queue.write_texture(texture.as_image_copy(), bytes, rows, size);
        }
    }

    pub fn uniform<T>(&self) -> wgpu::Buffer {
        self.device.create_buffer(&wgpu::BufferDescriptor {
            label: None,
            size: size_of::<T>() as u64,
            usage: wgpu::BufferUsages::UNIFORM | wgpu::BufferUsages::COPY_DST,
            mapped_at_creation: false,
        })
    }

    /// Runs a pipeline whose bindings are `uniform` and then `textures`.
    pub fn draw(
        &self,
        pass: &mut wgpu::RenderPass,
        pipeline: &wgpu::RenderPipeline,
        uniform: &wgpu::Buffer,
        textures: &[&wgpu::Texture],
    ) {
        let views: Vec<_> = textures.iter().map(|texture| texture.create_view(&Default::default())).collect();
        let resources =
            [uniform.as_entire_binding()].into_iter().chain(views.iter().map(wgpu::BindingResource::TextureView));
        let entries: Vec<_> =
            (0..).zip(resources).map(|(binding, resource)| wgpu::BindGroupEntry { binding, resource }).collect();
        let layout = &pipeline.get_bind_group_layout(0);
        let bindings =
            self.device.create_bind_group(&wgpu::BindGroupDescriptor { label: None, layout, entries: &entries });
        pass.set_pipeline(pipeline);
        pass.set_bind_group(0, &bindings, &[]);
        pass.draw(0..3, 0..1);
    }

    /// Clears `target`, has `draw` draw on it, and submits that.
    pub fn paint(&self, target: &wgpu::Texture, draw: impl FnOnce(&mut wgpu::RenderPass)) {
        let mut encoder = self.device.create_command_encoder(&Default::default());
        draw(&mut begin_pass(&mut encoder, target));
        self.queue.submit([encoder.finish()]);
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
