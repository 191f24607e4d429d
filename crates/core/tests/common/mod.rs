//! Watches and compares consoles.
#![allow(dead_code, reason = "each test binary uses a part")]

pub mod generated;
mod program;

use supercycle::wdc65816::{Access, Step};
use supercycle::{Accessor, BusAccess, Buttons, Config, Console, Cpu, Fill, Observer, Rom, apu, ppu};

pub use program::*;

pub fn game() -> Rom {
    Rom::parse(include_bytes!("../../../../tests/cartridges/game.sfc")).unwrap()
}

impl Program {
    pub fn rom(&self) -> Rom {
        Rom::parse(&self.image).unwrap()
    }

    pub fn console(&self) -> Console {
        Console::new(self.rom(), Config { power_on_ram: Some(Fill::Zeros), ..Config::default() })
    }

    pub fn trace(&self, frames: usize) -> Trace {
        Trace::of(&mut self.console(), frames)
    }
}

#[derive(Default)]
pub struct Trace {
    pub reads: Vec<BusAccess>,
    pub writes: Vec<BusAccess>,
    pub steps: Vec<(Cpu, Step)>,
}

impl Trace {
    pub fn of(console: &mut Console, frames: usize) -> Self {
        let mut trace = Self::default();
        (0..frames).for_each(|_| console.run_frame_observed(&mut trace));
        trace
    }

    pub fn reads_of(&self, address: u32) -> Vec<BusAccess> {
        self.reads.iter().filter(|access| access.address == address).copied().collect()
    }

    pub fn writes_to(&self, address: u32) -> Vec<BusAccess> {
        self.writes.iter().filter(|access| access.address == address).copied().collect()
    }

    /// The times that the CPU entered the code at `address`.
    pub fn entries(&self, address: u16) -> Vec<BusAccess> {
        self.reads_of(address.into()).into_iter().filter(|read| read.by == Accessor::Cpu(Access::Opcode)).collect()
    }

    /// The registers as the first interrupt was taken.
    pub fn first_interrupt(&self) -> Cpu {
        self.steps.iter().find(|(_, step)| matches!(step, Step::Interrupt(_))).expect("an interrupt").0
    }
}

pub fn values(accesses: &[BusAccess]) -> Vec<u8> {
    accesses.iter().map(|access| access.value).collect()
}

impl ppu::Observer for Trace {}
impl apu::Observer for Trace {}
impl Observer for Trace {
    fn step(&mut self, cpu: &Cpu, step: Step) {
        self.steps.push((*cpu, step));
    }

    fn read(&mut self, access: BusAccess) {
        self.reads.push(access);
    }

    fn write(&mut self, access: BusAccess) {
        self.writes.push(access);
    }
}

/// Presses Start now and then, and otherwise new buttons every 8 frames.
pub fn scripted_pad(frame: u64) -> Buttons {
    if frame % 130 >= 124 && frame < 700 {
        return Buttons::START;
    }
    Buttons::from_bits_truncate(supercycle_plain::Rng(frame / 8).next_u64() as u16) - Buttons::START - Buttons::SELECT
}

pub fn picture(console: &Console) -> Vec<&[u16]> {
    let frame = console.frame();
    frame.pixels.chunks(frame.pitch).take(frame.height).map(|row| &row[..frame.width]).collect()
}

#[track_caller]
pub fn assert_same_state(left: &Console, right: &Console, what: &str) {
    let (ours, theirs) = (left.snapshot(), right.snapshot());
    if ours != theirs {
        let (ours, theirs) = (format!("{ours:#?}"), format!("{theirs:#?}"));
        let lines: Vec<_> = ours.lines().zip(theirs.lines()).filter(|(ours, theirs)| ours != theirs).take(8).collect();
        panic!("{what}: the states differ after frame {}: {lines:?}", left.frame_count());
    }
}

/// Runs both consoles on the same input, and compares state, picture and sound at each frame.
#[track_caller]
pub fn assert_same_run(left: &mut Console, right: &mut Console, frames: u64, what: &str) {
    for _ in 0..frames {
        for console in [&mut *left, &mut *right] {
            console.set_pad(0, scripted_pad(console.frame_count()));
            console.run_frame();
        }
        assert_same_state(left, right, what);
        assert!(picture(left) == picture(right), "{what}: the pictures of frame {} differ", left.frame_count());
        assert!(left.samples() == right.samples(), "{what}: the sound of frame {} differs", left.frame_count());
    }
}

#[track_caller]
pub fn assert_lockstep_agrees(rom: &Rom, config: Config, frames: u64, what: &str) {
    let mut reference = Console::new(rom.clone(), Config { lockstep: true, ..config });
    assert_same_run(&mut Console::new(rom.clone(), config), &mut reference, frames, what);
}

/// `SUPERCYCLE_SEEDS=2000` searches further than the usual run has time for.
pub fn seeds(usual: u64) -> std::ops::Range<u64> {
    0..std::env::var("SUPERCYCLE_SEEDS").map_or(usual, |seeds| seeds.parse().unwrap())
}

pub fn state_of(console: &Console) -> Vec<u8> {
    let mut state = Vec::new();
    console.save_state(&mut state);
    state
}

/// The offset of each section's body, and its size.
pub fn sections(state: &[u8]) -> Vec<(usize, usize)> {
    let section =
        |at: usize| Some((at + 10, u32::from_le_bytes(state.get(at + 6..at + 10)?.try_into().ok()?) as usize));
    std::iter::successors(section(8), |(start, size)| section(start + size)).collect()
}

/// At each frame, a state loaded into a new console goes on as the original does, and saving it changed nothing.
#[track_caller]
pub fn assert_resumes_from_any_frame(rom: &Rom, config: Config, frames: u64, what: &str) {
    let [mut untouched, mut saved] = [(); 2].map(|()| Console::new(rom.clone(), config));
    for _ in 0..frames {
        let mut resumed = Console::new(rom.clone(), Config { seed: !config.seed, ..config });
        resumed.load_state(&state_of(&saved)).unwrap();
        assert_same_run(&mut untouched, &mut saved, 1, what);
        resumed.set_pad(0, scripted_pad(resumed.frame_count()));
        resumed.run_frame();
        assert_same_state(&untouched, &resumed, what);
        assert_eq!(untouched.samples(), resumed.samples());
        // The first picture after a load lacks its other field.
        assert!(resumed.frame().height > 239 || picture(&untouched) == picture(&resumed), "{what}");
    }
}

/// Flips a bit in each of the first and last bytes of the chip's state. Each is refused, or runs a frame.
pub fn assert_damaged_chip_states_are_harmless(rom: &Rom, config: Config) {
    let mut console = Console::new(rom.clone(), config);
    (0..3).for_each(|_| console.run_frame());
    let good = state_of(&console);
    let (start, size) = *sections(&good).last().unwrap();
    let chip = start + 8 + u64::from_le_bytes(good[start..start + 8].try_into().unwrap()) as usize;
    let end = (start + size - good.iter().rev().take_while(|&&byte| byte == 0).count()).max(chip) + 8;
    let mut rng = supercycle_plain::Rng(1);
    let mut refused = 0;
    for at in (chip..end).filter(|at| at - chip < 100 || end - at < 150) {
        let mut state = good.clone();
        state[at] ^= 1 << rng.below(8);
        match console.load_state(&state) {
            Ok(()) => console.run_frame(),
            Err(_) => refused += 1,
        }
    }
    assert!(refused > 0);
}
