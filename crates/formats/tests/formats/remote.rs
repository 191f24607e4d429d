use proptest::prelude::*;
use supercycle::{Config, Console};
use supercycle_formats::remote::{self, Command, Key, Place, Space, parse};

fn bus(address: u32) -> Place {
    Place { space: Space::Bus, address }
}

fn ram(address: u32) -> Place {
    Place { space: Space::Ram, address }
}

fn console() -> Console {
    Console::new(crate::game(), Config::default())
}

#[test]
fn commands_are_read_as_trackers_send_them() {
    for (text, command) in [
        ("VERSION", Command::Version),
        ("GET_STATUS\r\n\0", Command::Status),
        ("READ_CORE_MEMORY 00ffb0 80\n", Command::Read(bus(0xFFB0), 80)),
        ("READ_CORE_RAM 0x2000A 1", Command::Read(ram(0x2_000A), 1)),
        ("WRITE_CORE_MEMORY 7e0010 0a FF 3\n", Command::Write(bus(0x7E_0010), vec![10, 255, 3])),
        ("WRITE_CORE_RAM 10 0X1f", Command::Write(ram(16), vec![31])),
        ("SAVE_STATE_SLOT 2", Command::SaveSlot(2)),
        ("LOAD_STATE_SLOT 9", Command::LoadSlot(9)),
        ("SHOW_MSG Got the  bow", Command::Show("Got the bow".into())),
        ("UNKNOWN\n\nPAUSE_TOGGLE\n", Command::Key(Key::Pause)),
    ] {
        assert_eq!(parse(text.as_bytes()), [command]);
    }
    assert_eq!(parse("RESET\n".repeat(remote::MOST_COMMANDS).as_bytes()).len(), remote::MOST_COMMANDS);
}

#[test]
fn a_faulty_command_does_nothing_at_all() {
    let (many, long) = ("RESET\n".repeat(remote::MOST_COMMANDS + 1), "RESET".to_owned() + &" ".repeat(65_507));
    for text in ["WRITE_CORE_RAM 0 01 100", "WRITE_CORE_RAM 0 01 zz", "READ_CORE_RAM 0", "READ_CORE_RAM 0 -1"] {
        assert_eq!(parse(text.as_bytes()), []);
    }
    for bytes in [b"RESET now", &b"\0\x01\0\x08\nRESET\n"[..], b"\xFF\nRESET\n", many.as_bytes(), long.as_bytes()] {
        assert_eq!(parse(bytes), []);
    }
}

#[test]
fn answers_have_retroarchs_form() {
    let console = console();
    let answer = |place: Place, count| place.read_answer(place.read(&console, count));
    assert_eq!(
        answer(bus(0x8000), 2),
        format!("READ_CORE_MEMORY 8000 {:02X} {:02X}\n", crate::GAME[0], crate::GAME[1])
    );
    assert_eq!(answer(bus(0x2140), 1), "READ_CORE_MEMORY 2140 -1 no descriptor for address\n");
    assert_eq!(answer(ram(0x40_FFC0), 32), "READ_CORE_RAM 40ffc0 -1\n");
    assert!(answer(bus(0x7E_0000), remote::MOST_BYTES).len() <= remote::LONGEST_DATAGRAM);
    assert!(answer(bus(0x7E_0000), remote::MOST_BYTES + 1).contains("-1 too many"));
    // The low mirror of work RAM ends at $1FFF.
    assert_eq!(bus(0x1FFE).read(&console, 9).unwrap(), console.work_ram()[0x1FFE..0x2000]);
    assert_eq!(bus(0x7E_0010).write_answer(Ok(3)).unwrap(), "WRITE_CORE_MEMORY 7e0010 3\n");
    assert_eq!(bus(0).write_answer(Err("why")).unwrap(), "WRITE_CORE_MEMORY 0 -1 why\n");
    assert_eq!(ram(0).write_answer(Ok(1)), None);
    assert_eq!(remote::status(None, false), "GET_STATUS CONTENTLESS\n");
    assert_eq!(remote::status(Some(("Road, The", 0xAB)), true), "GET_STATUS PAUSED super_nes,Road__The,crc32=ab\n");
}

#[test]
fn a_write_is_whole_or_leaves_nothing() {
    let mut console = console();
    assert_eq!(ram(0x1_FFFF).write(&mut console, &[1, 2]), Ok(true));
    assert_eq!((console.peek(0x7F_FFFF), console.save_ram()[0]), (1, 2));
    assert_eq!(bus(0x70_0000).write(&mut console, &[2]), Ok(false));
    let before = console.snapshot();
    // ROM; RAM and then ROM; RAM and then registers; and one byte more than save RAM, which its mirror would spoil.
    let (other, size) = (!console.peek(0x8000), console.save_ram().len());
    assert_eq!(bus(0x8000).write(&mut console, &[other]), Err("descriptor data is readonly"));
    assert!(bus(0xFFFF).write(&mut console, &[!crate::GAME[0x7FFF], 7]).is_err());
    assert_eq!(bus(0x1FFF).write(&mut console, &[7, 7]), Err("no descriptor for address"));
    assert!(bus(0x70_0000).write(&mut console, &[vec![7; size], vec![8]].concat()).is_err());
    assert!(console.snapshot() == before);
}

proptest! {
    #![proptest_config(ProptestConfig { rng_seed: proptest::test_runner::RngSeed::Fixed(1), ..ProptestConfig::with_cases(64) })]

    #[test]
    fn a_confirmed_write_reads_back_anywhere(line in "WRITE_CORE_(RAM|MEMORY) (7e|1|ffff|)[0-9a-f]{1,4}( [0-9a-f]{2}){0,9}") {
        let mut console = console();
        let [Command::Write(place, bytes)] = &parse(line.as_bytes())[..] else { panic!("{line}") };
        let before = console.snapshot();
        match place.write(&mut console, bytes) {
            Ok(_) => prop_assert_eq!(&place.read(&console, bytes.len()).unwrap(), bytes),
            Err(_) => prop_assert!(console.snapshot() == before),
        }
    }
}
