//! The ports between the two CPUs, while the SPC700 is behind or ahead of the main one.

use std::collections::VecDeque;

const INBOX_SIZE: usize = 64;

/// The main CPU's writes that the SPC700 has not reached: tick, port and value.
#[derive(Clone, Debug)]
pub struct Inbox(VecDeque<(u64, u8, u8)>);

impl Inbox {
    pub fn new() -> Self {
        Self(VecDeque::with_capacity(INBOX_SIZE))
    }

    #[inline]
    pub fn is_full(&self) -> bool {
        self.0.len() >= INBOX_SIZE
    }

    #[inline]
    pub fn is_empty(&self) -> bool {
        self.0.is_empty()
    }

    #[inline]
    pub fn post(&mut self, tick: u64, port: u8, value: u8) {
        self.0.push_back((tick, port, value));
    }

    /// The tick in which the next write falls.
    pub fn next(&self) -> u64 {
        self.0.front().map_or(u64::MAX, |&(tick, ..)| tick)
    }

    /// Delivers the writes made before `clock`. Returns whether any changed a port.
    #[inline]
    pub fn deliver(&mut self, clock: u64, input: &mut [u8; 4]) -> bool {
        let mut changed = false;
        while let Some((_, port, value)) = self.0.pop_front_if(|(tick, ..)| *tick < clock) {
            changed |= std::mem::replace(&mut input[usize::from(port & 3)], value) != value;
        }
        changed
    }

    pub fn clear(&mut self) {
        self.0.clear();
    }
}

/// What the main CPU reads without waking the SPC700.
#[derive(Clone, Copy, Debug, Default)]
pub struct Outlook {
    pub values: [u8; 4],
    /// The first tick at which `values` may be out of date.
    pub until: u64,
    /// The SPC700 has led to `until`, and changed a port there.
    pub changes: bool,
}
