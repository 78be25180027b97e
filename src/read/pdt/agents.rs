//! A project's agents, each with the plans of all its capabilities.

use ahash::{AHashMap, AHashSet};

use super::graph::Object;
use super::plans::{Outline, Triggered};
use super::project::{Entity, Project};
use super::protocols::Conversations;
use crate::model::Ident;
use crate::read::builder::Builder;
use crate::source::Diagnostic;

pub(super) fn declare(
    project: &Project,
    conversations: &Conversations,
    builder: &mut Builder,
) -> Result<(), Diagnostic> {
    let (writers, sent) = (project.graph.pairs("writingEntities"), messages_by_sender(project));
    let mut outlines = AHashMap::new();
    for agent in project.all("agents") {
        let parts = with_capabilities(agent, project);
        builder.reserve_copies(parts.len(), agent.name.span)?;
        let identities: Vec<_> = std::iter::once(agent.name).chain(project.names(agent.object, "roles")).collect();
        let mut seen = AHashSet::new();
        let mut plans = Vec::new();
        for plan in parts.iter().flat_map(|&part| project.entities(part, "includedPlans")) {
            if seen.insert(plan.object) {
                let outline = outlines.entry(plan.object);
                let outline = outline.or_insert_with(|| Outline::new(plan, project, &writers, conversations, builder));
                plans.push(outline.owned_by(&identities, conversations, builder)?);
            }
        }
        let messages = parts.iter().filter_map(|part| sent.get(part)).flatten().copied();
        let owns: Vec<_> = messages.chain(parts.iter().flat_map(|&part| project.names(part, "actions"))).collect();
        builder.reserve_copies(owns.len(), agent.name.span)?;
        let declared = builder.agent(agent.name);
        declared.roles.extend(&identities[1..]);
        declared.plans.extend(plans);
        declared.owns.extend(owns);
    }
    note_assumptions(project, &outlines, builder);
    Ok(())
}

/// The agent and the capabilities that it includes, at any depth, each once.
fn with_capabilities(agent: Entity, project: &Project) -> Vec<Object> {
    let (mut parts, mut seen) = (vec![agent.object], AHashSet::from([agent.object]));
    let mut next = 0;
    while let Some(&part) = parts.get(next) {
        parts.extend(project.entities(part, "includedCapabilities").map(|it| it.object).filter(|&it| seen.insert(it)));
        next += 1;
    }
    parts
}

/// The messages drawn as leaving each entity. An agent's own list of messages does not say which way they go.
fn messages_by_sender(project: &Project) -> AHashMap<Object, Vec<Ident>> {
    let mut sent = AHashMap::<_, Vec<_>>::new();
    for message in project.all("messages") {
        let arrows = project.graph.list(message.object, "distribution");
        for sender in arrows.flat_map(|arrow| project.graph.list(arrow, "fromEntities")) {
            sent.entry(sender).or_default().push(message.name);
        }
    }
    sent
}

fn note_assumptions(project: &Project, outlines: &AHashMap<Object, Outline>, builder: &mut Builder) {
    let plans = |wanted: Option<Triggered>| -> Vec<Ident> {
        let triggered = |plan: &Entity| outlines.get(&plan.object).map(|outline| outline.triggered);
        project.all("plans").filter(|plan| triggered(plan) == wanted).map(|plan| plan.name).collect()
    };
    if !outlines.is_empty() {
        builder.note(Diagnostic::new("PDT records no order inside a plan, so a plan does all its steps, in any order"));
    }
    builder.note_on("plans with no trigger start on any input that is not a reply", &plans(Some(Triggered::ByInputs)));
    builder.note_on("plans with no input to start on may start by themselves", &plans(Some(Triggered::OnItsOwn)));
    builder.note_on("plans that belong to no agent are skipped", &plans(None));
}
