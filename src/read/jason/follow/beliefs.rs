//! Adding and removing beliefs.

use std::collections::BTreeSet;

use super::Follower;
use super::facts::{Belief, Form, Inflow, raise_flag};
use super::scope::{Scope, hash};
use crate::read::blocks::{maybe, rounds};
use crate::read::jason::formula::{Fact, Formula};
use crate::read::jason::moves::{Change, Move, Moves};
use crate::read::jason::syntax::{Key, Literal, Sort};
use crate::read::jason::value::{Origin, Truth, Value, all_unify, number};
use crate::source::Span;

/// The ground beliefs of one key that are told apart.
pub(super) const MOST_FORMS: usize = 64;

/// How beliefs are removed.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum Removal {
    One,
    All,
    /// One makes way for another, as in `-+b`.
    Replaced,
}

impl Follower<'_> {
    pub fn belief(&mut self, key: &Key) -> &mut Belief {
        self.facts.beliefs.entry((self.agent, key.clone())).or_default()
    }

    pub fn initial_belief(&mut self, literal: &Literal) -> Moves {
        let scope = &Scope::default();
        self.begin_with(
            &literal.key(),
            self.outflow(scope.fields(literal), self.source(literal, scope), literal.span),
            literal.span,
        )
    }

    pub fn begin_with(&mut self, key: &Key, inflow: Inflow, span: Span) -> Moves {
        let form = self.form(key, &inflow, inflow.fields.iter().all(Value::is_exact));
        let belief = self.belief(key);
        belief.forms[form].is_initial = true;
        belief.piles_up |=
            belief.forms.iter().filter(|form| form.is_initial).count() > 1 || !belief.forms[form].is_ground;
        self.announce(Sort::Addition, key, &inflow, span)
    }

    /// The position of the form that `inflow` is of, once that has it.
    fn form(&mut self, key: &Key, inflow: &Inflow, is_ground: bool) -> usize {
        let kept = |it: &Value| match it.origin {
            Some(Origin::Sender) if inflow.source.origin == Some(Origin::Sender) => Some(Origin::Teller(key.clone())),
            Some(Origin::Sender | Origin::Tally(_)) => None,
            ref origin => origin.clone(),
        };
        let fields = inflow.fields.iter().map(|it| it.clone().with_origins(&kept)).collect();
        let inflow = Inflow { fields, source: inflow.source.clone().with_origins(&kept), ..inflow.clone() };
        let forms = &mut self.belief(key).forms;
        let is_ground = is_ground && forms.len() < MOST_FORMS;
        let is_it = |form: &Form| {
            form.is_ground
                && all_unify(&form.inflow.fields, &inflow.fields) == Truth::Yes
                && inflow.fields.iter().all(Value::is_exact)
        };
        let found = forms.iter().position(is_it).or(forms.iter().position(|form| !form.is_ground && !is_ground));
        let at = found.unwrap_or_else(|| (forms.len(), forms.push(Form { is_ground, ..Form::default() })).0);
        let has_grown = forms[at].inflow.absorb(&inflow);
        self.facts.has_grown |= has_grown;
        at
    }

    fn announce(&mut self, sort: Sort, key: &Key, inflow: &Inflow, span: Span) -> Moves {
        let is_sent = self.event.is_none() && inflow.source.origin == Some(Origin::Sender);
        let event = self.raise(sort, key, inflow, is_sent, span);
        event.map(|event| self.start_on(event, self.awaited == Some(sort), span)).unwrap_or_default()
    }

    /// Adds a belief, in place of the one before if it `replaces`.
    pub fn add(&mut self, key: &Key, inflow: &Inflow, replaces: bool, span: Span) -> Moves {
        if self.is_dead {
            return self.announce(Sort::Addition, key, inflow, span);
        }
        // Numbers would make a form for each step of a counter.
        let has_number = |it: &Value| it.constants.iter().any(|it| number(it).is_some());
        let at = self.form(key, inflow, inflow.fields.iter().all(|it| it.is_exact() && !it.has(&has_number)));
        let is_told = inflow.source.origin == Some(Origin::Sender);
        let tellers = if is_told { self.senders(&inflow.source) } else { BTreeSet::new() };
        let belief = self.belief(key);
        belief.tellers.extend(tellers);
        let has_grown = raise_flag(&mut belief.piles_up, !replaces);
        self.facts.has_grown |= has_grown;

        let change = |change| Move::Change(key.clone(), change).at(span);
        let mut moves = [change(Change::Form(at, true)), change(Change::OneMore)].concat();
        if replaces {
            let any = [&inflow.fields[..1], &vec![Value::free(); key.1]].concat();
            moves.extend(self.remove(
                key,
                &self.outflow(any, inflow.source.clone(), span),
                Removal::Replaced,
                Some(at),
                span,
            ));
        }
        moves.extend(is_told.then(|| change(Change::Told)).into_iter().flatten());
        let announcement = self.announce(Sort::Addition, key, inflow, span);
        // Jason raises no event for a belief that it has from that source already.
        let is_annotated = self.cast.is_annotated(key);
        let belief = self.belief(key);
        let form = &belief.forms[at];
        let is_one_literal = form.inflow.fields.iter().all(Value::is_exact);
        let may_be_old = !replaces
            && !announcement.is_empty()
            && form.inflow.repeats
            && (is_one_literal || is_told && belief.is_retold && !form.is_removed);
        let has_one_source = form.inflow.source.is_exact();
        moves.extend(announcement);
        if !may_be_old || !has_one_source && form.is_removed {
            return moves;
        }
        let is_old = Formula::from(Fact::Believes(key.clone(), at)).and(Formula::of(
            if has_one_source && is_one_literal && !is_annotated { Truth::Yes } else { Truth::Maybe },
            hash(span),
        ));
        Move::If(is_old.negated(), moves, Vec::new()).at(span)
    }

    /// Removes what matches `pattern`. The form that is `spared` stays, because it has just been added.
    pub fn remove(
        &mut self,
        key: &Key,
        pattern: &Inflow,
        removal: Removal,
        spared: Option<usize>,
        span: Span,
    ) -> Moves {
        if self.is_dead {
            return self.announce(Sort::Removal, key, pattern, span);
        }
        let best = if removal == Removal::One && self.cast.is_annotated(key) { Truth::Maybe } else { Truth::Yes };
        let belief = self.belief(key);
        let fit = |form: &Form| {
            all_unify(&pattern.fields, &form.inflow.fields).min(pattern.source.unifies(&form.inflow.source)).min(best)
        };
        let fits = Vec::from_iter(belief.forms.iter().map(fit).enumerate().filter(|it| it.1 != Truth::No));
        let is_general = pattern.fields[1..].iter().chain([&pattern.source]).all(|it| !it.is_exact());
        let clears = removal == Removal::All && (is_general || belief.forms.iter().all(|it| fit(it) == Truth::Yes));
        let mut has_grown = raise_flag(&mut belief.is_dropped, !fits.is_empty() && removal != Removal::Replaced);
        has_grown |= raise_flag(&mut belief.is_whittled, !fits.is_empty() && !clears);
        let (mut moves, mut gone, mut were_there) = (Vec::new(), Inflow::default(), Vec::new());
        for &(at, fit) in &fits {
            let form = &mut belief.forms[at];
            has_grown |= raise_flag(&mut form.is_removed, true);
            let is_single =
                fits.len() == 1 && form.inflow.source.is_exact() && form.inflow.fields.iter().all(Value::is_exact);
            let is_sure = fit == Truth::Yes && (removal == Removal::All || is_single || !belief.piles_up);
            let clear = if spared == Some(at) {
                Vec::new()
            } else {
                Move::Change(key.clone(), Change::Form(at, false)).at(span)
            };
            moves.extend(if is_sure { clear } else { maybe(clear, span) });
            let is_certain = Truth::from(spared != Some(at)).max(Truth::Maybe).min(fit);
            were_there.push(Formula::from(Fact::Believes(key.clone(), at)).and(Formula::of(is_certain, hash(span))));
            gone.absorb(&form.inflow);
        }
        self.facts.has_grown |= has_grown;
        moves.extend(clears.then(|| Move::Change(key.clone(), Change::NoneLeft).at(span)).into_iter().flatten());
        let source = if pattern.source.is_free { gone.source } else { pattern.source.clone() };
        let gone = Inflow { fields: gone.fields, source, ..pattern.clone() };
        let announcement = if fits.is_empty() { Vec::new() } else { self.announce(Sort::Removal, key, &gone, span) };
        if announcement.is_empty() {
            return moves;
        }
        moves.extend(if removal == Removal::All { rounds(announcement, span) } else { announcement });
        Move::If(Formula::any(were_there), moves, Vec::new()).at(span)
    }
}
