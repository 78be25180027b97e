//! From terms to the circuit: a matrix for each expression, and a bit for each formula.

use std::rc::Rc;

use ahash::AHashMap;
use smallvec::SmallVec;

use super::Failure;
use super::bounds::{Bounds, are_true, has};
use super::circuit::{Bit, Circuit, FALSE, TRUE};
use super::closure::closure;
use super::matrix::{Forecast, Matrix, Tuple};
use super::number::Number;
use super::sharing::{Sharing, Term};
use super::skolem::Witness;
use crate::relational::problem::{
    Column, Declaration, Expression, ExpressionId, Formula, FormulaId, Multiplicity, Operator, Problem,
};

/// A term, and what tells the values of its free variables from others.
pub type Key = (Term, SmallVec<[u64; 3]>);

/// The value of a variable, and a number that no other value of it has.
#[derive(Clone)]
pub struct Binding {
    pub value: Rc<Matrix>,
    pub number: u64,
}

pub struct Translator<'a> {
    pub problem: &'a Problem,
    pub circuit: Circuit<'a>,
    pub bounds: Bounds,
    pub sharing: Sharing,
    pub bit_width: u32,
    /// If not, integers are unbounded.
    pub wraps: bool,
    /// For each number that may not fit in the bit width, whether it does not.
    pub overflows: Vec<Bit>,
    pub witnesses: Vec<Witness>,
    pub bindings: Vec<Binding>,
    pub kept: Kept,
}

/// The translations that may be asked for again.
#[derive(Default)]
pub struct Kept {
    matrices: AHashMap<Key, Rc<Matrix>>,
    bits: AHashMap<Key, Bit>,
    pub numbers: AHashMap<Key, Rc<Number>>,
    /// Of formulas that are shown with witnesses to be false, and to be true.
    pub shown: [AHashMap<Key, Bit>; 2],
}

/// What is done for one binding of some variables, given the tuple of their values and the condition that it is in range.
pub type Visit<'v, 'a> = &'v mut dyn FnMut(&mut Translator<'a>, Tuple, Bit) -> Result<(), Failure>;

impl<'a> Translator<'a> {
    /// Translates a term, unless that was done with the same values of its variables.
    pub fn once<T: Clone>(
        &mut self,
        term: Term,
        table: impl Fn(&mut Kept) -> &mut AHashMap<Key, T>,
        translate: impl FnOnce(&mut Self) -> Result<T, Failure>,
    ) -> Result<T, Failure> {
        let profile = self.sharing.of(term);
        if !profile.recurs {
            return translate(self);
        }
        let key = (term, profile.free.iter().map(|variable| self.bindings[variable.0].number).collect());
        if let Some(known) = table(&mut self.kept).get(&key) {
            return Ok(known.clone());
        }
        let translation = translate(self)?;
        self.circuit.hold(2 * size_of::<(Key, T)>());
        table(&mut self.kept).insert(key, translation.clone());
        Ok(translation)
    }

    pub fn matrix(&mut self, id: ExpressionId) -> Result<Rc<Matrix>, Failure> {
        Ok(match self.problem[id] {
            Expression::Variable(variable) => self.bindings[variable.0].value.clone(),
            Expression::Set(Column::Signature(signature)) => self.bounds.signatures[signature.0].clone(),
            Expression::Field(field) => self.bounds.fields[field.0].clone(),
            Expression::First(ordering) => self.bounds.orders[ordering.0].first.clone(),
            Expression::Next(ordering) => self.bounds.orders[ordering.0].next.clone(),
            _ => self.once(
                Term::Expression(id),
                |kept| &mut kept.matrices,
                |this| {
                    let matrix = this.compute(id)?;
                    if this.sharing.of(Term::Expression(id)).recurs {
                        this.circuit.hold(size_of::<Matrix>() + size_of_val(&matrix.cells[..]));
                    }
                    this.circuit.spend(matrix.cells.len())?;
                    Ok(Rc::new(matrix))
                },
            )?,
        })
    }

