//! The moves of a plan's body.

use super::Follower;
use super::beliefs::Removal;
use super::scope::{Scope, hash};
use crate::model::Shape;
use crate::read::blocks::{maybe, one_of, rounds, side_by_side};
use crate::read::jason::cast::Outside;
use crate::read::jason::formula::{Fact, Formula};
use crate::read::jason::moves::{About, Move, Moves};
use crate::read::jason::syntax::{Body, Deed, Edit, Literal, Sort, Term};
use crate::read::jason::value::Value;
use crate::source::Span;

/// The loops around a statement are written out up to so many copies of it.
const MOST_COPIES: usize = 64;

impl Follower<'_> {
    pub fn body(&mut self, body: &Body, scope: &mut Scope) -> Moves {
        // A statement sees only its own variables, so that trying its ways costs nothing for the others.
        body.iter().flat_map(|(deed, span)| scope.with_only(&deed.names(), |own| self.deed(deed, own, *span))).collect()
    }

    fn deed(&mut self, deed: &Deed, scope: &mut Scope, span: Span) -> Moves {
        match deed {
            Deed::Achieve { goal, waits } => self.pursue(Sort::Goal, goal, *waits, scope, span),
            Deed::Test(query) => self.test(query, scope, span),
            &Deed::Change { edit, ref belief, waits } => {
                let sort = if edit == Edit::Remove { Sort::Removal } else { Sort::Addition };
                self.awaited = (waits && !self.cast.agents[self.agent].shifts_focus).then_some(sort);
                let moves = match edit {
                    Edit::Remove => self.remove_literal(belief, Removal::One, scope, span),
                    _ => self.add_literal(belief, edit == Edit::Replace, scope, span),
                };
                (moves, self.awaited = None).0
            }
            Deed::Do(term) => self.action(term, scope, span),
            Deed::EditPlans(plan) => self.edit_plans(&[self.agent], std::slice::from_ref(plan), span),
            Deed::If(condition, then, otherwise) => {
                let (mut yes, mut no) = (scope.clone(), scope.clone());
                let holds = self.condition(condition, &mut yes);
                let then = self.dead_if(holds == Formula::FALSE, |it| it.body(then, &mut yes));
                let otherwise = self.dead_if(holds == Formula::TRUE, |it| it.body(otherwise, &mut no));
                let ways =
                    [(yes, Formula::FALSE), (no, Formula::TRUE)].into_iter().filter(|(_, never)| holds != *never);
                scope.merge(ways.map(|(way, _)| way).collect());
                Move::If(holds, then, otherwise).at(span)
            }
            Deed::For(query, body) => self.for_each(query, body, scope, span),
            Deed::While(condition, body) => {
                let (holds, round) = self.round(condition, body, scope);
                Move::While(holds, round).at(span)
            }
            Deed::Fork { waits_for_all, branches } => {
                let outer = self.copies;
                self.copies = outer.saturating_mul(if *waits_for_all { 1 } else { branches.len() });
                let branches = Vec::from_iter(branches.iter().map(|branch| self.body(branch, scope)));
                let moves = if *waits_for_all { side_by_side(branches, span) } else { self.race(&branches, span) };
                (moves, self.copies = outer).0
            }
        }
    }

    pub fn add_literal(&mut self, belief: &Literal, replaces: bool, scope: &Scope, span: Span) -> Moves {
        let regions = self.literals(belief, scope).into_iter().map(|(key, fields)| {
            // Only what a message brings is told.
            let source = Value { origin: None, ..self.source(belief, scope) };
            self.add(&key, &self.outflow(fields, source, span), replaces, span)
        });
        one_of(regions.collect(), span)
    }

    pub fn remove_literal(&mut self, belief: &Literal, removal: Removal, scope: &mut Scope, span: Span) -> Moves {
        let has_any_source = removal == Removal::All && belief.source().is_none();
        let source = if has_any_source { Value::free() } else { self.source(belief, scope) };
        let literals = self.literals(belief, scope).into_iter();
        let regions = literals
            .map(|(key, fields)| self.remove(&key, &self.outflow(fields, source.clone(), span), removal, None, span));
        let moves = one_of(regions.collect(), span);
        if removal == Removal::One {
            self.condition(&belief.clone().into(), scope);
        }
        moves
    }

    /// `?b`, which becomes a goal if no belief answers it.
    fn test(&mut self, query: &Term, scope: &mut Scope, span: Span) -> Moves {
        let mut asked = scope.clone();
        let holds = self.condition(query, scope);
        let literal = query.literal().filter(|it| !it.is_variable);
        let Some(goal) = literal.filter(|it| !self.program().plans_on(Sort::Test, &it.key()).is_empty()) else {
            let is_percept =
                literal.is_some_and(|it| it.is_from_outside() || self.cast.perceives(self.agent, &it.key()));
            if is_percept && !self.is_guarded && holds != Formula::TRUE {
                let text = format!("{} succeeds, as a percept answers it", self.quoted(span));
                self.assume(text, span);
            }
            return self.require(holds, is_percept, span);
        };
        let otherwise = self.dead_if(holds == Formula::TRUE, |it| it.pursue(Sort::Test, goal, true, &mut asked, span));
        match holds {
            Formula::Known(true) => {}
            Formula::Known(false) => *scope = asked,
            _ => scope.merge(vec![scope.clone(), asked]),
        }
        Move::If(holds.negated(), otherwise, Vec::new()).at(span)
    }

    /// Fails unless `holds`. What `is_trusted` fails only where that is certain, or a failure plan expects it.
    pub fn require(&self, holds: Formula, is_trusted: bool, span: Span) -> Moves {
        let is_known = |fact: &Fact| !is_trusted || self.is_guarded || !matches!(fact, Fact::Open(_));
        match holds.bound(true, &is_known) {
            Formula::Known(true) => Vec::new(),
            holds => Move::If(holds.negated(), Move::Fail.at(span), Vec::new()).at(span),
        }
    }

    fn action(&mut self, term: &Term, scope: &mut Scope, span: Span) -> Moves {
        let Some(call) = term.literal().filter(|it| it.name != "true" && it.name != "false") else {
            let holds = self.condition(term, scope);
            return self.require(holds, false, span);
        };
        if call.is_internal_action() {
            return self.effect(call, scope, span).unwrap_or_else(|| {
                let holds = self.condition(term, scope);
                self.require(holds, true, span)
            });
        }
        if call.is_variable && scope.literal(call).is_any {
            let text = format!("{} may be any action or plan body", self.quoted(span));
            self.leave_out(text, span, About::Anything);
        }
        if self.cast.outside == Outside::Nothing {
            // The `!` of a goal has been left out.
            if !call.is_variable && !self.program().plans_on(Sort::Goal, &call.key()).is_empty() {
                return Move::Fail.at(span);
            }
            self.assume("actions succeed, although the project names no environment".to_owned(), span);
        }
        let names = if call.is_variable { scope.literal(call).literals() } else { vec![(call.key(), Vec::new())] };
        let acts = one_of(names.into_iter().map(|((name, _), _)| Move::Act(name).at(span)).collect(), span);
        scope.bind_unknown([term], hash(span));
        [acts, self.require(Fact::Open(hash(span)).into(), true, span)].concat()
    }

    /// When a loop's body runs, and its moves. What a round binds ends with it.
    fn round(&mut self, condition: &Term, body: &Body, scope: &Scope) -> (Formula, Moves) {
        let scope = &mut scope.clone();
        let holds = self.condition(condition, scope);
        let moves = self.dead_if(holds == Formula::FALSE, |it| it.repeating(|it| it.body(body, scope)));
        (holds, moves)
    }

    fn for_each(&mut self, query: &Term, body: &Body, scope: &Scope, span: Span) -> Moves {
        let few = self.solutions(query, scope).filter(|(all, _)| (1..=MOST_COPIES / self.copies).contains(&all.len()));
        let Some((mut all, is_shuffled)) = few else {
            let (holds, round) = self.round(query, body, scope);
            let is_open = holds.bound(true, &|fact| !matches!(fact, Fact::Open(_))) == Formula::TRUE;
            return if is_open {
                rounds(round, span)
            } else {
                Move::If(holds, rounds(round, span), Vec::new()).at(span)
            };
        };
        let outer = self.copies;
        self.copies *= all.len();
        let copies = Vec::from_iter(all.iter_mut().map(|scope| self.repeating(|it| it.body(body, scope))));
        self.copies = outer;
        if is_shuffled { side_by_side(copies, span) } else { copies.concat() }
    }

    /// `|||`: one branch ends, and the others get as far as they do.
    fn race(&mut self, branches: &[Moves], span: Span) -> Moves {
        let is_one_step = |shape: &Shape<Move>| matches!(shape, Shape::Leaf(it) if !matches!(it, Move::Raise { waits: true, .. } | Move::If(..) | Move::While(..)));
        if !branches.iter().flatten().all(|step| is_one_step(&step.shape)) {
            self.leave_out("`|||` may end a branch in the middle of a goal or a block".to_owned(), span, About::Here);
        }
        if self.copies > MOST_COPIES {
            return side_by_side(branches.iter().map(|branch| partly(branch, span)).collect(), span);
        }
        let won_by = |winner| {
            let all =
                branches.iter().enumerate().map(|(at, it)| if at == winner { it.clone() } else { partly(it, span) });
            side_by_side(all.collect(), span)
        };
        one_of((0..branches.len()).map(won_by).collect(), span)
    }
}

/// Any of the steps, which includes any first few.
fn partly(moves: &Moves, span: Span) -> Moves {
    moves.iter().flat_map(|step| maybe(vec![step.clone()], span)).collect()
}
