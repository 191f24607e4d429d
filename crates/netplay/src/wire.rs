//! What peers say to each other once a datagram is decrypted, and the limits on it.

use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};
use supercycle::{Buttons, Controllers, Device};
use supercycle_formats::movie::Input;

pub use crate::facts::Facts;
use crate::{Check, MOST_PLAYERS, Role};

/// Bytes in a datagram, which fits any path without fragments.
pub const DATAGRAM: usize = 1200;
/// Bytes of a [`Message`] in one [`Packet::Segment`].
pub const SEGMENT: usize = 1100;
/// Bytes in a [`Message`] from the host, and in a state once it is unpacked.
pub const HOST_MESSAGE: usize = 4 << 20;
/// Bytes in a [`Message`] from a guest.
pub const GUEST_MESSAGE: usize = 4 << 10;
/// Frames in one [`Exchange::Inputs`] or [`Message::Frames`].
pub const FRAMES: usize = 128;

/// One player's input for one frame: the bits of [`Buttons`], and below them the console's own buttons.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct Pad(pub u16);

/// Each seat's input for one frame.
pub type Pads = [Pad; MOST_PLAYERS as usize];

impl Pad {
    const RESET: u16 = 1;
    const POWER: u16 = 2;
    pub(crate) const CONSOLE_BUTTONS: u16 = Self::RESET | Self::POWER;

    pub(crate) fn of(held: Input) -> Self {
        let console = (u16::from(held.reset) * Self::RESET) | (u16::from(held.power) * Self::POWER);
        Self(held.controllers.pads[0].bits() | console)
    }
}

/// Who plays in a round.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Seats {
    /// How many there are, from 2 to 4. The host has seat 0.
    pub count: u8,
    /// A bit for each that is taken.
    pub taken: u8,
}

impl Seats {
    /// Whether somebody has this seat.
    pub fn has(self, seat: u8) -> bool {
        seat < self.count.min(MOST_PLAYERS) && self.taken >> seat & 1 == 1
    }

    pub(crate) fn is_valid(self) -> bool {
        (2..=MOST_PLAYERS).contains(&self.count) && self.taken >> self.count == 0 && self.has(0)
    }

    /// What the console is given. Only the host reaches its reset and power buttons.
    pub fn input(self, pads: Pads) -> Input {
        let second = if self.count > 2 { Device::Multitap } else { Device::Pad };
        let mut controllers = Controllers { devices: [Device::Pad, second], ..Controllers::default() };
        for (buttons, pad) in controllers.pads.iter_mut().zip(pads) {
            *buttons = Buttons::from_bits_truncate(pad.0);
        }
        Input { controllers, reset: pads[0].0 & Pad::RESET != 0, power: pads[0].0 & Pad::POWER != 0 }
    }
}

/// The part of ggrs's protocol that crosses the network. Frames count from the start of the round.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum Exchange {
    /// The inputs that have not been acknowledged.
    Inputs {
        /// The frame of the first.
        start: i32,
        /// The last frame that has come the other way, or -1.
        received: i32,
        /// Each one's XOR with the one before.
        changes: Vec<u16>,
    },
    /// The last frame that has come.
    Received(i32),
    /// Asks for an [`Exchange::Echo`].
    Pace {
        /// Frames by which the sender is behind.
        behind: i16,
        /// Milliseconds since 1970.
        sent: u64,
    },
    /// The `sent` of an [`Exchange::Pace`].
    Echo(u64),
}

/// The contents of one datagram, which may be lost. The first three kinds never change.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum Packet {
    /// A part of a [`Message`].
    Segment {
        /// Counts all segments in this direction.
        index: u32,
        /// It ends its message.
        last: bool,
        /// At most [`SEGMENT`].
        bytes: Vec<u8>,
    },
    /// Which segments have come.
    Received {
        /// All before this one.
        next: u32,
        /// A bit for each from that one on.
        later: u64,
    },
    /// The sender has closed the link.
    Goodbye,
    /// Asks for a [`Packet::Pong`] with this time.
    Ping(u64),
    /// The answer.
    Pong(u64),
    /// From one player's ggrs to another's.
    Play {
        /// The number of the round.
        round: u32,
        /// On the way to the host, whom it is for. From the host, whom it is from.
        seat: u8,
        /// What is said.
        exchange: Exchange,
    },
}

