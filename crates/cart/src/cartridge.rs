//! A cartridge in the slot.

use serde::{Deserialize, Serialize};
use supercycle_plain::{InvalidState, require};

use crate::{Location, Rom};

/// All that changes on a cartridge.
#[derive(Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct CartridgeState {
    #[serde(with = "serde_bytes")]
    ram: Vec<u8>,
}

impl Clone for CartridgeState {
    fn clone(&self) -> Self {
        Self { ram: self.ram.clone() }
    }

    fn clone_from(&mut self, source: &Self) {
        self.ram.clone_from(&source.ram);
    }
}

/// A ROM on its board.
#[derive(Debug)]
pub struct Cartridge {
    rom: Rom,
    state: CartridgeState,
}

impl Cartridge {
    /// A cartridge whose save RAM was never written.
    pub fn new(rom: Rom) -> Self {
        let ram = vec![rom.header().blank_save_byte(); rom.header().save_size];
        Self { rom, state: CartridgeState { ram } }
    }

    /// Its ROM.
    pub fn rom(&self) -> &Rom {
        &self.rom
    }

    /// What answers at an address outside work RAM.
    pub fn locate(&self, address: u32) -> Location {
        self.rom.header().mapping.locate(address, self.rom.bytes().len(), self.state.ram.len())
    }

    /// The offset of the `size` bytes from `address`, if they are one run of the ROM that may be read at any time.
    pub fn plain_rom(&self, address: u32, size: u32) -> Option<usize> {
        match (self.locate(address), self.locate(address + size - 1)) {
            (Location::Rom(first), Location::Rom(last)) if last == first + size as usize - 1 => Some(first),
            _ => None,
        }
    }

    /// The byte at an address, or `None` if nothing drives the bus.
    pub fn peek(&self, address: u32) -> Option<u8> {
        match self.locate(address) {
            Location::Rom(offset) => Some(self.rom.bytes()[offset]),
            Location::Ram(offset) => Some(self.state.ram[offset]),
            Location::Open => None,
        }
    }

    /// A write by the console.
    pub fn write(&mut self, address: u32, value: u8) {
        if let Location::Ram(offset) = self.locate(address) {
            self.state.ram[offset] = value;
        }
    }

    /// The memory that a battery keeps.
    pub fn save_ram(&self) -> &[u8] {
        &self.state.ram
    }

    /// The same, to load a save into. Its address never changes.
    pub fn save_ram_mut(&mut self) -> &mut [u8] {
        &mut self.state.ram
    }

    /// All that changes.
    pub fn state(&self) -> &CartridgeState {
        &self.state
    }

    /// Checks that a state fits this cartridge.
    pub fn validate(&self, state: &CartridgeState) -> Result<(), InvalidState> {
        require(state.ram.len() == self.state.ram.len(), "size of save RAM")
    }

    /// Takes on a state that [`Cartridge::validate`] accepts.
    pub fn restore(&mut self, state: &CartridgeState) {
        self.state.clone_from(state);
    }
}
