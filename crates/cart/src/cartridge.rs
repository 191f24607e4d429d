//! A cartridge in the slot.

use std::ops::Range;

use serde::{Deserialize, Serialize};
use supercycle_plain::{InvalidState, Region, require};

use crate::chips::msu1::{self, Msu1};
use crate::chips::probe::{self, ChipCopy, Coprocessor, Probe};
use crate::chips::{Board, ChipState, Goal, Memories, ReadAhead};
use crate::{Location, Rom, Signals};

/// All that changes on a cartridge.
#[derive(Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct CartridgeState {
    #[serde(with = "serde_bytes")]
    ram: Vec<u8>,
    chip: ChipState,
    msu1: Option<Msu1>,
}

impl CartridgeState {
    /// A bound on its serialised size that never changes while a game runs.
    pub fn size_bound(&self) -> usize {
        self.ram.len() + 2 * size_of::<ChipState>() + self.msu1.as_ref().map_or(0, |msu1| 2 * size_of_val(msu1))
    }
}

impl Clone for CartridgeState {
    fn clone(&self) -> Self {
        Self { ram: self.ram.clone(), chip: self.chip.clone(), msu1: self.msu1.clone() }
    }

    fn clone_from(&mut self, source: &Self) {
        self.ram.clone_from(&source.ram);
        self.chip.clone_from(&source.chip);
        self.msu1.clone_from(&source.msu1);
    }
}

/// A ROM on its board. Times are master clocks since power-on, and never go back.
#[derive(Debug)]
pub struct Cartridge {
    rom: Rom,
    state: CartridgeState,
    /// The part of the RAM that a battery keeps.
    save: Range<usize>,
    read_ahead: ReadAhead,
    pack: Option<msu1::Reader>,
    probe: Option<Box<dyn Probe>>,
}

impl Cartridge {
    /// A cartridge at power-on, whose save RAM was never written.
    pub fn new(rom: Rom, region: Region) -> Self {
        let header = rom.header();
        let (chip, chip_ram) = ChipState::new(&rom, region);
        let mut ram = vec![header.blank_save_byte(); header.save_size];
        ram.resize(header.save_size + chip_ram, 0);
        // With no RAM on the board, the battery keeps the chip's own (Pachi-Slot Monogatari).
        let keeps_chip_ram = header.clock || header.save_size == 0 && header.battery;
        let save = 0..if keeps_chip_ram { ram.len() } else { header.save_size };
        let pack = rom.msu1().cloned().map(msu1::Reader::new);
        let msu1 = pack.as_ref().map(|_| Msu1::default());
        Self {
            rom,
            state: CartridgeState { ram, chip, msu1 },
            save,
            pack,
            read_ahead: ReadAhead::default(),
            probe: None,
        }
    }

    /// Its ROM.
    #[inline(always)]
    pub fn rom(&self) -> &Rom {
        &self.rom
    }

    /// What answers at an address outside work RAM.
    #[inline]
    pub fn locate(&self, address: u32) -> Location {
        let (rom_size, ram_size) = (self.rom.bytes().len(), self.state.ram.len());
        match self.state.chip.board() {
            Some(board) => board.locate(address, rom_size, ram_size),
            None => self.rom.header().mapping.locate(address, rom_size, ram_size),
        }
    }

    /// As [`Cartridge::locate`], but looking past a chip to the memory that it guards.
    pub fn locate_memory(&self, address: u32) -> Location {
        match (self.locate(address), self.state.chip.board()) {
            (Location::Chip, Some(board)) => board.behind(address, self.rom.bytes().len(), self.state.ram.len()),
            (location, _) => location,
        }
    }

    /// The offset of the `size` bytes from `address`, if they are one run of the ROM that may be read directly.
    pub fn plain_rom(&self, address: u32, size: u32) -> Option<usize> {
        match (self.locate(address), self.locate(address + size - 1)) {
            (Location::Rom(first), Location::Rom(last)) if last == first + size as usize - 1 => Some(first),
            _ => None,
        }
    }

