//! The transitive closure of a matrix.

use std::collections::BTreeSet;

use super::Failure;
use super::circuit::Circuit;
use super::matrix::{Forecast, Matrix};

pub fn closure(circuit: &mut Circuit, relation: &Matrix) -> Result<Matrix, Failure> {
    let (sources, targets): (BTreeSet<_>, BTreeSet<_>) =
        relation.cells.iter().map(|it| relation.split(it.0, 1)).unzip();
    let stops = Vec::from_iter(sources.intersection(&targets).copied());
    let mut paths = relation.filter(circuit, |_| super::circuit::TRUE);
    if super::knob("SQ", 0) == 1 {
        let mut length = 1;
        while length < (stops.len() + 1).min(sources.len()).min(targets.len()) {
            let longer = paths.join(circuit, &paths)?;
            paths = paths.union(circuit, &longer);
            length *= 2;
        }
        paths.is_function = false;
        return Ok(paths);
    }
    let mut forecast = Forecast::new(circuit, stops.len());
    for stop in stops {
        let mut cells = paths.cells.clone();
        circuit.spend(cells.len())?;
        for &(tuple, there) in &paths.cells {
            let (from, to) = paths.split(tuple, 1);
            if to == stop && from != stop {
                let onwards = paths.row(stop).iter().map(|&(tuple, bit)| (paths.split(tuple, 1).1, bit));
                let onwards = onwards.filter(|&(to, _)| to != stop);
                cells.extend(onwards.map(|(to, bit)| (paths.tuple([from, to]), circuit.and(there, bit))));
                circuit.spend(paths.row(stop).len())?;
            }
        }
        paths = paths.gather(circuit, cells);
        forecast.advance(circuit)?;
    }
    Ok(paths)
}
