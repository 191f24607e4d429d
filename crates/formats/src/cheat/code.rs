use supercycle::Cheat;

/// The Game Genie's digits for 0 to 15.
const GENIE_DIGITS: &str = "DF4709156BC8A23E";
/// The address bit that each of a Game Genie code's 24 bits stands for, `a` being the highest (fullsnes).
const GENIE_BITS: &[u8; 24] = b"ijklqrstopabcduvwxefghmn";

/// Why a code was rejected.
#[derive(Clone, Debug, Eq, PartialEq, thiserror::Error)]
pub enum CodeError {
    /// There is no code at all.
    #[error("there is no code")]
    Empty,
    /// A placeholder that the user was meant to replace.
    #[error("{0:?} has X or ? in place of digits: put in the value that you want")]
    Placeholder(String),
    /// A character that no notation has.
    #[error("{0:?} has {1:?}, which is not a hexadecimal digit")]
    Digit(String, char),
    /// A Gold Finger code.
    #[error("{0:?} is a Gold Finger code, which addresses a copier's memory: use the Game Genie form")]
    GoldFinger(String),
    /// The Pro Action Replay's prefix for injected programs.
    #[error("DEADC0DE codes run a program inside the Pro Action Replay, which is not emulated")]
    Program,
    /// The digits fit no notation.
    #[error("{0:?} is not Game Genie (DDDD-DDDD), Pro Action Replay (AAAAAADD) or raw (AAAAAA:DD)")]
    Shape(String),
}

/// Reads one or more codes, joined by `+`, `,`, `;`, spaces or line breaks.
///
/// ```
/// let cheats = supercycle_formats::cheat::parse_codes("7e0dbe:63 + 7E0DBF05").unwrap();
/// assert_eq!((cheats[1].address, cheats[1].value), (0x7E0DBF, 5));
/// ```
pub fn parse_codes(text: &str) -> Result<Vec<Cheat>, CodeError> {
    let mut cheats = Vec::new();
    for group in text.split(['+', ',', ';', '\n']) {
        // A space may stand inside a code or between two, so words are gathered until they make one.
        let mut pending = String::new();
        for word in group.split_whitespace() {
            pending += word;
            match parse_code(&pending) {
                Ok(cheat) => {
                    cheats.push(cheat);
                    pending.clear();
                }
                Err(CodeError::Shape(_)) if pending.len() < 24 => {}
                Err(error) => return Err(error),
            }
        }
        if !pending.is_empty() {
            return Err(CodeError::Shape(pending));
        }
    }
    if cheats.is_empty() { Err(CodeError::Empty) } else { Ok(cheats) }
}

fn parse_code(typed: &str) -> Result<Cheat, CodeError> {
    // Code lists on the web have typographic dashes, and the letter O for zero.
    let code = typed.to_ascii_uppercase().replace(['–', '—', '‐', '−'], "-").replace('O', "0").replace('$', "");
    let code = code.strip_prefix("0X").unwrap_or(&code).replace("=0X", "=").replace(":0X", ":");
    if code.len() == 14 && code.chars().all(|c| c.is_ascii_hexdigit() || c == 'X') {
        return Err(CodeError::GoldFinger(typed.into()));
    }
    if code.contains('X') || code.contains("??") || code.ends_with('?') {
        return Err(CodeError::Placeholder(typed.into()));
    }
    if let Some(stray) = code.chars().find(|&c| !c.is_ascii_hexdigit() && !"-:=/?".contains(c)) {
        return Err(CodeError::Digit(typed.into(), stray));
    }
    if code == "DEADC0DE" {
        return Err(CodeError::Program);
    }
    let parts: Vec<&str> = code.split(['-', ':', '=', '/', '?']).collect();
    let digits = parts.concat();
    let hex = |range: std::ops::Range<usize>| u32::from_str_radix(&digits[range], 16).expect("hexadecimal digits");
    match parts.iter().map(|part| part.len()).collect::<Vec<_>>()[..] {
        [4, 4] if code.contains('-') => Ok(game_genie(&digits)),
        [8] | [6, 2] | [2, 4, 2] => Ok(Cheat { address: hex(0..6), value: hex(6..8) as u8, compare: None }),
        [6, 2, 2] => Ok(Cheat { address: hex(0..6), value: hex(8..10) as u8, compare: Some(hex(6..8) as u8) }),
        _ => Err(CodeError::Shape(typed.into())),
    }
}

fn game_genie(digits: &str) -> Cheat {
    let plain = digits.chars().fold(0, |plain, digit| plain << 4 | GENIE_DIGITS.find(digit).expect("a digit") as u32);
    let bits = GENIE_BITS.iter().enumerate();
    let address = bits.map(|(place, letter)| (plain >> (23 - place) & 1) << (b'x' - letter)).sum();
    Cheat { address, value: (plain >> 24) as u8, compare: None }
}
