//! The S-RTC and the SPC7110's RTC-4513.

use supercycle::{Config, Console};

use crate::script::{Case, Script};
use crate::seeded::{CLOCK_READY, MIB, SPC7110_WITH_CLOCK, SRTC, script};

/// 13:46:40 on Sunday 9 September 2001, by `date -ud @1000043200`.
const HOST_TIME: u64 = 1_000_043_200;
const DAY: u64 = 24 * 3600;

/// Runs with a save, which it updates.
fn run_at(case: &Case, time: Option<u64>, save: &mut Vec<u8>) -> Vec<u8> {
    let mut console = Console::new(case.rom(), Config::default());
    console.save_ram_mut()[..save.len()].copy_from_slice(save);
    time.into_iter().for_each(|time| console.set_time(time));
    let results = case.run_on(&mut console);
    *save = console.save_ram().to_vec();
    results
}

fn epson() -> Script {
    script(SPC7110_WITH_CLOCK, 2 * MIB)
}

impl Script {
    fn ask_clock(&mut self, index: u8, count: u16) -> &mut Self {
        self.tell_clock(&[12, index]).receive(0x4841, count, Some(CLOCK_READY))
    }
}

#[test]
fn the_srtc_shows_the_hosts_time_until_set_and_then_runs_while_switched_off() {
    let (read, mut save) = (script(SRTC, 5 * MIB).receive(0x2800, 14, None).end(), Vec::new());
    assert_eq!(run_at(&read, Some(HOST_TIME), &mut save), [15, 0, 4, 6, 4, 3, 1, 9, 0, 9, 1, 0, 10, 0]);
    // 23:59:58 on Friday 31 December 1999. 59 days and 2 seconds later is the start of Tuesday 29 February.
    let set = script(SRTC, 5 * MIB).send(0x2801, &[14, 0, 8, 5, 9, 5, 3, 2, 1, 3, 12, 9, 9, 9]).end();
    run_at(&set, Some(HOST_TIME), &mut save);
    let stored = save.clone();
    assert_eq!(run_at(&read, Some(HOST_TIME + 59 * DAY + 2), &mut save), [15, 0, 0, 0, 0, 0, 0, 9, 2, 2, 0, 0, 10, 2]);
    assert_eq!(run_at(&read, None, &mut save), [15, 8, 5, 9, 5, 3, 2, 1, 3, 12, 9, 9, 9, 5]);
    assert_eq!(save, stored);
}

/// Tengai Makyou Zero. 31 December 1999 was no day 2 by any count.
#[test]
fn the_rtc4513_keeps_the_weekday_that_the_game_set() {
    let set = epson().tell_clock(&[3, 0, 9, 5, 9, 5, 3, 2, 1, 3, 2, 1, 9, 9, 2]).pause(70).ask_clock(0, 13).end();
    let mut save = Vec::new();
    assert_eq!(run_at(&set, Some(HOST_TIME), &mut save), [0, 0, 0, 0, 0, 0, 1, 0, 1, 0, 0, 0, 3]);
    let later = run_at(&epson().ask_clock(6, 7).end(), Some(HOST_TIME + 5 * DAY + 1), &mut save);
    assert_eq!(later, [6, 0, 1, 0, 0, 0, 1]);
}

/// Tengai Makyou Zero's self-test. The flag is set 64 times a second, and a read clears it.
#[test]
fn the_rtc4513s_irq_flag_reads_0_while_masked() {
    let flags =
        |mask: u8| epson().tell_clock(&[3, 13, 2, 2 | mask]).pause(3).ask_clock(13, 1).ask_clock(13, 1).end().run();
    assert_eq!([flags(0), flags(1)], [[6, 2], [2, 2]]);
}

#[test]
fn the_rtc4513_stops_holds_rounds_and_counts_half_days() {
    let after = |control: [u8; 3], release: u8| {
        let mut script = epson();
        script.tell_clock(&[&[3, 13], &control[..], &[9, 5, 9, 5, 1, 1]].concat()).pause(130);
        script.tell_clock(&[3, 13, release]).ask_clock(0, 6).end().run()
    };
    // From 11:59:59, for two seconds.
    assert_eq!(after([2, 1, 4], 2), [1, 0, 0, 0, 2, 1]);
    assert_eq!(after([2, 1, 6], 2), [9, 5, 9, 5, 1, 1]);
    assert_eq!(after([3, 1, 4], 2), [0, 0, 0, 0, 2, 1]);
    assert_eq!(after([2, 1, 6], 10), [0, 0, 0, 0, 2, 1]);
    assert_eq!(after([2, 1, 0], 2), [1, 0, 0, 0, 2, 5]);
}
