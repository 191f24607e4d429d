//! What `until` and `expect` can ask. docs/ci.md lists the forms.

use std::collections::VecDeque;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, bail, ensure};
use supercycle::wdc65816::Run;
use supercycle::{Console, Frame, work_ram_offset};
use supercycle_formats::Picture;
use supercycle_formats::symbols::Symbols;

use super::pictures::{self, Area, Evidence};
use crate::files;

/// A `hash` may match any of this many last frames, as emulators cut frames differently.
pub const HASH_WINDOW: usize = 16;

/// Something that holds or not.
#[derive(Debug)]
pub struct Condition {
    /// As it was written.
    text: String,
    kind: Kind,
}

#[derive(Debug)]
enum Kind {
    Memory {
        address: u32,
        bytes: Vec<u8>,
        equal: bool,
    },
    ProgramCounter(u32),
    Stopped,
    Exited,
    Text(String),
    /// The golden is `None` until it has been blessed.
    Picture {
        path: PathBuf,
        golden: Option<Picture>,
    },
    Hash {
        area: Area,
        accepted: Vec<String>,
    },
    Loudness(Vec<f64>),
    Frames(PathBuf),
}

/// What a run has shown and played, as far as its conditions need it.
#[derive(Default)]
pub struct Recording {
    /// The last pictures, oldest first.
    pub pictures: VecDeque<Picture>,
    sound: Option<Vec<i16>>,
    /// A line for each frame.
    frame_hashes: Option<String>,
    /// How many of the last frames must be drawn.
    pictures_needed: usize,
}

impl Recording {
    /// Keeps what these conditions need.
    pub fn new<'a>(conditions: impl Iterator<Item = &'a Condition>) -> Self {
        let mut recording = Self::default();
        for condition in conditions {
            let needed = match condition.kind {
                Kind::Picture { .. } => 1,
                Kind::Hash { .. } => HASH_WINDOW,
                _ => 0,
            };
            recording.pictures_needed = recording.pictures_needed.max(needed);
            match condition.kind {
                Kind::Loudness(_) => recording.sound = Some(Vec::new()),
                Kind::Frames(_) => recording.frame_hashes = Some(String::new()),
                _ => {}
            }
        }
        recording
    }

    /// Whether a frame must be drawn that has at least `left` more after it. Interlace weaves in the one before.
    pub fn needs_picture(&self, left: u64) -> bool {
        self.frame_hashes.is_some() || self.pictures_needed > 0 && left <= self.pictures_needed as u64
    }

    /// Whether the sound must be mixed.
    pub fn needs_sound(&self) -> bool {
        self.sound.is_some() || self.frame_hashes.is_some()
    }

    /// Takes in a frame, with its picture if that was drawn.
    pub fn add(&mut self, frame: Option<Frame>, samples: &[[i16; 2]]) {
        if let Some(sound) = &mut self.sound {
            sound.extend(samples.as_flattened());
        }
        let Some(frame) = frame else { return };
        let full = self.pictures.len() >= self.pictures_needed.max(1);
        let mut picture = self.pictures.pop_front_if(|_| full).unwrap_or_default();
        picture.copy_from(frame);
        if let Some(lines) = &mut self.frame_hashes {
            let sound: Vec<u8> = samples.as_flattened().iter().flat_map(|value| value.to_le_bytes()).collect();
            let pixels: Vec<u8> = picture.pixels.iter().flat_map(|pixel| pixel.to_le_bytes()).collect();
            let [video, audio] = [pixels, sound].map(|bytes| xxhash_rust::xxh3::xxh3_64(&bytes));
            lines.push_str(&format!("video={video:016x} audio={audio:016x}\n"));
        }
        self.pictures.push_back(picture);
    }
}

/// The machine as conditions see it.
pub struct View<'a> {
    /// `None` where the byte cannot be seen.
    pub memory: &'a dyn Fn(u32) -> Option<u8>,
    /// `None` on a libretro core.
    pub console: Option<&'a Console>,
    /// Its pictures and sound.
    pub recording: &'a Recording,
    /// What the ROM has printed.
    pub text: &'a str,
    /// The code that it has exited with.
    pub exit_code: Option<u8>,
}

/// An address in hexadecimal or a symbol, with an optional `+offset` in decimal.
pub fn address(text: &str, symbols: &Symbols) -> Result<u32> {
    let (base, offset) = text.split_once('+').unwrap_or((text, "0"));
    let (base, offset) = (base.trim(), offset.trim());
    let number = || u32::from_str_radix(&base.trim_start_matches("0x").replace(['$', ':'], ""), 16).ok();
    let base =
        symbols.address(base)?.or_else(number).with_context(|| format!("{base:?} is no address or known symbol"))?;
    let offset: u32 = offset.parse().with_context(|| format!("{offset:?} is no offset"))?;
    base.checked_add(offset).filter(|&address| address < 1 << 24).with_context(|| format!("{text} is past $FFFFFF"))
}

