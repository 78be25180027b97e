//! Everything that could be an instance within a scope, one by one.

use std::collections::BTreeSet;

use crate::model::problem::{Atom, Column, Instance, Parent, Problem, Query, SignatureId, Tuples};

/// Each way to pick one thing from each list.
fn picks<T: Clone>(lists: impl IntoIterator<Item = Vec<T>>) -> Vec<Vec<T>> {
    lists.into_iter().fold(vec![Vec::new()], |starts, list| {
        starts
            .iter()
            .flat_map(|start| list.iter().map(move |last| [start, std::slice::from_ref(last)].concat()))
            .collect()
    })
}

pub fn subsets<T: Clone + Ord>(set: &BTreeSet<T>) -> Vec<BTreeSet<T>> {
    let choices = picks(set.iter().map(|member| vec![None, Some(member.clone())]));
    choices.into_iter().map(|members| members.into_iter().flatten().collect()).collect()
}

fn permutations(atoms: &BTreeSet<Atom>) -> Vec<Vec<Atom>> {
    let rows = picks(vec![Vec::from_iter(atoms.iter().copied()); atoms.len()]);
    rows.into_iter().filter(|row| BTreeSet::from_iter(row).len() == row.len()).collect()
}

/// The hierarchy with so many atoms named after each signature. Subsets are empty.
fn populated(problem: &Problem, counts: &[usize]) -> Instance {
    let mut signatures = vec![BTreeSet::new(); counts.len()];
    for (index, &count) in counts.iter().enumerate().rev() {
        signatures[index].extend((0..count).map(|number| Atom::Object(SignatureId(index), number)));
        if let Parent::Extends(parent) = problem.signatures[index].parent {
            let atoms = signatures[index].clone();
            signatures[parent.0].extend(atoms);
        }
    }
    Instance { signatures, ..Instance::default() }
}

fn atoms(instance: &Instance, query: &Query, column: Column) -> Vec<Atom> {
    let half = (1 << query.bit_width) / 2;
    let integers = (-half..half).map(Atom::Integer);
    match column {
        Column::Signature(signature) => instance.signatures[signature.0].iter().copied().collect(),
        Column::Integers => integers.collect(),
        Column::Universe => instance.signatures.iter().flatten().copied().chain(integers).collect(),
    }
}

/// Nothing if there are more than `most`. `fits` says whether some signatures are right.
pub fn candidates(
    problem: &Problem,
    query: &Query,
    most: usize,
    fits: impl Fn(&Instance) -> bool,
) -> Option<Vec<Instance>> {
    let counts = picks(query.scopes.iter().map(|scope| Vec::from_iter(0..=scope.map_or(0, |it| it.atoms))));
    let is_small = |instance: &Instance| {
        instance.signatures.iter().zip(&query.scopes).all(|(set, scope)| scope.is_none_or(|it| set.len() <= it.atoms))
    };
    let mut all = Vec::new();
    for base in counts.iter().map(|counts| populated(problem, counts)).filter(is_small) {
        let sets = problem.signatures.iter().zip(&base.signatures).map(|(signature, set)| match &signature.parent {
            Parent::In(parents) => subsets(&parents.iter().flat_map(|&it| atoms(&base, query, it)).collect()),
            _ => vec![set.clone()],
        });
        for base in picks(sets).into_iter().map(|signatures| Instance { signatures, ..base.clone() }).filter(&fits) {
            let possible = Vec::from_iter(problem.fields.iter().map(|field| -> Tuples {
                field.products.iter().flat_map(|it| picks(it.iter().map(|&it| atoms(&base, query, it)))).collect()
            }));
            if possible.iter().map(BTreeSet::len).sum::<usize>() > most.ilog2() as usize || all.len() > most {
                return None;
            }
            let fields = picks(possible.iter().map(subsets));
            for orderings in picks(problem.orderings.iter().map(|it| permutations(&base.signatures[it.signature.0]))) {
                let instance = Instance { orderings, ..base.clone() };
                all.extend(fields.iter().map(|fields| Instance { fields: fields.clone(), ..instance.clone() }));
            }
        }
    }
    Some(all)
}

/// The relations of an instance, without its witnesses.
pub type Shape = Vec<Tuples>;

/// The same for two instances just if one is the other with its atoms renumbered: the least of all its renumberings.
pub fn shape(instance: &Instance) -> Shape {
    let objects = |index: usize| {
        let is_own = |atom: &Atom| matches!(atom, Atom::Object(signature, _) if signature.0 == index);
        permutations(&instance.signatures[index].iter().copied().filter(is_own).collect())
    };
    let sets = instance.signatures.iter().map(|set| set.iter().map(|&atom| vec![atom]).collect());
    let orders = instance.orderings.iter().map(|order| Tuples::from([order.clone()]));
    let relations = Vec::from_iter(sets.chain(orders).chain(instance.fields.iter().cloned()));
    let renumberings = picks((0..instance.signatures.len()).map(objects)).into_iter().map(|names| {
        let name =
            |&atom: &Atom| if let Atom::Object(signature, number) = atom { names[signature.0][number] } else { atom };
        relations.iter().map(|tuples| tuples.iter().map(|tuple| tuple.iter().map(name).collect()).collect()).collect()
    });
    renumberings.min().expect("there is the identity")
}
