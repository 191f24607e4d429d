//! One processor: its registers, its code and its call stack.

use egui::text::{LayoutJob, TextFormat};
use egui::{Align2, Button, Rect, RichText, Sense, Ui, vec2};
use supercycle_debugger::{Breakpoint, CallKind, Instruction, Motion, Processor, Register, Space};

use super::{Look, MONO, RED, ROW_HEIGHT, Request, faint, field, link, theme, wheel_rows};

const CALL_STACK_HEIGHT: f32 = 104.0;
const GUTTER: f32 = 16.0;

#[derive(Default)]
pub struct State {
    /// The first row, unless it is to be chosen afresh.
    top: Option<u32>,
    /// An address to bring into view.
    wanted: Option<u32>,
    /// The processor and the program counter that were last shown.
    shown: Option<(Processor, u32)>,
    wheel: f32,
    address: String,
    editing: Option<(Register, String)>,
}

impl State {
    pub fn go_to(&mut self, address: u32) {
        self.wanted = Some(address);
    }

    pub(super) fn show(&mut self, look: &mut Look<'_>, ui: &mut Ui) {
        let pc = look.debugger.program_counter(look.focus);
        if self.shown.replace((look.focus, pc)) != Some((look.focus, pc)) {
            (self.wanted, self.editing) = (Some(pc), None);
        }
        ui.horizontal(|ui| {
            for processor in look.debugger.processors() {
                if ui.selectable_label(processor == look.focus, processor.name()).clicked() {
                    look.requests.push(Request::Focus(processor));
                    self.shown = None;
                }
            }
            if field(ui, &mut self.address, "Go to code", ui.available_width()) {
                self.wanted = look.number(&self.address, look.focus).map(|address| address & look.focus.last_address());
            }
        });
        self.registers(look, ui);
        ui.separator();
        self.listing(look, ui, pc, (ui.available_height() - CALL_STACK_HEIGHT).max(3.0 * ROW_HEIGHT));
        ui.separator();
        call_stack(look, ui, pc);
    }

    fn registers(&mut self, look: &mut Look<'_>, ui: &mut Ui) {
        let Some(values) = look.debugger.registers(look.focus) else { return };
        let (flags, words): (Vec<Register>, Vec<Register>) =
            look.focus.registers().iter().partition(|one| one.bits == 1);
        ui.horizontal_wrapped(|ui| {
            ui.spacing_mut().item_spacing = vec2(12.0, 0.0);
            ui.spacing_mut().interact_size.y = ROW_HEIGHT;
            for register in words {
                let (mut text, value) = (LayoutJob::default(), register.format(values.get(register)));
                text.append(&format!("{}=", register.name), 0.0, TextFormat::simple(MONO, theme::FAINT));
                text.append(&value, 0.0, TextFormat::simple(MONO, theme::TEXT));
                if ui.add(Button::new(text).frame(false).wrap_mode(egui::TextWrapMode::Extend)).clicked() {
                    self.editing = Some((register, format!("${value}")));
                }
            }
        });
        ui.horizontal_wrapped(|ui| {
            for flag in flags {
                let (name, is_set) = (flag.name.rsplit('.').next().unwrap_or_default(), values.get(flag) != 0);
                if ui.add(Button::new(RichText::new(name.to_uppercase()).monospace()).selected(is_set)).clicked() {
                    look.requests.push(Request::SetRegister(flag, (!is_set).into()));
                }
            }
        });
        let Some((register, text)) = &mut self.editing else { return };
        let is_done = ui.horizontal(|ui| {
            ui.label(faint(format!("Set {} to", register.name)));
            let is_set = field(ui, text, "New value", 120.0) | ui.button("Set").clicked();
            if is_set && let Some(value) = look.number(text, look.focus) {
                look.requests.push(Request::SetRegister(*register, value));
                return true;
            }
            ui.button("Cancel").clicked()
        });
        self.editing.take_if(|_| is_done.inner);
    }

