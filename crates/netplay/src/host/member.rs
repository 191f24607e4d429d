//! What the host knows of one guest.

use std::collections::VecDeque;
use std::time::{Duration, Instant};

use crate::link::Link;
use crate::wire::{self, Message, Pads, Parting};
use crate::{Check, Role};

/// For a caller to say hello, and for one that is turned away to hear why.
const COURTESY: Duration = Duration::from_secs(5);
/// For a player to fetch a state.
const LOADING: Duration = Duration::from_secs(30);
/// Repairs in a row, with too few good hashes between them, before a guest is given up.
const MOST_REPAIRS: u32 = 4;
/// Good hashes that show that a repair has held.
const HEALED: u32 = 10;
const MOST_WAITING_CHECKS: usize = 16;
/// Frames in one message to a spectator.
const BATCH: usize = 4;

#[derive(Clone, Copy, PartialEq)]
pub enum Standing {
    Calling,
    In(Role),
    /// It is being told why, since then.
    Out(Instant),
    Gone,
}

pub struct Member {
    pub link: Link,
    pub standing: Standing,
    /// The round whose state it was sent last. A spectator without one gets the next settled state.
    pub round: Option<u32>,
    /// When a player was sent a state that it has yet to load.
    pub loading: Option<Instant>,
    /// Its hashes, until the host has its own for their frames.
    checks: VecDeque<Check>,
    repairs: u32,
    good_checks: u32,
    batch: Vec<Pads>,
}

impl Member {
    pub fn new(link: Link) -> Self {
        let (checks, batch) = Default::default();
        Self {
            link,
            standing: Standing::Calling,
            round: None,
            loading: None,
            checks,
            repairs: 0,
            good_checks: 0,
            batch,
        }
    }

    pub fn role(&self) -> Option<Role> {
        if let Standing::In(role) = self.standing { Some(role) } else { None }
    }

    pub fn seat(&self) -> Option<u8> {
        if let Standing::In(Role::Player(seat)) = self.standing { Some(seat) } else { None }
    }

    pub fn turn_away(&mut self, why: &Message) {
        self.link.tell(why);
        self.standing = Standing::Out(Instant::now());
    }

    /// Forgets all that belonged to its last state.
    pub fn enter(&mut self, round: Option<u32>) {
        self.round = round;
        self.checks.clear();
        self.batch.clear();
    }

    pub fn show(&mut self, pads: Pads) {
        self.batch.push(pads);
        if self.batch.len() == BATCH {
            self.link.tell(&Message::Frames(std::mem::take(&mut self.batch)));
        }
    }

    pub fn note_check(&mut self, round: u32, check: Check) {
        if self.round == Some(round) && self.checks.len() < MOST_WAITING_CHECKS {
            self.checks.push_back(check);
        }
    }

    /// The first frame at which its hash is not the host's.
    pub fn find_desync(&mut self, hosts: &VecDeque<Check>) -> Option<u64> {
        let newest = hosts.back()?.frame;
        while let Some(check) = self.checks.pop_front_if(|check| check.frame <= newest) {
            let Some(own) = hosts.iter().find(|own| own.frame == check.frame) else { continue };
            if *own != check {
                (self.repairs, self.good_checks) = (self.repairs + 1, 0);
                return Some(check.frame);
            }
            self.good_checks += 1;
            if self.good_checks >= HEALED {
                (self.repairs, self.good_checks) = (0, 0);
            }
        }
        None
    }

    /// Why it has to go, if it does.
    pub fn fault(&self) -> Option<Parting> {
        let is_late = match self.standing {
            Standing::Calling => self.link.opened.elapsed() > COURTESY,
            Standing::Out(since) => since.elapsed() > COURTESY || self.link.backlog() == 0,
            _ => self.loading.is_some_and(|since| since.elapsed() > LOADING),
        };
        if self.link.has_vanished() {
            Some(Parting::Vanished)
        } else if is_late || self.link.backlog() > 2 * wire::HOST_MESSAGE / wire::SEGMENT {
            Some(Parting::Stuck)
        } else {
            (self.repairs > MOST_REPAIRS && self.role().is_some()).then_some(Parting::OutOfSync)
        }
    }
}
