//! The observer that turns the PPU's spans into a scene.

use std::ops::Range;
use std::sync::Arc;

use supercycle::ppu::{self, Dots, Registers, Span, Strip};
use supercycle::{Console, Frame};

use crate::pack::Art;
use crate::plane::{Row, draw_planes};
use crate::scene::{self, CONTROL, Dot, FIRST_SPRITE, MAP_BYTES, Piece, Scene, control, slot};
use crate::tile::{Kind, Palette, Place, Tiles};
use crate::{Dump, Pack, limits};

/// The sprites' number among the layers.
const SPRITES: usize = 4;

/// Describes frames. It only watches: the console runs exactly as it would without it.
#[derive(Default)]
pub struct Capture {
    /// The scale to draw Mode 7 at, from 1 to 8. With `None` it stays as it is, unless the pack replaces its tiles.
    pub mode7_scale: Option<u32>,
    /// The tiles to replace.
    pub pack: Option<Arc<Pack>>,
    /// Receives each tile that is drawn.
    pub dump: Option<Dump>,
    tiles: Tiles,
    /// VRAM as `tiles` and `map_tiles` know it.
    vram: Vec<u8>,
    /// The tiles that the map of Mode 7 names. Empty until it is needed.
    map_tiles: Vec<u8>,
}

impl Capture {
    /// Whether there is nothing to do, so that a frame may as well run unobserved.
    pub fn is_off(&self) -> bool {
        self.mode7_scale.is_none() && self.pack.is_none() && self.dump.is_none()
    }

    /// Runs a frame and describes it in `scene`.
    pub fn run_frame(&mut self, console: &mut Console, scene: &mut Scene) {
        let mut recorder = self.record(scene);
        console.run_frame_observed(&mut recorder);
        recorder.finish(console.frame());
    }

    /// An observer for one frame of a PPU that the caller runs.
    pub fn record<'a>(&'a mut self, scene: &'a mut Scene) -> Recorder<'a> {
        self.tiles.set_pack(&self.pack);
        let (wanted, unit) = (self.mode7_scale.unwrap_or(1).max(1), self.pack.as_ref().map_or(1, |pack| pack.scale()));
        // A multiple of the pack's scale keeps its pixels equally wide.
        let even = wanted.next_multiple_of(unit);
        scene.scale = if even <= limits::SCALE { even } else { wanted.clamp(unit, limits::SCALE) };
        scene.pack.clone_from(&self.pack);
        scene.dots.resize(256 * scene::LINES, Dot::default());
        scene.dots.iter_mut().for_each(|dot| dot[CONTROL] = 0);
        scene.pieces.clear();
        scene.palettes.clear();
        scene.maps.clear();
        Recorder {
            capture: self,
            scene,
            rows: Vec::new(),
            next: None,
            piece_line: 0,
            has_map: false,
            mode7_palette: None,
        }
    }
}

/// Describes one frame. [`Capture::record`] makes it.
pub struct Recorder<'a> {
    capture: &'a mut Capture,
    scene: &'a mut Scene,
    rows: Vec<Row>,
    /// The line and dot that follow the last span.
    next: Option<(u16, usize)>,
    /// The line of the last piece.
    piece_line: u16,
    /// The scene's last map is VRAM as it is now.
    has_map: bool,
    /// The colours that the scene's last palette was made of, and whether it replaces any tile.
    mode7_palette: Option<(Palette, Colouring, bool)>,
}

/// Where the tiles of Mode 7 get their colours. A pack replaces those of BG1 or, if that is off, those of EXTBG.
#[derive(Clone, Copy, PartialEq)]
enum Colouring {
    Palette,
    Direct,
    Extbg,
}

impl supercycle::Observer for Recorder<'_> {
    const WATCHES_CPU: bool = false;
}

impl supercycle::apu::Observer for Recorder<'_> {
    const ENABLED: bool = false;
}

