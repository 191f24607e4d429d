//! What users have stored must open in every later release. Once a format is released, its sample never changes: a new
//! version gets a new sample beside it.

use supercycle::{Config, Console, Leniency, Rom};
use supercycle_formats::movie::{Movie, PowerOn, Setup, Start};
use supercycle_formats::state_file::StateFile;
use supercycle_formats::{FileError, GameId, Picture, cheat};

use crate::{game, movies, revision};

const SAMPLES: &str = concat!(env!("CARGO_MANIFEST_DIR"), "/tests/samples");

const LENIENT: Leniency = Leniency { echo: true, vram: true };

fn sample(name: &str) -> Vec<u8> {
    std::fs::read(format!("{SAMPLES}/{name}")).unwrap()
}

#[test]
fn the_sample_state_opens_and_runs_on() {
    let file = StateFile::decode(&sample("v1.state")).unwrap();
    assert_eq!((file.game, file.picture.width, file.picture.height), (GameId::of(&game()), 256, 224));
    let mut console = Console::new(game(), Config::default());
    console
        .load_state(&file.console)
        .expect("a released layout needs a migration; for an unreleased one, run write_samples");
    // $7E0000 is the game's mode, where 2 is riding, and $7E0008 counts its frames.
    let frame = console.work_ram()[8];
    (0..10).for_each(|_| console.run_frame());
    assert_eq!((console.work_ram()[0], console.work_ram()[8]), (2, frame + 10));
}

#[test]
fn the_sample_movie_opens_and_plays() {
    let mut movie = Movie::load(&sample("v1.scmovie"), &game()).unwrap();
    assert_eq!((movie.inputs.len(), movie.checks.len(), movie.power_on.seed), (70, 70, 7));
    // A gain in accuracy may move a cycle. The sample pins the format, and the goldens pin the timing.
    movie.checks.clear();
    assert_eq!(&movies::replay(&movie).unwrap().save_ram()[..2], b"SC");
}

/// It starts from a state, and so is the sample of the `ECHO` section too.
#[test]
fn the_sample_movie_with_switches_for_old_hacks_opens_whole() {
    let movie = Movie::load(&sample("v1-lenient.scmovie"), &game()).unwrap();
    let (console, mut state) = (movie.begin(&game()).unwrap().1, Vec::new());
    assert_eq!((console.leniency(), console.frame_count()), (LENIENT, 120));
    console.save_state(&mut state);
    // The section's name is followed by its version, its size and the memory's length. The music has left an echo.
    let echo = state.windows(4).rposition(|name| name == b"ECHO").unwrap() + 4 + 2 + 4 + 8;
    assert!(state[echo..].iter().any(|&byte| byte != 0));
}

#[test]
fn the_sample_cheats_open() {
    let entries = cheat::read_cht(&sample("v1.cht")).unwrap();
    assert_eq!((entries[0].code.as_str(), entries[0].enabled), ("7E000C:03", true));
}

#[test]
fn a_state_is_refused_by_name() {
    let bytes = sample("v1.state");
    let other = GameId::of(&Rom::parse(&revision()).unwrap());
    let refusal = StateFile::decode(&bytes).unwrap().game.must_be(&other).unwrap_err();
    assert!(refusal.to_string().contains("another ROM: \"SUPERCYCLE\""));
    assert!(matches!(StateFile::decode(&bytes[..bytes.len() / 2]), Err(FileError::Damaged(_))));
    assert_eq!(StateFile::decode(&sample("v1.scmovie")), Err(FileError::WrongKind("state")));
}

#[test]
#[ignore = "writes the samples: run it only for a format that has not been released"]
fn write_samples() {
    let (mut movie, _) = movies::record(Start::PowerOn(Vec::new()));
    std::fs::write(format!("{SAMPLES}/v1.scmovie"), movie.encode()).unwrap();
    movie.truncate(58);
    let console = &mut movies::replay(&movie).unwrap();
    let mut file = StateFile {
        game: movie.game,
        saved_at: 1_800_000_000,
        save_checksum: 0,
        picture: Picture::default(),
        console: Vec::new(),
    };
    file.picture.copy_from(console.frame());
    console.save_state(&mut file.console);
    std::fs::write(format!("{SAMPLES}/v1.state"), file.encode()).unwrap();
}

#[test]
#[ignore = "writes a sample: run it only for a format that has not been released"]
fn write_lenient_sample() {
    let power_on = PowerOn { leniency: LENIENT, ..PowerOn::of(game().header().region) };
    let setup = Setup { rom: game(), power_on, cheats: Vec::new() };
    let (mut console, mut state) = (setup.console(&[]), Vec::new());
    (0..120).for_each(|_| console.run_frame());
    console.save_state(&mut state);
    std::fs::write(format!("{SAMPLES}/v1-lenient.scmovie"), Movie::new(&setup, Start::State(state)).encode()).unwrap();
}
