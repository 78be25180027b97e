//! The atoms of a query, and a matrix of unknowns for each signature and field.

use std::ops::{Range, RangeInclusive};
use std::rc::Rc;

use super::Failure;
use super::circuit::{Circuit, FALSE, TRUE};
use super::counting::{at_most_one, has, tally};
use super::dealer::Dealer;
use super::matrix::{Matrix, Tuple};
use super::number::range_of;
use super::order::Order;
use super::translator::Integers;
use crate::model::problem::{Column, Field, Parent, Problem, Query, SignatureId};

/// Each cell of a field is an input, and is tied to the atoms in its first and last columns.
const LEAST_OPERANDS_OF_A_CELL: u64 = 5;
/// With exact arithmetic, numbers of so many more bits than the query's have atoms, though not all in `Int`.
const SPARE_BITS: u32 = 5;

pub struct Bounds {
    /// Atoms are numbered from 0, and the integers come after so many.
    pub objects: Tuple,
    /// The numbers that have an atom. Those of `Int` may be fewer.
    pub numbered: RangeInclusive<i64>,
    /// The query's.
    pub bit_width: u32,
    /// The members of `Int`.
    pub integers: RangeInclusive<i64>,
    /// The signatures at the top, in the order of their atoms.
    tops: Vec<usize>,
    /// The empty set.
    pub none: Matrix,
    pub signatures: Vec<Rc<Matrix>>,
    pub fields: Vec<Rc<Matrix>>,
    pub orders: Vec<Order>,
    /// Atoms that nothing here tells apart.
    pub alike: Vec<Range<Tuple>>,
}

impl Bounds {
    pub fn new(circuit: &mut Circuit, problem: &Problem, query: &Query, integers: Integers) -> Result<Bounds, Failure> {
        let (more_bits, spare_bits) = match integers {
            Integers::Wrapping => (0, 0),
            Integers::Exact { more_bits } => (more_bits, SPARE_BITS),
        };
        let (count, dealer) = (problem.signatures.len(), Dealer::new(problem, query));
        circuit.meter.expect(dealer.dealt)?;
        let atoms = dealer.dealt + (1 << (query.bit_width + spare_bits));
        let none = Matrix::set(atoms.next_power_of_two().ilog2().max(1), Vec::new());
        let mut bounds = Bounds {
            objects: dealer.dealt,
            numbered: range_of(query.bit_width + spare_bits),
            bit_width: query.bit_width,
            integers: range_of(query.bit_width + more_bits),
            signatures: (0..count).map(|_| Rc::new(none.clone())).collect(),
            tops: dealer.tops.clone(),
            none,
            fields: Vec::new(),
            orders: Vec::new(),
            alike: dealer.own.iter().filter(|it| it.end - it.start > 1).cloned().collect(),
        };
        for index in (0..count).rev().filter(|&it| !matches!(problem.signatures[it].parent, Parent::In(_))) {
            let is_abstract = problem.signatures[index].is_abstract;
            bounds.signatures[index] = Rc::new(bounds.branch(circuit, &dealer, index, is_abstract)?);
        }
        for (index, signature) in problem.signatures.iter().enumerate() {
            if let Parent::In(parents) = &signature.parent {
                bounds.signatures[index] = Rc::new(bounds.subset(circuit, parents)?);
            }
            let set = &bounds.signatures[index];
            let is_right = has(circuit, signature.multiplicity, set);
            circuit.require(is_right);
            let scope = query.scopes[index].map_or(usize::MAX, |it| it.atoms);
            let most = scope.max(dealer.shares[index].certain.clone().count());
            if most < set.cells.len() {
                circuit.meter.expect(2 * set.cells.len() as u64 * most as u64)?;
                let too_many = tally(circuit, &set.bits(), most + 1)[most];
                circuit.require(!too_many);
            }
        }
        for ordering in &problem.orderings {
            let order = Order::new(circuit, &bounds.signatures[ordering.signature.0], ordering, &mut bounds.alike)?;
            bounds.orders.push(order);
        }
        for field in &problem.fields {
            bounds.fields.push(Rc::new(bounds.field(circuit, field)?));
        }
        Ok(bounds)
    }

