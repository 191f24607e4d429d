//! VRAM, OAM and CGRAM as pictures. Addresses count words, as the PPU's registers do.

use supercycle::ppu::PpuState;
use supercycle_formats::tiles;
pub use supercycle_formats::tiles::rgba;

/// Tiles in a row of a sheet.
pub const SHEET_COLUMNS: usize = 16;

/// A picture with four bytes a pixel: red, green, blue and alpha. What is transparent is all zeros.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Image {
    /// Pixels in a row.
    pub width: usize,
    /// Rows.
    pub height: usize,
    /// Row after row.
    pub pixels: Vec<[u8; 4]>,
}

/// How a tile's pixels are stored.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Depth {
    /// In 2, 4 or 8 bit planes.
    Planes(u8),
    /// In the high bytes of 64 words.
    Mode7,
}

impl Depth {
    /// The words of a tile.
    pub fn words(self) -> usize {
        if let Self::Planes(planes) = self { 4 * usize::from(planes) } else { 64 }
    }

    /// The colours of a palette.
    pub fn colours(self) -> usize {
        if let Self::Planes(planes) = self { 1 << planes } else { 256 }
    }

    /// The tiles that there can be.
    pub fn tiles(self) -> usize {
        if self == Self::Mode7 { 256 } else { 0x8000 / self.words() }
    }
}

fn word(ppu: &PpuState, address: usize) -> u16 {
    u16::from_le_bytes(ppu.vram().as_chunks().0[address % 0x8000])
}

/// An entry of CGRAM, as BGR555.
pub fn colour(ppu: &PpuState, index: u8) -> u16 {
    u16::from_le_bytes(ppu.cgram().as_chunks().0[usize::from(index)])
}

/// One tile, as it is to be drawn.
#[derive(Clone, Copy)]
struct Tile {
    address: usize,
    depth: Depth,
    first_colour: usize,
    flips: [bool; 2],
}

impl Image {
    fn new(width: usize, height: usize) -> Self {
        Self { width, height, pixels: vec![[0; 4]; width * height] }
    }

    fn draw(&mut self, ppu: &PpuState, tile: Tile, left: usize, top: usize) {
        let [mirror_x, mirror_y] = tile.flips.map(|flip| 7 * usize::from(flip));
        let indexes = match tile.depth {
            Depth::Mode7 => tiles::mode7(ppu.vram(), tile.address),
            Depth::Planes(planes) => tiles::planar(ppu.vram(), tile.address, planes),
        };
        for (y, &indexes) in indexes.as_chunks::<8>().0.iter().enumerate() {
            let row = &mut self.pixels[(top + (y ^ mirror_y)) * self.width + left..][..8];
            for (x, index) in indexes.into_iter().enumerate().filter(|(_, index)| *index != 0) {
                row[x ^ mirror_x] = rgba(colour(ppu, (tile.first_colour + usize::from(index)) as u8));
            }
        }
    }

    /// Tiles whose numbers go by 1 across and 16 down, flipped as a whole.
    fn draw_block(&mut self, ppu: &PpuState, size: [usize; 2], at: [usize; 2], tile: impl Fn(usize, usize) -> Tile) {
        for (column, row) in (0..size[1]).flat_map(|row| (0..size[0]).map(move |column| (column, row))) {
            let tile = tile(column, row);
            let place =
                |axis: usize, index| at[axis] + 8 * if tile.flips[axis] { size[axis] - 1 - index } else { index };
            self.draw(ppu, tile, place(0, column), place(1, row));
        }
    }
}

/// All of VRAM as tiles in one palette, in rows of [`SHEET_COLUMNS`].
pub fn tile_sheet(ppu: &PpuState, depth: Depth, palette: usize) -> Image {
    let mut image = Image::new(8 * SHEET_COLUMNS, 8 * depth.tiles() / SHEET_COLUMNS);
    for number in 0..depth.tiles() {
        let tile =
            Tile { address: number * depth.words(), depth, first_colour: palette * depth.colours(), flips: [false; 2] };
        image.draw(ppu, tile, number % SHEET_COLUMNS * 8, number / SHEET_COLUMNS * 8);
    }
    image
}

/// A cell of a map.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Cell {
    /// Where its entry is.
    pub address: u16,
    /// Its tile's number.
    pub tile: u16,
    /// Its palette.
    pub palette: u8,
    /// Its priority bit.
    pub priority: bool,
    /// Whether it is flipped across, and down.
    pub flips: [bool; 2],
}

/// A background's map, as the registers now describe it.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Map {
    /// How its tiles are stored.
    pub depth: Depth,
    /// Where its entries begin.
    pub address: u16,
    /// Where its tiles begin.
    pub tile_address: u16,
    /// Cells across and down.
    pub cells: [usize; 2],
    /// Pixels across and down a cell.
    pub cell_size: [usize; 2],
    /// The pixel at the screen's top left. Mode 7 has none.
    pub scroll: Option<[usize; 2]>,
    first_colour: usize,
}

