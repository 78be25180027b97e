//! The runs of a listing that end in chosen classes, with what it takes to find any one of them directly.

use std::collections::VecDeque;

use num_bigint::BigUint;

use super::listing::{Node, ROOT, Step};
use super::{Class, Count, Label, Listing};

/// Some of a listing's runs.
pub struct Selection {
    listing: Listing,
    /// For each of the listing's lists of endings, the class under which a run that ends so is selected.
    classes: Vec<Option<Class>>,
    /// For each node, the fewest steps to the end of a selected run, if any passes through it.
    distances: Vec<Option<u32>>,
    /// For each node, the ways to go on to the end of a selected run. Nothing, if the root has infinitely many.
    ways: Option<Vec<BigUint>>,
}

impl Selection {
    /// A run that ends in several chosen classes is one run, of the first.
    pub fn new(listing: Listing, is_chosen: impl Fn(Class) -> bool) -> Self {
        let classes = listing.endings.iter().map(|all| all.iter().copied().find(|&class| is_chosen(class))).collect();
        let mut selection = Self { listing, classes, distances: Vec::new(), ways: None };
        let sources = selection.sources();
        selection.distances = selection.measure_distances(&sources);
        selection.ways = selection.count_ways(&sources);
        selection
    }

    /// How many runs are selected.
    pub fn count(&self) -> Count {
        self.finite_count().cloned().map_or(Count::Infinite, Count::Finite)
    }

    pub(super) fn finite_count(&self) -> Option<&BigUint> {
        Some(&self.ways.as_ref()?[ROOT as usize])
    }

    /// The run that has `rank` others before it in the order of labels. The runs must be finitely many, and more than
    /// `rank`.
    pub(super) fn run_of_rank(&self, mut rank: BigUint) -> (Class, Vec<Label>) {
        let ways = self.ways.as_ref().expect("the runs are finitely many");
        let (mut node, mut labels) = (ROOT, Vec::new());
        loop {
            if let Some(class) = self.class_at(node) {
                if rank == BigUint::ZERO {
                    return (class, labels);
                }
                rank -= 1u8;
            }
            for step in self.steps_from(node) {
                if rank < ways[step.to as usize] {
                    labels.push(step.label);
                    node = step.to;
                    break;
                }
                rank -= &ways[step.to as usize];
            }
        }
    }

    /// The class of the selected run that ends at `node`, if one does.
    pub(super) fn class_at(&self, node: Node) -> Option<Class> {
        self.classes[self.listing.ending_of[node as usize] as usize]
    }

    pub(super) fn distance(&self, node: Node) -> Option<u32> {
        self.distances[node as usize]
    }

    pub(super) fn steps_from(&self, node: Node) -> &[Step] {
        self.listing.steps_from(node)
    }

    /// For each node, the source of each step to it.
    fn sources(&self) -> Vec<Vec<Node>> {
        let mut sources = vec![Vec::new(); self.listing.nodes().len()];
        for node in self.listing.nodes() {
            self.steps_from(node).iter().for_each(|step| sources[step.to as usize].push(node));
        }
        sources
    }

    fn measure_distances(&self, sources: &[Vec<Node>]) -> Vec<Option<u32>> {
        let mut distances = Vec::from_iter(self.listing.nodes().map(|node| self.class_at(node).map(|_| 0)));
        let mut queue = VecDeque::from_iter(self.listing.nodes().filter(|&node| self.class_at(node).is_some()));
        while let Some(node) = queue.pop_front() {
            for &source in &sources[node as usize] {
                if distances[source as usize].is_none() {
                    distances[source as usize] = distances[node as usize].map(|distance| distance + 1);
                    queue.push_back(source);
                }
            }
        }
        distances
    }

    /// Counts backwards, taking a node once all steps from it are counted. A cycle keeps the root waiting.
    fn count_ways(&self, sources: &[Vec<Node>]) -> Option<Vec<BigUint>> {
        let nodes = || self.listing.nodes();
        let is_useful = |node| self.distance(node).is_some();
        let useful_steps = |node| self.steps_from(node).iter().filter(|step| is_useful(step.to)).count();
        let mut waiting = Vec::from_iter(nodes().map(useful_steps));
        let mut ready = Vec::from_iter(nodes().filter(|&node| is_useful(node) && waiting[node as usize] == 0));
        let mut ways = vec![BigUint::ZERO; waiting.len()];
        while let Some(node) = ready.pop() {
            let onward: BigUint = self.steps_from(node).iter().map(|step| &ways[step.to as usize]).sum();
            ways[node as usize] = onward + u8::from(self.class_at(node).is_some());
            for &source in &sources[node as usize] {
                waiting[source as usize] -= 1;
                ready.extend((waiting[source as usize] == 0).then_some(source));
            }
        }
        (waiting[ROOT as usize] == 0).then_some(ways)
    }
}
