//! Instances, and what is wrong with them, in names and words.

use ahash::AHashMap;

use super::evaluate::{Blame, Breach, Obstacle};
use crate::model::alloy::{Model, Scopes};
use crate::model::problem::{Atom, Instance, Multiplicity, Parent, Part, SignatureId, Tuples};
use crate::outcome::{self, Relation, SignatureScope};
use crate::source::{Diagnostic, Span};

/// A message shows so many tuples of a variable.
const MOST_TUPLES: usize = 6;

#[derive(Clone, Copy)]
pub(super) struct Teller<'m>(pub &'m Model);

impl Teller<'_> {
    fn atom(self, atom: &Atom) -> String {
        match (*atom, &self.0.record) {
            (Atom::Integer(number), _) => number.to_string(),
            (Atom::Object(_, number), Some(record)) => record.atoms[number].clone(),
            (Atom::Object(signature, number), None) => format!("{}${number}", self.0.problem[signature].name),
        }
    }

    fn relation<'t>(self, name: &str, tuples: impl IntoIterator<Item = &'t [Atom]>) -> Relation {
        let tuples = tuples.into_iter().map(|tuple| tuple.iter().map(|atom| self.atom(atom)).collect());
        Relation { name: name.to_owned(), tuples: tuples.collect() }
    }

    /// Ordered atoms come in their order, wherever they stand.
    pub fn instance(self, instance: &Instance) -> outcome::Instance {
        let problem = &self.0.problem;
        let ranks =
            instance.orderings.iter().rev().flat_map(|order| order.iter().enumerate().map(|(rank, it)| (it, rank)));
        let ranks = AHashMap::from_iter(ranks);
        let sorted = |name: &str, mut tuples: Vec<&[Atom]>| {
            tuples.sort_by_cached_key(|tuple| Vec::from_iter(tuple.iter().map(|atom| (ranks.get(atom), *atom))));
            self.relation(name, tuples)
        };
        let table = |name: &str, tuples: &Tuples| sorted(name, tuples.iter().map(Vec::as_slice).collect());
        let order = |id| problem.orderings.iter().position(|it| it.signature.0 == id).map(|at| &instance.orderings[at]);
        let signatures =
            problem.signatures.iter().zip(&instance.signatures).enumerate().map(|(id, (signature, atoms))| {
                let atoms = match order(id) {
                    Some(order) => self.relation(&signature.name, order.chunks(1)),
                    None => sorted(&signature.name, atoms.iter().map(std::slice::from_ref).collect()),
                };
                outcome::Signature {
                    name: atoms.name,
                    atoms: atoms.tuples.concat(),
                    is_ordered: order(id).is_some(),
                    is_subset: matches!(signature.parent, Parent::In(_)),
                }
            });
        let mut uses = AHashMap::<_, usize>::new();
        let skolems = instance.skolems.iter().filter(|it| it.is_outermost).map(|skolem| {
            let name = &problem[skolem.variable].name;
            match uses.entry(name).and_modify(|uses| *uses += 1).or_insert(1) {
                1 => table(name, &skolem.tuples),
                uses => table(&format!("{name}#{uses}"), &skolem.tuples),
            }
        });
        outcome::Instance {
            signatures: signatures.collect(),
            fields: problem
                .fields
                .iter()
                .zip(&instance.fields)
                .map(|(field, tuples)| table(&field.name, tuples))
                .collect(),
            skolems: skolems.collect(),
        }
    }

    pub fn scopes(self, scopes: &Scopes) -> Vec<SignatureScope> {
        let signatures = self.0.problem.signatures.iter().zip(&scopes.signatures).enumerate();
        let scoped = signatures.filter_map(|(id, (signature, scope))| {
            let is_chosen = signature.parent == Parent::Top && signature.multiplicity != Multiplicity::One;
            let is_implied = !is_chosen && !scopes.written.contains(&SignatureId(id));
            scope.map(|it| SignatureScope {
                name: signature.name.clone(),
                atoms: it.atoms,
                is_exact: it.is_exact,
                is_implied,
            })
        });
        scoped.collect()
    }

    /// The place of the formula that is to blame, and a clause on it.
    pub fn blame(self, blame: &Blame) -> (Span, String) {
        let bindings = Vec::from_iter(blame.bindings.iter().map(|(variable, tuples)| {
            let shown = self.relation("", tuples.iter().take(MOST_TUPLES).map(Vec::as_slice)).tuples;
            let shown =
                shown.iter().map(|it| it.join(" -> ")).chain((tuples.len() > MOST_TUPLES).then(|| "...".to_owned()));
            let value = if tuples.is_empty() { "none".to_owned() } else { Vec::from_iter(shown).join(" + ") };
            format!("`{} = {value}`", self.0.problem[*variable].name)
        }));
        let with = if bindings.is_empty() { String::new() } else { format!(" for {}", bindings.join(", ")) };
        let wrong = if blame.should_hold { "this is false" } else { "this should be false, but is true" };
        (self.0.places[&Part::Formula(blame.formula)], format!("{wrong}{with}"))
    }

    pub fn breach(self, breach: &Breach) -> Diagnostic {
        let name = |id: SignatureId| &self.0.problem[id].name;
        let (id, message) = match *breach {
            Breach::Shared(one, id, ref atom) => {
                (id, format!("`{}` is in both `{}` and `{}`, which are disjoint", self.atom(atom), name(one), name(id)))
            }
            Breach::Orphan(id, ref atom) => {
                (id, format!("`{}` is in `{}`, but not in what that lies in", self.atom(atom), name(id)))
            }
            Breach::Abstract(id, ref atom) => {
                (id, format!("`{}` is in the abstract `{}`, but in none of its extensions", self.atom(atom), name(id)))
            }
            Breach::Size(id) => (id, format!("`{}` has a number of atoms that its declaration rules out", name(id))),
            Breach::Order(id) => (id, format!("the atoms of `{}` are not in an order that it can have", name(id))),
            Breach::Stray(ref atom) => {
                return Diagnostic::new(format!("`{}` is in a field, but in no signature", self.atom(atom)));
            }
        };
        Diagnostic::new(message).at(self.0.declared[id.0], "")
    }

    pub fn obstacle(self, obstacle: Obstacle) -> Diagnostic {
        match obstacle {
            Obstacle::HigherOrder(variable) => {
                let variable = &self.0.problem[variable];
                Diagnostic::new(format!("`{}` has too many sets to range over", variable.name)).at(variable.span, "")
            }
            Obstacle::TooLarge(part) => Diagnostic::new("a value is too large to hold").at(self.0.places[&part], ""),
        }
    }
}
