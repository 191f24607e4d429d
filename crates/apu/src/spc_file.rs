//! `.spc` files: the SPC700's registers, its RAM and the DSP's registers, from which a tune plays on.

use supercycle_plain::{Fill, Region};

use crate::ApuState;
use crate::boot::BOOT_ADDRESS;
use crate::clock::{CYCLE, ORIGIN};

const SIGNATURE: &[u8] = b"SNES-SPC700 Sound File Data";
/// The version, two end-of-text marks, "no tags" and the minor version.
const AFTER_SIGNATURE: &[u8] = b" v0.30\x1A\x1A\x1B\x1E";

const CPU: usize = 0x25;
const RAM: usize = 0x100;
const DSP: usize = 0x10100;
/// What lies under the boot ROM.
const HIDDEN_RAM: usize = 0x101C0;

/// The size of an `.spc` file without extended tags.
pub const SPC_FILE_SIZE: usize = 0x10200;

/// Why bytes are no `.spc` file.
#[derive(Clone, Copy, Debug, PartialEq, Eq, thiserror::Error)]
pub enum SpcFileError {
    /// The signature is missing.
    #[error("not an .spc file: it lacks the signature")]
    Signature,
    /// The file ends before the DSP's registers do.
    #[error("the .spc file is cut short: it has {0} bytes of {SPC_FILE_SIZE}")]
    Truncated(usize),
}

/// Whether the bytes start as an `.spc` file does.
pub fn is_spc_file(bytes: &[u8]) -> bool {
    bytes.starts_with(SIGNATURE)
}

impl ApuState {
    /// The state that an `.spc` file describes, at master clock 0 of an NTSC console.
    pub fn from_spc_file(bytes: &[u8]) -> Result<Self, SpcFileError> {
        if !is_spc_file(bytes) {
            return Err(SpcFileError::Signature);
        }
        let dsp = bytes.get(DSP..DSP + 0x80).ok_or(SpcFileError::Truncated(bytes.len()))?;
        let mut state = Self::new(Region::Ntsc, Fill::Zeros);
        state.dsp.load(dsp);
        state.ram.copy_from_slice(&bytes[RAM..DSP]);

        let (smp, io, cpu) = (&mut state.smp, &bytes[RAM + 0xF0..RAM + 0x100], &bytes[CPU..]);
        smp.clock = ORIGIN;
        // The file does not hold the prescaler. Other players start it so that the timers step in the first cycle.
        smp.timers.missed = CYCLE;
        smp.cpu.pc = u16::from_le_bytes([cpu[0], cpu[1]]);
        (smp.cpu.a, smp.cpu.x, smp.cpu.y, smp.cpu.sp) = (cpu[2], cpu[3], cpu[4], cpu[6]);
        smp.cpu.set_psw(cpu[5]);
        (smp.boot_rom, smp.dsp_address) = (io[1] >= 0x80, io[2]);
        smp.input.copy_from_slice(&io[4..8]);
        smp.spare.copy_from_slice(&io[8..10]);
        for (index, timer) in smp.timers.units.iter_mut().enumerate() {
            (timer.enabled, timer.divider) = (io[1] >> index & 1 != 0, io[10 + index]);
            (timer.output, timer.time) = (io[13 + index] & 15, ORIGIN - CYCLE);
        }
        if let Some(hidden) = bytes.get(HIDDEN_RAM..SPC_FILE_SIZE).filter(|_| smp.boot_rom) {
            state.ram[usize::from(BOOT_ADDRESS)..].copy_from_slice(hidden);
        }
        Ok(state)
    }

    /// An `.spc` file of this state. The format has no room for an instruction under way, which starts again.
    pub fn to_spc_file(&self) -> Vec<u8> {
        let smp = &self.smp;
        let mut bytes = [SIGNATURE, AFTER_SIGNATURE, &smp.cpu.pc.to_le_bytes()].concat();
        bytes.extend([smp.cpu.a, smp.cpu.x, smp.cpu.y, smp.cpu.psw(), smp.cpu.sp]);
        bytes.resize(SPC_FILE_SIZE, 0);
        bytes[RAM..DSP].copy_from_slice(&self.ram[..]);
        bytes[HIDDEN_RAM..].copy_from_slice(&self.ram[usize::from(BOOT_ADDRESS)..]);
        self.dsp.save(&mut bytes[DSP..]);

        let io = &mut bytes[RAM + 0xF0..RAM + 0x100];
        io[..3].copy_from_slice(&[smp.test, u8::from(smp.boot_rom) << 7, smp.dsp_address]);
        io[4..8].copy_from_slice(&smp.input);
        io[8..10].copy_from_slice(&smp.spare);
        for (index, timer) in smp.timers.units.iter().enumerate() {
            io[1] |= u8::from(timer.enabled) << index;
            (io[10 + index], io[13 + index]) = (timer.divider, timer.output);
        }
        bytes
    }
}
