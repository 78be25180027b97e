//! Names, which are equal if they agree once letter case, spaces, `_` and `-` are ignored.

use std::sync::Arc;

use ahash::AHashMap;
use caseless::Caseless;
use unicode_normalization::UnicodeNormalization;

/// An interned name. Names are ordered by when they were first seen.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Name(u32);

/// Every name of a design, each with the spelling seen first. Index it with a [`Name`] for that spelling.
///
/// A clone costs nothing until a name is added to it.
#[derive(Clone, Debug, Default)]
pub struct Names {
    by_key: Arc<AHashMap<String, Name>>,
    spellings: Arc<Vec<String>>,
    outlines: Arc<Vec<Outline>>,
}

/// Enough of a name to tell at a glance that most others are far from it.
#[derive(Clone, Copy, Debug)]
struct Outline {
    length: usize,
    /// A bit for each character, with many characters to a bit.
    characters: u64,
    /// A hash of its digits in order, or 0 if it has none.
    digits: u64,
}

impl Names {
    /// The name that `spelling` stands for, made if it is new.
    pub fn intern(&mut self, spelling: &str) -> Name {
        let key = key(spelling);
        self.by_key.get(&key).copied().unwrap_or_else(|| self.add(spelling, key))
    }

    /// The same for a language in which every letter counts. A name that is spelt otherwise stays another name.
    pub(crate) fn intern_exactly(&mut self, spelling: &str) -> Name {
        self.get(spelling)
            .filter(|&known| self[known] == *spelling)
            .unwrap_or_else(|| self.add(spelling, key(spelling)))
    }

    fn add(&mut self, spelling: &str, key: String) -> Name {
        let name = Name(self.spellings.len() as u32);
        let characters = key.chars().fold(0, |bits, c| bits | 1 << (c as u32 % 61));
        let add_digit = |hash: u64, digit: char| hash.wrapping_mul(1_000_003).wrapping_add(digit.into());
        let digits = key.chars().filter(|c| c.is_numeric()).fold(0, add_digit);
        Arc::make_mut(&mut self.outlines).push(Outline { length: key.chars().count(), characters, digits });
        Arc::make_mut(&mut self.spellings).push(spelling.to_owned());
        Arc::make_mut(&mut self.by_key).entry(key).or_insert(name);
        name
    }

    /// The name that `spelling` stands for, if it has been seen.
    pub fn get(&self, spelling: &str) -> Option<Name> {
        self.by_key.get(&key(spelling)).copied()
    }

    /// The spelling of every name.
    pub(crate) fn spellings(&self) -> impl Iterator<Item = &str> {
        self.spellings.iter().map(String::as_str)
    }

    /// Whether `spelling` is this name, if any letter may stand where the name's file had one that cannot be read.
    pub fn may_read(&self, name: Name, spelling: &str) -> bool {
        let (known, given) = (self.key(name), key(spelling));
        known.chars().count() == given.chars().count()
            && known
                .chars()
                .zip(given.chars())
                .all(|(known, given)| known == given || known == char::REPLACEMENT_CHARACTER)
    }

    /// The spelling less what names ignore. It puts names in an order that no spelling changes.
    pub fn key(&self, name: Name) -> String {
        key(&self[name])
    }

    /// Whether both have digits, and not the same ones.
    pub fn are_numbered_apart(&self, one: Name, other: Name) -> bool {
        let (a, b) = (self.outlines[one.0 as usize].digits, self.outlines[other.0 as usize].digits);
        a != b && a != 0 && b != 0
    }

    /// A quick test that every name passes which [`Self::nearest`] could give.
    pub fn may_be_near(&self, one: Name, other: Name) -> bool {
        let (a, b) = (self.outlines[one.0 as usize], self.outlines[other.0 as usize]);
        let lacking = (a.characters & !b.characters).count_ones().max((b.characters & !a.characters).count_ones());
        one != other && a.length.abs_diff(b.length).max(lacking as usize) <= most_edits(a.length, b.length)
    }

    /// The candidate that `name` is most likely a misspelling of.
    pub fn nearest(&self, name: Name, candidates: impl IntoIterator<Item = Name>) -> Option<Name> {
        let near = candidates.into_iter().filter(|&other| self.may_be_near(name, other));
        nearest(&self[name], near.map(|other| (other, &self[other])))
    }

