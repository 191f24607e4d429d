//! Rewind, frame by frame, for little time and memory.
//!
//! The console is deterministic, so the history is one state every [`STRETCH`] frames and the input between them.
//! Each state is stored as its packed difference from the next. Going back replays a stretch once to get a snapshot
//! of each of its frames, and that work is spread over the steps through the stretch that follows it.

use std::collections::VecDeque;

use supercycle::{Console, Output, Snapshot};
use supercycle_formats::movie::{Input, Setup};

const STRETCH: usize = 30;

struct Packed {
    difference: Box<[u8]>,
    inputs: Vec<Input>,
}

impl Packed {
    fn size(&self) -> usize {
        size_of::<Self>() + self.difference.len() + self.inputs.capacity() * size_of::<Input>()
    }
}

#[derive(Default)]
struct Stretch {
    start: Vec<u8>,
    inputs: Vec<Input>,
    /// The console before each input, as far as it has been replayed.
    snapshots: Vec<Snapshot>,
}

impl Stretch {
    /// Replays until there are `count` snapshots, or one for each input.
    fn prepare(&mut self, count: usize, console: &mut Console, setup: &Setup) {
        while self.snapshots.len() < count.min(self.inputs.len()) {
            match self.snapshots.len() {
                0 => console.load_state(&self.start).expect("a state that this console saved"),
                done => {
                    self.cue(done - 1, console, setup, false);
                    console.run_frame();
                }
            }
            self.snapshots.push(console.snapshot());
        }
    }

    /// Makes `console` ready to run a frame.
    fn cue(&self, frame: usize, console: &mut Console, setup: &Setup, shown: bool) {
        console.restore(&self.snapshots[frame]).expect("a snapshot of this console");
        setup.apply(self.inputs[frame], console);
        console.set_output(Output { picture: shown, sound: shown });
    }
}

#[derive(Default)]
pub struct History {
    older: VecDeque<Packed>,
    older_bytes: usize,
    newest: Stretch,
    /// The last of `older`, unpacked while rewinding.
    previous: Option<Stretch>,
    must_cut: bool,
    spare: Vec<u8>,
    packed: Vec<u8>,
}

impl History {
    /// Called before `console` is given `input` and runs a frame. The oldest frames go to stay within `budget` bytes.
    pub fn record(&mut self, console: &Console, input: Input, budget: usize) {
        self.previous = None;
        self.newest.snapshots.clear();
        if std::mem::take(&mut self.must_cut) || self.newest.inputs.len().is_multiple_of(STRETCH) {
            console.save_state(&mut self.spare);
            std::mem::swap(&mut self.spare, &mut self.newest.start);
            if !self.newest.inputs.is_empty() {
                self.pack_spare(budget);
            }
        }
        self.newest.inputs.push(input);
    }

    fn pack_spare(&mut self, budget: usize) {
        toggle(&mut self.spare, &self.newest.start);
        self.packed.resize(lz4_flex::block::get_maximum_output_size(self.spare.len()), 0);
        let size = lz4_flex::compress_into(&self.spare, &mut self.packed).expect("room for the worst case");
        let packed = Packed { difference: self.packed[..size].into(), inputs: std::mem::take(&mut self.newest.inputs) };
        self.older_bytes += packed.size();
        self.older.push_back(packed);
        while self.bytes() > budget
            && let Some(oldest) = self.older.pop_front()
        {
            self.older_bytes -= oldest.size();
        }
    }

    /// Says that the console has changed by something other than input, so that replaying cannot lead to it.
    pub fn cut(&mut self) {
        self.must_cut = true;
    }

    /// Leaves `console` as it was one frame earlier, with that frame's picture and sound. False at the oldest frame.
    pub fn step_back(&mut self, console: &mut Console, setup: &Setup, run_frame: impl FnOnce(&mut Console)) -> bool {
        if self.newest.inputs.len() <= 1 && self.older.is_empty() {
            return false;
        }
        self.unpack_previous();
        self.newest.inputs.pop();
        if self.newest.inputs.is_empty() {
            self.newest = self.previous.take().expect("an older stretch");
            self.older_bytes -= self.older.pop_back().expect("an older stretch").size();
        } else if let Some(previous) = &mut self.previous {
            let missing = previous.inputs.len() - previous.snapshots.len();
            previous.prepare(previous.snapshots.len() + missing.div_ceil(self.newest.inputs.len()), console, setup);
        }
        let frames = self.newest.inputs.len();
        self.newest.snapshots.truncate(frames);
        self.newest.prepare(frames, console, setup);
        self.newest.cue(frames - 1, console, setup, true);
        run_frame(console);
        true
    }

    fn unpack_previous(&mut self) {
        if let (None, Some(packed)) = (&self.previous, self.older.back()) {
            let mut start = lz4_flex::decompress(&packed.difference, self.newest.start.len()).expect("our own packing");
            toggle(&mut start, &self.newest.start);
            self.previous = Some(Stretch { start, inputs: packed.inputs.clone(), snapshots: Vec::new() });
        }
    }

