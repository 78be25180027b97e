//! A tree as the plans of one agent.

use super::{Event, Plan, Tree};
use crate::generate::mas::{Mas, Step};

pub(super) fn write(mas: &mut Mas, tree: &Tree) {
    let root = Placed { tree, plan: &tree.root, is_awaited: false, is_required: true };
    mas.declaration("agent A", |mas| root.write(mas, "plan root on Begin"));
}

/// A plan, with what its place in the tree implies.
struct Placed<'a> {
    tree: &'a Tree,
    plan: &'a Plan,
    /// Whether a plan above goes on only when this one has ended.
    is_awaited: bool,
    /// Whether the scenario notices if this plan is chosen and makes no token.
    is_required: bool,
}

impl Placed<'_> {
    /// Writes this plan, and then all plans below it.
    fn write(&self, mas: &mut Mas, head: &str) {
        let events = &self.plan.events;
        mas.block(head, |mas| {
            if self.plan.is_parallel {
                mas.par(events.len() as u32, |mas, position| self.write_statement(mas, position as usize));
            } else {
                (0..events.len()).for_each(|position| self.write_statement(mas, position));
            }
        });
        for (position, event) in events.iter().enumerate() {
            let Some(goal) = event.goal else { continue };
            let is_awaited = self.awaits(position);
            let is_required = (event.is_relevant || self.is_required) && self.tree.handling_must_show(event);
            for (index, plan) in self.tree.goals[goal].iter().enumerate() {
                let below = Placed { tree: self.tree, plan, is_awaited, is_required };
                below.write(mas, &format!("plan p{goal}x{index} on {}", event.name));
            }
        }
    }

    fn write_statement(&self, mas: &mut Mas, position: usize) {
        let statement = self.statement(position);
        if !self.plan.events[position].is_relevant {
            return mas.line(statement);
        }
        let later = self.after(position).iter().position(|event| event.is_relevant);
        let later = later.map(|distance| self.statement(position + 1 + distance));
        mas.step(Step { statement, is_required: self.is_required, later });
    }

    fn statement(&self, position: usize) -> String {
        let event = &self.plan.events[position];
        let verb = match event.goal {
            None => "act",
            Some(_) if self.awaits(position) => "achieve",
            Some(_) => "post",
        };
        format!("{verb} {}", event.name)
    }

    fn awaits(&self, position: usize) -> bool {
        self.is_awaited || !self.after(position).is_empty()
    }

    /// The events of this plan that must come after the one at `position`.
    fn after(&self, position: usize) -> &[Event] {
        if self.plan.is_parallel { &[] } else { &self.plan.events[position + 1..] }
    }
}
