//! A cartridge chip alone: any program, and any accesses at any times. Catching up more often must change nothing.

use std::cell::RefCell;

use supercycle::cart::{Cartridge, Location};
use supercycle::{Region, Rom};

use crate::boards::{self, Board};
use crate::busy;
use crate::input::{Input, counted, noise};

const ACCESSES: usize = 400;

thread_local! {
    static LAST: RefCell<Option<(Board, Vec<u8>, Rom)>> = RefCell::default();
}

fn access(cartridge: &mut Cartridge, now: u64, action: u8, address: u32, value: u8) -> Option<u8> {
    let (writes, signals) = (action & 3 != 0, cartridge.signals());
    if signals.watches_bus {
        cartridge.note_access(now, address);
    }
    match (address & 0x40_FFFF, cartridge.locate(address), writes) {
        // These two come between frames, when every chip is up to date.
        _ if action >= 0xFE => {
            cartridge.run_to(now);
            if action == 0xFF {
                cartridge.reset(now)
            } else {
                cartridge.set_time(now, u64::from(address) << (value & 31))
            }
        }
        (0x4300..0x4380, _, true) => cartridge.note_dma_register(address as u16, value),
        (0x2000..0x2008, _, true) => cartridge.write_msu1(address as u8, value),
        (0x2000..0x2008, _, false) => {
            cartridge.mix_msu1(&mut [[i16::MAX, i16::MIN]; 32], false);
            return cartridge.read_msu1(address as u8);
        }
        (_, Location::Chip, true) => cartridge.write_chip(now, address, value),
        (_, Location::Ram(_), true) => cartridge.poke(address, value),
        (_, Location::Chip, false) => return cartridge.read_chip(now, address),
        (_, Location::Rom(_), false) if signals.contests_rom => return cartridge.read_chip(now, address),
        (_, location, _) => return cartridge.byte_at(location),
    }
    None
}

pub fn run(board: Board, bytes: &[u8]) -> bool {
    let mut input = Input(bytes);
    let program = input.counted();
    // Most mutations leave the program as it was, and some ROMs take long to build.
    let rom = LAST.with_borrow_mut(|last| {
        last.take_if(|(other_board, other_program, _)| *other_board != board || other_program != program);
        last.get_or_insert_with(|| (board, program.into(), board.rom(program, program))).2.clone()
    });
    let [mut lazy, mut eager] = [(); 2].map(|()| Cartridge::new(rom.clone(), Region::Ntsc));
    // The ST018 takes this long to start.
    let mut now = if board == boards::ST018 { 66_000 } else { 0 };
    [&mut lazy, &mut eager].into_iter().for_each(|cartridge| cartridge.run_to(now));
    let count = ACCESSES.min(input.0.len() / 7);
    for _ in 0..count {
        let ([action, wait, value], address) = (input.array(), board.address(&mut input));
        // The SPC7110 would spend all the time on skipping rows.
        let value = if board == boards::SPC7110 && matches!(address, 0x4806 | 0x4807) { value & 3 } else { value };
        // No chip that watches the bus is left alone for longer than a line.
        let wait = 6 + u64::from(wait) * if action & 12 == 0 { 4 } else { 0 };
        eager.run_to(now + 4 + wait / 4 * 2);
        now += 4 + wait;
        if lazy.signals().watches_bus {
            lazy.run_to(now);
        }
        eager.run_to(now);
        assert_eq!(access(&mut lazy, now, action, address, value), access(&mut eager, now, action, address, value));
    }
    for cartridge in [&mut lazy, &mut eager] {
        cartridge.run_to(now + 8);
    }
    assert_eq!(lazy.state(), eager.state());
    lazy.validate(lazy.state(), now + 8).expect("a state that the chip has reached");
    count > 0
}

pub fn seeds() -> Vec<Vec<u8>> {
    (0..32).map(|seed| [counted(&noise(seed, 64 << (seed % 5))), noise(!seed, 7 * ACCESSES / 2)].concat()).collect()
}

/// Most of the SA-1's registers are its own CPU's to write, so these start a program that does.
pub fn sa1_seeds() -> Vec<Vec<u8>> {
    let write = |register: u8, value: u8| [13, 0, value, 0, register, 0, 0];
    let start = [write(3, 0), write(4, 0x80), write(0, 0)].concat();
    let running =
        |seed| [counted(&busy::chip_code(boards::SA1, seed)), start.clone(), noise(!seed, 7 * ACCESSES / 2)].concat();
    (0..48).map(running).chain(seeds()).collect()
}
