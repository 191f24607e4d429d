//! Firmware and MSU-1 packs in folders. The dumps are seeded noise, so the search is told how to know them.

use std::io::{Seek, SeekFrom, Write};
use std::path::PathBuf;

use supercycle::{Firmware, PackFile, Rom};
use supercycle_formats::companions::{Companion, attach, firmware};
use tempfile::TempDir;

fn folder(files: &[(&str, &[u8])]) -> TempDir {
    let folder = TempDir::new().unwrap();
    files.iter().for_each(|(name, bytes)| std::fs::write(folder.path().join(name), bytes).unwrap());
    folder
}

fn image(title: &str, chipset: u8) -> Vec<u8> {
    let mut image = include_bytes!("../../../../tests/cartridges/game.sfc").to_vec();
    image[0x7FC0..0x7FD5].copy_from_slice(format!("{title:21}").as_bytes());
    image[0x7FD6] = chipset;
    image
}

/// It starts with `JRQM $`, as every real one does.
fn dump(seed: u8) -> Vec<u8> {
    [0x00, 0xC0, 0x97].into_iter().chain((3..0x2000u32).map(|at| (at * at / 7) as u8 ^ seed)).collect()
}

fn find(kind: Firmware, folder: &TempDir) -> Option<(Firmware, Vec<u8>)> {
    let known = [(Firmware::Dsp1, dump(1)), (Firmware::Dsp1b, dump(2)), (Firmware::Dsp2, dump(3))];
    let identify = |bytes: &[u8]| known.iter().find(|known| known.1 == bytes).map(|known| known.0);
    firmware::find(kind, &[folder.path().into()], identify).ok().map(|dump| (dump.kind, dump.bytes))
}

#[test]
fn firmware_is_found_joined_split_or_big_endian_under_any_name() {
    let (good, other) = (dump(3), dump(9));
    let swapped = |padding: &[u8]| -> Vec<u8> {
        let program = good[..0x1800].chunks(3).flat_map(|word| [&[word[2], word[1], word[0]], padding].concat());
        program.chain(good[0x1800..].chunks(2).flat_map(|word| [word[1], word[0]])).collect()
    };
    for files in [
        &[("dsp2.rom", &other[..]), ("x", &good)][..],
        &[("a", &other[..0x1800]), ("b", &good[0x1800..]), ("c", &good[..0x1800]), ("0", &other[0x1800..])],
        &[("old.bin", &swapped(&[]))],
        &[("oldest.bin", &swapped(&[0xFF]))],
    ] {
        assert_eq!(find(Firmware::Dsp2, &folder(files)), Some((Firmware::Dsp2, good.clone())));
    }
    assert_eq!(find(Firmware::Dsp2, &folder(&[("dsp2.rom", &dump(1))])), None);
}

#[test]
fn a_game_gets_its_own_dsp1_revision_or_else_the_other() {
    let both = folder(&[("a", &dump(1)), ("b", &dump(2))]);
    assert_eq!([Firmware::Dsp1, Firmware::Dsp1b].map(|kind| find(kind, &both).unwrap().1), [dump(1), dump(2)]);
    assert_eq!(find(Firmware::Dsp1, &folder(&[("b", &dump(2))])).unwrap().0, Firmware::Dsp1b);
}

#[test]
fn missing_firmware_is_named_with_the_places_searched_and_any_bad_dump() {
    let (games, system) = (folder(&[]), folder(&[("DSP2.rom", &dump(3))]));
    let rom = Rom::parse(&image("DUNGEON MASTER", 3)).unwrap();
    let error = attach(rom, Some(&games.path().join("game.sfc")), &[system.path().into()]).unwrap_err().to_string();
    let places = format!("Looked in: {}, {}", games.path().display(), system.path().display());
    assert!(error.contains("dsp2.rom") && error.contains(&places) && error.ends_with("DSP2.rom"), "{error}");
}

#[test]
fn the_user_is_told_whether_firmware_or_the_stand_in_runs() {
    let said =
        |image: &[u8]| attach(Rom::parse(image).unwrap(), None, &[PathBuf::from("none")]).unwrap().1[0].to_string();
    assert!(said(&image("PILOTWINGS", 3)).starts_with("Using the DSP-1 stand-in"));
    assert_eq!(said(&[image("PILOTWINGS", 3), dump(1)].concat()), "Using the DSP-1 firmware in the ROM file");
}

#[test]
fn a_sufami_turbo_game_finds_the_adaptors_rom() {
    let (mut adaptor, mut game) = (vec![1; 0x4_0000], vec![2; 0x8_0000]);
    adaptor[..30].copy_from_slice(b"BANDAI SFC-ADX\0\0SFC-ADX BACKUP");
    game[..14].copy_from_slice(b"BANDAI SFC-ADX");
    let system = folder(&[("anything", &adaptor)]);
    let (rom, _) = attach(Rom::parse(&game).unwrap(), None, &[system.path().into()]).unwrap();
    assert_eq!([rom.bytes()[0x100], rom.bytes()[0x10_0100]], [1, 2]);
}

#[test]
fn an_msu1_pack_is_read_in_place() {
    let folder = folder(&[("Game v1.2-7.PCM", b"track"), ("Game v1.2-x.pcm", b""), ("Other-1.pcm", b"")]);
    let open =
        || attach(Rom::parse(&image("GAME", 0)).unwrap(), Some(&folder.path().join("Game v1.2.sfc")), &[]).unwrap();
    assert!(open().0.msu1().is_none());
    let mut data = std::fs::File::create(folder.path().join("game v1.2.msu")).unwrap();
    data.seek(SeekFrom::Start(40 << 20)).and_then(|_| data.write_all(b"end")).unwrap();
    let ((rom, companions), mut buffer) = (open(), [0; 4]);
    assert!(matches!(companions[..], [Companion::Msu1 { tracks: 1, .. }]));
    let pack = rom.msu1().unwrap();
    assert_eq!((pack.read(PackFile::Data, 40 << 20, &mut buffer), &buffer), (3, b"end\0"));
    assert_eq!((pack.read(PackFile::Track(7), 1, &mut buffer), &buffer), (4, b"rack"));
    assert_eq!(pack.read(PackFile::Track(1), 0, &mut buffer), 0);
}

#[test]
fn a_folder_has_packs_if_any_file_ends_in_msu() {
    let folder = tempfile::tempdir().unwrap();
    for (file, has_packs) in [("game.sfc", false), ("other.MSU", true)] {
        std::fs::write(folder.path().join(file), "").unwrap();
        assert_eq!(supercycle_formats::companions::has_packs(folder.path()), has_packs);
    }
}

#[test]
fn a_path_on_another_machine_is_known_with_either_slash() {
    let paths = [r"\\host\a.s", "//host/a.s", r"\??\UNC\host\a.s", "/home/a.s", r"C:\a.s"];
    assert_eq!(paths.map(supercycle_formats::limits::is_on_network), [true, true, true, false, false]);
}
