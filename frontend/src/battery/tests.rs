use std::fs;

use super::*;
use crate::testing::Home;

fn battery(home: &Home, beside: &str) -> Battery {
    let file = SaveFile::open(Some(home.path(beside)), &home.path("data"), &home.notices).unwrap();
    let save_ram = file.stored.get(..4).unwrap_or(b"none").to_vec();
    Battery::new(file, &save_ram, home.writer.clone())
}

fn save(battery: &mut Battery, save_ram: &[u8]) -> Option<Vec<u8>> {
    battery.watch(save_ram, Instant::now());
    battery.finish()
}

fn kept(home: &Home, save: &[u8]) -> bool {
    home.read(&format!("data/replaced-{:08x}.srm", crc32fast::hash(save))).is_some_and(|bytes| bytes == save)
}

#[test]
fn a_save_is_written_a_second_after_it_settles_with_a_backup() {
    let home = Home::new();
    home.file("game.srm", b"old!+clock");
    let (mut battery, start) = (battery(&home, "game.srm"), Instant::now());
    for (ms, save_ram, on_disk) in
        [(0, b"half", b"old!"), (500, b"full", b"old!"), (1400, b"full", b"old!"), (1500, b"full", b"full")]
    {
        assert!(!home.heard("Saved"));
        battery.watch(save_ram, start + Duration::from_millis(ms));
        assert_eq!(home.read("game.srm").unwrap(), [on_disk, &b"+clock"[..]].concat());
    }
    assert!(home.heard("Saved"));
    assert_eq!(home.read("game.srm.bak").unwrap(), b"old!+clock");
}

#[test]
fn a_save_that_never_settles_is_written_all_the_same() {
    let home = Home::new();
    let (mut battery, start) = (battery(&home, "game.srm"), Instant::now());
    (0..=10u32).for_each(|tick| battery.watch(&tick.to_le_bytes(), start + AT_LATEST * tick / 10));
    assert_eq!(home.read("game.srm").unwrap(), 10u32.to_le_bytes());
}

/// A file stands where the folder should be, which stops even the superuser.
#[test]
fn a_folder_that_cannot_be_written_is_noticed_at_load_and_the_save_goes_elsewhere() {
    let home = Home::new();
    home.file("games", b"");
    let mut first = battery(&home, "games/game.srm");
    assert!(home.heard("saves go to"));
    assert_eq!(save(&mut first, b"mine"), None);
    assert_eq!(battery(&home, "games/game.srm").seen, b"mine");
}

#[test]
fn a_save_that_fits_nowhere_is_reported_and_kept_until_it_does() {
    let home = Home::new();
    let mut battery = battery(&home, "games/game.srm");
    fs::remove_dir(home.path("games")).unwrap();
    let blocks = [home.file("games", b""), home.file("data", b"")];
    assert_eq!(save(&mut battery, b"mine").unwrap(), b"mine");
    assert!(battery.has_failed() && home.heard("Not saved yet") && !home.heard("Saved"));
    blocks.iter().for_each(|path| fs::remove_file(path).unwrap());
    battery.watch(b"mine", Instant::now() + AT_LATEST);
    assert_eq!(home.read("games/game.srm").unwrap(), b"mine");
    assert!(home.heard("Saved"));
}

#[test]
fn two_copies_keep_each_others_saves() {
    let home = Home::new();
    let (mut first, mut second) = (battery(&home, "game.srm"), battery(&home, "game.srm"));
    save(&mut first, b"1111");
    save(&mut second, b"2222");
    assert!(home.heard("Another program changed") && kept(&home, b"1111"));
}

#[test]
fn an_old_state_does_not_destroy_a_newer_save() {
    let home = Home::new();
    let mut battery = battery(&home, "game.srm");
    battery.watch(b"new!", Instant::now());
    battery.replaced(b"old!");
    save(&mut battery, b"old!");
    assert_eq!(home.read("game.srm").unwrap(), b"new!");
    save(&mut battery, b"next");
    assert!(home.heard("after a state was loaded") && kept(&home, b"new!"));
}
