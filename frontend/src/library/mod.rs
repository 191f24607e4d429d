//! The user's games: those in their folders, and those played lately.

mod recent;
mod scan;

use std::io::Cursor;
use std::path::{Path, PathBuf};

pub use recent::Recent;
pub use scan::{Entry, Scan};

use crate::disk;
use crate::folders::Folders;
use crate::game::Location;

/// Named after the game's path, so that the library need not open a ROM to find it.
pub fn thumbnail_path(folders: &Folders, location: &Location) -> PathBuf {
    let (name, place) = (location.name(), location.path.as_os_str().as_encoded_bytes());
    folders.data.join("thumbnails").join(format!(
        "{:08x}{:08x}.png",
        crc32fast::hash(place),
        crc32fast::hash(name.as_bytes())
    ))
}

/// Reads one of our own pictures.
pub fn read_png(path: &Path) -> Option<egui::ColorImage> {
    let mut reader = png::Decoder::new(Cursor::new(disk::read(path, 1 << 20).ok()?)).read_info().ok()?;
    let size = [reader.info().width as usize, reader.info().height as usize];
    let mut rgb = vec![
        0;
        reader
            .output_buffer_size()
            .filter(|&bytes| size.iter().all(|&side| side <= 512) && bytes == size[0] * size[1] * 3)?
    ];
    reader.next_frame(&mut rgb).ok()?;
    Some(egui::ColorImage::from_rgb(size, &rgb))
}
