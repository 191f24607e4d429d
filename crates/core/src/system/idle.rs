//! Skips the time in which the CPU provably does nothing.
//!
//! A pass of a loop is idle if it ends with the registers and open bus that it began with, changed no memory, and read
//! only values whose next change is known. Every pass until that change, or the next event, is then the same.

use supercycle_wdc65816::{Cpu, Run};

use super::System;
use super::budget::Budget;
use super::bus::IDLE_CLOCKS;
use crate::Observer;

/// The start of the pass that is being watched.
#[derive(Clone, Copy, PartialEq)]
struct PassStart {
    cpu: Cpu,
    open_bus: u8,
}

#[derive(Default)]
pub struct LoopWatch {
    /// PC, A, X and Y at the last jump back: a cheap first test.
    signature: u64,
    /// Not 0 if anything has changed since then.
    disturbed: u8,
    watching: bool,
    start: Option<PassStart>,
    /// The bus time at which the pass began.
    start_time: u64,
    /// The budget then, while the CPU is ahead of a chip.
    start_budget: Budget,
    /// When the first of the values that it read changes.
    stable_until: u64,
    /// What it read from each APU port.
    apu_ports: [Option<u8>; 4],
}

impl LoopWatch {
    #[inline(always)]
    pub fn disturb(&mut self) {
        self.disturbed = 1;
    }

    #[inline(always)]
    pub fn wrote(&mut self, old: u8, new: u8) {
        self.disturbed |= old ^ new;
    }

    #[inline(always)]
    pub fn read_until(&mut self, change: u64) {
        self.stable_until = self.stable_until.min(change);
    }

    #[inline(always)]
    pub fn read_apu_port(&mut self, port: u8, value: u8) {
        let earlier = self.apu_ports[usize::from(port)].replace(value);
        self.wrote(earlier.unwrap_or(value), value);
    }

    #[inline(always)]
    fn start_pass(&mut self, time: u64) {
        (self.watching, self.start_time, self.stable_until, self.apu_ports) = (true, time, u64::MAX, [None; 4]);
    }

    /// Whether the pass that has just ended is worth a closer look.
    #[inline(always)]
    pub fn may_repeat(&mut self, cpu: &Cpu) -> bool {
        let signature = cpu.signature();
        if signature == self.signature && self.disturbed == 0 {
            return true;
        }
        (self.signature, self.disturbed, self.watching) = (signature, 0, false);
        false
    }
}

impl System {
    /// At the end of a pass: skips as many more as is safe if it was idle, and watches the next.
    #[inline(always)]
    pub(super) fn skip_passes(&mut self, cpu: Cpu, observer: &mut impl Observer) {
        if let Some((period, stable_until)) = self.end_pass(cpu, self.bus_time()).filter(|_| !self.needs_every_cycle())
        {
            let limit = self.apu_ports_stable_until(self.quiet_until().min(stable_until), observer);
            self.skip(period, limit, observer);
        }
        self.watch.start_pass(self.bus_time());
    }

    /// The same while the CPU is ahead of a cartridge chip, where passes are only taken from the budget.
    #[inline(never)]
    pub(super) fn skip_passes_on_budget(&mut self, mut left: Budget, cpu: Cpu) -> Budget {
        let now = self.time_with(left);
        if !left.is_spent()
            && let Some((period, stable_until)) = self.end_pass(cpu, now)
        {
            left.repeat(self.watch.start_budget, (stable_until.saturating_sub(now) / period).min(256) as i32);
            self.cartridge.repeat_accesses(now, period, self.time_with(left));
        }
        self.watch.start_pass(self.time_with(left));
        self.watch.start_budget = left;
        left
    }

    /// If the pass that ends at `time` was idle: its length, and when the first value that it read changes.
    #[inline(always)]
    fn end_pass(&mut self, cpu: Cpu, time: u64) -> Option<(u64, u64)> {
        let (watch, end) = (&mut self.watch, PassStart { cpu, open_bus: self.state.open_bus });
        let idle = watch.start.replace(end) == Some(end) && watch.watching;
        idle.then(|| (time - watch.start_time, watch.stable_until))
    }

    /// While the CPU only polls the APU's ports, the APU may run ahead to find their next change.
    fn apu_ports_stable_until(&mut self, limit: u64, observer: &mut impl Observer) -> u64 {
        let (now, seen) = (self.state.beam.now, self.watch.apu_ports);
        if seen == [None; 4] || limit <= now {
            return limit;
        }
        let unchanged = |(port, value): (u8, Option<u8>)| {
            value.is_none_or(|value| value == self.apu.read_port(now, port, observer))
        };
        if (0..).zip(seen).all(unchanged) { self.apu.ports_stable_until(limit, observer) } else { now }
    }

    /// Skips the cycles of a halted CPU up to the next event that concerns it.
    pub(super) fn skip_halt(&mut self, run: Run, observer: &mut impl Observer) {
        if run == Run::Waking || self.console_needs_every_cycle() || run == Run::Waiting && self.state.interrupts.wake()
        {
            return;
        }
        let mut limit = self.quiet_until();
        if self.chip.may_irq {
            self.finish_chip_sample();
            limit = self.cartridge.lead_until_irq(limit);
            self.heed_chip();
        }
        self.skip(IDLE_CLOCKS.into(), limit, observer);
    }

    /// Lets as many whole periods pass as end before `limit`.
    pub(super) fn skip(&mut self, period: u64, limit: u64, observer: &mut impl Observer) {
        if !self.state.math.busy() {
            let clocks = self.clocks_before(limit);
            self.advance(clocks - clocks % period, observer);
        }
    }
}
