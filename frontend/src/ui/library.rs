//! The library: a grid of games that is searched by typing and browsed with arrows.

use std::collections::HashMap;

use egui::text::{LayoutJob, TextWrapping};
use egui::{Align, Color32, FontId, Key, Layout, Margin, Modifiers, Rect, Sense, TextureHandle, Ui, vec2};

use super::theme;
use super::widgets::{PICTURE_SHAPE, note, text_field, thumbnail};
use crate::game::Location;
use crate::library::{self, Entry};
use crate::player::{Player, Purpose};

const NARROWEST_CARD: f32 = 165.0;
const CAPTION: f32 = 48.0;
const GAP: f32 = 14.0;
/// Decoding more in one pass would make scrolling stutter.
const THUMBNAILS_PER_PASS: u32 = 4;
const THUMBNAILS_KEPT: usize = 400;

#[derive(Default)]
pub struct State {
    search: String,
    /// Recent games first, then the rest by name.
    found: Vec<Entry>,
    selected: usize,
    thumbnails: HashMap<Location, Option<TextureHandle>>,
}

impl State {
    pub fn show(&mut self, player: &mut Player, ui: &mut Ui, on_top: bool, is_new: bool) {
        if is_new {
            player.services.writer.wait();
            (self.search, self.selected, self.thumbnails) = Default::default();
        }
        let frame =
            egui::Frame::new().fill(theme::BACKGROUND).inner_margin(Margin { left: 22, right: 8, top: 16, bottom: 0 });
        egui::CentralPanel::default().frame(frame).show(ui, |ui| {
            let columns = (ui.available_width() / (NARROWEST_CARD + GAP)).max(1.0) as usize;
            let has_keys = on_top && !egui::Popup::is_any_open(ui.ctx());
            let moved = has_keys && self.follow_keys(player, ui, columns);
            let searched = self.header(player, ui, has_keys);
            if player.library.update() | searched | is_new {
                self.find(player);
            }
            if player.settings.library.folders.is_empty() {
                note(ui, "Add the folder that holds your games, or drop it on this window.");
            } else if self.found.is_empty() {
                note(ui, "No game has those words in its name.");
            }
            ui.add_space(4.0);
            self.grid(player, ui, columns, moved || searched || is_new);
        });
    }

    fn follow_keys(&mut self, player: &mut Player, ui: &Ui, columns: usize) -> bool {
        let presses = |key| ui.input_mut(|input| input.count_and_consume_key(Modifiers::NONE, key)) as isize;
        let rows =
            presses(Key::ArrowDown) - presses(Key::ArrowUp) + 5 * (presses(Key::PageDown) - presses(Key::PageUp));
        let step = rows * columns as isize + presses(Key::ArrowRight) - presses(Key::ArrowLeft);
        self.selected = self.selected.saturating_add_signed(step).min(self.found.len().saturating_sub(1));
        if let Some(entry) = self.found.get(self.selected).filter(|_| presses(Key::Enter) > 0) {
            player.open(entry.location.clone());
        }
        step != 0
    }

    /// Returns whether the search has changed.
    fn header(&mut self, player: &mut Player, ui: &mut Ui, has_keys: bool) -> bool {
        ui.horizontal(|ui| {
            ui.heading("Library");
            let count = self.found.len();
            ui.weak(format!(
                "{count} game{}{}",
                if count == 1 { "" } else { "s" },
                if player.library.is_running() { "…" } else { "" }
            ));
            ui.with_layout(Layout::right_to_left(Align::Center), |ui| {
                ui.add_space(GAP);
                if ui.button("Open…").clicked() {
                    player.pick(Purpose::Game);
                }
                if ui.button("Add a folder…").clicked() {
                    player.pick(Purpose::Folder);
                }
                let search = text_field(ui, &mut self.search, "Search", (ui.available_width() - 30.0).min(240.0));
                if has_keys && !search.has_focus() {
                    search.request_focus();
                }
                if search.changed() {
                    self.selected = 0;
                }
                search.changed()
            })
            .inner
        })
        .inner
    }

