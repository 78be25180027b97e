//! A design's plans, numbered and indexed once for all its checks.
//!
//! Instances are spelt out here. Each is an agent of its own, `each`, `some` and bounded loops are copies of their
//! blocks, and a plan that needs its `sender` has a copy for each agent that can be that.

mod bodies;
mod dead_code;
mod declarations;
mod failure;
mod formulas;
mod senders;
mod statements;

use std::ops::Range;

use ahash::{AHashMap, AHashSet};
use smallvec::SmallVec;

pub(super) use formulas::{Formula, FormulaId, Purpose};

use super::Loops;
use crate::data::{Type, Value, Vocabulary};
use crate::model::{Agent, Block, Design, Expression, Ident, Plan, Shape, Step, unknown};
use crate::source::{Diagnostic, Name, Span};

/// The greatest bound of a loop. Later stages recurse over the rounds that may be left out.
const MOST_ROUNDS: Value = 1000;

/// One instance.
pub(super) type AgentId = usize;
pub(super) type BodyId = usize;
pub(super) type SiteId = usize;
pub(super) type InboxId = usize;
/// A variable of one instance. It is the slot by which a formula reads it.
pub(super) type VariableId = usize;

/// What a statement does. A `write` is spelt out as posts.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Verb {
    Post,
    Send(Option<Ident>),
    Act,
    Achieve,
    Wait,
    Realise,
    Set(VariableId, FormulaId),
    /// `wait until`
    Until(FormulaId),
    /// It opens a region of an `alt`, and passes if the condition can have this value. Some region always can.
    Test(FormulaId, bool),
    /// As a test for truth, but in one step with the next statement.
    Guard(FormulaId),
    /// It opens a region of a `par`, which runs if the condition holds as the `par` begins.
    Among(FormulaId),
    /// The thread may pass over the next so many steps, which are the rounds that a bounded loop has left.
    MayLeave(usize),
    Fail,
}

/// One statement.
pub(super) struct Site {
    pub body: BodyId,
    pub agent: AgentId,
    pub verb: Verb,
    /// It is that of the agent, unless the verb [has an event](Verb::has_event).
    pub name: Name,
    /// The one instance that a `send` goes to, or that a `wait` is for.
    pub party: Option<AgentId>,
    pub span: Span,
    /// The innermost `loop` or `forever` around it that has no bounds.
    pub in_loop: Option<Span>,
    /// Whether its plan cannot get to it, as after a `fail` or under a condition that never holds.
    pub never_runs: bool,
}

/// A plan or a `start` block.
pub(super) struct Body<'d> {
    pub agent: AgentId,
    pub plan: Option<&'d Plan>,
    pub span: Span,
    pub triggers: Vec<InboxId>,
    /// Whether it starts when its triggers fail, and not when they are delivered.
    pub handles_failure: bool,
    /// Who has delivered its trigger, where that is told apart.
    pub sender: Option<AgentId>,
    pub context: Option<FormulaId>,
    pub can_fail: bool,
    /// None of them is derived.
    pub steps: Block<SiteId>,
    pub sites: Range<SiteId>,
}

/// An event that an agent can take, by a plan or a `wait`.
pub(super) struct Inbox {
    pub agent: AgentId,
    pub name: Name,
    pub origin: Origin,
    /// Those on its failure too, if it has any other.
    pub plans: Vec<BodyId>,
    pub waits: Vec<SiteId>,
    /// Whether a delivery can fail, in spite of all retries and failure plans.
    pub can_fail: bool,
}

/// Whose deliveries an inbox gets.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(super) enum Origin {
    /// Everyone's, as nothing asks who has made one.
    Anyone,
    Agent(AgentId),
    /// Those that no `send` has led to.
    Nobody,
}

/// An agent, or one of the numbered instances of one.
pub(super) struct Instance {
    /// The position of its declaration.
    pub kind: usize,
    /// From 1.
    pub number: Value,
    name: String,
    pub variables: Range<VariableId>,
}

pub(super) struct Variable {
    pub agent: AgentId,
    pub name: Ident,
    pub of: Type,
    pub initial: Value,
    writers: Vec<SiteId>,
}

