use supercycle::{Buttons, Console, Leniency, Region, Rom};
use supercycle_formats::movie::{Desync, Input, Movie, PowerOn, Setup, Start};

use crate::{game, revision, zip};

const KEY: &str =
    "LogKey:#Reset|Power|#P1 Up|P1 Down|P1 Left|P1 Right|P1 Select|P1 Start|P1 Y|P1 B|P1 X|P1 A|P1 L|P1 R|#P2 B|#P3 B|";

fn holding(buttons: Buttons) -> Input {
    Input { controllers: [buttons, Buttons::default()].into(), ..Input::default() }
}

/// Starts a ride, steers left, then resets and power-cycles the console.
pub fn record(start: Start) -> (Movie, Console) {
    let setup = Setup { rom: game(), power_on: PowerOn { seed: 7, ..PowerOn::of(Region::Ntsc) }, cheats: Vec::new() };
    let mut movie = Movie::new(&setup, start);
    let (_, mut console) = movie.begin(&game()).unwrap();
    for frame in 0..70 {
        let input = match frame {
            40 => holding(Buttons::START),
            45..55 => holding(Buttons::LEFT),
            _ => Input { reset: frame == 60, power: frame == 65, ..Input::default() },
        };
        setup.apply(input, &mut console);
        console.run_frame();
        movie.record(input, &console);
    }
    (movie, console)
}

pub fn replay(movie: &Movie) -> Result<Console, Desync> {
    let (setup, mut console) = movie.begin(&game()).unwrap();
    for (frame, &input) in movie.inputs.iter().enumerate() {
        setup.apply(input, &mut console);
        console.run_frame();
        movie.check(frame, &console)?;
    }
    Ok(console)
}

fn bk2(header: &str, frames: &str) -> Result<Movie, String> {
    let log = format!("\u{FEFF}[Input]\r\n{KEY}\r\n\r\n{frames}\r\n[/Input]\r\n");
    let file = zip(&[("Header.txt", header.as_bytes()), ("Input Log.txt", log.as_bytes())]);
    Movie::load(&file, &game()).map_err(|error| error.to_string())
}

#[test]
fn a_movie_repeats_its_run_from_power_on_and_from_a_state() {
    let (first, console) = record(Start::PowerOn(Vec::new()));
    let mut state = Vec::new();
    record(Start::PowerOn(Vec::new())).1.save_state(&mut state);
    for (movie, console) in [(first, console), record(Start::State(state))] {
        let loaded = Movie::load(&movie.encode(), &game()).unwrap();
        assert!(loaded == movie);
        assert_eq!(&console.save_ram()[..2], b"SC");
        assert!(replay(&loaded).unwrap().work_ram() == console.work_ram());
    }
}

#[test]
fn a_movie_keeps_its_switches_for_old_hacks() {
    let (mut movie, _) = record(Start::PowerOn(Vec::new()));
    for (echo, vram) in [(true, false), (false, true), (false, false)] {
        movie.power_on.leniency = Leniency { echo, vram };
        // The recording has a power cycle in it.
        let console = replay(&Movie::load(&movie.encode(), &game()).unwrap()).unwrap();
        assert_eq!(console.leniency(), Leniency { echo, vram });
    }
}

#[test]
fn a_desync_names_its_frame() {
    let (mut movie, _) = record(Start::PowerOn(Vec::new()));
    movie.inputs[50] = holding(Buttons::RIGHT);
    // The pads are read in vertical blank, which ends one frame or begins the next.
    assert!(matches!(replay(&movie).err(), Some(Desync { frame: 50 | 51 })));
    let refusal = Movie::load(&movie.encode(), &Rom::parse(&revision()).unwrap()).unwrap_err();
    assert!(refusal.to_string().contains("another ROM"));
}

#[test]
fn bizhawk_input_is_imported() {
    let movie =
        bk2("Platform SNES\r\nPAL True\r\n", "|..|..L..S......|.|.|\r\n|r.|............|B|.|\r\n|.P|.........A..|.|.|")
            .unwrap();
    let reset = Input { controllers: [Buttons::default(), Buttons::B].into(), reset: true, power: false };
    assert_eq!(
        movie.inputs,
        [holding(Buttons::LEFT | Buttons::START), reset, Input { power: true, ..holding(Buttons::A) }]
    );
    assert_eq!(movie.power_on.region, Region::Pal);
}

#[test]
fn what_cannot_be_imported_is_named() {
    for (header, frames, reason) in [
        ("Platform NES", "", "\"NES\""),
        (&format!("SHA1 {}", "0".repeat(40)), "", "SHA-1 0000"),
        ("Platform SNES", "|..|............|.|B|", "line 4 of its log presses \"P3 B\""),
        ("Platform SNES", "|..|....|", "has 6 buttons"),
        ("Platform SNES", "|..|    0,    0,..|", "analogue"),
    ] {
        let message = bk2(header, frames).unwrap_err();
        assert!(message.contains(reason), "{message}");
    }
}
