//! The lifelines of one diagram. Arrows call them by alias, and the picture shows their captions.

use ahash::AHashMap;

use super::markup::plain;
use crate::model::Ident;
use crate::read::builder::Builder;
use crate::source::{Diagnostic, Name, Names, Span, is_name};

/// The name of the picture's edge, where an arrow may begin or end.
const EDGE: &str = "the outside";

#[derive(Clone, Copy, PartialEq, Eq)]
pub(in crate::read) struct Lifeline(pub(super) usize);

struct Drawn {
    alias: String,
    caption: Option<String>,
    is_actor: bool,
    /// Its declaration, or else its first use.
    span: Span,
}

#[derive(Default)]
pub(in crate::read) struct Lifelines {
    all: Vec<Drawn>,
    by_alias: AHashMap<String, Lifeline>,
}

impl Lifelines {
    /// The lifeline of this alias, which is made if it is new.
    pub fn find(&mut self, alias: &str, span: Span) -> Lifeline {
        *self.by_alias.entry(alias.to_owned()).or_insert_with(|| {
            self.all.push(Drawn { alias: plain(alias), caption: None, is_actor: false, span });
            Lifeline(self.all.len() - 1)
        })
    }

    pub fn declare(&mut self, alias: &str, caption: Option<&str>, is_actor: bool, span: Span) -> Lifeline {
        let lifeline = self.find(alias, span);
        let drawn = &mut self.all[lifeline.0];
        drawn.is_actor |= is_actor;
        if drawn.caption.is_none() {
            drawn.caption = caption.map(plain).filter(|caption| is_name(caption));
        }
        lifeline
    }

    pub fn edge(&mut self, span: Span) -> Lifeline {
        self.declare(EDGE, None, true, span)
    }

    /// The actors among `names`, each with its alias.
    pub(super) fn actors(&self, names: &[Ident]) -> Vec<(Ident, String)> {
        self.all.iter().zip(names).filter(|(it, _)| it.is_actor).map(|(it, &name)| (name, it.alias.clone())).collect()
    }

    /// The name of each: its caption, unless that would not tell it from another.
    pub(super) fn names(&self, builder: &mut Builder) -> Result<Vec<Ident>, Diagnostic> {
        let (mut names, mut uses) = (Names::default(), AHashMap::<Name, usize>::new());
        let shown = Vec::from_iter(self.all.iter().map(|it| names.intern(it.caption.as_ref().unwrap_or(&it.alias))));
        shown.iter().for_each(|&name| *uses.entry(name).or_default() += 1);
        let mut taken = AHashMap::new();
        let mut name = |(drawn, shown): (&Drawn, &Name)| {
            let (own, other) = match &drawn.caption {
                Some(caption) if uses[shown] == 1 => (caption, Some(&drawn.alias)),
                caption => (&drawn.alias, caption.as_ref()),
            };
            let ident = builder.ident(own, drawn.span)?;
            other.into_iter().for_each(|other| builder.also_called(ident, other));
            if let Some(first) = taken.insert(ident.name, drawn.span) {
                let note = "lifelines whose names differ only in letter case, spaces, `_` or `-` are one participant";
                builder.note(Diagnostic::new(note).at(drawn.span, "").at(first, "the same as this"));
            }
            Ok(ident)
        };
        self.all.iter().zip(&shown).map(&mut name).collect()
    }
}
