use supercycle::wdc65816::Step;

use crate::common::*;

/// Terranigma corrupts its sprites otherwise. The poll lands on each clock in turn as the delay grows.
#[test]
fn reading_the_nmi_flag_as_it_rises_does_not_clear_it() {
    let mut early_reads = 0;
    for delay in 0..26 {
        let mut program = Program::new();
        program.nops(delay).load(0x4210).bytes(&[0x10, 0xFB]).load(0x4210).load(0x4210).forever();
        let reads = program.trace(2).reads_of(0x4210);
        let [first, second, third] = reads[reads.len() - 3..] else { unreachable!() };
        let early = first.position.clock < 6;
        early_reads += usize::from(early);
        // The open bits keep $42, the last byte of the instruction, and the version is 2.
        assert_eq!([first.value, second.value, third.value], [0xC2, if early { 0xC2 } else { 0x42 }, 0x42]);
    }
    assert!(early_reads > 0);
}

/// Alien vs Predator and Pocky & Rocky.
#[test]
fn enabling_the_nmi_during_vblank_raises_it_unless_the_flag_was_read() {
    for (read, nmis) in [(0x0000, 1), (0x4210, 0)] {
        let trace = Program::new()
            .wait_for_vblank(true)
            .load(read)
            .store(0x4200, &[0x80])
            .store(0x4200, &[0])
            .forever()
            .trace(2);
        assert_eq!(trace.entries(NMI_HANDLER).len(), nmis);
    }
}

/// Chou Aniki enables the NMI with a 16-bit store, and needs the next instruction to run before the handler.
#[test]
fn a_late_nmi_waits_one_instruction() {
    let mut program = Program::new();
    program.wait_for_vblank(true).bytes(&[0xC2, 0x20]).absolute(0xA9, 0xFF80).absolute(0x8D, 0x4200);
    assert_eq!(program.bytes(&[INX; 4]).forever().trace(2).first_interrupt().x, 1);
}

/// F-1 Grand Prix and RoboCop vs Terminator.
#[test]
fn a_v_irq_fires_in_mid_line_when_it_is_enabled_there() {
    let mut program = Program::new();
    program.wait_for_dot(50, 100).store(0x4200, &[0x20]).bytes(&[CLI]).forever();
    let entries = program.org(IRQ_HANDLER).load(0x4211).bytes(&[RTI]).trace(1).entries(IRQ_HANDLER);
    assert_eq!((entries.len(), entries[0].position.line), (1, 50));
}

/// Shin Nihon Pro Wrestling '95 moves VTIME on to the next line just as that line begins.
#[test]
fn moving_vtime_at_the_line_change_rearms_the_irq() {
    let mut between_ticks = 0;
    for (nops, swaps) in (78..88).flat_map(|nops| (0..7).map(move |swaps| (nops, swaps))) {
        let mut program = Program::new();
        program.wait_for_dot(15, 300).store(0x4209, &[16]).store(0x4200, &[0x20]).bytes(&[WAI]).load(0x4211);
        // About a line, in NOPs of 14 clocks and XBAs of 20.
        program.nops(nops).bytes(&[0xEB; 7][..swaps]).store(0x4209, &[17]);
        let trace = program.nops(20).load(0x4211).forever().trace(1);
        let write = trace.writes_to(0x4209)[2].position;
        between_ticks += usize::from(write.line == 17 && (2..6).contains(&write.clock));
        assert_eq!(trace.reads_of(0x4211)[1].value & 0x80, 0x80, "{write:?}");
    }
    assert!(between_ticks > 0);
}

/// Traverse: Starlight & Prairie polls with a 16-bit load of $4210. The flag rises at 14 + 4 x HTIME.
#[test]
fn the_irq_flag_is_current_in_mid_instruction() {
    for delay in 0..30 {
        let mut program = Program::new();
        program.store(0x4207, &[200, 0, 3, 0]).store(0x4200, &[0x30]).nops(delay);
        let reads = program.bytes(&[0xC2, 0x20]).load(0x4210).bytes(&[0x10, 0xFB]).forever().trace(1).reads_of(0x4211);
        assert!(reads.iter().all(|read| (read.value >= 0x80) == (read.time >= 3 * 1364 + 14 + 4 * 200)));
        assert!(reads.last().unwrap().value >= 0x80);
    }
}

/// Top Gear 3000 waits with IRQs masked. The line falls at 18 + 4 x HTIME. Up to 4 clocks pass until a cycle starts,
/// waking takes two of 6, and the next fetch reads 4 clocks in.
#[test]
fn wai_ends_on_a_masked_irq_after_two_cycles() {
    let mut program = Program::new();
    program.store(0x4207, &[50, 0, 3, 0]).store(0x4200, &[0x30]).bytes(&[WAI]);
    let next = program.at;
    let trace = program.bytes(&[NOP]).forever().trace(1);
    let late = trace.entries(next)[0].position.clock - (18 + 4 * 50);
    assert!((16..=20).contains(&late) && trace.entries(IRQ_HANDLER).is_empty(), "{late}");
}

/// Wild Guns. The IRQ arrives during a DMA, which runs before the last cycle of the first INX.
#[test]
fn the_first_cycle_after_a_dma_does_not_see_an_interrupt() {
    let mut program = Program::new();
    program.store(0x4209, &[3, 0]).store(0x4200, &[0x20]).channel(0, 0, 0xFF, 0x8000, 1000).bytes(&[CLI]);
    assert_eq!(program.store(0x420B, &[1]).bytes(&[INX; 4]).forever().trace(1).first_interrupt().x, 2);
}

/// ActRaiser and Soul Blazer call BRK and COP from ordinary code.
#[test]
fn brk_and_cop_skip_their_signature_byte() {
    let trace = Program::new().bytes(&[0x00, INX, 0x02, INX]).forever().trace(1);
    assert_eq!((trace.entries(BRK_HANDLER).len(), trace.steps.last().unwrap().0.x), (2, 0));
}

/// Donkey Kong Country 2 loads and stores before it leaves emulation mode.
#[test]
fn reset_forces_all_of_emulation_mode() {
    let mut program = Program::new();
    program.bytes(&[0xC2, 0x34]).absolute(0xA2, 0x1234).bytes(&[0x9A, 0xDA, 0x2B, 0xDA, 0xAB]).forever();
    let mut console = program.console();
    console.run_frame();
    console.reset();
    let (cpu, first) = Trace::of(&mut console, 1).steps[0];
    assert_eq!((cpu.e, cpu.p.m, cpu.p.x, cpu.p.i, first), (true, true, true, true, Step::Opcode(0x78)));
    // One byte was left on the stack, and reset takes three more.
    assert_eq!((cpu.d, cpu.dbr, cpu.x, cpu.s), (0, 0, 0x34, 0x134 - 1 - 3));
}
