//! Turns keys and pad buttons into the console's buttons, hotkeys and menu movement.
//!
//! The window and the gamepad thread feed [`Controls`] as events come, and emulation polls it just before each frame.

mod action;
mod device;
pub mod gamepads;
mod pointing;
#[cfg(test)]
mod tests;

use std::collections::{BTreeMap, BTreeSet};

use supercycle::{Buttons, Controllers, PointerButtons};

pub use action::{Action, Bindings, KEYBOARD, SECOND_KEYBOARD};
pub use device::Device;

/// Frames that a turbo button stays down, and then up.
const TURBO_FRAMES: u64 = 2;

#[derive(Clone, Debug, Default, PartialEq)]
pub enum Mode {
    #[default]
    Game,
    Menu,
    /// The next chord on the named device is reported and does nothing else.
    Capture(String),
}

/// What the player has to act on.
#[derive(Debug, PartialEq)]
pub enum Event {
    Hotkey(Action),
    /// A pad's button goes down or up in a menu.
    Navigate(Action, bool),
    Captured(String),
    Claimed {
        device: String,
        port: usize,
    },
    Unplugged {
        port: usize,
    },
    Returned {
        port: usize,
    },
    DevicesChanged,
}

#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Held {
    pub controllers: Controllers,
    pub rewind: bool,
    pub fast_forward: bool,
}

impl Held {
    /// For the extra frames of fast-forward, in which a mouse must not move again.
    pub fn standing_still(&self) -> Controllers {
        let mut controllers = self.controllers;
        for (pointer, device) in controllers.pointers.iter_mut().zip(controllers.devices) {
            if device == supercycle::Device::Mouse {
                (pointer.x, pointer.y) = (0, 0);
            }
        }
        controllers
    }
}

pub struct Controls {
    pub devices: Vec<Device>,
    pub events: Vec<Event>,
    pub pointing: pointing::Pointing,
    bindings: BTreeMap<String, Bindings>,
    mode: Mode,
    /// Presses since the last poll, by port, so that the game sees even the shortest tap.
    taps: Vec<(usize, Action)>,
    polls: u64,
}

impl Default for Controls {
    fn default() -> Self {
        let bindings = BTreeMap::new();
        let devices = vec![Device::new(KEYBOARD, Some(0), &bindings), Device::new(SECOND_KEYBOARD, Some(1), &bindings)];
        Self {
            devices,
            events: Vec::new(),
            pointing: Default::default(),
            bindings,
            mode: Mode::Game,
            taps: Vec::new(),
            polls: 0,
        }
    }
}

impl Controls {
    pub fn set_bindings(&mut self, bindings: &BTreeMap<String, Bindings>) {
        if self.bindings != *bindings {
            self.bindings = bindings.clone();
            self.devices.iter_mut().for_each(|device| device.bind(bindings));
        }
    }

    pub fn set_mode(&mut self, mode: Mode) {
        if self.mode != mode {
            self.mode = mode;
            self.taps.clear();
            self.pointing.forget_motion();
            self.devices.iter_mut().for_each(Device::spend_held);
        }
    }

    pub fn key(&mut self, name: &str, pressed: bool) {
        (0..2).for_each(|index| self.set(index, name, pressed));
    }

    /// For when the window loses the keyboard, and so will not hear of releases.
    pub fn release_keys(&mut self) {
        self.devices[..2].iter_mut().for_each(Device::release_all);
    }

    pub fn pad_control(&mut self, pad: usize, name: &str, pressed: bool) {
        if let Some(index) = self.devices.iter().position(|device| device.pad == Some(pad)) {
            self.set(index, name, pressed);
        }
    }

    /// A pad that comes back takes the port that it had, whatever number the system gives it.
    pub fn connect(&mut self, pad: usize, name: &str) {
        if self.devices.iter().any(|device| device.pad == Some(pad)) {
            return;
        }
        let absent = self.devices.iter_mut().find(|device| !device.is_connected() && device.name == name);
        if let Some(device) = absent {
            device.pad = Some(pad);
            self.events.extend(device.port.map(|port| Event::Returned { port }));
        } else {
            let mut device = Device::new(name, None, &self.bindings);
            device.pad = Some(pad);
            self.devices.push(device);
        }
        self.events.push(Event::DevicesChanged);
    }

