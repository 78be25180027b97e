//! How tokens, statements and plans are spoken of.

use super::replay::Step;
use crate::conformance::graph::PlanGraph;
use crate::conformance::index::{AgentId, BodyId, Formula, FormulaId, InboxId, Index, Purpose, SiteId, Variable, Verb};
use crate::conformance::lower::Deed;
use crate::conformance::reference::TokenKind;
use crate::engine::Label;
use crate::outcome::{CheckKind, Event, RunStep, StepKind};
use crate::source::{Diagnostic, Name, Span};

/// A longer list ends in "and N more".
const MOST_LISTED: usize = 6;

#[derive(Clone, Copy)]
pub(super) struct Words<'a> {
    pub graph: &'a PlanGraph<'a>,
    pub index: &'a Index<'a>,
}

impl<'a> Words<'a> {
    pub fn new(graph: &'a PlanGraph<'a>) -> Self {
        Self { graph, index: graph.wiring.index }
    }

    pub fn name(self, name: Name) -> String {
        format!("`{}`", self.index.spelling(name))
    }

    /// "protocol" or "scenario".
    pub fn reference(self) -> &'static str {
        CheckKind::from(self.graph.wiring.reference.kind).keyword()
    }

    pub fn token(self, label: Label) -> String {
        self.name(self.graph.wiring.tokens[label].name)
    }

    pub fn agent(self, agent: AgentId) -> &'a str {
        self.index.agent_name(agent)
    }

    pub fn body(self, body: BodyId) -> String {
        let agent = self.agent(self.index.bodies[body].agent);
        match self.index.bodies[body].plan {
            Some(plan) => format!("{agent}'s plan {}", self.name(plan.name.name)),
            None => format!("{agent}'s `start` block"),
        }
    }

    /// The plan that holds a statement.
    pub fn owner(self, site: SiteId) -> String {
        self.body(self.index.sites[site].body)
    }

    /// What a statement does, such as "sends `Ask`".
    pub fn doing(self, site: SiteId) -> String {
        let site = &self.index.sites[site];
        let verb = match site.verb {
            Verb::Post => "posts",
            Verb::Send(_) => "sends",
            Verb::Act => "does",
            Verb::Achieve => "achieves",
            Verb::Wait => "waits for",
            Verb::Realise => "realises",
            Verb::Set(variable, _) => return format!("sets {}", self.name(self.index.variables[variable].name.name)),
            Verb::Until(_) => return "waits for a condition".to_owned(),
            Verb::Fail => return "fails".to_owned(),
            Verb::Test(..) | Verb::Guard(_) | Verb::Among(_) | Verb::MayLeave(_) => return "chooses".to_owned(),
        };
        format!("{verb} {}", self.name(site.name))
    }

    /// What goes wrong where a formula has no value, or one outside its type.
    pub fn misstep(self, formula: FormulaId) -> String {
        let Formula { body, ref typed, purpose, .. } = self.index.formulas[formula];
        let no_value = "a divisor is zero, a number too large, or an instance `none`";
        let what = match purpose {
            Purpose::Receiver => "a message is sent to `none`".to_owned(),
            Purpose::Condition => no_value.to_owned(),
            Purpose::Value(variable) => {
                let Variable { name, of, .. } = self.index.variables[variable];
                let leaves = format!("{} would leave {}", self.name(name.name), self.index.vocabulary.values(of));
                match (of.includes(typed.of), typed.is_total) {
                    (true, _) => no_value.to_owned(),
                    (false, true) => leaves,
                    (false, false) => format!("{leaves}, or its new value cannot be worked out"),
                }
            }
        };
        format!("in {}, {what}", self.body(body))
    }

    pub fn span(self, site: SiteId) -> Span {
        self.index.sites[site].span
    }

    /// Where an inbox is first written: as a plan's trigger, or in a wait.
    pub fn inbox_span(self, inbox: InboxId) -> Span {
        let inbox = &self.index.inboxes[inbox];
        let mut triggers = inbox
            .plans
            .iter()
            .filter_map(|&plan| self.index.bodies[plan].plan)
            .flat_map(|plan| plan.triggers.iter().chain(&plan.failures));
        // One sender's inbox has no taker if all waits are for other senders, or lie in plans that never start.
        let of_any_sender = self.index.inboxes_of(inbox.agent, inbox.name).flat_map(|it| &self.index.inboxes[it].waits);
        let wait = || inbox.waits.iter().chain(of_any_sender).next().map(|&wait| self.span(wait));
        let trigger = triggers.find(|it| it.name == inbox.name).map(|trigger| trigger.span);
        trigger.or_else(wait).unwrap_or(self.index.declaration(inbox.agent).name.span)
    }

    /// The candidate that `name` may be a misspelling of. Names with different numbers, or that differ only in having
    /// one, are taken to be meant so.
    pub fn misspelling(self, name: Name, candidates: impl IntoIterator<Item = Name>) -> Option<Name> {
        let names = &self.index.design.names;
        let letters = |name| names[name].chars().filter(|c| !c.is_numeric());
        let is_candidate = |&other: &Name| {
            !names.are_numbered_apart(name, other)
                && names.may_be_near(name, other)
                && !letters(other).eq(letters(name))
        };
        names.nearest(name, candidates.into_iter().filter(is_candidate))
    }

    /// Says so if an inbox that nothing serves looks like a misspelling of an event that nothing takes.
    pub fn misspelt_inbox(self, inbox: InboxId) -> Option<Diagnostic> {
        let name = self.index.inboxes[inbox].name;
        let meant = self.misspelling(name, self.index.untaken().iter().copied())?;
        let sender = *self.index.makers(meant).first()?;
        let message = format!("{} looks like a misspelling of {}", self.name(name), self.name(meant));
        let unserved = format!("nothing delivers this to {}", self.agent(self.index.inboxes[inbox].agent));
        Some(
            Diagnostic::new(message)
                .at(self.inbox_span(inbox), unserved)
                .at(self.span(sender), "and nothing takes this"),
        )
    }

    /// A token as the reference has it.
    pub fn event(self, label: Label, span: Span) -> Event {
        let token = &self.graph.wiring.tokens[label];
        let (from, to) = match token.kind {
            TokenKind::Message { from, to } => (Some(self.agent(from)), Some(self.agent(to))),
            TokenKind::Action { by } => (Some(self.agent(by)), token.actor.map(|actor| self.index.spelling(actor))),
            TokenKind::Percept { from, to } => (Some(self.index.spelling(from)), Some(self.agent(to))),
            TokenKind::Step => (None, None),
        };
        Event {
            name: self.index.spelling(token.name).to_owned(),
            from: from.map(str::to_owned),
            to: to.map(str::to_owned),
            span,
        }
    }

    pub fn run_step(self, step: &Step) -> RunStep {
        let mut event = self.event(step.label, self.graph.wiring.tokens[step.label].span);
        let agent = |agent| self.agent(agent).to_owned();
        let mut plan = None;
        match step.deed {
            Some(Deed::Statement(site, way)) => {
                let site = &self.index.sites[site];
                (event.from, event.to, event.span) =
                    (Some(agent(site.agent)), event.to.or(way.to.map(agent)), site.span);
                plan = Some(self.index.body_name(site.body).to_owned());
            }
            Some(Deed::Gift(inbox)) => event.to = Some(agent(self.index.inboxes[inbox].agent)),
            _ => {}
        }
        RunStep { plan, ..RunStep::new(event, StepKind::Token) }
    }
}

/// "a, b and c", with `last` for "and".
pub(super) fn list(items: impl IntoIterator<Item = String>, last: &str) -> String {
    // The tokens of instances share their names.
    let mut seen = ahash::AHashSet::new();
    let mut items = Vec::from_iter(items.into_iter().filter(|item| seen.insert(item.clone())));
    if items.len() > MOST_LISTED {
        let more = items.split_off(MOST_LISTED - 1).len();
        items.push(format!("{more} more"));
    }
    match items.split_last() {
        Some((end, before)) if !before.is_empty() => format!("{} {last} {end}", before.join(", ")),
        _ => items.concat(),
    }
}
