//! Imports the input of a BizHawk movie: a zip with `Header.txt` and `Input Log.txt` (tasvideos.org/Bizhawk/BK2Format).

use std::io::Cursor;

use sha1::{Digest, Sha1};
use supercycle::{Buttons, Region, Rom};

use super::{Input, Movie, MovieError, PowerOn, Setup, Start};
use crate::archive::Archive;
use crate::limits;

/// The pads that are imported.
const PADS: usize = 2;

const BUTTONS: [(&str, Buttons); 12] = [
    ("up", Buttons::UP),
    ("down", Buttons::DOWN),
    ("left", Buttons::LEFT),
    ("right", Buttons::RIGHT),
    ("select", Buttons::SELECT),
    ("start", Buttons::START),
    ("y", Buttons::Y),
    ("b", Buttons::B),
    ("x", Buttons::X),
    ("a", Buttons::A),
    ("l", Buttons::L),
    ("r", Buttons::R),
];

enum Column {
    Reset,
    Power,
    Button(usize, Buttons),
    /// Something that a movie here cannot hold, which is harmless while it is never pressed.
    Other(String),
}

fn refuse<T>(why: impl Into<String>) -> Result<T, MovieError> {
    Err(MovieError::Bk2(why.into()))
}

pub fn import(bytes: &[u8], rom: &Rom) -> Result<Movie, MovieError> {
    let mut archive = Archive::open(Cursor::new(bytes))?;
    let members = archive.members().to_vec();
    let named = |start: &str| {
        members
            .iter()
            .find(|member| member.name.rsplit('/').next().is_some_and(|name| name.to_lowercase().starts_with(start)))
    };
    let (Some(header), Some(log)) = (named("header"), named("input log")) else {
        return refuse("it has no Header.txt and Input Log.txt");
    };
    if named("core.bin").or(named("coretext")).or(named("moviesaveram")).is_some() {
        return refuse("it starts from one of BizHawk's own states or saves");
    }
    let region = check_header(&crate::text(&archive.read(header, limits::TEXT)?), rom)?;
    let setup = Setup { rom: rom.clone(), power_on: PowerOn::of(region), cheats: Vec::new() };
    let inputs = read_log(&crate::text(&archive.read(log, limits::MOVIE)?))?;
    Ok(Movie { inputs, ..Movie::new(&setup, Start::PowerOn(Vec::new())) })
}

fn check_header(header: &str, rom: &Rom) -> Result<Region, MovieError> {
    let field = |name: &str| {
        let mut fields = header.lines().filter_map(|line| line.trim().split_once(' '));
        fields.find(|(key, _)| key.eq_ignore_ascii_case(name)).map(|(_, value)| value.trim())
    };
    if let Some(platform) = field("Platform").filter(|platform| !platform.eq_ignore_ascii_case("SNES")) {
        return refuse(format!("it is for the {platform:?} platform"));
    }
    // Despite its name, the field may hold a shorter kind of hash, which is not checked.
    let actual = format!("{:X}", Sha1::digest(rom.bytes()));
    if let Some(expected) =
        field("SHA1").filter(|hash| hash.len() == actual.len() && !hash.eq_ignore_ascii_case(&actual))
    {
        return refuse(format!("it is for the ROM with SHA-1 {}, but this one has {actual}", expected.escape_debug()));
    }
    let is_pal = field("PAL").is_some_and(|pal| pal.eq_ignore_ascii_case("true") || pal == "1");
    Ok(if is_pal { Region::Pal } else { rom.header().region })
}

fn read_log(log: &str) -> Result<Vec<Input>, MovieError> {
    let mut columns = Vec::new();
    let frames = log.lines().filter(|line| line.trim_start().starts_with('|')).take(limits::MOVIE_FRAMES + 1).count();
    if frames > limits::MOVIE_FRAMES {
        return refuse(format!("it has more than the limit of {} frames", limits::MOVIE_FRAMES));
    }
    let mut inputs = Vec::with_capacity(frames);
    for (index, line) in log.lines().map(str::trim).enumerate() {
        if let Some((_, names)) = line.split_once(':').filter(|(key, _)| key.eq_ignore_ascii_case("LogKey")) {
            columns = names.split(['#', '|']).filter(|name| !name.is_empty()).take(256).map(column).collect();
        } else if line.starts_with('|') {
            inputs.push(
                read_frame(line, &columns).or_else(|why| refuse(format!("line {} of its log {why}", index + 1)))?,
            );
        }
    }
    Ok(inputs)
}

fn column(name: &str) -> Column {
    let lower = name.to_lowercase();
    let button = lower.strip_prefix('p').and_then(|rest| rest.split_once(' ')).and_then(|(player, button)| {
        let port = player.parse::<usize>().ok()?.checked_sub(1).filter(|&port| port < PADS)?;
        Some(Column::Button(port, BUTTONS.iter().find(|(known, _)| *known == button)?.1))
    });
    match lower.as_str() {
        "reset" => Column::Reset,
        "power" => Column::Power,
        _ => button.unwrap_or_else(|| Column::Other(name.into())),
    }
}

fn read_frame(line: &str, columns: &[Column]) -> Result<Input, String> {
    if line.contains(',') {
        return Err("has analogue input (a mouse, a light gun or sub-frame timing), and only pads are imported".into());
    }
    let marks = || line.chars().filter(|&mark| mark != '|');
    if marks().count() != columns.len() {
        return Err(format!("has {} buttons where the LogKey line names {}", marks().count(), columns.len()));
    }
    let mut input = Input::default();
    for (column, _) in columns.iter().zip(marks()).filter(|&(_, mark)| mark != '.') {
        match column {
            Column::Reset => input.reset = true,
            Column::Power => input.power = true,
            Column::Button(port, button) => input.controllers.pads[*port] |= *button,
            Column::Other(name) => return Err(format!("presses {name:?}, which is not on pads 1 to {PADS}")),
        }
    }
    Ok(input)
}
