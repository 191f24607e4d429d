//! A home of its own for each test.

use std::path::PathBuf;

use crate::disk::Writer;
use crate::folders::Folders;
use crate::notices::Notices;

pub struct Home {
    folder: tempfile::TempDir,
    pub notices: Notices,
    pub writer: Writer,
}

impl Home {
    pub fn new() -> Self {
        let notices = Notices::default();
        Self { folder: tempfile::tempdir().unwrap(), writer: Writer::start(notices.clone()), notices }
    }

    pub fn folders(&self) -> Folders {
        Folders::all_in(&self.path("home"))
    }

    pub fn path(&self, name: &str) -> PathBuf {
        self.folder.path().join(name)
    }

    pub fn file(&self, name: &str, bytes: &[u8]) -> PathBuf {
        let path = self.path(name);
        std::fs::create_dir_all(path.parent().unwrap()).unwrap();
        std::fs::write(&path, bytes).unwrap();
        path
    }

    pub fn read(&self, name: &str) -> Option<Vec<u8>> {
        self.writer.wait();
        std::fs::read(self.path(name)).ok()
    }

    pub fn heard(&self, words: &str) -> bool {
        self.writer.wait();
        self.notices.all().iter().any(|notice| notice.text.contains(words))
    }
}
