//! Total orders. Atoms that are alike may as well be in the order of their numbers, so most orders are constants.

use std::ops::Range;
use std::rc::Rc;

use super::Failure;
use super::circuit::{Bit, Circuit, FALSE, TRUE};
use super::matrix::{Matrix, Tuple};
use crate::model::problem::Ordering;

pub struct Order {
    pub first: Rc<Matrix>,
    pub next: Rc<Matrix>,
}

impl Order {
    /// The ordered atoms are no longer `alike`.
    pub fn new(
        circuit: &mut Circuit,
        set: &Matrix,
        ordering: &Ordering,
        alike: &mut Vec<Range<Tuple>>,
    ) -> Result<Order, Failure> {
        let atoms = Vec::from_iter(set.cells.iter().map(|&(atom, _)| atom));
        let classes = Vec::from_iter(alike.extract_if(.., |class| set.get(class.start) != FALSE));
        let pairs = set.of_arity(2)?;
        let is_one_class = matches!(&classes[..], [class] if class.clone().count() == atoms.len());
        let (first, next) = if ordering.is_as_declared || is_one_class {
            let next = atoms.windows(2).map(|pair| (pairs.tuple([pair[0], pair[1]]), TRUE));
            (atoms.iter().take(1).map(|&atom| (atom, TRUE)).collect(), next.collect())
        } else {
            let before = sought(circuit, &atoms, &classes)?;
            let places = || 0..atoms.len();
            let first = places().map(|b| (atoms[b], !circuit.any(places().map(|a| before[a][b])))).collect();
            let mut next = Vec::new();
            for (a, b) in places().flat_map(|a| places().map(move |b| (a, b))) {
                circuit.meter.spend(atoms.len())?;
                let none_between = Vec::from_iter(places().map(|it| !circuit.and(before[a][it], before[it][b])));
                let is_next = circuit.all(none_between.into_iter().chain([before[a][b]]));
                next.push((pairs.tuple([atoms[a], atoms[b]]), is_next));
            }
            (first, next)
        };
        Ok(Order {
            first: Rc::new(set.with(first).function_if(true)),
            next: Rc::new(pairs.with(next).function_if(true)),
        })
    }
}

/// For each two atoms, whether the one comes before the other in some total order.
fn sought(circuit: &mut Circuit, atoms: &[Tuple], classes: &[Range<Tuple>]) -> Result<Vec<Vec<Bit>>, Failure> {
    circuit.meter.expect((atoms.len() as u64).saturating_pow(3))?;
    let mut before = vec![vec![FALSE; atoms.len()]; atoms.len()];
    for c in 0..atoms.len() {
        for b in 0..c {
            let are_alike = classes.iter().any(|class| class.contains(&atoms[b]) && class.contains(&atoms[c]));
            before[b][c] = if are_alike { TRUE } else { circuit.input() };
            before[c][b] = !before[b][c];
            circuit.meter.spend(b)?;
            for a in 0..b {
                let round = [before[a][b], before[b][c], before[c][a]];
                for is_cycle in [circuit.all(round), circuit.all(round.map(|bit| !bit))] {
                    circuit.require(!is_cycle);
                }
            }
        }
    }
    Ok(before)
}
