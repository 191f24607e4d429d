//! Turns callers that have the code into links, and drops every other datagram unanswered.

use std::collections::HashSet;
use std::io;
use std::net::{SocketAddr, UdpSocket};
use std::sync::Arc;

use crate::Code;
use crate::code::random;
use crate::link::Link;
use crate::link::seal::{self, CallId, Key, Purpose};

const CALLS_REMEMBERED: usize = 4096;

pub struct Door {
    pub socket: Arc<UdpSocket>,
    code: Code,
    secret: [u8; 32],
    /// Calls that have had a link, so that a recording of one cannot open another.
    spent: HashSet<CallId>,
}

impl Door {
    pub fn new(address: SocketAddr, code: &Code) -> io::Result<Self> {
        let socket = crate::link::open_socket(address)?;
        Ok(Self { socket, code: code.clone(), secret: random()?, spent: HashSet::new() })
    }

    /// Takes a datagram that belongs to no link.
    pub fn receive(&mut self, from: SocketAddr, id: CallId, datagram: &[u8]) -> Option<Link> {
        if self.spent.contains(&id) {
            return None;
        }
        if self.spent.len() == CALLS_REMEMBERED {
            // Under a new secret, no old ticket is good.
            self.secret = random().ok()?;
            self.spent.clear();
        }
        let ticket = seal::ticket(&self.secret, &id, from);
        if seal::is_knock(&self.code, id, datagram) {
            let _ = self.socket.send_to(&seal::answer(&self.code, id, &ticket), from);
            return None;
        }
        Key::new(&self.code, id, &ticket, Purpose::ToHost).open(datagram)?;
        self.spent.insert(id);
        let mut link = Link::new(self.socket.clone(), from, &self.code, id, &ticket, true);
        link.receive(datagram);
        Some(link)
    }
}
