//! The Cx4, through small programs for it.

mod common;

use common::{CLI, IRQ_HANDLER, Program, RTI, WAI, assert_lockstep_agrees, assert_resumes_from_any_frame, values};
use supercycle::Config;
use supercycle_plain::Rng;

/// Where the console's code lies in ROM, and where it runs.
const RESIDENT: (u16, u16) = (0x9000, 0x0400);
const STATUS: u16 = 0x7F5E;

const INC_ADDRESS: u16 = 0x4000;
const WAIT: u16 = 0x1C00;
const RETURN: u16 = 0x3C00;
const HALT: u16 = 0xFC00;

/// A cartridge with 2 KiB of save RAM, and the chip's pages from $01:8000: 64 of them in the upper half of each bank.
/// The console masks the chip's IRQ, and goes on in work RAM.
fn cartridge(pages: &[Vec<u16>], console: impl FnOnce(&mut Program)) -> Program {
    let mut program = Program::new();
    program.store(0x7F49, &[0, 0x80, 1]).store(0x7F51, &[1]).bytes(&[0xC2, 0x30]).absolute(0xA2, RESIDENT.0);
    program
        .absolute(0xA0, RESIDENT.1)
        .absolute(0xA9, 0xFFF)
        .bytes(&[0x54, 0, 0, 0xE2, 0x30])
        .absolute(0x4C, RESIDENT.1);
    program.org(0xFFD5).bytes(&[0x20, 0xF3, 8, 1]).org(0xFFDA).bytes(&[0x33]).org(0xFFBF).bytes(&[0x10]);
    console(program.org(RESIDENT.0));
    program.forever();
    for page in pages {
        program.image.extend((0..256).flat_map(|index| page.get(index).unwrap_or(&0).to_le_bytes()));
    }
    program.image.resize(256 << 10, 0);
    program
}

fn start(program: &mut Program, page: u8) -> &mut Program {
    program.store(0x7F4D, &[page, 0, 0])
}

fn wait(program: &mut Program) -> &mut Program {
    program.load(STATUS).bytes(&[0x29, 0x40, 0xD0, 0xF9])
}

fn dma(program: &mut Program, source: u32, length: u16, destination: u32) -> &mut Program {
    program
        .store(0x7F40, &[&source.to_le_bytes()[..3], &length.to_le_bytes(), &destination.to_le_bytes()[..3]].concat())
}

/// The chip's cycles from the console's last write before `work` ends until the chip is idle, to within a poll.
fn cycles(pages: &[Vec<u16>], work: impl FnOnce(&mut Program)) -> u64 {
    let program = cartridge(pages, |console| {
        work(console);
        wait(console);
    });
    let trace = program.trace(1);
    (trace.reads_of(STATUS.into()).last().unwrap().time - trace.writes.last().unwrap().time) * 20_000_000 / 21_477_272
}

/// Mega Man X2's demo goes wrong at any other speed. A poll takes 68 clocks, and refresh 40 more.
#[test]
fn work_takes_its_cycles_at_20_mhz() {
    let close = |measured: u64, expected: u64| assert!((expected..expected + 110).contains(&measured), "{measured}");
    // A page is 512 accesses, at first with 3 wait states.
    close(cycles(&[], |console| _ = console.store(0x7F48, &[0])), 512 * 4);
    close(cycles(&[], |console| _ = console.store(0x7F50, &[0x70]).store(0x7F48, &[0])), 512 * 8);
    // The data RAM has no wait states.
    close(cycles(&[], |console| _ = dma(console, 0x8000, 1000, 0x6000)), 1000 * (4 + 1));
    close(cycles(&[], |console| _ = dma(console.store(0x7F50, &[0x15]), 0x8000, 1000, 0x70_0000)), 1000 * (2 + 6));

    // $7F48 has loaded page 1, so only this runs: 255 passes of a read (1), the wait for it (4), SUB (1), SKIP (1) and JMP (3).
    let pages = [vec![], vec![0x64FF, 0x612E, WAIT, 0x9401, 0x2601, 0x0801, HALT]];
    let preloaded = |console: &mut Program| _ = start(wait(console.store(0x7F4D, &[1]).store(0x7F48, &[1])), 1);
    close(cycles(&pages, preloaded), 255 * 10 - 1);
    close(cycles(&pages, |console| _ = start(console, 1)), 255 * 10 - 1 + 512 * 4);
}

