//! The tiles, maps, sprites and palette.

use egui::{
    Color32, ColorImage, Rect, Response, ScrollArea, Sense, StrokeKind, TextureHandle, TextureOptions, Ui, Vec2, pos2,
    vec2,
};
use supercycle::ppu::PpuState;
use supercycle_debugger::graphics::{self, Depth, Image, Map, SHEET_COLUMNS, Sprite};

use super::{Tab, faint, theme};

pub const WHOLE: Rect = Rect::from_min_max(pos2(0.0, 0.0), pos2(1.0, 1.0));

const DEPTHS: [(Depth, &str); 4] = [
    (Depth::Planes(2), "2 bits"),
    (Depth::Planes(4), "4 bits"),
    (Depth::Planes(8), "8 bits"),
    (Depth::Mode7, "Mode 7"),
];

#[derive(Clone, Copy, PartialEq)]
struct Choices {
    depth: Depth,
    palette: usize,
    background: usize,
    /// `None` follows the register.
    mode: Option<u8>,
}

pub struct State {
    choices: Choices,
    /// The picture, and what it was made from.
    drawn: Option<(TextureHandle, Tab, Choices, PpuState)>,
    /// About what the pointer was last over.
    details: String,
}

impl Default for State {
    fn default() -> Self {
        let choices = Choices { depth: Depth::Planes(4), palette: 0, background: 0, mode: None };
        Self { choices, drawn: None, details: String::new() }
    }
}

fn flips([across, down]: [bool; 2]) -> &'static str {
    ["", ", flipped across", ", flipped down", ", flipped both ways"][usize::from(across) + 2 * usize::from(down)]
}

/// Outlines the cell of a grid that the pointer is over, and returns its column and row.
fn pointed_cell(ui: &Ui, grid: &Response, [columns, rows]: [usize; 2]) -> Option<[usize; 2]> {
    let size = grid.rect.size() / vec2(columns as f32, rows as f32);
    let cell = ((grid.hover_pos()? - grid.rect.min) / size).floor().min(vec2(columns as f32 - 1.0, rows as f32 - 1.0));
    ui.painter().rect_stroke(
        Rect::from_min_size(grid.rect.min + cell * size, size),
        0,
        (1.0, Color32::WHITE),
        StrokeKind::Outside,
    );
    Some([cell.x as usize, cell.y as usize])
}

impl State {
    pub(super) fn show(&mut self, tab: Tab, ppu: PpuState, ui: &mut Ui) {
        let details = match tab {
            Tab::Tiles => self.tiles(&ppu, ui),
            Tab::Maps => self.map(&ppu, ui),
            Tab::Sprites => self.sprites(&ppu, ui),
            _ => self.palette(&ppu, ui),
        };
        if std::mem::replace(&mut self.details, details.unwrap_or_default()) != self.details {
            ui.ctx().request_repaint();
        }
    }

    fn show_details(&self, ui: &mut Ui, otherwise: &str) {
        ui.add(egui::Label::new(faint(if self.details.is_empty() { otherwise } else { &self.details })).truncate());
    }

    /// Shows a picture as wide as there is room for, and draws it anew only if it may have changed.
    fn picture(&mut self, ui: &mut Ui, tab: Tab, ppu: &PpuState, draw: impl FnOnce() -> Image) -> Response {
        self.drawn.take_if(|drawn| (drawn.1, drawn.2, &drawn.3) != (tab, self.choices, ppu));
        let (texture, ..) = self.drawn.get_or_insert_with(|| {
            let image = draw();
            let image = ColorImage::from_rgba_premultiplied([image.width, image.height], image.pixels.as_flattened());
            let options = TextureOptions { minification: egui::TextureFilter::Linear, ..TextureOptions::NEAREST };
            (ui.ctx().load_texture("viewer", image, options), tab, self.choices, ppu.clone())
        });
        let scale = (ui.available_width() - 12.0) / texture.resolution_vec2().x;
        let scale = if scale >= 2.0 { scale.floor().min(4.0) } else { scale };
        let (rect, response) = ui.allocate_exact_size(texture.resolution_vec2() * scale, Sense::hover());
        ui.painter().rect_filled(rect, 0, theme::BACKGROUND);
        ui.painter().image(texture.id(), rect, WHOLE, Color32::WHITE);
        response
    }

    fn tiles(&mut self, ppu: &PpuState, ui: &mut Ui) -> Option<String> {
        let Choices { depth, palette, .. } = &mut self.choices;
        ui.horizontal(|ui| {
            DEPTHS.iter().for_each(|&(choice, name)| _ = ui.selectable_value(depth, choice, name));
            ui.label(faint("in palette"));
            ui.spacing_mut().slider_width = 130.0;
            ui.add(egui::Slider::new(palette, 0..=256 / depth.colours() - 1));
        });
        let (depth, palette) = (*depth, *palette);
        self.show_details(ui, "All of VRAM. Point at a tile for its address.");
        let shown = ScrollArea::vertical().id_salt("tiles").auto_shrink(false).show(ui, |ui| {
            let sheet = self.picture(ui, Tab::Tiles, ppu, || graphics::tile_sheet(ppu, depth, palette));
            let [column, row] = pointed_cell(ui, &sheet, [SHEET_COLUMNS, depth.tiles() / SHEET_COLUMNS])?;
            let number = row * SHEET_COLUMNS + column;
            Some(format!("Tile ${number:X}, at word ${:04X}", number * depth.words()))
        });
        shown.inner
    }

