//! How long the session's calls hold up the thread that runs the game.

use std::time::Duration;

use super::{NONE, open, run};
use crate::game::BUILT_IN;
use crate::testing::Home;

fn thread_time() -> Duration {
    // The kernel brings the figure up to date when the thread gives way.
    std::thread::yield_now();
    let figures = std::fs::read_to_string("/proc/thread-self/schedstat").unwrap();
    Duration::from_nanos(figures.split(' ').next().unwrap().parse().unwrap())
}

fn time(what: &str, rounds: u32, mut work: impl FnMut()) {
    let start = thread_time();
    (0..rounds).for_each(|_| work());
    println!("{:>10.1?}  {what}", (thread_time() - start) / rounds);
}

#[test]
#[ignore = "a measurement: set ROM to a file for another game than the built-in one"]
fn measure_the_calls() {
    let image = std::env::var_os("ROM").map_or(BUILT_IN.into(), |path| std::fs::read(path).unwrap());
    let home = Home::new();
    time("opening", 10, || _ = open(&home, "game.sfc", &image));
    let mut session = open(&home, "game.sfc", &image);
    run(&mut session, NONE, 300);
    time("a frame", 300, || run(&mut session, NONE, 1));
    time("a step back", 150, || session.step_back());
    time("saving a state", 20, || session.save_state(1));
    time("loading it", 20, || session.load_slot(1).unwrap());
    session.record_movie(false);
    time("a frame of a movie", 300, || run(&mut session, NONE, 1));
    assert_eq!(session.console.frame_count(), 300 + 300 - 150 + 300);
}
