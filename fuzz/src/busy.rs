//! Programs that keep a board's chip at work. Noise alone seldom starts one, or waits for it.

use crate::boards::{self, Board};
use crate::input::{Input, noise};
use crate::programs::{IRQ_HANDLER, Program};

/// Where the console's loop is stored, and where it runs, as a chip may take the ROM away.
const STORED: u16 = 0x9000;
const RESIDENT: u16 = 0x0400;
/// Where the chip's own program is.
const CHIP_CODE: u16 = 0xA000;

/// Starts the chip's program, if it has one.
fn start(program: &mut Program, board: Board) -> &mut Program {
    let [low, high] = CHIP_CODE.to_le_bytes();
    match board {
        _ if board == boards::SA1 => {
            program.store(0x2203, &[low, high, low, high, low, high]).store(0x2200, &[0, 0xA0])
        }
        _ if board == boards::SUPER_FX => program.store(0x303A, &[0x18]).store(0x301E, &[low, high]),
        _ if board == boards::CX4 => program.store(0x7F49, &[low, high, 0, 0, 0, 0, 0]),
        _ => program,
    }
}

/// A loop of accesses to the chip, with waits, polls, transfers and interrupts between them.
fn accesses(program: &mut Program, board: Board, seed: u64) {
    let (bytes, top) = (noise(seed, 2048), program.at);
    let mut input = Input(&bytes);
    let (busy_flag, mask) = if board == boards::CX4 { (0x7F5E, 0x40) } else { (0x3030, 0x20) };
    for _ in 0..100 {
        let place = board.address(&mut input);
        let address = &place.to_le_bytes()[..3];
        match input.byte() % 20 {
            0..10 => program.bytes(&[0xA9, input.byte(), 0x8F]).bytes(address),
            10..14 => program.bytes(&[0xAF]).bytes(address).bytes(&[0x85, input.byte()]),
            14 => program.bytes(&[0xA2, 40, 0xAF]).bytes(address).bytes(&[0x30, 3, 0xCA, 0xD0, 0xF7]),
            15 => program.bytes(&[input.pick(&[0x58, 0x78])]),
            16 => {
                let (control, port) = input.pick(&[(1, 0x18), (9, 0x18), (8, 0x80), (0, 0x80)]);
                program
                    .channel(0, control, port, place, input.byte().into())
                    .store(0x2181, &[0, 0, 1])
                    .store(0x420B, &[1])
            }
            17 if board == boards::CX4 || board == boards::SUPER_FX => {
                start(program, board).load(busy_flag).bytes(&[0x29, mask, 0xD0, 0xF9])
            }
            _ => program.bytes(&[0xA2, input.byte(), 0xCA, 0xD0, 0xFD]),
        };
    }
    // BRL, which works wherever the loop is.
    program.absolute(0x82, top.wrapping_sub(program.at + 3));
}

/// What a chip runs: for the SA-1 the same kind of loop, and for the others noise that ends in a halt.
pub fn chip_code(board: Board, seed: u64) -> Vec<u8> {
    if board != boards::SA1 {
        return [noise(seed, 16 << (seed % 5)), vec![0, 0xFC]].concat();
    }
    let mut program = Program::new();
    // It may write to all of its RAM.
    accesses(program.org(CHIP_CODE).store(0x2227, &[0x80]).store(0x222A, &[0xFF]), board, seed);
    program.image[usize::from(CHIP_CODE - 0x8000)..usize::from(program.at - 0x8000)].to_vec()
}

pub fn program(board: Board, seed: u64) -> Program {
    let mut program = Program::new();
    // Native mode, and MVN with 16-bit registers.
    program.bytes(&[0x18, 0xFB, 0xC2, 0x30]).absolute(0xA2, STORED).absolute(0xA0, RESIDENT).absolute(0xA9, 0xFFF);
    program.bytes(&[0x54, 0, 0, 0xE2, 0x30]).absolute(0x4C, if seed % 3 == 2 { STORED } else { RESIDENT });
    program.org(IRQ_HANDLER).bytes(&[0xE6, 0x10, 0x40]).org(CHIP_CODE).bytes(&chip_code(board, !seed));
    accesses(start(program.org(STORED), board), board, seed);
    program
}