    /// The instructions from the top row on, after any scrolling.
    fn rows(&mut self, look: &Look<'_>, count: usize, scrolled: i32) -> Vec<Instruction> {
        let list = |address, before: usize, after| look.debugger.disassemble(look.focus, address, before, after);
        let mut rows = match (self.top, scrolled.unsigned_abs() as usize) {
            (None, _) => Vec::new(),
            (Some(top), distance) if scrolled < 0 => list(top, distance, count),
            (Some(top), distance) => list(top, 0, count + distance).into_iter().skip(distance).collect(),
        };
        // Labels take rows too, so the last third may not be in view.
        let is_in_view = |wanted: &u32| rows.iter().take(count * 2 / 3).any(|row| row.address == *wanted);
        if let Some(wanted) = self.wanted.take().filter(|wanted| !is_in_view(wanted)) {
            rows = list(wanted, count / 4, count);
        }
        self.top = rows.first().map(|row| row.address).or(self.top);
        rows
    }

    fn listing(&mut self, look: &mut Look<'_>, ui: &mut Ui, pc: u32, height: f32) {
        let (area, response) = ui.allocate_exact_size(vec2(ui.available_width(), height), Sense::hover());
        let scrolled = wheel_rows(&response, &mut self.wheel);
        let (painter, focus) = (ui.painter_at(area), look.focus);
        let letter = painter.layout_no_wrap("0".into(), MONO, theme::TEXT).size().x;
        let mut row = Rect::from_min_size(area.min, vec2(area.width(), ROW_HEIGHT));
        let write = |row: Rect, column: f32, text: &str, colour| {
            painter.text(
                row.left_center() + vec2(GUTTER + column * letter, 0.0),
                Align2::LEFT_CENTER,
                text,
                MONO,
                colour,
            );
        };
        for instruction in self.rows(look, (height / ROW_HEIGHT) as usize, scrolled) {
            if let Some(label) = &instruction.label {
                write(row, 0.0, &format!("{label}:"), theme::ACCENT);
                row = row.translate(vec2(0.0, ROW_HEIGHT));
            }
            if row.bottom() > area.bottom() {
                break;
            }
            let (address, list) = (instruction.address, look.debugger.breakpoints());
            let is_here = |one: &Breakpoint| one.space == Space::Bus(focus) && one.on.execute && one.start == address;
            let response = ui.interact(row, ui.scope_id().with(address), Sense::click());
            if address == pc || response.hovered() {
                let fill = if address == pc { ui.visuals().selection.bg_fill } else { theme::RAISED };
                painter.rect_filled(row, 3, fill);
            }
            if let Some(breakpoint) = list.iter().find(|one| is_here(one)) {
                let colour = if breakpoint.enabled { RED } else { theme::FAINT };
                painter.circle_filled(row.left_center() + vec2(GUTTER / 2.0, 0.0), 4.5, colour);
            }
            write(row, 0.0, &format!("{:>6} {}", focus.format_address(address), instruction.hex()), theme::FAINT);
            write(row, 19.0, &instruction.text, if instruction.has_run { theme::TEXT } else { theme::FAINT });
            if response.clicked() {
                let mut changed: Vec<_> = list.iter().filter(|one| !is_here(one)).cloned().collect();
                if changed.len() == list.len() {
                    changed
                        .push(Breakpoint { id: super::breakpoints::free_id(list), ..Breakpoint::at(focus, address) });
                }
                look.requests.push(Request::Breakpoints(changed));
            }
            response.context_menu(|ui| {
                for (name, is_backward) in [("Run to here", false), ("Run back to here", true)] {
                    look.requests
                        .extend(ui.button(name).clicked().then_some(Request::Step(Motion::To(address), is_backward)));
                }
            });
            row = row.translate(vec2(0.0, ROW_HEIGHT));
        }
    }
}

fn call_stack(look: &mut Look<'_>, ui: &mut Ui, pc: u32) {
    ui.label(faint("Call stack"));
    let calls = look.debugger.call_stack(look.focus).iter().rev().map(|call| (call.from, call.kind));
    egui::ScrollArea::vertical().id_salt("call stack").min_scrolled_height(0.0).auto_shrink(false).show(ui, |ui| {
        ui.spacing_mut().item_spacing.y = 1.0;
        for (address, kind) in [(pc, CallKind::Call)].into_iter().chain(calls) {
            let source = look.debugger.source_line(look.focus, address).map_or(String::new(), |line| {
                format!("  {}:{}", look.debugger.program().files()[line.file as usize].name, line.number)
            });
            let note = ["", " (NMI)", " (IRQ)"][kind as usize];
            if link(ui, format!("{}{note}{source}", look.place(look.focus, address))).clicked() {
                look.requests.push(Request::ShowCode(address));
            }
        }
    });
}
