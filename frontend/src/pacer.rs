//! Decides when each frame is emulated. Times are seconds on any steady clock.
//!
//! Frames follow absolute deadlines at the console's own rate. On a display that refreshes at nearly a whole multiple
//! of that rate, the deadlines are pulled onto its refreshes, which changes the speed by [`MOST_CORRECTION`] at most.

pub const MOST_CORRECTION: f64 = 0.005;
/// After a longer stall, the lost time is given up and not raced through.
const MOST_LATENESS: f64 = 0.1;
/// Refreshes that are timed before the display is believed.
const REFRESHES_TIMED: u32 = 60;
/// The part of the distance to the nearest refresh that one frame makes up.
const PULL: f64 = 0.05;

/// How many refreshes each frame would last, if a display can be followed.
pub fn refreshes_per_frame(frame_rate: f64, display_rate: f64) -> Option<f64> {
    let count = (display_rate / frame_rate).round();
    (count >= 1.0 && (display_rate / count / frame_rate - 1.0).abs() < MOST_CORRECTION).then_some(count)
}

/// Times a display's refreshes, since the rate that the system reports is rounded, and refreshes may not hold us up at all.
#[derive(Clone, Copy, Debug, Default)]
pub struct Display {
    /// The rate that the system reports.
    pub reported: Option<f64>,
    last: f64,
    interval: f64,
    /// Goes up with each refresh that comes on time, and down faster with each that does not.
    trust: u32,
}

impl Display {
    pub fn new(reported: Option<f64>) -> Self {
        Self { reported, interval: reported.map_or(0.0, f64::recip), ..Self::default() }
    }

    pub fn refreshed(&mut self, now: f64) {
        let Some(reported) = self.reported else { return };
        let expected = self.last + ((now - self.last) / self.interval).round().max(1.0) * self.interval;
        let error = now - expected;
        if error.abs() < self.interval / 4.0 && now - self.last < MOST_LATENESS {
            self.last = expected + error * 0.1;
            self.interval = (self.interval + error * 0.002).clamp(0.99 / reported, 1.01 / reported);
            self.trust = (self.trust + 1).min(2 * REFRESHES_TIMED);
        } else {
            self.trust = self.trust.saturating_sub(8);
            if self.trust < REFRESHES_TIMED {
                self.last = now;
            }
        }
    }

    pub fn measured_rate(&self, now: f64) -> Option<f64> {
        (self.trust >= REFRESHES_TIMED && now - self.last < MOST_LATENESS).then(|| self.interval.recip())
    }
}

#[derive(Default)]
pub struct Pacer {
    /// When to emulate the next frame.
    pub deadline: f64,
    /// The speed that following the display leads to, where the console's own is 1. Nothing while on the timer.
    pub locked_speed: Option<f64>,
}

