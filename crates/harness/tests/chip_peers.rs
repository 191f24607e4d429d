//! Runs our seeded cartridges on another emulator too. Each test needs the path of a libretro core:
//!
//! `BSNES=… SNES9X=… cargo test -p supercycle-harness --test chip_peers -- --ignored --nocapture`
#![allow(dead_code, reason = "the core's tests use the rest of the shared modules")]

#[path = "../../core/tests/chips/dsp1_cases.rs"]
mod dsp1_cases;
#[path = "../../core/tests/chips/programs.rs"]
mod programs;
#[path = "../../core/tests/chips/script.rs"]
mod script;
#[path = "../../core/tests/chips/seeded.rs"]
mod seeded;

use script::{Case, digest};
use supercycle_harness::libretro::Core;

fn on_peer(variable: &str, case: &Case) -> Vec<u8> {
    let path = std::env::var_os(variable).unwrap_or_else(|| panic!("{variable} must name a libretro core"));
    let exact =
        ["bsnes_coprocessor_prefer_hle", "bsnes_coprocessor_delayed_sync"].map(|key| (key.into(), "OFF".into()));
    let mut core = Core::open(path.as_ref(), &exact, &case.image).unwrap();
    let frames = |_| {
        (0..8).for_each(|_| core.run_frame(Default::default()));
        case.results_in(&core.state().unwrap())
    };
    (0..30).find_map(frames).expect("the script ends on the peer")
}

#[test]
#[ignore = "needs bsnes"]
fn every_chip_agrees_with_bsnes() {
    let seeds = std::env::var("SUPERCYCLE_SEEDS").map_or(4, |seeds| seeds.parse().unwrap());
    let mut differences = 0;
    for (name, generate, _) in seeded::CASES {
        let mut all = Vec::new();
        for seed in 0..seeds {
            let case = generate(seed);
            let (ours, theirs) = (case.run(), on_peer("BSNES", &case));
            if let Some(at) = (0..ours.len()).find(|&at| ours[at] != theirs[at]) {
                let near = at.saturating_sub(4)..ours.len().min(at + 8);
                eprintln!("{name}, seed {seed}, byte {at}: {:02X?}, not {:02X?}", &ours[near.clone()], &theirs[near]);
                differences += 1;
            }
            all.extend(theirs);
        }
        eprintln!("{name}: bsnes read {} bytes, with the digest {:#018X}", all.len(), digest(&all));
    }
    assert_eq!(differences, 0);
}

#[test]
#[ignore = "needs Snes9x"]
fn the_dsp1_stand_in_is_close_to_snes9x() {
    let words = |bytes: Vec<u8>| bytes.as_chunks().0.iter().map(|&word| i16::from_le_bytes(word)).collect::<Vec<_>>();
    for (index, (command, name, _, outputs, bound)) in dsp1_cases::COMMANDS.into_iter().enumerate() {
        let (mut errors, mut worst) = (Vec::new(), (0, String::new()));
        for seed in 0..5 {
            let (case, inputs) = dsp1_cases::cartridge(index, seed, 2000);
            let (ours, theirs) = (words(case.run()), words(on_peer("SNES9X", &case)));
            for ((ours, theirs), inputs) in ours.chunks(outputs.into()).zip(theirs.chunks(outputs.into())).zip(inputs) {
                let error = ours
                    .iter()
                    .zip(theirs)
                    .map(|(ours, &theirs)| ours.wrapping_sub(theirs).unsigned_abs())
                    .max()
                    .unwrap();
                if error > worst.0 {
                    worst = (error, format!(": {inputs:?} gives {ours:?}, not {theirs:?}"));
                }
                errors.push(error);
            }
        }
        errors.sort_unstable();
        let (exact, usual) = (errors.partition_point(|&error| error == 0), errors[errors.len() * 99 / 100]);
        eprintln!(
            "${command:02X} {name}: {exact} of {} exact, 99% within {usual}, at most {}{}",
            errors.len(),
            worst.0,
            worst.1
        );
        assert!(worst.0 <= bound);
    }
    let exact: Vec<u8> = dsp1_cases::exact_cartridges().flat_map(|case| on_peer("SNES9X", &case)).collect();
    eprintln!("Snes9x's answers to the exact commands have the digest {:#018X}", digest(&exact));
}
