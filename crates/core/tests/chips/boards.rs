//! The S-DD1, SPC7110 and Sufami Turbo as games meet them.

use supercycle::{Config, Console, Firmware, Rom};

use crate::script::Script;
use crate::seeded::{MIB, SDD1, SPC7110};

/// Each MiB after the first is filled with its number.
fn numbered(kind: [u8; 4], mibs: usize) -> Script {
    Script::new(b"SUPERCYCLE TEST", kind, (0..mibs).flat_map(|mib| vec![mib as u8; MIB]).collect())
}

/// Star Ocean and Street Fighter Alpha 2. Zeros are whole runs of the likely bit, 0, so the stream $F0 00 00 ...
/// decodes to zeros.
#[test]
fn the_sdd1_decompresses_a_channel_with_both_bits_and_then_clears_one() {
    let mut script = numbered(SDD1, 4);
    script.image[0x1_0000] = 0xF0;
    for enables in [[4, 0], [0, 4], [2, 2], [4, 6]] {
        script.write(0x4800, &enables).transfer(2, 0xC1_0000, 2).read(0x4801, 1);
    }
    assert_eq!(script.end().run(), [[0xF0, 0xF0, 0], [0xF0, 0xF0, 4], [0xF0, 0xF0, 2], [0, 0, 2]].concat());
}

#[test]
fn the_sdd1_starts_with_the_first_four_mib_and_has_ram_in_two_places() {
    let mut script = numbered(SDD1, 6);
    script.read(0xD0_0000, 1).read(0xE0_0000, 1).read(0xF0_0000, 1).write(0x4806, &[5]).read(0xE0_0000, 1);
    assert_eq!(script.write(0x73_0005, &[9]).read(0x6005, 1).end().run(), [1, 2, 3, 5, 9]);
}

#[test]
fn the_spc7110_skips_a_byte_for_each_plane_of_each_row() {
    for mode in 0..3 {
        let (mut script, planes) = (numbered(SPC7110, 2), 1 << mode);
        supercycle_plain::Rng(1).fill(&mut script.image[MIB..][..1000]);
        script.image[MIB..][..4].copy_from_slice(&[mode, 0, 0, 4]);
        for rows in [0, 8] {
            script.write(0x480B, &[2]).write(0x4801, &[0, 0, 0, 0, rows, 0]).receive(0x4800, 64, None);
        }
        let results = script.end().run();
        assert_eq!(results[8 * planes..64], results[64..128 - 8 * planes]);
        assert_ne!(results[..8], results[64..72]);
    }
}

/// Each start skips 65,535 rows, and 64 of them fit in the limit of 4,194,304. A frame's 357,366 clocks pay for 5 more.
#[test]
fn the_spc7110_cannot_be_kept_skipping_for_ever() {
    let mut script = numbered(SPC7110, 2);
    script.image[MIB..][..4].fill(0);
    script.write(0x480B, &[2]).write(0x4801, &[0, 0, 0, 0, 0xFF]).send(0x4806, &[0xFF; 64]).read(0x480C, 1);
    script.write(0x4806, &[0xFF]).read(0x480C, 1).pause(2).write(0x4806, &[0xFF]).read(0x480C, 1);
    assert_eq!(script.end().run(), [0x80, 0, 0x80]);
}

#[test]
fn cheats_set_between_two_restored_states_leave_the_right_banks() {
    let mut script = numbered(SDD1, 4);
    let case = script.pause(3).read(0xD0_0000, 1).write(0x4805, &[3]).end();
    let mut console = Console::new(case.rom(), Config::default());
    console.run_frame();
    let before = console.snapshot();
    case.run_on(&mut console);
    let switched = console.snapshot();
    console.restore(&before).unwrap();
    console.run_frame();
    console.restore(&switched).unwrap();
    console.set_cheats(&[]);
    console.restore(&before).unwrap();
    assert_eq!(case.run_on(&mut console), [1]);
}

/// The open bus holds the bank of the long address.
#[test]
fn banks_40_to_4f_are_open_but_for_the_7_mib_translation() {
    assert_eq!([5, 7].map(|mibs| numbered(SPC7110, mibs).read(0x4F_0000, 1).end().run()[0]), [0x4F, 6]);
}

fn small_game(fill: u8, ram_pages: u8) -> Vec<u8> {
    let mut game = vec![fill; MIB / 2];
    game[..30].copy_from_slice(b"BANDAI SFC-ADX\0\0SMALL GAME    ");
    game[0x37] = ram_pages;
    game
}

/// An adaptor's ROM that reads both slots. Its code comes after its two texts.
fn adaptor() -> crate::script::Case {
    let mut script = Script::new(b"ADD-ON BASE CASSETE", [0x30, 0, 0, 0], vec![0; MIB / 4]);
    script.code(&[0xEA; 30]).write(0x60_8000, &[3]).write(0x70_0000, &[4]);
    let mut case = script.read(0x3F_8000, 1).read(0xC1_8000, 1).read(0x63_8800, 1).read(0xF0_8000, 1).end();
    case.image.copy_within(..5, 0x1E);
    case.image[..30].copy_from_slice(b"BANDAI SFC-ADX\0\0SFC-ADX BACKUP");
    case.image[0x7FFC] = 0x1E;
    case
}

pub fn sufami_turbo() -> Rom {
    let game = Rom::parse(&small_game(1, 1)).unwrap();
    assert_eq!(game.missing_firmware(), Some(Firmware::SufamiTurbo));
    game.with_firmware(&adaptor().image).and_then(|rom| rom.with_second_game(&small_game(2, 4))).unwrap()
}

#[test]
fn a_sufami_turbo_maps_both_slots_from_parts_or_a_combined_image() {
    let combined =
        Rom::parse(&[adaptor().image.repeat(4), small_game(1, 1).repeat(2), small_game(2, 4)].concat()).unwrap();
    assert_eq!((combined.hash(), &*combined.header().title), (sufami_turbo().hash(), "SMALL GAME"));
    for rom in [sufami_turbo(), combined] {
        let mut console = Console::new(rom, Config::default());
        assert_eq!(adaptor().run_on(&mut console), [1, 2, 3, 4]);
        let save = console.save_ram();
        assert_eq!((save.len(), save[0], save[2048]), (2048 + 8192, 3, 4));
    }
}

/// The transfer outlasts the stream, and so ends with plain ROM. With the screen on, it must go byte by byte.
#[test]
fn unpacking_into_vram_in_blocks_equals_lock_step() {
    for display in [0x80, 0x0F] {
        let mut script = crate::seeded::script(crate::seeded::SDD1, 0x4_0000);
        supercycle_plain::Rng(1).fill(&mut script.image[0x2_0000..]);
        script.write(0x2100, &[display]).write(0x2115, &[0x80, 0, 0]).write(0x4800, &[1, 1]);
        script.write(0x4300, &[0x09, 0x18, 0, 0, 0xC2, 0, 0x30]).write(0x4310, &[0x09, 0x18, 0, 0, 0xC2, 0, 0x90]);
        let rom = script.write(0x420B, &[3]).end().rom();
        crate::common::assert_lockstep_agrees(&rom, supercycle::Config::default(), 3, "S-DD1");
    }
}
