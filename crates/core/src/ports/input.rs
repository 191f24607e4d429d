//! What is plugged in, and what the players are doing with it.

use serde::{Deserialize, Serialize};

bitflags::bitflags! {
    /// The buttons of a pad, as $4218 shows them.
    #[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash, Serialize, Deserialize)]
    pub struct Buttons: u16 {
        /// The lower face button.
        const B = 1 << 15;
        /// The left face button.
        const Y = 1 << 14;
        /// Select.
        const SELECT = 1 << 13;
        /// Start.
        const START = 1 << 12;
        /// Up on the d-pad.
        const UP = 1 << 11;
        /// Down on the d-pad.
        const DOWN = 1 << 10;
        /// Left on the d-pad.
        const LEFT = 1 << 9;
        /// Right on the d-pad.
        const RIGHT = 1 << 8;
        /// The right face button.
        const A = 1 << 7;
        /// The upper face button.
        const X = 1 << 6;
        /// The left shoulder button.
        const L = 1 << 5;
        /// The right shoulder button.
        const R = 1 << 4;
    }
}

/// What is plugged into a controller port.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub enum Device {
    /// A pad: number 0 in the first port, and 1 in the second.
    #[default]
    Pad,
    /// Nothing.
    Unplugged,
    /// Four pads: 1 to 4 in the second port, where games expect it, or 0 and 5 to 7 in the first.
    Multitap,
    /// A mouse: the pointer with the port's number.
    Mouse,
    /// A Super Scope: pointer 1. Only the second port can tell where a gun is aimed.
    SuperScope,
    /// Two Justifiers: pointer 1 is the blue gun, and pointer 0 the pink.
    Justifier,
}

impl Device {
    /// Every device. Files name one by its place here.
    pub const ALL: [Self; 6] =
        [Self::Pad, Self::Unplugged, Self::Multitap, Self::Mouse, Self::SuperScope, Self::Justifier];
}

bitflags::bitflags! {
    /// The buttons of a mouse or gun.
    #[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash, Serialize, Deserialize)]
    pub struct PointerButtons: u8 {
        /// A mouse's left button, or a gun's trigger.
        const PRIMARY = 1;
        /// A mouse's right button, the Super Scope's Cursor, or a Justifier's Start.
        const SECONDARY = 2;
        /// Each press flips the Super Scope's turbo switch.
        const TURBO = 4;
        /// The Super Scope's Pause.
        const PAUSE = 8;
    }
}

/// A mouse or gun during one frame.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub struct Pointer {
    /// How far a mouse has moved right since the last frame, or the pixel (0 to 255) that a gun is aimed at.
    pub x: i16,
    /// The same downwards. A gun that is aimed outside the picture sees nothing.
    pub y: i16,
    /// The buttons held.
    pub buttons: PointerButtons,
}

/// Everything on the controller ports during one frame. The default is two pads with nothing held.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub struct Controllers {
    /// What is in each port. [`Device`] says which of the pads and pointers it uses.
    pub devices: [Device; 2],
    /// The buttons held on each pad.
    pub pads: [Buttons; Self::PADS],
    /// The mice or guns.
    pub pointers: [Pointer; 2],
}

impl Controllers {
    /// Two multitaps hold this many pads.
    pub const PADS: usize = 8;
}

impl From<[Buttons; 2]> for Controllers {
    fn from(pads: [Buttons; 2]) -> Self {
        let mut controllers = Self::default();
        controllers.pads[..2].copy_from_slice(&pads);
        controllers
    }
}
