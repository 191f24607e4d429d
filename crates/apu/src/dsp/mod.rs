//! The S-DSP.
//!
//! The voices, the noise generator and the echo unit each keep their own time. A voice writes its samples to a track,
//! and the echo unit, which never passes a voice, mixes them. So a voice's register wakes only that voice.

mod brr;
mod control;
mod echo;
mod endx;
mod envelope;
mod gauss;
mod memo;
mod mix;
mod rate;
mod registers;
mod state;
mod stream;
mod voice;

use fearless_simd::{Level, dispatch};

pub use state::{DspState, is_status, moves_echo_window};

use crate::clock::{CYCLE, ORIGIN};
use crate::memory::Sharing;
use crate::{EchoRam, Observer};
use brr::BLOCK_SIZE;
use registers::{ENDX, ENVX, ESA, FLG, OUTX, SRCN};
use voice::{Inputs, SCHEDULES, Steps};

/// The number of the sample in which a reset ends.
const FIRST_SAMPLE: u64 = ORIGIN / CYCLE / 32;

/// The samples that a track holds. A frame of either region fits.
const SPAN: usize = 704;

/// The samples that go through vector code together.
const LANES: usize = 32;

/// RAM as the lagging DSP sees it.
pub struct Memory<'a> {
    pub ram: &'a mut [u8; 0x10000],
    pub sharing: &'a mut Sharing,
    pub echo_ram: &'a mut Option<EchoRam>,
}

impl Memory<'_> {
    #[inline(always)]
    fn read(&mut self, time: u64, address: u16) -> u8 {
        self.sharing.read(self.ram, time, address)
    }

    #[inline(always)]
    fn read_word(&mut self, time: u64, address: u16) -> u16 {
        u16::from_le_bytes([self.read(time, address), self.read(time, address.wrapping_add(1))])
    }

    /// The memory that holds the echo buffer.
    #[inline(always)]
    fn echo_bytes(&mut self) -> &mut [u8; 0x10000] {
        self.echo_ram.as_deref_mut().unwrap_or(self.ram)
    }

    #[inline(always)]
    fn read_echo(&mut self, time: u64, address: u16) -> u16 {
        match self.echo_ram {
            Some(ram) => u16::from_le_bytes(ram.as_chunks().0[usize::from(address / 2)]),
            None => self.read_word(time, address),
        }
    }
}

/// A voice's samples from number [`Dsp::base`] on.
#[derive(Clone)]
struct Track {
    /// The phases that the voice has run.
    time: u64,
    /// The voice's bit in ENDX is as it stands before this time.
    endx_still_until: u64,
    /// The blocks after the voice's position that it is known to have played through.
    blocks_passed: u16,
    outputs: [i16; SPAN + LANES],
    stereo: [[i16; SPAN + LANES]; 2],
}

impl Track {
    fn forget_endx(&mut self) {
        (self.endx_still_until, self.blocks_passed) = (0, 0);
    }
}

/// What runs a [`DspState`]. It holds nothing of its own once [`Self::run`] returns, bar the samples.
#[derive(Clone)]
pub struct Dsp {
    pub lockstep: bool,
    pub mixing: bool,
    pub level: Level,
    pub samples: Vec<[i16; 2]>,
    /// Counts the times that a voice has run ahead of the rest.
    pub leads: u64,
    base: u64,
    tracks: [Track; 8],
    /// The voices whose tracks are not all zeros.
    audible: u8,
    noise: [i16; SPAN + LANES],
    /// How much of `noise` is filled.
    noise_made: usize,
    stream_scratch: stream::Scratch,
    mix_scratch: mix::Scratch,
}

/// The number of the sample that the voices are making once `time` phases have run. It turns over in phase 30.
fn sample_at(time: u64) -> u64 {
    (time + 1) / 32
}

impl Dsp {
    pub fn new() -> Self {
        Self {
            lockstep: false,
            mixing: true,
            level: Level::new(),
            samples: Vec::with_capacity(2 * SPAN),
            leads: 0,
            base: 0,
            tracks: std::array::from_fn(|_| Track {
                time: 0,
                endx_still_until: 0,
                blocks_passed: 0,
                outputs: [0; _],
                stereo: [[0; _]; 2],
            }),
            audible: 0,
            noise: [0; _],
            noise_made: 0,
            stream_scratch: stream::Scratch::new(),
            mix_scratch: mix::Scratch::new(),
        }
    }

