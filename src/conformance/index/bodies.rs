//! Adds the plans of every instance, and the inboxes that start them.

use std::collections::VecDeque;

use ahash::{AHashMap, AHashSet};

use super::formulas::{Frame, Purpose};
use super::statements::Speller;
use super::{AgentId, Body, Inbox, InboxId, Index, Origin, Site, SiteId, Verb, senders};
use crate::conformance::Loops;
use crate::model::{Block, Ident, Plan, Statement, leaves};
use crate::read::limits;
use crate::source::{Name, Span};

struct Adder<'a, 'd> {
    index: &'a mut Index<'d>,
    loops: Loops,
    /// For each agent type, the events that it keeps apart by their senders, each with the plans on it or on its failure.
    told_apart: Vec<AHashMap<Name, Vec<&'d Plan>>>,
    /// For each agent type, what writing each belief posts.
    posts: Vec<AHashMap<Name, Vec<Name>>>,
    /// The inboxes for one sender whose plans have yet to be added.
    empty: VecDeque<InboxId>,
}

/// What a body is a copy of.
#[derive(Clone, Copy)]
struct Source<'d> {
    plan: Option<&'d Plan>,
    span: Span,
    block: &'d Block<Statement>,
    handles_failure: bool,
}

pub(super) fn add_all(index: &mut Index, loops: Loops) {
    let agents = &index.design.agents;
    let told_apart = agents.iter().map(|agent| {
        let mut events = AHashMap::from_iter(senders::told_apart(agent).into_iter().map(|event| (event, Vec::new())));
        for (plan, event) in agent.plans.iter().flat_map(|plan| senders::triggers(plan).map(move |it| (plan, it))) {
            let is_new = |plans: &&mut Vec<&Plan>| plans.last().is_none_or(|&last| !std::ptr::eq(last, plan));
            events.get_mut(&event).filter(is_new).into_iter().for_each(|plans| plans.push(plan));
        }
        events
    });
    let posts = agents.iter().map(|agent| {
        agent.beliefs.iter().map(|it| (it.name.name, it.posts.iter().map(|event| event.name).collect())).collect()
    });
    let mut adder =
        Adder { told_apart: told_apart.collect(), posts: posts.collect(), index, loops, empty: VecDeque::new() };
    (0..adder.index.instances.len()).for_each(|agent| adder.add_agent(agent));
    if adder.told_apart.iter().any(|events| !events.is_empty()) {
        adder.add_copies_for_senders();
    }
}

