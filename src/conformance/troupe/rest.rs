//! What a troupe does between two commits: every way in which it runs until it can do nothing more.
//!
//! Only the ends matter, so of steps that cannot affect each other one order is enough.

use std::collections::BTreeSet;
use std::sync::atomic::Ordering::Relaxed;

use ahash::{AHashMap, AHashSet};

use super::{Troupe, endless};
use crate::conformance::explain;
use crate::conformance::lower::Meaning;
use crate::conformance::search::Ending;
use crate::conformance::walk::Outgrown;
use crate::engine::Supervisor;
use crate::source::Diagnostic;
use crate::system::{Cut, Effect, Marking, Scratch, TransitionId};

/// One way in which a troupe comes to rest. Both lists are in order.
#[derive(PartialEq, Eq, PartialOrd, Ord)]
pub(crate) struct Rest {
    pub actions: Vec<u32>,
    pub facts: Vec<u32>,
    pub marking: Marking,
}

/// A marking on the way, with the actions so far.
pub(super) struct Moment {
    pub marking: Marking,
    actions: Vec<u32>,
    /// Each step, with the position of the moment that it leads to.
    pub steps: Vec<(TransitionId, usize)>,
    /// The limit that keeps its steps unknown.
    cut: Option<Cut>,
}

impl Moment {
    pub fn is_at_rest(&self) -> bool {
        self.steps.is_empty() && self.cut.is_none()
    }
}