    /// The `size` bytes from `address`, if they are one run of RAM that no chip is using.
    pub fn plain_ram(&self, address: u32, size: u32) -> Option<&[u8]> {
        let Location::Ram(first) = self.locate(address) else { return None };
        let last = first + size as usize - 1;
        (self.locate(address + size - 1) == Location::Ram(last)).then(|| &self.state.ram[first..=last])
    }

    /// The byte of memory at a location.
    #[inline]
    pub fn byte_at(&self, location: Location) -> Option<u8> {
        match location {
            Location::Rom(offset) => Some(self.rom.bytes()[offset]),
            Location::Ram(offset) => Some(self.state.ram[offset]),
            Location::Chip | Location::Open => None,
        }
    }

    /// The byte of memory at an address, with no effect on any chip.
    pub fn peek(&self, address: u32) -> Option<u8> {
        self.byte_at(self.locate_memory(address))
    }

    /// Changes the byte of RAM at an address, whatever protects it.
    pub fn poke(&mut self, address: u32, value: u8) {
        if let Location::Ram(offset) = self.locate_memory(address) {
            self.state.ram[offset] = value;
        }
    }

    /// Runs the chip, if there is one, and then lends it out.
    #[inline(always)]
    fn caught_up(&mut self, goal: Goal<'_>) -> Option<(&mut dyn Board, Memories<'_>)> {
        let (board, rom, ram) = (self.state.chip.board_mut()?, self.rom.bytes(), &mut self.state.ram[..]);
        let firmware = self.rom.firmware();
        match &mut self.probe {
            None => _ = board.run_to(Memories { rom, firmware, ram }, &goal),
            Some(probe) => probe::run_probed(board, Memories { rom, firmware, ram }, goal, &mut **probe),
        }
        Some((board, Memories { rom, firmware, ram }))
    }

    /// A read by the console at a [`Location::Chip`], or of ROM that the chip contests. `None` leaves the bus open.
    pub fn read_chip(&mut self, now: u64, address: u32) -> Option<u8> {
        self.caught_up(Goal::at(now)).and_then(|(board, memories)| board.read(memories, now, address))
    }

    /// A write by the console at a [`Location::Chip`].
    pub fn write_chip(&mut self, now: u64, address: u32, value: u8) {
        if let Some((board, memories)) = self.caught_up(Goal::at(now)) {
            board.write(memories, now, address, value);
        }
    }

    /// Brings the chip up to `now`.
    #[inline]
    pub fn run_to(&mut self, now: u64) {
        self.caught_up(Goal::at(now));
    }

    /// Whether the IRQ line was asserted at `time`. The chip must not have been accessed since.
    #[inline]
    pub fn irq_at(&mut self, time: u64, now: u64) -> bool {
        self.caught_up(Goal { time, ..Goal::at(now) })
            .and_then(|(board, _)| board.irq_since())
            .is_some_and(|since| since <= time)
    }

    /// Lets the chip lead a console that will make no access before `limit`, unless an IRQ wakes it. Returns when the
    /// IRQ line rises, or else `limit`.
    pub fn lead_until_irq(&mut self, limit: u64) -> u64 {
        self.caught_up(Goal { stop_on_irq: true, ..Goal::at(limit) })
            .and_then(|(board, _)| board.irq_since())
            .map_or(limit, |since| since.min(limit))
    }

    /// Lets the chip lead a console that will only test [`Signals::busy`] before `limit`. Returns when the flag falls,
    /// or else `limit`.
    pub fn lead_while_busy(&mut self, limit: u64) -> u64 {
        let memories = Memories { rom: self.rom.bytes(), firmware: self.rom.firmware(), ram: &mut self.state.ram };
        self.state.chip.board_mut().map_or(0, |board| board.lead_while_busy(memories, limit))
    }

