//! Breakpoints, watchpoints and their conditions.

use supercycle_debugger::Processor::{Cpu, Sa1, Spc700, SuperFx};
use supercycle_debugger::{
    Access, Breakpoint, BreakpointError, Debugger, ExpressionError, Motion, Reason, Space, Stop,
};

use crate::rig::*;

fn access(stop: Stop) -> Access {
    let Reason::Watchpoint(_, access) = stop.reason else { panic!("{stop:?}") };
    access
}

fn when(debugger: &Debugger, condition: &str, breakpoint: Breakpoint) -> Breakpoint {
    Breakpoint { condition: Some(debugger.parse(condition, breakpoint.processor).unwrap()), ..breakpoint }
}

#[test]
fn a_breakpoint_holds_at_mirrors_and_only_where_its_condition_does() {
    let mut debugger = debugger("game");
    let mirror = Breakpoint { id: 7, ..Breakpoint::at(Cpu, 0x80_0000 | debugger.address("read_pad")) };
    let stop = debugger.hit(when(&debugger, "{frame} == 3 && !p.m", mirror));
    assert_eq!((stop.reason, debugger.place(Cpu)), (Reason::Breakpoint(7), "read_pad".into()));
    assert_eq!(debugger.address("{frame}"), 3);
}

#[test]
fn the_earliest_stop_wins_whichever_processor_is_run_first() {
    let mut debugger = debugger("sa1");
    let everywhere = |processor, start| Breakpoint { length: 0x8000, ..Breakpoint::at(processor, start) };
    debugger.set_breakpoints([Cpu, Spc700, Sa1].map(|processor| everywhere(processor, 0x8000)).into()).unwrap();
    let stops: Vec<_> = (0..40).map(|_| debugger.step(Motion::Run, Cpu).moment).collect();
    assert!(stops.is_sorted() && [Cpu, Spc700, Sa1].iter().all(|one| stops.iter().any(|stop| stop.processor == *one)));
    assert!(stops.iter().rev().skip(1).all(|expected| debugger.back(Motion::Run, Cpu).moment == *expected));
}

#[test]
fn watchpoints_see_each_processors_accesses_and_stop_with_memory_as_they_left_it() {
    let mut sa1 = debugger("sa1");
    // $3010 is the mirror of I-RAM that the SA-1 does not use.
    let seen = access(sa1.hit(when(&sa1, ".value == 200", on_write(Sa1, 0x3010))));
    assert_eq!(seen, Access { address: 0x10, value: 200, writes: true, from: SA1_ROUTINE });
    assert_eq!((sa1.peek(Space::Bus(Cpu), 0x3010), sa1.program_counter(Sa1)), (Some(200), SA1_ROUTINE + 2));
    assert_eq!(access(sa1.hit(on_read(Sa1, 0x10))).value, 200);
    // A condition of the 65816's sees what the SA-1 has written up to then.
    let seen = access(sa1.hit(when(&sa1, "[$3010] - .value <= 1", on_read(Cpu, 0x3010))));
    assert_eq!((seen.from, sa1.stop().unwrap().moment.frame), (0xD000, 1));

    let mut superfx = debugger("superfx");
    let points = 0x70_0000 + superfx.address("POINTS");
    let written = access(superfx.hit(on_write(SuperFx, points)));
    assert_eq!(superfx.disassemble(SuperFx, written.from, 0, 1)[0].text, "STW (R10)");
    assert_eq!(superfx.evaluate("[$700000 + r10]", SuperFx), Ok(written.value.into()));
    assert_eq!(access(superfx.hit(on_read(SuperFx, points))).from, superfx.address("span + 1"));

    // The boot program greets the 65816 with $AA, by the instruction at $FFC9.
    let mut game = debugger("game");
    let seen = access(game.hit(on_write(Spc700, 0xF4)));
    assert_eq!((seen.value, seen.from), (0xAA, 0xFFC9));
    assert_eq!(game.describe_stop().unwrap(), "The SPC700 at $FFC9 wrote $AA to $00F4");
}

#[test]
fn dma_and_the_video_memories_are_watched() {
    let mut debugger = debugger("game");
    let seen = access(debugger.hit(Breakpoint { space: Space::Cgram, length: 512, ..on_write(Cpu, 0) }));
    assert_eq!(debugger.peek(Space::Cgram, seen.address), Some(seen.value));
    assert_ne!(seen.value, 0);
    // Each NMI sends the sprites by DMA.
    let seen = access(debugger.hit(on_read(Cpu, debugger.address("oam + 543"))));
    assert_eq!(debugger.disassemble(Cpu, seen.from, 1, 1).iter().filter(|row| row.text == "STA MDMAEN").count(), 1);
}

#[test]
fn breakpoints_that_cannot_work_are_refused() {
    let mut debugger = debugger("game");
    let mut refusal = |breakpoints| debugger.set_breakpoints(breakpoints).unwrap_err();
    assert_eq!(refusal(vec![Breakpoint::at(Cpu, 0); 4097]), BreakpointError::TooMany);
    assert_eq!(refusal(vec![Breakpoint::at(Spc700, 0x1_0000)]), BreakpointError::Range("SPC700 bus"));
    assert_eq!(refusal(vec![Breakpoint::at(Sa1, 0)]), BreakpointError::Range("SA-1 bus"));
    let in_vram = Breakpoint { space: Space::Vram, ..on_read(Cpu, 0) };
    assert_eq!(refusal(vec![in_vram]), BreakpointError::Unreachable("65816", "VRAM"));
}

#[test]
fn expressions_have_rusts_precedence_and_name_their_faults() {
    let mut debugger = debugger("game");
    debugger.pause();
    let value = |text: &str| debugger.evaluate(text, Cpu);
    // The reset vector is $8000, and the stack pointer starts at $01FF.
    let cases = [
        ("1 + 2 * 3 - 4 - 1", 2),
        ("$F0 | %11 & 0x1 == 241", 1),
        ("-7 / 2 % 2 + ~0 + (1 << 4 >> 1) + 5 / 0", 6),
        ("{$FFFC} ^ [$FFFD] != 0 || 0", 1),
        ("S + p.e + .frame + .line", 0x200),
        ("spc::start - ::LANES + nmi::ignore - ignore", 0x210 - 5),
    ];
    assert_eq!(cases.map(|(text, _)| value(text).unwrap()), cases.map(|case| case.1));
    let errors = ["1 +", "(1", "1 = 2", "12x", "r0", "done"].map(|text| value(text).unwrap_err().to_string());
    let causes =
        ["a number or a name at the end", ") at the end", "an operator", "\"12x\"", "of the 65816", "scope::name"];
    assert!(errors.iter().zip(causes).all(|(error, cause)| error.contains(cause)), "{errors:#?}");
    assert_eq!([value(&"(".repeat(1000)), value(&"1".repeat(1025))], [const { Err(ExpressionError::TooLarge) }; 2]);
    assert_eq!(value(&("1+".repeat(500) + "1")), Ok(501));
}
