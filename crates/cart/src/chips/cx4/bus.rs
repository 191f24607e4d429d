//! The cartridge's memory map, which the console and the chip share, and the chip's transfers over it.

use serde::{Deserialize, Serialize};

use super::{Cx4, DATA_RAM_SIZE, MASK, Memories};
use crate::{Location, mirror};

#[derive(Clone, Copy)]
pub enum Target {
    Rom(usize),
    SaveRam(usize),
    DataRam(usize),
    /// The low byte of $7Fxx.
    Port(u8),
    /// The chip answers with 0.
    Unused,
    Open,
}

pub fn decode(address: u32) -> Target {
    let (bank, offset) = (address as usize >> 16 & 0x7F, address as usize & 0xFFFF);
    match (bank, offset, offset & 0xFFF) {
        (_, 0x8000.., _) => Target::Rom(bank << 15 | offset & 0x7FFF),
        (0x70..=0x77, ..) => Target::SaveRam((bank & 7) << 15 | offset),
        (..0x40, 0x6000.., place @ ..DATA_RAM_SIZE) => Target::DataRam(place),
        (..0x40, 0x6000.., place @ 0xF40..) => Target::Port(place as u8),
        (..0x40, 0x6000.., _) => Target::Unused,
        _ => Target::Open,
    }
}

impl Target {
    /// The data RAM follows any save RAM.
    pub fn location(self, rom_size: usize, ram_size: usize) -> Location {
        let save_size = ram_size - DATA_RAM_SIZE;
        match self {
            Self::Rom(offset) => Location::Rom(mirror(offset, rom_size)),
            Self::SaveRam(offset) if save_size > 0 => Location::Ram(offset % save_size),
            Self::DataRam(offset) => Location::Ram(save_size + offset),
            _ => Location::Open,
        }
    }
}

/// An access that the program has started, and that goes on beside it.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Transfer {
    pub done: u64,
    pub address: u32,
    pub writes: bool,
}

impl Cx4 {
    pub(super) fn read_bus(&self, memories: &Memories<'_>, now: u64, address: u32) -> u8 {
        let target = decode(address);
        match (target, target.location(memories.rom.len(), memories.ram.len())) {
            (Target::Port(port), _) => self.read_port(now, port),
            (_, Location::Rom(offset)) => memories.rom[offset],
            (_, Location::Ram(offset)) => memories.ram[offset],
            _ => 0,
        }
    }

    pub(super) fn write_bus(&mut self, memories: &mut Memories<'_>, now: u64, address: u32, value: u8) {
        let target = decode(address);
        match (target, target.location(memories.rom.len(), memories.ram.len())) {
            (Target::Port(port), _) => self.write_port(now, port, value),
            (_, Location::Ram(offset)) => memories.ram[offset] = value,
            _ => {}
        }
    }

    /// Only the console starts a program or unmasks the IRQ, so it knows when one may come.
    fn write_as_chip(&mut self, memories: &mut Memories<'_>, address: u32, value: u8) {
        if !matches!(decode(address), Target::Port(0x4F | 0x51)) {
            self.write_bus(memories, self.time, address, value);
        }
    }

    pub(super) fn access_cycles(&self, address: u32) -> u64 {
        match decode(address) {
            Target::Rom(_) => self.ports.rom_cycles(),
            Target::SaveRam(_) => self.ports.ram_cycles(),
            _ => 1,
        }
    }

    /// Lets cycles pass, in which a transfer may end.
    #[inline(always)]
    pub(super) fn pass(&mut self, memories: &mut Memories<'_>, cycles: u64) {
        self.time += cycles;
        if let Some(transfer) = self.transfer.take_if(|transfer| transfer.done <= self.time) {
            if transfer.writes {
                self.write_as_chip(memories, transfer.address, self.registers.bus_data as u8);
            } else {
                self.registers.bus_data = self.read_bus(memories, self.time, transfer.address).into();
            }
        }
    }

    pub(super) fn move_dma_byte(&mut self, memories: &mut Memories<'_>, moved: u16) {
        let (source, length, destination) = self.ports.dma();
        let [source, destination] = [source, destination].map(|start| (start + u32::from(moved)) & MASK);
        self.dma = None;
        match (decode(source), decode(destination)) {
            _ if moved >= length => {}
            (Target::Rom(_), Target::Rom(_)) | (Target::SaveRam(_), Target::SaveRam(_)) => self.hung = true,
            _ => {
                self.pass(memories, self.access_cycles(source) + self.access_cycles(destination));
                self.write_as_chip(memories, destination, self.read_bus(memories, self.time, source));
                self.dma = Some(moved + 1);
            }
        }
    }
}
