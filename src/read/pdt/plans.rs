//! What a plan does, guessed from its inputs and outputs, which are all that PDT records.

use ahash::AHashSet;

use super::graph::Object;
use super::project::{Entity, Project};
use super::protocols::Conversations;
use crate::model::{Ident, Plan, Statement};
use crate::read::blocks::any_order;
use crate::read::builder::{Builder, distinct};
use crate::source::{Diagnostic, Name};

/// Where a plan's triggers come from.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Triggered {
    AsDeclared,
    ByInputs,
    OnItsOwn,
}

/// A plan, apart from the agents that own it.
pub(super) struct Outline {
    name: Ident,
    pub triggered: Triggered,
    triggers: Vec<Ident>,
    goals: Vec<Ident>,
    messages: Vec<Ident>,
    /// The statements that are the same whoever owns it.
    others: Vec<Statement>,
}

impl Outline {
    /// `writers` pairs each data connection with the entities that write through it.
    pub fn new(
        plan: Entity,
        project: &Project,
        writers: &AHashSet<(Object, Object)>,
        conversations: &Conversations,
        builder: &mut Builder,
    ) -> Self {
        let names = |fields: &[&str]| unique(fields.iter().flat_map(|field| project.names(plan.object, field)));
        let (messages, actions) = (names(&["outgoingMessages"]), names(&["actions"]));
        let written = project.graph.list(plan.object, "data").filter(|&link| writers.contains(&(link, plan.object)));
        let written = written.filter_map(|link| project.entity(link));
        let posts = unique(written.flat_map(|data| project.names(data.object, "postedEvents")));

        let declared: AHashSet<Name> = project.names(plan.object, "triggers").map(|trigger| trigger.name).collect();
        let is_reply = conversations.replies_to(&[&messages[..], &actions].concat());
        let (mut triggers, waits): (Vec<_>, Vec<_>) =
            names(&["triggers", "incomingMessages", "percepts"]).into_iter().partition(|input| {
                if declared.is_empty() { !is_reply(input.name) } else { declared.contains(&input.name) }
            });
        let triggered = if triggers.is_empty() {
            let stem = format!("{} (start)", &builder.names()[plan.name.name]);
            triggers.push(builder.fresh_name(&stem, plan.name.span));
            Triggered::OnItsOwn
        } else if declared.is_empty() {
            Triggered::ByInputs
        } else {
            Triggered::AsDeclared
        };

        let each =
            |names: Vec<Ident>, statement: fn(Name) -> Statement| names.into_iter().map(move |it| statement(it.name));
        let others =
            each(actions, Statement::Act).chain(each(posts, Statement::Post)).chain(each(waits, Statement::Wait));
        Self { name: plan.name, triggered, triggers, goals: names(&["goals"]), messages, others: others.collect() }
    }

    /// The plan as one agent has it. `identities` are the agent's name and its roles.
    pub fn owned_by(
        &self,
        identities: &[Ident],
        conversations: &Conversations,
        builder: &mut Builder,
    ) -> Result<Plan, Diagnostic> {
        let span = self.name.span;
        builder.reserve_copies(self.triggers.len() + self.goals.len() + self.others.len(), span)?;
        let mut statements = Vec::new();
        for &Ident { name: message, .. } in &self.messages {
            let audience = identities.iter().find_map(|sender| conversations.audience(sender.name, message));
            builder.reserve_copies(audience.map_or(1, <[_]>::len), span)?;
            match audience {
                Some(receivers) => {
                    statements.extend(receivers.iter().map(|&to| Statement::Send { message, to: Some(to) }))
                }
                None => statements.push(Statement::Send { message, to: None }),
            }
        }
        statements.extend_from_slice(&self.others);
        // Each statement points at the plan: that is what the designer can find and change in PDT.
        let step = (!statements.is_empty()).then(|| any_order(statements.into_iter().map(|it| (it, span)), span));
        let (triggers, realises) = (self.triggers.clone(), self.goals.clone());
        Ok(Plan { realises, unordered: true, ..Plan::new(self.name, triggers, Vec::from_iter(step)) })
    }
}

fn unique(names: impl Iterator<Item = Ident>) -> Vec<Ident> {
    let mut names = names.collect();
    distinct(&mut names);
    names
}
