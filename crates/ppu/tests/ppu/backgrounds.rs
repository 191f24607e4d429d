//! Modes 0 to 6. With no scroll, picture row 0 shows line 1 of a background.

use supercycle_plain::Rng;

use crate::rig::*;

/// BG1 in Mode 1, in which pixel `x` of every tile has colour `x + 1`.
fn stripes() -> Rig {
    let mut rig = Rig::new(&[(0x05, 1), (0x2C, 1)]);
    rig.tile(4, 1, |x, _| x + 1).fill_map(0, 1);
    rig
}

/// BG1 in Mode 1, in which line `y` has colour `y % 8 + 1`.
fn bands() -> Rig {
    let mut rig = stripes();
    rig.tile(4, 1, |_, y| y + 1);
    rig
}

/// The look-up of anomie's register document, one pixel at a time, against every layout of noise.
#[test]
fn every_layout_shows_the_pixel_that_the_documents_name() {
    let mut rng = Rng(5);
    let layers = [(0, 0, 2), (0, 3, 2), (1, 1, 4), (1, 2, 2), (3, 0, 8), (3, 1, 4), (5, 0, 4), (5, 1, 2)];
    for round in 0..64 {
        let (mode, layer, depth): (u8, u8, usize) = layers[round % 8];
        let (large, size, hires) = (round / 8 % 2 == 1, round / 16, mode == 5);
        let (map, base) = (rng.below(64) as usize, rng.below(16) as usize);
        let (scroll_x, scroll_y) = (rng.below(1024) as usize, rng.below(1024) as usize);
        let mut rig =
            Rig::new(&[(0x05, mode | u8::from(large) << (4 + layer)), (0x2C, 1 << layer), (0x2D, 1 << layer)]);
        rig.set(&[(0x07 + layer, (map << 2 | size) as u8), (0x0B + layer / 2, base as u8 * 0x11)]);
        rig.set_word(0x0D + 2 * layer, scroll_x as i32).set_word(0x0E + 2 * layer, scroll_y as i32);
        rig.ppu.edit_memories(|vram, _, _| rng.fill(vram));
        rig.draw();
        let word = |address: usize| usize::from(rig.word(address % 0x8000));
        let (width, height) = (if large || hires { 16 } else { 8 }, if large { 16 } else { 8 });
        for (row, pixel) in (0..224).step_by(13).flat_map(|row| (0..256 << u8::from(hires)).map(move |x| (row, x))) {
            let (x, y) = (pixel + (scroll_x << u8::from(hires)), row + 1 + scroll_y);
            let (column, line) = (x / width % 64, y / height % 64);
            let screen = [0, column / 32, line / 32, column / 32 + line / 32 * 2][size];
            let entry = word((map + screen) * 1024 + line % 32 * 32 + column % 32);
            let x = if entry & 0x4000 == 0 { x % width } else { width - 1 - x % width };
            let y = if entry & 0x8000 == 0 { y % height } else { height - 1 - y % height };
            let address = base * 0x1000 + (entry + x / 8 + y / 8 * 16) % 1024 * 4 * depth + y % 8;
            let bit = |plane: usize| word(address + plane / 2 * 8) >> (plane % 2 * 8 + 7 - x % 8) & 1;
            let value: usize = (0..depth).map(|plane| bit(plane) << plane).sum();
            let palette = ((entry >> 10 & 7) << depth) % 256 + if mode == 0 { 32 * usize::from(layer) } else { 0 };
            assert_eq!(
                usize::from(rig.pixel(pixel, row)),
                if value == 0 { 0 } else { palette + value },
                "round {round}"
            );
        }
    }
}

