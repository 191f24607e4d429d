//! The debugger, on our own cartridges and on small programs.

mod breakpoints;
mod dap;
mod edits;
mod looking;
mod motion;
#[path = "../../../core/tests/common/program.rs"]
mod program;
mod rig;
