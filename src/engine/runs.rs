//! The runs of several selections taken together: all of them in a fixed order, or a uniform sample.

use num_bigint::BigUint;

use super::listing::{Node, ROOT, Step};
use super::{Class, Label, Selection};

/// One selected run.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Run {
    /// The position of the selection that has it.
    pub selection: usize,
    /// How it ends.
    pub class: Class,
    /// What it does.
    pub labels: Vec<Label>,
}

/// Every run, by selection and then in the order of labels. If there are infinitely many, shorter runs come before
/// longer ones, so that each comes in the end.
pub fn runs_in_order(selections: &[Selection]) -> impl Iterator<Item = Run> {
    let is_finite = selections.iter().all(|selection| selection.finite_count().is_some());
    let lengths = if is_finite { (0, usize::MAX) } else { (0, 0) };
    InOrder { selections, lengths, next_length: None, begun: 0, untried: Vec::new(), labels: Vec::new() }
}

/// A depth-first search that takes a step only if a run that is short enough lies beyond it. It goes over all
/// selections once, or else once for each length.
struct InOrder<'a> {
    selections: &'a [Selection],
    /// The least and the greatest length of the runs that this pass gives.
    lengths: (usize, usize),
    /// The least length of the runs that this pass has left out as too long.
    next_length: Option<usize>,
    /// The selections that this pass has begun. It is in the last of them.
    begun: usize,
    /// For each node of the current path, the steps still to take.
    untried: Vec<&'a [Step]>,
    labels: Vec<Label>,
}

impl InOrder<'_> {
    /// The next node to look at, with `labels` set to the way there.
    fn advance(&mut self) -> Option<Node> {
        while self.untried.pop_if(|steps| steps.is_empty()).is_some() {}
        self.labels.truncate(self.untried.len().saturating_sub(1));
        if let Some(step) = self.untried.last_mut().and_then(|steps| steps.split_off_first()) {
            self.labels.push(step.label);
            return Some(step.to);
        }
        if self.begun == self.selections.len() {
            let length = self.next_length.take()?;
            (self.lengths, self.begun) = ((length, length), 0);
        }
        self.begun += 1;
        Some(ROOT)
    }
}

impl Iterator for InOrder<'_> {
    type Item = Run;

    fn next(&mut self) -> Option<Run> {
        loop {
            let node = self.advance()?;
            let (selection, (least, greatest)) = (&self.selections[self.begun - 1], self.lengths);
            let Some(distance) = selection.distance(node) else { continue };
            let shortest = self.labels.len() + distance as usize;
            if shortest > greatest {
                self.next_length = Some(self.next_length.map_or(shortest, |length| length.min(shortest)));
                continue;
            }
            self.untried.push(selection.steps_from(node));
            if let Some(class) = selection.class_at(node).filter(|_| self.labels.len() >= least) {
                return Some(Run { selection: self.begun - 1, class, labels: self.labels.clone() });
            }
        }
    }
}

/// Independent draws without end, in each of which every run is exactly as likely as any other. They depend on nothing
/// but the runs and the seed. There is no such draw from infinitely many runs, and there are no draws from none.
pub fn sample_runs(selections: &[Selection], seed: u64) -> Option<impl Iterator<Item = Run>> {
    let mut total = BigUint::ZERO;
    let mut first_ranks = Vec::new();
    for selection in selections {
        first_ranks.push(total.clone());
        total += selection.finite_count()?;
    }
    let mut random = fastrand::Rng::with_seed(seed);
    Some(std::iter::from_fn(move || {
        let rank = number_below(&total, &mut random)?;
        let selection = first_ranks.partition_point(|first| *first <= rank) - 1;
        let (class, labels) = selections[selection].run_of_rank(rank - &first_ranks[selection]);
        Some(Run { selection, class, labels })
    }))
}

/// Draws as many bits as `bound` has until they make a smaller number. A remainder would favour the small numbers.
fn number_below(bound: &BigUint, random: &mut fastrand::Rng) -> Option<BigUint> {
    let digits = bound.bits().div_ceil(32);
    let draw = || BigUint::new((0..digits).map(|_| random.u32(..)).collect()) >> (32 * digits - bound.bits());
    std::iter::repeat_with(draw).take_while(|_| digits > 0).find(|number| number < bound)
}
