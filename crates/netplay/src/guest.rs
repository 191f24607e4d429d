//! A guest's side of a match.

use std::io;
use std::net::{IpAddr, Ipv4Addr, Ipv6Addr, SocketAddr, UdpSocket};
use std::sync::Arc;
use std::time::{Duration, Instant};

use supercycle::Console;
use supercycle_formats::GameId;
use supercycle_formats::movie::{Input, Movie, MovieError, Setup, Start};

use crate::link::seal::{self, CallId};
use crate::link::{self, Arrival, Link};
use crate::report::Log;
use crate::spectator::Spectator;
use crate::wire::{self, Facts, Message, Packet, Seats};
use crate::{Code, Ending, Event, Peer, Phase, Role, Round, Status};

const KNOCK_PERIOD: Duration = Duration::from_millis(250);
const KNOCK_FOR: Duration = Duration::from_secs(8);

enum Play {
    NotYet,
    /// The host's first input is the signal that everybody has the state.
    Seated {
        round: Box<Round>,
        has_begun: bool,
    },
    Watching(Spectator),
}

pub struct Guest {
    pub address: SocketAddr,
    pub log: Log,
    pub ending: Option<Ending>,
    socket: Arc<UdpSocket>,
    code: Code,
    id: CallId,
    facts: Facts,
    watch: bool,
    called: Instant,
    knocked: Option<Instant>,
    link: Option<Link>,
    role: Option<Role>,
    round_number: u32,
    play: Play,
}

/// Names the settings in which two set-ups of one cartridge differ. A movie holds all that a run depends on.
fn difference(own: &Setup, hosts: &Setup) -> Option<&'static str> {
    let switches = |setup| Movie { cheats: Vec::new(), ..Movie::new(setup, Start::PowerOn(Vec::new())) };
    match (own.cheats != hosts.cheats, switches(own) != switches(hosts)) {
        (true, true) => Some("cheats and console switches"),
        (true, false) => Some("cheats"),
        (false, true) => Some("console switches"),
        (false, false) => None,
    }
}

impl Guest {
    pub fn new(address: SocketAddr, code: &Code, watch: bool, setup: &Setup) -> io::Result<Self> {
        let own: IpAddr = match (address.is_ipv4(), address.ip().is_loopback()) {
            (true, true) => Ipv4Addr::LOCALHOST.into(),
            (true, false) => Ipv4Addr::UNSPECIFIED.into(),
            (false, true) => Ipv6Addr::LOCALHOST.into(),
            (false, false) => Ipv6Addr::UNSPECIFIED.into(),
        };
        Ok(Self {
            address,
            log: Log::default(),
            ending: None,
            socket: link::open_socket((own, 0).into())?,
            code: code.clone(),
            id: crate::code::random()?,
            facts: Facts::of(setup),
            watch,
            called: Instant::now(),
            knocked: None,
            link: None,
            role: None,
            round_number: 0,
            play: Play::NotYet,
        })
    }

    pub fn step(&mut self, console: &mut Console, setup: &mut Setup, held: Input, delay: u8) -> Option<Input> {
        if self.ending.is_some() {
            return None;
        }
        if let Err(ending) = self.listen(console, setup, delay) {
            self.link.iter_mut().for_each(Link::flush);
            (self.ending, self.link, self.play) = (Some(ending), None, Play::NotYet);
        }
        let link = self.link.as_mut()?;
        let mut checks = Vec::new();
        let input = match &mut self.play {
            Play::Seated { round, has_begun: true } => {
                let input = round.step(console, setup, held, delay);
                self.log.stepped(round.rolled_back(), input.is_some());
                round.settle(|settled| checks.extend(settled.check()));
                for (seat, exchange) in round.take_outgoing() {
                    link.send(&Packet::Play { round: self.round_number, seat, exchange });
                }
                input
            }
            Play::Watching(spectator) => {
                let input = spectator.step(console, setup, &mut checks);
                self.log.stepped(0, input.is_some());
                input
            }
            _ => None,
        };
        for check in checks {
            self.log.check = Some(check);
            link.tell(&Message::Check(self.round_number, check));
        }
        link.flush();
        input
    }

    fn listen(&mut self, console: &mut Console, setup: &mut Setup, delay: u8) -> Result<(), Ending> {
        // Only the host can seal a packet, so one may come from any of its addresses.
        link::read_socket(&self.socket.clone(), |_, datagram| self.receive(datagram));
        let Some(link) = &mut self.link else { return self.knock() };
        if link.has_vanished() {
            return Err(Ending::HostVanished);
        }
        if link.backlog() > wire::HOST_MESSAGE / wire::SEGMENT {
            return Err(Ending::Unusable("it takes no messages".into()));
        }
        for arrival in link.take_arrivals() {
            match (arrival, &mut self.play) {
                (Arrival::Message(message), _) => self.hear(message, console, setup, delay)?,
                (Arrival::Goodbye, _) => return Err(Ending::HostLeft),
                (Arrival::Play { round: number, seat, exchange }, Play::Seated { round, has_begun })
                    if number == self.round_number =>
                {
                    round.receive(seat, exchange);
                    *has_begun = true;
                }
                (Arrival::Play { .. }, _) => {}
            }
        }
        Ok(())
    }

