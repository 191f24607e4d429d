//! The DSP-1 stand-in.

use supercycle::{Config, Console};

use crate::dsp1_cases::{DATA, exact_cartridges};
use crate::script::{Script, digest};
use crate::seeded::{DSP, MIB, script};

fn words(script: &mut Script) -> Vec<i16> {
    script.end().run().as_chunks().0.iter().map(|&word| i16::from_le_bytes(word)).collect()
}

fn answer(command: u8, inputs: &[i16], outputs: u16) -> Vec<i16> {
    words(script(DSP, MIB / 2).command(command, inputs).receive(DATA, 2 * outputs, None))
}

/// The digest is of Snes9x's answers.
#[test]
fn the_integer_commands_equal_snes9x() {
    assert_eq!(digest(&exact_cartridges().flat_map(|case| case.run()).collect::<Vec<_>>()), 0xCCF4_E695_14BA_EF2F);
}

#[test]
fn inverse_distance_and_gyrate_follow_their_formulas() {
    // 1 / (0.75 * 2^3) is 0.6667 * 2^-2.
    assert_eq!(answer(0x10, &[0x6000, 3], 2), [0x5555, -2]);
    assert_eq!(answer(0x28, &[200, -300, 600], 1), [700]);
    // Pitched up by 60 degrees, a turn about the up axis counts twice about Z, and tan 60 times about Y. No
    // cosine quite reaches 1, and results round down.
    assert_eq!(answer(0x14, &[0, 10923, 0, 100, 0, 7], 3), [200 - 1, 10923, 7 - 174]);
}

/// The eye is 512 above (1000, 2000) and 256 from the screen, so a pixel covers 2 units. Results round down.
#[test]
fn a_camera_that_looks_straight_down_scales_the_ground() {
    let mut script = script(DSP, MIB / 2);
    script.command(2, &[1000, 2000, 512, 0, 256, 0, 0]).receive(DATA, 8, None);
    script.command(0x0E, &[10, 20]).receive(DATA, 4, None).command(6, &[1020, 2040, 0]).receive(DATA, 6, None);
    script.command(0x0A, &[0]).receive(DATA, 16, None).send(DATA, &[0, 0x80].repeat(4));
    let results = words(script.command(0, &[0x4000, 100]).receive(DATA, 2, None));
    let expected = [1000, 2000, 1020, 2040, 10, 20, 128, 512, 0, 0, 512, 512, 0, 0, 512, 50];
    assert!(results[2..].iter().zip(expected).all(|(got, expected)| got.abs_diff(expected) <= 2), "{results:?}");
}

/// Games send $80 many times to get in step, and read past the end of results.
#[test]
fn between_commands_it_offers_80_and_ignores_it() {
    let mut script = script(DSP, MIB / 2);
    script
        .send(DATA, &[0x80; 5])
        .receive(DATA, 2, None)
        .read(DATA + 0x4000, 1)
        .command(0x2F, &[0])
        .receive(DATA, 3, None);
    assert_eq!(script.end().run(), [0x80, 0x80, 0x84, 0, 1, 0x80]);
}

#[test]
fn a_state_of_the_stand_in_is_refused_by_firmware_with_the_reason() {
    let stand_in = script(DSP, MIB / 2).end().rom();
    let [mut firmware, stand_in] = [stand_in.clone().with_firmware(&[0; 0x2000]).unwrap(), stand_in]
        .map(|rom| Console::new(rom, Config::default()));
    let error = firmware.load_state(&crate::common::state_of(&stand_in)).unwrap_err().to_string();
    assert!(error.contains("saved with the DSP-1 stand-in"), "{error}");
}