/// Bytes in memory order, or after `$` one little-endian number.
fn bytes(text: &str) -> Result<Vec<u8>> {
    let digits: Vec<char> = text.trim_start_matches('$').chars().filter(|c| !c.is_whitespace()).collect();
    let byte = |pair: &[char]| Some((pair[0].to_digit(16)? << 4 | pair.get(1)?.to_digit(16)?) as u8);
    let bytes: Option<Vec<u8>> = digits.chunks(2).map(byte).collect();
    let mut bytes = bytes
        .filter(|bytes| !bytes.is_empty())
        .with_context(|| format!("{text:?} is not pairs of hexadecimal digits"))?;
    if text.starts_with('$') {
        bytes.reverse();
    }
    Ok(bytes)
}

fn hex(bytes: &[u8]) -> String {
    bytes.iter().map(|byte| format!("{byte:02X}")).collect::<Vec<_>>().join(" ")
}

/// The RMS level of each of `parts` equal stretches.
fn levels(sound: &[i16], parts: usize) -> Vec<f64> {
    let step = sound.len() / parts;
    let energy = |part: usize| sound[part * step..][..step].iter().map(|&value| f64::from(value).powi(2)).sum::<f64>();
    (0..parts).map(|part| (energy(part) / step.max(1) as f64).sqrt()).collect()
}

impl Condition {
    /// Reads a condition. Its files are relative to `folder`.
    pub fn parse(text: &str, symbols: &Symbols, folder: &Path) -> Result<Self> {
        let kind = || {
            let (key, value) = text.split_once('=').unwrap_or((text, ""));
            Ok(match (key.trim(), text.contains('=')) {
                ("stp", false) => Kind::Stopped,
                ("exit", false) => Kind::Exited,
                (_, false) => bail!("it is not stp, exit, or of the form NAME=VALUE"),
                ("pc", _) => Kind::ProgramCounter(address(value, symbols)?),
                ("text", _) if !value.is_empty() => Kind::Text(value.into()),
                ("picture", _) => {
                    let path = folder.join(value.trim());
                    Kind::Picture { golden: path.exists().then(|| pictures::read_png(&path)).transpose()?, path }
                }
                ("frames", _) => Kind::Frames(folder.join(value.trim())),
                ("hash", _) => {
                    let mut words = value.split_whitespace();
                    let area = words.next().unwrap_or_default().parse()?;
                    Kind::Hash { area, accepted: words.map(str::to_lowercase).collect() }
                }
                ("loudness", _) => {
                    let levels: Vec<f64> = value.split_whitespace().map(str::parse).collect::<Result<_, _>>()?;
                    ensure!(!levels.is_empty(), "it gives no level");
                    Kind::Loudness(levels)
                }
                (place, _) => Kind::Memory {
                    address: address(place.trim_end_matches('!'), symbols)?,
                    bytes: bytes(value.trim())?,
                    equal: !place.ends_with('!'),
                },
            })
        };
        Ok(Self { kind: kind().with_context(|| format!("cannot read the condition {text:?}"))?, text: text.into() })
    }

    /// Whether it is about a moment, and not about a whole run.
    pub fn is_momentary(&self) -> bool {
        !matches!(self.kind, Kind::Loudness(_) | Kind::Frames(_))
    }

    /// Whether it is about the text or exit code.
    pub fn needs_port(&self) -> bool {
        matches!(self.kind, Kind::Text(_) | Kind::Exited)
    }

    /// Whether a libretro core shows enough to check it.
    pub fn works_on_any_core(&self) -> bool {
        if let Kind::Memory { address, bytes, .. } = &self.kind {
            return (*address..).take(bytes.len()).all(|address| work_ram_offset(address).is_some());
        }
        !self.needs_port() && !matches!(self.kind, Kind::ProgramCounter(_) | Kind::Stopped | Kind::Frames(_))
    }

    /// The address that it waits for the CPU to reach.
    pub fn program_counter(&self) -> Option<u32> {
        if let Kind::ProgramCounter(address) = self.kind { Some(address) } else { None }
    }