    /// The 4 bytes at an address, if the console may read them while it is ahead of the chip. It must then call
    /// [`Cartridge::confirm`] before anything else.
    #[inline]
    pub fn read_ahead(&mut self, address: u32) -> Option<u32> {
        let memories = Memories { rom: self.rom.bytes(), firmware: self.rom.firmware(), ram: &mut self.state.ram };
        let (bytes, in_ram) = self.state.chip.board()?.read_ahead(&memories, address)?;
        if let Some(offset) = in_ram {
            self.read_ahead.add(offset);
        }
        Some(bytes)
    }

    /// Checks that up to `now` the chip changes nothing that was read ahead and, if `irq_counts`, has no IRQ. If not,
    /// it stops at the time returned, and the console must take back all that it did from `start`.
    pub fn confirm(&mut self, start: u64, now: u64, irq_counts: bool) -> Result<(), u64> {
        let read_ahead = Some(&self.read_ahead).filter(|read| !read.is_empty());
        let Some(board) = self.state.chip.board_mut().filter(|_| irq_counts || read_ahead.is_some()) else {
            return Ok(());
        };
        let memories = Memories { rom: self.rom.bytes(), firmware: self.rom.firmware(), ram: &mut self.state.ram };
        let reached = board.run_to(memories, &Goal { stop_on_irq: irq_counts, read_ahead, ..Goal::at(now) });
        if read_ahead.is_some() {
            self.read_ahead = ReadAhead::default();
        }
        if reached < now || irq_counts && board.irq_since().is_some() {
            board.forget_accesses(reached.max(start));
            return Err(reached);
        }
        Ok(())
    }

    /// What the console must know about the chip.
    #[inline]
    pub fn signals(&self) -> Signals {
        self.state.chip.board().map_or_else(Signals::default, Board::signals)
    }

    /// While the chip watches the bus: the console is at `address` for the 4 clocks from `now`. The chip must then be
    /// brought up to date at least every line and a half.
    #[inline(always)]
    pub fn note_access(&mut self, now: u64, address: u32) {
        self.state.chip.note_access(now, address);
    }

    /// While the chip watches the bus: the console repeats its accesses of the `period` before `now`, until `end`.
    pub fn repeat_accesses(&mut self, now: u64, period: u64, end: u64) {
        if let Some(board) = self.state.chip.board_mut() {
            board.repeat_accesses(now, period, end);
        }
    }

    /// While the chip watches the bus: a refresh begins.
    pub fn note_refresh(&mut self, now: u64) {
        self.state.chip.note_refresh(now);
    }

    /// The console writes one of $4300 to $437F.
    #[inline(always)]
    pub fn note_dma_register(&mut self, register: u16, value: u8) {
        self.state.chip.note_dma_register(register, value);
    }

    /// Fills `buffer` with the reads of `address` that an S-DD1 answers with unpacked data. Returns how many there were.
    pub fn unpack(&mut self, address: u32, buffer: &mut [u8]) -> usize {
        let (ChipState::Sdd1(chip), rom) = (&mut self.state.chip, self.rom.bytes()) else { return 0 };
        buffer.iter_mut().map_while(|byte| chip.decompress(rom, address).map(|value| *byte = value)).count()
    }

    /// Tells a real-time clock that `now` is this many seconds after the start of 1970.
    pub fn set_time(&mut self, now: u64, seconds: u64) {
        if let Some(time) = self.state.chip.host_time() {
            time.set(now, seconds);
        }
    }

    /// What a real-time clock takes `now` to be, once it has been told or read.
    pub fn time(&mut self, now: u64) -> Option<u64> {
        self.state.chip.host_time()?.get(now)
    }

    /// Whether an MSU-1 answers at $2000 to $2007.
    #[inline(always)]
    pub fn has_msu1(&self) -> bool {
        self.pack.is_some()
    }

    fn msu1(&mut self) -> Option<(&mut Msu1, &mut msu1::Reader)> {
        self.state.msu1.as_mut().zip(self.pack.as_mut())
    }

    /// Reads a register of the MSU-1. For its status, its sound must have been mixed up to now.
    pub fn read_msu1(&mut self, register: u8) -> Option<u8> {
        self.msu1().map(|(msu1, pack)| msu1.read(pack, register))
    }

