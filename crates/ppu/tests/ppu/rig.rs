//! A PPU with a beam to move by hand. Colours are BGR555, and entry `n` of the palette starts as colour `n`.

use supercycle_plain::{Fill, Region};
use supercycle_ppu::{Position, Ppu};

/// Word addresses of the maps of BG1 to BG4. All tiles start at 0.
pub const MAPS: [u16; 4] = [0x4000, 0x5000, 0x6000, 0x7000];
pub const FLIP_X: u16 = 0x4000;
pub const FLIP_Y: u16 = 0x8000;
pub const IN_FRONT: u16 = 0x2000;
/// A clock at which HDMA writes.
pub const HBLANK: u16 = 1128;

pub fn bgr(red: u16, green: u16, blue: u16) -> u16 {
    red | green << 5 | blue << 10
}

/// The first clock at which a write is too late for the pixel before `x`. Pixel 0 is at dot 22.
pub fn before_pixel(x: u16) -> u16 {
    4 * (21 + x)
}

pub struct Rig {
    pub ppu: Ppu,
    at: Position,
}

impl Rig {
    /// In vertical blank with the screen on, `writes` done and every sprite below the picture.
    pub fn new(writes: &[(u8, u8)]) -> Self {
        let mut rig = Self { ppu: Ppu::new(Region::Ntsc, Fill::Zeros), at: Position::default() };
        rig.ppu.edit_memories(|_, oam, cgram| {
            (0..128).for_each(|sprite| oam[4 * sprite + 1] = 225);
            (0..256).for_each(|index| cgram[2 * index] = index as u8);
        });
        rig.finish().set(&[(0x00, 15), (0x07, 0x40), (0x08, 0x50), (0x09, 0x60), (0x0A, 0x70), (0x15, 0x80)]);
        rig.set(writes);
        rig
    }

    pub fn at(&mut self, line: u16, clock: u16) -> &mut Self {
        self.at = Position { line, clock };
        self
    }

    pub fn set(&mut self, writes: &[(u8, u8)]) -> &mut Self {
        writes.iter().for_each(|&(register, value)| self.ppu.write(self.at, register, value, &mut ()));
        self
    }

    /// Writes both bytes of a write-twice register.
    pub fn set_word(&mut self, register: u8, value: i32) -> &mut Self {
        self.set(&[(register, value as u8), (register, (value >> 8) as u8)])
    }

    pub fn read(&mut self, register: u8) -> u8 {
        self.ppu.read(self.at, register, 0x21, true, &mut ())
    }

    pub fn start(&mut self) -> &mut Self {
        self.start_field(false)
    }

    pub fn start_field(&mut self, field: bool) -> &mut Self {
        self.ppu.start_frame(field, self.ppu.interlace(), &mut ());
        self.at(0, 0)
    }

    pub fn finish(&mut self) -> &mut Self {
        let line = if self.ppu.overscan() { 240 } else { self.at.line.max(224) + 1 };
        self.ppu.start_vblank(line, &mut ());
        self.at(line + 1, 0)
    }

    pub fn draw(&mut self) -> &mut Self {
        self.start().finish()
    }

    pub fn poke(&mut self, address: u16, words: &[u16]) -> &mut Self {
        self.ppu.edit_memories(|vram, _, _| {
            for (place, word) in vram[2 * usize::from(address)..].chunks_mut(2).zip(words) {
                place.copy_from_slice(&word.to_le_bytes());
            }
        });
        self
    }

    pub fn word(&self, address: usize) -> u16 {
        u16::from_le_bytes(self.ppu.state().vram().as_chunks().0[address])
    }

    pub fn palette(&self, index: usize) -> u16 {
        u16::from_le_bytes(self.ppu.state().cgram().as_chunks().0[index])
    }

    pub fn colour(&mut self, index: u8, colour: u16) -> &mut Self {
        self.set(&[(0x21, index)]).set_word(0x22, colour.into())
    }

    /// Defines a tile of `depth` bits by its pixel at each `x` and `y`.
    pub fn tile(&mut self, depth: u16, number: u16, pixel: impl Fn(u16, u16) -> u16) -> &mut Self {
        let plane = |plane: u16, y: u16| (0..8).fold(0, |bits, x| bits << 1 | pixel(x, y) >> plane & 1);
        let word = |index: u16| plane(index / 8 * 2, index % 8) | plane(index / 8 * 2 + 1, index % 8) << 8;
        self.poke(number * 4 * depth, &(0..4 * depth).map(word).collect::<Vec<_>>())
    }

    pub fn fill_map(&mut self, background: usize, entry: u16) -> &mut Self {
        self.poke(MAPS[background], &[entry; 1024])
    }

    /// Places a sprite. Its top row is picture row `y`.
    pub fn sprite(&mut self, number: usize, (x, y): (i16, u8), tile: u8, attributes: u8, large: bool) -> &mut Self {
        self.ppu.edit_memories(|_, oam, _| {
            oam[4 * number..][..4].copy_from_slice(&[x as u8, y, tile, attributes]);
            let (extra, shift) = (&mut oam[512 + number / 4], number % 4 * 2);
            *extra = *extra & !(3 << shift) | (u8::from(x < 0) | u8::from(large) << 1) << shift;
        });
        self
    }

    /// Row 0 of the picture is line 1.
    pub fn pixel(&self, x: usize, row: usize) -> u16 {
        let rgb = self.ppu.frame().rows().nth(row).unwrap()[x];
        bgr(rgb >> 11, rgb >> 6 & 31, rgb & 31)
    }

    pub fn across<const N: usize>(&self, x: usize, row: usize) -> [u16; N] {
        std::array::from_fn(|index| self.pixel(x + index, row))
    }

    pub fn down<const N: usize>(&self, x: usize, row: usize) -> [u16; N] {
        std::array::from_fn(|index| self.pixel(x, row + index))
    }

    pub fn size(&self) -> (usize, usize) {
        (self.ppu.frame().width, self.ppu.frame().height)
    }
}
