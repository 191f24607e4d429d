//! The NMI, the H/V timer IRQ, and the CPU's sampling of both. The rules are in ref-docs/cpu-timing.md.

use serde::{Deserialize, Serialize};
use supercycle_plain::{InvalidState, Register, require};
use supercycle_wdc65816::Interrupt;

use crate::beam::Beam;

/// The unit ticks every 4 clocks, from clock 2 of each line.
const TICK: u16 = 4;

/// The tick on which a new line reaches the counters.
const LINE_TICK: u16 = 6;

/// The last tick on which the H counter is 0.
const COUNT_FROM: u16 = 10;

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct Interrupts {
    nmi_enabled: bool,
    h_enabled: bool,
    v_enabled: bool,
    h_target: u16,
    v_target: u16,
    /// $4210 bit 7.
    nmi_flag: bool,
    /// $4211 bit 7.
    irq_flag: bool,
    /// The comparator's output.
    matching: bool,
    /// Ticks until a match reaches the IRQ line. The flag rises one tick before.
    irq_delay: u8,
    irq_line: bool,
    /// CPU cycles until an NMI edge is seen.
    nmi_delay: u8,
    /// What the CPU's last sample found.
    nmi_due: bool,
    irq_due: bool,
}

/// The unit's own H and V counters after the last tick at or before clock `h`.
fn counters(beam: &Beam, h: u16) -> (u16, u16) {
    if h >= LINE_TICK {
        return (h.saturating_sub(COUNT_FROM) / TICK, beam.line);
    }
    let before = if h >= 2 { 0 } else { beam.previous_last_line };
    ((beam.previous_line_length + h - COUNT_FROM) / TICK, beam.line.checked_sub(1).unwrap_or(before))
}

impl Interrupts {
    pub fn new() -> Self {
        Self { h_target: 0x1FF, v_target: 0x1FF, ..Self::default() }
    }

    /// The reset button leaves the targets alone.
    pub fn reset(&mut self) {
        *self = Self { h_target: self.h_target, v_target: self.v_target, ..Self::default() };
    }

    fn timer_enabled(&self) -> bool {
        self.h_enabled || self.v_enabled
    }

    fn matches(&self, beam: &Beam, h: u16) -> bool {
        let (h_count, v_count) = counters(beam, h);
        self.timer_enabled()
            && (!self.h_enabled || h_count == self.h_target)
            && (!self.v_enabled || v_count == self.v_target)
    }

    /// An IRQ comes from the comparator's rising edge.
    fn compare(&mut self, beam: &Beam) {
        let matching = self.matches(beam, beam.h());
        if matching && !self.matching {
            self.irq_delay = if self.h_enabled && beam.h() == LINE_TICK { 3 } else { 2 };
        }
        self.matching = matching;
    }

    pub fn is_tick(h: u16) -> bool {
        h % TICK == 2
    }

    /// The first tick after now.
    pub fn next_tick(beam: &Beam) -> u16 {
        (beam.h() + 2) / TICK * TICK + 2
    }

    /// Runs the tick that is due now.
    pub fn tick(&mut self, beam: &Beam) {
        if self.irq_delay > 0 {
            self.irq_delay -= 1;
            match self.irq_delay {
                1 => self.irq_flag = self.timer_enabled(),
                0 => self.irq_line = self.irq_flag,
                _ => {}
            }
        }
        match (beam.h(), beam.vblank_since == Some(beam.line)) {
            (2, true) => self.nmi_flag = true,
            (2, false) if beam.line == 0 => self.nmi_flag = false,
            (LINE_TICK, true) if self.nmi_enabled => self.nmi_delay = 1,
            _ => {}
        }
        self.compare(beam);
    }

    /// The next tick that can change anything, which may lie past the line's end. The ticks before it may be left out.
    #[inline]
    pub fn next_change(&self, beam: &Beam) -> Option<u16> {
        let next = Self::next_tick(beam);
        let vblank_edge = next <= LINE_TICK && (beam.line == 0 || beam.vblank_since == Some(beam.line));
        if self.irq_delay > 0 || vblank_edge {
            return Some(next);
        }
        // The V counter lags into the next line, and into line 0.
        let other_line = self.v_enabled && beam.line != 0 && beam.line.wrapping_sub(self.v_target) > 1;
        if (!self.timer_enabled() || other_line) && !self.matching {
            return None;
        }
        // The comparator can change on these ticks alone, taken in order.
        let candidates = [next, LINE_TICK, COUNT_FROM + TICK, COUNT_FROM + TICK * self.h_target];
        candidates.into_iter().find(|&h| h >= next && self.matches(beam, h) != self.matching)
    }

