//! What a fault suggests: the plans to look at, what they should make occur, and what they could react to.

use ahash::AHashSet;

use super::plans::{Link, Plans};
use super::ranking::{Doubt, Ranking};
use super::script::Script;
use crate::model::{Entry, Occurrence, leaves};
use crate::outcome::{Event, Fault, Outcome};
use crate::source::{Name, Span};

const MOST_SUSPECTS: usize = 10;
const MOST_OUTPUTS: usize = 6;
const MOST_EXPECTED: usize = 32;
const MOST_INPUTS: usize = 6;
/// Plans further from the fault than this are not followed.
const MOST_DOUBT: Doubt = 8;

pub(super) struct Clues {
    /// Bodies, the likeliest first.
    pub suspects: Vec<(usize, Doubt)>,
    pub outputs: Vec<(Output, Doubt)>,
    pub inputs: Vec<(Input, Doubt)>,
    /// The places that the fault and its causes point at.
    pub blamed: Vec<Span>,
    /// Every name that some reference has.
    pub tokens: AHashSet<Name>,
}

/// Something that the design fails to make occur.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(super) struct Output {
    pub event: Name,
    /// The agent that has to do it, unless any may.
    pub by: Option<Name>,
    pub form: Form,
}

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum Form {
    Message(Name),
    Action,
    Goal,
    /// No token, but a trigger or a wait of this agent needs it.
    Delivery(Name),
}

impl Form {
    pub fn receiver(self) -> Option<Name> {
        match self {
            Self::Message(to) | Self::Delivery(to) => Some(to),
            Self::Action | Self::Goal => None,
        }
    }
}

/// Something that comes to an agent, or to any, near the fault.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(super) struct Input {
    pub event: Name,
    pub agent: Option<Name>,
    /// Whether nothing takes it.
    pub is_loose: bool,
}

