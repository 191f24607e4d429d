//! The state slots.

use std::time::SystemTime;

use egui::{Button, Context, TextureHandle, Ui, vec2};
use supercycle_formats::limits;
use supercycle_formats::state_file::StateFile;

use super::theme;
use super::widgets::{PICTURE_SHAPE, dialog, note, offer_focus, room, scrolling, thumbnail};
use crate::disk;
use crate::input::Action;
use crate::player::Player;
use crate::session::{SLOTS, Slot};

const COLUMNS: usize = 3;

enum Contents {
    Empty,
    Unreadable,
    State { picture: Option<TextureHandle>, saved_at: u64 },
}

#[derive(Default)]
pub struct State {
    slots: Vec<Contents>,
}

impl State {
    pub fn show(&mut self, player: &mut Player, context: &Context, is_new: bool) {
        if is_new {
            self.read(player, context);
        }
        dialog(player, context, "Save and load", 520.0, |player, ui| {
            let mut chosen = None;
            scrolling(ui, "slots", room(ui, 546.0, 150.0), |ui| {
                for (row, slots) in self.slots.chunks(COLUMNS).enumerate() {
                    ui.columns(COLUMNS, |columns| {
                        for (column, (ui, contents)) in columns.iter_mut().zip(slots).enumerate() {
                            let number = (row * COLUMNS + column + 1) as u8;
                            if let Some(action) = slot(ui, number, contents, number == player.slot) {
                                (chosen, player.slot) = (Some(action), number);
                            }
                        }
                    });
                }
            });
            ui.horizontal(|ui| {
                for (label, action) in [("Undo save", Action::UndoSave), ("Undo load", Action::UndoLoad)] {
                    if ui.button(label).clicked() {
                        chosen = Some(action);
                    }
                }
                note(ui, "Loading a state keeps your in-game save.");
            });
            let Some(action) = chosen else { return };
            player.perform(action);
            self.read(player, context);
            if matches!(action, Action::LoadState | Action::UndoLoad) {
                player.return_to_game();
            }
        });
    }

    fn read(&mut self, player: &Player, context: &Context) {
        player.services.writer.wait();
        let Some(folder) = player.ask(|session| session.folder.clone()) else { return };
        let read = |number| match disk::read_if_there(&Slot::Numbered(number).path(&folder), limits::STATE)
            .map(|file| file.map(|bytes| StateFile::decode(&bytes)))
        {
            Ok(None) => Contents::Empty,
            Ok(Some(Ok(StateFile { picture, saved_at, .. }))) => {
                let image = (picture.width > 0)
                    .then(|| egui::ColorImage::from_rgb([picture.width, picture.height], &picture.to_rgb()));
                Contents::State {
                    picture: image.map(|image| context.load_texture("slot", image, Default::default())),
                    saved_at,
                }
            }
            _ => Contents::Unreadable,
        };
        self.slots = (1..=SLOTS).map(read).collect();
    }
}

fn slot(ui: &mut Ui, number: u8, contents: &Contents, is_current: bool) -> Option<Action> {
    ui.spacing_mut().item_spacing = vec2(4.0, 4.0);
    let width = ui.available_width();
    let (rect, _) = ui.allocate_exact_size(vec2(width, width / PICTURE_SHAPE), egui::Sense::hover());
    let (texture, otherwise, caption) = match contents {
        Contents::Empty => (None, "Empty", format!("Slot {number}")),
        Contents::Unreadable => (None, "Cannot be read", format!("Slot {number}")),
        Contents::State { picture, saved_at } => (picture.as_ref(), "", format!("Slot {number}, {}", age(*saved_at))),
    };
    thumbnail(ui, rect, texture, otherwise, theme::BACKGROUND);
    let caption = ui.painter().layout_no_wrap(
        caption,
        egui::FontId::proportional(12.5),
        if is_current { theme::ACCENT } else { theme::TEXT },
    );
    let corner = rect.left_bottom() + vec2(8.0, -caption.size().y - 6.0);
    ui.painter().rect_filled(
        egui::Rect::from_min_size(corner, caption.size()).expand2(vec2(4.0, 2.0)),
        4,
        egui::Color32::from_black_alpha(200),
    );
    ui.painter().galley(corner, caption, theme::TEXT);
    let chosen = ui.horizontal(|ui| {
        let button = |text: &str| Button::new(format!("{text} {number}")).min_size(vec2(width / 2.0 - 2.0, 0.0));
        let save = ui.add(button("Save"));
        let load = ui.add_enabled(!matches!(contents, Contents::Empty), button("Load"));
        let save = if is_current { offer_focus(save) } else { save };
        save.clicked().then_some(Action::SaveState).or(load.clicked().then_some(Action::LoadState))
    });
    ui.add_space(8.0);
    chosen.inner
}

fn age(saved_at: u64) -> String {
    match SystemTime::UNIX_EPOCH.elapsed().map_or(0, |now| now.as_secs()).saturating_sub(saved_at) / 60 {
        0 => "just now".into(),
        minutes @ ..120 => format!("{minutes} min ago"),
        minutes @ ..2880 => format!("{} hours ago", minutes / 60),
        minutes => format!("{} days ago", minutes / 1440),
    }
}
