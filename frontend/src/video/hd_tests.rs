//! The HD pass, read back from the GPU and compared with what the PPU draws.

use std::path::Path;
use std::sync::Arc;
use std::time::{Duration, Instant};

use supercycle::ppu::{Observer, Ppu};
use supercycle::{Buttons, Config, Console, Fill, Position, Region, Rom};
use supercycle_hd::scene::{control, slot};
use supercycle_hd::{Capture, Dump, Hash, Pack, Scene};

use super::gpu::{COLOURS, Gpu};
use super::hd::Hd;
use super::tests::{Easel, open_gpu, read_back, view, wait_for};
use crate::game::BUILT_IN;

struct Random(u64);

impl Random {
    fn byte(&mut self) -> u8 {
        self.0 = self.0.wrapping_mul(6_364_136_223_846_793_005).wrapping_add(1_442_695_040_888_963_407);
        (self.0 >> 56) as u8
    }

    fn one_in(&mut self, count: u8) -> bool {
        self.byte().is_multiple_of(count)
    }
}

/// A line, a clock in it, a register and its value. Those of line 0 are written before the frame.
type Write = (u16, u16, u8, u8);

fn word(line: u16, register: u8, value: i16) -> [Write; 2] {
    value.to_le_bytes().map(|byte| (line, 1128, register, byte))
}

fn run(ppu: &mut Ppu, writes: &[Write], observer: &mut impl Observer) {
    ppu.start_vblank(225, &mut ());
    for &(_, _, register, value) in writes.iter().filter(|write| write.0 == 0) {
        ppu.write(Position { line: 230, clock: 0 }, register, value, &mut ());
    }
    ppu.start_frame(false, false, &mut ());
    for &(line, clock, register, value) in writes.iter().filter(|write| write.0 != 0) {
        ppu.write(Position { line, clock }, register, value, observer);
    }
    ppu.start_vblank(225, observer);
}

fn describe(capture: &mut Capture, mut ppu: Ppu, writes: &[Write]) -> Scene {
    let mut scene = Scene::default();
    let mut recorder = capture.record(&mut scene);
    run(&mut ppu, writes, &mut recorder);
    recorder.finish(ppu.frame());
    scene
}

/// Random memory, and random writes before the frame, between its lines and within them. `shape` may change each.
fn random_frame(seed: u64, shape: impl Fn(u8, u8) -> Option<u8>) -> (Ppu, Vec<Write>) {
    let (mut random, mut ppu) = (Random(seed), Ppu::new(Region::Ntsc, Fill::Zeros));
    ppu.edit_memories(|vram, oam, cgram| {
        // Sparse pixels let the layers behind show.
        vram.fill_with(|| if random.one_in(2) { 0 } else { random.byte() });
        oam.fill_with(|| random.byte());
        cgram.as_chunks_mut().0.fill_with(|| [random.byte(), random.byte() & 0x7F]);
    });
    let mut writes = Vec::new();
    let write = |random: &mut Random, line, clock, register| {
        let value = match (register, random.byte()) {
            (0x00, value) if random.one_in(4) => value & 15,
            (0x00, _) => 15,
            (0x05, value) if !random.one_in(4) => value | 7,
            (0x06, _) if !random.one_in(4) => 0,
            // EXTBG, sprite interlace and now and then pseudo hi-res.
            (0x33, value) => value & if random.one_in(8) { 0x4A } else { 0x42 },
            (0x2C, value) => value | random.byte(),
            (0x30, value) => value & (random.byte() | 3),
            (_, value) => value,
        };
        shape(register, value).map(|value| (line, clock, register, value))
    };
    let registers = || [0, 1].into_iter().chain(0x05..=0x14).chain(0x1A..=0x33);
    writes.extend(registers().chain(registers()).filter_map(|register| write(&mut random, 0, 0, register)));
    for line in 1..=224 {
        for clock in [100 + 4 * u16::from(random.byte()), 1128, 1130, 1132] {
            let register = registers().nth(usize::from(random.byte()) % registers().count()).unwrap();
            writes.extend(write(&mut random, line, clock, register));
        }
        // VRAM changes twice, under a forced blank that ends before the next line.
        if line % 100 == 0 && shape(0x18, 0).is_some() {
            let bytes = (0..200).map(|index| (line, 1200, 0x18 + index % 2, index));
            writes.extend([(line, 1200, 0x00, 0x80)].into_iter().chain(bytes).chain([(line, 1200, 0x00, 15)]));
        }
    }
    (ppu, writes)
}

struct Bench(Gpu, Hd);