    pub fn disconnect(&mut self, pad: usize) {
        for device in self.devices.iter_mut().filter(|device| device.pad == Some(pad)) {
            device.pad = None;
            device.release_all();
            self.events.push(device.port.map_or(Event::DevicesChanged, |port| Event::Unplugged { port }));
        }
        self.devices.retain(|device| device.is_connected() || device.port.is_some());
    }

    /// The input for the next frame.
    pub fn poll(&mut self, allow_opposites: bool) -> Held {
        let mut held = Held::default();
        let mut pointer_buttons = [PointerButtons::empty(); 2];
        if self.mode != Mode::Game {
            self.pointing.complete(&mut held.controllers, pointer_buttons);
            return held;
        }
        self.polls += 1;
        let mut actions = std::mem::take(&mut self.taps);
        for device in &self.devices {
            actions.extend(
                device.port.iter().flat_map(|&port| device.active().into_iter().map(move |action| (port, action))),
            );
        }
        for (port, action) in actions {
            held.rewind |= action == Action::Rewind;
            held.fast_forward |= action == Action::FastForward;
            pointer_buttons[port.min(1)] |= action.pointer_button();
            match action.button() {
                Some((_, true)) if self.polls / TURBO_FRAMES % 2 == 1 => {}
                Some((button, _)) => held.controllers.pads[port] |= button,
                None => {}
            }
        }
        if !allow_opposites {
            for pad in &mut held.controllers.pads {
                for pair in [Buttons::UP | Buttons::DOWN, Buttons::LEFT | Buttons::RIGHT] {
                    if pad.contains(pair) {
                        pad.remove(pair);
                    }
                }
            }
        }
        self.pointing.complete(&mut held.controllers, pointer_buttons);
        held
    }

    fn set(&mut self, index: usize, control: &str, pressed: bool) {
        let device = &mut self.devices[index];
        if let Mode::Capture(wanted) = &self.mode {
            // A chord is complete when its first control is let go.
            if !pressed && device.name == *wanted && device.is_unspent(control) {
                self.events.push(Event::Captured(device.held.join("+")));
                device.spend_held();
            }
            device.set(control, pressed);
            return;
        }
        let before = device.active();
        if !device.set(control, pressed) {
            return;
        }
        let after = device.active();
        if pressed && device.port.is_none() {
            self.claim_port(index);
        }
        let device = &self.devices[index];
        let navigates = self.mode == Mode::Menu && !device.is_keyboard();
        let none = BTreeSet::new();
        for &action in if pressed { &after } else { &none }.difference(&before) {
            match (&self.mode, action.button()) {
                (Mode::Game, button) if button.is_some() || !action.pointer_button().is_empty() => {
                    self.taps.extend(device.port.map(|port| (port, action)))
                }
                (Mode::Game, _) => self.events.push(Event::Hotkey(action)),
                (_, Some(_)) if navigates => self.events.push(Event::Navigate(action, true)),
                // The menus hear Escape themselves.
                (_, None) if action.works_in_menus() && control != "Escape" => self.events.push(Event::Hotkey(action)),
                _ => {}
            }
        }
        if navigates {
            self.events.extend(before.difference(&after).map(|&action| Event::Navigate(action, false)));
        }
    }

    /// Gives a pad the first port that no connected pad has.
    fn claim_port(&mut self, index: usize) {
        let taken = |port| self.devices.iter().any(|device| device.pad.is_some() && device.port == Some(port));
        let Some(port) = (0..self.pointing.players()).find(|&port| !taken(port)) else { return };
        for absent in self.devices.iter_mut().filter(|device| !device.is_connected() && device.port == Some(port)) {
            absent.port = None;
        }
        self.devices[index].port = Some(port);
        self.events.push(Event::Claimed { device: self.devices[index].name.clone(), port });
    }
}

/// A key's name in the bindings. It stands for a place on the keyboard, whatever the layout prints there.
pub fn key_name(code: winit::keyboard::KeyCode) -> String {
    let name = format!("{code:?}");
    match name.as_str() {
        "ControlLeft" | "ControlRight" => "Ctrl",
        "AltLeft" | "AltRight" => "Alt",
        "SuperLeft" | "SuperRight" => "Super",
        "ShiftLeft" => "Shift",
        "ShiftRight" => "RightShift",
        name => ["Key", "Digit", "Arrow"].iter().find_map(|prefix| name.strip_prefix(prefix)).unwrap_or(name),
    }
    .into()
}
