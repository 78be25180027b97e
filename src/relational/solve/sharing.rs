//! What each term depends on, and so which translations are worth keeping.

use smallvec::SmallVec;

use crate::relational::problem::{
    Declaration, Expression, ExpressionId, Formula, FormulaId, Integer, IntegerId, Multiplicity, Problem, VariableId,
};

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Term {
    Expression(ExpressionId),
    Formula(FormulaId),
    Integer(IntegerId),
}

#[derive(Clone, Default)]
pub struct Profile {
    /// In order.
    pub free: SmallVec<[VariableId; 2]>,
    /// Whether it can be asked for twice with the same values of its free variables.
    pub recurs: bool,
    /// The most variables that it declares one inside the other. A closure counts as two.
    pub depth: usize,
    pub is_higher_order: bool,
    is_seen: bool,
}

/// A profile for each term that a query uses.
pub struct Sharing([Vec<Profile>; 3]);

impl Term {
    fn place(self) -> (usize, usize) {
        match self {
            Term::Expression(id) => (0, id.0),
            Term::Formula(id) => (1, id.0),
            Term::Integer(id) => (2, id.0),
        }
    }

    /// The variables that it declares, and the terms right below it, but for their bounds.
    fn parts(self, problem: &Problem) -> (&[Declaration], Vec<Term>) {
        let (e, f, i) = (Term::Expression, Term::Formula, Term::Integer);
        let operands = match self {
            Term::Expression(id) => match &problem[id] {
                Expression::Comprehension(declarations, body) => return (declarations, vec![f(*body)]),
                Expression::Union(terms) => terms.iter().copied().map(e).collect(),
                &Expression::Atom(a) => vec![i(a)],
                &(Expression::Transpose(a) | Expression::Closure(a)) => vec![e(a)],
                &Expression::Binary(_, a, b) => vec![e(a), e(b)],
                &Expression::If(condition, a, b) => vec![f(condition), e(a), e(b)],
                Expression::None | Expression::Set(_) | Expression::Identity | Expression::Successor => Vec::new(),
                Expression::Field(_) | Expression::Variable(_) | Expression::First(_) | Expression::Next(_) => {
                    Vec::new()
                }
            },
            Term::Formula(id) => match &problem[id] {
                Formula::All(declarations, body) | Formula::Quantified(_, declarations, body) => {
                    return (declarations, vec![f(*body)]);
                }
                Formula::And(terms) | Formula::Or(terms) => terms.iter().copied().map(f).collect(),
                &Formula::Not(a) => vec![f(a)],
                &Formula::Iff(a, b) => vec![f(a), f(b)],
                &Formula::If(condition, a, b) => vec![f(condition), f(a), f(b)],
                &Formula::Has(_, a) => vec![e(a)],
                &(Formula::Subset(a, b) | Formula::Equal(a, b)) => vec![e(a), e(b)],
                &Formula::Less(a, b) => vec![i(a), i(b)],
            },
            Term::Integer(id) => match &problem[id] {
                Integer::SumOver(declarations, body) => return (declarations, vec![i(*body)]),
                &(Integer::Count(a) | Integer::Sum(a)) => vec![e(a)],
                &Integer::Binary(_, a, b) => vec![i(a), i(b)],
                &Integer::If(condition, a, b) => vec![f(condition), i(a), i(b)],
                Integer::Literal(_) | Integer::Least | Integer::Greatest => Vec::new(),
            },
        };
        (&[], operands)
    }
}

impl Sharing {
    pub fn new(problem: &Problem, roots: &[FormulaId]) -> Sharing {
        let counts = [problem.expressions.len(), problem.formulas.len(), problem.integers.len()];
        let mut sharing = Sharing(counts.map(|count| vec![Profile::default(); count]));
        for &root in roots {
            sharing.visit(problem, Term::Formula(root));
        }
        sharing
    }

    pub fn of(&self, term: Term) -> &Profile {
        let (kind, index) = term.place();
        &self.0[kind][index]
    }

    fn of_mut(&mut self, term: Term) -> &mut Profile {
        let (kind, index) = term.place();
        &mut self.0[kind][index]
    }

    fn visit(&mut self, problem: &Problem, term: Term) {
        if self.of(term).is_seen {
            self.of_mut(term).recurs = true;
            return;
        }
        let (declarations, mut parts) = term.parts(problem);
        parts.extend(declarations.iter().map(|it| Term::Expression(it.bound)));
        let is_higher_order = declarations.iter().any(|it| it.multiplicity != Multiplicity::One);
        let mut profile = Profile { is_seen: true, is_higher_order, ..Profile::default() };
        for &part in &parts {
            self.visit(problem, part);
            let part = self.of(part);
            profile.free.extend_from_slice(&part.free);
            profile.depth = profile.depth.max(part.depth + declarations.len());
            profile.is_higher_order |= part.is_higher_order;
        }
        if let Term::Expression(id) = term {
            match problem[id] {
                Expression::Variable(variable) => profile.free.push(variable),
                Expression::Closure(_) => profile.depth += 2,
                _ => {}
            }
        }
        profile.free.retain(|variable| declarations.iter().all(|it| it.variable != *variable));
        profile.free.sort_unstable();
        profile.free.dedup();
        let varying = profile.free.len() + declarations.len();
        for part in parts {
            let part = self.of_mut(part);
            part.recurs |= part.free.len() < varying || varying == 0;
        }
        *self.of_mut(term) = profile;
    }
}
