//! A texture pack, read into one atlas.

use std::collections::{HashMap, HashSet};
use std::fs;
use std::io::{self, Cursor};
use std::path::Path;

use supercycle_formats::limits::read_file;

use crate::{Hash, MANIFEST, Manifest, limits};

/// Tiles in a row of the atlas.
pub const ATLAS_COLUMNS: usize = 128;

/// Why a pack cannot be used.
#[derive(Debug, thiserror::Error)]
#[allow(missing_docs)]
pub enum PackError {
    #[error("{MANIFEST}, line {line}: {message}")]
    Syntax { line: usize, message: String },
    #[error("its manifest has version {0}, and this Supercycle reads version 1")]
    Version(i64),
    #[error("its scale is {0}, and must be from 1 to {most}", most = limits::SCALE)]
    Scale(u32),
    #[error("it has more than {limit} {what}")]
    TooMany { what: &'static str, limit: u64 },
    #[error("{0:?} is not a plain path inside the pack's folder, such as \"sprites/hero.png\"")]
    Outside(String),
    #[error("{file:?} cannot be read: {reason}")]
    File { file: String, reason: String },
    #[error("{file:?} is {width} by {height} pixels, which at this scale has no tile at {at:?}")]
    NoSuchTile { file: String, width: usize, height: usize, at: [u16; 2] },
    #[error("tile {0} is replaced twice for the same palette")]
    Twice(Hash),
}

/// A tile's replacement.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Art {
    /// Its place in the atlas.
    pub number: u16,
    /// A bit for each of the console's 64 pixels of which it covers a part, and for each that it covers whole.
    pub touched: u64,
    pub covered: u64,
}

/// Replacements for tiles.
pub struct Pack {
    name: String,
    scale: u32,
    atlas: Vec<u8>,
    art: HashMap<(Hash, Option<Hash>), Art>,
    tiles: HashSet<Hash>,
}

struct Image {
    width: usize,
    height: usize,
    pixels: Vec<[u8; 4]>,
}

fn unreadable(file: &str, reason: impl ToString) -> PackError {
    PackError::File { file: file.into(), reason: reason.to_string() }
}

type Decoder = png::Decoder<Cursor<Vec<u8>>>;

/// What is left for the rest of a pack's images.
struct Allowance {
    bytes: usize,
    pixels: u64,
}

const WHOLE_ALLOWANCE: Allowance = Allowance { bytes: limits::IMAGE_FILES, pixels: limits::PIXELS };

/// Reads the header of a PNG, and takes its size out of `allowance`.
fn open_image(file: &str, bytes: io::Result<Vec<u8>>, allowance: &mut Allowance) -> Result<Decoder, PackError> {
    let bytes = bytes.map_err(|error| unreadable(file, error))?;
    allowance.bytes = (allowance.bytes.checked_sub(bytes.len()))
        .ok_or(PackError::TooMany { what: "bytes of images", limit: limits::IMAGE_FILES as u64 })?;
    let mut decoder = png::Decoder::new(Cursor::new(bytes));
    decoder.set_transformations(png::Transformations::normalize_to_color8());
    decoder.set_ignore_text_chunk(true);
    decoder.set_ignore_iccp_chunk(true);
    let (width, height) = decoder.read_header_info().map_err(|error| unreadable(file, error))?.size();
    if width.max(height) > limits::IMAGE_SIDE {
        let most = limits::IMAGE_SIDE;
        return Err(unreadable(file, format!("it is {width} by {height} pixels, and the limit is {most} each way")));
    }
    allowance.pixels = (allowance.pixels.checked_sub(u64::from(width * height)))
        .ok_or(PackError::TooMany { what: "pixels in its images", limit: limits::PIXELS })?;
    Ok(decoder)
}

/// Decodes a PNG of any kind.
fn decode(file: &str, decoder: Decoder) -> Result<Image, PackError> {
    let mut reader = decoder.read_info().map_err(|error| unreadable(file, error))?;
    let mut samples = vec![0; reader.output_buffer_size().unwrap_or_default()];
    let frame = reader.next_frame(&mut samples).map_err(|error| unreadable(file, error))?;
    let pixels = samples[..frame.buffer_size()].chunks_exact(frame.color_type.samples()).map(|pixel| match *pixel {
        [red, green, blue, alpha] => [red, green, blue, alpha],
        [red, green, blue] => [red, green, blue, 255],
        [grey, alpha] => [grey, grey, grey, alpha],
        _ => [pixel[0], pixel[0], pixel[0], 255],
    });
    Ok(Image { width: frame.width as usize, height: frame.height as usize, pixels: pixels.collect() })
}

