//! The Super FX, through small programs for it.

mod common;

use common::{CLI, Program, RTI, WAI, assert_lockstep_agrees, assert_resumes_from_any_frame, values};
use supercycle::{Config, Console, Rom};
use supercycle_plain::Rng;

/// Where the console's code lies in ROM, and where it runs.
const RESIDENT: (u16, u16) = (0x9000, 0x0400);
const CODE: u16 = 0xA000;
const SFR: u16 = 0x3030;
const CONFIG: u16 = 0x3037;
const CLOCK: u16 = 0x3039;
const SCREEN_MODE: u16 = 0x303A;
const BOTH_BUSES: u8 = 0x18;

const STOP: [u8; 2] = [0x00, NOP];
const NOP: u8 = 0x01;
const CACHE: u8 = 0x02;
const LOOP: u8 = 0x3C;
const ALT1: u8 = 0x3D;
const ALT2: u8 = 0x3E;
const ALT3: u8 = 0x3F;
const PLOT: u8 = 0x4C;
const COLOR: u8 = 0x4E;

fn workload() -> Rom {
    Rom::parse(include_bytes!("../../../tests/cartridges/superfx.sfc")).unwrap()
}

/// A cartridge with no extended header. The console masks the chip's IRQ, gives it both buses, and goes on in work
/// RAM. Its IRQ handler there reads $3031, and its NMI handler keeps A at $0000.
fn cartridge(code: &[u8], console: impl FnOnce(&mut Program)) -> Program {
    let mut program = Program::new();
    program.store(0x0108, &[0x85, 0x00, RTI, 0, 0x2C, 0x31, 0x30, RTI]).store(CONFIG, &[0x80]);
    program.store(SCREEN_MODE, &[BOTH_BUSES]).bytes(&[0xC2, 0x30]).absolute(0xA2, RESIDENT.0);
    program
        .absolute(0xA0, RESIDENT.1)
        .absolute(0xA9, 0x7FF)
        .bytes(&[0x54, 0, 0, 0xE2, 0x30])
        .absolute(0x4C, RESIDENT.1);
    program.org(0xFFD5).bytes(&[0x20, 0x13, 5, 0]).org(0xFFEA).bytes(&[0x08, 1, 0, 0, 0x0C, 1]);
    console(program.org(CODE).bytes(code).org(RESIDENT.0));
    program.forever();
    program
}

fn start(program: &mut Program) -> &mut Program {
    program.store(0x301E, &CODE.to_le_bytes())
}

fn wait(program: &mut Program) -> &mut Program {
    program.load(SFR).bytes(&[0x29, 0x20, 0xD0, 0xF9])
}

/// Runs code to its end, and copies $3000-$303F to $0200.
fn run(screen_mode: u8, code: &[u8]) -> Console {
    let program = cartridge(&[code, &STOP].concat(), |console| {
        wait(start(console.store(SCREEN_MODE, &[BOTH_BUSES | screen_mode])));
        (0..0x40).for_each(|index| _ = console.load(0x3000 + index).absolute(0x8D, 0x200 + index));
    });
    let mut console = program.console();
    console.run_frame();
    console
}

fn word(console: &Console, address: u32) -> u16 {
    u16::from_le_bytes([console.peek(address), console.peek(address + 1)])
}

fn register(console: &Console, number: u32) -> u16 {
    word(console, 0x200 + 2 * number)
}

fn iwt(register: u8, value: u16) -> [u8; 3] {
    [0xF0 | register, value as u8, (value >> 8) as u8]
}

