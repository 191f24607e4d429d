//! Two processes play in real time, through a relay that delays, reorders and loses their datagrams.
//!
//! The long run: `cargo test -p supercycle-netplay --test processes -- --ignored --nocapture`
#![allow(missing_docs)]

mod common;

use std::io::{BufRead, BufReader, Lines};
use std::process::{Child, ChildStdout, Command, Stdio};
use std::time::{Duration, Instant};

use common::{Faults, Machine, Relay, hash_offline, setup};
use libtest_mimic::{Arguments, Trial};
use supercycle_netplay::Code;

const DELAYS: [u8; 2] = [2, 3];
const FAULTS: Faults = Faults { delay: Duration::from_millis(100), jitter: Duration::from_millis(30), loss_percent: 5 };

/// Prints the host's address, then the hash at the last frame and the counts, and plays on until it is killed.
fn play(code: &Code, frames: u64, host: Option<&String>) {
    let mut machine = match host {
        Some(address) => Machine::guest(address.parse().unwrap(), code, false, setup()),
        None => Machine::host(code, 2, setup()),
    };
    machine.game.set_delay(DELAYS[usize::from(host.is_some())]);
    println!("{}", machine.game.address());
    let period = Duration::from_secs_f64(machine.console.region().frame_rate().recip());
    let (start, mut deadline, mut deepest, mut has_reported) = (Instant::now(), Instant::now(), 0, false);
    while start.elapsed() < period * 2 * frames as u32 + Duration::from_secs(60) && machine.game.ending().is_none() {
        machine.step();
        let status = machine.game.status();
        deepest = deepest.max(status.rollback);
        if let Some(hash) = machine.hashes.get(&frames).filter(|_| !has_reported) {
            has_reported = true;
            let (tally, ping) = (status.tally, status.peers[0].ping.unwrap());
            println!("{hash:032x} {} {}", tally.rounds, tally.desyncs);
            println!("{:.1?}, ping {ping:.0?}, deepest rollback {deepest}, {tally:?}", start.elapsed());
        }
        deadline = (deadline + period.mul_f64(machine.game.slowdown())).max(Instant::now() - 6 * period);
        std::thread::sleep(deadline.saturating_duration_since(Instant::now()));
    }
    eprintln!("gave up: {:?} {:?} {:?}", machine.game.ending(), machine.events, machine.game.status());
}

struct Process(Child, Lines<BufReader<ChildStdout>>);

impl Process {
    fn start(arguments: &[&str]) -> Self {
        let mut command = Command::new(std::env::current_exe().unwrap());
        let mut child = command.arg("--play").args(arguments).stdout(Stdio::piped()).spawn().unwrap();
        let lines = BufReader::new(child.stdout.take().unwrap()).lines();
        Self(child, lines)
    }

    fn line(&mut self) -> String {
        self.1.next().expect("the player has ended").unwrap()
    }
}

impl Drop for Process {
    fn drop(&mut self) {
        let _ = self.0.kill();
        let _ = self.0.wait();
    }
}

fn end_with_equal_states(frames: u64) {
    let (code, count) = (Code::random().unwrap().to_string(), frames.to_string());
    let mut host = Process::start(&[&code, &count]);
    let relay = Relay::start(host.line().parse().unwrap(), FAULTS);
    let mut guest = Process::start(&[&code, &count, &relay.address.to_string()]);
    guest.line();
    let results = [("host", &mut host), ("guest", &mut guest)].map(|(name, process)| {
        let result = process.line();
        println!("{name}: {result}: {}", process.line());
        result
    });
    drop((host, guest));
    let recording = relay.recording.lock().unwrap();
    let bytes: usize = recording.datagrams.iter().map(|(_, datagram)| datagram.len()).sum();
    println!("relay: lost {} of {} datagrams, of {bytes} bytes", recording.lost, recording.datagrams.len());
    // One round and no desync: the states agree because the inputs did, and not through a repair.
    let expected = format!("{:032x} 1 0", hash_offline(&DELAYS, frames));
    assert_eq!(results, [expected.clone(), expected]);
    assert!(recording.lost > 0);
}

fn main() {
    let arguments: Vec<_> = std::env::args().collect();
    if let [_, flag, code, frames, host @ ..] = &arguments[..]
        && flag == "--play"
    {
        return play(&code.parse().unwrap(), frames.parse().unwrap(), host.first());
    }
    let trial = |name: &str, frames| {
        Trial::test(name, move || {
            end_with_equal_states(frames);
            Ok(())
        })
    };
    let trials = vec![
        trial("five_seconds_end_with_equal_states", 300),
        trial("ten_minutes_end_with_equal_states", 36_000).with_ignored_flag(true),
    ];
    libtest_mimic::run(&Arguments::from_args(), trials).exit();
}
