//! The events and conditions that a property names, each with its bit of a letter.

use super::words;
use crate::machine::{Atom, Letter, MOST_ATOMS};
use crate::model::{EventPattern, Expression, Verb};
use crate::source::{Diagnostic, Names, Span};

pub(super) struct Atoms<'p> {
    pub names: &'p Names,
    /// Each with its text, by which equal ones are known.
    known: Vec<(Atom<'p>, String)>,
}

/// The positions of the bits of a letter.
pub(super) fn each(letter: Letter) -> impl Iterator<Item = usize> + Clone {
    (0..MOST_ATOMS).filter(move |at| letter >> at & 1 == 1)
}

impl<'p> Atoms<'p> {
    pub fn new(names: &'p Names) -> Self {
        Self { names, known: Vec::new() }
    }

    pub fn events(&mut self, events: &'p [EventPattern]) -> Result<Letter, Vec<Diagnostic>> {
        events.iter().try_fold(0, |all, event| Ok(all | self.event(event)?))
    }

    pub fn event(&mut self, event: &'p EventPattern) -> Result<Letter, Vec<Diagnostic>> {
        self.add(Atom::Event(event), words::event(event, self.names))
    }

    pub fn condition(&mut self, condition: &'p Expression) -> Result<Letter, Vec<Diagnostic>> {
        self.add(Atom::Condition(condition), format!("{{{}}}", words::expression(condition, self.names)))
    }

    pub fn all(&self) -> Vec<Atom<'p>> {
        self.known.iter().map(|&(atom, _)| atom).collect()
    }

    pub fn conditions(&self) -> Letter {
        self.those(|atom| matches!(atom, Atom::Condition(_)))
    }

    pub fn text(&self, at: usize) -> &str {
        &self.known[at].1
    }

    /// Where it is first written.
    pub fn span(&self, at: usize) -> Span {
        span(self.known[at].0)
    }

    /// The atoms that never hold together with this one.
    pub fn excluded_by(&self, at: usize) -> Letter {
        let Atom::Event(one) = self.known[at].0 else { return 0 };
        self.those(|other| matches!(other, Atom::Event(other) if !may_overlap(one, other)))
    }

    /// Each pair of an atom of `one` and an atom of `other` that an event may match together.
    pub fn overlaps(&self, one: Letter, other: Letter) -> Vec<(usize, usize)> {
        each(one).flat_map(|one| each(other & !self.excluded_by(one)).map(move |other| (one, other))).collect()
    }

    /// Whether every event that matches `narrow` is sure to match `wide`.
    pub fn includes(&self, wide: usize, narrow: usize) -> bool {
        let (Atom::Event(one), Atom::Event(other)) = (self.known[wide].0, self.known[narrow].0) else { return false };
        let by = |event: &EventPattern| event.by.as_ref().map(|by| words::indexed(by, self.names));
        may_overlap(one, other)
            && (one.verb == other.verb || one.verb == Verb::Ended)
            && (one.task.is_none() || other.task.is_some())
            && one.by.as_ref().is_none_or(|it| it.index.is_none() && other.by.is_some() || by(one) == by(other))
    }

    fn those(&self, fits: impl Fn(Atom) -> bool) -> Letter {
        self.known.iter().enumerate().map(|(at, &(atom, _))| Letter::from(fits(atom)) << at).sum()
    }

    fn add(&mut self, atom: Atom<'p>, text: String) -> Result<Letter, Vec<Diagnostic>> {
        let at = self.known.iter().position(|(_, known)| *known == text).unwrap_or(self.known.len());
        if at == MOST_ATOMS {
            let message = format!("a property can name at most {MOST_ATOMS} different events and conditions");
            let help = "divide it into several properties".to_owned();
            return Err(vec![Diagnostic::new(message).at(span(atom), "this is one more").help(help)]);
        }
        if at == self.known.len() {
            self.known.push((atom, text));
        }
        Ok(1 << at)
    }
}

fn span(atom: Atom) -> Span {
    match atom {
        Atom::Event(event) => event.span,
        Atom::Condition(condition) => condition.span,
    }
}

/// It fails only if no event can match both.
fn may_overlap(one: &EventPattern, other: &EventPattern) -> bool {
    use crate::model::Form::Number;
    let is_end = |wide, narrow| wide == Verb::Ended && matches!(narrow, Verb::Completed | Verb::Terminated);
    let are_by_others = one.by.as_ref().zip(other.by.as_ref()).is_some_and(|(one, other)| {
        let indices = one.index.as_ref().zip(other.index.as_ref()).map(|(one, other)| (&one.form, &other.form));
        one.name.name != other.name.name || matches!(indices, Some((Number(one), Number(other))) if one != other)
    });
    one.name.name == other.name.name
        && (one.verb == other.verb || is_end(one.verb, other.verb) || is_end(other.verb, one.verb))
        && one.task.zip(other.task).is_none_or(|(one, other)| one.name == other.name)
        && !are_by_others
}
