//! The list of breakpoints, and the form for a new one.

use egui::{RichText, Ui};
use supercycle_debugger::{Breakpoint, Processor, Space, Triggers};

use super::{Look, RED, Request, faint, field, memory, theme};

pub struct State {
    /// `None` is the bus of the processor in focus.
    space: Option<Space>,
    on: Triggers,
    address: String,
    length: String,
    condition: String,
}

impl Default for State {
    fn default() -> Self {
        let (address, length, condition) = Default::default();
        Self { space: None, on: Triggers { execute: true, ..Triggers::default() }, address, length, condition }
    }
}

pub fn free_id(list: &[Breakpoint]) -> u32 {
    list.iter().map(|breakpoint| breakpoint.id + 1).max().unwrap_or(1)
}

fn describe(look: &Look<'_>, breakpoint: &Breakpoint) -> String {
    let Breakpoint { processor, space, start, length, on, .. } = *breakpoint;
    let triggers = [(on.execute, "run"), (on.read, "read"), (on.write, "write")];
    let triggers: Vec<_> = triggers.iter().filter(|trigger| trigger.0).map(|trigger| trigger.1).collect();
    let place = if space == Space::Bus(processor) {
        look.place(processor, start)
    } else {
        format!("{} {start:X}", space.name())
    };
    let length = if length > 1 { format!(", {length} bytes") } else { String::new() };
    let condition =
        breakpoint.condition.as_ref().map_or(String::new(), |condition| format!(" if {}", condition.text()));
    format!("{} {} {}{length}{condition}", processor.name(), triggers.join("/"), place.trim_end())
}

impl State {
    pub(super) fn show(&mut self, look: &mut Look<'_>, ui: &mut Ui) {
        let mut space = self.space.filter(|&space| look.debugger.size(space) > 0).unwrap_or(Space::Bus(look.focus));
        let mut is_entered = false;
        ui.horizontal(|ui| {
            if memory::choose_space(look, ui, "watched space", &mut space) {
                self.space = Some(space);
            }
            is_entered |= field(ui, &mut self.length, "Bytes", 50.0);
            is_entered |= field(ui, &mut self.address, "Address, as $8000 or a symbol", ui.available_width());
        });
        ui.horizontal(|ui| {
            ui.checkbox(&mut self.on.execute, "Run");
            ui.checkbox(&mut self.on.read, "Read");
            ui.checkbox(&mut self.on.write, "Write");
            is_entered |=
                field(ui, &mut self.condition, "Condition, as a == 3 && [$10] > 0", ui.available_width() - 52.0);
            is_entered |= ui.button("Add").clicked();
        });
        let list = look.debugger.breakpoints();
        if is_entered && let Some(new) = self.filled_in(look, space) {
            look.requests.push(Request::Breakpoints([list, &[new]].concat()));
        }
        ui.separator();
        if list.is_empty() {
            ui.label(faint("There are no breakpoints. A click on an instruction sets one."));
        }
        let hit = look.debugger.stop().and_then(|stop| stop.reason.breakpoint());
        egui::ScrollArea::vertical().auto_shrink(false).show_rows(ui, 20.0, list.len(), |ui, rows| {
            for (index, breakpoint) in rows.clone().zip(&list[rows]) {
                ui.horizontal(|ui| {
                    let colour = if hit == Some(breakpoint.id) { RED } else { theme::TEXT };
                    let (mut enabled, text) = (breakpoint.enabled, RichText::new(describe(look, breakpoint)));
                    let is_removed = ui.button("Remove").clicked();
                    if ui.checkbox(&mut enabled, text.monospace().color(colour)).changed() || is_removed {
                        let mut list = list.to_vec();
                        list[index].enabled = enabled;
                        list.retain(|one| !is_removed || one.id != breakpoint.id);
                        look.requests.push(Request::Breakpoints(list));
                    }
                });
            }
        });
    }

    fn filled_in(&self, look: &mut Look<'_>, space: Space) -> Option<Breakpoint> {
        let processor = match space {
            Space::Bus(processor) => processor,
            Space::SoundRam => Processor::Spc700,
            Space::CartridgeRam | Space::Rom => look.focus,
            _ => Processor::Cpu,
        };
        let start = look.number(&self.address, processor)?;
        let length = if self.length.trim().is_empty() { 1 } else { look.number(&self.length, processor)? };
        let condition = Some(self.condition.trim()).filter(|text| !text.is_empty());
        let condition = condition.map(|text| look.debugger.parse(text, processor)).transpose();
        let condition = condition.map_err(|error| look.requests.push(Request::Complain(error.to_string()))).ok()?;
        let id = free_id(look.debugger.breakpoints());
        Some(Breakpoint { id, space, length, on: self.on, condition, ..Breakpoint::at(processor, start) })
    }
}