/// Page 0 sets P and runs off its end; page 2 counts in R0 and runs off its own.
#[test]
fn only_the_first_slot_runs_on_into_another_page() {
    let pages = [vec![0x6702], vec![], vec![0x6060, 0x8401, 0xE060]];
    for (locks, count) in [(0, 1), (2, 0), (3, 0)] {
        let program = cartridge(&pages, |console| {
            wait(console.store(0x7F4D, &[2]).store(0x7F48, &[1]));
            wait(console.store(0x7F4D, &[0]).store(0x7F48, &[0])).store(0x7F4C, &[locks]);
            wait(start(console, u8::from(locks == 3))).load(0x7F80);
        });
        assert_eq!(values(&program.trace(1).reads_of(0x7F80)), [count]);
    }
}

#[test]
fn dma_copies_and_hangs_on_rom_to_rom_until_stopped() {
    let program = cartridge(&[vec![0x6407, 0xE060, HALT]], |console| {
        wait(dma(console, 0xFFC0, 5, 0x6010));
        wait(dma(console, 0x7011, 3, 0x70_0000));
        start(dma(console, 0x8000, 1, 0x9000), 0).bytes(&[0xCA, 0xD0, 0xFD]).load(0x7F80).store(0x7F53, &[0]);
        wait(start(console, 0)).load(0x7F80);
    });
    let mut console = program.console();
    let trace = common::Trace::of(&mut console, 1);
    assert_eq!((&console.save_ram()[..4], console.peek(0x6010)), (&b"UPE\xFF"[..], b'S'));
    assert_eq!(values(&trace.reads_of(0x7F80)), [0, 7]);
}

/// The status shows the pause, then the IRQ. Writing it clears the flag, but only masking releases the line.
#[test]
fn a_pause_holds_the_chip_and_halting_interrupts() {
    let mut program = cartridge(&[vec![HALT]], |console| {
        start(console.store(0x7F51, &[0]).store(0x7F55, &[0]), 0).bytes(&[CLI, 0xCA, 0xD0, 0xFD]).load(STATUS);
        console.store(0x7F5D, &[0]).bytes(&[WAI]);
    });
    program.org(IRQ_HANDLER).load(STATUS).bytes(&[0xD0, 5]).store(0x7F51, &[1]).store(STATUS, &[0]).bytes(&[RTI]);
    assert_eq!(values(&program.trace(1).reads_of(STATUS.into())), [0x41, 0x02, 0x00]);
}

const RANDOM_PAGES: usize = 224;
const RESULTS: usize = RANDOM_PAGES * 48 + 3072;
const SPECIAL: [u16; 8] = [0x01, 0x02, 0x03, 0x08, 0x0C, 0x13, 0x1C, 0x28];
const SUBROUTINE: u16 = 252;

/// The number by which the chip knows a page of `cartridge`.
fn page_number(index: usize) -> u16 {
    (index / 64 * 128 + index % 64) as u16
}

/// Words that run an opcode with this high byte safely, from word `at` of a page.
fn instruction(rng: &mut Rng, high: u8, page: u16, at: u16) -> Vec<u16> {
    let (opcode, any) = (u16::from(high) << 8, u16::from(rng.byte()));
    // Register 0 is left out: fullsnes and MesenCE read A there, and bsnes 0.
    let register = match rng.below(6) {
        0 => SPECIAL[usize::from(any % 8)],
        1 => 0x50 + any % 16,
        2 if !matches!(any % 128, 0 | 0x20 | 0x2E | 0x2F) => any,
        _ => 0x60 + any % 32,
    };
    let [low_page, high_page] = [0x7C00 | page & 0xFF, 0x7D00 | page >> 8];
    match high {
        0x08..=0x1B => vec![low_page, high_page, opcode | (at + 4), INC_ADDRESS],
        0x28..=0x3B => vec![0x6700 | (2 * (any % 4)), opcode | SUBROUTINE],
        0x24..=0x27 => vec![opcode | any, INC_ADDRESS],
        0x3C..=0x3F => vec![0x2800 | (at + 2), 0x0800 | (at + 3), opcode | any],
        // A write to a random address, and a read from it.
        0x1C..=0x1F => {
            let address = [0x6460 + (any & 0x20), 0x8600 | any, 0xE013];
            [&address[..], &[0xE12E | any & 1, opcode, 0x612E | any >> 7, opcode]].concat()
        }
        0xFC..=0xFF => vec![0x6020],
        0x48..=0x4B | 0x50..=0x53 | 0x60..=0x62 | 0xE0 | 0xE1 => vec![opcode | register],
        0x80..=0xDF if high & 4 == 0 => vec![opcode | register],
        _ => vec![opcode | any],
    }
}

