//! The real player, with its threads and files, driven through its menus.

mod debugger;
mod graphics;
mod network;

use std::io::Write;

use egui_kittest::Harness;
use egui_kittest::kittest::Queryable;
use supercycle::{Mapping, Region};

use super::*;
use crate::game::{BUILT_IN, Location};
use crate::settings::Shader;
use crate::testing::Home;

struct Test {
    ui: Harness<'static, (Menus, Player)>,
    home: Home,
}

impl Test {
    fn new(home: Home, location: Location) -> Self {
        let (mut player, _) = Player::new(home.folders(), home.notices.clone());
        player.begin(location, None);
        let builder = Harness::builder().with_size([878.0, 702.0]).with_context_setup(prepare);
        let ui = builder.build_ui_state(
            |ui, (menus, player): &mut (Menus, Player)| _ = menus.show(player, ui),
            (Menus::default(), player),
        );
        let mut test = Self { ui, home };
        test.until(|test| !test.player().is_opening);
        test
    }

    fn playing() -> Self {
        let mut test = Self::new(Home::new(), Location::built_in());
        test.until(|test| test.frames() > 0);
        test
    }

    fn player(&self) -> &Player {
        &self.ui.state().1
    }

    fn frames(&self) -> u64 {
        self.player().ask(|session| session.console.frame_count()).unwrap_or(0)
    }

    fn settle(&mut self) {
        for _ in 0..4 {
            let mut input = egui::RawInput::default();
            let (menus, player) = self.ui.state_mut();
            menus.before_pass(player, &mut input);
            input.events.into_iter().for_each(|event| self.ui.event(event));
            self.ui.step();
        }
    }

    #[track_caller]
    fn until(&mut self, done: impl Fn(&Self) -> bool) {
        let limit = Instant::now() + Duration::from_secs(60);
        while !done(self) {
            assert!(Instant::now() < limit, "timed out");
            self.settle();
        }
        self.settle();
    }

    fn shows(&self, words: &str) -> bool {
        self.ui.query_all_by_label_contains(words).next().is_some()
    }

    /// Clicks the topmost widgets with these labels, which may be followed by a shortcut.
    fn click(&mut self, labels: &[&str]) {
        for label in labels {
            let exact = self.ui.query_all_by_label(label).next_back();
            exact.unwrap_or_else(|| self.ui.get_by_label_contains(label)).click();
            self.settle();
        }
    }

    fn type_in(&mut self, field: &str, text: &str) {
        self.click(&[field]);
        self.ui.event(egui::Event::Text(text.into()));
        self.settle();
    }

    fn key(&mut self, name: &str) {
        [true, false].into_iter().for_each(|pressed| self.player().emulator.controls.lock().key(name, pressed));
        self.settle();
    }

    fn pad(&mut self, buttons: &[&str]) {
        self.player().emulator.controls.lock().connect(0, "pad");
        for button in buttons {
            [true, false]
                .into_iter()
                .for_each(|pressed| self.player().emulator.controls.lock().pad_control(0, button, pressed));
            self.settle();
        }
    }

    fn is_playing(&self, name: &str) -> bool {
        self.player().game.as_ref().is_some_and(|game| game.location.name() == name) && self.player().screens.is_empty()
    }

    fn file(&self, name: &str) -> String {
        self.player().services.writer.wait();
        String::from_utf8_lossy(&self.home.read(name).unwrap_or_default()).into()
    }
}

fn folder_of_games() -> Test {
    let home = Home::new();
    for name in ["Alpha Road.sfc", "Beta Road.smc", "Gamma.sfc"] {
        home.file(&format!("games/{name}"), BUILT_IN);
    }
    let location = Location::of(home.path("games"));
    let mut test = Test::new(home, location);
    test.until(|test| test.shows("4 games"));
    test
}

#[test]
fn a_pad_alone_picks_a_game_saves_a_state_and_quits() {
    let mut test = folder_of_games();
    test.pad(&["DPadRight", "South"]);
    test.until(|test| test.is_playing("Beta Road"));
    test.pad(&["Mode", "DPadDown", "South", "South"]);
    test.until(|test| test.home.heard("Saved slot 1"));
    test.pad(&["East"]);
    test.pad(&["DPadDown"; 8]);
    test.pad(&["South"]);
    assert!(test.player().has_quit && test.file("home/recent.toml").contains("Beta Road.smc"));
}

#[test]
fn the_library_is_searched_by_typing_and_gets_thumbnails_from_play() {
    let mut test = folder_of_games();
    test.type_in("Search", "ROAD al");
    assert!(test.shows("1 game") && !test.shows("Beta Road"));
    test.click(&["Alpha Road"]);
    test.until(|test| test.is_playing("Alpha Road") && test.frames() > 45);
    test.click(&["File", "Library Ctrl+L"]);
    let location = &test.player().recent.games[0];
    assert!(crate::library::read_png(&crate::library::thumbnail_path(&test.home.folders(), location)).is_some());
}

#[test]
fn pause_frame_advance_and_rewind_move_by_single_frames() {
    let mut test = Test::playing();
    test.click(&["Game", "Pause P"]);
    test.until(|test| test.player().emulator.wants_sound.load(std::sync::atomic::Ordering::Relaxed) == 0);
    let paused_at = test.frames();
    assert!(test.shows("Paused"));
    for (key, frames) in [("N", 1), ("N", 2), ("Backspace", 1)] {
        test.key(key);
        test.until(|test| test.frames() == paused_at + frames);
    }
}

