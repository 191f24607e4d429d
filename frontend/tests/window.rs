//! The real program in a real window, under Xvfb and with key events from xdotool.
#![cfg(target_os = "linux")]

use std::io::{BufRead, BufReader};
use std::path::PathBuf;
use std::process::{Child, Command, Stdio};
use std::time::{Duration, Instant};
use std::{fs, thread};

use supercycle_formats::state_file::StateFile;

const PLAYER: &str = env!("CARGO_BIN_EXE_supercycle");

/// Dropping it sends SIGKILL.
struct Process(Child);

impl Drop for Process {
    fn drop(&mut self) {
        let _ = self.0.kill();
        let _ = self.0.wait();
    }
}

impl Process {
    fn terminate(&mut self) -> bool {
        Command::new("sh").args(["-c", &format!("kill {}", self.0.id())]).status().unwrap();
        self.0.wait().unwrap().success()
    }
}

/// A display and a home folder with no sound device.
struct Desktop {
    server: Process,
    display: String,
    home: tempfile::TempDir,
}

impl Drop for Desktop {
    fn drop(&mut self) {
        self.server.terminate();
    }
}

impl Desktop {
    fn new() -> Self {
        let mut command = Command::new("Xvfb");
        command.args(["-displayfd", "1", "-screen", "0", "900x720x24", "-noreset", "-nolisten", "tcp"]);
        let mut server =
            Process(command.stdout(Stdio::piped()).stderr(Stdio::null()).spawn().expect("Xvfb: see scripts/test"));
        let number = BufReader::new(server.0.stdout.take().unwrap()).lines().next().unwrap().unwrap();
        Self { server, display: format!(":{number}"), home: tempfile::tempdir().unwrap() }
    }

    fn command(&self, program: &str) -> Command {
        let mut command = Command::new(program);
        command.env_clear().env("PATH", std::env::var_os("PATH").unwrap()).env("DISPLAY", &self.display);
        command
            .env("HOME", self.home.path())
            .env("XDG_RUNTIME_DIR", self.home.path())
            .env("ALSA_CONFIG_PATH", "/dev/null");
        command.stdout(Stdio::null()).stderr(Stdio::null());
        command
    }

    fn start(&self) -> Process {
        let player = Process(self.command(PLAYER).spawn().unwrap());
        let focus = [
            "search",
            "--onlyvisible",
            "--pid",
            &player.0.id().to_string(),
            "--all",
            "--name",
            "Supercycle",
            "windowfocus",
        ];
        wait_until(|| self.command("xdotool").args(focus).status().expect("xdotool: see scripts/test").success());
        player
    }

    fn press(&self, keys: &[&str]) -> Process {
        Process(self.command("xdotool").args(["key", "--delay", "20"]).args(keys).spawn().unwrap())
    }

    fn press_until(&self, keys: &[&str], done: impl Fn() -> bool) {
        wait_until(|| self.press(keys).0.wait().unwrap().success() && done());
    }

    fn game_files(&self) -> Vec<PathBuf> {
        let games = fs::read_dir(self.home.path().join(".local/share/supercycle/games")).into_iter().flatten();
        games.flat_map(|game| fs::read_dir(game.unwrap().path()).unwrap()).map(|file| file.unwrap().path()).collect()
    }

    fn read(&self, name: &str) -> Option<Vec<u8>> {
        fs::read(self.game_files().iter().find(|path| path.ends_with(name))?).ok()
    }

    /// The built-in game counts its rides in its save.
    fn rides(&self) -> Option<u8> {
        self.read("game.srm").map(|save| save[4])
    }

    /// Checks every save and state, and returns how many there are.
    fn check_files(&self) -> usize {
        let check = |path: &&PathBuf| {
            let bytes = fs::read(path).unwrap();
            match path.extension().and_then(|extension| extension.to_str()) {
                Some("state") => assert!(StateFile::decode(&bytes).is_ok(), "{path:?}"),
                // The fourth word of the game's 2 KiB is the XOR of the first three.
                Some("srm" | "bak") => {
                    assert!(bytes.len() == 2048 && bytes[..8].iter().fold(0, |sum, byte| sum ^ byte) == 0, "{path:?}")
                }
                _ => return false,
            }
            true
        };
        self.game_files().iter().filter(check).count()
    }
}

#[track_caller]
fn wait_until(done: impl Fn() -> bool) {
    let limit = Instant::now() + Duration::from_secs(120);
    while !done() {
        assert!(Instant::now() < limit, "timed out");
        thread::sleep(Duration::from_millis(50));
    }
}

#[test]
fn a_save_survives_sigkill_and_sigterm_keeps_the_place() {
    let desktop = Desktop::new();
    for ride in 1..=2 {
        let _player = desktop.start();
        // The count goes on only if the game has found its earlier save.
        desktop.press_until(&["Return"], || desktop.rides() == Some(ride));
    }
    let mut player = desktop.start();
    desktop.press_until(&["F5"], || desktop.read("slot1.state").is_some());
    // A state saved once a ride has begun would flush the save, so the wait is for a screenshot of it.
    let shot = desktop.home.path().join(".local/share/supercycle/screenshots/Supercycle 020.png");
    desktop.press_until(&["Return", "F12"], || shot.exists());
    assert!(player.terminate());
    assert_eq!((desktop.rides(), desktop.read("resume.state").is_some()), (Some(3), true));
}

fn kill_while_writing(times: u32) {
    let desktop = Desktop::new();
    let mut random = 1u32;
    for _ in 0..times {
        let (player, before) = (desktop.start(), desktop.rides());
        desktop.press_until(&["Return", "F5"], || desktop.rides() != before);
        // Each F5 writes two state files, and the in-game save if it has changed.
        let mut typist = desktop.press(&["F5", "F8", "F5", "Return"].repeat(4));
        random = random.wrapping_mul(1_664_525).wrapping_add(1_013_904_223);
        thread::sleep(Duration::from_micros(u64::from(random >> 14)));
        drop(player);
        typist.0.wait().unwrap();
        assert!(desktop.check_files() >= 1 && desktop.rides() > before);
    }
}

#[test]
fn killing_it_leaves_no_damaged_file() {
    kill_while_writing(5);
}

#[test]
#[ignore = "takes several minutes"]
fn killing_it_200_times_leaves_no_damaged_file() {
    kill_while_writing(200);
}

#[test]
fn help_and_version_need_no_display() {
    for (flag, expected) in [("--help", "--portable"), ("--version", env!("CARGO_PKG_VERSION"))] {
        let output = Command::new(PLAYER).env_clear().arg(flag).output().unwrap();
        assert!(output.status.success() && String::from_utf8_lossy(&output.stdout).contains(expected));
    }
}
