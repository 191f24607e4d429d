//! `vectors`: runs a folder of SingleStepTests files.

use std::io::Write;
use std::path::PathBuf;

use anyhow::{Context, Result};

use super::Verdict;
use crate::vectors::{self, Outcome};

#[derive(clap::Args)]
pub struct Arguments {
    /// A folder of .json or .json.gz files, for the 65816, the SPC700 or both
    folder: PathBuf,
}

impl Arguments {
    pub fn run(&self, out: &mut impl Write) -> Result<Verdict> {
        let entries =
            std::fs::read_dir(&self.folder).and_then(|entries| entries.map(|entry| Ok(entry?.path())).collect());
        let mut paths: Vec<PathBuf> = entries.with_context(|| format!("cannot list {}", self.folder.display()))?;
        paths.retain(|path| [".json", ".json.gz"].iter().any(|end| path.to_string_lossy().ends_with(end)));
        paths.sort();

        let (mut passed, mut failed, mut exempt) = (0, 0, 0);
        for path in &paths {
            let outcomes = vectors::check_file(path).with_context(|| format!("cannot run {}", path.display()))?;
            let failed_before = failed;
            for (name, outcome) in outcomes {
                match outcome {
                    Outcome::Passed => passed += 1,
                    Outcome::Exempt(reason) => {
                        exempt += 1;
                        writeln!(out, "exempt {name:?}: {reason}")?;
                    }
                    Outcome::Failed(difference) => {
                        if failed == failed_before {
                            writeln!(out, "FAILED {name:?} in {}: {difference}", path.display())?;
                        }
                        failed += 1;
                    }
                }
            }
        }
        if passed + failed == 0 {
            writeln!(out, "no cases in {}", self.folder.display())?;
            return Ok(Verdict::Failed);
        }
        writeln!(out, "{passed} passed, {failed} failed, {exempt} exempt")?;
        Ok(if failed == 0 { Verdict::Passed } else { Verdict::Failed })
    }
}
