//! A design's plans, numbered and indexed once for all its checks.

use std::ops::Range;

use ahash::{AHashMap, AHashSet};

use crate::model::{Agent, Block, Design, Ident, Plan, Shape, Statement, Step};
use crate::source::{Name, Span};

pub(super) type AgentId = usize;
pub(super) type BodyId = usize;
pub(super) type SiteId = usize;
pub(super) type InboxId = usize;

/// What a statement does with its name. A `write` is spelt out as posts.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Verb {
    Post,
    Send(Option<Ident>),
    Act,
    Achieve,
    Wait,
    Realise,
}

/// One statement.
pub(super) struct Site {
    pub body: BodyId,
    pub agent: AgentId,
    pub verb: Verb,
    pub name: Name,
    pub span: Span,
    /// The innermost `loop` or `forever` around it.
    pub in_loop: Option<Span>,
}

/// A plan or a `start` block.
pub(super) struct Body<'d> {
    pub agent: AgentId,
    pub plan: Option<&'d Plan>,
    pub span: Span,
    pub triggers: Vec<InboxId>,
    pub steps: Block<SiteId>,
    pub sites: Range<SiteId>,
}

/// An event that an agent can take, by a plan or a `wait`.
pub(super) struct Inbox {
    pub agent: AgentId,
    pub name: Name,
    pub plans: Vec<BodyId>,
    pub waits: Vec<SiteId>,
}

pub(super) struct Index<'d> {
    pub design: &'d Design,
    pub sites: Vec<Site>,
    pub bodies: Vec<Body<'d>>,
    pub inboxes: Vec<Inbox>,
    pub starts: Vec<BodyId>,
    pub actors: AHashSet<Name>,
    pub declared_percepts: AHashSet<Name>,
    agents: AHashMap<Name, AgentId>,
    players: AHashMap<Name, Vec<AgentId>>,
    inbox_ids: AHashMap<(AgentId, Name), InboxId>,
    takers: AHashMap<Name, Vec<InboxId>>,
    makers: AHashMap<Name, Vec<SiteId>>,
    untaken: Vec<Name>,
}

impl<'d> Index<'d> {
    pub fn new(design: &'d Design) -> Self {
        let mut index = Self {
            design,
            sites: Vec::new(),
            bodies: Vec::new(),
            inboxes: Vec::new(),
            starts: Vec::new(),
            actors: design.actors.iter().map(|actor| actor.name).collect(),
            declared_percepts: design.percepts.iter().map(|percept| percept.name).collect(),
            agents: design.agents.iter().enumerate().map(|(id, agent)| (agent.name.name, id)).collect(),
            players: AHashMap::new(),
            inbox_ids: AHashMap::new(),
            takers: AHashMap::new(),
            makers: AHashMap::new(),
            untaken: Vec::new(),
        };
        design.agents.iter().enumerate().for_each(|(id, agent)| index.add_agent(id, agent));
        let delivered =
            index.sites.iter().filter(|site| matches!(site.verb, Verb::Post | Verb::Send(_) | Verb::Achieve));
        index.untaken = delivered.map(|site| site.name).filter(|name| !index.takers.contains_key(name)).collect();
        index.untaken.sort_unstable();
        index.untaken.dedup();
        index
    }

    pub fn agent(&self, name: Name) -> Option<AgentId> {
        self.agents.get(&name).copied()
    }

    /// The agents that a name can stand for: the one so called, or else those that play the role.
    pub fn players(&self, name: Name) -> &[AgentId] {
        self.agents.get(&name).map_or_else(|| listed(&self.players, name), std::slice::from_ref)
    }

    pub fn inbox(&self, agent: AgentId, name: Name) -> Option<InboxId> {
        self.inbox_ids.get(&(agent, name)).copied()
    }

    /// The inboxes for this event, of all agents.
    pub fn takers(&self, name: Name) -> &[InboxId] {
        listed(&self.takers, name)
    }

    /// The statements that make this name occur.
    pub fn makers(&self, name: Name) -> &[SiteId] {
        listed(&self.makers, name)
    }

    /// The events that some statement delivers and no agent can take.
    pub fn untaken(&self) -> &[Name] {
        &self.untaken
    }

