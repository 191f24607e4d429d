//! Everything about the APU that changes, as plain data.

use serde::{Deserialize, Serialize};
use supercycle_plain::{Fill, InvalidState, Ram, Region, require};

use crate::boot::BOOT_ADDRESS;
use crate::clock::{CYCLE, ORIGIN, Ratio};
use crate::dsp::DspState;
use crate::spc700::Spc700;
use crate::timer::{Timer, Timers};

/// The value of TEST ($F0) after a reset: timers running, RAM writable, no wait states.
pub(crate) const NORMAL_TEST: u8 = 0x0A;

/// The longest cycle, in ticks.
const LONGEST_CYCLE: u64 = 20;

/// The finished cycles of an instruction that a deadline cut short.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub(crate) struct Record {
    pub cycles: u8,
    /// What each cycle read. DIV is the longest instruction.
    pub values: [u8; 12],
}

/// The SPC700 and its I/O registers.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub(crate) struct Smp {
    /// The registers at the start of the current instruction.
    pub cpu: Spc700,
    pub record: Record,
    /// The tick at which the last finished cycle ended.
    pub clock: u64,
    /// Ticks from power-on to the last reset.
    pub epoch: u64,
    pub test: u8,
    pub boot_rom: bool,
    pub dsp_address: u8,
    pub input: [u8; 4],
    pub output: [u8; 4],
    pub spare: [u8; 2],
    pub timers: Timers,
}

impl Smp {
    fn new(epoch: u64, units: [Timer; 3]) -> Self {
        Self {
            cpu: Spc700::new(BOOT_ADDRESS),
            record: Record::default(),
            // Reading the reset vector takes two cycles.
            clock: ORIGIN + 2 * CYCLE,
            epoch,
            test: NORMAL_TEST,
            boot_rom: true,
            dsp_address: 0,
            input: [0; 4],
            output: [0; 4],
            spare: [0; 2],
            timers: Timers { units, running: true, missed: 0 },
        }
    }
}

/// All of the APU that changes. It is whole, and free of the schedule, straight after [`crate::Apu::sync`].
#[derive(Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct ApuState {
    pub(crate) region: Region,
    pub(crate) smp: Smp,
    pub(crate) dsp: DspState,
    pub(crate) ram: Ram<0x10000>,
}

impl Clone for ApuState {
    fn clone(&self) -> Self {
        Self { region: self.region, smp: self.smp.clone(), dsp: self.dsp.clone(), ram: self.ram.clone() }
    }

    fn clone_from(&mut self, source: &Self) {
        self.region = source.region;
        self.smp.clone_from(&source.smp);
        self.dsp.clone_from(&source.dsp);
        self.ram.clone_from(&source.ram);
    }
}

impl ApuState {
    pub(crate) fn new(region: Region, fill: Fill) -> Self {
        let mut ram = Ram::default();
        fill.apply("aram", &mut ram[..]);
        // The timers' outputs power on as 15 (blargg's timer_at_power_reset).
        let timers = [Timer { output: 15, ..Timer::default() }; 3];
        Self { region, smp: Smp::new(0, timers), dsp: DspState::new(fill), ram }
    }

    /// RAM, the timers' dividers and most DSP registers survive.
    pub(crate) fn reset(&mut self, epoch: u64) {
        let timers = self.smp.timers.units.map(|timer| Timer { divider: timer.divider, ..Timer::default() });
        self.smp = Smp::new(epoch, timers);
        self.dsp.reset();
    }

    /// The 64 KiB of sound RAM.
    pub fn ram(&self) -> &[u8; 0x10000] {
        &self.ram
    }

    /// The SPC700's registers, as its current instruction found them.
    pub fn cpu(&self) -> &Spc700 {
        &self.smp.cpu
    }

    /// What the SPC700 would read from a DSP register.
    pub fn dsp_register(&self, address: u8) -> u8 {
        self.dsp.read(address & 0x7F)
    }

    /// Whether the DSP's mute flag is set.
    pub fn is_muted(&self) -> bool {
        self.dsp.is_muted()
    }

    /// Checks a loaded state that claims to be synced to the master clock `now`. One that passes is safe to run.
    pub fn validate(&self, now: u64) -> Result<(), InvalidState> {
        let Smp { clock, epoch, record, timers, .. } = &self.smp;
        let elapsed = Ratio::new(self.region).ticks(now).checked_sub(*epoch).ok_or(InvalidState("APU reset time"))?;
        let target = elapsed + ORIGIN;
        require(*clock >= ORIGIN && clock % CYCLE == 0 && clock.abs_diff(target) <= LONGEST_CYCLE, "SPC700 clock")?;
        require(usize::from(record.cycles) < record.values.len(), "SPC700 cycle")?;
        let prescaler = clock.checked_sub(timers.missed).ok_or(InvalidState("timer clock"))?;
        require(timers.units.iter().all(|timer| timer.time <= prescaler && timer.output < 16), "timer")?;
        self.dsp.validate(target / CYCLE)
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::Apu;

    #[test]
    fn an_spc700_that_lags_its_dsp_can_read_a_voice() {
        // A sample lasts about 670 master clocks, so these times start at each of its phases.
        for now in (2000..2700).step_by(10) {
            let mut apu = Apu::new(Region::Ntsc, Fill::Zeros);
            apu.sync(now, &mut ());
            let mut state = apu.state().clone();
            // MOV A, $F3, with the first voice's OUTX chosen.
            state.ram[0x200..0x202].copy_from_slice(&[0xE4, 0xF3]);
            (state.smp.cpu.pc, state.smp.dsp_address, state.smp.record) = (0x200, 9, Record::default());
            state.smp.clock -= LONGEST_CYCLE - CYCLE;
            state.smp.timers.units.iter_mut().for_each(|timer| timer.time = 0);
            state.validate(now).unwrap();
            apu.restore(&state);
            apu.sync(now + 1000, &mut ());
            assert_eq!(apu.state().validate(now + 1000), Ok(()));
        }
    }
}