impl Pacer {
    pub fn frame_done(&mut self, now: f64, frame_rate: f64, display: &Display) {
        let period = frame_rate.recip();
        let refreshes = display.measured_rate(now).and_then(|rate| refreshes_per_frame(frame_rate, rate));
        self.locked_speed = refreshes.map(|count| period / (count * display.interval));
        self.deadline += refreshes.map_or(period, |count| {
            let cycles = (display.last - self.deadline) / display.interval;
            let to_refresh = (cycles - cycles.round()) * display.interval;
            (count * display.interval + to_refresh * PULL)
                .clamp(period * (1.0 - MOST_CORRECTION), period * (1.0 + MOST_CORRECTION))
        });
        if now - self.deadline > MOST_LATENESS {
            self.deadline = now + period;
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::sound::RateControl;

    const NTSC: f64 = 60.098_8;
    const PAL: f64 = 50.007;
    const DEVICE_RATE: f64 = 48_000.0;

    /// A machine whose sleeps overshoot, whose refreshes are seen late, and whose sound card runs 0.1% fast.
    struct Machine {
        pacer: Pacer,
        display: Display,
        control: RateControl,
        random: u64,
        next_refresh: f64,
        next_callback: f64,
        buffered: f64,
    }

    #[derive(Debug, Default)]
    struct Run {
        speed: f64,
        underruns: u32,
        most_buffered: f64,
        /// Frames that were on the screen for another number of refreshes than the frame before.
        uneven: u32,
    }

    impl Machine {
        const TARGET: f64 = DEVICE_RATE * 0.04;

        fn new() -> Self {
            let (pacer, display, control) = Default::default();
            Self { pacer, display, control, random: 1, next_refresh: 0.003, next_callback: 0.0, buffered: Self::TARGET }
        }

        fn up_to_a_millisecond(&mut self) -> f64 {
            self.random = self.random.wrapping_mul(6_364_136_223_846_793_005).wrapping_add(1);
            (self.random >> 40) as f64 / f64::from(1 << 24) / 1000.0
        }

        /// `actual` is nothing on a display with variable refresh.
        fn run(&mut self, seconds: f64, frame_rate: f64, reported: f64, actual: Option<f64>) -> Run {
            self.display = Display::new(Some(reported));
            let (start, mut frames, mut last_count, mut run) = (self.pacer.deadline, 0.0, 0, Run::default());
            while self.pacer.deadline < start + seconds {
                let now = self.pacer.deadline + self.up_to_a_millisecond();
                // The presenter waits half a refresh for a frame.
                let mut count = 0;
                while let Some(rate) = actual.filter(|rate| self.next_refresh + 0.5 / rate < now) {
                    let seen = self.next_refresh + self.up_to_a_millisecond();
                    self.display.refreshed(seen);
                    self.next_refresh += rate.recip();
                    count += 1;
                }
                run.uneven += u32::from(std::mem::replace(&mut last_count, count) != count && now > start + 10.0);
                while self.next_callback < now {
                    run.underruns += u32::from(self.buffered < 512.0);
                    self.buffered = (self.buffered - 512.0).max(0.0);
                    self.next_callback += 512.0 / (DEVICE_RATE * 1.001);
                }
                let stretch = self.control.stretch(self.buffered / Self::TARGET);
                run.most_buffered = run.most_buffered.max(self.buffered);
                self.buffered += DEVICE_RATE / frame_rate / self.pacer.locked_speed.unwrap_or(1.0) * stretch;
                self.pacer.frame_done(now, frame_rate, &self.display);
                frames += 1.0;
            }
            Run { speed: frames / (self.pacer.deadline - start) / frame_rate, ..run }
        }
    }

    #[test]
    fn an_hour_on_each_display_has_no_underrun_and_no_drift() {
        let displays = [(50.0, 50.0), (60.0, 60.0), (60.0, 59.94), (75.0, 75.025), (120.0, 119.88), (144.0, 143.98)];
        for frame_rate in [NTSC, PAL] {
            for (reported, actual) in
                displays.map(|(reported, actual)| (reported, Some(actual))).into_iter().chain([(144.0, None)])
            {
                let run = Machine::new().run(3600.0, frame_rate, reported, actual);
                let followed = actual.and_then(|rate| refreshes_per_frame(frame_rate, rate).map(|count| rate / count));
                // One part in 100,000 is two frames in the hour.
                let expected = followed.unwrap_or(frame_rate) / frame_rate;
                let context = format!("{frame_rate} on {actual:?}: {run:?}");
                assert!((run.speed - expected).abs() < 1e-5 && (run.speed - 1.0).abs() < MOST_CORRECTION, "{context}");
                assert!(run.underruns == 0 && run.most_buffered < 1.5 * Machine::TARGET, "{context}");
                assert!(followed.is_none() || run.uneven == 0, "{context}");
            }
        }
    }

    #[test]
    fn the_speed_holds_when_the_window_moves_to_a_faster_display() {
        let mut machine = Machine::new();
        machine.run(60.0, NTSC, 60.0, Some(60.0));
        assert!(machine.pacer.locked_speed.is_some());
        // The system may be slow to report the new display.
        for reported in [60.0, 75.0] {
            let run = machine.run(60.0, NTSC, reported, Some(75.0));
            assert!((run.speed - 1.0).abs() < 1e-4 && run.underruns == 0, "{run:?}");
        }
    }

    #[test]
    fn a_stall_is_not_raced_through() {
        let mut pacer = Pacer::default();
        pacer.frame_done(5.0, 50.0, &Display::default());
        assert_eq!(pacer.deadline, 5.02);
    }
}
