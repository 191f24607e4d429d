//! The ports at $7F40-$7FFF.

use serde::{Deserialize, Serialize};
use supercycle_plain::Register;

use super::Cx4;

pub const BUSY: u8 = 0x40;

const FIRST: u8 = 0x40;

/// $7F40-$7F7F, as they read back. The last 32 are interrupt vectors.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Ports(#[serde(with = "serde_bytes")] [u8; 64]);

impl Ports {
    pub fn new() -> Self {
        let mut ports = Self([0; 64]);
        ports.set(0x50, 0x33);
        ports.set(0x52, 1);
        ports
    }

    fn get(&self, port: u8) -> u8 {
        self.0[usize::from(port - FIRST)]
    }

    fn set(&mut self, port: u8, value: u8) {
        self.0[usize::from(port - FIRST)] = value
            & match port {
                0x4C => 0x03,
                0x4E => 0x7F,
                0x50 => 0x77,
                0x51 | 0x52 => 0x01,
                _ => 0xFF,
            };
    }

    fn word(&self, port: u8) -> u16 {
        u16::from_le_bytes([self.get(port), self.get(port + 1)])
    }

    fn address(&self, port: u8) -> u32 {
        u32::from(self.word(port)) | u32::from(self.get(port + 2)) << 16
    }

    /// The source, length and destination.
    pub fn dma(&self) -> (u32, u16, u32) {
        (self.address(0x40), self.word(0x43), self.address(0x45))
    }

    pub fn program_base(&self) -> u32 {
        self.address(0x49)
    }

    pub fn is_locked(&self, second_slot: bool) -> bool {
        self.get(0x4C) >> u8::from(second_slot) & 1 != 0
    }

    pub fn rom_cycles(&self) -> u64 {
        1 + u64::from(self.get(0x50) >> 4 & 7)
    }

    pub fn ram_cycles(&self) -> u64 {
        1 + u64::from(self.get(0x50) & 7)
    }

    pub fn irq_enabled(&self) -> bool {
        self.get(0x51) == 0
    }
}

/// The general register that a port shows, and the place of its byte.
fn register_at(port: u8) -> Option<(usize, u8)> {
    let index = port % 0x40;
    (index < 48).then(|| (usize::from(index / 3), index % 3))
}

impl Cx4 {
    pub(super) fn read_port(&self, now: u64, port: u8) -> u8 {
        match port {
            0x48 => self.cache.second_slot.into(),
            0x53..=0x5F => {
                // The chip may have finished ahead of a console that polls it.
                let busy = self.is_busy() || self.last_step > 0 && now <= self.last_step;
                let paused = self.paused_until.is_some_and(|until| now < until);
                u8::from(paused) | u8::from(self.irq_flag) << 1 | u8::from(busy) << 6 | u8::from(self.uses_bus()) << 7
            }
            ..0x80 => self.ports.get(port),
            _ => register_at(port).map_or(0, |(index, byte)| (self.registers.general[index] >> (8 * byte)) as u8),
        }
    }

    pub(super) fn write_port(&mut self, now: u64, port: u8, value: u8) {
        if port < 0x80 {
            self.ports.set(port, value);
        }
        match port {
            0x47 if !self.running => self.dma = Some(0),
            0x48 => {
                self.cache.second_slot = value & 1 != 0;
                if !self.running {
                    self.registers.page = self.ports.word(0x4D);
                    self.start_loading();
                }
            }
            0x4F if !self.running => {
                (self.running, self.registers.page, self.registers.pc) = (true, self.ports.word(0x4D), value);
            }
            0x51 if !self.ports.irq_enabled() => (self.irq_flag, self.irq_since) = (false, None),
            0x53 => (self.running, self.hung) = (false, false),
            0x55 => self.paused_until = Some(u64::MAX),
            0x56..=0x5C => self.paused_until = Some(now + 32 * u64::from(port - 0x55)),
            0x5D => self.paused_until = None,
            // The line stays asserted.
            0x5E => self.irq_flag = false,
            0x80.. => {
                if let Some((index, byte)) = register_at(port) {
                    self.registers.general[index].set_byte(byte, value);
                }
            }
            _ => {}
        }
    }
}
