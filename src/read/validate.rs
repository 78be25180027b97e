//! The rules that a whole design must keep, whatever formats it came from.
//!
//! What is wrong with one reference alone, such as an unknown participant, is left to its check.

use ahash::{AHashMap, AHashSet};
use petgraph::algo::kosaraju_scc;
use petgraph::graph::{DiGraph, NodeIndex};

use super::builder::distinct;
use super::errors::Errors;
use crate::model::purpose::Purpose;
use crate::model::{Agent, Design, Goal, Ident, Property, Shape, Statement, declared_twice, leaves, steps, unknown};
use crate::source::{Diagnostic, Name, Names, Span};

pub(super) fn design(design: &Design, errors: &mut Errors) {
    let names = &design.names;
    let actors = design.actors.iter().map(|actor| (actor.name, actor.span)).collect();
    errors.extend(declared_twice("protocol or scenario", design.references.iter().map(|it| it.name), names));
    errors.extend(checks_with_one_name(design));
    errors.extend(declared_twice("constant", design.constants.iter().map(|it| it.name), names));
    errors.extend(wrong_subjects(design));
    errors.extend(wrong_environments(design));
    errors.extend(declared_twice("goal", design.goals.iter().map(|goal| goal.name), names));
    errors.extend(goal_cycles(&design.goals).iter().map(|cycle| own_descendant(cycle, names)));
    errors.extend(agents_that_are_actors(design, &actors));
    errors.extend(unknown_places(design));
    errors.extend(wrong_receivers(design, &actors));
    errors.extend(design.agents.iter().flat_map(|agent| unknown_beliefs(agent, names)));
}

/// A check is picked and reported by its name. Two references with one name have their own message.
fn checks_with_one_name(design: &Design) -> impl Iterator<Item = Diagnostic> {
    let mut references = Vec::from_iter(design.references.iter().map(|it| it.name));
    distinct(&mut references);
    let help = "every protocol, scenario, system, process, property, environment and purpose needs a name of its own";
    declared_twice("name", references.into_iter().chain(besides_references(design)), &design.names)
        .map(|error| error.help(help.to_owned()))
}

/// All else whose name no protocol or scenario may have.
pub(super) fn besides_references(design: &Design) -> impl Iterator<Item = Ident> {
    let simulated = design.environments.iter().map(|it| it.name).chain(design.purposes.iter().map(|it| it.name));
    subjects(design).chain(design.properties.iter().map(|it| it.name)).chain(simulated)
}

/// The systems and processes.
fn subjects(design: &Design) -> impl Iterator<Item = Ident> {
    design.systems.iter().map(|it| it.name).chain(design.processes.iter().map(|it| it.name))
}

fn wrong_subjects(design: &Design) -> impl Iterator<Item = Diagnostic> {
    let known: AHashSet<Name> =
        subjects(design).chain(design.references.iter().map(|it| it.name)).map(|it| it.name).collect();
    design.properties.iter().filter_map(move |&Property { subject, .. }| {
        let what = "system, process, protocol or scenario";
        (!known.contains(&subject.name)).then(|| unknown(what, subject, known.iter().copied(), &design.names))
    })
}

/// A caveat on a misspelt agent or event would quietly concern no check.
fn unknown_places(design: &Design) -> impl Iterator<Item = Diagnostic> {
    let triggers =
        |agent: &Agent| AHashSet::from_iter(agent.plans.iter().flat_map(|it| &it.triggers).map(|it| it.name));
    let agents = design.agents.iter().filter(|_| !design.caveats.is_empty());
    let references = design.references.iter().map(|it| (it.name.name, AHashSet::new()));
    let known = AHashMap::from_iter(references.chain(agents.map(|agent| (agent.name.name, triggers(agent)))));
    design.caveats.iter().flat_map(|it| it.after.iter().chain(&it.about)).filter_map(move |place| {
        let Some(triggers) = known.get(&place.agent.name) else {
            return Some(unknown("agent, protocol or scenario", place.agent, known.keys().copied(), &design.names));
        };
        let event = place.event.filter(|event| !triggers.contains(&event.name))?;
        Some(unknown("trigger of this agent", event, triggers.iter().copied(), &design.names))
    })
}

fn wrong_environments(design: &Design) -> impl Iterator<Item = Diagnostic> {
    let known = AHashSet::from_iter(design.environments.iter().map(|it| it.name.name));
    design.purposes.iter().filter_map(move |&Purpose { environment, .. }| {
        let is_unknown = !known.contains(&environment.name);
        is_unknown.then(|| unknown("environment", environment, known.iter().copied(), &design.names))
    })
}

/// Goals that are each other's descendants.
pub(super) struct GoalCycle {
    /// The goals' positions, in increasing order.
    pub members: Vec<usize>,
    /// The first of the goals.
    parent: Ident,
    /// Its child that leads back to it.
    child: Ident,
}

