//! Seeded programs that hit registers, DMA, HDMA, interrupts, the APU's ports and its echo RAM at random times.

use supercycle::{Config, Region, Rom};
use supercycle_plain::Rng;

use super::{CLI, DATA, IRQ_HANDLER, NMI_HANDLER, Program, RTI, WAI};

/// Bumped by both handlers, for loops to wait on.
const TICKS: u8 = 0x10;

/// An SPC700 program for $0200. It turns on an echo buffer of 2 KiB at $1000, and then for ever copies ports 1 and 2
/// to a DSP register, reads and writes the buffer at port 3's offset, and answers with what it read and timer 0.
#[rustfmt::skip]
const DRIVER: [u8; 56] = [
    0x8F, 0x6D, 0xF2, 0x8F, 0x10, 0xF3, 0x8F, 0x7D, 0xF2, 0x8F, 0x01, 0xF3, 0x8F, 0x6C, 0xF2, 0x8F, 0x00, 0xF3,
    0x8F, 0x03, 0xFA, 0x8F, 0x01, 0xF1,
    0xE4, 0xF5, 0x28, 0x5F, 0xC4, 0xF2, 0xFA, 0xF6, 0xF3, 0xF8, 0xF7, 0xF5, 0x00, 0x10, 0xC4, 0xF4, 0xBC,
    0xD5, 0x01, 0x10, 0xE4, 0xFD, 0xF0, 0xFC, 0xAB, 0x00, 0xFA, 0x00, 0xF5, 0x00, 0x2F, 0xE0,
];

fn access(program: &mut Program, rng: &mut Rng) {
    let value = rng.byte();
    match rng.below(12) {
        0 => program.store(0x2100, &[value & 0x0F | rng.pick(&[0, 0, 0, 0x80])]),
        1..=3 => program.store(0x2101 + rng.below(0x33) as u16, &[value]),
        4 => program.store(0x2140 + rng.below(4) as u16, &[value]),
        5 => program.store(rng.pick(&[0x4016, 0x4201, 0x4202, 0x4203, 0x4204, 0x4206, 0x420D]), &[value]),
        6 => program.store(0x4207, &(rng.below(345) as u16).to_le_bytes()),
        7 => program.store(0x4209, &(rng.pick(&[0, 1, 100, 224, 225, 240, 261, 311, u16::from(value)])).to_le_bytes()),
        8 => program.store(0x4200, &[value | 0x80]),
        _ => {
            let (base, count) =
                rng.pick(&[(0x2134, 12), (0x2140, 4), (0x4016, 2), (0x4210, 16), (0x4300, 128), (0x5000, 1)]);
            program.load(base + rng.below(count) as u16).absolute(0x8D, 0x200 + u16::from(value))
        }
    };
}

fn transfer(program: &mut Program, rng: &mut Rng) {
    let channel = rng.below(8) as u16;
    let any = rng.below(0x34) as u8;
    let target = rng.pick(&[0x04, 0x18, 0x18, 0x22, 0x40, 0x80, any, any]);
    let source = rng.pick(&[u32::from(DATA), 0x7F_1F00, 0x70_0000]) + rng.below(0x1000);
    let count = rng.pick(&[1, 9, 9, 544, 544, 3000, 3000, 40_000]);
    // Reads go to the second half of work RAM, away from the stack.
    let (control, source) =
        if rng.below(8) == 0 { (rng.byte() | 0x80, 0x7F_0000) } else { (rng.byte() & 0x5F, source) };
    program.store(0x2181, &[0, 0, 1]).channel(channel, control, target, source, count);
    match rng.below(4) {
        0 => program.store(0x420C, &[rng.pick(&[0, 1 << channel, 1 << channel])]),
        // A 16-bit store starts the DMA a cycle sooner.
        1 => program.bytes(&[0xC2, 0x20]).absolute(0xA9, 1 << channel).absolute(0x8D, 0x420B).bytes(&[0xE2, 0x20]),
        _ => program.store(0x420B, &[1 << channel]),
    };
}

fn pause(program: &mut Program, rng: &mut Rng) {
    match rng.below(24) {
        0 => program.bytes(&[WAI]),
        1 => program.bytes(&[0xA5, TICKS, 0xC5, TICKS, 0xF0, 0xFC]),
        2 => program.wait_for_vblank(rng.below(2) == 0),
        3..=6 => program.absolute(0x2C, 0x4212).bytes(&[rng.pick(&[0x50, 0x70]), 0xFB]),
        7 | 8 => program.load(0x4212).bytes(&[0x4A, 0xB0, 0xFA]),
        9..=11 => program.load(0x2141).absolute(0xCD, 0x2141).bytes(&[0xF0, 0xFB]),
        12..=14 => program.bytes(&[rng.pick(&[CLI, 0x78])]),
        15..=19 => program.bytes(&[0xA2, rng.byte(), 0xCA, 0xD0, 0xFD]),
        _ => program.nops(rng.below(20) as usize),
    };
}

pub fn cartridge(seed: u64) -> (Rom, Config) {
    let mut rng = Rng(seed);
    let mut program = Program::new();
    let start = program.at;
    rng.fill(&mut program.image[usize::from(DATA) - 0x8000..][..0x1F00]);
    for (handler, flag) in [(NMI_HANDLER, 0x4210), (IRQ_HANDLER, 0x4211)] {
        program.org(handler).bytes(&[0x08, 0xE2, 0x20, 0x48, 0xE6, TICKS]).load(flag);
        (0..rng.below(4)).for_each(|_| access(&mut program, &mut rng));
        program.bytes(&[0x68, 0x28, RTI]);
    }
    program.org(start).upload(&DRIVER);
    let fast = program.at + 4;
    program.absolute(0x5C, fast).bytes(&[0x80]).store(0x4200, &[0x81]).store(0x212C, &[0x1F, 0x1F]);
    for _ in 0..150 {
        rng.pick(&[access, access, access, access, access, pause, pause, pause, transfer])(&mut program, &mut rng);
    }
    program.absolute(0x4C, fast);
    let region = Some(rng.pick(&[Region::Ntsc, Region::Ntsc, Region::Pal]));
    (program.rom(), Config { region, seed, ..Config::default() })
}
