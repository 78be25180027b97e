//! Names, which are equal if they agree once letter case, spaces, `_` and `-` are ignored.

use ahash::AHashMap;
use caseless::Caseless;
use unicode_normalization::UnicodeNormalization;

/// An interned name. Names are ordered by when they were first seen.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Name(u32);

/// Every name of a design, each with the spelling seen first. Index it with a [`Name`] for that spelling.
#[derive(Clone, Debug, Default)]
pub struct Names {
    by_key: AHashMap<String, Name>,
    spellings: Vec<String>,
}

impl Names {
    /// The name that `spelling` stands for, made if it is new.
    pub fn intern(&mut self, spelling: &str) -> Name {
        *self.by_key.entry(key(spelling)).or_insert_with(|| {
            self.spellings.push(spelling.to_owned());
            Name(self.spellings.len() as u32 - 1)
        })
    }

    /// The name that `spelling` stands for, if it has been seen.
    pub fn get(&self, spelling: &str) -> Option<Name> {
        self.by_key.get(&key(spelling)).copied()
    }

    /// The spelling less what names ignore. It puts names in an order that no spelling changes.
    pub fn key(&self, name: Name) -> String {
        key(&self[name])
    }

    /// The candidate that `name` is most likely a misspelling of.
    pub fn nearest(&self, name: Name, candidates: impl IntoIterator<Item = Name>) -> Option<Name> {
        nearest(&self[name], candidates.into_iter().filter(|&other| other != name).map(|other| (other, &self[other])))
    }
}

impl std::ops::Index<Name> for Names {
    type Output = str;

    fn index(&self, name: Name) -> &str {
        &self.spellings[name.0 as usize]
    }
}

/// The candidate whose text `word` is most likely a misspelling of: at most one edit in three characters.
/// The first of equally near candidates wins.
pub fn nearest<'a, T>(word: &str, candidates: impl IntoIterator<Item = (T, &'a str)>) -> Option<T> {
    let word = key(word);
    let length = word.chars().count();
    let close = candidates.into_iter().filter_map(|(candidate, text)| {
        let text = key(text);
        let other_length = text.chars().count();
        let most_edits = length.max(other_length) / 3;
        let edits = (length.abs_diff(other_length) <= most_edits).then(|| strsim::osa_distance(&word, &text))?;
        (edits <= most_edits).then_some((edits, candidate))
    });
    close.min_by_key(|(edits, _)| *edits).map(|(_, candidate)| candidate)
}

fn key(spelling: &str) -> String {
    let kept = spelling.chars().filter(|&c| !c.is_whitespace() && c != '_' && c != '-');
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
    fn only_a_close_name_is_suggested() {
        let candidates = || ["Tell", "Ask", "Approved"].map(|word| (word, word));
        assert_eq!(nearest("Aks", candidates()), Some("Ask"));
        assert_eq!(nearest("aproved", candidates()), Some("Approved"));
        assert_eq!(nearest("Pay", candidates()), None);
    }
}
