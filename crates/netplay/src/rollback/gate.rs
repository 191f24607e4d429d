//! Stands between ggrs and the network.
//!
//! ggrs trusts its peers: it unpacks run lengths without a limit, and asserts that frames are near and that players
//! leave in an orderly way. So no peer's bytes reach it. An [`Exchange`] is checked here, and ggrs's message is built
//! from it. Its handshake is answered on the spot, and it never hears of a departure, which begins a new round.

use std::sync::{Arc, Mutex, MutexGuard, PoisonError};
use std::time::SystemTime;

use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};

use crate::wire::{self, Exchange};
use crate::{MOST_DELAY, MOST_PLAYERS, MOST_ROLLBACK};

/// An honest peer is at most its rollback and both delays ahead. ggrs's queue holds 128 frames.
const MOST_AHEAD: i32 = MOST_ROLLBACK as i32 + 2 * MOST_DELAY as i32 + 8;
/// At 128 frames without an acknowledgement, ggrs would disconnect the peer.
const MOST_UNACKNOWLEDGED: i32 = 100;
const LONGEST_ECHO_MS: u64 = 10_000;
/// Messages that wait for one step.
const MOST_WAITING: usize = 1024;

/// `ggrs::Message`, whose fields are private, as serde sees it.
#[derive(Serialize, Deserialize)]
struct Mirror {
    magic: u16,
    body: Body,
}

#[derive(Serialize, Deserialize)]
enum Body {
    SyncRequest(u32),
    SyncReply(u32),
    Input { statuses: Vec<(bool, i32)>, disconnect: bool, start: i32, received: i32, packed: Vec<u8> },
    InputAck(i32),
    QualityReport(i16, u128),
    QualityReply(u128),
    ChecksumReport(u128, i32),
    KeepAlive,
}

fn convert<T: DeserializeOwned>(value: &impl Serialize) -> T {
    let config = bincode::config::standard();
    let bytes = bincode::serde::encode_to_vec(value, config).expect("plain data");
    bincode::serde::decode_from_slice(&bytes, config).expect("the layouts agree").0
}

/// Under its run lengths, ggrs puts a 16-bit size before each input.
fn pack(changes: &[u16]) -> Vec<u8> {
    bitfield_rle::encode(changes.iter().flat_map(|&change| [2, change]).flat_map(u16::to_le_bytes).collect::<Vec<_>>())
}

fn unpack(packed: &[u8]) -> Vec<u16> {
    let bytes = bitfield_rle::decode(packed).expect("our own ggrs packed them");
    bytes.as_chunks().0.iter().map(|&[_, _, low, high]| u16::from_le_bytes([low, high])).collect()
}

/// The last frames that have gone to a peer, that it has acknowledged, and that have come from it.
#[derive(Clone, Copy)]
pub struct Traffic {
    sent: i32,
    acknowledged: i32,
    pub received: i32,
}

impl Traffic {
    pub fn is_congested(self) -> bool {
        self.sent - self.acknowledged > MOST_UNACKNOWLEDGED
    }

    fn acknowledge(&mut self, frame: i32) {
        self.acknowledged = self.acknowledged.max(frame.min(self.sent));
    }
}

pub struct Mail {
    pub outgoing: Vec<(u8, Exchange)>,
    pub traffic: [Traffic; MOST_PLAYERS as usize],
    incoming: Vec<(u8, ggrs::Message)>,
    players: usize,
}

impl Mail {
    fn deliver(&mut self, seat: u8, body: Body) {
        self.incoming.push((seat, convert(&Mirror { magic: 1, body })));
    }

    /// Passes on what the player in `seat` has said, if that is plausible while this side is at `frame`.
    pub fn admit(&mut self, seat: u8, exchange: Exchange, frame: i32) {
        if self.incoming.len() >= MOST_WAITING {
            return;
        }
        let traffic = &mut self.traffic[usize::from(seat)];
        let body = match exchange {
            Exchange::Inputs { start, received, changes } => {
                // The first input is for the frame of the sender's delay, and no later one may leave a gap.
                let latest_start = if traffic.received < 0 { MOST_DELAY.into() } else { traffic.received + 1 };
                if !(0..=latest_start).contains(&start) || !(1..=wire::FRAMES).contains(&changes.len()) {
                    return;
                }
                let last = start + changes.len() as i32 - 1;
                if last > frame + MOST_AHEAD {
                    return;
                }
                traffic.received = traffic.received.max(last);
                traffic.acknowledge(received);
                let statuses = vec![(false, ggrs::NULL_FRAME); self.players];
                Body::Input { statuses, disconnect: false, start, received, packed: pack(&changes) }
            }
            Exchange::Received(frame) => {
                traffic.acknowledge(frame);
                Body::InputAck(frame)
            }
            Exchange::Pace { behind, sent } => Body::QualityReport(behind, sent.into()),
            Exchange::Echo(sent) => {
                let now = SystemTime::UNIX_EPOCH.elapsed().unwrap_or_default().as_millis() as u64;
                if now.abs_diff(sent) > LONGEST_ECHO_MS {
                    return;
                }
                Body::QualityReply(sent.into())
            }
        };
        self.deliver(seat, body);
    }
}

/// The socket that ggrs owns, and its owner's way to the same mail. A peer's address is its seat.
#[derive(Clone)]
pub struct Gate(Arc<Mutex<Mail>>);

impl Gate {
    pub fn new(players: usize) -> Self {
        let traffic = [Traffic { sent: -1, acknowledged: -1, received: -1 }; MOST_PLAYERS as usize];
        Self(Arc::new(Mutex::new(Mail { outgoing: Vec::new(), traffic, incoming: Vec::new(), players })))
    }

    pub fn mail(&self) -> MutexGuard<'_, Mail> {
        self.0.lock().unwrap_or_else(PoisonError::into_inner)
    }
}

impl ggrs::NonBlockingSocket<u8> for Gate {
    fn send_to(&mut self, message: &ggrs::Message, &seat: &u8) {
        let mut mail = self.mail();
        let exchange = match convert::<Mirror>(message).body {
            Body::SyncRequest(number) => return mail.deliver(seat, Body::SyncReply(number)),
            Body::Input { start, received, packed, .. } => {
                let changes = unpack(&packed);
                mail.traffic[usize::from(seat)].sent = start + changes.len() as i32 - 1;
                Exchange::Inputs { start, received, changes }
            }
            Body::InputAck(frame) => Exchange::Received(frame),
            Body::QualityReport(behind, sent) => Exchange::Pace { behind, sent: sent as u64 },
            Body::QualityReply(sent) => Exchange::Echo(sent as u64),
            Body::SyncReply(_) | Body::ChecksumReport(..) | Body::KeepAlive => return,
        };
        mail.outgoing.push((seat, exchange));
    }

    fn receive_all_messages(&mut self) -> Vec<(u8, ggrs::Message)> {
        std::mem::take(&mut self.mail().incoming)
    }
}
