//! The debugger's panels. They only look, and hand what the user asks for to the player as a [`Request`].

mod breakpoints;
mod code;
mod lists;
mod memory;
mod video;
mod writes;

use std::time::Duration;

use egui::{Button, Color32, FontId, Key, Margin, Panel, Response, RichText, TextStyle, Ui, vec2};
use supercycle_debugger::{Breakpoint, Debugger, Motion, Processor, Register, Space};

use super::theme;
use crate::input::{Action, KEYBOARD};
use crate::player::{Player, Purpose};
use crate::session::Session;

/// How often the panels follow a game that runs.
const REFRESH: Duration = Duration::from_millis(66);
const ROW_HEIGHT: f32 = 16.0;
const MONO: FontId = FontId::monospace(12.0);
const RED: Color32 = Color32::from_rgb(0xFF, 0x5C, 0x6C);

enum Request {
    Step(Motion, bool),
    Focus(Processor),
    Breakpoints(Vec<Breakpoint>),
    Write(Space, u32, Vec<u8>),
    SetRegister(Register, u32),
    ShowCode(u32),
    ShowMemory(Space, u32),
    Trace([bool; 4]),
    ClearTrace,
    SaveTrace,
    PickSymbols,
    Complain(String),
}

/// What a panel works with.
struct Look<'a> {
    debugger: &'a Debugger,
    focus: Processor,
    requests: &'a mut Vec<Request>,
}

impl Look<'_> {
    /// The value of what the user has typed, or else a complaint.
    fn number(&mut self, text: &str, processor: Processor) -> Option<u32> {
        let value = self.debugger.evaluate(text, processor).map_err(|error| error.to_string());
        let value = value.and_then(|value| u32::try_from(value).map_err(|_| format!("{value} is out of range")));
        value.map_err(|error| self.requests.push(Request::Complain(error))).ok()
    }

    /// An address, with its name if it has one.
    fn place(&self, processor: Processor, address: u32) -> String {
        format!("{} {}", processor.format_address(address), self.debugger.name(processor, address).unwrap_or_default())
    }
}

#[derive(Clone, Copy, Default, PartialEq)]
enum Tab {
    #[default]
    Breakpoints,
    Memory,
    Tiles,
    Maps,
    Sprites,
    Palette,
    Writes,
    Trace,
    Symbols,
}

const TABS: [(Tab, &str); 9] = [
    (Tab::Breakpoints, "Breakpoints"),
    (Tab::Memory, "Memory"),
    (Tab::Tiles, "Tiles"),
    (Tab::Maps, "Maps"),
    (Tab::Sprites, "Sprites"),
    (Tab::Palette, "Palette"),
    (Tab::Writes, "Writes"),
    (Tab::Trace, "Trace"),
    (Tab::Symbols, "Symbols"),
];

#[derive(Default)]
pub struct State {
    tab: Tab,
    code: code::State,
    breakpoints: breakpoints::State,
    memory: memory::State,
    video: video::State,
    writes: writes::State,
    symbols: lists::Symbols,
    /// A field has the keyboard, which the game then goes without.
    pub is_typing: bool,
}

/// The panels are denser than the menus.
fn compact(ui: &mut Ui) {
    let style = ui.style_mut();
    style.text_styles.extend([TextStyle::Body, TextStyle::Button].map(|text| (text, FontId::proportional(13.0))));
    style.text_styles.insert(TextStyle::Monospace, MONO);
    (style.spacing.item_spacing, style.spacing.button_padding) = (vec2(4.0, 4.0), vec2(6.0, 2.0));
    (style.spacing.interact_size.y, style.spacing.icon_width, style.spacing.icon_spacing) = (20.0, 14.0, 4.0);
}

fn faint(text: impl Into<String>) -> RichText {
    RichText::new(text).color(theme::FAINT)
}

/// A field for a line of text. Says whether Enter was pressed in it.
fn field(ui: &mut Ui, text: &mut String, hint: &str, width: f32) -> bool {
    let edit = egui::TextEdit::singleline(text).hint_text(hint).font(TextStyle::Monospace).desired_width(width);
    let response = ui.add(edit.char_limit(supercycle_debugger::MAX_EXPRESSION_BYTES));
    ui.ctx().accesskit_node_builder(response.id, |node| node.set_label(hint));
    response.lost_focus() && ui.input(|input| input.key_pressed(Key::Enter))
}

/// A row of a list that can be clicked.
fn link(ui: &mut Ui, text: String) -> Response {
    let label = egui::Label::new(RichText::new(text).monospace().color(theme::TEXT));
    ui.add(label.truncate().sense(egui::Sense::click())).on_hover_cursor(egui::CursorIcon::PointingHand)
}

/// Whole rows that the wheel has turned over `area`, downwards. `rest` keeps the fraction.
fn wheel_rows(area: &Response, rest: &mut f32) -> i32 {
    if area.contains_pointer() {
        *rest -= area.ctx.input(|input| input.smooth_scroll_delta.y) / ROW_HEIGHT;
    }
    let rows = rest.trunc();
    *rest -= rows;
    rows as i32
}

