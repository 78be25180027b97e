//! `each`, `some` and bounded loops in a reference.
//!
//! For coverage they have the flows of one copy. A *view* follows one copy of each, and has the others as parts with no
//! written choice, so a flow is covered if it is in any view.

use super::Size;
use super::tokens::{Builder, queue_twins};
use crate::conformance::index::{AgentId, Instance};
use crate::data::Choices;
use crate::model::{Block, Construct, Entry, Shape, steps};
use crate::monitor::Pattern;
use crate::source::{Diagnostic, Name, Span};

/// No further view is made once they have so many steps together. A flow that only a later one shows counts as uncovered.
const MOST_STEPS_OF_VIEWS: usize = 2_000_000;

/// Which copies a view follows.
pub(super) struct Focus {
    choices: Choices,
    /// The instances that are bound, or whose copies it follows.
    chosen: Vec<AgentId>,
}

impl Builder<'_> {
    pub fn add_views(&mut self, script: &Block<Entry>) -> Result<(), Diagnostic> {
        let mut goes_on = steps(script).any(|step| matches!(step.shape, Shape::Derived(..)));
        let (mut choices, mut size) = (Choices::default(), 0);
        while goes_on && size < MOST_STEPS_OF_VIEWS {
            (self.focus, self.size) =
                (Some(Focus { choices, chosen: self.bound.values().copied().collect() }), Size::default());
            let view = self.block(script, 0)?;
            choices = self.focus.take().map(|focus| focus.choices).unwrap_or_default();
            (goes_on, size) = (choices.advance(), size + view.walk().count());
            self.tokens.views.push(view);
        }
        Ok(())
    }

    /// Neither the instance of a `some` nor the number of rounds is a written choice.
    pub fn derived(
        &mut self,
        construct: &Construct,
        block: &Block<Entry>,
        span: Span,
        depth: usize,
    ) -> Result<Pattern, Diagnostic> {
        match construct {
            Construct::Each(quantifier) | Construct::Some(quantifier) => {
                let agents = self.index.instances_of(quantifier, &|name| self.bound.get(&name).copied())?;
                let followed = self.follow_one(&agents, block);
                let copy = |builder: &mut Self, agent| builder.copy((quantifier.name.name, agent), block, span, depth);
                match (construct, followed) {
                    (Construct::Each(_), _) => {
                        let copies = agents
                            .iter()
                            .map(|&it| self.unless_followed(followed == Some(it), |builder| copy(builder, it)));
                        Ok(Pattern::Par(queue_twins(copies.collect::<Result<_, _>>()?)))
                    }
                    _ if agents.is_empty() => Err(super::nothing_to_choose(span)),
                    (_, Some(agent)) => copy(self, agent),
                    (_, None) => {
                        let copies = agents.iter().map(|&it| self.unless_followed(false, |builder| copy(builder, it)));
                        Ok(Pattern::Alt(copies.collect::<Result<_, _>>()?, None))
                    }
                }
            }
            Construct::Let(name, instance) => {
                let agent = self.index.participant(instance, &|name| self.bound.get(&name).copied())?;
                self.copy((name.name, agent), block, span, depth)
            }
            Construct::Times(least, most) => {
                let (least, most) = self.index.rounds([least, most], self.loops)?;
                self.rounds((least as usize, most as usize), block, span, depth)
            }
            Construct::If(_) => unreachable!("only a plan has one"),
        }
    }

    /// A loop in a view. Its other rounds may take other copies.
    pub fn some_round(&mut self, body: &Block<Entry>, depth: usize) -> Result<Pattern, Diagnostic> {
        let others = self.unless_followed(false, |builder| builder.block(body, depth))?;
        Ok(Pattern::Seq(vec![others.without_stops().any_times(), self.block(body, depth)?, others.any_times()]))
    }

    fn rounds(
        &mut self,
        (least, most): (usize, usize),
        block: &Block<Entry>,
        span: Span,
        depth: usize,
    ) -> Result<Pattern, Diagnostic> {
        let focus = self.focus.as_mut().filter(|_| most > 0);
        let followed =
            focus.map(|focus| if has_choice(block) { focus.choices.choose(most as u64) as usize } else { 0 });
        let round = |at: usize| {
            let depth = depth + at.saturating_sub(least);
            self.count(block, span, depth)?;
            let round = self.unless_followed(followed == Some(at), |builder| builder.block(block, depth))?;
            Ok(if Some(at) < followed { round.without_stops() } else { round })
        };
        let mut rounds = (0..most).map(round).collect::<Result<Vec<_>, _>>()?;
        let optional = rounds.split_off(followed.filter(|_| has_choice(block)).map_or(least, |at| least.max(at + 1)));
        let rest = optional
            .into_iter()
            .rfold(Pattern::EMPTY, |rest, it| Pattern::Alt(vec![Pattern::Seq(vec![it, rest]), Pattern::EMPTY], None));
        Ok(Pattern::Seq(rounds.into_iter().chain([rest]).collect()))
    }

    /// The instance whose copy a view follows. Of like instances that it has not chosen yet, the first stands for all.
    fn follow_one(&mut self, agents: &[AgentId], block: &Block<Entry>) -> Option<AgentId> {
        let (index, Focus { choices, chosen }) = (self.index, self.focus.as_mut().filter(|_| has_choice(block))?);
        let is_apart = |agent: AgentId| chosen.contains(&agent) || index.is_singled_out[index.instances[agent].kind];
        let mut kinds = Vec::new();
        let distinct = Vec::from_iter(agents.iter().copied().filter(|&agent| {
            let Instance { kind, .. } = index.instances[agent];
            is_apart(agent) || !kinds.contains(&kind) && (kinds.push(kind), true).1
        }));
        let agent = *distinct.get(choices.choose(distinct.len().max(1) as u64) as usize)?;
        chosen.push(agent);
        Some(agent)
    }

    /// In a view, a copy that is not followed becomes the one region of a choice that nobody has written.
    fn unless_followed(
        &mut self,
        is_followed: bool,
        copy: impl FnOnce(&mut Self) -> Result<Pattern, Diagnostic>,
    ) -> Result<Pattern, Diagnostic> {
        let Some(focus) = self.focus.take_if(|_| !is_followed) else { return copy(self) };
        let copy = copy(self);
        self.focus = Some(focus);
        Ok(Pattern::Alt(vec![copy?], None))
    }

    fn copy(
        &mut self,
        (name, agent): (Name, AgentId),
        block: &Block<Entry>,
        span: Span,
        depth: usize,
    ) -> Result<Pattern, Diagnostic> {
        self.count(block, span, depth)?;
        let hidden = self.bound.insert(name, agent);
        let copy = self.block(block, depth);
        match hidden {
            Some(outer) => self.bound.insert(name, outer),
            None => self.bound.remove(&name),
        };
        copy
    }

    /// Counts a copy of a block towards the limits.
    fn count(&mut self, block: &Block<Entry>, span: Span, depth: usize) -> Result<(), Diagnostic> {
        (0..=steps(block).count()).try_for_each(|_| self.size.add_step(depth, span))
    }
}

fn has_choice(block: &Block<Entry>) -> bool {
    steps(block).any(|step| matches!(step.shape, Shape::Alt(_) | Shape::Opt(_)))
}
