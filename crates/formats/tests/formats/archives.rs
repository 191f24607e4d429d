use std::io::{Cursor, Write};

use sevenz_rust2::{ArchiveEntry, ArchiveWriter, SourceReader};
use supercycle_formats::limits;
use supercycle_formats::rom_file::{self, Contents};

use crate::{GAME, revision, with_header, zip};

fn seven_zip(files: &[(&str, &[u8])], solid: bool) -> Vec<u8> {
    let mut writer = ArchiveWriter::new(Cursor::new(Vec::new())).unwrap();
    for block in files.chunks(if solid { files.len() } else { 1 }) {
        let entries = block.iter().map(|(name, _)| ArchiveEntry::new_file(name)).collect();
        writer
            .push_archive_entries(entries, block.iter().map(|(_, bytes)| SourceReader::new(*bytes)).collect())
            .unwrap();
    }
    writer.finish().unwrap().into_inner()
}

fn gzip(bytes: &[u8]) -> Vec<u8> {
    let mut encoder = flate2::write::GzEncoder::new(Vec::new(), flate2::Compression::fast());
    encoder.write_all(bytes).unwrap();
    encoder.finish().unwrap()
}

fn refusal(file: &[u8]) -> String {
    rom_file::best_rom(Cursor::new(file)).unwrap_err().to_string()
}

#[test]
fn every_way_of_keeping_a_rom_gives_the_same_rom() {
    let headered = with_header(GAME);
    let read_me = "Have fun!\r\n".repeat(5000);
    let messy: &[(&str, &[u8])] = &[
        ("README.sfc", read_me.as_bytes()),
        ("__MACOSX/games/._game.bin", GAME),
        ("games/.DS_Store", b"litter"),
        ("games/ゲーム.bin", &headered),
    ];
    for file in
        [GAME.to_vec(), headered.clone(), gzip(&headered), zip(messy), seven_zip(messy, true), seven_zip(messy, false)]
    {
        assert!(matches!(rom_file::find(Cursor::new(&file)), Ok(Contents::One(_))));
        assert!(rom_file::best_rom(Cursor::new(&file)).unwrap().bytes() == GAME);
    }
}

#[test]
fn several_roms_are_listed_and_the_best_header_wins() {
    let bad = revision();
    let files: &[(&str, &[u8])] = &[("bad dump.sfc", &bad), ("notes.txt", b"notes"), ("good.smc", GAME)];
    for file in [zip(files), seven_zip(files, true)] {
        let Ok(Contents::Several { names, best }) = rom_file::find(Cursor::new(&file)) else { panic!("no choice") };
        assert_eq!(names, ["bad dump.sfc", "good.smc"]);
        assert_eq!(best.unwrap().name, "good.smc");
        assert!(rom_file::member(Cursor::new(&file), "bad dump.sfc").unwrap().bytes == bad);
        assert!(rom_file::member(Cursor::new(&file), "good.smc").unwrap().bytes == GAME);
    }
}

#[test]
fn a_zip_with_a_name_in_a_legacy_encoding_opens() {
    let mut file = zip(&[("NAME.sfc", GAME)]);
    while let Some(at) = file.windows(8).position(|bytes| bytes == b"NAME.sfc") {
        file[at..at + 4].copy_from_slice(b"\xD3\xCE\xCF\xB7"); // "game" in GBK
    }
    let image = rom_file::best_image(Cursor::new(&file)).unwrap();
    assert!(rom_file::member(Cursor::new(&file), &image.name).unwrap().bytes == GAME);
}

#[test]
fn refusals_name_their_cause() {
    assert!(refusal(&zip(&[("page.sfc", &b"<html>Not found</html>".repeat(2000))])).contains("no SNES ROM"));
    assert!(refusal(&zip(&[])).contains("no SNES ROM"));
    assert!(refusal(&zip(&[("game.sfc", GAME)])[..5000]).contains("zip archive cannot be read"));
    assert!(refusal(&seven_zip(&[("game.sfc", GAME)], true)[..5000]).contains("7z archive cannot be read"));
    assert!(refusal(b"Rar!\x1A\x07\x01\x00").contains("RAR"));
}

#[test]
fn a_bomb_is_refused_at_the_limit() {
    // Gzip files may be joined, so this one unpacks to 4 GiB.
    let bomb = gzip(&[0; 1 << 20]).repeat(4096);
    assert!(refusal(&bomb).contains("limit of 16 MiB"));
    assert!(refusal(&vec![0; limits::ROM + 1]).contains("limit of 16 MiB"));
}
