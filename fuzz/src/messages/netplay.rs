//! A real match on loopback, in which one side is sent anything by a peer that knows the code.

use supercycle::{Console, Output};
use supercycle_formats::movie::{Input as Held, Movie, PowerOn, Setup, Start};
use supercycle_netplay::wire::{Exchange, Facts, Message, Packet, Pad, Parting, Seats};
use supercycle_netplay::{Check, Code, Match, Role};

use crate::input::{Input, counted};
use crate::programs::Program;

/// What an input's next bytes are.
const PACKET: u8 = 0;
const MESSAGE: u8 = 1;
const STEP: u8 = 2;

struct Machine(Match, Console, Setup);

impl Machine {
    fn step(&mut self) {
        let Self(game, console, setup) = self;
        if let Some(input) = game.step(console, setup, Held::default()) {
            setup.apply(input, console);
            console.set_output(Output::NONE);
            console.run_frame();
        }
        _ = (game.take_events(), game.status(), game.slowdown());
    }
}

/// A cartridge that only waits, as its frames cost least.
fn setup() -> Setup {
    let rom = Program::new().bytes(&[crate::programs::WAI]).rom();
    Setup { power_on: PowerOn::of(rom.header().region), rom, cheats: Vec::new() }
}

pub fn run(bytes: &[u8]) -> bool {
    let (mut input, setup, code) = (Input(bytes), setup(), Code::random().unwrap());
    let machine = |game: std::io::Result<Match>| Machine(game.unwrap(), setup.console(&[]), setup.clone());
    let [options, mut index] = input.array();
    let (target, watch, begun) = (usize::from(options & 1), options & 2 != 0, options & 4 != 0);
    // With a seat left empty play does not begin, which spares sending the state.
    let host = machine(Match::host(([127, 0, 0, 1], 0).into(), &code, if begun { 2 } else { 3 }, &setup));
    let guest = machine(Match::join(host.0.address(), &code, watch && !begun, &setup));
    let mut machines = [host, guest];
    let is_ready = |guest: &Match| guest.status().role.is_some() && (!begun || guest.status().frame > 0);
    while !is_ready(&machines[1].0) && machines[1].0.ending().is_none() {
        machines.iter_mut().for_each(Machine::step);
    }
    let mut understood = false;
    for _ in 0..24 {
        let packet = match input.byte() % 3 {
            _ if input.is_empty() => break,
            PACKET => input.counted().to_vec(),
            MESSAGE => {
                index = index.wrapping_add(1);
                Packet::Segment { index: index.into(), last: true, bytes: input.counted().into() }.encode()
            }
            _ => {
                machines[target].step();
                continue;
            }
        };
        understood |= Packet::decode(&packet).is_some();
        machines[target].0.accept(0, &packet);
    }
    (0..2).for_each(|_| machines.iter_mut().for_each(Machine::step));
    understood
}

pub fn seeds() -> Vec<Vec<u8>> {
    let movie = Movie::new(&setup(), Start::PowerOn(Vec::new())).encode();
    let messages = [
        Message::Round { number: 2, seats: Seats { count: 3, taken: 7 }, frame: 9, movie },
        Message::Frames(vec![[Pad(0x1001); 4]; 3]),
        Message::Hello { facts: Facts::of(&setup()), watch: true },
        Message::Ready(1),
        Message::Check(1, Check { frame: 1, hash: 1 }),
        Message::Joined(Role::Spectator),
        Message::Desync(Role::Player(1), 3),
        Message::Parted(Role::Player(2), Parting::Left),
        Message::Welcome(Role::Player(2)),
        Message::Differs(Facts::of(&setup())),
    ];
    let exchanges = [
        Exchange::Inputs { start: 0, received: -1, changes: vec![0x100, 0, 0x8000] },
        Exchange::Inputs { start: 3, received: 1, changes: vec![0x100; 9] },
        Exchange::Received(1),
        Exchange::Pace { behind: 2, sent: 5 },
        Exchange::Echo(7),
    ];
    let plays = exchanges.map(|exchange| Packet::Play { round: 1, seat: 0, exchange });
    let packets = plays.into_iter().chain([Packet::Ping(1), Packet::Pong(1), Packet::Received { next: 1, later: 5 }]);
    let framed = |kind: u8, bytes: Vec<u8>| [vec![kind], counted(&bytes), vec![STEP]].concat();
    let packets: Vec<u8> = packets.flat_map(|packet| framed(PACKET, packet.encode())).collect();
    let messages: Vec<u8> = messages.iter().flat_map(|message| framed(MESSAGE, message.encode())).collect();
    (0..6)
        .flat_map(|options| {
            [[&[options, 0], &packets[..]].concat(), [&[options, options >> 2], &messages[..]].concat()]
        })
        .collect()
}
