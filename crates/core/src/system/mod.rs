//! Everything that the CPU sees as its bus.
//!
//! The CPU leads. Time passes in [`System::advance`], which runs the beam's events; the PPU and APU catch up only
//! when they are accessed and at the end of a frame.

mod budget;
mod bus;
mod cheats;
mod events;
mod idle;
mod io;
mod memory;
mod msu1;
mod polling;
mod run;
mod slot;
mod speculation;
mod transfers;

use serde::{Deserialize, Serialize};
use supercycle_apu::Apu;
use supercycle_cart::{Cartridge, Rom, Signals};
use supercycle_plain::{Fill, InvalidState, Ram, Region, require};
use supercycle_ppu::Ppu;
use supercycle_wdc65816::Step;

pub use cheats::Cheat;
pub use memory::{WORK_RAM_SIZE, work_ram_offset};

use crate::beam::Beam;
use crate::dma::Dma;
use crate::interrupts::Interrupts;
use crate::math::Math;
use crate::ports::Ports;

/// All that changes in the 5A22 and on the main board, besides the 65816's registers and work RAM.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct SystemState {
    pub beam: Beam,
    pub interrupts: Interrupts,
    pub dma: Dma,
    pub math: Math,
    pub ports: Ports,
    /// The last value on the data bus.
    pub open_bus: u8,
    /// $420D.
    pub fast_rom: bool,
    /// $2181 to $2183.
    pub work_ram_address: u32,
    /// The step whose first cycle ran before a DMA that the end of a frame has interrupted.
    pub begun: Option<Step>,
    /// The times that vblank has begun.
    pub frames: u64,
}

impl SystemState {
    pub fn validate(&self) -> Result<(), InvalidState> {
        self.beam.validate()?;
        self.interrupts.validate()?;
        self.dma.validate()?;
        self.math.validate()?;
        self.ports.validate(self.beam.now)?;
        require(self.frames <= self.beam.now, "frame count")?;
        require(self.work_ram_address < WORK_RAM_SIZE as u32, "work RAM address")
    }
}

pub struct System {
    pub state: SystemState,
    pub work_ram: Ram<WORK_RAM_SIZE>,
    pub ppu: Ppu,
    pub apu: Apu,
    pub cartridge: Cartridge,

    // The rest follows from the above or only saves time, and so is no part of a state.
    lockstep: bool,
    pages: memory::Pages,
    cheats: cheats::Cheats,
    /// The cartridge chip's signals, as of the last call to it.
    chip: Signals,
    /// When the chip was last brought up to date, or a little before.
    chip_synced: u64,
    /// The running instruction has read the chip's busy flag.
    chip_polled: bool,
    /// When the CPU last sampled the chip's IRQ line, if the chip has yet to be asked.
    chip_sample: Option<u64>,
    speculation: speculation::Speculation,
    /// How many of the frame's samples the MSU-1 has been added to.
    msu1_mixed: usize,
    sound_wanted: bool,
    /// The time of the next event.
    next_event: u64,
    /// The clock in this line of the interrupt unit's next tick that counts.
    next_tick: u16,
    /// The budget that the CPU was last given.
    granted_budget: budget::Budget,
    /// The clocks that refresh has taken, from some origin.
    refresh_clocks: u64,
    /// The bus time up to which budgets may reach. It is found again once it has passed.
    horizon: u64,
    /// The CPU's I flag.
    irq_masked: bool,
    /// Whether a multiplication or division was under way as this write cycle began.
    math_was_busy: bool,
    frame_done: bool,
    watch: idle::LoopWatch,
}

impl System {
    /// A system at power-on, whose CPU has yet to be reset.
    pub fn new(rom: Rom, region: Region, fill: Fill, lockstep: bool) -> Box<Self> {
        let mut work_ram = Ram::default();
        fill.apply("work RAM", &mut work_ram[..]);
        let state = SystemState {
            beam: Beam::new(region, 0),
            interrupts: Interrupts::new(),
            dma: Dma::new(),
            math: Math::new(),
            ports: Ports::default(),
            open_bus: 0,
            fast_rom: false,
            work_ram_address: 0,
            begun: None,
            frames: 0,
        };
        let mut system = Box::new(Self {
            state,
            work_ram,
            ppu: Ppu::new(region, fill),
            apu: Apu::new(region, fill),
            cartridge: Cartridge::new(rom, region),
            chip: Signals::default(),
            chip_sample: None,
            chip_synced: 0,
            chip_polled: false,
            msu1_mixed: 0,
            sound_wanted: true,
            speculation: speculation::Speculation::new(),
            lockstep: false,
            pages: memory::Pages::new(),
            cheats: cheats::Cheats::default(),
            next_event: 0,
            next_tick: 0,
            granted_budget: budget::Budget::NONE,
            refresh_clocks: 0,
            horizon: 0,
            irq_masked: true,
            math_was_busy: false,
            frame_done: false,
            watch: idle::LoopWatch::default(),
        });
        system.set_lockstep(lockstep);
        system.map_pages();
        system
    }

    pub fn set_lockstep(&mut self, on: bool) {
        self.lockstep = on;
        self.apu.set_lockstep(on);
    }

    /// The reset button. The beam and the clock dividers start afresh, as they do at power-on.
    pub fn reset(&mut self) {
        self.ppu.reset(self.state.beam.position());
        let old = self.state;
        let state = &mut self.state;
        state.beam = Beam::new(old.beam.region, old.beam.now.next_multiple_of(256));
        state.dma = Dma::idle(old.dma.channels);
        state.interrupts.reset();
        state.ports.reset();
        (state.work_ram_address, state.begun) = (0, None);
        self.set_fast_rom(false);
        self.cartridge.reset(self.state.beam.now);
        self.apu.reset(self.state.beam.now, &mut ());
    }

    /// Takes on a valid state.
    pub fn restore(&mut self, state: &SystemState) {
        self.set_fast_rom(state.fast_rom);
        self.state = *state;
    }
}
