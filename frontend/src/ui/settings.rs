//! The settings dialog.

use egui::{Context, Ui};

use super::widgets::{choice, dialog, note, offer_focus, room, scrolling, slider, toggle};
use super::{controls, graphics};
use crate::player::{Player, Purpose};
use crate::settings::{self, Choice, Overrides};

settings::choice!(Tab {
    Picture = "picture" "Picture",
    Shaders = "shaders" "Shaders",
    Hd = "hd" "HD",
    Sound = "sound" "Sound",
    Play = "play" "Play",
    Controls = "controls" "Controls",
    Folders = "folders" "Folders",
});

#[derive(Default)]
pub struct State {
    tab: Tab,
    pub controls: controls::State,
}

impl State {
    pub fn show(&mut self, player: &mut Player, context: &Context) {
        dialog(player, context, "Settings", 600.0, |player, ui| {
            ui.horizontal(|ui| {
                for &(tab, _, label) in Tab::ALL {
                    if offer_focus(toggle(ui, self.tab == tab, label)).clicked() {
                        (self.tab, self.controls.capture) = (tab, None);
                    }
                }
            });
            ui.separator();
            scrolling(ui, self.tab.label(), room(ui, 400.0, 170.0), |ui| match self.tab {
                Tab::Picture => picture(player, ui),
                Tab::Shaders => graphics::shaders(player, ui),
                Tab::Hd => graphics::hd(player, ui),
                Tab::Sound => sound(&mut player.settings.sound, ui),
                Tab::Play => play(player, ui),
                Tab::Controls => self.controls.show(player, ui),
                Tab::Folders => folders(player, ui),
            });
        });
    }
}

fn for_this_game(player: &Player, ui: &mut Ui, label: &str, mut own: bool) -> bool {
    ui.add_enabled(player.game.is_some(), egui::Checkbox::new(&mut own, label));
    own
}

fn picture(player: &mut Player, ui: &mut Ui) {
    let before = player.overrides();
    let mut picture = before.picture(player.settings.picture);
    choice(ui, "Shape", &mut picture.aspect);
    choice(ui, "Height", &mut picture.overscan);
    choice(ui, "Look", &mut picture.shader);
    ui.checkbox(&mut picture.integer_scale, "Scale by whole numbers");
    let was_own = before.aspect.is_some()
        || before.overscan.is_some()
        || before.shader.is_some()
        || before.integer_scale.is_some();
    let own = for_this_game(player, ui, "Use these for this game only", was_own);
    if !was_own {
        player.settings.picture = picture;
    }
    if own != was_own || picture != before.picture(player.settings.picture) {
        player.set_overrides(Overrides {
            aspect: own.then_some(picture.aspect),
            integer_scale: own.then_some(picture.integer_scale),
            overscan: own.then_some(picture.overscan),
            shader: own.then_some(picture.shader),
            ..before
        });
    }
    ui.separator();
    let window = &mut player.settings.window;
    if ui.checkbox(&mut window.fullscreen, "Play in fullscreen").changed() {
        player.fullscreen = window.fullscreen;
    }
    ui.checkbox(&mut window.read_out, "Show frame times and the sound buffer");
    ui.checkbox(&mut window.sync_to_display, "Keep in step with the display");
    note(
        ui,
        "Scrolling is perfectly even on a display of 60 Hz or a multiple of it. On any other, and with this off, a timer gives the console's exact rate.",
    );
}

fn sound(sound: &mut settings::Sound, ui: &mut Ui) {
    slider(ui, "Volume", &mut sound.volume, "%");
    slider(ui, "Buffer", &mut sound.buffer_ms, " ms");
    note(ui, "A longer buffer cures crackling, and delays the sound more.");
    ui.checkbox(&mut sound.mute, "Mute");
}

fn play(player: &mut Player, ui: &mut Ui) {
    let before = player.overrides();
    let mut run_ahead = before.play(player.settings.play).run_ahead;
    slider(ui, "Run-ahead", &mut run_ahead, " frames");
    note(ui, "Hides the frames that a game takes to answer a button. Too many make it jump.");
    let own = for_this_game(player, ui, "Use this run-ahead for this game only", before.run_ahead.is_some());
    player.set_overrides(Overrides { run_ahead: own.then_some(run_ahead), ..before });
    let play = &mut player.settings.play;
    if before.run_ahead.is_none() {
        play.run_ahead = run_ahead;
    }
    ui.separator();
    slider(ui, "Rewind memory", &mut play.rewind_mib, " MiB");
    slider(ui, "Fast-forward", &mut play.fast_forward, " times as fast");
    slider(ui, "Slow motion", &mut play.slow_motion, " times as slow");
    ui.checkbox(&mut play.resume, "Resume games where I left off");
    ui.checkbox(&mut player.settings.window.pause_in_background, "Pause when another window is in front");
    ui.checkbox(&mut play.allow_opposites, "Allow opposite directions at once");
    super::network::remote_settings(player, ui);
}

fn folders(player: &mut Player, ui: &mut Ui) {
    player.settings.library.folders.retain(|folder| {
        ui.horizontal(|ui| {
            let removed = ui.button("Remove").clicked();
            ui.add(egui::Label::new(folder.to_string_lossy()).truncate());
            !removed
        })
        .inner
    });
    if ui.button("Add a folder of games…").clicked() {
        player.pick(Purpose::Folder);
    }
    ui.separator();
    let folders = &player.services.folders;
    note(ui, format!("Settings are in {}", folders.settings.display()));
    note(ui, format!("States, screenshots and recordings are in {}", folders.data.display()));
    note(ui, concat!("Supercycle ", env!("CARGO_PKG_VERSION")));
}
