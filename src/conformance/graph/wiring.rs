//! What each statement does in one check: which token it makes, and to whom it delivers.
//!
//! Nothing is worked out ahead, so a check costs time only for the plans near its tokens.

use ahash::AHashMap;
use fixedbitset::FixedBitSet;
use smallvec::{SmallVec, smallvec};

use crate::conformance::index::{AgentId, BodyId, Inbox, InboxId, Index, Origin, Site, SiteId, Verb};
use crate::conformance::reference::{Binding, Library, TokenKind, Tokens};
use crate::engine::Label;
use crate::model::Reference;
use crate::source::Name;

/// One thing that a statement may do.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub(in crate::conformance) struct Way {
    pub label: Option<Label>,
    /// The receiver of a message.
    pub to: Option<AgentId>,
    /// Where it delivers, if the event can be taken there.
    pub inbox: Option<InboxId>,
}

pub(in crate::conformance) struct Wiring<'a> {
    pub index: &'a Index<'a>,
    pub library: &'a Library<'a>,
    pub tokens: Tokens,
    pub reference: &'a Reference,
    /// The names of the references that the check holds.
    pub conversations: Vec<Name>,
    bound: AHashMap<Name, AgentId>,
}

impl<'a> Wiring<'a> {
    pub fn new(
        index: &'a Index,
        library: &'a Library,
        reference: &'a Reference,
        tokens: Tokens,
        binding: &Binding,
    ) -> Self {
        Self {
            index,
            library,
            tokens,
            reference,
            conversations: reference.conversations(),
            bound: binding.iter().copied().collect(),
        }
    }

    /// The `start` blocks of all agents but those that play a role of the protocol and were left out of it.
    pub fn starts(&self) -> Vec<BodyId> {
        let takes_part = |agent| self.tokens.all.iter().flat_map(|token| token.kind.agents()).any(|it| it == agent);
        let runs =
            |agent: AgentId| !self.index.roles(agent).any(|role| self.bound.contains_key(&role)) || takes_part(agent);
        self.index.starts.iter().copied().filter(|&body| runs(self.index.bodies[body].agent)).collect()
    }

    /// What a statement may do; a run takes any one way. A `wait` has none, nor has one without an event.
    pub fn ways(&self, site: SiteId) -> SmallVec<[Way; 2]> {
        let site = &self.index.sites[site];
        let Site { agent, name, .. } = *site;
        let step = self.tokens.label(name, TokenKind::Step).filter(|&label| self.tokens[label].counts_in(agent));
        match site.verb {
            Verb::Realise => smallvec![Way { label: step, ..Way::default() }],
            Verb::Post | Verb::Achieve => {
                smallvec![Way {
                    label: step,
                    to: None,
                    inbox: self.index.inbox_from(agent, name, self.index.bodies[site.body].sender)
                }]
            }
            Verb::Act => {
                let way =
                    Way { label: step.or(self.tokens.label(name, TokenKind::Action { by: agent })), ..Way::default() };
                let answers = self.assumed_answers(site).into_iter();
                or_else(
                    answers
                        .map(|(percept, _)| Way { inbox: self.index.inbox_from(agent, percept, None), ..way })
                        .collect(),
                    way,
                )
            }
            Verb::Send(address) => {
                let receivers = match address {
                    _ if let Some(to) = site.party => smallvec![to],
                    Some(to) => self
                        .bound
                        .get(&to.name)
                        .map_or_else(|| self.index.players(to.name).into(), |&agent| smallvec![agent]),
                    None => self.unaddressed_receivers(agent, name),
                };
                let way = |to| {
                    let label = step.or(self.tokens.label(name, TokenKind::Message { from: agent, to }));
                    Way { label, to: Some(to), inbox: self.index.inbox_from(to, name, Some(agent)) }
                };
                or_else(receivers.into_iter().map(way).collect(), Way { label: step, ..Way::default() })
            }
            _ => SmallVec::new(),
        }
    }

    /// The percepts that an `act` is taken to bring, each with the name of a reference that says so.
    pub fn assumed_answers(&self, act: &Site) -> Vec<(Name, Name)> {
        let answers = self.library.answers(act.name);
        if answers.iter().any(|answer| self.conversations.contains(&answer.reference)) {
            return Vec::new();
        }
        let is_agent = |party: Name| self.index.players(party).contains(&act.agent);
        let mut assumed = Vec::new();
        for answer in answers.iter().filter(|answer| answer.actor.is_none_or(is_agent)) {
            let can_take = |percept| self.index.inbox(act.agent, percept).is_some();
            let percepts =
                answer.percepts.iter().filter(|(percept, to)| to.map_or_else(|| can_take(*percept), is_agent));
            assumed.extend(percepts.map(|&(percept, _)| (percept, answer.reference)));
        }
        if assumed.iter().any(|&(percept, _)| self.tokens.names(percept)) {
            return Vec::new();
        }
        assumed.sort_unstable();
        assumed.dedup_by_key(|(percept, _)| *percept);
        assumed
    }

    fn unaddressed_receivers(&self, sender: AgentId, message: Name) -> SmallVec<[AgentId; 2]> {
        let receiver = |&label: &Label| match self.tokens[label].kind {
            TokenKind::Message { from, to } if from == sender => Some(to),
            _ => None,
        };
        let named = || self.tokens.named(message).iter().filter_map(receiver);
        let named_takers: SmallVec<_> = named().filter(|&to| self.index.inbox(to, message).is_some()).collect();
        match self.index.takers(message) {
            [] => named().collect(),
            takers if named_takers.is_empty() => {
                let agents = takers.iter().map(|&inbox| (self.index.inboxes[inbox].agent, inbox));
                agents
                    .filter(|&(to, inbox)| self.index.inbox_from(to, message, Some(sender)) == Some(inbox))
                    .map(|it| it.0)
                    .collect()
            }
            _ => named_takers,
        }
    }

