//! One voice, step by step. The steps and their phases are those of anomie's S-DSP document.

use serde::{Deserialize, Serialize};
use supercycle_plain::{InvalidState, require};

use super::brr::{self, BLOCK_SIZE, Decoder};
use super::control::{Control, polls_keys};
use super::envelope::{self, Envelope, MAX_LEVEL, Shape, Stage};
use super::registers::{ADSR1, ADSR2, FLG, GAIN, PITCH_HIGH, PITCH_LOW, Registers, SOFT_RESET, SRCN, VOLUME, scale};
use super::{Memory, gauss};

/// A position this far on calls for the next four samples.
pub const GROUP: u32 = 0x4000;

/// The samples between a key-on and the first sound.
const KEY_ON_DELAY: u8 = 5;

/// When a voice's steps come.
pub struct Schedule {
    /// The first step's time, from phase 0 of the sample in which the voice is heard, plus 32.
    pub start: u64,
    /// Phases from the first step, which reads SRCN, to the read of the directory, of the pitch's high byte, of
    /// the BRR header, and to the envelope's step. The other six steps follow that one phase by phase.
    steps: [u64; 4],
}

/// Voice 0 is spread around the echo's phases, and voice 1 reads SRCN before them.
pub static SCHEDULES: [Schedule; 8] = {
    const fn regular(voice: u64) -> Schedule {
        Schedule { start: 25 + 3 * voice, steps: [4, 5, 5, 5] }
    }
    let (first, second) =
        (Schedule { start: 17, steps: [4, 5, 8, 13] }, Schedule { start: 20, steps: [12, 13, 13, 13] });
    [first, second, regular(2), regular(3), regular(4), regular(5), regular(6), regular(7)]
};

impl Schedule {
    /// Whether the voice has no step at these times.
    #[inline(always)]
    pub fn rests_throughout(&self, times: std::ops::Range<u64>) -> bool {
        let phase = (times.start + 32 - self.start) % 32;
        phase >= self.length() && times.end <= times.start + 32 - phase
    }

    /// Phases from the first step to the read of the BRR header.
    pub fn header_phase(&self) -> u64 {
        self.steps[2]
    }

    /// Phases from the first step to just after the last.
    #[inline(always)]
    pub fn length(&self) -> u64 {
        self.steps[3] + 7
    }
}

/// What a voice reads besides its own state and RAM.
pub struct Inputs<'a> {
    pub registers: &'a [u8; 16],
    pub control: &'a Control,
    pub soft_reset: bool,
    /// The voice's bit in the shared latches.
    pub bit: u8,
}

impl<'a> Inputs<'a> {
    #[inline(always)]
    pub fn new(registers: &'a Registers, control: &'a Control, voice: usize) -> Self {
        Self { registers: &registers.0[voice], control, soft_reset: registers[FLG] & SOFT_RESET != 0, bit: 1 << voice }
    }

    /// Voice 0 has no voice before it.
    #[inline(always)]
    pub fn is_modulated(&self) -> bool {
        self.control.modulated & self.bit & !1 != 0
    }

    #[inline(always)]
    pub fn is_noisy(&self) -> bool {
        self.control.noisy & self.bit != 0
    }

    #[inline(always)]
    pub fn shape(&self, adsr1: u8) -> Shape {
        Shape { adsr1, adsr2: self.registers[ADSR2], gain: self.registers[GAIN] }
    }

    #[inline(always)]
    pub fn pitch(&self, low: u8) -> u16 {
        u16::from_le_bytes([low, self.registers[PITCH_HIGH] & 0x3F])
    }

    /// A directory entry is a start address and a loop address.
    #[inline(always)]
    pub fn directory_entry(&self, source: u8) -> u16 {
        (u16::from(self.control.directory) << 8).wrapping_add(u16::from(source) * 4)
    }
}

/// What one sample's steps hand on. It is zero between samples.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct Pipeline {
    pub source: u8,
    next_block: u16,
    adsr1: u8,
    pitch: u16,
    header: u8,
    first_byte: u8,
    envelope: u8,
    looped: bool,
}

/// A status register, and the value on its way there. A write to the register replaces both.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct Status<T> {
    pub visible: T,
    pub coming: T,
}

impl<T: Copy> Status<T> {
    #[inline(always)]
    pub fn settled(value: T) -> Self {
        Self { visible: value, coming: value }
    }
}

#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct Voice {
    /// The last three groups of four samples.
    pub ring: [[i16; 4]; 3],
    /// The oldest group, which the next one replaces.
    pub oldest: u8,
    /// In 4,096ths of a sample from the oldest.
    pub position: u16,
    pub block: u16,
    /// The block's next group, 0 to 3.
    pub group: u8,
    pub key_on_delay: u8,
    pub envelope: Envelope,
    /// After the envelope.
    pub output: i16,
    /// After the volumes.
    pub stereo: [i16; 2],
    pub pipeline: Pipeline,
    pub envx: Status<u8>,
    pub outx: Status<u8>,
    pub endx: Status<bool>,
}

/// Which of a sample's steps to run, and what they need from other units.
pub struct Steps {
    pub sample: u64,
    /// The time of the first step.
    pub origin: u64,
    /// In phases from `origin`.
    pub phases: std::ops::Range<u64>,
    pub noise: i16,
    /// The output of the voice before.
    pub modulator: i16,
}

impl Voice {
    pub fn validate(&self) -> Result<(), InvalidState> {
        require(self.oldest < 3 && self.group < 4 && self.position < 0x8000, "DSP sample position")?;
        require(self.key_on_delay <= KEY_ON_DELAY, "DSP key-on delay")?;
        require((0..=MAX_LEVEL).contains(&self.envelope.level), "DSP envelope")
    }