    /// A signature that is no subset, after its extensions.
    fn branch(
        &self,
        circuit: &mut Circuit,
        dealer: &Dealer,
        index: usize,
        is_abstract: bool,
    ) -> Result<Matrix, Failure> {
        let (share, extensions) = (&dealer.shares[index], &dealer.extensions[index]);
        let mut cells = Vec::from_iter(share.certain.clone().map(|atom| (atom, TRUE)));
        for atom in share.possible.clone() {
            circuit.meter.spend(extensions.len())?;
            let mut places = Vec::from_iter(extensions.iter().map(|&it| self.signatures[it].get(atom)));
            places.retain(|&it| it != FALSE);
            let are_apart = at_most_one(circuit, &places);
            circuit.require(are_apart);
            let is_below = circuit.any(places);
            let is_covered = is_abstract && !extensions.is_empty();
            if share.certain.contains(&atom) {
                circuit.require(if is_covered { is_below } else { TRUE });
            } else if is_covered {
                cells.push((atom, is_below));
            } else {
                let is_here = circuit.input();
                let follows = circuit.or(!is_below, is_here);
                circuit.require(follows);
                cells.push((atom, is_here));
            }
        }
        Ok(self.none.gather(circuit, cells))
    }

    fn subset(&self, circuit: &mut Circuit, parents: &[Column]) -> Result<Matrix, Failure> {
        let mut cells = Vec::new();
        for &parent in parents {
            cells.extend(&self.column(circuit, parent)?.cells);
        }
        let parents = self.none.gather(circuit, cells);
        let subset = unknown(circuit, &parents, false)?;
        for (&(_, is_in_parents), &(_, is_in_subset)) in parents.cells.iter().zip(&subset.cells) {
            let follows = circuit.or(!is_in_subset, is_in_parents);
            circuit.require(follows);
        }
        Ok(subset)
    }

    fn field(&self, circuit: &mut Circuit, field: &Field) -> Result<Matrix, Failure> {
        let shape = self.none.of_arity(field.arity)?;
        let mut cells = Vec::new();
        for product in &field.products {
            let columns = product.iter().map(|&it| self.column(circuit, it)).collect::<Result<Vec<_>, _>>()?;
            circuit.meter.expect(
                columns.iter().fold(LEAST_OPERANDS_OF_A_CELL, |size, it| size.saturating_mul(it.cells.len() as u64)),
            )?;
            cells.extend(columns.iter().fold(vec![(0, TRUE)], |tuples, column| {
                let longer = |&(tuple, _): &_| column.cells.iter().map(move |it| (column.tuple([tuple, it.0]), TRUE));
                tuples.iter().flat_map(longer).collect()
            }));
        }
        let possible = shape.gather(circuit, cells);
        let relation = unknown(circuit, &possible, field.is_function)?;
        if let Some(product) = field.products.first() {
            let owners = self.column(circuit, product[0])?;
            for &(tuple, bit) in &relation.cells {
                circuit.meter.spend(1)?;
                let has_owner = circuit.or(!bit, owners.get(relation.split(tuple, field.arity - 1).0));
                circuit.require(has_owner);
            }
        }
        Ok(relation)
    }

    pub fn column(&self, circuit: &mut Circuit, column: Column) -> Result<Rc<Matrix>, Failure> {
        let mut cells = Vec::new();
        match column {
            Column::Signature(SignatureId(index)) => return Ok(self.signatures[index].clone()),
            Column::Universe => cells.extend(self.tops.iter().flat_map(|&top| &self.signatures[top].cells)),
            Column::Integers => {}
        }
        circuit.meter.expect(self.integers.end().abs_diff(*self.integers.start()))?;
        cells.extend(self.integers.clone().map(|value| (self.atom_of(value), TRUE)));
        Ok(Rc::new(self.none.with(cells)))
    }

    pub fn atom_of(&self, value: i64) -> Tuple {
        self.objects + value.abs_diff(*self.numbered.start())
    }

    pub fn value_of(&self, atom: Tuple) -> Option<i64> {
        Some(atom.checked_sub(self.objects)? as i64 + self.numbered.start())
    }
}

/// A new input for each tuple that is possible.
pub fn unknown(circuit: &mut Circuit, possible: &Matrix, is_function: bool) -> Result<Matrix, Failure> {
    let mut cells = Vec::new();
    for &(tuple, _) in &possible.cells {
        circuit.meter.spend(1)?;
        cells.push((tuple, circuit.input()));
    }
    let matrix = possible.with(cells).function_if(is_function);
    for run in matrix.runs().filter(|_| is_function) {
        circuit.meter.spend(run.len())?;
        let is_lone = at_most_one(circuit, &Vec::from_iter(run.iter().map(|&(_, bit)| bit)));
        circuit.require(is_lone);
    }
    Ok(matrix)
}
