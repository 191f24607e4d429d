//! The CPU's access to VRAM, OAM and CGRAM, which the renderer takes over while it draws.

use crate::observer::{Observer, Watcher, watcher};
use crate::ports::Ports;
use crate::schedule::Stages;
use crate::state::{LAST_VBLANK_START, vram_word};
use crate::{Position, Ppu};

impl Ports {
    /// The word that the VRAM address names once $2115 has rotated its low 8, 9 or 10 bits left by 3.
    #[inline(always)]
    fn vram_target(&self) -> u16 {
        let address = self.vram_address & 0x7FFF;
        match self.vram_control >> 2 & 3 {
            0 => address,
            remap => {
                let (rotated, shift) = ((0x80 << remap) - 1, 4 + remap);
                address & !rotated | address << 3 & rotated | address >> shift & 7
            }
        }
    }

    /// Whether an access to byte 0 or 1 of a word moves the address.
    #[inline(always)]
    fn vram_steps_on(&self, byte: u8) -> bool {
        self.vram_control >> 7 == byte
    }

    #[inline(always)]
    fn step_vram(&mut self) {
        self.vram_address = self.vram_address.wrapping_add([1, 32, 128, 128][usize::from(self.vram_control & 3)]);
    }

    #[inline(always)]
    fn next_oam_address(&mut self) -> usize {
        let address = self.oam_address;
        self.oam_address = (address + 1) % 0x400;
        address.into()
    }

    #[inline(always)]
    fn next_cgram_address(&mut self) -> u16 {
        let address = self.cgram_address;
        self.cgram_address = (address + 1) % 0x200;
        address
    }
}

/// The 32 bytes of the high table repeat from $200 to $3FF.
#[inline(always)]
fn oam_index(address: usize) -> usize {
    if address < 0x200 { address } else { address & 0x21F }
}

impl Ppu {
    #[inline(always)]
    fn is_rendering(&self) -> bool {
        !self.state.beam.vblank && !self.state.registers.forced_blank()
    }

    /// Turning overscan on after line 225 does not resume the picture, but it does lock VRAM again.
    ///
    /// No stage needs waking for an access while it is open: those that read it ran up to the start of the blank.
    #[inline(always)]
    fn vram_is_open(&self, at: Position) -> bool {
        let registers = &self.state.registers;
        registers.forced_blank() || self.state.beam.vblank && !(registers.overscan() && at.line < LAST_VBLANK_START)
    }

    pub(crate) fn prefetch_vram(&mut self, at: Position) {
        let word = vram_word(&self.state.vram, self.state.ports.vram_target());
        self.state.ports.vram_prefetch = if self.vram_is_open(at) || self.lenient_vram { word } else { 0 };
    }

    pub(crate) fn read_vram(&mut self, at: Position, byte: u8) -> u8 {
        let value = (self.state.ports.vram_prefetch >> (8 * byte)) as u8;
        if self.state.ports.vram_steps_on(byte) {
            self.prefetch_vram(at);
            self.state.ports.step_vram();
        }
        value
    }

    #[inline(always)]
    pub(crate) fn write_vram(&mut self, at: Position, byte: u8, value: u8, watcher: Watcher<'_>) {
        let index = usize::from(self.state.ports.vram_target() << 1 | u16::from(byte));
        if self.vram_is_open(at) || self.force_vram_open(at, self.state.vram[index] != value, watcher) {
            self.state.vram[index] = value;
        }
        if self.state.ports.vram_steps_on(byte) {
            self.state.ports.step_vram();
        }
    }

    /// For a write that a console would lose. Says whether it goes through all the same.
    #[cold]
    fn force_vram_open(&mut self, at: Position, changes: bool, watcher: Watcher<'_>) -> bool {
        if !self.lenient_vram {
            self.lost_vram_writes = self.lost_vram_writes.saturating_add(changes.into());
        } else if changes {
            self.sync(at, Stages::ALL, watcher);
            self.scratch.forget_tiles();
        }
        self.lenient_vram
    }

    /// Lets the CPU reach VRAM while the picture is drawn. No console does, but old ROM hacks count on it.
    pub fn set_lenient_vram(&mut self, on: bool) {
        self.lenient_vram = on;
    }

    /// See [`Self::set_lenient_vram`].
    pub fn vram_is_lenient(&self) -> bool {
        self.lenient_vram
    }

    /// How many writes would have changed VRAM, had the picture not been drawing. It is no part of the state.
    pub fn lost_vram_writes(&self) -> u32 {
        self.lost_vram_writes
    }

    fn busy_sprite(&self) -> usize {
        self.state.sprites.busy_with(self.state.beam.sprite_dots).into()
    }

    pub(crate) fn read_oam(&mut self, at: Position, watcher: Watcher<'_>) -> u8 {
        self.sync(at, Stages::SPRITES, watcher);
        let address = self.state.ports.next_oam_address();
        self.state.oam[if self.is_rendering() { 4 * self.busy_sprite() } else { oam_index(address) }]
    }

