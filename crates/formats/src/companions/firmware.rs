//! Finds firmware by its contents, whatever its files are called.

use std::fmt;
use std::path::PathBuf;

use sha2::{Digest, Sha256};
use supercycle::Firmware;

use crate::limits;

/// The usual name and the published SHA-256 of each chip's program followed by its data, little-endian.
const KNOWN: [(Firmware, &str, &str); 8] = [
    (Firmware::Dsp1, "dsp1", "91e87d11e1c30d172556bed2211cce2efa94ba595f58c5d264809ef4d363a97b"),
    (Firmware::Dsp1b, "dsp1b", "d789cb3c36b05c0b23b6c6f23be7aa37c6e78b6ee9ceac8d2d2aa9d8c4d35fa9"),
    (Firmware::Dsp2, "dsp2", "03ef4ef26c9f701346708cb5d07847b5203cf1b0818bf2930acd34510ffdd717"),
    (Firmware::Dsp3, "dsp3", "0971b08f396c32e61989d1067dddf8e4b14649d548b2188f7c541b03d7c69e4e"),
    (Firmware::Dsp4, "dsp4", "752d03b2d74441e430b7f713001fa241f8bbcfc1a0d890ed4143f174dbe031da"),
    (Firmware::St010, "st010", "fa9bced838fedea11c6f6ace33d1878024bdd0d02cc9485899d0bdd4015ec24c"),
    (Firmware::St011, "st011", "8b2b3f3f3e6e29f4d21d8bc736b400bc988b7d2214ebee15643f01c1fee2f364"),
    (Firmware::St018, "st018", "6df209ab5d2524d1839c038be400ae5eb20dafc14a3771a3239cd9e8acd53806"),
];

/// Firmware that was found.
#[derive(Debug)]
pub struct Dump {
    /// Which it is. One DSP-1 revision serves for the other.
    pub kind: Firmware,
    /// Its file, or that of its program.
    pub path: PathBuf,
    /// As `Rom::with_firmware` takes it.
    pub bytes: Vec<u8>,
}

/// Firmware that was not found.
#[derive(Debug, thiserror::Error)]
pub struct Missing {
    /// Which it is.
    pub kind: Firmware,
    /// Where it was looked for.
    pub folders: Vec<PathBuf>,
    /// Files that have its name, and are something else or cannot be read.
    pub rejected: Vec<PathBuf>,
}

impl fmt::Display for Missing {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        let list =
            |paths: &[PathBuf]| paths.iter().map(|path| path.display().to_string()).collect::<Vec<_>>().join(", ");
        let (kind, name) = (self.kind, usual_name(self.kind));
        match kind {
            Firmware::SufamiTurbo => write!(formatter, "the {kind} firmware, {name}.bin, is missing")?,
            _ => write!(
                formatter,
                "the {kind} firmware, {name}.rom (or {name}.program.rom and {name}.data.rom), is missing"
            )?,
        }
        if !self.folders.is_empty() {
            write!(formatter, ". Looked in: {}", list(&self.folders))?;
        }
        if !self.rejected.is_empty() {
            write!(formatter, ". Not a whole, good dump: {}", list(&self.rejected))?;
        }
        Ok(())
    }
}

fn usual_name(kind: Firmware) -> &'static str {
    KNOWN.iter().find(|known| known.0 == kind).map_or("STBIOS", |known| known.1)
}

/// Which firmware a whole, little-endian dump is.
pub fn identify(dump: &[u8]) -> Option<Firmware> {
    if Firmware::SufamiTurbo.recognises(dump) {
        return Some(Firmware::SufamiTurbo);
    }
    let hash = format!("{:x}", Sha256::digest(dump));
    KNOWN.iter().find(|known| known.2 == hash).map(|known| known.0)
}

/// Searches the files in `folders` for a dump that `identify` takes for `kind`, whole or as a program and its data.
pub fn find(
    kind: Firmware,
    folders: &[PathBuf],
    identify: impl Fn(&[u8]) -> Option<Firmware>,
) -> Result<Dump, Missing> {
    let name = usual_name(kind).to_lowercase() + ".";
    let is_named =
        |path: &PathBuf| path.file_name().is_some_and(|file| file.to_string_lossy().to_lowercase().starts_with(&name));
    let (mut paths, others): (Vec<_>, Vec<_>) =
        folders.iter().flat_map(|folder| super::entries(folder)).partition(is_named);
    let rejected = paths.clone();
    paths.extend(others);
    // Saves have the sizes of a DSP's firmware and of its data, and a folder may hold thousands.
    paths.retain(|path| path.extension().is_none_or(|extension| !extension.eq_ignore_ascii_case("srm")));
    let size = |path: &PathBuf| path.metadata().ok().filter(|file| file.is_file())?.len().try_into().ok();
    let files: Vec<(&PathBuf, usize)> = paths.iter().filter_map(|path| Some((path, size(path)?))).collect();
    let read = |&(path, size): &(&PathBuf, usize)| Some((path.clone(), limits::read_file(path, size).ok()?));

    let whole = files.iter().filter(|file| kind.fits(file.1)).filter_map(read);
    let parts =
        |size: usize| files.iter().filter(move |file| file.1 == size).take(limits::FIRMWARE_PARTS).filter_map(read);
    let joined = parts(kind.sizes().0).flat_map(|(path, program)| {
        parts(kind.sizes().1).map(move |(_, data)| (path.clone(), [&program[..], &data].concat()))
    });
    let mut other_revision = None;
    for (path, dump) in whole.chain(joined) {
        let Some(bytes) = kind.normalise(&dump) else { continue };
        match identify(&bytes) {
            Some(found) if found == kind => return Ok(Dump { kind, path, bytes }),
            Some(found) if found.has_stand_in() && kind.has_stand_in() => {
                other_revision = Some(Dump { kind: found, path, bytes })
            }
            _ => {}
        }
    }
    other_revision.ok_or_else(|| Missing { kind, folders: folders.to_vec(), rejected })
}
