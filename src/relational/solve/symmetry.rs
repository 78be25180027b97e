//! Symmetry breaking: a solution must not become greater, read as a row of bits, when two neighbouring atoms that are
//! alike change places. The greatest of each family of copies meets that.

use super::Failure;
use super::circuit::{Bit, TRUE};
use super::matrix::{Matrix, Tuple};
use super::translator::Translator;

impl Translator<'_> {
    /// Whether that is so. It compares at most `length` pairs of bits for each swap. A greater length only rules more copies out.
    pub fn is_greatest(&mut self, length: usize) -> Result<Bit, Failure> {
        let Translator { circuit, bounds, witnesses, .. } = self;
        let chosen = witnesses.iter().filter(|it| !it.is_under_universal).map(|it| &*it.value);
        let mut relations: Vec<&Matrix> = bounds.signatures.iter().map(|it| &**it).collect();

        relations.extend(bounds.fields.iter().map(|it| &**it));
        relations.extend(chosen);
        relations.sort_by_key(|it| it.arity);

        let mut swaps: Vec<Option<Vec<(Bit, Bit)>>> = vec![None; bounds.objects as usize];
        for atom in bounds.alike.iter().flat_map(|class| class.start..class.end - 1) {
            swaps[atom as usize] = Some(Vec::new());
        }
        for relation in relations {
            for &(tuple, bit) in &relation.cells {
                circuit.meter.spend(relation.arity)?;
                for (column, atom) in relation.atoms(tuple).enumerate() {
                    let Some(Some(pairs)) = swaps.get_mut(atom as usize) else { continue };
                    // Each two cells are compared once, where the earlier one first has either atom.
                    let is_first = relation.atoms(tuple).take(column).all(|it| it != atom && it != atom + 1);
                    if pairs.len() < length && is_first {
                        let image = relation.get(relation.tuple(relation.atoms(tuple).map(|it| swapped(it, atom))));
                        let pair = (circuit.settled(bit), circuit.settled(image));
                        pairs.extend((pair.0 != pair.1).then_some(pair));
                    }
                }
            }
        }
        let mut conditions = Vec::new();
        for pairs in swaps.into_iter().flatten() {
            let mut is_tied = TRUE;
            for (bit, image) in pairs {
                circuit.meter.spend(1)?;
                conditions.push(circuit.any([!is_tied, bit, !image]));
                let is_no_greater = circuit.or(!bit, image);
                is_tied = circuit.and(is_tied, is_no_greater);
            }
        }
        Ok(circuit.all(conditions))
    }
}

fn swapped(atom: Tuple, lower: Tuple) -> Tuple {
    match atom.wrapping_sub(lower) {
        0 => lower + 1,
        1 => lower,
        _ => atom,
    }
}
