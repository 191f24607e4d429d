//! The history of frames, and moving through it.

use std::collections::VecDeque;
use std::ops::Bound;
use std::sync::Arc;

use supercycle::{Console, Output, Snapshot};

use crate::breakpoint::Watches;
use crate::edit::Edit;
use crate::lane::Plan;
use crate::machine::{chip_of, code_log_size};
use crate::motion::{Arrival, Goal};
use crate::pass::{self, Findings};
use crate::track::Track;
use crate::{
    Breakpoint, BreakpointError, Command, MAX_BREAKPOINTS, Moment, Motion, Processor, Program, Reason, RegisterWrite,
    Stop, Trace,
};

/// How many frames back a run can go.
pub const HISTORY_FRAMES: usize = 300;

const SCANLINE_CLOCKS: u64 = 1364;

/// What a call of [`Debugger::run`] has done.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Progress {
    /// It has stopped, or moved within the frames that it had already run.
    Within,
    /// It has finished a new frame. A host that follows along now runs that frame with the same input.
    Frame,
    /// It has finished a frame in which something was edited. A host takes on [`Debugger::present`].
    EditedFrame,
}

/// All that is needed to run a frame again.
pub(crate) struct Frame {
    pub number: u64,
    pub start: Snapshot,
    start_clock: u64,
    /// Whether `start` holds the frame's input. The newest frame gets its input when it first runs.
    has_input: bool,
    tracks: [Track; 3],
    pub edits: Vec<Edit>,
    /// Those of the frame before.
    pub earlier_writes: Vec<RegisterWrite>,
}

enum Mode {
    Stopped(Stop),
    Moving { goal: Goal, is_backward: bool },
}

/// A debugger, with a console of its own. It begins by running.
pub struct Debugger {
    /// As it is at the stop, or else at the end of the frame that last ran.
    pub(crate) console: Console,
    pub(crate) tracks: [Track; 3],
    pub(crate) writes: Vec<RegisterWrite>,
    /// Never empty. The last has not been finished.
    pub(crate) frames: VecDeque<Frame>,
    /// The index of the frame that the run is in.
    pub(crate) at: usize,
    /// Where within that frame it goes on from. `None` is the frame's edge.
    cursor: Option<Moment>,
    mode: Mode,
    stops: u64,
    watches: Arc<Watches>,
    pub(crate) program: Arc<Program>,
    pub(crate) code_logs: [Vec<u8>; 3],
    trace: Trace,
    /// The host's console as it was last seen, and room to copy it to.
    followed: [Snapshot; 2],
}

impl Frame {
    fn new(number: u64, console: &Console, start: Snapshot) -> Self {
        let (tracks, edits, earlier_writes) = Default::default();
        Self { number, start, start_clock: console.clock(), has_input: false, tracks, edits, earlier_writes }
    }

    fn first_moment(&self) -> Moment {
        Moment { frame: self.number, clock: self.start_clock, processor: Processor::Cpu }
    }
}

impl Debugger {
    /// Starts from a console that is between frames.
    pub fn new(mut console: Console) -> Self {
        console.set_output(Output::ALL);
        let size = code_log_size(&console);
        Self {
            frames: [Frame::new(console.frame_count(), &console, console.snapshot())].into(),
            followed: [console.snapshot(), console.snapshot()],
            code_logs: [size, 1 << 16, if chip_of(&console).is_some() { size } else { 0 }].map(|size| vec![0; size]),
            console,
            tracks: Default::default(),
            writes: Vec::new(),
            at: 0,
            cursor: None,
            mode: Mode::Moving { goal: Goal::None, is_backward: false },
            stops: 0,
            watches: Arc::default(),
            program: Arc::default(),
            trace: Trace::default(),
        }
    }

    /// Where and why it has stopped, unless it is running.
    pub fn stop(&self) -> Option<Stop> {
        if let Mode::Stopped(stop) = self.mode { Some(stop) } else { None }
    }

    /// How often it has stopped.
    pub fn stops(&self) -> u64 {
        self.stops
    }

