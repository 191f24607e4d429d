//! A machine in a match, the inputs that it plays, and a bad network.
#![allow(dead_code)]

use std::collections::BTreeMap;
use std::net::{SocketAddr, UdpSocket};
use std::sync::atomic::{AtomicBool, Ordering::Relaxed};
use std::sync::{Arc, Mutex};
use std::thread::JoinHandle;
use std::time::{Duration, Instant};

use supercycle::{Buttons, Console, Rom};
use supercycle_formats::movie::{Input, PowerOn, Setup};
use supercycle_netplay::wire::{Pad, Seats};
use supercycle_netplay::{Code, Event, Match, state_hash};
use supercycle_plain::Rng;

pub const GAME: &[u8] = include_bytes!("../../../../tests/cartridges/game.sfc");
pub const LOOPBACK: &str = "127.0.0.1:0";

pub fn setup_of(rom: Rom) -> Setup {
    Setup { power_on: PowerOn::of(rom.header().region), rom, cheats: Vec::new() }
}

pub fn setup() -> Setup {
    setup_of(Rom::parse(GAME).unwrap())
}

/// Changes every five frames, and presses Start now and then.
pub fn scripted(seat: u8, frame: u64) -> Buttons {
    let random =
        Buttons::from_bits_truncate(Rng((frame + u64::from(seat)) / 5 * 4 + u64::from(seat)).next_u64() as u16);
    if frame % 600 / 5 == 8 { Buttons::START } else { random - Buttons::START - Buttons::SELECT }
}

pub fn holding(buttons: Buttons) -> Input {
    Input { controllers: [buttons, Buttons::empty()].into(), ..Input::default() }
}

/// The hash after the script has been played on one console with no network, by players with these delays.
pub fn hash_offline(delays: &[u8], frames: u64) -> u128 {
    let (setup, seats) = (setup(), Seats { count: delays.len() as u8, taken: (1 << delays.len()) - 1 });
    let mut console = setup.console(&[]);
    for frame in 0..frames {
        let pads = std::array::from_fn(|seat| {
            let pressed_at = delays.get(seat).and_then(|&delay| frame.checked_sub(delay.into()));
            Pad(pressed_at.map_or(0, |frame| scripted(seat as u8, frame).bits()))
        });
        setup.apply(seats.input(pads), &mut console);
        console.run_frame();
    }
    state_hash(&console.snapshot())
}

pub struct Machine {
    pub game: Match,
    pub console: Console,
    pub setup: Setup,
    pub events: Vec<Event>,
    /// By frame.
    pub hashes: BTreeMap<u64, u128>,
}

impl Machine {
    fn new(game: Match, setup: Setup) -> Self {
        Self { game, console: setup.console(&[]), setup, events: Vec::new(), hashes: BTreeMap::new() }
    }

    pub fn host(code: &Code, players: u8, setup: Setup) -> Self {
        Self::new(Match::host(LOOPBACK.parse().unwrap(), code, players, &setup).unwrap(), setup)
    }

    pub fn guest(address: SocketAddr, code: &Code, watch: bool, setup: Setup) -> Self {
        Self::new(Match::join(address, code, watch, &setup).unwrap(), setup)
    }

    pub fn step_holding(&mut self, held: Input) {
        if let Some(input) = self.game.step(&mut self.console, &mut self.setup, held) {
            self.setup.apply(input, &mut self.console);
            self.console.run_frame();
        }
        self.events.extend(self.game.take_events());
        self.hashes.extend(self.game.status().check.map(|check| (check.frame, check.hash)));
    }

    pub fn step(&mut self) {
        let status = self.game.status();
        let seat = if let Some(supercycle_netplay::Role::Player(seat)) = status.role { seat } else { 0 };
        self.step_holding(holding(scripted(seat, status.frame)));
    }

    pub fn frame(&self) -> u64 {
        self.game.status().frame
    }
}

/// What a relay does to each datagram, in each direction.
#[derive(Clone, Copy, Default)]
pub struct Faults {
    pub delay: Duration,
    /// Up to this much more, which also changes their order.
    pub jitter: Duration,
    pub loss_percent: u64,
}

#[derive(Default)]
pub struct Recording {
    /// With whether each went towards the host.
    pub datagrams: Vec<(bool, Vec<u8>)>,
    pub lost: usize,
}

/// Carries one guest's datagrams to the host and back.
pub struct Relay {
    pub address: SocketAddr,
    pub recording: Arc<Mutex<Recording>>,
    stop: Arc<AtomicBool>,
    thread: Option<JoinHandle<()>>,
}

impl Relay {
    pub fn start(host: SocketAddr, faults: Faults) -> Self {
        let socket = UdpSocket::bind(LOOPBACK).unwrap();
        socket.set_nonblocking(true).unwrap();
        let (address, recording) = (socket.local_addr().unwrap(), Arc::new(Mutex::new(Recording::default())));
        let stop = Arc::new(AtomicBool::new(false));
        let (stopped, recorded) = (stop.clone(), recording.clone());
        let thread = std::thread::spawn(move || {
            let (mut guest, mut rng, mut buffer) = (host, Rng(1), [0; 2048]);
            let mut on_their_way: Vec<(Instant, SocketAddr, Vec<u8>)> = Vec::new();
            while !stopped.load(Relaxed) {
                while let Ok((size, from)) = socket.recv_from(&mut buffer) {
                    guest = if from == host { guest } else { from };
                    let mut recorded = recorded.lock().unwrap();
                    recorded.datagrams.push((from != host, buffer[..size].into()));
                    if rng.next_u64() % 100 < faults.loss_percent {
                        recorded.lost += 1;
                        continue;
                    }
                    let due = Instant::now() + faults.delay + faults.jitter * (rng.next_u64() % 1001) as u32 / 1000;
                    on_their_way.push((due, if from == host { guest } else { host }, buffer[..size].into()));
                }
                let now = Instant::now();
                for (_, to, datagram) in on_their_way.extract_if(.., |(due, ..)| *due <= now) {
                    let _ = socket.send_to(&datagram, to);
                }
                std::thread::sleep(Duration::from_millis(1));
            }
        });
        Self { address, recording, stop, thread: Some(thread) }
    }
}

impl Drop for Relay {
    fn drop(&mut self) {
        self.stop.store(true, Relaxed);
        self.thread.take().map(JoinHandle::join);
    }
}