/// Random instructions, each followed by code that stirs the flags and every special register into the general ones.
fn random_page(rng: &mut Rng, index: usize, next_opcode: &mut u8) -> Vec<u16> {
    let mut words = Vec::new();
    while words.len() < 220 {
        // Fresh values keep the registers from decaying, and equal ones set Z.
        let register = 0x60 + rng.below(10) as u16;
        words.extend([0x8600 | u16::from(rng.byte()), 0xF000 | register, 0x5060 + rng.below(10) as u16]);
        words.extend(instruction(rng, *next_opcode, page_number(index), words.len() as u16));
        *next_opcode = next_opcode.wrapping_add(1);
        words.extend((0..4).flat_map(|flag| [0x2400 | flag << 8, 0xF00A + flag]));
        words.extend(SPECIAL.map(|register| 0x8000 | register));
        words.extend([0x806F, 0xD405, 0xE06F]);
    }
    words.push(HALT | u16::from(rng.byte()) << 2);
    words.resize(SUBROUTINE.into(), 0);
    [words, vec![INC_ADDRESS, RETURN]].concat()
}

/// Copies the data ROM to the data RAM, runs the random pages, and shows the copy and R0-R15 after each as tiles.
fn seeded(seed: u64) -> Program {
    let (rng, mut next_opcode) = (&mut Rng(seed), 0);
    let mut pages: Vec<_> = (0..RANDOM_PAGES).map(|index| random_page(rng, index, &mut next_opcode)).collect();
    let store_entry = [0x6060, 0x7000, 0x6008, 0xE00C, 0xEC00, 0xED01, 0xEE02, 0x601C, 0x8403, 0xE01C];
    pages.push([&[0xF800, 0xE060][..], &store_entry, &[0x6060, 0x8401, 0xE060, 0xC40A, 0x0C02, HALT]].concat());
    let mut program = cartridge(&pages, |console| {
        let copy = |console: &mut Program, from: u16, count: u16| {
            console.bytes(&[0xC2, 0x20, 0x8B]).absolute(0xA2, from).absolute(0xA9, count - 1);
            console.bytes(&[0x54, 0x7F, 0, 0xAB, 0xE2, 0x20]);
        };
        console.store(0x7F80, &[0; 48]).bytes(&[0xC2, 0x10]).absolute(0xA0, 0);
        wait(console.store(0x7F4D, &page_number(RANDOM_PAGES).to_le_bytes()).store(0x7F4F, &[0]));
        copy(console, 0x6000, 3072);
        for bank in 0..4 {
            let first = page_number(64 * bank).to_le_bytes();
            let top = console.store(0x7F4D, &first).at;
            copy(wait(console.store(0x7F4F, &[0])), 0x7F80, 48);
            let end = first[0] + (RANDOM_PAGES - 64 * bank).min(64) as u8;
            console.absolute(0xEE, 0x7F4D).load(0x7F4D).bytes(&[0xC9, end, 0xD0]);
            console.bytes(&[top.wrapping_sub(console.at + 1) as u8]);
        }
        show_results(console);
    });
    // bsnes knows no Cx4 board with save RAM.
    program.org(0xFFD8).bytes(&[0]);
    program
}

/// The bytes at $7F0000 as tiles of 4 greys, in order.
fn show_results(console: &mut Program) {
    console.store(0x2100, &[0x80]).store(0x2105, &[0, 0, 0x40]).store(0x210B, &[0]).store(0x2115, &[0x80, 0, 0]);
    console.channel(0, 1, 0x18, 0x7F_0000, RESULTS as u16).store(0x420B, &[1]).store(0x2116, &[0, 0x40]);
    console.absolute(0xA2, 0).absolute(0x8E, 0x2118).bytes(&[0xE8]).absolute(0xE0, 1024).bytes(&[0xD0, 0xF7]);
    console.store(0x210D, &[0]).store(0x210D, &[0]).store(0x210E, &[0xFF]).store(0x210E, &[0xFF]);
    console.store(0x2121, &[0]);
    [0, 0, 0x4A, 0x29, 0x94, 0x52, 0xFF, 0x7F].iter().for_each(|&byte| _ = console.store(0x2122, &[byte]));
    console.store(0x212C, &[1, 0, 0, 0, 0, 0, 0, 0]).store(0x2100, &[0x0F]);
}

