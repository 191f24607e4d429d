//! `oracles`: freezes what our own CPUs do as SingleStepTests files.

use std::io::Write;
use std::path::PathBuf;

use anyhow::{Context, Result};
use flate2::Compression;
use flate2::write::GzEncoder;

use super::Verdict;
use crate::vectors::{self, Processor, Spc700, Wdc65816};

#[derive(clap::Args)]
pub struct Arguments {
    /// Where to write 65816.json.gz and spc700.json.gz
    folder: PathBuf,
    /// Cases for each opcode in each mode
    #[arg(long, default_value_t = 8, value_parser = clap::value_parser!(u32).range(1..=200))]
    cases: u32,
    /// Fixes every register and byte of memory
    #[arg(long, default_value_t = 0)]
    seed: u64,
}

impl Arguments {
    pub fn run(&self, out: &mut impl Write) -> Result<Verdict> {
        std::fs::create_dir_all(&self.folder).with_context(|| format!("cannot create {}", self.folder.display()))?;
        self.write::<Wdc65816>("65816.json.gz", out)?;
        self.write::<Spc700>("spc700.json.gz", out)?;
        Ok(Verdict::Passed)
    }

    fn write<P: Processor>(&self, name: &str, out: &mut impl Write) -> Result<()> {
        let (path, cases) = (self.folder.join(name), vectors::generate::<P>(self.seed, self.cases));
        let mut encoder = GzEncoder::new(Vec::new(), Compression::best());
        encoder.write_all(&serde_json::to_vec(&cases)?)?;
        crate::files::write(&path, &encoder.finish()?)?;
        Ok(writeln!(out, "{} cases in {}", cases.len(), path.display())?)
    }
}
