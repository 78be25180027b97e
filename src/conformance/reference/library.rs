//! What all the references of a design say together.

use std::sync::OnceLock;

use ahash::{AHashMap, AHashSet};

use super::goals::Goals;
use super::script::{map_participants, write_out};
use crate::conformance::index::{Index, listed};
use crate::model::{Block, Construct, Entry, Occurrence, Reference, Shape, Step, leaves};
use crate::source::{Diagnostic, Name};

/// The percepts that can stand directly after an action in one reference's text.
pub(in crate::conformance) struct Answer {
    pub reference: Name,
    /// The participant that acts. A scenario names none.
    pub actor: Option<Name>,
    /// Each percept, with the participant that it is for.
    pub percepts: Vec<(Name, Option<Name>)>,
}

pub(in crate::conformance) struct Library<'d> {
    pub(super) goals: Goals<'d>,
    by_name: AHashMap<Name, &'d Reference>,
    answers: AHashMap<Name, Vec<Answer>>,
    /// For each percept, the actions that it can stand directly after.
    prompts: AHashMap<Name, Vec<Name>>,
    percepts: AHashSet<Name>,
    mentions: AHashMap<Name, Vec<(&'d Reference, Entry)>>,
    /// Whether anything waits for an event that looks misspelt, once a check has asked.
    pub has_misspelt_inbox: OnceLock<bool>,
}

impl<'d> Library<'d> {
    pub fn new(index: &Index<'d>) -> Self {
        let references = &index.design.references;
        let mut library = Self {
            goals: Goals::new(index.design),
            by_name: references.iter().map(|reference| (reference.name.name, reference)).collect(),
            answers: AHashMap::new(),
            prompts: AHashMap::new(),
            percepts: AHashSet::new(),
            mentions: AHashMap::new(),
            has_misspelt_inbox: OnceLock::new(),
        };
        for reference in references {
            for (&entry, _) in leaves(&reference.body) {
                if let Entry::Arrow { name, .. } | Entry::Occurs { name, .. } = entry {
                    library.mentions.entry(name).or_default().push((reference, entry));
                    library.percepts.extend(as_percept(index, &entry).map(|(name, _)| name));
                }
            }
        }
        if !library.percepts.is_empty() {
            for reference in references.iter().filter(|reference| !reference.is_example) {
                let script = library.script(index, reference).unwrap_or_default();
                library.add_answers(
                    index,
                    reference.name.name,
                    &map_participants(&script, &mut |_, it, role| role.unwrap_or(it)),
                );
            }
        }
        library
    }

    /// The steps of `reference`, with those of each `ref` in its place.
    pub fn script(&self, index: &Index, reference: &Reference) -> Result<Block<Entry>, Vec<Diagnostic>> {
        write_out(index.design, &self.by_name, reference)
    }

    pub fn named(&self, name: Name) -> Option<&'d Reference> {
        self.by_name.get(&name).copied()
    }

    pub fn answers(&self, action: Name) -> &[Answer] {
        listed(&self.answers, action)
    }

    pub fn prompts(&self, percept: Name) -> &[Name] {
        listed(&self.prompts, percept)
    }

    /// Whether some reference has this name as a percept.
    pub fn has_percept(&self, name: Name) -> bool {
        self.percepts.contains(&name)
    }

    /// The steps with this name, each with the reference in whose own text it stands.
    pub fn mentions(&self, name: Name) -> &[(&'d Reference, Entry)] {
        listed(&self.mentions, name)
    }

    fn add_answers(&mut self, index: &Index, reference: Name, script: &Block<Entry>) {
        let mut found = std::collections::BTreeMap::<_, Percepts>::new();
        first_percepts(index, script, Vec::new(), &mut |action, after| found.entry(action).or_default().extend(after));
        for ((action, actor), mut percepts) in found.into_iter().filter(|(_, percepts)| !percepts.is_empty()) {
            percepts.sort_unstable();
            percepts.dedup();
            for &(percept, _) in &percepts {
                let prompts = self.prompts.entry(percept).or_default();
                prompts.extend((!prompts.contains(&action)).then_some(action));
            }
            self.answers.entry(action).or_default().push(Answer { reference, actor, percepts });
        }
    }
}

/// A name, and the participant that it concerns.
type Addressed = (Name, Option<Name>);
type Percepts = Vec<Addressed>;

/// The percepts that can come first in `block` if `after` can follow it. `note` learns what can follow each action.
fn first_percepts(
    index: &Index,
    block: &[Step<Entry>],
    after: Percepts,
    note: &mut dyn FnMut(Addressed, &Percepts),
) -> Percepts {
    block.iter().rev().fold(after, |after, step| {
        let mut first: Percepts = match &step.shape {
            Shape::Leaf(entry) => {
                as_action(index, entry).into_iter().for_each(|action| note(action, &after));
                as_percept(index, entry).into_iter().collect()
            }
            Shape::Alt(regions) => {
                regions.iter().flat_map(|it| first_percepts(index, it, after.clone(), note)).collect()
            }
            Shape::Opt(body) => [first_percepts(index, body, after.clone(), note), after].concat(),
            Shape::Par(regions) => {
                regions.iter().for_each(|it| drop(first_percepts(index, it, after.clone(), note)));
                let mut first: Percepts = regions.iter().flat_map(|it| own_first_percepts(index, it)).collect();
                first.extend(after.into_iter().filter(|_| can_be_empty(std::slice::from_ref(step))));
                first
            }
            Shape::Derived(construct, blocks) if !matches!(**construct, Construct::Times(..)) => {
                first_percepts(index, &blocks[0], after, note)
            }
            shape => {
                let body = &shape.regions()[0];
                first_percepts(index, body, [own_first_percepts(index, body), after].concat(), note)
            }
        };
        first.sort_unstable();
        first.dedup();
        first
    })
}

fn own_first_percepts(index: &Index, block: &[Step<Entry>]) -> Percepts {
    let leading = block.iter().take_while(|step| can_be_empty(std::slice::from_ref(step))).count() + 1;
    let of_step = |step: &Step<Entry>| match &step.shape {
        Shape::Leaf(entry) => Vec::from_iter(as_percept(index, entry)),
        shape => shape.regions().iter().flat_map(|region| own_first_percepts(index, region)).collect(),
    };
    block.iter().take(leading).flat_map(of_step).collect()
}

fn can_be_empty(block: &[Step<Entry>]) -> bool {
    block.iter().all(|step| match &step.shape {
        Shape::Leaf(_) => false,
        Shape::Opt(_) => true,
        Shape::Alt(regions) => regions.iter().any(|region| can_be_empty(region)),
        shape => shape.regions().iter().all(|region| can_be_empty(region)),
    })
}

fn as_percept(index: &Index, entry: &Entry) -> Option<Addressed> {
    match *entry {
        Entry::Arrow { from, to, name } if index.actors.contains(&from.name) => Some((name, Some(to.name))),
        Entry::Occurs { kind: Occurrence::Percept, name, .. } => Some((name, None)),
        _ => None,
    }
}

fn as_action(index: &Index, entry: &Entry) -> Option<Addressed> {
    match *entry {
        Entry::Arrow { from, to, name } if index.actors.contains(&to.name) => Some((name, Some(from.name))),
        Entry::Occurs { kind: Occurrence::Action, name, .. } => Some((name, None)),
        _ => None,
    }
}
