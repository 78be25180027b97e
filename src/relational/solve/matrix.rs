//! Relations as sparse matrices of bits.

use super::Failure;
use super::circuit::{Bit, Circuit, FALSE, TRUE};
use super::meter::Forecast;

/// The numbers of a tuple's atoms side by side, the first one highest.
pub type Tuple = u64;

#[derive(Clone, Debug)]
pub struct Matrix {
    pub arity: usize,
    /// The bits of a tuple that one atom takes.
    atom_width: u32,
    /// The tuples that it may hold, in order, each with the condition that it does.
    pub cells: Vec<(Tuple, Bit)>,
    /// Whether it is certain that no two of its tuples differ in the last column alone. A set then has at most one atom.
    pub is_function: bool,
}

impl Matrix {
    /// A set, from atoms in order.
    pub fn set(atom_width: u32, cells: Vec<(Tuple, Bit)>) -> Matrix {
        Matrix { arity: 1, atom_width, cells: Vec::new(), is_function: false }.with(cells)
    }

    /// A matrix of this arity, from tuples in order.
    pub fn with(&self, mut cells: Vec<(Tuple, Bit)>) -> Matrix {
        cells.retain(|&(_, bit)| bit != FALSE);
        let is_function = cells.windows(2).all(|pair| self.split(pair[0].0, 1).0 != self.split(pair[1].0, 1).0);
        Matrix { is_function, cells, ..*self }
    }

    pub fn function_if(mut self, is_function: bool) -> Matrix {
        self.is_function |= is_function;
        self
    }

    /// An empty matrix over the same atoms.
    pub fn of_arity(&self, arity: usize) -> Result<Matrix, Failure> {
        match (Tuple::BITS - 1).checked_div(self.atom_width).map(|most| most as usize) {
            Some(most) if arity > most => Err(Failure::TooWide { columns: arity, most }),
            _ => Ok(Matrix { arity, ..self.with(Vec::new()) }),
        }
    }

    /// The bits that so many columns take.
    pub fn width(&self, columns: usize) -> u32 {
        columns as u32 * self.atom_width
    }

    /// A tuple's first columns, and its last `columns`.
    pub fn split(&self, tuple: Tuple, columns: usize) -> (Tuple, Tuple) {
        (tuple >> self.width(columns), tuple & ((1 << self.width(columns)) - 1))
    }

    pub fn atoms(&self, tuple: Tuple) -> impl Iterator<Item = Tuple> {
        (0..self.arity).rev().map(move |later| self.split(tuple >> self.width(later), 1).1)
    }

    pub fn tuple(&self, atoms: impl IntoIterator<Item = Tuple>) -> Tuple {
        atoms.into_iter().fold(0, |tuple, atom| tuple << self.atom_width | atom)
    }

    pub fn bits(&self) -> Vec<Bit> {
        self.cells.iter().map(|&(_, bit)| bit).collect()
    }

    pub fn get(&self, tuple: Tuple) -> Bit {
        self.cells.binary_search_by_key(&tuple, |&(tuple, _)| tuple).map_or(FALSE, |index| self.cells[index].1)
    }

    /// Whether it holds at most one tuple for certain.
    pub fn is_lone(&self) -> bool {
        self.cells.len() <= 1 || self.arity == 1 && self.is_function
    }

    /// The cells that begin with an atom.
    pub fn row(&self, atom: Tuple) -> &[(Tuple, Bit)] {
        let first = |tuple: Tuple| tuple >> self.width(self.arity - 1);
        let rest = &self.cells[self.cells.partition_point(|&(tuple, _)| first(tuple) < atom)..];
        &rest[..rest.partition_point(|&(tuple, _)| first(tuple) == atom)]
    }

    /// The runs of cells that differ in the last column alone.
    pub fn runs(&self) -> impl Iterator<Item = &[(Tuple, Bit)]> {
        self.cells.chunk_by(|a, b| a.0 >> self.atom_width == b.0 >> self.atom_width)
    }

    /// The tuples that also meet a condition.
    pub fn filter(&self, circuit: &mut Circuit, condition: impl Fn(Tuple) -> Bit) -> Matrix {
        let cells = self.cells.iter().map(|&(tuple, bit)| (tuple, circuit.and(bit, condition(tuple))));
        self.with(cells.collect()).function_if(self.is_function)
    }

