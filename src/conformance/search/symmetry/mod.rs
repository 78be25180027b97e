//! Searches one situation for all that differ only in the numbers of like instances.
//!
//! Every edge is kept and only its target is renumbered, so the paths from the opening are as many as before. But they
//! are spelt in shifting numbers, so what a search finds is then shared out among the like tokens.

mod findings;
mod graph;
mod portrait;

use ahash::AHashMap;
use petgraph::unionfind::UnionFind;
use rayon::prelude::*;
use smallvec::SmallVec;

use super::{Ending, Judge, Phase, Situation};
use crate::conformance::index::AgentId;
use crate::conformance::lower::Meaning;
use crate::engine::Label;
use crate::monitor::Monitor;
use crate::system::Cut;
use graph::{Graph, hash};
use portrait::Portrait;

/// Finding and keeping the exchanges costs as much as the instances times the size of the net.
const MOST_WORK: usize = 1 << 26;

pub(super) struct Symmetry<'a> {
    monitor: &'a Monitor,
    places: u32,
    exchanges: Vec<Exchange>,
    classes: Vec<Class>,
}

/// What becomes of everything when two instances change their numbers.
struct Exchange {
    /// The places, and then the monitor's nodes.
    vertices: Vec<u32>,
    labels: Vec<Label>,
    /// Those that can be a `range` fault.
    formulas: AHashMap<u32, u32>,
}

/// Instances that are alike.
struct Class {
    /// The exchanges of one, which counts as the first, with each of the others.
    exchanges: std::ops::Range<usize>,
    /// For each vertex, the members that it says something of, and a hash of what.
    marks: Vec<SmallVec<[(u32, u64); 1]>>,
}

/// Positions among the exchanges, in the order in which they were made.
type Renumbering = SmallVec<[usize; 16]>;

/// The instances that may be alike, by type.
pub(super) struct Candidates {
    kinds: Vec<Vec<AgentId>>,
    fewest: f64,
    /// What it takes to find out.
    pub work: usize,
}

impl Candidates {
    /// Nothing, if there cannot be at least `fewest` renumberings.
    pub fn of(judge: Judge, fewest: f64) -> Option<Self> {
        let (index, net) = (judge.machine.lowered.graph.wiring.index, &judge.machine.stepper.net);
        let mut kinds = Vec::new();
        for (kind, agent) in
            index.vocabulary.agents.iter().enumerate().filter(|it| it.1.count > 1 && !index.is_singled_out[it.0])
        {
            kinds.push(Vec::from_iter((1..=agent.count).map(|number| index.instance(kind, number as i64))));
        }
        let work = kinds.iter().map(Vec::len).sum::<usize>() * (net.places.len() + net.transitions.len());
        let pays = !kinds.is_empty() && renumberings(kinds.iter().map(Vec::len)) >= fewest && work <= MOST_WORK;
        pays.then_some(Self { kinds, fewest, work })
    }
}

impl<'a> Symmetry<'a> {
    /// Nothing, if no two instances are alike, or too few.
    pub fn find(judge: Judge<'a>, Candidates { kinds, fewest, .. }: &Candidates) -> Option<Self> {
        let net = &judge.machine.stepper.net;
        let portrait = Portrait::new(judge);
        let graph = Graph::new(portrait.edges(), portrait.exchanging([0, 0])?.colours());
        let (monitor, places) = (judge.monitor, net.places.len() as u32);
        let mut symmetry = Self { monitor, places, exchanges: Vec::new(), classes: Vec::new() };
        let exchange = |pair: [AgentId; 2]| {
            let exchanged = portrait.exchanging(pair)?;
            let mut vertices = graph.renumbering(&exchanged.colours())?;
            vertices.truncate(vertices.len() - net.transitions.len());
            Some(Exchange { formulas: formula_images(judge, &vertices), vertices, labels: exchanged.labels })
        };
        // A binding or a flow may set a few instances apart, and those are the first.
        for (&last, others) in kinds.iter().filter_map(|instances| instances.split_last()) {
            let first = symmetry.exchanges.len();
            symmetry.exchanges.par_extend(others.par_iter().filter_map(|&other| exchange([last, other])));
            let exchanges = first..symmetry.exchanges.len();
            symmetry.classes.extend((!exchanges.is_empty()).then(|| Class { exchanges, marks: Vec::new() }));
        }
        (0..symmetry.classes.len()).for_each(|class| symmetry.classes[class].marks = symmetry.marks(class));
        let sizes = symmetry.classes.iter().map(|class| class.exchanges.len() + 1);
        (!symmetry.classes.is_empty() && renumberings(sizes) >= *fewest).then_some(symmetry)
    }

