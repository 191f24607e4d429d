//! What each device sends down its port. The formats are from fullsnes and the SNESdev wiki.

use serde::{Deserialize, Serialize};

use super::input::{Buttons, Controllers, Device, Pointer, PointerButtons};

/// What a mouse reports for 0 to 7 or more counts of motion, at its two higher sensitivities.
const MOUSE_CURVES: [[u16; 8]; 2] = [[0, 1, 2, 3, 8, 10, 12, 21], [0, 1, 4, 9, 12, 20, 24, 28]];

/// The state of the device in one port.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct Plug {
    /// The bits yet to be sent, from the top. A multitap has four; ones follow in each.
    shift: [u32; 4],
    /// A mouse's motion since its last report, whether that was up and left, and its sensitivity.
    motion: [i16; 2],
    backwards: [bool; 2],
    sensitivity: u8,
    /// The Super Scope's buttons at its last report.
    reported: PointerButtons,
    /// The Super Scope's turbo switch, or which Justifier looks at the beam.
    toggle: bool,
}

fn pad_report(buttons: Buttons) -> u32 {
    u32::from((buttons & Buttons::all()).bits()) << 16 | 0xFFFF
}

/// Packs flags, with the first highest.
fn bits<const N: usize>(flags: [bool; N]) -> u32 {
    flags.into_iter().fold(0, |bits, flag| bits << 1 | u32::from(flag))
}

fn on_screen(gun: Pointer) -> Option<(u16, u16)> {
    ((0..256).contains(&gun.x) && (0..239).contains(&gun.y)).then_some((gun.x as u16, gun.y as u16))
}

impl Plug {
    /// Takes in a new frame's input.
    pub fn feel(&mut self, input: &Controllers, port: usize) {
        if input.devices[port] == Device::Mouse {
            let Pointer { x, y, .. } = input.pointers[port];
            self.motion =
                [(self.motion[0], y), (self.motion[1], x)].map(|(old, new)| old.saturating_add(new).clamp(-127, 127));
        }
    }

    /// The pixel that the gun in the second port looks at.
    pub fn aim(&self, input: &Controllers) -> Option<(u16, u16)> {
        match input.devices[1] {
            Device::SuperScope => on_screen(input.pointers[1]),
            Device::Justifier => on_screen(input.pointers[usize::from(!self.toggle)]),
            _ => None,
        }
    }

    pub fn latch(&mut self, input: &Controllers, port: usize) {
        self.shift = match input.devices[port] {
            Device::Multitap => [[0, 5, 6, 7], [1, 2, 3, 4]][port].map(|pad| pad_report(input.pads[pad])),
            Device::Pad => [pad_report(input.pads[port]); 4],
            Device::Unplugged => [0; 4],
            Device::Mouse => [self.mouse_report(input.pointers[port].buttons); 4],
            Device::SuperScope => [self.scope_report(input.pointers[1]); 4],
            Device::Justifier => [self.justifier_report(input.pointers); 4],
        };
    }

    fn mouse_report(&mut self, held: PointerButtons) -> u32 {
        let buttons = bits([PointerButtons::SECONDARY, PointerButtons::PRIMARY].map(|button| held.contains(button)));
        let mut report = buttons << 6 | u32::from(self.sensitivity % 3) << 4 | 1;
        for (motion, backwards) in std::mem::take(&mut self.motion).into_iter().zip(&mut self.backwards) {
            *backwards = if motion == 0 { *backwards } else { motion < 0 };
            let counts = motion.unsigned_abs().min(127);
            let curve = MOUSE_CURVES.get(usize::from(self.sensitivity % 3).wrapping_sub(1));
            report = report << 8
                | u32::from(*backwards) << 7
                | u32::from(curve.map_or(counts, |curve| curve[usize::from(counts.min(7))]));
        }
        report
    }

    /// Pause counts once for each press, and so does Fire unless the switch is at turbo.
    fn scope_report(&mut self, gun: Pointer) -> u32 {
        let pressed = gun.buttons - std::mem::replace(&mut self.reported, gun.buttons);
        self.toggle ^= pressed.contains(PointerButtons::TURBO);
        let fire = (if self.toggle { gun.buttons } else { pressed }).contains(PointerButtons::PRIMARY);
        let (cursor, pause) =
            (gun.buttons.contains(PointerButtons::SECONDARY), pressed.contains(PointerButtons::PAUSE));
        bits([fire, cursor, self.toggle, pause, false, false, on_screen(gun).is_none(), false]) << 24 | 0xFF_FFFF
    }

    /// The guns take turns, and the report says whose it has just been.
    fn justifier_report(&mut self, [pink, blue]: [Pointer; 2]) -> u32 {
        self.toggle = !self.toggle;
        let [trigger, start] = [PointerButtons::PRIMARY, PointerButtons::SECONDARY]
            .map(|button| [blue, pink].map(|gun| gun.buttons.contains(button)));
        0x000E_5500 | bits([trigger[0], trigger[1], start[0], start[1], self.toggle]) << 3
    }

    /// The port's two data lines. `pin` is its bit of $4201, which picks a multitap's pair of pads.
    pub fn clock(&mut self, device: Device, pin: bool) -> u8 {
        let mut next = |index: usize| {
            let bits = self.shift[index];
            self.shift[index] = bits << 1 | 1;
            (bits >> 31) as u8
        };
        match device {
            Device::Unplugged => 0,
            Device::Multitap if pin => next(0) | next(1) << 1,
            Device::Multitap => next(2) | next(3) << 1,
            _ => next(0),
        }
    }

    /// While the strobe is high a pad shows its first button, a multitap makes itself known, and a mouse changes its
    /// sensitivity.
    pub fn clock_while_strobed(&mut self, input: &Controllers, port: usize) -> u8 {
        match input.devices[port] {
            Device::Pad => input.pads[port].contains(Buttons::B).into(),
            Device::Multitap => 2,
            Device::Mouse => {
                self.sensitivity = (self.sensitivity % 3 + 1) % 3;
                0
            }
            _ => 0,
        }
    }
}
