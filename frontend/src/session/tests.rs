#[cfg(target_os = "linux")]
mod costs;
#[cfg(target_os = "linux")]
mod soak;

use supercycle::Buttons;

use supercycle_formats::movie::Movie;

use super::*;
use crate::game::{self, BUILT_IN, Location, Opened};
use crate::settings::{Settings, Within};
use crate::testing::Home;

pub(super) const NONE: Buttons = Buttons::empty();
const RIDING: u8 = 2;

pub(super) fn open(home: &Home, name: &str, image: &[u8]) -> Session {
    let Opened::Game(game) = game::open(
        &Location::of(home.file(name, image)),
        &Settings::default(),
        &crate::folders::Folders::all_in(&home.path("")),
    ) else {
        panic!("not opened")
    };
    let services = Services { folders: home.folders(), notices: home.notices.clone(), writer: home.writer.clone() };
    let mut session = Session::start(*game, Play::default(), services).unwrap();
    session.resume().unwrap();
    session
}

pub(super) fn run(session: &mut Session, buttons: Buttons, frames: u32) {
    (0..frames).for_each(|_| session.advance([buttons, NONE].into(), true));
}

fn at_title(home: &Home) -> Session {
    let mut session = open(home, "road.sfc", BUILT_IN);
    run(&mut session, NONE, 30);
    session
}

/// Starting a ride makes the game save.
fn start_ride(session: &mut Session) {
    run(session, Buttons::START, 3);
    assert_eq!(session.console.work_ram()[0], RIDING);
}

fn game_frame(session: &Session) -> u8 {
    session.console.work_ram()[8]
}

#[test]
fn a_save_beside_the_rom_is_picked_up_and_written_back_as_plain_ram() {
    let home = Home::new();
    // "SC", a best score of 1234, no rides, and the XOR of those words.
    home.file("road.srm", &[b'S', b'C', 0x34, 0x12, 0, 0, b'S' ^ 0x34, b'C' ^ 0x12]);
    let mut session = at_title(&home);
    assert_eq!(session.console.work_ram()[4..6], [0x34, 0x12]);
    start_ride(&mut session);
    assert_eq!(session.put_away(), None);
    assert_eq!(home.read("road.srm").unwrap(), session.console.save_ram());
}

#[test]
fn both_a_load_and_a_save_can_be_undone() {
    let home = Home::new();
    let mut session = at_title(&home);
    let first = game_frame(&session);
    for _ in 0..2 {
        session.save_state(1);
        run(&mut session, NONE, 2);
    }
    session.load_slot(1).unwrap();
    assert_eq!(game_frame(&session), first + 2);
    session.undo_load().unwrap();
    assert_eq!(game_frame(&session), first + 4);
    session.undo_save().unwrap();
    session.load_slot(1).unwrap();
    assert_eq!(game_frame(&session), first);
}

#[test]
fn a_refused_state_leaves_the_game_running() {
    let home = Home::new();
    let mut other = open(&home, "other.sfc", &[BUILT_IN, &[0; 0x8000]].concat());
    other.save_state(1);
    let mut session = at_title(&home);
    home.writer.wait();
    let foreign = Slot::Numbered(1).path(&other.folder);
    let cut = home.file("cut.state", &std::fs::read(&foreign).unwrap()[..999]);
    let before = session.state_bytes();
    for (path, reason) in
        [(foreign, "another ROM"), (cut, "damaged"), (home.path("road.sfc"), "not a Supercycle state")]
    {
        assert!(format!("{:#}", session.load_state(&path).unwrap_err()).contains(reason));
    }
    assert!(session.state_bytes() == before);
}

#[test]
fn a_game_resumes_unless_its_save_is_newer() {
    let home = Home::new();
    let mut first = at_title(&home);
    first.put_away();
    let mut second = open(&home, "road.sfc", BUILT_IN);
    assert!(second.state_bytes() == first.state_bytes() && home.heard("also open in another window"));
    // The game saves, and the player is killed before it can write a resume state.
    start_ride(&mut second);
    second.battery.finish();
    let third = open(&home, "road.sfc", BUILT_IN);
    assert_eq!((third.console.frame_count(), third.console.save_ram()), (0, second.console.save_ram()));
}

#[test]
fn loading_an_old_state_and_quitting_keeps_the_newer_save() {
    let home = Home::new();
    let mut session = at_title(&home);
    session.save_state(1);
    start_ride(&mut session);
    session.load_slot(1).unwrap();
    run(&mut session, NONE, 2);
    session.put_away();
    assert_eq!(&home.read("road.srm").unwrap()[..2], b"SC");
}

