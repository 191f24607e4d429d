//! The frontend's input devices as the console's.

use std::ffi::{CStr, c_uint};

use supercycle::{Controllers, Device, Pointer, PointerButtons};

use crate::abi::{JOYPAD, LIGHTGUN, MOUSE};
use crate::host::Host;

/// Each device's libretro id, with any subclass in the second byte. Guns work in the second port only.
pub const DEVICES: [(Device, c_uint, &CStr); 6] = [
    (Device::Pad, JOYPAD, c"Pad"),
    (Device::Unplugged, 0, c"None"),
    (Device::Multitap, 1 << 8 | JOYPAD, c"Multitap"),
    (Device::Mouse, MOUSE, c"Mouse"),
    (Device::SuperScope, 1 << 8 | LIGHTGUN, c"Super Scope"),
    (Device::Justifier, 2 << 8 | LIGHTGUN, c"Justifiers"),
];

/// The ids of a mouse's and a gun's controls.
const MOUSE_BUTTONS: [(c_uint, PointerButtons); 2] = [(2, PointerButtons::PRIMARY), (3, PointerButtons::SECONDARY)];
const GUN_TRIGGER: c_uint = 2;
const GUN_AUX_A: c_uint = 3;
const GUN_AUX_B: c_uint = 4;
const GUN_START: c_uint = 6;
const GUN_X: c_uint = 13;
const GUN_Y: c_uint = 14;
const GUN_OFFSCREEN: c_uint = 15;
const GUN_RELOAD: c_uint = 16;

pub fn device(id: c_uint) -> Device {
    let plain = if id == LIGHTGUN { Device::SuperScope } else { Device::Pad };
    DEVICES.iter().find(|(_, each, _)| *each == id).map_or(plain, |(device, ..)| *device)
}

fn held(host: &Host, port: c_uint, device: c_uint, buttons: &[(c_uint, PointerButtons)]) -> PointerButtons {
    buttons.iter().filter(|(id, _)| host.input(port, device, *id) != 0).map(|(_, button)| *button).collect()
}

fn gun(host: &Host, port: c_uint, lines: usize, buttons: &[(c_uint, PointerButtons)]) -> Pointer {
    let read = |id| host.input(port, LIGHTGUN, id);
    let place = |id, size: usize| (((i32::from(read(id)) + 0x8000) * size as i32) >> 16) as i16;
    let away = read(GUN_OFFSCREEN) != 0 || read(GUN_RELOAD) != 0;
    let (x, y) = if away { (-1, -1) } else { (place(GUN_X, 256), place(GUN_Y, lines)) };
    let trigger =
        held(host, port, LIGHTGUN, &[(GUN_TRIGGER, PointerButtons::PRIMARY), (GUN_RELOAD, PointerButtons::PRIMARY)]);
    Pointer { x, y, buttons: trigger | held(host, port, LIGHTGUN, buttons) }
}

/// Asks the frontend for what `devices` need. The picture has `lines` lines. A pad's number is its libretro port.
pub fn read(host: &Host, devices: [Device; 2], lines: usize) -> Controllers {
    let mut controllers = Controllers { devices, ..Controllers::default() };
    let pads = if devices.contains(&Device::Multitap) { Controllers::PADS } else { 2 };
    (0..pads).for_each(|pad| controllers.pads[pad] = host.pad(pad as c_uint));
    for (port, device) in (0..).zip(devices) {
        match device {
            Device::Mouse => {
                let [x, y] = [0, 1].map(|axis| host.input(port, MOUSE, axis));
                controllers.pointers[port as usize] =
                    Pointer { x, y, buttons: held(host, port, MOUSE, &MOUSE_BUTTONS) };
            }
            Device::SuperScope => {
                let buttons = [
                    (GUN_AUX_A, PointerButtons::SECONDARY),
                    (GUN_AUX_B, PointerButtons::TURBO),
                    (GUN_START, PointerButtons::PAUSE),
                ];
                controllers.pointers[1] = gun(host, port, lines, &buttons);
            }
            Device::Justifier => {
                let justifier = |port| gun(host, port, lines, &[(GUN_START, PointerButtons::SECONDARY)]);
                controllers.pointers[1] = justifier(port);
                // A mouse in the first port has the pink gun's pointer.
                if devices[0] != Device::Mouse {
                    controllers.pointers[0] = justifier(port + 1);
                }
            }
            Device::Pad | Device::Multitap | Device::Unplugged => {}
        }
    }
    controllers
}

#[cfg(test)]
mod tests {
    use std::cell::RefCell;

    use super::*;

    /// A port, a device, an id and its value. The numbers are written as libretro.h has them.
    type Control = (c_uint, c_uint, c_uint, i16);

    thread_local!(static CONTROLS: RefCell<Vec<Control>> = RefCell::default());

    extern "C" fn input(port: c_uint, device: c_uint, _: c_uint, id: c_uint) -> i16 {
        CONTROLS.with_borrow(|all| all.iter().find(|c| (c.0, c.1, c.2) == (port, device, id)).map_or(0, |c| c.3))
    }

    fn pointers(ids: [c_uint; 2], lines: usize, controls: &[Control]) -> [(i16, i16, PointerButtons); 2] {
        CONTROLS.set(controls.into());
        let controllers = read(&Host { input: Some(input), ..Host::NONE }, ids.map(device), lines);
        controllers.pointers.map(|pointer| (pointer.x, pointer.y, pointer.buttons))
    }

    const NONE: PointerButtons = PointerButtons::empty();

    #[test]
    fn each_mouse_moves_and_clicks_in_its_own_port() {
        let controls = [(0, 2, 0, -5), (0, 2, 1, 7), (0, 2, 2, 1), (1, 2, 0, 3), (1, 2, 3, 1)];
        let first = (-5, 7, PointerButtons::PRIMARY);
        assert_eq!(pointers([2, 2], 224, &controls), [first, (3, 0, PointerButtons::SECONDARY)]);
        assert_eq!(pointers([2, 0x204], 224, &controls)[0], first);
    }

    #[test]
    fn a_gun_spans_the_picture_and_reloads_off_it() {
        let scope = |lines, controls: &[Control]| pointers([1, 0x104], lines, controls)[1];
        assert_eq!(scope(224, &[(1, 4, 13, -0x7FFF), (1, 4, 14, -0x7FFF)]), (0, 0, NONE));
        assert_eq!(scope(239, &[(1, 4, 13, 0x7FFF), (1, 4, 14, 0x7FFF)]), (255, 238, NONE));
        for (id, button) in [
            (2, PointerButtons::PRIMARY),
            (3, PointerButtons::SECONDARY),
            (4, PointerButtons::TURBO),
            (6, PointerButtons::PAUSE),
        ] {
            assert_eq!(scope(224, &[(1, 4, id, 1)]), (128, 112, button));
        }
        assert_eq!(scope(224, &[(1, 4, 15, 1)]), (-1, -1, NONE));
        assert_eq!(scope(224, &[(1, 4, 16, 1)]), (-1, -1, PointerButtons::PRIMARY));
    }

    #[test]
    fn the_second_justifier_is_the_third_player() {
        // A quarter of the way across is pixel 64.
        let [pink, blue] = pointers([1, 0x204], 224, &[(1, 4, 2, 1), (2, 4, 13, -0x4000), (2, 4, 6, 1)]);
        assert_eq!([pink, blue], [(64, 112, PointerButtons::SECONDARY), (128, 112, PointerButtons::PRIMARY)]);
    }
}
