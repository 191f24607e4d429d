use std::path::Path;
use std::sync::Arc;

use supercycle::ppu::Ppu;
use supercycle::{Buttons, Config, Console, Fill, Position, Region, Rom};
use supercycle_hd::scene::{self, Piece, control, slot};
use supercycle_hd::{Capture, Dump, Manifest, Pack, Scene};

const PACK: &str = "../../tests/cartridges/game/pack";

fn console() -> Console {
    Console::new(Rom::parse(include_bytes!("../../../../tests/cartridges/game.sfc")).unwrap(), Config::default())
}

fn at_scale(scale: u32) -> Capture {
    let mut capture = Capture::default();
    capture.mode7_scale = Some(scale);
    capture
}

/// Starts a ride, and steers.
fn buttons(frame: usize) -> Buttons {
    [Buttons::empty(), Buttons::START, Buttons::LEFT, Buttons::RIGHT][frame / 30 % 4]
}

/// A frame of Mode 7, in which `before_line` gives the words to write before each line.
fn mode7_frame(before_line: impl Fn(i32) -> Vec<(u8, i32)>) -> Scene {
    let (mut ppu, mut scene, mut capture) = (Ppu::new(Region::Ntsc, Fill::Zeros), Scene::default(), at_scale(4));
    let mut recorder = capture.record(&mut scene);
    for line in 0..224 {
        let setup = if line == 0 { vec![(0x00, 0x0F0F), (0x05, 0x0707), (0x2C, 0x0101)] } else { Vec::new() };
        for (register, word) in setup.into_iter().chain(before_line(i32::from(line) + 1)) {
            for byte in (word as i16).to_le_bytes() {
                ppu.write(Position { line, clock: 1128 }, register, byte, &mut recorder);
            }
        }
    }
    ppu.start_vblank(225, &mut recorder);
    recorder.finish(ppu.frame());
    scene
}

/// The map's Y, in texels, at the left edge and `below` lines under a piece.
fn depth(piece: &Piece, below: f64) -> f64 {
    (f64::from(piece.walk[0][1]) + f64::from(piece.correction[0][1]) + below * f64::from(piece.slope[0][1])) / 256.0
}

#[test]
fn watching_changes_neither_state_picture_nor_sound() {
    let (mut plain, mut watched, mut scene, mut capture) = (console(), console(), Scene::default(), at_scale(8));
    (capture.pack, capture.dump) = (Some(Arc::new(Pack::open(Path::new(PACK)).unwrap())), Some(Dump::default()));
    for frame in 0..150 {
        [&mut plain, &mut watched].into_iter().for_each(|console| console.set_pad(0, buttons(frame)));
        plain.run_frame();
        capture.run_frame(&mut watched, &mut scene);
        assert!(plain.frame().rows().eq(scene.picture.as_frame().rows()) && plain.samples() == watched.samples());
        let mut states = [Vec::new(), Vec::new()];
        plain.save_state(&mut states[0]);
        watched.save_state(&mut states[1]);
        assert!(states[0] == states[1], "frame {frame}");
    }
}

#[test]
fn our_pack_replaces_every_tile_that_our_game_draws() {
    let (mut console, mut scene, mut capture) = (console(), Scene::default(), Capture::default());
    (capture.pack, capture.dump) = (Some(Arc::new(Pack::open(Path::new(PACK)).unwrap())), Some(Dump::default()));
    for frame in 0..120 {
        console.set_pad(0, buttons(frame));
        capture.run_frame(&mut console, &mut scene);
    }
    let is_original = |slot: &u32| *slot != 0 && slot & (slot::ART | slot::SAMPLED) == 0;
    assert!(scene.scale == 4 && !scene.dots.iter().any(|dot| dot[..7].iter().any(is_original)));
    // pack.py hashes the tiles from the description in the manual, with no help from this crate.
    let entries = |manifest: &[u8]| -> Vec<_> {
        let sheets = Manifest::parse(manifest).unwrap().sheets;
        sheets.iter().flat_map(|sheet| &sheet.tiles).map(|entry| (entry.tile, entry.palette)).collect()
    };
    let painted = entries(&std::fs::read(Path::new(PACK).join("pack.toml")).unwrap());
    let dumped = entries(&capture.dump.unwrap().into_files("game").pop().unwrap().1);
    assert!(!dumped.is_empty() && dumped.iter().all(|entry| painted.contains(entry)));
}

#[test]
fn a_perspective_is_drawn_closer_to_its_plane_than_its_rounded_matrices_are() {
    // A floor seen from 64 texels up, with its horizon at line -20. The scroll multiplies D by up to 500.
    let exact = |line: f64| 16384.0 / (line + 20.0);
    let scene = mode7_frame(|line| {
        let scale = exact(line.into()).round() as i32;
        vec![(0x1B, scale), (0x1E, scale), (0x0E, -500)]
    });
    let error = |place: &dyn Fn(&Piece, f64) -> f64| {
        let lines = (1..).zip(&scene.pieces).flat_map(|line| [0.0, 0.5].map(|below| (line, below)));
        let squares = lines.map(|((line, piece), below): ((i32, _), _)| {
            let line = f64::from(line) + below;
            (place(piece, below) - exact(line) * (line - 500.0) / 256.0).powi(2)
        });
        (squares.sum::<f64>() / 448.0).sqrt()
    };
    // Rounding D errs by 0.29 in the root mean square, which a factor of about 390 makes 0.44 texels. A parabola
    // through 25 lines or more leaves under a third of that, and one through fewer is used only near the horizon.
    assert!(error(&depth) < 0.22, "{}", error(&depth));
    assert!(error(&|piece, _| f64::from(piece.walk[0][1]) / 256.0) > 0.44);
}

#[test]
fn the_halves_of_a_split_screen_are_not_joined() {
    for (register, lower) in [(0x0E, 400), (0x20, 400), (0x1E, 2048)] {
        let scene =
            mode7_frame(|line| vec![(0x1B, 256), (0x1E, 512), (register, if line > 100 { lower } else { 512 })]);
        // Line 100 goes on at its own two texels a line.
        assert_eq!(scene.pieces[99].slope[0], [0.0, 512.0], "{register:#x}");
    }
    // A scroll that moves steadily is one plane: 5 more on each line makes 6 texels.
    assert_eq!(mode7_frame(|line| vec![(0x1E, 256), (0x0E, 5 * line)]).pieces[99].slope[0], [0.0, 6.0 * 256.0]);
}

#[test]
fn lines_past_a_scenes_limits_are_left_as_the_console_drew_them() {
    // Each line has another map.
    let scene = mode7_frame(|line| vec![(0x00, 0x8080), (0x18, line << 8), (0x00, 0x0F0F)]);
    assert_eq!(scene.dots.iter().filter(|dot| dot[7] & control::DESCRIBED != 0).count(), 256 * scene::MAPS);
}
