//! The memories, and what each processor sees of them.

use supercycle::apu::ApuState;
use supercycle::cart::{ChipRegisters, Coprocessor, Location};
use supercycle::{Console, work_ram_offset};

use crate::{Processor, Registers};

const WORK_RAM_SIZE: usize = 128 << 10;

/// A run of addresses from 0.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Space {
    /// All that a processor can address.
    Bus(Processor),
    /// The console's 128 KiB.
    WorkRam,
    /// Tiles and maps, by byte.
    Vram,
    /// The sprite table.
    Oam,
    /// The palette.
    Cgram,
    /// The SPC700's 64 KiB.
    SoundRam,
    /// The S-DSP's registers.
    Dsp,
    /// Save RAM, BW-RAM or the Super FX's RAM, and then any RAM inside the chip, such as I-RAM.
    CartridgeRam,
    /// The Super FX's instruction cache.
    Cache,
    /// The ROM, which cannot be changed.
    Rom,
}

impl Space {
    /// Every space that a console may have.
    pub const ALL: [Self; 13] = [
        Self::Bus(Processor::Cpu),
        Self::Bus(Processor::Spc700),
        Self::Bus(Processor::Sa1),
        Self::Bus(Processor::SuperFx),
        Self::WorkRam,
        Self::Vram,
        Self::Oam,
        Self::Cgram,
        Self::SoundRam,
        Self::Dsp,
        Self::CartridgeRam,
        Self::Cache,
        Self::Rom,
    ];

    /// Its place in [`Space::ALL`].
    #[inline]
    pub fn index(self) -> usize {
        match self {
            Self::Bus(processor) => processor as usize,
            Self::WorkRam => 4,
            Self::Vram => 5,
            Self::Oam => 6,
            Self::Cgram => 7,
            Self::SoundRam => 8,
            Self::Dsp => 9,
            Self::CartridgeRam => 10,
            Self::Cache => 11,
            Self::Rom => 12,
        }
    }

    /// For people.
    pub fn name(self) -> &'static str {
        #[rustfmt::skip]
        const NAMES: [&str; 13] = [
            "65816 bus", "SPC700 bus", "SA-1 bus", "Super FX bus", "Work RAM", "VRAM", "OAM", "CGRAM", "Sound RAM",
            "DSP registers", "Cartridge RAM", "Super FX cache", "ROM",
        ];
        NAMES[self.index()]
    }

    /// The bytes of a memory that is one array.
    pub(crate) fn bytes(self, console: &Console) -> &[u8] {
        match self {
            Self::WorkRam => console.work_ram(),
            Self::Vram => console.ppu().vram(),
            Self::Oam => console.ppu().oam(),
            Self::Cgram => console.ppu().cgram(),
            Self::SoundRam => console.apu().ram(),
            Self::CartridgeRam => console.cartridge().ram(),
            Self::Cache => console.cartridge().coprocessor().map_or(&[], Coprocessor::cache),
            Self::Rom => console.rom().bytes(),
            Self::Bus(_) | Self::Dsp => &[],
        }
    }
}

/// A byte, named so that all its mirrors agree. What is not memory keeps an address on its bus.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Place {
    pub space: Space,
    pub offset: u32,
}

impl Place {
    #[inline]
    pub fn key(self) -> u32 {
        (self.space.index() as u32) << 24 | self.offset & 0xFF_FFFF
    }
}

