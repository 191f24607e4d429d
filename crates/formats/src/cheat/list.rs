use std::collections::{BTreeMap, HashMap};
use std::fmt::Write;

use crate::limits;

/// One cheat of a list. Its code is kept as text, so that one bad code does not spoil the list.
#[derive(Clone, Debug, Default, Eq, PartialEq)]
pub struct Entry {
    /// What it does.
    pub name: String,
    /// Input for [`parse_codes`](super::parse_codes).
    pub code: String,
    /// Whether it is switched on.
    pub enabled: bool,
}

/// Why a `.cht` file was refused.
#[derive(Debug, Eq, PartialEq, thiserror::Error)]
pub enum ListError {
    /// A line, counted from 1, has no `=`.
    #[error("line {0} is not of the form key = value, so this is not a RetroArch cheat file")]
    Line(usize),
    /// There are no `cheats` or `cheatN_` keys.
    #[error("it is not a RetroArch cheat file")]
    NotAList,
    /// The file is past [`limits::TEXT`].
    #[error("it is larger than the limit of {} MiB", limits::TEXT >> 20)]
    TooLarge,
}

/// Reads a RetroArch `.cht` file.
pub fn read_cht(bytes: &[u8]) -> Result<Vec<Entry>, ListError> {
    if bytes.len() > limits::TEXT {
        return Err(ListError::TooLarge);
    }
    let text = crate::text(bytes);
    let mut cheats: BTreeMap<(u32, u32), HashMap<String, &str>> = BTreeMap::new();
    // How often each number has been used again, as it is in two lists that were joined.
    let mut repeats: HashMap<u32, u32> = HashMap::new();
    let mut has_count = false;
    let lines = text.lines().flat_map(|line| line.split('\r'));
    for (index, line) in lines.map(str::trim).enumerate() {
        if line.is_empty() || line.starts_with('#') {
            continue;
        }
        let (key, value) = line.split_once('=').ok_or(ListError::Line(index + 1))?;
        let (key, value) = (key.trim().to_lowercase(), unquoted(value.trim()));
        has_count |= key == "cheats";
        if let Some((number, field)) = key.strip_prefix("cheat").and_then(|rest| rest.split_once('_'))
            && let Ok(number) = number.parse()
        {
            let repeat = repeats.entry(number).or_default();
            let known = cheats.get(&(*repeat, number)).and_then(|fields| fields.get(field));
            *repeat += u32::from(known.is_some_and(|&known| known != value));
            cheats.entry((*repeat, number)).or_default().insert(field.into(), value);
        }
    }
    if cheats.is_empty() && !has_count {
        return Err(ListError::NotAList);
    }
    let entry = |fields: HashMap<String, &str>| Entry {
        name: fields.get("desc").copied().unwrap_or_default().into(),
        code: memory_code(&fields).unwrap_or_else(|| fields.get("code").copied().unwrap_or_default().into()),
        enabled: fields.get("enable").is_some_and(|&on| on.eq_ignore_ascii_case("true") || on == "1"),
    };
    Ok(cheats.into_values().map(entry).collect())
}

/// A value without its quotes, or without the comment that follows it.
fn unquoted(value: &str) -> &str {
    match value.strip_prefix('"') {
        Some(rest) => rest.rsplit_once('"').map_or(rest, |(inner, _)| inner),
        None => value.split_once(" #").or(value.split_once("\t#")).map_or(value, |(value, _)| value.trim_end()),
    }
}

/// RetroArch's own cheats (handler 1) give an offset into work RAM. Those that set whole bytes become raw codes.
fn memory_code(fields: &HashMap<String, &str>) -> Option<String> {
    let number = |key: &str| fields.get(key)?.parse::<u32>().ok();
    if number("handler")? != 1 || number("cheat_type").unwrap_or(1) != 1 {
        return None;
    }
    let size = match number("memory_search_size").unwrap_or(3) {
        size @ 3..=5 => 1 << (size - 3),
        _ => return None,
    };
    let (offset, value) = (number("address").filter(|&offset| offset <= 0x2_0000 - size)?, number("value")?);
    let codes: Vec<_> =
        (0..size).map(|i| format!("{:06X}:{:02X}", 0x7E_0000 + offset + i, value >> (8 * i) & 0xFF)).collect();
    Some(codes.join("+"))
}

/// Writes a RetroArch `.cht` file.
pub fn write_cht(entries: &[Entry]) -> String {
    let mut out = format!("cheats = {}\n", entries.len());
    for (index, Entry { name, code, enabled }) in entries.iter().enumerate() {
        // The format has no escapes.
        let name = name.replace('"', "'").replace(['\r', '\n'], " ");
        let code = code.replace(['"', '\r'], "").replace('\n', "+");
        let _ = write!(
            out,
            "\ncheat{index}_desc = \"{name}\"\ncheat{index}_code = \"{code}\"\ncheat{index}_enable = {enabled}\n"
        );
    }
    out
}