    /// Starts the tracks afresh from a state whose units are all at one time.
    pub fn rebase(&mut self, state: &DspState) {
        (self.base, self.audible) = (sample_at(state.time), 0);
        (self.noise[0], self.noise_made) = (state.noise.sample(), 1);
        for (index, (track, voice)) in self.tracks.iter_mut().zip(&state.voices).enumerate() {
            (track.time, track.outputs[0]) = (state.time, voice.output);
            track.forget_endx();
            [track.stereo[0][0], track.stereo[1][0]] = voice.stereo;
            self.audible |= u8::from(voice.stereo != [0, 0]) << index;
        }
    }

    /// The last time for which the tracks have room.
    fn horizon(&self) -> u64 {
        (self.base + SPAN as u64 - 2) * 32
    }

    /// Brings every unit to `target`.
    pub fn run<O: Observer>(&mut self, state: &mut DspState, memory: &mut Memory, target: u64, observer: &mut O) {
        while state.time < target {
            let mut end = target.min(self.horizon());
            if O::ENABLED || self.lockstep {
                // A voice is ahead only if lock step has just begun.
                end = self.tracks.iter().fold(state.time + 1, |end, track| end.max(track.time));
            }
            if !state.control.is_settled(&state.registers) {
                // No other unit reads a latch in the phases that load them before it is loaded, so those go first.
                let sample = state.time - state.time % 32;
                let loading = (control::FIRST_PHASE..=control::LAST_PHASE).contains(&(state.time % 32));
                let next = sample + control::FIRST_PHASE + if state.time % 32 >= control::FIRST_PHASE { 32 } else { 0 };
                end = end.min(next);
                if loading {
                    for time in state.time..end.min(sample + control::LAST_PHASE + 1) {
                        state.control.run_phase(&state.registers, time);
                    }
                }
            }
            self.run_noise(state, end);
            while state.time < end {
                // A voice that reads the echo buffer stops short, to wait for the echo unit.
                let mut reached = end;
                for (index, schedule) in SCHEDULES.iter().enumerate() {
                    let time = self.tracks[index].time;
                    if schedule.rests_throughout(time..end) {
                        self.tracks[index].time = time.max(end);
                    } else {
                        self.run_voice(state, memory, index, end);
                    }
                    reached = reached.min(self.tracks[index].time);
                }
                self.run_echo(state, memory, reached, observer);
            }
            self.rebase(state);
        }
    }

    /// Brings to `target` the voices that an access to a register concerns. Returns false if the whole DSP must run.
    pub fn run_concerned(
        &mut self,
        state: &mut DspState,
        memory: &mut Memory,
        address: u8,
        writes: bool,
        target: u64,
    ) -> bool {
        // A loaded state's SPC700 may be a little behind its DSP.
        let is_in_reach = (state.time..=self.horizon()).contains(&target);
        if !is_in_reach || self.lockstep || !state.control.is_settled(&state.registers) {
            return false;
        }
        let index = usize::from(address >> 4 & 7);
        match usize::from(address & 15) {
            ENVX | OUTX if writes => false,
            ..=OUTX => self.lead(state, memory, index, target),
            _ => address == ENDX && self.run_for_endx(state, memory, target, writes),
        }
    }

    /// Runs one voice ahead of the rest. Returns whether it got to `target`.
    fn lead(&mut self, state: &mut DspState, memory: &mut Memory, index: usize, target: u64) -> bool {
        self.leads += 1;
        self.tracks[index].forget_endx();
        self.run_noise(state, target);
        self.run_voice(state, memory, index, target);
        self.tracks[index].time >= target
    }

    #[inline]
    fn run_noise(&mut self, state: &mut DspState, target: u64) {
        let end = (sample_at(target) - self.base) as usize + 1;
        if end > self.noise_made {
            let first = self.base + self.noise_made as u64;
            state.noise.run(state.registers[FLG] & 31, first, &mut self.noise[self.noise_made..end]);
            self.noise_made = end;
        }
    }

