//! Carries the console's sound to the device. Emulation never waits here: the rate bends to keep the buffer level.

pub mod device;

use std::sync::Arc;
use std::sync::atomic::{AtomicUsize, Ordering::Relaxed};

use rubato::audioadapter_buffers::direct::InterleavedSlice;
use rubato::{Adjustable, Async, FixedAsync, PolynomialDegree, Resampler};
use supercycle::SAMPLE_RATE;

use crate::pacer::MOST_CORRECTION;

const CHUNK: usize = 32;

/// Dynamic rate control: stretches sound a little when the buffer runs low, and squeezes it when it runs high.
#[derive(Default)]
pub struct RateControl {
    shortfall: f64,
}

impl RateControl {
    /// `level` is the buffer's fill as a part of its target. It is smoothed, as devices take samples in bursts.
    pub fn stretch(&mut self, level: f64) -> f64 {
        self.shortfall += (1.0 - level - self.shortfall) * 0.05;
        1.0 + (self.shortfall * 2.0).clamp(-1.0, 1.0) * MOST_CORRECTION
    }
}

/// The emulator's end of an open device.
pub struct Line {
    rate: f64,
    queue: rtrb::Producer<[f32; 2]>,
    /// The most samples that the device has lately taken at once.
    burst: Arc<AtomicUsize>,
    resampler: Async<f32>,
    control: RateControl,
    waiting: Vec<[f32; 2]>,
    resampled: Vec<[f32; 2]>,
    pub underruns: u32,
    running: bool,
    draining: bool,
}

/// The device's end.
pub struct Tap {
    queue: rtrb::Consumer<[f32; 2]>,
    burst: Arc<AtomicUsize>,
    last: [f32; 2],
}

impl Tap {
    fn asked_for(&self, samples: usize) {
        self.burst.store(samples.max(self.burst.load(Relaxed) * 15 / 16), Relaxed);
    }

    /// An empty queue fades out from the last sample, as a jump to zero would click.
    fn next_sample(&mut self) -> [f32; 2] {
        self.last =
            self.queue.pop().unwrap_or(self.last.map(|value| if value.abs() < 1e-5 { 0.0 } else { value * 0.99 }));
        self.last
    }
}

impl Line {
    pub fn new(rate: u32) -> (Self, Tap) {
        let (queue, consumer) = rtrb::RingBuffer::new(rate as usize);
        let rate = f64::from(rate);
        let resampler =
            Async::new_poly(rate / f64::from(SAMPLE_RATE), 5.0, PolynomialDegree::Septic, CHUNK, 2, FixedAsync::Input)
                .expect("a positive ratio");
        let resampled = vec![[0.0; 2]; resampler.output_frames_max()];
        let tap = Tap { queue: consumer, burst: Arc::default(), last: [0.0; 2] };
        let (burst, control, waiting) = (tap.burst.clone(), RateControl::default(), Vec::new());
        (
            Self {
                rate,
                queue,
                burst,
                resampler,
                control,
                waiting,
                resampled,
                underruns: 0,
                running: false,
                draining: false,
            },
            tap,
        )
    }

    pub fn is_open(&self) -> bool {
        !self.queue.is_abandoned()
    }

    pub fn buffered_ms(&self) -> f64 {
        (self.queue.buffer().capacity() - self.queue.slots()) as f64 / self.rate * 1000.0
    }

    /// Says that the buffer is about to run dry on purpose.
    pub fn pause(&mut self) {
        self.running = false;
    }

    /// Queues one frame's sound for a game that runs at `speed` times the console's.
    pub fn play(&mut self, samples: &[[i16; 2]], speed: f64, gain: f32, buffer_ms: u32) {
        let target_ms = f64::from(buffer_ms).max(self.burst.load(Relaxed) as f64 / self.rate * 1500.0);
        if self.buffered_ms() == 0.0 {
            self.underruns += u32::from(self.running);
            (0..(target_ms * self.rate / 1000.0) as usize).for_each(|_| _ = self.queue.push([0.0; 2]));
        }
        self.running = true;
        let level = self.buffered_ms() / target_ms;
        // After the device has stalled, rate control alone would take many seconds to work the delay off.
        self.draining = level > if self.draining { 1.3 } else { 2.5 };
        if self.draining {
            return;
        }
        let stretch = self.control.stretch(level) / speed;
        self.resampler.set_resample_ratio_relative(stretch, false).expect("a speed of a quarter or more");
        self.waiting.extend(samples.iter().map(|sample| sample.map(|value| f32::from(value) / 32768.0 * gain)));
        let (chunks, rest) = self.waiting.as_chunks::<CHUNK>();
        for chunk in chunks {
            let input = InterleavedSlice::new(chunk.as_flattened(), 2, CHUNK).expect("a whole chunk");
            let room = self.resampled.len();
            let mut output =
                InterleavedSlice::new_mut(self.resampled.as_flattened_mut(), 2, room).expect("whole samples");
            let (_, made) =
                self.resampler.process_into_buffer(&input, &mut output, None).expect("room for the most output");
            self.resampled[..made].iter().for_each(|&sample| _ = self.queue.push(sample));
        }
        self.waiting.drain(..self.waiting.len() - rest.len());
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    /// One second of a 1 kHz tone in 60 frames of 534 samples, played at `speed`.
    fn tone_through(speed: f64) -> (Line, Vec<f32>) {
        let (mut line, mut tap) = Line::new(48_000);
        let wave =
            |i: u32| ((f64::from(i) * 1000.0 / f64::from(SAMPLE_RATE) * std::f64::consts::TAU).sin() * 16384.0) as i16;
        let tone: Vec<_> = (0..SAMPLE_RATE).map(|i| [wave(i), 0]).collect();
        let mut heard = Vec::new();
        for frame in tone.chunks(534) {
            line.play(frame, speed, 1.0, 40);
            heard.extend((0..(800.0 / speed) as usize).map(|_| tap.next_sample()[0]));
        }
        (line, heard)
    }

    #[test]
    fn a_tone_keeps_its_pitch_and_has_no_clicks() {
        for speed in [1.0, 0.25] {
            let (line, heard) = tone_through(speed);
            let half_a_second = &heard[12_000..36_000];
            let cycles = half_a_second.windows(2).filter(|pair| pair[0] < 0.0 && pair[1] >= 0.0).count();
            assert!((cycles as f64 - 500.0 * speed).abs() <= 1.0, "{cycles}");
            // The steepest step of a 1 kHz tone of height 0.5 at 48 kHz is 0.5 * 2 pi / 48, or 0.0654.
            assert!(half_a_second.windows(2).all(|pair| (pair[1] - pair[0]).abs() < 0.067));
            assert_eq!(line.underruns, 0);
        }
    }

    #[test]
    fn a_device_that_stops_taking_sound_holds_nothing_up() {
        let (mut line, tap) = Line::new(48_000);
        (0..600).for_each(|_| line.play(&[[1, 1]; 534], 1.0, 1.0, 40));
        // Two and a half times the target and one more frame.
        assert!(line.buffered_ms() < 2.5 * 40.0 + 17.0);
        drop(tap);
        assert!(!line.is_open());
    }
}
