//! The SA-1 under a debugger's probe.

use supercycle_wdc65816::{Cpu, Interrupt, Run};

use super::Sa1;
use super::memory::{self, Side};
use crate::Location;
use crate::chips::probe::{ChipRef, Tap};
use crate::chips::{ChipState, Memories};

impl Sa1 {
    /// After a step has finished.
    #[cold]
    #[inline(never)]
    pub(super) fn report_boundary(&mut self, memories: &mut Memories<'_>, tap: &dyn Tap) {
        if self.processor.cpu.run == Run::Running
            && let Some(changed) = tap.boundary(2 * self.processor.pace.time, ChipRef::Sa1(self), memories)
            && let ChipState::Sa1(changed) = changed.chip
        {
            *self = changed;
        }
    }

    pub fn cpu(&self) -> Cpu {
        self.processor.cpu
    }

    pub fn set_cpu(&mut self, cpu: Cpu) {
        self.processor.cpu = cpu;
        self.processor.cpu.apply_modes();
    }

    pub fn interrupt(&self) -> Option<Interrupt> {
        self.processor.interrupt()
    }

    pub fn locate_own(&self, address: u32, rom_size: usize, ram_size: usize) -> Location {
        memory::location(self.map.decode(address & 0xFF_FFFF, Side::Sa1), rom_size, ram_size)
    }
}
