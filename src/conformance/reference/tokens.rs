//! The tokens of one check, and the pattern that the reference makes of them.

use std::collections::BTreeSet;

use ahash::AHashMap;

use super::copies::Focus;
use super::goals::Goals;
use super::script::{Part, map_participants};
use super::{Binding, Library, Size};
use crate::conformance::Loops;
use crate::conformance::index::{AgentId, Index, listed};
use crate::engine::Label;
use crate::model::{Block, Entry, Ident, Occurrence, Refinement, Shape, Step, leaves};
use crate::monitor::Pattern;
use crate::source::{Diagnostic, Name, Span};

/// What tells a token from others of its name.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(in crate::conformance) enum TokenKind {
    Message {
        from: AgentId,
        to: AgentId,
    },
    /// An `act` names no actor, so the actor tells no two actions apart.
    Action {
        by: AgentId,
    },
    Percept {
        from: Name,
        to: AgentId,
    },
    /// A scenario has one token for each name.
    Step,
}

impl TokenKind {
    /// The agents that take part in a token of a protocol.
    pub fn agents(self) -> impl Iterator<Item = AgentId> {
        let (one, other) = match self {
            TokenKind::Message { from, to } => (Some(from), Some(to)),
            TokenKind::Action { by: agent } | TokenKind::Percept { to: agent, .. } => (Some(agent), None),
            TokenKind::Step => (None, None),
        };
        one.into_iter().chain(other)
    }
}

pub(in crate::conformance) struct Token {
    pub name: Name,
    pub kind: TokenKind,
    /// Where it is first written.
    pub span: Span,
    pub is_percept: bool,
    pub is_goal: bool,
    /// The actor that an action first goes to.
    pub actor: Option<Name>,
    /// The agents in which a step counts, unless it does in all.
    agents: Option<BTreeSet<AgentId>>,
}

impl Token {
    pub fn counts_in(&self, agent: AgentId) -> bool {
        self.agents.as_ref().is_none_or(|agents| agents.contains(&agent))
    }
}

/// Tokens are labelled in the order in which the reference first has them.
pub(in crate::conformance) struct Tokens {
    pub all: Vec<Token>,
    /// One round of the reference.
    pub pattern: Pattern,
    /// If it has copies with choices in them: for each way to follow one copy, the round with only that one's written.
    pub views: Vec<Pattern>,
    labels: AHashMap<(Name, TokenKind), Label>,
    by_name: AHashMap<Name, Vec<Label>>,
}

impl Tokens {
    pub fn new(
        index: &Index,
        library: &Library,
        script: &Block<Entry>,
        binding: &Binding,
        loops: Loops,
    ) -> Result<Self, Diagnostic> {
        let tokens = Self {
            all: Vec::new(),
            pattern: Pattern::EMPTY,
            views: Vec::new(),
            labels: AHashMap::new(),
            by_name: AHashMap::new(),
        };
        // A scenario has one token for each name, so a step by any instance counts in them all.
        let script = &map_participants(script, &mut |part, it, role| role.filter(|_| part == Part::By).unwrap_or(it));
        let bound = binding.iter().copied().collect();
        let mut written = AHashMap::<Name, Vec<Option<Ident>>>::new();
        for (entry, _) in leaves(script) {
            if let Entry::Occurs { name, by, .. } = *entry {
                let roles = written.entry(name).or_default();
                roles.extend(roles.iter().all(|role| role.map(|it| it.name) != by.map(|it| it.name)).then_some(by));
            }
        }
        let mut builder =
            Builder { index, goals: &library.goals, bound, written, loops, size: Size::default(), tokens, focus: None };
        builder.tokens.pattern = builder.block(script, 0)?;
        builder.add_views(script)?;
        Ok(builder.tokens)
    }

    pub fn label(&self, name: Name, kind: TokenKind) -> Option<Label> {
        self.labels.get(&(name, kind)).copied()
    }

    /// The labels of the tokens with this name.
    pub fn named(&self, name: Name) -> &[Label] {
        listed(&self.by_name, name)
    }

    /// Whether any token has this name.
    pub fn names(&self, name: Name) -> bool {
        self.by_name.contains_key(&name)
    }

    pub fn labelled(&self) -> impl Iterator<Item = (Label, &Token)> {
        (0..).zip(&self.all)
    }

    fn add(&mut self, name: Name, kind: TokenKind, span: Span) -> (Label, &mut Token) {
        let label = *self.labels.entry((name, kind)).or_insert_with(|| {
            self.by_name.entry(name).or_default().push(self.all.len() as Label);
            let is_percept = matches!(kind, TokenKind::Percept { .. });
            let agents = (kind == TokenKind::Step).then(BTreeSet::new);
            self.all.push(Token { name, kind, span, is_percept, is_goal: false, actor: None, agents });
            self.all.len() as Label - 1
        });
        (label, &mut self.all[label as usize])
    }
}

impl std::ops::Index<Label> for Tokens {
    type Output = Token;

    fn index(&self, label: Label) -> &Token {
        &self.all[label as usize]
    }
}

