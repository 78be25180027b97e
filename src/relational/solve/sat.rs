//! The SAT solver. No other file knows which it is.

use batsat::{Callbacks, ClauseKind, Lit, Solver, SolverInterface, SolverOpts, lbool};

use super::Failure;

pub type Literal = Lit;

struct Watch<'a> {
    should_stop: &'a (dyn Fn() -> bool + Sync),
    conflicts: u64,
    most_conflicts: u64,
    is_stopped: bool,
}

impl Callbacks for Watch<'_> {
    /// Each conflict gives a clause.
    fn on_new_clause(&mut self, _: &[Lit], kind: ClauseKind) {
        if let ClauseKind::Learnt = kind {
            self.conflicts += 1;
            self.is_stopped |= self.conflicts >= self.most_conflicts || (self.should_stop)();
        }
    }

    fn stop(&self) -> bool {
        self.is_stopped
    }
}

pub struct Sat<'a> {
    solver: Solver<Watch<'a>>,
    pub variables: usize,
    pub clauses: usize,
}

impl<'a> Sat<'a> {
    pub fn new(should_stop: &'a (dyn Fn() -> bool + Sync)) -> Self {
        let watch = Watch { should_stop, conflicts: 0, most_conflicts: u64::MAX, is_stopped: false };
        Sat { solver: Solver::new(SolverOpts::default(), watch), variables: 0, clauses: 0 }
    }

    pub fn variable(&mut self) -> Literal {
        self.variables += 1;
        Lit::new(self.solver.new_var_default(), true)
    }

    pub fn add(&mut self, mut clause: Vec<Literal>) {
        self.clauses += 1;
        self.solver.add_clause_reuse(&mut clause);
    }

    pub fn conflicts(&self) -> u64 {
        self.solver.cb().conflicts
    }

    /// It stops once it has had so many conflicts in all.
    pub fn solve(&mut self, assumptions: &[Literal], conflicts: u64) -> Result<bool, Failure> {
        let watch = self.solver.cb_mut();
        (watch.most_conflicts, watch.is_stopped) = (conflicts, false);
        let answer = self.solver.solve_limited(assumptions);
        if answer == lbool::UNDEF { Err(Failure::Stopped) } else { Ok(answer == lbool::TRUE) }
    }

    /// In the last solution.
    pub fn is_true(&self, literal: Literal) -> bool {
        self.solver.value_lit(literal) == lbool::TRUE
    }
}
