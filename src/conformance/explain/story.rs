//! Adds to a run the plans that were chosen and the variables that changed, and the causes that lie in them.

use super::words::{Words, list};
use super::{cause, execution};
use crate::conformance::executions::{Move, Retracer};
use crate::conformance::index::{BodyId, FormulaId, InboxId, Purpose, Verb};
use crate::conformance::lower::{Deed, Lowered, Stage};
use crate::conformance::search::Ending;
use crate::data::Value;
use crate::engine::Label;
use crate::outcome::{Cause, CauseKind, RunStep};
use crate::source::Diagnostic;
use crate::system::Marking;

/// One execution of a run that has been replayed.
pub(super) struct Story<'a> {
    lowered: &'a Lowered<'a>,
    words: Words<'a>,
    moves: Vec<Move>,
}

impl<'a> Story<'a> {
    pub fn new(retracer: &'a Retracer<'a>, steps: &[super::replay::Step], ending: Ending) -> Option<Self> {
        let moves = retracer.execution(&Vec::from_iter(steps.iter().filter_map(|step| step.deed)), ending)?;
        Some(Self { lowered: &retracer.lowered, words: Words::new(retracer.lowered.graph), moves })
    }

    /// Gives each token what comes before it, and returns what comes after the last.
    pub fn tell(&self, run: &mut [RunStep]) -> Vec<String> {
        let (index, mut run) = (self.words.index, run.iter_mut());
        let (mut hidden, mut changes, mut just_started) = (Vec::new(), Vec::new(), None);
        for (id, [before, after]) in &self.moves {
            let (deed, told) = (self.lowered.deed(*id), hidden.len());
            if self.lowered.net.transitions[*id as usize].effect.label().is_some() {
                // The token names its plan.
                if matches!(deed, Deed::Statement(site, _) if just_started == Some(index.sites[site].body)) {
                    hidden.pop();
                }
                if let Some(step) = run.next() {
                    (step.before, step.changes) = (std::mem::take(&mut hidden), std::mem::take(&mut changes));
                }
                just_started = None;
                continue;
            }
            let changed = execution::changes(self.lowered, Some(before), after);
            hidden.extend(changed.iter().map(ToString::to_string).chain(self.clause(deed)));
            changes.extend(changed);
            if hidden.len() > told {
                just_started = if let Deed::Plan(plan, Stage::Started) = deed { Some(plan) } else { None };
            }
        }
        hidden
    }

    fn clause(&self, deed: Deed) -> Option<String> {
        let Words { index, .. } = self.words;
        Some(match deed {
            Deed::Plan(body, Stage::Started) => format!("{} starts", self.words.body(body)),
            Deed::Plan(body, _) => format!("{} fails", self.words.body(body)),
            Deed::Unhandled(inbox) => {
                let it = &index.inboxes[inbox];
                format!("{} fails at {}, unhandled", self.words.name(it.name), self.words.agent(it.agent))
            }
            _ => return None,
        })
    }

    /// What goes wrong, with the value, if the formula gives one that its variable cannot hold.
    pub fn misstep(&self, formula: FormulaId) -> Option<String> {
        let (index, marking) = (self.words.index, &self.moves.last()?.1[0]);
        let written = &index.formulas[formula];
        let Purpose::Value(variable) = written.purpose else { return None };
        let variable = &index.variables[variable];
        let value = written.typed.term.evaluate(&self.values(marking), &mut Default::default()).ok()?;
        let outside = index.vocabulary.outside(variable.name.name, variable.of, value);
        (!variable.of.contains(value)).then(|| format!("in {}, {outside}", self.words.body(written.body)))
    }

