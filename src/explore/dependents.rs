//! Finds the places whose tokens follow, by an invariant, from those of others. They need not be stored.

use ahash::AHashMap;

use super::effect;
use crate::model::PetriNet;

/// The terms that the elimination may touch. Any dependents found by then are still right.
const EFFORT: usize = 4_000_000;

/// In every reachable marking, `place` holds `constant` plus the sum of factor times tokens over `terms`.
pub(super) struct Dependent {
    pub place: usize,
    pub constant: i128,
    /// No place here is a dependent.
    pub terms: Vec<(usize, i64)>,
}

/// Positions with their values, in order, without zeros.
type Sparse = Vec<(usize, i64)>;

/// A weighted sum of places.
struct Sum {
    places: Sparse,
    /// How each transition changes it.
    changes: Sparse,
}

/// Gaussian elimination in whole numbers. A place depends only on places before it in `order`.
pub(super) fn dependents(net: &PetriNet, order: impl Iterator<Item = usize>) -> Vec<Dependent> {
    let mut changes: Vec<Option<Sparse>> = vec![Some(Vec::new()); net.places.len()];
    for (transition, effect) in net.transitions.iter().map(effect).enumerate() {
        for (place, change) in effect {
            match (i32::try_from(change), &mut changes[place]) {
                (Ok(change), Some(row)) => row.push((transition, change.into())),
                (_, row) => *row = None,
            }
        }
    }
    let (mut pivots, mut found, mut effort) = (AHashMap::<usize, Sum>::new(), Vec::new(), 0);
    for place in order {
        let mut sum = changes[place].take().map(|changes| Sum { places: vec![(place, 1)], changes });
        while let Some(now) = sum.take().filter(|_| effort < EFFORT) {
            match now.changes.first().map(|&(transition, _)| (transition, pivots.get(&transition))) {
                Some((_, Some(pivot))) => {
                    effort += now.changes.len() + now.places.len() + pivot.changes.len() + pivot.places.len();
                    sum = now.eliminate(pivot);
                }
                Some((transition, None)) => drop(pivots.insert(transition, now)),
                None => found.extend(now.solve_for(place, net)),
            }
        }
    }
    found
}

impl Sum {
    /// A combination of the two that the first transition of both leaves alone. Nothing, if a factor gets large.
    fn eliminate(&self, pivot: &Sum) -> Option<Sum> {
        let factors = (pivot.changes[0].1, -self.changes[0].1);
        let mut sum = Sum {
            places: combine(&self.places, &pivot.places, factors),
            changes: combine(&self.changes, &pivot.changes, factors),
        };
        let divisor = sum.places.iter().chain(&sum.changes).fold(0, |divisor, term| gcd(divisor, term.1.abs()));
        sum.places.iter_mut().chain(&mut sum.changes).try_for_each(|term| {
            term.1 /= divisor;
            (term.1.abs() < 1 << 30).then_some(())
        })?;
        Some(sum)
    }

    /// This sum never changes. It gives `place` in whole numbers only if that has a factor of one.
    fn solve_for(&self, place: usize, net: &PetriNet) -> Option<Dependent> {
        let sign = self.places.iter().find(|term| term.0 == place).map(|term| term.1).filter(|it| it.abs() == 1)?;
        let at_first =
            |&(place, factor): &(usize, i64)| i128::from(sign * factor) * i128::from(net.places[place].tokens);
        let terms = self.places.iter().filter(|term| term.0 != place).map(|&(other, factor)| (other, -sign * factor));
        Some(Dependent { place, constant: self.places.iter().map(at_first).sum(), terms: terms.collect() })
    }
}

fn combine(one: &Sparse, other: &Sparse, factors: (i64, i64)) -> Sparse {
    let scaled = |terms: &Sparse, factor: i64| Vec::from_iter(terms.iter().map(|&(at, value)| (at, value * factor)));
    let mut terms = [scaled(one, factors.0), scaled(other, factors.1)].concat();
    terms.sort_by_key(|term| term.0);
    let sums = terms.chunk_by(|a, b| a.0 == b.0).map(|same| (same[0].0, same.iter().map(|term| term.1).sum()));
    sums.filter(|term| term.1 != 0).collect()
}

fn gcd(a: i64, b: i64) -> i64 {
    if b == 0 { a } else { gcd(b, a % b) }
}
