//! The multitap, mouse and guns, as a game reads them. The expected bits are from fullsnes.

mod common;

use common::{Program, Trace, assert_same_state, values};
use supercycle::{Buttons, Controllers, Device, Pointer, PointerButtons};

fn in_second_port(device: Device, pointers: [Pointer; 2]) -> Controllers {
    Controllers { devices: [Device::Pad, device], pointers, ..Controllers::default() }
}

fn pointer(x: i16, y: i16, buttons: PointerButtons) -> Pointer {
    Pointer { x, y, buttons }
}

fn strobe(program: &mut Program) -> &mut Program {
    program.store(0x4016, &[1]).store(0x4016, &[0])
}

fn read_32(program: &mut Program) -> &mut Program {
    (0..32).fold(program, |program, _| program.load(0x4017))
}

/// Runs `program` with each frame's input in turn, in both modes.
fn run(program: &mut Program, frames: &[Controllers]) -> Trace {
    let (mut trace, [mut watched, mut plain]) = (Trace::default(), [(); 2].map(|()| program.console()));
    watched.set_lockstep(true);
    for &controllers in frames {
        [&mut watched, &mut plain].into_iter().for_each(|console| console.set_controllers(controllers));
        watched.run_frame_observed(&mut trace);
        plain.run_frame();
        assert_same_state(&watched, &plain, "lock step");
    }
    trace
}

/// What came down one of the second port's data lines, in words of 32 bits.
fn words(trace: &Trace, line: u8) -> Vec<u32> {
    let word = |reads: &[u8]| reads.iter().fold(0, |word, read| word << 1 | u32::from(read >> line & 1));
    values(&trace.reads_of(0x4017)).chunks(32).map(word).collect()
}

/// Strobes and reads at the top of each frame.
fn each_frame(rest: impl Fn(&mut Program) -> &mut Program) -> Program {
    let mut program = Program::new();
    let top = program.at;
    rest(read_32(strobe(&mut program))).wait_for_vblank(true).wait_for_vblank(false).absolute(0x4C, top);
    program
}

#[test]
fn a_multitap_makes_itself_known_and_sends_two_pads_at_a_time() {
    let mut controllers = in_second_port(Device::Multitap, Default::default());
    controllers.pads[1..5].copy_from_slice(&[Buttons::B, Buttons::Y, Buttons::A, Buttons::R]);
    let mut program = Program::new();
    read_32(read_32(read_32(program.store(0x4016, &[1])).store(0x4016, &[0])).store(0x4201, &[0x7F]));
    let trace = run(program.forever(), &[controllers]);
    assert_eq!(words(&trace, 0), [0, 0x8000_FFFF, 0x0080_FFFF]);
    assert_eq!(words(&trace, 1), [0xFFFF_FFFF, 0x4000_FFFF, 0x0010_FFFF]);
}

#[test]
fn an_empty_port_sends_zeros() {
    assert_eq!(words(&run(&mut each_frame(|p| p), &[in_second_port(Device::Unplugged, Default::default())]), 0), [0]);
}

#[test]
fn a_mouse_reports_motion_once_and_keeps_its_direction() {
    let mouse = |x, y, buttons| in_second_port(Device::Mouse, [Pointer::default(), pointer(x, y, buttons)]);
    let frames = [mouse(5, -300, PointerButtons::PRIMARY), mouse(0, 0, PointerButtons::SECONDARY)];
    assert_eq!(words(&run(&mut each_frame(|p| p), &frames), 0), [0x0041_FF05, 0x0081_8000]);

    // Each clock during the strobe picks the next of 3 sensitivities. 32 leave the fastest, where 5 counts give 20.
    let mut faster = Program::new();
    read_32(read_32(faster.store(0x4016, &[1])).store(0x4016, &[0]));
    assert_eq!(words(&run(faster.forever(), &[mouse(5, 0, PointerButtons::empty())]), 0)[1] & 0xFF_00FF, 0x21_0014);
}

#[test]
fn the_super_scope_latches_the_beam_and_fires_once_a_press_unless_at_turbo() {
    let scope = |x, buttons| in_second_port(Device::SuperScope, [Pointer::default(), pointer(x, 50, buttons)]);
    let (fire, turbo) = (PointerButtons::PRIMARY, PointerButtons::TURBO);
    let frames = [
        scope(100, fire | PointerButtons::PAUSE),
        scope(100, fire),
        scope(100, fire | turbo),
        scope(-1, fire),
        scope(-1, fire),
    ];
    let trace =
        run(&mut each_frame(|program| program.wait_for_dot(200, 0).load(0x213F).load(0x213C).load(0x213D)), &frames);
    assert_eq!(
        words(&trace, 0).iter().map(|word| word >> 16).collect::<Vec<_>>(),
        [0x90FF, 0x00FF, 0xA0FF, 0xA2FF, 0xA2FF]
    );
    let latched: Vec<_> = values(&trace.reads_of(0x213F)).iter().map(|status| status & 0x40 != 0).collect();
    assert_eq!(latched[1..], [true, true, false, false]);
    assert_eq!([trace.reads_of(0x213C)[1].value, trace.reads_of(0x213D)[1].value], [100 + 40, 50 + 1]);
}

#[test]
fn two_justifiers_take_turns() {
    let guns = in_second_port(
        Device::Justifier,
        [pointer(9, 20, PointerButtons::SECONDARY), pointer(9, 10, PointerButtons::PRIMARY)],
    );
    let trace = run(&mut each_frame(|program| program.wait_for_dot(200, 0).load(0x213F).load(0x213D)), &[guns; 3]);
    assert_eq!(words(&trace, 0), [0x000E_5598, 0x000E_5590, 0x000E_5598]);
    assert_eq!(values(&trace.reads_of(0x213D))[1..], [21, 11]);
}
