//! The debug file of ld65 (`--dbgfile`): segments, source lines and scoped symbols.

use std::collections::HashMap;

use super::MAX_NAME;
pub use super::MAX_SYMBOLS;

/// Records in a file, and pairs of a line and a span.
pub const MAX_RECORDS: usize = 8_000_000;
/// Segments in a file.
pub const MAX_SEGMENTS: usize = 4096;
/// Bytes in a name with its scopes. Outer scopes that do not fit are left out.
pub const MAX_SCOPED_NAME: usize = 128;

/// Why a debug file cannot be read.
#[derive(Clone, Debug, Eq, PartialEq, thiserror::Error)]
pub enum DebugFileError {
    /// It is something else.
    #[error("it is not a debug file of ld65 (--dbgfile)")]
    OtherFormat,
    /// Its major version is not 2.
    #[error("its format is not version 2")]
    Version,
    /// The record on this line, from 1, lacks a field or has a bad one.
    #[error("its line {0} is damaged")]
    Damaged(usize),
    /// It is past a limit.
    #[error(
        "it has more than {MAX_RECORDS} records, {MAX_SYMBOLS} symbols, {MAX_SEGMENTS} segments or {MAX_NAME} bytes in a name"
    )]
    TooMany,
}

/// A source file.
#[derive(Clone, Debug, Eq, PartialEq)]
pub struct SourceFile {
    /// Its path as the assembler was given it, often relative to a folder that is not recorded.
    pub name: String,
    /// Its size when it was assembled.
    pub size: u64,
}

/// A run of code or data, where it runs.
#[derive(Clone, Debug, Eq, PartialEq)]
pub struct Segment {
    /// Its name.
    pub name: String,
    /// Its first address.
    pub start: u32,
    /// Its length.
    pub size: u32,
    /// Where it is stored in the output file. Uninitialised RAM is not stored.
    pub file_offset: Option<u32>,
}

/// What kind of text a line is. The earlier kind is the better one to show.
#[derive(Clone, Copy, Debug, Eq, Ord, PartialEq, PartialOrd)]
pub enum LineKind {
    /// C, or another language that was compiled to assembly.
    External,
    /// Assembly.
    Assembly,
    /// A line within a macro's definition.
    Macro,
}

/// Some bytes that a line of source made. A line in a macro or loop has several.
#[derive(Clone, Copy, Debug, Eq, PartialEq)]
pub struct Line {
    /// An index into [`DebugFile::files`].
    pub file: u32,
    /// From 1.
    pub number: u32,
    /// What kind of text it is.
    pub kind: LineKind,
    /// An index into [`DebugFile::segments`].
    pub segment: u32,
    /// The first byte's address.
    pub address: u32,
    /// How many bytes there are, at least 1.
    pub size: u32,
}

/// A label or a constant.
#[derive(Clone, Debug, Eq, PartialEq)]
pub struct Symbol {
    /// With its scopes, as `outer::inner::name`. A cheap local follows its label, as `label@local`.
    pub name: String,
    /// Its value.
    pub value: u32,
    /// For a label, an index into [`DebugFile::segments`].
    pub segment: Option<u32>,
    /// The size of what it labels, if the assembler knew.
    pub size: Option<u32>,
}

/// All that a debugger needs of a file. Every index in it is valid, and every address has 24 bits.
#[derive(Clone, Debug, Default, Eq, PartialEq)]
pub struct DebugFile {
    /// The sources.
    pub files: Vec<SourceFile>,
    /// The segments.
    pub segments: Vec<Segment>,
    /// In no order.
    pub lines: Vec<Line>,
    /// Imports are left out.
    pub symbols: Vec<Symbol>,
}

/// The `key=value` pairs of a record. Commas within quotes belong to the value.
struct Fields<'a>(Vec<(&'a str, &'a str)>);

impl<'a> Fields<'a> {
    /// No record has more.
    const MOST: usize = 24;

    fn read(&mut self, mut text: &'a str) {
        self.0.clear();
        while self.0.len() < Self::MOST
            && let Some((key, rest)) = text.split_once('=')
        {
            let (value, rest) = match rest.strip_prefix('"') {
                Some(quoted) => quoted.split_once("\",").unwrap_or((quoted.trim_end_matches('"'), "")),
                None => rest.split_once(',').unwrap_or((rest, "")),
            };
            self.0.push((key, value));
            text = rest;
        }
    }

    fn text(&self, key: &str) -> Option<&'a str> {
        self.0.iter().find(|field| field.0 == key).map(|field| field.1)
    }

    /// A negative constant is written with 64 bits, of which the low ones count.
    fn number(&self, key: &str) -> Option<u32> {
        let text = self.text(key)?;
        let number = text.strip_prefix("0x").map_or_else(|| text.parse(), |hex| u64::from_str_radix(hex, 16));
        number.ok().map(|number| number as u32)
    }
}

