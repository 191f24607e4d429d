//! The controller ports, and the automatic read of them in vblank.

mod input;
mod plug;

use serde::{Deserialize, Serialize};
use supercycle_plain::{InvalidState, require};

pub use input::{Buttons, Controllers, Device, Pointer, PointerButtons};
use plug::Plug;

/// Master clocks in one step of the automatic read.
const STEP: u64 = 128;
const LAST_STEP: u8 = 34;

/// A gun aimed at the first pixel latches this dot (anomie).
const GUN_DOT: u16 = 40;

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct Ports {
    input: Controllers,
    plugs: [Plug; 2],
    /// The bits of $4201 that are low.
    low_pins: u8,
    /// The dot and line at which a gun will next see the beam in this frame.
    gun_target: Option<(u16, u16)>,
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
        *self = Self { input: self.input, plugs: self.plugs, ..Self::default() };
    }

    pub fn set_pad(&mut self, pad: usize, buttons: Buttons) {
        if let Some(held) = self.input.pads.get_mut(pad) {
            *held = buttons;
        }
    }

    pub fn set_input(&mut self, input: Controllers) {
        for (port, plug) in self.plugs.iter_mut().enumerate() {
            if input.devices[port] != self.input.devices[port] {
                *plug = Plug::default();
            }
            plug.feel(&input, port);
        }
        self.input = input;
    }

    /// $4201. Bits 6 and 7 are wired to the two ports.
    pub fn pins(&self) -> u8 {
        !self.low_pins
    }

    pub fn write_pins(&mut self, now: u64, value: u8) {
        self.run_to(now);
        self.low_pins = !value;
    }

    pub fn start_frame(&mut self, now: u64) {
        self.run_to(now);
        self.gun_target = self.plugs[1].aim(&self.input).map(|(x, y)| (x + GUN_DOT, y + 1));
    }

    /// A gun that is aimed below the picture sees nothing.
    pub fn end_picture(&mut self) {
        self.gun_target = None;
    }

    /// Where a gun has seen the beam since this was last asked, if the counters could be latched.
    #[inline]
    pub fn take_sighting(&mut self, dot: u16, line: u16) -> Option<(u16, u16)> {
        self.gun_target.take_if(|target| (line, dot) >= (target.1, target.0)).filter(|_| self.pins() & 0x80 != 0)
    }

    fn strobed(&self) -> bool {
        self.manual_strobe || self.auto_strobe
    }

    /// A device takes what it will send as the strobe falls.
    fn set_strobes(&mut self, manual: bool, auto: bool) {
        if self.strobed() && !(manual || auto) {
            (0..2).for_each(|port| self.plugs[port].latch(&self.input, port));
        }
        (self.manual_strobe, self.auto_strobe) = (manual, auto);
    }

    /// Reads a port's two data lines and clocks it.
    fn clock(&mut self, port: usize) -> u8 {
        let (strobed, pin) = (self.strobed(), self.pins() >> (6 + port) & 1 != 0);
        let plug = &mut self.plugs[port];
        if strobed { plug.clock_while_strobed(&self.input, port) } else { plug.clock(self.input.devices[port], pin) }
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
