//! Times whole frames, the 65816 and DMA, and states.
#![allow(missing_docs)]

#[path = "../tests/common/mod.rs"]
mod common;

use std::hint::black_box;

use common::{Program, game, scripted_pad};
use criterion::{Criterion, criterion_group, criterion_main};
use supercycle::{Config, Console, Output};

fn playing() -> Console {
    let mut console = Console::new(game(), Config::default());
    for frame in 0..300 {
        console.set_pad(0, scripted_pad(frame));
        console.run_frame();
    }
    console
}

fn frames(criterion: &mut Criterion) {
    for (name, output) in [("frame/game", Output::ALL), ("frame/game, unseen", Output::NONE)] {
        let mut console = playing();
        console.set_output(output);
        criterion.bench_function(name, |bencher| bencher.iter(|| console.run_frame()));
    }

    // In forced blank, with the APU in its boot ROM, the other chips cost next to nothing.
    let mut busy = Program::new();
    let top = busy.bytes(&[0xC2, 0x30]).at;
    busy.absolute(0xBD, 0x8000)
        .bytes(&[0x65, 0x10, 0x85, 0x10, 0x0A, 0x90, 1, 0xC8, 0x48, 0x68, 0xE8])
        .absolute(0x4C, top);
    let mut copying = Program::new();
    let top = copying.store(0x2115, &[0x80]).at;
    copying.channel(0, 1, 0x18, 0x8000, 0x1000).store(0x420B, &[1]).absolute(0x4C, top);
    for (name, program) in [("frame/65816 never idle", busy), ("frame/DMA to VRAM", copying)] {
        let mut console = program.console();
        criterion.bench_function(name, |bencher| bencher.iter(|| console.run_frame()));
    }
}

fn states(criterion: &mut Criterion) {
    let mut console = playing();
    let (mut snapshot, mut bytes) = (console.snapshot(), Vec::new());
    criterion.bench_function("state/snapshot and restore", |bencher| {
        bencher.iter(|| {
            console.snapshot_into(&mut snapshot);
            console.restore(black_box(&snapshot))
        })
    });
    console.save_state(&mut bytes);
    criterion.bench_function("state/save", |bencher| bencher.iter(|| console.save_state(black_box(&mut bytes))));
    criterion.bench_function("state/load", |bencher| bencher.iter(|| console.load_state(black_box(&bytes))));
}

criterion_group!(benches, frames, states);
criterion_main!(benches);
