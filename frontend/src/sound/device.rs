//! The thread that keeps the default sound device open, through unplugging and sleep.

use std::sync::Arc;
use std::sync::atomic::{AtomicU32, AtomicU64, Ordering::Relaxed};
use std::sync::mpsc::Sender;
use std::time::Duration;

use anyhow::Context;
use cpal::traits::{DeviceTrait, HostTrait, StreamTrait};
use cpal::{BufferSize, ErrorKind, FromSample, SampleFormat, SizedSample, StreamConfig};
use parking_lot::Mutex;

use super::Line;
use crate::notices::Notices;

const CHECK: Duration = Duration::from_millis(100);
/// Checks without a request for samples after which a device counts as gone. One that wakes from sleep may take 2 s.
const PATIENCE: u32 = 30;
const RETRY: Duration = Duration::from_secs(1);
/// Checks in a pause after which the device is closed, so that a paused player costs nothing.
const IDLE: u32 = 10;

#[derive(Default)]
struct Health {
    callbacks: AtomicU64,
    error: Mutex<Option<String>>,
}

/// Sends a new [`Line`] each time that a device opens, and keeps one open while `wanted`, the buffer's length in
/// milliseconds, is not 0.
pub fn keep_open(lines: Sender<Line>, wanted: Arc<AtomicU32>, notices: Notices) {
    std::thread::spawn(move || {
        let mut failures = 0;
        loop {
            while wanted.load(Relaxed) == 0 {
                std::thread::sleep(CHECK);
            }
            // ALSA would print several lines for each try at a missing device.
            #[cfg(target_os = "linux")]
            let _quiet = alsa::Output::local_error_handler();
            let health = Arc::new(Health::default());
            let outcome = open(&health, wanted.load(Relaxed).max(20)).and_then(|(_stream, line)| {
                lines.send(line).ok().context("nothing plays")?;
                watch(&health, &wanted, || {
                    if std::mem::take(&mut failures) > 1 {
                        notices.say("Sound is back");
                    }
                })
            });
            if let Err(error) = outcome {
                // One failure may be a hiccup, and is tried again at once without a word.
                failures += 1;
                if failures == 2 {
                    notices.warn(format!("Playing without sound: {error:#}"));
                }
                std::thread::sleep(if failures > 1 { RETRY } else { Duration::ZERO });
            }
        }
    });
}

/// Returns when the device has been idle for a while, or has failed.
fn watch(health: &Health, wanted: &AtomicU32, mut on_life: impl FnMut()) -> anyhow::Result<()> {
    let (mut silent, mut idle) = (0, 0);
    while idle < IDLE {
        std::thread::sleep(CHECK);
        silent = if health.callbacks.swap(0, Relaxed) == 0 { silent + 1 } else { 0 };
        idle = if wanted.load(Relaxed) > 0 { 0 } else { idle + 1 };
        // A device may report an error and play on.
        let error = health.error.lock().take_if(|_| silent > 0);
        anyhow::ensure!(error.is_none(), "the sound device has failed ({})", error.unwrap_or_default());
        anyhow::ensure!(silent < PATIENCE, "the sound device has stopped");
        if silent == 0 {
            on_life();
        }
    }
    Ok(())
}

fn open(health: &Arc<Health>, buffer_ms: u32) -> anyhow::Result<(cpal::Stream, Line)> {
    let device = cpal::default_host().default_output_device().context("there is no sound device")?;
    let supported = device.default_output_config().ok().context("there is no sound device")?;
    let build = match supported.sample_format() {
        SampleFormat::I16 => build::<i16>,
        SampleFormat::I24 => build::<cpal::I24>,
        SampleFormat::I32 => build::<i32>,
        SampleFormat::U16 => build::<u16>,
        _ => build::<f32>,
    };
    let config = supported.config();
    let period = config.sample_rate * buffer_ms / 3000;
    let short = StreamConfig { buffer_size: BufferSize::Fixed(period), ..config };
    let (stream, line) = build(&device, short, health).or_else(|_| build(&device, config, health))?;
    stream.play()?;
    Ok((stream, line))
}

fn build<T: SizedSample + FromSample<f32>>(
    device: &cpal::Device,
    config: StreamConfig,
    health: &Arc<Health>,
) -> Result<(cpal::Stream, Line), cpal::Error> {
    let (line, mut tap) = Line::new(config.sample_rate);
    let (alive, broken) = (health.clone(), health.clone());
    let channels = usize::from(config.channels);
    let fill = move |out: &mut [T], _: &cpal::OutputCallbackInfo| {
        alive.callbacks.fetch_add(1, Relaxed);
        tap.asked_for(out.len() / channels);
        for frame in out.chunks_mut(channels) {
            let [left, right] = tap.next_sample();
            let values = if channels == 1 { [(left + right) / 2.0, 0.0] } else { [left, right] };
            for (index, sample) in frame.iter_mut().enumerate() {
                *sample = T::from_sample(values.get(index).copied().unwrap_or(0.0));
            }
        }
    };
    let on_error = move |error: cpal::Error| {
        if !matches!(error.kind(), ErrorKind::Xrun | ErrorKind::DeviceChanged | ErrorKind::RealtimeDenied) {
            *broken.error.lock() = Some(error.to_string());
        }
    };
    Ok((device.build_output_stream(config, fill, on_error, Some(Duration::from_secs(1)))?, line))
}
