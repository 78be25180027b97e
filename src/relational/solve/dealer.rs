//! Hands atoms out as Alloy does: its own to each exact signature, and the rest of its scope to each one at the top.

use std::ops::Range;

use super::matrix::Tuple;
use crate::model::problem::{Multiplicity, Parent, Problem, Query};

/// Which atoms a signature must have, and which it may have besides.
#[derive(Clone, Default)]
pub struct Share {
    pub certain: Range<Tuple>,
    pub possible: Range<Tuple>,
}

pub struct Dealer<'a> {
    query: &'a Query,
    /// The signatures at the top, in the order of their atoms.
    pub tops: Vec<usize>,
    /// This and the next two have an entry for each signature.
    pub extensions: Vec<Vec<usize>>,
    pub shares: Vec<Share>,
    /// The atoms that were made for it. Its extensions may take them.
    pub own: Vec<Range<Tuple>>,
    /// The number of atoms.
    pub dealt: Tuple,
}

impl<'a> Dealer<'a> {
    pub fn new(problem: &Problem, query: &'a Query) -> Self {
        let count = problem.signatures.len();
        let (mut tops, mut extensions) = (Vec::new(), vec![Vec::new(); count]);
        for (index, signature) in problem.signatures.iter().enumerate() {
            match signature.parent {
                Parent::Top => tops.push(index),
                Parent::Extends(parent) => extensions[parent.0].push(index),
                Parent::In(_) => {}
            }
        }
        let (shares, own) = (vec![Share::default(); count], vec![0..0; count]);
        let mut dealer = Dealer { query, tops, extensions, shares, own, dealt: 0 };
        for top in dealer.tops.clone() {
            dealer.deal(problem, top);
            dealer.offer(top, 0..0);
        }
        dealer
    }

    fn deal(&mut self, problem: &Problem, signature: usize) {
        let first = self.dealt;
        for extension in self.extensions[signature].clone() {
            self.deal(problem, extension);
        }
        let (scope, declared) = (self.query.scopes[signature], &problem.signatures[signature]);
        let is_one = declared.multiplicity == Multiplicity::One;
        let is_exact = is_one || scope.is_some_and(|it| it.is_exact);
        let inherited = self.dealt;
        if is_exact || declared.parent == Parent::Top {
            let atoms = if is_one { 1 } else { scope.map_or(0, |it| it.atoms as Tuple) };
            self.dealt = self.dealt.max(first.saturating_add(atoms));
        }
        self.own[signature] = inherited..self.dealt;
        self.shares[signature].certain = first..if is_exact { self.dealt } else { inherited };
    }

    /// `spare` are the atoms of its parent that no extension is certain to have.
    fn offer(&mut self, signature: usize, spare: Range<Tuple>) {
        let certain = self.shares[signature].certain.clone();
        let has_room = self.query.scopes[signature].is_none_or(|it| it.atoms as Tuple > certain.end - certain.start);
        let own = self.own[signature].clone();
        let spare = if own.is_empty() && has_room { spare } else { own };
        self.shares[signature].possible = spare.clone();
        for extension in self.extensions[signature].clone() {
            self.offer(extension, spare.clone());
        }
    }
}
