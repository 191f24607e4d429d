//! Changes to memory and registers. Each belongs to a moment, and is made again whenever its frame is replayed.

use supercycle::Console;
use supercycle::apu::ApuState;
use supercycle::cart::{ChipCopy, ChipRegisters};

use crate::machine::{Machine, Place};
use crate::{Debugger, Moment, Processor, Register, Registers, Space};

/// Bytes and registers that can be changed within one frame.
const MAX_EDITS: usize = 1 << 17;

/// Why an edit was refused. Nothing has changed then.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
pub enum EditError {
    /// The debugger has not stopped.
    #[error("pause before changing anything")]
    Running,
    /// The address leads to ROM, a register or nothing.
    #[error("there is no RAM at ${0:X} in the {1}")]
    NotRam(u32, &'static str),
    /// Another processor has stopped.
    #[error("the {0} may be within an instruction: step it once, and then change its registers")]
    WithinInstruction(&'static str),
    /// The value has too many bits.
    #[error("that does not fit in {0} bits")]
    TooWide(u8),
    /// It is past the limit.
    #[error("at most {MAX_EDITS} bytes can be changed within one frame")]
    TooMany,
}

#[derive(Clone, Debug)]
pub enum Change {
    Bytes(Place, Vec<u8>),
    Register(Register, u32),
}

#[derive(Clone, Debug)]
pub struct Edit {
    pub at: Moment,
    pub change: Change,
    /// It is made by the lane of the processor that stopped. Otherwise it waits for the 65816 to finish its step.
    pub in_lane: bool,
}

fn put(memory: &mut [u8], place: &Place, bytes: &[u8]) {
    memory[place.offset as usize..][..bytes.len()].copy_from_slice(bytes);
}

impl Change {
    fn size(&self) -> usize {
        if let Self::Bytes(_, bytes) = self { bytes.len() } else { 1 }
    }

    fn changed(&self, mut registers: Registers) -> Registers {
        if let Self::Register(register, value) = *self {
            registers.set(register, value);
        }
        registers
    }

    pub fn apply_to_apu(&self, apu: &mut ApuState) {
        match (self, self.changed(Registers::Spc700(*apu.cpu()))) {
            (Self::Bytes(place, bytes), _) if place.space == Space::Dsp => {
                (place.offset..).zip(bytes).for_each(|(address, &byte)| apu.write_dsp_register(address as u8, byte));
            }
            (Self::Bytes(place, bytes), _) => put(apu.ram_mut(), place, bytes),
            (_, Registers::Spc700(spc)) => *apu.cpu_mut() = spc,
            _ => {}
        }
    }

    pub fn apply_to_chip(&self, chip: &mut ChipCopy, rom: &[u8]) {
        match (self, self.changed(chip.with_rom(rom).registers().into())) {
            (Self::Bytes(place, bytes), _) if place.space == Space::Cache => put(chip.cache_mut(), place, bytes),
            (Self::Bytes(place, bytes), _) => put(chip.ram_mut(), place, bytes),
            (_, Registers::Wdc65816(cpu)) => chip.set_registers(ChipRegisters::Sa1(cpu)),
            (_, Registers::SuperFx(gsu)) => chip.set_registers(ChipRegisters::SuperFx(gsu)),
            _ => {}
        }
    }

    pub fn apply_to_console(&self, console: &mut Console) {
        let Self::Bytes(place, bytes) = self else {
            if let Registers::Wdc65816(cpu) = self.changed(Registers::Wdc65816(*console.cpu())) {
                console.set_cpu(cpu);
            }
            return;
        };
        match place.space {
            Space::WorkRam => put(console.work_ram_mut(), place, bytes),
            Space::Vram => console.edit_video_memories(|vram, _, _| put(vram, place, bytes)),
            Space::Oam => console.edit_video_memories(|_, oam, _| put(oam, place, bytes)),
            Space::Cgram => console.edit_video_memories(|_, _, cgram| {
                put(cgram, place, bytes);
                // A colour has 15 bits.
                cgram.iter_mut().skip(1).step_by(2).for_each(|high| *high &= 0x7F);
            }),
            Space::SoundRam | Space::Dsp => console.edit_apu(|apu| self.apply_to_apu(apu)),
            Space::CartridgeRam => put(console.cartridge_mut().ram_mut(), place, bytes),
            Space::Cache => {
                if let Some(mut chip) = console.cartridge().coprocessor().map(|chip| chip.copy()) {
                    put(chip.cache_mut(), place, bytes);
                    console.cartridge_mut().adopt(&chip);
                }
            }
            Space::Bus(_) | Space::Rom => {}
        }
    }
}

/// An edit in the past forgets all that followed it.
impl Debugger {
    /// Changes some bytes of RAM, or the DSP's registers.
    pub fn write_memory(&mut self, space: Space, address: u32, bytes: &[u8]) -> Result<(), EditError> {
        let at = self.stop().ok_or(EditError::Running)?.moment;
        let mut changes: Vec<Change> = Vec::new();
        for (index, &byte) in bytes.iter().enumerate() {
            let offset = address.saturating_add(index as u32);
            let place = match space {
                _ if offset >= self.size(space) => None,
                Space::Bus(Processor::Spc700) if (0xF0..=0xFF).contains(&offset) => None,
                Space::Bus(processor) => Machine::of(&self.console, processor).map(|machine| machine.locate(offset)),
                _ => Some(Place { space, offset }),
            };
            let place = place.filter(|place| !matches!(place.space, Space::Bus(_) | Space::Rom));
            match (place.ok_or(EditError::NotRam(offset, space.name()))?, changes.last_mut()) {
                (place, Some(Change::Bytes(first, run))) if first.key() + run.len() as u32 == place.key() => {
                    run.push(byte)
                }
                (place, _) => changes.push(Change::Bytes(place, vec![byte])),
            }
        }
        let edit = |change: Change| {
            let in_lane = match (&change, at.processor) {
                (Change::Register(..), _) | (_, Processor::Cpu) => false,
                (Change::Bytes(place, _), Processor::Spc700) => matches!(place.space, Space::SoundRam | Space::Dsp),
                (Change::Bytes(place, _), _) => matches!(place.space, Space::CartridgeRam | Space::Cache),
            };
            Edit { at, change, in_lane }
        };
        self.add_edits(at, changes.into_iter().map(edit).collect())
    }

    /// Changes a register of the 65816, or of the processor that has stopped.
    pub fn set_register(&mut self, processor: Processor, register: Register, value: u32) -> Result<(), EditError> {
        let at = self.stop().ok_or(EditError::Running)?.moment;
        let in_lane = processor != Processor::Cpu;
        if in_lane && processor != at.processor || !processor.registers().contains(&register) {
            return Err(EditError::WithinInstruction(processor.name()));
        }
        if value > register.mask() {
            return Err(EditError::TooWide(register.bits));
        }
        self.add_edits(at, vec![Edit { at, change: Change::Register(register, value), in_lane }])
    }

    fn add_edits(&mut self, at: Moment, new: Vec<Edit>) -> Result<(), EditError> {
        if self.frames[self.at].edits.iter().chain(&new).map(|edit| edit.change.size()).sum::<usize>() > MAX_EDITS {
            return Err(EditError::TooMany);
        }
        if !new.is_empty() {
            self.frames.truncate(self.at + 1);
            let edits = &mut self.frames[self.at].edits;
            edits.retain(|edit| edit.at <= at);
            edits.extend(new);
            self.show(at);
        }
        Ok(())
    }
}