/// The tables of anomie's register document, front first: a sprite priority, or a background and its priority.
#[test]
fn layers_stack_in_the_documented_order() {
    let two_layers = "S3 1H S2 2H S1 1L S0 2L";
    for (mode, order) in [
        (0, "S3 1H 2H S2 1L 2L S1 3H 4H S0 3L 4L"),
        (1, "S3 1H 2H S2 1L 2L S1 3H S0 3L"),
        (9, "3H S3 1H 2H S2 1L 2L S1 S0 3L"),
        (2, two_layers),
        (3, two_layers),
        (4, two_layers),
    ] {
        let order: Vec<_> = order.split(' ').map(str::as_bytes).collect();
        let colour_of = |names: &[&[u8]]| {
            let mut rig = Rig::new(&[(0x05, mode)]);
            // The first plane of tile 0 is solid at any depth.
            rig.poke(0, &[0xFF; 8]);
            let mut layers = 0;
            for name in names {
                if name[0] == b'S' {
                    rig.sprite(0, (0, 0), 0, (name[1] - b'0') << 4, false);
                    layers |= 0x10;
                } else {
                    let layer = name[0] - b'1';
                    rig.fill_map(layer.into(), u16::from(layer) << 10 | if name[1] == b'H' { IN_FRONT } else { 0 });
                    layers |= 1 << layer;
                }
            }
            rig.set(&[(0x2C, layers)]).draw().pixel(0, 0)
        };
        for (index, front) in order.iter().enumerate() {
            for back in order[index..].iter().filter(|back| back[0] != front[0]) {
                assert_ne!(colour_of(&[front]), colour_of(&[back]));
                assert_eq!(colour_of(&[front, back]), colour_of(&[front]), "mode {mode}, place {index}");
            }
        }
    }
}

/// Yoshi's Island's intro text.
#[test]
fn in_mode_0_each_background_has_32_colours_of_its_own() {
    let mut rig = Rig::new(&[]);
    rig.tile(2, 0, |_, _| 1);
    assert_eq!([1, 2, 4, 8].map(|layer| rig.set(&[(0x2C, layer)]).draw().pixel(0, 0)), [1, 33, 65, 97]);
}

/// Air Strike Patrol. A write before pixel 100 comes at dot 121, when the map entries of columns 0 to 14 are read: BG1's
/// come on dots 8, 16 and so on.
#[test]
fn a_scroll_write_in_mid_line_shows_later_than_a_brightness_write() {
    let mut rig = bands();
    rig.start().at(1, before_pixel(100)).set_word(0x0E, 2).finish();
    assert_eq!(rig.across(119, 0), [2, 4]);
    rig.start().at(1, before_pixel(100)).set(&[(0x00, 0)]).finish();
    assert_eq!(rig.across(99, 0), [4, 0]);
}

/// NHL '94, Battle Clash and Final Fantasy VI write late in horizontal blank, which then spills into the line.
#[test]
fn a_write_before_clock_88_counts_for_the_whole_line() {
    let mut rig = stripes();
    rig.set(&[(0x2C, 0)]).start().at(1, 86).set(&[(0x2C, 1)]).at(2, 88).set(&[(0x2C, 0)]).finish();
    assert_eq!([rig.across(0, 0), rig.across(0, 1)], [[1, 2], [1, 0]]);
}

/// 93143's hvdma_max ends forced blank at clock 24, the latest that a console shows whole.
#[test]
fn the_first_column_is_fetched_from_dot_6() {
    let left_edge = |clock| {
        let mut rig = stripes();
        rig.set(&[(0x00, 0x80)]).start().at(1, clock).set(&[(0x00, 15)]).finish().across(7, 0)
    };
    assert_eq!([left_edge(24), left_edge(32)], [[8, 1], [0, 1]]);
}

/// The two latches of a horizontal scroll: bits 3 to 7 from any scroll write, bits 0 to 2 from a horizontal one.
#[test]
fn scroll_registers_share_their_latches() {
    let rig = Rig::new(&[(0x0F, 0x05), (0x12, 0x1A), (0x0D, 0x01)]);
    assert_eq!(rig.ppu.state().registers().backgrounds[0].scroll[0], 0x11D);
}

/// Axelay and Chrono Trigger. anomie confirms that the first column takes no offset.
#[test]
fn offset_per_tile_skips_the_first_column_and_keeps_the_fine_scroll() {
    let mut rig = stripes();
    // Column 9 of the map is flipped. Column 1 of the screen reaches it by an offset of 8 columns; the 5 is ignored.
    rig.poke(MAPS[0] + 9, &[1 | FLIP_X]).poke(MAPS[0] + 8, &[0]).poke(MAPS[2], &[0x2000 | (64 + 5)]);
    rig.set(&[(0x05, 2)]).set_word(0x0D, 2).draw();
    assert_eq!(rig.across(4, 0), [7, 8, 8, 7, 6, 5, 4, 3, 2, 1, 1, 2]);
}

