//! The echo unit and the final mix, phase by phase.

use serde::{Deserialize, Serialize};
use supercycle_plain::{InvalidState, require};

use super::Memory;
use super::registers::{ECHO_READ_ONLY, EDL, EFB, ESA, EVOL, FIR, FLG, MUTE, MVOL, Registers, scale};
use crate::Observer;
use crate::memory::EchoWindow;

/// The first and the last phase in which the unit works.
pub const FIRST_PHASE: u64 = 22;
pub const LAST_PHASE: u64 = 30;

const LONGEST_BUFFER: u16 = 15 * 0x800;

/// What one sample's phases hand on. It is zero between samples.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
struct Pipeline {
    address: u16,
    filtered: [i16; 2],
    feedback: [i16; 2],
    left_output: i16,
    writes: bool,
}

#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct Echo {
    /// The last eight samples read, halved, oldest first.
    pub history: [[i16; 8]; 2],
    /// ESA as of the last sample.
    pub page: u8,
    /// In bytes. EDL sets it only when the offset is 0.
    pub length: u16,
    pub offset: u16,
    pipeline: Pipeline,
}

/// One tap of the FIR filter. The result wraps, as does the sum of the first seven.
#[inline(always)]
pub fn tap(sample: i16, coefficient: u8) -> i16 {
    ((i32::from(sample) * i32::from(coefficient as i8)) >> 6) as i16
}

/// Only the last tap's addition clamps.
#[inline(always)]
pub fn finish_filter(first_seven: i16, last: i16) -> i16 {
    first_seven.saturating_add(last) & !1
}

/// What goes back into the buffer.
#[inline(always)]
pub fn feed_back(voices: i16, filtered: i16, feedback: u8) -> i16 {
    voices.saturating_add(scale(filtered, feedback)) & !1
}

#[inline(always)]
pub fn final_mix(voices: i16, main_volume: u8, filtered: i16, echo_volume: u8) -> i16 {
    scale(voices, main_volume).saturating_add(scale(filtered, echo_volume))
}

pub fn buffer_length(registers: &Registers) -> u16 {
    u16::from(registers[EDL] & 15) * 0x800
}

impl Echo {
    pub fn validate(&self) -> Result<(), InvalidState> {
        let in_buffer = self.offset < self.length.max(1) && self.length <= LONGEST_BUFFER;
        let aligned = [self.offset, self.length, self.pipeline.address].iter().all(|value| value % 4 == 0);
        require(in_buffer && aligned, "echo position")
    }

    /// Everywhere that the unit may write until a register changes.
    #[inline]
    pub fn window(&self, registers: &Registers, time: u64) -> EchoWindow {
        if registers[FLG] & ECHO_READ_ONLY != 0 && !self.pipeline.writes {
            return EchoWindow::default();
        }
        let length = self.length.max(buffer_length(registers)).max(4);
        let [old, new] = [self.page, registers[ESA]].map(|page| u16::from(page) << 8);
        let in_flight = (FIRST_PHASE + 1..=LAST_PHASE).contains(&(time % 32));
        let stray = in_flight && self.pipeline.address.wrapping_sub(new) >= length;
        [(old, length), (new, length), if stray { (self.pipeline.address, 4) } else { (0, 0) }]
    }

    #[inline(always)]
    pub fn address(&self) -> u16 {
        (u16::from(self.page) << 8).wrapping_add(self.offset)
    }

    /// Moves on by at most `samples`, but not past the buffer's end. Returns how far it moved.
    #[inline(always)]
    pub fn advance(&mut self, registers: &Registers, samples: usize) -> usize {
        if self.offset == 0 {
            self.length = buffer_length(registers);
        }
        let moved = samples.min(usize::from((self.length - self.offset) / 4).max(1));
        self.offset += 4 * moved as u16;
        if self.offset >= self.length {
            self.offset = 0;
        }
        moved
    }

    fn read(&mut self, memory: &mut Memory, time: u64, channel: usize) {
        let history = &mut self.history[channel];
        history.copy_within(1.., 0);
        history[7] = memory.read_echo(time, self.pipeline.address + 2 * channel as u16) as i16 >> 1;
    }

    /// Adds taps to both channels. In phase 22 the right channel's history has yet to move on.
    fn filter(&mut self, registers: &Registers, taps: std::ops::Range<usize>, right_lag: usize) {
        for index in taps {
            for (channel, lag) in [0, right_lag].into_iter().enumerate() {
                let (sum, term) =
                    (self.pipeline.filtered[channel], tap(self.history[channel][index + lag], registers.0[index][FIR]));
                self.pipeline.filtered[channel] =
                    if index == 7 { finish_filter(sum, term) } else { sum.wrapping_add(term) };
            }
        }
    }

    fn write(&self, memory: &mut Memory, channel: usize, observer: &mut impl Observer) {
        if self.pipeline.writes {
            let (address, value) = (self.pipeline.address + 2 * channel as u16, self.pipeline.feedback[channel]);
            memory.echo_bytes()[usize::from(address)..][..2].copy_from_slice(&value.to_le_bytes());
            if memory.echo_ram.is_none() {
                observer.echo_write(address, value);
            }
        }
    }

    /// Runs one phase. `sum` adds up, for a channel, the voices in a mask. Phase 27 gives a sample.
    #[inline]
    pub fn run_phase(
        &mut self,
        registers: &Registers,
        memory: &mut Memory,
        time: u64,
        echoed: u8,
        sum: impl Fn(usize, u8) -> i16,
        observer: &mut impl Observer,
    ) -> Option<[i16; 2]> {
        let filtered = self.pipeline.filtered;
        let output = |channel: usize| {
            final_mix(sum(channel, 0xFF), registers[MVOL[channel]], filtered[channel], registers[EVOL[channel]])
        };
        match time % 32 {
            22 => {
                self.pipeline.address = self.address();
                self.read(memory, time, 0);
                self.filter(registers, 0..1, 1);
            }
            23 => {
                self.read(memory, time, 1);
                self.filter(registers, 1..3, 0);
            }
            24 => self.filter(registers, 3..6, 0),
            25 => self.filter(registers, 6..8, 0),
            26 => {
                self.pipeline.left_output = output(0);
                self.pipeline.feedback =
                    [0, 1].map(|channel| feed_back(sum(channel, echoed), filtered[channel], registers[EFB]));
            }
            27 => {
                return Some(if registers[FLG] & MUTE != 0 { [0, 0] } else { [self.pipeline.left_output, output(1)] });
            }
            28 => self.pipeline.writes = registers[FLG] & ECHO_READ_ONLY == 0,
            29 => {
                self.page = registers[ESA];
                self.advance(registers, 1);
                self.write(memory, 0, observer);
                self.pipeline.writes = registers[FLG] & ECHO_READ_ONLY == 0;
            }
            30 => {
                self.write(memory, 1, observer);
                self.pipeline = Pipeline::default();
            }
            _ => {}
        }
        None
    }
}
