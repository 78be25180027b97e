//! The lifelines of one diagram, each with a word by which arrows can call it in every notation.

use ahash::{AHashMap, AHashSet};

use super::parts::{Part, Party, leaf};
use crate::model::{Entry, Step, leaves};
use crate::source::{Name, Names};

/// The words that PlantUML or Mermaid may take for the start of a directive, in any letter case.
const KEYWORDS: &str = "accdescr acctitle activate actor also alt and as autoactivate autonumber boundary box break \
    caption center collections control create critical database deactivate destroy details else end entity footbox \
    footer group header hide hnote ignore left legend link links loop mainframe newpage note of off opt option order \
    over par par2 par_over participant partition properties queue rect ref return right rnote scale sequencediagram \
    show skin skinparam sprite title";

pub(super) struct Lifeline<'a> {
    pub name: &'a str,
    pub alias: String,
    pub is_outside: bool,
}

pub(super) struct Lifelines<'a> {
    /// In the order of their first arrows.
    pub all: Vec<Lifeline<'a>>,
    positions: AHashMap<Party, usize>,
}

impl<'a> Lifelines<'a> {
    pub fn of(steps: &[Step<Entry>], names: &'a Names, actors: &AHashSet<Name>) -> Self {
        let (mut all, mut positions, mut aliases) = (Vec::new(), AHashMap::new(), Names::default());
        let mut add = |party| {
            let (name, is_outside) = match party {
                Party::Named(name) => (&names[name], actors.contains(&name)),
                Party::Environment => ("Environment", true),
                Party::Anyone => ("Any agent", false),
            };
            // A reader may take an alias for the agent of that name.
            let is_free = |alias: &String| {
                !KEYWORDS.split(' ').any(|keyword| keyword.eq_ignore_ascii_case(alias))
                    && aliases.get(alias).is_none()
                    && names.get(alias).is_none_or(|other| Party::Named(other) == party)
            };
            let stem = word_in(name);
            let numbered = (all.len() + 1..).map(|number| format!("{stem}{number}"));
            let alias = [stem.clone()].into_iter().chain(numbered).find(is_free).expect("numbers do not run out");
            aliases.intern(&alias);
            all.push(Lifeline { name, alias, is_outside });
            all.len() - 1
        };
        for (&entry, _) in leaves(steps) {
            let Part::Arrow(from, to, _) = leaf(entry) else { continue };
            for party in [from, to] {
                positions.entry(party).or_insert_with(|| add(party));
            }
        }
        Self { all, positions }
    }
}

impl<'a> std::ops::Index<Party> for Lifelines<'a> {
    type Output = Lifeline<'a>;

    fn index(&self, party: Party) -> &Lifeline<'a> {
        &self.all[self.positions[&party]]
    }
}

/// The plain letters and digits of a name, from a letter on. Two `_` in a row would be markup.
fn word_in(name: &str) -> String {
    let word = name.replace("__", "").replace(|it: char| !it.is_ascii_alphanumeric() && it != '_', "");
    let word = word.trim_start_matches(|it: char| !it.is_ascii_alphabetic());
    if word.is_empty() { "P".to_owned() } else { word.to_owned() }
}
