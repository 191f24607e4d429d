//! The SPC700 and S-DSP alone, with any RAM, registers and port traffic, against lock step.

use supercycle::apu::{Apu, ApuState, SPC_FILE_SIZE};

use crate::input::{Input, gather, noise, tiled};

/// Where an `.spc` file has the SPC700's registers, its RAM and the DSP's registers.
const CPU: usize = 0x25;
const RAM: usize = 0x100;
const DSP: usize = 0x1_0100;

pub fn run(bytes: &[u8]) -> bool {
    let mut input = Input(bytes);
    let mut file = tiled(&[], SPC_FILE_SIZE);
    file[..27].copy_from_slice(b"SNES-SPC700 Sound File Data");
    file[CPU..][..7].copy_from_slice(&input.array::<7>());
    file[DSP..][..128].copy_from_slice(&input.array::<128>());
    let traffic = input.array::<48>();
    input.scatter(&mut file[RAM..DSP]);
    let mut apu = Apu::with_state(ApuState::from_spc_file(&file).unwrap());
    let mut reference = apu.clone();
    reference.set_lockstep(true);
    let mut now = 0;
    for &[wait, action, value] in traffic.as_chunks().0 {
        now += 24 * u64::from(wait);
        match action >> 2 & 3 {
            0 => apu.sync(now, &mut ()),
            1 => assert_eq!(apu.read_port(now, action & 3, &mut ()), reference.read_port(now, action & 3, &mut ())),
            _ => [&mut apu, &mut reference].into_iter().for_each(|apu| apu.write_port(now, action & 3, value, &mut ())),
        }
    }
    apu.sync(now, &mut ());
    reference.sync(now, &mut ());
    assert_eq!((apu.state(), apu.samples()), (reference.state(), reference.samples()));
    apu.state().validate(now).expect("a state that the APU has reached");
    !apu.samples().is_empty()
}

/// Our game's driver as it plays, and noise that starts at $0200 and often writes to the DSP.
pub fn seeds() -> Vec<Vec<u8>> {
    let tune = crate::game_after(90).apu().to_spc_file();
    let game = [&tune[CPU..][..7], &tune[DSP..][..128], &noise(0, 48), &gather(&tune[RAM..DSP])].concat();
    let generated = |seed| {
        let step = |bytes: &[u8]| [0x8F, bytes[0] & 0x7F, 0xF2, 0x8F, bytes[1], 0xF3, 0x8D, bytes[2] & 31, 0xFE, 0xFE];
        let code: Vec<u8> = noise(seed, 3 * 12).chunks(3).flat_map(step).collect();
        let ram = [noise(seed, 0xF0), vec![0; 0x110], code, noise(!seed, 16 * (seed as usize % 2)), vec![0x5F, 0, 2]]
            .concat();
        [&[0, 2, 0, 0, 0, 0, 0xEF][..], &noise(seed + 99, 128 + 48), &gather(&ram)].concat()
    };
    (0..24).map(generated).chain([game]).collect()
}
