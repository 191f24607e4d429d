//! Changes to memory and registers, and to the host's console.

use supercycle_debugger::Motion::{Frame, Into, Run};
use supercycle_debugger::Processor::{Cpu, Sa1, Spc700, SuperFx};
use supercycle_debugger::{Command, Debugger, EditError, Motion, Processor, Progress, Space};

use crate::rig::*;

#[test]
fn every_ram_can_be_changed_whichever_processor_has_stopped() {
    for (name, processor) in [("game", Cpu), ("game", Spc700), ("sa1", Sa1), ("superfx", SuperFx)] {
        let mut debugger = debugger(name);
        // By now each has set up its video.
        (0..6).for_each(|_| _ = debugger.step(Frame, Cpu));
        debugger.step(Into, processor);
        let memories = Space::ALL.into_iter().filter(|space| !matches!(space, Space::Bus(_) | Space::Rom));
        // No program here uses the last byte but two of any of them.
        let places: Vec<_> = memories.filter_map(|space| Some((space, debugger.size(space).checked_sub(3)?))).collect();
        let look = |debugger: &Debugger| places.iter().map(|&(space, at)| debugger.peek(space, at)).collect::<Vec<_>>();
        let before = look(&debugger);
        places.iter().for_each(|&(space, at)| debugger.write_memory(space, at, &[0x0B]).unwrap());
        let after = vec![Some(0x0B); places.len()];
        assert_eq!(look(&debugger), after, "{processor:?}");
        // Far enough back that the 65816 is in an earlier step.
        debugger.back(Frame, Cpu);
        debugger.back(Frame, Cpu);
        assert_eq!(look(&debugger), before, "{processor:?}");
        (0..3).for_each(|_| _ = debugger.step(Frame, Cpu));
        assert_eq!(look(&debugger), after, "{processor:?}");
    }
}

#[test]
fn a_changed_register_is_what_the_next_instruction_uses() {
    // INX; DEC X in the boot program; INX; INC R10.
    let cases: [(_, Processor, _, _, _); 4] = [
        ("game", Cpu, "upload_driver::next + 11", "x", 0x42),
        ("game", Spc700, "$FFC6", "x", 0x40),
        ("sa1", Sa1, "$A00F", "x", 0x42),
        ("superfx", SuperFx, "span + 2", "r10", 0x42),
    ];
    for (name, processor, place, register, expected) in cases {
        let mut debugger = debugger(name);
        debugger.run_to(processor, place);
        debugger.set_register(processor, processor.register(register).unwrap(), 0x41).unwrap();
        debugger.step(Into, processor);
        assert_eq!(debugger.evaluate(register, processor), Ok(expected), "{processor:?}");
        for &register in processor.registers() {
            let value = debugger.registers(processor).unwrap().get(register);
            let before = debugger.registers(processor).unwrap();
            debugger.set_register(processor, register, value).unwrap();
            let after = debugger.registers(processor).unwrap();
            assert!(processor.registers().iter().all(|&one| before.get(one) == after.get(one)), "{register:?}");
        }
    }
}

#[test]
fn edits_that_cannot_be_made_are_refused() {
    let (mut debugger, a) = (debugger("game"), Spc700.register("a").unwrap());
    assert_eq!(debugger.write_memory(Space::WorkRam, 0, &[1]), Err(EditError::Running));
    debugger.pause();
    assert_eq!(debugger.write_memory(Space::Bus(Cpu), 0x1FFF, &[1, 1]), Err(EditError::NotRam(0x2000, "65816 bus")));
    assert_eq!(debugger.write_memory(Space::Rom, 0, &[1]), Err(EditError::NotRam(0, "ROM")));
    assert_eq!(debugger.write_memory(Space::Oam, 544, &[1]), Err(EditError::NotRam(544, "OAM")));
    assert_eq!(debugger.set_register(Spc700, a, 1), Err(EditError::WithinInstruction("SPC700")));
    assert_eq!(debugger.set_register(Cpu, Cpu.register("db").unwrap(), 256), Err(EditError::TooWide(8)));
    assert!(!debugger.has_pending_edits());
}

#[test]
fn an_edit_in_the_past_replaces_the_future_and_is_handed_to_the_host() {
    let (mut debugger, mut host) = (debugger("game"), console("game"));
    debugger.run_to(Cpu, "read_pad");
    let (frame, best) = (debugger.stop().unwrap().moment.frame, debugger.address("best"));
    (0..5).for_each(|_| _ = debugger.step(Frame, Cpu));
    (0..5).for_each(|_| _ = debugger.back(Motion::To(debugger.address("read_pad")), Cpu));
    debugger.write_memory(Space::Bus(Cpu), best, &[0x34, 0x12]).unwrap();
    debugger.resume(Command::new(Run, Cpu));
    assert_eq!(debugger.run(&mut |_| panic!("the frame has its input")), Progress::EditedFrame);
    host.restore(debugger.present()).unwrap();
    assert_eq!((host.frame_count(), host.peek(best + 1)), (frame + 1, 0x12));
}

#[test]
fn the_debugger_follows_a_host_that_is_poked_or_loads_a_state() {
    let (mut debugger, mut host) = (debugger("game"), console("game"));
    let start = host.snapshot();
    for _ in 0..3 {
        debugger.follow(&host);
        assert_eq!(debugger.run(&mut |_| {}), Progress::Frame);
        host.run_frame();
    }
    debugger.pause();
    host.poke(0x7F_0000, 9);
    debugger.follow(&host);
    assert_eq!((debugger.address("[$7F0000]"), debugger.back(Frame, Cpu).moment.frame), (9, 2));
    host.restore(&start).unwrap();
    debugger.follow(&host);
    assert_eq!((debugger.place(Cpu), debugger.frames_behind()), ("reset".into(), 0));
}
