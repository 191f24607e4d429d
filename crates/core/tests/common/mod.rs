//! Builds small cartridges, and watches and compares consoles.
#![allow(dead_code, reason = "each test binary uses a part")]

pub mod generated;

use supercycle::wdc65816::{Access, Step};
use supercycle::{Accessor, BusAccess, Buttons, Config, Console, Cpu, Fill, Observer, Rom, apu, ppu};

pub const NOP: u8 = 0xEA;
pub const WAI: u8 = 0xCB;
pub const CLI: u8 = 0x58;
pub const RTI: u8 = 0x40;
pub const INX: u8 = 0xE8;

pub const START: u16 = 0x8000;
pub const NMI_HANDLER: u16 = 0xD000;
pub const IRQ_HANDLER: u16 = 0xD800;
pub const BRK_HANDLER: u16 = 0xDF00;
pub const DATA: u16 = 0xE000;

pub fn game() -> Rom {
    Rom::parse(include_bytes!("../../../../tests/cartridges/game.sfc")).unwrap()
}

/// A 32 KiB LoROM cartridge with 2 KiB of RAM. Its code starts in native mode with 8-bit registers and IRQs masked.
#[derive(Clone)]
pub struct Program {
    pub image: Vec<u8>,
    pub at: u16,
}

impl Program {
    pub fn new() -> Self {
        let mut program = Self { image: vec![0; 0x8000], at: START };
        program.org(0xFFC0).bytes(b"SUPERCYCLE TEST      \x20\x02\x05\x01\x01");
        for (vector, target) in
            [(0xFFE4, BRK_HANDLER), (0xFFE6, BRK_HANDLER), (0xFFEA, NMI_HANDLER), (0xFFEE, IRQ_HANDLER)]
        {
            program.org(target).bytes(&[RTI]).org(vector).bytes(&target.to_le_bytes());
        }
        program.org(0xFFFC).bytes(&START.to_le_bytes()).org(START).bytes(&[0x78, 0x18, 0xFB]);
        program
    }

    pub fn org(&mut self, address: u16) -> &mut Self {
        self.at = address;
        self
    }

    pub fn bytes(&mut self, bytes: &[u8]) -> &mut Self {
        self.image[usize::from(self.at - START)..][..bytes.len()].copy_from_slice(bytes);
        self.at = self.at.wrapping_add(bytes.len() as u16);
        self
    }

    pub fn absolute(&mut self, opcode: u8, address: u16) -> &mut Self {
        self.bytes(&[opcode]).bytes(&address.to_le_bytes())
    }

    pub fn load(&mut self, address: u16) -> &mut Self {
        self.absolute(0xAD, address)
    }

    /// Stores each value at the next address.
    pub fn store(&mut self, address: u16, values: &[u8]) -> &mut Self {
        for (address, &value) in (address..).zip(values) {
            self.bytes(&[0xA9, value]).absolute(0x8D, address);
        }
        self
    }

    pub fn nops(&mut self, count: usize) -> &mut Self {
        self.bytes(&vec![NOP; count])
    }

    /// Polls $4212 until vblank has begun, or with `false` ended.
    pub fn wait_for_vblank(&mut self, begun: bool) -> &mut Self {
        self.load(0x4212).bytes(&[if begun { 0x10 } else { 0x30 }, 0xFB])
    }

    /// Waits, with IRQs masked, for a dot of a line.
    pub fn wait_for_dot(&mut self, line: u8, dot: u16) -> &mut Self {
        self.store(0x4207, &dot.to_le_bytes()).store(0x4209, &[line, 0]).store(0x4200, &[0x30]);
        self.bytes(&[WAI]).absolute(0x9C, 0x4200)
    }

    /// Sets up a channel. `count` is also the address of indirect HDMA data.
    pub fn channel(&mut self, channel: u16, control: u8, b_address: u8, a_address: u32, count: u16) -> &mut Self {
        let base = 0x4300 + 16 * channel;
        self.store(base, &[control, b_address]).store(base + 2, &a_address.to_le_bytes()[..3]);
        self.store(base + 5, &count.to_le_bytes()).store(base + 7, &[0])
    }

    pub fn forever(&mut self) -> &mut Self {
        self.bytes(&[0x80, 0xFE])
    }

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