#[test]
fn run_ahead_shows_the_future_and_changes_nothing_else() {
    let home = Home::new();
    let mut plain = at_title(&home);
    plain.save_state(1);
    let mut ahead = open(&home, "road.sfc", BUILT_IN);
    for frames in 1..=4 {
        plain.load_slot(1).unwrap();
        ahead.load_slot(1).unwrap();
        ahead.options.run_ahead = Within(frames);
        run(&mut plain, Buttons::START, 2);
        run(&mut ahead, Buttons::START, 2);
        assert!(
            ahead.state_bytes() == plain.state_bytes() && ahead.sound == plain.sound && ahead.picture != plain.picture
        );
        run(&mut plain, Buttons::START, frames);
        assert!(ahead.picture == plain.picture);
    }
}

#[test]
fn a_movie_recorded_with_rewinds_and_a_reset_replays_and_touches_no_save() {
    for from_power_on in [true, false] {
        let home = Home::new();
        let mut session = at_title(&home);
        session.record_movie(from_power_on);
        run(&mut session, NONE, 30);
        start_ride(&mut session);
        run(&mut session, Buttons::LEFT, 8);
        (0..5).for_each(|_| session.step_back());
        session.pending.reset = true;
        run(&mut session, Buttons::RIGHT, 4);
        let end = session.state_bytes();
        session.stop_movie();
        session.battery.finish();
        std::fs::remove_file(home.path("road.srm")).unwrap();

        let path = home.path("home/movies/road 001.scmovie");
        assert_eq!(Movie::decode(&std::fs::read(&path).unwrap()).unwrap().inputs.len(), 30 + 3 + 8 - 5 + 4);
        session.play_movie(&path).unwrap();
        run(&mut session, Buttons::A, 40);
        assert!(session.state_bytes() == end && !home.heard("out of sync"));
        run(&mut session, NONE, 1);
        session.put_away();
        assert!(home.heard("has ended") && home.read("road.srm").is_none());
    }
}

#[test]
fn a_movie_watched_to_its_end_is_where_the_user_left_off_only_if_they_play_on() {
    for (buttons, is_kept) in [(NONE, false), (Buttons::A, true)] {
        let home = Home::new();
        let mut session = at_title(&home);
        session.record_movie(true);
        run(&mut session, NONE, 5);
        session.stop_movie();
        session.undo_load().unwrap();
        session.play_movie(&home.path("home/movies/road 001.scmovie")).unwrap();
        run(&mut session, NONE, 7);
        // The second is a redo.
        (0..2).for_each(|_| session.undo_load().unwrap());
        run(&mut session, buttons, 1);
        session.put_away();
        // The title is at frame 30. The movie starts from power-on, and 7 + 1 frames run.
        let resumed_at = open(&home, "road.sfc", BUILT_IN).console.frame_count();
        assert_eq!(resumed_at, if is_kept { 8 } else { 30 });
    }
}

#[test]
fn cheats_beside_the_rom_take_effect() {
    let home = Home::new();
    home.file("road.cht", b"cheat0_code = \"7E0002:42\"\ncheat0_enable = true");
    let mut session = at_title(&home);
    start_ride(&mut session);
    session.battery.finish();
    // The game stores its score as the best, after clearing it, so only a held value gets there.
    assert_eq!(session.console.save_ram()[2], 0x42);
}

#[test]
fn a_screenshot_and_a_recording_hold_what_was_played() {
    let home = Home::new();
    let mut session = at_title(&home);
    run(&mut session, NONE, 30);
    session.start_sound_recording().unwrap();
    run(&mut session, NONE, 1);
    session.screenshot().unwrap();
    session.put_away();
    let wav = hound::WavReader::open(home.path("home/recordings/road 001.wav")).unwrap();
    let samples: Vec<i16> = wav.into_samples().map(Result::unwrap).collect();
    assert!(samples == session.sound.as_flattened() && samples.iter().any(|&sample| sample != 0));
    let png = crate::library::read_png(&home.path("home/screenshots/road 001.png")).unwrap();
    assert!(png == egui::ColorImage::from_rgb([256, 224], &session.picture.to_rgb()));
}

#[test]
fn codes_past_the_limit_are_not_dropped_in_silence() {
    let home = Home::new();
    let mut session = open(&home, "road.sfc", BUILT_IN);
    session.set_cheats(vec![Entry { code: "7E1000:12+".repeat(10_001), enabled: true, ..Entry::default() }]);
    assert!(home.heard("Only the first 10000 codes"));
}

#[cfg(unix)]
#[test]
fn a_pipe_in_place_of_a_game_or_its_save_is_refused() {
    let home = Home::new();
    let pipe = home.path("road.srm");
    assert!(std::process::Command::new("mkfifo").arg(&pipe).status().unwrap().success());
    let refusal = SaveFile::open(Some(pipe.clone()), &home.path("home"), &home.notices).err().unwrap();
    let Opened::Failed(failure) = game::open(&Location::of(pipe), &Settings::default(), &home.folders()) else {
        panic!("opened")
    };
    assert!([refusal, failure].iter().all(|error| format!("{error:#}").contains("a pipe or a device")));
}
