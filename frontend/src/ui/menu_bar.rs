//! The menu bar.

use egui::{Button, Margin, Ui};

use super::{MENU_BAR_HEIGHT, theme};
use crate::game::Location;
use crate::input::{Action, KEYBOARD};
use crate::player::{Player, Purpose, Screen};
use crate::session::Session;
use crate::settings::Choice;

type Contents = fn(&mut Player, &mut Ui);

pub fn show(player: &mut Player, ui: &mut Ui) {
    let frame = egui::Frame::new().fill(theme::SURFACE).inner_margin(Margin::symmetric(6, 1));
    egui::Panel::top("menu bar").exact_size(MENU_BAR_HEIGHT).frame(frame).show_separator_line(false).show(ui, |ui| {
        egui::MenuBar::new().ui(ui, |ui| {
            ui.spacing_mut().button_padding.x = 8.0;
            ui.spacing_mut().item_spacing.x = 0.0;
            let has_game = player.game.is_some();
            let menus: [(_, _, Contents); _] = [
                ("File", true, file),
                ("Game", has_game, game),
                ("State", has_game, state),
                ("Record", has_game, record),
                ("Tools", has_game, tools),
                ("View", true, view),
            ];
            for (title, enabled, contents) in menus {
                ui.add_enabled_ui(enabled, |ui| {
                    ui.menu_button(title, |ui| {
                        ui.set_min_width(230.0);
                        ui.spacing_mut().item_spacing.y = 1.0;
                        ui.spacing_mut().button_padding.x = 8.0;
                        contents(player, ui);
                    })
                });
            }
            super::network::read_out(player, ui);
        });
    });
}

fn labelled(player: &mut Player, ui: &mut Ui, action: Action, label: &str, is_on: bool) {
    let shortcut = action.chords(KEYBOARD, &player.settings.bindings).into_iter().next().unwrap_or_default();
    if ui.add(Button::new(label).shortcut_text(shortcut).selected(is_on)).clicked() {
        player.perform(action);
    }
}

fn items(player: &mut Player, ui: &mut Ui, actions: &[Action]) {
    actions.iter().for_each(|&action| switch(player, ui, action, false));
}

fn switch(player: &mut Player, ui: &mut Ui, action: Action, is_on: bool) {
    labelled(player, ui, action, action.label(), is_on);
}

fn screen(player: &mut Player, ui: &mut Ui, label: &str, screen: Screen) {
    if ui.button(label).clicked() {
        player.show(screen);
    }
}

fn picker(player: &mut Player, ui: &mut Ui, label: &str, purpose: Purpose) {
    if ui.button(label).clicked() {
        player.pick(purpose);
    }
}

fn file(player: &mut Player, ui: &mut Ui) {
    items(player, ui, &[Action::Open]);
    ui.menu_button("Recent", |ui| {
        for location in player.recent.games.clone().into_iter().chain([Location::built_in()]) {
            if ui.button(location.name()).clicked() {
                player.open(location);
            }
        }
    });
    items(player, ui, &[Action::Library]);
    picker(player, ui, "Add a folder…", Purpose::Folder);
    ui.separator();
    screen(player, ui, "Settings…", Screen::Settings);
    items(player, ui, &[Action::Quit]);
}

fn game(player: &mut Player, ui: &mut Ui) {
    switch(player, ui, Action::Pause, player.paused);
    items(player, ui, &[Action::FrameAdvance]);
    switch(player, ui, Action::ToggleFastForward, player.fast_forward);
    switch(player, ui, Action::SlowMotion, player.slow_motion);
    ui.separator();
    items(player, ui, &[Action::Reset, Action::PowerCycle]);
    ui.separator();
    screen(player, ui, "Cheats…", Screen::Cheats);
    picker(player, ui, "Apply a patch…", Purpose::Patch);
    screen(player, ui, "Cartridge…", Screen::Cartridge);
    screen(player, ui, "Netplay…", Screen::Netplay);
}

fn state(player: &mut Player, ui: &mut Ui) {
    labelled(player, ui, Action::SaveState, &format!("Save slot {}", player.slot), false);
    labelled(player, ui, Action::LoadState, &format!("Load slot {}", player.slot), false);
    items(player, ui, &[Action::PreviousSlot, Action::NextSlot]);
    screen(player, ui, "All slots…", Screen::States);
    ui.separator();
    items(player, ui, &[Action::UndoSave, Action::UndoLoad]);
    picker(player, ui, "Load from a file…", Purpose::State);
}

fn record(player: &mut Player, ui: &mut Ui) {
    items(player, ui, &[Action::Screenshot]);
    switch(player, ui, Action::RecordSound, player.ask(Session::is_recording_sound) == Some(true));
    ui.separator();
    for (label, from_power_on) in [("Record a movie from power-on", true), ("Record a movie from here", false)] {
        if ui.button(label).clicked() {
            player.tell(|session| session.record_movie(from_power_on));
        }
    }
    picker(player, ui, "Play a movie…", Purpose::Movie);
    if ui
        .add_enabled(player.ask(|session| session.tape.is_some()) == Some(true), Button::new("Stop the movie"))
        .clicked()
    {
        player.tell(Session::stop_movie);
    }
}

fn tools(player: &mut Player, ui: &mut Ui) {
    switch(player, ui, Action::Debugger, player.with_debugger(|_| ()).is_some());
    picker(player, ui, "Run a script…", Purpose::Script);
    let has_script = player.ask(|session| session.script.is_some()) == Some(true);
    if ui.add_enabled(has_script, Button::new("Stop the script")).clicked() {
        player.tell(Session::stop_script);
    }
}

fn view(player: &mut Player, ui: &mut Ui) {
    items(player, ui, &[Action::Fullscreen]);
    switch(player, ui, Action::Mute, player.settings.sound.mute);
    switch(player, ui, Action::ReadOut, player.settings.window.read_out);
    ui.separator();
    screen(player, ui, "Messages…", Screen::Messages);
    player.wants_new_graphics |= ui.button("Restart graphics").clicked();
}