impl Map {
    /// The map of background 0 to 3, if `mode` has one. Games change modes within a frame, so the caller chooses.
    pub fn of(ppu: &PpuState, background: usize, mode: u8) -> Option<Self> {
        let mut registers = *ppu.registers();
        registers.background_mode = registers.background_mode & !7 | mode & 7;
        let (own, planes) = (registers.backgrounds.get(background)?, registers.depth(background));
        if registers.mode() == 7 {
            let (depth, cells, cell_size) = (Depth::Mode7, [128; 2], [8; 2]);
            let map = Self { depth, address: 0, tile_address: 0, cells, cell_size, scroll: None, first_colour: 0 };
            return (background == 0).then_some(map);
        }
        let (is_hires, height) =
            (matches!(registers.mode(), 5 | 6), 8 << usize::from(registers.large_tiles(background)));
        let [x, y] = own.scroll.map(|scroll| usize::from(scroll & 0x3FF));
        (planes > 0).then_some(Self {
            depth: Depth::Planes(planes),
            address: u16::from(own.map & 0x7C) << 8,
            tile_address: registers.tile_base(background),
            cells: [32 << (own.map & 1), 32 << (own.map >> 1 & 1)],
            cell_size: [if is_hires { 16 } else { height }, height],
            // The first line shown is line 1.
            scroll: Some([x << usize::from(is_hires), y + 1]),
            first_colour: if registers.mode() == 0 { 32 * background } else { 0 },
        })
    }

    /// The cell in a column and row.
    pub fn cell(&self, ppu: &PpuState, column: usize, row: usize) -> Cell {
        let in_screens = (row / 32 * (self.cells[0] / 32) + column / 32) * 1024 + row % 32 * 32 + column % 32;
        let is_mode7 = self.depth == Depth::Mode7;
        let address = (usize::from(self.address) + if is_mode7 { row * 128 + column } else { in_screens }) % 0x8000;
        let entry = word(ppu, address) & if is_mode7 { 0xFF } else { 0xFFFF };
        let bit = |index: u16| entry >> index & 1 != 0;
        let (tile, palette) = (entry & 0x3FF, (entry >> 10 & 7) as u8);
        Cell { address: address as u16, tile, palette, priority: bit(13), flips: [bit(14), bit(15)] }
    }

    /// The whole map.
    pub fn image(&self, ppu: &PpuState) -> Image {
        let ([columns, rows], [width, height]) = (self.cells, self.cell_size);
        let mut image = Image::new(columns * width, rows * height);
        for (column, row) in (0..rows).flat_map(|row| (0..columns).map(move |column| (column, row))) {
            let cell = self.cell(ppu, column, row);
            image.draw_block(ppu, [width / 8, height / 8], [column * width, row * height], |across, down| Tile {
                address: usize::from(self.tile_address)
                    + (usize::from(cell.tile) + across + 16 * down) % 1024 * self.depth.words(),
                depth: self.depth,
                first_colour: self.first_colour + usize::from(cell.palette) * self.depth.colours(),
                flips: cell.flips,
            });
        }
        image
    }
}

/// An entry of OAM.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Sprite {
    /// Its left edge, from -256.
    pub x: i16,
    /// Its top, which wraps.
    pub y: u8,
    /// Its width and height.
    pub size: [usize; 2],
    /// Its first tile, from 0 to 511.
    pub tile: u16,
    /// From 0 to 7.
    pub palette: u8,
    /// From 0 to 3.
    pub priority: u8,
    /// Whether it is flipped across, and down.
    pub flips: [bool; 2],
}

impl Sprite {
    /// Sprite 0 to 127.
    pub fn of(ppu: &PpuState, number: usize) -> Self {
        let [x, y, tile, attributes] = ppu.oam().as_chunks().0[number % 128];
        let extra = ppu.oam()[512 + number % 128 / 4] >> (number % 4 * 2);
        let (width, height) = ppu.registers().sprite_sizes()[usize::from(extra >> 1 & 1)];
        Self {
            x: i16::from(x) - 256 * i16::from(extra & 1),
            y,
            size: [width.into(), height.into()],
            tile: u16::from_le_bytes([tile, attributes & 1]),
            palette: attributes >> 1 & 7,
            priority: attributes >> 4 & 3,
            flips: [attributes & 0x40 != 0, attributes & 0x80 != 0],
        }
    }

    /// Whether any of it lies on the first 224 lines.
    pub fn is_on_screen(&self) -> bool {
        self.x + self.size[0] as i16 > 0 && (self.y < 224 || usize::from(self.y) + self.size[1] > 256)
    }

    fn draw(&self, ppu: &PpuState, image: &mut Image, at: [usize; 2]) {
        let (select, tile) = (usize::from(ppu.registers().sprites), usize::from(self.tile));
        let table = ((select & 7) << 13) + tile / 256 * (((select >> 3 & 3) + 1) << 12);
        image.draw_block(ppu, self.size.map(|pixels| pixels / 8), at, |across, down| Tile {
            address: table + 16 * ((tile + across) & 0x0F | (tile + 16 * down) & 0xF0),
            depth: Depth::Planes(4),
            first_colour: 128 + 16 * usize::from(self.palette),
            flips: self.flips,
        });
    }
}

/// All 128 sprites in rows of [`SHEET_COLUMNS`], each in the middle of a square that fits the largest.
pub fn sprite_sheet(ppu: &PpuState) -> Image {
    let side = usize::from(ppu.registers().sprite_sizes()[1].1);
    let mut image = Image::new(side * SHEET_COLUMNS, side * 128 / SHEET_COLUMNS);
    for number in 0..128 {
        let (sprite, cell) = (Sprite::of(ppu, number), [number % SHEET_COLUMNS, number / SHEET_COLUMNS]);
        sprite.draw(ppu, &mut image, [0, 1].map(|axis| cell[axis] * side + (side - sprite.size[axis]) / 2));
    }
    image
}