impl ppu::Observer for Recorder<'_> {
    const WATCHES_PIXELS: bool = true;

    fn span(&mut self, span: &Span<'_>) {
        let is_wanted = self.watches_tiles() || span.state().registers().mode() == 7;
        if is_wanted && (1..=scene::LINES).contains(&span.line().into()) && !span.is_hires_or_interlaced() {
            self.describe(span);
        }
    }
}

/// The rank of each layer at each of its priorities.
fn ranks(registers: &Registers) -> [[u32; 4]; 5] {
    let third = if registers.background_mode & 15 == 9 { 13 } else { 5 };
    if registers.mode() < 2 {
        [[8, 11, 0, 0], [7, 10, 0, 0], [2, third, 0, 0], [1, 4, 0, 0], [3, 6, 9, 12]]
    } else {
        [[3, 7, 0, 0], [1, 5, 0, 0], [0; 4], [0; 4], [2, 4, 6, 8]]
    }
}

/// A pixel is BBGGGRRR, and a palette number bgr gives each channel one more bit.
fn direct_colour(pixel: u8, palette: u16) -> u16 {
    let pixel = u16::from(pixel);
    (pixel & 7) << 2
        | (pixel >> 3 & 7) << 7
        | (pixel >> 6) << 13
        | (palette & 1) << 1
        | (palette & 2) << 5
        | (palette & 4) << 10
}

/// What all of a layer's slots on a span are made from.
struct Layer {
    ranks: [u32; 4],
    math: u32,
    shown: [Dots; 2],
}

impl Layer {
    #[inline]
    fn slot(&self, x: usize, priority: u8, contents: u32) -> u32 {
        let screens = u32::from(self.shown[0].has(x)) | u32::from(self.shown[1].has(x)) << 1;
        self.ranks[usize::from(priority & 3)] << slot::RANK_SHIFT | (screens * slot::MAIN) | self.math | contents
    }
}

/// The dots of `pixels` that a strip lies on, each with the number of its pixel in the unflipped tile.
fn cover(strip: Strip, pixels: Range<usize>) -> impl Iterator<Item = (usize, u32)> {
    let dots = (0..8).filter_map(move |offset: i16| Some((usize::try_from(strip.x + offset).ok()?, offset as u32)));
    let (mirror, row) = (7 * u32::from(strip.flips & 1), u32::from(strip.row_address & 7));
    dots.filter(move |(x, _)| pixels.contains(x)).map(move |(x, offset)| (x, row << 3 | offset ^ mirror))
}

fn art_contents(art: Art, strip: Strip, pixel: u32) -> u32 {
    slot::ART | u32::from(strip.flips) << slot::FLIPS_SHIFT | pixel << slot::PIXEL_SHIFT | u32::from(art.number)
}

