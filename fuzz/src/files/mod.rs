//! Targets that read a file or a message.

pub mod graphics;
pub mod rom;
pub mod script;
pub mod state;
pub mod stored;
pub mod text;