    fn find(&mut self, player: &Player) {
        let recent = &player.recent.games;
        let others = player.library.entries.iter().filter(|entry| !recent.contains(&entry.location)).cloned();
        let all = recent.iter().cloned().map(Entry::new).chain(others).chain([Entry::new(Location::built_in())]);
        let words = self.search.to_lowercase();
        self.found = all.filter(|entry| entry.matches(&words)).collect();
    }

    fn grid(&mut self, player: &mut Player, ui: &mut Ui, columns: usize, show_selection: bool) {
        let width = (ui.available_width() / columns as f32 - GAP).floor();
        let cell = vec2(width + GAP, (width / PICTURE_SHAPE).round() + CAPTION + GAP);
        if self.thumbnails.len() > THUMBNAILS_KEPT {
            self.thumbnails.clear();
        }
        egui::ScrollArea::vertical().auto_shrink(false).show_viewport(ui, |ui, visible| {
            let origin = ui.max_rect().min + vec2(0.0, 4.0);
            ui.set_height(self.found.len().div_ceil(columns) as f32 * cell.y);
            let place = |index: usize| {
                Rect::from_min_size(
                    origin + cell * vec2((index % columns) as f32, (index / columns) as f32),
                    cell - vec2(GAP, GAP),
                )
            };
            if show_selection {
                ui.scroll_to_rect(place(self.selected).expand(4.0), None);
            }
            let mut allowance = THUMBNAILS_PER_PASS;
            let first = (visible.top() / cell.y) as usize * columns;
            for index in first..self.found.len().min((visible.bottom() / cell.y).ceil() as usize * columns) {
                self.fetch_thumbnail(player, ui, index, &mut allowance);
                if self.card(ui, index, place(index)).clicked() {
                    self.selected = index;
                    player.open(self.found[index].location.clone());
                }
            }
        });
    }

    fn fetch_thumbnail(&mut self, player: &Player, ui: &Ui, index: usize, allowance: &mut u32) {
        let location = &self.found[index].location;
        if self.thumbnails.contains_key(location) {
            return;
        }
        if *allowance == 0 {
            return ui.ctx().request_repaint();
        }
        let image = library::read_png(&library::thumbnail_path(&player.services.folders, location));
        *allowance -= u32::from(image.is_some());
        self.thumbnails
            .insert(location.clone(), image.map(|image| ui.ctx().load_texture("thumbnail", image, Default::default())));
    }

    fn card(&self, ui: &mut Ui, index: usize, rect: Rect) -> egui::Response {
        let Entry { name, location, .. } = &self.found[index];
        let response = ui.interact(rect, ui.make_persistent_id(location), Sense::CLICK);
        response.widget_info(|| egui::WidgetInfo::labeled(egui::Role::Button, true, name));
        let picture = rect.with_max_y(rect.bottom() - CAPTION);
        let hue = crc32fast::hash(name.as_bytes()) as f32 / u32::MAX as f32;
        let initial: String =
            name.chars().find(|c| c.is_alphanumeric()).into_iter().flat_map(char::to_uppercase).collect();
        let texture = self.thumbnails.get(location).and_then(Option::as_ref);
        thumbnail(ui, picture, texture, &initial, egui::ecolor::Hsva::new(0.52 + hue * 0.42, 0.72, 0.1, 1.0).into());
        let is_selected = index == self.selected;
        if is_selected || response.hovered() {
            ui.painter().rect_stroke(
                picture,
                8,
                (2.5, if is_selected { theme::ACCENT } else { theme::FAINT }),
                egui::StrokeKind::Inside,
            );
        }
        let mut caption =
            LayoutJob::simple(name.clone(), FontId::proportional(14.0), Color32::PLACEHOLDER, rect.width());
        caption.wrap = TextWrapping { max_rows: 2, ..caption.wrap };
        let colour = if is_selected { theme::ACCENT } else { theme::TEXT };
        ui.painter().galley(picture.left_bottom() + vec2(1.0, 6.0), ui.painter().layout_job(caption), colour);
        response.on_hover_text(if location.is_built_in() {
            "The built-in game".into()
        } else {
            location.path.to_string_lossy()
        })
    }
}
