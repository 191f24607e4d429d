//! Windows, colour math, direct colour and brightness.

use supercycle_ppu::{Position, Revision};

use crate::rig::*;

/// Solid BG1 of colour `main` on the main screen, and solid BG2 of colour `sub` on the sub screen.
fn two_screens(main: u16, sub: u16) -> Rig {
    let mut rig = Rig::new(&[(0x2C, 1), (0x2D, 2), (0x30, 2)]);
    rig.tile(2, 0, |_, _| 1).colour(1, main).colour(33, sub);
    rig
}

#[test]
fn each_channel_is_added_or_subtracted_then_halved_then_clamped() {
    for (control, result) in
        [(0x01, bgr(31, 14, 13)), (0x41, bgr(25, 7, 6)), (0x81, bgr(10, 0, 7)), (0xC1, bgr(5, 0, 3))]
    {
        assert_eq!(two_screens(bgr(30, 5, 10), bgr(20, 9, 3)).set(&[(0x31, control)]).draw().pixel(9, 9), result);
    }
}

#[test]
fn the_fixed_colour_is_halved_only_when_chosen_outright() {
    let mut rig = two_screens(bgr(10, 10, 10), 0);
    rig.set(&[(0x2D, 0), (0x31, 0x41), (0x32, 0xE2), (0x32, 0x48)]);
    assert_eq!(rig.draw().pixel(0, 0), bgr(12, 18, 12));
    assert_eq!(rig.set(&[(0x30, 0)]).draw().pixel(0, 0), bgr(6, 9, 6));
}

#[test]
fn only_sprite_palettes_4_to_7_take_part_in_math() {
    let mut rig = Rig::new(&[(0x2C, 0x10), (0x31, 0x10), (0x32, 0x81)]);
    rig.tile(4, 1, |_, _| 1).sprite(0, (0, 0), 1, 3 << 1, false).sprite(1, (8, 0), 1, 4 << 1, false);
    assert_eq!(rig.draw().across(7, 0), [177, 193 + bgr(0, 0, 1)]);
}

/// Window 1 covers pixels 1 and 2, and window 2 pixels 2 and 3.
#[test]
fn two_windows_combine_in_four_ways() {
    let shown = |select, logic| {
        let windows = [(0x23, select), (0x2A, logic), (0x2E, 1), (0x26, 1), (0x27, 2), (0x28, 2), (0x29, 3)];
        two_screens(1, 0).set(&windows).draw().across(0, 0)
    };
    assert_eq!([0, 1, 2, 3].map(|logic| shown(10, logic)), [[1, 0, 0, 0], [1, 1, 0, 1], [1, 0, 1, 0], [0, 1, 0, 1]]);
    assert_eq!([shown(3, 0), shown(8, 0), shown(5, 0)], [[0, 1, 1, 0], [1, 1, 0, 0], [1, 1, 1, 1]]);
}

/// Krusty's Super Fun House.
#[test]
fn the_colour_window_clips_even_with_math_off() {
    let mut rig = two_screens(20, 6);
    rig.set(&[(0x25, 0x20), (0x26, 1), (0x27, 254), (0x30, 0x42)]);
    assert_eq!([rig.draw().across(0, 0), rig.across(254, 0)], [[0, 20], [20, 0]]);
    // A clipped pixel still takes math, but is not halved.
    assert_eq!(rig.set(&[(0x31, 0x41)]).draw().across(0, 0), [6, 13]);
    assert_eq!(rig.set(&[(0x30, 0x12)]).draw().across(0, 0), [20, 13]);
}

/// Jurassic Park, Marvelous and Crayon Shin-chan. This is anomie's example: cyan minus magenta gives green and red.
#[test]
fn hires_mixes_each_sub_pixel_with_the_main_pixel_before_it_but_not_the_first() {
    let (cyan, magenta, green, red) = (bgr(0, 31, 31), bgr(31, 0, 31), bgr(0, 31, 0), bgr(31, 0, 0));
    let mut rig = two_screens(cyan, magenta);
    rig.set(&[(0x31, 0x81), (0x33, 8)]).draw();
    assert_eq!([rig.across(0, 0), rig.across(62, 0)], [[magenta, green, red, green], [red, green, red, green]]);
    // Turned on in mid-line, it takes over the last low-res pixel.
    rig.set(&[(0x33, 0)]).start().at(1, before_pixel(50)).set(&[(0x33, 8)]).finish();
    assert_eq!(rig.across(98, 0), [green, green, red, green]);
}

/// fullsnes: pixel BBGGGRRR with palette bgr gives BBb00, GGGg0 and RRRr0.
#[test]
fn direct_colour_takes_its_low_bits_from_the_palette_number() {
    let mut rig = Rig::new(&[(0x05, 3), (0x2C, 1), (0x30, 1)]);
    rig.tile(8, 1, |_, _| 0b1001_1101).poke(MAPS[0], &[1 | 5 << 10, 1 | 2 << 10]).draw();
    assert_eq!(rig.across(7, 0), [bgr(0b10110, 0b01100, 0b10100), bgr(0b10100, 0b01110, 0b10000)]);
}

#[test]
fn brightness_scales_by_fifteenths_rounding_down() {
    for brightness in 0..16 {
        let mut rig = Rig::new(&[(0x00, brightness as u8)]);
        rig.start();
        (0..32).for_each(|level| _ = rig.at(level, HBLANK).colour(0, bgr(level, level, 31 - level)));
        let dim = |level: u16| level * brightness / 15;
        let expected = std::array::from_fn(|row| bgr(dim(row as u16), dim(row as u16), dim(31 - row as u16)));
        assert_eq!(rig.finish().down::<32>(0, 0), expected);
    }
}

#[test]
fn white_is_all_ones() {
    assert_eq!(Rig::new(&[]).colour(0, 0x7FFF).draw().ppu.frame().pixels[0], 0xFFFF);
}

/// undisbeliever's consoles: a stale $21 dims a dot on both kinds, and a stale bit 7 blanks it only on three chips.
#[test]
fn a_write_to_2100_takes_the_stale_bus_for_a_dot_on_real_revisions() {
    let pixels = |revision, stale| {
        let mut rig = Rig::new(&[]);
        rig.colour(0, 30).start().ppu.set_revision(revision);
        rig.ppu.write_display(Position { line: 1, clock: before_pixel(10) }, 0x0F, stale, &mut ());
        rig.finish().across(9, 0)
    };
    let revisions = [Revision::default(), Revision::OneChip, Revision::ThreeChip];
    assert_eq!(revisions.map(|revision| pixels(revision, 0x21)), [[30, 30, 30], [30, 2, 30], [30, 2, 30]]);
    assert_eq!(revisions.map(|revision| pixels(revision, 0x8F)), [[30, 30, 30], [30, 30, 30], [30, 0, 30]]);
}