pub(super) struct Index<'d> {
    pub design: &'d Design,
    pub vocabulary: Vocabulary<'d>,
    /// What is wrong with the types and names in the plans. If there is anything, no check can run.
    pub errors: Vec<Diagnostic>,
    pub instances: Vec<Instance>,
    /// For each agent type, whether something names one of its instances by its number.
    pub is_singled_out: Vec<bool>,
    pub variables: Vec<Variable>,
    pub formulas: Vec<Formula>,
    pub sites: Vec<Site>,
    pub bodies: Vec<Body<'d>>,
    pub inboxes: Vec<Inbox>,
    pub starts: Vec<BodyId>,
    pub actors: AHashSet<Name>,
    pub declared_percepts: AHashSet<Name>,
    agents: AHashMap<Name, AgentId>,
    players: AHashMap<Name, Vec<AgentId>>,
    inbox_ids: AHashMap<(AgentId, Name), SmallVec<[InboxId; 2]>>,
    origins: AHashMap<(AgentId, Name, Origin), InboxId>,
    takers: AHashMap<Name, Vec<InboxId>>,
    makers: AHashMap<Name, Vec<SiteId>>,
    untaken: Vec<Name>,
    /// For each agent type, what its text delivers to itself.
    own_posts: Vec<AHashSet<Name>>,
    /// The copies of blocks so far.
    copies: usize,
}

impl Verb {
    /// Whether the statement makes its name occur, or waits for it.
    pub fn has_event(self) -> bool {
        matches!(self, Verb::Post | Verb::Send(_) | Verb::Act | Verb::Achieve | Verb::Wait | Verb::Realise)
    }

    /// What it evaluates.
    pub fn formula(self) -> Option<FormulaId> {
        match self {
            Verb::Set(_, it) | Verb::Until(it) | Verb::Test(it, _) | Verb::Guard(it) | Verb::Among(it) => Some(it),
            _ => None,
        }
    }
}

impl Origin {
    fn of(sender: Option<AgentId>) -> Self {
        sender.map_or(Origin::Nobody, Origin::Agent)
    }
}

impl<'d> Index<'d> {
    pub fn new(design: &'d Design, loops: Loops) -> Self {
        let mut index = Self::declared(design);
        if index.errors.is_empty() {
            bodies::add_all(&mut index, loops);
            index.detach_idle_handlers();
            index.find_failures(loops);
            index.find_dead_code(loops);
        }
        let delivered =
            index.sites.iter().filter(|site| matches!(site.verb, Verb::Post | Verb::Send(_) | Verb::Achieve));
        index.untaken = delivered.map(|site| site.name).filter(|&name| index.takers(name).is_empty()).collect();
        index.untaken.sort_unstable();
        index.untaken.dedup();
        index.errors.sort_by_key(Diagnostic::span);
        index
    }

    /// Whether the agent's text delivers the event to itself. No site need say so, since a plan that minds its sender has
    /// no copy in an instance that nobody sends to.
    pub fn is_posted(&self, inbox: InboxId) -> bool {
        let Inbox { agent, name, .. } = self.inboxes[inbox];
        self.own_posts[self.instances[agent].kind].contains(&name)
    }

    /// Whether the first step of a block can be chosen only as a wait or a test passes.
    pub fn begins_with_wait(&self, block: &[Step<SiteId>]) -> bool {
        block.first().is_some_and(|step| match &step.shape {
            &Shape::Leaf(site) => match self.sites[site].verb {
                Verb::Guard(_) => self.begins_with_wait(&block[1..]),
                verb => matches!(verb, Verb::Wait | Verb::Until(_)),
            },
            Shape::Par(_) | Shape::Opt(_) => false,
            shape => self.split_last_resort(shape.regions()).0.iter().all(|region| self.begins_with_wait(region)),
        })
    }

