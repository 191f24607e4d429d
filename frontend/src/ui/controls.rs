//! The page of the settings on which keys and buttons are bound.

use std::time::{Duration, Instant};

use egui::Ui;

use super::widgets::{note, row, toggle};
use crate::input::Action;
use crate::player::Player;
use crate::settings::{Choice, Plugged};

/// With a pad alone there is no other way to cancel.
const CAPTURE_TIME: Duration = Duration::from_secs(5);

#[derive(Default)]
pub struct State {
    selected: usize,
    /// The device and action that wait for a press, and until when.
    pub capture: Option<(String, Action, Instant)>,
}

impl State {
    pub fn capturing(&mut self) -> Option<String> {
        self.capture.take_if(|(_, _, until)| *until <= Instant::now());
        self.capture.as_ref().map(|(device, ..)| device.clone())
    }

    /// Binds `chord`, and takes it from any other action on the device.
    pub fn captured(&mut self, player: &mut Player, chord: String) {
        let Some((device, target, _)) = self.capture.take() else { return };
        for &(action, ..) in Action::ALL {
            let before = action.chords(&device, &player.settings.bindings);
            let others = before.iter().filter(|other| !other.eq_ignore_ascii_case(&chord));
            let after: Vec<_> = if action == target { vec![chord.clone()] } else { others.cloned().collect() };
            if after != before {
                player.settings.bindings.entry(device.clone()).or_default().insert(action, after);
            }
        }
    }

    pub fn show(&mut self, player: &mut Player, ui: &mut Ui) {
        if player.game.is_some() {
            let mut overrides = player.overrides();
            row(ui, "Plugged in, for this game", |ui, _| {
                let label =
                    |plugged| Plugged::ALL.iter().find(|(each, ..)| *each == plugged).map_or("", |(.., label)| label);
                egui::ComboBox::from_id_salt("plugged")
                    .width(280.0)
                    .selected_text(label(overrides.controllers))
                    .show_ui(ui, |ui| {
                        for &(plugged, _, label) in Plugged::ALL {
                            ui.selectable_value(&mut overrides.controllers, plugged, label);
                        }
                    });
            });
            player.set_overrides(overrides);
            ui.separator();
        }
        let device = self.devices(player, ui);
        for &(action, _, label) in Action::ALL {
            if [Action::Up, Action::TurboA, Action::Primary, Action::Menu].contains(&action) {
                ui.separator();
            }
            let chords = action.chords(&device, &player.settings.bindings);
            let waiting = self.capture.as_ref().is_some_and(|(_, wanted, _)| *wanted == action);
            row(ui, label, |ui, _| {
                let text = match (waiting, chords.is_empty()) {
                    (true, _) => "Press one, or several together…".into(),
                    (false, true) => "Not set".into(),
                    (false, false) => chords.join(", "),
                };
                if ui.add_sized([280.0, 27.0], egui::Button::new(text).selected(waiting).truncate()).clicked() {
                    self.capture = (!waiting).then(|| (device.clone(), action, Instant::now() + CAPTURE_TIME));
                }
                if ui.add_enabled(!chords.is_empty(), egui::Button::new("Clear")).clicked() {
                    player.settings.bindings.entry(device.clone()).or_default().insert(action, Vec::new());
                }
            });
        }
        if self.capture.is_some() {
            ui.ctx().request_repaint_after(CAPTURE_TIME / 10);
        }
    }

    /// Returns the name of the selected device.
    fn devices(&mut self, player: &mut Player, ui: &mut Ui) -> String {
        let mut controls = player.emulator.controls.lock();
        ui.horizontal_wrapped(|ui| {
            for (index, device) in controls.devices.iter().enumerate().filter(|(_, device)| device.is_connected()) {
                let mut label = device.name.clone();
                label.get_mut(..1).into_iter().for_each(str::make_ascii_uppercase);
                if toggle(ui, self.selected == index, &label).clicked() {
                    (self.selected, self.capture) = (index, None);
                }
            }
        });
        self.selected = if controls.devices.get(self.selected).is_some_and(|device| device.is_connected()) {
            self.selected
        } else {
            0
        };
        let players = controls.pointing.players();
        let device = &mut controls.devices[self.selected];
        ui.horizontal_wrapped(|ui| {
            if ui.button("Restore the defaults").clicked() {
                player.settings.bindings.remove(&device.name);
            }
            if device.is_keyboard() {
                return note(ui, "A pad appears here as soon as it is plugged in.");
            }
            for port in 0..players {
                if toggle(ui, device.port == Some(port), &format!("Player {}", port + 1)).clicked() {
                    device.port = Some(port);
                }
            }
        });
        device.name.clone()
    }
}
