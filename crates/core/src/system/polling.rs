//! Skips the passes of a loop that waits for a cartridge chip to finish.
//!
//! The other bits beside a busy flag may change all the time, so such a loop cannot be proved idle by watching it.
//! It is recognised by its code instead. Each pass overwrites all that the last one read, so passes can be left out as
//! long as a whole one is still run before anything else can happen.

use supercycle_cart::BusyFlag;
use supercycle_wdc65816::{Cpu, Run};

use super::System;
use super::bus::IDLE_CLOCKS;
use super::memory::speed;
use crate::Observer;

const LDA_ABSOLUTE: u8 = 0xAD;
const LDA_LONG: u8 = 0xAF;
const BIT_ABSOLUTE: u8 = 0x2C;
const BIT_IMMEDIATE: u8 = 0x89;
const AND_IMMEDIATE: u8 = 0x29;
const BNE: u8 = 0xD0;

/// The length of the loop, if the CPU has just read the flag as set in one that does nothing but test it. The
/// CPU is between `before` and `after`.
fn loop_length(cpu: &Cpu, flag: BusyFlag, before: &[u8], after: &[u8]) -> Option<u64> {
    let is_flag = |low, high, bank: u8| u16::from_le_bytes([low, high]) == flag.address && bank & 0x40 == 0;
    let is_mask = |bytes: &[u8]| bytes[0] == flag.mask && (cpu.p.m || bytes[1] == 0);
    let masks_a = matches!(after.first()?, &(AND_IMMEDIATE | BIT_IMMEDIATE))
        && is_mask(after.get(1..3)?)
        && cpu.a as u8 & flag.mask != 0;
    let test = if cpu.p.m { 2 } else { 3 };
    let (read, test) = match *before {
        [.., LDA_LONG, low, high, bank] if is_flag(low, high, bank) && masks_a => (4, test),
        [.., LDA_ABSOLUTE, low, high] if is_flag(low, high, cpu.dbr) && masks_a => (3, test),
        [.., BIT_ABSOLUTE, low, high] if is_flag(low, high, cpu.dbr) && is_mask(&cpu.a.to_le_bytes()) && !cpu.p.z => {
            (3, 0)
        }
        _ => return None,
    };
    let length = read + test + 2;
    (after.get(test..test + 2)? == [BNE, (length as u8).wrapping_neg()]).then_some(length as u64)
}

impl System {
    /// After an instruction that read the chip's busy flag.
    #[inline(never)]
    pub(super) fn skip_polls<O: Observer>(&mut self, cpu: &Cpu, rom: &[u8], observer: &mut O) {
        self.chip_polled = false;
        let between_instructions = cpu.run == Run::Running && self.state.begun.is_none();
        if O::WATCHES_CPU || cpu.e || !between_instructions || self.needs_every_cycle() {
            return;
        }
        let Some(period) = self.poll_period(cpu, rom) else { return };
        let spare = self.clocks_before(self.quiet_until()).saturating_sub(period);
        if spare >= period {
            let busy_until = self.cartridge.lead_while_busy(self.state.beam.now + spare - spare % period);
            self.skip(period, busy_until, observer);
        }
    }

    /// The clocks of a pass, if the CPU is in such a loop.
    fn poll_period(&self, cpu: &Cpu, rom: &[u8]) -> Option<u64> {
        let (flag, start) = (self.chip.busy?, cpu.program_address().checked_sub(4)?);
        let (before, after) = Self::plain_memory(&self.pages, rom, &self.work_ram, start)?.split_at_checked(4)?;
        let clocks = |address: u32| u64::from(speed(address, self.state.fast_rom));
        let reads = if cpu.p.m { 1 } else { 2 };
        let fetches = loop_length(cpu, flag, before, after)?;
        Some(fetches * clocks(start) + reads * clocks(flag.address.into()) + u64::from(IDLE_CLOCKS))
    }
}
