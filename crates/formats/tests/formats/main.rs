//! The formats, through their public interface and with the built-in game as the ROM.

mod archives;
mod cheats;
mod companions;
mod movies;
mod patches;
mod remote;
mod stored;

use std::io::{Cursor, Write};

use supercycle::Rom;

const GAME: &[u8] = include_bytes!("../../../../tests/cartridges/game.sfc");

fn game() -> Rom {
    Rom::parse(GAME).unwrap()
}

fn with_header(image: &[u8]) -> Vec<u8> {
    [&[0; 512], image].concat()
}

/// The game with one unused byte changed, and so with a wrong checksum.
fn revision() -> Vec<u8> {
    let mut image = GAME.to_vec();
    image[0x7F00] = 1;
    image
}

fn zip(files: &[(&str, &[u8])]) -> Vec<u8> {
    let mut writer = zip::ZipWriter::new(Cursor::new(Vec::new()));
    for (name, bytes) in files {
        writer.start_file(*name, zip::write::SimpleFileOptions::default()).unwrap();
        writer.write_all(bytes).unwrap();
    }
    writer.finish().unwrap().into_inner()
}
