//! Lets the CPU run on a budget ahead of a cartridge chip that might interrupt it, or change the RAM that it reads.
//!
//! Time stands still while a budget is spent, and the CPU changes nothing but its registers and work RAM. When the
//! budget ends, the chip catches up. If it would have surprised the CPU on the way, it stops there, and the CPU goes
//! back and runs that stretch again in full.

use supercycle_wdc65816::{Cpu, Run};

use super::System;
use super::budget::{Budget, Cost};
use super::memory::speed;
use crate::Observer;

pub struct Speculation {
    /// A budget is being spent that the chip has not confirmed.
    open: bool,
    /// The chip has refused it.
    pub refused: bool,
    /// Whether the CPU would have taken the chip's IRQ.
    irq_counts: bool,
    /// The bytes of work RAM that it changed, and what they held.
    undo: Vec<(u32, u8)>,
    /// There is no point in trying again until after this time.
    surprise_at: u64,
}

impl Speculation {
    pub fn new() -> Self {
        // A budget is less than a line, which has room for 170 writes.
        Self { open: false, refused: false, irq_counts: false, undo: Vec::with_capacity(256), surprise_at: 0 }
    }

    pub fn start_frame(&mut self) {
        self.surprise_at = 0;
    }

    #[inline(always)]
    pub fn will_write(&mut self, offset: u32, old: u8) {
        self.undo.push((offset, old));
    }
}

impl System {
    /// Runs budgets for as long as each gets anywhere.
    #[inline(never)]
    pub(super) fn run_speculatively(&mut self, cpu: &mut Cpu, rom: &[u8], observer: &mut impl Observer) {
        loop {
            let (start, open_bus, now) = (*cpu, self.state.open_bus, self.state.beam.now);
            if self.console_needs_every_cycle() || now <= self.speculation.surprise_at || cpu.run != Run::Running {
                return;
            }
            let speculation = &mut self.speculation;
            (speculation.open, speculation.irq_counts) =
                (true, self.chip.may_irq && !self.irq_masked || self.chip_sample.is_some());
            speculation.undo.clear();
            self.watch.disturb();
            // The chip is told the real time of each access, so this budget stops short of refresh too.
            self.granted_budget = Budget::of_clocks(self.next_event - now - 1);
            self.spend_budget::<true>(self.granted_budget, cpu, rom, observer);
            if std::mem::take(&mut self.speculation.refused) {
                for &(offset, old) in self.speculation.undo.iter().rev() {
                    self.work_ram[offset as usize] = old;
                }
                (*cpu, self.state.open_bus, self.irq_masked) = (start, open_bus, start.p.i);
            }
            if self.state.beam.now == now || self.chip_polled {
                return;
            }
        }
    }

    /// Ends the budget, if it is still open. Returns whether what the CPU did with it stands.
    #[inline(never)]
    pub(super) fn confirm(&mut self, left: Budget, observer: &mut impl Observer) -> bool {
        if std::mem::take(&mut self.speculation.open) {
            match self.cartridge.confirm(self.state.beam.now, self.time_with(left), self.speculation.irq_counts) {
                Ok(()) => {
                    self.settle(left, observer);
                    // The chip has run, and a sample from before the budget has found no IRQ either.
                    if self.speculation.irq_counts {
                        (self.chip_sample, self.chip_synced) = (None, self.state.beam.now);
                    }
                }
                Err(time) => (self.speculation.refused, self.speculation.surprise_at) = (true, time),
            }
            self.heed_chip();
        }
        !self.speculation.refused
    }

    /// The 4 bytes at an address with no page of its own, and the cost of each, if the chip lets them be read ahead.
    #[inline]
    pub(super) fn read_ahead(&mut self, address: u32) -> Option<(u32, Cost)> {
        if !self.speculation.open || !self.cheats.is_empty() {
            return None;
        }
        Some((self.cartridge.read_ahead(address)?, Cost::of_cycle(speed(address, self.state.fast_rom))))
    }
}
