//! Runs a console on the inputs that the host has settled, a little behind the players.

use std::collections::VecDeque;

use supercycle::Console;
use supercycle_formats::movie::{Input, Setup};

use crate::Check;
use crate::rollback::{is_checked, run_unseen, state_hash};
use crate::wire::{Pads, Seats};

/// Frames in hand before play starts or goes on, which covers the resending of a lost packet.
const CUSHION: usize = 30;
/// Unseen frames in one step, when more than two cushions are in hand.
const CATCH_UP: usize = 8;
/// Ten minutes.
const MOST_BEHIND: usize = 36_000;

pub struct Spectator {
    pub frame: u64,
    seats: Seats,
    queue: VecDeque<Pads>,
    is_filling: bool,
}

impl Spectator {
    pub fn new(seats: Seats, frame: u64) -> Self {
        Self { frame, seats, queue: VecDeque::new(), is_filling: true }
    }

    /// False if there is no room.
    pub fn extend(&mut self, frames: Vec<Pads>) -> bool {
        let has_room = self.queue.len() < MOST_BEHIND;
        self.queue.extend(frames.into_iter().filter(|_| has_room));
        has_room
    }

    pub fn step(&mut self, console: &mut Console, setup: &Setup, checks: &mut Vec<Check>) -> Option<Input> {
        self.is_filling = self.queue.len() < if self.is_filling { CUSHION } else { 1 };
        if self.is_filling {
            return None;
        }
        for _ in 0..self.queue.len().saturating_sub(2 * CUSHION).min(CATCH_UP) {
            let input = self.next(console, checks)?;
            run_unseen(console, setup, input);
        }
        self.next(console, checks)
    }

    fn next(&mut self, console: &Console, checks: &mut Vec<Check>) -> Option<Input> {
        let pads = self.queue.pop_front()?;
        if is_checked(self.frame) {
            checks.push(Check { frame: self.frame, hash: state_hash(&console.snapshot()) });
        }
        self.frame += 1;
        Some(self.seats.input(pads))
    }
}