    /// How many frames it is behind the newest.
    pub fn frames_behind(&self) -> usize {
        self.frames.len() - 1 - self.at
    }

    /// The state after the last frame that was finished.
    pub fn present(&self) -> &Snapshot {
        &self.frames[self.frames.len() - 1].start
    }

    /// Whether there are edits that a host has yet to take on.
    pub fn has_pending_edits(&self) -> bool {
        self.frames.back().is_some_and(|frame| !frame.edits.is_empty())
    }

    /// Whether the next call of [`Debugger::run`] begins a new frame, and so asks for input.
    pub fn wants_input(&self) -> bool {
        matches!(self.mode, Mode::Moving { is_backward: false, .. }) && !self.frames[self.at].has_input
    }

    /// The breakpoints.
    pub fn breakpoints(&self) -> &[Breakpoint] {
        &self.watches.list
    }

    /// Replaces the breakpoints.
    pub fn set_breakpoints(&mut self, breakpoints: Vec<Breakpoint>) -> Result<(), BreakpointError> {
        if breakpoints.len() > MAX_BREAKPOINTS {
            return Err(BreakpointError::TooMany);
        }
        breakpoints.iter().try_for_each(|breakpoint| breakpoint.check(self.size(breakpoint.space)))?;
        self.watches = Arc::new(Watches::new(breakpoints, &self.console));
        Ok(())
    }

    /// The symbols.
    pub fn program(&self) -> &Arc<Program> {
        &self.program
    }

    /// Replaces the symbols.
    pub fn set_program(&mut self, program: Arc<Program>) {
        self.program = program;
    }

    /// The trace log.
    pub fn trace(&self) -> &Trace {
        &self.trace
    }

    /// The same, to switch on or clear.
    pub fn trace_mut(&mut self) -> &mut Trace {
        &mut self.trace
    }

    /// Takes note of a host's console of the same ROM and region, between its frames. If anything but the frames that
    /// were run here has changed it, the debugger goes on from what it finds.
    pub fn follow(&mut self, host: &Console) {
        let [seen, now] = &mut self.followed;
        host.snapshot_into(now);
        if now == seen {
            return;
        }
        std::mem::swap(seen, now);
        let newest = self.frames.back_mut().expect("there is always a frame");
        if !newest.has_input && newest.start == *seen {
            return;
        }
        // A script's small changes leave the past as it was. A state that was loaded does not.
        if host.clock().abs_diff(newest.start_clock) > SCANLINE_CLOCKS || !newest.edits.is_empty() {
            return self.restart(host);
        }
        (newest.start_clock, newest.has_input) = (host.clock(), false);
        host.snapshot_into(&mut newest.start);
        if self.frames_behind() == 0 {
            self.go_to_start();
        }
    }

    /// Forgets the history and any pending edits, and goes on from a host's console.
    pub fn restart(&mut self, host: &Console) {
        self.frames = [Frame::new(host.frame_count(), host, host.snapshot())].into();
        host.snapshot_into(&mut self.followed[0]);
        (self.at, self.tracks) = (0, Default::default());
        self.trace.clear();
        self.go_to_start();
    }

    /// The same, on another console of its own. That is needed when what is not state changes, as cheats are.
    pub fn replace_console(&mut self, mut console: Console, host: &Console) {
        console.set_output(Output::ALL);
        self.console = console;
        self.restart(host);
    }

    fn go_to_start(&mut self) {
        self.cursor = None;
        self.restore(self.at);
        match self.mode {
            Mode::Stopped(_) => self.stop_at_start(Reason::Paused),
            Mode::Moving { .. } => self.mode = Mode::Moving { goal: Goal::None, is_backward: false },
        }
    }

    /// Stops where it is.
    pub fn pause(&mut self) {
        if let Mode::Moving { is_backward, .. } = self.mode {
            // Going back, a frame's edge is its end.
            self.at += usize::from(is_backward && self.cursor.is_none() && self.frames_behind() > 0);
            let moment = self.cursor.unwrap_or(self.frames[self.at].first_moment());
            self.stop_at(Stop { moment, reason: Reason::Paused });
        }
    }

