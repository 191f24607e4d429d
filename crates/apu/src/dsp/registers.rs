//! The addresses of the DSP's registers.

// Within a voice's 16 addresses.
pub const VOLUME: usize = 0;
pub const PITCH_LOW: usize = 2;
pub const PITCH_HIGH: usize = 3;
pub const SRCN: usize = 4;
pub const ADSR1: usize = 5;
pub const ADSR2: usize = 6;
pub const GAIN: usize = 7;
pub const ENVX: usize = 8;
pub const OUTX: usize = 9;
pub const FIR: usize = 15;

pub const MVOL: [u8; 2] = [0x0C, 0x1C];
pub const EVOL: [u8; 2] = [0x2C, 0x3C];
pub const KON: u8 = 0x4C;
pub const KOFF: u8 = 0x5C;
pub const FLG: u8 = 0x6C;
pub const ENDX: u8 = 0x7C;
pub const EFB: u8 = 0x0D;
pub const PMON: u8 = 0x2D;
pub const NON: u8 = 0x3D;
pub const EON: u8 = 0x4D;
pub const DIR: u8 = 0x5D;
pub const ESA: u8 = 0x6D;
pub const EDL: u8 = 0x7D;

// In FLG.
pub const SOFT_RESET: u8 = 0x80;
pub const MUTE: u8 = 0x40;
pub const ECHO_READ_ONLY: u8 = 0x20;

/// 128 registers, in rows of one voice each.
#[derive(Clone, Debug, Default, PartialEq, Eq, serde::Serialize, serde::Deserialize)]
pub struct Registers(pub [[u8; 16]; 8]);

impl std::ops::Index<u8> for Registers {
    type Output = u8;

    #[inline(always)]
    fn index(&self, address: u8) -> &u8 {
        &self.0.as_flattened()[usize::from(address & 0x7F)]
    }
}

impl std::ops::IndexMut<u8> for Registers {
    #[inline(always)]
    fn index_mut(&mut self, address: u8) -> &mut u8 {
        &mut self.0.as_flattened_mut()[usize::from(address & 0x7F)]
    }
}

/// Applies a signed volume register, where 128 would be unity. The result wraps.
#[inline(always)]
pub fn scale(sample: i16, volume: u8) -> i16 {
    ((i32::from(sample) * i32::from(volume as i8)) >> 7) as i16
}