#[test]
fn an_unplugged_pad_pauses_the_game() {
    let mut test = Test::playing();
    test.pad(&["South"]);
    test.player().emulator.controls.lock().disconnect(0);
    test.settle();
    assert!(test.shows("Resume") && test.shows("Player 1's pad is disconnected"));
}

#[test]
fn settings_are_stored_for_all_games_or_for_one() {
    let mut test = Test::playing();
    test.click(&[
        "File",
        "Settings…",
        "CRT",
        "Use these for this game only",
        "Scanlines",
        "Sound",
        "Mute",
        "Play",
        "Folders",
    ]);
    assert_eq!(
        (test.player().settings.picture.shader, test.player().overrides().shader),
        (Shader::Crt, Some(Shader::Scanlines))
    );
    let file = test.file("home/settings.toml");
    assert!(
        ["[picture]\nshader = \"crt\"", "shader = \"scanlines\"", "mute = true"].iter().all(|part| file.contains(part)),
        "{file}"
    );
}

#[test]
fn a_key_is_rebound_and_taken_from_its_old_action() {
    let mut test = Test::playing();
    test.click(&["File", "Settings…", "Controls", "Z"]);
    test.key("X");
    assert_eq!(test.file("home/settings.toml"), "[bindings.keyboard]\na = []\nb = [\"X\"]\n");
}

#[test]
fn a_cheat_is_explained_when_wrong_and_stored_when_right() {
    let mut test = Test::playing();
    test.until(|test| test.frames() > 45);
    test.click(&["Game", "Cheats…"]);
    test.type_in("Code", "7E0004");
    assert!(test.shows("is not Game Genie"));
    test.type_in("Code", "42");
    test.click(&["Add"]);
    let list = test.player().ask(|session| session.folder.join("cheats.cht")).unwrap();
    assert!(test.file(list.to_str().unwrap()).contains("7E000442"));

    test.player().tell(|session| session.console.work_ram_mut()[0x1234..0x1236].copy_from_slice(&[0xCD, 0xAB]));
    test.click(&["RAM search", "New 16-bit search"]);
    test.type_in("Value", "$ABCD");
    test.click(&["Is now"]);
    assert!(test.shows("$7E1234 = 43981"));
}

#[test]
fn the_cartridge_dialog_shows_the_board_and_overrides_the_region() {
    let mut test = Test::playing();
    test.click(&["Game", "Cartridge…"]);
    assert!(test.shows(&format!("{}, NTSC", Mapping::LoRom)));
    test.click(&["PAL"]);
    test.until(|test| test.player().ask(|session| session.console.region()) == Some(Region::Pal));
}

#[test]
fn a_movie_is_recorded_from_the_menu_and_played_by_dropping_it() {
    let mut test = Test::playing();
    test.click(&["Record", "Record a movie from power-on"]);
    test.until(|test| test.frames() > 5 && test.shows("Recording a movie"));
    test.click(&["Record", "Stop the movie"]);
    test.ui.state_mut().1.open_dropped(test.home.path("home/movies/Supercycle 001.scmovie"));
    test.until(|test| test.home.heard("The movie has ended"));
    test.click(&["View", "Messages…"]);
    assert!(test.shows("Supercycle 001.scmovie") && !test.shows("out of sync"));
}

#[test]
fn an_archive_of_several_games_asks_which() {
    let mut zip = zip::ZipWriter::new(std::io::Cursor::new(Vec::new()));
    for name in (1..=12).map(|number| format!("Game {number}.sfc")) {
        zip.start_file(name, zip::write::SimpleFileOptions::default()).unwrap();
        zip.write_all(BUILT_IN).unwrap();
    }
    let home = Home::new();
    let location = Location::of(home.file("all.zip", zip.finish().unwrap().get_ref()));
    let mut test = Test::new(home, location);
    // Up into the search field, and out of it again.
    test.pad(&["DPadUp", "DPadDown", "DPadDown", "South"]);
    test.until(|test| test.is_playing("Game 2"));
}

#[test]
fn a_bad_file_or_patch_is_explained_and_the_game_goes_on() {
    let mut test = Test::playing();
    test.ui.state_mut().1.open_dropped(test.home.file("page.sfc", &b"<html>".repeat(9000)));
    test.until(|test| test.shows("not a SNES ROM"));
    test.click(&["Close"]);
    assert!(test.is_playing("Supercycle"));
    test.home.file("road.bps", b"BPS1 cut short");
    test.ui.state_mut().1.open_dropped(test.home.file("road.sfc", BUILT_IN));
    test.until(|test| test.shows("the patch is damaged"));
    test.click(&["Play without the patch"]);
    test.until(|test| test.is_playing("road"));
}

#[test]
fn quitting_waits_while_the_save_cannot_be_written() {
    let mut test = Test::playing();
    let save = test.player().ask(|session| session.folder.join("game.srm")).unwrap();
    std::fs::create_dir(&save).unwrap();
    test.player().tell(|session| session.console.save_ram_mut()[100] = 42);
    test.until(|test| test.shows("Not saved"));
    test.click(&["File", "Quit"]);
    assert!(!test.player().has_quit && test.shows("Your save is not on disk"));
    std::fs::remove_dir(&save).unwrap();
    test.click(&["Try again"]);
    assert!(test.player().has_quit && std::fs::read(save).unwrap()[100] == 42);
}