/// Regions that are one and the same token match the same sequences in a row, and the monitor then need not try each.
pub(super) fn queue_twins(regions: Vec<Pattern>) -> Vec<Pattern> {
    let (mut queues, mut firsts) = (Vec::new(), AHashMap::new());
    for region in regions {
        let first = match region.parts() {
            [Pattern::Token(label, _)] => *firsts.entry(*label).or_insert(queues.len()),
            _ => queues.len(),
        };
        match queues.get_mut(first) {
            Some(Pattern::Seq(queue)) => queue.extend_from_slice(region.parts()),
            _ => queues.push(region),
        }
    }
    queues
}

pub(super) struct Builder<'a> {
    pub index: &'a Index<'a>,
    goals: &'a Goals<'a>,
    pub bound: AHashMap<Name, AgentId>,
    /// For each name that a scenario writes, the role of each step that has it.
    written: AHashMap<Name, Vec<Option<Ident>>>,
    pub loops: Loops,
    pub size: Size,
    pub tokens: Tokens,
    /// While a view is built, and outside the copies that it does not follow.
    pub focus: Option<Focus>,
}

impl Builder<'_> {
    pub fn block(&mut self, block: &Block<Entry>, depth: usize) -> Result<Pattern, Diagnostic> {
        let has_goals =
            block.iter().any(|step| matches!(step.shape, Shape::Leaf(Entry::Occurs { kind: Occurrence::Goal, .. })));
        let lifted = has_goals.then(|| self.goals.lift(block));
        lifted
            .as_ref()
            .unwrap_or(block)
            .iter()
            .map(|step| self.step(step, depth))
            .collect::<Result<_, _>>()
            .map(Pattern::Seq)
    }

    fn step(&mut self, &Step { ref shape, span }: &Step<Entry>, depth: usize) -> Result<Pattern, Diagnostic> {
        if let Shape::Derived(construct, blocks) = shape {
            return self.derived(construct, &blocks[0], span, depth + 1);
        }
        if let (Shape::Loop(body), Loops::Exact, Some(_)) = (shape, self.loops, &self.focus) {
            return self.some_round(body, depth + 1);
        }
        let mut regions =
            shape.regions().iter().map(|region| self.block(region, depth + 1)).collect::<Result<Vec<_>, _>>()?;
        Ok(match *shape {
            Shape::Leaf(Entry::Arrow { from, to, name }) => self.arrow(from.name, to.name, name, span),
            Shape::Leaf(Entry::Occurs { kind, name, by }) => self.occurrence(kind, Ident { name, span }, by, depth)?,
            Shape::Leaf(Entry::Stop) => Pattern::Stop,
            Shape::Leaf(Entry::Ref(_)) => unreachable!("a script has no `ref`"),
            Shape::Par(_) => Pattern::Par(queue_twins(regions)),
            Shape::Alt(_) => Pattern::Alt(regions, Some(span)),
            Shape::Opt(_) => Pattern::Alt(vec![regions.remove(0), Pattern::EMPTY], Some(span)),
            Shape::Loop(_) | Shape::Forever(_) if self.loops == Loops::Once => regions.remove(0),
            Shape::Loop(_) | Shape::Forever(_) => Pattern::Loop(Box::new(regions.remove(0))),
            Shape::Derived(..) => unreachable!("it is matched above"),
        })
    }

    fn arrow(&mut self, from: Name, to: Name, name: Name, span: Span) -> Pattern {
        let agent = |party| self.bound.get(&party).copied().or_else(|| self.index.agent(party));
        let kind = match (agent(from), agent(to)) {
            (Some(from), Some(to)) => TokenKind::Message { from, to },
            (Some(by), None) => TokenKind::Action { by },
            (None, Some(to)) => TokenKind::Percept { from, to },
            (None, None) => unreachable!("no binding is made for a step between two actors"),
        };
        let (label, token) = self.tokens.add(name, kind, span);
        if matches!(kind, TokenKind::Action { .. }) {
            token.actor.get_or_insert(to);
        }
        Pattern::Token(label, span)
    }

    /// A goal that the scenario does not write counts in the same agents as its parent.
    fn occurrence(
        &mut self,
        kind: Occurrence,
        what: Ident,
        by: Option<Ident>,
        depth: usize,
    ) -> Result<Pattern, Diagnostic> {
        self.size.add_step(depth, what.span)?;
        let (label, token) = self.tokens.add(what.name, TokenKind::Step, what.span);
        token.is_percept |= kind == Occurrence::Percept;
        token.is_goal |= kind == Occurrence::Goal;
        let roles = self.written.get(&what.name).map_or(std::slice::from_ref(&by), Vec::as_slice);
        for players in roles.iter().map(|role| role.map_or(&[][..], |role| self.index.players(role.name))) {
            match &mut token.agents {
                Some(agents) if !players.is_empty() => agents.extend(players),
                agents => *agents = None,
            }
        }
        let by = if let [only] = roles { *only } else { by };
        let itself = Pattern::Token(label, what.span);
        let Some(goal) = self.goals.get(what.name).filter(|_| kind == Occurrence::Goal) else { return Ok(itself) };
        let children =
            goal.children.iter().map(|&child| self.occurrence(kind, child, by, depth + 1)).collect::<Result<_, _>>()?;
        let children = match goal.refinement {
            Refinement::And => Pattern::Par(children),
            Refinement::Seq => Pattern::Seq(children),
            Refinement::Or => Pattern::Alt(children, None),
        };
        Ok(Pattern::EitherOrBoth(Box::new([itself, children])))
    }
}