impl Recorder<'_> {
    /// Completes the scene, given the picture that the PPU has published.
    pub fn finish(self, frame: Frame<'_>) {
        self.scene.picture.copy_from(frame);
        if self.scene.scale > 1 {
            draw_planes(&self.rows, &mut self.scene.pieces);
        }
    }

    fn watches_tiles(&self) -> bool {
        self.capture.pack.is_some() || self.capture.dump.is_some()
    }

    fn dots(&mut self, span: &Span<'_>) -> &mut [Dot; 256] {
        &mut self.scene.dots.as_chunks_mut().0[usize::from(span.line()) - 1]
    }

    /// VRAM can change only between lines or under forced blank, which leaves a gap between spans.
    fn follow_vram(&mut self, span: &Span<'_>) {
        let (capture, vram) = (&mut *self.capture, span.state().vram());
        let follows_on =
            self.next.replace((span.line(), span.pixels().end)) == Some((span.line(), span.pixels().start));
        if !follows_on && capture.vram != vram {
            self.has_map = self.has_map && capture.vram[..MAP_BYTES] == vram[..MAP_BYTES];
            self.mode7_palette = None;
            vram[..].clone_into(&mut capture.vram);
            capture.tiles.forget();
            capture.map_tiles.clear();
        }
    }

    fn art(&mut self, span: &Span<'_>, kind: Kind, address: u16, colours: (&Palette, u8)) -> Option<Art> {
        let Capture { tiles, dump, .. } = self.capture;
        tiles.art(span.state().vram(), Place { kind, address: address & !7 }, colours, dump.as_mut())
    }

    /// Makes the scene's last map and palette the present ones. Says whether any tile is replaced, unless one is full.
    fn prepare_mode7(&mut self, span: &Span<'_>, palette: &Palette) -> Option<bool> {
        let vram = span.state().vram();
        if !self.has_map {
            (self.scene.maps.len() < scene::MAPS * MAP_BYTES).then_some(())?;
            self.scene.maps.extend_from_slice(&vram[..MAP_BYTES]);
            self.has_map = true;
        }
        let colouring = match span.shown(0) {
            None => Colouring::Extbg,
            Some(_) if span.has_direct_colour() => Colouring::Direct,
            Some(_) => Colouring::Palette,
        };
        if let Some((known, known_colouring, has_art)) = &self.mode7_palette
            && known == palette
            && *known_colouring == colouring
        {
            return Some(*has_art);
        }
        (self.scene.palettes.len() < scene::PALETTES).then_some(())?;
        let (mut words, mut has_art) = (palette.map(u32::from), false);
        if self.watches_tiles() {
            if self.capture.map_tiles.is_empty() {
                let mut is_named = [false; 256];
                vram[..MAP_BYTES].iter().step_by(2).for_each(|&tile| is_named[usize::from(tile)] = true);
                // Tile 0 may also fill what lies outside the map.
                self.capture.map_tiles = (0..=255).filter(|&tile| tile == 0 || is_named[usize::from(tile)]).collect();
            }
            let colours = std::array::from_fn(|value| match colouring {
                Colouring::Palette => palette[value],
                Colouring::Direct => direct_colour(value as u8, 0),
                Colouring::Extbg => palette[value % 128],
            });
            for tile in self.capture.map_tiles.clone() {
                if let Some(art) = self.art(span, Kind::Mode7, 64 * u16::from(tile), (&colours, 0)) {
                    words[usize::from(tile)] |= (u32::from(art.number) + 1) << 16;
                    has_art = true;
                }
            }
        }
        self.scene.palettes.push(words);
        self.mode7_palette = Some((*palette, colouring, has_art));
        Some(has_art)
    }

    /// Returns the number of the span's piece and whether its Mode 7 is to be sampled, unless the scene is full.
    fn add_piece(&mut self, span: &Span<'_>, palette: &Palette) -> Option<(u32, bool)> {
        let registers = span.state().registers();
        let (mode7, line) = span.mode7();
        let mut piece = Piece {
            registers: u32::from_le_bytes([
                registers.display,
                registers.math_select,
                registers.math_control,
                mode7.select,
            ]),
            colours: u32::from(palette[0]) | u32::from(registers.fixed_colour) << 16,
            ..Piece::default()
        };
        // A mosaic is meant to be coarse. That of BG1 picks the line for BG2 as well.
        let is_sampled = registers.mode() == 7
            && !span.is_pixelated(0)
            && span.shown(0).or(span.shown(1)).is_some()
            && (self.prepare_mode7(span, palette)? || self.capture.mode7_scale.is_some());
        if is_sampled {
            piece.palette = self.scene.palettes.len() as u32 - 1;
            piece.map = (self.scene.maps.len() / MAP_BYTES) as u32 - 1;
            piece.walk = mode7.walk(line).into();
        }
        let pieces = &mut self.scene.pieces;
        if self.piece_line != span.line() || pieces.last() != Some(&piece) {
            (pieces.len() < scene::PIECES).then_some(())?;
            self.rows.extend(is_sampled.then_some(Row { piece: pieces.len(), line, registers: mode7 }));
            self.piece_line = span.line();
            pieces.push(piece);
        }
        Some((pieces.len() as u32 - 1, is_sampled))
    }

    fn describe(&mut self, span: &Span<'_>) {
        self.follow_vram(span);
        let (registers, cgram) = (span.state().registers(), span.state().cgram().as_chunks().0);
        let palette: Palette = std::array::from_fn(|index| u16::from_le_bytes(cgram[index]) & 0x7FFF);
        let Some((piece, is_sampled)) = self.add_piece(span, &palette) else { return };
        let [clip, no_math] = span.colour_regions();
        let dots = self.dots(span);
        for x in span.pixels() {
            let regions = (u32::from(clip.has(x)) * control::CLIP) | (u32::from(no_math.has(x)) * control::NO_MATH);
            dots[x] = Dot::default();
            dots[x][CONTROL] = control::DESCRIBED | regions | piece;
        }
        for (number, ranks) in ranks(registers).into_iter().enumerate() {
            let Some(shown) = span.shown(number) else { continue };
            let layer = Layer { ranks, math: u32::from(registers.math_control >> number & 1) * slot::MATH, shown };
            if number == SPRITES {
                self.describe_sprites(span, &layer, &palette);
            } else if is_sampled && !span.is_pixelated(number) {
                let dots = self.dots(span);
                span.pixels().for_each(|x| dots[x][number] = layer.slot(x, 0, slot::SAMPLED));
            } else {
                self.describe_background(span, number, &layer, &palette);
            }
        }
    }

    fn describe_background(&mut self, span: &Span<'_>, number: usize, layer: &Layer, palette: &Palette) {
        let (registers, is_direct) = (span.state().registers(), number == 0 && span.has_direct_colour());
        if let Some(line) = span.background(number) {
            let dots = self.dots(span);
            for x in span.pixels().filter(|&x| line.opaque.has(x)) {
                let colour = if is_direct {
                    let bits = line.palette.iter().rev().fold(0, |bits, plane| bits << 1 | u16::from(plane.has(x)));
                    direct_colour(line.indices[x], bits)
                } else {
                    palette[usize::from(line.indices[x])]
                };
                dots[x][number] = layer.slot(x, line.high.has(x).into(), colour.into());
            }
        }
        if !self.watches_tiles() || registers.mode() == 7 || is_direct || span.is_pixelated(number) {
            return;
        }
        let kind = Kind::Background(registers.depth(number));
        for strip in span.background_strips(number) {
            if let Some(art) = self.art(span, kind, strip.row_address, (palette, strip.palette)) {
                let dots = self.dots(span);
                for (x, pixel) in cover(strip, span.pixels()) {
                    dots[x][number] = layer.slot(x, strip.priority, art_contents(art, strip, pixel));
                }
            }
        }
    }

    /// Where a replacement covers only part of a dot, the sprites behind it are kept as well.
    fn describe_sprites(&mut self, span: &Span<'_>, layer: &Layer, palette: &Palette) {
        const HIDDEN: u8 = u8::MAX;
        // Under sprite interlace a dot is two rows of its tile.
        let replaces = self.watches_tiles() && span.state().registers().screen_mode & 2 == 0;
        let mut in_front = [0; 256];
        for (strip, values) in span.sprite_strips() {
            let art =
                if replaces { self.art(span, Kind::Sprite, strip.row_address, (palette, strip.palette)) } else { None };
            let dots = self.dots(span);
            // Palettes 0 to 3 take no part in colour math.
            let kept = if strip.palette < 192 { !slot::MATH } else { !0 };
            for (x, pixel) in cover(strip, span.pixels()) {
                let value = values[(x as i16 - strip.x) as usize];
                let (shows, hides, contents) = match art {
                    Some(art) => {
                        (art.touched >> pixel & 1 != 0, art.covered >> pixel & 1 != 0, art_contents(art, strip, pixel))
                    }
                    None => (value != 0, true, palette[usize::from(strip.palette + value)].into()),
                };
                if shows && in_front[x] != HIDDEN {
                    let place = (FIRST_SPRITE + usize::from(in_front[x])).min(CONTROL - 1);
                    dots[x][place] = layer.slot(x, strip.priority, contents) & kept;
                    in_front[x] = if hides { HIDDEN } else { in_front[x] + 1 };
                }
            }
        }
    }
}