    /// Puts the like instances in the order of what the situation says of each, and tells how.
    pub fn sort(&self, situation: &mut Situation) -> Renumbering {
        let mut renumbering = Renumbering::new();
        for Class { exchanges, marks } in &self.classes {
            let mut signs = SmallVec::<[u64; 32]>::from_elem(0, exchanges.len() + 1);
            let nodes = situation.positions.iter().flatten().map(|node| self.places + node);
            for &(member, mark) in
                situation.markings.iter().flatten().copied().chain(nodes).flat_map(|it| &marks[it as usize])
            {
                signs[member as usize] = signs[member as usize].wrapping_add(mark);
            }
            let (mut sorted, first) = (signs.clone(), renumbering.len());
            sorted.sort_unstable();
            for at in 0..signs.len() {
                let is_wanted = |&other: &usize| signs[other] == sorted[at] && signs[other] != sorted[other];
                let Some(other) = (signs[at] != sorted[at]).then(|| (at + 1..signs.len()).find(is_wanted)).flatten()
                else {
                    continue;
                };
                signs.swap(at, other);
                let around = at.checked_sub(1).map(|it| exchanges.start + it);
                renumbering.extend(around.into_iter().chain([exchanges.start + other - 1]).chain(around));
            }
            self.renumber(situation, &renumbering[first..]);
        }
        renumbering
    }

    fn renumber(&self, situation: &mut Situation, renumbering: &[usize]) {
        if renumbering.is_empty() {
            return;
        }
        let image =
            |vertex: u32| renumbering.iter().fold(vertex, |vertex, &it| self.exchanges[it].vertices[vertex as usize]);
        for marking in &mut situation.markings {
            marking.iter_mut().for_each(|place| *place = image(*place));
            marking.sort_unstable();
        }
        for position in &mut situation.positions {
            *position = self.monitor.renumbered(position, |node| image(self.places + node) - self.places);
        }
        situation.markings.sort_unstable();
        situation.positions.sort_unstable();
        if let Phase::Deviated(ending) = &mut situation.phase {
            *ending = renumbering.iter().fold(*ending, |ending, &it| self.exchanges[it].ending(ending));
        }
    }

    /// What a vertex says of a member is where it would lie if that were the first, however the rest are numbered.
    fn marks(&self, class: usize) -> Vec<SmallVec<[(u32, u64); 1]>> {
        let (own, vertices) = (self.classes[class].exchanges.clone(), self.exchanges[0].vertices.len() as u32);
        let image = |exchange: usize, vertex: u32| self.exchanges[exchange].vertices[vertex as usize];
        let mut orbits = UnionFind::<u32>::new(vertices as usize);
        for (exchange, vertex) in (0..self.exchanges.len()).flat_map(|it| (0..vertices).map(move |vertex| (it, vertex)))
        {
            if !own.contains(&exchange) {
                orbits.union(vertex, image(exchange, vertex));
            } else if exchange != own.start {
                orbits.union(vertex, image(own.start, image(exchange, image(own.start, vertex))));
            }
        }
        let orbits = orbits.into_labeling();
        let marks = (0..vertices).map(|vertex| {
            let seen = [vertex].into_iter().chain(own.clone().map(|exchange| image(exchange, vertex)));
            let seen = Vec::from_iter(seen.map(|vertex| orbits[vertex as usize]));
            let mut sorted = seen.clone();
            sorted.sort_unstable();
            // What it says of most members tells none apart.
            let usual = sorted.chunk_by(PartialEq::eq).max_by_key(|same| same.len()).map(|same| same[0]);
            (0..).zip(seen).filter(|it| Some(it.1) != usual).map(|(member, orbit)| (member, hash(orbit))).collect()
        });
        marks.collect()
    }
}

impl Exchange {
    fn ending(&self, ending: Ending) -> Ending {
        match ending {
            Ending::Lacks(label) => Ending::Lacks(self.labels[label as usize]),
            Ending::Deviates(kind, label) => Ending::Deviates(kind, self.labels[label as usize]),
            Ending::Range(formula) => Ending::Range(self.formulas[&formula]),
            Ending::Cut(Cut::Overflow(place)) => Ending::Cut(Cut::Overflow(self.vertices[place as usize])),
            Ending::Cut(Cut::Unbuilt(place)) => Ending::Cut(Cut::Unbuilt(self.vertices[place as usize])),
            _ => ending,
        }
    }
}

fn formula_images(judge: Judge, vertices: &[u32]) -> AHashMap<u32, u32> {
    let meanings = &judge.machine.lowered.meanings;
    let formula = |place: usize| {
        if let Some(&Meaning::Misstep(formula)) = meanings.get(place) { Some(formula as u32) } else { None }
    };
    // A place that the reductions have left unused stays where it is, and says nothing.
    let mut pairs =
        Vec::from_iter((0..meanings.len()).filter_map(|place| formula(place).zip(formula(vertices[place] as usize))));
    pairs.sort_by_key(|(formula, image)| formula != image);
    pairs.into_iter().collect()
}

fn renumberings(classes: impl Iterator<Item = usize>) -> f64 {
    classes.flat_map(|size| 1..=size).map(|factor| factor as f64).product()
}
