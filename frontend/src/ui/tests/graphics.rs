use supercycle::Buttons;

use super::*;
use crate::player::Purpose;

const PACK: &str = "../tests/cartridges/game/pack";

impl Test {
    fn scale_shown(&self) -> Option<u32> {
        self.player().ask(|session| session.scene().map(|scene| scene.scale)).flatten()
    }

    fn open_tab(&mut self, tab: &str) {
        self.ui.state_mut().1.show(Screen::Settings);
        self.settle();
        self.click(&[tab]);
    }

    fn settings_text(&self) -> String {
        String::from_utf8(self.home.read("home/settings.toml").unwrap()).unwrap()
    }
}

#[test]
fn hd_mode_7_is_shown_only_for_a_picture_that_was_made_with_it() {
    let mut test = Test::playing();
    assert_eq!(test.scale_shown(), None);
    test.open_tab("HD");
    test.click(&["3x", "Close"]);
    test.until(|test| test.scale_shown() == Some(3));
    assert!(test.settings_text().contains("mode7_scale = 3"));

    test.open_tab("HD");
    test.player().tell(|session| {
        let advance = |session: &mut crate::session::Session| session.advance([Buttons::empty(); 2].into(), true);
        // Another tool runs a frame with its own observer. The scene goes, even if the picture is the same.
        session.console.run_frame();
        assert!(session.scene().is_none());
        session.options.run_ahead.0 = 2;
        (0..3).for_each(|_| advance(session));
        assert!(session.scene().is_some());
        session.step_back();
        assert!(session.scene().is_some());
        // A state that is loaded brings its own picture.
        session.picture.pixels[0] ^= 1;
        assert!(session.scene().is_none());
    });
}

#[test]
fn a_pack_is_remembered_for_its_game_and_outlasts_a_broken_one() {
    let mut test = Test::playing();
    test.ui.state_mut().1.open_dropped(PACK.into());
    test.until(|test| test.scale_shown() == Some(4));
    let broken = test.home.file("broken/pack.toml", b"version = 2");
    test.ui.state_mut().1.use_file(Purpose::Pack, broken);
    test.until(|test| test.home.heard("version 2"));
    assert!(test.scale_shown() == Some(4) && test.settings_text().contains(PACK));

    let Test { ui, home } = test;
    drop(ui);
    let mut test = Test::new(home, Location::built_in());
    test.until(|test| test.scale_shown() == Some(4));
    test.open_tab("HD");
    assert!(test.shows("Supercycle, smoothed"));
    test.click(&["Remove"]);
    assert!(test.scale_shown().is_none() && !test.settings_text().contains(PACK));
}

#[test]
fn collected_tiles_are_saved_as_a_pack() {
    let mut test = Test::playing();
    test.open_tab("HD");
    test.click(&["Collect tiles"]);
    let count = |test: &Test| test.player().ask(|session| session.hd.capture.dump.as_ref().unwrap().tile_count());
    test.until(|test| count(test) > Some(0));
    test.open_tab("HD");
    // A frame that was under way may still add tiles.
    test.until(|test| test.shows(&format!("Save {} tiles", count(test).unwrap())));
    let count = count(&test).unwrap();
    test.click(&[&format!("Save {count} tiles")]);
    test.player().services.writer.wait();
    let folder = std::fs::read_dir(test.home.path("home/packs")).unwrap().next().unwrap().unwrap().path();
    assert_eq!(supercycle_hd::Pack::open(&folder).unwrap().tile_count(), count);
}

#[test]
fn a_preset_is_remembered_once_it_works_and_so_are_its_parameters() {
    let mut test = Test::playing();
    test.ui.state_mut().1.open_dropped("glow.slangp".into());
    test.open_tab("Shaders");
    assert!(test.shows("Compiling glow.slangp") && test.player().settings.graphics.preset.is_none());
    // The presenter's answer.
    let knob =
        crate::video::Knob { name: "Glow".into(), label: "Halo".into(), initial: 0.2, range: 0.0..=1.0, step: 0.1 };
    let mut desk = test.player().emulator.stage.presets.lock();
    let path = desk.asked.take().flatten().unwrap();
    desk.in_use = Some(std::sync::Arc::new(crate::video::InUse { path, knobs: vec![knob] }));
    drop(desk);
    test.settle();
    test.ui.get_by_role(egui::accesskit::Role::Slider).focus();
    test.settle();
    test.ui.key_press(Key::ArrowRight);
    test.settle();

    let Test { ui, home } = test;
    drop(ui);
    let test = Test::new(home, Location::built_in());
    let desk = test.player().emulator.stage.presets.lock();
    assert_eq!(desk.asked, Some(Some("glow.slangp".into())));
    assert_eq!(*desk.tuned, [crate::settings::Tuned { preset: "glow.slangp".into(), name: "Glow".into(), value: 0.3 }]);
}