/// Each case starts with R0 = $8003, R6 = $0102, R7 = $1234 and R8 = $FF81, and gives R0 and the flags.
#[test]
fn arithmetic_gives_the_documented_results_and_flags() {
    const Z: u8 = 2;
    const C: u8 = 4;
    const S: u8 = 8;
    const V: u8 = 16;
    let cases: [(&[u8], u16, u8); 24] = [
        (&[0x50], 0x0006, C | V),
        (&[0x50, ALT3, 0x52], 9, 0),
        (&[ALT2, 0x64], 0x7FFF, C | V),
        (&[ALT1, 0x60], 0xFFFF, S),
        (&[ALT3, 0x60], 0x8003, Z | C),
        (&[0x03], 0x4001, C),
        (&[0x04, 0x04], 0x000D, 0),
        (&[0x97, 0x97], 0xA000, S | C),
        (&[0x96], 0xC001, S | C),
        (&[0xA0, 0xFF, ALT1, 0x96], 0, Z | C),
        (&[0x4D], 0x0380, 0),
        (&[0x4F], 0x7FFC, 0),
        (&[0x78], 0x8001, S),
        (&[ALT3, 0x71], 0x8002, S),
        (&[0xC7, ALT1, 0xC7], 0x8003, S),
        (&[0xB8, 0x95], 0xFF81, S),
        (&[0xB8, 0x9E], 0x0081, S),
        (&[0xC0], 0x0080, S),
        (&[0x70], 0x12FF, Z | C | S | V),
        // 3 x -127, and 3 x 129.
        (&[0x88], 0xFE83, S),
        (&[ALT1, 0x88], 0x0183, 0),
        // -32,765 x 258 = $FF7F0306.
        (&[0x9F], 0xFF7F, S),
        (&[ALT1, 0x9F, 0x24, 0x10], 0x0306, S),
        (&[0x20, 0xB8], 0xFF81, S | V),
    ];
    for (code, result, flags) in cases {
        let console = run(0, &[&iwt(0, 0x8003), &iwt(6, 0x0102), &iwt(7, 0x1234), &iwt(8, 0xFF81), code].concat());
        assert_eq!((register(&console, 0), console.peek(0x230)), (result, flags), "{code:02X?}");
    }
}

/// The byte after a jump runs. A branch leaves it the prefix, so that IBT's operand is taken from the target.
#[test]
fn jumps_have_a_delay_slot() {
    let branch = run(0, &[0x13, 0x05, 2, 0x4F, 0xD5, 0x05, 2, 0xA4, 0xD5, 0x77]);
    assert_eq!([3, 4, 5].map(|number| register(&branch, number)), [0xFFFF, 0x77, 0]);
    let call = run(0, &[&[0x94][..], &iwt(15, CODE + 7), &[0xD1], &STOP, &[0x9B, 0xD2]].concat());
    assert_eq!([1, 2, 11, 15].map(|number| register(&call, number)), [1, 1, CODE + 5, CODE + 7]);
    // Bank $40 shows the ROM from its start, which is $8000 in bank $00.
    let long = run(0, &[&[0xA8, 0x40][..], &iwt(0, 0x2018), &[ALT1, 0x98], &[NOP; 17]].concat());
    assert_eq!((long.peek(0x234), word(&long, 0x23E)), (0x40, 0x2010));
}

#[test]
fn loads_and_stores_reach_ram_and_rom() {
    let stores = [0x31, ALT2, 0xA0, 8, ALT1, 0xF2, 0x20, 0, 0x13, ALT1, 0x41, 0xD0, 0x90];
    // The title begins with "SUP".
    let from_rom = [0x14, 0xEF, 0xDE, 0x24, ALT1, 0xEF, 0xDE, 0x15, ALT2, 0xEF];
    let console = run(0, &[&iwt(0, 0x1234)[..], &iwt(1, 0x21), &stores, &iwt(14, 0xFFC0), &from_rom].concat());
    assert_eq!([word(&console, 0x70_0020), word(&console, 0x6010)], [0x3512, 0x1234]);
    assert_eq!([2, 3, 4, 5].map(|number| register(&console, number)), [0x3412, 0x34, 0x5553, 0x1250]);
}

