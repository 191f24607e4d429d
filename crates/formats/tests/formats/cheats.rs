use supercycle::Cheat;
use supercycle_formats::cheat::{Comparison, Entry, ListError, RamSearch, parse_codes, read_cht, write_cht};

fn cheat(address: u32, value: u8) -> Cheat {
    Cheat { address, value, compare: None }
}

/// By fullsnes's tables, C222-D4DD is AD DD0200: bits i, j, l, q, r, t and u, which make $00D0D8.
#[test]
fn game_genie() {
    for typed in ["C222-D4DD", " c222-d4dd ", "C222–D4DD", "C222 - D4DD"] {
        assert_eq!(parse_codes(typed).unwrap(), [cheat(0x00_D0D8, 0xAD)]);
    }
}

#[test]
fn action_replay_and_raw_codes_as_people_type_them() {
    let typed = "7E0DBE63|7e0dbe:63|7E0DBE 63|7E0D BE63|7E0DBE=63|$7E0DBE = $63|0x7E0DBE=0x63|7EODBE63|7E:0DBE:63|7e0dbe/63|7E0DBE-63";
    for code in typed.split('|') {
        assert_eq!(parse_codes(code).unwrap(), [cheat(0x7E_0DBE, 0x63)], "{code}");
    }
    assert_eq!(parse_codes("00D0D8=CE?AD").unwrap(), [Cheat { compare: Some(0xCE), ..cheat(0x00_D0D8, 0xAD) }]);
    for joint in ["+", " + ", ",", ";", " ", "\r\n"] {
        assert_eq!(parse_codes(&format!("7E000102{joint}C222-D4DD")).unwrap().len(), 2);
    }
}

#[test]
fn a_rejection_is_explained() {
    for (code, reason) in [
        ("", "no code"),
        ("7E0DBEXX", "value that you want"),
        ("7E0DBE??", "value that you want"),
        ("7E0DBG63", "'G'"),
        ("7E0DBÉ63", "'É'"),
        ("7E0DBE6", "AAAAAADD"),
        ("050D8ADXXXX120", "Gold Finger"),
        ("DEADCODE", "program"),
    ] {
        let message = parse_codes(code).unwrap_err().to_string();
        assert!(message.contains(reason), "{code}: {message}");
    }
}

#[test]
fn cht_files_in_the_forms_that_people_save() {
    let entries = [
        Entry { name: "無敵 = yes".into(), code: "7E0DBE63+C222-D4DD".into(), enabled: true },
        Entry { name: "Broken".into(), code: "7E0DBEXX".into(), enabled: false },
    ];
    let clean = write_cht(&entries);
    let utf16 = format!("\u{FEFF}{clean}").encode_utf16().flat_map(u16::to_le_bytes).collect();
    let messy = format!("\u{FEFF}\n# mine\n{}\n\n", clean.replace("cheat", "  CHEAT").replace("true", "\"TRUE\""))
        .replace('\n', "\r\n");
    let (commented, old_mac) = (clean.replace("true", "true  # mine"), clean.replace('\n', "\r"));
    for file in [clean.into_bytes(), messy.into_bytes(), utf16, commented.into_bytes(), old_mac.into_bytes()] {
        assert_eq!(read_cht(&file).unwrap(), entries);
    }
    let joined = write_cht(&entries[..1]) + &write_cht(&entries[1..]);
    assert_eq!(read_cht(joined.as_bytes()).unwrap(), entries);
    assert_eq!(read_cht(b"cheats = 1\n<html>"), Err(ListError::Line(2)));
    assert_eq!(read_cht(b"volume = 1"), Err(ListError::NotAList));
}

#[test]
fn retroarchs_own_cheats_become_raw_codes() {
    // 3518 is $0DBE, 999 is $03E7, and size 4 means 16 bits.
    let file =
        b"cheat0_handler = \"1\"\ncheat0_address = \"3518\"\ncheat0_value = \"999\"\ncheat0_memory_search_size = \"4\"";
    assert_eq!(read_cht(file).unwrap()[0].code, "7E0DBE:E7+7E0DBF:03");
}

#[test]
fn a_search_narrows_to_the_value() {
    let mut search = RamSearch::new(&[3, 3, 3, 9], false);
    search.narrow(&[2, 3, 2, 1], Comparison::Less);
    search.narrow(&[2, 3, 5, 1], Comparison::Same);
    search.narrow(&[2, 3, 5, 1], Comparison::Equals(2));
    assert_eq!(search.results().collect::<Vec<_>>(), [(0x7E_0000, 2)]);

    let mut search = RamSearch::new(&[0, 0xFF, 0], true);
    search.narrow(&[0, 0, 1], Comparison::Greater);
    assert_eq!(search.results().collect::<Vec<_>>(), [(0x7E_0001, 0x100)]);
    assert_eq!(search.code(0x7E_0001, 0x100), "7E0001:00+7E0002:01");
}
