//! The picture processor of the SNES (5C77 and 5C78).
//!
//! The system owns the beam and passes its [`Position`] with each access. The PPU lags behind and catches up in
//! spans, only as far as an access requires. Where the spans are cut changes neither state nor picture.
//!
//! A line is held as bit planes, 256 bits each, so that scrolling, priority and windows cost a few vector
//! operations per line. Pixels become colours only at the very end.
//!
//! ```
//! use supercycle_plain::{Fill, Region};
//! use supercycle_ppu::{Position, Ppu};
//!
//! let mut ppu = Ppu::new(Region::Ntsc, Fill::Zeros);
//! let start = Position { line: 0, clock: 0 };
//! // Make colour 0 red, then turn the screen on.
//! for (register, value) in [(0x22, 0x1F), (0x22, 0x00), (0x00, 0x0F)] {
//!     ppu.write(start, register, value, &mut ());
//! }
//! ppu.start_vblank(225, &mut ());
//! assert_eq!(ppu.frame().pixels[0], 0xF800);
//! ```
#![forbid(unsafe_code)]

mod background;
mod bits;
mod colour;
mod layer;
mod memory;
mod mode7;
mod mosaic;
mod observer;
mod output;
mod picture;
mod ports;
mod registers;
mod schedule;
mod screen;
mod sprites;
mod state;
mod tile_rows;

use fearless_simd::Level;
use supercycle_plain::{Fill, Region};

pub use mode7::Mode7;
pub use observer::{Dots, LayerLine, Observer, Source, Span, Strip};
pub use picture::Frame;
pub use registers::{BackgroundRegisters, Registers};
pub use state::PpuState;

use observer::watcher;
use schedule::Stages;

/// A place of the beam.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord)]
pub struct Position {
    /// The V counter.
    pub line: u16,
    /// Master clocks into the line.
    pub clock: u16,
}

impl Position {
    /// The H counter. Dots 323 and 327 last 6 clocks, and the others 4.
    #[inline(always)]
    pub fn dot(self) -> u16 {
        (self.clock - 2 * (u16::from(self.clock > 1292) + u16::from(self.clock > 1310))) / 4
    }
}

/// How a write to $2100 settles. Real consoles briefly take the byte that was on the data bus before it.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, serde::Serialize, serde::Deserialize)]
pub enum Revision {
    /// The written value applies at once, which is what games are made for.
    #[default]
    Quiet,
    /// The stale byte sets the brightness for a dot.
    OneChip,
    /// The stale byte sets the brightness and forced blank for a dot.
    ThreeChip,
}

/// Both PPU chips, their memories and the picture that they draw.
#[derive(Clone)]
pub struct Ppu {
    state: PpuState,
    region: Region,
    revision: Revision,
    level: Level,
    drawing: bool,
    lenient_vram: bool,
    lost_vram_writes: u32,
    sprite_table: sprites::Table,
    palette: colour::Palette,
    scratch: Box<output::Scratch>,
    picture: picture::Picture,
}

impl Ppu {
    /// A PPU just switched on, in forced blank at the start of a frame.
    pub fn new(region: Region, fill: Fill) -> Self {
        let state = PpuState::new(fill);
        Self {
            palette: colour::Palette::new(&state.cgram),
            state,
            region,
            revision: Revision::default(),
            level: Level::new(),
            drawing: true,
            lenient_vram: false,
            lost_vram_writes: 0,
            sprite_table: sprites::Table::STALE,
            scratch: Box::default(),
            picture: picture::Picture::default(),
        }
    }

    /// The reset button blanks the screen. Memories and all other registers survive.
    pub fn reset(&mut self, at: Position) {
        self.sync(at, Stages::ALL, None);
        self.state.registers.display |= 0x80;
    }

    /// All that changes. Call [`Self::run_to`] first, so that it does not depend on how far the PPU lags.
    pub fn state(&self) -> &PpuState {
        &self.state
    }

    /// Continues from `state`, which must have passed [`PpuState::validate`] if it came from outside.
    pub fn restore(&mut self, state: &PpuState) {
        self.state.clone_from(state);
        self.forget_caches();
    }

    /// Lets a debugger change VRAM, OAM and CGRAM, in that order of arguments.
    pub fn edit_memories(&mut self, edit: impl FnOnce(&mut [u8; 0x10000], &mut [u8; 544], &mut [u8; 512])) {
        edit(&mut self.state.vram, &mut self.state.oam, &mut self.state.cgram);
        self.forget_caches();
    }

    fn forget_caches(&mut self) {
        self.sprite_table.stale = true;
        self.scratch.forget_tiles();
        self.palette = colour::Palette::new(&self.state.cgram);
    }

    /// Brings every stage up to `at`.
    #[inline]
    pub fn run_to(&mut self, at: Position, observer: &mut impl Observer) {
        self.sync(at, Stages::ALL, watcher(observer));
    }

    /// Latches the beam counters for $213C and $213D.
    pub fn latch_counters(&mut self, dot: u16, line: u16) {
        let ports = &mut self.state.ports;
        ports.counters = [dot & 0x1FF, line & 0x1FF];
        ports.counters_latched = true;
    }

    /// Bit 2 of $2133, as last written.
    #[inline]
    pub fn overscan(&self) -> bool {
        self.state.registers.overscan()
    }

    /// Bit 0 of $2133, as last written.
    #[inline]
    pub fn interlace(&self) -> bool {
        self.state.registers.interlace()
    }

    /// Call at line 0, clock 0, with the field and interlace mode that the system latched.
    pub fn start_frame(&mut self, field: bool, interlace: bool, _observer: &mut impl Observer) {
        self.state.start_frame(field, interlace);
        self.scratch.forget_tiles();
    }

    /// Call at clock 0 of the first line of vertical blank, 225 to 240. Finishes and publishes the picture.
    pub fn start_vblank(&mut self, line: u16, observer: &mut impl Observer) {
        let line = line.clamp(225, state::LAST_VBLANK_START);
        self.sync(Position { line, clock: 0 }, Stages::NONE, watcher(observer));
        let state = &mut self.state;
        state.beam.vblank = true;
        if !state.registers.forced_blank() {
            state.ports.reload_oam_address();
        }
        if self.drawing {
            self.picture.publish(usize::from(line) - 1, &state.beam);
        }
    }

    /// The picture last published. It is whole until line 1 of the next frame is drawn.
    pub fn frame(&self) -> Frame<'_> {
        self.picture.frame()
    }

    /// Turns pixel output off for frames that nobody sees. The state is the same either way.
    pub fn set_drawing(&mut self, on: bool) {
        self.drawing = on;
    }

    /// Chooses how [`Self::write_display`] behaves.
    pub fn set_revision(&mut self, revision: Revision) {
        self.revision = revision;
    }

    /// Turns the use of vector instructions off or on. The results are the same either way.
    pub fn set_vectors(&mut self, on: bool) {
        self.limit_vectors(if on { usize::MAX } else { 0 });
    }

    /// Uses no vector of more than `bits` bits, to test or time what an older processor runs.
    pub fn limit_vectors(&mut self, bits: usize) {
        let best = Level::new();
        self.level = match bits {
            ..128 => Level::fallback(),
            #[cfg(target_arch = "x86_64")]
            128..256 => best.as_sse4_2().map_or(best, Level::Sse4_2),
            #[cfg(target_arch = "x86_64")]
            256..512 => best.as_avx2().map_or(best, Level::Avx2),
            _ => best,
        };
    }
}
