//! The controller ports, and the automatic read of them in vblank.

use serde::{Deserialize, Serialize};
use supercycle_plain::{InvalidState, require};

bitflags::bitflags! {
    /// The buttons of a pad, as $4218 shows them.
    #[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash, Serialize, Deserialize)]
    pub struct Buttons: u16 {
        /// The lower face button.
        const B = 1 << 15;
        /// The left face button.
        const Y = 1 << 14;
        /// Select.
        const SELECT = 1 << 13;
        /// Start.
        const START = 1 << 12;
        /// Up on the d-pad.
        const UP = 1 << 11;
        /// Down on the d-pad.
        const DOWN = 1 << 10;
        /// Left on the d-pad.
        const LEFT = 1 << 9;
        /// Right on the d-pad.
        const RIGHT = 1 << 8;
        /// The right face button.
        const A = 1 << 7;
        /// The upper face button.
        const X = 1 << 6;
        /// The left shoulder button.
        const L = 1 << 5;
        /// The right shoulder button.
        const R = 1 << 4;
    }
}

/// Master clocks in one step of the automatic read.
const STEP: u64 = 128;
const LAST_STEP: u8 = 34;

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
struct Pad {
    held: Buttons,
    shift: u16,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct Ports {
    pads: [Pad; 2],
    /// $4016 bit 0.
    manual_strobe: bool,
    auto_strobe: bool,
    /// $4200 bit 0.
    auto_enabled: bool,
    /// $4212 bit 0.
    busy: bool,
    /// The next step of the automatic read, and its time.
    next_step: Option<(u8, u64)>,
    /// The data lines of each port, sampled and not yet shifted in.
    sampled: [u8; 2],
    /// $4218 to $421F.
    results: [u16; 4],
}

impl Ports {
    pub fn reset(&mut self) {
        *self = Self { pads: self.pads, ..Self::default() };
    }

    pub fn set_pad(&mut self, port: usize, buttons: Buttons) {
        if let Some(pad) = self.pads.get_mut(port) {
            pad.held = buttons & Buttons::all();
        }
    }

    fn strobed(&self) -> bool {
        self.manual_strobe || self.auto_strobe
    }

    /// A pad follows its buttons while the strobe is high, and keeps what it had as the strobe falls.
    fn set_strobes(&mut self, manual: bool, auto: bool) {
        if self.strobed() {
            self.pads.iter_mut().for_each(|pad| pad.shift = pad.held.bits());
        }
        (self.manual_strobe, self.auto_strobe) = (manual, auto);
    }

    /// Reads a port's two data lines and clocks it. After 16 bits a pad sends ones.
    fn clock(&mut self, port: usize) -> u8 {
        let strobed = self.strobed();
        let pad = &mut self.pads[port];
        let bits = if strobed { pad.held.bits() } else { pad.shift };
        pad.shift = bits << 1 | 1;
        (bits >> 15) as u8
    }

    /// The busy flag rises on a free-running grid of 256 clocks, from clock 130 of the line on. The strobe leads it by
    /// a step.
    pub fn start_vblank(&mut self, now: u64) {
        self.run_to(now);
        self.next_step = Some((0, (now + 130).next_multiple_of(2 * STEP) - STEP));
    }

    /// Brings the automatic read up to `now`. Nothing else runs it, so every access starts here.
    #[inline]
    pub fn run_to(&mut self, now: u64) {
        while let Some((step, time)) = self.next_step.filter(|&(_, time)| time <= now) {
            self.next_step = Some((step + 1, time + STEP));
            self.run_step(step);
        }
    }

    fn run_step(&mut self, step: u8) {
        match step {
            0 => self.set_strobes(self.manual_strobe, self.auto_enabled),
            1 if self.auto_enabled => (self.busy, self.results) = (true, [0; 4]),
            2 => self.set_strobes(self.manual_strobe, false),
            _ if !(self.auto_enabled && self.busy) => {}
            _ if step % 2 == 1 => self.sampled = [self.clock(0), self.clock(1)],
            _ => {
                for (index, result) in self.results.iter_mut().enumerate() {
                    *result = *result << 1 | u16::from(self.sampled[index & 1] >> (index >> 1) & 1);
                }
            }
        }
        if step == LAST_STEP || step > 2 && !(self.auto_enabled && self.busy) {
            (self.busy, self.next_step) = (false, None);
        }
    }

    /// The time until which $4212 and $4218 to $421F stay as they are.
    pub fn stable_until(&self) -> u64 {
        self.next_step.map_or(u64::MAX, |(_, time)| time)
    }

    /// $4200 bit 0. It drives the strobe during the first two steps, and clearing it later ends the read.
    pub fn enable_auto_read(&mut self, now: u64, enabled: bool) {
        self.run_to(now);
        self.auto_enabled = enabled;
        match self.next_step {
            Some((1 | 2, _)) => self.set_strobes(self.manual_strobe, enabled),
            Some((4.., _)) if !enabled => (self.busy, self.next_step) = (false, None),
            _ => {}
        }
    }

    /// $4016 bit 0.
    pub fn write_strobe(&mut self, now: u64, high: bool) {
        self.run_to(now);
        self.set_strobes(high, self.auto_strobe);
    }

    /// Bits 0 and 1 of $4016 or $4017.
    pub fn read_serial(&mut self, now: u64, port: usize) -> u8 {
        self.run_to(now);
        self.clock(port)
    }

    #[inline]
    pub fn is_busy(&self) -> bool {
        self.busy
    }

    /// $4218 to $421F, as `index` 0 to 7.
    pub fn read_result(&mut self, now: u64, index: usize) -> u8 {
        self.run_to(now);
        self.results[index >> 1].to_le_bytes()[index & 1]
    }

    pub fn validate(&self, now: u64) -> Result<(), InvalidState> {
        let possible = |(step, time): (u8, u64)| step <= LAST_STEP && time.abs_diff(now) <= 4 * STEP;
        require(self.next_step.is_none_or(possible), "step of the automatic pad read")
    }
}
