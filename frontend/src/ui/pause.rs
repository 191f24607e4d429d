//! The pause menu.

use egui::{Button, RichText};

use super::widgets::{modal, note, offer_focus};
use crate::input::Action;
use crate::player::{Player, Screen};

pub fn show(player: &mut Player, context: &egui::Context) {
    let name = player.game.as_ref().map(|game| game.location.name()).unwrap_or_default();
    modal(context, "pause", 280.0, |ui| {
        ui.vertical_centered_justified(|ui| {
            ui.add(egui::Label::new(RichText::new(name).heading()).truncate());
            if player.match_status().is_some() {
                note(ui, "The match goes on meanwhile.");
            }
            ui.add_space(4.0);
            ui.spacing_mut().item_spacing.y = 5.0;
            let mut item =
                |label: &str| offer_focus(ui.add(Button::new(label).min_size(egui::vec2(0.0, 32.0)))).clicked();
            if item("Resume") {
                player.return_to_game();
            }
            for (label, screen) in
                [("Save and load", Screen::States), ("Cheats", Screen::Cheats), ("Cartridge", Screen::Cartridge)]
            {
                if item(label) {
                    player.show(screen);
                }
            }
            if item("Reset") {
                player.perform(Action::Reset);
                player.return_to_game();
            }
            for (label, screen) in
                [("Netplay", Screen::Netplay), ("Settings", Screen::Settings), ("Library", Screen::Library)]
            {
                if item(label) {
                    player.show(screen);
                }
            }
            if item("Quit") {
                player.perform(Action::Quit);
            }
            ui.add_space(4.0);
            note(ui, "A pad's lower button chooses,\nand its right one goes back.");
        });
    });
}
