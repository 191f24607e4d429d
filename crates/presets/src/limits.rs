//! The largest preset that is accepted.

const MIB: usize = 1 << 20;

/// Bytes of a preset or shader file.
pub const TEXT_FILE: usize = 4 * MIB;
/// Bytes of an image file.
pub const IMAGE_FILE: usize = 32 * MIB;
/// Bytes read in all. A file counts each time that it is named.
pub const BYTES_READ: usize = 256 * MIB;
/// Files read in all, counted in the same way.
pub const FILES_READ: usize = 10_000;
/// How deep `#include` and `#reference` nest.
pub const NESTING: usize = 32;
/// Bytes of a path in a preset or shader.
pub const PATH: usize = 1024;
/// Lines of the form `key = value`, in a preset and all that it refers to.
pub const SETTINGS: usize = 50_000;
/// Bytes of all shaders, with what they include.
pub const SOURCE: usize = 64 * MIB;
/// Passes.
pub const PASSES: usize = 64;
/// Parameters.
pub const PARAMETERS: usize = 4096;
/// Bytes of a parameter's name or description.
pub const NAME: usize = 256;
/// Lookup images.
pub const IMAGES: usize = 64;
/// The width or height of a lookup image, or of the output of a pass.
pub const SIDE: u32 = 8192;
/// Pixels of all lookup images together.
pub const IMAGE_PIXELS: usize = 128 * MIB;
/// The factor by which a pass scales.
pub const SCALE: f32 = 64.0;
/// Bytes of the outputs of all passes. A pass that feeds back needs as much again.
pub const PASS_BYTES: u64 = 2 << 30;
