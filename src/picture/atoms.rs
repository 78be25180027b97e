//! An instance of a relational model, with a node for each atom.

use ahash::{AHashMap, AHashSet};

use super::{Caption, Graph, Line, NodeId, Shape, Tone};
use crate::outcome::{Instance, Signature};

const LEGEND: &str = "An arrow is a tuple of a field, with any atoms between its ends in brackets. A dashed arrow leads to \
    the next atom of an ordering. Small words give an atom's subsets, its numbers, and the variables that stand for it.";

/// With a signature and one of its atoms, only what holds at that atom is drawn, and the signature is left out.
pub(crate) fn instance(instance: &Instance, projected: Option<(&Signature, &str)>) -> Graph {
    let hidden = AHashSet::from_iter(projected.iter().flat_map(|(signature, _)| &signature.atoms).map(String::as_str));
    let mut sketch = Sketch { graph: Graph::with_legend(LEGEND), ..Sketch::default() };
    let subsets = instance.signatures.iter().filter(|it| it.is_subset);
    let subsets = subsets.map(|it| (&it.name[..], Vec::from_iter(it.atoms.chunks(1)), Tone::Plain));
    let fields =
        instance.fields.iter().map(|it| (it, Tone::Plain)).chain(instance.skolems.iter().map(|it| (it, Tone::Taken)));
    let fields = fields.map(|(it, tone)| (it.owner_and_name().1, it.tuples.iter().map(Vec::as_slice).collect(), tone));
    for (name, tuples, tone) in subsets.chain(fields) {
        for tuple in tuples {
            let mut tuple = Vec::from_iter(tuple.iter().map(String::as_str));
            if let Some(column) = tuple.iter().position(|atom| hidden.contains(atom))
                && Some(tuple.remove(column)) != projected.map(|(_, atom)| atom)
            {
                continue;
            }
            sketch.tuple(name, &tuple, tone);
        }
    }
    for signature in instance.signatures.iter().filter(|it| !it.is_subset) {
        let shown = signature.atoms.iter().filter(|atom| !hidden.contains(atom.as_str()));
        let nodes = Vec::from_iter(shown.map(|atom| sketch.node(atom)));
        for pair in nodes.windows(2).filter(|_| signature.is_ordered) {
            sketch.graph.link(pair[0], pair[1]).line = Line::Dashed;
        }
    }
    if sketch.nodes.is_empty() {
        sketch.graph.remarks = vec!["It has no atom to draw.".to_owned()];
    }
    sketch.graph
}

#[derive(Default)]
struct Sketch<'i> {
    graph: Graph,
    nodes: AHashMap<&'i str, NodeId>,
    /// Tuples with the same ends share an arrow.
    edges: AHashMap<(NodeId, NodeId), usize>,
}

impl<'i> Sketch<'i> {
    fn node(&mut self, atom: &'i str) -> NodeId {
        *self.nodes.entry(atom).or_insert_with(|| self.graph.add(Shape::Action, Caption::new(atom)))
    }

    fn tuple(&mut self, name: &str, tuple: &[&'i str], tone: Tone) {
        let (from, between, to) = match *tuple {
            [] => return self.graph.remarks.push(format!("It is in `{name}`.")),
            [only] => (only, &[][..], None),
            [from, ref between @ .., to] => (from, between, Some(to)),
        };
        let label = if between.is_empty() { name.to_owned() } else { format!("{name}[{}]", between.join(", ")) };
        let from = self.node(from);
        match to {
            None => self.graph.nodes[from].caption.mark(tone, &label),
            Some(number) if number.parse::<i64>().is_ok() => {
                self.graph.nodes[from].caption.mark(tone, &format!("{label}: {number}"));
            }
            Some(to) => {
                let (to, next) = (self.node(to), self.graph.edges.len());
                match *self.edges.entry((from, to)).or_insert(next) {
                    known if known < next => self.graph.edges[known].label.push(label),
                    _ => self.graph.link(from, to).label.push(label),
                }
            }
        }
    }
}