impl Bench {
    fn new() -> Self {
        let gpu = open_gpu();
        let hd = Hd::new(&gpu);
        Self(gpu, hd)
    }

    /// The GPU is not given the console's pixels for any dot that the scene describes, so it cannot copy them.
    fn draw(&mut self, scene: &Scene) -> Vec<[u8; 3]> {
        let Self(gpu, hd) = self;
        let (frame, halves) = (gpu.texture([512, 480], wgpu::TextureFormat::R16Uint), scene.picture.width / 256);
        let mut pixels = scene.picture.pixels.clone();
        for (pixels, dot) in pixels.chunks_mut(halves).zip(&scene.dots) {
            if dot[7] & control::DESCRIBED != 0 {
                pixels.fill(0xF81F);
            }
        }
        gpu.upload(&frame, scene.picture.width as u32, bytemuck::cast_slice(&pixels));
        hd.draw(gpu, scene, &frame);
        read_back(gpu, &hd.output).iter().map(|&[red, green, blue, _]| [red, green, blue]).collect()
    }

    /// Requires the console's picture, enlarged, to within `tolerance` in each channel.
    #[track_caller]
    fn expect_plain(&mut self, scene: &Scene, tolerance: u8, case: &str) {
        let ([width, _], scale) = (scene.size().map(|side| side as usize), scene.scale as usize);
        let rgb = scene.picture.to_rgb();
        for (index, pixel) in self.draw(scene).into_iter().enumerate() {
            let (x, y) = (index % width, index / width);
            let column = (2 * x + 1) * scene.picture.width / (2 * width);
            let expected: [u8; 3] = rgb.as_chunks().0[y / scale * scene.picture.width + column];
            let is_close = (0..3).all(|channel| pixel[channel].abs_diff(expected[channel]) <= tolerance);
            assert!(is_close, "{case} at {x}, {y}: {pixel:?}, not {expected:?}");
        }
    }
}

fn at_scale(scale: u32) -> Capture {
    let mut capture = Capture::default();
    capture.mode7_scale = Some(scale);
    capture
}

fn dots_with(scene: &Scene, bit: u32) -> usize {
    scene
        .dots
        .iter()
        .filter(|dot| dot[7] & control::DESCRIBED != 0 && dot[..7].iter().any(|slot| slot & bit != 0))
        .count()
}

pub(super) fn riding() -> Console {
    let mut console = Console::new(Rom::parse(BUILT_IN).unwrap(), Config::default());
    for frame in 0..300 {
        console.set_pad(0, if frame == 30 { Buttons::START } else { Buttons::empty() });
        console.run_frame();
    }
    console
}

fn our_pack() -> Arc<Pack> {
    Arc::new(Pack::open(Path::new("../tests/cartridges/game/pack")).unwrap())
}

#[test]
fn at_1x_every_pixel_is_the_cores() {
    let (mut bench, mut sampled) = (Bench::new(), 0);
    for seed in 0..24 {
        let (ppu, writes) = random_frame(seed, |_, value| Some(value));
        let mut capture = at_scale(1);
        // A dump has the other modes described as well.
        capture.dump = (seed % 2 == 0).then(Dump::default);
        let scene = describe(&mut capture, ppu, &writes);
        sampled += dots_with(&scene, slot::SAMPLED);
        bench.expect_plain(&scene, 0, &format!("seed {seed}"));
    }
    // Three lines in four are in Mode 7, and most of those have BG1 on and no mosaic.
    assert!(sampled > 24 * 256 * 224 / 3, "{sampled}");

    let (mut console, mut scene) = (riding(), Scene::default());
    at_scale(1).run_frame(&mut console, &mut scene);
    // The floor is the lower 128 lines.
    assert_eq!(dots_with(&scene, slot::SAMPLED), 256 * 128);
    bench.expect_plain(&scene, 0, "the built-in game");
}

#[test]
#[ignore = "needs outside ROMs: list them in SUPERCYCLE_ROMS, as in PATH"]
fn at_1x_outside_roms_look_as_the_core_draws_them() {
    let (mut bench, mut scene) = (Bench::new(), Scene::default());
    for path in std::env::split_paths(&std::env::var_os("SUPERCYCLE_ROMS").expect("SUPERCYCLE_ROMS")) {
        let mut console = Console::new(Rom::parse(&std::fs::read(&path).unwrap()).unwrap(), Config::default());
        let (mut capture, mut compared) = (at_scale(1), 0);
        capture.dump = Some(Dump::default());
        for _ in 0..4 {
            (0..60).for_each(|_| console.run_frame());
            capture.run_frame(&mut console, &mut scene);
            if !scene.is_plain() {
                bench.expect_plain(&scene, 0, &path.to_string_lossy());
                compared += 1;
            }
        }
        println!("{}: {compared} frames compared", path.display());
    }
}

