//! States from outside, and `.spc` files.

use bincode::config::{legacy, standard};
use bincode::serde::{decode_from_slice, encode_to_vec};
use supercycle_apu::{Apu, ApuState, SpcFileError};
use supercycle_plain::{Fill, InvalidState, Region, Rng};

use crate::programs::random_program;
use crate::rig::{FRAME, Rig};

#[test]
fn a_damaged_state_is_refused_or_runs() {
    let (mut refused, mut ran) = (0, 0);
    for seed in 0..20 {
        let rng = &mut Rng(seed);
        let mut apu = random_program(rng).build();
        let now = 20_000 + u64::from(rng.below(700));
        apu.sync(now, &mut ());
        let clean = encode_to_vec(apu.state(), legacy()).unwrap();
        for _ in 0..100 {
            let mut bytes = clean.clone();
            for _ in 0..3 {
                let value = [0xFF, 0x80, 0x7F, 1, rng.byte()][rng.below(5) as usize];
                bytes[rng.below(clean.len() as u32 - 0x10008) as usize] = value;
            }
            let Ok((state, _)) = decode_from_slice::<ApuState, _>(&bytes, legacy()) else { continue };
            if state.validate(now).is_err() {
                refused += 1;
                continue;
            }
            apu.restore(&state);
            apu.read_port(now + 900, 0, &mut ());
            apu.sync(now + 9000, &mut ());
            apu.state().validate(now + 9000).unwrap();
            ran += 1;
        }
    }
    assert!(refused > 100 && ran > 500, "{refused} refused, {ran} ran");
}

#[test]
fn a_state_from_another_time_is_refused() {
    let mut apu = Apu::new(Region::Ntsc, Fill::Zeros);
    assert_eq!(apu.state().validate(0), Ok(()));
    apu.reset(FRAME, &mut ());
    assert_eq!(apu.state().validate(FRAME), Ok(()));
    assert_eq!(apu.state().validate(0), Err(InvalidState("APU reset time")));
    assert_eq!(apu.state().validate(u64::MAX), Err(InvalidState("SPC700 clock")));
}

#[test]
fn a_state_survives_serialisation() {
    let mut apu = random_program(&mut Rng(3)).build();
    apu.sync(FRAME, &mut ());
    let bytes = encode_to_vec(apu.state(), standard()).unwrap();
    assert_eq!(&decode_from_slice::<ApuState, _>(&bytes, standard()).unwrap().0, apu.state());
}

#[test]
fn an_spc_file_keeps_registers_and_ram() {
    let mut rig = Rig::new();
    // A = 1, X = 2, Y = 3, and timer 1 on with the boot ROM.
    rig.code(&[0xE8, 1, 0xCD, 2, 0x8D, 3]).store(0xFB, 77).store(0xF1, 0x82).write_dsp(0x0C, 99).jump(0x21C);
    let mut apu = rig.put(0xFFC0, &[5]).put(0x21C, &[0x2F, 0xFE]).build();
    apu.sync(2000, &mut ());
    let file = apu.state().to_spc_file();
    assert_eq!(file[0x25..0x2A], [0x1C, 2, 1, 2, 3]);
    assert_eq!([file[0x1F1], file[0x1FB], file[0x1010C], file[0x101C0]], [0x82, 77, 99, 5]);
    let loaded = ApuState::from_spc_file(&file).unwrap();
    assert_eq!(loaded.validate(0), Ok(()));
    assert!(loaded.to_spc_file() == file);
}

#[test]
fn what_is_no_spc_file_is_refused() {
    assert_eq!(ApuState::from_spc_file(b"RIFF"), Err(SpcFileError::Signature));
    assert_eq!(ApuState::from_spc_file(&Rig::new().file()[..0x10100]), Err(SpcFileError::Truncated(0x10100)));
}
