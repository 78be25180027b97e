//! What each term depends on, and so which translations are worth keeping.

use smallvec::SmallVec;

use crate::model::problem::{Expression, FormulaId, Multiplicity, Part, Problem, VariableId, declarations, parts};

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

fn place(term: Part) -> (usize, usize) {
    match term {
        Part::Expression(id) => (0, id.0),
        Part::Formula(id) => (1, id.0),
        Part::Integer(id) => (2, id.0),
    }
}

impl Sharing {
    pub fn new(problem: &Problem, roots: &[FormulaId]) -> Sharing {
        let counts = [problem.expressions.len(), problem.formulas.len(), problem.integers.len()];
        let mut sharing = Sharing(counts.map(|count| vec![Profile::default(); count]));
        for &root in roots {
            sharing.visit(problem, Part::Formula(root));
        }
        sharing
    }

    pub fn of(&self, term: Part) -> &Profile {
        let (kind, index) = place(term);
        &self.0[kind][index]
    }

    fn of_mut(&mut self, term: Part) -> &mut Profile {
        let (kind, index) = place(term);
        &mut self.0[kind][index]
    }

    fn visit(&mut self, problem: &Problem, term: Part) {
        if self.of(term).is_seen {
            self.of_mut(term).recurs = true;
            return;
        }
        let (declarations, parts) = (declarations(problem, term), parts(problem, term));
        let is_higher_order = declarations.iter().any(|it| it.multiplicity != Multiplicity::One);
        let mut profile = Profile { is_seen: true, is_higher_order, ..Profile::default() };
        for &part in &parts {
            self.visit(problem, part);
            let part = self.of(part);
            profile.free.extend_from_slice(&part.free);
            profile.depth = profile.depth.max(part.depth + declarations.len());
            profile.is_higher_order |= part.is_higher_order;
        }
        if let Part::Expression(id) = term {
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