    fn compute(&mut self, id: ExpressionId) -> Result<Matrix, Failure> {
        Ok(match &self.problem[id] {
            Expression::None => self.bounds.none.clone(),
            Expression::Set(column) => Rc::unwrap_or_clone(self.bounds.column(&mut self.circuit, *column)?),
            Expression::Identity => {
                let all = self.bounds.column(&mut self.circuit, Column::Universe)?;
                let pairs = all.cells.iter().map(|&(atom, bit)| (all.tuple([atom, atom]), bit));
                all.of_arity(2)?.with(pairs.collect()).function_if(true)
            }
            Expression::Successor => {
                let all = self.bounds.column(&mut self.circuit, Column::Integers)?;
                let pairs = all.cells.windows(2).map(|pair| (all.tuple([pair[0].0, pair[1].0]), TRUE));
                all.of_arity(2)?.with(pairs.collect()).function_if(true)
            }
            &Expression::Atom(integer) => self.atom(integer)?,
            &Expression::Transpose(a) => self.matrix(a)?.transpose(&mut self.circuit),
            &Expression::Closure(a) => {
                let relation = self.matrix(a)?;
                closure(&mut self.circuit, &relation)?
            }
            Expression::Union(terms) => {
                let terms = terms.iter().map(|&term| self.matrix(term)).collect::<Result<Vec<_>, _>>()?;
                terms[0].gather(&mut self.circuit, terms.iter().flat_map(|it| &it.cells).copied().collect())
            }
            &Expression::Binary(operator, a, b) => {
                let (a, b) = (self.matrix(a)?, self.matrix(b)?);
                let circuit = &mut self.circuit;
                circuit.spend(a.cells.len())?;
                match operator {
                    Operator::Join => a.join(circuit, &b)?,
                    Operator::Product => a.product(circuit, &b)?,
                    Operator::Intersection => a.intersection(circuit, &b),
                    Operator::Difference => a.filter(circuit, |tuple| !b.get(tuple)),
                    Operator::Override => a.overridden(circuit, &b),
                    Operator::Domain => b.filter(circuit, |tuple| a.get(b.split(tuple, b.arity - 1).0)),
                    Operator::Range => a.filter(circuit, |tuple| b.get(a.split(tuple, 1).1)),
                }
            }
            &Expression::If(condition, a, b) => {
                let (condition, a, b) = (self.bit(condition)?, self.matrix(a)?, self.matrix(b)?);
                Matrix::choose(&mut self.circuit, condition, &a, &b)
            }
            Expression::Comprehension(declarations, body) => {
                let shape =
                    self.bounds.none.of_arity(declarations.iter().map(|it| self.problem[it.variable].arity).sum())?;
                shape.with(self.satisfying(declarations, &mut |this| this.bit(*body))?)
            }
            Expression::Variable(_) | Expression::Field(_) | Expression::First(_) | Expression::Next(_) => {
                Rc::unwrap_or_clone(self.matrix(id)?)
            }
        })
    }

    /// True just when the formula is.
    pub fn bit(&mut self, id: FormulaId) -> Result<Bit, Failure> {
        self.once(Term::Formula(id), |kept| &mut kept.bits, |this| this.decide(id))
    }

    fn decide(&mut self, id: FormulaId) -> Result<Bit, Failure> {
        Ok(match &self.problem[id] {
            Formula::And(terms) => self.each(terms, &mut |this, term| this.bit(term))?,
            Formula::Or(terms) => !self.each(terms, &mut |this, term| Ok(!this.bit(term)?))?,
            &Formula::Not(a) => !self.bit(a)?,
            &Formula::Iff(a, b) => {
                let (a, b) = (self.bit(a)?, self.bit(b)?);
                self.circuit.same(a, b)
            }
            &Formula::If(condition, a, b) => match self.bit(condition)? {
                TRUE => self.bit(a)?,
                FALSE => self.bit(b)?,
                condition => {
                    let (a, b) = (self.bit(a)?, self.bit(b)?);
                    self.circuit.choose(condition, a, b)
                }
            },
            &Formula::Has(multiplicity, a) => {
                let relation = self.matrix(a)?;
                has(&mut self.circuit, multiplicity, &relation)
            }
            &(Formula::Subset(a, b) | Formula::Equal(a, b))
                if let (&Expression::Atom(a), &Expression::Atom(b)) = (&self.problem[a], &self.problem[b]) =>
            {
                let (a, b) = (self.number(a)?, self.number(b)?);
                a.equals(&mut self.circuit, &b)
            }
            &Formula::Subset(a, b) => {
                let a = self.matrix(a)?;
                self.lies_in(&a, b)?
            }
            &Formula::Equal(a, b) => {
                let (a, b) = (self.matrix(a)?, self.matrix(b)?);
                let (forth, back) = (self.lies_in_product(&a, &[&b])?, self.lies_in_product(&b, &[&a])?);
                self.circuit.and(forth, back)
            }
            &Formula::Less(a, b) => {
                let (a, b) = (self.number(a)?, self.number(b)?);
                a.is_less(&mut self.circuit, &b)
            }
            Formula::All(declarations, body) => {
                self.count(Multiplicity::No, declarations, &mut |this| Ok(!this.bit(*body)?))?
            }
            Formula::Quantified(multiplicity, declarations, body) => {
                self.count(*multiplicity, declarations, &mut |this| this.bit(*body))?
            }
        })
    }