    fn knock(&mut self) -> Result<(), Ending> {
        if self.called.elapsed() > KNOCK_FOR {
            return Err(Ending::NoAnswer);
        }
        if self.knocked.is_none_or(|knocked| knocked.elapsed() >= KNOCK_PERIOD) {
            self.knocked = Some(Instant::now());
            let _ = self.socket.send_to(&seal::knock(&self.code, self.id), self.address);
        }
        Ok(())
    }

    fn receive(&mut self, datagram: &[u8]) {
        if let Some(link) = &mut self.link {
            link.receive(datagram);
        } else if let Some(ticket) = seal::read_answer(&self.code, self.id, datagram) {
            let link =
                self.link.insert(Link::new(self.socket.clone(), self.address, &self.code, self.id, &ticket, false));
            link.tell(&Message::Hello { facts: self.facts.clone(), watch: self.watch });
        }
    }

    fn hear(&mut self, message: Message, console: &mut Console, setup: &mut Setup, delay: u8) -> Result<(), Ending> {
        match message {
            Message::Differs(hosts) => {
                return Err(Ending::Differs(hosts.difference(&self.facts).unwrap_or("the host refuses it".into())));
            }
            Message::Dismissed(why) => return Err(Ending::Dismissed(why)),
            Message::Welcome(role) if self.role.is_none() => {
                self.role = Some(role);
                self.log.note(Event::Admitted(role));
            }
            Message::Round { number, seats, frame, movie } if self.role.is_some() => {
                self.load(&movie, console, setup).map_err(|error| Ending::Unusable(error.to_string()))?;
                self.begin(number, seats, frame, console, delay)?;
            }
            Message::Frames(frames) => {
                if let Play::Watching(spectator) = &mut self.play
                    && !spectator.extend(frames)
                {
                    return Err(Ending::Unusable("this machine has fallen too far behind".into()));
                }
            }
            Message::Joined(role) => self.log.note(Event::Joined(role)),
            Message::Parted(role, why) => self.log.note(Event::Parted(role, why)),
            Message::Desync(role, frame) => self.log.note(Event::Desync(role, frame)),
            _ => {}
        }
        Ok(())
    }

    fn load(&mut self, movie: &[u8], console: &mut Console, setup: &mut Setup) -> Result<(), MovieError> {
        let movie = Movie::decode_within(movie, wire::HOST_MESSAGE)?;
        movie.game.must_be(&GameId::of(&setup.rom))?;
        let hosts = movie.begin(&setup.rom)?;
        if let Some(what) = difference(setup, &hosts.0) {
            self.log.note(Event::Adopted(what));
        }
        (*setup, *console) = hosts;
        Ok(())
    }

    fn begin(&mut self, number: u32, seats: Seats, frame: u64, console: &Console, delay: u8) -> Result<(), Ending> {
        self.round_number = number;
        self.log.tally.rounds += 1;
        self.play = match self.role {
            Some(Role::Player(seat)) => {
                let round = Round::new(seats, seat, delay, frame, console);
                let round = round.ok_or_else(|| Ending::Unusable("it has no seat for this player".into()))?;
                self.link.iter_mut().for_each(|link| link.tell(&Message::Ready(number)));
                Play::Seated { round: Box::new(round), has_begun: false }
            }
            _ => Play::Watching(Spectator::new(seats, frame)),
        };
        Ok(())
    }

    pub fn link(&mut self) -> Option<&mut Link> {
        self.link.as_mut()
    }

    pub fn round(&self) -> Option<&Round> {
        if let Play::Seated { round, .. } = &self.play { Some(round) } else { None }
    }

    pub fn status(&self) -> Status {
        let (phase, frame) = match &self.play {
            Play::NotYet if self.role.is_none() => (Phase::Calling, 0),
            Play::NotYet => (Phase::Gathering, 0),
            Play::Seated { round, has_begun: false } => (Phase::Syncing, round.frame()),
            Play::Seated { round, has_begun: true } => (Phase::Playing, round.frame()),
            Play::Watching(spectator) => (Phase::Playing, spectator.frame),
        };
        let host = self.link.iter().map(|link| Peer { role: Role::Player(0), ping: link.ping });
        self.log.status(phase, self.role, host.collect(), frame)
    }
}
