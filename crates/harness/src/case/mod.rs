//! One test: a ROM, how to run it, and what must then hold. `run` takes one from its arguments, and `suite` many from
//! manifests.

pub mod condition;
pub mod on_console;
pub mod on_core;
pub mod pictures;
mod scripted;
mod strict;
mod watcher;

use std::path::PathBuf;

use serde::{Deserialize, Serialize};
use supercycle::{Config, Fill, Region};
use supercycle_formats::symbols::Symbols;

use crate::files;
use condition::Condition;

/// In one case, which holds all its pictures in memory.
const MOST_GOLDENS: usize = 16;

/// A console's television standard.
#[derive(Clone, Copy, Debug, Deserialize, Serialize, clap::ValueEnum)]
#[serde(rename_all = "lowercase")]
pub enum RegionName {
    /// 60 Hz
    #[serde(alias = "NTSC")]
    Ntsc,
    /// 50 Hz
    #[serde(alias = "PAL")]
    Pal,
}

/// What memory holds at power-on.
#[derive(Clone, Copy, Debug, Deserialize, Serialize, clap::ValueEnum)]
#[serde(rename_all = "lowercase")]
pub enum PowerOnRam {
    /// Noise from the seed
    Pattern,
    /// Every byte $00
    Zeros,
    /// Every byte $FF
    Ones,
}

/// The same names serve as options of `run` and as keys of a manifest.
#[derive(Clone, Debug, Default, Deserialize, Serialize, clap::Args)]
#[serde(default, deny_unknown_fields)]
pub struct Case {
    /// A ROM, plain or in a zip, 7z or gzip file. `run` also plays an .spc file
    pub rom: PathBuf,
    /// How many frames to run at most, from power-on or the loaded state. An .spc file plays 60.1 of them a second
    #[arg(long, value_name = "N", value_parser = clap::value_parser!(u32).range(1..), required_unless_present = "movie")]
    pub frames: Option<u32>,
    /// Stop as soon as this holds: ADDRESS=BYTES, ADDRESS!=BYTES, pc=ADDRESS, stp, exit, text=TEXT or picture=FILE
    #[arg(long, value_name = "CONDITION")]
    pub until: Option<String>,
    /// Fail unless this holds at the end. It can be given many times
    #[arg(long, value_name = "CONDITION")]
    pub expect: Vec<String>,
    /// Labels from ld65 (-Ln or --dbgfile), WLA-DX or asar
    #[arg(long, value_name = "FILE")]
    pub symbols: Option<PathBuf>,
    /// Let the ROM print through $21FC, and end the run with an exit code through $21FD
    #[arg(long)]
    pub port: bool,
    /// Fail on what works in lenient emulators and breaks on a console
    #[arg(long)]
    pub strict: bool,
    /// Pad input, such as start@120,right@200+90,2:a@0,reset@600,play@700
    #[arg(long, value_name = "SCRIPT")]
    pub input: Option<String>,
    /// Run this Lua script. An error or a failed assertion in it fails the run
    #[arg(long, value_name = "FILE")]
    pub script: Option<PathBuf>,
    /// Let the script use files and start programs. No manifest can ask for this
    #[arg(long, requires = "script")]
    #[serde(skip)]
    pub trust_script: bool,
    /// Replay a movie or a BizHawk .bk2, to its end unless --frames is given. A desync fails the run
    #[arg(long, value_name = "FILE", conflicts_with_all = ["input", "load_state", "seed", "seeds", "region", "power_on_ram"])]
    pub movie: Option<PathBuf>,
    /// Start from a state saved by the player or by --save-state
    #[arg(long, value_name = "FILE", conflicts_with_all = ["seed", "seeds", "power_on_ram"])]
    pub load_state: Option<PathBuf>,
    /// The seed of the noise in memory at power-on [default: 0]
    #[arg(long, value_name = "N")]
    pub seed: Option<u64>,
    /// Repeat the test over this many seeds, and stop at the first that fails
    #[arg(long, value_name = "N", value_parser = clap::value_parser!(u32).range(1..))]
    pub seeds: Option<u32>,
    /// The console's region, in place of the cartridge's
    #[arg(long, ignore_case = true)]
    pub region: Option<RegionName>,
    /// What memory holds at power-on
    #[arg(long, value_name = "FILL")]
    pub power_on_ram: Option<PowerOnRam>,
    /// Bring every chip up to date on every cycle. It is slow, and must give the same results
    #[arg(long)]
    pub lockstep: bool,
}

/// How a case ended.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Deserialize, Serialize)]
pub enum Ending {
    /// Every check passed, or there was none.
    Passed,
    /// A check failed.
    Failed,
    /// The frames ran out before `until` held.
    OutOfTime,
}

