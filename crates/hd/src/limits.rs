//! The largest texture pack that is accepted.

/// Bytes of a manifest.
pub const MANIFEST: usize = supercycle_formats::limits::TEXT;
/// Pixels across for each of the console's.
pub const SCALE: u32 = 8;
/// Images in a pack.
pub const SHEETS: usize = 1024;
/// Entries in a manifest. At the largest scale they fill a texture of 8,192 pixels square.
pub const TILES: usize = 16_384;
/// Bytes of the path of an image.
pub const PATH: usize = 240;
/// The width or height of an image.
pub const IMAGE_SIDE: u32 = 4096;
/// Pixels of all images together.
pub const PIXELS: u64 = 1 << 28;
/// Bytes of one image file.
pub const IMAGE_FILE: usize = 64 << 20;
/// Bytes of all image files together.
pub const IMAGE_FILES: usize = 512 << 20;
/// The palettes that a dump keeps for one tile, so that fades do not fill it.
pub const DUMPED_PALETTES: usize = 16;