    /// Sets off. [`Debugger::run`] does the work.
    pub fn resume(&mut self, Command { motion, processor, is_backward, by_source_line }: Command) {
        if motion != Motion::Run || is_backward {
            self.pause();
        }
        let depth = self.tracks[processor.lane()].depth();
        let line = self.source_line(processor, self.program_counter(processor)).filter(|_| by_source_line);
        // A line's first byte is left in, so that a loop within the line stops on each pass.
        let not_within = line.map_or(0..0, |line| line.address + 1..line.address + line.size);
        let arrival = Arrival { processor, deepest: i64::MAX, not_within, only_at: None };
        let line_start = self.console.clock() - u64::from(self.console.position().clock);
        let goal = match motion {
            Motion::Run => Goal::None,
            Motion::Into => Goal::Instruction(arrival),
            Motion::Over => Goal::Instruction(Arrival { deepest: depth, ..arrival }),
            Motion::Out => Goal::Instruction(Arrival { deepest: depth - 1, not_within: 0..0, ..arrival }),
            Motion::To(address) => Goal::Instruction(Arrival { only_at: Some(address), not_within: 0..0, ..arrival }),
            Motion::Scanline if is_backward => Goal::Clock(line_start.saturating_sub(SCANLINE_CLOCKS)),
            Motion::Scanline => Goal::Clock(line_start + SCANLINE_CLOCKS),
            Motion::Frame => Goal::FrameStart,
        };
        self.mode = Mode::Moving { goal, is_backward };
    }

    /// Unless it has stopped, goes on through at most one frame. `give_input` is called as a new frame begins.
    pub fn run(&mut self, give_input: &mut dyn FnMut(&mut Console)) -> Progress {
        match &self.mode {
            Mode::Stopped(_) => Progress::Within,
            Mode::Moving { goal, is_backward: false } => self.run_forward(goal.clone(), give_input),
            Mode::Moving { goal, is_backward: true } => {
                self.run_backward(goal.clone());
                Progress::Within
            }
        }
    }

    fn restore(&mut self, index: usize) {
        self.console.restore(&self.frames[index].start).expect("a snapshot of the same cartridge");
    }

    /// Runs the current frame from its start.
    fn pass(&mut self, goal: &Goal, adjust: impl FnOnce(&mut Plan)) -> Findings {
        self.restore(self.at);
        let frame = &self.frames[self.at];
        let mut plan = Plan {
            frame: frame.number,
            watches: self.watches.clone(),
            edits: frame.edits.clone(),
            search: None,
            is_backward: false,
            arrival: if let Goal::Instruction(arrival) = goal { Some(arrival.clone()) } else { None },
            traced: [false; 4],
            halt_at: None,
        };
        adjust(&mut plan);
        pass::run(&mut self.console, plan, &frame.tracks, &mut self.code_logs)
    }

    fn take_input(&mut self, give_input: &mut dyn FnMut(&mut Console)) {
        self.restore(self.at);
        give_input(&mut self.console);
        let frame = &mut self.frames[self.at];
        self.console.snapshot_into(&mut frame.start);
        frame.has_input = true;
        // Only the reset and power buttons take time.
        if std::mem::replace(&mut frame.start_clock, self.console.clock()) != frame.start_clock {
            (self.cursor, frame.tracks) = (None, Default::default());
            let at = frame.first_moment();
            frame.edits.iter_mut().for_each(|edit| edit.at = at);
        }
    }