/// Yoshi's Island's tunnels. The pixel is still in the cache when RPIX reads it into R5.
#[test]
fn rpix_flushes_the_pixel_cache_and_sets_its_destination_and_flags() {
    for (options, colour, flags) in [(0, 0xA6, 0), (1, 0, 2)] {
        let console = run(3, &[0xA0, options, ALT1, COLOR, 0xA0, colour, COLOR, PLOT, 0xE1, 0xE5, 0x15, ALT1, PLOT]);
        assert_eq!((register(&console, 5), console.peek(0x230)), (colour.into(), flags));
    }
}

/// Pixel (9, 18) is bit 6 in row 2 of the tile in column 1 and row 2. New RAM is $FF, so colour 2 clears plane 0.
#[test]
fn plot_follows_the_screen_layout_and_the_options() {
    let cases = [
        (0x00, 0x00, 0x02, Some((16 + 2) * 16)),
        (0x05, 0x00, 0x02, Some((20 + 2) * 32)),
        (0x23, 0x00, 0x02, Some((24 + 2) * 64)),
        (0x25, 0x00, 0x02, Some(0x21 * 32)),
        (0x01, 0x10, 0x02, Some(0x21 * 32)),
        // Dithering and the high-nibble option both pick the 2.
        (0x01, 0x02, 0x2F, Some(18 * 32)),
        (0x01, 0x04, 0x2F, Some(18 * 32)),
        // The speed test shows which colours are transparent.
        (0x00, 0x00, 0xFC, None),
        (0x03, 0x08, 0xF0, None),
    ];
    for (mode, options, colour, tile) in cases {
        let console =
            run(mode, &[0xA0, options, ALT1, COLOR, 0xA0, colour, COLOR, 0xA1, 9, 0xA2, 18, PLOT, ALT1, PLOT]);
        let first_change = console.save_ram().iter().enumerate().find(|&(_, &byte)| byte != 0xFF);
        assert_eq!(first_change, tile.map(|tile| (tile + 4, &0xBF)), "{mode:02X} {options:02X}");
    }
}

/// The clocks of a pass through `body`, LOOP and NOP, run from RAM.
fn clocks_per_pass(body: &[u8], fast: bool, cached: bool) -> u64 {
    const PASSES: u16 = 1024;
    let set_up = [if cached { CACHE } else { NOP }, 0xA0, 1, COLOR, 0xA3, 7];
    let code = [&set_up[..], &iwt(12, PASSES), &[0x2F, 0x1D], body, &[LOOP, NOP], &STOP].concat();
    let program = cartridge(&[], |console| {
        console.store(0x7200, &code).store(0x3034, &[0x70]).store(CLOCK, &[fast.into()]).store(0x3038, &[8]);
        wait(console.store(SCREEN_MODE, &[BOTH_BUSES | 3]).store(0x301E, &[0, 0x12]));
    });
    let trace = program.trace(2);
    let clocks = trace.reads_of(SFR.into()).last().unwrap().time - trace.writes_to(0x301F)[0].time;
    (clocks + u64::from(PASSES) / 2) / u64::from(PASSES)
}

/// Winter Gold and Yoshi's Island need real cycle counts. These are the counts in captures of paulb-nl's speed test on
/// a GSU-2, over 101.95 polls a clock: at 10.7 MHz without and with the cache, and then at 21.4 MHz.
#[test]
fn instructions_take_as_long_as_on_hardware() {
    let captures: [(&[u8], [u64; 4]); 12] = [
        (&[NOP], [18, 6, 15, 3]),
        (&[0x86, NOP], [30, 10, 21, 5]),
        (&[0xB5, 0x9F], [40, 22, 27, 11]),
        (&[0xDE, 0xEF, NOP], [42, 20, 32, 12]),
        (&[ALT1, 0x40], [38, 16, 26, 10]),
        (&[0x40], [36, 18, 25, 13]),
        (&[ALT1, 0x30], [28, 8, 26, 6]),
        (&[0x30], [26, 12, 25, 10]),
        (&[ALT2, 0xF0, 0, 0], [44, 16, 40, 12]),
        (&[PLOT, 0x21, 0x53], [126, 98, 106, 81]),
        (&[ALT1, PLOT], [176, 154, 141, 125]),
        (&[PLOT, PLOT, PLOT, PLOT, PLOT, PLOT, PLOT, PLOT, ALT1, PLOT], [274, 220, 222, 174]),
    ];
    for (body, clocks) in captures {
        let modes = [(false, false), (false, true), (true, false), (true, true)];
        assert_eq!(modes.map(|(fast, cached)| clocks_per_pass(body, fast, cached)), clocks, "{body:02X?}");
    }
}

