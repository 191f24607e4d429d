//! Hooks for tools.

use crate::clock::ORIGIN;
use crate::spc700::Spc700;
use crate::{Apu, ApuState};

/// Sees what the APU does. While one is enabled the APU runs in lock step, so events come in their true order.
#[allow(unused_variables)]
pub trait Observer {
    /// When false, no method is called and the observer costs nothing.
    const ENABLED: bool = true;

    /// The SPC700 is between two instructions, at this master clock. It takes on any changed copy that is returned.
    fn spc_boundary(&mut self, clock: u64, state: &ApuState) -> Option<Box<ApuState>> {
        None
    }

    /// The SPC700 is fetching an opcode. `cpu` is as the instruction finds it.
    fn spc_instruction(&mut self, cpu: &Spc700) {}

    /// The SPC700 has read a byte of the instruction stream, or the byte after a one-byte instruction.
    fn spc_fetch(&mut self, address: u16, value: u8) {}

    /// The SPC700 has read a byte of data.
    fn spc_read(&mut self, address: u16, value: u8) {}

    /// The SPC700 has written a byte.
    fn spc_write(&mut self, address: u16, value: u8) {}

    /// The echo unit has written the two bytes from `address`.
    fn echo_write(&mut self, address: u16, value: i16) {}
}

impl Observer for () {
    const ENABLED: bool = false;
}

impl Apu {
    /// After an instruction has finished.
    #[inline(always)]
    pub(crate) fn report_boundary<O: Observer>(&mut self, observer: &mut O) {
        let smp = &self.state.smp;
        if O::ENABLED && !smp.cpu.halted {
            let clock = self.ratio.master(smp.clock + smp.epoch - ORIGIN);
            if let Some(changed) = observer.spc_boundary(clock, &self.state) {
                self.state = *changed;
                self.sharing.clear_log();
                self.update_layout();
            }
        }
    }
}
