//! The SA-1, through programs for both of its cartridge's CPUs.

mod common;

use common::{
    CLI, DATA, IRQ_HANDLER, NMI_HANDLER, Program, RTI, WAI, assert_lockstep_agrees, assert_resumes_from_any_frame,
};
use supercycle::{Config, Console};
use supercycle_plain::Rng;

const SA1_START: u16 = 0xA000;
const SA1_HANDLER: u16 = 0xC000;
const STP: u8 = 0xDB;

/// A cartridge with `1 << ram_shift` KiB of BW-RAM. Each CPU unlocks the RAMs and then runs its own code.
fn cartridge(ram_shift: u8, console: impl FnOnce(&mut Program), sa1: impl FnOnce(&mut Program)) -> Program {
    let mut program = Program::new();
    let start = program.at;
    program.org(0xFFD5).bytes(&[0x23, 0x35, 5, ram_shift]);
    program.org(SA1_HANDLER).bytes(&[0x48, 0xE6, 0x70]).store(0x220B, &[0xF0]).bytes(&[0x68, RTI]);
    program.org(start).store(0x2229, &[0xFF]).store(0x2226, &[0x80]).store(0x2203, &SA1_START.to_le_bytes());
    program.store(0x2205, &SA1_HANDLER.to_le_bytes()).store(0x2207, &SA1_HANDLER.to_le_bytes()).store(0x2200, &[0]);
    console(&mut program);
    sa1(program.forever().org(SA1_START).bytes(&[0x18, 0xFB]).store(0x222A, &[0xFF]));
    program.bytes(&[STP]);
    program
}

fn after_sa1(code: impl FnOnce(&mut Program)) -> Console {
    let mut console = cartridge(5, |_| {}, code).console();
    console.run_frame();
    console
}

fn bytes<const N: usize>(console: &Console, address: u32) -> [u8; N] {
    std::array::from_fn(|index| console.peek(address + index as u32))
}

fn copy(program: &mut Program, from: u16, to: u16, count: u16) {
    (0..count).for_each(|index| _ = program.load(from + index).absolute(0x8D, to + index));
}

fn store_long(program: &mut Program, address: u32, value: u8) -> &mut Program {
    program.bytes(&[0xA9, value, 0x8F]).bytes(&address.to_le_bytes()[..3])
}

/// Kirby's Dream Land 3 writes the protected area with only the console's enable set.
#[test]
fn bw_ram_is_protected_only_while_both_enables_are_off() {
    let program = cartridge(
        5,
        |console| _ = console.store(0x2228, &[0]).nops(100).store(0x2226, &[0]).store(0x6001, &[1]).store(0x6100, &[2]),
        |sa1| _ = sa1.store(0x6000, &[3]),
    );
    let mut console = program.console();
    console.run_frame();
    assert_eq!((bytes(&console, 0x40_0000), console.peek(0x40_0100)), ([3, 0xFF], 2));
}

/// BRK at $0180 pushes its bank, 0, and then the 1 of its return address over itself.
#[test]
fn an_instruction_that_overwrites_itself_runs_once() {
    let program = cartridge(
        5,
        |_| {},
        |sa1| {
            sa1.store(0x0180, &[0, 0, STP])
                .bytes(&[0xC2, 0x10])
                .absolute(0xA2, 0x0181)
                .bytes(&[0x9A])
                .absolute(0x4C, 0x0180);
        },
    );
    assert_lockstep_agrees(&program.rom(), Config::default(), 1, "BRK");
}

/// Kirby's Dream Land 3. The second start tries I-RAM without unlocking it.
#[test]
fn releasing_reset_ends_stp_and_locks_iram() {
    let mut program = cartridge(
        5,
        |console| _ = console.nops(100).store(0x2203, &[0x00, 0xB0]).store(0x2200, &[0x20]).store(0x2200, &[0]),
        |sa1| _ = sa1.bytes(&[0xA9, 0x40, 0x48, 0xAB]),
    );
    let mut console = program.org(0xB000).store(0x0010, &[5]).store(0x6000, &[6]).forever().console();
    console.run_frame();
    // With the old data bank, the stores would have gone to $40:0010 and $40:6000.
    assert_eq!([0x3010, 0x40_0010, 0x40_0000].map(|address| console.peek(address)), [0, 0xFF, 6]);
}

