//! Properties: a formula as an `ltl` block, and any other as a never claim that ends when it is decided.

use super::code::Code;
use super::observer::Observer;
use super::statement::Statement;
use crate::machine::Atom;
use crate::model::{Claim, ClaimState, Events, Expression, Form, Formula};

/// A state of a never claim: the conditions on which it goes to other states, or with none ends.
type Moves = Vec<(Code, Option<usize>)>;

/// All that a claim names, each with the number of `next`s around it.
pub(super) fn atoms(claim: &Claim) -> Vec<(Atom<'_>, usize)> {
    let events: Vec<&Events> = match claim {
        Claim::Ltl(formula) => return formula_atoms(formula, 0),
        Claim::Invariant(condition) => return vec![(Atom::Condition(condition), 0)],
        Claim::Never { sequence, until } => sequence.iter().chain(until).collect(),
        Claim::Precedes(first, second) | Claim::LeadsTo(first, second) => vec![first, second],
        Claim::Possible(events) => vec![events],
        Claim::Automaton(states) => states.iter().flat_map(|it| &it.transitions).map(|it| &it.0).collect(),
    };
    events.into_iter().flatten().map(|pattern| (Atom::Event(pattern), 0)).collect()
}

fn formula_atoms(formula: &Formula, nexts: usize) -> Vec<(Atom<'_>, usize)> {
    match formula {
        Formula::Event(pattern) => vec![(Atom::Event(pattern), nexts)],
        Formula::Condition(condition) => vec![(Atom::Condition(condition), nexts)],
        Formula::Next(inner) => formula_atoms(inner, nexts + 1),
        Formula::Not(inner) | Formula::Always(inner) | Formula::Eventually(inner) => formula_atoms(inner, nexts),
        Formula::And(both) | Formula::Or(both) | Formula::Implies(both) | Formula::Until(both) => {
            both.iter().flat_map(|it| formula_atoms(it, nexts)).collect()
        }
    }
}

impl Observer<'_> {
    pub fn claim(&self, name: &str, claim: &Claim) -> String {
        let (always, finished) = (Code::truth(true), Code::flag("finished"));
        let states: Vec<Moves> = match claim {
            Claim::Ltl(formula) => return self.ltl(name, formula),
            Claim::Invariant(condition) => {
                let is_broken = Code::flag("ready").and(&self.held(Atom::Condition(condition), 0).not());
                vec![vec![(always, Some(0)), (is_broken, None)]]
            }
            Claim::Never { sequence, until } => self.never(sequence, until.as_ref()),
            Claim::Possible(events) => self.never(std::slice::from_ref(events), None),
            Claim::Precedes(first, second) => {
                vec![vec![(self.occurs(first).not(), Some(0)), (self.occurs(second), None)]]
            }
            Claim::LeadsTo(first, second) => vec![
                vec![(always, Some(0)), (self.occurs(first), Some(1))],
                vec![(self.occurs(second).not(), Some(1)), (finished, None)],
            ],
            Claim::Automaton(states) => self.automaton(states),
        };
        let label = |state: Option<usize>| state.map_or("decided".to_owned(), |at| format!("s{at}"));
        let states = states.into_iter().enumerate().map(|(at, moves)| {
            let options = moves.into_iter().map(|(guard, to)| match to {
                _ if to == Some(at) => vec![Statement::Simple(guard.to_string())],
                _ => vec![Statement::Simple(guard.to_string()), Statement::Goto(label(to))],
            });
            format!("{}:\n  {};\n", label(Some(at)), Statement::Do(options.collect()).text(2))
        });
        let note = if let Claim::Possible(_) = claim {
            "/* This holds if SPIN finds an error: the run that shows it. */\n"
        } else {
            ""
        };
        format!("\n{note}never {name} {{\n{}decided:\n  skip\n}}\n", String::from_iter(states))
    }

    fn occurs(&self, events: &Events) -> Code {
        Code::any(events.iter().map(|pattern| self.held(Atom::Event(pattern), 0)))
    }

    fn never(&self, sequence: &[Events], until: Option<&Events>) -> Vec<Moves> {
        let states = sequence.iter().enumerate().map(|(at, events)| {
            let goes_on = until.filter(|_| at > 0).map_or(Code::truth(true), |it| self.occurs(it).not());
            let next = (at + 1 < sequence.len()).then_some(at + 1);
            let advances = if next.is_some() { self.occurs(events).and(&goes_on) } else { self.occurs(events) };
            vec![(goes_on, Some(at)), (advances, next)]
        });
        states.collect()
    }

    fn automaton(&self, states: &[ClaimState]) -> Vec<Moves> {
        let is_named = Code::any(states.iter().flat_map(|it| &it.transitions).map(|it| self.occurs(&it.0)));
        let each = states.iter().enumerate().map(|(at, state)| {
            let (mut moves, mut is_unmatched) = (vec![(is_named.not(), Some(at))], is_named.clone());
            for (events, target) in &state.transitions {
                let target = states.iter().position(|it| it.name.name == target.name);
                moves.push((is_unmatched.and(&self.occurs(events)), target));
                is_unmatched = is_unmatched.and(&self.occurs(events).not());
            }
            moves.push((is_unmatched.or(&Code::flag("finished").and(&Code::truth(!state.accepts))), None));
            moves
        });
        each.collect()
    }

    /// SPIN's first position comes before the opening, so the formula waits for the design's. Of the ways to say that,
    /// this is the one that SPIN translates fastest.
    fn ltl(&self, name: &str, formula: &Formula) -> String {
        let assumption = if self.is_fair { "([] <> (turn == 0)) -> " } else { "" };
        let (first, formula) = (self.delay + 1, self.formula(formula, self.delay));
        format!("\nltl {name} {{ [] ((age == {first}) -> ({assumption}{formula})) }}\n")
    }

    /// Most builds of SPIN have no `next`. So a formula looks at the past, and its part under a `next` less far back.
    fn formula(&self, formula: &Formula, ago: usize) -> String {
        let prefix = |operator, inner| format!("({operator} {})", self.formula(inner, ago));
        let infix = |operator, [left, right]: &[Formula; 2]| {
            format!("({} {operator} {})", self.formula(left, ago), self.formula(right, ago))
        };
        match formula {
            Formula::Event(pattern) => self.held(Atom::Event(pattern), ago).to_string(),
            Formula::Condition(Expression { form: Form::Truth(truth), .. }) => truth.to_string(),
            Formula::Condition(condition) => self.held(Atom::Condition(condition), ago).to_string(),
            Formula::Next(inner) => self.formula(inner, ago - 1),
            Formula::Not(inner) => prefix("!", inner),
            Formula::Always(inner) => prefix("[]", inner),
            Formula::Eventually(inner) => prefix("<>", inner),
            Formula::And(both) => infix("&&", both),
            Formula::Or(both) => infix("||", both),
            Formula::Implies(both) => infix("->", both),
            Formula::Until(both) => infix("U", both),
        }
    }
}
