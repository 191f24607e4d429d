//! Steps, in both directions.

use supercycle_debugger::Motion::{self, Frame, Into, Out, Over, Run, Scanline};
use supercycle_debugger::Processor::{Cpu, Sa1, Spc700, SuperFx};
use supercycle_debugger::{Breakpoint, CallKind, Command, Debugger, HISTORY_FRAMES, Reason};

use crate::program::{self, RTI};
use crate::rig::*;

#[test]
fn steps_back_retrace_steps_forward_on_every_processor_and_across_frames() {
    for (name, processor) in [("game", Cpu), ("game", Spc700), ("sa1", Sa1), ("superfx", SuperFx)] {
        let mut debugger = debugger(name);
        (0..4).for_each(|_| _ = debugger.step(Frame, Cpu));
        (0..6).for_each(|_| _ = debugger.back(Into, processor));
        let look = |debugger: &Debugger| (debugger.program_counter(processor), state(debugger.console()));
        let path: Vec<_> = (0..12).map(|_| (debugger.step(Into, processor), look(&debugger))).collect();
        assert_eq!((path[0].0.moment.frame, path[11].0.moment.frame), (3, 4), "{processor:?}");
        for expected in path.iter().rev().skip(1) {
            assert!((debugger.back(Into, processor), look(&debugger)) == *expected, "{processor:?}");
        }
    }
}

/// The trace is taken as each instruction begins. Enough are stepped that some begin on a clock of the 65816's.
#[test]
fn a_stop_shows_the_registers_that_its_instruction_finds() {
    for (name, processor) in [("game", Spc700), ("sa1", Sa1), ("superfx", SuperFx)] {
        let mut debugger = debugger(name);
        (0..4).for_each(|_| _ = debugger.step(Frame, Cpu));
        debugger.trace_mut().processors[processor as usize] = true;
        for _ in 0..40 {
            debugger.step(Into, processor);
            let traced = debugger.trace().entries().back().unwrap();
            let shown = (debugger.program_counter(processor), debugger.registers(processor).unwrap());
            assert_eq!(shown, (traced.address, traced.registers));
        }
    }
}

#[test]
fn calls_are_stepped_into_over_and_out_of_in_both_directions() {
    let mut debugger = debugger("game");
    debugger.run_to(Cpu, "forever + 2");
    let mut go = |command| {
        debugger.go(command);
        (debugger.place(Cpu), debugger.call_stack(Cpu).len())
    };
    let [into, over, out] = [Into, Over, Out].map(|motion| Command::new(motion, Cpu));
    // `jsr (modes,x)` follows a load of 2 bytes, and has 3.
    let (call, after) = (("reset::forever+2".to_owned(), 0), ("reset::forever+5".to_owned(), 0));
    assert_eq!([go(into), go(into)], [("attract".into(), 1), ("travel".into(), 2)]);
    assert_eq!([go(out), go(out.backward())], [("attract+3".into(), 1), call.clone()]);
    assert_eq!([go(over), go(over.backward())], [after.clone(), call]);
    assert_eq!([go(over), go(into.backward())], [after, ("attract::done".into(), 1)]);
}

#[test]
fn the_other_processors_have_call_stacks_too() {
    let mut sa1 = debugger("sa1");
    sa1.step(Motion::To(SA1_ROUTINE), Sa1);
    assert_eq!(sa1.call_stack(Sa1).iter().map(|call| call.from).collect::<Vec<_>>(), [SA1_LOOP]);
    sa1.step(Out, Sa1);
    assert_eq!(sa1.program_counter(Sa1), SA1_LOOP + 3);
    sa1.step(Motion::To(SA1_HANDLER), Sa1);
    assert_eq!(sa1.call_stack(Sa1).last().unwrap().kind, CallKind::Nmi);

    let mut game = debugger("game");
    game.hit(on_write(Spc700, 0xF3));
    let call = *game.call_stack(Spc700).last().expect("the driver writes the DSP in a routine");
    game.step(Out, Spc700);
    assert_eq!(game.program_counter(Spc700), call.from + 3);
}

/// The chip runs: LINK #4; IWT R15,#$9010; NOP; STOP; NOP. At $9010: INC R1; JMP R11; NOP.
#[test]
fn the_super_fx_shows_its_delay_slots_and_its_links() {
    let mut code = program::Program::new();
    code.store(0x303A, &[0x18]).store(0x301E, &[0x00, 0x90]).forever().org(0xFFD5).bytes(&[0x20, 0x14, 5, 0]);
    code.org(0x9000).bytes(&[0x94, 0xFF, 0x10, 0x90, 0x01, 0x00, 0x01]).org(0x9010).bytes(&[0xD1, 0x9B, 0x01]);
    let mut debugger = Debugger::new(console_of(&code.image));
    let path = [(); 7].map(|()| {
        debugger.step(Into, SuperFx);
        (debugger.program_counter(SuperFx), debugger.call_stack(SuperFx).len())
    });
    assert_eq!(path, [(0x9000, 0), (0x9001, 1), (0x9004, 1), (0x9010, 1), (0x9011, 1), (0x9012, 1), (0x9005, 0)]);
    debugger.back(Over, SuperFx);
    assert_eq!(debugger.program_counter(SuperFx), 0x9000);
}

#[test]
fn a_breakpoint_is_not_hit_twice_when_an_interrupt_comes_before_its_instruction() {
    let mut code = program::Program::new();
    code.store(0x4200, &[0x80]).bytes(&[program::WAI]);
    let after_wait = code.at.into();
    code.bytes(&[program::INX, 0x80, 0xFC]).org(program::NMI_HANDLER).bytes(&[0xC8, RTI]);
    let mut debugger = Debugger::new(console_of(&code.image));
    for passes in 0..3 {
        debugger.hit(Breakpoint::at(Cpu, after_wait));
        assert_eq!((debugger.address("x"), debugger.address("y")), (passes, passes + 1));
    }
}

/// The console of this cartridge sleeps in WAI, whose cycles take 6 clocks.
#[test]
fn scanlines_and_frames_are_stepped_while_the_cpu_sleeps() {
    let mut debugger = debugger("sa1");
    let mut go = |command| {
        debugger.go(command);
        let beam = debugger.console().position();
        assert!(beam.clock < 12, "{beam:?}");
        (debugger.console().frame_count(), beam.line)
    };
    let [frame, line] = [Frame, Scanline].map(|motion| Command::new(motion, Cpu));
    assert_eq!([go(frame), go(frame), go(line), go(line)], [(1, 225), (2, 225), (2, 226), (2, 227)]);
    assert_eq!([go(line.backward()), go(frame.backward()), go(line.backward())], [(2, 226), (2, 225), (1, 224)]);
    assert_eq!([go(line), go(frame.backward())], [(2, 225), (1, 225)]);
}

#[test]
fn running_back_finds_the_last_write_and_ends_where_the_history_does() {
    let mut debugger = debugger("game");
    (0..HISTORY_FRAMES + 20).for_each(|_| _ = debugger.run(&mut |_| {}));
    debugger.pause();
    let counted = debugger.address("{frame}");
    debugger.set_breakpoints(vec![on_write(Cpu, debugger.address("frame"))]).unwrap();
    debugger.back(Run, Cpu);
    debugger.back(Into, Cpu);
    assert_eq!(debugger.address("{frame}"), counted - 1);
    debugger.set_breakpoints(Vec::new()).unwrap();
    let stop = debugger.back(Run, Cpu);
    assert_eq!((stop.reason, stop.moment.frame, debugger.frames_behind()), (Reason::OldestMoment, 20, HISTORY_FRAMES));
}
