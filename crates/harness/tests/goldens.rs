//! Pictures of our own cartridges. They catch changes, and are no evidence of accuracy.
//! `INSTA_UPDATE=always` rewrites them.

use std::path::Path;

use supercycle::{Buttons, Config, Console};
use supercycle_formats::Picture;
use supercycle_harness::files;

/// Runs a cartridge, and after each stretch of frames with some buttons held compares its picture.
fn check(cartridge: &str, stretches: &[(&str, u32, Buttons)]) {
    let path = Path::new(env!("CARGO_MANIFEST_DIR")).join(format!("../../tests/cartridges/{cartridge}.sfc"));
    let mut console = Console::new(files::rom(&path).unwrap(), Config::default());
    for &(name, frames, buttons) in stretches {
        console.set_pad(0, buttons);
        (0..frames).for_each(|_| console.run_frame());
        let mut picture = Picture::default();
        picture.copy_from(console.frame());
        insta::with_settings!({ snapshot_path => "../../../tests/golden", prepend_module_to_snapshot => false, omit_expression => true }, {
            insta::assert_binary_snapshot!(&format!("{cartridge}-{name}.png"), picture.to_png().unwrap());
        });
    }
}

#[test]
fn game() {
    let none = Buttons::default();
    check("game", &[("title", 90, none), ("start", 30, Buttons::START), ("ride", 150, Buttons::LEFT)]);
}

#[test]
fn superfx() {
    check("superfx", &[("polling", 60, Buttons::default()), ("sleeping", 60, Buttons::B)]);
}

#[test]
fn battery() {
    check("battery", &[("results", 300, Buttons::default())]);
}
