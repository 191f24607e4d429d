//! The `supercycle-test` program.

use std::process::ExitCode;

use clap::Parser;
use supercycle_harness::commands::{Command, Verdict};

/// Runs SNES ROMs, CPU test vectors and benchmarks, with no display or sound device.
#[derive(Parser)]
#[command(
    name = "supercycle-test",
    version,
    after_help = "Exit codes: 0 passed, 1 a check failed, 2 bad usage or a bad file, 3 the frames ran out before --until held."
)]
struct Arguments {
    #[command(subcommand)]
    command: Command,
}

fn main() -> ExitCode {
    match Arguments::parse().command.run(&mut std::io::stdout()) {
        Ok(Verdict::Passed) => ExitCode::SUCCESS,
        Ok(Verdict::Failed) => ExitCode::from(1),
        Ok(Verdict::OutOfTime) => ExitCode::from(3),
        Err(error) => {
            eprintln!("error: {error:#}");
            ExitCode::from(2)
        }
    }
}
