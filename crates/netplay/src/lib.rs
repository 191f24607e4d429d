//! Rollback netplay over UDP, for two to four players and spectators. docs/netplay.md describes it.
//!
//! Every guest has one encrypted link, to the host, who passes inputs on. Play goes in [`Round`]s: the host sends its
//! state, and ggrs runs all consoles from there. A join, a departure or a desync begins a new round.
//!
//! Nothing here has a thread or waits. Call [`Match::step`] once for each frame:
//!
//! ```no_run
//! # fn play(mut console: supercycle::Console, mut setup: supercycle_formats::movie::Setup) -> std::io::Result<()> {
//! use supercycle_netplay::{Code, Match};
//!
//! let code = Code::random()?;
//! let mut game = Match::host(([0, 0, 0, 0], supercycle_netplay::PORT).into(), &code, 2, &setup)?;
//! while game.ending().is_none() {
//! #   let held = Default::default();
//!     if let Some(input) = game.step(&mut console, &mut setup, held) {
//!         setup.apply(input, &mut console);
//!         console.run_frame();
//!     }
//! }
//! # Ok(())
//! # }
//! ```
#![forbid(unsafe_code)]

mod code;
mod facts;
mod guest;
mod host;
mod link;
mod report;
mod rollback;
mod spectator;
pub mod wire;

use std::io;
use std::net::SocketAddr;

use supercycle::Console;
use supercycle_formats::movie::{Input, Setup};

pub use code::{BadCode, Code};
pub use report::{Check, Ending, Event, Peer, Phase, Role, Status, Tally};
pub use rollback::{Round, Settled, state_hash};

use guest::Guest;
use host::Host;

/// The usual UDP port.
pub const PORT: u16 = 7845;
/// Seats in a match. With more than two, a multitap is in the second port.
pub const MOST_PLAYERS: u8 = 4;
/// Spectators of a match.
pub const MOST_SPECTATORS: usize = 8;
/// Frames by which a player's own input may be held back.
pub const MOST_DELAY: u8 = 10;
/// Frames that are run on guessed input, and so the deepest rollback. Past that, the game waits.
pub const MOST_ROLLBACK: usize = 16;

enum Side {
    Host(Box<Host>),
    Guest(Box<Guest>),
}

/// One machine's part in a match. Dropping it says goodbye and closes the socket.
pub struct Match {
    side: Side,
    delay: u8,
}

impl Match {
    /// Listens at `address` for guests that know `code`. Play begins when there are `players` players, from 2 to 4.
    pub fn host(address: SocketAddr, code: &Code, players: u8, setup: &Setup) -> io::Result<Self> {
        if !(2..=MOST_PLAYERS).contains(&players) {
            return Err(io::Error::new(io::ErrorKind::InvalidInput, "a match has from 2 to 4 players"));
        }
        Ok(Self { side: Side::Host(Box::new(Host::new(address, code, players, setup)?)), delay: 0 })
    }

    /// Asks the host at `address` for a seat, or only to watch.
    pub fn join(address: SocketAddr, code: &Code, watch: bool, setup: &Setup) -> io::Result<Self> {
        Ok(Self { side: Side::Guest(Box::new(Guest::new(address, code, watch, setup)?)), delay: 0 })
    }

    /// Holds this player's input back by up to [`MOST_DELAY`] frames, which spares the others as much rollback.
    pub fn set_delay(&mut self, frames: u8) {
        self.delay = frames.min(MOST_DELAY);
    }

    /// Exchanges packets, and runs again, unseen, the frames that were guessed wrong.
    ///
    /// Returns the input of the next frame, which the caller must [apply](Setup::apply) and run before the next step,
    /// or nothing if the game has to wait. Of `held`, the first pad counts, and the host's reset and power buttons.
    /// A guest's `console` and `setup` are replaced by the host's.
    pub fn step(&mut self, console: &mut Console, setup: &mut Setup, held: Input) -> Option<Input> {
        match &mut self.side {
            Side::Host(host) => host.step(console, setup, held, self.delay),
            Side::Guest(guest) => guest.step(console, setup, held, self.delay),
        }
    }

    /// How much longer than usual the next frame should last, to let the others catch up. It is 1 or a little more.
    pub fn slowdown(&self) -> f64 {
        match &self.side {
            Side::Host(host) => host.round(),
            Side::Guest(guest) => guest.round(),
        }
        .map_or(1.0, Round::slowdown)
    }

    /// What has happened since the last call. Only the newest few are kept.
    pub fn take_events(&mut self) -> Vec<Event> {
        match &mut self.side {
            Side::Host(host) => host.log.take_events(),
            Side::Guest(guest) => guest.log.take_events(),
        }
    }

    /// Why the match is over for this guest. A host's goes on until it is dropped.
    pub fn ending(&self) -> Option<&Ending> {
        match &self.side {
            Side::Host(_) => None,
            Side::Guest(guest) => guest.ending.as_ref(),
        }
    }

    /// For a read-out.
    pub fn status(&self) -> Status {
        match &self.side {
            Side::Host(host) => host.status(),
            Side::Guest(guest) => guest.status(),
        }
    }

    /// Where a host listens, or the host that a guest has called.
    pub fn address(&self) -> SocketAddr {
        match &self.side {
            Side::Host(host) => host.address,
            Side::Guest(guest) => guest.address,
        }
    }

    /// Takes `bytes` as the decrypted contents of a datagram from the host, or from the host's guest number `peer`, in
    /// order of arrival. The next [`Match::step`] acts on them. This is the way in for tests and fuzzers.
    pub fn accept(&mut self, peer: usize, bytes: &[u8]) {
        let link = match &mut self.side {
            Side::Host(host) => host.link(peer),
            Side::Guest(guest) => guest.link(),
        };
        if let Some(link) = link {
            link.accept(bytes);
        }
    }
}
