//! `bench`: processor time per frame, alone or beside a libretro core in alternating rounds.

use std::hint::black_box;
use std::io::Write;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, ensure};
use cpu_time::ProcessTime;
use serde::{Deserialize, Serialize};
use supercycle::{Config, Console, Output, Rom};

use super::Verdict;
use crate::files;
use crate::libretro::Core;
use crate::script::{Input, Script};

const LIST_LIMIT: usize = 16 << 20;

#[derive(clap::Args)]
pub struct Arguments {
    /// The ROMs to time
    #[arg(required_unless_present = "list")]
    roms: Vec<PathBuf>,
    /// A tab-separated list, whose first line names its columns: path, and optionally frames and input.
    /// Paths are relative to the list
    #[arg(long, value_name = "FILE")]
    list: Option<PathBuf>,
    /// Frames in each round, where the list does not say
    #[arg(long, value_name = "N", default_value_t = 1800, value_parser = clap::value_parser!(u32).range(1..))]
    frames: u32,
    /// Pad input as for `run`, where the list does not say
    #[arg(long, value_name = "SCRIPT")]
    input: Option<Script>,
    /// Times to run each ROM from power-on
    #[arg(long, value_name = "N", default_value_t = 5, value_parser = clap::value_parser!(u32).range(1..))]
    rounds: u32,
    /// A libretro core to time as well. It is native code, so give only one that you trust
    #[arg(long, value_name = "FILE")]
    core: Option<PathBuf>,
    /// An option for that core
    #[arg(long, value_name = "KEY=VALUE", requires = "core", value_parser = super::parse_option)]
    set: Vec<(String, String)>,
    /// Time frames that nobody sees or hears, as in run-ahead
    #[arg(long, conflicts_with = "core")]
    unseen: bool,
    /// Print JSON in place of the table
    #[arg(long)]
    json: bool,
}

struct Workload {
    path: PathBuf,
    frames: u32,
    script: Script,
}

/// Microseconds a frame, over the rounds.
#[derive(Serialize)]
struct Timing {
    median_us: f64,
    min_us: f64,
    max_us: f64,
}

impl Timing {
    fn of(mut rounds: Vec<f64>) -> Option<Self> {
        rounds.sort_by(f64::total_cmp);
        let (&min_us, &max_us, count) = (rounds.first()?, rounds.last()?, rounds.len());
        Some(Self { median_us: rounds[(count - 1) / 2].midpoint(rounds[count / 2]), min_us, max_us })
    }

    fn cell(&self) -> String {
        format!("{:.1} ({:.1} to {:.1})", self.median_us, self.min_us, self.max_us)
    }
}

#[derive(Serialize)]
struct Row {
    rom: String,
    frames: u32,
    supercycle: Timing,
    core: Option<Timing>,
    /// How many times as fast Supercycle is.
    ratio: Option<f64>,
}

impl Workload {
    fn time(&self, mut run_frame: impl FnMut(Input)) -> f64 {
        let start = ProcessTime::now();
        (0..self.frames).for_each(|frame| run_frame(self.script.at(frame.into())));
        start.elapsed().as_secs_f64() * 1e6 / f64::from(self.frames)
    }
}

impl Arguments {
    pub fn run(&self, out: &mut impl Write) -> Result<Verdict> {
        let mut workloads: Vec<_> = self.roms.iter().map(|path| self.workload(path.clone(), None, None)).collect();
        if let Some(list) = &self.list {
            workloads.extend(self.read_list(list).with_context(|| format!("cannot read {}", list.display()))?);
        }
        ensure!(!workloads.is_empty(), "the list names no ROM");
        if !self.json {
            let peer =
                if self.core.is_some() { format!("{:>30}{:>7}", "core, µs a frame", "ratio") } else { String::new() };
            writeln!(out, "{:>30}{peer}  ROM", "Supercycle, µs a frame")?;
        }
        let mut rows = Vec::new();
        for workload in &workloads {
            let rom = files::rom(&workload.path)?;
            let row = self.measure(workload, &rom)?;
            if !self.json {
                let peer =
                    row.core.as_ref().zip(row.ratio).map(|(core, ratio)| format!("{:>30}{ratio:>7.2}", core.cell()));
                writeln!(out, "{:>30}{}  {}", row.supercycle.cell(), peer.unwrap_or_default(), row.rom)?;
            }
            rows.push(row);
        }
        let ratios = rows.iter().filter_map(|row| row.ratio);
        let worst = ratios.clone().reduce(f64::min);
        let mean = worst.map(|_| (ratios.map(f64::ln).sum::<f64>() / rows.len() as f64).exp());
        if self.json {
            let report = serde_json::json!({ "rounds": self.rounds, "workloads": rows, "mean_ratio": mean, "worst_ratio": worst });
            writeln!(out, "{report:#}")?;
        } else if let Some((mean, worst)) = mean.zip(worst) {
            writeln!(out, "geometric mean {mean:.2}, worst {worst:.2}")?;
        }
        Ok(Verdict::Passed)
    }

    fn workload(&self, path: PathBuf, frames: Option<u32>, script: Option<Script>) -> Workload {
        let script = script.or_else(|| self.input.clone()).unwrap_or_default();
        Workload { path, frames: frames.unwrap_or(self.frames), script }
    }

    fn read_list(&self, list: &Path) -> Result<Vec<Workload>> {
        #[derive(Deserialize)]
        struct Line {
            path: PathBuf,
            frames: Option<std::num::NonZeroU32>,
            input: Option<String>,
        }

        let bytes = supercycle_formats::limits::read_file(list, LIST_LIMIT)?;
        let (text, folder) = (supercycle_formats::text(&bytes), list.parent().unwrap_or(list));
        let reader = csv::ReaderBuilder::new().delimiter(b'\t').flexible(true).from_reader(text.as_bytes());
        let workload = |Line { path, frames, input }| {
            Ok(self.workload(folder.join(path), frames.map(u32::from), input.map(|input| input.parse()).transpose()?))
        };
        reader.into_deserialize().map(|line| workload(line?)).collect()
    }

    fn measure(&self, workload: &Workload, rom: &Rom) -> Result<Row> {
        let (mut ours, mut theirs) = (Vec::new(), Vec::new());
        for _ in 0..self.rounds {
            let mut console = Console::new(rom.clone(), Config::default());
            console.set_output(if self.unseen { Output::NONE } else { Output::ALL });
            ours.push(workload.time(|input| {
                input.apply(&mut console);
                console.run_frame();
                black_box((console.frame(), console.samples()));
            }));
            if let Some(path) = &self.core {
                let mut core = Core::open(path, &self.set, rom.bytes())?;
                theirs.push(workload.time(|input| core.run_frame(input)));
                let unread = core.unread_options();
                ensure!(unread.is_empty(), "the core never read the option {}", unread.join(", "));
                let pictures = core.delivered().pictures;
                if pictures < workload.frames.into() {
                    eprintln!("warning: the core drew {pictures} of {} frames", workload.frames);
                }
            }
        }
        let (supercycle, core) = (Timing::of(ours).context("no round ran")?, Timing::of(theirs));
        let ratio = core.as_ref().map(|core| core.median_us / supercycle.median_us);
        Ok(Row { rom: workload.path.display().to_string(), frames: workload.frames, supercycle, core, ratio })
    }
}
