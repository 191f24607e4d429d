//! What a console takes from the heap.

mod common;

use allocation_counter::measure;
use common::{game, scripted_pad};
use supercycle::{Config, Console};

#[test]
fn a_console_takes_under_3_mib_and_a_frame_nothing() {
    let (rom, mut console) = (game(), None);
    let built = measure(|| console = Some(Console::new(rom.clone(), Config::default())));
    println!("a console takes {} bytes", built.bytes_current);
    assert!(built.bytes_max < 3 << 20, "{built:?}");

    let mut console = console.unwrap();
    let mut snapshot = console.snapshot();
    let played = measure(|| {
        for frame in 0..300 {
            console.set_pad(0, scripted_pad(frame));
            console.run_frame();
            console.snapshot_into(&mut snapshot);
            console.restore(&snapshot).unwrap();
        }
    });
    assert_eq!(played.count_total, 0);
}
