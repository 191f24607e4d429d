//! Tiles in VRAM, their hashes, and what replaces them.

use std::sync::Arc;

use supercycle_formats::tiles;

use crate::pack::Art;
use crate::{Dump, Hash, Pack};

/// BGR555 colours by index.
pub(crate) type Palette = [u16; 256];

/// How a tile is stored.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) enum Kind {
    /// With this many bits a pixel.
    Background(u8),
    Sprite,
    Mode7,
}

/// A tile in VRAM.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Place {
    pub kind: Kind,
    /// The word address of its first row.
    pub address: u16,
}

impl Place {
    /// Which of the tiles of its kind it is, counted from the start of VRAM.
    pub fn number(self) -> u16 {
        self.address
            / match self.kind {
                Kind::Background(depth) => 4 * u16::from(depth),
                Kind::Sprite => 16,
                Kind::Mode7 => 64,
            }
    }

    fn pixels(self, vram: &[u8; 0x10000]) -> [u8; 64] {
        match self.kind {
            Kind::Background(depth) => tiles::planar(vram, self.address.into(), depth),
            Kind::Sprite => tiles::planar(vram, self.address.into(), 4),
            Kind::Mode7 => tiles::mode7(vram, self.address.into()),
        }
    }
}

#[derive(Clone)]
pub(crate) struct Tile {
    pub pixels: [u8; 64],
    pub hash: Hash,
    /// The pixel values other than 0 that occur, in rising order.
    used: Vec<u8>,
    is_in_pack: bool,
}

impl Tile {
    fn new(pixels: [u8; 64], pack: Option<&Pack>) -> Self {
        let hash = Hash::of(pixels);
        let mut used = pixels.to_vec();
        used.retain(|&value| value != 0);
        used.sort_unstable();
        used.dedup();
        Self { pixels, hash, used, is_in_pack: pack.is_some_and(|pack| pack.has_tile(hash)) }
    }

    /// Only the colours that the tile uses count, so it keeps its hash while others change.
    fn palette_hash(&self, colours: &[u16]) -> Hash {
        Hash::of(self.used.iter().flat_map(|&value| colours[usize::from(value)].to_le_bytes()))
    }
}

/// The tiles decoded since VRAM or the pack last changed.
#[derive(Default)]
pub(crate) struct Tiles {
    pack: Option<Arc<Pack>>,
    /// For each kind and each eight words of VRAM, one more than a place in `decoded`, or 0.
    places: Vec<u16>,
    decoded: Vec<Tile>,
}

impl Tiles {
    pub fn forget(&mut self) {
        self.places.clear();
        self.places.resize(4 * 4096, 0);
        self.decoded.clear();
    }

    pub fn set_pack(&mut self, pack: &Option<Arc<Pack>>) {
        if self.places.is_empty() || self.pack.as_ref().map(Arc::as_ptr) != pack.as_ref().map(Arc::as_ptr) {
            self.pack.clone_from(pack);
            self.forget();
        }
    }

    /// The replacement for a tile whose colour 0 is at `first` in `palette`. The tile also goes into `dump`.
    pub fn art(
        &mut self,
        vram: &[u8; 0x10000],
        place: Place,
        (palette, first): (&Palette, u8),
        dump: Option<&mut Dump>,
    ) -> Option<Art> {
        let kind = match place.kind {
            Kind::Background(depth) => usize::from(depth / 4),
            Kind::Sprite => 1,
            Kind::Mode7 => 3,
        };
        let known = &mut self.places[kind * 4096 + usize::from(place.address / 8) % 4096];
        if *known == 0 {
            self.decoded.push(Tile::new(place.pixels(vram), self.pack.as_deref()));
            *known = self.decoded.len() as u16;
        }
        let tile = &self.decoded[usize::from(*known) - 1];
        if !tile.is_in_pack && dump.is_none() {
            return None;
        }
        let colours = &palette[usize::from(first)..];
        let palette_hash = tile.palette_hash(colours);
        if let Some(dump) = dump.filter(|_| !tile.used.is_empty()) {
            dump.add(tile, palette_hash, place, first, colours);
        }
        self.pack.as_ref()?.find(tile.hash, palette_hash)
    }
}
