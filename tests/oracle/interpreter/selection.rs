//! How an agent picks a plan for a delivery, and another when that fails.

use std::collections::BTreeSet;

use plancheck::conformance::Loops;

use super::configuration::{Attempt, Role, Task};
use super::program::{Address, Handler, Program, truths};
use super::scope::Store;

pub struct Selector<'a> {
    program: &'a Program<'a>,
    loops: Loops,
    /// The plans that may fail. The others need not remember what they are tried for, so their recursion can be a loop.
    fallible: BTreeSet<(Address, usize)>,
}

impl<'a> Selector<'a> {
    pub fn new(program: &'a Program<'a>, loops: Loops) -> Self {
        let plans = program.handlers.iter().flat_map(|(&event, plans)| plans.iter().map(move |it| (event, it)));
        let fallible = plans.filter(|(_, it)| program.may_meet_failure(&it.body)).map(|(event, it)| (event, it.plan));
        Self { program, loops, fallible: fallible.collect() }
    }

    /// What a delivery can start. There is nothing if `--loops once` rules out every plan.
    pub fn deliver(&self, event: Address, led_by: &[usize], store: &Store) -> Vec<Task> {
        let attempt = Attempt { event, has_failed: false, tried: Vec::new(), led_by: led_by.to_vec() };
        if self.untried(&attempt).is_empty() { Vec::new() } else { self.choose(&attempt, store) }
    }

    /// Any candidate, or else what comes of there being none.
    pub fn choose(&self, attempt: &Attempt, store: &Store) -> Vec<Task> {
        let (mut tasks, mut may_have_none) = (Vec::new(), true);
        for plan in self.untried(attempt) {
            let holds = truths(&plan.context, store);
            tasks.extend(holds.contains(&Some(true)).then(|| self.begin(plan, attempt)));
            tasks.extend(holds.contains(&None).then(|| Task::of(Role::Stopped)));
            may_have_none &= holds.contains(&Some(false));
        }
        let handling = || Role::Choosing(Attempt { has_failed: true, tried: Vec::new(), ..attempt.clone() });
        tasks.extend(may_have_none.then(|| Task::of(if attempt.has_failed { Role::Failed } else { handling() })));
        tasks
    }

    fn untried(&self, attempt: &Attempt) -> Vec<&'a Handler<'a>> {
        let plans = self.program.plans_on(attempt.event).iter().filter(|it| it.on_failure == attempt.has_failed);
        plans.filter(|it| !attempt.tried.contains(&it.plan) && !attempt.led_by.contains(&it.plan)).collect()
    }

    fn begin(&self, plan: &Handler, attempt: &Attempt) -> Task {
        let chain = if self.loops == Loops::Once { [&attempt.led_by[..], &[plan.plan]].concat() } else { Vec::new() };
        let mut attempt = attempt.clone();
        attempt.tried.push(plan.plan);
        attempt.tried.sort_unstable();
        let role = if self.fallible.contains(&(attempt.event, plan.plan)) { Role::Trying(attempt) } else { Role::Part };
        Task { awaited: Vec::new(), rest: plan.body.clone(), chain, role }
    }
}
