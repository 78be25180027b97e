//! `order`

use std::ops::ControlFlow;

use super::{Effect, Label, Marking, Narrower, PlaceId, Position, Problem, Reduction, Shortcuts, Transition};
use crate::monitor::Concurrency;
use crate::system::Reach;

/// Certain hidden steps are taken before a marking is judged, but there may be no end of them.
const MOST_CERTAIN_STEPS: usize = 256;

/// Partial-order reduction: where some tokens must come, and nothing that can come before them affects them in the
/// design or in the reference, they are taken first. It gives a verdict and no counts, and needs a reference with no loop.
///
/// In a system or a process it tries few of the orders of independent steps.
#[derive(Clone, Copy, Debug)]
pub struct Order;

impl Reduction for Order {
    fn name(&self) -> &str {
        "order"
    }

    fn allow(&self, shortcuts: &mut Shortcuts) {
        shortcuts.order = crate::machine::Order::Few;
    }

    fn narrower<'a>(&self, problem: Problem<'a>) -> Option<Box<dyn Narrower + 'a>> {
        // Round a loop, a token could be put off for ever.
        problem.pattern.spread()?;
        let concurrency = Concurrency::new(problem.pattern, problem.is_outside.len());
        let has_outside = problem.is_outside.contains(&true);
        Some(Box::new(Orderer { problem, concurrency, reach: Reach::new(problem.net), has_outside }))
    }
}

struct Orderer<'a> {
    problem: Problem<'a>,
    concurrency: Concurrency,
    reach: Reach<'a>,
    has_outside: bool,
}

/// What the environment can do before any of the chosen labels comes.
#[derive(Default)]
struct Meanwhile {
    /// The outside tokens that the reference may come to allow, in order.
    outside: Vec<Label>,
    /// Whether the reference could accept, so that it need never ask for a chosen one.
    may_end: bool,
}

impl Narrower for Orderer<'_> {
    fn narrow(&self, markings: &[Marking], position: &Position, can_come: &[Label]) -> Option<Vec<Label>> {
        let settled = Vec::from_iter(markings.iter().map(|marking| self.settle(marking)));
        let mut untried = can_come.to_vec();
        while let Some(&seed) = untried.first() {
            let chosen = self.with_rivals(seed, can_come);
            if chosen.len() < can_come.len()
                && let Some(meanwhile) = self.meanwhile(position, &chosen)
                && settled.iter().all(|marking| self.can_go_first(&chosen, marking, &meanwhile))
            {
                return Some(chosen);
            }
            untried.retain(|label| !chosen.contains(label));
        }
        None
    }
}

impl Orderer<'_> {
    fn transition(&self, id: u32) -> &Transition {
        &self.problem.net.transitions[id as usize]
    }

    fn commutes(&self, label: Label, chosen: &[Label]) -> bool {
        chosen.iter().all(|&other| self.concurrency.commute(label, other))
    }

    /// The seed, and each label that can come and does not commute with all of them.
    fn with_rivals(&self, seed: Label, can_come: &[Label]) -> Vec<Label> {
        let (mut chosen, mut others) = (vec![seed], Vec::from_iter(can_come.iter().copied().filter(|&it| it != seed)));
        let mut next = 0;
        while let Some(&label) = chosen.get(next) {
            chosen.extend(others.extract_if(.., |other| !self.concurrency.commute(label, *other)));
            next += 1;
        }
        chosen
    }

    /// Nothing, if an outside token could come first that does not commute with the chosen ones.
    fn meanwhile(&self, position: &Position, chosen: &[Label]) -> Option<Meanwhile> {
        if !self.has_outside {
            return Some(Meanwhile::default());
        }
        let ahead = self.problem.monitor.ahead(std::slice::from_ref(position), |label| self.commutes(label, chosen));
        let mut outside = ahead.labels;
        outside.retain(|&label| self.problem.is_outside[label as usize] && !chosen.contains(&label));
        outside.sort_unstable();
        outside.iter().all(|&it| self.commutes(it, chosen)).then_some(Meanwhile { outside, may_end: ahead.accepts })
    }

    /// Whether one of the chosen labels is sure to come, and all that can fire before leaves them and their order alone.
    fn can_go_first(&self, chosen: &[Label], marking: &Marking, meanwhile: &Meanwhile) -> bool {
        let is_held =
            |it: &Transition| it.effect.label().is_some_and(|label| chosen.contains(&label)) && it.is_enabled(marking);
        let takers = marking.iter().flat_map(|&place| &self.reach.consumers[place as usize]);
        let held = takers.map(|&id| self.transition(id)).filter(|it| is_held(it));
        let needed: Vec<PlaceId> = held.flat_map(|it| &it.inputs).copied().collect();
        let mut is_sure = false;
        let disturbance = self.reach.visit(marking, |id| {
            let transition = self.transition(id);
            let commutes = match transition.effect {
                Effect::Makes(_) | Effect::Given(_) if is_held(transition) => {
                    is_sure |= matches!(transition.effect, Effect::Makes(_)) || !meanwhile.may_end;
                    return ControlFlow::Continue(false);
                }
                Effect::Given(label) if meanwhile.outside.binary_search(&label).is_err() => {
                    return ControlFlow::Continue(false);
                }
                Effect::Makes(label) => self.commutes(label, chosen),
                Effect::Given(_) | Effect::Hidden => true,
                Effect::Unbuilt(_) | Effect::Opens { .. } => false,
            };
            let touches = transition.inputs.iter().chain(&transition.outputs).any(|place| needed.contains(place));
            if commutes && !touches { ControlFlow::Continue(true) } else { ControlFlow::Break(()) }
        });
        disturbance.is_continue() && is_sure
    }

    /// The marking after the hidden steps that have no rival. It has the same runs.
    fn settle(&self, marking: &Marking) -> Marking {
        let (mut marking, mut open, mut steps) = (marking.clone(), marking.to_vec(), 0);
        let only_taker = |place: PlaceId| match self.reach.consumers[place as usize][..] {
            [only] => Some(self.transition(only)),
            _ => None,
        };
        while let Some(place) = open.pop().filter(|_| steps < MOST_CERTAIN_STEPS) {
            if let Some(step) = only_taker(place).filter(|it| it.is_hidden() && it.is_enabled(&marking))
                && step.inputs.iter().all(|&input| only_taker(input).is_some())
            {
                (marking, steps) = (step.fire(&marking), steps + 1);
                open.extend(&step.outputs);
            }
        }
        marking
    }
}