    pub(crate) fn write_oam(&mut self, at: Position, value: u8, watcher: Watcher<'_>) {
        self.sync(at, Stages::SPRITES, watcher);
        if self.is_rendering() {
            let index = 0x200 + self.busy_sprite() / 4;
            self.state.oam[index] = value;
            self.state.ports.oam_latch = value;
            self.state.ports.next_oam_address();
            self.sprite_table.stale = true;
        } else {
            self.store_oam(value);
        }
    }

    /// The low table takes a word at a time, the high table a byte.
    #[inline(always)]
    fn store_oam(&mut self, value: u8) {
        let (ports, oam) = (&mut self.state.ports, &mut self.state.oam);
        let address = ports.next_oam_address();
        if address.is_multiple_of(2) {
            ports.oam_latch = value;
        }
        if address >= 0x200 {
            oam[oam_index(address)] = value;
        } else if address % 2 == 1 {
            oam[address - 1..=address].copy_from_slice(&[ports.oam_latch, value]);
        }
        self.sprite_table.stale = true;
    }

    /// The colour that an access to `address` reaches: while pixels are drawn, the one last looked up.
    #[inline(always)]
    fn cgram_target(&mut self, at: Position, address: u16, watcher: Watcher<'_>) -> u8 {
        self.sync(at, Stages::OUTPUT, watcher);
        let taken = self.is_rendering() && at.line > 0 && (88..1096).contains(&at.clock);
        if taken { self.state.pipeline.last.index } else { (address / 2) as u8 }
    }

    pub(crate) fn read_cgram(&mut self, at: Position, open_bus: u8, watcher: Watcher<'_>) -> u8 {
        let address = self.state.ports.next_cgram_address();
        let index = self.cgram_target(at, address, watcher);
        let [low, high] = self.state.cgram.as_chunks().0[usize::from(index)];
        if address.is_multiple_of(2) { low } else { high & 0x7F | open_bus & 0x80 }
    }

    #[inline(always)]
    pub(crate) fn write_cgram(&mut self, at: Position, value: u8, watcher: Watcher<'_>) {
        let address = self.state.ports.next_cgram_address();
        if address.is_multiple_of(2) {
            self.state.ports.cgram_latch = value;
        } else {
            let index = self.cgram_target(at, address, watcher);
            let bytes = [self.state.ports.cgram_latch, value & 0x7F];
            self.state.cgram.as_chunks_mut().0[usize::from(index)] = bytes;
            self.palette.set(index, u16::from_le_bytes(bytes));
        }
    }

    /// Writes byte `i` of `data` to `registers[i % 4]`, as a DMA from `at` on does. The transfer must end before the
    /// next frame or vertical blank starts.
    ///
    /// Returns false, having done nothing, if the result could depend on the time of each byte.
    #[inline]
    pub fn write_block(&mut self, at: Position, registers: [u8; 4], data: &[u8], observer: &mut impl Observer) -> bool {
        self.write_ports(at, registers, data, watcher(observer))
    }

    fn write_ports(&mut self, at: Position, registers: [u8; 4], data: &[u8], watcher: Watcher<'_>) -> bool {
        let timeless = |register: &u8| match register {
            // With priority rotation, each line starts from wherever the address has got to.
            0x04 => self.state.beam.vblank || !self.state.ports.rotates_priority(),
            0x18 | 0x19 => self.vram_is_open(at),
            other => *other == 0x22,
        };
        if self.is_rendering() || !registers.iter().all(timeless) {
            return false;
        }
        self.sync(at, Stages::NONE, watcher);
        let rest = match registers {
            [0x18, 0x19, 0x18, 0x19] if self.state.ports.vram_control & 0x8F == 0x80 => self.copy_to_vram(data),
            [0x04, 0x04, 0x04, 0x04] => self.copy_to_oam(data),
            _ => data,
        };
        for (index, &value) in rest.iter().enumerate() {
            match registers[index % 4] {
                0x04 => self.store_oam(value),
                0x22 => self.write_cgram(at, value, None),
                register => self.write_vram(at, register & 1, value, None),
            }
        }
        true
    }

    /// Copies whole words to consecutive addresses, and returns the byte left over, if any.
    fn copy_to_vram<'a>(&mut self, mut data: &'a [u8]) -> &'a [u8] {
        let ports = &mut self.state.ports;
        while data.len() >= 2 {
            let room = &mut self.state.vram[2 * usize::from(ports.vram_target())..];
            let (words, rest) = data.split_at(room.len().min(data.len() & !1));
            room[..words.len()].copy_from_slice(words);
            ports.vram_address = ports.vram_address.wrapping_add((words.len() / 2) as u16);
            data = rest;
        }
        data
    }

    /// Copies whole words into the low table, and returns the bytes left over.
    fn copy_to_oam<'a>(&mut self, data: &'a [u8]) -> &'a [u8] {
        let ports = &mut self.state.ports;
        let start = usize::from(ports.oam_address);
        let (words, rest) = data.split_at(0x200usize.saturating_sub(start).min(data.len()) & !1);
        let ([.., latched, _], 0) = (words, start % 2) else { return data };
        self.state.oam[start..start + words.len()].copy_from_slice(words);
        ports.oam_latch = *latched;
        ports.oam_address += words.len() as u16;
        self.sprite_table.stale = true;
        rest
    }
}
