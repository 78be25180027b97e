//! How alike two names are, as a person sees it.

use crate::source::{Name, Names, key, nearest};

/// Words that prose has and a name in code seldom does.
const FILLERS: &[&str] = &["a", "an", "the", "of", "for", "to", "and", "in", "on", "with", "is", "agent"];

/// From 0 to 100.
pub(super) type Score = usize;

/// A likeness of this score speaks for a pair by itself.
pub(super) const TELLING: Score = 50;
pub(super) const SPELT_ALIKE: Score = 90;

#[derive(Clone, Copy)]
pub(super) struct Likeness {
    pub score: Score,
    pub reason: &'static str,
}

/// A name, taken apart once for all comparisons.
pub(super) struct Wording {
    pub name: Name,
    /// Without the arguments that a label of AUML may have.
    text: String,
    /// In lower case, without the fillers.
    words: Vec<String>,
    /// The initials, with and without those of the fillers.
    acronyms: [String; 2],
}

impl Wording {
    pub fn new(name: Name, names: &Names) -> Self {
        // After a space, what stands in brackets is prose, as in "Holon 1 (Station A)".
        let stem = names[name].split_once('(').map(|it| it.0).filter(|it| it.ends_with(char::is_alphanumeric));
        let text = stem.unwrap_or(&names[name]).to_owned();
        let all = words(&text);
        let mut words = all.clone();
        words.retain(|word| all.len() == 1 || !FILLERS.contains(&word.as_str()));
        let acronyms = [&all, &words].map(|words| words.iter().filter_map(|word| word.chars().next()).collect());
        Self { name, text, words, acronyms }
    }

    pub fn likeness(&self, other: &Self, names: &Names) -> Option<Likeness> {
        let (one, two) = (self.name, other.name);
        let may_be_near =
            self.text.len() < names[one].len() || names.may_be_near(one, two) && !names.are_numbered_apart(one, two);
        let (score, reason) = if one == two {
            (100, "the same name")
        } else if may_be_near && nearest(&self.text, [((), &other.text[..])]).is_some() {
            let is_slip = key(&self.text) != key(&other.text);
            (
                SPELT_ALIKE,
                if is_slip {
                    "spelt alike; if one is misspelt, mend that instead"
                } else {
                    "the same but for its arguments"
                },
            )
        } else if self.abbreviates(other) || other.abbreviates(self) {
            (85, "an acronym")
        } else {
            (self.overlap(other), "shared words")
        };
        (score > 0).then_some(Likeness { score, reason })
    }

    /// Whether it is the other's acronym, or has a long one among its words.
    fn abbreviates(&self, other: &Self) -> bool {
        let shortest = if self.words.len() == 1 { 2 } else { 3 };
        self.words.iter().any(|word| word.chars().count() >= shortest && other.acronyms.contains(word))
    }

    /// The share of the shorter name counts for more, as prose adds words to what code says.
    fn overlap(&self, other: &Self) -> Score {
        let (short, long) = if self.words.len() <= other.words.len() { (self, other) } else { (other, self) };
        let shared = Vec::from_iter(short.words.iter().filter(|word| long.words.iter().any(|it| are_kin(word, it))));
        if shared.iter().all(|word| word.chars().all(char::is_numeric)) {
            return 0;
        }
        50 * shared.len() / short.words.len() + 30 * shared.len() / long.words.len()
    }
}

/// Whether they are forms of one word, as "propose" and "proposals" are, or "req" and "request".
fn are_kin(one: &str, other: &str) -> bool {
    let common = one.chars().zip(other.chars()).take_while(|(a, b)| a == b).count();
    let shorter = one.chars().count().min(other.chars().count());
    one == other || common >= 3 && common == shorter || common >= 4 && common + 2 >= shorter
}

/// Divides at all but letters and digits, where a capital follows a small letter, and round numbers.
fn words(name: &str) -> Vec<String> {
    let characters = Vec::from_iter(name.chars());
    let is_joined = |a: &char, b: &char| {
        a.is_numeric() && b.is_numeric()
            || a.is_alphabetic() && b.is_alphabetic() && !(a.is_lowercase() && b.is_uppercase())
    };
    let words = characters.chunk_by(is_joined).filter(|word| word[0].is_alphanumeric());
    words.map(|word| String::from_iter(word).to_lowercase()).collect()
}
