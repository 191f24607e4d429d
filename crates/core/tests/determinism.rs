//! Seed, ROM and input fix a run, however it is scheduled, saved or watched.

mod common;

use common::{Program, Trace, assert_lockstep_agrees, assert_same_run, assert_same_state, game, generated, seeds};
use supercycle::{Config, Console, Output};

#[test]
fn lock_step_equals_the_default_mode_on_our_game() {
    assert_lockstep_agrees(&game(), Config::default(), 200, "the game");
}

#[test]
fn lock_step_equals_the_default_mode_on_generated_programs() {
    for seed in seeds(24) {
        let (rom, config) = generated::cartridge(seed);
        assert_lockstep_agrees(&rom, config, 16, &format!("seed {seed}"));
    }
}

#[test]
fn a_state_saved_at_any_frame_resumes_identically_and_saving_changes_nothing() {
    for seed in seeds(12) {
        let (rom, config) = generated::cartridge(seed);
        common::assert_resumes_from_any_frame(&rom, config, 20, &format!("seed {seed}"));
    }
}

/// Eight channels of 65,536 bytes take 8 x 524,288 clocks and 3% more for refresh: 12 frames of 357,368.
#[test]
fn a_dma_that_spans_frames_stops_at_each_and_resumes_from_a_state() {
    let mut program = Program::new();
    (0..8).for_each(|channel| _ = program.channel(channel, 0, 0x80, 0x8000, 0));
    program.store(0x420B, &[0xFF]).store(0x10, &[1]).forever();
    let mut console = program.console();
    let mut state = Vec::new();
    for _ in 0..12 {
        console.save_state(&mut state);
        let mut resumed = program.console();
        resumed.load_state(&state).unwrap();
        assert_same_run(&mut console, &mut resumed, 1, "mid-DMA");
        assert!(console.position().line == 225 && console.position().clock <= 8 && console.peek(0x10) != 1);
    }
    console.run_frame();
    assert_eq!(console.peek(0x10), 1);
}

#[test]
fn watching_or_leaving_out_picture_and_sound_changes_no_state() {
    for seed in seeds(8) {
        let (rom, config) = generated::cartridge(seed);
        let [mut plain, mut watched, mut unseen] = [(); 3].map(|()| Console::new(rom.clone(), config));
        unseen.set_output(Output::NONE);
        for _ in 0..16 {
            plain.run_frame();
            Trace::of(&mut watched, 1);
            unseen.run_frame();
            assert_same_state(&plain, &watched, &format!("seed {seed}, watched"));
            assert_same_state(&plain, &unseen, &format!("seed {seed}, unseen"));
        }
    }
}

#[test]
fn a_reset_is_the_same_in_lock_step() {
    for seed in seeds(4) {
        let (rom, config) = generated::cartridge(seed);
        let [mut fast, mut slow] =
            [false, true].map(|lockstep| Console::new(rom.clone(), Config { lockstep, ..config }));
        for _ in 0..2 {
            assert_same_run(&mut fast, &mut slow, 5, &format!("seed {seed}"));
            fast.reset();
            slow.reset();
        }
    }
}

#[test]
fn consoles_on_other_threads_run_the_same() {
    let run = |mut console: Console| {
        std::thread::spawn(move || {
            (0..60).for_each(|_| console.run_frame());
            console
        })
    };
    let [first, second] = [(); 2].map(|()| run(Console::new(game(), Config::default())));
    assert_same_state(&first.join().unwrap(), &second.join().unwrap(), "two threads");
}
