//! `suite`: runs the cases of manifests.

use std::io::Write;
use std::num::NonZeroUsize;
use std::path::PathBuf;
use std::sync::atomic::{AtomicUsize, Ordering};
use std::sync::mpsc;

use anyhow::{Context, Result, ensure};
use indicatif::{ProgressBar, ProgressStyle};
use supercycle_formats::limits;

use super::{Verdict, printable};
use crate::case::on_core::Peer;
use crate::files;
use crate::suite::manifest::{self, Entry};
use crate::suite::{self, Options, Status, report};

/// Which manifests, and where their outside ROMs are.
#[derive(clap::Args)]
pub struct Manifests {
    /// Manifests, or folders to search for *.suite.toml
    #[arg(default_value = ".")]
    paths: Vec<PathBuf>,
    /// The folder of outside ROMs, laid out as OWNER/REPOSITORY/PATH
    #[arg(long, value_name = "DIR", default_value = "tests/roms/external")]
    roms: PathBuf,
    /// Take only the cases whose name contains one of these
    #[arg(long, value_name = "TEXT")]
    filter: Vec<String>,
}

impl Manifests {
    pub fn entries(&self) -> Result<Vec<Entry>> {
        let mut entries = manifest::find(&self.paths, &self.roms)?;
        entries.retain(|entry| self.filter.is_empty() || self.filter.iter().any(|text| entry.name.contains(text)));
        ensure!(!entries.is_empty(), "no case's name matches the filter");
        Ok(entries)
    }
}

#[derive(clap::Args)]
pub struct Arguments {
    #[command(flatten)]
    manifests: Manifests,
    /// Run only the Kth of N equal shares of the cases
    #[arg(long, value_name = "K/N", value_parser = parse_shard)]
    shard: Option<(usize, usize)>,
    /// Cases to run at once [default: one for each core]
    #[arg(long, short, value_name = "N")]
    jobs: Option<NonZeroUsize>,
    /// A case that cannot be run, as its ROM is missing, fails
    #[arg(long)]
    no_skips: bool,
    /// Rewrite the golden pictures and frame hashes that differ
    #[arg(long, conflicts_with = "core")]
    bless: bool,
    /// Run every case in lock step
    #[arg(long)]
    lockstep: bool,
    /// Run on this libretro core. It is native code, so give only one that you trust
    #[arg(long, value_name = "FILE")]
    core: Option<PathBuf>,
    /// An option for that core
    #[arg(long, value_name = "KEY=VALUE", requires = "core", value_parser = super::parse_option)]
    set: Vec<(String, String)>,
    /// Show what has changed since this JSON report
    #[arg(long, value_name = "FILE")]
    baseline: Option<PathBuf>,
    /// Write a JUnit report
    #[arg(long, value_name = "FILE")]
    junit: Option<PathBuf>,
    /// Write a JSON report
    #[arg(long, value_name = "FILE")]
    json: Option<PathBuf>,
    /// Write a web page, with the pictures of failed cases
    #[arg(long, value_name = "FILE")]
    html: Option<PathBuf>,
}

fn parse_shard(text: &str) -> Result<(usize, usize)> {
    let numbers = text.split_once('/').and_then(|(share, count)| Some((share.parse().ok()?, count.parse().ok()?)));
    numbers.filter(|&(share, count)| (1..=count).contains(&share)).context("expected K/N, with K from 1 to N")
}

impl Arguments {
    pub fn run(&self, out: &mut impl Write) -> Result<Verdict> {
        let (share, shares) = self.shard.unwrap_or((1, 1));
        let entries: Vec<_> = self.manifests.entries()?.into_iter().skip(share - 1).step_by(shares).collect();
        let read_baseline = |path: &PathBuf| {
            report::read_json(&files::text(path, limits::MOVIE)?)
                .with_context(|| format!("cannot read {}", path.display()))
        };
        let baseline = self.baseline.as_ref().map(read_baseline).transpose()?;
        ensure!(self.core.as_ref().is_none_or(|core| core.is_file()), "there is no such core");
        for report in [&self.junit, &self.json, &self.html].into_iter().flatten() {
            let is_manifest = report.extension().is_some_and(|kind| kind.eq_ignore_ascii_case("toml"));
            ensure!(!is_manifest, "{} is named like a manifest, and a report would overwrite it", report.display());
        }
        let verdicts = self.judge_all(&entries, out)?;

        if let Some(baseline) = baseline {
            let changes = report::changes(baseline, &verdicts);
            writeln!(out, "changes since the baseline: {}", if changes.is_empty() { "none" } else { "" })?;
            changes.iter().try_for_each(|line| writeln!(out, "  {}", printable(line)))?;
        }
        self.junit.iter().try_for_each(|path| files::write_in_new_folder(path, &report::junit(&verdicts)?))?;
        self.json.iter().try_for_each(|path| files::write_in_new_folder(path, &report::json(&verdicts)?))?;
        self.html.iter().try_for_each(|path| files::write_in_new_folder(path, &report::html(&verdicts)))?;
        writeln!(out, "{}", report::summary(&verdicts))?;
        Ok(if verdicts.iter().any(|verdict| verdict.status.is_bad()) { Verdict::Failed } else { Verdict::Passed })
    }

    /// Prints each case that does not pass as it ends, and returns the verdicts in the manifests' order.
    fn judge_all(&self, entries: &[Entry], out: &mut impl Write) -> Result<Vec<suite::Verdict>> {
        let peer = self.core.clone().map(|path| Peer { path, options: self.set.clone() });
        let options = Options { peer, bless: self.bless, no_skips: self.no_skips, lockstep: self.lockstep };
        let jobs = self.jobs.or(std::thread::available_parallelism().ok()).map_or(1, usize::from).min(entries.len());
        let style = ProgressStyle::with_template("{wide_bar} {pos}/{len}, {eta} left")?;
        let progress = ProgressBar::new(entries.len() as u64).with_style(style);
        let (next, (sender, ended)) = (AtomicUsize::new(0), mpsc::channel());
        let mut verdicts = Vec::with_capacity(entries.len());
        std::thread::scope(|scope| {
            for sender in vec![sender; jobs] {
                let indices = std::iter::repeat_with(|| next.fetch_add(1, Ordering::Relaxed));
                let mut results = indices.map_while(|index| Some((index, suite::judge(entries.get(index)?, &options))));
                scope.spawn(move || results.try_for_each(|result| sender.send(result).ok()));
            }
            for (index, mut verdict) in ended {
                if verdict.status != Status::Passed {
                    let lines = printable(&format!("{}: {}\n{}", verdict.status.name(), verdict.name, verdict.message));
                    progress.suspend(|| writeln!(out, "{}", lines.replace('\n', "\n  ")))?;
                }
                if self.html.is_none() {
                    verdict.pictures = Default::default();
                }
                progress.inc(1);
                verdicts.push((index, verdict));
            }
            std::io::Result::Ok(())
        })?;
        progress.finish_and_clear();
        verdicts.sort_unstable_by_key(|(index, _)| *index);
        Ok(verdicts.into_iter().map(|(_, verdict)| verdict).collect())
    }
}
