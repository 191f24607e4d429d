//! The memory ports, latches and status registers.

use supercycle_plain::{Fill, Region};
use supercycle_ppu::{Position, Ppu};

use crate::rig::*;

/// Hook and Kick Off write past the end of vertical blank.
#[test]
fn a_vram_write_during_the_picture_is_dropped_but_moves_the_address() {
    let mut rig = Rig::new(&[(0x16, 0x10)]);
    rig.start().at(50, HBLANK).set(&[(0x18, 1), (0x19, 2)]);
    rig.set(&[(0x00, 0x80), (0x18, 3), (0x19, 4)]);
    assert_eq!([rig.word(0x10), rig.word(0x11)], [0, 0x0403]);
}

/// From anomie's timing document.
#[test]
fn overscan_set_after_line_225_locks_vram_until_line_240() {
    let mut rig = Rig::new(&[(0x33, 4)]);
    assert!(!rig.ppu.write_block(Position { line: 230, clock: 0 }, [0x18, 0x19, 0x18, 0x19], &[1, 1], &mut ()));
    rig.at(239, 0).set(&[(0x19, 1)]).at(240, 0).set(&[(0x19, 2)]);
    assert_eq!([rig.word(0), rig.word(1)], [0, 0x0200]);
}

/// Breath of Fire and Lemmings 2. The latch is refilled before the address moves, so the first word comes twice.
#[test]
fn vram_reads_come_from_a_prefetch_and_wrap_at_32k_words() {
    let mut rig = Rig::new(&[]);
    rig.poke(0x7FFF, &[0x1122]).poke(0, &[0x3344]).set(&[(0x16, 0xFF), (0x17, 0xFF)]);
    assert_eq!([0x39, 0x3A, 0x39, 0x3A, 0x39, 0x3A].map(|port| rig.read(port)), [0x22, 0x11, 0x22, 0x11, 0x44, 0x33]);
}

/// fullsnes: the low 8, 9 or 10 bits rotate left by 3, so bit 0 lands on bit 3 and the top one on bit 2.
#[test]
fn vram_addresses_are_remapped_and_stepped() {
    for (remap, top_bit) in [(1, 0x80u16), (2, 0x100), (3, 0x200)] {
        let [low, high] = (0x1001 | top_bit).to_le_bytes();
        assert_eq!(Rig::new(&[(0x15, remap << 2), (0x16, low), (0x17, high), (0x18, 7)]).word(0x100C), 7);
    }
    for (control, step) in [1, 32, 128, 128].into_iter().enumerate() {
        assert_eq!(Rig::new(&[(0x15, control as u8), (0x18, 1), (0x18, 2)]).word(step), 2);
    }
}

/// PGA Tour Golf, Mini Yonku Shining Scorpion and Kawasaki Caribbean Challenge.
#[test]
fn a_cgram_write_during_the_picture_lands_on_the_colour_being_shown() {
    let landing = |line, clock| {
        let mut rig = Rig::new(&[(0x05, 1), (0x2C, 1)]);
        // Colour 5 covers pixels 8 to 15 of the first rows.
        rig.tile(4, 1, |_, _| 5).poke(MAPS[0] + 1, &[1]);
        rig.start().at(line, clock).colour(0x40, 0x7FFF);
        (0..256).find(|&index| rig.palette(index) == 0x7FFF).unwrap()
    };
    assert_eq!([landing(3, 86), landing(3, 88), landing(3, 1094), landing(3, 1096)], [0x40, 0, 0, 0x40]);
    assert_eq!(landing(3, before_pixel(10)), 5);
    assert_eq!(landing(0, 500), 0x40);
}

#[test]
fn the_colour_changed_by_a_redirected_write_shows_at_once() {
    let mut rig = Rig::new(&[]);
    rig.start().at(1, before_pixel(100)).colour(0x40, 31).finish();
    assert_eq!(rig.across(99, 0), [0, 31]);
}

/// Uniracers writes in horizontal blank, when the unit has just fetched a sprite among 96 to 99: byte $218.
#[test]
fn an_oam_write_during_the_picture_goes_to_the_busy_sprites_high_bits() {
    let mut rig = Rig::new(&[]);
    rig.sprite(97, (0, 50), 0, 0, false).start().at(52, HBLANK).set(&[(0x04, 0xA5)]);
    assert_eq!(rig.ppu.state().oam()[0x218], 0xA5);
    // After 41 dots at 2 for each entry, evaluation is at sprite 20.
    rig.sprite(20, (0x77, 200), 0, 0, false).at(60, 160).set(&[(0x04, 0x0C)]);
    assert_eq!((rig.ppu.state().oam()[0x205], rig.read(0x38)), (0x0C, 0x77));
}

