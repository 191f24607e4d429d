//! The console as its users see it.

use supercycle_cart::Rom;
use supercycle_plain::{Fill, Region};
use supercycle_ppu::{Frame, Position, PpuState};
use supercycle_wdc65816::Cpu;

use crate::system::System;
use crate::{Buttons, Cheat, Controllers, Leniency, Observer};

/// How a console is built.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Config {
    /// `None` follows the cartridge.
    pub region: Option<Region>,
    /// `None` is noise from `seed`, except for the few games that are known to need something else.
    pub power_on_ram: Option<Fill>,
    /// Fixes the noise in memory at power-on.
    pub seed: u64,
    /// See [`Console::set_lockstep`].
    pub lockstep: bool,
    /// For old ROM hacks. It is no part of a state.
    pub leniency: Leniency,
}

/// What a frame produces. Leaving something out saves time, and changes no state.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Output {
    /// Whether [`Console::frame`] is brought up to date.
    pub picture: bool,
    /// Whether [`Console::samples`] holds the sound.
    pub sound: bool,
}

impl Output {
    /// Picture and sound: the default.
    pub const ALL: Self = Self { picture: true, sound: true };
    /// Neither, for frames that nobody sees.
    pub const NONE: Self = Self { picture: false, sound: false };
}

/// A SNES with a cartridge in it.
pub struct Console {
    pub(crate) cpu: Cpu,
    pub(crate) system: Box<System>,
    /// Shares the cartridge's bytes, so that the CPU can read them while the system changes.
    pub(crate) rom: Rom,
}

impl Console {
    /// Switches a console on.
    pub fn new(rom: Rom, config: Config) -> Self {
        let region = config.region.unwrap_or(rom.header().region);
        let fill = config.power_on_ram.or(rom.header().power_on_ram()).unwrap_or(Fill::Pattern(config.seed));
        let mut system = System::new(rom.clone(), region, fill, config.lockstep);
        system.apu.set_separate_echo(config.leniency.echo);
        system.ppu.set_lenient_vram(config.leniency.vram);
        // The reset sequence takes 3 from the stack pointer, within page 1, and so leaves it at $01FF.
        let mut cpu = Cpu { s: 0x102, ..Cpu::default() };
        system.boot(&mut cpu);
        Self { cpu, system, rom }
    }

    /// Presses the reset button. Memory survives.
    pub fn reset(&mut self) {
        self.system.reset();
        self.system.boot(&mut self.cpu);
    }

    /// Sets the buttons that are held on a pad: 0 and 1 are those in the two ports. They stay held until changed.
    pub fn set_pad(&mut self, pad: usize, buttons: Buttons) {
        self.system.state.ports.set_pad(pad, buttons);
    }

    /// Sets what is plugged in, and all its input for the next frame. A mouse moves once for each call.
    pub fn set_controllers(&mut self, controllers: Controllers) {
        self.system.state.ports.set_input(controllers);
    }

    /// Runs to the start of the next vblank, just before the console reads its pads.
    pub fn run_frame(&mut self) {
        self.run_frame_observed(&mut ());
    }

    /// As [`Console::run_frame`], with an observer watching.
    pub fn run_frame_observed(&mut self, observer: &mut impl Observer) {
        self.system.apu.clear_samples();
        self.system.run_frame(&mut self.cpu, self.rom.bytes(), observer);
    }

