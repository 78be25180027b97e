//! The statements that can never run, whatever the rest of the design does.

use std::collections::BTreeSet;

use super::{BodyId, FormulaId, Inbox, InboxId, Index, SiteId, Verb};
use crate::conformance::Loops;
use crate::data::Value;
use crate::model::{Shape, Step};

/// Follows the text of plans as far as they can get.
struct Reader<'a> {
    index: &'a Index<'a>,
    loops: Loops,
    first_values: Vec<Value>,
    /// For each inbox, its plans that are not yet known never to succeed.
    hopeful: Vec<usize>,
    dead: Vec<SiteId>,
}

impl Index<'_> {
    /// An event with no ordinary plan never fails, so it starts none of the plans on its failure, and they do not take it.
    pub(super) fn detach_idle_handlers(&mut self) {
        for id in 0..self.inboxes.len() {
            let Inbox { agent, name, origin, ref mut plans, .. } = self.inboxes[id];
            if plans.is_empty() || plans.iter().any(|&plan| !self.bodies[plan].handles_failure) {
                continue;
            }
            plans.drain(..).for_each(|plan| self.bodies[plan].triggers.retain(|&it| it != id));
            if self.inboxes_of(agent, name).all(|it| self.inboxes[it].waits.is_empty()) {
                self.origins.remove(&(agent, name, origin));
                self.inbox_ids.entry((agent, name)).or_default().retain(|it| *it != id);
                self.takers.entry(name).or_default().retain(|&it| it != id);
            }
        }
    }

    pub(super) fn find_dead_code(&mut self, loops: Loops) {
        let first_values = self.variables.iter().map(|it| it.initial).collect();
        let hopeful = self.inboxes.iter().map(|it| it.plans.len()).collect();
        let mut reader = Reader { index: self, loops, first_values, hopeful, dead: Vec::new() };
        let (mut open, mut hopeless) = (BTreeSet::from_iter(0..self.bodies.len()), BTreeSet::new());
        while let Some(body) = open.pop_first() {
            if reader.can_succeed(body) || !hopeless.insert(body) {
                continue;
            }
            for &inbox in &self.bodies[body].triggers {
                reader.hopeful[inbox] -= 1;
                if reader.hopeful[inbox] == 0 {
                    let makers = self.makers(self.inboxes[inbox].name).iter();
                    open.extend(makers.filter(|&&it| self.achieved(it) == Some(inbox)).map(|&it| self.sites[it].body));
                }
            }
        }
        reader.dead.into_iter().for_each(|site| self.sites[site].never_runs = true);
    }
}

impl Reader<'_> {
    fn can_succeed(&mut self, body: BodyId) -> bool {
        let body = &self.index.bodies[body];
        // Under `--loops once`, the plan that would not fail may be ruled out.
        let may_fail = |&inbox: &InboxId| self.loops == Loops::Once || !self.index.is_covered(inbox, false);
        let is_called = !body.handles_failure || body.triggers.iter().any(may_fail);
        self.passes(&body.steps, is_called && body.context.is_none_or(|context| self.may_be(context, true)))
    }

    /// Whether a thread may get to the end of `block`. It notes the statements that none gets to.
    fn passes(&mut self, block: &[Step<SiteId>], mut is_reached: bool) -> bool {
        // Where each stretch ends that a thread may pass over.
        let mut exits = BTreeSet::new();
        for (at, step) in block.iter().enumerate() {
            is_reached = match &step.shape {
                &Shape::Leaf(site) if is_reached => {
                    exits.extend(match self.index.sites[site].verb {
                        Verb::MayLeave(steps) => Some(at + steps),
                        Verb::Among(_) => Some(block.len() - 1),
                        _ => None,
                    });
                    self.goes_on_after(site)
                }
                &Shape::Leaf(site) => {
                    self.dead.push(site);
                    false
                }
                shape => {
                    let passing = shape.regions().iter().filter(|region| self.passes(region, is_reached)).count();
                    match shape {
                        Shape::Opt(_) => is_reached,
                        Shape::Alt(_) => passing > 0,
                        _ => is_reached && passing == shape.regions().len(),
                    }
                }
            } || exits.contains(&at);
        }
        is_reached
    }

    fn goes_on_after(&self, site: SiteId) -> bool {
        match self.index.sites[site].verb {
            Verb::Fail => false,
            Verb::Test(condition, wanted) => self.may_be(condition, wanted),
            Verb::Until(condition) | Verb::Guard(condition) => self.may_be(condition, true),
            _ => self
                .index
                .achieved(site)
                .is_none_or(|it| self.hopeful[it] > 0 || self.index.inboxes[it].plans.is_empty()),
        }
    }

    /// Only a condition on variables that nothing sets is looked into.
    fn may_be(&self, condition: FormulaId, wanted: bool) -> bool {
        let index = self.index;
        index.reads(condition).into_iter().any(|variable| !index.writers(variable).is_empty())
            || index.formulas[condition].typed.term.can(&self.first_values, |it| it != Ok(Value::from(!wanted)))
    }
}
