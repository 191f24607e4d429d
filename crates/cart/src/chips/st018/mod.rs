//! Seta's ST018: an ARM CPU with its own ROM and RAM, behind a mailbox of one byte each way. See ref-docs/st018.md.

mod cpu;

use serde::{Deserialize, Serialize};
use supercycle_plain::{InvalidState, Region, require};

use self::cpu::{Bus, Cpu};
use super::oscillator::{IdleWatch, Oscillator};
use super::{Board, Goal, Memories};
use crate::{Location, Mapping};

pub const RAM_SIZE: usize = 16 << 10;
const PROGRAM_SIZE: usize = 128 << 10;
const DATA_SIZE: usize = 32 << 10;

const HERTZ: u32 = 21_440_000;
const START_UP_CYCLES: u64 = 65_536;

#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
struct Mailbox {
    to_console: Option<u8>,
    to_arm: Option<u8>,
    signal: bool,
    started: bool,
}

impl Mailbox {
    fn status(&self) -> u8 {
        u8::from(self.to_console.is_some())
            | u8::from(self.signal) << 2
            | u8::from(self.to_arm.is_some()) << 3
            | u8::from(self.started) << 7
    }
}

struct ArmBus<'a> {
    firmware: &'a [u8],
    ram: &'a mut [u8],
    mailbox: &'a mut Mailbox,
    /// Since the last backward jump: whether the status was read, and whether anything changed.
    polled: bool,
    changed: bool,
}

impl Bus for ArmBus<'_> {
    #[inline(always)]
    fn read(&mut self, address: u32) -> u32 {
        let word = |memory: &[u8], offset: usize| u32::from_le_bytes(memory.as_chunks().0[offset / 4]);
        match (address >> 29, address & 0x3F) {
            (0, _) => word(self.firmware, address as usize % PROGRAM_SIZE),
            (2, 0x10) => {
                self.changed |= self.mailbox.to_arm.is_some();
                self.mailbox.to_arm.take().unwrap_or(0).into()
            }
            (2, 0x20) => {
                self.polled = true;
                self.mailbox.status().into()
            }
            (3, _) => 0x4040_4001,
            (5, _) => word(self.firmware, PROGRAM_SIZE + address as usize % DATA_SIZE),
            (7, _) => word(self.ram, address as usize % RAM_SIZE),
            _ => 0,
        }
    }

    #[inline(always)]
    fn write(&mut self, address: u32, value: u32) {
        match (address >> 29, address & 0x3F) {
            (2, 0x00) => (self.mailbox.to_console, self.changed) = (Some(value as u8), true),
            (2, 0x10) => (self.mailbox.signal, self.changed) = (true, true),
            (7, _) => {
                let word = &mut self.ram.as_chunks_mut().0[address as usize % RAM_SIZE / 4];
                self.changed |= std::mem::replace(word, value.to_le_bytes()) != value.to_le_bytes();
            }
            _ => {}
        }
    }

    fn read_byte(&mut self, address: u32) -> u8 {
        self.read(address).to_le_bytes()[address as usize % 4]
    }

    fn write_byte(&mut self, address: u32, value: u8) {
        if address >> 29 == 7 {
            self.changed |= std::mem::replace(&mut self.ram[address as usize % RAM_SIZE], value) != value;
        } else {
            self.write(address, value.into());
        }
    }
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct St018 {
    oscillator: Oscillator,
    /// The cycles until the next instruction starts.
    busy: u64,
    held_in_reset: bool,
    mailbox: Mailbox,
    cpu: Cpu,
}

impl St018 {
    pub fn new(region: Region) -> Self {
        let (oscillator, mailbox) = (Oscillator::new(region), Mailbox::default());
        Self { oscillator, busy: START_UP_CYCLES, held_in_reset: false, mailbox, cpu: Cpu::new() }
    }
}

impl Board for St018 {
    fn locate(&self, address: u32, rom_size: usize, ram_size: usize) -> Location {
        let save_size = ram_size - RAM_SIZE;
        match address & 0x78_8000 {
            _ if address & 0x40_FF00 == 0x3800 => Location::Chip,
            0x68_0000 if save_size > 0 => Location::Ram((address as usize & 0x7FFF) % save_size),
            _ => Mapping::LoRom.locate(address, rom_size, save_size),
        }
    }

    fn read(&mut self, _: Memories<'_>, _: u64, address: u32) -> Option<u8> {
        self.mailbox.signal &= address & 6 != 2;
        Some(match address & 6 {
            0 => self.mailbox.to_console.take().unwrap_or(0),
            4 => self.mailbox.status(),
            _ => 0,
        })
    }

    fn write(&mut self, _: Memories<'_>, now: u64, address: u32, value: u8) {
        if address & 6 == 2 {
            self.mailbox.to_arm = Some(value);
        } else if address & 6 == 4 {
            if value & 1 != 0 && !self.held_in_reset {
                self.reset(now);
            }
            self.held_in_reset = value & 1 != 0;
        }
    }

    fn run_to(&mut self, memories: Memories<'_>, goal: &Goal<'_>) -> u64 {
        let mut left = self.oscillator.advance(goal.time, HERTZ);
        if self.held_in_reset || memories.firmware.is_empty() {
            return goal.time;
        }
        self.mailbox.started |= left > self.busy;
        let own_ram = memories.ram.len() - RAM_SIZE;
        let (firmware, ram) = (memories.firmware, &mut memories.ram[own_ram..]);
        let mut bus = ArmBus { firmware, ram, mailbox: &mut self.mailbox, polled: false, changed: false };
        let (mut watch, mut busy) = (IdleWatch::new(), self.busy);
        while left > busy {
            left -= busy;
            let here = self.cpu.pc;
            busy = self.cpu.step(&mut bus).into();
            if self.cpu.pc <= here && (bus.polled || self.cpu.pc == here) && left > busy {
                if bus.changed {
                    watch.disturb();
                }
                left = busy + watch.skip(&self.cpu, left - busy);
                (bus.polled, bus.changed) = (false, false);
            }
        }
        self.busy = busy - left;
        goal.time
    }

    fn reset(&mut self, _: u64) {
        (self.busy, self.held_in_reset) = (START_UP_CYCLES, false);
        (self.mailbox, self.cpu) = (Mailbox::default(), Cpu::new());
    }

    fn validate(&self, now: u64) -> Result<(), InvalidState> {
        require(self.busy <= START_UP_CYCLES, "ST018's delay")?;
        self.oscillator.validate(now)
    }
}
