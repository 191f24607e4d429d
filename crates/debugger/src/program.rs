//! What the assembler knew about a program: its labels, and which line made which bytes.

use std::collections::HashMap;

use supercycle_formats::symbols::ld65::{DebugFile, DebugFileError, Line, LineKind, Segment, SourceFile};
use supercycle_formats::symbols::{Ambiguous, Symbols, SymbolsError};

use crate::Processor;
use crate::machine::{Machine, Space};

/// The endings of symbol files that are looked for beside a ROM, the most useful first.
pub const SYMBOL_EXTENSIONS: [&str; 3] = ["dbg", "sym", "labels"];

/// How many spans may begin within a line's bytes, for it still to be found.
const MOST_NESTED_SPANS: usize = 4096;
/// How many segments may overlap at an address, for the right one still to be found.
const MOST_OVERLAYS: usize = 256;
/// The bytes that are compared to tell whether RAM holds a segment.
const SAMPLES: u32 = 32;

/// Why a symbol file cannot be used.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
pub enum ProgramError {
    /// It begins as a debug file of ld65.
    #[error(transparent)]
    DebugFile(DebugFileError),
    /// It does not.
    #[error(transparent)]
    Symbols(#[from] SymbolsError),
}

/// A name for an address.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Label {
    /// With its scopes.
    pub name: String,
    /// Where it runs.
    pub address: u32,
    /// The size of what it labels, if that is known.
    pub size: Option<u32>,
    /// Whether it lies in uninitialised RAM.
    pub is_variable: bool,
    segment: u32,
}

/// The contents of a symbol file. The default has no symbols.
#[derive(Debug, Default)]
pub struct Program {
    plain: Symbols,
    files: Vec<SourceFile>,
    segments: Vec<Segment>,
    /// By segment and address, without the lines of macros' definitions.
    lines: Vec<Line>,
    /// By file and number.
    lines_by_source: Vec<Line>,
    /// By segment and address.
    labels: Vec<Label>,
    /// Each name with its scopes and without. `None` if it has several values.
    values: HashMap<String, Option<u32>>,
}

impl Program {
    /// Reads a debug file of ld65, or the labels of any file that [`Symbols`] knows.
    pub fn parse(bytes: &[u8]) -> Result<Self, ProgramError> {
        match DebugFile::parse(bytes) {
            Ok(file) => Ok(Self::from_debug_file(file)),
            Err(DebugFileError::OtherFormat) => {
                let plain = Symbols::parse(bytes)?;
                let label = |(address, name): (u32, &str)| {
                    let is_variable = supercycle::work_ram_offset(address).is_some();
                    Label { name: name.into(), address, size: None, is_variable, segment: 0 }
                };
                Ok(Self { labels: plain.labels().map(label).collect(), plain, ..Self::default() })
            }
            Err(error) => Err(ProgramError::DebugFile(error)),
        }
    }

    fn from_debug_file(DebugFile { files, segments, mut lines, symbols }: DebugFile) -> Self {
        let mut values: HashMap<String, Option<u32>> = HashMap::with_capacity(symbols.len());
        let mut short: HashMap<&str, Option<u32>> = HashMap::new();
        for symbol in &symbols {
            let differs = |known: &mut u32| *known != symbol.value;
            values.entry(symbol.name.clone()).or_insert(Some(symbol.value)).take_if(differs);
            if let Some((_, name)) = symbol.name.rsplit_once("::") {
                short.entry(name).or_insert(Some(symbol.value)).take_if(differs);
            }
        }
        for (name, value) in short {
            values.entry(name.into()).or_insert(value);
        }
        let mut labels: Vec<Label> = (symbols.into_iter())
            .filter_map(|symbol| {
                // Local and linker-made labels say less than the routine that they are in.
                let segment =
                    symbol.segment.filter(|_| !symbol.name.contains('@') && !symbol.name.starts_with("__"))?;
                let is_variable = segments[segment as usize].file_offset.is_none();
                Some(Label { name: symbol.name, address: symbol.value, size: symbol.size, is_variable, segment })
            })
            .collect();
        // Of two at one address, the last is found: the one with fewer scopes.
        labels.sort_by_key(|label| (label.segment, label.address, std::cmp::Reverse(label.name.len())));
        lines.retain(|line| segments[line.segment as usize].file_offset.is_some());
        let mut lines_by_source = lines.clone();
        lines_by_source.sort_unstable_by_key(|line| (line.file, line.number, line.segment, line.address));
        lines_by_source.dedup();
        lines.retain(|line| line.kind != LineKind::Macro);
        lines.sort_unstable_by_key(|line| (line.segment, line.address));
        Self { plain: Symbols::default(), files, segments, lines, lines_by_source, labels, values }
    }

    /// The value of a label or constant. `::name` is the outermost of that name.
    pub fn value(&self, name: &str) -> Result<Option<u32>, Ambiguous> {
        let name = name.trim_start_matches("::");
        match self.values.get(name) {
            Some(value) => value.map(Some).ok_or_else(|| Ambiguous(name.into())),
            None => self.plain.address(name),
        }
    }

