//! `fetch`: gets the outside ROMs that manifests name, by their git blob ids.

use std::collections::BTreeMap;
use std::io::Write;
use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};

use anyhow::{Context, Result, ensure};
use supercycle_formats::limits;

use super::suite::Manifests;
use super::{Verdict, printable};
use crate::files;
use crate::suite::manifest::blob_id;

#[derive(clap::Args)]
pub struct Arguments {
    #[command(flatten)]
    manifests: Manifests,
    /// Take the ROMs from these local clones, and download nothing
    #[arg(long = "clone", value_name = "DIR")]
    clones: Vec<PathBuf>,
    /// Where repositories are downloaded from
    #[arg(long, value_name = "URL", default_value = "https://github.com")]
    host: String,
}

fn git() -> Command {
    let mut git = Command::new("git");
    git.env("GIT_TERMINAL_PROMPT", "0").stdin(Stdio::null());
    git
}

/// A blob's bytes, or none if the clone lacks it.
fn read_blob(clone: &Path, blob: &str) -> Result<Vec<u8>> {
    let mut git = git();
    git.arg("-C").arg(clone).args(["cat-file", "blob", blob]).stdout(Stdio::piped()).stderr(Stdio::null());
    let mut child = git.spawn().context("cannot run git")?;
    // Closing the pipe ends git.
    let bytes = limits::read_at_most(child.stdout.take().context("no pipe")?, limits::ROM);
    child.wait()?;
    bytes.with_context(|| format!("cannot fetch the blob {blob}"))
}

/// A clone with no files in it. Git downloads each as it is asked for.
fn download(url: &str, into: &Path) -> Result<()> {
    let output = git().args(["clone", "--quiet", "--bare", "--filter=blob:none", "--"]).arg(url).arg(into).output();
    let output = output.context("cannot run git")?;
    ensure!(output.status.success(), "cannot clone {url}: {}", String::from_utf8_lossy(&output.stderr).trim());
    Ok(())
}

impl Arguments {
    pub fn run(&self, out: &mut impl Write) -> Result<Verdict> {
        let entries = self.manifests.entries()?;
        let mut wanted: BTreeMap<&str, BTreeMap<&Path, &str>> = BTreeMap::new();
        for entry in entries.iter().filter(|entry| entry.check_blob(&entry.case.rom).is_err()) {
            if let Some((repository, blob)) = &entry.blob {
                wanted.entry(repository).or_default().insert(&entry.case.rom, blob);
            }
        }
        let (mut fetched, mut missing) = (0, 0);
        for (repository, roms) in wanted {
            let scratch = tempfile::tempdir()?;
            let mut clones = self.clones.clone();
            if clones.is_empty() {
                match download(&format!("{}/{repository}", self.host), scratch.path()) {
                    Ok(()) => clones.push(scratch.path().into()),
                    Err(error) => writeln!(out, "{}", printable(&format!("{error:#}")))?,
                }
            }
            for (path, blob) in roms {
                let read = |clone: &PathBuf| read_blob(clone, blob);
                match clones.iter().map(read).find(|bytes| bytes.as_ref().map_or(true, |bytes| blob_id(bytes) == blob))
                {
                    Some(bytes) => {
                        files::write_in_new_folder(path, &bytes?)?;
                        fetched += 1;
                    }
                    None => {
                        writeln!(out, "{}", printable(&format!("not found in {repository}: {}", path.display())))?;
                        missing += 1;
                    }
                }
            }
        }
        writeln!(out, "{fetched} fetched, {missing} not found")?;
        Ok(if missing == 0 { Verdict::Passed } else { Verdict::Failed })
    }
}
