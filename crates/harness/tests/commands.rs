//! `supercycle-test`, as its users call it.

use std::fs;
use std::io::Read;
use std::path::Path;
use std::process::Command;

use tempfile::tempdir;

const GAME: &str = concat!(env!("CARGO_MANIFEST_DIR"), "/../../tests/cartridges/game.sfc");
const ORACLES: &str = concat!(env!("CARGO_MANIFEST_DIR"), "/../../tests/oracles");

/// The exit code, and all that was printed.
fn call(folder: &Path, arguments: &[&str]) -> (i32, String) {
    let output =
        Command::new(env!("CARGO_BIN_EXE_supercycle-test")).current_dir(folder).args(arguments).output().unwrap();
    (output.status.code().unwrap(), String::from_utf8([output.stdout, output.stderr].concat()).unwrap())
}

/// 8 cases for each of 256 opcodes, in the 65816's two modes and on the SPC700.
#[test]
fn both_cpus_match_the_committed_oracles() {
    assert_eq!(call(Path::new("."), &["vectors", ORACLES]), (0, "6144 passed, 0 failed, 0 exempt\n".into()));
}

#[test]
fn the_generator_repeats_the_committed_oracles() {
    let folder = tempdir().unwrap();
    assert_eq!(call(folder.path(), &["oracles", "."]).0, 0);
    for name in ["65816.json.gz", "spc700.json.gz"] {
        let [made, committed] = [folder.path(), Path::new(ORACLES)].map(|folder| {
            let mut json = Vec::new();
            flate2::read::GzDecoder::new(fs::File::open(folder.join(name)).unwrap()).read_to_end(&mut json).unwrap();
            json
        });
        assert!(made == committed, "{name} differs");
    }
}

