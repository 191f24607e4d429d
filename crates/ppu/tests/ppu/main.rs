//! The PPU, driven through its ports.

mod backgrounds;
mod colours;
mod frames;
mod law;
mod mode7;
mod ports;
mod rig;
mod sprites;
