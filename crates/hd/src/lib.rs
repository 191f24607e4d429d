//! The part of high-definition graphics that needs no GPU.
//!
//! A [`Capture`] watches a frame being drawn and describes it as a [`Scene`]: every layer of every dot, before they are
//! stacked. A GPU can then stack them at any scale, with Mode 7 sampled more finely and tiles replaced from a [`Pack`].
//! A [`Dump`] collects a game's tiles as the start of a pack. docs/graphics.md describes the manifest.
//!
//! ```
//! use supercycle::{Config, Console, Rom};
//! use supercycle_hd::{Capture, Scene};
//!
//! # fn main() -> Result<(), Box<dyn std::error::Error>> {
//! let rom = Rom::parse(&std::fs::read("../../tests/cartridges/game.sfc")?)?;
//! let mut console = Console::new(rom, Config::default());
//! (0..30).for_each(|_| console.run_frame());
//!
//! let (mut capture, mut scene) = (Capture::default(), Scene::default());
//! capture.mode7_scale = Some(4);
//! capture.run_frame(&mut console, &mut scene);
//! assert_eq!(scene.size(), [1024, 896]);
//! # Ok(())
//! # }
//! ```
#![forbid(unsafe_code)]

mod capture;
mod dump;
pub mod limits;
mod manifest;
mod pack;
mod plane;
pub mod scene;
mod tile;

pub use capture::{Capture, Recorder};
pub use dump::Dump;
pub use manifest::{Entry, Hash, MANIFEST, Manifest, Sheet};
pub use pack::{ATLAS_COLUMNS, Pack, PackError};
pub use scene::Scene;
