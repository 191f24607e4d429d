//! The host's side of a match: it seats guests, passes inputs between them, and has the state that counts.

mod door;
mod member;

use std::collections::VecDeque;
use std::io;
use std::net::SocketAddr;
use std::time::{Duration, Instant};

use supercycle::Console;
use supercycle_formats::movie::{Input, Movie, Setup, Start};

use crate::link::{self, Arrival, Link, seal};
use crate::report::Log;
use crate::wire::{Exchange, Facts, Message, Packet, Parting, Seats};
use crate::{Check, Code, Event, MOST_SPECTATORS, Peer, Phase, Role, Round, Settled, Status};
use door::Door;
use member::{Member, Standing};

/// Players, spectators, and callers that are being greeted or turned away.
const MOST_LINKS: usize = 24;
/// Two minutes, as a spectator's hashes come late.
const CHECKS_KEPT: usize = 120;
/// How long the game waits for a player that still answers.
const LONGEST_STALL: Duration = Duration::from_secs(15);

pub struct Host {
    pub address: SocketAddr,
    pub log: Log,
    door: Door,
    facts: Facts,
    seat_count: u8,
    members: Vec<Member>,
    round: Option<Round>,
    round_number: u32,
    /// Counts every state that is sent, as a spectator may get one within a round.
    states_sent: u32,
    wants_round: bool,
    checks: VecDeque<Check>,
    advanced: Instant,
    /// The reset and power buttons, which wait here between two rounds.
    pressed: (bool, bool),
}

fn round_message(number: u32, seats: Seats, frame: u64, console: &Console, setup: &Setup) -> Message {
    let mut state = Vec::new();
    console.save_state(&mut state);
    Message::Round { number, seats, frame, movie: Movie::new(setup, Start::State(state)).encode() }
}

impl Host {
    pub fn new(address: SocketAddr, code: &Code, seat_count: u8, setup: &Setup) -> io::Result<Self> {
        let door = Door::new(address, code)?;
        Ok(Self {
            address: door.socket.local_addr()?,
            log: Log::default(),
            door,
            facts: Facts::of(setup),
            seat_count,
            members: Vec::new(),
            round: None,
            round_number: 0,
            states_sent: 0,
            wants_round: false,
            checks: VecDeque::new(),
            advanced: Instant::now(),
            pressed: (false, false),
        })
    }

    pub fn step(&mut self, console: &mut Console, setup: &Setup, held: Input, delay: u8) -> Option<Input> {
        link::read_socket(&self.door.socket.clone(), |from, datagram| self.receive(from, datagram));
        for index in 0..self.members.len() {
            for arrival in self.members[index].link.take_arrivals() {
                self.hear(index, arrival);
            }
            self.review(index);
        }
        self.members.retain(|member| member.standing != Standing::Gone);
        let seats = self.seats();
        let is_full = seats.taken.count_ones() == u32::from(seats.count);
        // A round waits for the one before to be loaded, so that states cannot pile up on a slow link.
        if self.wants_round && (is_full || self.round.is_some()) && !self.is_loading() {
            self.begin_round(console, setup, delay);
        }
        self.pressed = (self.pressed.0 || held.reset, self.pressed.1 || held.power);
        let input = if self.wants_round || self.is_loading() {
            self.advanced = Instant::now();
            None
        } else {
            self.play(console, setup, held, delay)
        };
        self.members.iter_mut().for_each(|member| member.link.flush());
        input
    }

    fn receive(&mut self, from: SocketAddr, datagram: &[u8]) {
        let Some(id) = seal::call_id(datagram) else { return };
        if let Some(member) = self.members.iter_mut().find(|member| member.link.id == id) {
            if member.link.address == from {
                member.link.receive(datagram);
            }
        } else if self.members.len() < MOST_LINKS {
            self.members.extend(self.door.receive(from, id, datagram).map(Member::new));
        }
    }

    fn hear(&mut self, index: usize, arrival: Arrival) {
        let member = &mut self.members[index];
        match arrival {
            Arrival::Message(Message::Hello { facts, watch }) if member.standing == Standing::Calling => {
                self.greet(index, &facts, watch);
            }
            Arrival::Message(Message::Ready(round)) if member.round == Some(round) => member.loading = None,
            Arrival::Message(Message::Check(round, check)) => member.note_check(round, check),
            Arrival::Message(_) => {}
            Arrival::Play { round, seat: to, exchange } => {
                if let Some(from) = member.seat().filter(|_| member.round == Some(round) && member.loading.is_none()) {
                    self.pass_on(from, to, exchange);
                }
            }
            Arrival::Goodbye => self.part(index, Parting::Left),
        }
    }

    fn pass_on(&mut self, from: u8, to: u8, exchange: Exchange) {
        if to == 0 {
            if let Some(round) = &mut self.round {
                round.receive(from, exchange);
            }
        } else if let Some(member) = self.members.iter_mut().find(|member| member.seat() == Some(to) && to != from) {
            member.link.send(&Packet::Play { round: self.round_number, seat: from, exchange });
        }
    }

