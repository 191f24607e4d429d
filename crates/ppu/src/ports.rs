//! $2100-$213F as the CPU sees them. Each access first brings up to date the stages that it can affect.

use serde::{Deserialize, Serialize};
use supercycle_plain::{InvalidState, Region, Register, require};

use crate::observer::{Observer, Watcher, watcher};
use crate::registers::Registers;
use crate::schedule::Stages;
use crate::sprites::{RANGE_OVER, TIME_OVER};
use crate::{Position, Ppu, PpuState, Revision};

const PPU1_VERSION: u8 = 1;
const PPU2_VERSION: u8 = 3;

/// The address counters and latches behind the ports.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub(crate) struct Ports {
    /// $2102 and $2103.
    pub oam_reload: [u8; 2],
    /// In bytes.
    pub oam_address: u16,
    pub oam_latch: u8,
    /// $2115.
    pub vram_control: u8,
    pub vram_address: u16,
    pub vram_prefetch: u16,
    /// In bytes.
    pub cgram_address: u16,
    pub cgram_latch: u8,
    /// The byte last written to any scroll register, and to any horizontal one.
    scroll_latches: [u8; 2],
    mode7_latch: u8,
    /// H and V.
    pub counters: [u16; 2],
    pub counters_latched: bool,
    counter_reads_high: [bool; 2],
    ppu1_bus: u8,
    ppu2_bus: u8,
}

impl Ports {
    pub fn validate(&self) -> Result<(), InvalidState> {
        require(self.oam_address < 0x400, "OAM address")?;
        require(self.cgram_address < 0x200, "CGRAM address")
    }

    pub fn reload_oam_address(&mut self) {
        self.oam_address = (u16::from_le_bytes(self.oam_reload) & 0x1FF) << 1;
    }

    pub fn rotates_priority(&self) -> bool {
        self.oam_reload[1] & 0x80 != 0
    }

    #[inline(always)]
    pub fn first_sprite(&self) -> u8 {
        if self.rotates_priority() { (self.oam_address >> 2) as u8 % 128 } else { 0 }
    }

    fn mode7_word(&mut self, high: u8) -> u16 {
        u16::from_le_bytes([std::mem::replace(&mut self.mode7_latch, high), high])
    }
}

impl Ppu {
    /// Writes to $2100 + `register`.
    #[inline]
    pub fn write(&mut self, at: Position, register: u8, value: u8, observer: &mut impl Observer) {
        self.write_port(at, register, value, watcher(observer));
    }

    /// Writes to $2100, given the byte that was on the data bus before. Under [`Revision::Quiet`] this is
    /// [`Self::write`].
    pub fn write_display(&mut self, at: Position, value: u8, stale: u8, observer: &mut impl Observer) {
        let early = match self.revision {
            Revision::OneChip if !self.state.beam.vblank => value & 0x80 | stale & 0x0F,
            Revision::ThreeChip if !self.state.beam.vblank => stale,
            _ => return self.write(at, 0, value, observer),
        };
        self.write(at, 0, early, observer);
        // No other access can come within the next dot, so the PPU may run ahead by that much.
        self.write(Position { clock: at.clock.saturating_add(4), ..at }, 0, value, observer);
    }

