//! Whether a formula notices a *quiet* position: one with no event that it names, and the conditions of a neighbour.
//!
//! Steps that it does not name make such positions, so only a formula that does not notice them lets a search leave
//! orders of those steps out. `always (A implies eventually B)` does not; `A until B` does.
//!
//! A quiet position is put between two others. For each part of the formula, this works out what values it can have at
//! the three, as if the parts had nothing to do with each other, and whether its value at the first can change.

use super::formula::{Formulas, Id, Node};
use crate::machine::Letter;

/// The values before, at and after the quiet position, as the bits 0, 1 and 2 of a number.
type Values = u8;

/// It may hold of a formula that does not notice, but never fails for one that does.
pub(super) fn matters(formulas: &Formulas, root: Id, conditions: Letter) -> bool {
    const LIKE_THE_ONE_BEFORE: [Values; 4] = [0b000, 0b011, 0b100, 0b111];
    const LIKE_THE_ONE_AFTER: [Values; 4] = [0b000, 0b001, 0b110, 0b111];
    let values = |of_conditions| values_of_all(formulas, conditions, of_conditions).swap_remove(root);
    // The second kind may also come first in a run.
    values(LIKE_THE_ONE_BEFORE).is_none()
        || values(LIKE_THE_ONE_AFTER).is_none_or(|all| all.iter().any(|it| !LIKE_THE_ONE_AFTER.contains(it)))
}

/// A formula has none if the quiet position can change its value elsewhere.
fn values_of_all(formulas: &Formulas, conditions: Letter, of_conditions: [Values; 4]) -> Vec<Option<Vec<Values>>> {
    let mut all: Vec<Option<Vec<Values>>> = Vec::new();
    for &node in &formulas.nodes {
        let not = |values: Values| !values & 0b111;
        let pairs = |left: Id, right: Id, join: &dyn Fn(Values, Values) -> Option<Vec<Values>>| {
            let (left, right) = (all[left].as_ref()?, all[right].as_ref()?);
            let joined = left.iter().flat_map(|&left| right.iter().map(move |&right| join(left, right)));
            let joined = joined.collect::<Option<Vec<_>>>()?.concat();
            Some((0..8).filter(|values| joined.contains(values)).collect())
        };
        all.push(match node {
            Node::Constant(value) => Some(vec![if value { 0b111 } else { 0 }]),
            Node::Literal(atom, _) if atom & conditions != 0 => Some(of_conditions.to_vec()),
            Node::Literal(_, value) => {
                Some([0b000, 0b001, 0b100, 0b101].map(|it| if value { it } else { not(it) }).to_vec())
            }
            Node::And(left, right) => pairs(left, right, &|left, right| Some(vec![left & right])),
            Node::Or(left, right) => pairs(left, right, &|left, right| Some(vec![left | right])),
            Node::Next(_) => None,
            Node::Until(left, right) => pairs(left, right, &until),
            Node::Release(left, right) => {
                pairs(left, right, &|left, right| Some(until(not(left), not(right))?.into_iter().map(not).collect()))
            }
        });
    }
    all
}

fn until(left: Values, right: Values) -> Option<Vec<Values>> {
    let at = |position: u8, next: u8| (right >> position | left >> position & next) & 1;
    let with_rest = |rest| {
        let after = at(2, rest);
        let quiet = at(1, after);
        (at(0, quiet) == at(0, after)).then(|| at(0, quiet) | quiet << 1 | after << 2)
    };
    [0, 1].into_iter().map(with_rest).collect()
}