    /// The statements, in the whole design, that can make this token.
    pub fn makers(&self, label: Label) -> impl Iterator<Item = SiteId> {
        self.makers_among(label, |_| true)
    }

    /// Those that are `allowed`. Thousands of statements may share a name, so that is asked before anything else.
    pub fn makers_among(&self, label: Label, allowed: impl Fn(SiteId) -> bool) -> impl Iterator<Item = SiteId> {
        let sites = self.index.makers(self.tokens[label].name).iter().copied().filter(move |&site| allowed(site));
        // Each of a thousand instances may have a statement of that name, so those of other parties are passed by cheaply.
        let has_parties = move |site: &Site| match self.tokens[label].kind {
            TokenKind::Message { from, to } => site.agent == from && site.party.is_none_or(|party| party == to),
            _ => true,
        };
        sites.filter(move |&site| {
            has_parties(&self.index.sites[site]) && self.ways(site).iter().any(|way| way.label == Some(label))
        })
    }

    /// The statements, in the whole design, that can deliver to this inbox.
    pub fn deliverers(&self, inbox: InboxId) -> impl Iterator<Item = SiteId> {
        self.deliverers_among(inbox, |_| true)
    }

    /// Likewise for those.
    pub fn deliverers_among(&self, inbox: InboxId, allowed: impl Fn(SiteId) -> bool) -> impl Iterator<Item = SiteId> {
        let Inbox { name, agent: receiver, origin, .. } = self.index.inboxes[inbox];
        let may_reach = move |site: &Site| match site.verb {
            Verb::Send(_) if matches!(origin, Origin::Agent(sender) if sender != site.agent) => false,
            Verb::Send(_) => site.party.is_none_or(|party| party == receiver),
            _ => site.agent == receiver,
        };
        let names = std::iter::once(name).chain(self.library.prompts(name).iter().copied());
        names.flat_map(|name| self.index.makers(name)).copied().filter(move |&site| {
            allowed(site) && may_reach(&self.index.sites[site]) && self.deliveries(site).any(|it| it == inbox)
        })
    }

    pub fn deliveries(&self, site: SiteId) -> impl Iterator<Item = InboxId> + use<> {
        self.ways(site).into_iter().filter_map(|way| way.inbox)
    }

    pub fn makes_token(&self, site: SiteId) -> bool {
        self.ways(site).iter().any(|way| way.label.is_some())
    }

    pub fn plans_on(&self, inboxes: impl IntoIterator<Item = InboxId>) -> impl Iterator<Item = BodyId> {
        inboxes.into_iter().flat_map(|inbox| self.index.inboxes[inbox].plans.iter().copied())
    }

    /// The inboxes that a body's statements can deliver to.
    pub fn outbox(&self, body: BodyId) -> impl Iterator<Item = InboxId> {
        self.index.bodies[body].sites.clone().flat_map(|site| self.deliveries(site))
    }

    /// These bodies, and the plans that they lead to.
    pub fn downstream(&self, bodies: impl IntoIterator<Item = BodyId>) -> FixedBitSet {
        let mut reached = FixedBitSet::with_capacity(self.index.bodies.len());
        self.extend_downstream(&mut reached, bodies);
        reached
    }

    /// Adds to `reached` these bodies and the plans that they lead to.
    pub fn extend_downstream(&self, reached: &mut FixedBitSet, bodies: impl IntoIterator<Item = BodyId>) {
        let (mut open, mut opened) = (Vec::from_iter(bodies), ahash::AHashSet::new());
        while let Some(body) = open.pop() {
            if !reached.put(body) {
                open.extend(self.plans_on(self.outbox(body).filter(|&inbox| opened.insert(inbox))));
            }
        }
    }

    /// These statements and those that lead to them, through `allowed` statements and `passable` triggers only.
    pub fn upstream(
        &self,
        sites: impl IntoIterator<Item = SiteId>,
        allowed: impl Fn(SiteId) -> bool,
        passable: impl Fn(InboxId) -> bool,
    ) -> FixedBitSet {
        let mut reached = FixedBitSet::with_capacity(self.index.sites.len());
        let (mut open, mut opened) = (Vec::from_iter(sites), ahash::AHashSet::new());
        while let Some(site) = open.pop() {
            if allowed(site) && !reached.put(site) {
                let triggers = self.triggers(site).filter(|&inbox| passable(inbox) && opened.insert(inbox));
                open.extend(triggers.flat_map(|inbox| self.deliverers_among(inbox, &allowed)));
            }
        }
        reached
    }

    /// The triggers of the plan that holds a statement.
    pub fn triggers(&self, site: SiteId) -> impl Iterator<Item = InboxId> + use<'a> {
        self.index.bodies[self.index.sites[site].body].triggers.iter().copied()
    }

    /// Whether the reference names the event of this inbox.
    pub fn names(&self, inbox: InboxId) -> bool {
        self.tokens.names(self.index.inboxes[inbox].name)
    }
}

fn or_else(ways: SmallVec<[Way; 2]>, otherwise: Way) -> SmallVec<[Way; 2]> {
    if ways.is_empty() { smallvec![otherwise] } else { ways }
}