    /// The plans on the way to `label` that fail, or that their contexts rule out, with no other such in their place.
    pub fn causes(&self, label: Label) -> Vec<Cause> {
        let Words { graph, index } = self.words;
        let (leading, token) = (graph.leading_to([label]), self.words.token(label));
        let leads = |plan: BodyId| index.bodies[plan].sites.clone().any(|site| leading[site]);
        let is_lost = |plan: BodyId, from: usize| {
            let is_rival =
                |other: BodyId| index.bodies[other].triggers.iter().any(|it| index.bodies[plan].triggers.contains(it));
            let replaces = |deed| matches!(deed, Deed::Plan(other, Stage::Started) if is_rival(other) && leads(other));
            leads(plan) && !self.moves[from..].iter().any(|it| replaces(self.lowered.deed(it.0)))
        };
        let entries = if let [only] = &graph.entry_sets[..] { &only[..] } else { &[] };
        let ruled_out = |inbox: InboxId, marking: &Marking, from: usize| {
            let plans = index.inboxes[inbox].plans.iter().filter(|&&plan| !index.bodies[plan].handles_failure);
            let plans = plans.filter(|&&plan| is_lost(plan, from));
            Vec::from_iter(plans.filter_map(|&plan| self.ruled_out(plan, inbox, marking, &token)))
        };
        let mut causes = Vec::from_iter(entries.iter().flat_map(|&entry| ruled_out(entry, &Marking::new(), 0)));
        for (at, (id, [before, _])) in self.moves.iter().enumerate() {
            match self.lowered.deed(*id) {
                Deed::Plan(plan, Stage::Failed) if is_lost(plan, at) => causes.push(self.failed(plan, &token)),
                Deed::Statement(_, way) => {
                    causes.extend(way.inbox.into_iter().flat_map(|it| ruled_out(it, before, at)))
                }
                Deed::Gift(inbox) | Deed::Retry(inbox) => causes.extend(ruled_out(inbox, before, at)),
                _ => {}
            }
        }
        let mut places = ahash::AHashSet::new();
        causes.retain(|cause| places.insert(cause.diagnostic.span()));
        causes
    }

    fn ruled_out(&self, plan: BodyId, inbox: InboxId, marking: &Marking, token: &str) -> Option<Cause> {
        let (words, index, values) = (self.words, self.words.index, self.values(marking));
        let id = index.bodies[plan].context?;
        let context = Some(&index.formulas[id]).filter(|it| it.typed.term.can(&values, |value| value == Ok(0)))?;
        let (plan, event) = (words.body(plan), words.name(index.inboxes[inbox].name));
        if context.typed.term.can(&values, |value| value == Ok(1)) {
            let message = format!("{plan} leads to {token}, but need not be chosen when {event} comes");
            return Some(cause(CauseKind::Context, Diagnostic::new(message).at(context.span, "this is left open")));
        }
        let show = |id: usize| {
            let variable = &index.variables[id];
            format!("{} = {}", index.spelling(variable.name.name), index.vocabulary.show(variable.of, values[id]))
        };
        let read = list(std::collections::BTreeSet::from_iter(index.reads(id)).into_iter().map(show), "and");
        let message = format!("{plan} leads to {token}, but its context does not hold when {event} comes");
        let label = if read.is_empty() { "this is false".to_owned() } else { format!("this is false with {read}") };
        Some(cause(CauseKind::Context, Diagnostic::new(message).at(context.span, label)))
    }

    fn failed(&self, plan: BodyId, token: &str) -> Cause {
        let (words, body) = (self.words, &self.words.index.bodies[plan]);
        let message = format!("{} leads to {token}, but fails in this run", words.body(plan));
        let diagnostic = match Vec::from_iter(body.sites.clone().filter(|&site| words.index.may_fail(site)))[..] {
            [site] if words.index.sites[site].verb == Verb::Fail => {
                Diagnostic::new(message).at(words.span(site), "it fails here")
            }
            [site] => Diagnostic::new(message).at(words.span(site), "this goal fails"),
            _ => Diagnostic::new(message).at(body.span, ""),
        };
        cause(CauseKind::Failed, diagnostic)
    }

    fn values(&self, marking: &Marking) -> Vec<Value> {
        (0..self.words.index.variables.len()).map(|variable| self.lowered.value(variable, marking)).collect()
    }
}
