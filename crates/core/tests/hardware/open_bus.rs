use crate::common::*;

/// Speedy Gonzales loops on a read of open bus, and escapes only when an HDMA lands inside the instruction.
#[test]
fn bytes_moved_by_hdma_stay_on_the_bus() {
    let mut program = Program::new();
    program.channel(0, 0, 0xF0, DATA.into(), 0).wait_for_vblank(true).store(0x420C, &[1]);
    program.load(0x5050).bytes(&[0xC9, 0x50, 0xF0, 0xF9]).forever().org(DATA).bytes(&[0xFF]).bytes(&[0x77; 256]);
    assert_eq!(program.trace(2).reads_of(0x5050).last().unwrap().value, 0x77);
}

/// Captain America, Home Alone and Rock n' Roll Racing. An absolute read leaves its address's high byte on the bus.
#[test]
fn unmapped_addresses_and_undriven_bits_give_the_cpu_open_bus() {
    let expected = [(0x2000, 0x20), (0x2184, 0x21), (0x4000, 0x40), (0x4200, 0x42), (0x5FFF, 0x5F), (0x6000, 0x60)];
    let partly = [(0x4016, 0x40), (0x4017, 0x40 | 0x1C), (0x4211, 0x42)];
    let mut program = Program::new();
    expected.iter().chain(&partly).for_each(|&(address, _)| _ = program.load(address));
    let trace = program.forever().trace(1);
    for (address, value) in expected.into_iter().chain(partly) {
        assert_eq!(values(&trace.reads_of(address.into())), [value], "{address:04X}");
    }
}

/// Super Mario World's item-swap glitches run code from open bus. After a JSR that is the low byte of the return
/// address, here $60: RTS.
#[test]
fn opcodes_are_fetched_from_open_bus() {
    let mut console =
        Program::new().absolute(0x4C, 0x815E).org(0x815E).absolute(0x20, 0x5000).store(0, &[1]).forever().console();
    console.run_frame();
    assert_eq!(console.peek(0), 1);
}
