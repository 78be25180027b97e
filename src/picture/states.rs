//! A reachability graph, state by state or in summary.

use std::collections::{BTreeMap, BTreeSet, VecDeque};
use std::hash::Hash;

use ahash::AHashMap;

use super::{Caption, Graph, Line, Shape, Tone};
use crate::engine::Label;

/// A picture is worth a search of a few seconds and some hundreds of megabytes, and no more.
const MOST_SEARCHED: usize = 200_000;
const MOST_EFFORT: usize = 50_000_000;

/// In a summary, so many rows share the distances between them.
const MOST_ROWS: usize = 24;
const MOST_NAMED: usize = 3;

/// What ends in a state.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) enum End {
    Passes,
    Fails(&'static str),
    /// What follows was not searched.
    Unknown,
}

/// Where a step leads.
#[derive(Clone, Copy)]
pub(crate) enum Target<S> {
    State(S),
    /// The step is a fault of this kind, and what follows it is pruned.
    Fault(&'static str),
}

/// What follows a state.
pub(crate) struct Expansion<S> {
    pub steps: Vec<(Label, Target<S>)>,
    pub end: Option<End>,
    /// About the words of memory that it took.
    pub effort: usize,
}

/// States are numbered breadth first, each one's steps in order, so the numbers depend on nothing but the input.
pub(crate) struct States {
    depths: Vec<usize>,
    ends: Vec<Option<End>>,
    steps: Vec<(usize, Label, Target<usize>)>,
}

impl States {
    /// Searches far enough for a summary, and in any case past `most` states.
    pub fn search<S: Clone + Eq + Hash>(initial: S, most: usize, mut expand: impl FnMut(&S) -> Expansion<S>) -> Self {
        let mut states = Self { depths: vec![0], ends: Vec::new(), steps: Vec::new() };
        let (mut numbers, mut open) = (AHashMap::from([(initial.clone(), 0)]), VecDeque::from([initial]));
        let mut effort = 0;
        while let Some(state) = open.pop_front() {
            if numbers.len() > most && (numbers.len() > MOST_SEARCHED || effort > MOST_EFFORT) {
                break;
            }
            let (from, expansion) = (states.ends.len(), expand(&state));
            effort += expansion.effort;
            states.ends.push(expansion.end);
            for (label, target) in expansion.steps {
                let target = match target {
                    Target::Fault(kind) => Target::Fault(kind),
                    Target::State(next) => Target::State(*numbers.entry(next).or_insert_with_key(|next| {
                        open.push_back(next.clone());
                        states.depths.push(states.depths[from] + 1);
                        states.depths.len() - 1
                    })),
                };
                states.steps.push((from, label, target));
            }
        }
        states.ends.resize(states.depths.len(), Some(End::Unknown));
        states
    }

    /// Makes erroneous each state from which nothing can end.
    pub fn mark_traps(&mut self, kind: &'static str) {
        let mut sources = vec![Vec::new(); self.ends.len()];
        let mut open = Vec::from_iter((0..self.ends.len()).filter(|&state| self.ends[state].is_some()));
        for &(from, _, target) in &self.steps {
            match target {
                Target::State(to) => sources[to].push(from),
                Target::Fault(_) => open.push(from),
            }
        }
        let mut can_end = vec![false; self.ends.len()];
        while let Some(state) = open.pop() {
            can_end[state] = true;
            open.append(&mut sources[state]);
        }
        self.ends.iter_mut().zip(can_end).filter(|it| !it.1).for_each(|(end, _)| *end = Some(End::Fails(kind)));
    }

    /// `names` has the name of each label.
    pub fn graph(&self, names: &[String], most: usize) -> Graph {
        let faults = self.steps.iter().filter(|step| matches!(step.2, Target::Fault(_))).count();
        let erroneous = faults + self.ends.iter().filter(|end| matches!(end, Some(End::Fails(_)))).count();
        let all = self.ends.len() + faults;
        let mut graph = if all <= most { self.in_full(names) } else { self.in_summary(names) };
        graph.remarks.push(format!("{}, {erroneous} erroneous.", states(all)));
        if all > most {
            graph.remarks.push(format!("As they are more than {most}, they are grouped by the fewest steps to them."));
        }
        if self.ends.contains(&Some(End::Unknown)) {
            graph.remarks.push("A limit cut the search short, so there may be more of both.".to_owned());
        }
        graph
    }

    fn in_full(&self, names: &[String]) -> Graph {
        let mut graph = Graph::default();
        for (state, end) in self.ends.iter().enumerate() {
            let mut caption = Caption::new(if state == 0 { "start".to_owned() } else { state.to_string() });
            end.map(End::mark).into_iter().for_each(|(tone, word)| caption.mark(tone, word));
            graph.add(Shape::Round, caption);
        }
        for &(from, label, target) in &self.steps {
            let to = match target {
                Target::State(to) => to,
                Target::Fault(kind) => graph.add(Shape::Event, Caption::new(kind).toned(Tone::Fault)),
            };
            graph.link(from, to).label.push(names[label as usize].clone());
        }
        graph
    }

    fn in_summary(&self, names: &[String]) -> Graph {
        let deepest = self.depths[self.depths.len() - 1];
        let height = (deepest + 1).div_ceil(MOST_ROWS);
        let row_of = |state: usize| self.depths[state] / height;
        let mut graph = Graph::default();
        for (row, depths) in self.depths.chunk_by(|a, b| a / height == b / height).enumerate() {
            let note = match (row * height, depths[depths.len() - 1]) {
                (0, 0) => "at the start".to_owned(),
                (1, 1) => "after 1 step".to_owned(),
                (first, last) if first == last => format!("after {first} steps"),
                (first, last) => format!("after {first} to {last} steps"),
            };
            graph.add(Shape::Round, Caption::new(states(depths.len())).noted(note));
        }
        let mut links = BTreeSet::new();
        let mut ends = BTreeMap::<(usize, End), (usize, BTreeSet<Label>)>::new();
        for (state, end) in self.ends.iter().enumerate() {
            end.iter().for_each(|&end| ends.entry((row_of(state), end)).or_default().0 += 1);
        }
        for &(from, label, target) in &self.steps {
            match target {
                Target::State(to) => links.extend((row_of(from) != row_of(to)).then(|| (row_of(from), row_of(to)))),
                Target::Fault(kind) => {
                    let (count, labels) = ends.entry((row_of(from), End::Fails(kind))).or_default();
                    *count += 1;
                    labels.insert(label);
                }
            }
        }
        links
            .into_iter()
            .for_each(|(from, to)| graph.link(from, to).line = if to < from { Line::Back } else { Line::Solid });
        for ((row, end), (count, labels)) in ends {
            let (tone, word) = end.mark();
            let mut named = Vec::from_iter(labels.iter().take(MOST_NAMED).map(|&label| names[label as usize].clone()));
            named.extend((labels.len() > MOST_NAMED).then(|| format!("{} more", labels.len() - MOST_NAMED)));
            let caption = Caption::new(format!("{word}: {}", states(count))).noted(named.join(", ")).toned(tone);
            let node = graph.add(Shape::Event, caption);
            graph.link(row, node);
        }
        graph
    }
}

impl End {
    fn mark(self) -> (Tone, &'static str) {
        match self {
            End::Passes => (Tone::Passing, "conforms"),
            End::Fails(kind) => (Tone::Fault, kind),
            End::Unknown => (Tone::Doubtful, "not searched"),
        }
    }
}

fn states(count: usize) -> String {
    format!("{count} state{}", if count == 1 { "" } else { "s" })
}
