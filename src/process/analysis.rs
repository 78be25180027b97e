//! What follows from which steps use which: recursion, who can terminate, and how large the tree can grow.

use ahash::AHashSet;
use petgraph::algo::kosaraju_scc;
use petgraph::graph::{DiGraph, NodeIndex};

use super::program::{DEADLINE_EXPIRED, Effect, Exception, NO_MORE_ALTERNATIVES, Program, ROOT, Step};
use crate::model::{Continuation, Sequencing};
use crate::source::Diagnostic;

/// The most instances that can be live at once, recursion aside.
const MOST_LIVE: usize = 100_000;
/// A step with more exceptions than this counts as throwing [`ANYTHING`], which keeps the analysis linear.
const FOLLOWED: usize = 32;
const ANYTHING: Exception = Exception::MAX;

pub fn analyse(program: &mut Program) -> Result<(), Diagnostic> {
    let mut graph = DiGraph::<(), ()>::new();
    program.steps.iter().for_each(|_| _ = graph.add_node(()));
    for (parent, step) in program.steps.iter().enumerate() {
        graph.extend_with_edges(step.children().map(|child| (parent as u32, child as u32)));
    }
    // This one of the library's two algorithms does not recurse.
    let groups = kosaraju_scc(&graph).into_iter();
    program.groups = groups.map(|group| group.into_iter().map(NodeIndex::index).collect()).collect();
    for group in &program.groups {
        let is_recursive = group.len() > 1 || program.steps[group[0]].children().any(|child| child == group[0]);
        group.iter().for_each(|&step| program.steps[step].is_recursive = is_recursive);
    }
    mark_terminations(program);
    if program.heaviest_tree(|_| 1) > MOST_LIVE {
        let message = format!("this process can have more than {MOST_LIVE} instances of steps at once");
        let help = "give its `parallel` steps fewer copies".to_owned();
        return Err(Diagnostic::new(message).at(program.steps[ROOT].name.span, "").help(help));
    }
    Ok(())
}

impl Program<'_> {
    /// The greatest weight of the instances that are live at once, with each recursion followed once.
    pub fn heaviest_tree(&self, weight: impl Fn(usize) -> usize) -> usize {
        let mut weights = vec![0_usize; self.steps.len()];
        for &at in self.groups.iter().flatten() {
            let step = &self.steps[at];
            let substeps = step.substeps.iter().map(|it| weights[it.step]);
            let body = substeps.fold(0, if step.is(Sequencing::Parallel) { usize::saturating_add } else { usize::max });
            let idle = step.substeps.iter().filter(|_| step.is(Sequencing::Choice)).skip(1).map(|it| weight(it.step));
            let attendant = step.attendants().map(|it| weights[it]).max().unwrap_or(0);
            weights[at] = (weight(at) + idle.sum::<usize>()).saturating_add(body.max(attendant));
        }
        weights[ROOT]
    }
}

/// Follows each exception upwards from where it arises, as far as nothing is sure to handle it.
fn mark_terminations(program: &mut Program) {
    let steps = &mut program.steps;
    let mut parents = vec![Vec::new(); steps.len()];
    let (mut pending, mut caught) = (Vec::new(), AHashSet::new());
    for (at, step) in steps.iter().enumerate() {
        step.substeps.iter().for_each(|it| parents[it.step].push((at, true)));
        step.attendants().for_each(|it| parents[it].push((at, false)));
        pending.extend(own_exceptions(step).map(|exception| (at, exception)));
        caught.extend(step.catches.iter().map(|it| (at, it.exception, it.how == Continuation::Rethrow)));
    }
    parents.iter_mut().for_each(Vec::dedup);
    let (mut counts, mut seen) = (vec![0; steps.len()], AHashSet::new());
    while let Some((at, exception)) = pending.pop() {
        let exception = if counts[at] < FOLLOWED || seen.contains(&(at, exception)) { exception } else { ANYTHING };
        if !seen.insert((at, exception)) {
            continue;
        }
        counts[at] += 1;
        steps[at].may_terminate = true;
        for &(parent, is_substep) in &parents[at] {
            steps[parent].may_gather |= is_substep;
            let is_caught = |rethrows| caught.contains(&(parent, exception, rethrows));
            let is_stopped = is_caught(false) || steps[parent].is(Sequencing::Try) && !is_caught(true);
            if !is_substep || !is_stopped || exception == ANYTHING {
                pending.push((parent, exception));
            }
        }
    }
}

/// Those that may arise in the step itself.
pub fn own_exceptions(step: &Step) -> impl Iterator<Item = Exception> {
    let required = step.actions.iter().filter_map(|it| match it.effect {
        Effect::Require(exception) => Some(exception),
        Effect::Set(_) => None,
    });
    let runs_out = step.is(Sequencing::Choice) || step.is(Sequencing::Try);
    (step.throws.iter().copied().chain(required))
        .chain(step.claims.iter().filter_map(|claim| claim.otherwise))
        .chain(step.has_deadline.then_some(DEADLINE_EXPIRED))
        .chain(runs_out.then_some(NO_MORE_ALTERNATIVES))
}