    /// Sets a register. An unchanged value wakes no stage.
    #[inline(always)]
    fn set<T: PartialEq>(
        &mut self,
        (at, watcher): (Position, Watcher<'_>),
        stages: Stages,
        value: T,
        field: impl Fn(&mut Registers) -> &mut T,
    ) {
        if *field(&mut self.state.registers) != value {
            self.sync(at, stages, watcher);
            *field(&mut self.state.registers) = value;
        }
    }

    fn write_port(&mut self, at: Position, register: u8, value: u8, watcher: Watcher<'_>) {
        let index = usize::from(register);
        let PpuState { registers, ports, beam, .. } = &mut self.state;
        match register {
            0x00 => {
                if registers.forced_blank() && beam.vblank && at.line == beam.line {
                    ports.reload_oam_address();
                }
                let toggles_blank = (registers.display ^ value) & 0x80 != 0;
                let stages = if toggles_blank { Stages::ALL } else { Stages::OUTPUT };
                self.set((at, watcher), stages, value & 0x8F, |registers| &mut registers.display);
                if toggles_blank {
                    self.scratch.forget_tiles();
                }
            }
            0x01 => {
                let resized = (registers.sprites ^ value) >> 5 != 0;
                self.set((at, watcher), Stages::SPRITES, value, |registers| &mut registers.sprites);
                self.sprite_table.stale |= resized;
            }
            0x02 | 0x03 => {
                // A line takes its first sprite as it starts, so only earlier lines need finishing.
                self.sync(at, Stages::NONE, watcher);
                self.state.ports.oam_reload[index - 2] = value;
                self.state.ports.reload_oam_address();
            }
            0x04 => self.write_oam(at, value, watcher),
            0x05 => self.set((at, watcher), Stages::PICTURE, value, |registers| &mut registers.background_mode),
            0x06 => {
                let turns_on = registers.mosaic & 0x0F == 0 && value & 0x0F != 0;
                self.set((at, watcher), Stages::PICTURE, value, |registers| &mut registers.mosaic);
                if turns_on {
                    self.state.mosaic.restart(self.state.beam.line);
                }
            }
            0x07..=0x0A => self.set((at, watcher), Stages::FETCH, value, |all| &mut all.backgrounds[index - 7].map),
            0x0B | 0x0C => self.set((at, watcher), Stages::FETCH, value, |all| &mut all.tile_bases[index - 0x0B]),
            0x0D..=0x14 => self.write_scroll(at, (index - 0x0D) / 2, (index - 0x0D) % 2, value, watcher),
            0x15 => ports.vram_control = value,
            0x16 | 0x17 => {
                ports.vram_address.set_byte(index - 0x16, value);
                self.prefetch_vram(at);
            }
            0x18 | 0x19 => self.write_vram(at, register & 1, value, watcher),
            0x1A..=0x20 => {
                // Games use A and B as a multiplier, which must not wake a PPU in another mode.
                if registers.mode() == 7 {
                    self.sync(at, Stages::OUTPUT, watcher);
                }
                let (mode7, ports) = (&mut self.state.registers.mode7, &mut self.state.ports);
                match register {
                    0x1A => mode7.select = value,
                    0x1B..=0x1E => mode7.matrix[index - 0x1B] = ports.mode7_word(value).cast_signed(),
                    _ => mode7.centre[index - 0x1F] = ports.mode7_word(value) & 0x1FFF,
                }
            }
            0x21 => ports.cgram_address = u16::from(value) << 1,
            0x22 => self.write_cgram(at, value, watcher),
            0x23..=0x31 => self.set((at, watcher), Stages::OUTPUT, value, |registers| match register {
                0x23..=0x25 => &mut registers.window_select[index - 0x23],
                0x26..=0x29 => &mut registers.window_edges[index - 0x26],
                0x2A | 0x2B => &mut registers.window_logic[index - 0x2A],
                0x2C | 0x2D => &mut registers.screen_layers[index - 0x2C],
                0x2E | 0x2F => &mut registers.windowed_layers[index - 0x2E],
                0x30 => &mut registers.math_select,
                _ => &mut registers.math_control,
            }),
            0x32 => {
                let chosen = u16::from(value >> 5);
                let channels = chosen & 1 | (chosen & 2) << 4 | (chosen & 4) << 8;
                let colour = registers.fixed_colour & !(channels * 31) | (channels * u16::from(value & 31));
                self.set((at, watcher), Stages::OUTPUT, colour, |registers| &mut registers.fixed_colour);
            }
            0x33 => {
                let resized = (registers.screen_mode ^ value) & 2 != 0;
                self.set((at, watcher), Stages::ALL, value, |registers| &mut registers.screen_mode);
                self.sprite_table.stale |= resized;
            }
            _ => {}
        }
    }

    #[inline(always)]
    fn write_scroll(&mut self, at: Position, background: usize, axis: usize, high: u8, watcher: Watcher<'_>) {
        let (registers, ports) = (&self.state.registers, &mut self.state.ports);
        let [any, horizontal] = ports.scroll_latches;
        let low = if axis == 0 { any & !7 | horizontal & 7 } else { any };
        ports.scroll_latches = [high, if axis == 0 { high } else { horizontal }];
        let scroll = u16::from_le_bytes([low, high]) & 0x3FF;
        let old_mode7 = registers.mode7.scroll[axis];
        let mode7 = if background == 0 { ports.mode7_word(high) & 0x1FFF } else { old_mode7 };
        if scroll != registers.backgrounds[background].scroll[axis] || mode7 != old_mode7 {
            self.sync(at, Stages::PICTURE, watcher);
            self.state.registers.backgrounds[background].scroll[axis] = scroll;
            self.state.registers.mode7.scroll[axis] = mode7;
        }
    }

    /// Reads $2100 + `register`. `latch_pin_high` is bit 7 of $4201. $2137 only returns open bus: the system calls
    /// [`Self::latch_counters`].
    #[inline]
    pub fn read(
        &mut self,
        at: Position,
        register: u8,
        cpu_open_bus: u8,
        latch_pin_high: bool,
        observer: &mut impl Observer,
    ) -> u8 {
        match register {
            0x34..=0x36 | 0x38..=0x3A | 0x3E => {
                self.state.ports.ppu1_bus = self.read_ppu1(at, register, watcher(observer));
                self.state.ports.ppu1_bus
            }
            0x3B..=0x3D | 0x3F => {
                self.state.ports.ppu2_bus = self.read_ppu2(at, register, latch_pin_high, watcher(observer));
                self.state.ports.ppu2_bus
            }
            // PPU1 answers to some of its write-only registers, with the byte that it last sent.
            ..0x30 if matches!(register & 0x0F, 4..=6 | 8..=10) => self.state.ports.ppu1_bus,
            _ => cpu_open_bus,
        }
    }

    fn read_ppu1(&mut self, at: Position, register: u8, watcher: Watcher<'_>) -> u8 {
        match register {
            0x34..=0x36 => {
                let [a, b, ..] = self.state.registers.mode7.matrix;
                (i32::from(a) * i32::from(b >> 8)).to_le_bytes()[usize::from(register - 0x34)]
            }
            0x38 => self.read_oam(at, watcher),
            0x39 | 0x3A => self.read_vram(at, register - 0x39),
            _ => {
                self.sync(at, Stages::SPRITES, watcher);
                self.state.sprites.overflow & (RANGE_OVER | TIME_OVER) | self.state.ports.ppu1_bus & 0x10 | PPU1_VERSION
            }
        }
    }

    fn read_ppu2(&mut self, at: Position, register: u8, latch_pin_high: bool, watcher: Watcher<'_>) -> u8 {
        let ports = &mut self.state.ports;
        let bus = ports.ppu2_bus;
        match register {
            0x3B => self.read_cgram(at, bus, watcher),
            0x3C | 0x3D => {
                let counter = usize::from(register - 0x3C);
                let [low, high] = ports.counters[counter].to_le_bytes();
                ports.counter_reads_high[counter] ^= true;
                if ports.counter_reads_high[counter] { low } else { high & 1 | bus & 0xFE }
            }
            _ => {
                // While the pin is held low, the flag reads as set and a read does not clear it.
                let latched = !latch_pin_high || std::mem::take(&mut ports.counters_latched);
                ports.counter_reads_high = [false; 2];
                let (field, pal) = (self.state.beam.field, self.region == Region::Pal);
                u8::from(field) << 7 | u8::from(latched) << 6 | bus & 0x20 | u8::from(pal) << 4 | PPU2_VERSION
            }
        }
    }
}