    /// Writes a register of the MSU-1, whose sound must have been mixed up to now.
    pub fn write_msu1(&mut self, register: u8, value: u8) {
        if let Some((msu1, pack)) = self.msu1() {
            msu1.write(pack, register, value);
        }
    }

    /// Plays the MSU-1 for as long as the console's next samples last, and adds its sound to them.
    pub fn mix_msu1(&mut self, samples: &mut [[i16; 2]], muted: bool) {
        if let Some((msu1, pack)) = self.msu1() {
            msu1.mix(pack, samples, muted);
        }
    }

    /// The reset button.
    pub fn reset(&mut self, now: u64) {
        self.state.msu1 = self.has_msu1().then(Msu1::default);
        if let Some(board) = self.state.chip.board_mut() {
            board.reset(now);
        }
    }

    /// The memory that a battery keeps.
    pub fn save_ram(&self) -> &[u8] {
        &self.state.ram[self.save.clone()]
    }

    /// The same, to load a save into. Its address never changes.
    pub fn save_ram_mut(&mut self) -> &mut [u8] {
        &mut self.state.ram[self.save.clone()]
    }

    /// The RAM that the header declares, and then the chip's own.
    #[inline]
    pub fn ram(&self) -> &[u8] {
        &self.state.ram
    }

    /// The same, to change.
    pub fn ram_mut(&mut self) -> &mut [u8] {
        &mut self.state.ram
    }

    /// The SA-1 or Super FX, if there is one.
    pub fn coprocessor(&self) -> Option<Coprocessor<'_>> {
        Coprocessor::of(&self.state.chip, self.rom.bytes(), &self.state.ram)
    }

    /// Takes on a copy of this cartridge's coprocessor. The console can run on only if the copy is of this instant.
    pub fn adopt(&mut self, copy: &ChipCopy) {
        self.state.chip.clone_from(&copy.chip);
        self.state.ram.copy_from_slice(&copy.ram);
    }

    /// Sets or removes the probe, and returns the last. It sees every instruction only while the CPU is observed.
    pub fn swap_probe(&mut self, probe: Option<Box<dyn Probe>>) -> Option<Box<dyn Probe>> {
        std::mem::replace(&mut self.probe, probe)
    }

    /// All that changes.
    pub fn state(&self) -> &CartridgeState {
        &self.state
    }

    /// What a state of this ROM was saved with, if the user has since added or removed firmware or an MSU-1 pack.
    pub fn other_fittings(&self, state: &CartridgeState) -> Option<&'static str> {
        match (&state.chip, &self.state.chip, state.msu1.is_some(), self.has_msu1()) {
            (ChipState::Dsp1(_), ChipState::NecDsp(_), ..) => Some("the DSP-1 stand-in, and firmware is in use now"),
            (ChipState::NecDsp(_), ChipState::Dsp1(_), ..) => Some("DSP-1 firmware, which is missing now"),
            (.., true, false) => Some("an MSU-1 pack, which is missing now"),
            (.., false, true) => Some("no MSU-1 pack, and one is in use now"),
            _ => None,
        }
    }

    /// Checks that a state fits this cartridge, and is one that the chip could be in at `now`.
    pub fn validate(&self, state: &CartridgeState, now: u64) -> Result<(), InvalidState> {
        require(state.ram.len() == self.state.ram.len(), "size of cartridge RAM")?;
        require(std::mem::discriminant(&state.chip) == std::mem::discriminant(&self.state.chip), "cartridge chip")?;
        require(state.chip.board().map(Board::build) == self.state.chip.board().map(Board::build), "cartridge board")?;
        require(state.msu1.is_some() == self.has_msu1(), "presence of an MSU-1")?;
        state.chip.board().map_or(Ok(()), |board| board.validate(now))
    }

    /// Takes on a state that [`Cartridge::validate`] accepts.
    pub fn restore(&mut self, state: &CartridgeState) {
        self.state.clone_from(state);
    }
}
