//! What a peer with the code, but with a fault or ill will, can send.

use supercycle::Buttons;
use supercycle_formats::movie::{Movie, Start};
use supercycle_netplay::wire::{self, Exchange, Facts, Message, Packet, Pad, Parting, Seats};
use supercycle_netplay::{Check, Code, Ending, Role, Round};
use supercycle_plain::Rng;

use crate::common::{Machine, holding, setup};
use crate::{assert_agreement, gather, join};

fn any_exchange(rng: &mut Rng, near: i32) -> Exchange {
    let frame = |rng: &mut Rng| {
        let close = near + (rng.next_u64() % 40) as i32 - 30;
        rng.pick(&[close, close, close, close, close, 0, 5, -1, i32::MIN, i32::MAX, near + 200])
    };
    let time = std::time::UNIX_EPOCH.elapsed().unwrap().as_millis() as u64;
    match rng.next_u64() % 8 {
        0 => Exchange::Received(frame(rng)),
        1 => Exchange::Pace { behind: rng.pick(&[i16::MIN, 0, i16::MAX]), sent: rng.next_u64() },
        2 => Exchange::Echo(rng.pick(&[0, u64::MAX, time, time - 9000, time + 9000])),
        _ => {
            let changes = (0..rng.pick(&[0, 1, 2, 9, 25, 40, 128, 300])).map(|_| rng.next_u64() as u16 & !3).collect();
            Exchange::Inputs { start: frame(rng), received: frame(rng), changes }
        }
    }
}

/// `SUPERCYCLE_SEEDS=500` searches further.
#[test]
fn no_exchange_makes_ggrs_panic() {
    let (setup, mut frames) = (setup(), 0);
    for seed in 0..std::env::var("SUPERCYCLE_SEEDS").map_or(12, |seeds| seeds.parse().unwrap()) {
        let (mut rng, mut console, count) = (Rng(seed), setup.console(&[]), 2 + seed as u8 % 3);
        let mut round = Round::new(Seats { count, taken: (1 << count) - 1 }, 0, seed as u8, 0, &console).unwrap();
        for _ in 0..150 {
            for _ in 0..rng.next_u64() % 12 {
                round.receive(rng.next_u64() as u8 % 5, any_exchange(&mut rng, round.frame() as i32));
            }
            if round.step(&mut console, &setup, holding(Buttons::A), rng.next_u64() as u8 % 12).is_some() {
                console.run_frame();
            }
            round.settle(|_| frames += 1);
            round.take_outgoing();
        }
    }
    // Many of the inputs were taken, so the test reached past the gate.
    assert!(frames > 300, "{frames}");
}

#[test]
fn a_peer_that_never_acknowledges_stalls_the_game_and_no_more() {
    let setup = setup();
    let mut console = setup.console(&[]);
    let mut round = Round::new(Seats { count: 2, taken: 3 }, 0, 0, 0, &console).unwrap();
    for start in 0..140 {
        round.receive(1, Exchange::Inputs { start, received: -1, changes: vec![0] });
        round.step(&mut console, &setup, holding(Buttons::A), 0);
    }
    // Frames 0 to 100 have been sent, which is one more than may be unacknowledged.
    assert_eq!(round.frame(), 101);
    round.receive(1, Exchange::Received(100));
    assert!(round.step(&mut console, &setup, holding(Buttons::A), 0).is_some());
}

