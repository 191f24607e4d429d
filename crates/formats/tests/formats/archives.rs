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

/// A 7z archive of `packed` bytes and then `list`.
fn seven_zip_with_list(packed: &[u8], list: &[u8]) -> Vec<u8> {
    let sizes = [packed.len(), list.len()].map(|size| (size as u64).to_le_bytes());
    let start = [sizes.as_flattened(), &crc32fast::hash(list).to_le_bytes()].concat();
    [&b"7z\xBC\xAF\x27\x1C\0\x04"[..], &crc32fast::hash(&start).to_le_bytes(), &start, packed, list].concat()
}

/// One byte of packed data that LZMA2 is said to unpack to 256 MiB.
const HUGE_BLOCK: &[u8] = b"\x06\0\x01\x09\x01\0\x07\x0B\x01\0\x01\x21\x21\x01\x10\x0C\xF0\0\0\0\x10\0";

#[test]
fn a_7z_list_is_measured_before_it_is_unpacked() {
    let file = seven_zip_with_list(&[0], &[b"\x17", HUGE_BLOCK, b"\0"].concat());
    assert!(refusal(&file).contains("list of files is larger than the limit of 4 MiB"));
    assert!(refusal(&seven_zip_with_list(&[0], &[b"\x17", &HUGE_BLOCK[..12]].concat())).contains("damaged"));
    assert!(refusal(&[&file[..8], &[0; 99]].concat()).contains("missing"));
}

#[test]
fn what_precedes_a_rom_in_a_solid_block_counts_towards_the_search() {
    // Two files share the block, and the second has its last 32 KiB.
    let files = b"\x08\x0D\x02\x09\xF0\0\x80\xFF\x0F\0\0\x05\x02\x11\x09\0v\0\0\0g\0\0\0\0\0";
    let file = seven_zip_with_list(&[0], &[b"\x01\x04", HUGE_BLOCK, files].concat());
    assert!(
        matches!(rom_file::find(Cursor::new(&file)), Ok(Contents::Several { names, best: None }) if names == ["g"])
    );
    assert!(refusal(&file).contains("too large to search"));
}

/// The end of a zip archive whose list of `count` files has `size` bytes and starts at byte 4.
fn zip_end(count: u16, size: usize) -> Vec<u8> {
    let counts = [count.to_le_bytes(); 2];
    [b"PK\x05\x06\0\0\0\0", counts.as_flattened(), &(size as u32).to_le_bytes(), &[4, 0, 0, 0, 0, 0]].concat()
}

#[test]
fn a_zip_list_is_bounded_before_it_is_held() {
    let counts = [3_000_000u64.to_le_bytes(); 2];
    let record = [&b"PK\x06\x06"[..], &[0; 20], counts.as_flattened(), &[0; 16]].concat();
    let millions = [&b"PK\x03\x04"[..], &record, b"PK\x06\x07", &[0; 16], &zip_end(u16::MAX, 0)].concat();
    assert!(refusal(&millions).contains("more than 50000 files"));

    // Each entry has a name of 65,535 bytes.
    let list = [&b"PK\x01\x02"[..], &[0; 24], &[0xFF; 2], &[0; 16], &[b'a'; 0xFFFF]].concat().repeat(300);
    let wordy = [&b"PK\x03\x04"[..], &list, &zip_end(300, list.len())].concat();
    assert!(refusal(&wordy).contains("list of files is larger than the limit of 16 MiB"));
}

#[test]
fn a_zip_member_that_is_mostly_padding_is_refused() {
    let mut file = zip(&[("game.sfc", GAME)]);
    let entry = file.windows(4).rposition(|bytes| bytes == b"PK\x01\x02").unwrap();
    file[entry + 24..][..4].copy_from_slice(&1u32.to_le_bytes());
    assert!(refusal(&file).contains("mostly padding"));
}
