//! The trace log, and the symbols.

use std::sync::Arc;

use egui::{RichText, ScrollArea, TextStyle, Ui};
use supercycle_debugger::{Processor, Program, Space};

use super::{Look, Request, faint, field, link, theme};

pub(super) fn trace(look: &mut Look<'_>, ui: &mut Ui) {
    let trace = look.debugger.trace();
    ui.horizontal(|ui| {
        let mut traced = trace.processors;
        for processor in look.debugger.processors() {
            ui.checkbox(&mut traced[processor as usize], format!("Log the {}", processor.name()));
        }
        look.requests.extend((traced != trace.processors).then_some(Request::Trace(traced)));
        look.requests.extend(ui.button("Clear").clicked().then_some(Request::ClearTrace));
        let save = ui.add_enabled(!trace.entries().is_empty(), egui::Button::new("Save the log"));
        look.requests.extend(save.clicked().then_some(Request::SaveTrace));
    });
    ui.label(faint(format!("{} instructions", trace.entries().len())));
    ui.spacing_mut().item_spacing.y = 1.0;
    let (height, area) = (ui.text_style_height(&TextStyle::Monospace), ScrollArea::both().id_salt("trace"));
    area.auto_shrink(false).stick_to_bottom(true).show_rows(ui, height, trace.entries().len(), |ui, rows| {
        for entry in trace.entries().range(rows) {
            let colour = if entry.moment.processor == look.focus { theme::TEXT } else { theme::FAINT };
            ui.add(egui::Label::new(RichText::new(entry.to_string()).monospace().color(colour)).extend());
        }
    });
}

#[derive(Default)]
pub struct Symbols {
    filter: String,
    /// The labels that match, and what they were chosen by and from.
    matches: Vec<usize>,
    matched: (String, Arc<Program>),
}

impl Symbols {
    pub(super) fn show(&mut self, look: &mut Look<'_>, ui: &mut Ui) {
        ui.horizontal(|ui| {
            look.requests.extend(ui.button("Load symbols…").clicked().then_some(Request::PickSymbols));
            field(ui, &mut self.filter, "Find a symbol", ui.available_width());
        });
        let (program, wanted) = (look.debugger.program(), self.filter.trim().to_lowercase());
        let labels = program.labels();
        if self.matched.0 != wanted || !Arc::ptr_eq(&self.matched.1, program) {
            self.matches =
                (0..labels.len()).filter(|&index| labels[index].name.to_lowercase().contains(&wanted)).collect();
            self.matched = (wanted, program.clone());
        }
        if labels.is_empty() {
            ui.label(faint(
                "There are none. A .dbg, .sym or .labels file beside the ROM is read when the debugger opens.",
            ));
        }
        ui.spacing_mut().item_spacing.y = 1.0;
        let (height, area) = (ui.text_style_height(&TextStyle::Monospace), ScrollArea::vertical().id_salt("symbols"));
        area.auto_shrink(false).show_rows(ui, height, self.matches.len(), |ui, rows| {
            let bus = Space::Bus(if look.focus == Processor::Sa1 { look.focus } else { Processor::Cpu });
            for label in self.matches[rows].iter().map(|&index| &labels[index]) {
                let bytes = (0..label.size.unwrap_or(1).min(8)).filter(|_| label.is_variable);
                let bytes = bytes.filter_map(|index| look.debugger.peek(bus, label.address + index));
                let value: String = bytes.map(|byte| format!(" {byte:02X}")).collect();
                if link(ui, format!("{:06X} {:<28}{value}", label.address, label.name)).clicked() {
                    let address = label.address;
                    look.requests.push(if label.is_variable {
                        Request::ShowMemory(bus, address)
                    } else {
                        Request::ShowCode(address)
                    });
                }
            }
        });
    }
}
