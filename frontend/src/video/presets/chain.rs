//! A compiled preset.

use std::path::Path;
use std::sync::Arc;

use anyhow::bail;
use librashader::runtime::wgpu::{FilterChain, FrameOptions};
use librashader::runtime::{FilterChainParameters, Viewport};
use supercycle::Region;
use supercycle_presets::{PassSizes, Preset};

use super::trial::guarded;
use super::{InUse, Knob};
use crate::settings::Tuned;
use crate::video::gpu::{Gpu, size_of_texture};

pub struct Chain {
    pub about: Arc<InUse>,
    filters: FilterChain,
    sizes: PassSizes,
    /// Makes the lookup images' mipmaps. Only the presenter submits, as a surface cannot be resized beside that.
    preparation: Option<wgpu::CommandBuffer>,
}

/// Runs `work`. What wgpu objects to on this thread becomes its error, and does not cost the device.
fn watched<T>(gpu: &Gpu, work: impl FnOnce() -> anyhow::Result<T>) -> anyhow::Result<T> {
    let kinds = [wgpu::ErrorFilter::Validation, wgpu::ErrorFilter::OutOfMemory, wgpu::ErrorFilter::Internal];
    let scopes = kinds.map(|kind| gpu.device.push_error_scope(kind));
    let result = guarded(work);
    let errors: Vec<_> = scopes.into_iter().rev().filter_map(|scope| pollster::block_on(scope.pop())).collect();
    match errors.first() {
        Some(error) => bail!("{error}"),
        None => result,
    }
}

impl Chain {
    pub fn compile(gpu: &Gpu, path: &Path) -> anyhow::Result<Self> {
        watched(gpu, || {
            let Preset { pack, parameters, sizes } = Preset::open(path)?;
            let mut encoder = gpu.device.create_command_encoder(&Default::default());
            let filters = FilterChain::load_from_pack_deferred(pack, &gpu.device, &gpu.queue, &mut encoder, None)?;
            let knobs = parameters.into_iter().map(|parameter| Knob {
                name: parameter.name,
                label: parameter.description,
                initial: parameter.initial,
                range: parameter.range,
                step: parameter.step,
            });
            let about = Arc::new(InUse { path: path.into(), knobs: knobs.collect() });
            Ok(Self { about, filters, sizes, preparation: Some(encoder.finish()) })
        })
    }

    pub fn tune(&self, tuned: &[Tuned]) {
        self.filters.parameters().update_parameters(|values| {
            for knob in &self.about.knobs {
                values.insert((&knob.name).into(), knob.value(&self.about.path, tuned));
            }
        });
    }

    /// Leaves `output` as it was if it fails.
    pub fn draw(
        &mut self,
        gpu: &Gpu,
        [input, output]: [&wgpu::Texture; 2],
        frame: usize,
        is_pal: bool,
    ) -> anyhow::Result<()> {
        self.sizes.check(size_of_texture(input), size_of_texture(output))?;
        let rate = if is_pal { Region::Pal } else { Region::Ntsc }.frame_rate();
        let options = FrameOptions {
            aspect_ratio: output.width() as f32 / output.height() as f32,
            frames_per_second: rate as f32,
            frametime_delta: (1e6 / rate) as u32,
            ..Default::default()
        };
        let commands = watched(gpu, || {
            let mut encoder = gpu.device.create_command_encoder(&Default::default());
            let viewport = Viewport::new_render_target_sized_origin(output.into(), None)?;
            self.filters.frame(input, &viewport, &mut encoder, frame, Some(&options))?;
            Ok(encoder.finish())
        })?;
        watched(gpu, || Ok(_ = gpu.queue.submit(self.preparation.take().into_iter().chain([commands]))))
    }
}
