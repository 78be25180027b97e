//! Whom a message may go to.

use std::collections::BTreeSet;

use super::Follower;
use crate::model::{Block, Shape, Step};
use crate::read::blocks::{one_of, rounds};
use crate::read::jason::cast::{AgentId, Instance, Outside};
use crate::read::jason::moves::Party;
use crate::read::jason::syntax::{Key, Sort};
use crate::read::jason::value::{Origin, Value};
use crate::source::Span;

/// The sends of one statement, each with the agents that it may reach. One that has no receiver fails.
pub(super) type Receivers = Block<Option<(Party, Vec<AgentId>)>>;

impl Follower<'_> {
    pub fn everyone_else(&self, span: Span) -> Receivers {
        let is_other = |&agent: &AgentId| agent != self.agent || self.cast.agents[agent].instances > 1;
        leaf(Party::Others, (0..self.cast.agents.len()).filter(is_other), span)
    }

    /// The agents that a message's source may name.
    pub fn senders(&self, source: &Value) -> BTreeSet<AgentId> {
        let agent = |name: &String| if name == "self" { Some(self.agent) } else { Some(self.cast.called(name)?.0) };
        source.constants.iter().filter_map(agent).collect()
    }

    /// `written` is the term that has the value `to`. The message has the content `key`.
    pub fn receivers(&mut self, to: &Value, key: &Key, written: Span, span: Span) -> Receivers {
        let named = BTreeSet::from_iter(to.constants.iter().filter_map(|name| self.cast.called(name)));
        let agents = |instances: &BTreeSet<Instance>| BTreeSet::from_iter(instances.iter().map(|&(agent, _)| agent));
        let (mut regions, nobody) = (Vec::new(), || vec![Step { shape: Shape::Leaf(None), span }]);
        match &to.origin {
            Some(Origin::Sender) => return leaf(Party::Sender, self.senders(to), span),
            Some(Origin::Own) => return leaf(Party::Own, [self.agent], span),
            origin if !named.is_empty() => {
                let told = if let Some(Origin::Teller(key)) = origin { Some(key.clone()) } else { None };
                regions.push(leaf(Party::OneOf(named.clone(), told), agents(&named), span));
            }
            _ => {}
        }
        for name in to.constants.iter().filter(|name| self.cast.called(name).is_none()) {
            regions.push(match name.as_str() {
                "self" => leaf(Party::Own, [self.agent], span),
                _ if self.cast.outside == Outside::Anything => Vec::new(),
                _ if to.only_constant().is_some() => nobody(),
                // A condition such as `Leader \== none` mostly rules it out, and the sets do not show that.
                _ => {
                    self.assume(
                        format!("{} names an agent, so that its `.send` does not fail", self.quoted(written)),
                        written,
                    );
                    Vec::new()
                }
            });
        }
        regions.extend(to.is_free.then(nobody));
        // A variable may seem to have no value, and get one through a term that holds it.
        if to.is_any || to.is_only_free() {
            let takers = BTreeSet::from_iter(self.cast.instances(self.takers(key)));
            self.assume(format!("{} is an agent that can take `{}`", self.quoted(written), key.0), written);
            regions.push(leaf(Party::OneOf(takers.clone(), None), agents(&takers), span));
        }
        if let Some(list) = &to.list {
            let all: Option<BTreeSet<Instance>> =
                list.items.iter().map(|it| self.cast.called(it.only_constant()?)).collect();
            let mut sends = match all.filter(|all| list.is_shuffled && all.len() == list.items.len()) {
                Some(all) => leaf(Party::EachOf(all.clone()), agents(&all), span),
                None => list.in_order().items.iter().flat_map(|it| self.receivers(it, key, written, span)).collect(),
            };
            sends.extend(list.rest.iter().flat_map(|rest| rounds(self.receivers(rest, key, written, span), span)));
            regions.push(sends);
        }
        one_of(regions, span)
    }

    /// The agents that have a plan for this content, or else all others.
    fn takers(&self, key: &Key) -> Vec<AgentId> {
        let takes = |&agent: &AgentId| {
            let program = &self.cast.agents[agent].program;
            let named = |&plan: &usize| !program.plans[plan].0.trigger.literal.is_variable;
            [Sort::Addition, Sort::Goal, Sort::Test]
                .into_iter()
                .any(|sort| program.plans_on(sort, key).iter().any(named))
        };
        let others =
            || (0..self.cast.agents.len()).filter(|&it| it != self.agent || self.cast.agents[it].instances > 1);
        let takers = Vec::from_iter(others().filter(takes));
        if takers.is_empty() { others().collect() } else { takers }
    }
}

pub(super) fn leaf(party: Party, agents: impl IntoIterator<Item = AgentId>, span: Span) -> Receivers {
    let agents = Vec::from_iter(agents);
    Vec::from_iter((!agents.is_empty()).then_some(Step { shape: Shape::Leaf(Some((party, agents))), span }))
}
