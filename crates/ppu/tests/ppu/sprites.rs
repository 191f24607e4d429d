//! Sprites. Palette `p` and pixel `c` show colour 128 + 16 p + c.

use crate::rig::*;

const RANGE_OVER: u8 = 0x40;
const TIME_OVER: u8 = 0x80;

/// Tiles 0 to 255 are solid, in pixel value 1.
fn solid_sprites(sizes: u8) -> Rig {
    let mut rig = Rig::new(&[(0x2C, 0x10), (0x01, sizes << 5)]);
    (0..256).for_each(|tile| _ = rig.tile(4, tile, |_, _| 1));
    rig
}

fn overflow(rig: &mut Rig) -> u8 {
    rig.draw().read(0x3E) & 0xC0
}

/// Super Mario World and The Addams Family.
#[test]
fn priority_rotation_picks_the_front_sprite_and_wraps() {
    let mut rig = solid_sprites(0);
    for (number, palette) in [(0, 0), (5, 1), (126, 2)] {
        rig.sprite(number, (10, 10), 0, palette << 1, false);
    }
    for (first, rotate, palette) in [(4, 0, 0), (4, 0x80, 1), (6, 0x80, 2), (127, 0x80, 0)] {
        assert_eq!(rig.set(&[(0x02, 2 * first), (0x03, rotate)]).draw().pixel(10, 10), 129 + 16 * palette);
    }
}

/// Donkey Kong Country. The line that is being evaluated keeps its first sprite; the next takes the new one.
#[test]
fn writing_the_oam_address_does_not_move_an_evaluation_under_way() {
    let mut rig = solid_sprites(0);
    rig.sprite(0, (10, 10), 0, 0, false).sprite(100, (10, 10), 0, 2, false);
    rig.start().at(12, 4).set(&[(0x02, 200), (0x03, 0x80)]).finish();
    assert_eq!(rig.down(10, 12), [129, 145]);
}

/// The limit is in fullsnes and anomie's register document. The flags ignore $212C.
#[test]
fn a_line_holds_32_sprites() {
    let mut rig = solid_sprites(0);
    (0..32).for_each(|number| _ = rig.sprite(number, (7 * number as i16, 10), 0, 0, false));
    assert_eq!(overflow(&mut rig), 0);
    assert_eq!(overflow(rig.sprite(40, (248, 10), 0, 0, false)), RANGE_OVER);
    assert_eq!(rig.pixel(250, 10), 0);
    // Entry 40 is tested on dot 81 of the line before.
    rig.set(&[(0x2C, 0)]).start();
    assert_eq!([rig.at(10, 4 * 80).read(0x3E) & 0xC0, rig.at(10, 4 * 81).read(0x3E) & 0xC0], [0, RANGE_OVER]);
}

/// Final Fantasy VI. Of 9 sprites of 4 tiles, the first is fetched last and keeps only 34 - 32 tiles.
#[test]
fn a_line_holds_34_tiles_and_drops_those_of_the_first_sprites() {
    let mut rig = solid_sprites(1);
    (1..9).for_each(|number| _ = rig.sprite(number, (100, 10), 0, 0, true));
    assert_eq!(overflow(rig.sprite(0, (0, 10), 0, 0, true)), TIME_OVER);
    assert_eq!(rig.across(15, 10), [129, 0]);
    // Tiles beyond either edge do not count.
    assert_eq!(overflow(rig.sprite(0, (-16, 10), 0, 0, true)), 0);
    assert_eq!(overflow(rig.sprite(0, (240, 10), 0, 0, true)), 0);
    assert_eq!(overflow(rig.sprite(0, (-255, 10), 0, 0, true)), 0);
    // Except at X = -256, where they are not seen either.
    assert_eq!(overflow(rig.sprite(0, (-256, 10), 0, 0, true)), TIME_OVER);
    assert_eq!(rig.pixel(0, 10), 0);
}

