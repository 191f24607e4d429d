//! Runs a console through one round, on guessed input where the real one has not come.

mod gate;

use std::time::Duration;

use ggrs::{GgrsRequest, P2PSession, PlayerType, SessionBuilder, SessionState};
use supercycle::{Console, Output, Snapshot};
use supercycle_formats::movie::{Input, Setup};

use crate::wire::{Exchange, Pad, Pads, Seats};
use crate::{Check, MOST_DELAY, MOST_ROLLBACK};
use gate::Gate;

/// Frames between two hashes.
const CHECK_PERIOD: u64 = 60;
/// The frames that may be run again, the one that is running, and the one before them.
const KEPT: usize = MOST_ROLLBACK + 2;
/// The links notice a peer's silence, and ggrs must not.
const NEVER: Duration = Duration::from_secs(10 * 365 * 24 * 60 * 60);

/// A hash of all of a state.
pub fn state_hash(state: &Snapshot) -> u128 {
    xxhash_rust::xxh3::xxh3_128(&bincode::serde::encode_to_vec(state, bincode::config::legacy()).expect("plain data"))
}

pub(crate) fn is_checked(frame: u64) -> bool {
    frame.is_multiple_of(CHECK_PERIOD)
}

/// Runs a frame that nobody sees or hears.
pub(crate) fn run_unseen(console: &mut Console, setup: &Setup, input: Input) {
    setup.apply(input, console);
    console.set_output(Output::NONE);
    console.run_frame();
    console.set_output(Output::ALL);
}

struct Game;

impl ggrs::Config for Game {
    type Input = Pad;
    type InputPredictor = Self;
    /// Snapshots are kept beside ggrs, where their memory is used again.
    type State = ();
    type Address = u8;
}

impl ggrs::InputPredictor<Pad> for Game {
    fn predict(previous: Pad) -> Pad {
        Pad(previous.0 & !Pad::CONSOLE_BUTTONS)
    }
}

/// A frame whose input is known from everybody, as is that of all before it.
pub struct Settled<'a> {
    /// Frames of the match before it.
    pub frame: u64,
    /// The state before it.
    pub state: &'a Snapshot,
    /// Its input.
    pub pads: Pads,
}

impl Settled<'_> {
    /// Its hash, if it is one of the frames that are compared.
    pub fn check(&self) -> Option<Check> {
        is_checked(self.frame).then(|| Check { frame: self.frame, hash: state_hash(self.state) })
    }
}

/// Play by a fixed set of players from a state that they share. It has no socket.
pub struct Round {
    session: P2PSession<Game>,
    gate: Gate,
    seats: Seats,
    /// The seat of each of ggrs's players.
    players: Vec<u8>,
    own: usize,
    first_frame: u64,
    /// For each recent frame, the state before it and its input.
    history: Vec<(Snapshot, Pads)>,
    next_to_settle: i32,
    last_final: i32,
    delay: u8,
    /// The last frame for which this player's input was taken, and that input.
    taken: (i32, Pad),
    /// The console's buttons wait here through a stall.
    pressed: u16,
    rolled_back: usize,
}

impl Round {
    /// Begins at `console`'s state, `first_frame` frames into the match. Nothing, unless `seat` is one of `seats`.
    pub fn new(seats: Seats, seat: u8, delay: u8, first_frame: u64, console: &Console) -> Option<Self> {
        let players: Vec<u8> = (0..seats.count).filter(|&seat| seats.has(seat)).collect();
        let (own, delay) = (players.iter().position(|&other| other == seat)?, delay.min(MOST_DELAY));
        let mut builder = SessionBuilder::<Game>::new()
            .with_max_prediction_window(MOST_ROLLBACK)
            .with_input_delay(delay.into())
            .with_disconnect_timeout(NEVER)
            .with_disconnect_notify_delay(NEVER)
            .with_fps(console.region().frame_rate().round() as usize)
            .and_then(|builder| builder.with_num_players(players.len()))
            .ok()?;
        for (handle, &other) in players.iter().enumerate() {
            let kind = if other == seat { PlayerType::Local } else { PlayerType::Remote(other) };
            builder = builder.add_player(kind, handle).ok()?;
        }
        let gate = Gate::new(players.len());
        let mut session = builder.start_p2p_session(gate.clone()).ok()?;
        while session.current_state() != SessionState::Running {
            session.poll_remote_clients();
        }
        Some(Self {
            session,
            gate,
            seats,
            players,
            own,
            first_frame,
            history: vec![(console.snapshot(), Pads::default()); KEPT],
            next_to_settle: 0,
            last_final: -1,
            delay,
            taken: (-1, Pad::default()),
            pressed: 0,
            rolled_back: 0,
        })
    }

