//! Netplay between two players, and remote control, over loopback sockets.

use std::net::UdpSocket;

use supercycle_netplay::Phase;

use super::*;

const HOSTING: &str = "[netplay]\nlisten = \"127.0.0.1:0\"\n";
const REMOTE: &str = "[remote]\nenabled = true\nport = 0\n";

impl Test {
    fn with_settings(settings: &str) -> Self {
        let home = Home::new();
        home.file("home/settings.toml", settings.as_bytes());
        let mut test = Self::new(home, Location::built_in());
        test.until(|test| test.frames() > 0);
        test
    }

    fn is_in_play(&self) -> bool {
        self.player().match_status().is_some_and(|status| status.phase == Phase::Playing && status.frame > 20)
    }

    /// Sends commands as a tracker does, and returns the first answer.
    fn command(&mut self, text: &str) -> String {
        let socket = UdpSocket::bind("127.0.0.1:0").unwrap();
        socket.send_to(text.as_bytes(), self.player().remote.server.as_ref().unwrap().address).unwrap();
        socket.set_nonblocking(true).unwrap();
        let mut buffer = [0; 8192];
        self.until(|_| socket.peek(&mut [0; 8192]).is_ok());
        let size = socket.recv(&mut buffer).unwrap();
        String::from_utf8(buffer[..size].into()).unwrap()
    }
}

#[test]
fn a_match_is_hosted_joined_and_ended_from_the_menus() {
    let (mut host, mut guest) = (Test::with_settings(&format!("{HOSTING}{REMOTE}")), Test::playing());
    assert!(guest.player().match_status().is_none() && guest.player().remote.server.is_none());
    host.click(&["Game", "Netplay…", "Host a match"]);
    let about = |session: &crate::session::Session| {
        let netplay = session.netplay.as_ref().unwrap();
        (netplay.game.address().to_string(), netplay.code.as_ref().unwrap().to_string())
    };
    let (address, code) = host.player().ask(about).unwrap();
    assert!(host.shows(&code) && host.shows("Waiting for players"));

    guest.click(&["Game", "Netplay…"]);
    guest.type_in("Name or address", &address);
    guest.click(&["Join"]);
    assert!(guest.shows("That is not a code"));
    let own_frames = guest.frames();
    guest.type_in("The host's code", &code.to_lowercase());
    guest.click(&["Join"]);
    for test in [&mut guest, &mut host] {
        test.until(Test::is_in_play);
        assert!(test.player().screens.is_empty() && test.shows("rollback") && test.shows("ping"));
    }

    guest.click(&["Game", "Pause"]);
    guest.click(&["Game", "Reset"]);
    assert!(!guest.player().paused && guest.home.heard("during a netplay match") && guest.home.heard("Only the host"));
    assert!(host.command("WRITE_CORE_MEMORY 7ffff0 01").contains("-1 a netplay match"));
    // A menu does not stop a match.
    host.click(&["Game", "Netplay…"]);
    let frames = host.frames();
    host.until(|test| test.frames() > frames + 30);

    host.click(&["End the match"]);
    guest.until(|test| test.shows("The host has ended the match"));
    assert_eq!(guest.frames(), own_frames);
}

#[test]
fn a_tracker_advances_frames_while_the_debugger_is_open() {
    let mut test = Test::with_settings(REMOTE);
    test.click(&["Tools", "Debugger"]);
    assert!(test.command("PAUSE_TOGGLE\nGET_STATUS\n").starts_with("GET_STATUS PAUSED"));
    let paused_at = test.frames();
    assert!(test.command("FRAMEADVANCE\nFRAMEADVANCE\nGET_STATUS\n").starts_with("GET_STATUS PAUSED"));
    assert_eq!(test.frames(), paused_at + 2);
}

#[test]
fn a_tracker_reads_writes_pauses_and_loads() {
    let mut test = Test::with_settings(REMOTE);
    assert!(test.player().remote.server.as_ref().unwrap().address.ip().is_loopback());
    assert_eq!(test.command("VERSION\n"), "1.19.1\n");
    let status = format!("GET_STATUS PLAYING super_nes,Supercycle,crc32={:x}\n", crc32fast::hash(BUILT_IN));
    assert_eq!(test.command("GET_STATUS\n"), status);
    assert!(test.command("PAUSE_TOGGLE\nGET_STATUS\n").starts_with("GET_STATUS PAUSED"));

    let paused_at = test.frames();
    assert_eq!(test.command("WRITE_CORE_MEMORY 7ffff0 01 ab\n"), "WRITE_CORE_MEMORY 7ffff0 2\n");
    assert_eq!(test.command("SAVE_STATE_SLOT 3"), "SAVE_STATE_SLOT 3\n");
    let read = test.command("FRAMEADVANCE\nFRAMEADVANCE\nWRITE_CORE_RAM 1fff0 02\nREAD_CORE_RAM 1fff0 2\n");
    assert_eq!((read.as_str(), test.frames()), ("READ_CORE_RAM 1fff0 02 AB\n", paused_at + 2));
    assert_eq!(test.command("LOAD_STATE_SLOT 4"), "LOAD_STATE_SLOT 4 -1\n");
    assert_eq!(test.command("LOAD_STATE_SLOT 3"), "LOAD_STATE_SLOT 3\n");
    assert_eq!(test.frames(), paused_at);

    test.click(&["Record", "Record a movie from here"]);
    assert!(test.command("WRITE_CORE_MEMORY 7ffff0 03").contains("-1 a movie"));
    assert_eq!(test.command("WRITE_CORE_RAM 1fff0 03\nREAD_CORE_MEMORY 7ffff0 1"), "READ_CORE_MEMORY 7ffff0 01\n");
    assert!(test.home.heard("may not write to memory while a movie"));

    let address = test.player().remote.server.as_ref().unwrap().address;
    test.ui.state_mut().1.settings.remote.enabled = false;
    test.until(|_| UdpSocket::bind(address).is_ok());
}
