//! Builds an APU around a program.

use supercycle_apu::{Apu, ApuState, SPC_FILE_SIZE};

pub const START: u16 = 0x200;
pub const FRAME: u64 = 357_366;
pub const STOP: u8 = 0xFF;

/// RAM and DSP registers, and code that grows from `START`.
#[derive(Clone)]
pub struct Rig {
    pub ram: Vec<u8>,
    pub dsp: [u8; 128],
    pub here: u16,
}

impl Rig {
    /// Zeros throughout, with echo writes off.
    pub fn new() -> Self {
        let mut dsp = [0; 128];
        dsp[0x6C] = 0x20;
        Self { ram: vec![0; 0x10000], dsp, here: START }
    }

    pub fn put(&mut self, address: u16, bytes: &[u8]) -> &mut Self {
        self.ram[usize::from(address)..][..bytes.len()].copy_from_slice(bytes);
        self
    }

    pub fn code(&mut self, bytes: &[u8]) -> &mut Self {
        self.put(self.here, bytes);
        self.here += bytes.len() as u16;
        self
    }

    /// `MOV dp, #value`: 5 cycles.
    pub fn store(&mut self, address: u8, value: u8) -> &mut Self {
        self.code(&[0x8F, value, address])
    }

    /// 10 cycles.
    pub fn write_dsp(&mut self, address: u8, value: u8) -> &mut Self {
        self.store(0xF2, address).store(0xF3, value)
    }

    /// `MOV Y, #count` and `DBNZ Y`: 6 cycles for each of `count`.
    pub fn delay(&mut self, count: u8) -> &mut Self {
        self.code(&[0x8D, count, 0xFE, 0xFE])
    }

    pub fn jump(&mut self, target: u16) -> &mut Self {
        self.code(&[0x5F]).code(&target.to_le_bytes())
    }

    pub fn file(&self) -> Vec<u8> {
        let mut file = b"SNES-SPC700 Sound File Data".to_vec();
        file.resize(SPC_FILE_SIZE, 0);
        file[0x25..0x27].copy_from_slice(&START.to_le_bytes());
        file[0x2B] = 0xEF;
        file[0x100..0x10100].copy_from_slice(&self.ram);
        file[0x10100..0x10180].copy_from_slice(&self.dsp);
        file
    }

    /// At master clock 0 the first cycle of the program begins, and so does phase 0 of the DSP.
    pub fn build(&self) -> Apu {
        Apu::with_state(ApuState::from_spc_file(&self.file()).unwrap())
    }
}

/// The first NTSC master clock at which this many half cycles, at 64 a sample, have passed.
pub fn half_cycles(count: u64) -> u64 {
    (count * 21_477_272).div_ceil(64 * 32_040)
}

pub fn cycles(count: u64) -> u64 {
    half_cycles(2 * count)
}

/// The main CPU's side of the boot protocol, polling every 60 clocks. Returns the time at which it ends.
pub fn upload(apu: &mut Apu, mut now: u64, address: u16, bytes: &[u8]) -> u64 {
    let mut exchange = |writes: &[(u8, u8)], reply: u8| {
        for &(port, value) in writes {
            now += 30;
            apu.write_port(now, port, value, &mut ());
        }
        let give_up = now + FRAME;
        while apu.read_port(now, 0, &mut ()) != reply {
            now += 60;
            assert!(now < give_up, "no reply {reply:02X}");
        }
    };
    let [low, high] = address.to_le_bytes();
    exchange(&[], 0xAA);
    exchange(&[(2, low), (3, high), (1, 1), (0, 0xCC)], 0xCC);
    for (index, &byte) in bytes.iter().enumerate() {
        exchange(&[(1, byte), (0, index as u8)], index as u8);
    }
    now
}
