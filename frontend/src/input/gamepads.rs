//! The thread that hears gamepads through gilrs.

use std::sync::Arc;

use gilrs::{Axis, Button, EventType, Gamepad, Gilrs};
use parking_lot::Mutex;

use super::Controls;
use crate::notices::Notices;

/// How far a stick goes before it counts as pressed, and how far back before it counts as released.
const PRESS: f32 = 0.5;
const RELEASE: f32 = 0.35;

pub fn listen(controls: Arc<Mutex<Controls>>, notices: Notices) {
    std::thread::spawn(move || {
        let mut gilrs = match Gilrs::new() {
            Ok(gilrs) => gilrs,
            Err(error) => return notices.warn(format!("Gamepads cannot be used: {error}")),
        };
        for (id, pad) in gilrs.gamepads() {
            controls.lock().connect(id.into(), &name(&pad));
        }
        loop {
            let Some(event) = gilrs.next_event_blocking(None) else { continue };
            let mut controls = controls.lock();
            let pad = event.id.into();
            match event.event {
                EventType::Connected => controls.connect(pad, &name(&gilrs.gamepad(event.id))),
                EventType::Disconnected => controls.disconnect(pad),
                EventType::ButtonPressed(button, code) => {
                    controls.pad_control(pad, &button_name(button, code.into_u32()), true)
                }
                EventType::ButtonReleased(button, code) => {
                    controls.pad_control(pad, &button_name(button, code.into_u32()), false)
                }
                EventType::AxisChanged(axis, value, code) => {
                    move_axis(&mut controls, pad, axis, code.into_u32(), value)
                }
                _ => {}
            }
            let has_news = !controls.events.is_empty();
            drop(controls);
            if has_news {
                notices.wake_ui();
            }
        }
    });
}

fn name(pad: &Gamepad) -> String {
    let (vendor, product) = (pad.vendor_id().unwrap_or(0), pad.product_id().unwrap_or(0));
    format!("{} {vendor:04x}:{product:04x}", pad.name().trim().to_lowercase())
}

fn button_name(button: Button, code: u32) -> String {
    if button == Button::Unknown { format!("Button{}", code & 0xFFFF) } else { format!("{button:?}") }
}

/// Each half of an axis is a control of its own.
pub(super) fn move_axis(controls: &mut Controls, pad: usize, axis: Axis, code: u32, value: f32) {
    let name = if axis == Axis::Unknown { format!("Axis{}", code & 0xFFFF) } else { format!("{axis:?}") };
    let (stem, halves) = match name.split_at(name.len() - 1) {
        (stem, "X") => (stem, ["Left", "Right"]),
        (stem, "Y") => (stem, ["Down", "Up"]),
        _ => (name.as_str(), ["Minus", "Plus"]),
    };
    for (half, travel) in halves.into_iter().zip([-value, value]) {
        if !(RELEASE..PRESS).contains(&travel) {
            controls.pad_control(pad, &format!("{stem}{half}"), travel >= PRESS);
        }
    }
}
