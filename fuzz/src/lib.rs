//! What each fuzz target does, and its seeds. README.md gives the method.
#![allow(missing_docs, reason = "only the targets use it")]

mod boards;
mod busy;
mod files;
mod input;
mod machines;
mod messages;
#[path = "../../crates/core/tests/common/mod.rs"]
mod programs;

use std::sync::LazyLock;

use supercycle::{Config, Console, Rom};

use files::{graphics, rom, script, state, stored, text};
use machines::{apu, chip, console, ppu, wdc65816};
use messages::{dap, netplay};

const GAME: &[u8] = include_bytes!("../../tests/cartridges/game.sfc");

fn game() -> Rom {
    static ROM: LazyLock<Rom> = LazyLock::new(|| Rom::parse(GAME).unwrap());
    ROM.clone()
}

fn game_after(frames: u32) -> Console {
    let mut console = Console::new(game(), Config::default());
    (0..frames).for_each(|_| console.run_frame());
    console
}

/// Whatever a console comes to from a state that it accepts, it must accept again: rewind and netplay count on that.
fn load_and_run(console: &mut Console, state: &[u8]) -> bool {
    if console.load_state(state).is_err() {
        return false;
    }
    (0..2).for_each(|_| console.run_frame());
    console.load_state(&programs::state_of(console)).expect("a state that the console has reached");
    true
}

pub struct Target {
    pub name: &'static str,
    /// Returns whether the input got past every check and was used.
    pub run: fn(&[u8]) -> bool,
    pub seeds: fn() -> Vec<Vec<u8>>,
}

const fn target(name: &'static str, run: fn(&[u8]) -> bool, seeds: fn() -> Vec<Vec<u8>>) -> Target {
    Target { name, run, seeds }
}

pub const TARGETS: &[Target] = &[
    target("rom_header", rom::header, rom::header_seeds),
    target("archive", rom::archive, rom::archive_seeds),
    target("patch", rom::patch, rom::patch_seeds),
    target("firmware", rom::firmware, rom::firmware_seeds),
    target("spc", rom::spc, rom::spc_seeds),
    target("state", state::run, state::seeds),
    target("state_file", stored::state_file, stored::state_file_seeds),
    target("movie", stored::movie, stored::movie_seeds),
    target("cheat", text::cheat, text::cheat_seeds),
    target("symbols", dap::symbols, dap::symbol_seeds),
    target("manifest", text::manifest, text::manifest_seeds),
    target("script", script::run, script::seeds),
    target("remote", text::remote, text::remote_seeds),
    target("dap", dap::requests, dap::request_seeds),
    target("netplay", netplay::run, netplay::seeds),
    target("hd_pack", graphics::pack, graphics::pack_seeds),
    target("shader_preset", graphics::preset, graphics::preset_seeds),
    target("shader_source", graphics::shader, graphics::shader_seeds),
    target("wdc65816", wdc65816::run, wdc65816::seeds),
    target("apu", apu::run, apu::seeds),
    target("ppu", ppu::run, ppu::seeds),
    target("console", console::run, console::seeds),
    target("sa1", |bytes| chip::run(boards::SA1, bytes), chip::sa1_seeds),
    target("superfx", |bytes| chip::run(boards::SUPER_FX, bytes), chip::seeds),
    target("cx4", |bytes| chip::run(boards::CX4, bytes), chip::seeds),
    target("dsp1", |bytes| chip::run(boards::DSP1, bytes), chip::seeds),
    target("necdsp", |bytes| chip::run([boards::UPD7725, boards::UPD96050][bytes.len() % 2], bytes), chip::seeds),
    target("st018", |bytes| chip::run(boards::ST018, bytes), chip::seeds),
    target("sdd1", |bytes| chip::run(boards::SDD1, bytes), chip::seeds),
    target("spc7110", |bytes| chip::run(boards::SPC7110, bytes), chip::seeds),
    target("obc1", |bytes| chip::run(boards::OBC1, bytes), chip::seeds),
    target("srtc", |bytes| chip::run(boards::SRTC, bytes), chip::seeds),
    target("msu1", |bytes| chip::run(boards::MSU1, bytes), chip::seeds),
    target("sufami_turbo", |bytes| chip::run(boards::SUFAMI_TURBO, bytes), chip::seeds),
];

/// Runs the target of this name on one input.
pub fn run(name: &str, bytes: &[u8]) {
    (TARGETS.iter().find(|target| target.name == name).expect("a target of this name").run)(bytes);
}

#[cfg(test)]
mod tests {
    use super::*;

    /// A target whose seeds are all refused would test only the refusal.
    #[test]
    fn every_target_has_a_binary_and_seeds_that_get_past_its_checks() {
        for target in TARGETS {
            assert!(include_str!("../Cargo.toml").contains(&format!("{{ name = \"{}\",", target.name)));
            assert!((target.seeds)().iter().take(2).all(|seed| (target.run)(seed)), "{}", target.name);
        }
    }
}