    /// The picture of the last frame.
    pub fn frame(&self) -> Frame<'_> {
        self.system.ppu.frame()
    }

    /// The sound of the last frame: left and right, at [`SAMPLE_RATE`](crate::SAMPLE_RATE).
    pub fn samples(&self) -> &[[i16; 2]] {
        self.system.apu.samples()
    }

    /// Chooses what the frames from now on produce.
    pub fn set_output(&mut self, output: Output) {
        self.system.ppu.set_drawing(output.picture);
        self.system.set_sound(output.sound);
    }

    /// Chooses whether writes to $2100 glitch as they do on real consoles. The default is quiet.
    pub fn set_ppu_revision(&mut self, revision: crate::ppu::Revision) {
        self.system.ppu.set_revision(revision);
    }

    /// In lock step every chip is brought up to date on every cycle, and nothing is skipped. It is many times slower,
    /// and gives the same state, picture and sound: it exists to show that.
    pub fn set_lockstep(&mut self, on: bool) {
        self.system.set_lockstep(on);
    }

    /// Tells a cartridge's real-time clock the time, in seconds since 1970. From then on it follows the emulated time.
    /// Without this call, no time has passed since the game last set the clock.
    pub fn set_time(&mut self, seconds: u64) {
        self.system.cartridge.set_time(self.clock(), seconds);
    }

    /// The time that a cartridge's real-time clock has reached, to hand to the next console after a power cycle.
    pub fn time(&mut self) -> Option<u64> {
        self.system.cartridge.time(self.clock())
    }

    /// Replaces the cheats. They are no part of a state.
    pub fn set_cheats(&mut self, cheats: &[Cheat]) {
        self.system.set_cheats(cheats);
    }

    /// The byte of ROM or RAM at a 24-bit address, with no effect on the run. Registers give the open bus.
    pub fn peek(&self, address: u32) -> u8 {
        self.system.peek(address & 0xFF_FFFF)
    }

    /// Changes the byte of work RAM or cartridge RAM at a 24-bit address. Anywhere else, does nothing.
    pub fn poke(&mut self, address: u32, value: u8) {
        self.system.poke(address & 0xFF_FFFF, value);
    }

    /// Whether there is ROM or RAM at an address.
    pub fn has_memory_at(&self, address: u32) -> bool {
        self.memory_index(address).is_some()
    }

    /// Tells the byte of ROM or RAM at an address from every other. Mirrors share it.
    pub fn memory_index(&self, address: u32) -> Option<u32> {
        self.system.memory_index(address)
    }

    /// Whether two addresses reach the same byte, as mirrors do.
    pub fn same_byte(&self, first: u32, second: u32) -> bool {
        first == second || self.memory_index(first).is_some_and(|index| Some(index) == self.memory_index(second))
    }

    /// The 128 KiB at $7E:0000.
    pub fn work_ram(&self) -> &[u8] {
        &self.system.work_ram[..]
    }

    /// The same, to change. Its address is fixed for the console's life.
    pub fn work_ram_mut(&mut self) -> &mut [u8] {
        &mut self.system.work_ram[..]
    }

    /// The cartridge's battery-backed memory, laid out as in a `.srm` file. It is empty if there is none.
    pub fn save_ram(&self) -> &[u8] {
        self.system.cartridge.save_ram()
    }

    /// The same, to load a save into. Its address is fixed for the console's life.
    pub fn save_ram_mut(&mut self) -> &mut [u8] {
        self.system.cartridge.save_ram_mut()
    }

    /// The names that tools give to the memories.
    pub const MEMORY_NAMES: [&str; 6] = ["wram", "sram", "vram", "cgram", "oam", "aram"];

    /// The memory that has one of [`Self::MEMORY_NAMES`].
    pub fn memory_named(&self, name: &str) -> Option<&[u8]> {
        let ppu = self.ppu();
        let memories = [self.work_ram(), self.save_ram(), ppu.vram(), ppu.cgram(), ppu.oam(), self.apu().ram()];
        Self::MEMORY_NAMES.iter().position(|&known| known == name).map(|index| memories[index])
    }

    /// The ROM in the slot.
    pub fn rom(&self) -> &Rom {
        &self.rom
    }

    /// The console's television standard.
    pub fn region(&self) -> Region {
        self.system.state.beam.region
    }

    /// Frames since power-on.
    pub fn frame_count(&self) -> u64 {
        self.system.state.frames
    }

    /// Master clocks since power-on.
    pub fn clock(&self) -> u64 {
        self.system.state.beam.now
    }

    /// Where the beam is.
    pub fn position(&self) -> Position {
        self.system.state.beam.position()
    }

    /// The 65816's registers.
    pub fn cpu(&self) -> &Cpu {
        &self.cpu
    }

    /// The PPU's memories and registers.
    pub fn ppu(&self) -> &PpuState {
        self.system.ppu.state()
    }

    /// The APU's memory and registers.
    pub fn apu(&self) -> &supercycle_apu::ApuState {
        self.system.apu.state()
    }
}

impl std::fmt::Debug for Console {
    fn fmt(&self, formatter: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        formatter.debug_struct("Console").field("rom", &self.rom).field("frames", &self.frame_count()).finish()
    }
}
