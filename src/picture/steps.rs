//! The step tree of a process.

use ahash::AHashMap;

use super::{Caption, Graph, NodeId, Quoter, Shape};
use crate::model::{Cardinality, Clause, Ident, Process, ProcessStep, Sequencing};
use crate::source::Name;

const LEGEND: &str = "A step points at its substeps, its requisites and its handlers, and is drawn once however often \
    it is used. Numbers give the order; ? is optional, + repeated, * both, and [N] so many copies.";

pub(crate) fn step_tree(process: &Process, quoter: Quoter) -> Graph {
    let mut graph = Graph::with_legend(LEGEND);
    graph.remarks.extend(quoter.variables(&process.variables));
    graph.remarks.extend(resources(process, quoter));
    let mut add = |step: &ProcessStep| {
        let shape = if step.sequencing.is_some() { Shape::Token } else { Shape::Event };
        (step.name.name, graph.add(shape, caption(step, quoter)))
    };
    let nodes = AHashMap::from_iter(process.steps.iter().map(&mut add));
    let mut tree = Tree { graph, nodes, quoter };
    process.steps.iter().for_each(|step| tree.link_below(step));
    tree.graph
}

fn resources(process: &Process, quoter: Quoter) -> Option<String> {
    let resources = Vec::from_iter(process.resources.iter().map(|resource| {
        let units = resource.index.as_ref().map(|units| format!("[{}]", quoter.text(units.span)));
        format!("{}{}", quoter.name(resource.name), units.unwrap_or_default())
    }));
    (!resources.is_empty()).then(|| format!("Resources: {}.", resources.join(", ")))
}

/// Its kind, and the clauses that name no other step.
fn caption(step: &ProcessStep, quoter: Quoter) -> Caption {
    let is_own = |clause: &Clause| !matches!(clause, Clause::Pre(_) | Clause::Post(_) | Clause::Handle(..));
    let clauses = step.clauses.iter().filter(|(clause, _)| is_own(clause)).map(|&(_, span)| quoter.text(span));
    let notes = Vec::from_iter(step.sequencing.map(|kind| kind.keyword().to_owned()).into_iter().chain(clauses));
    Caption::new(quoter.name(step.name)).noted(notes.join("; ")).at([step.name.span])
}

struct Tree<'a> {
    graph: Graph,
    nodes: AHashMap<Name, NodeId>,
    quoter: Quoter<'a>,
}

impl Tree<'_> {
    fn link_below(&mut self, step: &ProcessStep) {
        let parent = self.nodes[&step.name.name];
        let (mut before, mut after, mut handlers) = (Vec::new(), Vec::new(), Vec::new());
        for (clause, span) in &step.clauses {
            match clause {
                Clause::Pre(steps) => before.extend(steps),
                Clause::Post(steps) => after.extend(steps),
                Clause::Handle(exceptions, step, how) => handlers.push((exceptions, step, how, *span)),
                _ => {}
            }
        }
        self.link_requisites(parent, "pre", &before);
        let is_ordered = matches!(step.sequencing, Some(Sequencing::Sequential | Sequencing::Try));
        for (number, substep) in (1..).zip(&step.substeps) {
            let order = if is_ordered && step.substeps.len() > 1 { number.to_string() } else { String::new() };
            self.link(parent, substep.name, &format!("{order} {}", self.cardinality(&substep.cardinality)));
        }
        self.link_requisites(parent, "post", &after);
        for (exceptions, step, how, span) in handlers {
            let caption = Caption::new(format!("handle {}", self.quoter.list(exceptions))).noted(how.keyword());
            let handler = self.graph.add(Shape::Round, caption.at([span]));
            self.graph.link(parent, handler);
            step.iter().for_each(|&step| self.link(handler, step, "with"));
        }
    }

    fn link_requisites(&mut self, parent: NodeId, keyword: &str, steps: &[Ident]) {
        for (number, &step) in (1..).zip(steps) {
            let order = if steps.len() > 1 { number.to_string() } else { String::new() };
            self.link(parent, step, &format!("{keyword} {order}"));
        }
    }

    fn link(&mut self, parent: NodeId, child: Ident, label: &str) {
        if let Some(&child) = self.nodes.get(&child.name) {
            self.graph.link(parent, child).label.extend(Some(label.trim().to_owned()).filter(|it| !it.is_empty()));
        }
    }

    fn cardinality(&self, cardinality: &Cardinality) -> String {
        match cardinality {
            Cardinality::Once => String::new(),
            Cardinality::Optional => "?".to_owned(),
            Cardinality::Repeated => "+".to_owned(),
            Cardinality::Any => "*".to_owned(),
            Cardinality::Copies(count) => format!("[{}]", self.quoter.text(count.span)),
        }
    }
}
