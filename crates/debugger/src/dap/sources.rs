//! Finds the files that a debug file names. It records them relative to a folder that it does not record.

use std::collections::HashMap;
use std::path::{Path, PathBuf};

use serde_json::{Value, json};
use supercycle_formats::limits;

use super::Host;
use crate::Program;

/// Folders that a launch may name.
pub const MAX_ROOTS: usize = 64;
/// Later files are not looked for.
const MAX_FILES: usize = 65_536;
/// How many folders above the debug file are tried, as builds often write to a folder within the project.
const LEVELS_UP: usize = 3;

struct File {
    name: PathBuf,
    found: Option<PathBuf>,
    has_changed: bool,
}

#[derive(Default)]
pub struct Sources {
    files: Vec<File>,
    /// An included file is recorded once for each way that its path was written.
    by_identity: HashMap<PathBuf, Vec<u32>>,
}

impl Sources {
    pub fn find(program: &Program, roots: &[PathBuf], debug_file: &Path, host: &dyn Host) -> Self {
        let above = debug_file.ancestors().skip(1).take(1 + LEVELS_UP);
        let roots: Vec<&Path> = roots.iter().map(PathBuf::as_path).chain(above).collect();
        let mut sources = Self::default();
        for (index, file) in (0..).zip(program.files().iter().take(MAX_FILES)) {
            let name = PathBuf::from(file.name.replace('\\', "/"));
            let roots = if limits::is_on_network(&file.name) { &[] } else { &roots[..] };
            let existing =
                roots.iter().map(|root| root.join(&name)).filter_map(|path| Some((host.identify(&path)?, path)));
            // Of two with the name, the one that has the recorded size.
            let best = existing.min_by_key(|((_, size), _)| *size != file.size);
            let has_changed = best.as_ref().is_some_and(|((_, size), _)| *size != file.size);
            let found = best.map(|((identity, _), path)| {
                sources.by_identity.entry(identity.clone()).or_default().push(index);
                // An editor knows a file by the path that it was given, unless that has detours.
                if path.is_absolute() && path.iter().all(|part| part != "..") {
                    path.iter().collect()
                } else {
                    identity
                }
            });
            sources.files.push(File { name, found, has_changed });
        }
        sources
    }

    /// The records of a file that the editor has open. One that was not found is recognised by how its path ends.
    pub fn adopt(&mut self, path: &Path, host: &dyn Host) -> Vec<u32> {
        let identity = host.identify(path).map_or(path.into(), |(identity, _)| identity);
        if let Some(known) = self.by_identity.get(&identity) {
            return known.clone();
        }
        let tail = |file: &File| file.name.iter().skip_while(|part| *part == ".." || *part == ".").collect::<PathBuf>();
        let lost = (0..).zip(&mut self.files).filter(|(_, file)| file.found.is_none() && path.ends_with(tail(file)));
        let Some((index, file)) = lost.max_by_key(|(_, file)| tail(file).iter().count()) else { return Vec::new() };
        file.found = Some(path.into());
        self.by_identity.insert(identity, vec![index]);
        vec![index]
    }

    pub fn has_changed(&self, file: u32) -> bool {
        self.files.get(file as usize).is_some_and(|file| file.has_changed)
    }

    /// The protocol's `Source`, if the file was found.
    pub fn describe(&self, file: u32) -> Option<Value> {
        let path = self.files.get(file as usize)?.found.as_ref()?;
        Some(json!({ "name": path.file_name()?.to_string_lossy(), "path": path.to_string_lossy() }))
    }
}
