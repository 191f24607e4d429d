//! Lock step against the default mode on outside games, where they have been collected.
//!
//! They are looked for under `$SNES_CORPUS`, or else `~/.cache/snes-corpus`. `SUPERCYCLE_FRAMES` sets how long each runs.

mod common;

use std::env;
use std::path::PathBuf;

use libtest_mimic::{Arguments, Trial};
use supercycle::{Config, Rom};

const GAMES: [&str; 19] = [
    "retrobrews/snes-games/astrohawk.smc",
    "retrobrews/snes-games/blt.sfc",
    "retrobrews/snes-games/bucket.smc",
    "retrobrews/snes-games/hilda.sfc",
    "retrobrews/snes-games/horizontal-shooter.sfc",
    "retrobrews/snes-games/jetpilotrising.sfc",
    "retrobrews/snes-games/megafamilybros.smc",
    "retrobrews/snes-games/nwarpdaisakusen.smc",
    "retrobrews/snes-games/questformoney.sfc",
    "retrobrews/snes-games/rockfall.smc",
    "retrobrews/snes-games/superbossgaiden.sfc",
    "retrobrews/snes-games/tchouv2.smc",
    "PeterLemon/SNES/Games/MonsterFarmJump/MonsterFarmJump.sfc",
    "bbbradsmith/SNES_stuff/dizworld/dizworld.sfc",
    "bbbradsmith/SNES_stuff/colourmath/colourmath.sfc",
    "bbbradsmith/SNES_stuff/elasticity/elasticity.sfc",
    "bbbradsmith/SNES_stuff/twoship/twoship.sfc",
    "bbbradsmith/SNES_stuff/palcycle/palcycle.sfc",
    "bbbradsmith/SNES_stuff/smalltext/smalltext.sfc",
];

fn main() {
    let usual = || env::home_dir().unwrap_or_default().join(".cache/snes-corpus");
    let corpus = env::var_os("SNES_CORPUS").map_or_else(usual, PathBuf::from);
    let frames = env::var("SUPERCYCLE_FRAMES").map_or(60, |frames| frames.parse().unwrap());
    let trial = |game: &'static str| {
        let path = corpus.join(game);
        let absent = !path.exists();
        let compare = move || {
            common::assert_lockstep_agrees(&Rom::parse(&std::fs::read(path)?)?, Config::default(), frames, game);
            Ok(())
        };
        Trial::test(game, compare).with_ignored_flag(absent)
    };
    libtest_mimic::run(&Arguments::from_args(), GAMES.map(trial).into()).exit();
}
