//! Pieces that the screens share. All of them work with arrows, Enter and Escape, and so with a pad.

use egui::{Align, Color32, Context, FocusDirection, Id, Key, Layout, Margin, Rect, Response, RichText, Ui, pos2};

use super::theme;
use crate::player::Player;
use crate::settings::{Choice, Within};

/// Wide over tall, for 256 by 224 pixels of 8:7.
pub const PICTURE_SHAPE: f32 = 64.0 / 49.0;

const LABEL_WIDTH: f32 = 140.0;

fn focus_id() -> Id {
    Id::unique("focus wanted")
}

/// Has the next widget that offers take the focus.
pub fn want_focus(context: &Context) {
    context.data_mut(|data| data.insert_temp(focus_id(), true));
}

pub fn offer_focus(response: Response) -> Response {
    let shown = response.enabled() && response.sense.is_focusable();
    if shown && response.ctx.data_mut(|data| data.remove_temp(focus_id())) == Some(true) {
        response.request_focus();
    }
    response
}

pub fn modal(context: &Context, name: &str, width: f32, contents: impl FnOnce(&mut Ui)) {
    let frame = egui::Frame::window(&context.global_style()).inner_margin(Margin::same(18)).corner_radius(12);
    egui::Modal::new(Id::unique(name)).frame(frame).backdrop_color(Color32::from_black_alpha(150)).show(
        context,
        |ui| {
            ui.set_width(width.min(context.content_rect().width() - 56.0));
            contents(ui);
        },
    );
}

/// A modal with a title and a button to close it.
pub fn dialog(
    player: &mut Player,
    context: &Context,
    title: &str,
    width: f32,
    contents: impl FnOnce(&mut Player, &mut Ui),
) {
    modal(context, title, width, |ui| {
        let close = ui.horizontal(|ui| {
            ui.heading(title);
            ui.with_layout(Layout::right_to_left(Align::Center), |ui| ui.button("Close")).inner
        });
        ui.add_space(4.0);
        contents(player, ui);
        if offer_focus(close.inner).clicked() {
            player.back();
        }
    });
}

/// The height of a dialog's list: `most`, or less where the window cannot hold that and `reserved` more.
pub fn room(ui: &Ui, most: f32, reserved: f32) -> f32 {
    most.min(ui.ctx().content_rect().height() - reserved)
}

/// An area of fixed height that scrolls to follow the focus.
pub fn scrolling(ui: &mut Ui, name: &str, height: f32, contents: impl FnOnce(&mut Ui)) {
    egui::ScrollArea::vertical().id_salt(name).min_scrolled_height(height).max_height(height).auto_shrink(false).show(
        ui,
        |ui| {
            contents(ui);
            let focused = ui.memory(|memory| memory.focused());
            let has_moved =
                ui.data_mut(|data| std::mem::replace(data.get_temp_mut_or(Id::unique(name), None), focused) != focused);
            if let Some(widget) = focused.filter(|_| has_moved).and_then(|id| ui.ctx().read_response(id)) {
                ui.scroll_to_rect(widget.rect.expand(40.0).intersect(ui.min_rect()), None);
            }
        },
    );
}

/// A label with its controls beside it.
pub fn row<T>(ui: &mut Ui, label: &str, contents: impl FnOnce(&mut Ui, Id) -> T) -> T {
    ui.horizontal(|ui| {
        let label = ui.label(RichText::new(label).color(theme::FAINT));
        ui.add_space((LABEL_WIDTH - label.rect.width()).max(0.0));
        contents(ui, label.id)
    })
    .inner
}

pub fn toggle(ui: &mut Ui, selected: bool, text: &str) -> Response {
    let response = ui.add(egui::Button::new(text).selected(selected));
    if response.has_focus() {
        ui.painter().rect_stroke(response.rect, 6, (1.0, theme::ACCENT), egui::StrokeKind::Inside);
    }
    response
}

pub fn segments<T: Choice>(ui: &mut Ui, value: &mut T) {
    ui.spacing_mut().item_spacing.x = 4.0;
    for &(choice, _, label) in T::ALL {
        if toggle(ui, *value == choice, label).clicked() {
            *value = choice;
        }
    }
}

pub fn choice<T: Choice>(ui: &mut Ui, label: &str, value: &mut T) {
    row(ui, label, |ui, _| segments(ui, value));
}

pub fn slider<const LEAST: u32, const MOST: u32>(
    ui: &mut Ui,
    label: &str,
    value: &mut Within<LEAST, MOST>,
    unit: &str,
) {
    row(ui, label, |ui, label| {
        ui.add(egui::Slider::new(&mut value.0, LEAST..=MOST).show_value(false)).labelled_by(label);
        ui.label(format!("{}{unit}", value.0));
    });
}

pub fn text_field(ui: &mut Ui, text: &mut String, hint: &str, width: f32) -> Response {
    let response =
        ui.add(egui::TextEdit::singleline(text).hint_text(hint).desired_width(width).margin(Margin::symmetric(8, 5)));
    ui.ctx().accesskit_node_builder(response.id, |node| node.set_label(hint));
    // A field keeps the arrows to itself, which would leave a pad no way out.
    for (key, direction) in [(Key::ArrowUp, FocusDirection::Up), (Key::ArrowDown, FocusDirection::Down)] {
        if response.has_focus() && !response.gained_focus() && ui.input(|input| input.key_pressed(key)) {
            ui.memory_mut(|memory| memory.move_focus(direction));
        }
    }
    response
}

pub fn note(ui: &mut Ui, text: impl Into<String>) {
    ui.add(egui::Label::new(RichText::new(text).small().color(theme::FAINT)).wrap());
}

/// A game's picture with rounded corners, or a plain tile with `otherwise` on it.
pub fn thumbnail(ui: &Ui, rect: Rect, texture: Option<&egui::TextureHandle>, otherwise: &str, fill: Color32) {
    match texture {
        Some(texture) => {
            let shape = egui::epaint::RectShape::filled(rect, 8, Color32::WHITE);
            ui.painter().add(shape.with_texture(texture.id(), Rect::from_min_max(pos2(0.0, 0.0), pos2(1.0, 1.0))));
        }
        None => {
            ui.painter().rect_filled(rect, 8, fill);
            let font = egui::FontId::proportional(if otherwise.chars().count() > 2 { 15.0 } else { 40.0 });
            ui.painter().text(
                rect.center(),
                egui::Align2::CENTER_CENTER,
                otherwise,
                font,
                Color32::from_white_alpha(150),
            );
        }
    }
}
