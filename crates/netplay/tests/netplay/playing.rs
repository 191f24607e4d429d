use std::time::Duration;

use supercycle::{Buttons, Cheat, Leniency};
use supercycle_formats::movie::Input;
use supercycle_netplay::wire::Parting;
use supercycle_netplay::{Code, Ending, Event, Phase, Role};

use crate::common::{Faults, Machine, Relay, hash_offline, holding, setup};
use crate::{assert_agreement, gather, join, until};

/// Our game neither reads nor writes this byte.
const SPARE: u32 = 0x7F_FFF0;

/// A rollback would undo a single write, so callers repeat it.
fn spoil(machine: &mut Machine, value: u8) {
    machine.console.poke(SPARE, value);
}

fn desyncs(machine: &Machine) -> u64 {
    machine.game.status().tally.desyncs
}

#[test]
fn four_players_and_a_spectator_reach_the_state_of_one_console_with_a_multitap() {
    let (code, delays) = (Code::random().unwrap(), [0, 1, 4, 10]);
    let mut machines = vec![Machine::host(&code, 4, setup())];
    let faults = Faults { delay: Duration::from_millis(5), jitter: Duration::from_millis(10), loss_percent: 5 };
    let relays: Vec<_> = (0..4).map(|_| Relay::start(machines[0].game.address(), faults)).collect();
    for (index, relay) in (1..).zip(&relays) {
        machines.push(Machine::guest(relay.address, &code, index == 4, setup()));
        machines.iter_mut().zip(delays).for_each(|(machine, delay)| machine.game.set_delay(delay));
        until(&mut machines, |all| all[index].game.status().role.is_some());
    }
    until(&mut machines, |all| all.iter().all(|machine| machine.hashes.contains_key(&420)));
    let expected = hash_offline(&delays, 420);
    for machine in &machines {
        assert_eq!((machine.hashes[&420], machine.game.status().tally.rounds, desyncs(machine)), (expected, 1, 0));
    }
    let status = machines[0].game.status();
    assert!(status.tally.rollbacks > 0 && status.phase != Phase::Syncing);
    assert!(status.peers.len() == 4 && status.peers.iter().all(|peer| peer.ping >= Some(2 * faults.delay)));
}

#[test]
fn a_forced_desync_is_repaired_for_a_player_and_without_a_pause_for_a_spectator() {
    let (mut machines, code) = gather(2);
    join(&mut machines, &code, true);
    assert_agreement(&mut machines);
    let hosts = machines[0].console.peek(SPARE);
    for (count, index, role) in [(1, 1, Role::Player(1)), (2, 2, Role::Spectator)] {
        while desyncs(&machines[0]) < count {
            spoil(&mut machines[index], !hosts);
            machines.iter_mut().for_each(Machine::step);
        }
        let rounds = machines[index].game.status().tally.rounds;
        until(&mut machines, |all| all[index].console.peek(SPARE) == hosts);
        assert_agreement(&mut machines);
        assert_eq!(machines[index].game.status().tally.rounds, rounds + 1);
        for machine in &machines {
            assert!(matches!(machine.events.last(), Some(Event::Desync(who, _)) if *who == role));
        }
        assert_eq!((machines[0].game.status().tally.rounds, desyncs(&machines[0])), (2, count));
    }
}

#[test]
fn a_guest_that_no_repair_helps_is_dropped() {
    let (mut machines, _) = gather(2);
    let hosts = machines[0].console.peek(SPARE);
    while machines[1].game.ending().is_none() {
        spoil(&mut machines[1], !hosts);
        machines.iter_mut().for_each(Machine::step);
    }
    assert_eq!(machines[1].game.ending(), Some(&Ending::Dismissed(Parting::OutOfSync)));
    assert_eq!(machines[0].events.last(), Some(&Event::Parted(Role::Player(1), Parting::OutOfSync)));
}

