//! A console's state, in memory and as bytes.

use serde::{Deserialize, Serialize};
use supercycle_apu::{ApuState, EchoRam};
use supercycle_cart::CartridgeState;
use supercycle_plain::{InvalidState, Ram, Region, require};
use supercycle_ppu::PpuState;
use supercycle_wdc65816::Cpu;

use crate::Console;
use crate::sections::{Reader, Section, Writer};
use crate::system::{SystemState, WORK_RAM_SIZE};

const ROM: Section = Section { name: "ROM ", version: 1 };
const CPU: Section = Section { name: "CPU ", version: 1 };
const SYSTEM: Section = Section { name: "SYS ", version: 1 };
const WORK_RAM: Section = Section { name: "WRAM", version: 1 };
const PPU: Section = Section { name: "PPU ", version: 1 };
const APU: Section = Section { name: "APU ", version: 1 };
const CARTRIDGE: Section = Section { name: "CART", version: 1 };
/// Only in the states of a console with [`Leniency::echo`](crate::Leniency::echo).
const ECHO_RAM: Section = Section { name: "ECHO", version: 1 };

/// Why a state was refused. The console is then as it was.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[non_exhaustive]
pub enum StateError {
    /// The bytes are something else.
    #[error("not a Supercycle state")]
    NotAState,
    /// It was saved with another ROM.
    #[error("the state is of another ROM")]
    OtherRom,
    /// It was saved on a console of this other region.
    #[error("the state is of a console of another region ({0:?})")]
    OtherRegion(Region),
    /// It was saved with other firmware or files beside the ROM.
    #[error("the state was saved with {0}")]
    OtherFittings(&'static str),
    /// A section has a version that this release does not know.
    #[error("the state is from a newer release: its {section} section has version {version}")]
    Newer {
        /// The section's name.
        section: &'static str,
        /// Its version.
        version: u16,
    },
    /// This section is missing, cut short or unreadable.
    #[error("the state is damaged: its {0} section cannot be read")]
    Damaged(&'static str),
    /// It holds a value that the hardware cannot reach.
    #[error("the state is damaged: {0}")]
    Invalid(#[from] InvalidState),
}

/// All that changes in a console, as plain data. It holds no ROM, picture or sound.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Snapshot {
    rom_hash: u128,
    cpu: Cpu,
    system: SystemState,
    work_ram: Ram<WORK_RAM_SIZE>,
    ppu: PpuState,
    apu: ApuState,
    cartridge: CartridgeState,
    #[serde(default)]
    echo_ram: Option<EchoRam>,
}

impl Console {
    /// Copies the state.
    pub fn snapshot(&self) -> Snapshot {
        let system = &self.system;
        Snapshot {
            rom_hash: self.rom.hash(),
            cpu: self.cpu,
            system: system.state,
            work_ram: system.work_ram.clone(),
            ppu: system.ppu.state().clone(),
            apu: system.apu.state().clone(),
            cartridge: system.cartridge.state().clone(),
            echo_ram: system.apu.echo_ram().clone(),
        }
    }

    /// Copies the state over an earlier snapshot, with no allocation.
    pub fn snapshot_into(&self, snapshot: &mut Snapshot) {
        let system = &self.system;
        (snapshot.rom_hash, snapshot.cpu, snapshot.system) = (self.rom.hash(), self.cpu, system.state);
        snapshot.work_ram.clone_from(&system.work_ram);
        snapshot.ppu.clone_from(system.ppu.state());
        snapshot.apu.clone_from(system.apu.state());
        snapshot.cartridge.clone_from(system.cartridge.state());
        snapshot.echo_ram.clone_from(system.apu.echo_ram());
    }

    /// Goes back, or forward, to a snapshot of a console with the same ROM and region. The picture and sound stay as
    /// they are until the next frame has run.
    pub fn restore(&mut self, snapshot: &Snapshot) -> Result<(), StateError> {
        self.check(snapshot)?;
        self.cpu = snapshot.cpu;
        let system = &mut self.system;
        system.restore(&snapshot.system);
        system.work_ram.clone_from(&snapshot.work_ram);
        system.ppu.restore(&snapshot.ppu);
        system.apu.restore(&snapshot.apu);
        system.apu.restore_echo_ram(snapshot.echo_ram.as_ref());
        system.cartridge.restore(&snapshot.cartridge);
        Ok(())
    }

    fn check_rom(&self, hash: u128) -> Result<(), StateError> {
        if hash == self.rom.hash() { Ok(()) } else { Err(StateError::OtherRom) }
    }

    fn check(&self, snapshot: &Snapshot) -> Result<(), StateError> {
        self.check_rom(snapshot.rom_hash)?;
        let beam = &snapshot.system.beam;
        if beam.region != self.region() {
            return Err(StateError::OtherRegion(beam.region));
        }
        if let Some(fittings) = self.system.cartridge.other_fittings(&snapshot.cartridge) {
            return Err(StateError::OtherFittings(fittings));
        }
        let mut cpu = snapshot.cpu;
        cpu.apply_modes();
        require(cpu == snapshot.cpu, "CPU mode")?;
        snapshot.system.validate()?;
        snapshot.ppu.validate()?;
        snapshot.apu.validate(beam.now)?;
        Ok(self.system.cartridge.validate(&snapshot.cartridge, beam.now)?)
    }

    /// Replaces the contents of `bytes` with the state, uncompressed. docs/formats.md describes the layout. Its size
    /// is the same throughout a console's life.
    pub fn save_state(&self, bytes: &mut Vec<u8>) {
        let system = &self.system;
        let mut writer = Writer::new(bytes);
        writer.section(ROM, &self.rom.hash(), 0);
        writer.section(CPU, &self.cpu, 0);
        writer.section(SYSTEM, &system.state, 0);
        writer.section(WORK_RAM, &system.work_ram, WORK_RAM_SIZE);
        writer.section(PPU, system.ppu.state(), 72 << 10);
        writer.section(APU, system.apu.state(), 72 << 10);
        writer.section(CARTRIDGE, system.cartridge.state(), system.cartridge.state().size_bound());
        system.apu.echo_ram().iter().for_each(|ram| writer.section(ECHO_RAM, ram, ram.len()));
    }

    /// Loads what [`Console::save_state`] wrote, here or in an earlier release.
    pub fn load_state(&mut self, bytes: &[u8]) -> Result<(), StateError> {
        let reader = Reader::new(bytes)?;
        let rom_hash = reader.section(ROM)?;
        self.check_rom(rom_hash)?;
        self.restore(&Snapshot {
            rom_hash,
            cpu: reader.section(CPU)?,
            system: reader.section(SYSTEM)?,
            work_ram: reader.section(WORK_RAM)?,
            ppu: reader.section(PPU)?,
            apu: reader.section(APU)?,
            cartridge: reader.section(CARTRIDGE)?,
            echo_ram: reader.optional(ECHO_RAM)?,
        })
    }
}
