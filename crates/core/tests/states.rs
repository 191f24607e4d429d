//! Saved states, cheats and the rest of the console's API.

mod common;

use common::{Program, assert_same_state, game, generated, sections, state_of, values};
use supercycle::{Cheat, Config, Console, Fill, Region, StateError};
use supercycle_plain::Rng;

#[test]
fn a_state_keeps_one_size() {
    let (rom, config) = generated::cartridge(1);
    let mut console = Console::new(rom, config);
    let size = state_of(&console).len();
    for _ in 0..20 {
        console.run_frame();
        assert_eq!(state_of(&console).len(), size);
    }
}

#[test]
fn a_state_that_does_not_fit_is_refused_by_name_and_changes_nothing() {
    let [mut console, twin] = [(); 2].map(|()| Console::new(game(), Config::default()));
    let good = state_of(&console);
    let pal = Console::new(game(), Config { region: Some(Region::Pal), ..Config::default() });
    let mut newer = good.clone();
    newer[sections(&good)[1].0 - 6] = 99;
    let refusals = [
        (b"GIF89a".to_vec(), StateError::NotAState),
        (state_of(&Program::new().console()), StateError::OtherRom),
        (state_of(&pal), StateError::OtherRegion(Region::Pal)),
        (newer, StateError::Newer { section: "CPU", version: 99 }),
        (good[..good.len() - 1].to_vec(), StateError::Damaged("CART")),
    ];
    for (state, error) in refusals {
        assert_eq!(console.load_state(&state), Err(error));
        assert_same_state(&console, &twin, "after a refusal");
    }
}

#[test]
fn a_damaged_state_is_refused_or_runs() {
    let (rom, config) = generated::cartridge(2);
    let mut console = Console::new(rom, config);
    (0..8).for_each(|_| console.run_frame());
    let good = state_of(&console);
    let system = sections(&good)[2].0;
    let mut rng = Rng(3);
    let mut refused = 0;
    for at in (system..system + 260).flat_map(|at| [at; 2]) {
        let mut state = good.clone();
        state[at] ^= 1 << rng.below(8);
        match console.load_state(&state) {
            Ok(()) => console.run_frame(),
            Err(_) => refused += 1,
        }
    }
    assert!((50..470).contains(&refused), "{refused} of 520");
}

#[test]
fn a_reused_snapshot_equals_a_new_one() {
    let mut console = Console::new(game(), Config::default());
    let mut snapshot = console.snapshot();
    (0..30).for_each(|_| console.run_frame());
    console.snapshot_into(&mut snapshot);
    assert!(snapshot == console.snapshot());
}

/// Death Brade's duels end at once if work RAM starts as zeros.
#[test]
fn work_ram_starts_as_seeded_noise() {
    let ram = |config| Console::new(game(), config).work_ram().to_vec();
    let usual = ram(Config::default());
    // Of 131,072 random bytes, 512 are expected to be 0.
    assert!((400..640).contains(&usual.iter().filter(|&&byte| byte == 0).count()));
    assert!(usual == ram(Config::default()) && usual != ram(Config { seed: 1, ..Config::default() }));
    assert!(ram(Config { power_on_ram: Some(Fill::Ones), ..Config::default() }).iter().all(|&byte| byte == 0xFF));
}

#[test]
fn a_cheat_replaces_reads_through_every_mirror_while_its_compare_holds() {
    let mut program = Program::new();
    program.load(0x0DBF).absolute(0x8D, 0).load(0xE000).absolute(0x8D, 1).load(0xE001).absolute(0x8D, 2).forever();
    let mut console = program.console();
    let cheat = |address, value, compare| Cheat { address, value, compare };
    console.set_cheats(&[cheat(0x7E_0DBF, 9, None), cheat(0x80_E000, 8, Some(0)), cheat(0x00_E001, 7, Some(1))]);
    console.run_frame();
    assert_eq!(console.work_ram()[..3], [9, 8, 0]);
    console.set_cheats(&[]);
    console.reset();
    assert_eq!(values(&common::Trace::of(&mut console, 1).writes_to(0)), [0]);
}

#[test]
fn poke_reaches_ram_but_not_rom() {
    let mut console = Program::new().console();
    [0x00_0005, 0x70_0001, 0x00_E000].into_iter().for_each(|address| console.poke(address, 0x5A));
    assert_eq!([console.peek(0x7E_0005), console.save_ram()[1], console.peek(0xE000)], [0x5A, 0x5A, 0]);
}