    fn run_forward(&mut self, goal: Goal, give_input: &mut dyn FnMut(&mut Console)) -> Progress {
        if !self.frames[self.at].has_input {
            self.take_input(give_input);
        }
        let (after, traced) = (self.cursor.map_or(Bound::Unbounded, Bound::Excluded), self.trace.processors);
        let found = self.pass(&goal, |plan| (plan.search, plan.traced) = (Some((after, Bound::Unbounded)), traced));
        self.trace.extend(found.trace);
        let number = self.frames[self.at].number;
        let on_time = match goal {
            Goal::Clock(clock) if clock < self.console.clock() => Some(step_to(number, clock)),
            _ => None,
        };
        if let Some(stop) = found.stop.into_iter().chain(on_time).min_by_key(|stop| stop.moment) {
            self.stop_at(stop);
            return Progress::Within;
        }
        let progress = match (self.frames_behind(), self.has_pending_edits()) {
            (0, false) => Progress::Frame,
            (0, true) => Progress::EditedFrame,
            _ => Progress::Within,
        };
        if progress != Progress::Within {
            let mut oldest = if self.frames.len() > HISTORY_FRAMES { self.frames.pop_front() } else { None };
            oldest.iter_mut().for_each(|frame| self.console.snapshot_into(&mut frame.start));
            let start = oldest.map_or_else(|| self.console.snapshot(), |frame| frame.start);
            self.at = self.frames.len() - 1;
            let frame = Frame::new(number + 1, &self.console, start);
            self.frames.push_back(Frame { tracks: found.tracks.clone(), earlier_writes: found.writes, ..frame });
        }
        (self.at, self.cursor, self.tracks, self.writes) = (self.at + 1, None, found.tracks, Vec::new());
        if matches!(goal, Goal::FrameStart) {
            self.stop_at_start(Reason::Step);
        }
        progress
    }

    fn run_backward(&mut self, goal: Goal) {
        let (from, first) = (self.cursor, self.frames[self.at].first_moment());
        let before = from.map_or(Bound::Unbounded, Bound::Excluded);
        let found = self.pass(&goal, |plan| (plan.search, plan.is_backward) = (Some((Bound::Unbounded, before)), true));
        let on_time = match goal {
            Goal::Clock(clock) if clock >= first.clock => Some(step_to(first.frame, clock)),
            Goal::FrameStart => Some(step_to(first.frame, first.clock)),
            _ => None,
        };
        if let Some(stop) = on_time.into_iter().chain(found.stop).max_by_key(|stop| stop.moment) {
            self.stop_at(stop);
            if from.is_none() || self.cursor < from {
                return;
            }
            // The first chance to stop after that time is where the run already was, so it must go further back.
            let goal =
                if let Goal::Clock(clock) = goal { Goal::Clock(clock.saturating_sub(SCANLINE_CLOCKS)) } else { goal };
            let stays = matches!(goal, Goal::Clock(clock) if clock >= first.clock && clock > 0);
            (self.mode, self.cursor, self.stops) = (Mode::Moving { goal, is_backward: true }, from, self.stops - 1);
            if stays {
                return;
            }
        }
        match self.at.checked_sub(1) {
            Some(earlier) => (self.at, self.cursor) = (earlier, None),
            None => self.stop_at_start(Reason::OldestMoment),
        }
    }

    fn stop_at_start(&mut self, reason: Reason) {
        self.stop_at(Stop { moment: self.frames[self.at].first_moment(), reason });
    }

    fn stop_at(&mut self, mut stop: Stop) {
        self.show(stop.moment);
        // A time that was asked for may lie within a step of the 65816's.
        if stop.moment.processor == Processor::Cpu {
            stop.moment.clock = self.console.clock();
        }
        self.trace.forget_after(stop.moment);
        (self.mode, self.cursor, self.stops) = (Mode::Stopped(stop), Some(stop.moment), self.stops + 1);
    }

    /// Leaves the console as it is at a moment of the current frame.
    pub(crate) fn show(&mut self, moment: Moment) {
        // The part of the picture that the beam has not reached is that of the frame before.
        if let Some(earlier) = self.at.checked_sub(1).filter(|&earlier| self.frames[earlier].edits.is_empty()) {
            self.restore(earlier);
            self.console.run_frame();
        }
        let found = self.pass(&Goal::None, |plan| plan.halt_at = Some(moment));
        (self.tracks, self.writes) = (found.tracks, found.writes);
    }
}

fn step_to(frame: u64, clock: u64) -> Stop {
    Stop { moment: Moment { frame, clock, processor: Processor::Cpu }, reason: Reason::Step }
}
