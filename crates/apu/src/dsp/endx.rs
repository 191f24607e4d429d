//! ENDX without waking the voices. Some drivers poll it a hundred times a frame.
//!
//! A steady voice's bit moves only when it finishes a last block. Its position at any time is a product, so a look at
//! the headers that it has passed shows whether that happened.

use super::brr::{self, BLOCK_SIZE};
use super::registers::PITCH_LOW;
use super::voice::{GROUP, Inputs, SCHEDULES};
use super::{Dsp, DspState, Memory};

impl Dsp {
    /// Runs to `target` each voice whose bit may have moved by then and, for a write, each whose bit is set.
    /// Returns false if the whole DSP must run instead.
    pub(super) fn run_for_endx(
        &mut self,
        state: &mut DspState,
        memory: &mut Memory,
        target: u64,
        writes: bool,
    ) -> bool {
        (0..8).all(|index| {
            let still =
                !(writes && state.voices[index].endx.visible) && self.endx_is_still(state, memory, index, target);
            still || self.lead(state, memory, index, target)
        })
    }

    #[inline(always)]
    fn endx_is_still(&mut self, state: &mut DspState, memory: &mut Memory, index: usize, target: u64) -> bool {
        if target < self.tracks[index].endx_still_until {
            return true;
        }
        // The voice finishes the sample that it is in.
        let start = SCHEDULES[index].start;
        let origin = (self.tracks[index].time + 32 - start).next_multiple_of(32) + start - 32;
        if origin > target || origin > self.tracks[index].time && !self.lead(state, memory, index, origin) {
            return false;
        }
        let (passed, until) = self.scan(state, memory, index, target);
        (self.tracks[index].blocks_passed, self.tracks[index].endx_still_until) = (passed, until);
        target < until
    }

    /// The latest time, up to `limit`, at which ENDX is sure to read as it last did, if RAM gets no new writes.
    pub fn endx_stands_to(&self, state: &DspState, memory: &Memory, limit: u64) -> u64 {
        (0..8).fold(limit.min(self.horizon()), |limit, index| match self.tracks[index].endx_still_until {
            0 => 0,
            until if until > limit => limit,
            _ => limit.min(self.scan(state, memory, index, limit).1.saturating_sub(1)),
        })
    }

    /// Follows a voice that is between two samples, up to `target` or a block that may be a last one. Returns the
    /// blocks passed, and the time before which its bit stands.
    #[inline(always)]
    fn scan(&self, state: &DspState, memory: &Memory, index: usize, target: u64) -> (u16, u64) {
        let (voice, inputs) = (&state.voices[index], Inputs::new(&state.registers, &state.control, index));
        if voice.key_on_delay > 0 || inputs.is_modulated() {
            return (0, 0);
        }
        let pitch = u32::from(inputs.pitch(inputs.registers[PITCH_LOW]));
        if voice.endx.visible || pitch == 0 && u32::from(voice.position) < GROUP {
            return (0, u64::MAX);
        }
        let after_header = self.tracks[index].time + SCHEDULES[index].header_phase() + 1;
        let mut passed = self.tracks[index].blocks_passed;
        loop {
            // A block ends in the sample that reads its header for the last time.
            let groups = 4 * (u32::from(passed) + 1) - u32::from(voice.group);
            let samples = (groups * GROUP).saturating_sub(voice.position.into()).div_ceil(pitch.max(1));
            let (until, block) =
                (after_header + 32 * u64::from(samples), voice.block.wrapping_add(BLOCK_SIZE * passed));
            if target < until || !memory.sharing.is_constant(block, 1) || brr::is_last(memory.ram[usize::from(block)]) {
                return (passed, until);
            }
            passed += 1;
        }
    }
}
