//! Counts the steps that Lua's own pattern matcher will take, by the rules of its manual.
//!
//! A pattern can backtrack for years within one call, where no hook runs. A malformed one is taken leniently here, as
//! Lua then raises its error no later than the count ends.

use crate::budget::STEPS;

/// Lua refuses patterns that nest deeper.
const DEEPEST: usize = 200;

/// `search` is `plain`, `first`, `each` or `replace`. The count stops once it is past any budget.
pub fn steps(search: &[u8], text: &[u8], pattern: &[u8], start: i64) -> u64 {
    let back = text.len().saturating_sub(start.unsigned_abs() as usize);
    let mut at = if start < 0 { back } else { (start as usize).saturating_sub(1) };
    if search == b"plain" {
        return text.len().saturating_sub(at) as u64 * (64 + pattern.len() as u64) / 4096;
    }
    let anchored = search != b"each" && pattern.starts_with(b"^");
    let (pattern, mut last_end) = (&pattern[usize::from(anchored)..], None);
    let mut matcher = Matcher { text, steps: 0, captures: Vec::new() };
    while at <= text.len() && matcher.steps <= STEPS {
        matcher.captures.clear();
        let end = matcher.run(at, pattern, 0).filter(|&end| Some(end) != last_end);
        if anchored || end.is_some() && search == b"first" {
            break;
        }
        (at, last_end) = (end.unwrap_or(at + 1), end.or(last_end));
    }
    matcher.steps
}

struct Matcher<'a> {
    text: &'a [u8],
    steps: u64,
    /// The start of each, and its end once it has closed.
    captures: Vec<(usize, Option<usize>)>,
}

fn in_class(byte: u8, class: u8) -> bool {
    let is_member = match class.to_ascii_lowercase() {
        b'a' => byte.is_ascii_alphabetic(),
        b'c' => byte.is_ascii_control(),
        b'd' => byte.is_ascii_digit(),
        b'g' => byte.is_ascii_graphic(),
        b'l' => byte.is_ascii_lowercase(),
        b'p' => byte.is_ascii_punctuation(),
        b's' => matches!(byte, b' ' | 9..=13),
        b'u' => byte.is_ascii_uppercase(),
        b'w' => byte.is_ascii_alphanumeric(),
        b'x' => byte.is_ascii_hexdigit(),
        b'z' => byte == 0,
        _ => return byte == class,
    };
    is_member != class.is_ascii_uppercase()
}

fn in_set(byte: u8, mut set: &[u8]) -> bool {
    loop {
        let (found, rest) = match set {
            [] => return false,
            [b'%', class, rest @ ..] => (in_class(byte, *class), rest),
            [low, b'-', high, rest @ ..] => ((*low..=*high).contains(&byte), rest),
            [member, rest @ ..] => (byte == *member, rest),
        };
        if found {
            return true;
        }
        set = rest;
    }
}

/// Whether a byte fits one item of a pattern.
fn fits(byte: u8, item: &[u8]) -> bool {
    match item {
        [b'.'] => true,
        [b'%', class] => in_class(byte, *class),
        [b'[', b'^', set @ .., _] => !in_set(byte, set),
        [b'[', set @ .., _] => in_set(byte, set),
        _ => item == [byte],
    }
}

/// Splits off a pattern's first item that matches one byte.
fn first_item(pattern: &[u8]) -> (&[u8], &[u8]) {
    let width = |at: usize| 1 + usize::from(pattern.get(at) == Some(&b'%'));
    let mut end = width(0);
    if pattern.starts_with(b"[") {
        end += usize::from(pattern.get(1) == Some(&b'^'));
        end += width(end);
        while pattern.get(end).is_some_and(|&byte| byte != b']') {
            end += width(end);
        }
        end += 1;
    }
    pattern.split_at(end.min(pattern.len()))
}

