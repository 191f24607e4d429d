//! Bounded reads, atomic writes, and a thread on which slow writes hold nobody up.

use std::fs;
use std::io::{self, Write};
use std::path::Path;
use std::sync::mpsc;

use anyhow::Context;
use atomic_write_file::AtomicWriteFile;
use supercycle_formats::limits;

use crate::notices::Notices;

pub fn read(path: &Path, limit: usize) -> anyhow::Result<Vec<u8>> {
    read_if_there(path, limit)?.with_context(|| format!("{} does not exist", path.display()))
}

pub fn read_if_there(path: &Path, limit: usize) -> anyhow::Result<Option<Vec<u8>>> {
    match limits::read_file(path, limit) {
        Err(error) if matches!(error.kind(), io::ErrorKind::NotFound | io::ErrorKind::NotADirectory) => Ok(None),
        result => result.map(Some).with_context(|| format!("{} cannot be read", path.display())),
    }
}

/// A file that replaces `path` when it is committed. A symbolic link is followed, not replaced.
pub fn begin_write(path: &Path) -> io::Result<AtomicWriteFile> {
    fs::create_dir_all(path.parent().unwrap_or(path))?;
    AtomicWriteFile::open(path.canonicalize().as_deref().unwrap_or(path))
}

/// Leaves either the old file or the whole new one, whenever the program or the power stops.
pub fn write(path: &Path, bytes: &[u8]) -> anyhow::Result<()> {
    let written = begin_write(path).and_then(|mut file| file.write_all(bytes).and_then(|()| file.commit()));
    written.with_context(|| format!("{} cannot be written", path.display()))
}

/// Runs jobs in order, and reports their errors.
#[derive(Clone)]
pub struct Writer {
    jobs: mpsc::Sender<Job>,
}

type Job = Box<dyn FnOnce(&Notices) -> anyhow::Result<()> + Send>;

impl Writer {
    pub fn start(notices: Notices) -> Self {
        let (jobs, queue) = mpsc::channel::<Job>();
        std::thread::spawn(move || queue.into_iter().for_each(|job| _ = notices.report(job(&notices))));
        Self { jobs }
    }

    pub fn queue(&self, job: impl FnOnce(&Notices) -> anyhow::Result<()> + Send + 'static) {
        self.jobs.send(Box::new(job)).expect("the writer runs while it has a handle");
    }

    /// Returns once all that was queued has run.
    pub fn wait(&self) {
        let (done, finished) = mpsc::channel();
        self.queue(move |_| Ok(done.send(())?));
        let _ = finished.recv();
    }
}