    /// The advice that names that candidate.
    pub(crate) fn suggest(&self, name: Name, candidates: impl IntoIterator<Item = Name>) -> Option<String> {
        self.nearest(name, candidates).map(|near| did_you_mean(&self[near]))
    }
}

impl std::ops::Index<Name> for Names {
    type Output = str;

    fn index(&self, name: Name) -> &str {
        &self.spellings[name.0 as usize]
    }
}

/// Whether a word of it is mostly letters that could not be read, so that any other word of its length reads the same.
pub(crate) fn is_illegible(spelling: &str) -> bool {
    spelling.split(|it: char| it.is_ascii() && !it.is_ascii_alphabetic()).any(|word| {
        let lost = word.matches(char::REPLACEMENT_CHARACTER).count();
        lost > 1 && 2 * lost > word.chars().count()
    })
}

/// A text with `Bidder[]` for `Bidder[2]`, so that what is said of like instances is the same.
pub(crate) fn without_numbers(text: &str) -> String {
    Vec::from_iter(text.split('[').map(|part| part.trim_start_matches(|it: char| it.is_ascii_digit()))).join("[")
}

/// The candidate whose text `word` is most likely a misspelling of: at most one edit in three characters, and three in all.
/// The first of equally near candidates wins.
pub fn nearest<'a, T>(word: &str, candidates: impl IntoIterator<Item = (T, &'a str)>) -> Option<T> {
    let word = key(word);
    let length = word.chars().count();
    let close = candidates.into_iter().filter_map(|(candidate, text)| {
        let text = key(text);
        let other_length = text.chars().count();
        let most_edits = most_edits(length, other_length);
        let edits = (length.abs_diff(other_length) <= most_edits).then(|| strsim::osa_distance(&word, &text))?;
        (edits <= most_edits).then_some((edits, candidate))
    });
    close.min_by_key(|(edits, _)| *edits).map(|(_, candidate)| candidate)
}

/// The advice that names the one of `known` that `word` is most likely a misspelling of.
pub(crate) fn suggest<'a>(word: &str, known: impl IntoIterator<Item = &'a str>) -> Option<String> {
    nearest(word, known.into_iter().filter(|&other| other != word).map(|other| (other, other))).map(did_you_mean)
}

pub(crate) fn did_you_mean(word: &str) -> String {
    format!("did you mean `{word}`?")
}

fn most_edits(length: usize, other_length: usize) -> usize {
    (length.max(other_length) / 3).min(3)
}

fn counts_in_a_name(character: char) -> bool {
    !character.is_whitespace() && character != '_' && character != '-'
}

/// Whether there is more to it than what names ignore.
pub(crate) fn is_name(text: &str) -> bool {
    text.contains(counts_in_a_name)
}

/// The spelling less what names ignore.
pub(crate) fn key(spelling: &str) -> String {
    let kept = spelling.chars().filter(|&c| counts_in_a_name(c));
    if spelling.is_ascii() {
        kept.map(|c| c.to_ascii_lowercase()).collect()
    } else {
        // Editors differ in whether they save an accent as part of its letter.
        kept.nfd().default_case_fold().nfc().collect()
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn spellings_of_one_name_agree_and_the_first_is_kept() {
        let mut names = Names::default();
        let name = names.intern("Café Straße");
        assert_eq!(names.intern("CAFE\u{301}_STRASSE"), name);
        assert_eq!(names.get("café-straße"), Some(name));
        assert_eq!(names.get("cafe strasse"), None);
        assert_eq!(&names[name], "Café Straße");
    }

    #[test]
    fn any_letter_may_stand_for_one_that_could_not_be_read() {
        let mut names = Names::default();
        let name = names.intern("Pedir env\u{fffd}o");
        assert!(names.may_read(name, "pedir envío"));
        assert!(!names.may_read(name, "pedir envíos") && !names.may_read(name, "pedir envía"));
    }

    #[test]
    fn only_a_close_name_is_suggested() {
        let candidates = || ["Tell", "Ask", "Approved"].map(|word| (word, word));
        assert_eq!(nearest("Aks", candidates()), Some("Ask"));
        assert_eq!(nearest("aproved", candidates()), Some("Approved"));
        assert_eq!(nearest("Pay", candidates()), None);
    }
}
