//! Targets that take messages from another program.

pub mod dap;
pub mod netplay;