    /// The ring's samples, oldest first.
    #[inline(always)]
    pub fn history(&self) -> [[i16; 4]; 3] {
        let [first, second, third] = self.ring;
        match self.oldest {
            0 => [first, second, third],
            1 => [second, third, first],
            _ => [third, first, second],
        }
    }

    /// The address of the next group's two bytes.
    #[inline(always)]
    fn group_address(&self) -> u16 {
        self.block.wrapping_add(1 + 2 * u16::from(self.group))
    }

    #[inline(always)]
    pub fn run_steps(&mut self, inputs: &Inputs, memory: &mut Memory, schedule: &Schedule, steps: &Steps) {
        let [directory, pitch, header, sound] = schedule.steps;
        let due = |phase: u64| steps.phases.contains(&phase);
        let registers = inputs.registers;
        if due(0) {
            self.pipeline.source = registers[SRCN];
        }
        if due(directory) {
            let pointer = inputs.directory_entry(self.pipeline.source) + if self.key_on_delay == 0 { 2 } else { 0 };
            self.pipeline.next_block = memory.read_word(steps.origin + directory, pointer);
            (self.pipeline.adsr1, self.pipeline.pitch) = (registers[ADSR1], registers[PITCH_LOW].into());
        }
        if due(pitch) {
            self.pipeline.pitch = inputs.pitch(self.pipeline.pitch as u8);
        }
        if due(header) {
            self.pipeline.header = memory.read(steps.origin + header, self.block);
            self.pipeline.first_byte = memory.read(steps.origin + header, self.group_address());
        }
        if due(sound) {
            self.make_sound(inputs, steps);
            self.run_envelope(inputs, steps.sample);
        }
        if due(sound + 1) {
            self.advance(memory, steps.origin + sound + 1);
            self.stereo[0] = scale(self.output, registers[VOLUME]);
        }
        if due(sound + 2) {
            self.stereo[1] = scale(self.output, registers[VOLUME + 1]);
            self.endx.coming = (self.endx.visible || self.pipeline.looped) && self.key_on_delay != KEY_ON_DELAY;
        }
        if due(sound + 3) {
            self.outx.coming = (self.output >> 8) as u8;
        }
        if due(sound + 4) {
            (self.endx.visible, self.envx.coming) = (self.endx.coming, self.pipeline.envelope);
        }
        if due(sound + 5) {
            self.outx.visible = self.outx.coming;
        }
        if due(sound + 6) {
            self.envx.visible = self.envx.coming;
            self.pipeline = Pipeline::default();
        }
    }

    #[inline(always)]
    fn make_sound(&mut self, inputs: &Inputs, steps: &Steps) {
        if inputs.is_modulated() {
            let pitch = i32::from(self.pipeline.pitch);
            self.pipeline.pitch = (pitch + ((i32::from(steps.modulator >> 5) * pitch) >> 10)) as u16;
        }
        if self.key_on_delay > 0 {
            self.start_up();
        }
        let sample = if inputs.is_noisy() {
            steps.noise
        } else {
            let (history, start) = (self.history(), usize::from(self.position >> 12 & 7));
            let samples = std::array::from_fn(|tap| history.as_flattened()[start + tap]);
            gauss::interpolate(samples, gauss::WEIGHTS[usize::from((self.position >> 4) as u8)])
        };
        self.output = envelope::apply(sample, self.envelope.level);
        self.pipeline.envelope = (self.envelope.level >> 4) as u8;
    }

    /// After a key-on the voice spends a sample finding its start, three filling the ring and one waiting.
    fn start_up(&mut self) {
        if self.key_on_delay == KEY_ON_DELAY {
            (self.block, self.group, self.oldest) = (self.pipeline.next_block, 0, 0);
            self.pipeline.header = 0;
        }
        self.key_on_delay -= 1;
        self.position = if matches!(self.key_on_delay, 1..=3) { GROUP as u16 } else { 0 };
        (self.envelope.level, self.envelope.past_bend, self.pipeline.pitch) = (0, false, 0);
    }

    #[inline(always)]
    fn run_envelope(&mut self, inputs: &Inputs, sample: u64) {
        if inputs.soft_reset || brr::silences(self.pipeline.header) {
            self.envelope.cut();
        }
        if polls_keys(sample) {
            if inputs.control.key_on & inputs.bit != 0 {
                (self.key_on_delay, self.envelope.stage) = (KEY_ON_DELAY, Stage::Attack);
            } else if inputs.control.key_off & inputs.bit != 0 {
                self.envelope.stage = Stage::Release;
            }
        }
        if self.key_on_delay == 0 {
            self.envelope.step(inputs.shape(self.pipeline.adsr1), sample);
        }
    }

    /// Decoding never stops, not even for a voice that is keyed off.
    #[inline(always)]
    fn advance(&mut self, memory: &mut Memory, time: u64) {
        let Pipeline { header, first_byte, next_block, pitch, .. } = self.pipeline;
        if u32::from(self.position) >= GROUP {
            let bytes = [first_byte, memory.read(time, self.group_address().wrapping_add(1))];
            let [.., [.., before_last, last]] = self.history();
            Decoder::after(before_last, last).decode(header, &[bytes], &mut self.ring[usize::from(self.oldest)..]);
            (self.oldest, self.group) = ((self.oldest + 1) % 3, (self.group + 1) % 4);
            if self.group == 0 {
                self.pipeline.looped = brr::is_last(header);
                self.block = if self.pipeline.looped { next_block } else { self.block.wrapping_add(BLOCK_SIZE) };
            }
        }
        self.position = (self.position % GROUP as u16).saturating_add(pitch).min(0x7FFF);
    }
}
