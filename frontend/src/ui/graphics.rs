//! The settings of HD Mode 7, texture packs and shader presets.

use std::path::Path;

use egui::{Button, Label, RichText, Ui};
use supercycle_hd::Dump;

use super::widgets::{note, row, toggle};
use crate::player::{Player, Purpose};
use crate::settings::Tuned;
use crate::video::{InUse, Knob};

fn problem(ui: &mut Ui, text: Option<&str>) {
    if let Some(text) = text {
        ui.add(Label::new(RichText::new(text).small().color(ui.visuals().warn_fg_color)).wrap());
    }
}

fn file_name(path: &Path) -> String {
    path.file_name().unwrap_or_default().to_string_lossy().into()
}

pub fn hd(player: &mut Player, ui: &mut Ui) {
    row(ui, "HD Mode 7", |ui, _| {
        ui.spacing_mut().item_spacing.x = 4.0;
        let chosen = &mut player.settings.graphics.mode7_scale.0;
        for scale in 1..=8 {
            if toggle(ui, *chosen == scale, &if scale == 1 { "Off".into() } else { format!("{scale}x") }).clicked() {
                *chosen = scale;
            }
        }
    });
    note(ui, "Draws floors and maps that turn or tilt more finely. Games run exactly as they do without it.");
    ui.separator();
    ui.add_enabled_ui(player.game.is_some(), |ui| {
        pack(player, ui);
        ui.separator();
        dump(player, ui);
    });
}

fn pack(player: &mut Player, ui: &mut Ui) {
    let folder = player.game.as_ref().and_then(|game| player.settings.graphics.packs.get(&game.settings_key)).cloned();
    row(ui, "Texture pack", |ui, _| {
        if ui.button("Choose a pack…").clicked() {
            player.pick(Purpose::Pack);
        }
        if let Some(folder) = &folder {
            if ui.button("Reload").clicked() {
                player.choose_pack(folder);
            }
            if ui.button("Remove").clicked() {
                player.remove_pack();
            }
        }
    });
    let graphics = &player.graphics;
    match &graphics.pack {
        _ if graphics.is_reading_pack() => note(ui, "Reading the pack…"),
        Some(pack) => {
            let name = Some(pack.name().to_owned()).filter(|name| !name.is_empty());
            let name = name.or(folder.as_deref().map(file_name)).unwrap_or_default();
            note(ui, format!("{name}: {} tiles at {}x", pack.tile_count(), pack.scale()));
        }
        None => note(ui, "Replaces this game's tiles. Choose the pack's pack.toml, or drop its folder on the window."),
    }
    problem(ui, graphics.pack_problem.as_deref());
}

fn dump(player: &mut Player, ui: &mut Ui) {
    let collected = player.ask(|session| session.hd.capture.dump.as_ref().map(Dump::tile_count)).flatten();
    row(ui, "Make a pack", |ui, _| match collected {
        Some(count) if ui.button(format!("Save {count} tiles")).clicked() => {
            player.tell(|session| session.finish_dump())
        }
        None if ui.button("Collect tiles").clicked() => {
            player.tell(|session| session.hd.capture.dump = Some(Dump::default()));
            player.services.notices.hint("Collecting tiles. Play, then come back here to save them");
            player.return_to_game();
        }
        _ => {}
    });
    note(ui, "Collects each tile that the game draws, and saves them as a pack to paint over.");
}

pub fn shaders(player: &mut Player, ui: &mut Ui) {
    let desk = player.emulator.stage.presets.lock();
    let (in_use, trouble) = (desk.in_use.clone(), desk.problem.clone());
    let compiling = desk.asked.clone().flatten().or(desk.compiling.clone());
    drop(desk);
    row(ui, "Preset", |ui, _| {
        if ui.button("Choose a preset…").clicked() {
            player.pick(Purpose::Preset);
        }
        if let Some(path) = player.settings.graphics.preset.clone().or(compiling.clone()) {
            if ui.button("Reload").clicked() {
                player.choose_preset(Some(path));
            }
            if ui.button("Remove").clicked() {
                player.choose_preset(None);
            }
        }
    });
    match (&compiling, &in_use) {
        (Some(path), _) => note(ui, format!("Compiling {}…", file_name(path))),
        (None, None) => {
            note(ui, "A RetroArch .slangp file, in place of the built-in look. You can drop one on the window.")
        }
        (None, Some(_)) => {}
    }
    problem(ui, trouble.as_deref());
    if let Some(about) = in_use {
        ui.separator();
        parameters(&about, &mut player.settings.graphics.parameters, ui);
    }
}

fn parameters(about: &InUse, tuned: &mut Vec<Tuned>, ui: &mut Ui) {
    ui.horizontal(|ui| {
        let is_tuned = tuned.iter().any(|tuned| tuned.preset == about.path);
        if ui.add_enabled(is_tuned, Button::new("Reset parameters")).clicked() {
            tuned.retain(|tuned| tuned.preset != about.path);
        }
        ui.add(Label::new(RichText::new(file_name(&about.path)).strong()).truncate());
    });
    for knob in &about.knobs {
        if knob.range.start() == knob.range.end() {
            note(ui, &knob.label);
        } else if let Some(value) = slider(knob, knob.value(&about.path, tuned), ui) {
            tuned.retain(|tuned| tuned.preset != about.path || tuned.name != knob.name);
            if value != knob.initial {
                // By way of its shortest text, so that the file says 0.1 and not 0.10000000149.
                let value = value.to_string().parse().unwrap_or_default();
                tuned.push(Tuned { preset: about.path.clone(), name: knob.name.clone(), value });
            }
        }
    }
}

/// Returns the value if the user has changed it.
fn slider(knob: &Knob, mut value: f32, ui: &mut Ui) -> Option<f32> {
    let changed = ui.horizontal(|ui| {
        ui.spacing_mut().slider_width = 160.0;
        let slider = egui::Slider::new(&mut value, knob.range.clone()).step_by(knob.step.into()).show_value(false);
        let response = ui.add(slider.clamping(egui::SliderClamping::Edits));
        let digits = format!("{value:.4}");
        ui.add_sized([56.0, 18.0], Label::new(digits.trim_end_matches('0').trim_end_matches('.')).truncate());
        let label = ui.add(Label::new(&knob.label).truncate());
        response.labelled_by(label.id).changed()
    });
    changed.inner.then_some(value)
}
