//! The switches for old ROM hacks.

use supercycle::{Config, Console, Fill, Leniency};

use crate::common::{self, Program, generated, seeds};

fn after(program: &Program, leniency: Leniency, frames: usize) -> Console {
    let mut console =
        Console::new(program.rom(), Config { leniency, power_on_ram: Some(Fill::Zeros), ..Config::default() });
    (0..frames).for_each(|_| console.run_frame());
    console
}

#[test]
fn vram_writes_during_display_are_lost_and_reported_unless_lenient() {
    let mut program = Program::new();
    program.org(common::DATA).bytes(&[7; 64]).org(common::START + 3);
    program.store(0x2100, &[0x0F]).store(0x2115, &[0x80, 0, 0]).wait_for_dot(100, 0);
    program.channel(0, 1, 0x18, common::DATA.into(), 64).store(0x420B, &[1]).forever();
    let [exact, lenient] = [false, true].map(|vram| after(&program, Leniency { vram, echo: false }, 2));
    assert_eq!(
        (&exact.ppu().vram()[..64], exact.wanted_leniency()),
        (&[0; 64][..], Leniency { vram: true, echo: false })
    );
    assert_eq!((&lenient.ppu().vram()[..64], lenient.wanted_leniency()), (&[7; 64][..], Leniency::default()));
}

#[test]
fn an_echo_buffer_over_the_driver_kills_it_and_is_reported_unless_lenient() {
    // ESA = 2 and EDL = 1 put 2 KiB of buffer over the code at $0200. It then counts on port 0 for ever.
    let dsp = |register, value| [0x8F, register, 0xF2, 0x8F, value, 0xF3];
    let driver = [&dsp(0x6D, 2)[..], &dsp(0x7D, 1), &dsp(0x6C, 0), &[0xBC, 0xC4, 0xF4, 0x2F, 0xFB]].concat();
    let mut program = Program::new();
    program.upload(&driver).forever();
    let mut exact = after(&program, Leniency::default(), 0);
    let reported = (0..10).fold(false, |reported, _| {
        exact.run_frame();
        reported | exact.wanted_leniency().echo
    });
    assert!(reported && exact.apu().ram()[0x200..][..driver.len()] != driver);
    let lenient = after(&program, Leniency { echo: true, vram: false }, 10);
    assert!(!lenient.wanted_leniency().echo && lenient.apu().ram()[0x200..][..driver.len()] == driver);

    // States pass between the two kinds of console.
    exact.load_state(&common::state_of(&lenient)).unwrap();
    after(&program, lenient.leniency(), 0).load_state(&common::state_of(&exact)).unwrap();
    assert_eq!(exact.apu(), lenient.apu());
}

#[test]
fn our_game_shows_neither_fault() {
    let mut console = Console::new(common::game(), Config::default());
    for frame in 0..300 {
        console.set_pad(0, common::scripted_pad(frame));
        console.run_frame();
        assert_eq!(console.wanted_leniency(), Leniency::default());
    }
}

#[test]
fn a_lenient_console_equals_lock_step_and_resumes_from_its_states() {
    for seed in seeds(12) {
        let (rom, config) = generated::cartridge(seed);
        let config = Config { leniency: Leniency { echo: true, vram: true }, ..config };
        common::assert_lockstep_agrees(&rom, config, 12, &format!("seed {seed}"));
        common::assert_resumes_from_any_frame(&rom, config, 8, &format!("seed {seed}"));
    }
}
