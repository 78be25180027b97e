//! Which events an agent must keep apart by who has delivered them.

use ahash::{AHashMap, AHashSet};

use crate::model::{Agent, Block, Expression, Form, Plan, Shape, Statement, leaves, steps};
use crate::source::Name;

/// The events that a `wait ... from` takes, and the triggers of the plans that use `sender` or hand it on to such an event.
pub(super) fn told_apart(agent: &Agent) -> AHashSet<Name> {
    let statements = agent.bodies().flat_map(|body| leaves(body));
    let awaited =
        statements.filter_map(|(it, _)| if let Statement::WaitFrom(event, _) = *it { Some(event) } else { None });
    let mut open =
        Vec::from_iter(awaited.chain(agent.plans.iter().filter(|plan| uses_sender(plan)).flat_map(triggers)));
    let mut posters = AHashMap::<Name, Vec<&Plan>>::new();
    for plan in agent.plans.iter().filter(|_| !open.is_empty()) {
        posted(agent, &plan.body).for_each(|event| posters.entry(event).or_default().push(plan));
    }
    let mut events = AHashSet::new();
    while let Some(event) = open.pop() {
        if events.insert(event) {
            open.extend(posters.remove(&event).into_iter().flatten().flat_map(triggers));
        }
    }
    events
}

pub(super) fn triggers(plan: &Plan) -> impl Iterator<Item = Name> {
    plan.triggers.iter().chain(&plan.failures).map(|trigger| trigger.name)
}

/// What the agent's text posts, or sends to `self`.
pub(super) fn posted_anywhere(agent: &Agent) -> AHashSet<Name> {
    let sent = agent.bodies().flat_map(|body| leaves(body)).filter_map(|(statement, _)| match statement {
        Statement::SendTo(message, receiver) if receiver.form == Form::Own => Some(*message),
        _ => None,
    });
    agent.bodies().flat_map(|body| posted(agent, body)).chain(sent).collect()
}

/// What a block delivers to its own agent, in the name of the same sender.
fn posted(agent: &Agent, block: &Block<Statement>) -> impl Iterator<Item = Name> {
    leaves(block).flat_map(|(statement, _)| match *statement {
        Statement::Post(event) | Statement::Achieve(event) => vec![event],
        Statement::Write(belief) => agent
            .beliefs
            .iter()
            .filter(|it| it.name.name == belief)
            .flat_map(|it| &it.posts)
            .map(|it| it.name)
            .collect(),
        _ => Vec::new(),
    })
}

fn uses_sender(plan: &Plan) -> bool {
    let in_steps = steps(&plan.body).flat_map(|step| match &step.shape {
        Shape::Leaf(statement) => Vec::from_iter(statement.expression()),
        Shape::Derived(construct, _) => construct.expressions(),
        _ => Vec::new(),
    });
    let mut is_used = false;
    in_steps.chain(&plan.context).for_each(|it: &Expression| it.walk(&mut |part| is_used |= part.form == Form::Sender));
    is_used
}
