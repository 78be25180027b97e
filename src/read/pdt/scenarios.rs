//! A project's scenarios.

use ahash::{AHashMap, AHashSet};

use super::goals::BrokenGoals;
use super::graph::Object;
use super::project::Project;
use crate::model::{Block, Entry, Ident, Occurrence, Reference, ReferenceKind, Shape, Step, leaves};
use crate::read::builder::Builder;
use crate::source::Name;

pub(super) fn declare(project: &Project, broken_goals: &BrokenGoals, builder: &mut Builder) {
    let played = project.all("agents").flat_map(|agent| project.names(agent.object, "roles")).map(|role| role.name);
    let mut steps = Steps { project, played: played.collect(), with_gaps: vec![], with_loose_roles: vec![] };
    let scenarios: Vec<_> = project.all("scenarios").map(|it| (it.name, steps.of(it.object, it.name))).collect();
    let eventful = eventful(&scenarios);
    let mut blank = Vec::new();
    for (name, mut body) in scenarios {
        if !eventful.contains(&name.name) {
            blank.push(name);
            continue;
        }
        body.retain(|step| !matches!(step.shape, Shape::Leaf(Entry::Ref(other)) if !eventful.contains(&other.name)));
        let error = leaves(&body).find_map(|(entry, span)| match entry {
            Entry::Occurs { kind: Occurrence::Goal, name, .. } => {
                Some(broken_goals.get(name)?.clone().at(span, "the scenario needs it for this goal"))
            }
            _ => None,
        });
        let errors = Vec::from_iter(error);
        builder.reference(Reference {
            name,
            kind: ReferenceKind::Scenario,
            repetition: None,
            body,
            is_example: true,
            errors,
        });
    }
    builder.note_on("scenarios with no steps are skipped", &blank);
    builder.note_on("steps that name nothing are skipped in these scenarios", &steps.with_gaps);
    let loose = "steps with several roles, or one that no agent plays, may occur in any agent in these scenarios";
    builder.note_on(loose, &steps.with_loose_roles);
}

/// Reads steps, and remembers the scenarios in which it had to assume something.
struct Steps<'a> {
    project: &'a Project<'a>,
    played: AHashSet<Name>,
    with_gaps: Vec<Ident>,
    with_loose_roles: Vec<Ident>,
}

impl Steps<'_> {
    fn of(&mut self, scenario: Object, name: Ident) -> Block<Entry> {
        let project = self.project;
        project.graph.list(scenario, "steps").filter_map(|step| self.step(step, name)).collect()
    }

    fn step(&mut self, step: Object, scenario: Ident) -> Option<Step<Entry>> {
        let subject = self.project.entities(step, "step").next();
        let (kind, subject) = match subject.map(|it| (self.project.graph.kind(it.object), it.name)) {
            Some(("Scenario", other)) => return Some(Step { shape: Shape::Leaf(Entry::Ref(other)), span: other.span }),
            Some(("Goal", name)) => (Occurrence::Goal, name),
            Some(("Action", name)) => (Occurrence::Action, name),
            Some(("Percept", name)) => (Occurrence::Percept, name),
            _ => {
                add_once(&mut self.with_gaps, scenario);
                return None;
            }
        };
        let mut roles = self.project.names(step, "roles");
        let (first, second) = (roles.next(), roles.next());
        let by = first.filter(|role| second.is_none() && self.played.contains(&role.name));
        if by != first {
            add_once(&mut self.with_loose_roles, scenario);
        }
        Some(Step { shape: Shape::Leaf(Entry::Occurs { kind, name: subject.name, by }), span: subject.span })
    }
}

/// Scenarios are read one after another, so only the last can be the same.
fn add_once(scenarios: &mut Vec<Ident>, scenario: Ident) {
    if scenarios.last() != Some(&scenario) {
        scenarios.push(scenario);
    }
}

/// The scenarios in which something occurs, directly or in a scenario that they include.
fn eventful(scenarios: &[(Ident, Block<Entry>)]) -> AHashSet<Name> {
    let mut includers = AHashMap::<Name, Vec<Name>>::new();
    let mut pending = Vec::new();
    for (scenario, body) in scenarios {
        for (entry, _) in leaves(body) {
            match entry {
                Entry::Ref(included) => includers.entry(included.name).or_default().push(scenario.name),
                _ => pending.push(scenario.name),
            }
        }
    }
    let mut eventful = AHashSet::new();
    while let Some(scenario) = pending.pop() {
        eventful.insert(scenario);
        pending.extend(includers.remove(&scenario).unwrap_or_default());
    }
    eventful
}