/// Super Famista 5 and Batman & Robin. With BG3 scrolled to its last row, the vertical offsets come from its first.
#[test]
fn vertical_offsets_lie_8_lines_down_and_wrap_with_the_map() {
    let mut rig = bands();
    rig.poke(MAPS[2], &[0x2000 | 3, 0x4000 | 3]).set(&[(0x05, 2)]).set_word(0x12, 248).draw();
    assert_eq!([0, 8, 16].map(|x| rig.pixel(x, 0)), [2, 5, 2]);
}

#[test]
fn mode_4_has_one_offset_that_goes_either_way() {
    let mut rig = Rig::new(&[(0x05, 4), (0x2C, 1)]);
    rig.tile(8, 1, |_, y| 200 + y).fill_map(0, 1).poke(MAPS[0] + 4, &[1 | FLIP_Y]);
    rig.poke(MAPS[2], &[0xA000 | 3, 0x2000 | 16]).draw();
    assert_eq!([0, 8, 16, 24].map(|x| rig.pixel(x, 0)), [201, 204, 206, 201]);
}

/// Beavis and Butt-Head and Jurassic Park 2.
#[test]
fn mosaic_blocks_start_at_the_top_left_on_both_screens() {
    assert_eq!(stripes().set(&[(0x06, 0x21)]).draw().across(60, 0), [5, 5, 5, 8, 8, 8, 3]);
    assert_eq!(bands().set(&[(0x06, 0x21)]).draw().down(0, 0), [2, 2, 2, 5, 5, 5, 8]);
    let on_sub_screen = [(0x06, 0x21), (0x2C, 0), (0x2D, 1), (0x30, 2), (0x31, 0x20)];
    assert_eq!(bands().set(&on_sub_screen).draw().down(0, 0), [2, 2, 2, 5]);
}

#[test]
fn mosaic_blocks_of_every_size_tile_the_whole_line() {
    for size in 1..=16 {
        let row: [u16; 256] = stripes().set(&[(0x06, ((size - 1) << 4 | 1) as u8)]).draw().across(0, 0);
        assert_eq!(row, std::array::from_fn(|x| (x / size * size % 8 + 1) as u16));
    }
}

/// Final Fantasy VI and Yoshi's Safari.
#[test]
fn the_mosaic_restarts_only_when_it_goes_from_no_layer_to_some() {
    let rows_after =
        |before, after| bands().set(&[(0x06, before)]).start().at(2, HBLANK).set(&[(0x06, after)]).finish().down(0, 2);
    assert_eq!(rows_after(0x30, 0x31), [4, 4, 4, 4, 8]);
    assert_eq!(rows_after(0x32, 0x31), [2, 2, 6, 6, 6]);
    // fullsnes: a new size waits until the block is finished.
    assert_eq!(rows_after(0x31, 0x11), [2, 2, 6, 6, 8]);
}

/// From anomie's register document.
#[test]
fn in_mode_5_a_mosaic_of_size_1_doubles_the_even_half_pixels() {
    let mut rig = stripes();
    assert_eq!(rig.set(&[(0x05, 5), (0x2D, 1)]).draw().across(2, 0), [3, 4, 5, 6]);
    assert_eq!(rig.set(&[(0x06, 1)]).draw().across(2, 0), [3, 3, 5, 5]);
}

/// Septentrion.
#[test]
fn mode_5_with_interlace_can_start_in_mid_frame() {
    let mut rig = bands();
    rig.set(&[(0x2D, 1)]).start().at(7, HBLANK).set(&[(0x05, 5), (0x33, 1)]).finish();
    // Lines 6 and 7 are plain. Lines 8 and 9 show lines 16 and 18 of the background.
    assert_eq!((rig.size(), rig.down(1, 5)), ((512, 224), [7, 8, 1, 3]));
}
