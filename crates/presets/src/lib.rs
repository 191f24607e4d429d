//! Reads a RetroArch shader preset (`.slangp`), its shaders and its images into the form that librashader compiles.
//!
//! librashader's own readers trust their files: an `#include` cycle overflows the stack, and nothing has a size limit.
//! These read every file through one function, and stay within [`limits`].
#![forbid(unsafe_code)]

mod files;
pub mod limits;
mod preset;
mod settings;
mod source;

use std::path::PathBuf;

pub use preset::{Parameter, PassSizes, Preset};

/// Why a preset cannot be used.
#[derive(Debug, thiserror::Error)]
#[allow(missing_docs)]
pub enum PresetError {
    #[error("{} cannot be read: {reason}", file.display())]
    File { file: PathBuf, reason: String },
    #[error("{}, line {line}: {message}", file.display())]
    Line { file: PathBuf, line: usize, message: String },
    #[error("it has no `{0}`")]
    Missing(String),
    #[error("it has more than {limit} {what}")]
    TooMany { what: &'static str, limit: u64 },
    #[error("pass {pass} would be {width} by {height} pixels, and the limit is {most} each way", most = limits::SIDE)]
    PassTooLarge { pass: usize, width: u32, height: u32 },
}

/// Adds to a running total, and fails once that is past its limit.
fn spend(total: &mut usize, amount: usize, limit: usize, what: &'static str) -> Result<(), PresetError> {
    *total = total.saturating_add(amount);
    if *total <= limit { Ok(()) } else { Err(PresetError::TooMany { what, limit: limit as u64 }) }
}
