//! Skips the SPC700's idle loops, on proof.
//!
//! The processor is noted at some instruction. If it comes back there with the same registers, having changed
//! nothing and read only timers and ports that stood still, every further pass is the same until one of those moves.

use crate::Apu;
use crate::clock::CYCLE;
use crate::memory::LOG_SLACK;
use crate::spc700::Spc700;

/// In [`Idle::polled`], above a bit for each timer.
pub const POLLED_PORTS: u8 = 8;

/// How long to wait for the processor to come back, in ticks. The wait doubles while nothing changes.
const SHORTEST_WAIT: u64 = 128 * CYCLE;
/// No two writes come closer than 2.5 cycles on average, so the write log cannot overflow in this time.
const LONGEST_WAIT: u64 = 2 * LOG_SLACK as u64 * CYCLE;

/// No instruction is at this address.
const NOWHERE: u32 = u32::MAX;

#[derive(Clone, Debug)]
pub struct Idle {
    /// Something has changed since the note, or may have.
    pub disturbed: bool,
    /// What the program has read since the note.
    pub polled: u8,
    /// The address at which to look again.
    pub watched: u32,
    /// When to look again in any case.
    pub deadline: u64,
    cpu: Spc700,
    clock: u64,
    logged: usize,
    wait: u64,
    /// How many more times the processor may come back changed before the watch is dropped.
    patience: u8,
}

impl Idle {
    pub fn new() -> Self {
        let cpu = Spc700::new(0);
        Self {
            disturbed: true,
            polled: 0,
            watched: NOWHERE,
            deadline: 0,
            cpu,
            clock: 0,
            logged: 0,
            wait: 0,
            patience: 0,
        }
    }
}

impl Apu {
    /// Called between instructions at the watched address or the deadline. May move the clock as far as `target`.
    pub(crate) fn look_for_idle_loop(&mut self, target: u64, timed_out: bool) {
        let (idle, smp) = (&mut self.idle, &mut self.state.smp);
        let quiet = !idle.disturbed && idle.logged == self.sharing.logged();
        if quiet && smp.cpu == idle.cpu && smp.clock > idle.clock {
            let timers = (0..3).filter(|index| idle.polled >> index & 1 != 0);
            let timers = timers.map(|index| smp.timers.silent_until(index).saturating_sub(1));
            let ports = if idle.polled & POLLED_PORTS != 0 { self.inbox.next() } else { u64::MAX };
            let (horizon, pass) = (timers.fold(target.min(ports), u64::min), smp.clock - idle.clock);
            smp.clock += horizon.saturating_sub(smp.clock) / pass * pass;
            idle.wait = (2 * pass).clamp(SHORTEST_WAIT, LONGEST_WAIT);
        } else if timed_out {
            idle.wait = if quiet { (2 * idle.wait).clamp(SHORTEST_WAIT, LONGEST_WAIT) } else { SHORTEST_WAIT };
        } else {
            idle.patience = idle.patience.saturating_sub(1);
            if idle.patience == 0 {
                idle.watched = NOWHERE;
            } else if !quiet {
                self.note_processor();
            }
            return;
        }
        (idle.watched, idle.deadline, idle.patience) = (smp.cpu.pc.into(), smp.clock + idle.wait, 3);
        if self.sharing.log_is_full() {
            self.sync_dsp(self.state.smp.clock, &mut ());
        }
        self.note_processor();
    }

    fn note_processor(&mut self) {
        let (idle, smp) = (&mut self.idle, &self.state.smp);
        (idle.cpu, idle.clock, idle.logged) = (smp.cpu, smp.clock, self.sharing.logged());
        (idle.disturbed, idle.polled) = (false, 0);
    }
}
