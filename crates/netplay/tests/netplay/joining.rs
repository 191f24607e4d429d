use std::net::UdpSocket;
use std::sync::Arc;

use supercycle::{Mapping, Pack, PackFile, Region, Rom};
use supercycle_netplay::wire::{Facts, Parting};
use supercycle_netplay::{BadCode, Code, Ending, Event, MOST_SPECTATORS, Match, Phase, Role};

use crate::common::{Faults, GAME, LOOPBACK, Machine, Relay, setup, setup_of};
use crate::{assert_agreement, gather, join, until};

struct Repeated(u8);

impl Pack for Repeated {
    fn read(&self, _: PackFile, _: u64, buffer: &mut [u8]) -> usize {
        buffer.fill(self.0);
        buffer.len()
    }
}

#[test]
fn a_code_is_read_as_people_type_it() {
    let code = Code::random().unwrap();
    assert_eq!(code.to_string().to_lowercase().parse(), Ok(code.clone()));
    assert!(code != Code::random().unwrap() && !format!("{code:?}").contains('-'));
    assert_eq!(" oIlA bcde\tFGHJ-2345\n".parse::<Code>().unwrap().to_string(), "011A-BCDE-FGHJ-2345");
    for text in ["", "011A-BCDE-FGHJ-234", "011A-BCDE-FGHJ-23456", "011A-BCDE-FGHJ-234U", "011A-BCDE-FGHJ-234é"] {
        assert_eq!(text.parse::<Code>(), Err(BadCode));
    }
}

#[test]
fn each_mismatch_is_named_on_both_sides() {
    let rom = || Rom::parse(GAME).unwrap();
    let (mut patched, mut pal) = (GAME.to_vec(), setup());
    patched[0x7F00] ^= 1;
    pal.power_on.region = Region::Pal;
    // Type 3 in the header is a DSP-1.
    let mut with_chip = GAME.to_vec();
    with_chip[0x7FD6] = 3;
    let stand_in = Rom::parse(&with_chip).unwrap();
    let with_firmware = stand_in.clone().with_firmware(&[0; 0x2000]).unwrap();
    let with_pack = |byte| setup_of(rom().with_msu1(Arc::new(Repeated(byte))));
    for (hosts, guests, words) in [
        (setup(), setup_of(Rom::parse(&patched).unwrap()), "the ROM or patch differs"),
        (setup(), setup_of(Rom::parse_as(GAME, Mapping::ExLoRom).unwrap()), "the board differs"),
        (setup(), pal, "the region differs: the host has NTSC, and the guest has PAL"),
        (setup_of(stand_in), setup_of(with_firmware), "the host has the built-in stand-in, and the guest has a dump"),
        (with_pack(1), with_pack(2), "the MSU-1 pack differs"),
    ] {
        let code = Code::random().unwrap();
        let mut machines = vec![Machine::host(&code, 2, hosts)];
        machines.push(Machine::guest(machines[0].game.address(), &code, false, guests));
        until(&mut machines, |all| all[1].game.ending().is_some());
        for said in [machines[1].game.ending().unwrap().to_string(), machines[0].events[0].to_string()] {
            assert!(said.contains(words), "{said}");
        }
        assert_eq!(machines[0].game.status().phase, Phase::Gathering);
    }
}

#[test]
fn another_version_is_named() {
    use supercycle_netplay::wire::{Message, Packet};
    let code = Code::random().unwrap();
    let mut machines = [Machine::host(&code, 2, setup())];
    let mut guest = Machine::guest(machines[0].game.address(), &code, false, setup());
    while guest.game.status().peers.is_empty() {
        machines[0].step();
        guest.step();
    }
    let bytes = Message::Differs(Facts(vec!["9.0.0 (protocol 7)".into()])).encode();
    guest.game.accept(0, &Packet::Segment { index: 0, last: true, bytes }.encode());
    guest.step();
    assert!(guest.game.ending().unwrap().to_string().contains("the version differs: the host has 9.0.0"));
}

#[test]
fn a_full_match_says_so() {
    assert!(Match::host(LOOPBACK.parse().unwrap(), &Code::random().unwrap(), 5, &setup()).is_err());
    let code = Code::random().unwrap();
    let mut machines = vec![Machine::host(&code, 2, setup())];
    (0..MOST_SPECTATORS).for_each(|_| assert_eq!(join(&mut machines, &code, true), Some(Role::Spectator)));
    assert_eq!(join(&mut machines, &code, true), None);
    assert_eq!(machines.last().unwrap().game.ending(), Some(&Ending::Dismissed(Parting::Full)));
    let (mut machines, code) = gather(2);
    assert_eq!(join(&mut machines, &code, false), None);
    assert!(machines[0].events.contains(&Event::Refused("the match is full".into())));
}

#[test]
fn a_wrong_code_gets_not_one_byte() {
    let mut machines = vec![Machine::host(&Code::random().unwrap(), 2, setup())];
    let relay = Relay::start(machines[0].game.address(), Faults::default());
    machines.push(Machine::guest(relay.address, &Code::random().unwrap(), false, setup()));
    until(&mut machines, |all| all[1].game.ending().is_some());
    assert_eq!(machines[1].game.ending(), Some(&Ending::NoAnswer));
    let datagrams = &relay.recording.lock().unwrap().datagrams;
    assert!(!datagrams.is_empty() && datagrams.iter().all(|(to_host, _)| *to_host) && machines[0].events.is_empty());
}

#[test]
fn a_recording_shows_nothing_and_its_replay_gains_nothing() {
    let code = Code::random().unwrap();
    let mut machines = vec![Machine::host(&code, 2, setup())];
    let relay = Relay::start(machines[0].game.address(), Faults::default());
    machines.push(Machine::guest(relay.address, &code, false, setup()));
    assert_agreement(&mut machines);
    machines.pop();
    until(&mut machines, |all| all[0].game.status().peers.is_empty());

    let datagrams = std::mem::take(&mut relay.recording.lock().unwrap().datagrams);
    let (shown, title) = (code.to_string(), setup().rom.header().title.clone());
    for secret in [&shown[..9], &shown.replace('-', "")[..8], &title] {
        assert!(!datagrams.iter().any(|(_, bytes)| bytes.windows(secret.len()).any(|part| part == secret.as_bytes())));
    }
    // A knock that another repeats before its link opens is answered, so the answer must be no larger.
    let first = |direction| datagrams.iter().find(|(to_host, _)| *to_host == direction).unwrap().1.len();
    assert_eq!(first(false), first(true));

    let other = UdpSocket::bind(LOOPBACK).unwrap();
    other.set_nonblocking(true).unwrap();
    for (_, datagram) in datagrams.iter().chain(&[(true, vec![]), (true, vec![0; 5000])]) {
        other.send_to(datagram, machines[0].game.address()).unwrap();
        machines[0].step();
    }
    assert!(other.recv(&mut [0; 64]).is_err() && machines[0].game.status().peers.is_empty());
}
