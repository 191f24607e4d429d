//! One voice over many samples at once, while its registers and the RAM that it reads stand still.
//!
//! Each rule of `voice` runs over the whole span in turn: decoding, the envelope, then interpolation in lanes.

use fearless_simd::prelude::*;
use fearless_simd::{Level, dispatch, i16x8};

use super::brr::{self, BLOCK_SIZE, Decoder};
use super::envelope::{self, Stage};
use super::memo::Memo;
use super::registers::{ADSR1, PITCH_LOW, SRCN, VOLUME, scale};
use super::voice::{GROUP, Inputs, Status, Voice};
use super::{LANES, Memory, SPAN, gauss};

/// Room for the ring and a group for each sample of a span.
const DECODED: usize = 1 << 12;
const _: () = assert!(12 + 4 * (SPAN + LANES) <= DECODED);

/// The outputs that are interpolated together.
const BATCH: usize = 256;

#[derive(Clone)]
#[repr(align(64))]
struct Batch {
    samples: [[i16; BATCH]; 4],
    weights: [[i16; BATCH]; 4],
}

#[derive(Clone)]
pub struct Scratch {
    decoded: [i16; DECODED + 8],
    levels: [i16; SPAN + LANES],
    batch: Batch,
    memo: Memo,
}

impl Scratch {
    pub fn new() -> Self {
        Self {
            decoded: [0; _],
            levels: [0; _],
            memo: Memo::new(),
            batch: Batch { samples: [[0; _]; 4], weights: [[0; _]; 4] },
        }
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
        let count = self.decode_span(inputs, memory, scratch, pitch, span.count);
        let Some(last) = count.checked_sub(1) else { return 0 };
        self.position = ((start + last as u32 * pitch) % GROUP + pitch) as u16;
        let Span { first, noise, outputs, stereo: [left, right], .. } = span;
        let mut last_level = 0;
        let levels = &mut scratch.levels[..count];
        let mut silent = self.envelope.is_over();
        if !silent {
            silent = self.envelope.run(inputs.shape(inputs.registers[ADSR1]), first, levels) == 0;
        }
        if silent {
            outputs[..count].fill(0);
            left[..count].fill(0);
            right[..count].fill(0);
        } else {
            last_level = levels[last];
            let noise = inputs.is_noisy().then_some(noise);
            let volumes = [inputs.registers[VOLUME], inputs.registers[VOLUME + 1]];
            let padded = count.next_multiple_of(LANES);
            dispatch!(level, simd => {
                match noise {
                    Some(noise) => outputs[..count].copy_from_slice(&noise[..count]),
                    None => resample(simd, scratch, start, pitch, &mut outputs[..padded]),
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
        scratch: &mut Scratch,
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

        let (groups, _) = scratch.decoded.as_chunks_mut::<4>();
        groups[..3].copy_from_slice(&self.history());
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
            let safe = constant && (!brr::is_last(header) || sharing.is_constant(loop_pointer, 2));
            // A block that wraps at the top of RAM needs care too.
            let Some([_, data @ ..]) = ram[usize::from(block)..].first_chunk::<9>().filter(|_| safe) else {
                break sample_of(done + 1);
            };
            let taken = (4 - group).min(wanted - done);
            let [.., before_last, last] = groups[2 + done];
            if group == 0 {
                // Groups past those wanted are never looked at.
                groups[3 + done..7 + done].copy_from_slice(scratch.memo.decode(
                    block,
                    header,
                    *data,
                    [before_last, last],
                ));
            } else {
                let bytes = &data.as_chunks().0[group..group + taken];
                Decoder::after(before_last, last).decode(header, bytes, &mut groups[3 + done..]);
            }
            (done, group) = (done + taken, (group + taken) % 4);
            if group == 0 {
                block = block.wrapping_add(BLOCK_SIZE);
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

/// Takes the first four values of each of eight rows to four columns.
#[inline(always)]
fn transpose<S: Simd>(rows: [i16x8<S>; 8]) -> [i16x8<S>; 4] {
    let [a, b, c, d, e, f, g, h] = rows;
    let (ae, bf, cg, dh) = (a.zip_low(e), b.zip_low(f), c.zip_low(g), d.zip_low(h));
    let ((even_low, even_high), (odd_low, odd_high)) = (ae.interleave(cg), bf.interleave(dh));
    let ((first, second), (third, fourth)) = (even_low.interleave(odd_low), even_high.interleave(odd_high));
    [first, second, third, fourth]
}

/// Lays out each output's samples and weights by tap, then interpolates in lanes.
#[inline(always)]
fn resample<S: Simd>(simd: S, scratch: &mut Scratch, start: u32, pitch: u32, outputs: &mut [i16]) {
    // The sample's index is the top 12 bits, which is all that `DECODED` needs.
    let mut position = start << 8;
    for outputs in outputs.chunks_mut(BATCH) {
        let Batch { samples, weights } = &mut scratch.batch;
        for first in (0..outputs.len().min(BATCH)).step_by(8) {
            let [mut sample_rows, mut weight_rows] = [[i16x8::splat(simd, 0); 8]; 2];
            for (samples, weights) in sample_rows.iter_mut().zip(&mut weight_rows) {
                let (index, fraction) = ((position >> 20) as usize, usize::from((position >> 12) as u8));
                *samples = i16x8::from_slice(simd, &scratch.decoded[index..index + 8]);
                *weights = i16x8::from_slice(simd, gauss::WEIGHTS[fraction..fraction + 2].as_flattened());
                position += pitch << 8;
            }
            let columns = [transpose(sample_rows), transpose(weight_rows)];
            for tap in 0..4 {
                columns[0][tap].store_slice(&mut samples[tap][first..first + 8]);
                columns[1][tap].store_slice(&mut weights[tap][first..first + 8]);
            }
        }
        for (lane, output) in (0..BATCH).zip(outputs) {
            let column = |rows: &[[i16; BATCH]; 4]| [rows[0][lane], rows[1][lane], rows[2][lane], rows[3][lane]];
            *output = gauss::interpolate(column(samples), column(weights));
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