pub(super) fn goal_cycles(goals: &[Goal]) -> Vec<GoalCycle> {
    let mut graph = DiGraph::<(), ()>::new();
    let nodes: AHashMap<Name, NodeIndex> = goals.iter().map(|goal| (goal.name.name, graph.add_node(()))).collect();
    for (parent, goal) in goals.iter().enumerate() {
        let children = goal.children.iter().filter_map(|child| nodes.get(&child.name));
        graph.extend_with_edges(children.map(|&child| (NodeIndex::new(parent), child)));
    }
    let cycles = kosaraju_scc(&graph).into_iter().filter_map(|mut component| {
        component.sort_unstable();
        let inside = |child: &&Ident| nodes.get(&child.name).is_some_and(|node| component.binary_search(node).is_ok());
        let first = &goals[component[0].index()];
        let child = *first.children.iter().find(inside)?;
        Some(GoalCycle { members: component.iter().map(|node| node.index()).collect(), parent: first.name, child })
    });
    cycles.collect()
}

pub(super) fn own_descendant(cycle: &GoalCycle, names: &Names) -> Diagnostic {
    let goal = &names[cycle.parent.name];
    let error = Diagnostic::new(format!("the goal `{goal}` is its own descendant")).at(cycle.parent.span, "");
    match cycle.members.len() {
        1 => error.at(cycle.child.span, "it is its own child"),
        _ => error.at(cycle.child.span, format!("this child leads back to `{goal}`")),
    }
}

fn agents_that_are_actors(design: &Design, actors: &AHashMap<Name, Span>) -> impl Iterator<Item = Diagnostic> {
    design.agents.iter().filter_map(|agent| {
        let actor = Ident { span: *actors.get(&agent.name.name)?, ..agent.name };
        Some(agent_and_actor(actor, agent.name, &design.names))
    })
}

pub(super) fn agent_and_actor(actor: Ident, agent: Ident, names: &Names) -> Diagnostic {
    Diagnostic::new(format!("`{}` is both an agent and an actor", &names[actor.name]))
        .at(actor.span, "an actor here")
        .at(agent.span, "an agent here")
        .help("an agent is inside the system and has plans; an actor is outside it".to_owned())
}

fn wrong_receivers(design: &Design, actors: &AHashMap<Name, Span>) -> impl Iterator<Item = Diagnostic> {
    let names = &design.names;
    let declared = || design.agents.iter().flat_map(|it| std::iter::once(&it.name).chain(&it.roles)).map(|it| it.name);
    let receivers: AHashSet<Name> = declared().collect();
    let mut reported = AHashSet::new();
    design.agents.iter().flat_map(addresses).filter_map(move |(message, to)| {
        if receivers.contains(&to.name) || !reported.insert(to.span) {
            return None;
        }
        let receiver = &names[to.name];
        Some(match actors.get(&to.name) {
            Some(&actor) => Diagnostic::new(format!("cannot send to `{receiver}`, which is an actor"))
                .at(to.span, "")
                .at(actor, "declared here")
                .help(format!("what goes to an actor is an action: write `act {}`", &names[message])),
            None => Diagnostic::new(format!("`{receiver}` is not an agent or a role")).at(to.span, "").help(
                names.suggest(to.name, declared()).unwrap_or_else(|| format!("declare it: `agent {receiver} {{}}`")),
            ),
        })
    })
}

/// Each message that goes to a name which is no variable of the agent, and which none of its blocks binds.
fn addresses(agent: &Agent) -> impl Iterator<Item = (Name, Ident)> {
    let bound = agent.bodies().flat_map(|body| steps(body)).filter_map(|step| match &step.shape {
        Shape::Derived(construct, _) => Some(construct.binding()?.0.name),
        _ => None,
    });
    let own = AHashSet::from_iter(bound.chain(agent.variables.iter().map(|variable| variable.name.name)));
    statements(agent).filter_map(move |(statement, _)| match *statement {
        Statement::Send { message, to: Some(to) } if !own.contains(&to.name) => Some((message, to)),
        _ => None,
    })
}

fn unknown_beliefs(agent: &Agent, names: &Names) -> impl Iterator<Item = Diagnostic> {
    let declared = || agent.beliefs.iter().map(|belief| belief.name.name);
    let beliefs: AHashSet<Name> = declared().collect();
    statements(agent).filter_map(move |(statement, span)| match *statement {
        Statement::Write(name) if !beliefs.contains(&name) => {
            let (agent, belief) = (&names[agent.name.name], &names[name]);
            let help = names.suggest(name, declared()).unwrap_or_else(|| format!("declare it: `belief {belief}`"));
            Some(Diagnostic::new(format!("`{agent}` has no belief `{belief}`")).at(span, "").help(help))
        }
        _ => None,
    })
}

fn statements(agent: &Agent) -> impl Iterator<Item = (&Statement, Span)> {
    agent.bodies().flat_map(|body| leaves(body))
}
