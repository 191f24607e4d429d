//! A server of the Debug Adapter Protocol, through which editors debug.
//!
//! Each processor is a thread. A memory reference is a number whose top byte is a [`Space`](crate::Space)'s index.

mod breakpoints;
mod inspection;
mod request;
mod server;
mod sources;
mod wire;

use std::io::{self, BufRead, Write};
use std::path::{Path, PathBuf};
use std::sync::mpsc::{self, TryRecvError};

use supercycle::Console;
use supercycle_formats::Picture;
use supercycle_formats::movie::{Input, Setup};

pub use request::{Launch, Request, RequestError};
pub use server::Server;
pub use wire::{MAX_HEADER_BYTES, MAX_MESSAGE_BYTES, WireError, read_message, write_message};

/// What a launch has loaded.
pub struct Target {
    /// The console, between frames.
    pub console: Console,
    /// The path and the bytes of a symbol file.
    pub symbols: Option<(PathBuf, Vec<u8>)>,
    /// The input of the first frames.
    pub movie: Option<(Setup, Vec<Input>)>,
}

/// The server's only way to files. Errors are text for the user.
pub trait Host {
    /// Loads what a launch names.
    fn load(&mut self, launch: &Launch) -> Result<Target, String>;

    /// A path that is the same for all ways to a file, and its size. `None` if there is no such file.
    fn identify(&self, path: &Path) -> Option<(PathBuf, u64)>;

    /// Writes a PNG.
    fn save_picture(&mut self, path: &Path, picture: &Picture) -> Result<(), String>;
}

/// Serves one client until it disconnects or closes `input`.
pub fn serve(
    mut input: impl BufRead + Send + 'static,
    output: &mut dyn Write,
    host: &mut dyn Host,
) -> Result<(), WireError> {
    // A thread reads, so that a request can be heard while the game runs.
    let (sender, messages) = mpsc::sync_channel(4);
    std::thread::spawn(move || {
        while let Some(message) = read_message(&mut input).transpose() {
            let is_last = message.is_err();
            if sender.send(message).is_err() || is_last {
                break;
            }
        }
    });
    let mut server = Server::new(host);
    while !server.has_ended() {
        let received = if server.is_running() { messages.try_recv() } else { messages.recv().map_err(Into::into) };
        match received {
            Ok(message) => server.handle(&message?),
            Err(TryRecvError::Empty) => server.work(),
            Err(TryRecvError::Disconnected) => break,
        }
        match server.take_messages().iter().try_for_each(|message| write_message(output, message)) {
            Err(error) if error.kind() == io::ErrorKind::BrokenPipe => break,
            written => written?,
        }
    }
    Ok(())
}
