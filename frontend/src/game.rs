//! From a path to a ROM that is ready to run: archives, patches and the user's overrides.

use std::ffi::OsString;
use std::io::{BufReader, Cursor};
use std::path::{Path, PathBuf};

use anyhow::Context;
use serde::{Deserialize, Serialize};
use supercycle::{Header, Leniency, Region, Rom};
use supercycle_formats::archive::Archive;
use supercycle_formats::companions::{self, Companion};
use supercycle_formats::rom_file::{self, Contents, Image};
use supercycle_formats::{GameId, limits, patch};

use crate::disk;
use crate::folders::{Folders, file_safe};
use crate::settings::Settings;

pub const BUILT_IN: &[u8] = include_bytes!("../../tests/cartridges/game.sfc");

#[derive(Clone, Debug, Default, Deserialize, Eq, Hash, PartialEq, Serialize)]
#[serde(rename_all = "lowercase")]
pub enum Patch {
    /// The one with the ROM's name, if there is one.
    #[default]
    Beside,
    None,
    File(PathBuf),
}

/// Says which game to open.
#[derive(Clone, Debug, Default, Deserialize, Eq, Hash, PartialEq, Serialize)]
#[serde(default)]
pub struct Location {
    /// Empty for the built-in game.
    pub path: PathBuf,
    /// Which ROM, in an archive that holds several.
    pub member: Option<String>,
    pub patch: Patch,
}

impl Location {
    pub fn of(path: PathBuf) -> Self {
        Self { path, ..Self::default() }
    }

    pub fn built_in() -> Self {
        Self::default()
    }

    pub fn is_built_in(&self) -> bool {
        self.path.as_os_str().is_empty()
    }

    /// The name that the game's save and patch share with it.
    fn stem(&self) -> OsString {
        let stem = |path: &Path| path.file_stem().unwrap_or_default().to_owned();
        match &self.member {
            Some(member) => stem(file_safe(member.rsplit(['/', '\\']).next().unwrap_or(member)).as_ref()),
            None if self.is_built_in() => "Supercycle".into(),
            None if has_extension(&self.path, &["gz"]) && has_extension(stem(&self.path).as_ref(), ROM_EXTENSIONS) => {
                stem(stem(&self.path).as_ref())
            }
            None => stem(&self.path),
        }
    }

    pub fn name(&self) -> String {
        match &self.patch {
            Patch::File(patch) => self.patched_stem(patch),
            _ => self.stem(),
        }
        .to_string_lossy()
        .into()
    }

    fn patched_stem(&self, patch: &Path) -> OsString {
        let mut stem = self.stem();
        match patch.file_stem().filter(|&name| name != stem) {
            Some(name) => stem.extend([" + ".as_ref(), name]),
            None => stem.push(" (patched)"),
        }
        stem
    }

    /// The file with this name in the game's folder. An extension in capitals is found too.
    fn sibling(&self, stem: &OsString, extension: &str) -> PathBuf {
        let with = |extension: &str| {
            self.path
                .with_file_name(OsString::from_iter([stem, ".".as_ref(), extension.as_ref()] as [&std::ffi::OsStr; 3]))
        };
        let (lower, upper) = (with(extension), with(&extension.to_uppercase()));
        if !lower.exists() && upper.exists() { upper } else { lower }
    }

    pub fn beside(&self, extension: &str) -> Option<PathBuf> {
        (!self.is_built_in()).then(|| self.sibling(&self.stem(), extension)).filter(|path| path.is_file())
    }
}

pub const ROM_EXTENSIONS: &[&str] = &["sfc", "smc", "swc", "fig", "st"];
pub const ARCHIVE_EXTENSIONS: &[&str] = &["zip", "7z", "gz"];

pub fn has_extension(path: &Path, extensions: &[&str]) -> bool {
    path.extension().is_some_and(|found| extensions.iter().any(|known| found.eq_ignore_ascii_case(known)))
}

