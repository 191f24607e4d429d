//! Any memory, in hexadecimal.

use egui::{Align2, Rect, Sense, Ui, vec2};
use supercycle_debugger::{Processor, Space};

use super::{Look, MONO, ROW_HEIGHT, Request, faint, field, theme, wheel_rows};

/// In letters: an address, and a byte in both its forms.
const ADDRESS_WIDTH: f32 = 7.0;
const BYTE_WIDTH: f32 = 3.7;

pub struct State {
    space: Space,
    top: u32,
    selected: u32,
    wheel: f32,
    address: String,
    bytes: String,
}

impl Default for State {
    fn default() -> Self {
        Self { space: Space::WorkRam, top: 0, selected: 0, wheel: 0.0, address: String::new(), bytes: String::new() }
    }
}

/// Says whether the choice was changed.
pub(super) fn choose_space(look: &Look<'_>, ui: &mut Ui, name: &str, space: &mut Space) -> bool {
    let before = *space;
    egui::ComboBox::from_id_salt(name).selected_text(space.name()).width(115.0).height(500.0).show_ui(ui, |ui| {
        super::compact(ui);
        for choice in Space::ALL.into_iter().filter(|&choice| look.debugger.size(choice) > 0) {
            ui.selectable_value(space, choice, choice.name());
        }
    });
    *space != before
}

/// Pairs of digits, with or without spaces and dollar signs.
fn parse_bytes(text: &str) -> Option<Vec<u8>> {
    let words = text.split([' ', ',', '$']).filter(|word| !word.is_empty());
    let words: Vec<&[u8]> = words.map(str::as_bytes).collect();
    let is_whole =
        |word: &&[u8]| (word.len() == 1 || word.len().is_multiple_of(2)) && word.iter().all(u8::is_ascii_hexdigit);
    let byte = |pair| u8::from_str_radix(str::from_utf8(pair).ok()?, 16).ok();
    words.iter().all(is_whole).then(|| words.iter().flat_map(|word| word.chunks(2)).map(byte).collect())?
}

impl State {
    pub fn go_to(&mut self, space: Space, address: u32) {
        (self.space, self.top, self.selected) = (space, address, address);
    }

    pub(super) fn show(&mut self, look: &mut Look<'_>, ui: &mut Ui) {
        if look.debugger.size(self.space) == 0 {
            self.go_to(Space::WorkRam, 0);
        }
        let processor = match self.space {
            Space::Bus(processor) => processor,
            Space::SoundRam => Processor::Spc700,
            _ => Processor::Cpu,
        };
        ui.horizontal(|ui| {
            if choose_space(look, ui, "shown space", &mut self.space) {
                self.go_to(self.space, 0);
            }
            if field(ui, &mut self.address, "Go to memory", 110.0)
                && let Some(address) = look.number(&self.address, processor)
            {
                let in_work_ram = supercycle::work_ram_offset(address).filter(|_| self.space == Space::WorkRam);
                self.go_to(self.space, in_work_ram.map_or(address, |offset| offset as u32));
            }
            if field(ui, &mut self.bytes, "New bytes, as 01 FF", ui.available_width()) {
                look.requests.push(match parse_bytes(&std::mem::take(&mut self.bytes)) {
                    Some(bytes) => Request::Write(self.space, self.selected, bytes),
                    None => Request::Complain("Write the bytes as pairs of hexadecimal digits".into()),
                });
            }
        });
        self.selected = self.selected.min(look.debugger.size(self.space) - 1);
        let on_bus = match self.space {
            Space::Bus(_) | Space::SoundRam => Some(self.selected),
            Space::WorkRam => Some(0x7E_0000 + self.selected),
            _ => None,
        };
        let name = on_bus.and_then(|address| look.debugger.name(processor, address)).unwrap_or_default();
        ui.label(faint(format!("Selected: ${:X} {name}", self.selected)));
        self.grid(look, ui);
    }

    fn grid(&mut self, look: &Look<'_>, ui: &mut Ui) {
        let (area, response) = ui.allocate_exact_size(ui.available_size(), Sense::click());
        let painter = ui.painter_at(area);
        let letter = painter.layout_no_wrap("0".into(), MONO, theme::TEXT).size().x;
        let columns: u32 = if area.width() >= (ADDRESS_WIDTH + 16.0 * BYTE_WIDTH + 1.0) * letter { 16 } else { 8 };
        let (rows, size) = ((area.height() / ROW_HEIGHT) as u32, look.debugger.size(self.space));
        let last_top = size.div_ceil(columns).saturating_sub(rows);
        self.top =
            (self.top / columns).saturating_add_signed(wheel_rows(&response, &mut self.wheel)).min(last_top) * columns;
        let pitch = (BYTE_WIDTH - 1.0) * letter;
        for (row, start) in (self.top..size).step_by(columns as usize).take(rows as usize).enumerate() {
            let at = |x: f32| area.min + vec2(x, (row as f32 + 0.5) * ROW_HEIGHT);
            painter.text(at(0.0), Align2::LEFT_CENTER, format!("{start:06X}"), MONO, theme::ACCENT);
            let mut text = String::new();
            for address in start..(start + columns).min(size) {
                let centre = at(ADDRESS_WIDTH * letter + ((address - start) as f32 + 0.5) * pitch);
                let (cell, byte) =
                    (Rect::from_center_size(centre, vec2(pitch, ROW_HEIGHT)), look.debugger.peek(self.space, address));
                if response.clicked() && response.interact_pointer_pos().is_some_and(|point| cell.contains(point)) {
                    self.selected = address;
                    ui.ctx().request_repaint();
                }
                if address == self.selected {
                    painter.rect_filled(cell, 3, ui.visuals().selection.bg_fill);
                }
                let colour = if byte.unwrap_or(0) == 0 { theme::FAINT.gamma_multiply(0.7) } else { theme::TEXT };
                painter.text(
                    centre,
                    Align2::CENTER_CENTER,
                    byte.map_or("--".into(), |byte| format!("{byte:02X}")),
                    MONO,
                    colour,
                );
                text.push(byte.filter(u8::is_ascii_graphic).map_or('.', char::from));
            }
            painter.text(
                at((ADDRESS_WIDTH + 1.0) * letter + columns as f32 * pitch),
                Align2::LEFT_CENTER,
                text,
                MONO,
                theme::FAINT,
            );
        }
    }
}
