use supercycle::Buttons;

use crate::common::*;

/// B and R are the first and last buttons to be sent.
const HELD: Buttons = Buttons::B.union(Buttons::R);

fn trace(program: &mut Program) -> Trace {
    let mut console = program.forever().console();
    console.set_pad(0, HELD);
    Trace::of(&mut console, 2)
}

/// When the busy flag rises in the first frame: the first multiple of 256 from clock 130 of line 225.
const READ_START: u64 = (225 * 1364_u64 + 130).next_multiple_of(256);

/// SpellCraft and Zenkoku Koukou Soccer 2.
#[test]
fn the_automatic_read_is_busy_for_4224_clocks_and_shows_partial_values() {
    let mut program = Program::new();
    program.store(0x4200, &[1]).wait_for_vblank(true);
    (0..80).for_each(|_| _ = program.load(0x4212).load(0x4218));
    let trace = trace(&mut program);
    let busy = READ_START..READ_START + 4224;
    assert!(trace.reads_of(0x4212).iter().all(|read| (read.value & 1 == 1) == busy.contains(&read.time)));
    for read in trace.reads_of(0x4218) {
        // The first bit arrives after 384 clocks, and another every 256.
        let bits = (read.time.saturating_sub(READ_START + 128) / 256).min(16);
        assert_eq!(read.value, (u32::from(HELD.bits()) << bits >> 16) as u8);
    }
}

/// Wolverine: Adamantium Rage and Secret of Mana. While the manual strobe stays high, every bit is the first button.
#[test]
fn the_pad_latch_is_the_manual_strobe_or_the_automatic_one() {
    let mut program = Program::new();
    program.store(0x4016, &[1]).store(0x4200, &[1]).wait_for_vblank(true).nops(400).load(0x4218);
    assert_eq!(values(&trace(&mut program).reads_of(0x4218)), [0xFF]);
}

/// Pocky & Rocky enables the read near line 226.
#[test]
fn a_read_enabled_late_does_not_start_and_one_disabled_stops() {
    let mut late = Program::new();
    late.wait_for_vblank(true).nops(100).store(0x4200, &[1]).nops(400).load(0x4219);
    assert_eq!(values(&trace(&mut late).reads_of(0x4219)), [0]);

    let mut cut = Program::new();
    cut.store(0x4200, &[1]).wait_for_vblank(true).nops(70).store(0x4200, &[0]).load(0x4212).nops(400).load(0x4218);
    let trace = trace(&mut cut);
    let bits = (trace.writes_to(0x4200)[1].time - READ_START - 128) / 256;
    assert_eq!(
        (trace.reads_of(0x4212).last().unwrap().value & 1, values(&trace.reads_of(0x4218))),
        (0, vec![1 << (bits - 1)])
    );
}

/// Donkey Kong Country takes the ones as proof that a pad is plugged in.
#[test]
fn the_automatic_read_clocks_the_pad_so_that_later_reads_give_ones() {
    let mut program = Program::new();
    program.store(0x4200, &[1]).wait_for_vblank(true).nops(400).load(0x4016).load(0x4017);
    program.store(0x4016, &[1]).store(0x4016, &[0]).load(0x4016).load(0x4016);
    let trace = trace(&mut program);
    assert_eq!(values(&trace.reads_of(0x4016)).iter().map(|value| value & 3).collect::<Vec<_>>(), [1, 1, 0]);
    assert_eq!(trace.reads_of(0x4017)[0].value & 3, 1);
}