#[test]
fn vectors_names_the_first_difference_and_refuses_nothing_to_do() {
    let folder = tempdir().unwrap();
    assert_eq!(call(folder.path(), &["vectors", "."]), (1, "no cases in .\n".into()));
    // NOP at $0010 reads $0011 next.
    let case = |next: u16, pc: u16, opcode: u8| {
        let state = |pc, opcode| format!(r#"{{"pc":{pc},"a":0,"x":0,"y":0,"sp":0,"psw":0,"ram":[[16,{opcode}]]}}"#);
        let (before, after) = (state(16, 0), state(pc, opcode));
        format!(
            r#"[{{"name":"nop","initial":{before},"final":{after},"cycles":[[16,0,"read"],[{next},null,"read"]]}}]"#
        )
    };
    for (json, code, text) in [
        (case(17, 17, 0), 0, "1 passed"),
        (case(18, 17, 0), 1, "cycle 2: expected $000012"),
        (case(17, 18, 0), 1, "expected Spc700 { pc: 12"),
        (case(17, 17, 1), 1, "memory $000010: expected $01"),
        ("[{".into(), 2, "00.json"),
    ] {
        fs::write(folder.path().join("00.json"), json).unwrap();
        let (actual, output) = call(folder.path(), &["vectors", "."]);
        assert!(actual == code && output.contains(text), "{actual}: {output}");
    }
}

#[test]
fn run_hashes_depend_on_the_input_and_not_on_the_mode() {
    let hash = |more: &[&str]| call(Path::new("."), &[&["run", GAME, "--frames", "60", "--hash"], more].concat());
    let plain = hash(&[]);
    assert!(plain.0 == 0 && plain.1.starts_with("video=") && plain.1.len() == 46, "{plain:?}");
    assert_eq!(hash(&["--lockstep"]), plain);
    assert_ne!(hash(&["--input", "start@40"]), plain);
}

#[test]
fn run_writes_a_picture_sound_and_a_tune_that_plays_on() {
    let folder = tempdir().unwrap();
    let files = ["--screenshot", "a.png", "--wav", "a.wav", "--save-spc", "a.spc"];
    assert_eq!(call(folder.path(), &[&["run", GAME, "--frames", "120"], &files[..]].concat()), (0, String::new()));
    let png = std::io::Cursor::new(fs::read(folder.path().join("a.png")).unwrap());
    assert_eq!(png::Decoder::new(png).read_info().unwrap().info().size(), (256, 224));

    assert_eq!(call(folder.path(), &["run", "a.spc", "--frames", "120", "--wav", "b.wav"]).0, 0);
    for name in ["a.wav", "b.wav"] {
        let mut wav = hound::WavReader::open(folder.path().join(name)).unwrap();
        // 120 frames of 533.1 samples, of which a console's first is short.
        assert!((63_800..=63_975).contains(&wav.duration()), "{name}: {}", wav.duration());
        assert!(wav.samples::<i16>().any(|sample| sample.unwrap() > 500), "{name} is silent");
    }
    assert_eq!(call(folder.path(), &["run", "a.spc", "--frames", "1", "--screenshot", "b.png"]).0, 2);
    assert_eq!(call(folder.path(), &["run", "a.spc", "--frames", "1", "--wav", "./a.spc"]).0, 2);
}

#[test]
fn a_file_that_is_no_rom_gets_a_message_and_code_2() {
    let folder = tempdir().unwrap();
    fs::write(folder.path().join("page.sfc"), "<html>".repeat(20_000)).unwrap();
    for (name, cause) in [("page.sfc", "not a SNES ROM"), ("missing.sfc", "missing.sfc")] {
        let (code, output) = call(folder.path(), &["run", name, "--frames", "1"]);
        assert!(code == 2 && output.contains(cause), "{code}: {output}");
    }
}

#[test]
fn bench_reports_each_rom_of_a_list() {
    let folder = tempdir().unwrap();
    fs::copy(GAME, folder.path().join("a game.sfc")).unwrap();
    fs::write(
        folder.path().join("list.tsv"),
        "\u{FEFF}path\tframes\tinput\r\na game.sfc\t3\tstart@1\r\na game.sfc\r\n",
    )
    .unwrap();
    let (code, output) =
        call(folder.path(), &["bench", "--list", "list.tsv", "--frames", "2", "--rounds", "2", "--json"]);
    assert_eq!(code, 0, "{output}");
    let report: serde_json::Value = serde_json::from_str(&output).unwrap();
    assert_eq!([0, 1].map(|row| report["workloads"][row]["frames"].as_u64()), [Some(3), Some(2)]);

    let (code, output) = call(folder.path(), &["bench", GAME, "--frames", "1", "--core", "list.tsv"]);
    assert!(code == 2 && output.contains("cannot load list.tsv"), "{output}");
}

#[test]
fn a_movie_replays_as_its_script_does_and_a_desync_fails() {
    use supercycle::{Buttons, Region, Rom};
    use supercycle_formats::movie::{Input, Movie, PowerOn, Setup, Start};

    let rom = Rom::parse(&fs::read(GAME).unwrap()).unwrap();
    let setup = Setup { rom, power_on: PowerOn::of(Region::Ntsc), cheats: Vec::new() };
    let (mut movie, mut console) = (Movie::new(&setup, Start::PowerOn(Vec::new())), setup.console(&[]));
    for frame in 0..60 {
        let mut input = Input::default();
        input.controllers.pads[0].set(Buttons::START, (40..46).contains(&frame));
        setup.apply(input, &mut console);
        console.run_frame();
        movie.record(input, &console);
    }
    let folder = tempdir().unwrap();
    let replay = |movie: &Movie| {
        fs::write(folder.path().join("movie"), movie.encode()).unwrap();
        call(folder.path(), &["run", GAME, "--movie", "movie", "--hash"])
    };
    assert_eq!(replay(&movie), call(folder.path(), &["run", GAME, "--frames", "60", "--input", "start@40", "--hash"]));
    movie.inputs[50].controllers.pads[0] = Buttons::LEFT;
    let (code, output) = replay(&movie);
    assert!(code == 1 && output.contains("out of sync at frame 50"), "{output}");
}
