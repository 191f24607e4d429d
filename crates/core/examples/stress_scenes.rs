//! Writes cartridges that each load one part of the console as hard as they can, for `supercycle-test bench`.
//!
//! Usage: `cargo run -p supercycle --example stress_scenes FOLDER`

#[path = "../tests/common/program.rs"]
mod program;

use program::{NMI_HANDLER, Program, RTI, WAI};
use supercycle_plain::Rng;

const NOISE: u16 = 0xA000;
const TABLE: u16 = 0xE000;

/// Fills VRAM and the palette with noise, sets the registers of `scene` with all others clear, and turns the screen
/// on. Each NMI scrolls.
fn picture(scene: impl FnOnce(&mut Program) -> &mut Program) -> Program {
    let mut program = Program::new();
    let start = program.at;
    Rng(1).fill(&mut program.image[usize::from(NOISE) - 0x8000..][..0x3000]);
    program.org(NMI_HANDLER).bytes(&[0x08, 0xE2, 0x20, 0x48, 0xE6, 0x00, 0xA5, 0x00]);
    [0x210D, 0x210D, 0x2110, 0x2110].into_iter().for_each(|register| _ = program.absolute(0x8D, register));
    program.bytes(&[0x68, 0x28, RTI]).org(start).store(0x2100, &[0x80]);
    (0x2101..=0x2133).flat_map(|register| [register; 2]).for_each(|register| _ = program.absolute(0x9C, register));
    program.store(0x2115, &[0x80, 0, 0]).store(0x2121, &[0]).channel(0, 0, 0x22, NOISE.into(), 512).store(0x420B, &[1]);
    (0..8).for_each(|part| _ = program.channel(0, 1, 0x18, (NOISE + 0x200 * part).into(), 0x2000).store(0x420B, &[1]));
    scene(program.store(0x2107, &[0x00, 0x04, 0x08, 0x0C, 0x42, 0x06])).store(0x2100, &[15]).store(0x4200, &[0x80]);
    program
}

fn asleep(mut program: Program) -> Program {
    program.bytes(&[WAI, 0x80, 0xFD]);
    program
}

fn data<'a>(program: &'a mut Program, bytes: &[u8]) -> &'a mut Program {
    let here = program.at;
    program.org(TABLE).bytes(bytes).org(here)
}

/// An HDMA table that gives every line `unit` new bytes.
fn every_line(unit: usize) -> Vec<u8> {
    let mut rng = Rng(2);
    let mut half = || [vec![0x80 + 112], (0..112 * unit).map(|_| rng.byte()).collect()].concat();
    [half(), half(), vec![0]].concat()
}

/// 128 sprites of 32 by 32, which put 18 of them on each line.
fn sprites(program: &mut Program) -> &mut Program {
    let entries = (0..128_u8)
        .flat_map(|index| [index.wrapping_mul(37) % 224, index / 4 * 7, index.wrapping_mul(4), index & 0xFE]);
    data(program, &entries.chain([0xAA; 32]).collect::<Vec<_>>()).store(0x2101, &[0x60, 0, 0]);
    program.channel(0, 0, 0x04, TABLE.into(), 544).store(0x420B, &[1]).store(0x2105, &[1]).store(0x212C, &[0x17])
}

/// Scrolls, both windows and the fixed colour change on every line.
fn hdma(program: &mut Program) -> &mut Program {
    data(program, &every_line(2))
        .store(0x2105, &[1])
        .store(0x2123, &[0x82])
        .store(0x212C, &[0x07, 0, 0x03, 0, 0, 0x27]);
    for (channel, (mode, register)) in
        (0..).zip([(2, 0x0D), (2, 0x0E), (2, 0x0F), (2, 0x10), (2, 0x11), (1, 0x26), (1, 0x28), (2, 0x32)])
    {
        program.channel(channel, mode, register, TABLE.into(), 0);
    }
    program.wait_for_vblank(true).store(0x420C, &[0xFF])
}

/// A new matrix on every line.
fn mode_7(program: &mut Program) -> &mut Program {
    data(program, &every_line(4)).store(0x2105, &[7]).store(0x212C, &[1]);
    program
        .channel(0, 3, 0x1B, TABLE.into(), 0)
        .channel(1, 3, 0x1D, TABLE.into(), 0)
        .wait_for_vblank(true)
        .store(0x420C, &[3])
}

fn main() -> std::io::Result<()> {
    let folder = std::path::PathBuf::from(std::env::args_os().nth(1).expect("the folder to write to"));
    let plain = || picture(|program| program.store(0x2105, &[1]).store(0x212C, &[1]));

    let mut busy = plain();
    let top = busy.store(0x420D, &[1]).bytes(&[0xC2, 0x30]).at + 4;
    busy.absolute(0x5C, top)
        .bytes(&[0x80])
        .absolute(0xBD, NOISE)
        .bytes(&[0x65, 0x10, 0x85, 0x10, 0x0A, 0x90, 1, 0xC8, 0x48, 0x68]);
    busy.bytes(&[0xE8, 0x8A]).absolute(0x29, 0x1FFF).bytes(&[0xAA]).absolute(0x4C, top);

    // Sends blocks of 128 bytes to the boot ROM without end.
    let mut upload = plain();
    let await_echo =
        |program: &mut Program| _ = program.absolute(0x8D, 0x2140).absolute(0xCD, 0x2140).bytes(&[0xD0, 0xFB]);
    upload.load(0x2140).bytes(&[0xC9, 0xAA, 0xD0, 0xF9]);
    let block = upload.at;
    await_echo(upload.store(0x2141, &[1, 0x00, 0x02]).bytes(&[0xA9, 0xCC]));
    let byte = upload.bytes(&[0xA2, 0]).at;
    await_echo(upload.absolute(0xBD, NOISE).absolute(0x8D, 0x2141).bytes(&[0x8A]));
    upload.bytes(&[0xE8, 0xE0, 0x80, 0xF0, 3]).absolute(0x4C, byte).absolute(0x4C, block);

    // An S-DD1 unpacks 6 KiB of noise into VRAM in every vertical blank.
    let mut unpack = plain();
    let frame = unpack.at;
    unpack.wait_for_vblank(false).wait_for_vblank(true).store(0x2116, &[0, 0]).store(0x4800, &[1, 1]);
    unpack.channel(0, 0x09, 0x18, 0xD0_0000, 0x1800).store(0x420B, &[1]).absolute(0x4C, frame);
    unpack.org(0xFFD5).bytes(&[0x32, 0x43, 12, 0]).image.resize(4 << 20, 0);
    Rng(1).fill(&mut unpack.image[1 << 20..]);

    let hires = picture(|program| program.store(0x2105, &[5]).store(0x212C, &[1, 2, 0, 0, 0x02, 0x63]));
    let scenes = [
        ("sprites", asleep(picture(sprites))),
        ("hdma", asleep(picture(hdma))),
        ("mode-7", asleep(picture(mode_7))),
        ("hires-colour-math", asleep(hires)),
        ("busy-cpu", busy),
        ("apu-upload", upload),
        ("s-dd1", unpack),
    ];
    std::fs::create_dir_all(&folder)?;
    scenes.iter().try_for_each(|(name, program)| std::fs::write(folder.join(format!("{name}.sfc")), &program.image))
}