    /// Takes what the player in `seat` has said. What is implausible is dropped.
    pub fn receive(&mut self, seat: u8, exchange: Exchange) {
        if self.seats.has(seat) && seat != self.players[self.own] {
            self.gate.mail().admit(seat, exchange, self.session.current_frame());
        }
    }

    /// What is to be sent, and to which seat.
    pub fn take_outgoing(&mut self) -> Vec<(u8, Exchange)> {
        std::mem::take(&mut self.gate.mail().outgoing)
    }

    /// Rolls back if need be, and returns the input of the next frame, as [`Match::step`](crate::Match::step) does.
    pub fn step(&mut self, console: &mut Console, setup: &Setup, held: Input, delay: u8) -> Option<Input> {
        let (pad, frame) = (Pad::of(held), self.session.current_frame());
        self.pressed |= pad.0 & Pad::CONSOLE_BUTTONS;
        self.rolled_back = 0;
        self.session.events();
        if self.gate.mail().traffic.iter().any(|traffic| traffic.is_congested()) {
            self.session.poll_remote_clients();
            return None;
        }
        if self.taken.0 < frame {
            // A change of delay repeats or drops an input, which must not be a reset.
            if frame > 0 && (self.pressed | self.taken.1.0) & Pad::CONSOLE_BUTTONS == 0 {
                self.move_delay_towards(delay.min(MOST_DELAY));
            }
            self.taken = (frame, Pad(pad.0 | std::mem::take(&mut self.pressed)));
        }
        self.session.add_local_input(self.own, self.taken.1).expect("the local player");
        let requests = self.session.advance_frame().expect("a running session that has its input");
        self.last_final = self.session.confirmed_frame().min(self.session.current_frame() - 1);

        let (mut at, mut next) = (frame, None);
        for request in requests {
            let (state, pads) = &mut self.history[at as usize % KEPT];
            match request {
                GgrsRequest::SaveGameState { cell, frame } => {
                    console.snapshot_into(state);
                    cell.save(frame, None, None);
                }
                GgrsRequest::LoadGameState { frame: earlier, .. } => {
                    (at, self.rolled_back) = (earlier, (frame - earlier) as usize);
                    console.restore(&self.history[at as usize % KEPT].0).expect("a snapshot of this console");
                }
                GgrsRequest::AdvanceFrame { inputs } => {
                    for (&seat, (pad, _)) in self.players.iter().zip(inputs) {
                        pads[usize::from(seat)] = pad;
                    }
                    if at < frame {
                        run_unseen(console, setup, self.seats.input(*pads));
                        at += 1;
                    } else {
                        next = Some(self.seats.input(*pads));
                    }
                }
            }
        }
        next
    }

    /// ggrs keeps its queues in order only if the delay moves by one frame between two inputs.
    fn move_delay_towards(&mut self, wanted: u8) {
        if wanted != self.delay {
            self.delay = if wanted > self.delay { self.delay + 1 } else { self.delay - 1 };
            self.session.set_input_delay(self.own, self.delay.into()).expect("the local player");
        }
    }

    /// Hands over each frame that has become final. Call it after every step.
    pub fn settle(&mut self, mut take: impl FnMut(Settled<'_>)) {
        while self.next_to_settle <= self.last_final {
            let (state, pads) = &self.history[self.next_to_settle as usize % KEPT];
            take(Settled { frame: self.first_frame + self.next_to_settle as u64, state, pads: *pads });
            self.next_to_settle += 1;
        }
    }

    /// Frames since the match began.
    pub fn frame(&self) -> u64 {
        self.first_frame + self.session.current_frame() as u64
    }

    /// Frames that the last step ran again.
    pub fn rolled_back(&self) -> usize {
        self.rolled_back
    }

    pub(crate) fn seats(&self) -> Seats {
        self.seats
    }

    pub(crate) fn slowdown(&self) -> f64 {
        match self.session.frames_ahead() {
            ..=0 => 1.0,
            1..=2 => 1.01,
            _ => 1.04,
        }
    }

    /// The seat that a stalled game is waiting for.
    pub(crate) fn laggard(&self) -> Option<u8> {
        let traffic = self.gate.mail().traffic;
        let others = self.players.iter().copied().filter(|&seat| seat != self.players[self.own]);
        others.min_by_key(|&seat| {
            let traffic = traffic[usize::from(seat)];
            (!traffic.is_congested(), traffic.received)
        })
    }
}