/// Super Mario RPG's level-up screen. New RAM is $FF.
#[test]
fn banks_60_to_6f_show_bw_ram_as_pixels() {
    let console = after_sa1(|sa1| {
        store_long(sa1, 0x60_0001, 0x35).store(0x223F, &[0x80]);
        store_long(sa1, 0x60_0006, 0x01).store(0x2225, &[0x80]);
        copy(sa1, 0x6002, 0, 1);
    });
    assert_eq!((bytes(&console, 0x40_0000), console.peek(0x3000)), ([0x5F, 0b11_01_11_11], 1));
}

/// SD Gundam G-Next. The console meanwhile leaves other bytes on its own bus.
#[test]
fn the_sa1_has_its_own_open_bus() {
    assert_eq!(after_sa1(|sa1| copy(sa1, 0x5000, 0, 1)).peek(0x3000), 0x50);
}

/// Pachi-Slot Monogatari.
#[test]
fn with_no_bw_ram_the_battery_keeps_iram() {
    let mut console = cartridge(0, |_| {}, |sa1| _ = sa1.store(5, &[7])).console();
    console.run_frame();
    assert_eq!((console.save_ram().len(), console.save_ram()[5]), (2048, 7));
}

/// Every SA-1 game runs too fast without wait states. Both CPUs run four ADCs and a jump, 15 cycles, and the SA-1
/// counts its passes. The expected speeds are from captures of Vitor Vilela's speed test on a 1L8B-10 board.
#[test]
fn the_sa1_runs_as_fast_as_hardware_beside_the_console() {
    const ROM: u16 = 0xB000;
    let captures = [
        (0x0100, ROM, 10.068),
        (ROM, ROM, 5.043),
        (ROM, 0x3100, 10.737),
        (0x3100, 0x3100, 3.722),
        (ROM, 0x6100, 5.369),
        (0x6100, 0x6100, 2.690),
    ];
    for (console_at, sa1_at, megahertz) in captures {
        // Once a frame the console passes its NMI on, and the SA-1 stores its count.
        let enter = |at, register, nmi| {
            move |cpu: &mut Program| _ = cpu.store(register, &[nmi]).bytes(&[0xC2, 0x20]).absolute(0x4C, at)
        };
        let code = |at: u16| [&[0x69, 0, 0, 0x69, 0, 0, 0x69, 0, 0, 0x69, 1, 0, 0x4C][..], &at.to_le_bytes()].concat();
        let mut program = cartridge(5, enter(console_at, 0x4200, 0x80), enter(sa1_at, 0x220A, 0x10));
        program.org(ROM).bytes(&code(ROM)).org(SA1_HANDLER).bytes(&[0x85, 0x10, 0xA2, 0x10, 0x8E, 0x0B, 0x22, RTI]);
        program.org(NMI_HANDLER).bytes(&[0xA2, 0x10, 0x8E, 0x00, 0x22, RTI]);
        let mut console = program.console();
        for at in [0x0100, 0x3100, 0x6100] {
            (at..).zip(code(at as u16)).for_each(|(address, byte)| console.poke(address, byte));
        }
        let mut passes = || {
            console.run_frame();
            u16::from_le_bytes(bytes(&console, 0x3010))
        };
        let [_, before, after] = [passes(), passes(), passes()];
        let measured = f64::from(after.wrapping_sub(before)) * 15.0 * 60.0988 / 1e6;
        assert!((measured / megahertz - 1.0).abs() < 0.01, "{console_at:04X} beside {sa1_at:04X}: {measured}");
    }
}

/// -300 x 7 = -2100 = $FFFFF7CC. -100 = 7 x -15 + 5. Twice $7FFF squared is $7FFE0002.
#[test]
fn arithmetic_multiplies_divides_and_accumulates() {
    let console = after_sa1(|sa1| {
        copy(sa1.store(0x2250, &[0, 0xD4, 0xFE, 7, 0]), 0x2306, 0, 4);
        copy(sa1.store(0x2250, &[1, 0x9C, 0xFF, 7, 0]), 0x2306, 4, 4);
        copy(sa1.store(0x2250, &[2, 0xFF, 0x7F, 0xFF, 0x7F]).store(0x2253, &[0xFF, 0x7F]), 0x2306, 8, 6);
    });
    assert_eq!(bytes(&console, 0x3000), [0xCC, 0xF7, 0xFF, 0xFF, 0xF1, 0xFF, 5, 0, 2, 0, 0xFE, 0x7F, 0, 0]);
}

