//! The design's names as identifiers that SPIN, its preprocessor and the C compiler all accept.

use ahash::AHashSet;
use unicode_normalization::UnicodeNormalization;
use unicode_normalization::char::is_combining_mark;

/// What a name that starts with a capital could be taken for.
const RESERVED: [&str; 4] = ["D_proctype", "STDIN", "PAST_FAULTS", "Referee"];

const LONGEST: usize = 40;

/// Gives out identifiers, each of them once.
///
/// Promela's keywords, the labels that mean something to SPIN and the model's own words start with a small letter. So
/// the design's start with a capital, or end with `_`.
#[derive(Clone)]
pub(super) struct Namer {
    taken: AHashSet<String>,
}

impl Default for Namer {
    fn default() -> Self {
        Self { taken: RESERVED.into_iter().chain(["np_"]).map(str::to_owned).collect() }
    }
}

impl Namer {
    /// For a message or a label, which never reaches the C compiler.
    pub fn word(&mut self, spelling: &str) -> String {
        self.distinct(capitalised(spelling), "")
    }

    /// For a proctype or a claim. SPIN makes a macro of `P` and this name, and `ROBE` must not give its own `PROBE`.
    pub fn process(&mut self, spelling: &str) -> String {
        let stem = capitalised(spelling);
        let is_shouted = stem[1..].starts_with(|it: char| it.is_ascii_uppercase() || it == '_');
        self.distinct(stem, if is_shouted { "_" } else { "" })
    }

    /// For a variable or a channel. No keyword of C, and no name in SPIN's verifier, ends as it does.
    pub fn variable(&mut self, spelling: &str) -> String {
        self.distinct(ascii(spelling), "_")
    }

    fn distinct(&mut self, stem: String, ending: &str) -> String {
        let (mut name, mut number) = (format!("{stem}{ending}"), 1);
        while !self.taken.insert(name.clone()) {
            number = if number < 9 { number + 1 } else { number.max(self.taken.len()) + 1 };
            name = format!("{stem}_{number}{ending}");
        }
        name
    }
}

fn capitalised(spelling: &str) -> String {
    let mut name = ascii(spelling);
    name[..1].make_ascii_uppercase();
    name
}

/// It starts with a letter. Accents are dropped, and a letter of another script becomes its code point.
fn ascii(spelling: &str) -> String {
    let pieces = spelling.nfkd().filter(|&it| !is_combining_mark(it)).map(|character| match character {
        _ if character.is_ascii_alphanumeric() => character.to_string(),
        _ if character.is_alphanumeric() => format!("u{:04x}", u32::from(character)),
        _ => "_".to_owned(),
    });
    let mut name = String::from_iter(pieces).trim_matches('_').to_owned();
    name.truncate(LONGEST);
    if name.starts_with(|it: char| it.is_ascii_alphabetic()) { name } else { format!("n{name}") }
}
