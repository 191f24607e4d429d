//! `battery`: runs the accuracy battery, which judges itself, and prints its score.

use std::io::Write;
use std::path::{Path, PathBuf};

use anyhow::{Result, ensure};
use supercycle::{Config, Console, Rom};

use super::Verdict;
use crate::battery::{self, BLOCK, IMAGE, Outcome, Test};
use crate::files;
use crate::libretro::Core;
use crate::script::Input;

/// Several times what a console needs.
const FRAME_LIMIT: u32 = 900;
const TIERS: [&str; 4] = ["Documented", "Corroborated", "Contested", "Novel"];

#[derive(clap::Args)]
pub struct Arguments {
    /// Run it on this libretro core instead
    #[arg(long, value_name = "FILE")]
    core: Option<PathBuf>,
    /// An option for that core
    #[arg(long, value_name = "KEY=VALUE", requires = "core", value_parser = super::parse_option)]
    set: Vec<(String, String)>,
    /// List every test, and not only those that differ
    #[arg(long)]
    list: bool,
    /// Write the cartridge to this file, for a console or another emulator, and run nothing
    #[arg(long, value_name = "FILE", conflicts_with_all = ["core", "list"])]
    save_rom: Option<PathBuf>,
}

/// Runs frames, each of which gives the result block if it can, until `count` tests have finished or time is up.
fn run_until(count: usize, mut frame: impl FnMut() -> Option<Vec<u8>>) -> Vec<Outcome> {
    let mut outcomes = Vec::new();
    for _ in 0..FRAME_LIMIT {
        outcomes = frame().and_then(|block| battery::outcomes(&block)).unwrap_or(outcomes);
        if outcomes.len() >= count {
            break;
        }
    }
    outcomes
}

fn on_console(count: usize) -> Result<Vec<Outcome>> {
    let mut console = Console::new(Rom::parse(IMAGE)?, Config::default());
    Ok(run_until(count, || {
        console.run_frame();
        Some(console.work_ram()[BLOCK].to_vec())
    }))
}

fn on_core(count: usize, path: &Path, options: &[(String, String)]) -> Result<Vec<Outcome>> {
    let mut core = Core::open(path, options, IMAGE)?;
    core.keep(true, false);
    let outcomes = run_until(count, || {
        core.run_frame(Input::default());
        let mut block: Option<Vec<u8>> = BLOCK.map(|address| core.work_ram_at(address as u32)).collect();
        if block.is_none() {
            core.with_output(|picture, _| block = picture.and_then(battery::strip));
        }
        block
    });
    let unread = core.unread_options();
    ensure!(unread.is_empty(), "the core never read the option {}", unread.join(", "));
    Ok(outcomes)
}

fn print_test(out: &mut impl Write, number: usize, test: &Test, outcome: &Outcome) -> Result<()> {
    let Test { group, tier, source, name, expected: [least, most] } = test;
    let verdict =
        [["differs", "agrees"], ["FAIL", "pass"]][usize::from(outcome.scored)][usize::from(outcome.as_expected)];
    let expected = if least == most { format!("${least}") } else { format!("${least} to ${most}") };
    let value = outcome.value;
    writeln!(out, "{verdict:<7} {number:>3} {group}: {name}: ${value:04X}, expected {expected} ({tier}: {source})")?;
    Ok(())
}

/// A row for each group and a column for each tier. A test that never finished counts against its cell.
fn print_table(out: &mut impl Write, tests: &[Test], outcomes: &[Outcome]) -> Result<()> {
    let mut groups: Vec<&str> = tests.iter().map(|test| test.group).chain(["All"]).collect();
    groups.dedup();
    writeln!(out, "{:<10}{}", "", TIERS.map(|tier| format!("{tier:>14}")).concat())?;
    for group in groups {
        let cell = |tier: &str| {
            let belongs = |test: &Test| test.tier == tier && (test.group == group || group == "All");
            let good =
                tests.iter().zip(outcomes).filter(|(test, outcome)| belongs(test) && outcome.as_expected).count();
            let all = tests.iter().filter(|test| belongs(test)).count();
            format!("{:>14}", if all == 0 { "-".into() } else { format!("{good}/{all}") })
        };
        writeln!(out, "{group:<10}{}", TIERS.map(cell).concat())?;
    }
    writeln!(out, "Contested and Novel tests are recorded, not scored.")?;
    Ok(())
}

impl Arguments {
    pub fn run(&self, out: &mut impl Write) -> Result<Verdict> {
        if let Some(path) = &self.save_rom {
            return files::write(path, IMAGE).map(|()| Verdict::Passed);
        }
        let tests = battery::catalogue(IMAGE)?;
        let outcomes = match &self.core {
            Some(path) => on_core(tests.len(), path, &self.set)?,
            None => on_console(tests.len())?,
        };
        battery::check_provenance(&tests, &outcomes)?;
        for (index, (test, outcome)) in tests.iter().zip(&outcomes).enumerate() {
            if self.list || !outcome.as_expected {
                print_test(out, index + 1, test, outcome)?;
            }
        }
        let unfinished = tests.get(outcomes.len());
        match unfinished {
            Some(_) if outcomes.is_empty() => writeln!(out, "No results came in {FRAME_LIMIT} frames.")?,
            Some(Test { group, name, .. }) => {
                writeln!(
                    out,
                    "Test {} ({group}: {name}) never ended. It and the rest count as failed.",
                    outcomes.len() + 1
                )?;
            }
            None => {}
        }
        print_table(out, &tests, &outcomes)?;
        let passed = outcomes.iter().filter(|outcome| outcome.scored && outcome.as_expected).count();
        let failed = tests.iter().filter(|test| TIERS[..2].contains(&test.tier)).count() - passed;
        writeln!(out, "{passed} passed, {failed} failed")?;
        Ok(match (unfinished, failed) {
            (Some(_), _) => Verdict::OutOfTime,
            (None, 0) => Verdict::Passed,
            (None, _) => Verdict::Failed,
        })
    }
}
