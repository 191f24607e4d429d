//! The chips on cartridges, and what each must answer for.
//!
//! A chip lags behind the console, and catches up when it is accessed or asked. As for every other chip, running to
//! one time and then to another must equal running straight to the second. Times are master clocks since power-on.

mod clock;
mod cx4;
mod dsp1;
pub(crate) mod msu1;
mod necdsp;
mod obc1;
mod oscillator;
pub mod probe;
mod read_ahead;
mod sa1;
mod sdd1;
mod spc7110;
mod st018;
pub(crate) mod sufami_turbo;
mod superfx;

use serde::{Deserialize, Serialize};
use supercycle_plain::{InvalidState, Region};

pub(crate) use read_ahead::ReadAhead;

use crate::{Chip, Firmware, Location, Rom};

/// The memories that a chip is wired to.
pub(crate) struct Memories<'a> {
    pub rom: &'a [u8],
    /// The program inside the chip, and then its data. It is empty if the user has not supplied it.
    pub firmware: &'a [u8],
    /// The RAM that the header declares, and then the chip's own.
    pub ram: &'a mut [u8],
}

/// How far a chip is to run.
pub(crate) struct Goal<'a> {
    /// The chip may already be past it.
    pub time: u64,
    /// The console has reported no access later than this.
    pub console_time: u64,
    /// Stop as the IRQ line rises.
    pub stop_on_irq: bool,
    /// Stop just before changing any of this RAM. It is `None` unless the chip allows [`Board::read_ahead`].
    pub read_ahead: Option<&'a ReadAhead>,
    /// A debugger's probe.
    pub tap: Option<&'a dyn probe::Tap>,
}

impl Goal<'_> {
    /// All the way to the console's present.
    #[inline(always)]
    pub fn at(time: u64) -> Self {
        Self { time, console_time: time, stop_on_irq: false, read_ahead: None, tap: None }
    }

    /// What [`Board::run_to`] returns, for a chip that runs on past the rise of its IRQ line.
    pub fn reached(&self, irq_since: Option<u64>) -> u64 {
        irq_since.filter(|_| self.stop_on_irq).map_or(self.time, |since| since.min(self.time))
    }
}

/// What the console must know about a chip. It changes only within a call to the cartridge.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Signals {
    /// The IRQ line is asserted, or may become so with no further access.
    pub may_irq: bool,
    /// The chip's timing depends on the console's accesses, so each must be reported.
    pub watches_bus: bool,
    /// For the moment, even plain ROM must be read through the cartridge.
    pub contests_rom: bool,
    /// The chip is at work, and this flag says so.
    pub busy: Option<BusyFlag>,
    /// Changes whenever the answers of [`Cartridge::plain_rom`](crate::Cartridge::plain_rom) do.
    pub map: u64,
}

/// The bit that games poll until a chip has finished.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct BusyFlag {
    /// The register, in any system bank.
    pub address: u16,
    /// The bit, which is set meanwhile.
    pub mask: u8,
}

/// A board with a chip.
pub(crate) trait Board {
    /// What answers at an address outside work RAM, given the sizes of the ROM and of all RAM. ROM that is mapped in
    /// runs of 8 KiB is read directly; [`Location::Chip`] goes through `read` and `write`.
    fn locate(&self, address: u32, rom_size: usize, ram_size: usize) -> Location;

    /// For tools: the memory that [`Location::Chip`] stands in front of, if any.
    fn behind(&self, _address: u32, _rom_size: usize, _ram_size: usize) -> Location {
        Location::Open
    }

