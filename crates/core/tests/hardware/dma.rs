use supercycle::Accessor;

use crate::common::*;

/// The clocks from a NOP's fetch, just after the write to $420B, to the next fetch.
fn dma_pause(delay: usize, count: u16) -> (u64, u64) {
    let mut program = Program::new();
    program.channel(0, 0, 0xFF, 0x8000, count).wait_for_dot(3, 0).nops(delay).store(0x420B, &[1]);
    let nop = program.at;
    let trace = program.nops(2).forever().trace(1);
    let (before, after) = (trace.entries(nop)[0].time, trace.entries(nop + 1)[0].time);
    // The fetch ends 4 clocks after its read, and a NOP with no DMA takes 14.
    ((before + 4) % 8, after - before - 14)
}

/// Power Rangers: Fighting Edition. These are the four examples in anomie's timing document: 3 bytes cost 40 clocks,
/// after 2 to 8 of alignment, rounded up past the next multiple of 6.
#[test]
fn a_dma_aligns_to_8_clocks_and_then_to_the_cpu_cycle() {
    let mut pauses: Vec<_> = (0..4).map(|delay| dma_pause(delay, 3)).collect();
    pauses.sort_unstable();
    assert_eq!(pauses, [(0, 54), (2, 48), (4, 48), (6, 48)]);
}

/// Battle Grand Prix. 100 bytes cost 816 clocks and cross one refresh, whose 40 are no multiple of 6.
#[test]
fn the_realignment_after_a_dma_leaves_out_refresh() {
    for (phase, pause) in (0..4).map(|delay| dma_pause(delay, 100)) {
        assert_eq!(pause, (8 - phase + 816) / 6 * 6 + 6 + 40);
    }
}

/// Krusty's Super Fun House.
#[test]
fn a_dma_cannot_read_registers_or_copy_work_ram_to_its_port() {
    let mut program = Program::new();
    program.store(0x10, &[0x55]).channel(0, 0, 0x80, 0x4301, 1).channel(1, 0, 0x80, 0x10, 1);
    let mut console = program.store(0x420B, &[3]).nops(1).forever().console();
    console.run_frame();
    // The NOP's opcode was the last byte on the bus.
    assert_eq!(console.work_ram()[..2], [NOP, 0]);
}

/// Heian Fuuunden and Super Mario World.
#[test]
fn channel_registers_start_as_ff_and_read_back() {
    let mut program = Program::new();
    (0x4370..0x437C).for_each(|register| _ = program.load(register).store(register, &[register as u8]).load(register));
    let trace = program.load(0x437F).load(0x437C).forever().trace(1);
    assert!((0x4370..0x437C).all(|register| values(&trace.reads_of(register)) == [0xFF, register as u8]));
    assert_eq!([trace.reads_of(0x437F)[0].value, trace.reads_of(0x437C)[0].value], [0x7B, 0x43]);
}

/// A program whose HDMA `channels` start with the second frame, and then runs `rest`.
fn with_hdma(table: &[u8], set_up: impl Fn(&mut Program) -> &mut Program, channels: u8) -> Program {
    let mut program = Program::new();
    let start = program.at;
    set_up(program.org(DATA).bytes(table).org(start))
        .wait_for_vblank(true)
        .store(0x420C, &[channels])
        .wait_for_vblank(false);
    program
}

/// Dekitate High School.
#[test]
fn hdma_interrupts_a_dma_and_cancels_one_on_its_channel() {
    for (channel, finishes) in [(1, true), (0, false)] {
        let mut program = with_hdma(&[0xFF], |program| program.channel(0, 0, 0xF0, DATA.into(), 1000), 1);
        let trace = program.channel(1, 0, 0xF0, 0x8000, 1000).store(0x420B, &[1 << channel]).forever().trace(2);
        let first_line = trace.writes_to(0x21F0).iter().filter(|write| write.position.line < 8).count();
        // HDMA adds one byte on each of the 8 lines.
        assert_eq!(first_line == 1008, finishes, "{first_line}");
    }
}

/// Batman Forever and The Lost Vikings set the bits that fix or decrement a DMA's address.
#[test]
fn hdma_always_counts_up_but_obeys_its_direction() {
    for control in [0x08, 0x10] {
        let mut program =
            with_hdma(&[0x83, 7, 8, 9, 0], |program| program.channel(0, control, 0xF0, DATA.into(), 0), 1);
        assert_eq!(values(&program.forever().trace(2).writes_to(0x21F0)), [7, 8, 9]);
    }
    let mut program = with_hdma(&[1, 0x00, 0x01, 0], |program| program.channel(0, 0xC0, 0x3E, DATA.into(), 0), 1);
    assert_eq!(program.forever().trace(2).writes_to(0x100).len(), 1);
}

/// Aladdin and Super Ghouls'n Ghosts enable a channel in mid-frame.
#[test]
fn a_late_channel_transfers_at_once_only_if_another_started_the_frame() {
    for (others, transfers) in [(0, 0), (2, 1)] {
        let mut program = with_hdma(&[0], |program| program.channel(1, 0, 0xF1, DATA.into(), 0), others);
        program.channel(0, 0, 0xF0, 0, 0).store(0x4308, &[0x00, 0xE0, 2]).store(0x420C, &[1]);
        assert_eq!(program.forever().trace(2).writes_to(0x21F0).len(), transfers);
    }
}

/// Touge Densetsu. Each table is one entry of 3 bytes, then the end mark and $12, $34.
#[test]
fn only_the_last_indirect_channel_reads_half_an_address_at_its_end() {
    let both = |program: &mut Program| {
        _ = program.channel(0, 0x40, 0xF0, DATA.into(), 0).channel(1, 0x40, 0xF0, DATA.into(), 0)
    };
    let mut program = with_hdma(
        &[1, 0, 0, 0, 0x12, 0x34],
        |program| {
            both(program);
            program
        },
        3,
    );
    let registers = [0x4305, 0x4306, 0x4308, 0x4315, 0x4316, 0x4318];
    program.wait_for_dot(5, 0);
    registers.iter().for_each(|&register| _ = program.load(register));
    let trace = program.forever().trace(2);
    assert_eq!(registers.map(|register| trace.reads_of(register.into())[0].value), [0x12, 0x34, 6, 0, 0x12, 5]);
}

/// Full Throttle and Super Bonk.
#[test]
fn hdma_is_sampled_at_clock_1104_and_costs_nothing_once_ended() {
    let mut sides = [false; 2];
    for dot in 240..262 {
        let mut program = with_hdma(&[0xFF], |program| program.channel(0, 0, 0xF0, DATA.into(), 0), 1);
        let trace = program.store(0x420C, &[0]).wait_for_dot(5, dot).store(0x420C, &[1]).forever().trace(2);
        let in_time = trace.writes_to(0x420C)[2].position.clock < 1104;
        assert_eq!(trace.writes_to(0x21F0)[0].position.line, if in_time { 5 } else { 6 });
        sides[usize::from(in_time)] = true;
    }
    assert_eq!(sides, [true; 2]);

    let trace = with_hdma(&[1, 0, 0], |program| program.channel(0, 0, 0xF0, DATA.into(), 0), 1).forever().trace(2);
    let late: Vec<_> = trace.reads.iter().rev().take(2000).collect();
    // A taken BRA has 8 clocks and then 14 between its reads, and a refresh adds 40.
    assert!(late.iter().all(|read| read.by != Accessor::Dma));
    assert!(late.windows(2).all(|pair| matches!(pair[0].time - pair[1].time, 8 | 14 | 48 | 54)));
}