    /// The conjunction of a bit for each term. Those after a false one are not translated.
    pub fn each(
        &mut self,
        terms: &[FormulaId],
        bit: &mut dyn FnMut(&mut Self, FormulaId) -> Result<Bit, Failure>,
    ) -> Result<Bit, Failure> {
        let mut bits = SmallVec::<[Bit; 8]>::new();
        for &term in terms {
            match bit(self, term)? {
                FALSE => return Ok(FALSE),
                bit => bits.push(bit),
            }
        }
        Ok(self.circuit.all(bits))
    }

    /// A product on the right is not built: declarations have large ones.
    pub fn lies_in(&mut self, relation: &Matrix, bound: ExpressionId) -> Result<Bit, Failure> {
        let (mut pending, mut factors) = (vec![bound], Vec::new());
        while let Some(term) = pending.pop() {
            match self.problem[term] {
                Expression::Binary(Operator::Product, a, b) => pending.extend([b, a]),
                _ => factors.push(self.matrix(term)?),
            }
        }
        self.lies_in_product(relation, &Vec::from_iter(factors.iter().map(|it| &**it)))
    }

    fn lies_in_product(&mut self, relation: &Matrix, factors: &[&Matrix]) -> Result<Bit, Failure> {
        let mut strays = Vec::new();
        for &(mut tuple, bit) in &relation.cells {
            self.circuit.spend(1)?;
            for factor in factors.iter().rev() {
                let (rest, part) = relation.split(tuple, factor.arity);
                strays.push(self.circuit.and(bit, !factor.get(part)));
                tuple = rest;
            }
        }
        Ok(!self.circuit.any(strays))
    }

    /// Whether so many bindings meet a condition.
    pub fn count(
        &mut self,
        multiplicity: Multiplicity,
        declarations: &[Declaration],
        condition: &mut dyn FnMut(&mut Self) -> Result<Bit, Failure>,
    ) -> Result<Bit, Failure> {
        let bits = self.satisfying(declarations, condition)?.into_iter().map(|(_, bit)| bit).collect();
        Ok(are_true(&mut self.circuit, multiplicity, bits))
    }

    /// The bindings that may meet a condition, each with whether it does.
    fn satisfying(
        &mut self,
        declarations: &[Declaration],
        condition: &mut dyn FnMut(&mut Self) -> Result<Bit, Failure>,
    ) -> Result<Vec<(Tuple, Bit)>, Failure> {
        let mut cells = Vec::new();
        self.bind(declarations, (0, TRUE), &mut |this, tuple, is_in_range| {
            let is_met = condition(this)?;
            match this.circuit.and(is_in_range, is_met) {
                FALSE => {}
                bit => cells.push((tuple, bit)),
            }
            this.circuit.expect(cells.len() as u64)
        })?;
        Ok(cells)
    }

    /// Gives the variables all their values in turn.
    pub fn bind(
        &mut self,
        declarations: &[Declaration],
        (so_far, is_in_range): (Tuple, Bit),
        visit: Visit<'_, 'a>,
    ) -> Result<(), Failure> {
        let Some((declaration, later)) = declarations.split_first() else { return visit(self, so_far, is_in_range) };
        if declaration.multiplicity != Multiplicity::One {
            return Err(Failure::HigherOrder(declaration.variable));
        }
        let range = self.matrix(declaration.bound)?;
        let mut forecast = Forecast::new(&self.circuit, range.cells.len());
        for &(tuple, bit) in &range.cells {
            self.circuit.spend(declarations.len())?;
            let is_in_range = self.circuit.and(is_in_range, bit);
            if is_in_range != FALSE {
                self.bindings[declaration.variable.0] = Binding { value: Rc::new(range.only(tuple)), number: tuple };
                self.bind(later, (so_far << range.width(range.arity) | tuple, is_in_range), visit)?;
            }
            forecast.advance(&self.circuit)?;
        }
        Ok(())
    }
}
