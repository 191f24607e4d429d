//! The thread that runs the game at the right speed.

use std::collections::VecDeque;
use std::panic::{AssertUnwindSafe, catch_unwind};
use std::sync::atomic::{AtomicU32, Ordering::Relaxed};
use std::sync::{Arc, mpsc};
use std::time::{Duration, Instant};

use parking_lot::{Condvar, Mutex};

use crate::input::Controls;
use crate::notices::Notices;
use crate::pacer::Pacer;
use crate::session::Session;
use crate::settings::Sound;
use crate::sound::Line;
use crate::video::Stage;

const FRAMES_TIMED: usize = 180;

/// What the user asks of the thread.
#[derive(Clone, Copy, Default)]
pub struct Orders {
    pub running: bool,
    /// Single frames to run while not running. Below zero, they go backwards.
    pub steps: i32,
    pub fast_forward: bool,
    pub slow_motion: bool,
    pub sound: Sound,
    quit: bool,
}

/// For the read-out.
#[derive(Clone, Default)]
pub struct Timing {
    /// For each recent frame, the milliseconds since the one before, and those spent on it.
    pub frames: VecDeque<(f32, f32)>,
    pub locked_speed: Option<f64>,
    /// Milliseconds buffered, and underruns, while a device is open.
    pub sound: Option<(f64, u32)>,
}

/// Lock `session` before any other part, and briefly.
#[derive(Default)]
pub struct Emulator {
    pub session: Mutex<Option<Session>>,
    pub controls: Arc<Mutex<Controls>>,
    pub stage: Arc<Stage>,
    pub timing: Mutex<Timing>,
    /// The sound buffer's length in milliseconds, or 0 while nothing plays.
    pub wants_sound: Arc<AtomicU32>,
    orders: Mutex<Orders>,
    new_orders: Condvar,
}

impl Emulator {
    /// Returns the way to hand the thread a sound device as well.
    pub fn start(notices: Notices) -> (Arc<Self>, mpsc::Sender<Line>) {
        let emulator = Arc::new(Self { stage: Arc::new(Stage::new(notices.clone())), ..Self::default() });
        let (sender, lines) = mpsc::channel();
        let shared = emulator.clone();
        std::thread::spawn(move || Runner { shared, notices, lines, line: None, pacer: Pacer::default() }.run());
        (emulator, sender)
    }

    pub fn order(&self, change: impl FnOnce(&mut Orders)) {
        change(&mut self.orders.lock());
        self.new_orders.notify_one();
    }

    pub fn is_running(&self) -> bool {
        self.orders.lock().running
    }

    pub fn stop(&self) {
        self.order(|orders| orders.quit = true);
    }
}

struct Runner {
    shared: Arc<Emulator>,
    notices: Notices,
    lines: mpsc::Receiver<Line>,
    line: Option<Line>,
    pacer: Pacer,
}

impl Runner {
    fn run(mut self) {
        let mut last_start = None;
        loop {
            let orders = self.take_orders();
            if orders.quit {
                return;
            }
            if orders.running {
                // `sleep` uses the system's precise timers, which waiting on a lock does not.
                std::thread::sleep(Duration::from_secs_f64((self.pacer.deadline - self.shared.stage.now()).max(0.0)));
            }
            let start = Instant::now();
            if catch_unwind(AssertUnwindSafe(|| self.frame(orders))).is_err() {
                self.notices.warn("The emulator has hit a bug and stopped this game. Its last save is kept");
                if let Some(mut session) = self.shared.session.lock().take() {
                    session.battery.finish();
                }
            }
            let since_last = last_start.replace(start).map_or(Duration::ZERO, |last| start - last);
            self.note_timing(since_last, start.elapsed());
        }
    }

    /// Waits until there is something to do.
    fn take_orders(&mut self) -> Orders {
        let idle = |orders: &Orders| !orders.running && orders.steps == 0 && !orders.quit;
        if idle(&self.shared.orders.lock().clone()) {
            self.shared.wants_sound.store(0, Relaxed);
            self.shared.stage.set_frame_rate(None);
            self.line.iter_mut().for_each(Line::pause);
            self.shared.session.lock().iter_mut().for_each(|session| session.battery.flush());
            self.shared.new_orders.wait_while(&mut self.shared.orders.lock(), |orders| idle(orders));
            self.pacer.deadline = self.shared.stage.now();
        }
        let mut orders = self.shared.orders.lock();
        let taken = *orders;
        orders.steps -= orders.steps.signum();
        taken
    }

    fn frame(&mut self, orders: Orders) {
        let shared = &self.shared;
        let mut session = shared.session.lock();
        let Some(session) = session.as_mut() else { return shared.order(|orders| orders.running = false) };
        if orders.running && orders.steps == 0 && !shared.is_running() {
            // It was paused while this thread slept.
            return;
        }
        let options = session.options;
        // Input is read last thing before the frame that uses it.
        let mut held = shared.controls.lock().poll(options.allow_opposites);
        if (held.rewind || held.fast_forward)
            && let Err(refusal) = session.may_alter()
        {
            self.notices.say(refusal.to_string());
            (held.rewind, held.fast_forward) = (false, false);
        }
        if orders.steps < 0 || (orders.running && held.rewind) {
            session.step_back();
        } else {
            let fast = orders.running && (held.fast_forward || orders.fast_forward);
            // Unseen frames may use most of a frame's time, and no more.
            let enough = Instant::now() + Duration::from_secs_f64(0.75 / session.frame_rate());
            for _ in (1..options.fast_forward.0).take_while(|_| fast && Instant::now() < enough) {
                session.advance(held.standing_still(), false);
            }
            session.advance(held.controllers, true);
        }
        let slowdown = if orders.slow_motion { f64::from(options.slow_motion.0) } else { session.match_slowdown() };
        let frame_rate = session.frame_rate() / slowdown;
        shared.stage.set_frame_rate(orders.running.then_some(frame_rate));
        shared.stage.show(&session.picture, session.scene());
        if !orders.running {
            return self.notices.wake_ui();
        }

        shared.wants_sound.store(orders.sound.buffer_ms.0, Relaxed);
        self.line = self.lines.try_iter().last().or(self.line.take()).filter(Line::is_open);
        if let Some(line) = &mut self.line {
            let volume = if orders.sound.mute { 0.0 } else { orders.sound.volume.0 as f32 / 100.0 };
            let speed = self.pacer.locked_speed.unwrap_or(1.0) / slowdown;
            if session.sound.is_empty() {
                line.pause();
            }
            line.play(&session.sound, speed, volume * volume, orders.sound.buffer_ms.0);
        }
        self.pacer.frame_done(shared.stage.now(), frame_rate, &shared.stage.display());
    }

    fn note_timing(&self, since_last: Duration, spent: Duration) {
        let mut timing = self.shared.timing.lock();
        if since_last > Duration::from_millis(500) {
            timing.frames.clear();
        } else if !since_last.is_zero() {
            timing.frames.push_back((since_last.as_secs_f32() * 1000.0, spent.as_secs_f32() * 1000.0));
        }
        if timing.frames.len() > FRAMES_TIMED {
            timing.frames.pop_front();
        }
        timing.locked_speed = self.pacer.locked_speed;
        timing.sound = self.line.as_ref().map(|line| (line.buffered_ms(), line.underruns));
    }
}
