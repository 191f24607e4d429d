//! A loaded game, and the core's options.

use std::ffi::CStr;

use supercycle::{Config, Console, Fill, Rom, StateError};

use crate::host::{Host, PORTS};

const POWER_ON_RAM: &CStr = c"supercycle_power_on_ram";
const LOCKSTEP: &CStr = c"supercycle_lockstep";

pub const OPTIONS: [(&CStr, &CStr); 2] = [
    (POWER_ON_RAM, c"Memory at power-on (on the next load); pattern|zeros|ones"),
    (LOCKSTEP, c"Lock step (slow, with the same result); off|on"),
];

fn lockstep(host: &Host) -> bool {
    host.option(LOCKSTEP).as_deref() == Some("on")
}

pub struct Game {
    pub console: Console,
    /// Reused for each state, as run-ahead saves one every frame.
    state: Vec<u8>,
}

impl Game {
    pub fn load(host: &Host, file: &[u8]) -> Result<Self, String> {
        let rom = Rom::parse(file).map_err(|error| error.to_string())?;
        if !host.accepts_rgb565() {
            return Err("the frontend does not take RGB565 pictures".into());
        }
        rom.warnings().iter().for_each(|warning| host.warn(&warning.to_string()));
        host.describe_pads();
        let power_on_ram = match host.option(POWER_ON_RAM).as_deref() {
            Some("zeros") => Some(Fill::Zeros),
            Some("ones") => Some(Fill::Ones),
            _ => None,
        };
        let console = Console::new(rom, Config { power_on_ram, lockstep: lockstep(host), ..Config::default() });
        Ok(Self { console, state: Vec::new() })
    }

    pub fn run_frame(&mut self, host: &Host) {
        if host.options_changed() {
            self.console.set_lockstep(lockstep(host));
        }
        host.poll_input();
        for port in 0..PORTS {
            self.console.set_pad(port as usize, host.pad(port));
        }
        let output = host.wanted_output();
        self.console.set_output(output);
        self.console.run_frame();
        host.show(&self.console.frame());
        if output.sound {
            host.play(self.console.samples());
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
