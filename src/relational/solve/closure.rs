//! The transitive closure of a matrix.

use std::collections::{BTreeMap, BTreeSet};

use super::Failure;
use super::circuit::{Bit, Circuit, FALSE};
use super::matrix::{Matrix, Tuple};
use super::meter::Forecast;

/// Lets paths go through one more atom at a time, as Warshall does. That takes n³ gates. Repeated squaring takes
/// log n times as many, and the solver is slower on them.
pub fn closure(circuit: &mut Circuit, relation: &Matrix) -> Result<Matrix, Failure> {
    let (mut paths, mut targets) = (BTreeMap::<Tuple, BTreeMap<Tuple, Bit>>::new(), BTreeSet::new());
    for &(tuple, bit) in &relation.cells {
        let (from, to) = relation.split(tuple, 1);
        paths.entry(from).or_default().insert(to, circuit.settled(bit));
        targets.insert(to);
    }
    targets.retain(|it| paths.contains_key(it));
    let mut forecast = Forecast::new(&circuit.meter, targets.len());
    for stop in targets {
        let onwards = Vec::from_iter(paths[&stop].clone().into_iter().filter(|&(to, bit)| to != stop && bit != FALSE));
        circuit.meter.spend(paths.len())?;
        for (_, row) in paths.iter_mut().filter(|(from, _)| **from != stop) {
            let Some(&there) = row.get(&stop).filter(|&&bit| bit != FALSE) else { continue };
            let known = row.len();
            for &(to, onwards) in &onwards {
                let (through, bit) = (circuit.and(there, onwards), row.entry(to).or_insert(FALSE));
                *bit = circuit.or(*bit, through);
            }
            circuit.meter.hold((row.len() - known) * 2 * size_of::<(Tuple, Bit)>());
            circuit.meter.spend(onwards.len())?;
        }
        forecast.advance(&circuit.meter)?;
    }
    let cells =
        paths.iter().flat_map(|(&from, row)| row.iter().map(move |(&to, &bit)| (relation.tuple([from, to]), bit)));
    Ok(relation.with(cells.collect()))
}
