//! The diagrams of one check, and the marks that a fault leaves on them.

use ahash::{AHashMap, AHashSet};

use super::{Caption, Diagram, Graph, Node, Sequence, Shape, Tone};
use crate::outcome::{Fault, RunStep};
use crate::source::Span;

/// A report shows only the end of a longer run, as that is where it goes wrong.
pub(crate) const MOST_STEPS_SHOWN: usize = 100;

/// The step numbers that a note lists.
const MOST_NUMBERS: usize = 3;

/// What the results of one check are drawn on.
#[derive(Default)]
pub(crate) struct Backdrop {
    /// The reference as written.
    pub reference: Sequence,
    /// A scenario with its goals expanded, if there are faults: their runs may have goals that it does not write.
    pub activity: Option<Graph>,
    /// The plan graph, if there are faults.
    pub plans: Graph,
    /// For each fault, the steps of the reference that each token of its run matches.
    pub trails: Vec<Vec<Vec<Span>>>,
}

/// The pictures of one mistake.
pub(crate) struct Scene {
    /// The steps at the start of the run that are left out.
    pub skipped: usize,
    pub run: Diagram,
    pub reference: Diagram,
    pub plans: Diagram,
}

impl Backdrop {
    /// `faults` share their run, and the first of them has this `position` among those of the check.
    pub fn scene(&self, faults: &[&Fault], position: usize) -> Scene {
        let trail = &self.trails[position];
        let skipped = faults[0].run.len().saturating_sub(MOST_STEPS_SHOWN);
        let run = Diagram::Sequence(self.reference.run_of(faults, skipped));
        let plans = Diagram::Graph(self.marked_plans(faults, skipped));
        let reference = match self.activity.clone() {
            Some(mut activity) => {
                mark_reference(activity.nodes.iter_mut().map(|node| &mut node.caption), faults, trail, skipped);
                activity.focus();
                Diagram::Graph(activity)
            }
            None => {
                let mut sequence = self.reference.clone();
                mark_reference(sequence.tokens(), faults, trail, skipped);
                sequence.focus();
                Diagram::Sequence(sequence)
            }
        };
        Scene { skipped, run, reference, plans }
    }

    fn marked_plans(&self, faults: &[&Fault], skipped: usize) -> Graph {
        let mut steps = AHashMap::<Span, Vec<(usize, &RunStep)>>::new();
        for (number, step) in (1..).zip(&faults[0].run).skip(skipped) {
            steps.entry(step.event.span).or_default().push((number, step));
        }
        let agents = AHashSet::from_iter(&self.plans.lanes);
        let expected = AHashSet::from_iter(faults.iter().flat_map(|fault| &fault.expected).map(|event| &event.name));
        let mut plans = self.plans.clone();
        for Node { shape, caption, lane } in &mut plans.nodes {
            let agent = lane.map(|lane| &self.plans.lanes[lane]);
            // One statement may make several events, and agents may share a plan of a `.pd` file.
            let is_it = |&&(_, RunStep { event, plan, .. }): &&(usize, &RunStep)| match shape {
                Shape::Action => plan.as_ref() == Some(&caption.text) && event.from.as_ref() == agent,
                _ => {
                    let receiver = event.to.as_ref().filter(|it| agents.contains(it));
                    event.name == caption.text && receiver.or(event.from.as_ref()) == agent
                }
            };
            let here = caption.spans.iter().filter_map(|span| steps.get(span)).flatten();
            let numbers = here.filter(is_it).map(|step| step.0).collect();
            mark_steps(caption, numbers);
            if *shape == Shape::Token && caption.steps.is_empty() && expected.contains(&caption.text) {
                caption.mark(Tone::Expected, "expected");
            }
        }
        mark_suspects(&mut plans, faults);
        plans.focus();
        plans
    }
}

/// Marks the plan that the likeliest cause points into. Of several that share that place, those in the run are meant.
fn mark_suspects(plans: &mut Graph, faults: &[&Fault]) {
    let places = AHashSet::from_iter(faults.iter().map(|fault| fault.suspect()));
    let plans = plans.nodes.iter_mut().filter(|node| node.shape == Shape::Action).map(|node| &mut node.caption);
    let suspects = Vec::from_iter(plans.filter(|plan| plan.spans.iter().any(|span| places.contains(span))));
    let is_shared = suspects.len() > places.len() && suspects.iter().any(|plan| !plan.steps.is_empty());
    for plan in suspects.into_iter().filter(|plan| !is_shared || !plan.steps.is_empty()) {
        plan.mark(Tone::Fault, "likely cause");
    }
}

fn mark_reference<'a>(
    captions: impl Iterator<Item = &'a mut Caption>,
    faults: &[&Fault],
    trail: &[Vec<Span>],
    skipped: usize,
) {
    let fault = faults[0];
    let mut steps = AHashMap::<(&str, Span), Vec<usize>>::new();
    for ((number, step), spans) in (1..).zip(&fault.run).zip(trail).skip(skipped) {
        spans.iter().for_each(|&span| steps.entry((&step.event.name, span)).or_default().push(number));
    }
    let expected = faults.iter().flat_map(|fault| &fault.expected).filter(|_| !fault.is_ignored_percept());
    let expected = AHashSet::from_iter(expected.map(|event| (event.name.as_str(), event.span)));
    for caption in captions {
        let keys = || caption.spans.iter().map(|&span| (caption.text.as_str(), span));
        let numbers = keys().filter_map(|key| steps.get(&key)).flatten().copied().collect();
        let is_expected = keys().any(|key| expected.contains(&key));
        let is_found = fault.found.as_ref().is_some_and(|found| found.name == caption.text);
        mark_steps(caption, numbers);
        if is_expected {
            caption.mark(Tone::Expected, "expected");
        } else if is_found {
            caption.steps.push(fault.run.len());
            let verb = if fault.is_ignored_percept() { "is ignored" } else { "is not allowed" };
            caption.mark(Tone::Fault, &format!("step {} {verb}", fault.run.len()));
        }
    }
}

pub(super) fn mark_steps(caption: &mut Caption, mut numbers: Vec<usize>) {
    numbers.sort_unstable();
    numbers.dedup();
    if !numbers.is_empty() {
        let listed = Vec::from_iter(numbers.iter().take(MOST_NUMBERS).map(usize::to_string)).join(", ");
        let plural = if numbers.len() > 1 { "s" } else { "" };
        let more = if numbers.len() > MOST_NUMBERS { ", ..." } else { "" };
        caption.mark(Tone::Taken, &format!("step{plural} {listed}{more}"));
        caption.steps = numbers;
    }
}
