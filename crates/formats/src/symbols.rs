//! Symbol files: ld65's label and debug files, and those of WLA-DX and asar.

pub mod ld65;

use std::collections::{BTreeMap, HashMap};

/// The labels of a program.
#[derive(Clone, Debug, Default)]
pub struct Symbols {
    /// `None` for a name that has more than one value.
    by_name: HashMap<String, Option<u32>>,
    by_address: BTreeMap<u32, String>,
}

/// A file holds no symbol in any known form.
#[derive(Clone, Copy, Debug, Eq, PartialEq, thiserror::Error)]
#[error("it has no symbols in the form of ld65 (-Ln or --dbgfile), WLA-DX or asar")]
pub struct NoSymbols;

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
    match line.split_whitespace().take(4).collect::<Vec<_>>()[..] {
        ["al", address, name] => Some((name.trim_start_matches('.'), hex(address.trim_start_matches("C:"))?, true)),
        ["sym", fields] => {
            let field = |key| fields.split(',').find_map(|field| field.strip_prefix(key));
            Some((field("name=")?.trim_matches('"'), hex(field("val=0x")?)?, field("type=") == Some("lab")))
        }
        [address, name] if matches!(section, "" | "[labels]" | "[definitions]") => {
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
    pub fn parse(bytes: &[u8]) -> Result<Self, NoSymbols> {
        let (text, mut symbols, mut section) = (crate::text(bytes), Self::default(), "");
        for line in text.lines().filter_map(|line| line.split(';').next()).map(str::trim) {
            if line.starts_with('[') {
                section = line;
            } else if let Some((name, address, is_label)) = entry(line, section) {
                symbols.by_name.entry(name.into()).or_insert(Some(address)).take_if(|known| *known != address);
                // Local and linker-made labels say less than the routine that they are in.
                if is_label && !name.starts_with(['@', ':']) && !name.starts_with("__") {
                    symbols.by_address.entry(address).or_insert_with(|| name.into());
                }
            }
        }
        if symbols.by_name.is_empty() { Err(NoSymbols) } else { Ok(symbols) }
    }

    /// The value of a symbol.
    pub fn address(&self, name: &str) -> Result<Option<u32>, Ambiguous> {
        self.by_name.get(name).map(|value| value.ok_or_else(|| Ambiguous(name.into()))).transpose()
    }

    /// The labels that name addresses, in their order.
    pub fn labels(&self) -> impl Iterator<Item = (u32, &str)> {
        self.by_address.iter().map(|(&address, name)| (address, name.as_str()))
    }

    /// `name` or `name+offset` for the nearest label at or before an address, or one of its usual mirrors.
    pub fn name(&self, address: u32) -> Option<String> {
        let low_ram = (address & 0x40_E000 == 0 || address & 0xFF_E000 == 0x7E_0000).then_some(address & 0x1FFF);
        let mirrors = [Some(address), Some(address ^ 0x80_0000), low_ram, low_ram.map(|offset| 0x7E_0000 | offset)];
        let nearest =
            |address: u32| self.by_address.range(..=address).next_back().map(|(start, name)| (address - start, name));
        let (offset, name) =
            mirrors.into_iter().flatten().filter_map(nearest).min().filter(|(offset, _)| *offset < REACH)?;
        Some(if offset == 0 { name.clone() } else { format!("{name}+{offset}") })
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
        assert_eq!(Symbols::parse(b"<html>a b</html>").unwrap_err(), NoSymbols);
    }
}