/// From fullsnes.
#[test]
fn the_overflow_flags_outlast_a_blanked_frame() {
    let mut rig = solid_sprites(0);
    (0..33).for_each(|number| _ = rig.sprite(number, (0, 10), 0, 0, false));
    assert_eq!(overflow(&mut rig), RANGE_OVER);
    assert_eq!(overflow(rig.sprite(0, (0, 100), 0, 0, false).set(&[(0x00, 0x80)])), RANGE_OVER);
    assert_eq!(overflow(rig.set(&[(0x00, 15)])), 0);
}

/// Mega lo Mania and Winter Olympics. Line 12 fetches row 12, from dot 272 (clock 1088) on.
#[test]
fn tiles_are_fetched_a_line_ahead_with_the_registers_of_that_moment() {
    for (clock, rows) in [(1080, [129, 0, 0]), (1100, [129, 129, 0])] {
        let mut rig = solid_sprites(0);
        rig.sprite(0, (10, 10), 0, 0, false).start().at(12, clock).set(&[(0x01, 1)]).finish();
        assert_eq!(rig.down(10, 11), rows);
    }
}

/// What Motive's HblankEmuTest shows on a console.
#[test]
fn forced_blank_during_the_fetch_loses_the_next_lines_sprites() {
    let mut rig = solid_sprites(0);
    rig.sprite(0, (10, 10), 0, 0, false).start().at(12, 1080).set(&[(0x00, 0x80)]);
    rig.at(12, 1340).set(&[(0x00, 15)]).finish();
    assert_eq!(rig.down(10, 11), [129, 0, 129]);
}

/// fullsnes: tile numbers wrap within their row of 16 and their table, and the second table follows a gap.
#[test]
fn large_sprites_wrap_their_tile_numbers_and_flip() {
    let mut rig = Rig::new(&[(0x2C, 0x10), (0x01, 8)]);
    for (tile, pixel) in [(0xFF, 1), (0xF0, 2), (0x0F, 3), (0x00, 4)] {
        rig.tile(4, 0x200 + tile, |x, y| if x + y == 0 { pixel } else { 0 });
    }
    rig.sprite(0, (3, 0), 0xFF, 1, true).sprite(1, (40, 0), 0xFF, 0xC1, true).draw();
    assert_eq!([(3, 0), (11, 0), (3, 8), (11, 8)].map(|(x, y)| rig.pixel(x, y)), [129, 130, 131, 132]);
    assert_eq!([(55, 15), (47, 15), (55, 7), (47, 7)].map(|(x, y)| rig.pixel(x, y)), [129, 130, 131, 132]);
}

/// anomie: a flip turns rows 01234567 of a 16 by 32 sprite into 32107654. That holds when it wraps from the bottom.
#[test]
fn a_tall_sprite_flips_each_square_in_place_even_when_it_wraps() {
    let mut rig = Rig::new(&[(0x2C, 0x10), (0x01, 6 << 5)]);
    (0..4).for_each(|row| _ = rig.tile(4, 16 * row + 2, |_, _| row + 1));
    rig.sprite(0, (50, 100), 2, 0x80, false).sprite(1, (80, 240), 2, 0x80, false).draw();
    assert_eq!([100, 108, 116, 124].map(|row| rig.pixel(50, row)), [130, 129, 132, 131]);
    assert_eq!([1, 8, 16].map(|row| rig.pixel(80, row)), [132, 131, 0]);
}

#[test]
fn sprite_interlace_shows_alternate_rows_in_each_field() {
    let mut rig = Rig::new(&[(0x2C, 0x10), (0x33, 2)]);
    rig.tile(4, 1, |_, y| y + 1).sprite(0, (0, 10), 1, 0, false);
    assert_eq!(rig.draw().down(0, 10), [129, 131, 133, 135, 0]);
    assert_eq!(rig.start_field(true).finish().down(0, 10), [130, 132, 134, 136, 0]);
}
