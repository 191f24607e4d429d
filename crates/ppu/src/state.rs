//! Everything in the PPU that changes, as plain data.

use serde::{Deserialize, Serialize};
use supercycle_plain::{Fill, InvalidState, Ram, require};

use crate::background::{FETCH_DOTS, Fetched};
use crate::mosaic::Mosaic;
use crate::output::LastPixel;
use crate::ports::Ports;
use crate::registers::Registers;
use crate::schedule::LINE_DOTS;
use crate::sprites::Sprites;

/// With overscan, vertical blank starts on this line.
pub(crate) const LAST_VBLANK_START: u16 = 240;

pub(crate) type Vram = [u8; 0x10000];
pub(crate) type Oam = [u8; 544];
pub(crate) type Cgram = [u8; 512];

/// The word at a VRAM word address. Bit 15 of the address is not connected.
#[inline(always)]
pub(crate) fn vram_word(vram: &Vram, address: u16) -> u16 {
    u16::from_le_bytes(vram.as_chunks().0[usize::from(address & 0x7FFF)])
}

/// How far each stage has run. All of them are on the same line.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub(crate) struct Beam {
    /// In vertical blank this stays at its first line.
    pub line: u16,
    pub fetch_dots: u16,
    pub sprite_dots: u16,
    pub pixels: u16,
    pub vblank: bool,
    pub field: bool,
    pub interlace: bool,
}

/// What lives only while a line is shown. It is cleared after the last pixel, so a span that reaches that pixel
/// may leave out whatever cannot be seen.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub(crate) struct Pipeline {
    pub fetched: Fetched,
    pub mode7_scroll: [u16; 2],
    pub last: LastPixel,
}

/// A snapshot of the PPU. It holds no picture and no cache.
#[derive(Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct PpuState {
    pub(crate) vram: Ram<0x10000>,
    pub(crate) oam: Ram<544>,
    pub(crate) cgram: Ram<512>,
    pub(crate) registers: Registers,
    pub(crate) ports: Ports,
    pub(crate) beam: Beam,
    pub(crate) mosaic: Mosaic,
    pub(crate) sprites: Sprites,
    pub(crate) pipeline: Pipeline,
}

impl Clone for PpuState {
    fn clone(&self) -> Self {
        Self { vram: self.vram.clone(), oam: self.oam.clone(), cgram: self.cgram.clone(), ..*self }
    }

    fn clone_from(&mut self, source: &Self) {
        let Self { vram, oam, cgram, registers, ports, beam, mosaic, sprites, pipeline } = source;
        self.vram.clone_from(vram);
        self.oam.clone_from(oam);
        self.cgram.clone_from(cgram);
        self.registers = *registers;
        self.ports = *ports;
        self.beam = *beam;
        self.mosaic = *mosaic;
        self.sprites = *sprites;
        self.pipeline = *pipeline;
    }
}

impl PpuState {
    pub(crate) fn new(fill: Fill) -> Self {
        let mut state = Self::default();
        fill.apply("vram", &mut state.vram[..]);
        fill.apply("oam", &mut state.oam[..]);
        fill.apply("cgram", &mut state.cgram[..]);
        state.cgram.iter_mut().skip(1).step_by(2).for_each(|high| *high &= 0x7F);
        state.registers.display = 0x80;
        state
    }

    /// Video RAM, as little-endian words.
    pub fn vram(&self) -> &[u8; 0x10000] {
        &self.vram
    }

    /// The sprite table: 128 entries of 4 bytes, then 2 more bits for each.
    pub fn oam(&self) -> &[u8; 544] {
        &self.oam
    }

    /// The palette: 256 little-endian BGR555 words.
    pub fn cgram(&self) -> &[u8; 512] {
        &self.cgram
    }

    /// The registers that shape the picture.
    pub fn registers(&self) -> &Registers {
        &self.registers
    }

    /// Checks a state that came from outside. One that passes cannot make the PPU panic or hang.
    pub fn validate(&self) -> Result<(), InvalidState> {
        let beam = &self.beam;
        require(beam.line <= LAST_VBLANK_START, "PPU line")?;
        require(beam.fetch_dots <= FETCH_DOTS && beam.sprite_dots <= LINE_DOTS && beam.pixels <= 256, "PPU dot")?;
        self.ports.validate()?;
        self.mosaic.validate()?;
        self.sprites.validate()
    }

    pub(crate) fn start_frame(&mut self, field: bool, interlace: bool) {
        self.beam = Beam { field, interlace, ..Beam::default() };
        self.pipeline = Pipeline::default();
        self.mosaic = Mosaic::default();
        self.sprites.start_frame(self.registers.forced_blank());
        self.start_line(0);
    }

    #[inline(always)]
    pub(crate) fn start_line(&mut self, line: u16) {
        // Line 0 only prepares the sprites of line 1.
        let (fetch_dots, pixels) = if line == 0 { (FETCH_DOTS, 256) } else { (0, 0) };
        self.beam = Beam { line, fetch_dots, sprite_dots: 0, pixels, ..self.beam };
        self.mosaic.start_line(line, self.registers.mosaic_size());
        self.sprites.start_line(line, self.ports.first_sprite());
    }
}
