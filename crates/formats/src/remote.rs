//! RetroArch's network commands, and their answers as trackers expect them. docs/remote.md lists them.

use std::fmt::Write;

use supercycle::Console;

/// RetroArch's UDP port.
pub const PORT: u16 = 55355;
/// Bytes in a datagram: the most that UDP carries.
pub const LONGEST_DATAGRAM: usize = 65_507;
/// Commands in a datagram, one to a line.
pub const MOST_COMMANDS: usize = 64;
/// Bytes in one read or write. Each takes three characters of a datagram.
pub const MOST_BYTES: usize = 21_800;
/// Characters of a message that are shown.
pub const LONGEST_MESSAGE: usize = 200;
/// The answer to `VERSION`. Trackers choose their commands by it, so it is that of a RetroArch which has these.
pub const VERSION: &str = "1.19.1\n";

const WORK_RAM_SIZE: usize = 0x2_0000;
const UNMAPPED: &str = "no descriptor for address";
const READ_ONLY: &str = "descriptor data is readonly";

/// What an address counts in.
#[derive(Clone, Copy, Debug, Eq, PartialEq)]
pub enum Space {
    /// The 65816's bus, for `…_CORE_MEMORY`.
    Bus,
    /// Work RAM and then save RAM, for `…_CORE_RAM`.
    Ram,
}

/// Where a read or write begins.
#[derive(Clone, Copy, Debug, Eq, PartialEq)]
pub struct Place {
    /// What the address counts in.
    pub space: Space,
    /// The address.
    pub address: u32,
}

/// A command that does what a hotkey does, and has no answer.
#[derive(Clone, Copy, Debug, Eq, PartialEq)]
#[allow(missing_docs)]
pub enum Key {
    Pause,
    FrameAdvance,
    Reset,
    SaveState,
    LoadState,
    NextSlot,
    PreviousSlot,
    FastForward,
    SlowMotion,
    Mute,
    Screenshot,
    Fullscreen,
    Menu,
    Quit,
}

const KEYS: [(&str, Key); 14] = [
    ("PAUSE_TOGGLE", Key::Pause),
    ("FRAMEADVANCE", Key::FrameAdvance),
    ("RESET", Key::Reset),
    ("SAVE_STATE", Key::SaveState),
    ("LOAD_STATE", Key::LoadState),
    ("STATE_SLOT_PLUS", Key::NextSlot),
    ("STATE_SLOT_MINUS", Key::PreviousSlot),
    ("FAST_FORWARD", Key::FastForward),
    ("SLOWMOTION", Key::SlowMotion),
    ("MUTE", Key::Mute),
    ("SCREENSHOT", Key::Screenshot),
    ("FULLSCREEN_TOGGLE", Key::Fullscreen),
    ("MENU_TOGGLE", Key::Menu),
    ("QUIT", Key::Quit),
];

/// One line of a datagram.
#[derive(Clone, Debug, Eq, PartialEq)]
pub enum Command {
    /// `VERSION`
    Version,
    /// `GET_STATUS`
    Status,
    /// `READ_CORE_MEMORY` or `READ_CORE_RAM`, of this many bytes.
    Read(Place, usize),
    /// `WRITE_CORE_MEMORY` or `WRITE_CORE_RAM`
    Write(Place, Vec<u8>),
    /// `SAVE_STATE_SLOT`
    SaveSlot(u32),
    /// `LOAD_STATE_SLOT`
    LoadSlot(u32),
    /// `SHOW_MSG`
    Show(String),
    /// One of the rest.
    Key(Key),
}

/// The commands in a datagram. A line that is none is skipped.
///
/// A datagram that is not all text, or is past a limit, has none: a command must not ride in another protocol's packet,
/// which a web page can have a browser send.
pub fn parse(datagram: &[u8]) -> Vec<Command> {
    let is_plain = |text: &&str| !text.contains(|letter: char| letter.is_control() && !letter.is_ascii_whitespace());
    // Programs in C often send their string's terminator.
    let text = str::from_utf8(datagram).ok().map(|text| text.trim_end_matches('\0')).filter(is_plain);
    let text = text.filter(|text| datagram.len() <= LONGEST_DATAGRAM && text.lines().count() <= MOST_COMMANDS);
    text.into_iter().flat_map(str::lines).filter_map(command).collect()
}

fn hexadecimal(word: &str) -> Option<u32> {
    u32::from_str_radix(word.strip_prefix("0x").or(word.strip_prefix("0X")).unwrap_or(word), 16).ok()
}

