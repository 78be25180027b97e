//! The values of a design's constants, which may use each other in any order.

use petgraph::algo::toposort;
use petgraph::graph::{DiGraph, NodeIndex};

use super::{Sort, Type, Typed, Vocabulary};
use crate::model::Constant;
use crate::source::Diagnostic;

impl Vocabulary<'_> {
    pub(super) fn evaluate_constants(&mut self, constants: &[Constant]) -> Result<(), Diagnostic> {
        let mut graph = DiGraph::<(), ()>::new();
        let nodes = ahash::AHashMap::from_iter(constants.iter().map(|it| (it.name.name, graph.add_node(()))));
        for (user, constant) in constants.iter().enumerate() {
            constant.value.walk(&mut |part| {
                graph.extend_with_edges(
                    part.name().and_then(|it| nodes.get(&it.name)).map(|&used| (used, NodeIndex::new(user))),
                );
            });
        }
        let order = toposort(&graph, None).map_err(|cycle| {
            let name = constants[cycle.node_id().index()].name;
            Diagnostic::new(format!("the constant `{}` depends on itself", &self.names[name.name])).at(name.span, "")
        })?;
        for Constant { name, value } in order.into_iter().map(|node| &constants[node.index()]) {
            let typed = match self.constant(value)? {
                (number, Type { sort: Sort::Number, .. }) => Typed::known(number, Type::numbers(number, number)),
                (truth, Type::TRUTH) => Typed::known(truth, Type::TRUTH),
                (_, of) => return Err(self.mismatch("a number or a condition", of, value.span)),
            };
            self.values.insert(name.name, typed);
        }
        Ok(())
    }
}
