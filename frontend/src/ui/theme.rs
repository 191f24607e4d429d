//! Colours and sizes.

use egui::{Color32, CornerRadius, FontId, Margin, Stroke, TextStyle, vec2};

pub const BACKGROUND: Color32 = Color32::from_rgb(0x12, 0x11, 0x1B);
pub const SURFACE: Color32 = Color32::from_rgb(0x1D, 0x1B, 0x2B);
pub const RAISED: Color32 = Color32::from_rgb(0x2C, 0x29, 0x40);
pub const ACCENT: Color32 = Color32::from_rgb(0x5C, 0xD6, 0xF5);
pub const TEXT: Color32 = Color32::from_rgb(0xEC, 0xEA, 0xF6);
pub const FAINT: Color32 = Color32::from_rgb(0xA4, 0xA0, 0xBD);
pub const WARNING: Color32 = Color32::from_rgb(0xFF, 0xC2, 0x5C);

pub fn apply(context: &egui::Context) {
    context.set_theme(egui::Theme::Dark);
    context.global_style_mut(|style| {
        for (text, size) in
            [(TextStyle::Body, 15.0), (TextStyle::Button, 15.0), (TextStyle::Small, 12.5), (TextStyle::Heading, 22.0)]
        {
            style.text_styles.insert(text, FontId::proportional(size));
        }
        style.interaction.selectable_labels = false;
        style.spacing.item_spacing = vec2(8.0, 8.0);
        style.spacing.button_padding = vec2(11.0, 5.0);
        style.spacing.interact_size.y = 27.0;
        style.spacing.slider_width = 190.0;
        style.spacing.icon_width = 18.0;
        style.spacing.icon_spacing = 8.0;
        style.spacing.menu_margin = Margin::same(8);

        let visuals = &mut style.visuals;
        (visuals.panel_fill, visuals.window_fill, visuals.extreme_bg_color) = (SURFACE, SURFACE, BACKGROUND);
        (visuals.weak_text_color, visuals.warn_fg_color) = (Some(FAINT), WARNING);
        visuals.window_stroke = Stroke::new(1.0, RAISED);
        visuals.selection.bg_fill = Color32::from_rgb(0x6B, 0x3F, 0xC4);
        visuals.selection.stroke = Stroke::new(1.0, Color32::WHITE);
        visuals.slider_trailing_fill = true;
        // A blinking cursor would keep a paused player drawing.
        visuals.text_cursor.blink = false;
        let lit = Color32::from_rgb(0x40, 0x3B, 0x60);
        let widgets = &mut visuals.widgets;
        for (widget, fill, outline) in [
            (&mut widgets.noninteractive, SURFACE, Stroke::new(1.0, RAISED)),
            (&mut widgets.inactive, RAISED, Stroke::new(1.0, RAISED)),
            (&mut widgets.hovered, lit, Stroke::new(1.0, lit)),
            (&mut widgets.open, lit, Stroke::new(1.0, lit)),
            (&mut widgets.active, lit, Stroke::new(1.0, ACCENT)),
        ] {
            (widget.bg_fill, widget.weak_bg_fill, widget.bg_stroke, widget.expansion) = (fill, fill, outline, 0.0);
            (widget.corner_radius, widget.fg_stroke.color) = (CornerRadius::same(6), TEXT);
        }
    });
}
