//! What stands in the braces of a step.

use ahash::{AHashMap, AHashSet};

use super::Compiler;
use crate::data::Term;
use crate::model::{Clause, Ident};
use crate::process::program::{Access, Action, Catch, Claim, Effect, Exception, RESOURCE_UNAVAILABLE, Step};
use crate::source::{Diagnostic, Span};

/// The most `any` in the work of one leaf. Each doubles the ways to do it.
const MOST_ANY: usize = 16;

impl Compiler<'_> {
    pub(super) fn add_clauses(&mut self, step: &mut Step, clauses: &[(Clause, Span)]) {
        for (clause, span) in clauses {
            self.checked(|it| it.ensure_in_place(step, clause, *span));
            self.clause(step, clause, *span);
        }
        self.checked(|it| it.ensure_few_choices(step));
        settle(step);
    }

    fn clause(&mut self, step: &mut Step, clause: &Clause, span: Span) {
        match clause {
            Clause::By(agent) => {
                let agents = &mut self.program.agents;
                step.agent = Some(*self.agents.entry(agent.name).or_insert_with(|| {
                    agents.push(agent.name);
                    agents.len() - 1
                }));
            }
            Clause::Pre(steps) => step.pre.extend(steps.iter().map(|&name| self.step_named(name))),
            Clause::Post(steps) => step.post.extend(steps.iter().map(|&name| self.step_named(name))),
            Clause::Needs(resource, otherwise) => {
                let otherwise = otherwise.map_or(RESOURCE_UNAVAILABLE, |name| self.exception(name));
                step.claims.push(self.claim(*resource, Some(otherwise), span));
            }
            Clause::Locks(resource) => step.claims.push(self.claim(*resource, None, span)),
            Clause::Deadline => step.has_deadline = true,
            Clause::Throws(exceptions) => step.throws.extend(exceptions.iter().map(|&name| self.exception(name))),
            Clause::Require(condition, otherwise) => {
                let effect = Effect::Require(self.exception(*otherwise));
                let typed = self.checked(|it| it.program.vocabulary.condition(condition, &it.program.scope));
                step.actions.extend(typed.map(|it| Action { is_safe: it.is_total, term: it.term, effect, span }));
            }
            Clause::Set(assignment) => {
                let typed = self.checked(|it| it.program.vocabulary.assignment(assignment, &it.program.scope));
                step.actions.extend(typed.map(|(slot, of, value)| Action {
                    is_safe: value.fits(of),
                    term: value.term,
                    effect: Effect::Set(slot),
                    span,
                }));
            }
            Clause::Handle(exceptions, with, how) => {
                let (with, handler) = (with.map(|name| self.step_named(name)), self.program.handlers.len());
                self.program.handlers.push((self.program.steps.len(), span));
                let catch = |&name| Catch { exception: self.exception(name), step: with, how: *how, handler };
                step.catches.extend(exceptions.iter().map(catch));
            }
        }
    }

    fn ensure_in_place(&self, step: &Step, clause: &Clause, span: Span) -> Result<(), Diagnostic> {
        let name = self.program.spell(step.name);
        let work = |keyword: &str| {
            let help = "move it to a substep, or to a `pre` or `post` step".to_owned();
            (format!("only a leaf can have `{keyword}`, and `{name}` has substeps"), help)
        };
        let (message, help) = match (clause, step.sequencing) {
            (Clause::Throws(_), Some(_)) => work("throws"),
            (Clause::Require(..), Some(_)) => work("require"),
            (Clause::Set(_), Some(_)) => work("set"),
            (Clause::Handle(..), None) => (
                format!("only a step with substeps can have `handle`, and `{name}` is a leaf"),
                "a handler takes the exceptions of substeps, so move it to the parent".to_owned(),
            ),
            (Clause::By(_), _) if step.agent.is_some() => {
                (format!("`{name}` already has an agent"), "one agent is responsible for a step".to_owned())
            }
            _ => return Ok(()),
        };
        Err(Diagnostic::new(message).at(span, "").help(help))
    }

    fn ensure_few_choices(&self, step: &Step) -> Result<(), Diagnostic> {
        let mut count = 0;
        step.actions.iter().for_each(|it| it.term.walk(&mut |term| count += usize::from(*term == Term::Any)));
        let message = || format!("the work of one step can have `any` at most {MOST_ANY} times");
        if count > MOST_ANY { Err(Diagnostic::new(message()).at(step.name.span, "")) } else { Ok(()) }
    }

    fn claim(&mut self, resource: Ident, otherwise: Option<Exception>, span: Span) -> Claim {
        let resource = self.checked(|it| it.find("resource", &it.resources, resource)).unwrap_or(0);
        Claim { resource, units: 1, otherwise, span }
    }

    /// An exception needs no declaration.
    fn exception(&mut self, name: Ident) -> Exception {
        let exceptions = &mut self.program.exceptions;
        let number = *self.exceptions.entry(name.name).or_insert(exceptions.len());
        exceptions.resize(exceptions.len().max(number + 1), None);
        exceptions[number].get_or_insert(name);
        number as Exception
    }
}

/// Puts the lists of a step into the form that [`Step`] describes.
fn settle(step: &mut Step) {
    step.claims.sort_by_key(|claim| claim.otherwise.is_some());
    let mut claimed = AHashMap::new();
    for claim in &mut step.claims {
        claim.units = *claimed.entry(claim.resource).and_modify(|units| *units += 1).or_insert(1);
    }
    let (mut thrown, mut caught) = (AHashSet::new(), AHashSet::new());
    step.throws.retain(|&exception| thrown.insert(exception));
    step.catches.retain(|catch| caught.insert(catch.exception));
    for action in &step.actions {
        step.accesses.extend(action.term.reads().into_iter().map(|variable| Access { variable, sets: false }));
        if let Effect::Set(variable) = action.effect {
            step.accesses.push(Access { variable, sets: true });
        }
    }
    step.accesses.sort_by_key(|access| (access.variable, !access.sets));
    step.accesses.dedup_by_key(|access| access.variable);
}