#[derive(Clone)]
pub struct Game {
    pub location: Location,
    pub rom: Rom,
    pub id: GameId,
    pub region: Region,
    pub leniency: Leniency,
    /// The header as it was read before any override.
    pub detected: Header,
    /// Names the game's table in the settings, which its patched forms share.
    pub settings_key: String,
    pub patch: Option<PathBuf>,
    pub patch_is_ips: bool,
    /// The `.srm` beside the ROM.
    pub save_path: Option<PathBuf>,
    /// The firmware or stand-in in use, and any MSU-1 pack: a label and a sentence for each.
    pub companions: Vec<(&'static str, String)>,
    pub warnings: Vec<String>,
}

pub enum Opened {
    Game(Box<Game>),
    /// An archive holds these ROMs.
    Choice(Vec<String>),
    /// The ROM is fine and its patch is not.
    BadPatch(anyhow::Error),
    Failed(anyhow::Error),
}

pub fn open(location: &Location, settings: &Settings, folders: &Folders) -> Opened {
    let found = find(location).and_then(|contents| match contents {
        Contents::One(image) => prepare(location, image.bytes, settings, folders),
        Contents::Several { names, .. } => Ok(Opened::Choice(names)),
    });
    found.with_context(|| format!("{} cannot be opened", location.path.display())).unwrap_or_else(Opened::Failed)
}

fn find(location: &Location) -> anyhow::Result<Contents> {
    if location.is_built_in() {
        return Ok(Contents::One(Image { name: String::new(), bytes: BUILT_IN.into() }));
    }
    let file = BufReader::new(limits::open(&location.path)?);
    Ok(match &location.member {
        Some(name) => Contents::One(rom_file::member(file, name)?),
        None => rom_file::find(file)?,
    })
}

fn prepare(location: &Location, mut image: Vec<u8>, settings: &Settings, folders: &Folders) -> anyhow::Result<Opened> {
    let mut rom = Rom::parse(&image)?;
    let settings_key = GameId::of(&rom).short();
    let overrides = settings.overrides(&settings_key);
    let patch = match &location.patch {
        Patch::Beside => patch::EXTENSIONS.iter().find_map(|extension| location.beside(extension)),
        Patch::None => None,
        Patch::File(path) => Some(path.clone()),
    };
    let mut warnings = Vec::new();
    let mut patch_is_ips = false;
    if let Some(path) = &patch {
        let applied = read_patch(path).and_then(|bytes| {
            let patched = patch::apply(&bytes, &image, overrides.ips_header.known())?;
            Ok((Rom::parse(&patched.bytes).context("its result cannot be run")?, patched))
        });
        let (patched_rom, patched) = match applied.with_context(|| format!("{} cannot be applied", path.display())) {
            Ok(applied) => applied,
            Err(error) => return Ok(Opened::BadPatch(error)),
        };
        if patched.guessed {
            warnings.push(
                "No checksum confirms this IPS patch. If the game misbehaves, change its header setting in Cartridge"
                    .into(),
            );
        }
        (rom, image, patch_is_ips) = (patched_rom, patched.bytes, patched.ips_header.is_some());
    }
    let detected = rom.header().clone();
    match overrides.board.mapping() {
        Some(mapping) => rom = Rom::parse_as(&image, mapping)?,
        None => warnings
            .extend(rom.warnings().iter().map(|warning| format!("In this ROM {warning}. Cartridge can change them"))),
    }
    let named = (!location.is_built_in()).then(|| location.sibling(&location.stem(), "sfc"));
    let (rom, companions) = companions::attach(rom, named.as_deref(), &[folders.firmware()])?;
    let label = |companion: &Companion| if matches!(companion, Companion::Msu1 { .. }) { "MSU-1" } else { "Firmware" };
    let save_stem = patch.as_deref().map_or_else(|| location.stem(), |patch| location.patched_stem(patch));
    Ok(Opened::Game(Box::new(Game {
        location: location.clone(),
        id: GameId::of(&rom),
        region: overrides.region.or(rom.header().region),
        leniency: Leniency { echo: overrides.lenient_echo, vram: overrides.lenient_vram },
        rom,
        detected,
        settings_key,
        patch,
        patch_is_ips,
        companions: companions.iter().map(|companion| (label(companion), companion.to_string())).collect(),
        save_path: (!location.is_built_in()).then(|| location.sibling(&save_stem, "srm")),
        warnings,
    })))
}

/// Reads a patch, which may still be in the archive that it was published in.
fn read_patch(path: &Path) -> anyhow::Result<Vec<u8>> {
    let mut archive = Archive::open(Cursor::new(disk::read(path, limits::PATCH)?))?;
    let mut members = archive.members().to_vec();
    if archive.has_names() {
        members.retain(|member| has_extension(member.name.as_ref(), &patch::EXTENSIONS));
    }
    anyhow::ensure!(members.len() == 1, "the archive holds {} patches: unpack the one that you want", members.len());
    Ok(archive.read(&members[0], limits::PATCH)?)
}

#[cfg(test)]
mod tests {
    use supercycle::Mapping;

