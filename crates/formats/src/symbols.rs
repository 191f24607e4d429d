//! Symbol files: ld65's label and debug files, and those of WLA-DX and asar.

pub mod ld65;

use std::ops::Range;

/// Symbols in a file.
pub const MAX_SYMBOLS: usize = 1_000_000;
/// Bytes in a name, or in the path of a source file.
pub const MAX_NAME: usize = 1024;

/// The labels of a program.
#[derive(Clone, Debug, Default)]
pub struct Symbols {
    /// The text that the ranges lie in.
    names: String,
    /// Sorted, with `None` for a name that has more than one value.
    by_name: Vec<(Range<usize>, Option<u32>)>,
    /// Sorted.
    by_address: Vec<(u32, Range<usize>)>,
}

/// Why a symbol file cannot be read.
#[derive(Clone, Copy, Debug, Eq, PartialEq, thiserror::Error)]
#[non_exhaustive]
pub enum SymbolsError {
    /// It holds no symbol in any known form.
    #[error("it has no symbols in the form of ld65 (-Ln or --dbgfile), WLA-DX or asar")]
    Empty,
    /// It is past a limit.
    #[error("it has more than {MAX_SYMBOLS} symbols, or a name of more than {MAX_NAME} bytes")]
    TooLarge,
}

/// A name has more than one value, as labels in two scopes do.
#[derive(Clone, Debug, Eq, PartialEq, thiserror::Error)]
#[error("the symbol {0:?} has more than one value")]
pub struct Ambiguous(pub String);

/// How far past a label an address is still named by it.
const REACH: u32 = 0x400;

fn hex(text: &str) -> Option<u32> {
    u32::from_str_radix(text, 16).ok().filter(|&address| address < 1 << 24)
}

/// A name, its value, and whether that is an address in the program and not a constant.
fn entry<'a>(line: &'a str, section: &str) -> Option<(&'a str, u32, bool)> {
    let mut words = line.split_whitespace();
    match (words.next()?, words.next()?, words.next(), words.next()) {
        ("al", address, Some(name), None) => {
            Some((name.trim_start_matches('.'), hex(address.trim_start_matches("C:"))?, true))
        }
        ("sym", fields, None, _) => {
            let field = |key| fields.split(',').find_map(|field| field.strip_prefix(key));
            Some((field("name=")?.trim_matches('"'), hex(field("val=0x")?)?, field("type=") == Some("lab")))
        }
        (address, name, None, _) if matches!(section, "" | "[labels]" | "[definitions]") => {
            let address = match address.split_once(':') {
                Some((bank, offset)) => hex(bank)?.checked_mul(1 << 16)? | hex(offset)?,
                None => hex(address).filter(|_| address.len() >= 6)?,
            };
            Some((name, address & 0xFF_FFFF, section != "[definitions]"))
        }
        _ => None,
    }
}

impl Symbols {
    /// Reads a file of any of the forms. Of two labels at one address, the first names it.
    pub fn parse(bytes: &[u8]) -> Result<Self, SymbolsError> {
        let (text, mut section) = (crate::text(bytes), "");
        let Self { mut names, mut by_name, mut by_address } = Self::default();
        for line in text.lines().filter_map(|line| line.split(';').next()).map(str::trim) {
            if line.starts_with('[') {
                section = line;
            } else if let Some((name, address, is_label)) = entry(line, section) {
                if by_name.len() == MAX_SYMBOLS || name.len() > MAX_NAME {
                    return Err(SymbolsError::TooLarge);
                }
                let place = names.len()..names.len() + name.len();
                names += name;
                by_name.push((place.clone(), Some(address)));
                // Local and linker-made labels say less than the routine that they are in.
                if is_label && !name.starts_with(['@', ':']) && !name.starts_with("__") {
                    by_address.push((address, place));
                }
            }
        }
        let name = |place: &Range<usize>| &names.as_bytes()[place.clone()];
        by_name.sort_unstable_by_key(|(place, _)| name(place));
        by_name.dedup_by(|later, kept| {
            let is_same = name(&later.0) == name(&kept.0);
            kept.1.take_if(|value| is_same && later.1 != Some(*value));
            is_same
        });
        by_address.sort_by_key(|label| label.0);
        by_address.dedup_by_key(|label| label.0);
        if by_name.is_empty() { Err(SymbolsError::Empty) } else { Ok(Self { names, by_name, by_address }) }
    }

    /// The value of a symbol.
    pub fn address(&self, name: &str) -> Result<Option<u32>, Ambiguous> {
        let index = self.by_name.binary_search_by_key(&name, |(place, _)| &self.names[place.clone()]).ok();
        index.map(|index| self.by_name[index].1.ok_or_else(|| Ambiguous(name.into()))).transpose()
    }

    /// The labels that name addresses, in their order.
    pub fn labels(&self) -> impl Iterator<Item = (u32, &str)> {
        self.by_address.iter().map(|(address, place)| (*address, &self.names[place.clone()]))
    }

    /// `name` or `name+offset` for the nearest label at or before an address, or one of its usual mirrors.
    pub fn name(&self, address: u32) -> Option<String> {
        let low_ram = (address & 0x40_E000 == 0 || address & 0xFF_E000 == 0x7E_0000).then_some(address & 0x1FFF);
        let mirrors = [Some(address), Some(address ^ 0x80_0000), low_ram, low_ram.map(|offset| 0x7E_0000 | offset)];
        let nearest = |address: u32| {
            let (start, place) =
                self.by_address[..self.by_address.partition_point(|label| label.0 <= address)].last()?;
            Some((address - start, &self.names[place.clone()]))
        };
        let (offset, name) =
            mirrors.into_iter().flatten().filter_map(nearest).min().filter(|(offset, _)| *offset < REACH)?;
        Some(if offset == 0 { name.into() } else { format!("{name}+{offset}") })
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn every_assemblers_file_gives_the_same_labels() {
        let files = [
            "al 808000 .reset\nal 000010 .score\nal 808002 .@loop\n",
            "version\tmajor=2,minor=0\nsym\tid=0,name=\"reset\",addrsize=far,val=0x808000,seg=0,type=lab\nsym\tid=1,name=\"score\",val=0x10,type=lab\n",
            "\u{FEFF}; wla\r\n[labels]\r\n80:8000 reset\r\n00:0010 score ; two bytes\r\n\r\n[addr-to-line mapping]\r\n80:8001 0000:0002\r\n",
            ";no$sns symbolic information file\n00808000 reset\n00000010 score\n",
        ];
        for file in files {
            let symbols = Symbols::parse(file.as_bytes()).unwrap();
            assert_eq!((symbols.address("reset"), symbols.address("nothing")), (Ok(Some(0x80_8000)), Ok(None)));
            let names = [0x00_8003, 0x7E_0010, 0x01_8000].map(|address| symbols.name(address));
            assert_eq!(names, [Some("reset+3".into()), Some("score".into()), None], "{file}");
        }
        assert!(Symbols::parse(b"al 8000 .done\nal 8001 .done\nal 8000 .done").unwrap().address("done").is_err());
        assert_eq!(Symbols::parse(b"<html>a b</html>").unwrap_err(), SymbolsError::Empty);
    }

    #[test]
    fn too_many_symbols_or_too_long_a_name_is_refused() {
        for file in ["al 0 a\n".repeat(MAX_SYMBOLS + 1), format!("al 0 {}", "a".repeat(MAX_NAME + 1))] {
            assert_eq!(Symbols::parse(file.as_bytes()).unwrap_err(), SymbolsError::TooLarge);
        }
    }
}
