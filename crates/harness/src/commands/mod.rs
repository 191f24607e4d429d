//! The subcommands, a module each.

mod bench;
mod oracles;
mod run;
mod vectors;

use std::io::Write;

/// What a command found. Bad usage and bad files are errors instead.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Verdict {
    /// Every check passed, or there was none.
    Passed,
    /// A check failed.
    Failed,
}

/// A subcommand with its arguments.
#[derive(clap::Subcommand)]
pub enum Command {
    /// Run a ROM, or play an .spc file, for a number of frames
    Run(run::Arguments),
    /// Check either CPU against SingleStepTests files, cycle by cycle
    Vectors(vectors::Arguments),
    /// Write seeded SingleStepTests files from Supercycle's own CPUs
    Oracles(oracles::Arguments),
    /// Time ROMs, alone or beside a libretro core
    Bench(bench::Arguments),
}

impl Command {
    /// Runs the command, which reports to `out`.
    pub fn run(&self, out: &mut impl Write) -> anyhow::Result<Verdict> {
        match self {
            Self::Run(arguments) => arguments.run(out),
            Self::Vectors(arguments) => arguments.run(out),
            Self::Oracles(arguments) => arguments.run(out),
            Self::Bench(arguments) => arguments.run(out),
        }
    }
}