#[test]
fn oam_takes_words_in_the_low_table_and_bytes_in_the_mirrored_high_one() {
    let mut rig = Rig::new(&[(0x02, 1), (0x04, 7)]);
    assert_eq!(rig.ppu.state().oam()[2], 0);
    rig.set(&[(0x04, 8), (0x02, 0x11), (0x03, 1), (0x04, 9)]);
    let oam = rig.ppu.state().oam();
    assert_eq!([oam[2], oam[3], oam[0x202]], [7, 8, 9]);
}

/// Donkey Kong Country and Star Ocean. fullsnes confirms the exception for forced blank, and the late reload.
#[test]
fn the_oam_address_reloads_as_vertical_blank_starts_unless_blanked() {
    let byte_after = |display, unblank_line| {
        let mut rig = Rig::new(&[(0x02, 2), (0x04, 11), (0x04, 12), (0x00, display)]);
        rig.draw().at(unblank_line, 100).set(&[(0x00, 15)]).read(0x38)
    };
    assert_eq!([byte_after(15, 230), byte_after(0x80, 230), byte_after(0x80, 225)], [11, 0, 11]);
}

/// Captain America, Combatribes, Home Alone, Rock n' Roll Racing and Super 3D Noah's Ark.
#[test]
fn each_ppu_has_an_open_bus_of_its_own() {
    let mut rig = Rig::new(&[]);
    rig.set_word(0x1B, 0x5A).set_word(0x1C, 0x100).colour(9, 0x01A4).set(&[(0x21, 9)]);
    assert_eq!([rig.read(0x34), rig.read(0x3B)], [0x5A, 0xA4]);
    // PPU1 answers for $21x4-6 and $21x8-A. The other write-only registers, and $2137, leave the CPU's bus alone.
    assert_eq!(
        [0x04, 0x16, 0x2A, 0x00, 0x07, 0x33, 0x37].map(|port| rig.read(port)),
        [0x5A, 0x5A, 0x5A, 0x21, 0x21, 0x21, 0x21]
    );
    // Undriven: bit 7 of a colour, bit 5 of $213F and bit 4 of $213E.
    assert_eq!(rig.read(0x3B), 0x81);
    rig.set(&[(0x21, 9)]).read(0x3B);
    assert_eq!([rig.read(0x3F), rig.read(0x3E)], [0x23, 0x11]);
}

#[test]
fn the_counters_read_low_byte_first_until_the_status_is_read() {
    let mut rig = Rig::new(&[]);
    rig.ppu.latch_counters(0x134, 0x0E2);
    // A high byte has one bit. The rest is the byte read before.
    assert_eq!([0x3C, 0x3C, 0x3D, 0x3D, 0x3C].map(|port| rig.read(port)), [0x34, 0x35, 0xE2, 0xE2, 0x34]);
    assert_eq!([rig.read(0x3F) & 0x40, rig.read(0x3F) & 0x40, rig.read(0x3C)], [0x40, 0, 0x34]);
}

#[test]
fn the_status_gives_field_region_and_a_held_latch_pin() {
    let mut ppu = Ppu::new(Region::Pal, Fill::Ones);
    ppu.start_frame(true, false, &mut ());
    assert_eq!(ppu.read(Position::default(), 0x3F, 0, false, &mut ()), 0x80 | 0x40 | 0x10 | 3);
}

/// -300 x -2 = 600 = $000258, and -300 x 3 = -900 = $FFFC7C.
#[test]
fn the_multiplier_takes_a_and_the_high_byte_of_b_signed() {
    let mut rig = Rig::new(&[]);
    rig.set_word(0x1B, -300).set(&[(0x1C, 0xFE)]);
    assert_eq!([0x34, 0x35, 0x36].map(|port| rig.read(port)), [0x58, 0x02, 0]);
    rig.set(&[(0x1C, 3)]);
    assert_eq!([0x34, 0x35, 0x36].map(|port| rig.read(port)), [0x7C, 0xFC, 0xFF]);
}

#[test]
fn a_block_wraps_around_vram_and_is_refused_during_the_picture() {
    let mut rig = Rig::new(&[(0x16, 0xFF), (0x17, 0x7F)]);
    let ports = [0x18, 0x19, 0x18, 0x19];
    assert!(rig.ppu.write_block(Position { line: 230, clock: 0 }, ports, &[1, 2, 3, 4, 5], &mut ()));
    assert_eq!([rig.word(0x7FFF), rig.word(0), rig.word(1)], [0x0201, 0x0403, 5]);
    assert!(!rig.start().ppu.write_block(Position::default(), ports, &[9, 9], &mut ()));
}

#[test]
fn reset_blanks_the_screen_and_keeps_the_rest() {
    let mut rig = Rig::new(&[(0x05, 3), (0x18, 7)]);
    rig.ppu.reset(Position::default());
    let registers = rig.ppu.state().registers();
    assert_eq!((registers.forced_blank(), registers.mode(), rig.word(0)), (true, 3, 7));
}
