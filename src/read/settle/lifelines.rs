//! What each lifeline of one protocol stands for.

use std::collections::BTreeMap;

use ahash::{AHashMap, AHashSet};

use super::book::Book;
use super::{Meaning, OtherName, Settlement};
use crate::model::{Design, Entry, Ident, Reference, leaves};
use crate::read::errors::note_on;
use crate::source::{Diagnostic, Name, Names};

/// For each name that a participant can have, how many agents it may stand for: none if it is an actor, one, or more.
pub(super) type Parties = AHashMap<Name, usize>;

pub(super) fn parties(design: &Design) -> Parties {
    let mut parties = Parties::from_iter(design.actors.iter().map(|actor| (actor.name, 0)));
    for agent in &design.agents {
        let roles = agent.roles.iter().filter(|role| role.name != agent.name.name);
        roles.chain([&agent.name]).for_each(|it| *parties.entry(it.name).or_default() += 1 + agent.counts.len());
    }
    parties
}

/// One end of an arrow.
pub(super) struct End {
    /// All that the rules may call it.
    pub words: Vec<Name>,
    pub meaning: Meaning,
    /// Whether a rule gives that meaning.
    pub is_declared: bool,
}

pub(super) struct Lifelines<'a> {
    settlement: &'a Settlement,
    pub names: &'a Names,
    parties: &'a Parties,
    reference: &'a Reference,
    /// Those that the protocol's text makes actors.
    drawn_actors: AHashSet<Name>,
    /// For each name of the design, the lifelines that have it as one of theirs.
    bearers: AHashMap<Name, AHashSet<Name>>,
    /// The actors once the rules are applied.
    actors: Vec<Ident>,
    /// The lifelines that the rules give each name.
    merged: BTreeMap<Name, BTreeMap<Name, Ident>>,
}

impl<'a> Lifelines<'a> {
    pub fn new(
        settlement: &'a Settlement,
        names: &'a Names,
        parties: &'a Parties,
        reference: &'a Reference,
        actors: &[Ident],
    ) -> Self {
        let drawn_actors = actors.iter().map(|actor| actor.name).collect();
        let (bearers, merged) = Default::default();
        let mut all =
            Self { settlement, names, parties, reference, drawn_actors, bearers, actors: actors.to_vec(), merged };
        for (entry, _) in leaves(&reference.body) {
            let Entry::Arrow { from, to, .. } = *entry else { continue };
            for end in [from, to] {
                for name in all.other_names(end).iter().filter_map(|it| names.get(&it.spelling)).chain([end.name]) {
                    all.bearers.entry(name).or_default().insert(end.name);
                }
            }
        }
        all
    }

    /// What the rules call the protocol.
    pub fn protocol(&self, book: &Book) -> Option<Name> {
        book.word(&self.names[self.reference.name.name])
    }

    pub fn settle(&mut self, lifeline: Ident, book: &mut Book) -> End {
        let spellings =
            self.other_names(lifeline).iter().map(|it| &it.spelling[..]).chain([&self.names[lifeline.name]]);
        let mut words = Vec::from_iter(spellings.filter_map(|it| book.word(it)));
        let declared = book.lifeline(&words, self.protocol(book)).cloned();
        match &declared {
            Some(Meaning::Outside) if self.drawn_actors.insert(lifeline.name) => self.actors.push(lifeline),
            Some(Meaning::Outside) | None => {}
            Some(meaning) => {
                if self.drawn_actors.remove(&lifeline.name) {
                    self.actors.retain(|actor| actor.name != lifeline.name);
                }
                if let Some(name) = meaning.name() {
                    words.extend(book.word(&self.names[name.name]));
                    self.merged.entry(name.name).or_default().entry(lifeline.name).or_insert(lifeline);
                }
            }
        }
        let is_declared = declared.is_some();
        End { words, meaning: declared.unwrap_or_else(|| Meaning::Name(self.as_known(lifeline))), is_declared }
    }

    pub fn is_outside(&self, name: Name) -> bool {
        self.drawn_actors.contains(&name) || self.parties.get(&name) == Some(&0)
    }

    /// Gives the protocol's own actors.
    pub fn finish(self, notes: &mut Vec<Diagnostic>) -> Vec<Ident> {
        for (name, lifelines) in self.merged.iter().filter(|it| it.1.len() > 1 && self.parties.get(it.0) > Some(&1)) {
            let what = format!("these lifelines are all one and the same `{}`", &self.names[*name]);
            let help = "to keep them apart, give each an agent or an instance of its own".to_owned();
            notes.extend(
                note_on(&what, &Vec::from_iter(lifelines.values().copied()), self.names).map(|it| it.help(help)),
            );
        }
        self.actors
    }

    /// The lifeline under the one of its names that the design has. A name that two lifelines share tells neither.
    fn as_known(&self, lifeline: Ident) -> Ident {
        if self.parties.contains_key(&lifeline.name) || self.drawn_actors.contains(&lifeline.name) {
            return lifeline;
        }
        let others = self.other_names(lifeline).iter().filter(|it| it.may_be_agent);
        let is_known =
            |name: &Name| self.parties.contains_key(name) && self.bearers.get(name).is_some_and(|it| it.len() == 1);
        others
            .filter_map(|it| self.names.get(&it.spelling))
            .find(is_known)
            .map_or(lifeline, |name| Ident { name, ..lifeline })
    }

    fn other_names(&self, lifeline: Ident) -> &'a [OtherName] {
        self.settlement.other_names.get(&(lifeline.name, lifeline.span)).map_or(&[], Vec::as_slice)
    }
}