    /// The first later line of this frame on which the timer may do anything.
    pub fn next_timer_line(&self, line: u16) -> Option<u16> {
        // The V counter holds a line's number into the first ticks of the next.
        let just_reached = self.v_target == line;
        if self.matching || self.irq_delay > 0 || self.h_enabled && (!self.v_enabled || just_reached) {
            return Some(line + 1);
        }
        (self.v_enabled && self.v_target >= line).then(|| self.v_target.max(line + 1))
    }

    /// $4200. Enabling the NMI while its flag is up raises it, one cycle later than the timer would.
    pub fn write_enables(&mut self, value: u8) {
        let nmi_enabled = value & 0x80 != 0;
        if nmi_enabled && !self.nmi_enabled && self.nmi_flag {
            self.nmi_delay = 2;
        }
        (self.nmi_enabled, self.v_enabled, self.h_enabled) = (nmi_enabled, value & 0x20 != 0, value & 0x10 != 0);
        if !self.timer_enabled() {
            (self.irq_flag, self.irq_line) = (false, false);
        }
    }

    /// $4207 to $420A, as `index` 0 to 3.
    pub fn write_target(&mut self, beam: &Beam, index: u16, value: u8) {
        let target = if index < 2 { &mut self.h_target } else { &mut self.v_target };
        target.set_byte(index & 1, value);
        *target &= 0x1FF;
        self.compare(beam);
    }

    /// $4210 bit 7. A read clears it, except in the tick in which it rises.
    pub fn take_nmi_flag(&mut self, beam: &Beam) -> bool {
        let held = beam.vblank_since == Some(beam.line) && beam.h() < LINE_TICK;
        let flag = self.nmi_flag;
        self.nmi_flag &= held;
        flag
    }

    /// $4211 bit 7. A read clears it and the IRQ line, except while a match is on its way.
    pub fn take_irq_flag(&mut self) -> bool {
        let flag = self.irq_flag;
        if self.irq_delay == 0 {
            (self.irq_flag, self.irq_line) = (false, false);
        }
        flag
    }

    /// The CPU looks at its lines as each cycle starts, except the first after a DMA.
    #[inline]
    pub fn sample(&mut self, irq_masked: bool, after_dma: bool) {
        match self.nmi_delay {
            0 => {}
            1 if after_dma => {}
            1 => (self.nmi_delay, self.nmi_due) = (0, true),
            _ => self.nmi_delay -= 1,
        }
        if !after_dma {
            self.irq_due = self.irq_line && !irq_masked;
        }
    }

    /// The last sample found the cartridge's IRQ line asserted, and not masked.
    pub fn sampled_cartridge_irq(&mut self) {
        self.irq_due = true;
    }

    /// Whether a sample could change anything, or an interrupt waits to be taken.
    #[inline(always)]
    pub fn need_sampling(&self, irq_masked: bool) -> bool {
        (self.nmi_delay != 0) | self.nmi_due | self.irq_due | (self.irq_line & !irq_masked)
    }

    /// Whether the sample that is about to be made leads to an interrupt.
    pub fn imminent(&self, irq_masked: bool) -> bool {
        self.nmi_due || self.nmi_delay == 1 || (self.irq_line || self.irq_due) && !irq_masked
    }

    /// Whether WAI ends.
    #[inline(always)]
    pub fn wake(&self) -> bool {
        self.nmi_due || self.irq_line
    }

    /// The interrupt to enter at an instruction boundary.
    pub fn due(&self) -> Option<Interrupt> {
        if self.nmi_due { Some(Interrupt::Nmi) } else { self.irq_due.then_some(Interrupt::Irq) }
    }

    /// The same, as the CPU enters it.
    pub fn take_due(&mut self) -> Option<Interrupt> {
        let due = self.due();
        self.nmi_due = false;
        due
    }

    pub fn validate(&self) -> Result<(), InvalidState> {
        require(self.h_target < 0x200 && self.v_target < 0x200, "IRQ target")?;
        require(self.irq_delay <= 3 && self.nmi_delay <= 2, "interrupt delay")
    }
}