fn command(line: &str) -> Option<Command> {
    let mut words = line.split_ascii_whitespace();
    let name = words.next()?;
    let space = if name.ends_with("_RAM") { Space::Ram } else { Space::Bus };
    let mut place = || Some(Place { space, address: hexadecimal(words.next()?)? });
    let command = match name {
        "VERSION" => Command::Version,
        "GET_STATUS" => Command::Status,
        "READ_CORE_MEMORY" | "READ_CORE_RAM" => Command::Read(place()?, words.next()?.parse().ok()?),
        "WRITE_CORE_MEMORY" | "WRITE_CORE_RAM" => {
            let place = place()?;
            Command::Write(place, words.by_ref().map(|word| hexadecimal(word)?.try_into().ok()).collect::<Option<_>>()?)
        }
        "SAVE_STATE_SLOT" => Command::SaveSlot(words.next()?.parse().ok()?),
        "LOAD_STATE_SLOT" => Command::LoadSlot(words.next()?.parse().ok()?),
        "SHOW_MSG" => {
            Command::Show(words.by_ref().collect::<Vec<_>>().join(" ").chars().take(LONGEST_MESSAGE).collect())
        }
        _ => Command::Key(KEYS.iter().find(|(known, _)| *known == name)?.1),
    };
    words.next().is_none().then_some(command)
}

/// The answer to `GET_STATUS`, given the game's name and CRC-32 if there is one.
pub fn status(game: Option<(&str, u32)>, is_paused: bool) -> String {
    let Some((name, crc32)) = game else { return "GET_STATUS CONTENTLESS\n".into() };
    // Trackers split the answer at spaces and commas.
    let name = name.replace(|letter: char| letter == ',' || letter.is_whitespace() || letter.is_control(), "_");
    format!("GET_STATUS {} super_nes,{name},crc32={crc32:x}\n", if is_paused { "PAUSED" } else { "PLAYING" })
}

impl Place {
    fn get(self, console: &Console, offset: usize) -> Option<u8> {
        let at = (self.address as usize).checked_add(offset).filter(|&at| at < 1 << 24)?;
        match self.space {
            Space::Bus => console.has_memory_at(at as u32).then(|| console.peek(at as u32)),
            Space::Ram => console.work_ram().get(at).or_else(|| console.save_ram().get(at - WORK_RAM_SIZE)).copied(),
        }
    }

    /// Only for a byte that `get` has found.
    fn set(self, console: &mut Console, offset: usize, value: u8) {
        match (self.space, self.address as usize + offset) {
            (Space::Bus, at) => console.poke(at as u32, value),
            (Space::Ram, at @ ..WORK_RAM_SIZE) => console.work_ram_mut()[at] = value,
            (Space::Ram, at) => console.save_ram_mut()[at - WORK_RAM_SIZE] = value,
        }
    }

    /// Up to `count` bytes, as far as there is memory. It has no effect on the run.
    pub fn read(self, console: &Console, count: usize) -> Result<Vec<u8>, &'static str> {
        if count > MOST_BYTES {
            return Err("too many bytes for one datagram");
        }
        self.get(console, 0).ok_or(UNMAPPED)?;
        Ok((0..count).map_while(|offset| self.get(console, offset)).collect())
    }

    /// Writes all of `bytes` and reads them back, or else leaves memory as it was. Says whether anything changed.
    pub fn write(self, console: &mut Console, bytes: &[u8]) -> Result<bool, &'static str> {
        let before = Some(self.read(console, bytes.len())?).filter(|old| old.len() == bytes.len()).ok_or(UNMAPPED)?;
        let mut store = |bytes: &[u8]| {
            bytes.iter().enumerate().for_each(|(offset, &value)| self.set(console, offset, value));
            self.read(console, bytes.len()).is_ok_and(|read| read == bytes)
        };
        if store(bytes) {
            return Ok(before != bytes);
        }
        store(&before);
        Err(READ_ONLY)
    }

    /// The answer to a read.
    pub fn read_answer(self, result: Result<Vec<u8>, &str>) -> String {
        let mut answer = format!("READ_CORE_{} {:x}", ["MEMORY", "RAM"][self.space as usize], self.address);
        match (result, self.space) {
            (Ok(bytes), _) => bytes.iter().for_each(|byte| _ = write!(answer, " {byte:02X}")),
            (Err(why), Space::Bus) => _ = write!(answer, " -1 {why}"),
            (Err(_), Space::Ram) => answer.push_str(" -1"),
        }
        answer + "\n"
    }

    /// The answer to a write of that many bytes. Trackers expect none to `WRITE_CORE_RAM`, and would take one for the
    /// answer to their next command.
    pub fn write_answer(self, result: Result<usize, &str>) -> Option<String> {
        let outcome = result.map_or_else(|why| format!("-1 {why}"), |count| count.to_string());
        (self.space == Space::Bus).then(|| format!("WRITE_CORE_MEMORY {:x} {outcome}\n", self.address))
    }
}
