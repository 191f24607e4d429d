//! Text that users write or are given: cheats, manifests and remote commands.

use std::cell::RefCell;
use std::path::Path;

use supercycle::{Config, Console, Output};
use supercycle_formats::{cheat, remote};
use supercycle_harness::case::on_console::Trial;
use supercycle_harness::suite::manifest;

use crate::game;

thread_local! {
    /// Making a console takes longer than reading any text.
    static CONSOLE: RefCell<Console> = RefCell::new(Console::new(game(), Config::default()));
}

pub fn seeds_of(texts: &[&str]) -> Vec<Vec<u8>> {
    texts.iter().map(|text| text.as_bytes().to_vec()).collect()
}

pub fn cheat(bytes: &[u8]) -> bool {
    let entries = cheat::read_cht(bytes).unwrap_or_default();
    if !entries.is_empty() {
        let again = cheat::read_cht(cheat::write_cht(&entries).as_bytes()).expect("a list of our own");
        assert_eq!(again.len(), entries.len());
    }
    let texts = entries.into_iter().map(|entry| entry.code).chain([String::from_utf8_lossy(bytes).into()]);
    let cheats: Vec<_> = texts.flat_map(|text| cheat::parse_codes(&text)).flatten().collect();
    if !cheats.is_empty() {
        let mut console = Console::new(game(), Config::default());
        console.set_cheats(&cheats);
        console.set_output(Output::NONE);
        console.run_frame();
    }
    !cheats.is_empty()
}

pub fn cheat_seeds() -> Vec<Vec<u8>> {
    seeds_of(&[
        include_str!("../../../crates/formats/tests/samples/v1.cht"),
        "C222-D4DD+7E0DBE63, 7E0DBE 63;$7E0DBE=$63 00D0D8=CE?AD 700000/01",
        "cheats = 1\ncheat0_handler = 1\ncheat0_address = 16\ncheat0_value = 3\ncheat0_cheat_type = 1\ncheat0_memory_search_size = 4\ncheat0_big_endian = true",
    ])
}

/// Reads the cases, with their conditions and input scripts. No file that they name is opened.
pub fn manifest(bytes: &[u8]) -> bool {
    let nowhere = Path::new("/nonexistent");
    let Ok(entries) = manifest::parse(&supercycle_formats::text(bytes), "suite", nowhere, nowhere) else {
        return false;
    };
    let is_ready = |mut entry: manifest::Entry| {
        assert!(entry.blob.is_none() || entry.case.rom.strip_prefix(nowhere).is_ok_and(manifest::stays_inside));
        entry.case.symbols = None;
        if let Some(Ok(script)) = entry.case.input.as_deref().map(str::parse::<supercycle_harness::script::Script>) {
            _ = [0, 1, 7, u32::MAX.into()].map(|frame| script.at(frame));
        }
        let mut conditions = entry.case.expect.iter().chain(&entry.case.until);
        !conditions.any(|text| text.contains("picture") || text.contains("frames"))
            && Trial::new(&entry.case, game(), nowhere, false).is_ok()
    };
    entries.into_iter().map(is_ready).filter(|&ready| ready).count() > 0
}

pub fn manifest_seeds() -> Vec<Vec<u8>> {
    let conditions = r#"["7E0010+2=0510", "$00:0010!=$1005", "stp", "text=hi", "hash=0,0,256,224 0123456789abcdef", "loudness=1 200"]"#;
    seeds_of(&[
        &format!(
            "[defaults]\nrom = 'a.sfc'\nframes = 9\n[[case]]\nport = true\nuntil = 'pc=8000'\nexpect = {conditions}\ninput = 'start@1,2:a@0+9,reset@6,play@7'\nregion = 'PAL'\nseeds = 2"
        ),
        &format!(
            "[sources.s]\nrepository = 'a/b'\nauthor = ''\nlicence = ''\nprovenance = ''\n[[case]]\nsource = 's'\nrom = 'c/d.sfc'\nblob = '{}'\nframes = 1\nexpect = 'stp'\nbasis = 'x'",
            "a".repeat(40)
        ),
    ])
}

pub fn remote(bytes: &[u8]) -> bool {
    let commands = remote::parse(bytes);
    CONSOLE.with_borrow_mut(|console| {
        for command in &commands {
            let answer = match command {
                remote::Command::Read(place, count) => Some(place.read_answer(place.read(console, *count))),
                remote::Command::Write(place, bytes) => {
                    place.write_answer(place.write(console, bytes).map(|_| bytes.len()))
                }
                _ => None,
            };
            assert!(answer.is_none_or(|answer| answer.len() <= remote::LONGEST_DATAGRAM));
        }
    });
    !commands.is_empty()
}

pub fn remote_seeds() -> Vec<Vec<u8>> {
    seeds_of(&[
        "READ_CORE_MEMORY 00ffb0 80\nREAD_CORE_RAM 0x2000A 1\nVERSION\nGET_STATUS\r\n\0",
        "WRITE_CORE_MEMORY 7e0010 0a FF 3\nWRITE_CORE_RAM 10 0X1f\nSAVE_STATE_SLOT 2\nSHOW_MSG Got the bow\nPAUSE_TOGGLE",
    ])
}
