//! What both sides must have in common, because the host cannot send it.

use serde::{Deserialize, Serialize};
use supercycle::{Pack, PackFile};
use supercycle_formats::GameId;
use supercycle_formats::movie::Setup;
use xxhash_rust::xxh3::{Xxh3, xxh3_64};

/// Goes up whenever the messages change.
const PROTOCOL: u32 = 1;
const LONGEST_FACT: usize = 120;
const MOST_FACTS: usize = 16;
const NAMES: [&str; 6] = ["version", "ROM or patch", "board", "region", "firmware", "MSU-1 pack"];

/// A description of each thing that is compared. They are text, and the version is first, so that any two releases can
/// tell each other how they differ.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Facts(pub Vec<String>);

/// Packs are too large to read, so this covers the start of the data and of the first 256 tracks.
fn sample(pack: &dyn Pack) -> u64 {
    let (mut hash, mut buffer) = (Xxh3::new(), vec![0; 1 << 20]);
    let tracks = (0..256).map(|track| (PackFile::Track(track), 8));
    for (file, wanted) in tracks.chain([(PackFile::Data, buffer.len())]) {
        let size = pack.read(file, 0, &mut buffer[..wanted]);
        hash.update(&(size as u32).to_le_bytes());
        hash.update(&buffer[..size]);
    }
    hash.digest()
}

impl Facts {
    /// Describes this program and the cartridge in `setup`.
    pub fn of(setup: &Setup) -> Self {
        let rom = &setup.rom;
        let firmware = match rom.missing_firmware() {
            Some(missing) if missing.has_stand_in() => "the built-in stand-in".into(),
            _ if rom.firmware().is_empty() => "none".into(),
            _ => format!("a dump ({:016x})", xxh3_64(rom.firmware())),
        };
        let title: String = GameId::of(rom).title.chars().filter(|letter| !letter.is_control()).take(21).collect();
        let facts: [String; NAMES.len()] = [
            format!("{} (protocol {PROTOCOL})", env!("CARGO_PKG_VERSION")),
            format!("\"{title}\" ({:032x})", rom.hash()),
            rom.header().mapping.to_string(),
            format!("{:?}", setup.power_on.region).to_uppercase(),
            firmware,
            rom.msu1().map_or("none".into(), |pack| format!("a pack ({:016x})", sample(&**pack))),
        ];
        Self(facts.into())
    }

    pub(crate) fn is_valid(&self) -> bool {
        let is_plain = |fact: &String| fact.len() <= LONGEST_FACT && !fact.contains(char::is_control);
        self.0.len() <= MOST_FACTS && self.0.iter().all(is_plain)
    }

    /// Names the first thing in which a guest differs from the host, which these describe.
    pub(crate) fn difference(&self, guest: &Self) -> Option<String> {
        NAMES.iter().enumerate().find_map(|(index, name)| {
            let [host, guest] = [self, guest].map(|facts| facts.0.get(index).map_or("nothing", String::as_str));
            (host != guest).then(|| format!("the {name} differs: the host has {host}, and the guest has {guest}"))
        })
    }
}