#[test]
fn a_map_that_is_not_scaled_looks_the_same_at_any_scale() {
    let mut bench = Bench::new();
    for scale in [2, 3, 4] {
        // Everything is random but the matrix, the scroll and the centre.
        let is_free = |register| ![0x0D, 0x0E].contains(&register) && !(0x1B..=0x20).contains(&register);
        let (ppu, mut writes) = random_frame(scale.into(), |register, value| is_free(register).then_some(value));
        writes.extend([word(0, 0x1B, 256), word(0, 0x1E, 256), word(0, 0x0D, 900), word(0, 0x0E, -30)].as_flattened());
        let scene = describe(&mut at_scale(scale), ppu, &writes);
        assert!(dots_with(&scene, slot::SAMPLED) > 0);
        bench.expect_plain(&scene, 0, &format!("{scale}x"));
    }
}

#[test]
fn a_map_shrunk_to_an_eighth_shows_every_texel_at_8x() {
    let (ppu, _) = random_frame(8, |_, _| None);
    let (vram, cgram) = (*ppu.state().vram(), *ppu.state().cgram());
    let mut writes = vec![(0, 0, 0x00, 15), (0, 0, 0x05, 7), (0, 0, 0x2C, 1)];
    writes.extend([word(0, 0x1B, 8 * 256), word(0, 0x1E, 8 * 256)].as_flattened());
    let drawn = Bench::new().draw(&describe(&mut at_scale(8), ppu, &writes));
    // Every seventh pixel reaches each place within a dot.
    for (index, pixel) in drawn.iter().enumerate().step_by(7) {
        // The picture starts at line 1, which is 8 texels down.
        let (x, y) = (index % 2048 % 1024, (index / 2048 + 8) % 1024);
        let tile = usize::from(vram[2 * (y / 8 * 128 + x / 8)]);
        let colour =
            u16::from_le_bytes(cgram.as_chunks().0[usize::from(vram[2 * (64 * tile + y % 8 * 8 + x % 8) + 1])]);
        assert_eq!(
            pixel.map(|channel| u16::from(channel >> 3)),
            [0, 5, 10].map(|shift| colour >> shift & 31),
            "{x}, {y}"
        );
    }
}

fn pack_of(files: &[(String, Vec<u8>)]) -> Option<Arc<Pack>> {
    let read = |name: &str| files.iter().find(|file| file.0 == name).unwrap().1.clone();
    Some(Arc::new(Pack::load(&read("pack.toml"), &mut |name| Ok(read(name))).unwrap()))
}

#[test]
fn a_dump_used_as_a_pack_changes_nothing() {
    let mut bench = Bench::new();
    for mode in [0, 1, 0xF9, 2, 3, 4, 7] {
        // A pack's colours are not rounded to 5 bits, so halving and dimming are left out.
        let (ppu, writes) = random_frame(mode.into(), |register, value| match register {
            0x00 => Some(15),
            0x05 => Some(mode),
            0x31 => Some(value & !0x40),
            0x06 | 0x18 | 0x22 | 0x33 => None,
            _ => Some(value),
        });
        // A write within a line can change a tile between the fetch and the output.
        let writes: Vec<_> = writes.into_iter().filter(|write| write.0 == 0 || write.1 >= 1128).collect();
        let mut capture = Capture::default();
        capture.dump = Some(Dump::default());
        describe(&mut capture, ppu.clone(), &writes);
        capture.pack = pack_of(&capture.dump.take().unwrap().into_files("random"));
        let scene = describe(&mut capture, ppu, &writes);
        assert!(dots_with(&scene, slot::ART | slot::SAMPLED) > 256 * 224 / 2, "mode {mode}");
        // The console's green goes through 6 bits, which moves it by up to 2, and a sum of two colours rounds twice.
        bench.expect_plain(&scene, 3, &format!("mode {mode}"));
    }
}