struct RawSymbol<'a> {
    name: &'a str,
    value: u32,
    scope: Option<u32>,
    /// The label that a cheap local belongs to.
    owner: Option<u32>,
    segment: Option<u32>,
    size: Option<u32>,
}

/// The records, which refer to each other by their ids in any order.
#[derive(Default)]
struct Records<'a> {
    file: DebugFile,
    file_ids: HashMap<u32, u32>,
    segment_ids: HashMap<u32, u32>,
    spans: HashMap<u32, [u32; 3]>,
    scopes: HashMap<u32, (&'a str, Option<u32>)>,
    lines: Vec<(u32, u32, LineKind, &'a str)>,
    symbol_ids: HashMap<u32, usize>,
    symbols: Vec<RawSymbol<'a>>,
}

impl<'a> Records<'a> {
    fn add(&mut self, kind: &str, fields: &Fields<'a>) -> Option<()> {
        let number = |key| fields.number(key);
        match kind {
            "file" => {
                self.file_ids.insert(number("id")?, self.file.files.len() as u32);
                self.file.files.push(SourceFile { name: fields.text("name")?.into(), size: number("size")?.into() });
            }
            "seg" => {
                self.segment_ids.insert(number("id")?, self.file.segments.len() as u32);
                let (name, start) = (fields.text("name")?.into(), number("start")? & 0xFF_FFFF);
                let size = number("size")?.min((1 << 24) - start);
                self.file.segments.push(Segment { name, start, size, file_offset: number("ooffs") });
            }
            "span" => _ = self.spans.insert(number("id")?, [number("seg")?, number("start")?, number("size")?]),
            "scope" => _ = self.scopes.insert(number("id")?, (fields.text("name")?, number("parent"))),
            "line" => {
                let kind = match number("type") {
                    None | Some(0) => LineKind::Assembly,
                    Some(1) => LineKind::External,
                    Some(_) => LineKind::Macro,
                };
                let (file, line) = (number("file")?, number("line")?);
                self.lines.extend(fields.text("span").map(|spans| (file, line, kind, spans)));
            }
            "sym" if fields.text("val").is_some() => {
                self.symbol_ids.insert(number("id")?, self.symbols.len());
                self.symbols.push(RawSymbol {
                    name: fields.text("name")?,
                    value: number("val")?,
                    scope: number("scope"),
                    owner: number("parent"),
                    segment: number("seg"),
                    size: number("size"),
                });
            }
            _ => {}
        }
        Some(())
    }

    fn line(&self, file: u32, number: u32, kind: LineKind, span: &str) -> Option<Line> {
        let [segment, start, size] = *self.spans.get(&span.parse().ok()?)?;
        let (file, segment) = (*self.file_ids.get(&file)?, *self.segment_ids.get(&segment)?);
        let within = &self.file.segments[segment as usize];
        let fits = size > 0 && start.checked_add(size)? <= within.size;
        fits.then(|| Line { file, number, kind, segment, address: within.start + start, size })
    }

    fn symbol(&self, raw: &RawSymbol<'_>) -> Symbol {
        let owner = raw.owner.and_then(|id| self.symbol_ids.get(&id)).map(|&index| &self.symbols[index]);
        let owner_name = owner.map(|owner| owner.name).filter(|name| name.len() + raw.name.len() <= MAX_SCOPED_NAME);
        let mut name = [owner_name.unwrap_or(""), raw.name].concat();
        let mut scope = owner.unwrap_or(raw).scope;
        // The name grows with each scope, so a loop of scopes ends.
        while let Some(&(outer, parent)) = scope.and_then(|id| self.scopes.get(&id))
            && !outer.is_empty()
            && outer.len() + 2 + name.len() <= MAX_SCOPED_NAME
        {
            (name, scope) = ([outer, "::", &name].concat(), parent);
        }
        let segment = raw.segment.and_then(|id| self.segment_ids.get(&id)).copied();
        Symbol {
            name,
            value: if segment.is_some() { raw.value & 0xFF_FFFF } else { raw.value },
            segment,
            size: raw.size,
        }
    }
}

impl DebugFile {
    /// Reads a file. A line whose span or source is missing is left out.
    pub fn parse(bytes: &[u8]) -> Result<Self, DebugFileError> {
        let text = crate::text(bytes);
        let (mut records, mut fields) = (Records::default(), Fields(Vec::new()));
        let mut rows = text.lines().map(|row| row.trim().split_once(['\t', ' ']).unwrap_or_default()).enumerate();
        let Some((_, ("version", version))) = rows.next() else { return Err(DebugFileError::OtherFormat) };
        fields.read(version.trim_start());
        if fields.number("major") != Some(2) {
            return Err(DebugFileError::Version);
        }
        for (index, (kind, rest)) in rows {
            if index > MAX_RECORDS || records.symbols.len() > MAX_SYMBOLS || records.file.segments.len() > MAX_SEGMENTS
            {
                return Err(DebugFileError::TooMany);
            }
            fields.read(rest.trim_start());
            if fields.text("name").is_some_and(|name| name.len() > MAX_NAME) {
                return Err(DebugFileError::TooMany);
            }
            records.add(kind, &fields).ok_or(DebugFileError::Damaged(index + 1))?;
        }
        let count = |spans: &str| 1 + spans.bytes().filter(|&byte| byte == b'+').count();
        if records.lines.iter().map(|line| count(line.3)).sum::<usize>() > MAX_RECORDS {
            return Err(DebugFileError::TooMany);
        }
        let pairs = records.lines.iter().flat_map(|line| line.3.split('+').map(move |span| (line, span)));
        let lines =
            pairs.filter_map(|(&(file, number, kind, _), span)| records.line(file, number, kind, span)).collect();
        let symbols = records.symbols.iter().map(|raw| records.symbol(raw)).collect();
        Ok(Self { lines, symbols, ..records.file })
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    const FILE: &str = "version\tmajor=2,minor=0
file\tid=7,name=\"my, game.s\",size=20,mtime=0x1,mod=0
line\tid=0,file=7,line=3,span=1+0+9
line\tid=1,file=7,line=4,type=2,count=1,span=1
line\tid=2,file=7,line=5,type=1,span=2
line\tid=3,file=7,line=6
seg\tid=4,name=\"CODE\",start=0x808000,size=0x10,type=ro,oname=\"a.sfc\",ooffs=32
span\tid=0,seg=4,start=0,size=2
span\tid=1,seg=4,start=2,size=3
span\tid=2,seg=4,start=15,size=2
scope\tid=0,name=\"\",mod=0
scope\tid=1,name=\"main\",parent=0
sym\tid=0,name=\"again\",scope=1,size=3,val=0x808002,seg=4,type=lab
sym\tid=1,name=\"@wait\",parent=0,val=0x808003,seg=4,type=lab
sym\tid=2,name=\"DOWN\",scope=0,val=0xFFFFFFFFFFFFFFFF,type=equ
sym\tid=3,name=\"other\",scope=0,type=imp,exp=0
";

    #[test]
    fn lines_and_symbols_are_joined_to_their_segments_and_scopes() {
        let file = DebugFile::parse(FILE.as_bytes()).unwrap();
        assert_eq!((&file.files[0].name[..], file.segments[0].file_offset), ("my, game.s", Some(32)));
        // Span 9 does not exist, and span 2 ends past its segment.
        let lines: Vec<_> = file.lines.iter().map(|line| (line.number, line.kind, line.address, line.size)).collect();
        let (assembly, in_macro) = (LineKind::Assembly, LineKind::Macro);
        assert_eq!(lines, [(3, assembly, 0x80_8002, 3), (3, assembly, 0x80_8000, 2), (4, in_macro, 0x80_8002, 3)]);
        let symbols: Vec<_> = file.symbols.iter().map(|symbol| (&symbol.name[..], symbol.value)).collect();
        assert_eq!(symbols, [("main::again", 0x80_8002), ("main::again@wait", 0x80_8003), ("DOWN", u32::MAX)]);
        let from_windows = format!("\u{FEFF}{}", FILE.replace('\n', "\r\n"));
        assert_eq!(DebugFile::parse(from_windows.as_bytes()).unwrap(), file);
    }

    #[test]
    fn bad_files_are_named_and_a_loop_of_scopes_ends() {
        let parse = |text: &str| DebugFile::parse(text.as_bytes());
        assert_eq!(parse("al 8000 .reset"), Err(DebugFileError::OtherFormat));
        assert_eq!(parse("version\tmajor=1,minor=0"), Err(DebugFileError::Version));
        assert_eq!(parse(&FILE.replace("start=0x808000", "start=far")), Err(DebugFileError::Damaged(7)));
        let segments = "seg\tid=0,name=\"\",start=0,size=0\n".repeat(MAX_SEGMENTS + 2);
        let (name, spans) =
            (FILE.replace("DOWN", &"a".repeat(MAX_NAME + 1)), FILE.replace("+9", &"+".repeat(MAX_RECORDS)));
        for file in [FILE.to_owned() + &segments, name, spans] {
            assert_eq!(parse(&file), Err(DebugFileError::TooMany));
        }
        let looped = parse(&FILE.replace("\"main\",parent=0", "\"main\",parent=1")).unwrap();
        assert!(looped.symbols[0].name.ends_with("main::main::again"));
    }
}