    use super::*;
    use crate::settings::{Board, Overrides, RegionChoice};
    use crate::testing::Home;

    fn game(location: &Location, settings: &Settings) -> Game {
        let Opened::Game(game) = open(location, settings, &Folders::all_in("none".as_ref())) else {
            panic!("not opened")
        };
        *game
    }

    #[test]
    fn a_patch_beside_the_rom_is_applied_and_has_its_own_save() {
        let home = Home::new();
        let location = Location::of(home.file("游戏 v1.2.sfc", BUILT_IN));
        home.file("游戏 v1.2.IPS", b"PATCH\x00\x7F\xC0\x00\x02USEOF");
        let patched = game(&location, &Settings::default());
        let plain = game(&Location { patch: Patch::None, ..location }, &Settings::default());
        assert_eq!((patched.id.title.as_str(), plain.id.title.as_str()), ("USPERCYCLE", "SUPERCYCLE"));
        assert_eq!(patched.save_path.unwrap(), home.path("游戏 v1.2 (patched).srm"));
        assert_eq!(plain.save_path.unwrap(), home.path("游戏 v1.2.srm"));
    }

    #[test]
    fn a_name_in_an_archive_cannot_move_the_save_out_of_its_folder() {
        let location = Location { member: Some("../..\\C:up.sfc".into()), ..Location::of("/games/all.zip".into()) };
        assert_eq!(location.sibling(&location.stem(), "srm"), Path::new("/games/C_up.srm"));
        assert_eq!(Location::of("/games/road.sfc.gz".into()).name(), "road");
    }

    #[test]
    fn the_board_and_region_can_be_overridden() {
        let mut settings = Settings::default();
        let key = game(&Location::built_in(), &settings).settings_key;
        settings
            .set_overrides(&key, Overrides { board: Board::HiRom, region: RegionChoice::Pal, ..Overrides::default() });
        let game = game(&Location::built_in(), &settings);
        assert_eq!(
            (game.detected.mapping, game.rom.header().mapping, game.region),
            (Mapping::LoRom, Mapping::HiRom, Region::Pal)
        );
    }

    #[test]
    fn a_dsp1_game_without_firmware_says_that_the_stand_in_runs() {
        let (home, mut image) = (Home::new(), BUILT_IN.to_vec());
        image[0x7FD6] = 3;
        let (label, text) = &game(&Location::of(home.file("kart.sfc", &image)), &Settings::default()).companions[0];
        assert!(*label == "Firmware" && text.contains("stand-in") && text.contains("dsp1b.rom"), "{text}");
    }

    #[test]
    fn a_junk_header_runs_with_a_warning() {
        let mut image = BUILT_IN.to_vec();
        image[0x7FC0..0x7FE0].fill(0xFF);
        let home = Home::new();
        assert!(game(&Location::of(home.file("proto", &image)), &Settings::default()).warnings[0].contains("guesses"));
    }
}
