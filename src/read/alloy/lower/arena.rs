//! Adds terms to a problem, each only once.

use std::hash::Hash;

use ahash::AHashMap;

use crate::model::problem::{
    Declaration, Expression, ExpressionId, Formula, FormulaId, Integer, IntegerId, Multiplicity, Operator, Part,
    Problem, Variable, VariableId, parts,
};
use crate::source::Span;

pub(super) struct Arena {
    pub problem: Problem,
    /// The place in the user's files that is being lowered.
    pub here: Span,
    /// Where each term first arose.
    pub places: AHashMap<Part, Span>,
    /// The levels of the deepest term.
    pub depth: usize,
    depths: AHashMap<Part, usize>,
    expressions: AHashMap<Expression, usize>,
    formulas: AHashMap<Formula, usize>,
    integers: AHashMap<Integer, usize>,
}

fn intern<T: Clone + Eq + Hash>(known: &mut AHashMap<T, usize>, list: &mut Vec<T>, term: T) -> usize {
    *known.entry(term).or_insert_with_key(|term| {
        list.push(term.clone());
        list.len() - 1
    })
}

impl Arena {
    pub fn new(problem: Problem, here: Span) -> Self {
        let (places, depth, depths, expressions, formulas, integers) = Default::default();
        Self { problem, here, places, depth, depths, expressions, formulas, integers }
    }

    fn note(&mut self, part: Part) {
        if !self.depths.contains_key(&part) {
            let depth = parts(&self.problem, part).iter().map(|below| self.depths[below] + 1).max().unwrap_or(0);
            self.depths.insert(part, depth);
            self.depth = self.depth.max(depth);
            self.places.insert(part, self.here);
        }
    }

    pub fn expression(&mut self, expression: Expression) -> ExpressionId {
        let id = ExpressionId(intern(&mut self.expressions, &mut self.problem.expressions, expression));
        self.note(Part::Expression(id));
        id
    }

    pub fn formula(&mut self, formula: Formula) -> FormulaId {
        let id = FormulaId(intern(&mut self.formulas, &mut self.problem.formulas, formula));
        self.note(Part::Formula(id));
        id
    }

    pub fn integer(&mut self, integer: Integer) -> IntegerId {
        let id = IntegerId(intern(&mut self.integers, &mut self.problem.integers, integer));
        self.note(Part::Integer(id));
        id
    }

    /// The set that holds this number.
    pub fn atom(&mut self, integer: Integer) -> ExpressionId {
        let integer = self.integer(integer);
        self.expression(Expression::Atom(integer))
    }

    /// A set where a number is wanted stands for its sum.
    pub fn number(&mut self, set: ExpressionId) -> IntegerId {
        if let Expression::Atom(number) = self.problem[set] { number } else { self.integer(Integer::Sum(set)) }
    }

    /// A new variable, and the expression that stands for it.
    pub fn declare(
        &mut self,
        variable: Variable,
        multiplicity: Multiplicity,
        bound: ExpressionId,
    ) -> (Declaration, ExpressionId) {
        let id = VariableId(self.problem.variables.len());
        self.problem.variables.push(variable);
        (Declaration { variable: id, multiplicity, bound }, self.expression(Expression::Variable(id)))
    }

    /// A variable that is not written in the files, for one atom of `set`.
    pub fn each(&mut self, name: &str, set: ExpressionId) -> (Declaration, ExpressionId) {
        self.declare(Variable { name: name.to_owned(), span: self.here, arity: 1 }, Multiplicity::One, set)
    }

    pub fn binary(&mut self, operator: Operator, left: ExpressionId, right: ExpressionId) -> ExpressionId {
        self.expression(Expression::Binary(operator, left, right))
    }

    pub fn join(&mut self, left: ExpressionId, right: ExpressionId) -> ExpressionId {
        self.binary(Operator::Join, left, right)
    }

    pub fn has(&mut self, multiplicity: Multiplicity, relation: ExpressionId) -> FormulaId {
        self.formula(Formula::Has(multiplicity, relation))
    }

    pub fn and(&mut self, all: Vec<FormulaId>) -> FormulaId {
        if let [only] = all[..] { only } else { self.formula(Formula::And(all)) }
    }

    /// `then`, if all `conditions` hold.
    pub fn implies(&mut self, conditions: Vec<FormulaId>, then: FormulaId) -> FormulaId {
        if conditions.is_empty() {
            return then;
        }
        let condition = self.and(conditions);
        let unless = self.formula(Formula::Not(condition));
        self.formula(Formula::Or(vec![unless, then]))
    }

    /// No two of these share a tuple.
    pub fn disjoint(&mut self, relations: &[ExpressionId]) -> FormulaId {
        let (mut earlier, mut apart) = (relations[0], Vec::new());
        for &relation in &relations[1..] {
            let shared = self.binary(Operator::Intersection, earlier, relation);
            apart.push(self.has(Multiplicity::No, shared));
            earlier = self.expression(Expression::Union(vec![earlier, relation]));
        }
        self.and(apart)
    }

    /// `next` leads from `first` through all of `set`, and never back.
    pub fn total_order(&mut self, set: ExpressionId, first: ExpressionId, next: ExpressionId) -> FormulaId {
        let closure = self.expression(Expression::Closure(next));
        let later = self.join(first, closure);
        let reached = self.expression(Expression::Union(vec![first, later]));
        let (declaration, atom) = self.each("atom", set);
        let (before_first, before, after) = (self.join(next, first), self.join(next, atom), self.join(atom, next));
        let single = vec![self.has(Multiplicity::Lone, before), self.has(Multiplicity::Lone, after)];
        let single = self.and(single);
        let all = vec![
            self.has(Multiplicity::One, first),
            self.has(Multiplicity::No, before_first),
            self.formula(Formula::Equal(set, reached)),
            self.formula(Formula::All(vec![declaration], single)),
        ];
        self.and(all)
    }
}
