//! What a reference allows, as a regular expression with `par` and `stop`, read by taking derivatives.

use std::collections::{BTreeMap, BTreeSet};

use plancheck::source::Name;

use super::NoAnswer;
use super::graph::{Automaton, product};

/// What a run is made of. Only an agent in a protocol is recorded as sender or receiver.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct Token {
    pub name: Name,
    pub from: Option<Name>,
    pub to: Option<Name>,
}

#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Term {
    Token(Token),
    Seq(Vec<Term>),
    Par(Vec<Term>),
    Alt(Vec<Term>),
    /// The ways to realise a goal: an `Alt` that makes no flows.
    Ways(Vec<Term>),
    /// One or more times.
    Loop(Box<Term>),
    Stop,
    /// The copies of an `each`.
    Each(Vec<Term>),
    /// The copies of a `some`.
    Some(Vec<Term>),
    Times {
        body: Box<Term>,
        least: usize,
        most: usize,
    },
}

pub const EMPTY: Term = Term::Seq(Vec::new());

impl Term {
    /// Zero or more times.
    pub fn any_rounds(self) -> Term {
        Term::Alt(vec![EMPTY, Term::Loop(Box::new(self))])
    }

    /// The same, with no copies or bounds at its top.
    pub fn spelt_out(&self) -> Term {
        match self {
            Term::Each(copies) => Term::Par(copies.clone()),
            Term::Some(copies) => Term::Alt(copies.clone()),
            Term::Times { body, least, most } => {
                Term::Alt((*least..=*most).map(|rounds| Term::Seq(vec![Term::clone(body); rounds])).collect())
            }
            _ => self.clone(),
        }
    }

    /// The ways to make every choice that comes before the next token. Each is `EMPTY`, `Stop`, or has a token at the
    /// front of every region. Choosing this early is what lets no token come between a `stop` and the step before it.
    fn settle(&self) -> Vec<Term> {
        match self {
            Term::Token(_) | Term::Stop => vec![self.clone()],
            Term::Alt(regions) | Term::Ways(regions) => regions.iter().flat_map(Term::settle).collect(),
            Term::Seq(steps) => match steps.split_first() {
                None => vec![EMPTY],
                Some((first, rest)) => first.settle().into_iter().flat_map(|first| first.then(rest)).collect(),
            },
            Term::Par(regions) => product(regions.iter().map(Term::settle)).into_iter().map(Term::beside).collect(),
            Term::Each(_) | Term::Some(_) | Term::Times { .. } => self.spelt_out().settle(),
            Term::Loop(body) => {
                let more = [body.as_ref().clone().any_rounds()];
                // Whatever can follow an empty round can also be a first round.
                body.settle()
                    .into_iter()
                    .flat_map(|it| if it == EMPTY { vec![EMPTY] } else { it.then(&more) })
                    .collect()
            }
        }
    }

    /// This settled term followed by `rest`, settled.
    fn then(self, rest: &[Term]) -> Vec<Term> {
        match self {
            Term::Stop => vec![Term::Stop],
            first if rest.is_empty() => vec![first],
            Term::Seq(steps) if steps.is_empty() => Term::Seq(rest.to_vec()).settle(),
            Term::Seq(steps) => vec![Term::Seq([&steps, rest].concat())],
            first => vec![Term::Seq([&[first], rest].concat())],
        }
    }

    /// Settled terms side by side, settled.
    fn beside(mut regions: Vec<Term>) -> Term {
        regions.retain(|region| *region != EMPTY);
        if regions.contains(&Term::Stop) {
            Term::Stop
        } else if regions.len() < 2 {
            regions.pop().unwrap_or(EMPTY)
        } else {
            Term::Par(regions)
        }
    }

    /// Each token that this settled term can begin with, and what then remains.
    fn derivatives(&self) -> Vec<(Token, Term)> {
        let replacing = |parts: &[Term], at: usize, rebuild: fn(Vec<Term>) -> Term| -> Vec<(Token, Term)> {
            let with = |rest| rebuild([&parts[..at], &[rest], &parts[at + 1..]].concat());
            parts[at].derivatives().into_iter().map(|(token, rest)| (token, with(rest))).collect()
        };
        match self {
            Term::Token(token) => vec![(*token, EMPTY)],
            Term::Seq(steps) if !steps.is_empty() => replacing(steps, 0, Term::Seq),
            Term::Par(regions) => (0..regions.len()).flat_map(|at| replacing(regions, at, Term::Par)).collect(),
            Term::Seq(_) | Term::Stop => Vec::new(),
            _ => unreachable!("a settled term has no choice at its front"),
        }
    }
}

/// The sequences that a term allows. A state is everything that may remain of the term.
pub struct Language(Automaton<BTreeSet<Term>, Token>);

impl Language {
    /// The state before any token.
    pub const START: usize = 0;

    pub fn of(term: &Term, patience: usize) -> Result<Self, NoAnswer> {
        Self::with_restart(term, &[], patience)
    }

    /// `loop { term }`, in which a `stop` ends one round.
    pub fn repeating(term: &Term, patience: usize) -> Result<Self, NoAnswer> {
        Self::with_restart(term, &term.settle(), patience)
    }

    /// Gives up after `patience` settled derivatives.
    fn with_restart(term: &Term, restart: &[Term], mut patience: usize) -> Result<Self, NoAnswer> {
        let successors = |state: &BTreeSet<Term>| {
            let restart = restart.iter().filter(|_| is_complete(state));
            let mut next = BTreeMap::<Token, BTreeSet<Term>>::new();
            for (token, rest) in state.iter().chain(restart).flat_map(Term::derivatives) {
                let remains = rest.settle();
                patience = patience.checked_sub(remains.len()).ok_or(NoAnswer::TooLarge)?;
                next.entry(token).or_default().extend(remains);
            }
            Ok(next)
        };
        Automaton::explore(term.settle().into_iter().collect(), successors).map(Self)
    }

    pub fn accepts(&self, state: usize) -> bool {
        is_complete(&self.0.states[state])
    }

    /// The tokens allowed next, each with the state after it.
    pub fn next(&self, state: usize) -> &BTreeMap<Token, usize> {
        &self.0.next[state]
    }

    pub fn first_tokens(&self) -> BTreeSet<Token> {
        self.next(Self::START).keys().copied().collect()
    }

    pub fn can_begin_with(&self, tokens: &[Token]) -> bool {
        self.0.after(tokens).is_some()
    }
}

fn is_complete(remains: &BTreeSet<Term>) -> bool {
    remains.contains(&EMPTY) || remains.contains(&Term::Stop)
}