    fn map(&mut self, ppu: &PpuState, ui: &mut Ui) -> Option<String> {
        let (Choices { background, mode, .. }, now) = (&mut self.choices, ppu.registers().mode() as u8);
        ui.horizontal(|ui| {
            (0..4).for_each(|choice| _ = ui.selectable_value(background, choice, format!("BG{}", choice + 1)));
            ui.label(faint("in mode"));
            ui.selectable_value(mode, None, format!("{now}, as now"));
            (0..8).for_each(|choice| _ = ui.selectable_value(mode, Some(choice), choice.to_string()));
        });
        let Some(map) = Map::of(ppu, *background, mode.unwrap_or(now)) else {
            ui.label(faint("That mode has no such background."));
            return None;
        };
        let Map { cells: [columns, rows], address, tile_address, .. } = map;
        self.show_details(
            ui,
            &format!("{columns} by {rows} cells at word ${address:04X}, with tiles at ${tile_address:04X}"),
        );
        let shown = ScrollArea::vertical().id_salt("map").auto_shrink(false).show(ui, |ui| {
            let picture = self.picture(ui, Tab::Maps, ppu, || map.image(ppu));
            let pixels = vec2((columns * map.cell_size[0]) as f32, (rows * map.cell_size[1]) as f32);
            if let Some([x, y]) = map.scroll {
                let (area, painter) = (picture.rect, ui.painter_at(picture.rect));
                let corner = vec2(x as f32 % pixels.x, y as f32 % pixels.y);
                // The screen wraps round the map.
                for wrap in [Vec2::ZERO, Vec2::X, Vec2::Y, vec2(1.0, 1.0)] {
                    let scale = area.size() / pixels;
                    let screen =
                        Rect::from_min_size(area.min + (corner - wrap * pixels) * scale, vec2(256.0, 224.0) * scale);
                    painter.rect_stroke(screen, 0, (1.0, theme::ACCENT), StrokeKind::Inside);
                }
            }
            let [column, row] = pointed_cell(ui, &picture, map.cells)?;
            let cell = map.cell(ppu, column, row);
            let (priority, flips) = (u8::from(cell.priority), flips(cell.flips));
            Some(format!(
                "Cell {column},{row} at ${:04X}: tile ${:X}, palette {}, priority {priority}{flips}",
                cell.address, cell.tile, cell.palette
            ))
        });
        shown.inner
    }

    fn sprites(&mut self, ppu: &PpuState, ui: &mut Ui) -> Option<String> {
        self.show_details(ui, "All 128 sprites. Those off the screen are dimmed. Point at one for its entry.");
        let shown = ScrollArea::vertical().id_salt("sprites").auto_shrink(false).show(ui, |ui| {
            let sheet = self.picture(ui, Tab::Sprites, ppu, || graphics::sprite_sheet(ppu));
            let side = Vec2::splat(sheet.rect.width() / SHEET_COLUMNS as f32);
            for number in 0..128 {
                let corner = sheet.rect.min + vec2((number % SHEET_COLUMNS) as f32, (number / SHEET_COLUMNS) as f32) * side;
                let veil = Color32::from_black_alpha(if Sprite::of(ppu, number).is_on_screen() { 0 } else { 170 });
                ui.painter().rect(Rect::from_min_size(corner, side), 0, veil, (0.5, theme::RAISED), StrokeKind::Inside);
            }
            let [column, row] = pointed_cell(ui, &sheet, [SHEET_COLUMNS, 128 / SHEET_COLUMNS])?;
            let number = row * SHEET_COLUMNS + column;
            let sprite @ Sprite { x, y, size: [width, height], tile, palette, priority, .. } = Sprite::of(ppu, number);
            let flips = flips(sprite.flips);
            Some(format!("Sprite {number} at {x},{y}: {width} by {height}, tile ${tile:X}, palette {palette}, priority {priority}{flips}"))
        });
        shown.inner
    }

    fn palette(&mut self, ppu: &PpuState, ui: &mut Ui) -> Option<String> {
        self.show_details(ui, "The backgrounds' 128 colours, and then the sprites'.");
        let cell = (ui.available_size() / 16.0).floor().min(Vec2::splat(32.0)).max(Vec2::splat(2.0));
        let (area, grid) = ui.allocate_exact_size(cell * 16.0, Sense::hover());
        for index in 0..=255 {
            let [red, green, blue, _] = graphics::rgba(graphics::colour(ppu, index));
            let corner = area.min + vec2((index % 16).into(), (index / 16).into()) * cell;
            ui.painter().rect_filled(
                Rect::from_min_size(corner, cell).shrink(0.5),
                2,
                Color32::from_rgb(red, green, blue),
            );
        }
        let [column, row] = pointed_cell(ui, &grid, [16; 2])?;
        let index = (16 * row + column) as u8;
        let colour = graphics::colour(ppu, index);
        Some(format!(
            "Colour ${index:02X} is ${colour:04X}: red {}, green {}, blue {}",
            colour & 31,
            colour >> 5 & 31,
            colour >> 10
        ))
    }
}
