//! Skips the SPC700's idle loops, on proof.
//!
//! The processor is noted at some instruction. If it comes back there with the same registers and the same RAM, and
//! has read only timers, ports and ENDX that stood still, every further pass is the same until one of those moves.

use crate::Apu;
use crate::clock::CYCLE;
use crate::dsp::Memory;
use crate::memory::LOG_SLACK;
use crate::spc700::Spc700;

/// In [`Idle::polled`], above a bit for each timer.
pub const POLLED_PORTS: u8 = 8;
pub const POLLED_ENDX: u8 = 16;

/// How long to wait for the processor to come back, in ticks. The wait doubles while nothing disturbs it.
const SHORTEST_WAIT: u64 = 128 * CYCLE;
/// Writes come at most every 2.5 cycles on average, so the write log cannot overflow in this time.
const LONGEST_WAIT: u64 = 2 * LOG_SLACK as u64 * CYCLE;

/// How often the processor may come back changed before the watch is dropped.
const PATIENCE: u8 = 10;

/// No instruction is at this address.
const NOWHERE: u32 = u32::MAX;

#[derive(Clone, Debug)]
pub struct Idle {
    /// Something besides RAM and the noted registers has changed since the note, or may have.
    pub disturbed: bool,
    /// What the program has read since the note.
    pub polled: u8,
    /// The address at which to look again.
    pub watched: u32,
    /// When to look again in any case.
    pub deadline: u64,
    /// The processor and $F2.
    registers: (Spc700, u8),
    clock: u64,
    logged: usize,
    wait: u64,
    patience: u8,
    /// The length of the last loop that was proved idle. The program is likely to come back to it.
    last_pass: u64,
}

impl Idle {
    pub fn new() -> Self {
        Self {
            disturbed: true,
            polled: 0,
            watched: NOWHERE,
            deadline: 0,
            registers: (Spc700::new(0), 0),
            clock: 0,
            logged: 0,
            wait: 0,
            patience: 0,
            last_pass: 0,
        }
    }
}

impl Apu {
    /// Called between instructions at the watched address or the deadline. May move the clock as far as `target`.
    pub(crate) fn look_for_idle_loop(&mut self, target: u64, timed_out: bool) {
        let (idle, smp) = (&mut self.idle, &self.state.smp);
        let (same, pass) = ((smp.cpu, smp.dsp_address) == idle.registers, smp.clock - idle.clock);
        let wait = if same
            && !idle.disturbed
            && pass > 0
            && self.sharing.writes_cancel_out(&mut self.state.ram, idle.logged)
        {
            (idle.last_pass, idle.patience) = (pass, PATIENCE);
            self.skip_passes(pass, target);
            0
        } else if timed_out {
            idle.patience = PATIENCE;
            if idle.disturbed { 0 } else { 2 * idle.wait }
        } else if idle.patience == 0 {
            idle.watched = NOWHERE;
            return;
        } else {
            idle.patience -= 1;
            // Other registers may only mean an inner loop, or another call of a routine, within the pass.
            if !same && !idle.disturbed && !(1..=pass).contains(&idle.last_pass) {
                return;
            }
            idle.wait
        };
        if self.sharing.log_is_full() {
            self.sync_dsp(self.state.smp.clock, &mut ());
        }
        let (idle, smp) = (&mut self.idle, &self.state.smp);
        idle.wait = wait.max(2 * idle.last_pass).clamp(SHORTEST_WAIT, LONGEST_WAIT);
        (idle.watched, idle.deadline) = (smp.cpu.pc.into(), smp.clock + idle.wait);
        (idle.registers, idle.clock, idle.logged) = ((smp.cpu, smp.dsp_address), smp.clock, self.sharing.logged());
        (idle.disturbed, idle.polled) = (false, 0);
    }

    /// Skips the passes that end before anything polled can change.
    fn skip_passes(&mut self, pass: u64, target: u64) {
        let (polled, smp) = (self.idle.polled, &mut self.state.smp);
        let timers = (0..3).filter(|index| polled >> index & 1 != 0);
        let mut horizon = timers.map(|index| smp.timers.silent_until(index).saturating_sub(1)).fold(target, u64::min);
        if polled & POLLED_PORTS != 0 {
            horizon = horizon.min(self.inbox.next());
        }
        let start = smp.clock;
        if polled & POLLED_ENDX != 0 && horizon >= start + pass {
            let memory = Memory { ram: &mut self.state.ram, sharing: &mut self.sharing, echo_ram: &mut self.echo_ram };
            horizon = CYCLE * self.dsp.endx_stands_to(&self.state.dsp, &memory, horizon / CYCLE);
        }
        smp.clock += horizon.saturating_sub(start) / pass * pass;
        if smp.clock > start && self.sharing.logged() > self.idle.logged {
            self.sharing.repeat(start / CYCLE..smp.clock / CYCLE, pass / CYCLE);
        }
    }
}
