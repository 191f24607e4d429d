//! Getting the picture and the menus onto the screen.

mod geometry;
mod gpu;
mod hd;
#[cfg(test)]
mod hd_tests;
mod painter;
pub mod presenter;
mod presets;
mod screen;
mod stage;
#[cfg(test)]
mod tests;

pub use geometry::View;
pub use presets::{InUse, Knob, check_preset};
pub use stage::{Stage, UiFrame};
