//! DSP-1 to DSP-4, ST010 and ST011, running their firmware. See ref-docs/nec-dsp.md.

mod cpu;
mod wiring;

use serde::{Deserialize, Serialize};
use supercycle_plain::{InvalidState, Region};

pub use cpu::{BYTE_MODE, HALFWAY, REQUEST};
pub use wiring::{Port, Wiring};

use super::oscillator::Oscillator;
use super::{Board, Goal, Memories};
use crate::{Firmware, Location, Rom};

/// The uPD7725's RAM, and the uPD96050's, which a battery keeps.
pub const SMALL_RAM_SIZE: usize = 512;
pub const LARGE_RAM_SIZE: usize = 4096;

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct NecDsp {
    wiring: Wiring,
    hertz: u32,
    oscillator: Oscillator,
    cpu: cpu::Cpu,
}

impl NecDsp {
    pub fn new(rom: &Rom, region: Region) -> Self {
        let hertz = match rom.header().firmware() {
            Some(Firmware::St010) => 11_000_000,
            Some(Firmware::St011) => 15_000_000,
            _ => 7_600_000,
        };
        let mut cpu = cpu::Cpu::default();
        cpu.reset();
        Self { wiring: Wiring::of(rom), hertz, oscillator: Oscillator::new(region), cpu }
    }

    fn ram_size(&self) -> usize {
        if self.wiring == Wiring::Seta { LARGE_RAM_SIZE } else { SMALL_RAM_SIZE }
    }

    /// `PROGRAM` and `TABLE` count words. Without firmware nothing runs.
    fn run<const PROGRAM: usize, const TABLE: usize, const RAM: usize, const STACK: usize>(
        &mut self,
        memories: Memories<'_>,
        cycles: u64,
    ) -> Option<()> {
        let program = memories.firmware.as_chunks().0.first_chunk::<PROGRAM>()?;
        let table = memories.firmware.as_chunks().0.last_chunk::<TABLE>()?;
        let ram = memories.ram.last_chunk_mut::<RAM>()?.as_chunks_mut().0;
        self.cpu.run(&mut cpu::Memory { program, table, ram, stack_levels: STACK }, cycles);
        Some(())
    }

    /// The uPD96050 shows its RAM at $68-$6F:0000-7FFF.
    fn shared_ram(&self, address: u32, ram_size: usize) -> Option<usize> {
        (self.wiring == Wiring::Seta && address & 0x78_8000 == 0x68_0000)
            .then(|| ram_size - self.ram_size() + address as usize % self.ram_size())
    }
}

impl Board for NecDsp {
    fn locate(&self, address: u32, rom_size: usize, ram_size: usize) -> Location {
        match self.shared_ram(address, ram_size) {
            Some(_) => Location::Chip,
            None => self.wiring.locate(address, rom_size, ram_size - self.ram_size()),
        }
    }

    fn behind(&self, address: u32, _: usize, ram_size: usize) -> Location {
        self.shared_ram(address, ram_size).map_or(Location::Open, Location::Ram)
    }

    fn read(&mut self, memories: Memories<'_>, _: u64, address: u32) -> Option<u8> {
        match self.wiring.port(address) {
            Some(Port::Data) => Some(self.cpu.exchange(None)),
            Some(Port::Status) => Some(self.cpu.status()),
            None => self.shared_ram(address, memories.ram.len()).map(|offset| memories.ram[offset]),
        }
    }

    fn write(&mut self, memories: Memories<'_>, _: u64, address: u32, value: u8) {
        if self.wiring.port(address) == Some(Port::Data) {
            self.cpu.exchange(Some(value));
        } else if let Some(offset) = self.shared_ram(address, memories.ram.len()) {
            memories.ram[offset] = value;
        }
    }

    fn run_to(&mut self, memories: Memories<'_>, goal: &Goal<'_>) -> u64 {
        let cycles = self.oscillator.advance(goal.time, self.hertz);
        if self.wiring == Wiring::Seta {
            self.run::<0x4000, 0x800, LARGE_RAM_SIZE, 8>(memories, cycles);
        } else {
            self.run::<0x800, 0x400, SMALL_RAM_SIZE, 4>(memories, cycles);
        }
        goal.time
    }

    fn reset(&mut self, _: u64) {
        self.cpu.reset();
    }

    fn build(&self) -> u64 {
        u64::from(self.hertz) << 8 | self.wiring as u64
    }

    fn validate(&self, now: u64) -> Result<(), InvalidState> {
        self.oscillator.validate(now)
    }
}
