//! The PPU alone, with any accesses at any dots. Cutting its spans and narrowing its vectors must change nothing.

use supercycle::ppu::{Position, Ppu, Revision};
use supercycle::{Fill, Region};

use crate::input::{Input, noise, tiled};

const LINE: u32 = 1364;
const VBLANK: u16 = 225;

fn position(time: u32) -> Position {
    Position { line: (time / LINE) as u16, clock: (time % LINE) as u16 }
}

pub fn run(bytes: &[u8]) -> bool {
    let mut input = Input(bytes);
    let mut lazy = Ppu::new(Region::Ntsc, Fill::Zeros);
    lazy.set_revision(input.pick(&[Revision::Quiet, Revision::OneChip, Revision::ThreeChip]));
    let [options, first_line] = input.array();
    lazy.set_lenient_vram(options & 1 != 0);
    let pattern = input.take(251);
    lazy.edit_memories(|vram, oam, cgram| {
        vram.copy_from_slice(&tiled(pattern, 0x1_0000));
        oam.copy_from_slice(&vram[..544]);
        cgram.iter_mut().enumerate().for_each(|(index, byte)| *byte = vram[index] & [0xFF, 0x7F][index % 2]);
    });
    lazy.start_frame(options & 2 != 0, options & 4 != 0, &mut ());
    let mut cut = lazy.clone();
    cut.limit_vectors([0, 128, 256, 512][usize::from(options >> 6)]);
    // The screen is on for a few lines only, as the rest would take time and show nothing new.
    let mut now = u32::from(first_line.min(200)) * LINE;
    let end = now + 24 * LINE;
    while !input.is_empty() && now < end {
        let [wait, register, value] = input.array();
        let step = 6 + if wait & 1 == 0 { 0 } else { u32::from(wait & !1) << (wait >> 1 & 1) };
        cut.run_to(position(now + 4 + (step - 6) / 4 * 2), &mut ());
        now += step;
        let results = [&mut lazy, &mut cut].map(|ppu| match register {
            0xF0.. => Some(ppu.read(position(now), 0x30 | register & 15, 0, true, &mut ())),
            0xE0.. => {
                ppu.write_display(position(now), value & 15, register << 4 | value >> 4, &mut ());
                None
            }
            _ => {
                ppu.write(position(now), register % 0x38, value, &mut ());
                None
            }
        });
        assert_eq!(results[0], results[1]);
    }
    for ppu in [&mut lazy, &mut cut] {
        ppu.write(position(now.max(end - 4 * LINE) + 8), 0, 0x80, &mut ());
        ppu.start_vblank(VBLANK, &mut ());
    }
    assert_eq!(lazy.state(), cut.state());
    assert!(lazy.frame().rows().eq(cut.frame().rows()), "the pictures differ");
    lazy.state().validate().expect("a state that the PPU has reached");
    lazy.frame().pixels.iter().any(|&pixel| pixel != 0)
}

/// Noise, after writes that turn the screen and its layers on.
pub fn seeds() -> Vec<Vec<u8>> {
    (0..16)
        .map(|seed| [&noise(seed, 254)[..], &[0, 0, 15, 0, 0x2C, 0x1F, 0, 5, seed as u8], &noise(!seed, 600)].concat())
        .collect()
}
