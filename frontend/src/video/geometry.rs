//! Where the picture goes in the window. That depends on the settings alone, so no change of video mode moves it.

use egui::{Rect, Vec2, vec2};

use crate::settings::{Aspect, Overscan, Picture};

/// The lines that cropping takes off the top of a 239-line picture.
const TOP_OVERSCAN: f32 = 8.0;

#[derive(Clone, Copy, Debug, PartialEq)]
pub struct View {
    pub settings: Picture,
    pub is_pal: bool,
    /// The part of the window that the game may fill, in pixels.
    pub area: Rect,
}

impl View {
    pub fn lines(&self) -> f32 {
        match self.settings.overscan {
            Overscan::Show => 239.0,
            Overscan::Auto if self.is_pal => 239.0,
            _ => 224.0,
        }
    }

    /// The picture's place, on whole pixels.
    pub fn target(&self) -> Rect {
        let width = match self.settings.aspect {
            Aspect::Pixels8To7 => 256.0 * 8.0 / 7.0,
            Aspect::Square => 256.0,
            Aspect::Screen4To3 => self.lines() * 4.0 / 3.0,
        };
        let size = vec2(width, self.lines());
        let fit = ((self.area.size() + Vec2::splat(0.49)) / size).min_elem();
        let scale = if self.settings.integer_scale && fit >= 1.0 { fit.floor() } else { fit };
        let size = (size * scale).round().min(self.area.size());
        Rect::from_min_size((self.area.center() - size / 2.0).floor(), size)
    }

    /// The console's pixel at a point in the window, which may lie outside the picture.
    pub fn pixel_at(&self, point: egui::Pos2, frame_height: usize) -> [f32; 2] {
        let target = self.target();
        let lines = if frame_height > 240 { frame_height / 2 } else { frame_height };
        let within = (point - target.min) / target.size();
        [within.x * 256.0, self.source(256, lines).top() + within.y * self.lines()]
    }

    /// The part of a frame that is shown, in its own pixels. It reaches past a frame that has fewer lines.
    pub fn source(&self, width: usize, height: usize) -> Rect {
        let rows_per_line = if height > 240 { 2.0 } else { 1.0 };
        let spare = height as f32 / rows_per_line - self.lines();
        let top = spare.clamp(-TOP_OVERSCAN, TOP_OVERSCAN);
        Rect::from_min_size(egui::pos2(0.0, top * rows_per_line), vec2(width as f32, self.lines() * rows_per_line))
    }
}
