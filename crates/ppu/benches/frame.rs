//! The time of one frame in scenes that load the PPU in different ways, and of a snapshot.
//!
//! `VECTOR_BITS=256` times the AVX2 code on a processor that has AVX-512.
#![allow(missing_docs, reason = "criterion's macros define undocumented functions")]

use std::hint::black_box;

use criterion::{Criterion, criterion_group, criterion_main};
use supercycle_plain::{Fill, Region, Rng};
use supercycle_ppu::{Position, Ppu};

struct Scene {
    name: &'static str,
    /// Registers and values.
    setup: &'static [(u8, u8)],
    /// How many sprites are on screen. Half of them are large.
    sprites: usize,
    /// The registers that are written in every horizontal blank.
    hdma: &'static [u8],
}

/// Three backgrounds and sprites, with BG2 on the sub screen and averaged in.
const BLENDED: &[(u8, u8)] = &[(0x05, 9), (0x2C, 0x15), (0x2D, 2), (0x30, 2), (0x31, 0x71), (0x23, 0x32), (0x2E, 3)];
const EIGHT_CHANNELS: &[u8] =
    &[0x0D, 0x0D, 0x0E, 0x0E, 0x0F, 0x0F, 0x10, 0x10, 0x11, 0x11, 0x21, 0x22, 0x22, 0x26, 0x27, 0x28, 0x29, 0x32];
const HDMA_CLOCK: u16 = 1128;
const MATRIX: &[u8] = &[0x1B, 0x1B, 0x1C, 0x1C, 0x1D, 0x1D, 0x1E, 0x1E];

const SCENES: &[Scene] = &[
    Scene { name: "one_layer", setup: &[(0x05, 1), (0x2C, 1)], sprites: 0, hdma: &[] },
    Scene { name: "three_layers", setup: &[(0x05, 9), (0x2C, 0x17)], sprites: 40, hdma: &[] },
    Scene { name: "math_and_hdma", setup: BLENDED, sprites: 40, hdma: EIGHT_CHANNELS },
    Scene { name: "128_sprites", setup: &[(0x05, 9), (0x2C, 0x17), (0x01, 0x60)], sprites: 128, hdma: &[] },
    Scene { name: "offset_per_tile", setup: &[(0x05, 0x12), (0x2C, 0x13)], sprites: 40, hdma: &[] },
    Scene { name: "mosaic", setup: &[(0x05, 9), (0x2C, 0x17), (0x06, 0x37)], sprites: 40, hdma: &[] },
    Scene { name: "mode_7", setup: &[(0x05, 7), (0x2C, 0x11)], sprites: 40, hdma: MATRIX },
    Scene {
        name: "hires_math",
        setup: &[(0x05, 5), (0x2C, 0x13), (0x2D, 0x13), (0x30, 2), (0x31, 0x73)],
        sprites: 40,
        hdma: &[],
    },
];

/// Every tile and map entry is noise, so nothing is skipped as transparent.
fn prepare(scene: &Scene) -> Ppu {
    let mut ppu = Ppu::new(Region::Ntsc, Fill::Pattern(1));
    if let Ok(bits) = std::env::var("VECTOR_BITS") {
        ppu.limit_vectors(bits.parse().expect("VECTOR_BITS is a number"));
    }
    ppu.edit_memories(|_, oam, _| {
        oam[512..].fill(0b1000_1000);
        (scene.sprites..128).for_each(|sprite| oam[4 * sprite + 1] = 225);
    });
    let layout = [(0x07, 0x61), (0x08, 0x69), (0x09, 0x70), (0x0B, 0x20), (0x0C, 4), (0x0D, 3), (0x0D, 0), (0x00, 15)];
    for &(register, value) in layout.iter().chain(scene.setup) {
        ppu.write(Position::default(), register, value, &mut ());
    }
    ppu.start_vblank(225, &mut ());
    ppu
}

/// Each line's writes start at `first_clock`.
fn run_frame(ppu: &mut Ppu, scene: &Scene, first_clock: u16, rng: &mut Rng) {
    let oam = *ppu.state().oam();
    ppu.write_block(Position { line: 230, clock: 0 }, [4; 4], &oam, &mut ());
    ppu.start_frame(false, false, &mut ());
    for line in 0..225 {
        let value = rng.byte();
        for (clock, &register) in (first_clock..).step_by(8).zip(scene.hdma) {
            ppu.write(Position { line, clock }, register, value ^ register, &mut ());
        }
    }
    ppu.start_vblank(225, &mut ());
    black_box(ppu.frame());
}

fn frames(criterion: &mut Criterion) {
    for scene in SCENES {
        let (mut ppu, mut rng) = (prepare(scene), Rng(0));
        criterion
            .bench_function(scene.name, |bencher| bencher.iter(|| run_frame(&mut ppu, scene, HDMA_CLOCK, &mut rng)));
    }
    let split = Scene { hdma: &[0x32], ..SCENES[2] };
    let (mut ppu, mut rng) = (prepare(&split), Rng(0));
    criterion.bench_function("mid_line_write", |bencher| bencher.iter(|| run_frame(&mut ppu, &split, 600, &mut rng)));
    ppu.set_drawing(false);
    criterion
        .bench_function("undrawn", |bencher| bencher.iter(|| run_frame(&mut ppu, &SCENES[2], HDMA_CLOCK, &mut rng)));
    let mut snapshot = ppu.state().clone();
    criterion.bench_function("snapshot_and_restore", |bencher| {
        bencher.iter(|| {
            snapshot.clone_from(ppu.state());
            ppu.restore(black_box(&snapshot));
        });
    });
}

criterion_group!(benches, frames);
criterion_main!(benches);
