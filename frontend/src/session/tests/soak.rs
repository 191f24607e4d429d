//! Hours of play in one session, to show that its memory does not grow.

use supercycle::Buttons;

use super::{NONE, open};
use crate::game::BUILT_IN;
use crate::session::{SLOTS, Session};
use crate::settings::Within;
use crate::testing::Home;

const HOURS: u32 = 10;
const REWIND_MIB: u32 = 32;

fn resident_kib() -> u32 {
    let status = std::fs::read_to_string("/proc/self/status").unwrap();
    let line = status.lines().find_map(|line| line.strip_prefix("VmRSS:")).unwrap();
    line.trim().trim_end_matches("kB").trim().parse().unwrap()
}

/// Rides for a minute in fast-forward, which shows one frame in eight, and uses the menus as it goes.
fn play_a_minute(session: &mut Session, minute: u32) {
    let slot = (minute % u32::from(SLOTS)) as u8 + 1;
    session.options.run_ahead = Within(u32::from(minute.is_multiple_of(10)));
    for frame in 0..3600 {
        match frame {
            600 => session.save_state(slot),
            1500 => (0..40).for_each(|_| session.step_back()),
            2000 => session.load_slot(slot).unwrap(),
            2100 if minute.is_multiple_of(2) => session.undo_load().unwrap(),
            3000 if minute.is_multiple_of(3) => session.pending.reset = true,
            3000 if minute.is_multiple_of(5) => session.pending.power = true,
            _ => {}
        }
        let steering = [Buttons::LEFT, Buttons::B, Buttons::RIGHT, Buttons::A][((frame / 7 + minute) % 4) as usize];
        let buttons = if frame % 600 == 40 { Buttons::START } else { steering };
        session.advance([buttons, NONE].into(), frame % 8 == 0);
    }
}

#[test]
#[ignore = "ten hours of game time"]
fn memory_stays_flat_for_ten_hours() {
    let home = Home::new();
    let mut session = open(&home, "road.sfc", BUILT_IN);
    session.options.rewind_mib = Within(REWIND_MIB);
    let mut resident = Vec::new();
    for hour in 0..HOURS {
        (0..60).for_each(|minute| play_a_minute(&mut session, hour * 60 + minute));
        resident.push(resident_kib());
        let (frames, kib) = (session.history.frames(), session.history.bytes() >> 10);
        println!(
            "hour {}: {} KiB resident; rewind holds {frames} frames in {kib} KiB",
            hour + 1,
            resident[hour as usize]
        );
    }
    assert_eq!(session.put_away(), None);
    // The history is full by the second hour. 4 MiB over the other eight is 2.4 bytes a frame, or 9 KiB a save.
    assert!(resident[2..].iter().all(|&kib| kib < resident[1] + 4096), "{resident:?}");
}
