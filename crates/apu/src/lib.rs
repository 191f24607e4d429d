//! The SNES sound module: the SPC700, its timers and the S-DSP, exact to the cycle.
//!
//! The main CPU leads. The SPC700 runs when its ports are read, and each part of the DSP when the SPC700 could
//! tell. However the time is cut into spans, the state and the sound are those of lock step.
//!
//! ```
//! use supercycle_apu::Apu;
//! use supercycle_plain::{Fill, Region};
//!
//! let mut apu = Apu::new(Region::Ntsc, Fill::Zeros);
//! // The boot program clears its page, then greets the main CPU.
//! assert_eq!(apu.read_port(100_000, 0, &mut ()), 0xAA);
//! apu.sync(21_477_272, &mut ());
//! assert_eq!(apu.samples().len(), 32_040);
//! ```
#![forbid(unsafe_code)]

mod boot;
mod clock;
mod dsp;
mod idle;
mod inspect;
mod io;
mod memory;
mod observer;
mod ports;
mod run;
mod separate_echo;
pub mod spc700;
mod spc_file;
mod state;
mod stepped;
mod timer;
mod whole;

use supercycle_plain::{Fill, Region};

pub use observer::Observer;
pub use separate_echo::EchoRam;
pub use spc_file::{SPC_FILE_SIZE, SpcFileError, is_spc_file};
pub use state::ApuState;

use clock::{ORIGIN, Ratio};
use dsp::Dsp;
use idle::Idle;
use memory::Sharing;
use ports::{Inbox, Outlook};
use run::Goal;
use whole::Interruption;

/// Stereo samples a second. Consoles run a little above the nominal 32,000, and some games depend on that.
pub const SAMPLE_RATE: u32 = 32_040;

/// The sound module. Every `now` is the master clock since power-on, and never goes back.
#[derive(Clone)]
pub struct Apu {
    state: ApuState,
    ratio: Ratio,
    sharing: Sharing,
    echo_ram: Option<EchoRam>,
    /// The SPC700's reads of the echo buffer, less its writes. It is no part of the state.
    echo_loads: i64,
    dsp: Box<Dsp>,
    inbox: Inbox,
    outlook: Outlook,
    idle: Idle,
    /// The tick of the last sync.
    synced: u64,
    /// No SPC700 cycle takes effect before this tick, so a replay would be in vain.
    next_cycle: u64,
    goal: Goal,
    interruption: Option<Interruption>,
}

impl Apu {
    /// A module just powered on. `fill` gives its RAM and what its DSP registers read as.
    pub fn new(region: Region, fill: Fill) -> Self {
        Self::with_state(ApuState::new(region, fill))
    }

    /// A module that goes on from a synced state.
    pub fn with_state(state: ApuState) -> Self {
        let mut apu = Self {
            ratio: Ratio::new(state.region),
            state,
            sharing: Sharing::new(),
            echo_ram: None,
            echo_loads: 0,
            dsp: Box::new(Dsp::new()),
            inbox: Inbox::new(),
            outlook: Outlook::default(),
            idle: Idle::new(),
            synced: 0,
            next_cycle: 0,
            goal: Goal::Exact,
            interruption: None,
        };
        apu.adopt_state();
        apu
    }

    /// Presses the reset button.
    pub fn reset(&mut self, now: u64, observer: &mut impl Observer) {
        self.sync(now, observer);
        self.state.reset(self.ratio.ticks(now));
        self.adopt_state();
    }

    /// The state, which is whole only straight after [`Self::sync`], [`Self::reset`] or [`Self::restore`].
    pub fn state(&self) -> &ApuState {
        &self.state
    }

    /// Goes back to a synced state. One from outside must pass [`ApuState::validate`] first.
    pub fn restore(&mut self, state: &ApuState) {
        if state.region != self.state.region {
            self.ratio = Ratio::new(state.region);
        }
        self.state.clone_from(state);
        self.adopt_state();
    }