/// Why a guest has no place in the match.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum Parting {
    /// It said goodbye.
    Left,
    /// Nothing has come from it for too long.
    Vanished,
    /// It answers, but the game has waited for it too long.
    Stuck,
    /// Its state went astray again after each repair.
    OutOfSync,
    /// There was no room.
    Full,
}

/// What must arrive, and in order. The first two kinds never change.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum Message {
    /// A guest's first message.
    Hello {
        /// What it has.
        facts: Facts,
        /// It wants no seat.
        watch: bool,
    },
    /// The host has something else.
    Differs(Facts),
    /// The guest is in.
    Welcome(Role),
    /// The guest is out.
    Dismissed(Parting),
    /// Play goes on from this state.
    Round {
        /// Names it in later messages.
        number: u32,
        /// Who plays.
        seats: Seats,
        /// Frames of the match before it.
        frame: u64,
        /// A movie file with no frames, which holds the state and every setting that a run depends on.
        movie: Vec<u8>,
    },
    /// A player has loaded the state of this round.
    Ready(u32),
    /// A guest's hash, in this round.
    Check(u32, Check),
    /// For a spectator, the next frames.
    Frames(Vec<Pads>),
    /// Another guest has come.
    Joined(Role),
    /// Another guest has gone.
    Parted(Role, Parting),
    /// This guest's state differed from the host's at this frame.
    Desync(Role, u64),
}

fn encode(value: &impl Serialize) -> Vec<u8> {
    bincode::serde::encode_to_vec(value, bincode::config::standard()).expect("plain data")
}

/// `LIMIT` bounds the memory that is claimed, in which a number of one byte may count for eight.
fn decode<T: DeserializeOwned, const LIMIT: usize>(bytes: &[u8]) -> Option<T> {
    let (value, used) =
        bincode::serde::decode_from_slice(bytes, bincode::config::standard().with_limit::<LIMIT>()).ok()?;
    (used == bytes.len()).then_some(value)
}

impl Packet {
    /// Its bytes.
    pub fn encode(&self) -> Vec<u8> {
        encode(self)
    }

    /// Nothing, if the bytes are malformed or past a limit.
    pub fn decode(bytes: &[u8]) -> Option<Self> {
        let packet = decode::<_, { 8 * DATAGRAM }>(bytes).filter(|_| bytes.len() <= DATAGRAM)?;
        let is_valid = match &packet {
            Self::Segment { bytes, .. } => (1..=SEGMENT).contains(&bytes.len()),
            Self::Play { seat, exchange: Exchange::Inputs { changes, .. }, .. } => {
                *seat < MOST_PLAYERS && changes.len() <= FRAMES
            }
            Self::Play { seat, .. } => *seat < MOST_PLAYERS,
            _ => true,
        };
        is_valid.then_some(packet)
    }
}

impl Message {
    /// Its bytes.
    pub fn encode(&self) -> Vec<u8> {
        encode(self)
    }

    /// Nothing, if the bytes are malformed or past a limit.
    pub fn decode(bytes: &[u8]) -> Option<Self> {
        let message = decode::<_, { HOST_MESSAGE + 1024 }>(bytes)?;
        let is_valid = match &message {
            Self::Hello { facts, .. } | Self::Differs(facts) => facts.is_valid(),
            Self::Welcome(role) | Self::Joined(role) | Self::Parted(role, _) | Self::Desync(role, _) => {
                matches!(role, Role::Player(1..MOST_PLAYERS) | Role::Spectator)
            }
            Self::Round { seats, frame, .. } => seats.is_valid() && *frame < 1 << 48,
            Self::Frames(frames) => frames.len() <= FRAMES,
            Self::Dismissed(_) | Self::Ready(_) | Self::Check(..) => true,
        };
        is_valid.then_some(message)
    }
}
