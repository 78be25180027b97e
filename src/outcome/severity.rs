//! Turns faults into warnings and warnings into faults, as `allow` and `deny` say.

use super::{Fault, FaultKind, Outcome, Overall, Premises, Warning, WarningKind};
use crate::model::{Design, Ruling};
use crate::source::{Diagnostic, Names, suggest};

/// A design's rulings.
#[derive(Clone, Copy)]
pub(crate) struct Severities<'d> {
    names: &'d Names,
    rulings: &'d [Ruling],
}

impl<'d> Severities<'d> {
    pub fn of(design: &'d Design) -> Self {
        Self { names: &design.names, rulings: &design.rulings }
    }

    /// One for each ruling that names what there is not. `checks` are the names of all the design's checks.
    pub fn errors(self, checks: &[&str]) -> Vec<Diagnostic> {
        let kinds = FaultKind::EVERY.iter().map(|it| it.name()).chain(WarningKind::ALL.iter().map(|it| it.name()));
        let (kinds, names) = (Vec::from_iter(kinds), Vec::from_iter(self.names.spellings()));
        let error = |ruling: &Ruling| {
            let name = ruling.name.as_ref().filter(|name| self.names.get(name).is_none());
            let check = ruling.check.as_ref().filter(|name| !checks.iter().any(|check| self.are_same(name, check)));
            let (word, what, known) = match (name, check) {
                _ if !kinds.iter().any(|kind| is_of(ruling, kind)) => {
                    (&ruling.kind, "no kind of fault or warning", &kinds[..])
                }
                (Some(name), _) => (name, "nothing in the design", &names[..]),
                (_, Some(check)) => (check, "no check", checks),
                _ => return None,
            };
            let near = suggest(word, known.iter().copied());
            let all = (known == kinds).then(|| format!("the kinds are {}", kinds.join(", ")));
            let error = Diagnostic::new(format!("{what} is called `{word}`")).help(near.or(all));
            Some(ruling.span.into_iter().fold(error, |error, span| error.at(span, "")))
        };
        self.rulings.iter().filter_map(error).collect()
    }

    pub fn apply(self, outcome: &mut Outcome) {
        if self.rulings.is_empty() {
            return;
        }
        let checks = names_of(&outcome.name, outcome.premises.as_ref());
        outcome.allowed.extend(outcome.faults.extract_if(.., |it| self.is_allowed(it, &checks)));
        outcome.denied.extend(outcome.warnings.extract_if(.., |it| self.is_denied(it, &checks)));
        // A search that gave up at a fault has not ruled out others. It says how to go on; a whole one has no such help.
        if outcome.faults.is_empty() && !outcome.allowed.is_empty() && outcome.limit.is_none() {
            outcome.limit = outcome.uncounted.take_if(|reason| reason.help.is_some());
        }
    }

    /// Whether [`Self::apply`] would allow this fault of `outcome`.
    pub fn allows(self, fault: &Fault, outcome: &Outcome) -> bool {
        self.is_allowed(fault, &names_of(&outcome.name, outcome.premises.as_ref()))
    }

    fn is_allowed(self, fault: &Fault, checks: &[&str]) -> bool {
        self.denies(fault.kind.name(), checks, &concerned(fault)) == Some(false)
    }

    /// Sorts the warnings on the whole design. It drops those that a check's `unnamed_message` has given already.
    pub fn sort(self, mut warnings: Vec<Warning>, outcomes: &[Outcome]) -> Overall {
        let denied = warnings.extract_if(.., |it| self.is_denied(it, &[])).collect();
        let of_checks = outcomes.iter().flat_map(|outcome| outcome.warnings.iter().chain(&outcome.denied));
        let unnamed = of_checks.filter(|it| it.kind == WarningKind::UnnamedMessage);
        let said = ahash::AHashSet::from_iter(unnamed.flat_map(|it| quoted(&it.diagnostic.message)));
        let is_said = |it: &Warning| quoted(&it.diagnostic.message).last().is_some_and(|name| said.contains(name));
        warnings.retain(|it| it.kind != WarningKind::Unspecified || !is_said(it));
        Overall { warnings, denied, suggestions: Vec::new() }
    }

    /// The rulings on these kinds of fault or warning.
    pub fn on(self, kinds: &[&str]) -> impl Iterator<Item = &'d Ruling> {
        self.rulings.iter().filter(move |ruling| kinds.iter().any(|kind| is_of(ruling, kind)))
    }

    /// Whether an `allow` or a `deny` speaks of this warning of a check.
    pub fn rules_on(self, warning: &Warning, check: &str) -> bool {
        self.denies(warning.kind.name(), &[check], &Vec::from_iter(quoted(&warning.diagnostic.message))).is_some()
    }

    /// Whether a `deny` makes this warning of these checks a fault.
    pub fn is_denied(self, warning: &Warning, checks: &[&str]) -> bool {
        self.denies(warning.kind.name(), checks, &Vec::from_iter(quoted(&warning.diagnostic.message))) == Some(true)
    }

    /// What the strongest ruling on a finding says: the one that names most, then a flag, then a `deny`.
    fn denies(self, kind: &str, checks: &[&str], concerned: &[&str]) -> Option<bool> {
        let is_among = |name: &str, all: &[&str]| all.iter().any(|other| self.are_same(name, other));
        let fitting = self.rulings.iter().filter(|ruling| {
            is_of(ruling, kind)
                && ruling.check.as_ref().is_none_or(|check| is_among(check, checks))
                && ruling.name.as_ref().is_none_or(|name| is_among(name, checks) || is_among(name, concerned))
        });
        let strength = |it: &&Ruling| (it.name.iter().chain(&it.check).count(), it.span.is_none(), it.denies);
        fitting.max_by_key(strength).map(|ruling| ruling.denies)
    }

    /// `other` may be a path, such as `Bidder[2].Bid`, and then each of its names counts.
    fn are_same(self, name: &str, other: &str) -> bool {
        let mut parts = other.split(['.', '[']).chain([other]);
        self.names.get(name).is_some_and(|name| parts.any(|part| self.names.get(part) == Some(name)))
    }
}

/// What a ruling may call a check: its own name, and that of its subject.
fn names_of<'o>(check: &'o str, premises: Option<&'o Premises>) -> Vec<&'o str> {
    [check].into_iter().chain(premises.map(|premises| premises.subject.as_str())).collect()
}

fn is_of(ruling: &Ruling, kind: &str) -> bool {
    ruling.kind.replace(['-', ' '], "_").eq_ignore_ascii_case(kind)
}

fn quoted(message: &str) -> impl Iterator<Item = &str> {
    message.split('`').skip(1).step_by(2)
}

/// The offending token and its plan, what is stuck, and what the message speaks of.
fn concerned(fault: &Fault) -> Vec<&str> {
    let tokens = fault.found.iter().chain(&fault.lacks).map(|event| event.name.as_str());
    let plan = fault.found.as_ref().and_then(|_| fault.run.last()?.plan.as_deref());
    let stuck = fault.stuck.iter().flat_map(|it| [it.task.as_str(), it.state.as_str()]);
    tokens.chain(plan).chain(stuck).chain(fault.message.iter().flat_map(|it| quoted(it))).collect()
}