/// Star Fox has no extended header. The chip runs a branch to itself.
#[test]
fn the_console_gets_fixed_vectors_and_open_bus_while_the_chip_has_the_buses() {
    let program = cartridge(&[0x05, 0xFE, NOP], |console| {
        let look = |console: &mut Program| {
            [0xFFE4, 0xFFE6, 0xFFEA, 0xFFEE, 0x8001, 0x6000].iter().for_each(|&address| _ = console.load(address));
        };
        look(start(console).store(0x6000, &[1]));
        look(console.store(SCREEN_MODE, &[0]));
    });
    let trace = program.trace(1);
    let seen = [0xFFE4, 0xFFE6, 0xFFEA, 0xFFEE, 0x6000].map(|address| values(&trace.reads_of(address)));
    assert_eq!(seen, [[0x04, 0], [0x00, 0], [0x08, 0x08], [0x0C, 0x0C], [0x60, 0xFF]]);
    assert_eq!(values(&trace.reads_of(0x8001)).last_chunk(), Some(&[0x01, 0x18]));
    assert_eq!(program.console().save_ram().len(), 32 << 10);
}

/// The console writes a line of the cache. It runs with neither bus up to its load, which gets what was stored later.
#[test]
fn code_in_the_cache_needs_no_bus_and_a_load_waits_for_the_ram() {
    let program = cartridge(&[], |console| {
        let mut line = [NOP; 16];
        line[..3].copy_from_slice(&[0xD1, 0x42, 0x00]);
        console.store(SCREEN_MODE, &[0]).store(0x3100, &line).store(0x301E, &[0, 0]).nops(50).load(0x3002);
        wait(console.store(0x6000, &[0x5A]).store(SCREEN_MODE, &[0x08])).load(0x3000).load(0x3101);
    });
    let trace = program.trace(1);
    assert_eq!([0x3002, 0x3000, 0x3101].map(|address| values(&trace.reads_of(address))), [[1], [0x5A], [0x42]]);
}

#[test]
fn stop_raises_an_irq_until_the_status_is_read() {
    let program = cartridge(&[&[NOP; 50][..], &STOP].concat(), |console| {
        start(console.store(CONFIG, &[0]).bytes(&[CLI])).bytes(&[WAI]).load(0x3031);
    });
    assert_eq!(values(&program.trace(1).reads_of(0x3031)), [0x80, 0]);
}

/// A loop of any instructions that leave R12, R13 and R15 alone. One program in four is any bytes at all.
fn random_code(rng: &mut Rng) -> Vec<u8> {
    if rng.below(4) == 0 {
        return (0..4000).map(|_| rng.byte()).collect();
    }
    let mut code = [&[rng.byte() % 2 + 1][..], &iwt(12, 1 + rng.below(40) as u16), &[0x2F, 0x1D]].concat();
    for _ in 0..rng.below(300) {
        let opcode = if rng.below(5) == 0 { PLOT } else { rng.byte() };
        code.extend((rng.below(4) == 0).then(|| ALT1 + rng.below(3) as u8));
        match (opcode, opcode & 15) {
            (0x00 | 0x02 | 0x98..=0x9D | LOOP, _) => {}
            (0x10..=0x2F | 0xA0..=0xAF | 0xF0..=0xFF, 12 | 13 | 15) | (0xD0..=0xEF, 12 | 13) => {}
            (0x05..=0x0F, _) => code.extend([opcode, 2, 0xD3, 0xD4]),
            (0xA0..=0xAF, _) => code.extend([opcode, rng.byte()]),
            (0xF0..=0xFF, _) => code.extend([opcode, rng.byte(), rng.byte()]),
            _ => code.push(opcode),
        }
    }
    [&code[..], &[NOP, LOOP, NOP], &STOP].concat()
}

