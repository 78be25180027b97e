//! The rules of a search for executions in which one conversation can no longer reach its [`Goal`].
//!
//! Other searches take a hidden step only when a token needs it, and so never stand where a reply has been stolen
//! unseen. Here hidden steps are followed too, and each marking also leads to itself with the goal due. Such a
//! state has an ending only at the goal, so the engine finds it trapped if it cannot get there.

use ahash::AHashSet;

use super::judge::{Judge, Phase, Prospect, Situation};
use super::{Ending, Goal};
use crate::engine::Label;
use crate::system::{Cut, Effect, Marking, Scratch, TransitionId};

/// The markings that hidden steps are followed to within one state.
const MOST_MARKINGS: usize = 100_000;

impl Judge<'_> {
    /// The label of the edges that stand for no token.
    pub fn no_token(&self) -> Label {
        self.machine.labels() as Label
    }

    pub(super) fn towards(&self, goal: &Goal, scratch: &mut Scratch, now: &Situation) -> Prospect {
        let (stepper, graph) = (&self.machine.stepper, self.machine.lowered.graph);
        let phase = |is_due| Phase::Completing { goal: goal.number(), is_due };
        let (is_due, outlook) = (now.phase == phase(true), self.monitor.outlook(&now.positions));
        let is_complete = goal.is_complete(graph, self.monitor, &now.positions);
        let gifts = match is_due && now.positions != self.monitor.initial() {
            true => Vec::from_iter(self.owed(now, &outlook)),
            false => outlook.allowed().map(|it| it.label).collect(),
        };
        let is_ignored = |&label: &Label| graph.environment.ignored[label as usize];
        // A deviation, such as a percept that is ignored, is a fault of another kind.
        let mut ends = !is_due || gifts.iter().any(is_ignored);
        let (mut prospect, mut seen) = (Prospect::default(), AHashSet::new());
        let mut add = |label, is_due, marking, positions| {
            let next = (label, Situation { phase: phase(is_due), markings: vec![marking], positions });
            prospect.next.extend(seen.insert(next.clone()).then_some(next));
        };
        // The depth of a state counts its tokens only where the hidden steps between them are no edges.
        let takes_single_steps = is_due || now.phase != Phase::Opening && !goal.wants_fewest_tokens;
        for first in &now.markings {
            let stands = match takes_single_steps {
                true => vec![(first.clone(), goal.steps(self.machine, scratch, first))],
                false => self.after_hidden_steps(goal, scratch, first),
            };
            for (marking, steps) in stands {
                scratch.effort += stepper.net.effort(&marking);
                ends = ends || is_complete && goal.is_silent_enough(scratch, &marking);
                for id in steps {
                    let label = match stepper.transition(id).effect {
                        Effect::Makes(label) => Some(label),
                        Effect::Given(label) if gifts.contains(&label) && self.listens(now, first) => Some(label),
                        Effect::Hidden if takes_single_steps => None,
                        Effect::Unbuilt(place) => {
                            scratch.cuts.push(Cut::Unbuilt(place));
                            continue;
                        }
                        _ => continue,
                    };
                    let positions = label.map_or_else(|| now.positions.clone(), |label| outlook.after(label));
                    ends |= positions.is_empty() || label.is_some_and(|label| goal.takes(label));
                    if let Some(after) = self.after_step(scratch, id, &marking).filter(|_| !positions.is_empty()) {
                        add(label.unwrap_or(self.no_token()), is_due, after, positions);
                    }
                }
                // Alone, an execution with no token is no run.
                let has_begun = now.phase != Phase::Opening || graph.is_together();
                if !is_due && has_begun && (!is_complete || goal.needs_silence()) {
                    add(self.no_token(), true, marking, now.positions.clone());
                }
            }
        }
        if is_due && ends {
            prospect.next.clear();
        }
        prospect.endings.extend(ends.then_some((Ending::Passes, None)));
        self.end_at_cuts(scratch, &mut prospect);
        if prospect.next.is_empty() && prospect.endings.is_empty() {
            // To the engine a trap is a cycle.
            prospect.next.push((self.no_token(), now.clone()));
        }
        prospect
    }

    /// Nothing, if a place overflows. That is noted as a cut.
    fn after_step(&self, scratch: &mut Scratch, id: TransitionId, marking: &Marking) -> Option<Marking> {
        let mut after = self.machine.stepper.fire(id, marking);
        if let Effect::Makes(label) = self.machine.stepper.transition(id).effect {
            self.machine.stop_awaiting(label, &mut after);
        }
        let overflow = self.machine.stepper.net.overflow(&after);
        scratch.cuts.extend(overflow.map(Cut::Overflow));
        overflow.is_none().then_some(after)
    }

    /// The markings that hidden steps lead to, `from` among them, each with its steps. At a limit it notes the cut.
    fn after_hidden_steps(
        &self,
        goal: &Goal,
        scratch: &mut Scratch,
        from: &Marking,
    ) -> Vec<(Marking, Vec<TransitionId>)> {
        let (mut all, mut open, mut seen) = (Vec::new(), vec![from.clone()], AHashSet::from([from.clone()]));
        let cuts = scratch.cuts.len();
        while let Some(marking) = open.pop() {
            let steps = goal.steps(self.machine, scratch, &marking);
            let hidden = steps.iter().filter(|&&id| self.machine.stepper.transition(id).is_hidden());
            let next = hidden.filter_map(|&id| self.after_step(scratch, id, &marking));
            open.extend(next.filter(|next| seen.insert(next.clone())));
            all.push((marking, steps));
            scratch.cuts.extend((all.len() > MOST_MARKINGS).then_some(Cut::Effort));
            if scratch.cuts.len() > cuts {
                all.truncate(1);
                break;
            }
        }
        all
    }
}
