//! The whole console, on any board and with any program, against lock step.

use supercycle::{
    Buttons, Cheat, Config, Console, Controllers, Device, Leniency, Output, Pointer, PointerButtons, Region,
};

use crate::input::{Input, counted, gather, noise};
use crate::programs::generated;
use crate::{boards, busy};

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
    let cheat = [Cheat { address: Input(inner).long() & 0xBFFF, value: frames, compare: option(5).then_some(0) }];
    let cheats = &cheat[..option(4).into()];
    console.set_cheats(cheats);
    console.set_controllers(controllers);
    console.set_output(Output::NONE);
    (0..frames % 6).for_each(|_| console.run_frame());
    if option(3) {
        console.reset();
    }
    let mut reference = Console::new(rom, Config { lockstep: true, ..config });
    reference.restore(&console.snapshot()).expect("a state that a console has reached");
    reference.set_cheats(cheats);
    console.set_output(Output::ALL);
    console.run_frame();
    reference.run_frame();
    crate::programs::assert_same_state(&console, &reference, "lock step");
    assert!(console.samples() == reference.samples(), "the sound differs");
    assert!(console.frame().rows().eq(reference.frame().rows()), "the pictures differ");
    true
}

pub fn seeds() -> Vec<Vec<u8>> {
    let seed = |board: usize, frames: u8, number: u64, bank: &[u8]| {
        [&[board as u8, number as u8 & 7, frames][..], &noise(number, 9), &counted(&noise(number, 256)), &gather(bank)]
            .concat()
    };
    let plain = (0..16).map(|number| seed(0, 2 + number as u8 % 4, number, generated::cartridge(number).0.bytes()));
    let chips = (0..6 * boards::ALL.len()).map(|number| {
        let board = number % boards::ALL.len();
        seed(board, 0, number as u64, &busy::program(boards::ALL[board], number as u64).image)
    });
    plain.chain(chips).collect()
}