    /// What is there in its place, or `None` if it holds.
    pub fn mismatch(&self, view: &View<'_>) -> Option<String> {
        let cpu = view.console.map(Console::cpu);
        let last_picture = view.recording.pictures.back();
        let actual = match &self.kind {
            Kind::Memory { address, bytes, equal } => {
                let found: Option<Vec<u8>> = (*address..).take(bytes.len()).map(view.memory).collect();
                match found {
                    Some(found) if (found == *bytes) == *equal => return None,
                    Some(found) => format!("{} at ${address:06X}", hex(&found)),
                    None => "no ROM or RAM that can be seen there".into(),
                }
            }
            Kind::ProgramCounter(wanted) => {
                // A halted CPU's counter rests on an instruction that it is not about to run.
                let (console, at, halted) = (view.console?, cpu?.program_address(), cpu?.run != Run::Running);
                let note = if halted { ", halted" } else { "" };
                (halted || !console.same_byte(at, *wanted)).then(|| format!("pc=${at:06X}{note}"))?
            }
            Kind::Stopped => (cpu?.run != Run::Stopped).then(|| "a CPU that has not stopped".into())?,
            Kind::Exited => view.exit_code.is_none().then(|| "no exit code".into())?,
            Kind::Text(wanted) => {
                (!view.text.contains(wanted)).then(|| format!("the text {:?}", last_part(view.text)))?
            }
            Kind::Picture { golden: None, path } => {
                format!("no file {}; suite --bless or run --screenshot makes it", path.display())
            }
            Kind::Picture { golden: Some(golden), .. } => {
                match last_picture.map(|actual| pictures::difference(golden, actual)) {
                    Some(None) => return None,
                    found => found.flatten().unwrap_or("no picture".into()),
                }
            }
            Kind::Hash { area, accepted } => {
                let mut hashes = view.recording.pictures.iter().rev().map(|picture| area.hash(picture)).peekable();
                let last = hashes.peek().cloned().unwrap_or_default();
                (!hashes.any(|hash| accepted.contains(&hash))).then(|| format!("the hash {last}"))?
            }
            Kind::Loudness(wanted) => {
                let found = levels(view.recording.sound.as_deref()?, wanted.len());
                let close =
                    found.iter().zip(wanted).all(|(found, wanted)| (found - wanted).abs() <= 0.1 * wanted + 30.0);
                (!close).then(|| {
                    format!(
                        "the levels {}",
                        found.iter().map(|level| format!("{level:.0}")).collect::<Vec<_>>().join(" ")
                    )
                })?
            }
            Kind::Frames(path) => first_different_frame(path, view.recording.frame_hashes.as_deref()?)?,
        };
        Some(format!("expected {}\n  actual {actual}", self.text))
    }

    /// The pictures that show why it does not hold.
    pub fn evidence(&self, recording: &Recording) -> Result<Option<Evidence>> {
        let golden = match &self.kind {
            Kind::Picture { golden, .. } => golden.as_ref(),
            Kind::Hash { .. } => None,
            _ => return Ok(None),
        };
        recording.pictures.back().map(|actual| Evidence::new(golden, actual)).transpose()
    }

    /// Rewrites its golden file from the run. Returns whether it has one.
    pub fn bless(&self, recording: &Recording) -> Result<bool> {
        let (path, bytes) = match (&self.kind, recording.pictures.back(), &recording.frame_hashes) {
            (Kind::Picture { path, .. }, Some(picture), _) => (path, picture.to_png()?),
            (Kind::Frames(path), _, Some(lines)) => (path, lines.clone().into_bytes()),
            _ => return Ok(false),
        };
        files::write_in_new_folder(path, &bytes).map(|()| true)
    }

    /// Its golden file.
    pub fn golden(&self) -> Option<&Path> {
        match &self.kind {
            Kind::Picture { path, .. } | Kind::Frames(path) => Some(path),
            _ => None,
        }
    }
}

fn last_part(text: &str) -> &str {
    &text[text.ceil_char_boundary(text.len().saturating_sub(200))..]
}

fn first_different_frame(path: &Path, actual: &str) -> Option<String> {
    let recorded = match files::text(path, supercycle_formats::limits::MOVIE) {
        Ok(text) => text,
        Err(error) => return Some(format!("{error:#}; suite --bless makes it")),
    };
    let (mut recorded, mut actual) = (recorded.lines().map(str::trim).filter(|line| !line.is_empty()), actual.lines());
    let pairs = std::iter::repeat_with(|| [recorded.next(), actual.next()]).take_while(|pair| *pair != [None; 2]);
    let (frame, pair) = pairs.enumerate().find(|(_, [recorded, actual])| recorded != actual)?;
    let [recorded, actual] = pair.map(|line| line.unwrap_or("nothing"));
    Some(format!("a first difference in frame {frame}: {actual}, where {recorded:.80} was recorded"))
}
