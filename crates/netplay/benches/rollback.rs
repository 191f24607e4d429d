//! Times a rollback of 8 frames as a match does it: ggrs, the restore, 8 unseen frames with their snapshots, and the
//! hash when one is due. Name ROMs to time them in place of our own game.
#![allow(missing_docs)]

#[path = "../tests/common/mod.rs"]
mod common;

use std::hint::black_box;
use std::time::Duration;

use common::{GAME, holding, scripted, setup_of};
use supercycle::{Buttons, Rom};
use supercycle_netplay::Round;
use supercycle_netplay::wire::{Exchange, Seats};

const DEPTH: i32 = 8;
const FRAMES: i32 = 1800;
const PASSES: usize = 2;

fn pass(image: &[u8]) -> Vec<Duration> {
    let setup = setup_of(Rom::parse(image).expect("a ROM"));
    let mut console = setup.console(&[]);
    let mut round = Round::new(Seats { count: 2, taken: 3 }, 0, 0, 0, &console).expect("a seat");
    let mut times: Vec<Duration> = Vec::new();
    for frame in 0..FRAMES {
        // The other player's input is 8 frames late, and differs from the one before, so every guess is wrong.
        if frame >= DEPTH {
            let changes = vec![Buttons::L.bits()];
            round.receive(1, Exchange::Inputs { start: frame - DEPTH, received: frame - 1, changes });
        }
        let pad = if frame % 130 >= 124 && frame < 700 { Buttons::START } else { scripted(0, frame as u64) };
        let start = cpu_time::ThreadTime::now();
        let input = round.step(&mut console, &setup, holding(pad), 0).expect("no stall");
        round.settle(|settled| _ = black_box(settled.check()));
        if frame >= DEPTH {
            times.push(start.elapsed());
            assert_eq!(round.rolled_back(), DEPTH as usize);
        }
        round.take_outgoing();
        setup.apply(input, &mut console);
        console.run_frame();
    }
    times
}

/// Every pass does the same work, so each rollback's shorter CPU time has the less noise in it.
fn measure(name: &str, image: &[u8]) {
    let mut times = pass(image);
    for _ in 1..PASSES {
        times.iter_mut().zip(pass(image)).for_each(|(shortest, time)| *shortest = time.min(*shortest));
    }
    times.sort();
    let [median, worst] = [times.len() / 2, times.len() - 1].map(|index| times[index].as_secs_f64() * 1000.0);
    println!("{name}: median {median:.2} ms, worst {worst:.2} ms");
}

fn main() {
    let paths: Vec<_> = std::env::args().skip(1).filter(|argument| !argument.starts_with("--")).collect();
    if paths.is_empty() {
        measure("our own game", GAME);
    }
    paths.iter().for_each(|path| measure(path, &std::fs::read(path).expect("a readable file")));
}
