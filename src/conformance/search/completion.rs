//! The rules of a search for executions in which one conversation can no longer become complete.
//!
//! Other searches take a hidden step only when a token needs it, and so never stand where a reply has been stolen
//! unseen. Here each token also leads to every marking that hidden steps can then reach, with the goal due. Such a
//! state has an ending only at the goal, so the engine finds it trapped if it cannot get there.

use ahash::AHashSet;

use super::Ending;
use super::judge::{Firing, Judge, Phase, Prospect, Situation};
use crate::monitor::{Outlook, Position};
use crate::system::{Cut, Effect, Marking, Scratch};

/// The markings that hidden steps are followed to after one token.
const MOST_MARKINGS: usize = 100_000;

/// What every execution must be able to reach.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(in crate::conformance) struct Goal {
    /// The position of the conversation that is to be complete.
    pub conversation: usize,
    /// Whether a further token of it will do as well.
    pub takes_any_token: bool,
}

impl Goal {
    /// It is part of each state, because a checkpoint tells searches apart by their states.
    fn phase(self, is_due: bool) -> Phase {
        Phase::Completing { goal: 2 * self.conversation as u32 + u32::from(self.takes_any_token), is_due }
    }
}

impl Judge<'_> {
    pub(super) fn towards(
        &self,
        goal: Goal,
        scratch: &mut Scratch,
        now: &Situation,
        outlook: &Outlook,
        firings: &[Firing],
    ) -> Prospect {
        let (stepper, is_due) = (&self.machine.stepper, now.phase == goal.phase(true));
        let region = &self.machine.lowered.graph.regions()[goal.conversation];
        let owed = Vec::from_iter(self.owed(now, outlook));
        let is_spare = |it: &Firing| {
            matches!(stepper.transition(it.transition).effect, Effect::Given(_)) && !owed.contains(&it.label)
        };
        let (mut prospect, mut seen, mut ends) = (Prospect::default(), AHashSet::new(), !is_due);
        for &Firing { label, ref after, .. } in firings.iter().filter(|it| !(is_due && is_spare(it))) {
            let positions = outlook.after(label);
            let overflow = stepper.net.overflow(after).inspect(|&place| scratch.cuts.push(Cut::Overflow(place)));
            // A deviation is a fault of another kind.
            let is_over = positions.is_empty() || overflow.is_some();
            let is_reached = is_over || self.is_complete(goal, &positions);
            ends |= is_reached || goal.takes_any_token && region.labels().any(|own| own == label);
            let mut next = Vec::from_iter((!is_due && !is_over).then(|| (false, after.clone())));
            if !is_reached {
                let markings = if is_due { vec![after.clone()] } else { self.after_hidden_steps(scratch, after) };
                next.extend(markings.into_iter().map(|marking| (true, marking)));
            }
            for (is_due, marking) in next.into_iter().filter(|it| seen.insert((label, it.clone()))) {
                scratch.effort += stepper.net.effort(&marking);
                let (phase, markings) = (goal.phase(is_due), vec![marking]);
                prospect.next.push((label, Situation { phase, markings, positions: positions.clone() }));
            }
        }
        if is_due && ends {
            prospect.next.clear();
        }
        prospect.endings.extend(ends.then_some((Ending::Passes, None)));
        self.end_at_cuts(scratch, &mut prospect);
        if prospect.next.is_empty() && prospect.endings.is_empty() {
            // To the engine a trap is a cycle.
            prospect.next.push((0, now.clone()));
        }
        prospect
    }

    fn is_complete(&self, goal: Goal, positions: &[Position]) -> bool {
        if self.machine.lowered.graph.is_together() {
            self.monitor.region_accepts(positions, goal.conversation)
        } else {
            self.monitor.accepts(positions)
        }
    }

    /// Every marking that hidden steps can lead to, `from` among them. At a limit it gives no other, and notes the cut.
    fn after_hidden_steps(&self, scratch: &mut Scratch, from: &Marking) -> Vec<Marking> {
        let stepper = &self.machine.stepper;
        let (mut all, mut open, mut seen) = (Vec::new(), vec![from.clone()], AHashSet::from([from.clone()]));
        while let Some(marking) = open.pop() {
            let cut = stepper.net.overflow(&marking).map(Cut::Overflow);
            if let Some(cut) = cut.or((all.len() == MOST_MARKINGS).then_some(Cut::Effort)) {
                scratch.cuts.push(cut);
                return vec![from.clone()];
            }
            let hidden = stepper.enabled(&marking).filter(|&id| stepper.transition(id).is_hidden());
            open.extend(hidden.map(|id| stepper.fire(id, &marking)).filter(|next| seen.insert(next.clone())));
            all.push(marking);
        }
        all
    }
}
