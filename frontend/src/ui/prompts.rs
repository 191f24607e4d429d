//! The small dialogs.

use egui::{Button, Context, RichText};

use super::theme;
use super::widgets::{dialog, note, offer_focus, room, scrolling, text_field, want_focus};
use crate::game::Location;
use crate::player::{Next, Player, Purpose, Request};

/// A longer list gets a search field.
const SHORT_LIST: usize = 10;
const ROW: f32 = 28.0;

pub fn chooser(player: &mut Player, context: &Context, mut request: Request, names: &[String], filter: &mut String) {
    dialog(player, context, "Choose a game", 560.0, |player, ui| {
        note(ui, format!("{} holds {} games.", request.location.name(), names.len()));
        if names.len() > SHORT_LIST
            && text_field(ui, filter, "Search the archive", f32::INFINITY).lost_focus()
            && ui.input(|input| input.key_pressed(egui::Key::Enter))
        {
            want_focus(ui.ctx());
        }
        let wanted = filter.to_lowercase();
        let found: Vec<_> =
            names.iter().filter(|name| wanted.is_empty() || name.to_lowercase().contains(&wanted)).collect();
        let height = room(ui, names.len().min(SHORT_LIST) as f32 * (ROW + 8.0), 200.0);
        let list = egui::ScrollArea::vertical().min_scrolled_height(height).max_height(height).auto_shrink(false);
        list.show_rows(ui, ROW, found.len(), |ui, rows| {
            for &name in &found[rows] {
                let button =
                    Button::new(name).right_text("").truncate().min_size(egui::vec2(ui.available_width(), ROW));
                let response = offer_focus(ui.add(button));
                if response.gained_focus() {
                    ui.scroll_to_rect(response.rect.expand(ROW), None);
                }
                if response.clicked() {
                    request.location.member = Some(name.clone());
                    player.open(request.clone());
                }
            }
        });
    });
}

pub fn problem(player: &mut Player, context: &Context, text: &str, without_patch: Option<Location>) {
    dialog(player, context, "That did not work", 500.0, |player, ui| {
        ui.label(text);
        if let Some(location) = without_patch
            && offer_focus(ui.button("Play without the patch")).clicked()
        {
            player.open(location);
        }
    });
}

pub fn unsaved(player: &mut Player, context: &Context, next: Next) {
    dialog(player, context, "Your save is not on disk", 500.0, |player, ui| {
        ui.label("The game's save cannot be written: the disk may be full or read-only. It is safe for as long as this game stays open.");
        ui.horizontal(|ui| {
            if offer_focus(ui.button("Try again")).clicked() {
                player.leave_game(next.clone());
            }
            if ui.button("Save somewhere else…").clicked() {
                player.pick(Purpose::Rescue);
            }
            if ui.button(RichText::new("Lose the save").color(theme::WARNING)).clicked() {
                player.abandon_game(next);
            }
        });
    });
}

pub fn messages(player: &mut Player, context: &Context) {
    dialog(player, context, "Messages", 600.0, |player, ui| {
        scrolling(ui, "messages", room(ui, 340.0, 120.0), |ui| {
            ui.style_mut().interaction.selectable_labels = true;
            for notice in player.services.notices.all().into_iter().rev() {
                ui.colored_label(if notice.is_warning { theme::WARNING } else { theme::TEXT }, notice.text);
            }
        });
    });
}
