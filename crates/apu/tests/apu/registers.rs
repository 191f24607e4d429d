//! The TEST register, the boot ROM's overlay, and what an observer sees.

use supercycle_apu::spc700::Spc700;
use supercycle_apu::{Apu, Observer};

use crate::rig::{FRAME, Rig, STOP, cycles};

fn finished(rig: &mut Rig) -> Apu {
    let mut apu = rig.code(&[STOP]).build();
    apu.sync(FRAME, &mut ());
    apu
}

/// `MOV dp, #imm` to a port is 3 cycles in RAM and 2 on the chip. Wait states make a cycle 1, 2, 5 or 10 long.
#[test]
fn wait_states_stretch_ram_and_on_chip_cycles_apart() {
    for (test, length) in [(0x1A, 3 * 2 + 2), (0x4A, 3 + 2 * 2), (0xEA, 3 * 5 + 2 * 10)] {
        let mut apu = Rig::new().store(0xF0, test).store(0xF4, 1).code(&[STOP]).build();
        assert_eq!([cycles(5 + length) - 1, cycles(5 + length)].map(|now| apu.read_port(now, 0, &mut ())), [0, 1]);
    }
}

/// The program of blargg's speed_2_freezes2, and the same at the next speed.
#[test]
fn the_third_on_chip_speed_hangs_the_processor() {
    let reply =
        |test| finished(Rig::new().store(0xF0, test).store(0xF0, 0x0A).store(0xF5, 0xAA)).read_port(FRAME, 1, &mut ());
    assert_eq!([reply(0x8A), reply(0xCA)], [0, 0xAA]);
}

#[test]
fn test_can_make_ram_read_only_unless_p_is_set() {
    assert_eq!(finished(Rig::new().store(0xF0, 0x08).store(0x20, 1)).state().ram()[0x20], 0);
    // SETP, MOV A, #8, MOV !$00F0, A
    assert_eq!(finished(Rig::new().code(&[0x40, 0xE8, 8, 0xC5, 0xF0, 0]).store(0x20, 1)).state().ram()[0x120], 1);
}

/// Timer 0's signal is high from cycle 65 to 129. The gate closes in cycle 5 + 6 × delay + 5.
#[test]
fn stopping_the_timers_while_their_signal_is_high_makes_a_step() {
    let output = |delay| {
        let mut rig = Rig::new();
        rig.put(0xFA, &[1]).store(0xF1, 1).delay(delay).store(0xF0, 0x0B).delay(200).code(&[0xE4, 0xFD]);
        finished(&mut rig).state().cpu().a
    };
    assert_eq!([output(9), output(10)], [0, 1]);
}

#[test]
fn the_boot_rom_hides_ram_from_reads_alone() {
    let mut rig = Rig::new();
    rig.store(0xF1, 0x80).code(&[0xE8, 7, 0xC5, 0xC0, 0xFF, 0xE9, 0xC0, 0xFF]).store(0xF1, 0).code(&[0xEC, 0xC0, 0xFF]);
    let cpu = *finished(&mut rig).state().cpu();
    assert_eq!((cpu.x, cpu.y), (0xCD, 7));
}

#[derive(Default)]
struct Trace(Vec<String>);

impl Observer for Trace {
    fn spc_instruction(&mut self, cpu: &Spc700) {
        self.0.push(format!("at {:X}", cpu.pc));
    }

    fn spc_fetch(&mut self, address: u16, _: u8) {
        self.0.push(format!("fetch {address:X}"));
    }

    fn spc_read(&mut self, address: u16, value: u8) {
        self.0.push(format!("read {address:X} {value}"));
    }

    fn spc_write(&mut self, address: u16, value: u8) {
        self.0.push(format!("write {address:X} {value}"));
    }
}

#[test]
fn an_observer_sees_each_cycle_once_however_the_instruction_is_cut() {
    let (mut apu, mut trace) = (Rig::new().code(&[0xAB, 0x20]).build(), Trace::default());
    for now in 0..=cycles(4) {
        apu.sync(now, &mut trace);
    }
    assert_eq!(trace.0, ["at 200", "fetch 200", "fetch 201", "read 20 0", "write 20 1"]);
}
