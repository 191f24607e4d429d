//! The menus, dialogs and messages, in egui.

mod cartridge;
mod cheats;
mod controls;
mod debugger;
mod drawing;
mod fonts;
mod graphics;
mod library;
mod menu_bar;
mod network;
mod overlay;
mod pause;
mod prompts;
mod settings;
mod states;
#[cfg(test)]
mod tests;
mod theme;
mod widgets;

use std::mem::Discriminant;
use std::time::{Duration, Instant};

use egui::{Key, Modifiers, Ui};

use crate::input::{Action, Event, KEYBOARD, Mode, SECOND_KEYBOARD};
use crate::player::{Player, Screen};
use crate::video::View;

pub const MENU_BAR_HEIGHT: f32 = 30.0;

const FIRST_REPEAT: Duration = Duration::from_millis(400);
const REPEAT: Duration = Duration::from_millis(80);

pub fn prepare(context: &egui::Context) {
    theme::apply(context);
    fonts::install(context);
}

/// What the screens remember between passes.
#[derive(Default)]
pub struct Menus {
    library: library::State,
    states: states::State,
    settings: settings::State,
    cheats: cheats::State,
    debugger: debugger::State,
    filter: String,
    drawing: Option<egui::TextureHandle>,
    top: Option<Discriminant<Screen>>,
    mode: Mode,
    /// The key that a pad's held button stands for, and when it next repeats.
    repeating: Option<(Key, Instant)>,
}

impl Menus {
    pub fn has_keyboard(&self) -> bool {
        match &self.mode {
            Mode::Game => false,
            Mode::Menu => true,
            Mode::Capture(device) => ![KEYBOARD, SECOND_KEYBOARD].contains(&device.as_str()),
        }
    }

    /// Lets the player act on its news, and turns pad buttons into the keys that move through the menus.
    pub fn before_pass(&mut self, player: &mut Player, input: &mut egui::RawInput) {
        let mut press = |key| {
            let event = |pressed| egui::Event::Key {
                key,
                physical_key: None,
                pressed,
                repeat: false,
                modifiers: Modifiers::NONE,
            };
            input.events.extend([event(true), event(false)]);
        };
        for event in player.take_news() {
            match event {
                Event::Navigate(action, true) => {
                    let Some((key, repeats)) = menu_key(action) else { continue };
                    press(key);
                    self.repeating = repeats.then(|| (key, Instant::now() + FIRST_REPEAT));
                }
                Event::Captured(chord) => self.settings.controls.captured(player, chord),
                _ => self.repeating = None,
            }
        }
        if let Some((key, due)) = self.repeating.as_mut().filter(|(_, due)| *due <= Instant::now()) {
            press(*key);
            *due = Instant::now() + REPEAT;
        }
    }

    /// Builds everything, and returns where the game's picture goes.
    pub fn show(&mut self, player: &mut Player, ui: &mut Ui) -> Option<View> {
        let context = &ui.ctx().clone();
        if !egui::Popup::is_any_open(context)
            && context.input_mut(|input| input.consume_key(Modifiers::NONE, Key::Escape))
            && self.settings.controls.capture.take().is_none()
        {
            player.back();
        }
        if !player.fullscreen {
            menu_bar::show(player, ui);
        }
        let in_library = matches!(player.screens.first(), Some(Screen::Library));
        if !in_library {
            self.debugger.show(player, ui);
        }
        let area = ui.available_rect_before_wrap();

        let screen = player.screens.last().cloned();
        let top = screen.as_ref().map(std::mem::discriminant);
        let is_new = std::mem::replace(&mut self.top, top) != top;
        if in_library {
            let on_top = matches!(screen, Some(Screen::Library));
            self.library.show(player, ui, on_top, is_new && on_top);
        }
        if is_new {
            self.filter.clear();
            self.settings.controls.capture = None;
            widgets::want_focus(context);
        }
        match screen {
            None | Some(Screen::Library) => {}
            Some(Screen::Pause) => pause::show(player, context),
            Some(Screen::States) => self.states.show(player, context, is_new),
            Some(Screen::Settings) => self.settings.show(player, context),
            Some(Screen::Cheats) => self.cheats.show(player, context),
            Some(Screen::Cartridge) => cartridge::show(player, context),
            Some(Screen::Netplay) => network::show(player, context),
            Some(Screen::Messages) => prompts::messages(player, context),
            Some(Screen::Chooser { request, names }) => {
                prompts::chooser(player, context, request, &names, &mut self.filter)
            }
            Some(Screen::Problem { text, without_patch }) => prompts::problem(player, context, &text, without_patch),
            Some(Screen::Unsaved { next, .. }) => prompts::unsaved(player, context, next),
        }
        overlay::show(player, context, area);
        self.finish(player, context);
        let view = player.view(area * context.pixels_per_point()).filter(|_| !in_library)?;
        drawing::show(player, context, view, &mut self.drawing);
        Some(view)
    }

    fn finish(&mut self, player: &mut Player, context: &egui::Context) {
        if player.screens.last().map(std::mem::discriminant) != self.top {
            context.request_repaint();
        }
        self.mode = match self.settings.controls.capturing() {
            Some(device) => Mode::Capture(device),
            None if self.debugger.is_typing => Mode::Menu,
            None if player.screens.is_empty() && !egui::Popup::is_any_open(context) => Mode::Game,
            None => Mode::Menu,
        };
        if self.mode != Mode::Menu {
            self.repeating = None;
        } else if self.repeating.is_some() {
            context.request_repaint_after(REPEAT / 2);
        }
        if self.mode == Mode::Game && player.fullscreen && player.with_debugger(|_| ()).is_none() {
            context.set_cursor_icon(egui::CursorIcon::None);
        }
        player.publish(self.mode.clone());
        // A slider is written when it is let go.
        if !context.input(|input| input.pointer.any_down()) {
            player.store_settings();
        }
    }
}

/// The key that a pad's button stands for in a menu, and whether it repeats. The lower face button confirms.
fn menu_key(action: Action) -> Option<(Key, bool)> {
    Some(match action {
        Action::Up => (Key::ArrowUp, true),
        Action::Down => (Key::ArrowDown, true),
        Action::Left => (Key::ArrowLeft, true),
        Action::Right => (Key::ArrowRight, true),
        Action::L => (Key::PageUp, true),
        Action::R => (Key::PageDown, true),
        Action::B | Action::Start => (Key::Enter, false),
        Action::A => (Key::Escape, false),
        _ => return None,
    })
}
