//! The accuracy battery's cartridge, and what it publishes. docs/battery.md gives the formats.

use anyhow::{Context, Result, ensure};
use supercycle::Frame;

/// The cartridge.
pub const IMAGE: &[u8] = include_bytes!("../../../tests/cartridges/battery.sfc");
/// Where the result block is in work RAM.
pub const BLOCK: std::ops::Range<usize> = 0x1000..0x1500;

const MAGIC: &[u8] = b"SCB1";
const CATALOGUE: usize = 0x8000;
const HEADER_SIZE: usize = 16;

/// A test, as the cartridge declares it.
#[derive(Clone, Copy, Debug)]
pub struct Test<'a> {
    /// The part of the console.
    pub group: &'a str,
    /// `Documented`, `Corroborated`, `Contested` or `Novel`.
    pub tier: &'a str,
    /// Where the expected value comes from.
    pub source: &'a str,
    /// The behaviour.
    pub name: &'a str,
    /// The least and the most that pass, in hexadecimal.
    pub expected: [&'a str; 2],
}

/// The tests in an image, in the order that they run.
pub fn catalogue(image: &[u8]) -> Result<Vec<Test<'_>>> {
    let text = image.get(CATALOGUE..).and_then(|bytes| bytes.strip_prefix(MAGIC)).context("no catalogue")?;
    let lines = std::ffi::CStr::from_bytes_until_nul(text)?.to_str()?.trim().lines();
    lines
        .map(|line| match line.split('\t').collect::<Vec<_>>()[..] {
            [group, tier, source, name, least, most] => Ok(Test { group, tier, source, name, expected: [least, most] }),
            _ => anyhow::bail!("bad catalogue line {line:?}"),
        })
        .collect()
}

/// What the cartridge made of one test.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Outcome {
    /// Whether it counts, or is only recorded.
    pub scored: bool,
    /// Whether `value` is as declared.
    pub as_expected: bool,
    /// What the test measured.
    pub value: u16,
}

/// The outcomes so far in a result block, or nothing if it is not one.
pub fn outcomes(block: &[u8]) -> Option<Vec<Outcome>> {
    let finished = u16::from_le_bytes(*block.strip_prefix(MAGIC)?.first_chunk()?);
    let records = block.get(HEADER_SIZE..)?.as_chunks().0.get(..finished.into())?;
    let outcome = |&[verdict, low, high]: &[u8; 3]| {
        let value = u16::from_le_bytes([low, high]);
        (1..=4).contains(&verdict).then_some(Outcome { scored: verdict <= 2, as_expected: verdict % 2 == 1, value })
    };
    records.iter().map(outcome).collect()
}

/// The result block from the strip in a picture, whatever its borders and whole scale.
pub fn strip(frame: Frame) -> Option<Vec<u8>> {
    let bytes = |row: &[u16]| -> Vec<u8> {
        let bit = |column: usize| row.get(column * row.len() / 256).map_or(0, |pixel| (pixel >> 15) as u8);
        (0..32).map(|byte| (0..8).fold(0, |bits, offset| bits << 1 | bit(byte * 8 + offset))).collect()
    };
    let rows = frame.rows().step_by(if frame.height > 240 { 2 } else { 1 }).map(bytes);
    let block: Vec<u8> = rows.skip_while(|row| !row.starts_with(MAGIC)).flatten().take(BLOCK.len()).collect();
    (block.len() == BLOCK.len()).then_some(block)
}

/// The provenance gate: a test is scored if, and only if, it is Documented or Corroborated.
pub fn check_provenance(tests: &[Test], outcomes: &[Outcome]) -> Result<()> {
    for (Test { tier, name, source, .. }, outcome) in tests.iter().zip(outcomes) {
        let counted = if outcome.scored { "scored" } else { "not scored" };
        let trusted = matches!(*tier, "Documented" | "Corroborated");
        ensure!(outcome.scored == trusted, "{name:?} is {tier}, but is {counted}");
        let emulators = ["MesenCE", "ares"].iter().filter(|name| source.contains(**name)).count();
        ensure!(*tier != "Corroborated" || emulators == 2, "{name:?} is Corroborated by {source:?} alone");
        ensure!(*tier != "Documented" || emulators == 0 && !source.is_empty(), "{name:?} names no document");
    }
    Ok(())
}
