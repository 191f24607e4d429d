//! The PPU, driven through its ports.

mod law;
