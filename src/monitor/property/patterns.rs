//! The deterministic automata: those of the patterns, and those that are written out.
//!
//! One event may match several parts of a pattern. It is then neither before nor after itself.

use ahash::AHashMap;

use super::atoms::{Atoms, each};
use super::{Decision, Edge, Guard, Place, State};
use crate::machine::Letter;
use crate::model::ClaimState;
use crate::source::Diagnostic;

/// The state is the number of events of the sequence that have come. Taking each as early as possible loses nothing.
pub(super) fn never(sequence: &[Letter], until: Letter, atoms: &Atoms) -> Vec<State> {
    let last = sequence.len() as Place - 1;
    let state_after = |(seen, &next): (Place, &Letter)| {
        let onward = on_any(next, if seen == last { Err(Decision::Now(seen)) } else { Ok(seen + 1) });
        let mut edges = Vec::new();
        if seen > 0 && until != 0 {
            edges.extend(on_both(until, sequence[0], Ok(1), atoms));
            edges.push(on_any(until, Ok(0)));
        }
        // The last event does not lie between the first and the last, but the others do.
        edges.insert(if seen == last { 0 } else { edges.len() }, onward);
        state(if seen == 0 { "start".to_owned() } else { format!("seen {seen}") }, edges, true)
    };
    (0..).zip(sequence).map(state_after).collect()
}

pub(super) fn precedes(first: Letter, then: Letter) -> Vec<State> {
    let edges = vec![on_any(then, Err(Decision::Now(0))), on_any(first, Ok(1))];
    vec![state("start", edges, true), state("allowed", Vec::new(), true)]
}

pub(super) fn leads_to(first: Letter, then: Letter, atoms: &Atoms) -> Vec<State> {
    let edges = on_both(first, then, Ok(1), atoms).chain([on_any(then, Ok(0))]).collect();
    vec![state("start", vec![on_any(first, Ok(1))], true), state("waiting", edges, false)]
}

pub(super) fn invariant(condition: Letter) -> Vec<State> {
    vec![state("holds", vec![edge(Guard { none: condition, ..Guard::default() }, Err(Decision::Now(0)))], true)]
}

pub(super) fn as_written<'p>(written: &'p [ClaimState], atoms: &mut Atoms<'p>) -> Result<Vec<State>, Vec<Diagnostic>> {
    let (names, mut errors, mut places) = (atoms.names, Vec::new(), AHashMap::new());
    for (place, state) in (0..).zip(written) {
        let first: Place = *places.entry(state.name.name).or_insert(place);
        if first != place {
            let error = Diagnostic::new(format!("the state `{}` is declared twice", &names[state.name.name]));
            errors.push(error.at(state.name.span, "").at(written[first as usize].name.span, "first declared here"));
        }
    }
    let (mut states, mut named) = (Vec::new(), 0);
    for (place, written_state) in (0..).zip(written) {
        let name = &names[written_state.name.name];
        // For each atom, the state that it leads to, and where that is said.
        let mut taken = Vec::new();
        for (events, target) in &written_state.transitions {
            let Some(&to) = places.get(&target.name) else {
                let help = names.suggest(target.name, written.iter().map(|it| it.name.name));
                let error = Diagnostic::new(format!("this property has no state `{}`", &names[target.name]));
                errors.push(error.at(target.span, "").help(help));
                continue;
            };
            for event in events {
                let at = atoms.event(event)?.ilog2() as usize;
                let clashes = |&&(other, other_to, _): &&(usize, Place, _)| {
                    other_to != to && (atoms.includes(at, other) || atoms.includes(other, at))
                };
                match taken.iter().find(clashes) {
                    Some(&(_, _, other)) => {
                        errors.push(unclear(name).at(event.span, "").at(other, "it matches this too"))
                    }
                    None if taken.iter().all(|&(other, ..)| other != at) => taken.push((at, to, event.span)),
                    None => {}
                }
                named |= 1 << at;
            }
        }
        let edges = transitions(place, &Vec::from_iter(taken.iter().map(|&(at, to, _)| (at, to))), atoms);
        states.push(state(name, edges, written_state.accepts));
    }
    for (place, state) in (0..).zip(&mut states) {
        let unforeseen = state.edges.iter().fold(named, |rest, edge| rest & !edge.guard.any);
        state.edges.extend((unforeseen != 0).then(|| on_any(unforeseen, Err(Decision::Now(place)))));
    }
    if errors.is_empty() { Ok(states) } else { Err(errors) }
}

/// The error of an event that can go two ways.
pub(super) fn unclear(state: &str) -> Diagnostic {
    Diagnostic::new(format!("one event can take two transitions of the state `{state}`, to different states"))
        .help("the automaton must be deterministic; name the events so that none matches both".to_owned())
}

/// Where only the subject can tell whether two atoms overlap, an edge looks out for an event that matches both.
fn transitions(place: Place, taken: &[(usize, Place)], atoms: &Atoms) -> Vec<Edge> {
    let mut edges: Vec<Edge> = Vec::new();
    for &(at, to) in taken {
        match edges.iter_mut().find(|edge| edge.to == Ok(to)) {
            Some(edge) => edge.guard.any |= 1 << at,
            None => edges.push(on_any(1 << at, Ok(to))),
        }
    }
    let mut earlier = 0;
    let overlaps = edges.iter().flat_map(|edge| {
        let pairs = atoms.overlaps(edge.guard.any, earlier);
        earlier |= edge.guard.any;
        pairs
    });
    let doubts =
        overlaps.map(|(one, other)| on_pair(one, other, Err(Decision::Unclear(place, one as u8, other as u8))));
    [doubts.collect(), edges].concat()
}

fn state(name: impl Into<String>, edges: Vec<Edge>, may_finish: bool) -> State {
    State { name: name.into(), edges, at_end: (!may_finish).then(Vec::new), may_recur: false }
}

fn edge(guard: Guard, to: Result<Place, Decision>) -> Edge {
    Edge { guard, to, marks: 0 }
}

fn on_any(any: Letter, to: Result<Place, Decision>) -> Edge {
    edge(Guard { any, ..Guard::default() }, to)
}

fn on_pair(one: usize, other: usize, to: Result<Place, Decision>) -> Edge {
    edge(Guard { all: 1 << one | 1 << other, ..Guard::default() }, to)
}

/// The edges for an event that matches both `one` and `other`.
fn on_both(one: Letter, other: Letter, to: Result<Place, Decision>, atoms: &Atoms) -> impl Iterator<Item = Edge> {
    each(one).filter_map(move |at| {
        let any = other & !atoms.excluded_by(at);
        let rest = if any >> at & 1 == 1 { 0 } else { any };
        (any != 0).then(|| edge(Guard { all: 1 << at, none: 0, any: rest }, to))
    })
}
