//! The plans of a draft as they are written, and what each hands to which other.

use ahash::{AHashMap, AHashSet};

use super::layout::Layout;
use crate::model::Design;
use crate::read::syntax::{Braces, Item, Word, written};
use crate::source::{Name, Span};

/// A plan or a `start` block.
pub(super) struct Body<'a> {
    pub agent: Name,
    pub layout: Layout<'a>,
    pub item: &'a Item<'a>,
}

/// A body's part in handing an event over.
#[derive(Clone, Copy)]
pub(super) struct Link {
    pub event: Name,
    /// The agent that gets it. A `send` with no receiver has none.
    pub agent: Option<Name>,
    pub body: usize,
}

pub(super) struct Plans<'a> {
    pub design: &'a Design,
    pub bodies: Vec<Body<'a>>,
    /// Each `agent` declaration.
    pub agents: Vec<Body<'a>>,
    /// The posts and sends, in the order written.
    pub deliveries: Vec<Link>,
    /// The triggers and waits, in the order written.
    pub takers: Vec<Link>,
    pub percepts: AHashSet<Name>,
    /// The deliveries and the takers of each event.
    by_event: AHashMap<Name, [Vec<Link>; 2]>,
}

impl<'a> Body<'a> {
    pub fn block(&self) -> &'a Braces<'a> {
        &self.item.blocks[0]
    }

    /// Its blocks at any depth, the outer ones first.
    pub fn blocks(&self) -> Vec<&'a Braces<'a>> {
        let (mut blocks, mut next) = (vec![self.block()], 0);
        while let Some(&block) = blocks.get(next) {
            blocks.extend(block.items.iter().flat_map(|item| &item.blocks));
            next += 1;
        }
        blocks
    }

    /// Its statements and blocks at any depth.
    pub fn steps(&self) -> impl Iterator<Item = &'a Item<'a>> + use<'a> {
        self.blocks().into_iter().flat_map(|block| &block.items)
    }

    pub fn statements(&self) -> impl Iterator<Item = &'a Item<'a>> + use<'a> {
        self.steps().filter(|step| step.blocks.is_empty())
    }

    /// Whether `span` starts in `item`, which is a part of this body.
    pub fn holds(&self, item: &Item, span: Span) -> bool {
        span.file == self.layout.file && item.range.contains(&span.range().start)
    }
}

