//! One keyboard layout or gamepad: which of its controls are held, and what they mean.

use std::collections::{BTreeMap, BTreeSet};

use super::{Action, Bindings};
use crate::settings::Choice;

type Chord = BTreeSet<String>;

pub struct Device {
    /// The key of its bindings. Two pads of one model share it.
    pub name: String,
    pub port: Option<usize>,
    /// The system's number for a connected gamepad.
    pub(super) pad: Option<usize>,
    /// In the order of pressing.
    pub(super) held: Vec<String>,
    /// Controls that were held when a menu opened or closed, which mean nothing until they are released.
    spent: BTreeSet<String>,
    chords: Vec<(Action, Chord)>,
}

impl Device {
    pub(super) fn new(name: &str, port: Option<usize>, bindings: &BTreeMap<String, Bindings>) -> Self {
        let mut device =
            Self { name: name.into(), port, pad: None, held: Vec::new(), spent: BTreeSet::new(), chords: Vec::new() };
        device.bind(bindings);
        device
    }

    pub fn is_keyboard(&self) -> bool {
        [super::KEYBOARD, super::SECOND_KEYBOARD].contains(&self.name.as_str())
    }

    pub fn is_connected(&self) -> bool {
        self.is_keyboard() || self.pad.is_some()
    }

    pub(super) fn bind(&mut self, bindings: &BTreeMap<String, Bindings>) {
        self.chords.clear();
        for &(action, ..) in Action::ALL {
            let parse = |chord: String| (action, chord.split('+').map(|name| name.trim().to_lowercase()).collect());
            self.chords.extend(action.chords(&self.name, bindings).into_iter().map(parse));
        }
    }

    /// Returns whether this changes anything, which a key's repeats do not.
    pub(super) fn set(&mut self, control: &str, pressed: bool) -> bool {
        let was_pressed = self.held.iter().any(|held| held == control);
        if pressed && !was_pressed {
            self.held.push(control.into());
        } else if !pressed {
            self.held.retain(|held| held != control);
            self.spent.remove(&control.to_lowercase());
        }
        pressed != was_pressed
    }

    pub(super) fn is_unspent(&self, control: &str) -> bool {
        self.held.iter().any(|held| held == control) && !self.spent.contains(&control.to_lowercase())
    }

    pub(super) fn spend_held(&mut self) {
        self.spent.extend(self.held.iter().map(|control| control.to_lowercase()));
    }

    pub(super) fn release_all(&mut self) {
        self.held.clear();
        self.spent.clear();
    }

    /// The actions whose chords are held. A chord hides those that are part of it: Shift+F5 is not also F5.
    pub(super) fn active(&self) -> BTreeSet<Action> {
        let held: Chord =
            self.held.iter().map(|control| control.to_lowercase()).filter(|name| !self.spent.contains(name)).collect();
        let complete: Vec<_> = self.chords.iter().filter(|(_, chord)| chord.is_subset(&held)).collect();
        let hidden =
            |chord: &Chord| complete.iter().any(|(_, other)| other.len() > chord.len() && chord.is_subset(other));
        complete.iter().filter(|(_, chord)| !hidden(chord)).map(|(action, _)| *action).collect()
    }
}
