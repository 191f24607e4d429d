//! The accuracy battery: our score, and the honesty of the scoring.

use std::process::Command;

use supercycle::{Config, Console, Region, Rom};
use supercycle_harness::battery::{self, BLOCK, IMAGE, Outcome};

/// A console that shows the results.
fn finished(image: &[u8], config: Config) -> (Console, Vec<Outcome>) {
    let mut console = Console::new(Rom::parse(image).unwrap(), config);
    let shown = (0..900).any(|_| {
        console.run_frame();
        battery::strip(console.frame()).is_some()
    });
    assert!(shown, "the battery did not finish");
    let outcomes = battery::outcomes(&console.work_ram()[BLOCK]).unwrap();
    assert_eq!(outcomes.len(), battery::catalogue(image).unwrap().len());
    (console, outcomes)
}

fn failures(outcomes: &[Outcome]) -> Vec<&'static str> {
    let tests = battery::catalogue(IMAGE).unwrap().into_iter().zip(outcomes);
    tests.filter(|(_, outcome)| outcome.scored && !outcome.as_expected).map(|(test, _)| test.name).collect()
}

#[test]
fn we_pass_every_one_of_at_least_200_scored_tests() {
    let output = Command::new(env!("CARGO_BIN_EXE_supercycle-test")).arg("battery").output().unwrap();
    let text = String::from_utf8(output.stdout).unwrap();
    let passed = text.lines().last().and_then(|line| line.strip_suffix(" passed, 0 failed"));
    assert!(passed.is_some_and(|count| count.parse::<u32>().unwrap() >= 200), "{text}");
    assert!(output.status.success());
}

#[test]
fn the_score_holds_with_other_power_on_ram_in_lock_step_and_on_pal() {
    let other_ram = Config { seed: 7, lockstep: true, ..Config::default() };
    for config in [other_ram, Config { seed: 8, region: Some(Region::Pal), ..Config::default() }] {
        assert_eq!(failures(&finished(IMAGE, config).1), [""; 0]);
    }
}

#[test]
fn only_documented_and_corroborated_tests_are_scored_and_the_strip_is_the_block() {
    let (console, outcomes) = finished(IMAGE, Config::default());
    let tests = battery::catalogue(IMAGE).unwrap();
    battery::check_provenance(&tests, &outcomes).unwrap();
    let names: std::collections::HashSet<_> = tests.iter().map(|test| (test.group, test.name)).collect();
    assert_eq!(names.len(), tests.len(), "two tests share a name");
    assert_eq!(battery::strip(console.frame()).unwrap(), console.work_ram()[BLOCK]);

    // The gate can fail.
    for (tier, source) in [("Contested", "MesenCE"), ("Novel", "ares"), ("Corroborated", "ares"), ("Documented", "")] {
        let mut tests = tests.clone();
        (tests[0].tier, tests[0].source) = (tier, source);
        assert!(battery::check_provenance(&tests, &outcomes).is_err(), "{tier}");
    }
}

#[test]
fn the_cartridge_fails_a_wrong_result() {
    // The first test is LDA #$7F, ADC #1. Make it add 2.
    let mut image = IMAGE.to_vec();
    let start = image.windows(5).position(|code| code == [0xA9, 0x7F, 0x69, 0x01, 0x08]).unwrap();
    image[start + 3] = 2;
    let (console, outcomes) = finished(&image, Config::default());
    assert_eq!(failures(&outcomes), ["ADC overflows from $7F"]);
    // The count of failures is the block's sixth word.
    assert_eq!(console.work_ram()[BLOCK][10..12], [1, 0]);
}