impl Troupe<'_> {
    /// The ways to rest after the `stimuli` have begun, and the limit that has left others out. With no `marking`, the
    /// `start` blocks run.
    ///
    /// # Errors
    ///
    /// If some work cannot end, or a value leaves its type.
    pub fn react(
        &self,
        marking: Option<&Marking>,
        stimuli: impl Iterator<Item = u32>,
        supervisor: &Supervisor,
    ) -> Result<(BTreeSet<Rest>, Option<Diagnostic>), Diagnostic> {
        let (machine, lowered) = (&self.machine, self.machine.lowered);
        let opening = || Vec::from_iter(lowered.net.openings().map(|(marking, _)| marking));
        let firsts = stimuli.fold(marking.map_or_else(opening, |it| vec![it.clone()]), |all, stimulus| {
            supervisor.poll();
            all.into_iter().flat_map(|marking| self.perceive(marking, stimulus)).collect()
        });
        let moments = self.moments(firsts, supervisor);
        let cuts = Vec::from_iter(BTreeSet::from_iter(moments.iter().filter_map(|moment| moment.cut)));
        for &cut in &cuts {
            if let Ending::Range(formula) = machine.ending_at(cut) {
                return Err(explain::misstep(lowered.graph, formula as usize));
            }
            self.is_outgrown.fetch_or(lowered.is_extendable(cut), Relaxed);
        }
        if !cuts.iter().any(|&cut| lowered.is_extendable(cut))
            && let Some(sites) = endless::round(lowered, &moments)
        {
            return Err(explain::endless_work(lowered.graph, sites));
        }
        let rest = |Moment { marking, actions, .. }| {
            let facts = self.facts.iter().filter(|&&(_, variable)| lowered.value(variable, &marking) != 0);
            Rest { actions, facts: facts.map(|&(fact, _)| fact).collect(), marking: self.without_dead_mail(marking) }
        };
        let limit = explain::limit(lowered, &cuts, false, &lowered.settings).map(|limit| {
            let bound = lowered.settings.bound();
            limit.help(format!("runs were followed up to the bound of {bound} at a time; `--bound N` raises it"))
        });
        Ok((moments.into_iter().filter(Moment::is_at_rest).map(rest).collect(), limit))
    }

    /// An error if some reaction so far has needed a larger net. What it gave is then incomplete.
    pub fn fits(&self) -> Result<(), Outgrown> {
        if self.is_outgrown.load(Relaxed) { Err(Outgrown(Vec::new())) } else { Ok(()) }
    }

    fn perceive(&self, marking: Marking, stimulus: u32) -> Vec<Marking> {
        let gifts = self.machine.gifts(self.percepts[&stimulus], &marking);
        let after = Vec::from_iter(gifts.map(|id| self.machine.stepper.fire(id, &marking)));
        if after.is_empty() { vec![marking] } else { after }
    }

    fn moments(&self, firsts: Vec<Marking>, supervisor: &Supervisor) -> Vec<Moment> {
        let (stepper, mut moments, mut positions) = (&self.machine.stepper, Vec::new(), AHashMap::new());
        let mut position = |moments: &mut Vec<Moment>, marking: Marking, actions: Vec<u32>| {
            *positions.entry((marking.clone(), actions.clone())).or_insert_with(|| {
                moments.push(Moment { cut: self.cut(&marking), marking, actions, steps: Vec::new() });
                moments.len() - 1
            })
        };
        firsts.into_iter().for_each(|marking| _ = position(&mut moments, marking, Vec::new()));
        let (scratch, mut at) = (&mut stepper.scratch(usize::MAX), 0);
        while let Some(Moment { marking, cut, .. }) = moments.get(at) {
            supervisor.poll();
            for id in if cut.is_none() { self.first_steps(scratch, marking) } else { Vec::new() } {
                let (after, mut actions) = (stepper.fire(id, &moments[at].marking), moments[at].actions.clone());
                let label = self.machine.lowered.net.transitions[id as usize].effect.label();
                actions.extend(label.and_then(|label| self.actions.get(&label)));
                actions.sort_unstable();
                actions.dedup();
                let next = position(&mut moments, after, actions);
                moments[at].steps.push((id, next));
            }
            at += 1;
        }
        moments
    }

    fn cut(&self, marking: &Marking) -> Option<Cut> {
        let stepper = &self.machine.stepper;
        let unbuilt = |id| if let Effect::Unbuilt(place) = stepper.transition(id).effect { Some(place) } else { None };
        stepper
            .enabled(marking)
            .find_map(unbuilt)
            .map(Cut::Unbuilt)
            .or(stepper.net.overflow(marking).map(Cut::Overflow))
    }

    /// The steps of a small stubborn set. They lead to every rest that any steps do.
    fn first_steps(&self, scratch: &mut Scratch, marking: &Marking) -> Vec<TransitionId> {
        let (stepper, mut fewest) = (&self.machine.stepper, Vec::new());
        for seed in stepper.enabled(marking) {
            let steps = Vec::from_iter([seed].into_iter().chain(stepper.steps_towards(scratch, marking, seed)));
            if steps.len() == 1 {
                return steps;
            }
            fewest = if fewest.is_empty() || steps.len() < fewest.len() { steps } else { fewest };
        }
        fewest
    }

    /// Forgets the deliveries that no `wait` can take any more, which would otherwise pile up for ever.
    fn without_dead_mail(&self, mut marking: Marking) -> Marking {
        let (lowered, stepper) = (self.machine.lowered, &self.machine.stepper);
        let is_mail = |place: u32| matches!(lowered.meanings[place as usize], Meaning::Mailbox(_));
        if !marking.iter().any(|&place| is_mail(place)) {
            return marking;
        }
        let gifts = lowered.net.transitions.iter().filter(|it| matches!(it.effect, Effect::Given(_)));
        let mut open = Vec::from_iter(gifts.flat_map(|gift| &gift.outputs).chain(&marking).copied());
        let (mut seen, mut wanted) = (AHashSet::new(), AHashSet::new());
        while let Some(place) = open.pop() {
            for transition in seen.insert(place).then(|| stepper.led_by(place)).into_iter().flatten() {
                wanted.extend(transition.inputs.iter().copied());
                open.extend(&transition.outputs);
            }
        }
        marking.retain(|place| !is_mail(*place) || wanted.contains(place));
        marking
    }
}
