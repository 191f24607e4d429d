//! An MSU-1 pack on disk: `NAME.msu`, and `NAME-1.pcm` and so on.

use std::collections::BTreeMap;
use std::ffi::OsStr;
use std::fs::File;
use std::io::{self, Read, Seek, SeekFrom};
use std::path::{Path, PathBuf};

use supercycle::{Pack, PackFile};

pub struct Files {
    pub data: PathBuf,
    pub tracks: BTreeMap<u16, PathBuf>,
}

impl Files {
    /// Packs are made on systems that ignore case, so this does too.
    pub fn find(folder: &Path, name: &OsStr) -> Option<Self> {
        let name = name.to_string_lossy().to_lowercase();
        let (mut data, mut tracks) = (None, BTreeMap::new());
        for path in super::entries(folder) {
            let file = path.file_name()?.to_string_lossy().to_lowercase();
            let Some(rest) = file.strip_prefix(&name).filter(|_| path.is_file()) else { continue };
            if rest == ".msu" {
                data = Some(path);
            } else if let Some(number) = rest.strip_prefix('-').and_then(|rest| rest.strip_suffix(".pcm")?.parse().ok())
            {
                tracks.insert(number, path);
            }
        }
        Some(Self { data: data?, tracks })
    }
}

impl Pack for Files {
    fn read(&self, file: PackFile, offset: u64, mut buffer: &mut [u8]) -> usize {
        let path = match file {
            PackFile::Data => Some(&self.data),
            PackFile::Track(number) => self.tracks.get(&number),
        };
        let mut copy = |path: &PathBuf| {
            let mut file = File::open(path)?;
            file.seek(SeekFrom::Start(offset))?;
            io::copy(&mut file.take(buffer.len() as u64), &mut buffer)
        };
        path.and_then(|path| copy(path).ok()).map_or(0, |count| count as usize)
    }
}
