//! Numbers, lists and names as every report spells them.

use std::fmt::Display;
use std::path::{Component, Path};

use crate::outcome::{Count, Verdict};

/// The most items that a list in a sentence shows.
const MOST_LISTED: usize = 8;

/// Longer numbers are rounded, as no one could read them.
const MOST_DIGITS: usize = 21;

/// The verdict in reports, such as `pass`.
pub fn verdict_name(verdict: Verdict) -> &'static str {
    match verdict {
        Verdict::Pass => "pass",
        Verdict::Inconclusive => "inconclusive",
        Verdict::Fail => "fail",
        Verdict::Error => "error",
    }
}

/// A whole number with commas between its thousands.
pub fn grouped(number: impl Display) -> String {
    let digits = number.to_string();
    let mut text = String::new();
    for (index, digit) in digits.char_indices() {
        if index > 0 && (digits.len() - index).is_multiple_of(3) {
            text.push(',');
        }
        text.push(digit);
    }
    text
}

/// A number of runs in figures or words, as it stands before a noun.
pub(super) fn amount(count: &Count) -> String {
    let Count::Finite(count) = count else { return "infinitely many".to_owned() };
    let digits = count.to_string();
    if digits.len() <= MOST_DIGITS {
        return grouped(digits);
    }
    let leading: u32 = digits[..4].parse().expect("a count displays as digits");
    let rounded = ((leading + 5) / 10).to_string();
    let exponent = digits.len() - 4 + rounded.len();
    format!("about {}.{} x 10^{exponent}", &rounded[..1], &rounded[1..3])
}

/// `one` or `many`, whichever agrees with `count`.
pub(super) fn agreeing<'a>(count: &Count, one: &'a str, many: &'a str) -> &'a str {
    if *count == Count::from(1) { one } else { many }
}

/// A number with a noun whose plural ends in `s`.
pub fn counted(count: &Count, noun: &str) -> String {
    format!("{} {noun}{}", amount(count), agreeing(count, "", "s"))
}

/// The same, for the length of a list.
pub(crate) fn number_of(length: usize, noun: &str) -> String {
    counted(&(length as u64).into(), noun)
}

/// "A, B and C", cut with "and N more" if it is long.
pub fn list(items: impl IntoIterator<Item = String>, conjunction: &str) -> String {
    let mut items: Vec<_> = items.into_iter().collect();
    if items.len() > MOST_LISTED {
        let more = items.drain(MOST_LISTED - 1..).count();
        items.push(format!("{} more", grouped(more)));
    }
    match items.split_last() {
        None => String::new(),
        Some((only, [])) => only.clone(),
        Some((last, others)) => format!("{} {conjunction} {last}", others.join(", ")),
    }
}

/// The same, with each name in backticks.
pub(crate) fn quoted_list(names: impl IntoIterator<Item = impl Display>, conjunction: &str) -> String {
    list(names.into_iter().map(|name| format!("`{name}`")), conjunction)
}

/// A path as a patch or a URI has it: with `/` between its parts, and with no root and no `.`, which git refuses.
pub(super) fn slashed(path: &str) -> String {
    let parts = Path::new(path).components().filter(|it| !matches!(it, Component::RootDir | Component::CurDir));
    Vec::from_iter(parts.map(|it| it.as_os_str().to_string_lossy())).join("/")
}

/// Whether a terminal would obey this character, or reorder the line for it, instead of showing it, or XML has no
/// way to write it.
pub(super) fn is_unprintable(character: char) -> bool {
    character.is_control()
        || matches!(character, '\u{fffe}' | '\u{ffff}')
        || matches!(character, '\u{61c}' | '\u{200e}' | '\u{200f}' | '\u{2028}'..='\u{202e}' | '\u{2066}'..='\u{2069}')
}

/// `text` as one line that a terminal can only show.
pub(super) fn printable(text: &str) -> String {
    let shown = |character| match character {
        '\t' | '\n' | '\r' => ' ',
        _ if is_unprintable(character) => char::REPLACEMENT_CHARACTER,
        _ => character,
    };
    text.chars().map(shown).collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    fn count(digits: &str) -> Count {
        Count::Finite(digits.parse().unwrap())
    }

    #[test]
    fn counts_are_exact_while_they_can_be_read() {
        assert_eq!(counted(&count("1"), "run"), "1 run");
        assert_eq!(counted(&count("999"), "run"), "999 runs");
        assert_eq!(counted(&count("11933397408"), "run"), "11,933,397,408 runs");
        assert_eq!(counted(&Count::Infinite, "run"), "infinitely many runs");
    }

    #[test]
    fn huge_counts_are_rounded() {
        assert_eq!(amount(&count(&format!("1236{}", "0".repeat(27)))), "about 1.24 x 10^30");
        assert_eq!(amount(&count(&"9".repeat(30))), "about 1.00 x 10^30");
    }

    #[test]
    fn long_lists_are_cut() {
        assert_eq!(quoted_list(["A"], "or"), "`A`");
        assert_eq!(quoted_list(["A", "B", "C"], "or"), "`A`, `B` or `C`");
        assert_eq!(list((1..=20).map(|n| n.to_string()), "and"), "1, 2, 3, 4, 5, 6, 7 and 13 more");
    }

    #[test]
    fn a_path_loses_its_root_and_its_dots() {
        assert_eq!(["./shop/./a.mas", "/shop//a.mas"].map(slashed), ["shop/a.mas"; 2]);
        assert_eq!(slashed("../a.mas"), "../a.mas");
    }

    #[test]
    fn escapes_are_disarmed() {
        assert_eq!(printable("a\u{1b}[2J\tb\u{9b}\u{202e}é"), "a\u{fffd}[2J b\u{fffd}\u{fffd}é");
    }
}
