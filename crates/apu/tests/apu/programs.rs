//! Seeded programs that hit the DSP, the timers, the ports and the RAM that the DSP uses.

use supercycle_plain::Rng;

use crate::rig::{Rig, START};

const DIRECTORY: u16 = 0x1000;
const SAMPLES: u16 = 0x1100;
const SAMPLE_BYTES: u32 = 0x900;

/// A value for a DSP register that keeps the voices busy more often than noise would.
fn dsp_value(rng: &mut Rng, address: u8) -> u8 {
    let any = rng.byte();
    match address {
        0x6C => rng.pick(&[any & 0x1F, any & 0x3F, any & 0x3F, 0x20, 0, any]),
        0x2D | 0x3D | 0x5C => rng.pick(&[0, 0, any & any >> 3]),
        0x5D => rng.pick(&[0x10, 0x10, 0x10, 0x10, 0x10, any]),
        0x6D => rng.pick(&[0x80, 0x80, 0x40, 0x18, 0x10, 0xFF, 0]),
        0x7D => rng.pick(&[0, 0, 1, 1, 2, any & 0xF3]),
        0x0D | 0x2C | 0x3C => rng.pick(&[0, any]),
        _ if address & 15 == 4 => any & 15,
        _ => any,
    }
}

fn dsp_address(rng: &mut Rng) -> u8 {
    let any = rng.byte();
    rng.pick(&[0x4C, 0x4C, 0x5C, 0x7C, any & 0x70 | 0x0D, any & 0x70 | 0x0C, any & 0x77, any & 0x77, any & 0x79, any])
}

/// Samples, a directory and registers for eight sounding voices.
pub fn orchestra(rng: &mut Rng) -> Rig {
    let mut rig = Rig::new();
    rng.fill(&mut rig.ram[usize::from(SAMPLES)..]);
    for block in (0..SAMPLE_BYTES as usize).step_by(9) {
        let flags = if rng.below(24) == 0 { rng.pick(&[3, 3, 3, 1]) } else { 0 };
        rig.ram[usize::from(SAMPLES) + block] = rng.byte() & 0xFC | flags;
    }
    for pointer in 0..32 {
        rig.put(DIRECTORY + 2 * pointer, &(SAMPLES + 9 * rng.below(SAMPLE_BYTES / 9 - 40) as u16).to_le_bytes());
    }
    for address in 0..0x80 {
        rig.dsp[usize::from(address)] = dsp_value(rng, address);
    }
    rig.dsp[0x4C] = 0xFF;
    rig
}

/// Whatever is read is added into $10, so that a wrong value shows in the state.
fn accumulate(rig: &mut Rig) -> &mut Rig {
    rig.code(&[0x84, 0x10, 0xC4, 0x10])
}

fn fragment(rng: &mut Rng, rig: &mut Rig) {
    let (any, port, timer) = (rng.byte(), 0xF4 + rng.below(4) as u8, 0xFD + rng.below(3) as u8);
    let places =
        [SAMPLES + rng.below(SAMPLE_BYTES) as u16, DIRECTORY + u16::from(any & 63), 0x8000 + u16::from(any), 0x8000, 2];
    let [low, high] = rng.pick(&places).to_le_bytes();
    let address = dsp_address(rng);
    match rng.below(25) {
        0..4 => rig.write_dsp(address, dsp_value(rng, address)),
        // MOVW to $F2 and $F3
        4 => rig.code(&[0xE8, address, 0x8D, dsp_value(rng, address), 0xDA, 0xF2]),
        5 | 6 => accumulate(rig.store(0xF2, rng.pick(&[any & 0x71 | 8, 0x7C, any])).code(&[0xE4, 0xF3])),
        // INC !abs; MOV A, !abs
        7 | 8 => rig.code(&[0xAC, low, high]),
        9 => accumulate(rig.code(&[0xE5, low, high])),
        10 => accumulate(rig.code(&[0xE4, rng.pick(&[port, timer, 0xF0 | any])])),
        // MOV port, $10; INCW, DECW, MOVW and DBNZ on a port
        11 => rig.code(&[0xFA, 0x10, port]),
        12 => rig.code(&[rng.pick(&[0x3A, 0x1A, 0xDA, 0x6E]), port, 0]),
        // Wait for a timer: alone, or while also watching a port and writing the same bytes again and again.
        13 | 14 => rig.store(0xF1, 7).code(&[0xEB, timer, 0xF0, 0xFC]),
        15 => rig.store(0xF1, 7).code(&[0xE4, port, 0xC4, 0x11, 0xC4, port, 0x2D, 0xAE, 0xEB, timer, 0xF0, 0xF4]),
        16 => rig.store(rng.pick(&[0xF1, timer - 3, 0xF8]), any & 0xB7).store(timer - 3, 1 + any % 24),
        17 => rig.delay(any),
        // Wait for a port to change.
        18 if any < 64 => rig.code(&[0xE4, port, 0x64, port, 0xF0, 0xFC]),
        19 if any < 64 => rig
            .store(0xF0, rng.byte() & 0x3B | rng.pick(&[0, 0x40, 0xC0]))
            .code(&[0x3A, 0x12, 0xE4, port])
            .store(0xF0, 0x0A),
        // Poll ENDX for a while, adding it up, and either acknowledging it or changing the samples.
        20 => {
            let extra = if any < 160 { [0xC4, 0xF3, 0] } else { [0xAC, low, high] };
            rig.store(0xF2, 0x7C).code(&[0xCD, any, 0xE4, 0xF3]).code(&extra).delay(any % 32 + 1);
            accumulate(rig);
            rig.code(&[0x1D, 0xD0, 0xF0])
        }
        // Wait for a timer while changing a byte that the DSP may read, and changing it back.
        21 | 22 => rig
            .store(0xF1, 7)
            .code(&[0xAC, low, high])
            .delay(any % 8 + 1)
            .code(&[0x8C, low, high, 0xEB, timer, 0xF0, 0xF2]),
        // Wait for a timer while gathering ENDX into $13, acknowledging it or not, and moving $F2 about.
        23 => {
            rig.store(0xF1, 7).store(0xF2, 0x7C).code(&[
                0xE4,
                0xF3,
                0xC4,
                rng.pick(&[0xF3, 0x14]),
                0x84,
                0x13,
                0xC4,
                0x13,
            ]);
            rig.store(0xF2, any).code(&[0xEB, timer, 0xF0, 0xEE])
        }
        _ => rig.code(&[0xAB, 0x12]),
    };
}

/// A sound driver gone mad. One in eight is noise for code.
pub fn random_program(rng: &mut Rng) -> Rig {
    let mut rig = orchestra(rng);
    rig.put(0xFA, &[2, 9, 40]);
    if rng.below(8) == 0 {
        rng.fill(&mut rig.ram[..usize::from(DIRECTORY)]);
        rig.ram.iter_mut().filter(|byte| **byte & 0xEF == 0xEF).for_each(|halt| *halt = 0xF3);
        return rig;
    }
    for _ in 0..1 + rng.below(60) {
        fragment(rng, &mut rig);
    }
    let end = if rng.below(8) == 0 { rig.code(&[rng.pick(&[0xFF, 0xEF, 0])]).here } else { START };
    rig.jump(end);
    rig
}
