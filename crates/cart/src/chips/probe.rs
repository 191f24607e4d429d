//! How a debugger watches and changes the SA-1 and the Super FX.

use std::any::Any;
use std::cell::RefCell;

use supercycle_wdc65816::{Cpu, Interrupt};

pub use super::superfx::SuperFxRegisters;
use super::{Board, ChipState, Goal, Memories, sa1, superfx};
use crate::Location;

/// Sees each instruction of a cartridge's processor, as it catches up. While one is set, the chip skips nothing.
pub trait Probe: Any + Send + Sync {
    /// The chip is between two steps, at this master clock. It takes on any changed copy that is returned.
    fn boundary(&mut self, clock: u64, chip: Coprocessor<'_>) -> Option<Box<ChipCopy>>;

    /// An instruction has read or written a byte of data.
    fn access(&mut self, address: u32, value: u8, writes: bool);

    /// The Super FX is not running. Its first step after a start is a NOP that lies at no address.
    fn stopped(&mut self);
}

impl std::fmt::Debug for dyn Probe {
    fn fmt(&self, formatter: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        formatter.write_str("Probe")
    }
}

/// A [`Probe`] as a shared [`Goal`] can carry it.
pub(crate) trait Tap {
    fn with(&self, call: &mut dyn FnMut(&mut dyn Probe));
}

impl Tap for RefCell<&mut dyn Probe> {
    fn with(&self, call: &mut dyn FnMut(&mut dyn Probe)) {
        call(*self.borrow_mut());
    }
}

impl dyn Tap + '_ {
    #[cold]
    #[inline(never)]
    pub(super) fn access(&self, address: u32, value: u8, writes: bool) {
        self.with(&mut |probe| probe.access(address, value, writes));
    }

    pub(super) fn boundary(&self, clock: u64, chip: ChipRef<'_>, memories: &mut Memories<'_>) -> Option<Box<ChipCopy>> {
        let mut changed = None;
        self.with(&mut |probe| {
            changed = probe.boundary(clock, Coprocessor { chip, rom: memories.rom, ram: memories.ram });
        });
        changed.inspect(|copy| memories.ram.copy_from_slice(&copy.ram))
    }
}

#[cold]
#[inline(never)]
pub(crate) fn run_probed(board: &mut dyn Board, memories: Memories<'_>, goal: Goal<'_>, probe: &mut dyn Probe) {
    board.run_to(memories, &Goal { tap: Some(&RefCell::new(probe)), ..goal });
}

/// The registers of either processor.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum ChipRegisters {
    /// The SA-1's, as its current step found them.
    Sa1(Cpu),
    /// The Super FX's, as its next instruction will find them.
    SuperFx(SuperFxRegisters),
}

#[derive(Clone, Copy)]
pub(super) enum ChipRef<'a> {
    Sa1(&'a sa1::Sa1),
    SuperFx(&'a superfx::SuperFx),
}

/// An SA-1 or a Super FX with its memories, to look at.
#[derive(Clone, Copy)]
pub struct Coprocessor<'a> {
    chip: ChipRef<'a>,
    rom: &'a [u8],
    ram: &'a [u8],
}

impl<'a> Coprocessor<'a> {
    pub(crate) fn of(chip: &'a ChipState, rom: &'a [u8], ram: &'a [u8]) -> Option<Self> {
        let chip = match chip {
            ChipState::Sa1(chip) => ChipRef::Sa1(chip),
            ChipState::SuperFx(chip) => ChipRef::SuperFx(chip),
            _ => return None,
        };
        Some(Self { chip, rom, ram })
    }

    /// Its registers.
    #[inline]
    pub fn registers(self) -> ChipRegisters {
        match self.chip {
            ChipRef::Sa1(chip) => ChipRegisters::Sa1(chip.cpu()),
            ChipRef::SuperFx(chip) => ChipRegisters::SuperFx(chip.registers()),
        }
    }

    /// The interrupt that its next step enters.
    #[inline]
    pub fn interrupt(self) -> Option<Interrupt> {
        match self.chip {
            ChipRef::Sa1(chip) => chip.interrupt(),
            ChipRef::SuperFx(_) => None,
        }
    }

    /// The memory at one of its own addresses.
    #[inline]
    pub fn locate(self, address: u32) -> Location {
        match self.chip {
            ChipRef::Sa1(chip) => chip.locate_own(address, self.rom.len(), self.ram.len()),
            ChipRef::SuperFx(_) => superfx::locate_own(address, self.rom.len(), self.ram.len()),
        }
    }

    /// The cartridge's ROM.
    pub fn rom(self) -> &'a [u8] {
        self.rom
    }

    /// The cartridge's RAM, and then the chip's own.
    pub fn ram(self) -> &'a [u8] {
        self.ram
    }

    /// The Super FX's instruction cache. The SA-1's is empty.
    pub fn cache(self) -> &'a [u8] {
        match self.chip {
            ChipRef::Sa1(_) => &[],
            ChipRef::SuperFx(chip) => chip.cache_bytes(),
        }
    }

    /// The byte of the cache that a fetch from `address` would give, if it holds one.
    #[inline]
    pub fn cached(self, address: u32) -> Option<u8> {
        match self.chip {
            ChipRef::Sa1(_) => None,
            ChipRef::SuperFx(chip) => chip.cached(address),
        }
    }

    /// A copy of the chip and the RAM.
    pub fn copy(self) -> Box<ChipCopy> {
        let chip = match self.chip {
            ChipRef::Sa1(chip) => ChipState::Sa1(chip.clone()),
            ChipRef::SuperFx(chip) => ChipState::SuperFx(chip.clone()),
        };
        Box::new(ChipCopy { chip, ram: self.ram.to_vec() })
    }
}

/// An SA-1 or a Super FX with the cartridge's RAM, to change or keep.
#[derive(Clone, Debug)]
pub struct ChipCopy {
    pub(crate) chip: ChipState,
    pub(crate) ram: Vec<u8>,
}

impl ChipCopy {
    /// The copy, to look at.
    pub fn with_rom<'a>(&'a self, rom: &'a [u8]) -> Coprocessor<'a> {
        Coprocessor::of(&self.chip, rom, &self.ram).expect("a copy is made only of a coprocessor")
    }

    /// Replaces the registers. Those of the other kind of chip change nothing.
    pub fn set_registers(&mut self, registers: ChipRegisters) {
        match (&mut self.chip, registers) {
            (ChipState::Sa1(chip), ChipRegisters::Sa1(cpu)) => chip.set_cpu(cpu),
            (ChipState::SuperFx(chip), ChipRegisters::SuperFx(registers)) => chip.set_registers(registers),
            _ => {}
        }
    }

    /// As [`Coprocessor::ram`].
    pub fn ram_mut(&mut self) -> &mut [u8] {
        &mut self.ram
    }

    /// As [`Coprocessor::cache`].
    pub fn cache_mut(&mut self) -> &mut [u8] {
        match &mut self.chip {
            ChipState::SuperFx(chip) => chip.cache_bytes_mut(),
            _ => &mut [],
        }
    }
}
