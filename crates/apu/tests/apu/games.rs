//! Behaviours that commercial games depend on.

use supercycle_apu::{Apu, Observer};
use supercycle_plain::{Fill, Region};

use crate::rig::{FRAME, Rig, STOP, cycles, half_cycles, upload};

/// ActRaiser 2, Illusion of Gaia, Tales of Phantasia. `MOVW dp, YA` writes in its cycles 4 and 5, after 4 of loading.
#[test]
fn the_main_cpu_sees_each_cycle_of_an_instruction() {
    let mut apu = Rig::new().code(&[0xE8, 1, 0x8D, 2, 0xDA, 0xF4, STOP]).build();
    let seen = [7, 8, 9].map(|count| [0, 1].map(|port| apu.read_port(cycles(count), port, &mut ())));
    assert_eq!(seen, [[0, 0], [1, 0], [1, 2]]);
}

/// Rendering Ranger R2. `MOV dp, #imm` takes 5 cycles, and its value shows at the very clock at which they end.
#[test]
fn a_port_write_lands_at_the_end_of_its_cycle() {
    let mut apu = Rig::new().store(0xF4, 9).code(&[STOP]).build();
    assert_eq!(apu.read_port(cycles(5) - 1, 0, &mut ()), 0);
    assert_eq!(apu.read_port(cycles(5), 0, &mut ()), 9);
}

/// Kishin Douji Zenki, Kawasaki Superbike Challenge. `MOV A, dp` reads in its third cycle, whose middle is half cycle 5.
#[test]
fn a_port_is_sampled_in_the_middle_of_the_cycle() {
    let read = |written_at| {
        let mut apu = Rig::new().code(&[0xE4, 0xF4, STOP]).build();
        apu.write_port(written_at, 0, 7, &mut ());
        apu.sync(1000, &mut ());
        apu.state().cpu().a
    };
    assert_eq!([read(half_cycles(5) - 1), read(half_cycles(5))], [7, 0]);
}

/// An American Tail: Fievel Goes West.
#[test]
fn a_second_holds_32_040_samples_in_both_regions() {
    for region in [Region::Ntsc, Region::Pal] {
        let mut apu = Apu::new(region, Fill::Zeros);
        apu.sync(region.clock_rate().into(), &mut ());
        assert_eq!(apu.samples().len(), 32_040);
    }
}

/// Chester Cheetah, King of Dragons, Virtual Bart. They never write KOFF.
#[test]
fn koff_and_flg_start_clean_whatever_they_read_as() {
    let mut apu = Apu::new(Region::Ntsc, Fill::Ones);
    assert_eq!([0x5C, 0x6C].map(|address| apu.state().dsp_register(address)), [0xFF; 2]);
    let mut rig = Rig::new();
    // Direct gain $7F on a sample of $FF bytes, which loops.
    rig.write_dsp(0x5D, 0x80).write_dsp(0x07, 0x7F).write_dsp(0x6C, 0x20).write_dsp(0x4C, 1).code(&[STOP]);
    let now = upload(&mut apu, 0, 0x200, &rig.ram[0x200..usize::from(rig.here)]);
    apu.sync(now, &mut ());
    assert!(apu.samples().iter().all(|sample| *sample == [0, 0]));
    assert_eq!(apu.state().ram()[0x8000..0x8004], [0xFF; 4]);
    for (port, value) in [(1, 0), (0, 0x40)] {
        apu.write_port(now + 1000, port, value, &mut ());
    }
    apu.sync(now + FRAME, &mut ());
    assert_eq!(apu.state().dsp_register(0x08), 0x7F);
}

#[derive(Default)]
struct EchoWrites(Vec<u16>);

impl Observer for EchoWrites {
    fn echo_write(&mut self, address: u16, _: i16) {
        self.0.push(address);
    }
}

/// Contra III, Donkey Kong Country 2. ESA is written in cycle 40, latched in phase 29 of that second sample, and used
/// from the third with the offset of 8 that the buffer has reached. FLG mutes the DSP throughout.
#[test]
fn a_new_echo_address_applies_before_the_wrap_and_while_muted() {
    let mut rig = Rig::new();
    (rig.dsp[0x6C], rig.dsp[0x6D], rig.dsp[0x7D]) = (0x40, 0x40, 1);
    let (mut apu, mut writes) = (rig.delay(5).write_dsp(0x6D, 0x80).code(&[STOP]).build(), EchoWrites::default());
    apu.sync(cycles(96), &mut writes);
    assert_eq!(writes.0, [0x4000, 0x4002, 0x4004, 0x4006, 0x8008, 0x800A]);
}

/// Koushien 2. The left channel is written in phase 29, which is the 30th cycle. `MOV A, !abs` reads in its 4th.
#[test]
fn the_echo_overwrites_ram_on_its_exact_cycle() {
    let read = |padding: &[u8]| {
        let mut rig = Rig::new();
        (rig.dsp[0x6C], rig.dsp[0x6D]) = (0, 0x40);
        let mut apu = rig.put(0x4000, &[0x55]).delay(3).code(padding).code(&[0xE5, 0, 0x40, STOP]).build();
        apu.sync(1000, &mut ());
        apu.state().cpu().a
    };
    // After 18 cycles of delay: NOP, NOP and NOTC make 7 more, and four NOPs make 8.
    assert_eq!([read(&[0, 0, 0xED]), read(&[0; 4])], [0x55, 0]);
}

/// Jurassic Park. The delay is 1,200 cycles, in which timer 0 steps at 129, 257 ... 1,153: 9 times.
#[test]
fn disabled_timers_do_not_count() {
    let mut rig = Rig::new();
    rig.put(0xFA, &[1, 1]).store(0xF1, 1).delay(200).code(&[0xE4, 0xFD, 0xF8, 0xFE, STOP]);
    let mut apu = rig.build();
    apu.sync(FRAME, &mut ());
    assert_eq!((apu.state().cpu().a, apu.state().cpu().x), (9, 0));
}

/// Ranma Chounai Gekitou Hen, Dezaemon. With P set the boot program would greet page 1, and with $CC left in the
/// port it would take that for a command and echo it.
#[test]
fn reset_clears_the_ports_and_the_p_flag() {
    let mut apu = Rig::new().store(0xF6, 1).code(&[0x40, STOP]).build();
    apu.write_port(500, 0, 0xCC, &mut ());
    assert_eq!(apu.read_port(1000, 2, &mut ()), 1);
    apu.reset(1000, &mut ());
    assert_eq!(apu.read_port(1000, 2, &mut ()), 0);
    assert_eq!(apu.read_port(FRAME, 0, &mut ()), 0xAA);
}

/// Chrono Trigger, Seiken Densetsu 3. Under filter 1 a sample of -1 becomes -15/16 rounded down, which is -1 again,
/// for ever. Division would make it 0.
#[test]
fn a_negative_brr_sample_never_decays_to_zero() {
    let mut rig = Rig::new();
    rig.code(&[STOP]).put(0x1000, &[0, 0x11, 9, 0x11]).put(0x1100, &[0x14, 0xF0]).put(0x1109, &[0x07]);
    for (address, value) in [(0x5D, 0x10), (0x03, 0x10), (0x07, 0x7F), (0x4C, 1)] {
        rig.dsp[address] = value;
    }
    let mut apu = rig.build();
    apu.sync(FRAME, &mut ());
    // OUTX is the output's high byte.
    assert_eq!(apu.state().dsp_register(0x09), 0xFF);
}