/// Reads a file by a path that the manifest has checked. A link could lead anywhere.
fn read_inside(folder: &Path, name: &str, limit: usize) -> io::Result<Vec<u8>> {
    let mut path = folder.to_owned();
    for part in name.split('/') {
        path.push(part);
        if fs::symlink_metadata(&path)?.is_symlink() {
            return Err(io::Error::other("a pack may not use symbolic links"));
        }
    }
    read_file(&path, limit)
}

impl Pack {
    /// Reads the pack in a folder.
    pub fn open(folder: &Path) -> Result<Self, PackError> {
        let manifest = read_inside(folder, MANIFEST, limits::MANIFEST).map_err(|error| unreadable(MANIFEST, error))?;
        Self::load(&manifest, &mut |name| read_inside(folder, name, limits::IMAGE_FILE))
    }

    /// Makes a pack of a manifest and the images that `read` gives for its paths.
    pub fn load(manifest: &[u8], read: &mut dyn FnMut(&str) -> io::Result<Vec<u8>>) -> Result<Self, PackError> {
        let manifest = Manifest::parse(manifest)?;
        // None is decoded until all are known to fit.
        let mut allowance = WHOLE_ALLOWANCE;
        for sheet in &manifest.sheets {
            open_image(&sheet.image, read(&sheet.image), &mut allowance)?;
        }
        let side = 8 * manifest.scale as usize;
        let atlas = vec![0; manifest.tile_count().max(1).next_multiple_of(ATLAS_COLUMNS) * side * side * 4];
        let (name, scale) = (manifest.name.chars().take(100).collect(), manifest.scale);
        let mut pack = Self { name, scale, atlas, art: HashMap::new(), tiles: HashSet::new() };
        let mut allowance = WHOLE_ALLOWANCE;
        for sheet in manifest.sheets {
            let decoder = open_image(&sheet.image, read(&sheet.image), &mut allowance)?;
            let image @ Image { width, height, .. } = &decode(&sheet.image, decoder)?;
            for entry in sheet.tiles {
                let [left, top] = entry.at.map(|place| usize::from(place) * side);
                if left + side > *width || top + side > *height {
                    let (file, width, height) = (sheet.image, *width, *height);
                    return Err(PackError::NoSuchTile { file, width, height, at: entry.at });
                }
                let art = pack.copy_to_atlas(image, left, top);
                if pack.art.insert((entry.tile, entry.palette), art).is_some() {
                    return Err(PackError::Twice(entry.tile));
                }
                pack.tiles.insert(entry.tile);
            }
        }
        Ok(pack)
    }

    fn copy_to_atlas(&mut self, image: &Image, left: usize, top: usize) -> Art {
        let (number, scale) = (self.art.len(), self.scale as usize);
        let side = 8 * scale;
        let mut art = Art { number: number as u16, touched: 0, covered: u64::MAX };
        for y in 0..side {
            let row = &image.pixels[(top + y) * image.width + left..][..side];
            let start = ((number / ATLAS_COLUMNS * side + y) * ATLAS_COLUMNS + number % ATLAS_COLUMNS) * side;
            self.atlas[4 * start..][..4 * side].copy_from_slice(row.as_flattened());
            for (x, pixel) in row.iter().enumerate() {
                let bit = 1 << (y / scale * 8 + x / scale);
                if pixel[3] >= 128 { art.touched |= bit } else { art.covered &= !bit }
            }
        }
        art
    }

    /// The title in its manifest.
    pub fn name(&self) -> &str {
        &self.name
    }

    /// Pixels across for each of the console's.
    pub fn scale(&self) -> u32 {
        self.scale
    }

    /// How many replacements it has.
    pub fn tile_count(&self) -> usize {
        self.art.len()
    }

    /// The width, height and RGBA pixels of all replacements, in the manifest's order and [`ATLAS_COLUMNS`] to a row.
    pub fn atlas(&self) -> ([u32; 2], &[u8]) {
        let width = ATLAS_COLUMNS as u32 * 8 * self.scale;
        ([width, (self.atlas.len() / 4) as u32 / width], &self.atlas)
    }

    pub(crate) fn has_tile(&self, tile: Hash) -> bool {
        self.tiles.contains(&tile)
    }

    pub(crate) fn find(&self, tile: Hash, palette: Hash) -> Option<Art> {
        self.art.get(&(tile, Some(palette))).or_else(|| self.art.get(&(tile, None))).copied()
    }
}

impl std::fmt::Debug for Pack {
    fn fmt(&self, formatter: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        formatter.debug_struct("Pack").field("name", &self.name).field("tiles", &self.art.len()).finish()
    }
}