    pub fn frames(&self) -> usize {
        self.older.iter().map(|packed| packed.inputs.len()).sum::<usize>() + self.newest.inputs.len()
    }

    /// The memory in use, with room for the snapshots and buffers that rewinding needs.
    pub fn bytes(&self) -> usize {
        self.older_bytes + (STRETCH + 6) * self.newest.start.len()
    }
}

fn toggle(bytes: &mut [u8], mask: &[u8]) {
    bytes.iter_mut().zip(mask).for_each(|(byte, mask)| *byte ^= mask);
}

#[cfg(test)]
mod tests {
    use std::time::{Duration, Instant};

    use supercycle::{Buttons, Rom};
    use supercycle_formats::movie::PowerOn;

    use super::*;

    const BUDGET: usize = 128 << 20;

    fn setup(image: &[u8]) -> Setup {
        let rom = Rom::parse(image).unwrap();
        Setup { power_on: PowerOn { seed: 1, ..PowerOn::of(rom.header().region) }, rom, cheats: Vec::new() }
    }

    fn input(frame: usize) -> Input {
        let buttons = [Buttons::START, Buttons::LEFT, Buttons::B, Buttons::RIGHT, Buttons::A];
        Input {
            controllers: [if frame % 1200 == 40 { buttons[0] } else { buttons[1 + frame / 7 % 4] }, Buttons::empty()]
                .into(),
            ..Input::default()
        }
    }

    fn fingerprint(console: &Console) -> (u32, u32) {
        let mut state = Vec::new();
        console.save_state(&mut state);
        (
            crc32fast::hash(&state),
            crc32fast::hash(bytemuck::cast_slice(&console.frame().rows().collect::<Vec<_>>().concat())),
        )
    }

    #[test]
    fn every_frame_comes_back_exactly_across_resets_and_cuts() {
        let setup = setup(crate::game::BUILT_IN);
        let (mut console, mut history, mut past) = (setup.console(&[]), History::default(), Vec::new());
        for (forward, back) in [(100, 45), (20, 74)] {
            for _ in 0..forward {
                let input = Input { reset: past.len() == 80, power: past.len() == 85, ..input(past.len()) };
                if past.len() == 67 {
                    console.poke(0x7E_1234, 0x56);
                    history.cut();
                }
                history.record(&console, input, BUDGET);
                setup.apply(input, &mut console);
                console.run_frame();
                past.push(fingerprint(&console));
            }
            for _ in 0..back {
                assert!(history.step_back(&mut console, &setup, Console::run_frame));
                past.pop();
                assert_eq!(Some(&fingerprint(&console)), past.last(), "frame {}", past.len());
            }
        }
        assert_eq!((history.frames(), history.step_back(&mut console, &setup, Console::run_frame)), (1, false));
    }

    #[test]
    fn the_oldest_frames_go_when_the_budget_is_spent() {
        let (console, mut history) = (setup(crate::game::BUILT_IN).console(&[]), History::default());
        (0..10 * STRETCH).for_each(|frame| history.record(&console, input(frame), BUDGET));
        let budget = history.bytes();
        (0..10 * STRETCH).for_each(|frame| history.record(&console, input(frame), budget));
        assert!(history.bytes() <= budget && history.frames() == 10 * STRETCH);
    }

    #[test]
    #[ignore = "a measurement: set ROM to a file for another game than the built-in one"]
    fn measure_ten_minutes() {
        let setup =
            setup(&std::env::var_os("ROM").map_or(crate::game::BUILT_IN.into(), |path| std::fs::read(path).unwrap()));
        let (mut console, mut history) = (setup.console(&[]), History::default());
        let (mut recording, mut running) = (Duration::ZERO, Duration::ZERO);
        for frame in 0..36_060 {
            let start = Instant::now();
            history.record(&console, input(frame), BUDGET);
            let recorded = Instant::now();
            setup.apply(input(frame), &mut console);
            console.run_frame();
            (recording, running) = (recording + (recorded - start), running + recorded.elapsed());
        }
        let (frames, mib) = (history.frames(), history.bytes() as f64 / 1_048_576.0);
        let mut steps: Vec<_> = (0..600)
            .map(|_| (Instant::now(), history.step_back(&mut console, &setup, Console::run_frame)).0.elapsed())
            .collect();
        let first = steps[0];
        steps.sort();
        println!(
            "{frames} frames in {mib:.1} MiB; {:?} a frame to record, {:?} to run",
            recording / 36_060,
            running / 36_060
        );
        println!("steps back: first {first:?}, median {:?}, 99th percentile {:?}", steps[300], steps[594]);
        assert_eq!(frames, 36_060);
    }
}
