//! Getting the picture and the menus onto the screen.

mod geometry;
pub mod presenter;
mod screen;
mod stage;
#[cfg(test)]
mod tests;

pub use geometry::View;
pub use stage::{Stage, UiFrame};
