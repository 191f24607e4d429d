//! Matches between machines in one process, over loopback sockets.

mod bad_input;
#[path = "../common/mod.rs"]
mod common;
mod joining;
mod playing;

use std::time::{Duration, Instant};

use common::{Machine, setup};
use supercycle_netplay::{Code, Role};

/// Steps all machines, far faster than a console would.
#[track_caller]
fn until(machines: &mut [Machine], done: impl Fn(&[Machine]) -> bool) {
    let limit = Instant::now() + Duration::from_secs(120);
    while !done(machines) {
        let about = || machines.iter().map(|m| (m.game.status(), m.game.ending(), &m.events)).collect::<Vec<_>>();
        assert!(Instant::now() < limit, "timed out: {:?}", about());
        machines.iter_mut().for_each(Machine::step);
        std::thread::sleep(Duration::from_millis(1));
    }
}

/// Adds a guest, and waits until the host has let it in or turned it away.
fn join(machines: &mut Vec<Machine>, code: &Code, watch: bool) -> Option<Role> {
    machines.push(Machine::guest(machines[0].game.address(), code, watch, setup()));
    until(machines, |all| {
        all.last().is_some_and(|new| new.game.status().role.is_some() || new.game.ending().is_some())
    });
    machines.last()?.game.status().role
}

fn gather(players: u8) -> (Vec<Machine>, Code) {
    let code = Code::random().unwrap();
    let mut machines = vec![Machine::host(&code, players, setup())];
    (1..players).for_each(|seat| assert_eq!(join(&mut machines, &code, false), Some(Role::Player(seat))));
    (machines, code)
}

/// Plays until all have hashed a frame that none has reached yet, and compares the hashes.
#[track_caller]
fn assert_agreement(machines: &mut [Machine]) {
    let now = machines.iter().map(Machine::frame).max().unwrap();
    let shared = |all: &[Machine]| {
        let mut frames = all[0].hashes.range(now + 1..).map(|(&frame, _)| frame);
        frames.find(|frame| all.iter().all(|machine| machine.hashes.contains_key(frame)))
    };
    until(machines, |all| shared(all).is_some());
    let frame = shared(machines).unwrap();
    assert!(machines.iter().all(|machine| machine.hashes[&frame] == machines[0].hashes[&frame]));
}
