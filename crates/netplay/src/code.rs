//! The secret that a host gives to its guests.

use std::str::FromStr;
use std::{fmt, io};

/// Crockford's base 32, which leaves out the letters that are taken for digits.
const ALPHABET: &[u8; 32] = b"0123456789ABCDEFGHJKMNPQRSTVWXYZ";
/// 80 bits, since whoever sees a packet can try codes against it at leisure.
const LENGTH: usize = 16;

/// Sixteen letters and digits, from which every key is derived. It is never sent.
#[derive(Clone, PartialEq, Eq)]
pub struct Code([u8; LENGTH]);

/// The text is not a code.
#[derive(Clone, Copy, Debug, PartialEq, Eq, thiserror::Error)]
#[error("a code is 16 letters and digits, such as 7K2M-Q9XD-40TB-HZ6E")]
pub struct BadCode;

pub(crate) fn random<const N: usize>() -> io::Result<[u8; N]> {
    let mut bytes = [0; N];
    getrandom::fill(&mut bytes).map_err(|error| io::Error::other(format!("there are no random numbers: {error}")))?;
    Ok(bytes)
}

impl Code {
    /// A new code, from the system's random numbers.
    pub fn random() -> io::Result<Self> {
        Ok(Self(random()?.map(|byte| ALPHABET[usize::from(byte % 32)])))
    }

    pub(crate) fn bytes(&self) -> &[u8] {
        &self.0
    }
}

impl FromStr for Code {
    type Err = BadCode;

    /// Takes any letter case, skips spaces and dashes, and reads O as 0, and I and L as 1.
    fn from_str(text: &str) -> Result<Self, BadCode> {
        let symbols = text.chars().filter(|&symbol| symbol != '-' && !symbol.is_whitespace());
        let read = |symbol: char| match symbol.to_ascii_uppercase() {
            'O' => Ok(b'0'),
            'I' | 'L' => Ok(b'1'),
            symbol => u8::try_from(symbol).ok().filter(|byte| ALPHABET.contains(byte)).ok_or(BadCode),
        };
        let bytes: Vec<u8> = symbols.take(LENGTH + 1).map(read).collect::<Result<_, _>>()?;
        bytes.try_into().map(Self).map_err(|_| BadCode)
    }
}

impl fmt::Display for Code {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter.write_str(&self.0.chunks(4).map(String::from_utf8_lossy).collect::<Vec<_>>().join("-"))
    }
}

impl fmt::Debug for Code {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter.write_str("Code")
    }
}
