//! Collects the tiles that a game shows, as a pack of scale 1 to paint over.

use std::collections::HashMap;

use supercycle_formats::tiles::rgba;

use crate::tile::{Kind, Place, Tile};
use crate::{Entry, Hash, MANIFEST, Manifest, Sheet, limits};

/// Tiles across and down a sheet. With 16, sprites and large tiles lie as they do on the screen.
const SIDE: usize = 16;
const SHEET_PIXELS: usize = 8 * SIDE;

struct Page {
    sheet: Sheet,
    taken: [bool; SIDE * SIDE],
    pixels: Vec<[u8; 4]>,
}

/// The tiles seen so far. Each lies on its sheet where it lay in VRAM.
#[derive(Default)]
pub struct Dump {
    palettes: HashMap<Hash, Vec<Hash>>,
    /// The pages for each kind of tile, 256 tiles of VRAM and palette. A tile takes the first where its place is free.
    stacks: HashMap<(Kind, u16, u8), Vec<usize>>,
    pages: Vec<Page>,
    count: usize,
    is_full: bool,
}

impl Dump {
    /// How many tiles it holds.
    pub fn tile_count(&self) -> usize {
        self.count
    }

    /// Whether tiles were left out, as a pack could hold no more.
    pub fn is_full(&self) -> bool {
        self.is_full
    }

    pub(crate) fn add(&mut self, tile: &Tile, palette: Hash, place: Place, first_colour: u8, colours: &[u16]) {
        let known = self.palettes.get(&tile.hash).map_or(&[][..], Vec::as_slice);
        if known.contains(&palette) || known.len() == limits::DUMPED_PALETTES {
            return;
        }
        let (bank, cell) = (place.number() / 256, usize::from(place.number() % 256));
        let stack = self.stacks.entry((place.kind, bank, first_colour)).or_default();
        let free = stack.iter().copied().find(|&page| !self.pages[page].taken[cell]);
        if self.count == limits::TILES || (free.is_none() && self.pages.len() == limits::SHEETS) {
            self.is_full = true;
            return;
        }
        let page = free.unwrap_or_else(|| {
            let kind = match place.kind {
                Kind::Background(depth) => format!("bg{depth}bpp"),
                Kind::Sprite => "sprites".into(),
                Kind::Mode7 => "mode7".into(),
            };
            let image = format!("{kind}-bank{bank:02}-colour{first_colour:03}-{:03}.png", stack.len());
            let (sheet, pixels) = (Sheet { image, tiles: Vec::new() }, vec![[0; 4]; SHEET_PIXELS * SHEET_PIXELS]);
            stack.push(self.pages.len());
            self.pages.push(Page { sheet, taken: [false; _], pixels });
            self.pages.len() - 1
        });
        let (page, column, row) = (&mut self.pages[page], cell % SIDE, cell / SIDE);
        for (index, &value) in tile.pixels.iter().enumerate().filter(|&(_, &value)| value != 0) {
            let (x, y) = (8 * column + index % 8, 8 * row + index / 8);
            page.pixels[y * SHEET_PIXELS + x] = rgba(colours[usize::from(value)]);
        }
        page.taken[cell] = true;
        page.sheet.tiles.push(Entry { tile: tile.hash, palette: Some(palette), at: [column as u16, row as u16] });
        self.palettes.entry(tile.hash).or_default().push(palette);
        self.count += 1;
    }

    /// The name and bytes of each file of the pack. The manifest is the last.
    pub fn into_files(mut self, name: &str) -> Vec<(String, Vec<u8>)> {
        self.pages.sort_by(|first, second| first.sheet.image.cmp(&second.sheet.image));
        let (mut files, mut sheets) = (Vec::new(), Vec::new());
        for Page { mut sheet, pixels, .. } in self.pages {
            let mut bytes = Vec::new();
            let mut encoder = png::Encoder::new(&mut bytes, SHEET_PIXELS as u32, SHEET_PIXELS as u32);
            encoder.set_color(png::ColorType::Rgba);
            let written = encoder.write_header().and_then(|mut writer| writer.write_image_data(pixels.as_flattened()));
            written.expect("memory takes an image of the stated size");
            files.push((sheet.image.clone(), bytes));
            sheet.tiles.sort_by_key(|entry| [entry.at[1], entry.at[0]]);
            sheets.push(sheet);
        }
        files.push((MANIFEST.into(), Manifest::new(name, sheets).to_string().into_bytes()));
        files
    }
}
