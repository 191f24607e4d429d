//! What a match tells its user. Each `Display` is a sentence that is fit to show.

use std::collections::VecDeque;
use std::fmt;
use std::time::Duration;

use serde::{Deserialize, Serialize};

use crate::wire::Parting;

const EVENTS_KEPT: usize = 64;
/// Steps over which the read-out looks back.
const RECENT: usize = 60;

/// A machine's part in a match.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum Role {
    /// It has this seat. The host's is 0.
    Player(u8),
    /// It watches.
    Spectator,
}

impl fmt::Display for Role {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Player(seat) => write!(formatter, "Player {}", u16::from(*seat) + 1),
            Self::Spectator => formatter.write_str("A spectator"),
        }
    }
}

/// The hash of the state before a frame whose earlier inputs are all known.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Check {
    /// Frames since the match began.
    pub frame: u64,
    /// See [`state_hash`](crate::state_hash).
    pub hash: u128,
}

/// Something that the user should hear of.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Event {
    /// The host has let this guest in.
    Admitted(Role),
    /// The host's cheats or switches are in force, and this guest's own differ.
    Adopted(&'static str),
    /// Another has come.
    Joined(Role),
    /// Another has gone, and the rest play on.
    Parted(Role, Parting),
    /// The host has turned a guest away, for this reason.
    Refused(String),
    /// A guest's state differed at this frame, and is being replaced by the host's.
    Desync(Role, u64),
}

impl Event {
    /// Whether something went wrong.
    pub fn is_trouble(&self) -> bool {
        !matches!(self, Self::Admitted(_) | Self::Joined(_) | Self::Parted(_, Parting::Left))
    }
}

impl fmt::Display for Event {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Admitted(Role::Spectator) => write!(out, "You are watching"),
            Self::Admitted(role) => write!(out, "You are {}", role.to_string().to_lowercase()),
            Self::Adopted(what) => write!(out, "The host's {what} differ from yours, and are used for this match"),
            Self::Joined(role) => write!(out, "{role} has joined"),
            Self::Parted(role, Parting::Left | Parting::Full) => write!(out, "{role} has left"),
            Self::Parted(role, Parting::Vanished) => write!(out, "{role} has vanished: the connection is lost"),
            Self::Parted(role, Parting::Stuck) => write!(out, "{role} was dropped for holding up the game"),
            Self::Parted(role, Parting::OutOfSync) => write!(out, "{role} was dropped for going out of sync each time"),
            Self::Refused(why) => write!(out, "A guest was turned away, as {why}"),
            Self::Desync(role, frame) => {
                write!(out, "{role} went out of sync by frame {frame}, and is given the host's state")
            }
        }
    }
}

/// Why a match is over for a guest.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
pub enum Ending {
    /// A host never answers a wrong code, so that looks the same as no host.
    #[error("The host does not answer. Check the address and the code, and that the host's UDP port is open")]
    NoAnswer,
    /// The handshake found this difference.
    #[error("The match cannot be joined, as {0}")]
    Differs(String),
    /// The host has no place for this guest.
    #[error("{}", match .0 {
        Parting::Full => "The match is full",
        Parting::OutOfSync => "This console went out of sync again after each repair, so the host has dropped it",
        _ => "The game had to wait too long for this machine, so the host has dropped it",
    })]
    Dismissed(Parting),
    /// The host said goodbye.
    #[error("The host has ended the match")]
    HostLeft,
    /// Nothing has come from the host for too long.
    #[error("The host has vanished: the connection is lost")]
    HostVanished,
    /// What the host sent is unusable, for this reason.
    #[error("The host's game cannot be followed: {0}")]
    Unusable(String),
}

/// How far a match has come.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Phase {
    /// A guest has not been let in yet.
    Calling,
    /// Seats are still empty.
    Gathering,
    /// A state is on its way.
    Syncing,
    /// Frames are running.
    Playing,
    /// Input is overdue.
    Waiting,
}

/// The other end of a link.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Peer {
    /// Who it is.
    pub role: Role,
    /// There and back, which includes the wait for each side's next frame.
    pub ping: Option<Duration>,
}

/// Counts since the match began.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Tally {
    /// States that play has begun from.
    pub rounds: u64,
    /// Times that a guess was wrong.
    pub rollbacks: u64,
    /// Frames that were run again.
    pub frames_rerun: u64,
    /// Steps of a running round that had to wait.
    pub stalls: u64,
    /// Desyncs, of any guest.
    pub desyncs: u64,
}

/// A match at one moment.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Status {
    /// How far it has come.
    pub phase: Phase,
    /// This machine's part, once it has one.
    pub role: Option<Role>,
    /// A host's guests, or a guest's host.
    pub peers: Vec<Peer>,
    /// Frames since the match began.
    pub frame: u64,
    /// The deepest rollback of the last 60 steps, in frames.
    pub rollback: usize,
    /// The newest hash.
    pub check: Option<Check>,
    /// Counts.
    pub tally: Tally,
}

/// What host and guest both keep for their user.
#[derive(Default)]
pub(crate) struct Log {
    pub tally: Tally,
    pub check: Option<Check>,
    events: VecDeque<Event>,
    depths: VecDeque<usize>,
    steps_waited: u32,
}

impl Log {
    pub fn note(&mut self, event: Event) {
        self.tally.desyncs += u64::from(matches!(event, Event::Desync(..)));
        if self.events.len() == EVENTS_KEPT {
            self.events.pop_front();
        }
        self.events.push_back(event);
    }

    pub fn take_events(&mut self) -> Vec<Event> {
        self.events.drain(..).collect()
    }

    pub fn stepped(&mut self, rolled_back: usize, advanced: bool) {
        self.tally.rollbacks += u64::from(rolled_back > 0);
        self.tally.frames_rerun += rolled_back as u64;
        self.tally.stalls += u64::from(!advanced);
        self.steps_waited = if advanced { 0 } else { self.steps_waited.saturating_add(1) };
        if self.depths.len() == RECENT {
            self.depths.pop_front();
        }
        self.depths.push_back(rolled_back);
    }

    pub fn status(&self, phase: Phase, role: Option<Role>, peers: Vec<Peer>, frame: u64) -> Status {
        // A stall of a few frames is not worth a flicker in the read-out.
        let phase = if phase == Phase::Playing && self.steps_waited > 15 { Phase::Waiting } else { phase };
        let rollback = self.depths.iter().copied().max().unwrap_or(0);
        Status { phase, role, peers, frame, rollback, check: self.check, tally: self.tally }
    }
}
