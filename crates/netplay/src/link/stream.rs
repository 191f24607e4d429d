//! Carries whole messages in order over packets that may be lost, repeated or overtaken.

use std::collections::{BTreeMap, VecDeque};
use std::time::{Duration, Instant};

use crate::wire::{Packet, SEGMENT};

/// Segments on their way at once: one for each bit of an acknowledgement.
const WINDOW: usize = 64;
/// Segments in one step, so that a state does not overrun a socket's buffer or a home line.
const BURST: usize = 12;

struct Unacknowledged {
    bytes: Vec<u8>,
    last: bool,
    sent: Option<Instant>,
    has_arrived: bool,
}

#[derive(Default)]
pub struct Sender {
    first: u32,
    segments: VecDeque<Unacknowledged>,
}

impl Sender {
    pub fn push(&mut self, message: &[u8]) {
        let count = message.len().div_ceil(SEGMENT);
        self.segments.extend((1..).zip(message.chunks(SEGMENT)).map(|(number, bytes)| Unacknowledged {
            bytes: bytes.into(),
            last: number == count,
            sent: None,
            has_arrived: false,
        }));
    }

    pub fn backlog(&self) -> usize {
        self.segments.len()
    }

    pub fn acknowledged(&mut self, next: u32, later: u64) {
        let done = next.wrapping_sub(self.first) as usize;
        if done > self.segments.len().min(WINDOW) {
            return;
        }
        self.segments.drain(..done);
        self.first = next;
        for (bit, segment) in self.segments.iter_mut().take(WINDOW).enumerate() {
            segment.has_arrived |= later >> bit & 1 == 1;
        }
    }

    /// The segments that are new, or were sent more than `patience` ago.
    pub fn due(&mut self, now: Instant, patience: Duration) -> Vec<Packet> {
        let window = (0..).zip(self.segments.iter_mut().take(WINDOW));
        window
            .filter(|(_, segment)| !segment.has_arrived && segment.sent.is_none_or(|sent| now - sent > patience))
            .take(BURST)
            .map(|(offset, segment)| {
                segment.sent = Some(now);
                Packet::Segment {
                    index: self.first.wrapping_add(offset),
                    last: segment.last,
                    bytes: segment.bytes.clone(),
                }
            })
            .collect()
    }
}

pub struct Receiver {
    next: u32,
    early: BTreeMap<u32, (bool, Vec<u8>)>,
    /// Nothing while the rest of a message that is too long goes by.
    message: Option<Vec<u8>>,
    longest: usize,
    owes_acknowledgement: bool,
}

impl Receiver {
    pub fn new(longest: usize) -> Self {
        Self { next: 0, early: BTreeMap::new(), message: Some(Vec::new()), longest, owes_acknowledgement: false }
    }

    /// Returns the messages that this segment completes.
    pub fn receive(&mut self, index: u32, last: bool, bytes: Vec<u8>) -> Vec<Vec<u8>> {
        self.owes_acknowledgement = true;
        if (index.wrapping_sub(self.next) as usize) < WINDOW {
            self.early.insert(index, (last, bytes));
        }
        let mut whole = Vec::new();
        while let Some((last, bytes)) = self.early.remove(&self.next) {
            self.next = self.next.wrapping_add(1);
            self.message.take_if(|message| message.len() + bytes.len() > self.longest);
            self.message.iter_mut().for_each(|message| message.extend(&bytes));
            if last {
                whole.extend(self.message.replace(Vec::new()));
            }
        }
        whole
    }

    pub fn acknowledgement(&mut self) -> Option<Packet> {
        let later = self.early.keys().fold(0, |bits, index| bits | 1 << index.wrapping_sub(self.next));
        std::mem::take(&mut self.owes_acknowledgement).then_some(Packet::Received { next: self.next, later })
    }
}

#[cfg(test)]
mod tests {
    use supercycle_plain::Rng;

    use super::*;

    #[test]
    fn messages_come_whole_and_in_order_through_heavy_loss_and_an_overlong_one_is_dropped() {
        let (mut sender, mut receiver, mut rng) = (Sender::default(), Receiver::new(100_000), Rng(1));
        let messages = [1, SEGMENT, SEGMENT + 1, 100_001, 100_000, 7].map(|size| vec![size as u8; size]);
        messages.iter().for_each(|message| sender.push(message));
        let (mut now, mut received) = (Instant::now(), Vec::new());
        while sender.backlog() > 0 {
            now += Duration::from_millis(16);
            for packet in sender.due(now, Duration::from_millis(50)).into_iter().rev() {
                let Packet::Segment { index, last, bytes } = packet else { unreachable!() };
                for _ in 0..rng.next_u64() % 3 {
                    received.extend(receiver.receive(index, last, bytes.clone()));
                }
            }
            if let Some(Packet::Received { next, later }) = receiver.acknowledgement()
                && rng.next_u64() % 3 > 0
            {
                sender.acknowledged(next, later);
            }
        }
        assert!(received.iter().eq(messages.iter().filter(|message| message.len() <= 100_000)));
    }
}