/// The stream is $76543210, read 4 bits at a time: first by writing the length, then by reading.
#[test]
fn the_bit_reader_moves_on_in_both_modes() {
    let console = after_sa1(|sa1| {
        let here = sa1.at;
        sa1.org(DATA).bytes(&[0x10, 0x32, 0x54, 0x76]).org(here).store(0x2259, &[0x00, 0xE0, 0]);
        copy(sa1.store(0x2258, &[4]).store(0x2258, &[0x84]), 0x230C, 0, 2);
        copy(sa1, 0x230C, 2, 2);
    });
    assert_eq!(bytes(&console, 0x3000), [0x21, 0x43, 0x32, 0x54]);
}

#[test]
fn dma_copies_between_the_memories_and_interrupts() {
    let console = after_sa1(|sa1| {
        sa1.store(0x220A, &[0x20]).bytes(&[CLI]).store(0x2230, &[0x80]).store(0x2238, &[200, 0]);
        sa1.store(0x2232, &[0xC0, 0xFF, 0, 0x00, 0x02]).bytes(&[0xA5, 0x70, 0xF0, 0xFC]);
        sa1.store(0x2230, &[0x86]).store(0x2238, &[5, 0]).store(0x2232, &[0, 2, 0, 0x10, 0, 0x40]).nops(30);
    });
    assert_eq!((&bytes(&console, 0x40_0010), console.peek(0x3070)), (b"SUPER\xFF", 2));
}

/// Pixels 0, 1, 2, 3, 3, 2, 1, 0 are $5A in plane 0 and $3C in plane 1, and packed $E4, $1B.
#[test]
fn both_kinds_of_character_conversion_make_planes() {
    let by_registers = after_sa1(|sa1| {
        sa1.store(0x2230, &[0xA0, 2])
            .store(0x2235, &[0, 1])
            .store(0x2240, &[0; 8])
            .store(0x2248, &[0, 1, 2, 3, 3, 2, 1, 0]);
    });
    assert_eq!(bytes(&by_registers, 0x3100), [0, 0, 0x5A, 0x3C]);

    let fetch = |console: &mut Program| {
        // Row 1 of the second of two characters across.
        console.nops(20).store(0x6006, &[0xE4, 0x1B]).store(0x2231, &[0x06, 0, 0, 0x40, 0, 1]);
        copy(console.channel(0, 0, 0x80, 0x40_0000, 32).store(0x420B, &[1]), 0x2300, 0x100, 1);
    };
    let mut from_bitmap = cartridge(5, fetch, |sa1| _ = sa1.store(0x2230, &[0xB0])).console();
    from_bitmap.run_frame();
    assert_eq!((bytes(&from_bitmap, 16), from_bitmap.peek(0x100)), ([0xFF, 0xFF, 0x5A, 0x3C], 0x20));
}

/// The timer wakes the SA-1 on line 100, which then interrupts the console through a vector of its choice.
#[test]
fn the_timer_and_messages_raise_interrupts() {
    let mut program = cartridge(
        5,
        |console| _ = console.store(0x2201, &[0x80]).bytes(&[CLI]),
        |sa1| {
            sa1.store(0x220A, &[0x40]).store(0x2212, &[0, 0, 100, 0]).store(0x2210, &[2]).bytes(&[WAI]);
            copy(sa1, 0x2302, 0, 4);
            sa1.store(0x220E, &[0x00, 0xB0]).store(0x2209, &[0xC5]);
        },
    );
    let trace = program.org(0xB000).load(0x2300).store(0x2202, &[0x80]).load(0x3002).bytes(&[RTI]).trace(1);
    assert_eq!(trace.entries(0xB000).iter().map(|entry| entry.position.line).collect::<Vec<_>>(), [100]);
    assert_eq!([trace.reads_of(0x2300)[0].value, trace.reads_of(0x3002)[0].value], [0xC5, 100]);
}

#[test]
fn the_rom_is_switched_in_blocks_of_one_mib() {
    let switch = |console: &mut Program| {
        copy(
            console.bytes(&[0xAF, 0, 0, 0xC0, 0x85, 0]).store(0x2220, &[1]).bytes(&[0xAF, 0, 0, 0xC0, 0x85, 1]),
            0x8000,
            2,
            1,
        );
    };
    let mut program = cartridge(5, switch, |_| {});
    program.image.resize(2 << 20, 0x55);
    let mut console = program.console();
    console.run_frame();
    // Bank $00 follows the register only if its bit 7 is set.
    assert_eq!(bytes(&console, 0), [0x78, 0x55, 0x78]);
}