impl<'d> Adder<'_, 'd> {
    fn is_told_apart(&self, agent: AgentId, event: Name) -> bool {
        self.told_apart[self.index.instances[agent].kind].contains_key(&event)
    }

    fn add_agent(&mut self, agent: AgentId) {
        let written = self.index.declaration(agent);
        for start in &written.starts {
            let source = Source { plan: None, span: start.span, block: &start.body, handles_failure: false };
            self.add_body(agent, source, &[], Origin::Anyone);
        }
        for plan in &written.plans {
            let is_plain = |trigger: &&Ident| !self.is_told_apart(agent, trigger.name);
            let [triggers, failures] =
                [&plan.triggers, &plan.failures].map(|it| Vec::from_iter(it.iter().filter(is_plain)));
            self.add_plan(agent, plan, [triggers, failures], Origin::Anyone);
        }
    }

    fn add_plan(&mut self, agent: AgentId, plan: &'d Plan, [triggers, failures]: [Vec<&Ident>; 2], origin: Origin) {
        let source = Source { plan: Some(plan), span: plan.name.span, block: &plan.body, handles_failure: false };
        // A trigger that the plan realises has occurred already, so each such one starts a body of its own.
        let is_realised = |trigger: &&Ident| plan.realises.iter().any(|goal| goal.name == trigger.name);
        let (realised, others): (Vec<&Ident>, Vec<&Ident>) = triggers.into_iter().partition(is_realised);
        for triggers in realised.chunks(1).chain((!others.is_empty()).then_some(&others[..])) {
            self.add_body(agent, source, triggers, origin);
        }
        if !failures.is_empty() {
            self.add_body(agent, Source { handles_failure: true, ..source }, &failures, origin);
        }
    }

    fn add_body(&mut self, agent: AgentId, source: Source<'d>, triggers: &[&Ident], origin: Origin) {
        let Source { plan, span, block, handles_failure } = source;
        let is_copy = origin != Origin::Anyone || self.index.instances[agent].number > 1;
        if is_copy && self.index.sites.len().max(self.index.bodies.len()) > limits::COPIED_STEPS {
            return self.index.complain(limits::too_many_copies(span));
        }
        let (body, first_site) = (self.index.bodies.len(), self.index.sites.len());
        let has_occurred = |goal: &Ident| !handles_failure && triggers.iter().any(|it| it.name == goal.name);
        let goals = Vec::from_iter(plan.iter().flat_map(|it| &it.realises).filter(|goal| !has_occurred(goal)).copied());
        let triggers = Vec::from_iter(triggers.iter().map(|it| self.inbox(agent, it.name, origin)));
        triggers.iter().for_each(|&inbox| self.index.inboxes[inbox].plans.push(body));
        self.index.starts.extend(plan.is_none().then_some(body));
        let sender = if let Origin::Agent(sender) = origin { Some(sender) } else { None };
        let frame = Frame { body, agent, sender, trigger: triggers.first().copied(), bound: Vec::new() };
        let context = plan.and_then(|plan| plan.context.as_ref()).and_then(|context| {
            let typed = self.index.condition(context, &frame).map_err(|error| self.index.complain(error)).ok()?;
            Some(self.index.add_formula(typed, Purpose::Condition, context.span, &frame))
        });
        let posts = &self.posts[self.index.instances[agent].kind];
        let steps =
            Speller { index: self.index, frame, posts, loops: self.loops, in_loop: None }.body(&goals, block, span);
        let sites = first_site..self.index.sites.len();
        let can_fail = false;
        self.index.bodies.push(Body {
            agent,
            plan,
            span,
            triggers,
            handles_failure,
            sender,
            context,
            can_fail,
            steps,
            sites,
        });
        for site in first_site..self.index.sites.len() {
            let Site { verb, name, .. } = self.index.sites[site];
            if verb == Verb::Wait && !self.is_told_apart(agent, name) {
                let inbox = self.inbox(agent, name, Origin::Anyone);
                self.index.inboxes[inbox].waits.push(site);
            }
        }
    }

    fn inbox(&mut self, agent: AgentId, name: Name, origin: Origin) -> InboxId {
        let Index { origins, inboxes, inbox_ids, takers, .. } = &mut *self.index;
        *origins.entry((agent, name, origin)).or_insert_with(|| {
            let id = inboxes.len();
            inboxes.push(Inbox { agent, name, origin, plans: Vec::new(), waits: Vec::new(), can_fail: false });
            inbox_ids.entry((agent, name)).or_default().push(id);
            takers.entry(name).or_default().push(id);
            self.empty.extend((origin != Origin::Anyone).then_some(id));
            id
        })
    }

    /// Only the senders that some statement can be get a copy, and those copies may send to others.
    fn add_copies_for_senders(&mut self) {
        let design = self.index.design;
        let statements = design.agents.iter().flat_map(|agent| agent.bodies()).flat_map(|body| leaves(body));
        let beliefs = self.posts.iter().flat_map(|posts| posts.values().flatten().copied());
        let made = AHashSet::from_iter(statements.filter_map(|(statement, _)| statement.made()).chain(beliefs));
        let percepts = AHashSet::from_iter(design.outside_events());
        self.open_to_nobody(|_, _, event| percepts.contains(&event) || !made.contains(&event));
        let followed = self.follow_deliveries(0);
        let reached =
            AHashSet::from_iter(self.index.inboxes.iter().map(|it| (self.index.instances[it.agent].kind, it.name)));
        self.open_to_nobody(|index, agent, event| !reached.contains(&(index.instances[agent].kind, event)));
        self.follow_deliveries(followed);
        self.link_waits();
    }

    /// Lets each event of which `is_unsent` says so come with no sender.
    fn open_to_nobody(&mut self, is_unsent: impl Fn(&Index, AgentId, Name) -> bool) {
        for agent in 0..self.index.instances.len() {
            let mut events = Vec::from_iter(self.told_apart[self.index.instances[agent].kind].keys().copied());
            events.retain(|&event| is_unsent(self.index, agent, event));
            events.sort_unstable();
            events.into_iter().for_each(|event| _ = self.inbox(agent, event, Origin::Nobody));
        }
    }

    /// Makes the inboxes that the statements from `next` on deliver to, with their plans, and gives where that ends.
    fn follow_deliveries(&mut self, mut next: SiteId) -> SiteId {
        while self.index.errors.is_empty() {
            if let Some(&Site { agent, verb, name, party, body, .. }) = self.index.sites.get(next) {
                let (receivers, sender) = match (verb, party) {
                    (Verb::Post | Verb::Achieve, _) => (vec![agent], self.index.bodies[body].sender),
                    (Verb::Send(_), Some(to)) => (vec![to], Some(agent)),
                    (Verb::Send(Some(to)), None) => (self.index.players(to.name).to_vec(), Some(agent)),
                    (Verb::Send(None), None) => ((0..self.index.instances.len()).collect(), Some(agent)),
                    _ => (Vec::new(), None),
                };
                for to in receivers {
                    self.is_told_apart(to, name).then(|| self.inbox(to, name, Origin::of(sender)));
                }
                next += 1;
            } else if let Some(inbox) = self.empty.pop_front() {
                let Inbox { agent, name, origin, .. } = self.index.inboxes[inbox];
                for plan in self.told_apart[self.index.instances[agent].kind][&name].clone() {
                    let named =
                        [&plan.triggers, &plan.failures].map(|all| all.iter().filter(|it| it.name == name).collect());
                    self.add_plan(agent, plan, named, origin);
                }
            } else {
                break;
            }
        }
        next
    }

    fn link_waits(&mut self) {
        let is_unlinked = |site: &Site| site.verb == Verb::Wait && self.is_told_apart(site.agent, site.name);
        let waits = Vec::from_iter((0..self.index.sites.len()).filter(|&site| is_unlinked(&self.index.sites[site])));
        for &wait in &waits {
            let Site { agent, name, party, .. } = self.index.sites[wait];
            if self.index.awaited(wait).next().is_none() {
                self.inbox(agent, name, Origin::of(party));
            }
        }
        for wait in waits {
            Vec::from_iter(self.index.awaited(wait))
                .into_iter()
                .for_each(|inbox| self.index.inboxes[inbox].waits.push(wait));
        }
    }
}