impl<'a> Plans<'a> {
    /// `declarations` are those of the files that `design` was read from.
    pub fn new(design: &'a Design, declarations: impl Iterator<Item = (Layout<'a>, &'a Item<'a>)>) -> Self {
        let mut plans = Self {
            design,
            bodies: Vec::new(),
            agents: Vec::new(),
            deliveries: Vec::new(),
            takers: Vec::new(),
            percepts: design.outside_events().collect(),
            by_event: AHashMap::new(),
        };
        for (layout, item) in declarations.filter(|(_, item)| item.keyword() == "agent") {
            let agent = plans.name(layout, item.words[1]);
            plans.agents.push(Body { agent, layout, item });
            for item in item.blocks[0].items.iter().filter(|member| !member.blocks.is_empty()) {
                plans.add(Body { agent, layout, item });
            }
        }
        for (side, links) in [&plans.deliveries, &plans.takers].into_iter().enumerate() {
            links.iter().for_each(|link| plans.by_event.entry(link.event).or_default()[side].push(*link));
        }
        plans
    }

    fn add(&mut self, body: Body<'a>) {
        let link = |event, agent| Link { event, agent, body: self.bodies.len() };
        let own = |event| link(event, Some(body.agent));
        let mut takers = Vec::from_iter(self.names(&body, body.item, "on").map(own));
        let mut deliveries = Vec::new();
        for statement in body.statements() {
            let events = self.names(&body, statement, statement.keyword());
            match statement.keyword() {
                "wait" => takers.extend(events.map(own)),
                "post" | "achieve" => deliveries.extend(events.map(own)),
                "write" => deliveries.extend(events.flat_map(|belief| self.posts(body.agent, belief)).map(own)),
                "send" => {
                    let receivers = self.names(&body, statement, "to").flat_map(|it| self.players(it)).map(Some);
                    let receivers = Some(Vec::from_iter(receivers)).filter(|it| !it.is_empty()).unwrap_or(vec![None]);
                    deliveries.extend(events.flat_map(|event| receivers.iter().map(move |&to| link(event, to))));
                }
                _ => {}
            }
        }
        self.takers.extend(takers);
        self.deliveries.extend(deliveries);
        self.bodies.push(body);
    }

    pub fn name(&self, layout: Layout, word: Word) -> Name {
        self.design.names.get(&word.spelling(layout.file)).expect("the design was read from this text")
    }

    /// The names after `keyword` in `item`, which is a part of `body`.
    pub fn names<'s>(
        &'s self,
        body: &Body<'a>,
        item: &Item<'a>,
        keyword: &str,
    ) -> impl Iterator<Item = Name> + use<'a, 's> {
        let layout = body.layout;
        item.list(keyword).into_iter().map(move |word| self.name(layout, word))
    }

    pub fn written(&self, name: Name) -> String {
        written(&self.design.names[name])
    }

    /// The agent of this name, or those that play this role.
    pub fn players(&self, name: Name) -> impl Iterator<Item = Name> {
        let agents = self.design.agents.iter();
        agents
            .filter(move |it| it.name.name == name || it.roles.iter().any(|it| it.name == name))
            .map(|it| it.name.name)
    }

    /// Whether an agent is declared with a number of instances.
    pub fn is_numbered(&self, agent: Name) -> bool {
        self.design.agents.iter().any(|it| it.name.name == agent && !it.counts.is_empty())
    }

    fn posts(&self, agent: Name, belief: Name) -> impl Iterator<Item = Name> {
        let beliefs = self.design.agents.iter().filter(move |it| it.name.name == agent).flat_map(|it| &it.beliefs);
        beliefs.filter(move |it| it.name.name == belief).flat_map(|it| &it.posts).map(|event| event.name)
    }

    /// The statements that deliver `event` to `agent`, or to anyone.
    pub fn deliverers(&self, event: Name, agent: Option<Name>) -> impl Iterator<Item = Link> {
        self.links(event, agent, 0)
    }

    /// The triggers and waits that take `event` in `agent`, or in anyone.
    pub fn takers_of(&self, event: Name, agent: Option<Name>) -> impl Iterator<Item = Link> {
        self.links(event, agent, 1)
    }

    fn links(&self, event: Name, agent: Option<Name>, side: usize) -> impl Iterator<Item = Link> {
        let links = self.by_event.get(&event).into_iter().flat_map(move |sides| &sides[side]).copied();
        links.filter(move |link| link.agent.zip(agent).is_none_or(|(one, other)| one == other))
    }

    /// Whether nothing ever brings `event` to a trigger or a wait of `agent`.
    pub fn is_unserved(&self, event: Name, agent: Name) -> bool {
        !self.percepts.contains(&event) && self.deliverers(event, Some(agent)).next().is_none()
    }

    /// The bodies with a statement that makes `event` occur, once for each, and those that realise it.
    pub fn makers(&self, event: Name) -> impl Iterator<Item = usize> {
        self.bodies.iter().enumerate().flat_map(move |(at, body)| {
            let outputs = body.statements().filter(|it| it.keyword() != "wait");
            let made = outputs.flat_map(move |it| self.names(body, it, it.keyword()));
            made.chain(self.names(body, body.item, "realises")).filter(move |&it| it == event).map(move |_| at)
        })
    }

    pub fn body_at(&self, span: Span) -> Option<usize> {
        self.bodies.iter().position(|body| body.holds(body.item, span))
    }
}
