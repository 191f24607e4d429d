//! Mode 7.

use supercycle_ppu::Mode7;

use crate::rig::*;

/// The identity transform over a map of tile 1, whose pixel at `x`, `y` is `1 + x + 8 y`. Tile 0 is all 200.
fn plain() -> Rig {
    let mut rig = Rig::new(&[(0x05, 7), (0x2C, 1)]);
    let pixel = |address: u16| if address < 64 { 200 } else { address % 64 + 1 };
    rig.poke(0, &(0..0x4000).map(|address| pixel(address) << 8 | 1).collect::<Vec<_>>());
    rig.set_word(0x1B, 256).set_word(0x1E, 256);
    rig
}

#[test]
fn the_matrix_and_flips_place_each_pixel() {
    assert_eq!(plain().draw().across(6, 0), [15, 16, 9]);
    assert_eq!(plain().set_word(0x1B, 128).set_word(0x1D, 256).draw().across(0, 0), [9, 17, 26]);
    // Flipped, the first pixel is at 255, 254.
    assert_eq!(plain().set(&[(0x1A, 3)]).draw().across(0, 0), [56, 55]);
}

/// Super Metroid and Tiny Toon Wacky Sports. An 11-bit sign extension would turn 1,025 into -1,023.
#[test]
fn scroll_minus_centre_keeps_10_bits_and_its_true_sign() {
    let start = |scroll: i16| {
        let scroll = [scroll.cast_unsigned() & 0x1FFF, 0];
        Mode7 { select: 0, matrix: [256, 0, 0, 256], centre: [0; 2], scroll }.walk(0).0[0] / 256
    };
    assert_eq!([1023, 1025, -1, -1025].map(start), [1023, 1, -1, -1]);
}

/// Dezaemon. fullsnes confirms it. Three products of 63 would otherwise add up to 189.
#[test]
fn each_product_loses_its_low_6_bits() {
    let mode7 = Mode7 { select: 0, matrix: [63, 63, 64, 64], centre: [0; 2], scroll: [1; 2] };
    assert_eq!(mode7.walk(1), ([0, 192], [63, 64]));
}

/// Lemmings and Firepower 2000.
#[test]
fn the_scroll_is_latched_at_the_first_pixel() {
    let mut rig = plain();
    rig.start().at(1, 86).set_word(0x0D, 2).at(2, 88).set_word(0x0D, 4).finish();
    assert_eq!(rig.down(128, 0), [11, 19, 29]);
}

/// Super Mario Kart.
#[test]
fn outside_the_map_lies_the_map_again_or_nothing_or_tile_0() {
    for (select, outside) in [(0x00, 16), (0x40, 16), (0x80, 0), (0xC0, 200)] {
        assert_eq!(plain().set(&[(0x1A, select)]).set_word(0x0D, -1).draw().across(0, 0), [outside, 9]);
    }
}

/// Contra III and F-1 Grand Prix. Pixel 200 is colour 72 with high priority.
#[test]
fn extbg_shows_without_bg1_and_never_in_direct_colour() {
    let mut rig = plain();
    rig.set(&[(0x1A, 0xC0), (0x30, 1), (0x2C, 2)]).set_word(0x0D, -1);
    assert_eq!(rig.draw().across(0, 0), [0, 0]);
    assert_eq!(rig.set(&[(0x33, 0x40)]).draw().across(0, 0), [72, 9]);
    assert_eq!(rig.set(&[(0x2C, 3)]).draw().across(0, 0), [72, bgr(4, 4, 0)]);
}

/// MechWarrior and Aerobiz. Pixel 9 is 00 001 001 and pixel 12 is 00 001 100.
#[test]
fn windows_and_direct_colour_apply() {
    let window = [(0x30, 1), (0x23, 2), (0x26, 1), (0x27, 2), (0x2E, 1)];
    assert_eq!(plain().set(&window).draw().across(0, 0), [bgr(4, 4, 0), 0, 0, bgr(16, 4, 0)]);
}

/// From anomie's register document.
#[test]
fn extbg_takes_its_vertical_mosaic_from_bg1s_bit() {
    for (mosaic, corner) in [(0x11, [[9, 10], [9, 10]]), (0x12, [[9, 9], [17, 17]])] {
        let mut rig = plain();
        rig.set(&[(0x33, 0x40), (0x2C, 2), (0x06, mosaic)]).draw();
        assert_eq!([rig.across(0, 0), rig.across(0, 1)], corner);
    }
}
