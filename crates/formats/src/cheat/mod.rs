//! Cheat codes as people type them, RetroArch's `.cht` files, and a search of work RAM.

mod code;
mod list;
mod search;

pub use code::{CodeError, parse_codes};
pub use list::{Entry, ListError, read_cht, write_cht};
pub use search::{Comparison, RamSearch};