    /// A matrix of this arity, from cells in any order. A tuple is in it if any of its bits is true.
    pub fn gather(&self, circuit: &mut Circuit, mut cells: Vec<(Tuple, Bit)>) -> Matrix {
        cells.sort_by_key(|&(tuple, _)| tuple);
        let merged = cells.chunk_by(|a, b| a.0 == b.0).map(|ways| match ways {
            &[(tuple, bit)] => (tuple, circuit.settled(bit)),
            _ => (ways[0].0, circuit.any(ways.iter().map(|&(_, bit)| bit))),
        });
        self.with(merged.collect())
    }

    pub fn union(&self, circuit: &mut Circuit, other: &Matrix) -> Matrix {
        self.gather(circuit, [&self.cells[..], &other.cells].concat())
    }

    pub fn intersection(&self, circuit: &mut Circuit, other: &Matrix) -> Matrix {
        let (fewer, more) = if self.cells.len() <= other.cells.len() { (self, other) } else { (other, self) };
        fewer.filter(circuit, |tuple| more.get(tuple)).function_if(more.is_function)
    }

    pub fn overridden(&self, circuit: &mut Circuit, other: &Matrix) -> Matrix {
        let first = |tuple| self.split(tuple, self.arity - 1).0;
        let domain = self.gather(circuit, other.cells.iter().map(|&(tuple, bit)| (first(tuple), bit)).collect());
        let kept = self.filter(circuit, |tuple| !domain.get(first(tuple)));
        kept.union(circuit, other).function_if(self.arity > 1 && self.is_function && other.is_function)
    }

    pub fn choose(circuit: &mut Circuit, condition: Bit, then: &Matrix, otherwise: &Matrix) -> Matrix {
        let (then, otherwise) = (then.filter(circuit, |_| condition), otherwise.filter(circuit, |_| !condition));
        then.union(circuit, &otherwise).function_if(then.is_function && otherwise.is_function)
    }

    pub fn transpose(&self, circuit: &mut Circuit) -> Matrix {
        let turned = |(from, to)| self.tuple([to, from]);
        self.gather(circuit, self.cells.iter().map(|&(tuple, bit)| (turned(self.split(tuple, 1)), bit)).collect())
    }

    pub fn product(&self, circuit: &mut Circuit, other: &Matrix) -> Result<Matrix, Failure> {
        let shape = self.of_arity(self.arity + other.arity)?;
        circuit.meter.expect(self.cells.len() as u64 * other.cells.len() as u64)?;
        let mut cells = Vec::new();
        for &(left, a) in &self.cells {
            circuit.meter.spend(other.cells.len())?;
            let left = left << self.width(other.arity);
            cells.extend(other.cells.iter().map(|&(right, b)| (left | right, circuit.and(a, b))));
        }
        Ok(shape.with(cells).function_if(other.is_function))
    }

    pub fn join(&self, circuit: &mut Circuit, other: &Matrix) -> Result<Matrix, Failure> {
        let (shape, mut cells) = (self.of_arity(self.arity + other.arity - 2)?, Vec::new());
        let mut forecast = Forecast::new(&circuit.meter, self.runs().count());
        for run in self.runs() {
            let mut ways = Vec::new();
            for &(tuple, a) in run {
                let (left, atom) = self.split(tuple, 1);
                let (left, row) = (left << self.width(other.arity - 1), other.row(atom));
                circuit.meter.spend(row.len())?;
                let right = |tuple| other.split(tuple, other.arity - 1).1;
                ways.extend(row.iter().map(|&(tuple, b)| (left | right(tuple), circuit.and(a, b))));
            }
            cells.extend(shape.gather(circuit, ways).cells);
            circuit.meter.expect(cells.len() as u64)?;
            forecast.advance(&circuit.meter)?;
        }
        Ok(shape.with(cells).function_if(self.is_function && other.is_function && other.arity > 1))
    }

    /// The tuple alone.
    pub fn only(&self, tuple: Tuple) -> Matrix {
        self.with(vec![(tuple, TRUE)])
    }
}
