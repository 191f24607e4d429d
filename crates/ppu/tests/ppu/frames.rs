//! The size of the picture, interlace and the observer.

use supercycle_ppu::{Mode7, Observer, Source, Span};

use crate::rig::*;

/// Chrono Trigger, as a battle starts.
#[test]
fn a_passing_overscan_or_interlace_does_not_resize_the_picture() {
    let mut rig = Rig::new(&[]);
    rig.start().at(100, 0).set(&[(0x33, 5)]).at(120, 0).set(&[(0x33, 0)]).finish();
    assert_eq!(rig.size(), (256, 224));
    assert_eq!(rig.set(&[(0x33, 4)]).draw().size(), (256, 239));
    assert_eq!(rig.set(&[(0x33, 13)]).draw().size(), (512, 478));
}

#[test]
fn overscan_that_ends_early_leaves_black_rows() {
    let mut rig = Rig::new(&[(0x33, 4)]);
    rig.colour(0, 9).draw().start().at(230, 0).set(&[(0x33, 0)]).finish();
    assert_eq!(rig.down(0, 229), [9, 0]);
}

#[test]
fn fields_are_woven_and_a_lone_field_is_doubled() {
    let mut rig = Rig::new(&[(0x33, 9)]);
    assert_eq!(rig.colour(0, 1).start_field(false).finish().down(0, 444), [1, 1, 1, 1]);
    assert_eq!(rig.colour(0, 2).start_field(true).finish().down(511, 444), [1, 2, 1, 2]);
    rig.set(&[(0x33, 1)]).colour(0, 3).start_field(false).finish();
    assert_eq!((rig.size(), rig.down(255, 0)), ((256, 448), [3, 2, 3, 2]));
}

#[test]
fn an_undrawn_frame_leaves_the_last_picture() {
    let mut rig = Rig::new(&[]);
    rig.colour(0, 5).draw().ppu.set_drawing(false);
    assert_eq!(rig.colour(0, 6).set(&[(0x33, 4)]).draw().pixel(0, 0), 5);
    assert_eq!(rig.size(), (256, 224));
}

/// Records pixels 0, 10 and 20 of line 1.
#[derive(Default)]
struct Probe {
    main: Vec<(Source, u8)>,
    sub: Vec<(Source, u8)>,
    matrices: Vec<(u16, i16)>,
}

impl Observer for Probe {
    const WATCHES_PIXELS: bool = true;

    fn span(&mut self, span: &Span<'_>) {
        if span.line() == 1 && !span.state().registers().forced_blank() {
            self.main.extend([0, 10, 20].into_iter().filter_map(|x| span.main(x)));
            self.sub.extend(span.sub(0));
        }
    }

    fn mode7_line(&mut self, line: u16, registers: &Mode7) {
        self.matrices.push((line, registers.matrix[0]));
    }
}

fn probe(rig: &mut Rig) -> Probe {
    let mut probe = Probe::default();
    rig.start().ppu.start_vblank(225, &mut probe);
    probe
}

#[test]
fn an_observer_learns_the_tile_behind_each_pixel() {
    let mut rig = Rig::new(&[(0x05, 1), (0x2C, 0x12)]);
    rig.tile(4, 2, |_, _| 3).poke(MAPS[1] + 1, &[0x0402]).sprite(7, (17, 0), 2, 0x30, false);
    let seen = probe(&mut rig);
    let background = Source::Background { layer: 1, entry: 0x0402, row_address: 2 * 16 + 1, offset: 2 };
    let sprite = Source::Sprite { number: 7, attributes: 0x30, row_address: 2 * 16, offset: 3 };
    assert_eq!((seen.main, seen.sub), (vec![(Source::Backdrop, 0), (background, 19), (sprite, 131)], vec![]));
}

#[test]
fn an_observer_learns_each_lines_mode_7_matrix() {
    let mut rig = Rig::new(&[(0x05, 7), (0x2C, 1)]);
    rig.poke(2, &[9]).poke(9 * 64 + 4, &[0x2100]).set_word(0x1B, 512);
    let seen = probe(&mut rig);
    assert_eq!(seen.main[1], (Source::Mode7 { layer: 0, tile: 9, position: [20, 0] }, 0x21));
    assert_eq!(seen.matrices, (1..225).map(|line| (line, 512)).collect::<Vec<_>>());
}
