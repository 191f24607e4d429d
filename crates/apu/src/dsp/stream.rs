//! One voice over many samples at once, while its registers and the RAM that it reads stand still.
//!
//! Each rule of `voice` runs over the whole span in turn: decoding, the envelope, then interpolation in lanes.

use fearless_simd::{Level, dispatch};

use super::brr::{self, BLOCK_SIZE, Decoder};
use super::envelope::{self, Stage};
use super::registers::{ADSR1, PITCH_LOW, SRCN, VOLUME, scale};
use super::voice::{GROUP, Inputs, Status, Voice};
use super::{LANES, Memory, SPAN, gauss};

/// Room for the ring and a group for each sample of a span. It is a power of two, so that indices can wrap.
const DECODED: usize = (4 * SPAN + 16).next_power_of_two();

#[derive(Clone)]
pub struct Scratch {
    decoded: [i16; DECODED + 4],
    levels: [i16; SPAN + LANES],
}

impl Scratch {
    pub fn new() -> Self {
        Self { decoded: [0; DECODED + 4], levels: [0; SPAN + LANES] }
    }
}

/// The samples to make, and where they go. Each slice starts at the first, and has `LANES` to spare after the last.
pub struct Span<'a> {
    pub first: u64,
    pub count: usize,
    pub noise: &'a [i16],
    pub outputs: &'a mut [i16],
    pub stereo: [&'a mut [i16]; 2],
}

impl Voice {
    /// Whether nothing but the sample data and the envelope's own course can change the voice.
    #[inline(always)]
    pub fn is_steady(&self, inputs: &Inputs) -> bool {
        let keyed_off = inputs.control.key_off & inputs.bit != 0 && self.envelope.stage != Stage::Release;
        let keyed_on = self.key_on_delay > 0 || inputs.control.key_on & inputs.bit != 0;
        !(keyed_on || keyed_off || inputs.is_modulated() || inputs.soft_reset && !self.envelope.is_over())
    }

    /// Runs a steady voice from between two samples. Returns how many it made: it stops before any that needs care.
    pub fn stream(
        &mut self,
        inputs: &Inputs,
        memory: &Memory,
        scratch: &mut Scratch,
        level: Level,
        span: Span,
    ) -> usize {
        let (start, pitch) = (u32::from(self.position), u32::from(inputs.pitch(inputs.registers[PITCH_LOW])));
        let count = self.decode_span(inputs, memory, &mut scratch.decoded, pitch, span.count);
        let Some(last) = count.checked_sub(1) else { return 0 };
        self.position = ((start + last as u32 * pitch) % GROUP + pitch) as u16;
        let Span { first, noise, outputs, stereo: [left, right], .. } = span;
        let mut last_level = 0;
        if self.envelope.is_over() {
            outputs[..count].fill(0);
            left[..count].fill(0);
            right[..count].fill(0);
        } else {
            self.envelope.run(inputs.shape(inputs.registers[ADSR1]), first, &mut scratch.levels[..count]);
            last_level = scratch.levels[last];
            let noise = inputs.is_noisy().then_some(noise);
            let volumes = [inputs.registers[VOLUME], inputs.registers[VOLUME + 1]];
            let padded = count.next_multiple_of(LANES);
            dispatch!(level, _simd => {
                match noise {
                    Some(noise) => outputs[..count].copy_from_slice(&noise[..count]),
                    None => resample(&scratch.decoded, start, pitch, &mut outputs[..padded]),
                }
                amplify(&scratch.levels, volumes, &mut outputs[..padded], left, right);
            });
        }
        (self.output, self.stereo) = (outputs[last], [left[last], right[last]]);
        self.envx = Status::settled((last_level >> 4) as u8);
        self.outx = Status::settled((self.output >> 8) as u8);
        self.endx.coming = self.endx.visible;
        count
    }

    /// Puts the ring in `decoded`, and after it the groups that up to `count` samples call for. Returns the count.
    #[inline(always)]
    fn decode_span(
        &mut self,
        inputs: &Inputs,
        memory: &Memory,
        decoded: &mut [i16],
        pitch: u32,
        count: usize,
    ) -> usize {
        let (ram, sharing) = (&*memory.ram, &*memory.sharing);
        let byte = |address: u16| ram[usize::from(address)];
        let start = u32::from(self.position);
        // The sample whose last step decodes group number `group`, counted from 1.
        let sample_of = |group: usize| (group as u32 * GROUP).saturating_sub(start).div_ceil(pitch.max(1)) as usize;
        let wanted = ((start + (count as u32 - 1) * pitch) / GROUP) as usize;
        let audible = !self.envelope.is_over();
        let loop_pointer = inputs.directory_entry(inputs.registers[SRCN]) + 2;

        let (groups, _) = decoded.as_chunks_mut::<4>();
        let history = self.history();
        groups[..3].copy_from_slice(&history);
        let mut decoder = Decoder::after(history[2][2], history[2][3]);
        let (mut block, mut group, mut done) = (self.block, usize::from(self.group), 0);
        let count = loop {
            let (header, constant) = (byte(block), sharing.is_constant(block, BLOCK_SIZE));
            // An audible voice looks at the header on every sample.
            if audible && (!constant || brr::silences(header)) {
                break if done == 0 { 0 } else { sample_of(done) + 1 };
            }
            if done == wanted {
                break count;
            }
            if !constant || brr::is_last(header) && !sharing.is_constant(loop_pointer, 2) {
                break sample_of(done + 1);
            }
            let taken = (4 - group).min(wanted - done);
            let mut address = block.wrapping_add(1 + 2 * group as u16);
            for samples in &mut groups[3 + done..3 + done + taken] {
                *samples = decoder.decode(header, [byte(address), byte(address.wrapping_add(1))]);
                address = address.wrapping_add(2);
            }
            (done, group) = (done + taken, (group + taken) % 4);
            if group == 0 {
                block = address;
                if brr::is_last(header) {
                    block = u16::from_le_bytes([byte(loop_pointer), byte(loop_pointer + 1)]);
                    self.endx.visible = true;
                }
            }
        };
        let oldest = (usize::from(self.oldest) + done) % 3;
        for age in 0..3 {
            self.ring[(oldest + age) % 3] = groups[done + age];
        }
        (self.block, self.group, self.oldest) = (block, group as u8, oldest as u8);
        count
    }
}

#[inline(always)]
fn resample(decoded: &[i16; DECODED + 4], mut position: u32, pitch: u32, outputs: &mut [i16]) {
    for outputs in outputs.as_chunks_mut::<LANES>().0 {
        let (mut samples, mut weights) = ([[0; 4]; LANES], [[0; 4]; LANES]);
        for lane in 0..LANES {
            let start = (position >> 12) as usize % DECODED;
            samples[lane].copy_from_slice(&decoded[start..start + 4]);
            weights[lane] = gauss::WEIGHTS[usize::from((position >> 4) as u8)];
            position += pitch;
        }
        for lane in 0..LANES {
            outputs[lane] = gauss::interpolate(samples[lane], weights[lane]);
        }
    }
}

#[inline(always)]
fn amplify(levels: &[i16], volumes: [u8; 2], outputs: &mut [i16], left: &mut [i16], right: &mut [i16]) {
    for (((output, level), left), right) in outputs.iter_mut().zip(levels).zip(left).zip(right) {
        *output = envelope::apply(*output, *level);
        (*left, *right) = (scale(*output, volumes[0]), scale(*output, volumes[1]));
    }
}
