//! The SAT solver.

use batsat::{Callbacks, ClauseKind, Lit, Solver, SolverInterface, SolverOpts, Var, lbool};

use super::{Failure, knob};

/// A variable's number, from 1, or its negative.
pub type Literal = i32;

struct Watch<'a> {
    should_stop: &'a (dyn Fn() -> bool + Sync),
    conflicts: u64,
    most_conflicts: u64,
    is_stopped: bool,
}

impl Callbacks for Watch<'_> {
    fn on_new_clause(&mut self, _: &[Lit], kind: ClauseKind) {
        if let ClauseKind::Learnt = kind {
            self.conflicts += 1;
            self.is_stopped = self.conflicts > self.most_conflicts || (self.should_stop)();
        }
    }

    fn stop(&self) -> bool {
        self.is_stopped
    }
}

pub struct Sat<'a> {
    solver: Solver<Watch<'a>>,
    clause: Vec<Lit>,
    pub variables: usize,
    pub clauses: usize,
    dump: Option<String>,
}

fn lit(literal: Literal) -> Lit {
    Lit::new(Var::unsafe_from_idx(literal.unsigned_abs() - 1), literal > 0)
}

impl<'a> Sat<'a> {
    pub fn new(should_stop: &'a (dyn Fn() -> bool + Sync)) -> Self {
        let watch = Watch { should_stop, conflicts: 0, most_conflicts: u64::MAX, is_stopped: false };
        let mut options = SolverOpts::default();
        options.var_decay = knob("VD", 95) as f64 / 100.0;
        options.restart_first = knob("RF", 100) as i32;
        options.phase_saving = knob("PS", 2) as i32;
        options.luby_restart = knob("LUBY", 1) == 1;
        Sat {
            solver: Solver::new(options, watch),
            clause: Vec::new(),
            variables: 0,
            clauses: 0,
            dump: (knob("DUMP", 0) == 1).then(String::new),
        }
    }

    pub fn variable(&mut self, _is_input: bool) -> Literal {
        self.solver.new_var_default();
        self.variables += 1;
        self.variables as Literal
    }

    pub fn add(&mut self, literals: &[Literal]) {
        if let Some(d) = &mut self.dump {
            for l in literals {
                *d += &format!("{l} ");
            }
            *d += "0\n";
        }
        self.clauses += 1;
        self.clause.clear();
        self.clause.extend(literals.iter().copied().map(lit));
        self.solver.add_clause_reuse(&mut self.clause);
    }

    pub fn conflicts(&self) -> u64 {
        self.solver.cb().conflicts
    }

    /// From now on, it gives up after so many more conflicts.
    pub fn limit(&mut self, conflicts: u64) {
        let watch = self.solver.cb_mut();
        (watch.most_conflicts, watch.is_stopped) = (watch.conflicts.saturating_add(conflicts), false);
    }

    pub fn solve(&mut self, assumptions: &[Literal]) -> Result<bool, Failure> {
        if let Some(d) = self.dump.take() {
            std::fs::write(std::env::var("DUMPTO").unwrap(), format!("p cnf {} {}\n{d}", self.variables, self.clauses))
                .unwrap();
        }
        let answer = self.solver.solve_limited(&Vec::from_iter(assumptions.iter().copied().map(lit)));
        if answer == lbool::UNDEF { Err(Failure::Stopped) } else { Ok(answer == lbool::TRUE) }
    }

    pub fn is_true(&self, literal: Literal) -> bool {
        self.solver.value_lit(lit(literal)) == lbool::TRUE
    }
}
