//! From a solution of the circuit to an instance with named atoms.

use super::circuit::{Bit, Values};
use super::matrix::{Matrix, Tuple};
use super::translator::Translator;
use crate::model::problem::{Atom, Instance, Parent, SignatureId, Skolem, Tuples};

fn held<'m>(relation: &'m Matrix, values: &'m Values) -> impl Iterator<Item = Tuple> + 'm {
    relation.cells.iter().filter(|&&(_, bit)| values.of(bit)).map(|&(tuple, _)| tuple)
}

impl Translator<'_> {
    pub fn instance(&self, values: &Values) -> Instance {
        let bounds = &self.bounds;
        let chains = Vec::from_iter(bounds.orders.iter().map(|order| {
            let next = |&atom: &Tuple| order.next.row(atom).iter().find(|it| values.of(it.1));
            let first = held(&order.first, values).next();
            Vec::from_iter(std::iter::successors(first, |atom| Some(order.next.split(next(atom)?.0, 1).1)))
        }));
        let names = self.names(values, &chains);
        let name = |atom: Tuple| bounds.value_of(atom).map(Atom::Integer).or_else(|| names[atom as usize]);
        // A witness that shows nothing may hold atoms that are in no signature.
        let tuples = |relation: &Matrix| -> Option<Tuples> {
            held(relation, values).map(|tuple| relation.atoms(tuple).map(name).collect()).collect()
        };
        let skolems = self.witnesses.iter().filter_map(|witness| {
            let is_outermost = !witness.is_under_universal && witness.context.iter().all(|&bit| values.of(bit));
            Some(Skolem { variable: witness.variable, tuples: tuples(&witness.value)?, is_outermost })
        });
        Instance {
            signatures: bounds.signatures.iter().map(|set| held(set, values).filter_map(name).collect()).collect(),
            fields: bounds.fields.iter().map(|it| tuples(it).expect("fields hold only atoms of signatures")).collect(),
            orderings: chains.into_iter().map(|chain| chain.into_iter().filter_map(name).collect()).collect(),
            skolems: skolems.collect(),
        }
    }

    fn names(&self, values: &Values, chains: &[Vec<Tuple>]) -> Vec<Option<Atom>> {
        let mut deepest = vec![None; self.bounds.objects as usize];
        for (index, set) in self.bounds.signatures.iter().enumerate() {
            if !matches!(self.problem.signatures[index].parent, Parent::In(_)) {
                held(set, values).for_each(|atom| deepest[atom as usize] = Some(index));
            }
        }
        let (mut names, mut counts) = (vec![None; deepest.len()], vec![0; self.bounds.signatures.len()]);
        for atom in chains.iter().flatten().copied().chain(0..self.bounds.objects) {
            if let Some(signature) = deepest[atom as usize].take() {
                names[atom as usize] = Some(Atom::Object(SignatureId(signature), counts[signature]));
                counts[signature] += 1;
            }
        }
        names
    }

    /// Requires another value of some signature, field or ordering.
    pub fn rule_out(&mut self, values: &Values) {
        let bounds = &self.bounds;
        let relations = bounds.signatures.iter().chain(&bounds.fields).chain(bounds.orders.iter().map(|it| &it.next));
        let changes: Vec<Bit> = relations.flat_map(|it| it.bits()).map(|bit| bit.negated_if(values.of(bit))).collect();
        let differs = self.circuit.any(changes);
        self.circuit.require(differs);
    }
}
