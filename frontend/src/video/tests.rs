use std::sync::Arc;

use egui::{Rect, pos2, vec2};
use supercycle_formats::Picture;

use super::gpu::{COLOURS, Gpu};
use super::painter::Painter;
use super::*;
use crate::settings::{self, Aspect, Overscan, Shader};

/// A row of this many pixels needs no padding when it is read back.
const WIDTH: u32 = 640;
const HEIGHT: u32 = 500;

pub(super) fn view(settings: settings::Picture) -> View {
    View { settings, is_pal: false, area: Rect::from_min_size(pos2(0.0, 0.0), vec2(WIDTH as f32, HEIGHT as f32)) }
}

pub(super) fn noise(width: usize, height: usize) -> Picture {
    Picture {
        width,
        height,
        pixels: (0..width * height).map(|i| ((i as u32).wrapping_mul(2_654_435_761) >> 13) as u16).collect(),
    }
}

pub(super) fn open_gpu() -> Gpu {
    let instance = wgpu::Instance::new(wgpu::InstanceDescriptor::new_without_display_handle_from_env());
    let adapter =
        pollster::block_on(instance.request_adapter(&Default::default())).expect("a GPU, or mesa-vulkan-drivers");
    println!("{}", adapter.get_info().name);
    Gpu::open(&adapter).unwrap()
}

pub(super) fn wait_for(gpu: &Gpu) {
    gpu.device.poll(wgpu::PollType::wait_indefinitely()).unwrap();
}

/// The texture's width must be a multiple of 64.
pub(super) fn read_back(gpu: &Gpu, texture: &wgpu::Texture) -> Vec<[u8; 4]> {
    let usage = wgpu::BufferUsages::COPY_DST | wgpu::BufferUsages::MAP_READ;
    let size = u64::from(texture.width() * texture.height() * 4);
    let buffer =
        gpu.device.create_buffer(&wgpu::BufferDescriptor { label: None, size, usage, mapped_at_creation: false });
    let mut encoder = gpu.device.create_command_encoder(&Default::default());
    let layout =
        wgpu::TexelCopyBufferLayout { offset: 0, bytes_per_row: Some(texture.width() * 4), rows_per_image: None };
    encoder.copy_texture_to_buffer(
        texture.as_image_copy(),
        wgpu::TexelCopyBufferInfo { buffer: &buffer, layout },
        texture.size(),
    );
    gpu.queue.submit([encoder.finish()]);
    buffer.map_async(wgpu::MapMode::Read, .., Result::unwrap);
    wait_for(gpu);
    buffer.get_mapped_range(..).unwrap().as_chunks().0.to_vec()
}

/// The presenter's painter, with a texture in place of the window.
pub(super) struct Easel {
    pub gpu: Gpu,
    pub painter: Painter,
}

impl Easel {
    pub fn new(stage: Arc<Stage>) -> Self {
        let gpu = open_gpu();
        let presets = presets::Runner::new(&gpu, stage);
        let is_the_presets = presets.claims_errors();
        gpu.device.on_uncaptured_error(Arc::new(move |error| assert!(is_the_presets(&error), "{error}")));
        Self { painter: Painter::new(&gpu, COLOURS, presets), gpu }
    }

    pub fn paint(&mut self, view: &View, target: &wgpu::Texture) {
        self.painter.prepare(Some(view));
        self.gpu.paint(target, |pass| self.painter.draw(pass, view));
    }

    pub fn draw(&mut self, picture: &Picture, view: &View) -> Vec<[u8; 4]> {
        let target = self.gpu.texture([WIDTH, HEIGHT], COLOURS);
        self.painter.upload(picture, None).unwrap();
        self.paint(view, &target);
        read_back(&self.gpu, &target)
    }
}

/// The source pixels under one target pixel along one axis, each with its share. Counted in exact fractions.
fn shares(at: i64, target: std::ops::Range<f32>, source: std::ops::Range<f32>, size: usize) -> Vec<(usize, f32)> {
    let (at, to, from) =
        (at - target.start as i64, (target.end - target.start) as i64, (source.end - source.start) as i64);
    let covered = |pixel: i64| ((at + 1) * from).min((pixel + 1) * to) - (at * from).max(pixel * to);
    let pixels = (at * from / to..=(at + 1) * from / to).filter(|_| (0..to).contains(&at));
    let placed = pixels.map(|pixel| (pixel + source.start as i64, covered(pixel) as f32 / from as f32));
    placed.filter(|(pixel, _)| (0..size as i64).contains(pixel)).map(|(pixel, share)| (pixel as usize, share)).collect()
}

