//! Suites: the cases of manifests, their verdicts, and reports of them.

pub mod manifest;
pub mod report;

use std::time::Instant;

use anyhow::{Result, ensure};
use serde::{Deserialize, Serialize};
use supercycle::cart::{BOARDS, Tier};

use crate::case::on_console::Trial;
use crate::case::on_core::{self, Peer};
use crate::case::pictures::Evidence;
use crate::case::{Ending, Outcome};
use crate::files;
use manifest::Entry;

/// The verdict on a case.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Deserialize, Serialize)]
#[serde(rename_all = "snake_case")]
pub enum Status {
    /// It passed.
    Passed,
    /// It failed, or is a known failure that now passes.
    Failed,
    /// It could not be run as written.
    Error,
    /// It was not run.
    Skipped,
    /// It failed, as its manifest says that it does.
    KnownFailure,
}

impl Status {
    /// Its name in reports.
    pub fn name(self) -> &'static str {
        match self {
            Self::Passed => "passed",
            Self::Failed => "failed",
            Self::Error => "error",
            Self::Skipped => "skipped",
            Self::KnownFailure => "known failure",
        }
    }

    /// Whether it fails the suite.
    pub fn is_bad(self) -> bool {
        matches!(self, Self::Failed | Self::Error)
    }
}

/// What became of a case.
#[derive(Clone, Debug, Deserialize, Serialize)]
pub struct Verdict {
    /// The manifest's name, a slash, and the case's.
    pub name: String,
    /// The verdict.
    pub status: Status,
    /// Why, unless it passed.
    pub message: String,
    /// What the ROM printed.
    pub text: String,
    /// How long it took.
    pub seconds: f64,
    /// For the HTML report.
    #[serde(skip)]
    pub pictures: Evidence,
}

/// How to run the cases.
#[derive(Default)]
pub struct Options {
    /// The core to run them on, in place of Supercycle.
    pub peer: Option<Peer>,
    /// Rewrite golden files that differ.
    pub bless: bool,
    /// A skip fails.
    pub no_skips: bool,
    /// Run every case in lock step.
    pub lockstep: bool,
}

/// The outcome, or why the case was skipped.
fn attempt(entry: &Entry, options: &Options) -> Result<Result<Outcome, String>> {
    let mut case = entry.case.clone();
    case.lockstep |= options.lockstep;
    ensure!(case.has_check() || case.movie.is_some(), "it has no check");
    if !case.rom.exists() {
        let hint = if entry.blob.is_some() { "; `supercycle-test fetch` gets it" } else { "" };
        return Ok(Err(format!("there is no file {}{hint}", case.rom.display())));
    }
    entry.check_blob(&case.rom)?;
    let rom = files::rom(&case.rom)?;
    if let Some(movie) = case.movie.as_ref().filter(|_| !case.has_check()) {
        ensure!(!files::movie(movie, &rom)?.0.checks.is_empty(), "it has no check, as its movie holds no hashes");
    }
    let board = rom.header().board().name;
    ensure!(
        entry.board.as_ref().is_none_or(|named| named.eq_ignore_ascii_case(board)),
        "the ROM's board is {board}, not the manifest's"
    );
    ensure!(entry.basis.is_none() || rom.tier() != Tier::BestEffort, "a BestEffort board cannot back a scored case");
    // A known failure's goldens show what it should give, and not what it does.
    let bless = options.bless && entry.known_failure.is_none();
    if bless {
        let checks = case.checks(&entry.folder)?;
        let inside = |path: &std::path::Path| manifest::is_file_within(path, &entry.folder);
        let is_golden = |path: &std::path::Path| {
            path.extension().is_some_and(|kind| kind.eq_ignore_ascii_case("png") || kind.eq_ignore_ascii_case("frames"))
        };
        ensure!(
            checks.all().filter_map(|check| check.golden()).all(|path| inside(path) && is_golden(path)),
            "only .png and .frames files within the manifest's folder are blessed"
        );
    }
    match &options.peer {
        Some(peer) => match on_core::obstacle(&case, &entry.folder)? {
            Some(obstacle) => Ok(Err(obstacle.into())),
            None => on_core::run(peer, &case, &entry.folder).map(Ok),
        },
        None => {
            let run = |bless| anyhow::Ok(Trial::new(&case, rom.clone(), &entry.folder, bless)?.run(&mut ())?.0);
            let first = run(bless)?;
            // Goldens come from the first seed, and the others must match them.
            Ok(Ok(if bless && case.seeds.is_some() && first.ending == Ending::Passed { run(false)? } else { first }))
        }
    }
}

/// Runs one case.
pub fn judge(entry: &Entry, options: &Options) -> Verdict {
    let start = Instant::now();
    let (mut text, mut pictures) = Default::default();
    // A known failure is Supercycle's, and says nothing of another core.
    let known = entry.known_failure.as_ref().filter(|_| options.peer.is_none());
    let (status, message) = match attempt(entry, options) {
        Err(error) => (Status::Error, format!("{error:#}")),
        Ok(Err(reason)) => (if options.no_skips { Status::Failed } else { Status::Skipped }, reason),
        Ok(Ok(outcome)) => {
            (text, pictures) = (outcome.text, outcome.pictures);
            match (outcome.ending == Ending::Passed, known) {
                (true, None) => (Status::Passed, String::new()),
                (true, Some(_)) => (Status::Failed, "it passes now: take out its known_failure".into()),
                (false, None) => (Status::Failed, outcome.report.trim_end().into()),
                (false, Some(reason)) => (Status::KnownFailure, reason.clone()),
            }
        }
    };
    Verdict { name: entry.name.clone(), status, message, text, seconds: start.elapsed().as_secs_f64(), pictures }
}

/// The honesty gate: the names of the cases that count towards an accuracy score, though their board is not named or
/// has no outside evidence behind it.
pub fn unfounded_scores(entries: &[Entry]) -> Vec<&str> {
    let founded = |entry: &Entry| {
        let named = |board: &&supercycle::cart::BoardInfo| {
            entry.board.as_ref().is_some_and(|name| name.eq_ignore_ascii_case(board.name))
        };
        BOARDS.iter().find(named).is_some_and(|board| board.tier != Tier::BestEffort)
    };
    entries.iter().filter(|entry| entry.basis.is_some() && !founded(entry)).map(|entry| &*entry.name).collect()
}