    fn greet(&mut self, index: usize, facts: &Facts, watch: bool) {
        if let Some(difference) = self.facts.difference(facts) {
            self.members[index].turn_away(&Message::Differs(self.facts.clone()));
            return self.log.note(Event::Refused(difference));
        }
        let seats = self.seats();
        let spectators = self.members.iter().filter(|member| member.role() == Some(Role::Spectator)).count();
        let role = match watch {
            true => (spectators < MOST_SPECTATORS).then_some(Role::Spectator),
            false => (1..seats.count).find(|&seat| !seats.has(seat)).map(Role::Player),
        };
        let Some(role) = role else {
            self.members[index].turn_away(&Message::Dismissed(Parting::Full));
            return self.log.note(Event::Refused("the match is full".into()));
        };
        self.announce(&Message::Joined(role), Event::Joined(role));
        self.members[index].standing = Standing::In(role);
        self.members[index].link.tell(&Message::Welcome(role));
        self.wants_round |= !watch;
    }

    /// Compares a guest's hashes, and lets it go if it is past helping.
    fn review(&mut self, index: usize) {
        let member = &mut self.members[index];
        if let Some(role) = member.role()
            && let Some(frame) = member.find_desync(&self.checks)
        {
            member.enter(None);
            self.wants_round |= role != Role::Spectator;
            self.announce(&Message::Desync(role, frame), Event::Desync(role, frame));
        }
        let member = &self.members[index];
        let is_laggard = |round: &Round| member.seat().is_some() && round.laggard() == member.seat();
        let stalls = self.advanced.elapsed() > LONGEST_STALL && self.round.as_ref().is_some_and(is_laggard);
        if let Some(why) = member.fault().or(stalls.then_some(Parting::Stuck)) {
            self.part(index, why);
        }
    }

    fn part(&mut self, index: usize, why: Parting) {
        let member = &mut self.members[index];
        let role = member.role();
        match why {
            Parting::Stuck | Parting::OutOfSync if role.is_some() => member.turn_away(&Message::Dismissed(why)),
            _ => member.standing = Standing::Gone,
        }
        if let Some(role) = role {
            self.wants_round |= role != Role::Spectator;
            self.announce(&Message::Parted(role, why), Event::Parted(role, why));
        }
    }

    fn announce(&mut self, message: &Message, event: Event) {
        self.members.iter_mut().filter(|member| member.role().is_some()).for_each(|member| member.link.tell(message));
        self.log.note(event);
    }

    fn seats(&self) -> Seats {
        let taken = self.members.iter().filter_map(Member::seat).fold(1, |bits, seat| bits | 1 << seat);
        Seats { count: self.seat_count, taken }
    }

    fn is_loading(&self) -> bool {
        self.members.iter().any(|member| member.seat().is_some() && member.loading.is_some())
    }

    fn begin_round(&mut self, console: &Console, setup: &Setup, delay: u8) {
        let (seats, frame) = (self.seats(), self.round.as_ref().map_or(0, Round::frame));
        self.states_sent = self.states_sent.wrapping_add(1);
        (self.round_number, self.wants_round) = (self.states_sent, false);
        self.round = Round::new(seats, 0, delay, frame, console);
        self.log.tally.rounds += 1;
        self.checks.clear();
        let message = round_message(self.round_number, seats, frame, console, setup);
        for member in &mut self.members {
            member.enter(member.seat().map(|_| self.round_number));
            if member.seat().is_some() {
                member.loading = Some(Instant::now());
                member.link.tell(&message);
            }
        }
    }

    fn play(&mut self, console: &mut Console, setup: &Setup, held: Input, delay: u8) -> Option<Input> {
        let mut round = self.round.take()?;
        let (reset, power) = std::mem::take(&mut self.pressed);
        let input = round.step(console, setup, Input { reset, power, ..held }, delay);
        self.log.stepped(round.rolled_back(), input.is_some());
        if input.is_some() {
            self.advanced = Instant::now();
        }
        for (to, exchange) in round.take_outgoing() {
            self.pass_on(0, to, exchange);
        }
        let seats = round.seats();
        round.settle(|settled| self.settled(&settled, seats, setup));
        self.round = Some(round);
        input
    }

    fn settled(&mut self, settled: &Settled<'_>, seats: Seats, setup: &Setup) {
        if let Some(check) = settled.check() {
            if self.checks.len() == CHECKS_KEPT {
                self.checks.pop_front();
            }
            self.checks.push_back(check);
            self.log.check = Some(check);
        }
        for member in self.members.iter_mut().filter(|member| member.role() == Some(Role::Spectator)) {
            if member.round.is_none() {
                let mut console = setup.console(&[]);
                console.restore(settled.state).expect("a snapshot of such a console");
                self.states_sent = self.states_sent.wrapping_add(1);
                member.enter(Some(self.states_sent));
                member.link.tell(&round_message(self.states_sent, seats, settled.frame, &console, setup));
            }
            member.show(settled.pads);
        }
    }

    pub fn link(&mut self, index: usize) -> Option<&mut Link> {
        self.members.get_mut(index).map(|member| &mut member.link)
    }

    pub fn round(&self) -> Option<&Round> {
        self.round.as_ref()
    }

    pub fn status(&self) -> Status {
        let phase = match self.round {
            None => Phase::Gathering,
            Some(_) if self.wants_round || self.is_loading() => Phase::Syncing,
            Some(_) => Phase::Playing,
        };
        let peers =
            self.members.iter().filter_map(|member| Some(Peer { role: member.role()?, ping: member.link.ping }));
        self.log.status(phase, Some(Role::Player(0)), peers.collect(), self.round.as_ref().map_or(0, Round::frame))
    }
}
