//! The thread that keeps the default sound device open, through unplugging and sleep.

use std::sync::Arc;
use std::sync::atomic::{AtomicBool, AtomicU64, Ordering::Relaxed};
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

/// Sends a new [`Line`] each time that a device opens, and keeps one open while `wanted` is set.
pub fn keep_open(lines: Sender<Line>, wanted: Arc<AtomicBool>, notices: Notices) {
    std::thread::spawn(move || {
        let mut lost = false;
        loop {
            while !wanted.load(Relaxed) {
                std::thread::sleep(CHECK);
            }
            // ALSA would print several lines for each try at a missing device.
            #[cfg(target_os = "linux")]
            let _quiet = alsa::Output::local_error_handler();
            let health = Arc::new(Health::default());
            let outcome = open(&health).and_then(|(_stream, line)| {
                lines.send(line).ok().context("nothing plays")?;
                watch(&health, &wanted, || {
                    if std::mem::take(&mut lost) {
                        notices.say("Sound is back");
                    }
                })
            });
            if let Err(error) = outcome {
                if !std::mem::replace(&mut lost, true) {
                    notices.warn(format!("Playing without sound: {error:#}"));
                }
                std::thread::sleep(RETRY);
            }
        }
    });
}

/// Returns when the device has been idle for a while, or has failed.
fn watch(health: &Health, wanted: &AtomicBool, mut on_life: impl FnMut()) -> anyhow::Result<()> {
    let (mut silent, mut idle) = (0, 0);
    while idle < IDLE {
        std::thread::sleep(CHECK);
        silent = if health.callbacks.swap(0, Relaxed) == 0 { silent + 1 } else { 0 };
        idle = if wanted.load(Relaxed) { 0 } else { idle + 1 };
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

fn open(health: &Arc<Health>) -> anyhow::Result<(cpal::Stream, Line)> {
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
    let ten_ms = StreamConfig { buffer_size: BufferSize::Fixed(config.sample_rate / 100), ..config };
    let (stream, line) = build(&device, ten_ms, health).or_else(|_| build(&device, config, health))?;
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
