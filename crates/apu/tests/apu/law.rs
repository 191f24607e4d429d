//! The one law: however time is cut into spans, the state, the ports and the sound are those of lock step.

use supercycle_apu::{Apu, ApuState, Observer};
use supercycle_plain::{Fill, Region, Rng};

use crate::programs::random_program;
use crate::rig::{FRAME, Rig, START, STOP, cycles, upload};

/// `SUPERCYCLE_SEEDS` asks for a longer search.
fn seeds() -> std::ops::Range<u64> {
    0..std::env::var("SUPERCYCLE_SEEDS").map_or(24, |count| count.parse().unwrap())
}

/// Runs a generated program on a lock-step APU and on one that `prepare` has set up, under the same port traffic.
/// `cut` may do anything to the second that should not show.
fn compare(prepare: impl Fn(&mut Apu), cut: impl Fn(&mut Apu, u64, &mut Rng), audible: bool) {
    let mut sounding = 0;
    for seed in seeds() {
        let rng = &mut Rng(seed);
        let mut reference = random_program(rng).build();
        reference.set_separate_echo(seed % 4 == 3);
        let mut apu = reference.clone();
        reference.set_lockstep(true);
        prepare(&mut apu);
        let mut now = 0;
        for round in 0..3 {
            let (end, stride) = (now + FRAME, 1 << (5 + rng.below(15)));
            while now < end {
                now += u64::from(rng.below(stride));
                let port = rng.byte() & 3;
                if rng.below(2) == 0 {
                    let value = rng.byte();
                    reference.write_port(now, port, value, &mut ());
                    apu.write_port(now, port, value, &mut ());
                } else {
                    let expected = reference.read_port(now, port, &mut ());
                    assert_eq!(apu.read_port(now, port, &mut ()), expected, "seed {seed} at {now}");
                }
                cut(&mut apu, now, rng);
            }
            reference.sync(now, &mut ());
            apu.sync(now, &mut ());
            assert_eq!(apu.state(), reference.state(), "seed {seed}, round {round}");
            assert_eq!(apu.echo_ram(), reference.echo_ram(), "seed {seed}, round {round}");
            apu.state().validate(now).unwrap();
            let expected = if audible { reference.samples() } else { &[] };
            assert!(apu.samples() == expected, "seed {seed}, round {round}: the sound differs");
        }
        sounding += u64::from(reference.samples().iter().any(|sample| *sample != [0, 0]));
    }
    assert!(2 * sounding > seeds().end, "most programs must make a sound");
}

#[test]
fn the_default_mode_equals_lock_step() {
    compare(|_| {}, |_, _, _| {}, true);
}

#[test]
fn syncing_saving_and_restoring_at_random_times_changes_nothing() {
    let cut = |apu: &mut Apu, now, rng: &mut Rng| match rng.below(16) {
        0..4 => apu.sync(now, &mut ()),
        4 => {
            apu.sync(now, &mut ());
            let state = apu.state().clone();
            apu.restore(Apu::new(Region::Pal, Fill::Ones).state());
            apu.restore(&state);
        }
        _ => {}
    };
    compare(|_| {}, cut, true);
}

#[test]
fn vector_instructions_change_nothing() {
    compare(|apu| apu.set_vector_instructions(false), |_, _, _| {}, true);
}

#[test]
fn without_mixing_the_state_is_the_same() {
    compare(|apu| apu.set_mixing(false), |_, _, _| {}, false);
}

#[test]
fn an_observer_changes_nothing() {
    struct Bystander;
    impl Observer for Bystander {}
    compare(
        |_| {},
        |apu, now, rng| {
            if rng.below(2) == 0 {
                apu.sync(now, &mut Bystander)
            }
        },
        true,
    );
}

#[test]
fn ports_are_stable_for_as_long_as_promised() {
    let mut skipped = 0;
    for seed in seeds() {
        let rng = &mut Rng(seed);
        let mut reference = random_program(rng).build();
        let mut apu = reference.clone();
        reference.set_lockstep(true);
        let ports = |apu: &mut Apu, now| [0, 1, 2, 3].map(|port| apu.read_port(now, port, &mut ()));
        let mut now = 0;
        while now < 2 * FRAME {
            let values = ports(&mut apu, now);
            let limit = now + u64::from(rng.below(20_000));
            let first = apu.ports_stable_until(limit, &mut ());
            let until = first.max(apu.ports_stable_until(limit + 100, &mut ()));
            assert!(first <= limit);
            skipped += until.saturating_sub(now);
            while now < until {
                assert_eq!([ports(&mut reference, now), ports(&mut apu, now)], [values; 2], "seed {seed} at {now}");
                now = (now + 70).min(until - 1).max(now + 1);
            }
            assert_eq!(ports(&mut apu, now), ports(&mut reference, now), "seed {seed} at {now}");
            let (port, value, syncs) = (rng.byte(), rng.byte(), rng.below(4) == 0);
            for apu in [&mut apu, &mut reference] {
                apu.write_port(now, port, value, &mut ());
                if syncs {
                    apu.sync(now, &mut ());
                }
            }
            assert!(!syncs || apu.state() == reference.state(), "seed {seed} at {now}");
            now += 1;
        }
    }
    assert!(skipped > seeds().end * FRAME, "the promise must cover most of the time");
}

/// Whole instructions rest on a table of lengths, and on which cycles write. The operands here are mostly registers.
#[test]
fn every_opcode_shows_the_same_ports_and_state_at_every_cycle() {
    let (rng, mut reference) = (&mut Rng(0), Rig::new().build());
    let mut apu = reference.clone();
    reference.set_lockstep(true);
    for opcode in 0..=0xFF {
        for operands in [[0xF4, 0], [0xF3, 0xF6], [0xEF, 0], [0xF0, 0xF0], [rng.byte(), rng.byte()]] {
            let mut rig = Rig::new();
            rng.fill(&mut rig.ram[..usize::from(START)]);
            // 6 cycles load A, X and Y, and the longest instruction takes 12.
            rig.code(&[0xE8, rng.byte(), 0xCD, rng.byte() & 0xF5, 0x8D, rng.byte() & 1, opcode]).code(&operands);
            let start = ApuState::from_spc_file(&rig.code(&[STOP]).file()).unwrap();
            reference.restore(&start);
            for now in (7..=20).map(cycles) {
                apu.restore(&start);
                for port in 0..4 {
                    let expected = reference.read_port(now, port, &mut ());
                    assert_eq!(apu.read_port(now, port, &mut ()), expected, "{opcode:02X} {operands:02X?} at {now}");
                }
                reference.sync(now, &mut ());
                apu.sync(now, &mut ());
                assert_eq!(apu.state(), reference.state(), "{opcode:02X} {operands:02X?} at {now}");
            }
        }
    }
}

#[test]
fn an_upload_takes_the_same_time_in_both_modes() {
    let mut bytes = [0; 2000];
    Rng(1).fill(&mut bytes);
    let [default, lockstep] = [false, true].map(|lockstep| {
        let mut apu = Apu::new(Region::Pal, Fill::Pattern(1));
        apu.set_lockstep(lockstep);
        let end = upload(&mut apu, 0, 0x400, &bytes) + 1000;
        apu.sync(end, &mut ());
        assert_eq!(apu.state().ram()[0x400..][..2000], bytes);
        apu.state().clone()
    });
    assert_eq!(default, lockstep);
}