    /// Rebuilds all that is derived from the state.
    fn adopt_state(&mut self) {
        self.sharing.clear_log();
        self.update_layout();
        self.dsp.rebase(&self.state.dsp);
        self.inbox.clear();
        (self.synced, self.next_cycle) = (0, 0);
        self.outlook = Outlook::default();
        self.idle = Idle::new();
    }

    /// In lock step the SPC700 runs cycle by cycle and the DSP phase by phase, and nothing is skipped.
    pub fn set_lockstep(&mut self, on: bool) {
        self.dsp.lockstep = on;
        self.idle = Idle::new();
    }

    /// With mixing off no samples come out, and the state is as it would be with it on.
    pub fn set_mixing(&mut self, on: bool) {
        self.dsp.mixing = on;
    }

    /// With this off, only the instructions that every processor of the target has are used. Results are the same.
    pub fn set_vector_instructions(&mut self, on: bool) {
        self.dsp.level = if on { fearless_simd::Level::new() } else { fearless_simd::Level::baseline() };
    }

    #[inline(always)]
    fn tick(&self, now: u64) -> u64 {
        self.ratio.ticks(now) + ORIGIN - self.state.smp.epoch
    }

    /// Brings the SPC700, the timers and the DSP up to `now`.
    #[inline]
    pub fn sync<O: Observer>(&mut self, now: u64, observer: &mut O) {
        let tick = self.tick(now);
        // Lock step calls this more often than the APU's clock ticks.
        if tick == self.synced && self.inbox.is_empty() {
            return;
        }
        self.synced = tick;
        if O::ENABLED { self.sync_to(tick, observer) } else { self.sync_unobserved(tick) }
    }

    #[inline(never)]
    fn sync_unobserved(&mut self, tick: u64) {
        self.sync_to(tick, &mut ());
    }

    fn sync_to(&mut self, tick: u64, observer: &mut impl Observer) {
        self.run(tick, Goal::Exact, observer);
        self.sync_dsp(tick, observer);
        let smp = &mut self.state.smp;
        self.inbox.deliver(u64::MAX, &mut smp.input);
        for index in 0..3 {
            smp.timers.at(index, smp.clock);
        }
    }

    /// Reads $2140 + `port`.
    #[inline]
    pub fn read_port(&mut self, now: u64, port: u8, observer: &mut impl Observer) -> u8 {
        let tick = self.tick(now);
        if tick >= self.outlook.until {
            self.run(tick, Goal::Output, observer);
        }
        self.outlook.values[usize::from(port & 3)]
    }

    /// Writes $2140 + `port`. The SPC700 sees it in this cycle if the cycle's middle is still to come.
    #[inline]
    pub fn write_port(&mut self, now: u64, port: u8, value: u8, observer: &mut impl Observer) {
        if self.inbox.is_full() {
            self.sync(now, observer);
        }
        self.inbox.post(self.tick(now), port, value);
    }

    /// Lets the APU run ahead of a main CPU that only polls the ports.
    ///
    /// Returns a time, at most `limit`, before which all four ports read as they did at the last
    /// [`Self::read_port`]. Reads stay valid at any time. In return the caller does not write a port, sync or reset
    /// before the time returned. That time may already be past, as it always is in lock step or under an observer.
    pub fn ports_stable_until<O: Observer>(&mut self, limit: u64, observer: &mut O) -> u64 {
        if O::ENABLED || self.dsp.lockstep {
            return 0;
        }
        let tick = self.tick(limit);
        if tick >= self.outlook.until && !self.outlook.changes {
            self.run(tick, Goal::OutputChange, observer);
        }
        if tick < self.outlook.until {
            limit
        } else {
            self.ratio.master(self.outlook.until + self.state.smp.epoch - ORIGIN)
        }
    }

    /// The samples since [`Self::clear_samples`], left and right. They reach the last [`Self::sync`].
    pub fn samples(&self) -> &[[i16; 2]] {
        &self.dsp.samples
    }

    /// The same, to add a cartridge's sound to.
    pub fn samples_mut(&mut self) -> &mut [[i16; 2]] {
        &mut self.dsp.samples
    }

    /// Drops the samples and keeps their room.
    pub fn clear_samples(&mut self) {
        self.dsp.samples.clear();
    }
}
