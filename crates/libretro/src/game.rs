//! A loaded game, and the core's options.

use std::collections::BTreeMap;
use std::ffi::CStr;
use std::path::Path;
use std::time::UNIX_EPOCH;

use supercycle::ppu::Revision;
use supercycle::{Cheat, Config, Console, Device, Fill, Leniency, Rom, StateError};
use supercycle_formats::cheat::parse_codes;
use supercycle_formats::{companions, limits};

use crate::controllers;
use crate::host::Host;

const POWER_ON_RAM: &CStr = c"supercycle_power_on_ram";
const LOCKSTEP: &CStr = c"supercycle_lockstep";
const PPU_REVISION: &CStr = c"supercycle_ppu_revision";
const LENIENT_ECHO: &CStr = c"supercycle_lenient_echo";
const LENIENT_VRAM: &CStr = c"supercycle_lenient_vram";

pub const OPTIONS: [(&CStr, &CStr); 5] = [
    (PPU_REVISION, c"Brightness glitches of a PPU revision; none|1-chip|3-chip"),
    (POWER_ON_RAM, c"Memory at power-on (on the next load); pattern|zeros|ones"),
    (LENIENT_ECHO, c"Old ROM hacks: separate echo RAM (on the next load); off|on"),
    (LENIENT_VRAM, c"Old ROM hacks: VRAM always open (on the next load); off|on"),
    (LOCKSTEP, c"Lock step (slow, with the same result); off|on"),
];

/// Applies the options that can change while a game runs.
fn follow_options(console: &mut Console, host: &Host) {
    console.set_lockstep(host.option(LOCKSTEP).as_deref() == Some("on"));
    console.set_ppu_revision(match host.option(PPU_REVISION).as_deref() {
        Some("1-chip") => Revision::OneChip,
        Some("3-chip") => Revision::ThreeChip,
        _ => Revision::Quiet,
    });
}

pub struct Game {
    pub console: Console,
    /// Reused for each state, as run-ahead saves one every frame.
    state: Vec<u8>,
    /// By the frontend's numbers.
    cheats: BTreeMap<u32, Vec<Cheat>>,
    /// A frontend sets a list one cheat at a time, so the console gets it before the next frame.
    cheats_changed: bool,
}

impl Game {
    pub fn load(host: &Host, file: &[u8], path: Option<&Path>) -> Result<Self, String> {
        let rom = Rom::parse(file).map_err(|error| error.to_string())?;
        let (rom, companions) =
            companions::attach(rom, path, host.system_directory().as_slice()).map_err(|error| error.to_string())?;
        companions.iter().for_each(|companion| host.warn(&companion.to_string()));
        if !host.accepts_rgb565() {
            return Err("the frontend does not take RGB565 pictures".into());
        }
        rom.warnings().iter().for_each(|warning| host.warn(&warning.to_string()));
        host.describe_pads();
        host.describe_devices();
        let power_on_ram = match host.option(POWER_ON_RAM).as_deref() {
            Some("zeros") => Some(Fill::Zeros),
            Some("ones") => Some(Fill::Ones),
            _ => None,
        };
        let [echo, vram] = [LENIENT_ECHO, LENIENT_VRAM].map(|key| host.option(key).as_deref() == Some("on"));
        let mut console =
            Console::new(rom, Config { power_on_ram, leniency: Leniency { echo, vram }, ..Config::default() });
        follow_options(&mut console, host);
        console.set_time(UNIX_EPOCH.elapsed().unwrap_or_default().as_secs());
        Ok(Self { console, state: Vec::new(), cheats: BTreeMap::new(), cheats_changed: false })
    }

    pub fn run_frame(&mut self, host: &Host, devices: [Device; 2]) {
        if host.options_changed() {
            follow_options(&mut self.console, host);
        }
        if std::mem::take(&mut self.cheats_changed) {
            self.apply_cheats(host);
        }
        host.poll_input();
        let height = self.console.frame().height;
        self.console.set_controllers(controllers::read(host, devices, if height > 240 { height / 2 } else { height }));
        let output = host.wanted_output();
        self.console.set_output(output);
        self.console.run_frame();
        host.show(&self.console.frame());
        if output.sound {
            host.play(self.console.samples());
        }
    }

    pub fn clear_cheats(&mut self) {
        self.cheats.clear();
        self.cheats_changed = true;
    }

    /// Sets or, with no `code`, removes a cheat.
    pub fn set_cheat(&mut self, host: &Host, number: u32, code: Option<&str>) {
        let parsed = code.and_then(|code| parse_codes(code).inspect_err(|error| host.warn(&error.to_string())).ok());
        self.cheats.insert(number, parsed.unwrap_or_default());
        self.cheats_changed = true;
    }

    fn apply_cheats(&mut self, host: &Host) {
        let mut codes = self.cheats.values().flatten().copied();
        self.console.set_cheats(&codes.by_ref().take(limits::CHEATS).collect::<Vec<_>>());
        if codes.next().is_some() {
            host.warn(&format!("Only the first {} codes are in force", limits::CHEATS));
        }
    }

    pub fn state_size(&mut self) -> usize {
        if self.state.is_empty() { self.save_state().len() } else { self.state.len() }
    }

    pub fn save_state(&mut self) -> &[u8] {
        self.console.save_state(&mut self.state);
        &self.state
    }

    pub fn load_state(&mut self, bytes: &[u8]) -> Result<(), StateError> {
        self.console.load_state(bytes)
    }
}