/// One processor, with the memory that it can see.
#[derive(Clone, Copy)]
pub enum Machine<'a> {
    Cpu(&'a Console),
    Spc700(&'a ApuState),
    Chip(Processor, Coprocessor<'a>),
}

pub fn chip_of(console: &Console) -> Option<Processor> {
    console.cartridge().coprocessor().map(|chip| match chip.registers() {
        ChipRegisters::Sa1(_) => Processor::Sa1,
        ChipRegisters::SuperFx(_) => Processor::SuperFx,
    })
}

pub fn code_log_size(console: &Console) -> usize {
    WORK_RAM_SIZE + console.cartridge().ram().len() + console.rom().bytes().len()
}

impl<'a> Machine<'a> {
    pub fn of(console: &'a Console, processor: Processor) -> Option<Self> {
        match processor {
            Processor::Cpu => Some(Self::Cpu(console)),
            Processor::Spc700 => Some(Self::Spc700(console.apu())),
            _ if chip_of(console) != Some(processor) => None,
            _ => console.cartridge().coprocessor().map(|chip| Self::Chip(processor, chip)),
        }
    }

    #[inline(always)]
    pub fn processor(self) -> Processor {
        match self {
            Self::Cpu(_) => Processor::Cpu,
            Self::Spc700(_) => Processor::Spc700,
            Self::Chip(processor, _) => processor,
        }
    }

    #[inline(always)]
    pub fn registers(self) -> Registers {
        match self {
            Self::Cpu(console) => Registers::Wdc65816(*console.cpu()),
            Self::Spc700(apu) => Registers::Spc700(*apu.cpu()),
            Self::Chip(_, chip) => chip.registers().into(),
        }
    }

    #[inline(always)]
    pub fn locate(self, address: u32) -> Place {
        let address = address & self.processor().last_address();
        let (space, offset) = match self {
            Self::Spc700(_) => (Space::SoundRam, address),
            Self::Cpu(console) => match work_ram_offset(address) {
                Some(offset) => (Space::WorkRam, offset as u32),
                // The console's own registers hide the cartridge.
                None if matches!(address & 0x40_FFFF, 0x2100..=0x21FF | 0x4000..=0x43FF) => {
                    self.on_cartridge(Location::Open, address)
                }
                None => self.on_cartridge(console.cartridge().locate_memory(address), address),
            },
            Self::Chip(_, chip) => self.on_cartridge(chip.locate(address), address),
        };
        Place { space, offset }
    }

    #[inline(always)]
    fn on_cartridge(self, location: Location, address: u32) -> (Space, u32) {
        match location {
            Location::Rom(offset) => (Space::Rom, offset as u32),
            Location::Ram(offset) => (Space::CartridgeRam, offset as u32),
            // Registers repeat in every system bank.
            _ => (Space::Bus(self.processor()), if address & 0x40_0000 == 0 { address & 0xFFFF } else { address }),
        }
    }

    /// The byte at a place that [`Machine::locate`] gave, if it is memory.
    #[inline(always)]
    pub fn byte_at(self, place: Place) -> Option<u8> {
        let memory = match (self, place.space) {
            (Self::Spc700(apu), _) => return Some(apu.peek(place.offset as u16)),
            (Self::Cpu(console), space) => space.bytes(console),
            (Self::Chip(_, chip), Space::Rom) => chip.rom(),
            (Self::Chip(_, chip), Space::CartridgeRam) => chip.ram(),
            (Self::Chip(..), _) => &[],
        };
        memory.get(place.offset as usize).copied()
    }

    pub fn peek(self, address: u32) -> Option<u8> {
        self.byte_at(self.locate(address))
    }

    /// The four bytes that would be fetched from an address, within its bank.
    pub fn code(self, address: u32) -> [u8; 4] {
        std::array::from_fn(|index| {
            let address = in_bank(address, index as u32);
            let cached = if let Self::Chip(_, chip) = self { chip.cached(address) } else { None };
            cached.or_else(|| self.peek(address)).unwrap_or(0)
        })
    }

    /// Where a place lies in a log that has a byte for each byte that code can run from.
    #[inline(always)]
    pub fn code_log_index(self, place: Place) -> usize {
        let cartridge_ram = || match self {
            Self::Cpu(console) => console.cartridge().ram().len(),
            Self::Chip(_, chip) => chip.ram().len(),
            Self::Spc700(_) => 0,
        };
        match place.space {
            Space::WorkRam | Space::SoundRam => place.offset as usize,
            Space::CartridgeRam => WORK_RAM_SIZE + place.offset as usize,
            Space::Rom => WORK_RAM_SIZE + cartridge_ram() + place.offset as usize,
            _ => usize::MAX,
        }
    }
}

/// Program counters wrap within their bank.
#[inline(always)]
pub fn in_bank(address: u32, distance: u32) -> u32 {
    address & 0xFF_0000 | address.wrapping_add(distance) & 0xFFFF
}