/// What a case found.
#[derive(Clone, Debug, Deserialize, Serialize)]
pub struct Outcome {
    /// How it ended.
    pub ending: Ending,
    /// What went wrong, and where the console then was.
    pub report: String,
    /// What the ROM printed.
    pub text: String,
    /// The pictures of a failed picture check.
    pub pictures: pictures::Evidence,
}

/// A case's conditions, ready to check.
pub(crate) struct Checks {
    pub symbols: Symbols,
    pub until: Option<Condition>,
    pub expect: Vec<Condition>,
}

impl Checks {
    pub fn all(&self) -> impl Iterator<Item = &Condition> {
        self.until.iter().chain(&self.expect)
    }
}

impl Case {
    /// Whether it checks anything, leaving aside the hashes of its movie.
    pub fn has_check(&self) -> bool {
        self.until.is_some() || !self.expect.is_empty() || self.port || self.strict || self.script.is_some()
    }

    /// Refuses the combinations that `run`'s options do, in which a key would be ignored.
    pub(crate) fn check_keys(&self) -> anyhow::Result<()> {
        let seeded = self.seed.is_some() || self.seeds.is_some() || self.power_on_ram.is_some();
        let set_up = seeded || self.input.is_some() || self.load_state.is_some() || self.region.is_some();
        anyhow::ensure!(!(self.movie.is_some() && set_up), "a movie has its own input, state, seed and region");
        anyhow::ensure!(!(self.load_state.is_some() && seeded), "a loaded state has its own memory, and takes no seed");
        anyhow::ensure!(self.seeds != Some(0), "seeds must be 1 or more");
        Ok(())
    }

    /// `folder` is where the conditions' files are.
    pub(crate) fn checks(&self, folder: &std::path::Path) -> anyhow::Result<Checks> {
        let symbols = self.symbols.as_deref().map(files::symbols).transpose()?.unwrap_or_default();
        let parse = |text: &String| Condition::parse(text, &symbols, folder);
        // With nothing else to go by, a ROM that has the port must exit through it: a hang is no pass.
        let implied = (self.port && self.expect.is_empty()).then(|| "exit".to_owned());
        let until = self.until.as_ref().or(implied.as_ref()).map(parse).transpose()?;
        let (mut expect, mut goldens) = (Vec::new(), 0);
        for text in &self.expect {
            let condition = parse(text)?;
            goldens += usize::from(condition.golden().is_some());
            anyhow::ensure!(goldens <= MOST_GOLDENS, "it names more than the limit of {MOST_GOLDENS} golden files");
            expect.push(condition);
        }
        let checks = Checks { symbols, until, expect };
        anyhow::ensure!(
            checks.until.as_ref().is_none_or(Condition::is_momentary),
            "until takes no condition on a whole run"
        );
        let awaited = checks.until.as_ref().and_then(Condition::golden);
        anyhow::ensure!(
            awaited.is_none_or(std::path::Path::exists),
            "until's picture must exist; run --screenshot makes one"
        );
        anyhow::ensure!(self.port || !checks.all().any(Condition::needs_port), "text and exit need the port to be on");
        Ok(checks)
    }

    pub(crate) fn config(&self, seed: u64) -> Config {
        Config {
            region: self.region.map(|region| match region {
                RegionName::Ntsc => Region::Ntsc,
                RegionName::Pal => Region::Pal,
            }),
            power_on_ram: self.power_on_ram.map(|fill| match fill {
                PowerOnRam::Pattern => Fill::Pattern(seed),
                PowerOnRam::Zeros => Fill::Zeros,
                PowerOnRam::Ones => Fill::Ones,
            }),
            seed,
            ..Config::default()
        }
    }
}

impl Checks {
    /// The verdict at the end of a run, in which `until` was `reached` or not.
    pub fn judge(&self, view: &condition::View<'_>, reached: bool, bless: bool) -> anyhow::Result<Outcome> {
        let mut outcome = Outcome {
            ending: Ending::Passed,
            report: String::new(),
            text: view.text.into(),
            pictures: Default::default(),
        };
        let missed = self.until.as_ref().filter(|_| !reached);
        // Goldens are not taken from a run that fails in any other way.
        let sound =
            || self.expect.iter().all(|condition| condition.golden().is_some() || condition.mismatch(view).is_none());
        let bless = bless && missed.is_none() && sound();
        for condition in missed.map_or(&self.expect[..], std::slice::from_ref) {
            let Some(mismatch) = condition.mismatch(view) else { continue };
            if bless && condition.bless(view.recording)? {
                continue;
            }
            outcome.ending = if missed.is_some() { Ending::OutOfTime } else { Ending::Failed };
            outcome.report += &format!("{}{mismatch}\n", if missed.is_some() { "the run ended first:\n" } else { "" });
            if let Some(pictures) = condition.evidence(view.recording)? {
                outcome.pictures = pictures;
            }
        }
        Ok(outcome)
    }
}
