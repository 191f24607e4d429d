//! The whole console, on any board and with any program, against lock step.

use supercycle::{Buttons, Config, Console, Controllers, Device, Leniency, Output, Pointer, PointerButtons, Region};

use crate::boards::{self, Board};
use crate::input::{Input, counted, gather, noise};
use crate::programs::{IRQ_HANDLER, Program, generated};

fn controllers(input: &mut Input) -> Controllers {
    let (x, y) = (input.word() as i16, input.word() as i16);
    let pointer = Pointer { x, y, buttons: PointerButtons::from_bits_truncate(input.byte()) };
    Controllers {
        devices: [(); 2].map(|()| input.pick(&Device::ALL)),
        pads: [Buttons::from_bits_truncate(input.word()); _],
        pointers: [pointer; 2],
    }
}

/// Lock step is slow, so it takes over from a snapshot and runs one frame.
pub fn run(bytes: &[u8]) -> bool {
    let mut input = Input(bytes);
    let (board, [options, frames], controllers) = (input.pick(&boards::ALL), input.array(), controllers(&mut input));
    let (inner, mut bank) = (input.counted(), vec![0; 0x8000]);
    input.scatter(&mut bank);
    let (rom, option) = (board.rom(&bank, inner), |bit: u8| options >> bit & 1 != 0);
    let region = Some(if option(0) { Region::Pal } else { Region::Ntsc });
    let config = Config { region, leniency: Leniency { echo: option(1), vram: option(2) }, ..Config::default() };
    let mut console = Console::new(rom.clone(), config);
    console.set_controllers(controllers);
    console.set_output(Output::NONE);
    (0..frames % 6).for_each(|_| console.run_frame());
    if option(3) {
        console.reset();
    }
    let mut reference = Console::new(rom, Config { lockstep: true, ..config });
    reference.restore(&console.snapshot()).expect("a state that a console has reached");
    console.set_output(Output::ALL);
    console.run_frame();
    reference.run_frame();
    crate::programs::assert_same_state(&console, &reference, "lock step");
    assert!(console.samples() == reference.samples(), "the sound differs");
    assert!(console.frame().rows().eq(reference.frame().rows()), "the pictures differ");
    true
}

/// A loop of accesses to a board's chip, with waits, polls and interrupts between them.
fn busy_with(board: Board, seed: u64) -> Program {
    let (bytes, mut program) = (noise(seed, 2048), Program::new());
    let (mut input, top) = (Input(&bytes), program.at.max(0x8040));
    program.absolute(0x4C, top).org(IRQ_HANDLER).bytes(&[0xE6, 0x10, 0x40]).org(top);
    for _ in 0..120 {
        let address = &board.address(&mut input).to_le_bytes()[..3];
        match input.byte() % 16 {
            0..10 => program.bytes(&[0xA9, input.byte(), 0x8F]).bytes(address),
            10..13 => program.bytes(&[0xAF]).bytes(address).bytes(&[0x85, input.byte()]),
            13 => program.bytes(&[0xA2, 40, 0xAF]).bytes(address).bytes(&[0x30, 3, 0xCA, 0xD0, 0xF7]),
            14 => program.bytes(&[input.pick(&[0x58, 0x78])]),
            _ => program.bytes(&[0xA2, input.byte(), 0xCA, 0xD0, 0xFD]),
        };
    }
    program.absolute(0x4C, top);
    program
}

pub fn seeds() -> Vec<Vec<u8>> {
    let seed = |board: usize, frames: u8, number: u64, bank: &[u8]| {
        [&[board as u8, number as u8 & 7, frames][..], &noise(number, 9), &counted(&noise(number, 256)), &gather(bank)]
            .concat()
    };
    let plain = (0..16).map(|number| seed(0, 2 + number as u8 % 4, number, generated::cartridge(number).0.bytes()));
    let chips = (0..3 * boards::ALL.len()).map(|number| {
        let board = number % boards::ALL.len();
        seed(board, 0, number as u64, &busy_with(boards::ALL[board], number as u64).image)
    });
    plain.chain(chips).collect()
}
