//! `split`

mod groups;
mod part;

pub use part::Part;

use std::collections::BTreeSet;

use super::{Divider, Division, Effect, Label, Marking, Pattern, PlaceId, Problem, Reduction};
use crate::system::{Reach, Stepper};
use groups::Groups;
use part::Exit;

/// Setting a part's search up costs about as much as so many states, and one more for each place of the net.
const STATES_OF_A_SETUP: f64 = 500.0;
/// When it is asked for by name, it also tries so many `par`s that are too small to pay.
const MOST_SMALL_PARS: usize = 16;

/// Checks apart the regions of a `par` that share nothing in the design between its fork and its join, and combines
/// their counts exactly. If a part fails, the whole is searched instead.
#[derive(Clone, Copy, Debug)]
pub struct Split;

impl Reduction for Split {
    fn name(&self) -> &str {
        "split"
    }

    fn divider<'a>(&self, problem: Problem<'a>) -> Option<Box<dyn Divider + 'a>> {
        let mut small = 0..if problem.is_named { MOST_SMALL_PARS } else { 0 };
        let setup = STATES_OF_A_SETUP + problem.net.places.len() as f64;
        let pays = |par: &Pattern| positions(par) > setup * par.parts().len() as f64;
        let pars = problem.monitor.outer_pars().iter().map(|par| &par.pattern).enumerate();
        let pars = pars.filter(|(_, par)| !par.has_stop() && (pays(par) || small.next().is_some()));
        let pars = Vec::from_iter(pars.map(|(at, _)| at));
        (!pars.is_empty()).then(|| {
            let (reach, stepper) = (Reach::new(problem.net), Stepper::new(problem.net.clone()));
            Box::new(Splitter { problem, pars, reach, stepper }) as _
        })
    }
}

/// About how many positions a monitor has in the pattern.
fn positions(pattern: &Pattern) -> f64 {
    match pattern {
        Pattern::Token(..) => 1.0,
        Pattern::Par(regions) => regions.iter().map(|region| positions(region) + 1.0).product(),
        _ => pattern.parts().iter().map(positions).sum(),
    }
}

struct Splitter<'a> {
    problem: Problem<'a>,
    pars: Vec<usize>,
    reach: Reach<'a>,
    stepper: Stepper,
}

impl Divider for Splitter<'_> {
    fn pars(&self) -> &[usize] {
        &self.pars
    }

    fn divide(&self, par: usize, marking: &Marking) -> Option<Division> {
        let Problem { net, monitor, is_outside, .. } = self.problem;
        let par = &monitor.outer_pars()[par];
        let groups = Groups::new(net, &self.reach, par.pattern.parts(), marking)?;

        // A token of the `par` must not be taken for one of what follows it.
        let positions = monitor.after_par(par);
        let outlook = monitor.outlook(&positions);
        let next = Vec::from_iter(outlook.allowed().map(|it| it.label));
        let later = BTreeSet::from_iter(monitor.ahead(&positions, |_| true).labels);
        let later_outside = later.iter().filter(|&&label| is_outside[label as usize]);
        if next.iter().chain(later_outside).any(|&label| groups.has_label(label)) {
            return None;
        }

        // The rest of the design may only take what the parts hand on.
        let is_offered = |label: Label| groups.has_label(label) || later.contains(&label);
        let may_fire = |effect| !matches!(effect, Effect::Given(label) if !is_offered(label));
        let mut is_awaited = vec![false; net.places.len()];
        for id in self.reach.enabled(marking, may_fire).into_iter().filter(|&id| !groups.has_transition(id)) {
            let it = &net.transitions[id as usize];
            let meddles = it.inputs.iter().chain(&it.outputs).any(|&place| groups.has_place(place));
            if may_fire(it.effect) && meddles || matches!(it.effect, Effect::Unbuilt(_)) {
                return None;
            }
            it.inputs.iter().for_each(|&place| is_awaited[place as usize] = !groups.has_place(place));
        }

        let mut after = Marking::from_iter(marking.iter().copied().filter(|&place| !groups.has_place(place)));
        let mut parts = groups.into_parts(marking);
        let handed_on = |part: &Part| {
            let outputs = part.transitions.iter().flat_map(|&id| &net.transitions[id as usize].outputs);
            BTreeSet::from_iter(outputs.copied().filter(|&place| is_awaited[place as usize]))
        };
        let handed_on = Vec::from_iter(parts.iter().map(handed_on));
        after.extend(handed_on.iter().flatten().copied());
        after.sort_unstable();
        // What a part hands on is only its places, and no value of a variable. Nor can it tell which choices went with them.
        let used = parts.iter().flat_map(|part| part.transitions.clone());
        let mut used = used.chain(self.reach.enabled(&after, |effect| effect == Effect::Hidden));
        if used.any(|id| net.transitions[id as usize].code.is_some()) {
            return None;
        }
        if net.overflow(marking).or(net.overflow(&after)).is_some() {
            return None;
        }

        let is_given = next.iter().any(|&label| is_outside[label as usize]);
        let goes_on = self.can_make_a_token(&after)?;
        let spare_labels = Vec::from_iter(parts.iter().map(|part| part.pattern_of(&par.pattern).labels().next()));
        for (at, (part, handed_on)) in parts.iter_mut().zip(handed_on).enumerate() {
            let gate = if goes_on { Some(self.gate(&after, &handed_on)?) } else { None };
            if goes_on || is_given || !handed_on.is_empty() {
                // A run may end while an optional percept has not come, and then too the part must have handed all on.
                let has_outside = part.pattern_of(&par.pattern).labels().any(|label| is_outside[label as usize]);
                let is_given = is_given || outlook.accepts && has_outside;
                let label = spare_labels[usize::from(at == 0)]?;
                let gate = gate.or((!is_given).then(|| handed_on.iter().copied().collect()));
                part.exit = Some(Exit { label, gate, is_given, handed_on: handed_on.into_iter().collect() });
            }
        }
        Some(Division { parts, after })
    }
}

impl Splitter<'_> {
    /// The places among those that a part hands on without which the design cannot go on after the `par`, if any.
    fn gate(&self, after: &Marking, handed_on: &BTreeSet<PlaceId>) -> Option<Vec<PlaceId>> {
        let is_needed = |place: &PlaceId| {
            let mut without = after.clone();
            without.remove(without.partition_point(|other| other < place));
            self.can_make_a_token(&without) == Some(false)
        };
        Some(Vec::from_iter(handed_on.iter().copied().filter(is_needed))).filter(|gate| !gate.is_empty())
    }

    /// Nothing, if a limit leaves it open.
    fn can_make_a_token(&self, marking: &Marking) -> Option<bool> {
        const MOST_EFFORT: usize = 10_000;
        let (mut scratch, mut can) = (self.stepper.scratch(MOST_EFFORT), false);
        self.stepper.moves(&mut scratch, marking, |_, _| can = true);
        scratch.cuts.is_empty().then_some(can)
    }
}