#[test]
fn a_vanished_peer_is_reported_and_the_rest_play_on() {
    let (mut machines, code) = gather(3);
    assert_agreement(&mut machines);
    let mut silent = [machines.remove(1)];
    until(&mut machines, |all| all[0].game.status().phase == Phase::Waiting);
    let vanished = Event::Parted(Role::Player(1), Parting::Vanished);
    until(&mut machines, |all| all.iter().all(|machine| machine.events.contains(&vanished)));
    assert_eq!(vanished.to_string(), "Player 2 has vanished: the connection is lost");
    assert_agreement(&mut machines);
    until(&mut silent, |all| all[0].game.ending().is_some());

    assert_eq!(join(&mut machines, &code, false), Some(Role::Player(1)));
    assert_agreement(&mut machines);
    machines.pop();
    until(&mut machines, |all| all[1].events.contains(&Event::Parted(Role::Player(1), Parting::Left)));
    assert_agreement(&mut machines);
}

#[test]
fn a_host_that_leaves_or_vanishes_is_reported() {
    for (says_goodbye, ending) in [(true, Ending::HostLeft), (false, Ending::HostVanished)] {
        let (mut machines, _) = gather(2);
        assert_agreement(&mut machines);
        let _silent = Some(machines.remove(0)).filter(|_| !says_goodbye);
        until(&mut machines, |all| all[0].game.ending().is_some());
        assert_eq!(machines[0].game.ending(), Some(&ending));
    }
}

#[test]
fn the_hosts_save_cheats_and_switches_are_used_and_survive_its_power_button() {
    let (code, mut hosts) = (Code::random().unwrap(), setup());
    hosts.cheats.push(Cheat { address: SPARE, value: 1, compare: None });
    hosts.power_on.leniency = Leniency { echo: true, vram: true };
    let mut machines = vec![Machine::host(&code, 2, hosts.clone())];
    // "SC", a best score of 1234, no rides, and the XOR of those words.
    machines[0].console = hosts.console(&[b'S', b'C', 0x34, 0x12, 0, 0, b'S' ^ 0x34, b'C' ^ 0x12]);
    join(&mut machines, &code, false);
    assert_agreement(&mut machines);
    assert_eq!((&machines[1].setup.cheats, machines[1].setup.power_on), (&hosts.cheats, hosts.power_on));
    assert!(machines[1].events.contains(&Event::Adopted("cheats and console switches")));

    for (index, is_obeyed) in [(1, false), (0, true)] {
        machines[index].step_holding(Input { power: true, ..holding(Buttons::empty()) });
        assert_agreement(&mut machines);
        assert_agreement(&mut machines);
        for machine in &machines {
            assert_eq!(machine.console.frame_count() < machine.frame(), is_obeyed);
            assert_eq!((&machine.console.save_ram()[2..4], desyncs(machine)), (&[0x34, 0x12][..], 0));
        }
    }
}

#[test]
fn a_power_cycle_while_the_host_waits_for_players_is_not_lost() {
    let code = Code::random().unwrap();
    let mut machines = vec![Machine::host(&code, 2, setup())];
    (0..50).for_each(|_| machines[0].console.run_frame());
    machines[0].step_holding(Input { power: true, ..Input::default() });
    join(&mut machines, &code, false);
    assert_agreement(&mut machines);
    assert!(machines.iter().all(|machine| machine.console.frame_count() == machine.frame()));
}

#[test]
fn the_delay_can_change_at_any_time() {
    let (mut machines, _) = gather(2);
    for turn in 0..900_usize {
        machines[turn % 2].game.set_delay([0, 10, 3, 0, 1, 0, 255][turn / 7 % 7]);
        // One side runs in bursts, so that the other stalls.
        let steps = [1, if turn % 50 < 25 { 0 } else { 2 }];
        machines.iter_mut().zip(steps).for_each(|(machine, steps)| (0..steps).for_each(|_| machine.step()));
    }
    assert_agreement(&mut machines);
    let tally = machines[0].game.status().tally;
    assert!(tally.stalls > 0 && tally.desyncs == 0 && tally.rounds == 1, "{tally:?}");
}
