//! The steps of a reference, and which can come just before which.

use ahash::AHashMap;

use crate::model::{Block, Design, Entry, Shape};
use crate::source::{Name, Span};

/// Of a wide choice or `par`, only so many last steps are remembered.
const MOST_LEADERS: usize = 8;

/// A guide for the search, and no more: it goes by names, and knows nothing of goals' children or of loops' rounds.
#[derive(Default)]
pub(super) struct Script {
    /// The first step of each name, and the steps before it.
    steps: AHashMap<Name, (Entry, Vec<Name>)>,
    /// The last steps of each reference that has been followed.
    endings: AHashMap<Name, Vec<Name>>,
}

impl Script {
    /// Of the reference that is declared at `span`.
    pub fn new(design: &Design, span: Span) -> Self {
        let mut script = Self::default();
        if let Some(reference) = design.references.iter().find(|it| it.name.span == span) {
            script.follow(design, &reference.body, Vec::new());
        }
        script
    }

    pub fn entry(&self, event: Name) -> Option<Entry> {
        self.steps.get(&event).map(|step| step.0)
    }

    /// The steps that can come just before `event`.
    pub fn leaders(&self, event: Name) -> &[Name] {
        self.steps.get(&event).map_or(&[], |step| &step.1)
    }

    /// Gives the steps that `block` can end in, when it comes after `last`.
    fn follow(&mut self, design: &Design, block: &Block<Entry>, mut last: Vec<Name>) -> Vec<Name> {
        for step in block {
            last = match &step.shape {
                Shape::Leaf(entry @ (Entry::Arrow { name, .. } | Entry::Occurs { name, .. })) => {
                    self.steps.entry(*name).or_insert((*entry, last));
                    vec![*name]
                }
                Shape::Leaf(Entry::Ref(to)) => self.follow_ref(design, to.name, last),
                Shape::Opt(body) => [self.follow(design, body, last.clone()), last].concat(),
                shape => shape.regions().iter().flat_map(|region| self.follow(design, region, last.clone())).collect(),
            };
            last.truncate(MOST_LEADERS);
        }
        last
    }

    /// Each reference is followed once, however often it is used.
    fn follow_ref(&mut self, design: &Design, name: Name, last: Vec<Name>) -> Vec<Name> {
        if !self.endings.contains_key(&name) {
            let reference = design.references.iter().find(|it| it.name.name == name);
            let ending = reference.map(|it| self.follow(design, &it.body, last)).unwrap_or_default();
            self.endings.insert(name, ending);
        }
        self.endings[&name].clone()
    }
}
