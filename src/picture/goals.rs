//! The goal trees.

use ahash::AHashMap;
use indexmap::IndexSet;

use super::{Caption, Graph, Shape};
use crate::model::{Design, Refinement};
use crate::source::Name;

const LEGEND: &str = "A goal points at its children. and: all, in any order; seq: all, as numbered; or: exactly one.";

/// The goals in `roots`, and their descendants. A goal with several parents is drawn once.
pub(crate) fn goal_trees(design: &Design, roots: impl IntoIterator<Item = Name>) -> Graph {
    let parents = AHashMap::from_iter(design.goals.iter().map(|goal| (goal.name.name, goal)));
    let mut graph = Graph::with_legend(LEGEND);
    // A goal's position is its node, which is added when its turn comes.
    let mut names = IndexSet::<Name>::from_iter(roots);
    while let Some(&name) = names.get_index(graph.nodes.len()) {
        let goal = parents.get(&name);
        let caption = Caption::new(&design.names[name]).noted(goal.map_or("", |goal| goal.refinement.keyword()));
        let parent = graph.add(Shape::Round, caption);
        let Some(goal) = goal else { continue };
        for (number, child) in (1..).zip(&goal.children) {
            let label = (goal.refinement == Refinement::Seq).then(|| format!("{number}"));
            graph.link(parent, names.insert_full(child.name).0).label.extend(label);
        }
    }
    graph
}
