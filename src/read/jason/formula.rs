//! What is left of a condition once its values are known as far as they can be.

use std::collections::BTreeMap;

use super::cast::Instance;
use super::syntax::Key;
use super::value::Truth;

/// So many combinations are tried to show that contexts leave no case out.
const MOST_CASES: usize = 4096;

/// What the design can keep track of.
#[derive(Clone, PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum Fact {
    /// The agent has a belief of this form.
    Believes(Key, usize),
    /// It has at least so many of these beliefs.
    AtLeast(Key, usize),
    SenderIs(Instance),
    /// Nothing that the design keeps tells this. Questions with one number have one answer at a time.
    Open(u64),
}

#[derive(Clone, PartialEq)]
pub(super) enum Formula {
    Known(bool),
    /// The fact has the answer `case`, out of `of`. One that holds has the answer 1 out of 2.
    Is {
        fact: Fact,
        case: usize,
        of: usize,
    },
    Not(Box<Formula>),
    All(Vec<Formula>),
}

impl From<Fact> for Formula {
    fn from(fact: Fact) -> Self {
        Self::Is { fact, case: 1, of: 2 }
    }
}

impl Formula {
    pub const TRUE: Self = Self::Known(true);
    pub const FALSE: Self = Self::Known(false);

    /// `question` stands for it where it is not known.
    pub fn of(truth: Truth, question: u64) -> Self {
        if truth == Truth::Maybe { Fact::Open(question).into() } else { Self::Known(truth == Truth::Yes) }
    }

    pub fn case(question: u64, case: usize, of: usize) -> Self {
        if of == 1 { Self::TRUE } else { Self::Is { fact: Fact::Open(question), case, of } }
    }

    pub fn negated(self) -> Self {
        match self {
            Self::Known(holds) => Self::Known(!holds),
            Self::Not(inner) => *inner,
            _ => Self::Not(self.into()),
        }
    }

    pub fn all(parts: impl IntoIterator<Item = Self>) -> Self {
        let mut kept = Vec::new();
        for part in parts {
            match part {
                Self::Known(true) => {}
                Self::Known(false) => return part,
                Self::All(inner) => kept.extend(inner),
                _ => kept.push(part),
            }
        }
        kept.dedup();
        if kept.len() > 1 { Self::All(kept) } else { kept.pop().unwrap_or(Self::TRUE) }
    }

    pub fn any(parts: impl IntoIterator<Item = Self>) -> Self {
        Self::all(parts.into_iter().map(Self::negated)).negated()
    }

    pub fn and(self, other: Self) -> Self {
        Self::all([self, other])
    }

    /// Where it can hold, in terms of the facts that are kept, or with `hopes` false where it must.
    pub fn bound(&self, hopes: bool, is_kept: &impl Fn(&Fact) -> bool) -> Self {
        match self {
            Self::Is { fact, .. } if !is_kept(fact) => Self::Known(hopes),
            Self::Not(inner) => inner.bound(!hopes, is_kept).negated(),
            Self::All(parts) => Self::all(parts.iter().map(|part| part.bound(hopes, is_kept))),
            _ => self.clone(),
        }
    }

    /// Its facts, each with its number of answers.
    pub fn facts(&self) -> Vec<(&Fact, usize)> {
        match self {
            Self::Known(_) => Vec::new(),
            Self::Is { fact, of, .. } => vec![(fact, *of)],
            Self::Not(inner) => inner.facts(),
            Self::All(parts) => parts.iter().flat_map(Self::facts).collect(),
        }
    }

    /// Whether a change of belief can change it.
    pub fn reads_beliefs(&self) -> bool {
        self.facts().iter().any(|(fact, _)| matches!(fact, Fact::Believes(..) | Fact::AtLeast(..)))
    }

    /// Whether it holds whatever the answers are. Where there are too many to try, it says no.
    pub fn always_holds(&self) -> bool {
        let facts = BTreeMap::from_iter(self.facts());
        let total = facts.values().try_fold(1, |total, of| Some(total * of).filter(|&it| it <= MOST_CASES));
        let answers = |mut number: usize| {
            BTreeMap::from_iter(facts.iter().map(|(&fact, of)| (fact, (number % of, number /= of).0)))
        };
        total.is_some_and(|total| (0..total).all(|number| self.holds(&answers(number))))
    }

    fn holds(&self, answers: &BTreeMap<&Fact, usize>) -> bool {
        match self {
            Self::Known(holds) => *holds,
            Self::Is { fact, case, .. } => answers[fact] == *case,
            Self::Not(inner) => !inner.holds(answers),
            Self::All(parts) => parts.iter().all(|part| part.holds(answers)),
        }
    }
}
