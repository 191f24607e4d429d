//! Chooses how to run the SPC700: by whole instructions where it can, and cycle by cycle where it must.

use crate::clock::CYCLE;
use crate::ports::Outlook;
use crate::stepped::Stepped;
use crate::whole::Stop;
use crate::{Apu, Observer};

/// What a run is for.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Goal {
    /// Every cycle up to the target has run.
    Exact,
    /// The output ports are as at the target. The processor may be up to an instruction behind.
    Output,
    /// As `Output`, but stop straight after the first change to a port.
    OutputChange,
}

impl Apu {
    /// Runs the SPC700 towards `target`, and renews the outlook.
    #[inline]
    pub(crate) fn run<O: Observer>(&mut self, target: u64, goal: Goal, observer: &mut O) {
        self.goal = goal;
        if O::ENABLED { self.run_in_lockstep(target, observer) } else { self.run_unobserved(target) }
    }

    fn run_in_lockstep(&mut self, target: u64, observer: &mut impl Observer) {
        while self.run_stepped(target, observer) == Stepped::Finished {}
        self.outlook = Outlook { values: self.state.smp.output, until: target + 1, changes: false };
    }

    #[inline(never)]
    fn run_unobserved(&mut self, target: u64) {
        if self.dsp.lockstep {
            return self.run_in_lockstep(target, &mut ());
        }
        let before = self.state.smp.output;
        let unchanged_until = loop {
            if self.state.smp.record.cycles == 0 && self.test_is_harmless() {
                if self.state.smp.cpu.halted {
                    self.skip_halt(target);
                } else {
                    match self.run_whole(target) {
                        Stop::ChangedOutput => break None,
                        Stop::Short(until) if self.goal != Goal::Exact => break Some(until),
                        Stop::Short(_) | Stop::Irregular => {}
                    }
                }
            }
            match self.run_stepped(target, &mut ()) {
                Stepped::Finished => {}
                Stepped::Cut => break Some(target + 1),
                Stepped::ChangedOutput => break None,
            }
        };
        let smp = &self.state.smp;
        self.outlook = match unchanged_until {
            Some(until) => Outlook { values: smp.output, until, changes: false },
            None => Outlook { values: before, until: smp.clock, changes: true },
        };
    }

    /// A halted processor repeats two cycles, one of them a read of the next opcode.
    fn skip_halt(&mut self, target: u64) {
        let smp = &mut self.state.smp;
        if smp.cpu.pc & !15 != 0xF0 {
            smp.clock += target.saturating_sub(smp.clock) / (2 * CYCLE) * (2 * CYCLE);
        }
    }
}
