//! What a debugger reads and changes.

use crate::ApuState;
use crate::boot::{BOOT_ADDRESS, BOOT_ROM};
use crate::spc700::Spc700;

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
