//! Runs the SPC700 cycle by cycle, so that it can stop between any two.
//!
//! An instruction that meets the deadline keeps its registers as they were at its start, and a record of what its
//! finished cycles read. It resumes by running again from the start, with those cycles answered from the record.

use crate::io::{Written, is_port};
use crate::run::Goal;
use crate::spc700::Bus;
use crate::state::Record;
use crate::{Apu, Observer};

/// How [`Apu::run_stepped`] ended.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Stepped {
    Finished,
    /// The instruction's next cycle lies past the target.
    Cut,
    /// The last cycle changed an output port, and the goal was to stop there.
    ChangedOutput,
}

struct SteppedBus<'a, O> {
    apu: &'a mut Apu,
    observer: &'a mut O,
    target: u64,
    /// The cycles of the instruction so far, replayed or run.
    cycle: u8,
    cut: bool,
    changed_output: bool,
}

#[derive(Clone, Copy)]
enum Access {
    Idle,
    Fetch(u16),
    Read(u16),
    Write(u16, u8),
}

impl<O: Observer> SteppedBus<'_, O> {
    #[inline(never)]
    fn cycle(&mut self, access: Access) -> u8 {
        let (index, record) = (usize::from(self.cycle), &self.apu.state.smp.record);
        if self.cycle < record.cycles {
            self.cycle += 1;
            return record.values[index];
        }
        if self.cut {
            return 0;
        }
        let (address, samples_early) = match access {
            Access::Idle => (None, false),
            Access::Fetch(address) | Access::Read(address) => (Some(address), is_port(address)),
            Access::Write(address, _) => (Some(address), false),
        };
        let (length, missed) = self.apu.cycle_length(address);
        let smp = &mut self.apu.state.smp;
        // A port is sampled in the middle of the cycle. Everything else happens at its end.
        let instant = smp.clock + if samples_early { length / 2 } else { length };
        if instant > self.target || self.changed_output {
            (self.cut, self.apu.next_cycle) = (true, instant);
            return 0;
        }
        smp.clock += length;
        smp.timers.missed += missed;
        if index == 0 && !smp.cpu.halted {
            self.observer.spc_instruction(&smp.cpu);
        }
        if O::ENABLED || self.apu.dsp.lockstep || self.apu.sharing.log_is_full() {
            self.apu.sync_dsp(instant, self.observer);
        }
        let value = self.perform(instant, access);
        self.cycle += 1;
        let record = &mut self.apu.state.smp.record;
        (record.cycles, record.values[index]) = (self.cycle, value);
        value
    }

    fn perform(&mut self, instant: u64, access: Access) -> u8 {
        match access {
            Access::Idle => 0,
            Access::Fetch(address) | Access::Read(address) => {
                let value = self.apu.read(instant, address, self.observer);
                match access {
                    Access::Fetch(_) => self.observer.spc_fetch(address, value),
                    _ => self.observer.spc_read(address, value),
                }
                value
            }
            Access::Write(address, value) => {
                match self.apu.write(instant, address, value, self.observer) {
                    Written::Plain => {}
                    Written::ChangedOutput => self.changed_output = self.apu.goal == Goal::OutputChange,
                    Written::Test => self.apu.write_test(instant, value),
                }
                self.observer.spc_write(address, value);
                0
            }
        }
    }
}

impl<O: Observer> Bus for SteppedBus<'_, O> {
    fn read(&mut self, address: u16) -> u8 {
        self.cycle(Access::Read(address))
    }

    fn write(&mut self, address: u16, value: u8) {
        self.cycle(Access::Write(address, value));
    }

    fn idle(&mut self) {
        self.cycle(Access::Idle);
    }

    fn fetch(&mut self, address: u16) -> u8 {
        self.cycle(Access::Fetch(address))
    }
}

impl Apu {
    /// Runs the cycles of the current instruction that take effect by `target`.
    #[inline(never)]
    pub(crate) fn run_stepped(&mut self, target: u64, observer: &mut impl Observer) -> Stepped {
        if self.state.smp.clock >= target || self.next_cycle > target {
            return Stepped::Cut;
        }
        let mut cpu = self.state.smp.cpu;
        let mut bus = SteppedBus { apu: self, observer, target, cycle: 0, cut: false, changed_output: false };
        cpu.step(&mut bus);
        let (cut, changed_output) = (bus.cut, bus.changed_output);
        if !cut {
            cpu.halted |= self.test_locks_up();
            (self.state.smp.cpu, self.state.smp.record) = (cpu, Record::default());
            self.report_boundary(observer);
        }
        match (changed_output, cut) {
            (true, _) => Stepped::ChangedOutput,
            (false, true) => Stepped::Cut,
            (false, false) => Stepped::Finished,
        }
    }
}
