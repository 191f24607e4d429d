//! The cheat list and the RAM search.

use egui::{Align, Button, Context, Layout, RichText, Ui};
use supercycle_formats::cheat::{Comparison, Entry, RamSearch, parse_codes};

use super::theme;
use super::widgets::{dialog, note, offer_focus, room, scrolling, text_field, toggle};
use crate::player::{Player, Purpose};

const RESULTS_SHOWN: usize = 100;

#[derive(Default)]
pub struct State {
    searching: bool,
    name: String,
    code: String,
    /// The search, and the hash of the ROM that it is for.
    search: Option<(RamSearch, u128)>,
    value: String,
}

impl State {
    pub fn show(&mut self, player: &mut Player, context: &Context) {
        dialog(player, context, "Cheats", 600.0, |player, ui| {
            ui.horizontal(|ui| {
                for (searching, label) in [(false, "Codes"), (true, "RAM search")] {
                    if offer_focus(toggle(ui, self.searching == searching, label)).clicked() {
                        self.searching = searching;
                    }
                }
            });
            ui.separator();
            if self.searching { self.search(player, ui) } else { self.codes(player, ui) }
        });
    }

    fn codes(&mut self, player: &mut Player, ui: &mut Ui) {
        let before = player.ask(|session| session.cheats().to_vec()).unwrap_or_default();
        let mut entries = before.clone();
        let parsed = parse_codes(&self.code);
        ui.horizontal(|ui| {
            let width = (ui.available_width() - 190.0) / 2.0;
            text_field(ui, &mut self.name, "What it does", width);
            let entered = text_field(ui, &mut self.code, "Code", width).lost_focus()
                && ui.input(|input| input.key_pressed(egui::Key::Enter));
            if ui.add_enabled(parsed.is_ok(), Button::new("Add")).clicked() || (entered && parsed.is_ok()) {
                entries.push(Entry {
                    name: std::mem::take(&mut self.name),
                    code: std::mem::take(&mut self.code),
                    enabled: true,
                });
            }
            if ui.button("Import…").clicked() {
                player.pick(Purpose::Cheats);
            }
        });
        match parsed {
            _ if self.code.trim().is_empty() => note(
                ui,
                "Game Genie (C222-D4DD), Pro Action Replay (7E0DBE63) or raw (7E0DBE:63). Join several with +.",
            ),
            Ok(cheats) => {
                let meanings: Vec<_> = cheats
                    .iter()
                    .map(|cheat| format!("${:06X} reads as ${:02X}", cheat.address, cheat.value))
                    .collect();
                note(ui, meanings.join(", "));
            }
            Err(error) => _ = ui.label(RichText::new(error.to_string()).small().color(theme::WARNING)),
        }
        scrolling(ui, "codes", room(ui, 300.0, 250.0), |ui| entries.retain_mut(|entry| listed(ui, entry)));
        if entries != before {
            player.tell(|session| session.set_cheats(entries));
        }
    }

    fn search(&mut self, player: &mut Player, ui: &mut Ui) {
        let Some((ram, game)) = player.ask(|session| (session.console.work_ram().to_vec(), session.game.id.hash))
        else {
            return;
        };
        self.search.take_if(|(_, searched)| *searched != game);
        ui.horizontal(|ui| {
            for (label, wide) in [("New 8-bit search", false), ("New 16-bit search", true)] {
                if ui.button(label).clicked() {
                    self.search = Some((RamSearch::new(&ram, wide), game));
                }
            }
            note(ui, "Then play a little, and say what the number did.");
        });
        let Some((search, _)) = &mut self.search else { return ui.add_space(room(ui, 300.0, 250.0) + 32.0) };
        ui.horizontal(|ui| {
            let typed = self.value.trim();
            let value = typed.strip_prefix('$').map_or_else(|| typed.parse(), |hex| u16::from_str_radix(hex, 16)).ok();
            for (label, comparison) in [
                ("Went up", Some(Comparison::Greater)),
                ("Went down", Some(Comparison::Less)),
                ("Changed", Some(Comparison::Changed)),
                ("Same", Some(Comparison::Same)),
                ("Is now", value.map(Comparison::Equals)),
            ] {
                if let (true, Some(comparison)) =
                    (ui.add_enabled(comparison.is_some(), Button::new(label)).clicked(), comparison)
                {
                    search.narrow(&ram, comparison);
                }
            }
            text_field(ui, &mut self.value, "Value", 70.0);
        });
        note(ui, format!("Places left: {}", search.results().len()));
        scrolling(ui, "results", room(ui, 300.0, 250.0) - 35.0, |ui| {
            for (address, value) in search.results().take(RESULTS_SHOWN) {
                ui.horizontal(|ui| {
                    ui.monospace(format!("${address:06X} = {value:<5}"));
                    if ui.button("Make a code").clicked() {
                        (self.code, self.searching) = (search.code(address, value), false);
                    }
                });
            }
        });
    }
}

/// Returns whether the entry stays.
fn listed(ui: &mut Ui, entry: &mut Entry) -> bool {
    ui.horizontal(|ui| {
        ui.with_layout(Layout::right_to_left(Align::Center), |ui| {
            let removed = ui.button("Remove").clicked();
            ui.with_layout(Layout::left_to_right(Align::Center), |ui| {
                ui.style_mut().wrap_mode = Some(egui::TextWrapMode::Truncate);
                let problem = parse_codes(&entry.code).err();
                let name = if entry.name.is_empty() { &entry.code } else { &entry.name };
                ui.add_enabled(problem.is_none(), egui::Checkbox::new(&mut entry.enabled, name));
                match problem {
                    Some(error) => ui.label(RichText::new(error.to_string()).small().color(theme::WARNING)),
                    None => ui.label(RichText::new(&entry.code).monospace().weak()),
                };
            });
            !removed
        })
        .inner
    })
    .inner
}
