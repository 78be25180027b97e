//! Every form of property as one kind of automaton over [`Letter`]s.
//!
//! The automaton looks for a run that *decides* the property: a violation, or the witness of a `possible`. A run does
//! so by taking an edge to a [`Decision`], by finishing in a state that forbids that, or by going round a cycle on
//! whose edges every mark lies.

mod atoms;
mod formula;
mod patterns;
mod quiet;
mod reader;
mod sketch;
mod tableau;
#[cfg(test)]
mod tests;
mod words;

pub use reader::Reader;
pub use sketch::{Sketch, SketchedState};

use serde::{Deserialize, Serialize};

use crate::machine::{Letter, Watch};
use crate::model::{Claim, Property};
use crate::source::{Diagnostic, Names};
use atoms::Atoms;
use formula::{Formulas, Id};

/// The number of a state. An automaton starts in state 0.
pub type Place = u32;

/// A property, ready to follow runs.
pub struct Automaton<'p> {
    pub property: &'p Property,
    pub reads: Reads,
    atoms: Atoms<'p>,
    states: Vec<State>,
    /// What the states of a formula's automaton refer to.
    formulas: Formulas,
    /// The property holds for no good reason if no event matches one of these.
    premises: Vec<Letter>,
}

/// What gives an automaton its letters.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Reads {
    /// Each event. It takes the first edge that fits, and else stays.
    Events,
    /// The conditions of each state, in the same way.
    States,
    /// Each event with the conditions after its step, and one letter for a step that has no event. It takes every
    /// edge that fits.
    Positions {
        /// Whether it matters how many positions there are at which nothing that it names happens.
        counts_quiet: bool,
    },
}

/// What ends the reading of a run.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
pub enum Decision {
    /// An event matches these two atoms, which lead from this state to different ones. The property is wrong.
    Unclear(Place, u8, u8),
    /// What has been read decides, whatever follows. It was last in this state.
    Now(Place),
    /// The run is finished, and may not be in this state.
    AtEnd(Place),
    /// The run goes round for ever.
    Never,
}

struct State {
    name: String,
    edges: Vec<Edge>,
    /// A finished run that idles here decides the property if all these are true of its idling. With none it does not.
    at_end: Option<Vec<Id>>,
    /// Whether it lies on a cycle that has every mark.
    may_recur: bool,
}

#[derive(Clone, Copy)]
struct Edge {
    guard: Guard,
    to: Result<Place, Decision>,
    /// A bit for each mark. Those that the automaton does not use are set.
    marks: u64,
}

/// The letters that an edge takes.
#[derive(Clone, Copy, Default, PartialEq, Eq)]
struct Guard {
    all: Letter,
    none: Letter,
    /// Unless it is empty, one of these must hold.
    any: Letter,
}

impl Guard {
    #[inline]
    fn takes(self, letter: Letter) -> bool {
        (letter & self.all == self.all) & (letter & self.none == 0) & ((self.any == 0) | (letter & self.any != 0))
    }
}

impl<'p> Automaton<'p> {
    /// It does not know the subject, so it cannot tell whether the events and variables exist.
    ///
    /// # Errors
    ///
    /// If the property is too large, or its states are wrong.
    pub fn new(property: &'p Property, names: &'p Names) -> Result<Self, Vec<Diagnostic>> {
        let mut atoms = Atoms::new(names);
        let (mut formulas, mut premises, mut reads) = (Formulas::default(), Vec::new(), Reads::Events);
        let states = match &property.claim {
            Claim::Never { sequence, until } => {
                premises = sequence.iter().map(|events| atoms.events(events)).collect::<Result<_, _>>()?;
                let until = until.as_ref().map_or(Ok(0), |events| atoms.events(events))?;
                patterns::never(&premises, until, &atoms)
            }
            Claim::Precedes(first, then) => {
                let (first, then) = (atoms.events(first)?, atoms.events(then)?);
                premises.push(then);
                patterns::precedes(first, then)
            }
            Claim::LeadsTo(first, then) => {
                let (first, then) = (atoms.events(first)?, atoms.events(then)?);
                premises.push(first);
                patterns::leads_to(first, then, &atoms)
            }
            Claim::Possible(events) => patterns::never(&[atoms.events(events)?], 0, &atoms),
            Claim::Invariant(condition) => {
                reads = Reads::States;
                patterns::invariant(atoms.condition(condition)?)
            }
            Claim::Automaton(states) => patterns::as_written(states, &mut atoms)?,
            Claim::Ltl(formula) => {
                let negation = formulas.add(formula, false, &mut atoms)?;
                reads = Reads::Positions { counts_quiet: quiet::matters(&formulas, negation, atoms.conditions()) };
                tableau::states(&formulas, negation, &atoms).map_err(|it| vec![it.at(property.span, "")])?
            }
        };
        Ok(Self { property, reads, atoms, states, formulas, premises })
    }

    /// What a machine must tell it.
    pub fn watch(&self) -> Watch<'p> {
        Watch { atoms: self.atoms.all(), counts_all_events: self.counts_quiet() }
    }

    /// Whether steps and events that it does not name can change what it says.
    pub fn counts_quiet(&self) -> bool {
        self.reads == Reads::Positions { counts_quiet: true }
    }

    /// Whether it names any condition.
    pub fn has_conditions(&self) -> bool {
        self.atoms.conditions() != 0
    }

    /// Whether a run that decides it shows that it holds.
    pub fn seeks_witness(&self) -> bool {
        matches!(self.property.claim, Claim::Possible(_))
    }

    /// The number of its states.
    pub fn places(&self) -> usize {
        self.states.len()
    }

    /// Whether an endless run can decide it by coming back to `place` again and again.
    pub fn may_recur(&self, place: Place) -> bool {
        self.states[place as usize].may_recur
    }

    /// Whether it can take a whole endless run to decide it. Fairness matters only then.
    pub fn needs_cycles(&self) -> bool {
        self.states.iter().any(|state| state.may_recur)
    }

    /// What it makes of a run that finishes in `place`, with these conditions holding.
    pub fn finish(&self, place: Place, conditions: Letter) -> Option<Decision> {
        let owed = self.states[place as usize].at_end.as_ref()?;
        owed.iter().all(|&it| self.formulas.holds_for_ever(it, conditions)).then_some(Decision::AtEnd(place))
    }
}