    /// The labels, in order of segment and address.
    pub fn labels(&self) -> &[Label] {
        &self.labels
    }

    /// The source files, which a [`Line`] counts from 0.
    pub fn files(&self) -> &[SourceFile] {
        &self.files
    }

    /// What the first line with code made, of those from `number` on in a file.
    pub(crate) fn code_from(&self, file: u32, number: u32) -> &[Line] {
        let lines = &self.lines_by_source;
        let rest = &lines[lines.partition_point(|line| (line.file, line.number) < (file, number))..];
        &rest[..rest.partition_point(|line| line.file == file && line.number == rest[0].number)]
    }

    /// The line whose code begins at a label.
    pub(crate) fn line_of_label(&self, name: &str) -> Option<&Line> {
        let address = self.value(name).ok()??;
        let label = self.labels.iter().find(|label| label.address == address && label.name.ends_with(name))?;
        let index = self.lines.binary_search_by_key(&(label.segment, address), |line| (line.segment, line.address));
        self.lines.get(index.ok()?)
    }

    /// Where a line's first byte is stored in the ROM.
    pub(crate) fn rom_offset(&self, line: &Line) -> usize {
        let segment = &self.segments[line.segment as usize];
        segment.file_offset.unwrap_or(0) as usize + (line.address - segment.start) as usize
    }

    /// How well a segment fits a processor, where 0 is certain. The file does not say whom a segment is for, and the
    /// SPC700's addresses overlap the 65816's, so one that runs from RAM is recognised by its bytes.
    fn doubt(segment: &Segment, machine: Machine<'_>, rom: &[u8]) -> Option<u8> {
        let if_not_sound = |doubt| (machine.processor() != Processor::Spc700).then_some(doubt);
        // The Super FX has ROM where the console has work RAM.
        if machine.processor() == Processor::SuperFx && supercycle::work_ram_offset(segment.start).is_some() {
            return None;
        }
        let Some(stored) = segment.file_offset else { return if_not_sound(1) };
        let count = segment.size.min(SAMPLES);
        let is_there = |index: &u32| {
            let offset = index * (segment.size / count);
            machine.peek(segment.start + offset) == rom.get(stored as usize + offset as usize).copied()
        };
        let in_rom = machine.locate(segment.start).space == Space::Rom;
        if in_rom || 4 * (0..count).filter(is_there).count() >= 3 * count as usize { Some(0) } else { if_not_sound(2) }
    }

    /// The doubt, the segment that an address or a mirror of it lies in, and that mirror.
    fn segment_at(&self, machine: Machine<'_>, rom: &[u8], address: u32) -> Option<(u8, u32, u32)> {
        let place = machine.locate(address);
        let covering = |(index, segment): (u32, &Segment)| {
            let start = machine.locate(segment.start);
            let mirrored = place.offset.checked_sub(start.offset).filter(|_| start.space == place.space);
            let offset =
                [address.checked_sub(segment.start), mirrored].into_iter().flatten().find(|&at| at < segment.size)?;
            Some((index, segment.start + offset))
        };
        let candidate = |(index, linked): (u32, u32)| {
            Some((Self::doubt(&self.segments[index as usize], machine, rom)?, index, linked))
        };
        let reachable =
            |(_, segment): &(u32, &Segment)| machine.processor() != Processor::Spc700 || segment.start < 1 << 16;
        (0..).zip(&self.segments).filter(reachable).filter_map(covering).take(MOST_OVERLAYS).filter_map(candidate).min()
    }

    /// `name` or `name+offset`.
    pub(crate) fn name(&self, machine: Machine<'_>, rom: &[u8], address: u32) -> Option<String> {
        if self.segments.is_empty() {
            return self.plain.name(address).filter(|_| machine.processor() != Processor::Spc700);
        }
        let (_, segment, address) = self.segment_at(machine, rom, address)?;
        let before = self.labels.partition_point(|label| (label.segment, label.address) <= (segment, address));
        let label = self.labels[..before].last().filter(|label| label.segment == segment)?;
        Some(match address - label.address {
            0 => label.name.clone(),
            offset => format!("{}+{offset}", label.name),
        })
    }

    /// The line that made the byte at an address. The result's address is in the same mirror.
    pub(crate) fn line(&self, machine: Machine<'_>, rom: &[u8], address: u32) -> Option<Line> {
        let (_, segment, linked) = self.segment_at(machine, rom, address).filter(|found| found.0 == 0)?;
        let before = self.lines.partition_point(|line| (line.segment, line.address) <= (segment, linked));
        let near = self.lines[..before].iter().rev().take(MOST_NESTED_SPANS).take_while(|line| line.segment == segment);
        let line = near.filter(|line| linked - line.address < line.size).min_by_key(|line| (line.kind, line.size))?;
        Some(Line { address: address.saturating_sub(linked - line.address), ..*line })
    }
}
