//! The NEC DSPs and the ST018: their boards, their clocks and their firmware.

use supercycle::{Config, Console, Firmware};

use crate::programs::{DATA_REGISTER, JRQM, arm_firmware, nec_firmware, nec_jump, nec_load};
use crate::script::{Case, Script};
use crate::seeded::{DSP, MIB, SETA, ST018, script};

const STATUS_REGISTER: u32 = 7;

/// Sets the status, and offers $1234 for ever.
fn offering(status: u32) -> Vec<u8> {
    let program =
        [nec_load(STATUS_REGISTER, status), nec_load(DATA_REGISTER, 0x1234), nec_jump(JRQM, 2), nec_jump(0x100, 1)];
    nec_firmware(&program, 0x2000)
}

/// Super Bases Loaded 2 is the large LoROM.
#[test]
fn the_dsps_ports_depend_on_the_board() {
    for (title, map, size, data, status) in [
        (&b"SMALL"[..], 0x20, MIB, 0x30_8000, 0x3F_C000),
        (b"DUNGEON MASTER", 0x20, MIB, 0x20_BFFF, 0x2F_FFFF),
        (b"LARGE", 0x20, 2 * MIB, 0x60_0000, 0x6F_4000),
        (b"HIROM", 0x21, MIB, 0x00_6000, 0x1F_7000),
    ] {
        let mut script = Script::new(title, [map, 3, 0, 0], vec![0; size]);
        script.read(status, 1).read(data, 1).read(status | 0x80_0000, 1).read(data | 0x80_0000, 1);
        // Between a word's bytes the status has bit 4 too.
        assert_eq!(script.end().with_firmware(&offering(0)).run(), [0x80, 0x34, 0x90, 0x12]);
    }
}

#[test]
fn in_byte_mode_the_data_register_gives_its_low_byte() {
    let case = script(DSP, MIB).receive(0x30_8000, 2, None).read(0x30_C000, 1).end();
    assert_eq!(case.with_firmware(&offering(0x400)).run(), [0x34, 0x34, 0x84]);
}

#[test]
fn the_title_tells_which_firmware_a_game_needs() {
    for (title, kind, firmware) in [
        (&b"SUPER MARIO KART"[..], DSP, Firmware::Dsp1b),
        (b"PILOTWINGS", DSP, Firmware::Dsp1),
        (b"DUNGEON MASTER", DSP, Firmware::Dsp2),
        (b"SD\xB6\xDE\xDD\xC0\xDE\xD1GX", DSP, Firmware::Dsp3),
        (b"TOP GEAR 3000", DSP, Firmware::Dsp4),
        (b"F1 ROC II", SETA, Firmware::St010),
        (b"2DAN MORITA SHOUGI", SETA, Firmware::St011),
        (b"NIDAN MORITASHOGI2", ST018, Firmware::St018),
    ] {
        let case = Script::new(title, kind, vec![0; 0x8_0000]).end();
        let (bare, dump) = (case.rom(), vec![7; firmware.sizes().0 + firmware.sizes().1]);
        assert_eq!(bare.missing_firmware(), Some(firmware));
        Console::new(bare.clone(), Config::default()).run_frame();
        assert!(bare.clone().with_firmware(&dump[1..]).is_err());
        let appended = case.with_firmware(&dump).rom();
        assert_eq!((appended.missing_firmware(), appended.firmware(), appended.hash()), (None, &dump[..], bare.hash()));
    }
}

/// The firmware counts to 65,536 in two instructions a step: 131,072 cycles, or 370,406 clocks of 21.477 MHz.
/// The chip starts at clock 256.
#[test]
fn the_upd7725_runs_at_7_6_mhz() {
    let program = [9 << 16, nec_jump(0x88, 0), nec_load(DATA_REGISTER, 0), nec_jump(0x100, 3)];
    let rom = script(DSP, MIB).wait((0x30_C000, 0x80)).end().with_firmware(&nec_firmware(&program, 0x2000)).rom();
    let polls = crate::common::Trace::of(&mut Console::new(rom, Config::default()), 3).reads_of(0x30_C000);
    let [.., busy, ready] = polls[..] else { panic!("no polls") };
    assert!((busy.time..ready.time + 8).contains(&(256 + 370_406)));
}

/// The firmware waits for the RAM's first word to be set, clears it and counts in the second.
pub fn polling_seta() -> Case {
    let wait = [nec_load(4, 0), 0xF1, 1 << 20 | 1 << 16 | 0x10, nec_jump(0x8A, 1)];
    let answer = [nec_load(15, 0), nec_load(4, 1), 9 << 16 | 1 << 15, 0x2F, nec_jump(0x100, 0)];
    let mut script = script(SETA, MIB);
    for _ in 0..5 {
        script.pause(1).write(0x68_0000, &[1]).code(&[0xEA; 4]).read(0x68_0002, 1);
    }
    script.end().with_firmware(&nec_firmware(&[&wait[..], &answer].concat(), 0xD000))
}

#[test]
fn the_st010_shares_its_ram_which_is_the_save() {
    let case = polling_seta();
    let mut console = Console::new(case.rom(), Config::default());
    console.save_ram_mut().fill(0);
    assert_eq!(case.run_on(&mut console), [1, 2, 3, 4, 5]);
    assert_eq!((console.save_ram().len(), &console.save_ram()[..4]), (4096, &[0, 0, 5, 0][..]));
}

/// The firmware raises the flag, sends its count of starts from the RAM, and stops.
#[test]
fn the_st018_restarts_when_told_and_keeps_its_ram() {
    let program =
        [0xE3A0_B101, 0xE3A0_120E, 0xE591_0000, 0xE280_0001, 0xE581_0000, 0xE58B_0010, 0xE58B_0000, 0xEAFF_FFFE];
    let mut script = script(ST018, MIB);
    for _ in 0..2 {
        script.read(0x3804, 1).wait((0x3804, 1)).read(0x3804, 1).read(0x3800, 1).read(0x3802, 1).read(0x3804, 1);
        script.send(0x3804, &[1, 0]);
    }
    assert_eq!(script.end().with_firmware(&arm_firmware(&program)).run(), [0, 0x85, 1, 0, 0x80, 0, 0x85, 2, 0, 0x80]);
}

/// ARM documents R15 as 8 bytes ahead, but 12 when it is stored or a register gives the shift.
#[test]
fn the_st018_reads_r15_further_ahead_in_an_instructions_second_cycle() {
    let (send, nop) = (0xE58B_0000, 0xE1A0_0000);
    for (instruction, next, ahead) in [(0xE08F_0000, send, 8), (0xE08F_0010, send, 12), (0xE58B_F000, nop, 12)] {
        let firmware = arm_firmware(&[0xE3A0_B101, instruction, next, 0xEAFF_FFFE]);
        assert_eq!(
            script(ST018, MIB).wait((0x3804, 1)).read(0x3800, 1).end().with_firmware(&firmware).run(),
            [4 + ahead]
        );
    }
}
