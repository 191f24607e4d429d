//! CPU test vectors in the SingleStepTests format: checking them, and making our own.

mod spc700;
mod wdc65816;

use std::collections::BTreeMap;
use std::path::Path;

use anyhow::Result;
use serde::de::{DeserializeOwned, IgnoredAny};
use serde::{Deserialize, Serialize};
use supercycle_formats::limits;
use supercycle_plain::Rng;

pub use spc700::Spc700;
pub use wdc65816::Wdc65816;

/// The largest of upstream's files, the block moves, unpack to about a fifth of this.
const FILE_LIMIT: usize = 256 << 20;

/// Upstream's cases that a real console contradicts.
const EXEMPT: [&str; 3] = ["41 e 46", "81 e 6", "81 e 55"];
const EXEMPTION: &str = "it reads a (dp,X) pointer across a page, where a console wraps (gilyon's cputest)";

/// A cycle's address, value and pins.
pub type Cycle = (Option<u32>, Option<u8>, String);

/// Registers, and the bytes of memory that matter.
#[derive(Serialize, Deserialize)]
pub struct Snapshot<P> {
    #[serde(flatten)]
    registers: P,
    ram: Vec<(u32, u8)>,
}

/// One instruction from a given state.
#[derive(Serialize, Deserialize)]
pub struct Case<P> {
    name: String,
    initial: Snapshot<P>,
    r#final: Snapshot<P>,
    cycles: Vec<Cycle>,
}

/// A CPU's registers, as the files name them.
pub trait Processor: Copy + std::fmt::Debug + PartialEq + Serialize + DeserializeOwned {
    /// What follows the opcode in a case's name, for each mode.
    const MODES: &[&str];

    /// Registers for case number `index` of a mode.
    fn invent(rng: &mut Rng, mode: &str, index: u32) -> Self;

    /// Where the opcode is.
    fn program_address(&self) -> u32;

    /// Runs one instruction. `cycles` is the length of the case being checked: some instructions never end.
    fn run(self, bus: &mut Recorder, cycles: Option<usize>) -> Self;
}

/// Sparse memory that notes every cycle.
#[derive(Default)]
pub struct Recorder {
    memory: BTreeMap<u32, u8>,
    /// Gives a value to each byte that is first touched. Without it those are 0.
    source: Option<Rng>,
    invented: Vec<(u32, u8)>,
    cycles: Vec<Cycle>,
}

impl Recorder {
    fn byte(&mut self, address: u32) -> &mut u8 {
        self.memory.entry(address).or_insert_with(|| {
            let value = self.source.as_mut().map_or(0, edgy_byte);
            self.invented.push((address, value));
            value
        })
    }
}

/// A random byte that is often one at which carries and wraps happen.
fn edgy_byte(rng: &mut Rng) -> u8 {
    let edge = [0x00, 0xFF, 0x00, 0xFF, 0x7F, 0x80].get(rng.below(20) as usize);
    edge.copied().unwrap_or_else(|| rng.byte())
}

fn edgy_word(rng: &mut Rng) -> u16 {
    u16::from_le_bytes([edgy_byte(rng), edgy_byte(rng)])
}

/// How a case went.
#[derive(Debug, PartialEq, Eq)]
pub enum Outcome {
    /// Every cycle, register and byte matched.
    Passed,
    /// The first difference.
    Failed(String),
    /// It differs, and this is why the case is the one that is wrong.
    Exempt(&'static str),
}

fn describe(cycle: Option<&Cycle>) -> String {
    let Some((address, value, pins)) = cycle else { return "no cycle".into() };
    let address = address.map_or("-".into(), |address| format!("${address:06X}"));
    format!("{address} {} {pins:?}", value.map_or("-".into(), |value| format!("${value:02X}")))
}

impl<P: Processor> Case<P> {
    fn first_difference(&self) -> Option<String> {
        let mut bus = Recorder { memory: self.initial.ram.iter().copied().collect(), ..Recorder::default() };
        let registers = self.initial.registers.run(&mut bus, Some(self.cycles.len()));
        for index in 0..self.cycles.len().max(bus.cycles.len()) {
            let (expected, actual) = (self.cycles.get(index), bus.cycles.get(index));
            // A case leaves the value out where it does not define the byte.
            let same = expected.zip(actual).is_some_and(|(expected, actual)| {
                expected.0 == actual.0 && expected.2 == actual.2 && (expected.1.is_none() || expected.1 == actual.1)
            });
            if !same {
                return Some(format!("cycle {}: expected {}, got {}", index + 1, describe(expected), describe(actual)));
            }
        }
        if registers != self.r#final.registers {
            return Some(format!("expected {:02X?}, got {registers:02X?}", self.r#final.registers));
        }
        self.r#final.ram.iter().find_map(|&(address, expected)| {
            let actual = *bus.byte(address);
            (actual != expected).then(|| format!("memory ${address:06X}: expected ${expected:02X}, got ${actual:02X}"))
        })
    }
}

fn check<P: Processor>(json: &[u8]) -> Result<Vec<(String, Outcome)>> {
    let outcome = |case: &Case<P>| match case.first_difference() {
        None => Outcome::Passed,
        Some(_) if EXEMPT.contains(&case.name.as_str()) => Outcome::Exempt(EXEMPTION),
        Some(difference) => Outcome::Failed(difference),
    };
    let cases: Vec<Case<P>> = serde_json::from_slice(json)?;
    Ok(cases.iter().map(|case| (case.name.clone(), outcome(case))).collect())
}

/// Runs the cases in a `.json` or `.json.gz` file, on the CPU whose registers they name.
pub fn check_file(path: &Path) -> Result<Vec<(String, Outcome)>> {
    #[derive(Deserialize)]
    struct Outline {
        initial: Clue,
    }
    #[derive(Deserialize)]
    struct Clue {
        psw: Option<IgnoredAny>,
    }

    let packed = path.extension().is_some_and(|extension| extension == "gz");
    let bytes = if packed {
        limits::read_at_most(flate2::read::GzDecoder::new(limits::open(path)?), FILE_LIMIT)
    } else {
        limits::read_file(path, FILE_LIMIT)
    }?;
    let text = supercycle_formats::text(&bytes);
    let outlines: Vec<Outline> = serde_json::from_str(&text)?;
    let is_spc700 = outlines.first().is_some_and(|case| case.initial.psw.is_some());
    if is_spc700 { check::<Spc700>(text.as_bytes()) } else { check::<Wdc65816>(text.as_bytes()) }
}

/// Makes `count` cases for each opcode in each mode, from what our own CPU does.
pub fn generate<P: Processor>(seed: u64, count: u32) -> Vec<Case<P>> {
    let (mut rng, mut cases) = (Rng(seed), Vec::new());
    for opcode in 0..=0xFF {
        for mode in P::MODES {
            for index in 0..count {
                let initial = P::invent(&mut rng, mode, index);
                let code = (initial.program_address(), opcode);
                let source = Some(Rng(rng.next_u64()));
                let mut bus = Recorder { memory: [code].into(), source, invented: vec![code], cycles: Vec::new() };
                let registers = initial.run(&mut bus, None);
                cases.push(Case {
                    name: format!("{opcode:02x}{mode} own {index}"),
                    initial: Snapshot { registers: initial, ram: bus.invented },
                    r#final: Snapshot { registers, ram: bus.memory.into_iter().collect() },
                    cycles: bus.cycles,
                });
            }
        }
    }
    cases
}