/// Code for either CPU that shares a few bytes with the other, waits on them, and writes its own `registers`.
fn random_code(program: &mut Program, rng: &mut Rng, registers: &[(u16, u8)]) {
    let top = program.at;
    for _ in 0..120 {
        let shared = rng.pick(&[0x3080, 0x3080, 0x3400, 0x6000]) + rng.below(6) as u16;
        let (register, mask) = rng.pick(registers);
        match rng.below(20) {
            0..=2 => program.absolute(0xEE, shared),
            3 => program.bytes(&[0xC2, 0x20]).absolute(0xEE, shared).bytes(&[0xE2, 0x20]),
            4..=6 => program
                .absolute(0x6D, rng.pick(&[shared, shared, 0x2300, 0x2301, 0x2302, 0x2306, 0x230D, 0x8123]))
                .absolute(0x8D, 0x200),
            7..=11 => program.store(register, &[rng.byte() & mask]),
            12 | 13 => program.bytes(&[0xA2, rng.byte(), 0xCA, 0xD0, 0xFD]),
            14 => program.bytes(&[rng.pick(&[CLI, CLI, 0x78])]),
            15 if rng.below(6) == 0 => program.load(0x3070).absolute(0xCD, 0x3070).bytes(&[0xF0, 0xFB]),
            16 if rng.below(6) == 0 => program.bytes(&[WAI]),
            17 if register == 0x420D => {
                program.channel(0, 0, 0x18, rng.pick(&[0x8000, 0x40_0000]), 900).store(0x420B, &[1])
            }
            18 if register == 0x420D => program.absolute(0x2C, 0x4212).bytes(&[0x50, 0xFB]),
            _ => program.nops(rng.below(4) as usize),
        };
    }
    program.absolute(0x4C, top);
}

fn generated(seed: u64) -> Program {
    let console = |console: &mut Program| {
        let here = console.at;
        console.org(NMI_HANDLER).bytes(&[0x08, 0xE2, 0x20, 0x48]).store(0x2200, &[0x10]).bytes(&[0x68, 0x28, RTI]);
        console.org(IRQ_HANDLER).bytes(&[0x08, 0xE2, 0x20, 0x48]).store(0x2202, &[0xA0]).bytes(&[0x68, 0x28, RTI]);
        console.org(here).absolute(0x5C, here + 4).bytes(&[0x80]).store(0x4200, &[0x80]);
        let mut registers =
            vec![(0x2200, 0x9F), (0x2200, 0x9F), (0x2201, 0xA0), (0x2224, 1), (0x2231, 0x9F), (0x420D, 1), (0x420D, 0)];
        registers.push(Rng(seed).pick(&[(0x2200, 0xDF), (0x2200, 0x3F), (0x2221, 0x87), (0x2236, 7)]));
        random_code(console, &mut Rng(seed), &registers);
    };
    let sa1 = |sa1: &mut Program| {
        let here = sa1.at;
        sa1.org(SA1_HANDLER)
            .bytes(&[0x08, 0xE2, 0x20, 0x48, 0xE6, 0x70])
            .store(0x220B, &[0xF0])
            .bytes(&[0x68, 0x28, RTI]);
        sa1.org(here).store(0x220A, &[0xF0]).store(0x2236, &[4]).store(0x2232, &[0, 0x80, 0]);
        let dma = [(0x2230, 0xB7), (0x2238, 0xFF), (0x2237, 0), (0x2235, 0xFF), (0x2247, 0xFF)];
        let others = [
            (0x2209, 0x8F),
            (0x2209, 0x8F),
            (0x2210, 0x83),
            (0x2212, 0xFF),
            (0x2225, 0x81),
            (0x2254, 0xFF),
            (0x2258, 0x8F),
        ];
        random_code(sa1, &mut Rng(!seed), &[&dma[..], &others].concat());
    };
    cartridge(5, console, sa1)
}

#[test]
fn lock_step_equals_the_default_mode() {
    for seed in common::seeds(24) {
        assert_lockstep_agrees(&generated(seed).rom(), Config::default(), 6, &format!("seed {seed}"));
    }
}

#[test]
fn a_state_resumes_from_any_frame() {
    for seed in common::seeds(8) {
        assert_resumes_from_any_frame(&generated(seed).rom(), Config::default(), 8, &format!("seed {seed}"));
    }
}

#[test]
fn a_damaged_state_is_refused_or_runs() {
    common::assert_damaged_chip_states_are_harmless(&generated(1).rom(), Config::default());
}
