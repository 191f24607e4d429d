//! What is plugged into the console, and the computer's mouse as its mouse or gun.

use supercycle::{Controllers, Device, Pointer, PointerButtons};

/// How far the d-pad moves a pointer in a frame.
const PAD_SPEED: f64 = 3.0;

#[derive(Default)]
pub struct Pointing {
    devices: [Device; 2],
    /// The pixel of the picture under the mouse. It may lie outside.
    pub aim: Option<[f32; 2]>,
    /// Motion that the game has yet to get.
    motion: [f64; 2],
    /// Where player 2's d-pad has put the second Justifier, from the middle of the picture.
    second_aim: [f64; 2],
}

impl Pointing {
    pub fn plug(&mut self, devices: [Device; 2]) {
        self.devices = devices;
    }

    pub fn has_mouse(&self) -> bool {
        self.devices.contains(&Device::Mouse)
    }

    pub fn has_gun(&self) -> bool {
        matches!(self.devices[1], Device::SuperScope | Device::Justifier)
    }

    /// How many pads the console takes.
    pub fn players(&self) -> usize {
        match self.devices {
            [Device::Multitap, _] => 8,
            [_, Device::Multitap] => 5,
            _ => 2,
        }
    }

    pub fn moved(&mut self, right: f64, down: f64) {
        self.motion = [self.motion[0] + right, self.motion[1] + down];
    }

    pub fn forget_motion(&mut self) {
        self.motion = [0.0; 2];
    }

    /// Completes a frame's input. Player 1 has the computer's mouse, and player 2 steers any second pointer by d-pad.
    pub fn complete(&mut self, controllers: &mut Controllers, buttons: [PointerButtons; 2]) {
        use supercycle::Buttons as Pad;
        controllers.devices = self.devices;
        let pad = controllers.pads[1];
        let axis = |more, less| PAD_SPEED * (f64::from(pad.contains(more)) - f64::from(pad.contains(less)));
        let steering = [axis(Pad::RIGHT, Pad::LEFT), axis(Pad::DOWN, Pad::UP)];
        let pointer = |[x, y]: [f64; 2], player: usize| Pointer { x: x as i16, y: y as i16, buttons: buttons[player] };
        let motion = self.motion.map(f64::trunc);
        self.motion = self.motion.map(f64::fract);
        let aim = self.aim.map_or([-1.0; 2], |aim| aim.map(|at| f64::from(at.floor())));
        self.second_aim = [0, 1].map(|axis| (self.second_aim[axis] + steering[axis]).clamp(-136.0, 136.0));
        let second_gun = pointer([self.second_aim[0] + 128.0, self.second_aim[1] + 112.0], 1);
        controllers.pointers = match self.devices {
            [_, Device::SuperScope] => [Pointer::default(), pointer(aim, 0)],
            [_, Device::Justifier] => [second_gun, pointer(aim, 0)],
            [Device::Mouse, Device::Mouse] => [pointer(motion, 0), pointer(steering, 1)],
            devices => {
                devices.map(|device| if device == Device::Mouse { pointer(motion, 0) } else { Pointer::default() })
            }
        };
    }
}
