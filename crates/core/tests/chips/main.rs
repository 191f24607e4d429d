//! The cartridge chips but for the SA-1, Super FX and Cx4, through cartridges and firmware of our own.

mod boards;
mod clocks;
#[path = "../common/mod.rs"]
mod common;
mod dsp1;
mod dsp1_cases;
mod msu1;
mod processors;
mod programs;
mod script;
mod seeded;

use supercycle::{Config, Rom};

/// A busy cartridge for each chip.
fn every_chip(seed: u64) -> Vec<(&'static str, Rom)> {
    let mut roms = seeded::CASES.map(|(name, generate, _)| (name, generate(seed).rom())).to_vec();
    roms.extend([
        ("DSP-1 stand-in", dsp1_cases::cartridge(21, seed, 500).0.rom()),
        ("a uPD96050 that polls its RAM", processors::polling_seta().rom()),
        ("MSU-1", msu1::busy(seed)),
        ("Sufami Turbo", boards::sufami_turbo()),
    ]);
    roms
}

#[test]
fn seeded_cartridges_read_what_they_do_on_bsnes() {
    for (name, generate, on_bsnes) in seeded::CASES {
        let results: Vec<u8> = (0..4).flat_map(|seed| generate(seed).run()).collect();
        assert_eq!(script::digest(&results), on_bsnes, "{name}");
    }
}

#[test]
fn lock_step_equals_the_default_mode() {
    for (name, rom) in common::seeds(2).flat_map(every_chip) {
        common::assert_lockstep_agrees(&rom, Config::default(), 4, name);
    }
}

#[test]
fn a_state_resumes_from_any_frame() {
    for (name, rom) in common::seeds(1).flat_map(every_chip) {
        common::assert_resumes_from_any_frame(&rom, Config::default(), 6, name);
    }
}

#[test]
fn a_damaged_state_is_refused_or_runs() {
    for (_, rom) in every_chip(1) {
        common::assert_damaged_chip_states_are_harmless(&rom, Config::default());
    }
}
