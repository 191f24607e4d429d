//! A stand-in for the DSP-1's firmware: the same commands, answered at once. See ref-docs/dsp1.md.

mod commands;
mod fixed;
mod projection;

use serde::{Deserialize, Serialize};
use supercycle_plain::{InvalidState, require};

use self::commands::{Command, Workspace};
use super::necdsp::{BYTE_MODE, HALFWAY, Port, REQUEST, Wiring};
use super::{Board, Memories};
use crate::{Location, Rom};

/// In the data register between commands. It is no command, so reading too far starts nothing.
const READY: u16 = 0x80;

/// Written over the last word of a raster line, this ends the command.
const END_OF_RASTER: u16 = 0x8000;

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Dsp1 {
    wiring: Wiring,
    data: u16,
    halfway: bool,
    command: Option<Command>,
    /// The words of the command that have been moved: first its inputs, then its outputs.
    moved: u16,
    inputs: [i16; 7],
    outputs: [i16; 4],
    workspace: Workspace,
}

impl Dsp1 {
    pub fn new(rom: &Rom) -> Self {
        let (wiring, workspace) = (Wiring::of(rom), Workspace::default());
        Self {
            wiring,
            data: READY,
            halfway: false,
            command: None,
            moved: 0,
            inputs: [0; 7],
            outputs: [0; 4],
            workspace,
        }
    }

    /// The chip cannot tell a read from a write: either moves it on.
    fn exchange(&mut self, written: Option<u8>) -> u8 {
        let (mut bytes, half) = (self.data.to_le_bytes(), usize::from(self.halfway));
        bytes[half] = written.unwrap_or(bytes[half]);
        self.data = u16::from_le_bytes(bytes);
        match self.command {
            None => (self.command, self.moved) = (Command::decode(bytes[0]), 0),
            Some(command) => {
                self.halfway = !self.halfway;
                if !self.halfway {
                    self.finish_word(command);
                }
            }
        }
        bytes[half]
    }

    fn finish_word(&mut self, command: Command) {
        let (inputs, outputs) = command.words();
        if self.moved < inputs {
            self.inputs[usize::from(self.moved)] = self.data as i16;
        }
        self.moved += 1;
        if command == Command::Raster && self.moved == inputs + outputs && self.data != END_OF_RASTER {
            (self.inputs[0], self.moved) = (self.inputs[0].wrapping_add(1), inputs);
        }
        if self.moved == inputs {
            self.outputs = self.workspace.execute(command, self.inputs);
        }
        if self.moved == inputs + outputs {
            (self.command, self.data) = (None, READY);
        } else if self.moved >= inputs {
            self.data = self.outputs[usize::from(self.moved - inputs) % 4] as u16;
        }
    }
}

impl Board for Dsp1 {
    fn locate(&self, address: u32, rom_size: usize, ram_size: usize) -> Location {
        self.wiring.locate(address, rom_size, ram_size)
    }

    fn read(&mut self, _: Memories<'_>, _: u64, address: u32) -> Option<u8> {
        let status = REQUEST | (HALFWAY * u16::from(self.halfway)) | (BYTE_MODE * u16::from(self.command.is_none()));
        Some(if self.wiring.port(address)? == Port::Data { self.exchange(None) } else { (status >> 8) as u8 })
    }

    fn write(&mut self, _: Memories<'_>, _: u64, address: u32, value: u8) {
        if self.wiring.port(address) == Some(Port::Data) {
            self.exchange(Some(value));
        }
    }

    fn reset(&mut self, _: u64) {
        (self.command, self.data, self.halfway) = (None, READY, false);
    }

    fn build(&self) -> u64 {
        self.wiring as u64
    }

    fn validate(&self, _: u64) -> Result<(), InvalidState> {
        let under_way = |(inputs, outputs): (u16, u16)| self.moved < inputs + outputs;
        require(self.command.map(Command::words).map_or(!self.halfway, under_way), "DSP-1 command")
    }
}
