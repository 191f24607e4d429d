//! What `supercycle-test` is made of. It needs no display, GPU or sound library.

pub mod battery;
pub mod case;
pub mod commands;
pub mod files;
pub mod libretro;
pub mod script;
pub mod suite;
pub mod vectors;
