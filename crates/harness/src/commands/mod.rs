//! The subcommands, a module each.

mod battery;
mod bench;
mod dap;
mod fetch;
mod info;
mod oracles;
mod run;
mod suite;
mod vectors;

use std::io::Write;

/// What a command found. Bad usage and bad files are errors instead.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Verdict {
    /// Every check passed, or there was none.
    Passed,
    /// A check failed.
    Failed,
    /// The frames ran out before the condition to stop held.
    OutOfTime,
}

fn parse_option(text: &str) -> anyhow::Result<(String, String)> {
    text.split_once('=')
        .map(|(key, value)| (key.into(), value.into()))
        .ok_or_else(|| anyhow::anyhow!("expected KEY=VALUE"))
}

/// Text from a ROM or a manifest, with nothing left in it that a terminal would obey.
fn printable(text: &str) -> String {
    text.replace(|c: char| c.is_control() && !matches!(c, '\n' | '\t'), "\u{FFFD}")
}

/// A subcommand with its arguments.
#[derive(clap::Subcommand)]
pub enum Command {
    /// Run a ROM and check it, or play an .spc file
    Run(Box<run::Arguments>),
    /// Show a ROM's header, board and hashes
    Info(info::Arguments),
    /// Run the cases of TOML manifests, in parallel
    Suite(suite::Arguments),
    /// Download the outside ROMs that manifests name
    Fetch(fetch::Arguments),
    /// Run the accuracy battery, which is built in
    Battery(battery::Arguments),
    /// Check either CPU against SingleStepTests files, cycle by cycle
    Vectors(vectors::Arguments),
    /// Write seeded SingleStepTests files from Supercycle's own CPUs
    Oracles(oracles::Arguments),
    /// Time ROMs, alone or beside a libretro core
    Bench(bench::Arguments),
    /// Serve the Debug Adapter Protocol on standard input and output, for an editor
    Dap,
    /// Print a shell's completions
    Completions {
        /// The shell
        shell: clap_complete::Shell,
    },
    /// What `suite --core` starts for each case
    #[command(name = crate::case::on_core::CHILD_COMMAND, hide = true)]
    Child {
        /// The order, and then the answer
        file: std::path::PathBuf,
    },
}

impl Command {
    /// Runs the command, which reports to `out`.
    pub fn run(&self, out: &mut impl Write) -> anyhow::Result<Verdict> {
        match self {
            Self::Run(arguments) => arguments.run(out),
            Self::Info(arguments) => arguments.run(out),
            Self::Suite(arguments) => arguments.run(out),
            Self::Fetch(arguments) => arguments.run(out),
            Self::Child { file } => crate::case::on_core::serve(file).map(|()| Verdict::Passed),
            Self::Battery(arguments) => arguments.run(out),
            Self::Vectors(arguments) => arguments.run(out),
            Self::Oracles(arguments) => arguments.run(out),
            Self::Bench(arguments) => arguments.run(out),
            Self::Completions { shell } => {
                let mut program =
                    <Self as clap::Subcommand>::augment_subcommands(clap::Command::new("supercycle-test"));
                clap_complete::generate(*shell, &mut program, "supercycle-test", out);
                Ok(Verdict::Passed)
            }
            Self::Dap => dap::run(out),
        }
    }
}