    pub fn spelling(&self, name: Name) -> &'d str {
        &self.design.names[name]
    }

    pub fn agent_name(&self, agent: AgentId) -> &'d str {
        self.spelling(self.design.agents[agent].name.name)
    }

    /// The plan's name, or `start`.
    pub fn body_name(&self, body: BodyId) -> &'d str {
        self.bodies[body].plan.map_or("start", |plan| self.spelling(plan.name.name))
    }

    fn add_agent(&mut self, id: AgentId, agent: &'d Agent) {
        for role in &agent.roles {
            let players = self.players.entry(role.name).or_default();
            players.extend((players.last() != Some(&id)).then_some(id));
        }
        let mut posts = AHashMap::<Name, Vec<Name>>::new();
        for belief in &agent.beliefs {
            posts.entry(belief.name.name).or_default().extend(belief.posts.iter().map(|event| event.name));
        }
        agent.starts.iter().for_each(|start| self.add_body(id, None, &[], (start.span, &start.body), &posts));
        for plan in &agent.plans {
            // A trigger that the plan realises has occurred already, so each such one starts a body of its own.
            let is_realised = |trigger: &&Ident| plan.realises.iter().any(|goal| goal.name == trigger.name);
            let (realised, others): (Vec<&Ident>, Vec<&Ident>) = plan.triggers.iter().partition(is_realised);
            for triggers in realised.chunks(1).chain((!others.is_empty() || realised.is_empty()).then_some(&others[..]))
            {
                self.add_body(id, Some(plan), triggers, (plan.name.span, &plan.body), &posts);
            }
        }
    }

    fn add_body(
        &mut self,
        agent: AgentId,
        plan: Option<&'d Plan>,
        triggers: &[&Ident],
        (span, block): (Span, &Block<Statement>),
        posts: &AHashMap<Name, Vec<Name>>,
    ) {
        let (body, first_site) = (self.bodies.len(), self.sites.len());
        let goals =
            plan.iter().flat_map(|it| &it.realises).filter(|goal| triggers.iter().all(|it| it.name != goal.name));
        let goals = Vec::from_iter(goals.map(|goal| (goal.name, goal.span)));
        let triggers: Vec<_> = triggers.iter().map(|it| self.add_inbox(agent, it.name)).collect();
        triggers.iter().for_each(|&inbox| self.inboxes[inbox].plans.push(body));
        self.starts.extend(plan.is_none().then_some(body));
        let realises = Step { shape: self.add_all(agent, Verb::Realise, goals.into_iter(), None), span };
        let mut steps = self.add_block(agent, block, posts, None);
        steps.splice(..0, (!realises.shape.regions().is_empty()).then_some(realises));
        self.bodies.push(Body { agent, plan, span, triggers, steps, sites: first_site..self.sites.len() });
    }

    fn add_block(
        &mut self,
        agent: AgentId,
        block: &Block<Statement>,
        posts: &AHashMap<Name, Vec<Name>>,
        in_loop: Option<Span>,
    ) -> Block<SiteId> {
        let add_step = |&Step { ref shape, span }: &Step<Statement>| {
            let mut leaf = |verb, name| Shape::Leaf(self.add_site(agent, verb, name, span, in_loop));
            let shape = match *shape {
                Shape::Leaf(Statement::Post(name)) => leaf(Verb::Post, name),
                Shape::Leaf(Statement::Send { message, to }) => leaf(Verb::Send(to), message),
                Shape::Leaf(Statement::Act(name)) => leaf(Verb::Act, name),
                Shape::Leaf(Statement::Achieve(name)) => leaf(Verb::Achieve, name),
                Shape::Leaf(Statement::Wait(name)) => leaf(Verb::Wait, name),
                Shape::Leaf(Statement::Write(belief)) => {
                    self.add_all(agent, Verb::Post, listed(posts, belief).iter().map(|&event| (event, span)), in_loop)
                }
                _ => {
                    let in_loop =
                        if matches!(shape, Shape::Loop(_) | Shape::Forever(_)) { Some(span) } else { in_loop };
                    shape.map(
                        |_| unreachable!("leaves are matched above"),
                        |it| self.add_block(agent, it, posts, in_loop),
                    )
                }
            };
            Step { shape, span }
        };
        block.iter().map(add_step).collect()
    }

    fn add_all(
        &mut self,
        agent: AgentId,
        verb: Verb,
        names: impl Iterator<Item = (Name, Span)>,
        in_loop: Option<Span>,
    ) -> Shape<SiteId> {
        let region =
            |(name, span)| vec![Step { shape: Shape::Leaf(self.add_site(agent, verb, name, span, in_loop)), span }];
        Shape::Par(names.map(region).collect())
    }

    fn add_site(&mut self, agent: AgentId, verb: Verb, name: Name, span: Span, in_loop: Option<Span>) -> SiteId {
        let site = self.sites.len();
        self.sites.push(Site { body: self.bodies.len(), agent, verb, name, span, in_loop });
        if verb == Verb::Wait {
            let inbox = self.add_inbox(agent, name);
            self.inboxes[inbox].waits.push(site);
        } else {
            self.makers.entry(name).or_default().push(site);
        }
        site
    }

    fn add_inbox(&mut self, agent: AgentId, name: Name) -> InboxId {
        *self.inbox_ids.entry((agent, name)).or_insert_with(|| {
            self.takers.entry(name).or_default().push(self.inboxes.len());
            self.inboxes.push(Inbox { agent, name, plans: Vec::new(), waits: Vec::new() });
            self.inboxes.len() - 1
        })
    }
}

/// The list under `key`, which is empty if there is none.
pub(super) fn listed<K: std::hash::Hash + Eq, T>(lists: &AHashMap<K, Vec<T>>, key: K) -> &[T] {
    lists.get(&key).map_or(&[], Vec::as_slice)
}