#[test]
fn what_is_past_a_limit_is_not_decoded() {
    let round = |count, taken, frame| Message::Round { number: 1, seats: Seats { count, taken }, frame, movie: vec![] };
    assert!(Message::decode(&round(4, 0b1011, 7).encode()).is_some());
    for message in [
        round(5, 1, 0),
        round(200, 1, 0),
        round(2, 0b111, 0),
        round(2, 0b10, 0),
        round(2, 3, u64::MAX),
        Message::Welcome(Role::Player(0)),
        Message::Parted(Role::Player(255), Parting::Left),
        Message::Frames(vec![[Pad(0); 4]; wire::FRAMES + 1]),
        Message::Differs(Facts(vec!["\x1b[2J".into()])),
        Message::Hello { facts: Facts(vec![String::new(); 17]), watch: false },
    ] {
        assert_eq!(Message::decode(&message.encode()), None);
    }
    let inputs = |count| Exchange::Inputs { start: 0, received: 0, changes: vec![0; count] };
    for packet in [
        Packet::Segment { index: 0, last: true, bytes: vec![0; wire::SEGMENT + 1] },
        Packet::Play { round: 1, seat: 4, exchange: Exchange::Received(0) },
        Packet::Play { round: 1, seat: 0, exchange: inputs(wire::FRAMES + 1) },
    ] {
        assert_eq!(Packet::decode(&packet.encode()), None);
    }
    // A segment, and a fact, that claim 2^56 bytes; and a byte after a goodbye.
    assert_eq!(Packet::decode(&[0, 0, 0, 253, 0, 0, 0, 0, 0, 0, 0, 1]), None);
    assert_eq!(Message::decode(&[1, 1, 253, 0, 0, 0, 0, 0, 0, 0, 1]), None);
    assert_eq!(Packet::decode(&[2, 0]), None);
}

#[test]
fn a_spectators_nonsense_leaves_the_players_alone() {
    let (mut machines, code) = gather(2);
    join(&mut machines, &code, true);
    let (_silent, mut rng) = (machines.pop(), Rng(3));
    let messages = [
        Message::Hello { facts: Facts::of(&setup()), watch: false },
        Message::Round { number: 1, seats: Seats { count: 2, taken: 3 }, frame: 0, movie: vec![1] },
        Message::Ready(1),
        Message::Check(1, Check { frame: u64::MAX, hash: 0 }),
        Message::Dismissed(Parting::Full),
    ];
    for index in 1..300 {
        let bytes = messages[index as usize % messages.len()].encode();
        let exchange = any_exchange(&mut rng, machines[0].frame() as i32);
        for packet in [
            Packet::Segment { index, last: true, bytes },
            Packet::Play { round: 1 + index % 2, seat: index as u8 % 4, exchange },
            Packet::Received { next: rng.pick(&[0, 3, 70, u32::MAX]), later: rng.next_u64() },
            Packet::Pong(rng.pick(&[0, u64::MAX])),
        ] {
            let mut bytes = packet.encode();
            machines[0].game.accept(1, &bytes);
            let at = rng.next_u64() as usize % bytes.len();
            bytes[at] = rng.next_u64() as u8;
            machines[0].game.accept(1, &bytes);
        }
        machines.iter_mut().for_each(Machine::step);
    }
    assert_agreement(&mut machines);
    let tally = machines[0].game.status().tally;
    assert_eq!((tally.rounds, tally.desyncs), (1, 0));
}

#[test]
fn a_state_that_cannot_be_used_ends_the_match_with_its_reason() {
    let movie = |state| Movie::new(&setup(), Start::State(state)).encode();
    for (movie, words) in [
        (vec![1, 2, 3], "not a Supercycle movie"),
        (movie(vec![0; 9]), "not a Supercycle state"),
        (movie(vec![0; wire::HOST_MESSAGE]), "limit"),
    ] {
        let code = Code::random().unwrap();
        let mut machines = vec![Machine::host(&code, 3, setup())];
        join(&mut machines, &code, false);
        let bytes = Message::Round { number: 1, seats: Seats { count: 3, taken: 3 }, frame: 0, movie }.encode();
        let (mut guest, count) = (machines.pop().unwrap(), bytes.len().div_ceil(wire::SEGMENT) as u32);
        // The welcome was segment 0.
        for (index, bytes) in (1..).zip(bytes.chunks(wire::SEGMENT)) {
            guest.game.accept(0, &Packet::Segment { index, last: index == count, bytes: bytes.into() }.encode());
        }
        guest.step();
        let ending = guest.game.ending();
        assert!(matches!(ending, Some(Ending::Unusable(why)) if why.contains(words)), "{ending:?}");
    }
}
