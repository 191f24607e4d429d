//! The `settings` target: the player's own reader and writer, on a disk in memory.
#![no_main]
#![allow(dead_code, unused_imports, reason = "the player uses the rest")]

#[path = "../../frontend/src/input/action.rs"]
mod input;
#[path = "../../frontend/src/settings/mod.rs"]
mod settings;

mod disk {
    use std::cell::RefCell;
    use std::path::Path;

    thread_local! {
        static FILE: RefCell<Vec<u8>> = RefCell::default();
    }

    pub fn read_if_there(_: &Path, _: usize) -> anyhow::Result<Option<Vec<u8>>> {
        Ok(Some(FILE.with_borrow(Vec::clone)))
    }

    pub fn write(_: &Path, bytes: &[u8]) -> anyhow::Result<()> {
        FILE.set(bytes.into());
        Ok(())
    }
}

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| {
    disk::write("".as_ref(), bytes).unwrap();
    let (mut file, mut changed, opened) = settings::SettingsFile::open("settings.toml".into());
    changed.sound.mute ^= true;
    changed.set_overrides("ab", settings::Overrides { lenient_echo: true, ..Default::default() });
    if opened.is_ok() && file.store(&changed).is_ok() {
        let (_, read_back, reopened) = settings::SettingsFile::open("settings.toml".into());
        reopened.expect("a file of our own");
        assert_eq!((read_back.sound, read_back.overrides("ab")), (changed.sound, changed.overrides("ab")));
    }
});