impl Matcher<'_> {
    fn fits_at(&mut self, at: usize, item: &[u8]) -> bool {
        self.steps += 1 + item.len() as u64 / 4;
        self.steps <= STEPS && self.text.get(at).is_some_and(|&byte| fits(byte, item))
    }

    /// Where a match of `pattern` from `at` ends. Giving up counts as a match, so that nothing else is tried.
    fn run(&mut self, mut at: usize, mut pattern: &[u8], depth: usize) -> Option<usize> {
        let text = self.text;
        loop {
            self.steps += 1;
            if self.steps > STEPS || depth > DEEPEST {
                return Some(at);
            }
            (at, pattern) = match pattern {
                [] => return Some(at),
                [b'$'] => return (at == text.len()).then_some(at),
                [b'(', b')', rest @ ..] | [b'(', rest @ ..] => {
                    // A position is no text, and never matches again.
                    self.captures.push((at, pattern.starts_with(b"()").then_some(usize::MAX)));
                    return self.run(at, rest, depth + 1).or_else(|| self.captures.pop().and(None));
                }
                [b')', rest @ ..] => {
                    let open = self.captures.iter().rposition(|(_, end)| end.is_none())?;
                    self.captures[open].1 = Some(at);
                    return self.run(at, rest, depth + 1).or_else(|| self.captures[open].1.take().and(None));
                }
                [b'%', b'b', open, close, rest @ ..] => (self.balanced(at, *open, *close)?, rest),
                [b'%', b'f', rest @ ..] => {
                    let (set, rest) = first_item(rest);
                    self.steps += set.len() as u64;
                    let inside = |at: usize| fits(text.get(at).copied().unwrap_or(0), set);
                    (inside(at) && !inside(at.wrapping_sub(1))).then_some((at, rest))?
                }
                [b'%', number @ b'1'..=b'9', rest @ ..] => {
                    let &(start, end) = self.captures.get(usize::from(number - b'1'))?;
                    let captured = text.get(start..end?)?;
                    self.steps += captured.len() as u64 / 64;
                    text[at..].starts_with(captured).then_some((at + captured.len(), rest))?
                }
                _ => match first_item(pattern) {
                    (item, [b'*' | b'-' | b'?', rest @ ..]) if !self.fits_at(at, item) => (at, rest),
                    (item, _) if !self.fits_at(at, item) => return None,
                    (_, [b'?', rest @ ..]) => match self.run(at + 1, rest, depth + 1) {
                        None => (at, rest),
                        found => return found,
                    },
                    (item, [repeat @ (b'*' | b'+'), rest @ ..]) => {
                        let most = (at..).find(|&end| !self.fits_at(end, item))?;
                        let least = at + usize::from(*repeat == b'+');
                        return (least..=most).rev().find_map(|end| self.run(end, rest, depth + 1));
                    }
                    (item, [b'-', rest @ ..]) => loop {
                        match self.run(at, rest, depth + 1) {
                            None if self.fits_at(at, item) => at += 1,
                            found => return found,
                        }
                    },
                    (_, rest) => (at + 1, rest),
                },
            };
        }
    }

    fn balanced(&mut self, at: usize, open: u8, close: u8) -> Option<usize> {
        let mut depth = 1;
        let inner = self.text[at..].strip_prefix(&[open])?.iter().position(|&byte| {
            self.steps += 1;
            depth += if byte == close { -1 } else { i64::from(byte == open) };
            depth == 0
        });
        Some(at + inner? + 2)
    }
}

#[cfg(test)]
mod tests {
    use supercycle_plain::Rng;

    use super::*;

    /// If the count took another path than Lua, it would bound nothing.
    #[test]
    fn a_match_ends_where_luas_does() {
        let (lua, rng) = (mlua::Lua::new(), &mut Rng(1));
        let find: mlua::Function = lua.load("string.find").eval().unwrap();
        let pieces = "a b 1 . %a %D %s %p %w %x %u %l %c %g %z %% [ab] [^a] [a-c%d] []] [a-] [%]b] * + - ? ( ) () %1 %bab %f[a] $";
        let pieces: Vec<_> = pieces.split(' ').collect();
        let mut matched = 0;
        for _ in 0..30_000 {
            let pattern: String = (0..rng.below(7)).map(|_| pieces[rng.below(pieces.len() as u32) as usize]).collect();
            let text: String = (0..rng.below(9)).map(|_| char::from(b"aaabb1 ]-A\0"[rng.below(11) as usize])).collect();
            let ours = Matcher { text: text.as_bytes(), steps: 0, captures: Vec::new() }.run(0, pattern.as_bytes(), 0);
            if let Ok((_, theirs)) = find.call::<(Option<usize>, Option<usize>)>((&*text, format!("^{pattern}"))) {
                assert_eq!(ours, theirs, "{pattern:?} on {text:?}");
                matched += usize::from(ours.is_some());
            }
        }
        assert!(matched > 3000);
    }
}
