//! The echo unit and the final mix over many samples at once, by the rules of `echo`.

use std::ops::Range;

use super::echo::{self, Echo, FIRST_PHASE};
use super::registers::{ECHO_READ_ONLY, EFB, EVOL, FIR, FLG, MUTE, MVOL, Registers};
use super::{Memory, SPAN, Track};

/// The samples of history before the first one read.
const PAST: usize = 8;

#[derive(Clone)]
pub struct Scratch {
    history: [[i16; PAST + SPAN]; 2],
    filtered: [[i16; SPAN]; 2],
    voices: [[i16; SPAN]; 2],
}

impl Scratch {
    pub fn new() -> Self {
        Self { history: [[0; PAST + SPAN]; 2], filtered: [[0; SPAN]; 2], voices: [[0; SPAN]; 2] }
    }

    /// Adds up the voices in `mask`, in order, clamping at each.
    #[inline(always)]
    fn sum(&mut self, span: &Span, mask: u8) {
        for (channel, sums) in self.voices.iter_mut().enumerate() {
            let sums = &mut sums[..span.slots.len()];
            sums.fill(0);
            for (_, track) in span.tracks.iter().enumerate().filter(|(voice, _)| mask >> voice & 1 != 0) {
                for (sum, sample) in sums.iter_mut().zip(&track.stereo[channel][span.slots.clone()]) {
                    *sum = sum.saturating_add(*sample);
                }
            }
        }
    }

    #[inline(always)]
    fn read(&mut self, memory: &mut Memory, address: u16, first: u64, samples: Range<usize>) {
        let [left, right] =
            self.history.each_mut().map(|history| &mut history[PAST + samples.start..PAST + samples.end]);
        let (start, end) = (usize::from(address), usize::from(address) + 4 * samples.len());
        let written = (start / 64..end.div_ceil(64)).any(|line| memory.sharing.was_written((line * 64) as u16));
        if written {
            for (index, (left, right)) in left.iter_mut().zip(right).enumerate() {
                let (time, address) =
                    ((first + (samples.start + index) as u64) * 32 + FIRST_PHASE, address + 4 * index as u16);
                *left = memory.read_echo(time, address) as i16 >> 1;
                *right = memory.read_echo(time + 1, address + 2) as i16 >> 1;
            }
        } else {
            for ((left, right), bytes) in
                left.iter_mut().zip(right).zip(memory.echo_bytes()[start..end].as_chunks::<4>().0)
            {
                let pair = i32::from_le_bytes(*bytes);
                (*left, *right) = (pair as i16 >> 1, (pair >> 17) as i16);
            }
        }
    }

    #[inline(always)]
    fn filter(&mut self, registers: &Registers, samples: Range<usize>) {
        let coefficients: [u8; 8] = std::array::from_fn(|tap| registers.0[tap][FIR]);
        for (filtered, history) in self.filtered.iter_mut().zip(&self.history) {
            let filtered = &mut filtered[samples.clone()];
            let delayed = |tap: usize| &history[samples.start + 1 + tap..];
            filtered.fill(0);
            for (tap, &coefficient) in
                coefficients[..7].iter().enumerate().filter(|(_, coefficient)| **coefficient != 0)
            {
                for (sum, sample) in filtered.iter_mut().zip(delayed(tap)) {
                    *sum = sum.wrapping_add(echo::tap(*sample, coefficient));
                }
            }
            for (sum, sample) in filtered.iter_mut().zip(delayed(7)) {
                *sum = echo::finish_filter(*sum, echo::tap(*sample, coefficients[7]));
            }
        }
    }

    /// With no feedback `filtered` may be stale, as it is multiplied by 0.
    #[inline(always)]
    fn write(&self, memory: &mut Memory, address: u16, feedback: u8, samples: Range<usize>) {
        let slots = &mut memory.echo_bytes()[usize::from(address)..].as_chunks_mut::<4>().0[..samples.len()];
        let [left, right] = [0, 1]
            .map(|channel| self.voices[channel][samples.clone()].iter().zip(&self.filtered[channel][samples.clone()]));
        for ((slot, left), right) in slots.iter_mut().zip(left).zip(right) {
            let (left, right) =
                (echo::feed_back(*left.0, *left.1, feedback), echo::feed_back(*right.0, *right.1, feedback));
            *slot = (u32::from(left as u16) | u32::from(right as u16) << 16).to_le_bytes();
        }
    }

    #[inline(always)]
    fn output(&self, registers: &Registers, output: &mut [[i16; 2]]) {
        let (main, echo) = (MVOL.map(|address| registers[address]), EVOL.map(|address| registers[address]));
        let [left, right] = [0, 1].map(|channel| self.voices[channel].iter().zip(&self.filtered[channel]));
        for ((output, left), right) in output.iter_mut().zip(left).zip(right) {
            *output = [
                echo::final_mix(*left.0, main[0], *left.1, echo[0]),
                echo::final_mix(*right.0, main[1], *right.1, echo[1]),
            ];
        }
    }
}

/// The samples to mix.
pub struct Span<'a> {
    pub first: u64,
    pub tracks: &'a [Track; 8],
    /// Where the samples are in the tracks.
    pub slots: Range<usize>,
    /// The voices that are not silent throughout, and those that go to the echo.
    pub audible: u8,
    pub echoed: u8,
    /// Zeros to overwrite, if anyone listens.
    pub output: Option<&'a mut [[i16; 2]]>,
}

impl Echo {
    /// Runs whole samples, from between two. ESA must not have changed since the last.
    #[inline(always)]
    pub fn mix(&mut self, registers: &Registers, memory: &mut Memory, scratch: &mut Scratch, span: Span) {
        let count = span.slots.len();
        let heard = span.output.is_some() && registers[FLG] & MUTE == 0;
        let echo_heard = heard && registers[EVOL[0]] | registers[EVOL[1]] != 0;
        let writes = registers[FLG] & ECHO_READ_ONLY == 0;
        let feeds_back = writes && registers[EFB] != 0;
        let single_slot = self.offset == 0 && echo::buffer_length(registers) == 0;
        if writes {
            scratch.sum(&span, span.audible & span.echoed);
        }
        for (past, history) in scratch.history.iter_mut().zip(&self.history) {
            past[..PAST].copy_from_slice(history);
        }
        // When the filter's result goes nowhere and no write lasts, only the samples that fill the history matter.
        let unused = !echo_heard && !feeds_back && (!writes || single_slot);
        let skipped = if unused { count.saturating_sub(PAST + 1) } else { 0 };
        let mut done = if single_slot { skipped } else { 0 };
        while done < skipped {
            done += self.advance(registers, skipped - done);
        }
        while done < count {
            let address = self.address();
            let before_wrap = (0x10000 - usize::from(address)) / 4;
            let samples = done..done + self.advance(registers, before_wrap.min(count - done));
            scratch.read(memory, address, span.first, samples.clone());
            if feeds_back {
                scratch.filter(registers, samples.clone());
            }
            if writes {
                scratch.write(memory, address, registers[EFB], samples.clone());
            }
            done = samples.end;
        }
        for (history, all) in self.history.iter_mut().zip(&scratch.history) {
            history.copy_from_slice(&all[count..count + PAST]);
        }
        if echo_heard && !feeds_back {
            scratch.filter(registers, 0..count);
        }
        if heard && (echo_heard || span.audible != 0) {
            scratch.sum(&span, span.audible);
            scratch.output(registers, span.output.unwrap_or_default());
        }
    }
}
