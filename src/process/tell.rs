//! Moves and states in words.

use super::Enactment;
use super::layout::Phase;
use super::moves::{Deed, Move, Occurrence, Place};
use super::program::{Program, ROOT};
use super::stepper::Compiled;
use super::tree::Tree;
use crate::machine::Steps;
use crate::model::Verb;
use crate::outcome::{Change, Event, InstancePath, RunStep, StepKind};

pub fn tell(enactment: &Enactment, state: Option<&[u64]>, position: usize) -> RunStep {
    let program = &enactment.program;
    let Some(state) = state else {
        let agent = program.steps[ROOT].agent.map_or(0, |agent| agent + 1);
        let path = enactment.paths.get(program, []);
        return run_step(program, format!("posted {}", program.step_name(ROOT)), (ROOT, agent), path);
    };
    let machine = Compiled::plain(enactment);
    // Only the target of work is read, and that is less than a word longer.
    let (mut enactor, mut steps) = (machine.enactor(), Steps::new(state.len() + 1, enactment.facts.count));
    enactor.survey(state, &mut steps);
    let made = (0..enactor.moves.len()).find(|&made| {
        enactor.make(made, state, &mut steps);
        steps.len() > position
    });
    let (made, tree) = (&enactor.moves[made.expect("the state has this step")], &enactor.tree);
    let (step, agent) = made.subject(program, tree);
    let (name, mut events) = (program.step_name(step), Vec::new());
    made.events(program, tree, |occurrence| events.push(change(program, occurrence)));
    let mut changes = Vec::new();
    let words = match made.deed {
        Deed::Work if steps.stops.iter().any(|&(at, _)| at == position) => format!("work of {name}"),
        Deed::Work => {
            let target = steps.target(position);
            let changed = variables(enactment, target).zip(variables(enactment, state)).filter(|(new, old)| new != old);
            changes.extend(changed.map(|(new, _)| new));
            let after = Tree::of(enactment, target);
            match after.exceptions[after.nodes[made.node].exceptions.clone()] {
                [exception] => format!("work of {name} fails with {}", program.exception_name(exception)),
                _ => format!("work of {name}"),
            }
        }
        Deed::Close if tree.nodes[made.node].used.repeats => format!("no more {name}"),
        Deed::Close | Deed::Skip(_) => format!("skipped {name}"),
        Deed::GoOn => format!("{name} goes on"),
        _ => format!("{} {name}", events.remove(0).value),
    };
    RunStep { entered: events, changes, ..run_step(program, words, (step, agent), path(enactment, tree, made)) }
}

pub fn show(enactment: &Enactment, state: &[u64]) -> Vec<Change> {
    let (program, tree) = (&enactment.program, Tree::of(enactment, state));
    let free = program.resources.iter().zip(&tree.taken).map(|(resource, taken)| Change {
        name: program.spell(resource.name).to_owned(),
        value: format!("{} of {} free", resource.units - taken, resource.units),
    });
    let instances = tree.nodes.iter().enumerate().filter_map(|(at, node)| {
        let value = match node.phase {
            Phase::Posted => "posted",
            Phase::Terminated => "terminated",
            Phase::Completed if at == 0 => "completed",
            phase => phase.is_running().then_some("started")?,
        };
        Some(Change { name: program.step_name(node.used.step).to_owned(), value: value.to_owned() })
    });
    variables(enactment, state).chain(free).chain(instances).collect()
}

fn run_step(program: &Program, name: String, (step, agent): (usize, usize), path: InstancePath) -> RunStep {
    let from = agent.checked_sub(1).map(|agent| program.vocabulary.names[program.agents[agent]].to_owned());
    RunStep::new(Event { name, from, to: None, span: program.steps[step].name.span }, StepKind::Process { path })
}

fn change(program: &Program, Occurrence { verb, subject, .. }: Occurrence) -> Change {
    let name = if verb == Verb::Thrown { program.exception_name(subject as u32) } else { program.step_name(subject) };
    Change { name: name.to_owned(), value: verb.keyword().to_owned() }
}

fn variables(Enactment { program, layout, .. }: &Enactment, state: &[u64]) -> impl Iterator<Item = Change> {
    program.variables.iter().enumerate().map(|(at, variable)| Change {
        name: program.spell(variable.name).to_owned(),
        value: program.vocabulary.show(variable.of, layout.value(state, at)),
    })
}

fn path(Enactment { program, paths, .. }: &Enactment, tree: &Tree, made: &Move) -> InstancePath {
    let ancestors = tree.ancestry(made.node).take_while(|&node| node != 0).map(|node| {
        let (node, parent) = (&tree.nodes[node], &tree.nodes[tree.nodes[node].parent]);
        let attendant = || match parent.phase {
            Phase::Pre => Place::Pre(parent.position),
            Phase::Post => Place::Post(parent.position),
            _ => Place::Handler(parent.catch),
        };
        node.slot.map_or_else(attendant, Place::Substep)
    });
    let upwards = Vec::from_iter(made.place().into_iter().chain(ancestors));
    paths.get(program, upwards.into_iter().rev())
}