    /// Parts the copies of a `some` from the region in which it fails for want of an instance, if it has both.
    pub fn split_last_resort<'b>(&self, regions: &'b [Block<SiteId>]) -> (&'b [Block<SiteId>], &'b [Block<SiteId>]) {
        let is_resort = |region: &Block<SiteId>| match region[..] {
            // A `fail` that is written has a span of its own.
            [Step { shape: Shape::Leaf(test), span }, Step { shape: Shape::Leaf(fail), span: same }] => {
                matches!(self.sites[test].verb, Verb::Test(..)) && self.sites[fail].verb == Verb::Fail && span == same
            }
            _ => false,
        };
        regions.split_at(regions.len() - usize::from(regions.len() > 1 && regions.last().is_some_and(is_resort)))
    }

    /// The agent of this name, unless it has numbered instances.
    pub fn agent(&self, name: Name) -> Option<AgentId> {
        self.agents.get(&name).copied()
    }

    /// The agents that a name can stand for: the one so called, or else those that play the role.
    pub fn players(&self, name: Name) -> &[AgentId] {
        self.agents.get(&name).map_or_else(|| listed(&self.players, name), std::slice::from_ref)
    }

    /// The roles of an agent. Each instance of a numbered type plays that type.
    pub fn roles(&self, agent: AgentId) -> impl Iterator<Item = Name> {
        let written = self.declaration(agent);
        written.roles.iter().chain((!written.counts.is_empty()).then_some(&written.name)).map(|role| role.name)
    }

    /// The agents that `each` and `some` go over.
    pub fn all(&self, role: Ident) -> Result<&[AgentId], Diagnostic> {
        let known = || self.agents.keys().chain(self.players.keys()).copied();
        Some(self.players(role.name))
            .filter(|all| !all.is_empty())
            .ok_or_else(|| unknown("agent or role", role, known(), &self.design.names))
    }

    /// The least and the most rounds of a bounded loop.
    pub fn rounds(&self, [least, most]: [&Expression; 2], loops: Loops) -> Result<(Value, Value), Diagnostic> {
        let least = self.vocabulary.count(least, 0..=MOST_ROUNDS, "a loop's least number of rounds")?;
        let most = self.vocabulary.count(most, least..=MOST_ROUNDS, "this loop's greatest number of rounds")?;
        Ok(if loops == Loops::Once { (most.min(1), most.min(1)) } else { (least, most) })
    }

    pub fn declaration(&self, agent: AgentId) -> &'d Agent {
        &self.design.agents[self.instances[agent].kind]
    }

    /// The instance of the agent type at position `kind` that has this number.
    pub fn instance(&self, kind: usize, number: Value) -> AgentId {
        self.instances.partition_point(|instance| instance.kind < kind) + number as usize - 1
    }

    /// An inbox at which the agent takes this event, from whomever.
    pub fn inbox(&self, agent: AgentId, name: Name) -> Option<InboxId> {
        self.inboxes_of(agent, name).next()
    }

    /// The inbox for a delivery that `sender` has made, or that no `send` has led to.
    pub fn inbox_from(&self, agent: AgentId, name: Name, sender: Option<AgentId>) -> Option<InboxId> {
        [Origin::Anyone, Origin::of(sender)]
            .into_iter()
            .find_map(|origin| self.origins.get(&(agent, name, origin)))
            .copied()
    }

    /// The inboxes from which a `wait` takes. There is at least one.
    pub fn awaited(&self, wait: SiteId) -> impl Iterator<Item = InboxId> {
        let Site { agent, name, party, .. } = self.sites[wait];
        self.inboxes_of(agent, name).filter(move |&inbox| match (party, self.inboxes[inbox].origin) {
            (Some(wanted), Origin::Agent(sender)) => wanted == sender,
            (Some(wanted), _) => wanted == agent,
            (None, _) => true,
        })
    }

    /// The statements that set a variable.
    pub fn writers(&self, variable: VariableId) -> &[SiteId] {
        &self.variables[variable].writers
    }

    /// Whether a statement is a `fail`, or achieves a goal that can fail.
    pub fn may_fail(&self, site: SiteId) -> bool {
        self.sites[site].verb == Verb::Fail || self.achieved(site).is_some_and(|inbox| self.inboxes[inbox].can_fail)
    }

    /// The inbox of the goal, if the statement is an `achieve`.
    pub fn achieved(&self, site: SiteId) -> Option<InboxId> {
        let Site { agent, name, body, verb, .. } = self.sites[site];
        (verb == Verb::Achieve).then(|| self.inbox_from(agent, name, self.bodies[body].sender))?
    }

    pub fn inboxes_of(&self, agent: AgentId, name: Name) -> impl Iterator<Item = InboxId> {
        self.inbox_ids.get(&(agent, name)).into_iter().flatten().copied()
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

    pub fn agent_name(&self, agent: AgentId) -> &str {
        &self.instances[agent].name
    }

    /// The plan's name, or `start`.
    pub fn body_name(&self, body: BodyId) -> &'d str {
        self.bodies[body].plan.map_or("start", |plan| self.spelling(plan.name.name))
    }

    /// Each copy of a statement has the same errors, so only the first at a place is kept.
    fn complain(&mut self, error: Diagnostic) {
        if self.errors.len() < crate::read::limits::ERRORS && self.errors.iter().all(|it| it.span() != error.span()) {
            self.errors.push(error);
        }
    }
}

/// The list under `key`, which is empty if there is none.
pub(super) fn listed<K: std::hash::Hash + Eq, T>(lists: &AHashMap<K, Vec<T>>, key: K) -> &[T] {
    lists.get(&key).map_or(&[], Vec::as_slice)
}
