//! Plain-data building blocks that Supercycle's chips share.
#![forbid(unsafe_code)]

mod fill;
mod ram;
mod register;

pub use fill::{Fill, Rng};
pub use ram::Ram;
pub use register::Register;

/// A loaded state holds a value that the hardware cannot reach. The text names the value.
#[derive(Clone, Copy, Debug, PartialEq, Eq, thiserror::Error)]
#[error("impossible {0}")]
pub struct InvalidState(pub &'static str);

/// One step of validating a loaded state: `what` names the value that must satisfy `holds`.
pub fn require(holds: bool, what: &'static str) -> Result<(), InvalidState> {
    if holds { Ok(()) } else { Err(InvalidState(what)) }
}

/// The television standard of a console.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, serde::Serialize, serde::Deserialize)]
pub enum Region {
    /// 262 lines, about 60 frames a second.
    Ntsc,
    /// 312 lines, about 50 frames a second.
    Pal,
}

impl Region {
    /// Master clocks a second.
    pub const fn clock_rate(self) -> u32 {
        match self {
            Self::Ntsc => 21_477_272,
            Self::Pal => 21_281_370,
        }
    }

    /// Lines in a frame without interlace.
    pub const fn lines(self) -> u16 {
        match self {
            Self::Ntsc => 262,
            Self::Pal => 312,
        }
    }

    /// Frames a second without interlace. Every other NTSC frame is 4 clocks short.
    pub fn frame_rate(self) -> f64 {
        let short = if self == Self::Ntsc { 2.0 } else { 0.0 };
        f64::from(self.clock_rate()) / (f64::from(self.lines()) * 1364.0 - short)
    }
}
