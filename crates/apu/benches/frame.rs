//! The time that an NTSC frame takes under typical loads.
#![allow(missing_docs)]

#[allow(dead_code)]
#[path = "../tests/apu/rig.rs"]
mod rig;

use criterion::{Criterion, criterion_group, criterion_main};
use supercycle_apu::Apu;
use supercycle_plain::{Fill, Region, Rng};

use rig::{FRAME, Rig, upload};

/// Eight voices on looping samples under slow envelopes, all through an echo with feedback.
fn eight_voices() -> Rig {
    let (mut rig, rng) = (Rig::new(), &mut Rng(1));
    rng.fill(&mut rig.ram[0x1100..0x8000]);
    for voice in 0..8 {
        let start = 0x1100 + 0x900 * voice;
        for block in 0..256 {
            rig.ram[start + 9 * block] = 0x50 + (rng.byte() & 0x2C) + if block == 255 { 3 } else { 0 };
        }
        rig.put(0x1000 + 4 * voice as u16, &[(start as u16).to_le_bytes(); 2].concat());
        rig.dsp[16 * voice..][..7].copy_from_slice(&[40, 30, rng.byte(), 9 + 2 * voice as u8, voice as u8, 0xCE, 0xAC]);
        rig.dsp[16 * voice + 15] = 12;
    }
    let globals = [(0x0C, 90), (0x1C, 90), (0x2C, 40), (0x3C, 40), (0x4C, 0xFF), (0x6C, 0), (0x0D, 60), (0x4D, 0xFF)];
    for (address, value) in globals.into_iter().chain([(0x5D, 0x10), (0x6D, 0xC0), (0x7D, 4)]) {
        rig.dsp[address] = value;
    }
    rig
}

/// A commercial driver's habits: every 2 ms it answers the ports, works through tables for about half that time,
/// slides three voices' pitches, reads an envelope and rewrites registers with what they hold. It keys a note on
/// every eighth time.
fn busy_driver() -> Rig {
    let mut rig = eight_voices();
    let top = rig.store(0xFA, 16).store(0xF1, 1).here;
    rig.code(&[0xEB, 0xFD, 0xF0, 0xFC, 0xFA, 0xF4, 0xF4, 0xFA, 0xF5, 0xF5, 0xAB, 0x10]);
    // X counts down from 32: load, add, store, and call a routine that shifts, multiplies and compares.
    rig.code(&[0xCD, 32, 0xF4, 0x20, 0x95, 0, 0x11, 0xD4, 0x20, 0x30, 3, 0x3F, 0, 9, 0x1D, 0xD0, 0xF1]);
    rig.put(0x900, &[0x1C, 0xFD, 0xCF, 0x68, 9, 0xC4, 0x11, 0x6F]);
    for voice in [0x00, 0x30, 0x60] {
        rig.store(0xF2, voice + 2).code(&[0xFA, 0x10, 0xF3]).write_dsp(voice, 40);
    }
    rig.store(0xF2, 0x78).code(&[0xE4, 0xF3]).write_dsp(0x5C, 0).write_dsp(0x2C, 40).write_dsp(0x6C, 0);
    // Every eighth time, KON takes two changing bits of the counter.
    rig.code(&[0xE4, 0x10, 0x28, 7, 0xD0, 11, 0xE4, 0x10, 0x5C, 0x28, 0x0C]).store(0xF2, 0x4C).code(&[0xC4, 0xF3, 0]);
    rig.jump(top);
    rig
}

fn frames(criterion: &mut Criterion) {
    let idle_driver = eight_voices().store(0xFA, 16).store(0xF1, 1).code(&[0xEB, 0xFD, 0xF0, 0xFC, 0x2F, 0xFA]).build();
    let loads = [
        ("boot wait", Apu::new(Region::Ntsc, Fill::Zeros)),
        ("eight voices", idle_driver),
        ("busy driver", busy_driver().build()),
    ];
    for (name, start) in loads {
        // A second at a time, since the envelopes run out.
        let (mut apu, mut frame) = (start.clone(), 0);
        criterion.bench_function(name, |bencher| {
            bencher.iter(|| {
                if frame == 60 {
                    apu.restore(start.state());
                    frame = 0;
                }
                frame += 1;
                apu.clear_samples();
                apu.sync(frame * FRAME, &mut ());
            });
        });
    }

    let (mut apu, mut bytes) = (Apu::new(Region::Ntsc, Fill::Zeros), [0; 680]);
    Rng(1).fill(&mut bytes);
    apu.sync(FRAME, &mut ());
    let ready = apu.state().clone();
    criterion.bench_function("restore", |bencher| bencher.iter(|| apu.restore(&ready)));
    // The boot program takes 25 cycles a byte, so 680 bytes fill a frame.
    criterion.bench_function("upload", |bencher| {
        bencher.iter(|| {
            apu.restore(&ready);
            apu.clear_samples();
            let end = upload(&mut apu, FRAME, 0x400, &bytes);
            apu.sync(end, &mut ());
        });
    });
}

criterion_group!(benches, frames);
criterion_main!(benches);