/// The console starts the chip, waits for it in every usual way, takes its buses and copies its RAM.
fn generated(seed: u64) -> Program {
    let rng = &mut Rng(seed);
    cartridge(&random_code(rng), |console| {
        console.store(0x4207, &[rng.byte(), 0]).store(0x4200, &[0x80]);
        for _ in 0..40 {
            let mode = rng.byte() & 0x27;
            match rng.below(12) {
                0 => console.store(CONFIG, &[rng.byte()]).store(CLOCK, &[rng.byte()]),
                1 => console.store(SCREEN_MODE, &[rng.byte()]).nops(20).load(0x6000).absolute(0xEE, 0x6001),
                2 => console.store(SFR, &[rng.byte()]).store(0x3034, &[0]).store(0x301C, &[rng.byte(), 0x80]),
                3 => console.bytes(&[if rng.below(2) == 0 { CLI } else { 0x78 }]),
                4 => console.channel(0, 1, 0x18, 0x70_0000, 600).store(0x420B, &[1]),
                5 => console.load(0x3000 + rng.below(0x40) as u16).bytes(&[0x65, 2, 0x85, 2]).load(0x8000),
                6 => console.bytes(&[0xA2, rng.byte(), 0xCA, 0xD0, 0xFD]),
                7 => wait(start(console.store(SCREEN_MODE, &[BOTH_BUSES | mode]))),
                8 => start(console.store(SCREEN_MODE, &[BOTH_BUSES | mode]))
                    .bytes(&[0xC2, 0x20, 0xA9, 0x20, 0, 0x2C, 0x30, 0x30, 0xD0, 0xFB, 0xE2, 0x20]),
                9 => start(console.store(SCREEN_MODE, &[BOTH_BUSES]))
                    .bytes(&[0xAF, 0x30, 0x30, 0, 0x89, 0x20, 0xD0, 0xF8, 0x85, 3]),
                10 if rng.below(3) == 0 => start(console.store(CONFIG, &[0])).bytes(&[WAI]),
                _ => start(console),
            };
        }
        console.absolute(0x4C, RESIDENT.1);
    })
}

#[test]
fn lock_step_equals_the_default_mode() {
    for seed in common::seeds(24) {
        assert_lockstep_agrees(&generated(seed).rom(), Config::default(), 4, &format!("seed {seed}"));
    }
    assert_lockstep_agrees(&workload(), Config::default(), 30, "the workload");
}

#[test]
fn a_state_resumes_from_any_frame() {
    for seed in common::seeds(8) {
        assert_resumes_from_any_frame(&generated(seed).rom(), Config::default(), 6, &format!("seed {seed}"));
    }
}

#[test]
fn a_damaged_state_is_refused_or_runs() {
    common::assert_damaged_chip_states_are_harmless(&workload(), Config::default());
}

#[test]
fn reset_stops_the_chip_and_gives_the_console_its_rom() {
    let mut console = Console::new(workload(), Config::default());
    let pictures = |console: &mut Console| {
        (0..6).for_each(|_| console.run_frame());
        word(console, 0)
    };
    let before = pictures(&mut console);
    console.reset();
    assert!(before > 0 && pictures(&mut console).abs_diff(before) <= 1);
}
