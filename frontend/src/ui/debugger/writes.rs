//! Writes to the console's registers, each plotted where the beam was.

use egui::{Color32, ColorImage, Mesh, Rect, RichText, Sense, TextureHandle, TextureOptions, Ui, Vec2, vec2};
use supercycle::{Position, Region};
use supercycle_debugger::{Processor, RegisterWrite, WriteGroup, register_name};
use supercycle_formats::Picture;

use super::video::WHOLE;
use super::{Look, Request, theme};

const DOTS: f32 = 341.0;
/// The dot and line of the picture's first pixel.
const PICTURE_CORNER: Vec2 = vec2(22.0, 1.0);
const LEGEND_WIDTH: f32 = 88.0;
const MOST_LISTED: usize = 12;

/// In the order of [`WriteGroup::ALL`].
const COLOURS: [Color32; 9] = [
    Color32::from_rgb(0x5C, 0xD6, 0xF5),
    Color32::from_rgb(0xFF, 0x9F, 0x43),
    Color32::from_rgb(0xFF, 0x6B, 0xD6),
    Color32::from_rgb(0x6B, 0xF5, 0x8C),
    Color32::from_rgb(0xFF, 0xE8, 0x5C),
    Color32::from_rgb(0xFF, 0xFF, 0xFF),
    Color32::from_rgb(0xB0, 0x8C, 0xFF),
    Color32::from_rgb(0xFF, 0x5C, 0x5C),
    Color32::from_rgb(0x6B, 0x9B, 0xFF),
];

#[derive(Default)]
pub struct State {
    hidden: [bool; 9],
    picture: Option<(Picture, TextureHandle)>,
}

impl State {
    fn texture(&mut self, look: &Look<'_>, ui: &Ui) -> &(Picture, TextureHandle) {
        let mut picture = Picture::default();
        picture.copy_from(look.debugger.console().frame());
        self.picture.take_if(|(shown, _)| *shown != picture);
        self.picture.get_or_insert_with(|| {
            let image = ColorImage::from_rgb([picture.width, picture.height], &picture.to_rgb());
            (picture, ui.ctx().load_texture("frame", image, TextureOptions::LINEAR))
        })
    }

    pub(super) fn show(&mut self, look: &mut Look<'_>, ui: &mut Ui) {
        let console = look.debugger.console();
        let size = vec2(DOTS, if console.region() == Region::Pal { 312.0 } else { 262.0 });
        let scale = ((ui.available_size() - vec2(LEGEND_WIDTH, 0.0)) / size).min_elem().max(0.1);
        ui.horizontal_top(|ui| {
            let (area, response) = ui.allocate_exact_size(size * scale, Sense::click());
            let painter = ui.painter_at(area.expand(2.0));
            let (picture, texture) = self.texture(look, ui);
            let lines = if picture.height > 240 { picture.height / 2 } else { picture.height };
            painter.rect_filled(area, 0, theme::BACKGROUND);
            let shown = Rect::from_min_size(area.min + PICTURE_CORNER * scale, vec2(256.0, lines as f32) * scale);
            painter.image(texture.id(), shown, WHOLE, Color32::from_gray(130));

            // A frame begins with vblank. Ahead of the beam, the writes are those of the frame before.
            let order = |at: Position| (usize::from(at.line) <= lines, at);
            let (beam, [so_far, earlier]) = (console.position(), look.debugger.register_writes());
            let earlier = earlier.iter().filter(|write| order(write.position) > order(beam));
            let writes: Vec<_> = earlier.chain(so_far).filter(|write| !self.hidden[write.group() as usize]).collect();
            let point = |at: Position| area.min + vec2(f32::from(at.clock) / 4.0, f32::from(at.line) + 0.5) * scale;
            let mut marks = Mesh::default();
            for write in &writes {
                let mark = Rect::from_center_size(point(write.position), Vec2::splat(2.0 * scale.max(1.0)));
                marks.add_colored_rect(mark, COLOURS[write.group() as usize]);
            }
            painter.add(marks);
            painter.hline(area.x_range(), point(beam).y, (1.0, theme::WARNING.gamma_multiply(0.5)));
            painter.circle_stroke(point(beam), 4.0, (1.5, theme::WARNING));

            let distance =
                |write: &RegisterWrite| response.hover_pos().map_or(f32::MAX, |at| at.distance(point(write.position)));
            let mut near: Vec<_> = writes.into_iter().filter(|write| distance(write) < 4.0).collect();
            near.sort_by(|first, second| distance(first).total_cmp(&distance(second)));
            near.truncate(MOST_LISTED);
            if let Some(nearest) = near.first() {
                if response.clicked() {
                    look.requests.push(if look.focus == Processor::Cpu {
                        Request::ShowCode(nearest.from)
                    } else {
                        Request::Focus(Processor::Cpu)
                    });
                }
                near.sort_by_key(|write| write.position);
                let rows: Vec<_> = near.iter().map(|write| describe(look, write)).collect();
                response.on_hover_ui_at_pointer(|ui| {
                    _ = ui.add(egui::Label::new(RichText::new(rows.join("\n")).font(super::MONO)).extend())
                });
            }
            ui.vertical(|ui| {
                for ((group, colour), hidden) in WriteGroup::ALL.into_iter().zip(COLOURS).zip(&mut self.hidden) {
                    *hidden ^= ui.checkbox(&mut !*hidden, RichText::new(group.name()).color(colour)).clicked();
                }
            });
        });
    }
}

fn describe(look: &Look<'_>, write: &RegisterWrite) -> String {
    let RegisterWrite { position: position @ Position { line, .. }, register, value, .. } = *write;
    let by = if write.by_dma { "DMA".into() } else { look.place(Processor::Cpu, write.from) };
    let name = register_name(register).unwrap_or_default();
    format!("line {line:>3} dot {:>3}  {register:04X} {name:<8} = {value:02X}  {by}", position.dot())
}
