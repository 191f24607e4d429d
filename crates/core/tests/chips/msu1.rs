//! The MSU-1, with a pack that is computed as it is read.

use std::f64::consts::TAU;
use std::sync::Arc;

use supercycle::{Config, Console, Output, Pack, PackFile, Rom};
use supercycle_plain::Rng;

use crate::common::{Program, assert_same_state};
use crate::script::Script;
use crate::seeded::{DSP, MIB, script};

/// The data is 4 GiB, each byte the top of its offset plus the bottom. Track N below 20,000 is a tenth of a second of
/// N Hz on the left, which loops from its middle.
struct Computed;

impl Pack for Computed {
    fn read(&self, file: PackFile, offset: u64, buffer: &mut [u8]) -> usize {
        let bytes: Vec<u8> = match file {
            PackFile::Data => (offset..1 << 32).take(buffer.len()).map(|at| ((at >> 24) + at) as u8).collect(),
            PackFile::Track(20_000..) => Vec::new(),
            PackFile::Track(hertz) => {
                let sample =
                    |index: u32| (1e4 * (TAU * f64::from(hertz) * f64::from(index) / 44_100.0).sin()) as i16 as u16;
                let words =
                    [u32::from_le_bytes(*b"MSU1"), 2205].into_iter().chain((0..4410).map(|index| sample(index).into()));
                words.flat_map(u32::to_le_bytes).skip(offset as usize).take(buffer.len()).collect()
            }
        };
        buffer[..bytes.len()].copy_from_slice(&bytes);
        bytes.len()
    }
}

/// Beside a DSP-1, as in hacks of Super Mario Kart.
fn results(accesses: impl FnOnce(&mut Script) -> &mut Script) -> Vec<u8> {
    let case = accesses(&mut script(DSP, MIB / 2)).end();
    case.run_on(&mut Console::new(case.rom().with_msu1(Arc::new(Computed)), Config::default()))
}

/// A program whose SPC700 has cleared the S-DSP's mute flag, or set it.
fn with_amplifier(on: bool) -> Program {
    let mut program = Program::new();
    let flags = if on { 0x20 } else { 0x60 };
    program.upload(&[
        0x8F, 0x0C, 0xF2, 0x8F, 0, 0xF3, 0x8F, 0x1C, 0xF2, 0x8F, 0, 0xF3, 0x8F, 0x2C, 0xF2, 0x8F, 0, 0xF3, 0x8F, 0x3C,
        0xF2, 0x8F, 0, 0xF3, 0x8F, 0x6C, 0xF2, 0x8F, flags, 0xF3, 0x2F, 0xFE,
    ]);
    program
}

pub fn busy(seed: u64) -> Rom {
    let (mut program, mut rng) = (with_amplifier(true), Rng(seed));
    let start = program.at;
    for _ in 0..40 {
        program.store(0x2003, &[rng.byte(), rng.byte(), rng.byte() & 0x5F, rng.byte(), rng.byte() | 1]);
        program.bytes(&[0xA2, rng.byte()]).load(0x2000).load(0x2001).bytes(&[0xCA, 0xD0, 0xF7]);
    }
    program.absolute(0x4C, start).rom().with_msu1(Arc::new(Computed))
}

/// A second of a repeating track, from the left channel.
fn play(amplifier: bool, hertz: u16, volume: u8) -> Vec<f64> {
    let [low, high] = hertz.to_le_bytes();
    let rom = with_amplifier(amplifier).store(0x2004, &[low, high, volume, 3]).forever().rom();
    let mut console = Console::new(rom.with_msu1(Arc::new(Computed)), Config::default());
    let frame = |_| {
        console.run_frame();
        console.samples().to_vec()
    };
    let samples: Vec<_> = (0..66).flat_map(frame).skip(3000).take(32_040).collect();
    assert!(samples.iter().all(|sample| sample[1] == 0));
    samples.iter().map(|sample| sample[0].into()).collect()
}

fn amplitude(samples: &[f64]) -> f64 {
    (2.0 * samples.iter().map(|sample| sample * sample).sum::<f64>() / samples.len() as f64).sqrt()
}

#[test]
fn it_names_itself_and_streams_data_from_anywhere_in_4_gib() {
    assert_eq!(results(|script| script.read(0x2002, 6)), b"S-MSU1");
    let seek = 0xF000_3FFEu32.to_le_bytes();
    assert_eq!(results(|script| script.write(0x2000, &seek).transfer(0, 0x2001, 4)), [0xEE, 0xEF, 0xF0, 0xF1]);
    assert_eq!(script(DSP, MIB).read(0x2002, 1).end().run(), [0]);
}

/// A track lasts 6 frames.
#[test]
fn the_status_follows_a_track_that_ends_repeats_resumes_or_is_missing() {
    let status = |track: u8, control: u8, frames: u16| {
        results(|script| script.write(0x2004, &[0, track, 0, control]).pause(frames).read(0x2000, 1))[0]
    };
    assert_eq!([status(1, 1, 5), status(1, 1, 8), status(1, 3, 8), status(255, 3, 1)], [0x12, 0x02, 0x32, 0x0A]);
    let after_a_break = |control: u8| {
        results(|script| {
            script.write(0x2004, &[0, 1, 0, 1]).pause(4).write(0x2007, &[control]).write(0x2004, &[0, 2]);
            script.write(0x2004, &[0, 1, 0, 1]).pause(4).read(0x2000, 1)
        })[0]
    };
    assert_eq!([after_a_break(0), after_a_break(4)], [0x12, 0x02]);
}

#[test]
fn a_track_keeps_its_pitch_and_level_and_nothing_folds_back() {
    let tone = play(true, 1000, 255);
    assert_eq!(tone.windows(2).filter(|pair| pair[0] < 0.0 && pair[1] >= 0.0).count(), 1000);
    // A pure tone obeys x[n-1] + x[n+1] = 2 cos(w) x[n], so a click at a loop or a frame's end would show.
    let twice_cos = 2.0 * (TAU * 1000.0 / 32_040.0).cos();
    assert!(tone.windows(3).all(|three| (three[0] + three[2] - twice_cos * three[1]).abs() < 12.0));
    for (samples, expected) in [(tone, 1e4), (play(true, 12_000, 51), 2e3), (play(true, 19_000, 255), 0.0)] {
        assert!((amplitude(&samples) - expected).abs() < 40.0, "{} is not {expected}", amplitude(&samples));
    }
    assert_eq!(amplitude(&play(false, 1000, 255)), 0.0);
}

#[test]
fn it_plays_on_while_nobody_listens() {
    let [mut heard, mut unheard] = [(); 2].map(|()| Console::new(busy(0), Config::default()));
    unheard.set_output(Output::NONE);
    (0..5).for_each(|_| [&mut heard, &mut unheard].into_iter().for_each(Console::run_frame));
    assert_same_state(&heard, &unheard, "MSU-1");
    assert!(unheard.samples().is_empty() && heard.samples().iter().any(|sample| sample[0] != 0));
}

#[test]
fn a_silent_frame_can_be_caught_up_with_twice() {
    let mut console = Console::new(busy(0), Config::default());
    console.set_output(Output::NONE);
    console.run_frame();
    console.catch_up(&mut ());
    assert!(console.samples().is_empty());
}