/// The hashes are FNV-1a of the bytes in bsnes's picture, as ref-docs/cx4.md describes.
#[test]
fn seeded_programs_give_what_bsnes_gives() {
    for (seed, expected) in (0..).zip([0x0B8C_A8DF, 0xE752_EAAD, 0x7D5C_CCBA, 0xC757_ADDC]) {
        let program = seeded(seed);
        let mut console = program.console();
        (0..12).for_each(|_| console.run_frame());
        let results: Vec<u8> = (0..RESULTS as u32).map(|index| console.peek(0x7F_0000 + index)).collect();
        if let Ok(folder) = std::env::var("SUPERCYCLE_KEEP") {
            std::fs::write(format!("{folder}/cx4-{seed}.sfc"), &program.image).unwrap();
        }
        let hash =
            results.iter().fold(0x811C_9DC5_u32, |hash, &byte| (hash ^ u32::from(byte)).wrapping_mul(0x0100_0193));
        assert_eq!(hash, expected, "seed {seed}");
    }
}

/// The chip runs any words at all, while the console starts, loads, pauses, stops and waits for it.
fn generated(seed: u64) -> Program {
    let rng = &mut Rng(seed);
    let mut page = |index| match index % 2 {
        0 => random_page(rng, index, &mut (seed as u8).wrapping_mul(9)),
        _ => (0..256).map(|_| rng.next_u64() as u16).collect(),
    };
    let pages: Vec<_> = (0..8).map(&mut page).collect();
    let mut program = cartridge(&pages, |console| {
        console.store(0x4200, &[0x80]);
        for _ in 0..60 {
            match rng.below(12) {
                0 => console.store(0x7F48 + 4 * rng.below(3) as u16, &[rng.byte()]),
                1 => console.store(0x7F56 + rng.below(9) as u16, &[0]),
                2 => console.store(0x7F53, &[0]).store(0x7F4C, &[0]),
                3 => console.store(0x7F51, &[rng.byte()]).bytes(&[if rng.below(2) == 0 { CLI } else { 0x78 }]),
                4 => dma(console, 0x8000, rng.byte().into(), [0x6000, 0x70_0000][rng.below(2) as usize]),
                5 => console.load(0x7F40 + u16::from(rng.byte() % 0xC0)).absolute(0x6D, 0x6000).bytes(&[0x85, 2]),
                6 => console.bytes(&[0xA2, rng.byte(), 0xCA, 0xD0, 0xFD]),
                7 | 8 => wait(start(console, 2 * rng.below(4) as u8)),
                9 if rng.below(4) == 0 => start(console.store(0x7F51, &[0]), 0).bytes(&[WAI]),
                _ => start(console, rng.below(8) as u8),
            };
        }
        console.absolute(0x4C, RESIDENT.1);
    });
    program.org(IRQ_HANDLER).bytes(&[0x85, 4]).store(0x7F51, &[1]).bytes(&[0xA5, 4, RTI]);
    program
}

#[test]
fn lock_step_equals_the_default_mode() {
    for seed in common::seeds(16) {
        assert_lockstep_agrees(&generated(seed).rom(), Config::default(), 3, &format!("seed {seed}"));
    }
}

#[test]
fn a_dma_to_the_chips_own_ports_raises_no_irq_behind_the_consoles_back() {
    for port in [0x7F4F, 0x7F51] {
        let mut program = cartridge(&[vec![HALT]], |console| {
            // The ROM has a 0 at $02:8000. It would start page 0, or unmask the IRQ of the program that follows.
            dma(console.store(0x7F51, &[u8::from(port == 0x7F51)]).bytes(&[CLI]), 0x02_8000, 1, port).nops(400);
            start(console, 0);
        });
        program.org(IRQ_HANDLER).bytes(&[0xE6, 4]).store(0x7F51, &[1]).bytes(&[RTI]);
        assert_lockstep_agrees(&program.rom(), Config::default(), 2, &format!("port {port:X}"));
    }
}

#[test]
fn a_state_resumes_from_any_frame() {
    for seed in common::seeds(6) {
        assert_resumes_from_any_frame(&generated(seed).rom(), Config::default(), 6, &format!("seed {seed}"));
    }
}

#[test]
fn a_damaged_state_is_refused_or_runs() {
    common::assert_damaged_chip_states_are_harmless(&seeded(0).rom(), Config::default());
}