#[test]
fn the_gpu_scales_as_the_cpu_does() {
    let mut gpu = Easel::new(Arc::default());
    let plain = settings::Picture::default();
    for (picture, settings) in [
        (noise(256, 224), plain),
        (noise(512, 478), settings::Picture { aspect: Aspect::Screen4To3, ..plain }),
        (
            noise(256, 224),
            settings::Picture { aspect: Aspect::Square, integer_scale: true, overscan: Overscan::Show, ..plain },
        ),
    ] {
        let view = view(settings);
        let (drawn, rgb) = (gpu.draw(&picture, &view), picture.to_rgb());
        let (target, source) = (view.target(), view.source(picture.width, picture.height));
        let columns: Vec<_> = (0..WIDTH)
            .map(|x| shares(x.into(), target.min.x..target.max.x, source.min.x..source.max.x, picture.width))
            .collect();
        for (y, row) in drawn.chunks(WIDTH as usize).enumerate() {
            let rows = shares(y as i64, target.min.y..target.max.y, source.min.y..source.max.y, picture.height);
            for (x, pixel) in row.iter().enumerate() {
                for channel in 0..3 {
                    let part = |&(row, tall): &(usize, f32), &(column, wide): &(usize, f32)| {
                        f32::from(rgb[(row * picture.width + column) * 3 + channel]) * tall * wide
                    };
                    let expected: f32 =
                        rows.iter().map(|row| columns[x].iter().map(|column| part(row, column)).sum::<f32>()).sum();
                    // Each side rounds to 8 bits once, and the GPU's positions are 32-bit floats.
                    assert!(
                        (f32::from(pixel[channel]) - expected).abs() <= 1.1,
                        "{settings:?} at {x}, {y}: {pixel:?}, not {expected}"
                    );
                }
            }
        }
    }
}

#[test]
fn the_scanline_and_crt_shaders_draw_one_dark_gap_for_each_line() {
    let mut gpu = Easel::new(Arc::default());
    let grey = Picture { width: 256, height: 224, pixels: vec![0x8410; 256 * 224] };
    for shader in [Shader::Scanlines, Shader::Crt] {
        let view = view(settings::Picture { shader, ..Default::default() });
        let column: Vec<u8> = gpu.draw(&grey, &view).chunks(WIDTH as usize).map(|row| row[320][1]).collect();
        let gaps =
            column.windows(3).filter(|three| three[1] < three[0] && three[1] <= three[2] && three[1] > 0).count();
        // 224 lines have 223 gaps between them. At each edge one more may show, or one be lost in the CRT's fading rim.
        assert!((221..=225).contains(&gaps), "{shader:?}: {gaps}");
    }
}

#[test]
fn each_aspect_has_its_shape() {
    // 256 pixels of 8:7 are 292.57 wide, so 640 pixels hold 490 of height. Twice that width is 585.
    for (aspect, integer_scale, size) in [
        (Aspect::Pixels8To7, false, vec2(640.0, 490.0)),
        (Aspect::Pixels8To7, true, vec2(585.0, 448.0)),
        (Aspect::Square, true, vec2(512.0, 448.0)),
        (Aspect::Screen4To3, false, vec2(640.0, 480.0)),
    ] {
        assert_eq!(view(settings::Picture { aspect, integer_scale, ..Default::default() }).target().size(), size);
    }
}

#[test]
fn hi_res_and_interlace_show_the_same_part_of_the_screen() {
    let view = view(Default::default());
    for lines in [224, 239] {
        assert_eq!(view.source(256, lines) * 2.0, view.source(512, lines * 2));
    }
}

#[test]
fn only_the_latest_frame_waits_for_the_display() {
    let stage = Stage::default();
    (1..=3).for_each(|width| stage.show(&noise(width, 1), None));
    assert_eq!((stage.take_update().picture, stage.take_update().picture), (Some(noise(3, 1)), None));
}

/// The real emulation thread and stage, with a thread in place of a display that holds up each present.
#[test]
#[ignore = "a measurement, which needs an idle machine"]
fn measure_the_lock_to_a_display() {
    use std::time::{Duration, Instant};

    for rate in [60.0, 75.0, 119.88] {
        let home = crate::testing::Home::new();
        let (mut player, _) = crate::player::Player::new(home.folders(), home.notices.clone());
        player.begin(crate::game::Location::built_in(), None);
        while player.is_opening {
            player.take_news();
            std::thread::sleep(Duration::from_millis(1));
        }
        let stage = player.emulator.stage.clone();
        stage.show_ui(
            UiFrame { shapes: Vec::new(), pixels_per_point: 1.0, size: [1, 1], view: None },
            Default::default(),
        );
        stage.set_display(Some(rate));
        player.publish(crate::input::Mode::Game);
        let (start, mut shown) = (Instant::now(), Vec::new());
        while start.elapsed().as_secs() < 25 && stage.wait_for_work().is_some() {
            let refresh = (start.elapsed().as_secs_f64() * rate).ceil();
            std::thread::sleep(Duration::from_secs_f64(refresh / rate).saturating_sub(start.elapsed()));
            if stage.take_update().picture.is_some() && refresh > 10.0 * rate {
                shown.push(refresh);
            }
        }
        let uneven = shown.windows(3).filter(|at| at[1] - at[0] != at[2] - at[1]).count();
        let speed = (shown.len() - 1) as f64 * rate / (shown[shown.len() - 1] - shown[0]);
        let locked = player.emulator.timing.lock().locked_speed;
        println!("{rate} Hz: {speed:.3} frames a second, {uneven} of {} uneven, locked at {locked:?}", shown.len());
        assert_eq!(locked.is_some(), rate != 75.0);
    }
}