    /// Runs a voice towards `target`, as far as the units that it depends on allow.
    fn run_voice(&mut self, state: &mut DspState, memory: &mut Memory, index: usize, mut target: u64) {
        let (schedule, voice) = (&SCHEDULES[index], &mut state.voices[index]);
        let inputs = Inputs::new(&state.registers, &state.control, index);
        let (earlier, later) = self.tracks.split_at_mut(index);
        let (modulator, track) = (earlier.last().filter(|_| inputs.is_modulated()), &mut later[0]);
        if let Some(modulator) = modulator {
            target = target.min(modulator.time);
        }
        while track.time < target {
            let since = track.time + 32 - schedule.start;
            let (sample, phase) = (since / 32, since % 32);
            let origin = track.time - phase;
            if phase >= schedule.length() {
                track.time = target.min(origin + 32);
                continue;
            }
            // Some steps of the samples before and after `base` lie within it. Those that make sound never do.
            let slot = sample.saturating_sub(self.base) as usize;
            let whole = (target - origin + 32 - schedule.length()) / 32;
            if phase == 0 && whole > 1 && voice.is_steady(&inputs) {
                let [left, right] = &mut track.stereo;
                let span = stream::Span {
                    first: sample,
                    count: whole as usize,
                    noise: &self.noise[slot..],
                    outputs: &mut track.outputs[slot..],
                    stereo: [&mut left[slot..], &mut right[slot..]],
                };
                let audible = !voice.envelope.is_over();
                let made = voice.stream(&inputs, memory, &mut self.stream_scratch, self.level, span);
                if made > 0 {
                    self.audible |= u8::from(audible) << index;
                    track.time = target.min(origin + 32 * made as u64);
                    continue;
                }
            }
            let source = if phase == 0 { inputs.registers[SRCN] } else { voice.pipeline.source };
            let read = [inputs.directory_entry(source), voice.block, voice.block.wrapping_add(BLOCK_SIZE - 1)];
            let mut end = target.min(origin + 32);
            if read.into_iter().any(|address| memory.sharing.is_echo(address)) {
                // The first read after the echo unit's next write is in phase 31.
                end = end.min((state.time + 1) | 31);
                if end <= track.time {
                    return;
                }
            }
            let modulator = modulator.map_or(0, |track| track.outputs[slot]);
            let steps = Steps { sample, origin, phases: phase..end - origin, noise: self.noise[slot], modulator };
            voice.run_steps(&inputs, memory, schedule, &steps);
            track.outputs[slot] = voice.output;
            [track.stereo[0][slot], track.stereo[1][slot]] = voice.stereo;
            self.audible |= u8::from(voice.stereo != [0, 0]) << index;
            track.time = end;
        }
    }

    fn run_echo(&mut self, state: &mut DspState, memory: &mut Memory, target: u64, observer: &mut impl Observer) {
        while state.time < target {
            let (sample, phase) = (state.time / 32, state.time % 32);
            if !(echo::FIRST_PHASE..=echo::LAST_PHASE).contains(&phase) {
                let next = sample + u64::from(phase > echo::LAST_PHASE);
                state.time = target.min(next * 32 + echo::FIRST_PHASE);
                continue;
            }
            let (slot, whole) = ((sample - self.base) as usize, sample_at(target) - sample);
            if phase == echo::FIRST_PHASE && whole > 2 && state.echo.page == state.registers[ESA] {
                self.mix(state, memory, slot..slot + whole as usize);
                state.time = (sample + whole) * 32 - 1;
                continue;
            }
            let sum = |channel: usize, mask: u8| {
                let chosen = self.tracks.iter().enumerate().filter(|(voice, _)| mask >> voice & 1 != 0);
                chosen.fold(0i16, |sum, (_, track)| sum.saturating_add(track.stereo[channel][slot]))
            };
            let end = target.min(sample * 32 + echo::LAST_PHASE + 1);
            for time in state.time..end {
                let output = state.echo.run_phase(&state.registers, memory, time, state.control.echoed, sum, observer);
                self.samples.extend(output.filter(|_| self.mixing));
            }
            state.time = end;
        }
    }

    #[inline(never)]
    fn mix(&mut self, state: &mut DspState, memory: &mut Memory, slots: std::ops::Range<usize>) {
        let output = self.mixing.then(|| {
            let start = self.samples.len();
            self.samples.resize(start + slots.len(), [0, 0]);
            &mut self.samples[start..]
        });
        let (first, echoed) = (self.base + slots.start as u64, state.control.echoed);
        let span = mix::Span { first, tracks: &self.tracks, slots, audible: self.audible, echoed, output };
        dispatch!(self.level, _simd => state.echo.mix(&state.registers, memory, &mut self.mix_scratch, span));
    }
}
