//! Behaviour of the 5A22 that commercial games depend on.

#[path = "../common/mod.rs"]
mod common;

mod dma;
mod interrupts;
mod leniency;
mod open_bus;
mod pads;