    /// The chip has been run up to `now`. `None` leaves the bus open.
    fn read(&mut self, memories: Memories<'_>, now: u64, address: u32) -> Option<u8>;

    /// The chip has been run up to `now`.
    fn write(&mut self, memories: Memories<'_>, now: u64, address: u32, value: u8);

    /// Returns the time that was reached, which is earlier than the goal's only if the goal stopped the chip.
    fn run_to(&mut self, _memories: Memories<'_>, goal: &Goal<'_>) -> u64 {
        goal.time
    }

    /// The 4 bytes at a [`Location::Chip`] and any offset in RAM, if the console may read them without catching up.
    fn read_ahead(&self, _memories: &Memories<'_>, _address: u32) -> Option<(u32, Option<usize>)> {
        None
    }

    /// The console repeats the accesses that it reported in the `period` before `now`, until `end`.
    fn repeat_accesses(&mut self, _now: u64, _period: u64, _end: u64) {}

    /// The console takes back the accesses that it has reported for this time and later.
    fn forget_accesses(&mut self, _from: u64) {}

    /// Runs ahead of a console that only tests [`Signals::busy`] until `limit`. Returns when the flag falls, or else
    /// `limit`. Until that time the flag must still read as set, whatever the rest of its register shows.
    fn lead_while_busy(&mut self, _memories: Memories<'_>, _limit: u64) -> u64 {
        0
    }

    /// When the IRQ line rose, while it is asserted.
    fn irq_since(&self) -> Option<u64> {
        None
    }

    fn signals(&self) -> Signals {
        Signals::default()
    }

    /// The reset button.
    fn reset(&mut self, now: u64);

    /// A number for all that the ROM fixes about the board, which no state may change.
    fn build(&self) -> u64 {
        0
    }

    /// A state that passes can neither panic nor hang.
    fn validate(&self, now: u64) -> Result<(), InvalidState>;
}

/// All that changes in a chip. It holds no heap memory, so copying it allocates nothing. Saved states name a variant
/// by its place, so new ones go last.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[allow(clippy::large_enum_variant, reason = "a cartridge has one")]
pub(crate) enum ChipState {
    None,
    Sa1(sa1::Sa1),
    SuperFx(superfx::SuperFx),
    Cx4(cx4::Cx4),
    NecDsp(necdsp::NecDsp),
    Dsp1(dsp1::Dsp1),
    Sdd1(sdd1::Sdd1),
    Spc7110(spc7110::Spc7110),
    Obc1(obc1::Obc1),
    Srtc(clock::Srtc),
    SufamiTurbo(sufami_turbo::SufamiTurbo),
    St018(st018::St018),
}

/// Gives the chip in a [`ChipState`] to `$some`.
macro_rules! with_board {
    ($state:expr, $board:ident => $some:expr) => {
        match $state {
            ChipState::None => None,
            ChipState::Sa1($board) => Some($some),
            ChipState::SuperFx($board) => Some($some),
            ChipState::Cx4($board) => Some($some),
            ChipState::NecDsp($board) => Some($some),
            ChipState::Dsp1($board) => Some($some),
            ChipState::Sdd1($board) => Some($some),
            ChipState::Spc7110($board) => Some($some),
            ChipState::Obc1($board) => Some($some),
            ChipState::Srtc($board) => Some($some),
            ChipState::SufamiTurbo($board) => Some($some),
            ChipState::St018($board) => Some($some),
        }
    };
}

impl ChipState {
    pub fn supports(chip: Chip) -> bool {
        !matches!(chip, Chip::SuperGameBoy | Chip::Satellaview)
    }

    /// The save RAM of a chip that works in it, whatever the header says.
    pub fn fixed_save_size(chip: Chip) -> Option<usize> {
        match chip {
            Chip::St010 => Some(necdsp::LARGE_RAM_SIZE),
            Chip::Obc1 => Some(obc1::RAM_SIZE),
            _ => None,
        }
    }

    /// The chip of a cartridge at power-on, and the bytes of RAM inside it.
    pub fn new(rom: &Rom, region: Region) -> (Self, usize) {
        let header = rom.header();
        match header.chip {
            Some(Chip::Sa1) => (Self::Sa1(sa1::Sa1::new(region, 0)), sa1::IRAM_SIZE),
            Some(Chip::SuperFx) => (Self::SuperFx(superfx::SuperFx::new()), 0),
            Some(Chip::Cx4) => (Self::Cx4(cx4::Cx4::new(region)), cx4::DATA_RAM_SIZE),
            Some(Chip::Dsp) if rom.missing_firmware().is_some_and(Firmware::has_stand_in) => {
                (Self::Dsp1(dsp1::Dsp1::new(rom)), 0)
            }
            Some(Chip::Dsp) => (Self::NecDsp(necdsp::NecDsp::new(rom, region)), necdsp::SMALL_RAM_SIZE),
            Some(Chip::St010) => (Self::NecDsp(necdsp::NecDsp::new(rom, region)), 0),
            Some(Chip::Sdd1) => (Self::Sdd1(sdd1::Sdd1::new()), 0),
            Some(Chip::Spc7110) => {
                let chip = spc7110::Spc7110::new(header.clock, region);
                (Self::Spc7110(chip.clone()), chip.ram_size())
            }
            Some(Chip::Obc1) => (Self::Obc1(obc1::Obc1), 0),
            Some(Chip::Srtc) => (Self::Srtc(clock::Srtc::new(header.mapping, region)), clock::BATTERY_SIZE),
            Some(Chip::SufamiTurbo) => (Self::SufamiTurbo(sufami_turbo::SufamiTurbo::new(rom.bytes())), 0),
            Some(Chip::St018) => (Self::St018(st018::St018::new(region)), st018::RAM_SIZE),
            _ => (Self::None, 0),
        }
    }

    #[inline(always)]
    pub fn board(&self) -> Option<&dyn Board> {
        with_board!(self, board => board)
    }

    #[inline(always)]
    pub fn board_mut(&mut self) -> Option<&mut dyn Board> {
        with_board!(self, board => board)
    }

    #[inline(always)]
    pub fn note_access(&mut self, now: u64, address: u32) {
        if let Self::Sa1(sa1) = self {
            sa1.note_access(now, address);
        }
    }

    #[inline(always)]
    pub fn note_dma_register(&mut self, register: u16, value: u8) {
        if let Self::Sdd1(sdd1) = self {
            sdd1.snoop(register, value);
        }
    }

    pub fn host_time(&mut self) -> Option<&mut clock::HostTime> {
        match self {
            Self::Srtc(clock) => Some(&mut clock.host),
            Self::Spc7110(chip) => chip.clock.as_mut().map(|clock| &mut clock.host),
            _ => None,
        }
    }

    pub fn note_refresh(&mut self, now: u64) {
        if let Self::Sa1(sa1) = self {
            sa1.note_refresh(now);
        }
    }
}