struct Case<'a> {
    plans: &'a Plans<'a>,
    check: &'a Outcome,
    fault: &'a Fault,
    script: Script,
    /// Each step of the run, with the doubt that the fault lies just after it.
    run: Vec<(&'a Event, Doubt)>,
    /// The expected tokens, with the doubt that each is the one that is amiss.
    expected: Vec<(&'a Event, Doubt)>,
}

impl Clues {
    pub fn new(plans: &Plans, check: &Outcome, fault: &Fault) -> Self {
        let labels = fault.causes.iter().flat_map(|cause| &cause.diagnostic.labels);
        let blamed = Vec::from_iter(labels.map(|label| label.span).chain([fault.span]));
        let entries = plans.design.references.iter().flat_map(|reference| leaves(&reference.body));
        let goals = plans.design.goals.iter().flat_map(|goal| goal.children.iter().chain([&goal.name]));
        let events = entries.filter_map(|(entry, _)| match *entry {
            Entry::Arrow { name, .. } | Entry::Occurs { name, .. } => Some(name),
            Entry::Ref(_) | Entry::Stop => None,
        });
        let tokens = events.chain(goals.map(|goal| goal.name)).collect();
        let case = Case::new(plans, check, fault);
        let suspects = case.suspects(&blamed, &tokens);
        let (outputs, inputs) = (case.outputs(&suspects), case.inputs(&suspects));
        let mut suspects = suspects.best(usize::MAX);
        // Of plans that are alike, an empty one is the likeliest to lack something.
        suspects.sort_by_key(|&(body, doubt)| (doubt, !plans.bodies[body].block().items.is_empty()));
        suspects.truncate(MOST_SUSPECTS);
        Self { suspects, outputs, inputs, blamed, tokens }
    }
}

impl<'a> Case<'a> {
    fn new(plans: &'a Plans, check: &'a Outcome, fault: &'a Fault) -> Self {
        let script = Script::new(plans.design, check.span);
        let mut case = Self { plans, check, fault, script, run: Vec::new(), expected: Vec::new() };
        // A run that stops where several tokens could come is a fault for each, and any of them may be the one meant.
        let expected = check.faults.iter().filter(|it| it.run == fault.run).flat_map(|it| &it.expected);
        let is_made = |event| case.name(event).is_some_and(|name| plans.makers(name).next().is_some());
        case.expected = expected.take(MOST_EXPECTED).map(|event| (event, 2 * usize::from(is_made(event)))).collect();

        // Where conversations interleave, the step that should have led on may lie far back in the run.
        let mut leaders = Ranking::new();
        for &(event, doubt) in &case.expected {
            leaders.add(case.leaders(event), doubt);
        }
        let steps = fault.run.iter().rev().enumerate().map(|(back, step)| {
            let as_leader = case.name(&step.event).and_then(|name| leaders.doubt(name));
            (&step.event, as_leader.unwrap_or(Doubt::MAX).min(1 + back.min(4)))
        });
        case.run = steps.collect();
        case
    }

    fn name(&self, event: &Event) -> Option<Name> {
        self.plans.design.names.get(&event.name)
    }

    fn leaders(&self, event: &Event) -> Vec<Name> {
        self.name(event).map_or_else(Vec::new, |name| self.script.leaders(name).to_vec())
    }

    /// What the reference has just before the token that deviates.
    fn cues(&self) -> Vec<Name> {
        self.fault.found.as_ref().map_or_else(Vec::new, |found| self.leaders(found))
    }

    fn agent(&self, party: &Option<String>) -> Option<Name> {
        // The plans are written once for all instances, so `Bidder[2]` stands for `Bidder`.
        let party = party.as_deref()?;
        let spellings = [party].into_iter().chain(party.rsplit_once('[').map(|(kind, _)| kind));
        spellings.filter_map(|it| self.plans.design.names.get(it)).find_map(|name| self.plans.players(name).next())
    }

    fn suspects(&self, blamed: &[Span], tokens: &AHashSet<Name>) -> Ranking<usize> {
        let plans = self.plans;
        let mut suspects = Ranking::new();
        suspects.add(blamed.iter().filter_map(|&span| plans.body_at(span)), 0);
        for &(event, doubt) in &self.run {
            suspects.add(plans.body_at(event.span), doubt);
            let takers = self.name(event).into_iter().flat_map(|name| plans.takers_of(name, self.agent(&event.to)));
            suspects.add(takers.map(|link| link.body), doubt);
        }
        for &(event, _) in &self.expected {
            suspects.add(self.name(event).into_iter().flat_map(|name| plans.makers(name)), 2);
        }
        suspects.add(self.cues().into_iter().flat_map(|cue| plans.takers_of(cue, None)).map(|link| link.body), 1);
        // Hidden events show in no run, so the plans that they join are nearly as suspect as each other.
        let step = |link: &Link| if tokens.contains(&link.event) { 3 } else { 1 };
        for doubt in 0..MOST_DOUBT {
            let is_reached = |link: &&Link| suspects.doubt(link.body) == Some(doubt);
            let onward = plans.deliveries.iter().filter(is_reached).flat_map(|it| plans.takers_of(it.event, it.agent));
            let back = plans.takers.iter().filter(is_reached).flat_map(|it| plans.deliverers(it.event, it.agent));
            for link in Vec::from_iter(onward.chain(back)) {
                suspects.add([link.body], doubt + step(&link));
            }
        }
        suspects
    }

    fn outputs(&self, suspects: &Ranking<usize>) -> Vec<(Output, Doubt)> {
        let mut outputs = Ranking::new();
        for &(token, doubt) in &self.expected {
            outputs.add(self.output(token), 2 * doubt);
        }
        let names = &self.plans.design.names;
        for link in &self.plans.takers {
            let (Some(agent), Some(doubt)) = (link.agent, suspects.doubt(link.body)) else { continue };
            let is_entry = self.check.entries.contains(&format!("{}.{}", &names[agent], &names[link.event]));
            let is_token = matches!(self.script.entry(link.event), Some(Entry::Arrow { .. }));
            if self.plans.is_unserved(link.event, agent) && !is_token {
                let output = Output { event: link.event, by: None, form: Form::Delivery(agent) };
                outputs.add([output], doubt.saturating_sub(2) + 5 * usize::from(is_entry));
            }
        }
        outputs.best(MOST_OUTPUTS)
    }

    /// Nothing, for a percept.
    fn output(&self, token: &Event) -> Option<Output> {
        let event = self.name(token)?;
        let (by, form) = match self.script.entry(event) {
            Some(Entry::Arrow { .. }) => {
                (Some(self.agent(&token.from)?), self.agent(&token.to).map_or(Form::Action, Form::Message))
            }
            Some(Entry::Occurs { kind: Occurrence::Percept, .. }) => return None,
            Some(Entry::Occurs { kind: Occurrence::Action, .. }) => (None, Form::Action),
            _ => (None, Form::Goal),
        };
        Some(Output { event, by, form })
    }

    fn inputs(&self, suspects: &Ranking<usize>) -> Vec<(Input, Doubt)> {
        let plans = self.plans;
        let input = |event, agent| Input { event, agent, is_loose: plans.takers_of(event, agent).next().is_none() };
        let mut inputs = Ranking::new();
        let expected = self.expected.iter().map(|&(event, _)| (event, 0)).filter(|_| self.fault.found.is_some());
        for (token, doubt) in self.run.iter().copied().chain(expected) {
            let Some(input) = self.name(token).map(|event| input(event, self.agent(&token.to))) else { continue };
            if plans.percepts.contains(&input.event) || plans.deliverers(input.event, input.agent).next().is_some() {
                inputs.add([input], doubt + if input.is_loose { 0 } else { 3 });
            }
        }
        for cue in self.cues() {
            inputs.add(plans.deliverers(cue, None).map(|link| input(cue, link.agent)), 1);
        }
        for link in &plans.deliveries {
            let doubt = suspects.doubt(link.body).map_or(MOST_DOUBT, |doubt| 1 + doubt);
            inputs.add(Some(input(link.event, link.agent)).filter(|it| it.is_loose), doubt);
        }
        inputs.best(MOST_INPUTS)
    }
}
