//! A relation as a sorted table.

use std::cell::OnceCell;

use ahash::AHashSet;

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
}

impl Rows {
    pub fn new(arity: usize, mut cells: Vec<Point>) -> Self {
        if arity == 1 {
            cells.sort_unstable();
            cells.dedup();
        } else {
            let mut rows = Vec::from_iter(cells.chunks(arity));
            rows.sort_unstable();
            rows.dedup();
            cells = rows.concat();
        }
        Self { arity, cells, turned: OnceCell::new() }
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
        let cells = self.iter().filter(|row| is_kept(row)).flatten().copied().collect();
        Self { arity: self.arity, cells, turned: OnceCell::new() }
    }

    /// Only these columns.
    pub fn columns(&self, kept: std::ops::Range<usize>) -> Self {
        Self::new(kept.len(), self.iter().flat_map(|row| &row[kept.clone()]).copied().collect())
    }

    /// The rows that begin so.
    pub fn starting_with<'r>(&'r self, start: &'r [Point]) -> impl Iterator<Item = &'r [Point]> {
        let (mut low, mut high) = (0, self.len());
        while low < high {
            let middle = (low + high) / 2;
            let is_before = self.cells[middle * self.arity..][..start.len()] < *start;
            (low, high) = if is_before { (middle + 1, high) } else { (low, middle) };
        }
        self.cells[low * self.arity..]
            .chunks(self.arity)
            .take_while(move |row| row.iter().zip(start).all(|(a, b)| a == b))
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
        let (mut seen, mut found, mut open) = (AHashSet::new(), Vec::new(), start.to_vec());
        while let Some(point) = open.pop() {
            for next in self.starting_with(&[point]).map(|row| row[1]).filter(|&next| seen.insert(next)) {
                found.push(next);
                open.push(next);
            }
        }
        Self::set(found)
    }
}
