//! Hooks for tools.

use crate::boot::{BOOT_ADDRESS, BOOT_ROM};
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

/// For debuggers.
impl ApuState {
    /// What the SPC700 would read at an address, with no effect. A timer's output may be behind.
    #[inline]
    pub fn peek(&self, address: u16) -> u8 {
        let (smp, index) = (&self.smp, usize::from(address & 15));
        match address {
            0xF0 | 0xF1 | 0xFA..=0xFC => 0,
            0xF2 => smp.dsp_address,
            0xF3 => self.dsp_register(smp.dsp_address),
            0xF4..=0xF7 => smp.input[index - 4],
            0xF8 | 0xF9 => smp.spare[index - 8],
            0xFD..=0xFF => smp.timers.units[index - 13].output,
            BOOT_ADDRESS.. if smp.boot_rom => BOOT_ROM[usize::from(address - BOOT_ADDRESS)],
            _ => self.ram[usize::from(address)],
        }
    }

    /// The sound RAM, to change.
    pub fn ram_mut(&mut self) -> &mut [u8; 0x10000] {
        &mut self.ram
    }

    /// The SPC700's registers, to change between its instructions.
    pub fn cpu_mut(&mut self) -> &mut Spc700 {
        &mut self.smp.cpu
    }

    /// Writes a DSP register, as the SPC700 would.
    pub fn write_dsp_register(&mut self, address: u8, value: u8) {
        self.dsp.write(address & 0x7F, value);
    }
}
