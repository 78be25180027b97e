//! A relation as a sorted table.

use std::cell::{Cell, OnceCell};

use crate::model::problem::{Atom, SignatureId};

/// An atom in one word. An integer stands for itself, and the other atoms lie above all integers.
pub(super) type Point = i64;

pub(super) const FIRST_OBJECT: Point = 1 << 62;

pub(super) fn point(atom: &Atom) -> Point {
    match *atom {
        Atom::Integer(number) => number,
        Atom::Object(signature, number) => FIRST_OBJECT + ((signature.0 as Point) << 32) + number as Point,
    }
}

pub(super) fn atom(&point: &Point) -> Atom {
    match point.checked_sub(FIRST_OBJECT).and_then(|above| u64::try_from(above).ok()) {
        Some(object) => Atom::Object(SignatureId((object >> 32) as usize), object as u32 as usize),
        None => Atom::Integer(point),
    }
}

/// Which end of a relation's tuples a set is joined to.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum End {
    First,
    Last,
}

pub(super) struct Rows {
    pub arity: usize,
    /// The rows one after another, in order, each once.
    pub cells: Vec<Point>,
    /// The same with the last column moved to the front.
    turned: OnceCell<Box<Rows>>,
    /// The row at which the last look ended. Joins, filters and walks along an ordering look next to it.
    finger: Cell<usize>,
    /// Room for [`Self::reached`] to mark rows in. Between its calls none is marked.
    marks: Cell<Vec<bool>>,
}

impl Rows {
    pub fn new(arity: usize, mut cells: Vec<Point>) -> Self {
        if arity == 1 {
            // This sort merges what is already in order, as the parts of a union are.
            cells.sort();
            cells.dedup();
        } else {
            let mut rows = Vec::from_iter(cells.chunks(arity));
            rows.sort_unstable();
            rows.dedup();
            cells = rows.concat();
        }
        Self::in_order(arity, cells)
    }

    /// These rows are in order already, each once.
    pub fn in_order(arity: usize, cells: Vec<Point>) -> Self {
        Self { arity, cells, turned: OnceCell::new(), finger: Cell::default(), marks: Cell::default() }
    }

    pub fn set(points: impl IntoIterator<Item = Point>) -> Self {
        Self::new(1, points.into_iter().collect())
    }

    pub fn len(&self) -> usize {
        self.cells.len() / self.arity
    }

    pub fn iter(&self) -> std::slice::Chunks<'_, Point> {
        self.cells.chunks(self.arity)
    }

    pub fn filter(&self, mut is_kept: impl FnMut(&[Point]) -> bool) -> Self {
        Self::in_order(self.arity, self.iter().filter(|row| is_kept(row)).flatten().copied().collect())
    }

    /// Only these columns.
    pub fn columns(&self, kept: std::ops::Range<usize>) -> Self {
        Self::new(kept.len(), self.iter().flat_map(|row| &row[kept.clone()]).copied().collect())
    }

    /// The number of rows that come before all that begin so. It costs the logarithm of the way from the last look.
    fn rank(&self, start: &[Point]) -> usize {
        let is_before = |row: usize| self.cells[row * self.arity..][..start.len()] < *start;
        let (mut low, mut high, mut stride) = (self.finger.get(), self.finger.get(), 1);
        while low > 0 && !is_before(low - 1) {
            (low, high, stride) = (low.saturating_sub(stride), low - 1, 2 * stride);
        }
        while high * self.arity < self.cells.len() && is_before(high) {
            (low, high, stride) = (high + 1, high + stride, 2 * stride);
        }
        if high * self.arity > self.cells.len() {
            high = self.len();
        }
        while low < high {
            let middle = (low + high) / 2;
            (low, high) = if is_before(middle) { (middle + 1, high) } else { (low, middle) };
        }
        self.finger.set(low);
        low
    }

    /// The rows that begin so.
    fn starting_with<'r>(&'r self, start: &'r [Point]) -> impl Iterator<Item = &'r [Point]> {
        let rest = self.cells[self.rank(start) * self.arity..].chunks(self.arity);
        rest.take_while(move |row| row.iter().zip(start).all(|(a, b)| a == b))
    }

    /// Whether some row is this, or begins so.
    pub fn has(&self, start: &[Point]) -> bool {
        self.starting_with(start).next().is_some()
    }

    /// The same, with the column at `end` first.
    pub fn from(&self, end: End) -> &Self {
        let turn = |row: &[Point]| [&row[self.arity - 1..], &row[..self.arity - 1]].concat();
        match end {
            End::First => self,
            End::Last => self.turned.get_or_init(|| Self::new(self.arity, self.iter().flat_map(turn).collect()).into()),
        }
    }

    /// `self . right`
    pub fn join(&self, right: &Self) -> Self {
        let mut cells = Vec::new();
        for (before, last) in self.iter().map(|row| row.split_at(self.arity - 1)) {
            right.starting_with(last).for_each(|row| cells.extend(before.iter().chain(&row[1..])));
        }
        Self::new(self.arity + right.arity - 2, cells)
    }

    /// `start . ^self`
    pub fn reached(&self, start: &[Point]) -> Self {
        let (mut marks, mut followed, mut open) = (self.marks.take(), Vec::new(), start.to_vec());
        let pairs = self.cells.as_chunks::<2>().0;
        marks.resize(pairs.len(), false);
        while let Some(point) = open.pop() {
            let mut row = self.rank(&[point]);
            while pairs.get(row).is_some_and(|pair| pair[0] == point) && !std::mem::replace(&mut marks[row], true) {
                followed.push(row);
                open.push(pairs[row][1]);
                row += 1;
            }
        }
        followed.iter().for_each(|&row| marks[row] = false);
        self.marks.set(marks);
        Self::set(followed.into_iter().map(|row| pairs[row][1]))
    }
}

#[cfg(test)]
mod tests {
    use super::Rows;

    #[test]
    fn a_row_is_found_wherever_the_last_look_ended() {
        for length in 0..20 {
            let rows = Rows::new(2, (0..length).flat_map(|row| [row / 2 * 2, row]).collect());
            for (last, next) in (-1..=length).flat_map(|last| (-1..=length).map(move |next| (last, next))) {
                rows.rank(&[last]);
                assert_eq!(rows.rank(&[next]), rows.iter().filter(|row| row[0] < next).count());
            }
        }
    }
}
