//! Keys, and the layout of a datagram: a call's id, a counter, then ChaCha20-Poly1305 with the counter as its nonce.
//!
//! A guest picks a random id and knocks. The host answers, in as many bytes and keeping nothing, with a ticket that is
//! bound to the id and to the guest's address. The link's keys come from the code, the id and the ticket, so a packet
//! under them shows that its sender has the code and really is at that address, and it fits no other link.

use std::net::SocketAddr;

use chacha20poly1305::ChaCha20Poly1305;
use chacha20poly1305::aead::{Aead, KeyInit};
use sha2::{Digest, Sha256};

use crate::Code;

pub type CallId = [u8; 16];
pub type Ticket = [u8; 16];

fn digest(parts: &[&[u8]]) -> [u8; 32] {
    let mut hash = Sha256::new_with_prefix("Supercycle netplay");
    for part in parts {
        hash.update([part.len() as u8]);
        hash.update(part);
    }
    hash.finalize().into()
}

pub fn ticket(secret: &[u8], id: &CallId, address: SocketAddr) -> Ticket {
    *digest(&[secret, id, address.to_string().as_bytes()]).first_chunk().expect("half of a digest")
}

pub fn call_id(datagram: &[u8]) -> Option<CallId> {
    datagram.first_chunk().copied()
}

#[derive(Clone, Copy)]
pub enum Purpose {
    Knock,
    Answer,
    ToHost,
    ToGuest,
}

pub struct Key {
    id: CallId,
    cipher: ChaCha20Poly1305,
}

fn nonce(counter: u64) -> [u8; 12] {
    let mut nonce = [0; 12];
    nonce[..8].copy_from_slice(&counter.to_le_bytes());
    nonce
}

impl Key {
    /// Before there is a ticket, it is empty.
    pub fn new(code: &Code, id: CallId, ticket: &[u8], purpose: Purpose) -> Self {
        let key = digest(&[code.bytes(), &id, ticket, &[purpose as u8]]);
        Self { id, cipher: ChaCha20Poly1305::new(&key.into()) }
    }

    /// No counter may be used for two different contents.
    pub fn seal(&self, counter: u64, contents: &[u8]) -> Vec<u8> {
        let sealed = self.cipher.encrypt(&nonce(counter).into(), contents).expect("far below the cipher's limit");
        [&self.id[..], &counter.to_le_bytes(), &sealed].concat()
    }

    pub fn open(&self, datagram: &[u8]) -> Option<(u64, Vec<u8>)> {
        let (counter, sealed) = datagram.strip_prefix(&self.id)?.split_first_chunk()?;
        let counter = u64::from_le_bytes(*counter);
        Some((counter, self.cipher.decrypt(&nonce(counter).into(), sealed).ok()?))
    }
}

/// It is padded to the size of its answer.
pub fn knock(code: &Code, id: CallId) -> Vec<u8> {
    Key::new(code, id, &[], Purpose::Knock).seal(0, &Ticket::default())
}

pub fn is_knock(code: &Code, id: CallId, datagram: &[u8]) -> bool {
    Key::new(code, id, &[], Purpose::Knock).open(datagram).is_some_and(|(_, padding)| padding == Ticket::default())
}

pub fn answer(code: &Code, id: CallId, ticket: &Ticket) -> Vec<u8> {
    // One id may knock from several addresses, so each ticket needs a counter of its own.
    let counter = u64::from_le_bytes(*digest(&[ticket]).first_chunk().expect("part of a digest"));
    Key::new(code, id, &[], Purpose::Answer).seal(counter, ticket)
}

pub fn read_answer(code: &Code, id: CallId, datagram: &[u8]) -> Option<Ticket> {
    Key::new(code, id, &[], Purpose::Answer).open(datagram)?.1.try_into().ok()
}

/// Lets each counter through once, and none that is 128 or more behind the newest.
#[derive(Default)]
pub struct Seen {
    newest: u64,
    before: u128,
}

impl Seen {
    pub fn is_new(&mut self, counter: u64) -> bool {
        if counter > self.newest {
            self.before = self.before.unbounded_shl((counter - self.newest).min(128) as u32);
            self.newest = counter;
        }
        let bit = 1u128.unbounded_shl((self.newest - counter).min(128) as u32);
        let is_new = bit & !self.before != 0;
        self.before |= bit;
        is_new
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_counter_passes_once_and_only_while_it_is_recent() {
        let mut seen = Seen::default();
        let passed = [0, 0, 5, 3, 3, 200, 73, 72, 200, u64::MAX, 201].map(|counter| seen.is_new(counter));
        assert_eq!(passed, [true, false, true, true, false, true, true, false, false, true, false]);
    }

    #[test]
    fn a_datagram_opens_only_unchanged_and_under_its_own_key() {
        let (code, id) = (Code::random().unwrap(), [7; 16]);
        let key = Key::new(&code, id, &[1; 16], Purpose::ToHost);
        let datagram = key.seal(9, b"hello");
        assert_eq!(key.open(&datagram), Some((9, b"hello".to_vec())));
        for index in 0..datagram.len() {
            let mut changed = datagram.clone();
            changed[index] ^= 1;
            assert!(key.open(&changed).is_none() && key.open(&datagram[..index]).is_none());
        }
        for other in [
            Key::new(&Code::random().unwrap(), id, &[1; 16], Purpose::ToHost),
            Key::new(&code, id, &[2; 16], Purpose::ToHost),
            Key::new(&code, id, &[1; 16], Purpose::ToGuest),
        ] {
            assert!(other.open(&datagram).is_none());
        }
    }
}
