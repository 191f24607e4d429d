//! The thread that answers RetroArch's network commands. It sleeps until a datagram comes.

use std::net::{Ipv4Addr, SocketAddr, UdpSocket};
use std::sync::atomic::{AtomicBool, Ordering::Relaxed};
use std::sync::{Arc, mpsc};
use std::time::Duration;

use supercycle_formats::remote::{self, Command};

use crate::emulator::Emulator;
use crate::notices::Notices;

/// How long a command waits for the main thread, so that the next one sees what it did.
const PATIENCE: Duration = Duration::from_secs(2);
const MOST_WAITING: usize = 16;

/// A command that only the main thread can carry out. It is done when the sender is dropped, and may send an answer.
pub type Errand = (Command, mpsc::Sender<String>);

/// Dropping it ends the thread and frees the port.
pub struct Server {
    pub address: SocketAddr,
    pub errands: mpsc::Receiver<Errand>,
    socket: Arc<UdpSocket>,
    stop: Arc<AtomicBool>,
}

struct Answerer {
    emulator: Arc<Emulator>,
    notices: Notices,
    errands: mpsc::SyncSender<Errand>,
}

impl Server {
    pub fn start(port: u16, emulator: Arc<Emulator>, notices: Notices) -> std::io::Result<Self> {
        let socket = Arc::new(UdpSocket::bind((Ipv4Addr::LOCALHOST, port))?);
        let (sender, errands) = mpsc::sync_channel(MOST_WAITING);
        let server = Self { address: socket.local_addr()?, errands, socket: socket.clone(), stop: Arc::default() };
        let (answerer, stop) = (Answerer { emulator, notices, errands: sender }, server.stop.clone());
        std::thread::spawn(move || {
            let mut buffer = vec![0; remote::LONGEST_DATAGRAM + 1];
            while !stop.load(Relaxed) {
                let Ok((size, from)) = socket.recv_from(&mut buffer) else { continue };
                // Some answers are valid commands, so the server must never answer itself.
                if !from.ip().is_loopback() || socket.local_addr().is_ok_and(|own| own == from) {
                    continue;
                }
                for command in remote::parse(&buffer[..size]).into_iter().take_while(|_| !stop.load(Relaxed)) {
                    if let Some(answer) = answerer.answer(command) {
                        let _ = socket.send_to(answer.as_bytes(), from);
                    }
                }
            }
        });
        Ok(server)
    }
}

impl Drop for Server {
    fn drop(&mut self) {
        self.stop.store(true, Relaxed);
        let _ = self.socket.send_to(&[], self.address);
    }
}

impl Answerer {
    fn answer(&self, command: Command) -> Option<String> {
        const NO_GAME: &str = "no memory map defined";
        match command {
            Command::Version => Some(remote::VERSION.into()),
            Command::Status => {
                let session = self.emulator.session.lock();
                let game = session.as_ref().map(|session| (session.game.location.name(), session.game.rom.clone()));
                drop(session);
                let game = game.as_ref().map(|(name, rom)| (name.as_str(), crc32fast::hash(rom.bytes())));
                Some(remote::status(game, !self.emulator.is_running()))
            }
            Command::Read(place, count) => {
                let read = self.emulator.session.lock().as_ref().map(|session| place.read(&session.console, count));
                Some(place.read_answer(read.unwrap_or(Err(NO_GAME))))
            }
            Command::Write(place, bytes) => {
                let written = self.emulator.session.lock().as_mut().map(|session| session.write_memory(place, &bytes));
                place.write_answer(written.unwrap_or(Err(NO_GAME)).map(|()| bytes.len()))
            }
            Command::Show(text) => {
                self.notices.hint(&text);
                None
            }
            Command::SaveSlot(_) | Command::LoadSlot(_) | Command::Key(_) => {
                let (sender, done) = mpsc::channel();
                self.errands.try_send((command, sender)).ok()?;
                self.notices.wake_ui();
                done.recv_timeout(PATIENCE).ok()
            }
        }
    }
}
