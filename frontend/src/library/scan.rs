//! Lists the games in the user's folders, on a thread of its own.

use std::collections::HashSet;
use std::fs;
use std::path::{Path, PathBuf};
use std::sync::mpsc;

use supercycle::Rom;
use supercycle_formats::limits;

use crate::disk;
use crate::game::{ARCHIVE_EXTENSIONS, Location, ROM_EXTENSIONS, has_extension};
use crate::notices::Notices;

const DEEPEST: usize = 8;
const MOST_GAMES: usize = 100_000;
const BATCH: usize = 1000;

#[derive(Clone)]
pub struct Entry {
    pub location: Location,
    pub name: String,
    lower_name: String,
}

impl Entry {
    pub fn new(location: Location) -> Self {
        let name = location.name();
        Self { lower_name: name.to_lowercase(), name, location }
    }

    /// Whether the name has each of the words, which are in lower case.
    pub fn matches(&self, words: &str) -> bool {
        words.split_whitespace().all(|word| self.lower_name.contains(word))
    }
}

#[derive(Default)]
pub struct Scan {
    /// Sorted by name.
    pub entries: Vec<Entry>,
    batches: Option<mpsc::Receiver<Vec<Entry>>>,
}

impl Scan {
    pub fn start(folders: Vec<PathBuf>, notices: Notices) -> Self {
        let (sender, batches) = mpsc::channel();
        std::thread::spawn(move || {
            let mut walk = Walk {
                sender,
                notices: notices.clone(),
                batch: Vec::new(),
                doubtful: Vec::new(),
                visited: HashSet::new(),
                found: 0,
            };
            walk.all(&folders);
            drop(walk);
            notices.wake_ui();
        });
        Self { entries: Vec::new(), batches: Some(batches) }
    }

    pub fn is_running(&self) -> bool {
        self.batches.is_some()
    }

    /// Takes in what has been found, and says whether there was anything.
    pub fn update(&mut self) -> bool {
        let before = self.entries.len();
        while let Some(batches) = &self.batches {
            match batches.try_recv() {
                Ok(batch) => self.entries.extend(batch),
                Err(mpsc::TryRecvError::Empty) => break,
                Err(mpsc::TryRecvError::Disconnected) => self.batches = None,
            }
        }
        let has_grown = self.entries.len() > before;
        if has_grown {
            self.entries.sort_by(|a, b| a.lower_name.cmp(&b.lower_name));
        }
        has_grown
    }
}

struct Walk {
    sender: mpsc::Sender<Vec<Entry>>,
    notices: Notices,
    batch: Vec<Entry>,
    /// Files with other extensions, which have to be opened to tell. They come last.
    doubtful: Vec<PathBuf>,
    visited: HashSet<PathBuf>,
    found: usize,
}

/// Its functions return nothing once the walk is to stop.
impl Walk {
    fn all(&mut self, folders: &[PathBuf]) -> Option<()> {
        folders.iter().try_for_each(|folder| self.folder(folder, 0))?;
        self.send()?;
        for path in std::mem::take(&mut self.doubtful) {
            if disk::read(&path, limits::ROM).is_ok_and(|bytes| Rom::parse(&bytes).is_ok()) {
                self.add(path)?;
            }
            // Even with nothing to send, this tells whether anyone still listens.
            self.send()?;
        }
        Some(())
    }

    fn folder(&mut self, folder: &Path, depth: usize) -> Option<()> {
        // Links may lead in circles, and one folder may lie in another.
        if depth > DEEPEST || folder.canonicalize().is_ok_and(|real| !self.visited.insert(real)) {
            return Some(());
        }
        let listing = fs::read_dir(folder).inspect_err(|error| {
            if depth == 0 {
                self.notices.warn(format!("{} cannot be listed: {error}", folder.display()));
            }
        });
        for file in listing.into_iter().flatten().flatten() {
            let path = file.path();
            let Ok(about) = fs::metadata(&path) else { continue };
            if file.file_name().as_encoded_bytes().starts_with(b".") || file.file_name() == "__MACOSX" {
                continue;
            } else if about.is_dir() {
                self.folder(&path, depth + 1)?;
            } else if about.is_file()
                && (has_extension(&path, ROM_EXTENSIONS) || has_extension(&path, ARCHIVE_EXTENSIONS))
            {
                self.add(path)?;
            } else if (0x8000..=limits::ROM as u64).contains(&about.len())
                && about.len() % 512 == 0
                && self.doubtful.len() < MOST_GAMES
                && !has_extension(&path, &["srm", "bak"])
            {
                self.doubtful.push(path);
            }
        }
        Some(())
    }

    fn add(&mut self, path: PathBuf) -> Option<()> {
        if self.found == MOST_GAMES {
            self.notices.warn(format!("The library stops at {MOST_GAMES} games"));
            return self.send().and(None);
        }
        self.found += 1;
        self.batch.push(Entry::new(Location::of(path)));
        if self.batch.len() == BATCH { self.send() } else { Some(()) }
    }

    fn send(&mut self) -> Option<()> {
        let has_news = !self.batch.is_empty();
        self.sender.send(std::mem::take(&mut self.batch)).ok()?;
        if has_news {
            self.notices.wake_ui();
        }
        Some(())
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::game::BUILT_IN;
    use crate::testing::Home;

    fn scan(home: &Home, folders: &[&str]) -> Scan {
        let mut scan = Scan::start(folders.iter().map(|folder| home.path(folder)).collect(), home.notices.clone());
        while scan.is_running() {
            scan.update();
            std::thread::sleep(std::time::Duration::from_millis(1));
        }
        scan
    }

    #[test]
    fn games_are_found_once_and_litter_is_not() {
        let home = Home::new();
        for name in ["g/b.SFC", "g/deep/A.zip", "g/c.bin", "g/._b.sfc", "g/b.srm"] {
            home.file(name, BUILT_IN);
        }
        home.file("g/manual.pdf", &[b'%'; 0x8000]);
        let names: Vec<_> = scan(&home, &["g", "g/deep", "gone"]).entries.into_iter().map(|entry| entry.name).collect();
        assert_eq!(names, ["A", "b", "c"]);
        assert!(home.heard("gone cannot be listed"));
    }

    #[test]
    #[ignore = "a measurement"]
    fn measure_three_thousand_files() {
        let home = Home::new();
        (0..3000).for_each(|i| _ = home.file(&format!("g/{}/Game {} (USA).sfc", i % 26, i * 7919 % 3000), BUILT_IN));
        let start = std::time::Instant::now();
        assert_eq!(scan(&home, &["g"]).entries.len(), 3000);
        println!("3000 files listed in {:?}", start.elapsed());
    }
}