impl State {
    /// Takes its room from `ui`, if the debugger is open.
    pub fn show(&mut self, player: &mut Player, ui: &mut Ui) {
        player.follow_debugger();
        self.is_typing = false;
        let Some(status) = player.with_debugger(|debugging| status(&debugging.debugger)) else { return };
        let frame = egui::Frame::new().fill(theme::SURFACE).inner_margin(Margin::same(6));
        let mut requests = Vec::new();
        Panel::top("debugger bar").frame(frame).show(ui, |ui| toolbar(player, ui, &status, &mut requests));
        let room = ui.available_size();
        let mut look = |player: &Player, draw: &mut dyn FnMut(&mut Look<'_>)| {
            player.with_debugger(|open| {
                draw(&mut Look { debugger: &open.debugger, focus: open.focus, requests: &mut requests })
            });
        };
        Panel::left("debugger code").frame(frame).default_size(360.0).size_range(260.0..=room.x * 0.7).show(ui, |ui| {
            compact(ui);
            look(player, &mut |look| self.code.show(look, ui));
        });
        let tabs = Panel::bottom("debugger tabs").frame(frame).resizable(true).default_size(room.y * 0.58);
        tabs.size_range(120.0..=room.y.max(200.0) - 60.0).show(ui, |ui| {
            compact(ui);
            ui.horizontal_wrapped(|ui| {
                ui.spacing_mut().item_spacing.x = 0.0;
                TABS.iter().for_each(|&(tab, name)| _ = ui.selectable_value(&mut self.tab, tab, name))
            });
            ui.separator();
            let mut ppu = None;
            look(player, &mut |look| match self.tab {
                Tab::Breakpoints => self.breakpoints.show(look, ui),
                Tab::Memory => self.memory.show(look, ui),
                Tab::Writes => self.writes.show(look, ui),
                Tab::Trace => lists::trace(look, ui),
                Tab::Symbols => self.symbols.show(look, ui),
                // These take long to draw, and the game must not wait for that.
                _ => ppu = Some(look.debugger.console().ppu().clone()),
            });
            ppu.into_iter().for_each(|ppu| self.video.show(self.tab, ppu, ui));
            ui.take_available_space();
        });
        self.is_typing = ui.ctx().text_edit_focused();
        if !requests.is_empty() {
            ui.ctx().request_repaint();
        } else if !player.paused {
            ui.ctx().request_repaint_after(REFRESH);
        }
        requests.into_iter().for_each(|request| self.grant(request, player));
    }

    fn grant(&mut self, request: Request, player: &mut Player) {
        let notices = player.services.notices.clone();
        match request {
            Request::Step(motion, is_backward) => _ = player.step(motion, is_backward),
            Request::Focus(processor) => _ = player.with_debugger(|open| open.focus = processor),
            Request::Breakpoints(list) => {
                player.with_debugger(|open| notices.report(open.debugger.set_breakpoints(list).map_err(Into::into)));
            }
            Request::Write(space, address, bytes) => {
                player.with_session(|session| session.edit(|debugger| debugger.write_memory(space, address, &bytes)));
            }
            Request::SetRegister(register, value) => {
                let focus = player.with_debugger(|open| open.focus).unwrap_or_default();
                player.with_session(|session| session.edit(|debugger| debugger.set_register(focus, register, value)));
            }
            Request::ShowCode(address) => self.code.go_to(address),
            Request::ShowMemory(space, address) => {
                self.tab = Tab::Memory;
                self.memory.go_to(space, address);
            }
            Request::Trace(processors) => {
                _ = player.with_debugger(|open| open.debugger.trace_mut().processors = processors)
            }
            Request::ClearTrace => _ = player.with_debugger(|open| open.debugger.trace_mut().clear()),
            Request::SaveTrace => player.tell(Session::save_trace),
            Request::PickSymbols => player.pick(Purpose::Symbols),
            Request::Complain(text) => notices.warn(text),
        }
    }
}

fn status(debugger: &Debugger) -> String {
    let (console, what) = (debugger.console(), debugger.describe_stop().unwrap_or("Running".into()));
    let (beam, frame) = (console.position(), console.frame_count());
    let behind = match debugger.frames_behind() {
        0 => String::new(),
        frames => format!(" ({frames} back)"),
    };
    format!("{what}.  Frame {frame}{behind}, line {}, dot {}", beam.line, beam.dot())
}

fn toolbar(player: &mut Player, ui: &mut Ui, status: &str, requests: &mut Vec<Request>) {
    compact(ui);
    let steps = [
        (Motion::Into, "Into", [Some(Action::StepInto), Some(Action::BackInto)]),
        (Motion::Over, "Over", [Some(Action::StepOver), Some(Action::BackOver)]),
        (Motion::Out, "Out", [Some(Action::StepOut), Some(Action::BackOut)]),
        (Motion::Scanline, "Line", [None, None]),
        (Motion::Frame, "Frame", [Some(Action::FrameAdvance), None]),
        (Motion::Run, "Run", [None, None]),
    ];
    ui.horizontal_wrapped(|ui| {
        let run = Button::new(if player.paused { "Continue" } else { "Break" }).selected(player.paused);
        if ui.add(run.min_size(vec2(70.0, 0.0))).clicked() {
            player.perform(Action::Pause);
        }
        for (is_backward, title) in [(false, "Step"), (true, "Back")] {
            ui.add_space(10.0);
            ui.label(faint(title));
            for (motion, name, actions) in steps.into_iter().filter(|step| is_backward || step.0 != Motion::Run) {
                let mut button = ui.button(name);
                ui.ctx().accesskit_node_builder(button.id, |node| node.set_label(format!("{title}: {name}")));
                let keys =
                    actions[usize::from(is_backward)].map(|action| action.chords(KEYBOARD, &player.settings.bindings));
                if let Some(key) = keys.into_iter().flatten().next() {
                    button = button.on_hover_text(key);
                }
                requests.extend(button.clicked().then_some(Request::Step(motion, is_backward)));
            }
        }
        ui.add_space(10.0);
        if ui.button("Close the debugger").clicked() {
            player.perform(Action::Debugger);
            ui.ctx().request_repaint();
        }
    });
    ui.add(egui::Label::new(RichText::new(status).color(theme::ACCENT)).truncate());
}
