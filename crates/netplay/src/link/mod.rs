//! The encrypted connection between the host and one guest.

pub mod seal;
mod stream;

use std::net::{SocketAddr, UdpSocket};
use std::sync::Arc;
use std::time::{Duration, Instant};

use seal::{CallId, Key, Purpose, Seen, Ticket};
use stream::{Receiver, Sender};

use crate::Code;
use crate::wire::{self, Exchange, Message, Packet};

/// A peer that is silent for this long has vanished.
pub const SILENCE: Duration = Duration::from_secs(5);
const PING_PERIOD: Duration = Duration::from_millis(200);
/// Datagrams that one step reads, so that a flood cannot hold the game up without end.
const READ_AT_ONCE: usize = 1024;
/// What a peer may have waiting for one step.
const MOST_ARRIVALS: usize = 1024;

pub fn open_socket(address: SocketAddr) -> std::io::Result<Arc<UdpSocket>> {
    let socket = UdpSocket::bind(address)?;
    socket.set_nonblocking(true)?;
    Ok(Arc::new(socket))
}

/// Passes on each datagram that is waiting, unless it is too long.
pub fn read_socket(socket: &UdpSocket, mut take: impl FnMut(SocketAddr, &[u8])) {
    let mut buffer = [0; wire::DATAGRAM + 1];
    for _ in 0..READ_AT_ONCE {
        match socket.recv_from(&mut buffer) {
            Ok((size, from)) if size <= wire::DATAGRAM => take(from, &buffer[..size]),
            Err(error) if error.kind() == std::io::ErrorKind::WouldBlock => break,
            // Some systems report here that an earlier datagram was not delivered.
            _ => {}
        }
    }
}

pub enum Arrival {
    Message(Message),
    Play { round: u32, seat: u8, exchange: Exchange },
    Goodbye,
}

/// Dropping it says goodbye.
pub struct Link {
    pub id: CallId,
    pub address: SocketAddr,
    pub ping: Option<Duration>,
    pub opened: Instant,
    socket: Arc<UdpSocket>,
    outward: Key,
    inward: Key,
    sent: u64,
    seen: Seen,
    sender: Sender,
    receiver: Receiver,
    arrivals: Vec<Arrival>,
    heard: Instant,
    pinged: Option<Instant>,
}

impl Link {
    pub fn new(
        socket: Arc<UdpSocket>,
        address: SocketAddr,
        code: &Code,
        id: CallId,
        ticket: &Ticket,
        is_host: bool,
    ) -> Self {
        let (outward, inward, longest) = match is_host {
            true => (Purpose::ToGuest, Purpose::ToHost, wire::GUEST_MESSAGE),
            false => (Purpose::ToHost, Purpose::ToGuest, wire::HOST_MESSAGE),
        };
        let now = Instant::now();
        Self {
            id,
            address,
            ping: None,
            opened: now,
            socket,
            outward: Key::new(code, id, ticket, outward),
            inward: Key::new(code, id, ticket, inward),
            sent: 0,
            seen: Seen::default(),
            sender: Sender::default(),
            receiver: Receiver::new(longest),
            arrivals: Vec::new(),
            heard: now,
            pinged: None,
        }
    }

    pub fn receive(&mut self, datagram: &[u8]) {
        if let Some((counter, contents)) = self.inward.open(datagram)
            && self.seen.is_new(counter)
        {
            self.accept(&contents);
        }
    }

    /// Takes what a datagram held.
    pub fn accept(&mut self, contents: &[u8]) {
        let Some(packet) = Packet::decode(contents).filter(|_| self.arrivals.len() < MOST_ARRIVALS) else { return };
        self.heard = Instant::now();
        match packet {
            Packet::Segment { index, last, bytes } => {
                let whole = self.receiver.receive(index, last, bytes);
                self.arrivals.extend(whole.iter().filter_map(|bytes| Message::decode(bytes)).map(Arrival::Message));
            }
            Packet::Received { next, later } => self.sender.acknowledged(next, later),
            Packet::Goodbye => self.arrivals.push(Arrival::Goodbye),
            Packet::Ping(time) => self.send(&Packet::Pong(time)),
            Packet::Pong(time) => {
                let taken = self.opened.elapsed().checked_sub(Duration::from_micros(time));
                if let Some(taken) = taken.filter(|&taken| taken < SILENCE) {
                    self.ping = Some(self.ping.map_or(taken, |before| (before * 3 + taken) / 4));
                }
            }
            Packet::Play { round, seat, exchange } => self.arrivals.push(Arrival::Play { round, seat, exchange }),
        }
    }

    pub fn take_arrivals(&mut self) -> Vec<Arrival> {
        std::mem::take(&mut self.arrivals)
    }

    /// A packet that cannot be sent is one more that is lost.
    pub fn send(&mut self, packet: &Packet) {
        let _ = self.socket.send_to(&self.outward.seal(self.sent, &packet.encode()), self.address);
        self.sent += 1;
    }

    pub fn tell(&mut self, message: &Message) {
        self.sender.push(&message.encode());
    }

    /// Sends what is due.
    pub fn flush(&mut self) {
        let now = Instant::now();
        let patience = self.ping.map_or(Duration::from_millis(300), |ping| ping * 5 / 4 + Duration::from_millis(30));
        let mut packets = self.sender.due(now, patience);
        packets.extend(self.receiver.acknowledgement());
        if self.pinged.is_none_or(|pinged| now - pinged >= PING_PERIOD) {
            self.pinged = Some(now);
            packets.push(Packet::Ping((now - self.opened).as_micros() as u64));
        }
        packets.iter().for_each(|packet| self.send(packet));
    }

    /// Segments that the peer has yet to acknowledge.
    pub fn backlog(&self) -> usize {
        self.sender.backlog()
    }

    pub fn has_vanished(&self) -> bool {
        self.heard.elapsed() > SILENCE
    }
}

impl Drop for Link {
    fn drop(&mut self) {
        (0..3).for_each(|_| self.send(&Packet::Goodbye));
    }
}