#[test]
fn a_replacement_flips_with_its_sprite_and_shows_what_is_behind_its_holes() {
    let mut ppu = Ppu::new(Region::Ntsc, Fill::Zeros);
    ppu.edit_memories(|vram, oam, cgram| {
        // Tile 1 is all colour 1, and tile 2 all colour 2, which is pure blue.
        (0..8).for_each(|row| (vram[32 + 2 * row], vram[64 + 2 * row + 1]) = (0xFF, 0xFF));
        cgram[2 * 130 + 1] = 0x7C;
        for flips in 0..4 {
            oam[8 * usize::from(flips)..][..8].copy_from_slice(&[8 * flips, 0, 1, flips << 6, 8 * flips, 0, 2, 0]);
        }
    });
    // Each pixel of the replacement says where it is, and the first of every three is a hole.
    let art = |x: usize, y: usize| [8 * x as u8, 8 * y as u8, 0, if x.is_multiple_of(3) { 0 } else { 255 }];
    let mut image = Vec::new();
    let mut encoder = png::Encoder::new(&mut image, 32, 32);
    encoder.set_color(png::ColorType::Rgba);
    let pixels: Vec<_> = (0..32 * 32).flat_map(|index| art(index % 32, index / 32)).collect();
    encoder.write_header().unwrap().write_image_data(&pixels).unwrap();
    let tile = Hash::of([1; 64]);
    let manifest =
        format!("version = 1\nscale = 4\nsheet = [{{ image = 'a', tiles = [{{ tile = '{tile}', at = [0, 0] }}] }}]");
    let mut capture = Capture::default();
    capture.pack = pack_of(&[("pack.toml".into(), manifest.into()), ("a".into(), image)]);
    let drawn = Bench::new().draw(&describe(&mut capture, ppu, &[(0, 0, 0x00, 15), (0, 0, 0x2C, 0x10)]));
    for (x, y) in (0..4 * 32).flat_map(|x| (0..32).map(move |y| (x, y))) {
        let flips = x / 32;
        let [red, green, blue, alpha] = art((x % 32) ^ (31 * (flips & 1)), y ^ (31 * (flips >> 1)));
        assert_eq!(drawn[y * 1024 + x], if alpha == 0 { [0, 0, 255] } else { [red, green, blue] }, "{x}, {y}");
    }
}

#[test]
fn the_window_shows_a_scene_where_it_shows_the_picture_and_forgets_it_with_the_next() {
    let (mut easel, view) = (Easel::new(Arc::default()), view(Default::default()));
    let (mut console, mut scene) = (riding(), Scene::default());
    at_scale(4).run_frame(&mut console, &mut scene);
    let plain = easel.draw(&scene.picture, &view);
    let target = easel.gpu.texture([640, 500], COLOURS);
    easel.painter.upload(&scene.picture, Some(&scene)).unwrap();
    easel.paint(&view, &target);
    let fine = read_back(&easel.gpu, &target);
    // The picture is 490 high from row 5, so its horizon at line 96 is at row 215. Averaging rounds by 1.
    let differs =
        |(fine, plain): (&[u8; 4], &[u8; 4])| (0..3).any(|channel| fine[channel].abs_diff(plain[channel]) > 1);
    assert_eq!(fine.iter().zip(&plain).position(differs).map(|index| index / 640), Some(215));
    assert!(easel.draw(&scene.picture, &view) == plain);
}

/// Prints the time of a frame, from the upload until the GPU has drawn a window of 1920 by 1080 pixels.
pub(super) fn measure(easel: &mut Easel, scene: &Scene, name: &str) {
    let view = super::View {
        area: egui::Rect::from_min_max(egui::Pos2::ZERO, egui::pos2(1920.0, 1080.0)),
        ..view(Default::default())
    };
    let target = easel.gpu.texture([1920, 1080], COLOURS);
    let time = median_time(21, || {
        easel.painter.upload(&scene.picture, Some(scene).filter(|scene| !scene.is_plain())).unwrap();
        easel.paint(&view, &target);
        wait_for(&easel.gpu);
    });
    println!("{name}: {time:.2?} to draw");
}

fn median_time(runs: usize, mut work: impl FnMut()) -> Duration {
    let mut times: Vec<_> = (0..runs).map(|_| (Instant::now(), work()).0.elapsed()).collect();
    times.sort();
    times[runs / 2]
}

#[test]
#[ignore = "a measurement, which needs an idle machine"]
fn measure_hd_graphics() {
    let mut easel = Easel::new(Arc::default());
    for (scale, has_pack) in
        [(None, false), (Some(2), false), (Some(4), false), (Some(8), false), (None, true), (Some(8), true)]
    {
        let (mut console, mut capture, mut scene) = (riding(), Capture::default(), Scene::default());
        (capture.mode7_scale, capture.pack) = (scale, has_pack.then(our_pack));
        let time = median_time(301, || {
            if capture.is_off() { console.run_frame() } else { capture.run_frame(&mut console, &mut scene) }
        });
        let name = format!("Mode 7 {scale:?}, pack {has_pack}: {time:.2?} to emulate");
        scene.picture.copy_from(console.frame());
        measure(&mut easel, &scene, &name);
    }
}
