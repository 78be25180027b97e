//! The goal trees.

use ahash::AHashMap;

use super::{Caption, Graph, Shape};
use crate::model::{Design, Refinement};
use crate::source::Name;

const LEGEND: &str = "A goal points at its children. and: all, in any order; seq: all, as numbered; or: exactly one.";

/// The goals in `roots`, and their descendants. A goal with several parents is drawn once.
pub(crate) fn goal_trees(design: &Design, roots: impl IntoIterator<Item = Name>) -> Graph {
    let parents = AHashMap::from_iter(design.goals.iter().map(|goal| (goal.name.name, goal)));
    let mut graph = Graph::with_legend(LEGEND);
    let (mut nodes, mut names) = (AHashMap::new(), Vec::new());
    let mut node_of = |graph: &mut Graph, names: &mut Vec<Name>, name: Name| {
        *nodes.entry(name).or_insert_with(|| {
            names.push(name);
            graph.add(Shape::Round, Caption::new(&design.names[name]))
        })
    };
    roots.into_iter().for_each(|name| _ = node_of(&mut graph, &mut names, name));
    let mut parent = 0;
    while let Some(name) = names.get(parent) {
        if let Some(goal) = parents.get(name) {
            graph.nodes[parent].caption.note = keyword(goal.refinement).to_owned();
            for (number, child) in (1..).zip(&goal.children) {
                let child = node_of(&mut graph, &mut names, child.name);
                graph
                    .link(parent, child)
                    .label
                    .extend((goal.refinement == Refinement::Seq).then(|| format!("{number}")));
            }
        }
        parent += 1;
    }
    graph
}

fn keyword(refinement: Refinement) -> &'static str {
    match refinement {
        Refinement::And => "and",
        Refinement::Seq => "seq",
        Refinement::Or => "or",
    }
}
