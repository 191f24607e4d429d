//! `pack.toml`: which part of which image replaces each tile.

use std::fmt;

use serde::Deserialize;

use crate::{PackError, limits};

/// The name of a pack's manifest.
pub const MANIFEST: &str = "pack.toml";

const VERSION: i64 = 1;

/// Names a tile's pixels, or the colours that they use. It is written as 16 hexadecimal digits.
#[derive(Clone, Copy, Debug, Deserialize, PartialEq, Eq, Hash)]
#[serde(try_from = "String")]
pub struct Hash(pub u64);

impl Hash {
    /// 64-bit FNV-1a, which a pack's author can write in any language in three lines.
    pub fn of(bytes: impl IntoIterator<Item = u8>) -> Self {
        let step = |hash: u64, byte: u8| (hash ^ u64::from(byte)).wrapping_mul(0x100_0000_01B3);
        Self(bytes.into_iter().fold(0xCBF2_9CE4_8422_2325, step))
    }
}

impl TryFrom<String> for Hash {
    type Error = &'static str;

    fn try_from(digits: String) -> Result<Self, Self::Error> {
        let is_hash = digits.len() == 16 && digits.bytes().all(|digit| digit.is_ascii_hexdigit());
        u64::from_str_radix(&digits, 16).ok().filter(|_| is_hash).map(Self).ok_or("a hash has 16 hexadecimal digits")
    }
}

impl fmt::Display for Hash {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(formatter, "{:016x}", self.0)
    }
}

/// A manifest that is within the limits, and names only files inside its folder.
#[derive(Clone, Debug, Deserialize, PartialEq, Eq)]
#[serde(deny_unknown_fields)]
pub struct Manifest {
    version: i64,
    /// The pack's title.
    #[serde(default)]
    pub name: String,
    /// Pixels across for each of the console's.
    pub scale: u32,
    /// The images.
    #[serde(default, rename = "sheet")]
    pub sheets: Vec<Sheet>,
}

/// One image and the tiles on it.
#[derive(Clone, Debug, Deserialize, PartialEq, Eq)]
#[serde(deny_unknown_fields)]
pub struct Sheet {
    /// A PNG file, with `/` between folders.
    pub image: String,
    /// What it replaces.
    pub tiles: Vec<Entry>,
}

/// One replacement.
#[derive(Clone, Copy, Debug, Deserialize, PartialEq, Eq)]
#[serde(deny_unknown_fields)]
pub struct Entry {
    /// The tile's pixels.
    pub tile: Hash,
    /// Its colours. Without them, the entry serves every palette that has none of its own.
    pub palette: Option<Hash>,
    /// The column and row in the image, counted in tiles.
    pub at: [u16; 2],
}

/// The same names are refused on every system, so that a pack that opens on one opens on all.
fn check_path(path: &str) -> Result<(), PackError> {
    // Windows drops the dots and spaces that end a name, so `.. ` climbs as well.
    let is_plain = |part: &str| {
        !part.is_empty() && !part.ends_with(['.', ' ']) && !part.contains(|c: char| c.is_control() || "\\:".contains(c))
    };
    if path.len() > limits::PATH {
        Err(PackError::TooMany { what: "bytes in the path of an image", limit: limits::PATH as u64 })
    } else if path.split('/').all(is_plain) {
        Ok(())
    } else {
        Err(PackError::Outside(path.into()))
    }
}

impl Manifest {
    pub(crate) fn new(name: &str, sheets: Vec<Sheet>) -> Self {
        Self { version: VERSION, name: name.into(), scale: 1, sheets }
    }

    /// Reads and checks a manifest.
    pub fn parse(bytes: &[u8]) -> Result<Self, PackError> {
        /// Read first, as a later version may have keys that this one does not know.
        #[derive(Deserialize)]
        struct Versioned {
            version: i64,
        }

        let within = |count: usize, limit: usize, what| {
            if count <= limit { Ok(()) } else { Err(PackError::TooMany { what, limit: limit as u64 }) }
        };
        within(bytes.len(), limits::MANIFEST, "bytes in its manifest")?;
        let text = supercycle_formats::text(bytes);
        let located = |error: toml::de::Error| {
            let before = text.bytes().take(error.span().map_or(0, |span| span.start));
            let message = error.message().chars().take(200).collect();
            PackError::Syntax { line: 1 + before.filter(|&byte| byte == b'\n').count(), message }
        };
        let manifest = toml::from_str::<Self>(&text);
        let version = match &manifest {
            Ok(manifest) => manifest.version,
            Err(_) => toml::from_str::<Versioned>(&text).map_or(VERSION, |versioned| versioned.version),
        };
        if version != VERSION {
            return Err(PackError::Version(version));
        }
        let manifest = manifest.map_err(located)?;
        if !(1..=limits::SCALE).contains(&manifest.scale) {
            return Err(PackError::Scale(manifest.scale));
        }
        within(manifest.sheets.len(), limits::SHEETS, "images")?;
        within(manifest.tile_count(), limits::TILES, "tiles")?;
        manifest.sheets.iter().try_for_each(|sheet| check_path(&sheet.image))?;
        Ok(manifest)
    }

    /// The entries of all sheets.
    pub fn tile_count(&self) -> usize {
        self.sheets.iter().map(|sheet| sheet.tiles.len()).sum()
    }
}

/// The text of the file, with a line for each tile.
impl fmt::Display for Manifest {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        let quoted = |text: &str| toml::Value::from(text);
        writeln!(out, "version = {}\nname = {}\nscale = {}", self.version, quoted(&self.name), self.scale)?;
        for sheet in &self.sheets {
            writeln!(out, "\n[[sheet]]\nimage = {}\ntiles = [", quoted(&sheet.image))?;
            for Entry { tile, palette, at } in &sheet.tiles {
                let palette = palette.map(|palette| format!(" palette = \"{palette}\",")).unwrap_or_default();
                writeln!(out, "  {{ tile = \"{tile}\",{palette} at = {at:?} }},")?;
            }
            writeln!(out, "]")?;
        }
        Ok(())
    }
}
