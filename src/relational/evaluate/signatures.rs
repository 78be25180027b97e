//! What an instance must satisfy that is said by no formula.

use std::collections::BTreeSet;

use ahash::AHashMap;

use super::formulas::admits;
use crate::model::problem::{Atom, Column, Instance, Parent, Problem, Query, SignatureId};

pub(in crate::relational) enum Breach {
    /// The atom is in both, although they are disjoint.
    Shared(SignatureId, SignatureId, Atom),
    /// It is in this signature, but in no parent.
    Orphan(SignatureId, Atom),
    /// It is in this abstract signature, but in no extension.
    Abstract(SignatureId, Atom),
    /// The signature's multiplicity or scope rules out its number of atoms.
    Size(SignatureId),
    /// The signature's ordering does not have each of its atoms once, or an `enum` is out of order.
    Order(SignatureId),
    /// A field has it, but it is not in `univ`.
    Stray(Atom),
}

/// The first breach. A record has no `query`, and so no scopes.
pub(in crate::relational) fn breach(problem: &Problem, instance: &Instance, query: Option<&Query>) -> Option<Breach> {
    let atoms = |id: SignatureId| &instance.signatures[id.0];
    let signatures = || problem.signatures.iter().enumerate().map(|(id, signature)| (SignatureId(id), signature));
    // For each parent, or none for the top, the extension that each atom is in.
    let mut homes = AHashMap::<Option<SignatureId>, AHashMap<Atom, SignatureId>>::new();
    for (id, signature) in signatures() {
        let home = match signature.parent {
            Parent::Top => homes.entry(None).or_default(),
            Parent::Extends(parent) => homes.entry(Some(parent)).or_default(),
            Parent::In(_) => continue,
        };
        if let Some(shared) = atoms(id).iter().find_map(|&it| Some(Breach::Shared(home.insert(it, id)?, id, it))) {
            return Some(shared);
        }
    }
    let is_in = |atom: &Atom, column| match (atom, column) {
        (_, Column::Signature(id)) => atoms(id).contains(atom),
        (&Atom::Integer(number), _) => query.is_none_or(|query| {
            let half = (1 << query.bit_width) / 2;
            (-half..half).contains(&number)
        }),
        (Atom::Object(..), _) => column == Column::Universe && homes.get(&None).is_some_and(|it| it.contains_key(atom)),
    };
    for (id, signature) in signatures() {
        let has_parent = |atom: &Atom| match &signature.parent {
            Parent::Top => matches!(atom, Atom::Object(..)),
            Parent::Extends(parent) => is_in(atom, Column::Signature(*parent)),
            Parent::In(parents) => parents.iter().any(|&parent| is_in(atom, parent)),
        };
        let below = homes.get(&Some(id)).filter(|_| signature.is_abstract);
        let (count, scope) = (atoms(id).len(), query.and_then(|query| query.scopes[id.0]));
        let is_in_scope = scope.is_none_or(|scope| count == scope.atoms || count < scope.atoms && !scope.is_exact);
        let found = atoms(id).iter().find(|it| !has_parent(it)).map(|&it| Breach::Orphan(id, it));
        let found = found.or(below
            .and_then(|below| atoms(id).iter().find(|it| !below.contains_key(it)))
            .map(|&it| Breach::Abstract(id, it)));
        if let Some(found) =
            found.or((!admits(signature.multiplicity, count) || !is_in_scope).then_some(Breach::Size(id)))
        {
            return Some(found);
        }
    }
    for (ordering, order) in problem.orderings.iter().zip(&instance.orderings) {
        let all = atoms(ordering.signature);
        let is_as_declared = || order.is_sorted_by_key(|atom| homes[&Some(ordering.signature)].get(atom));
        if order.len() != all.len()
            || BTreeSet::from_iter(order.clone()) != *all
            || ordering.is_as_declared && !is_as_declared()
        {
            return Some(Breach::Order(ordering.signature));
        }
    }
    instance.fields.iter().flatten().flatten().find(|atom| !is_in(atom, Column::Universe)).map(|&it| Breach::Stray(it))
}
