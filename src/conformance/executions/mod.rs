//! Single executions of a design in the check of one reference, with more in sight than its tokens.
//!
//! | file | its job |
//! |---|---|
//! | `sight.rs` | which transitions are steps; the others fire on demand, as in any check |
//! | this one | what can follow a state |
//! | `hearing.rs`, `subject.rs`, `property.rs` | a property's events and conditions, and its check |
//! | `survey.rs`, `failures.rs`, `dead.rs` | a small search, for unhandled failures and dead plans |
//! | `retrace.rs` | the hidden steps of a run that is shown |

mod dead;
mod failures;
mod hearing;
mod property;
mod retrace;
mod sight;
mod subject;
mod survey;

pub(super) use dead::Life;
pub(super) use failures::warn_of_failures;
pub use property::check_property;
pub(super) use retrace::{Move, Retracer};

use serde::{Deserialize, Serialize};

use super::lower::{Deed, Lowered};
use super::search::{Aim, EFFORT_OF_ONE_STEP, Judge, Machine};
use crate::monitor::{Monitor, Outlook, Position};
use crate::system::{Cut, Marking, Scratch, TransitionId};
use sight::Sight;

/// A net, with the monitor that its environment follows.
struct Executions<'a> {
    lowered: &'a Lowered<'a>,
    machine: Machine<'a>,
    monitor: &'a Monitor,
    sight: Sight,
}

#[derive(Clone, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
struct State {
    standing: Standing,
    marking: Marking,
    positions: Vec<Position>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
enum Standing {
    /// An entry has opened the run, so the first token is the design's.
    Leading,
    Conforming,
    Deviated,
    Finished,
}

/// What can follow a state.
enum Turn {
    /// With no transition, the run opens or finishes.
    Goes(Option<TransitionId>, State),
    /// The net ends, by a limit or a `range` fault.
    Stops(Cut),
}

impl<'a> Executions<'a> {
    /// The steps are the tokens, what becomes of the watched plans, and the deeds that are `shown`.
    fn new(lowered: &'a Lowered<'a>, monitor: &'a Monitor, shown: &dyn Fn(Deed) -> bool) -> Self {
        let (sight, net) = Sight::new(lowered, shown);
        Self { lowered, machine: Machine::new(lowered, net), monitor, sight }
    }

    fn scratch(&self, gives_up: bool) -> Scratch {
        self.machine.stepper.scratch(if gives_up { EFFORT_OF_ONE_STEP } else { usize::MAX })
    }

    /// There is at least one.
    fn openings(&self) -> Vec<Turn> {
        let mut turns = Vec::new();
        for (marking, listens) in self.lowered.net.openings() {
            let standing = if listens { Standing::Conforming } else { Standing::Leading };
            self.arrive(None, State { standing, marking, positions: self.monitor.initial() }, &mut turns);
        }
        if turns.is_empty() {
            turns.push(Turn::Goes(None, self.ended(Standing::Finished, &Marking::new())));
        }
        turns
    }

    fn turns(&self, scratch: &mut Scratch, now: &State) -> Vec<Turn> {
        let (mut turns, stepper) = (Vec::new(), &self.machine.stepper);
        if matches!(now.standing, Standing::Deviated | Standing::Finished) {
            return turns;
        }
        for id in self.sight.due(stepper, &now.marking) {
            self.arrive(Some(id), State { marking: stepper.fire(id, &now.marking), ..now.clone() }, &mut turns);
        }
        if !turns.is_empty() {
            return turns;
        }
        scratch.effort = 0;
        let (outlook, deaf) = (self.monitor.outlook(&now.positions), Outlook::default());
        let judge = Judge::new(&self.machine, self.monitor, Aim::Faults);
        let mut firings =
            judge.firings_at(scratch, &now.marking, if now.standing == Standing::Leading { &deaf } else { &outlook });
        firings.dedup();
        for firing in firings {
            let next = match self.lowered.net.transitions[firing.transition as usize].effect.label() {
                None => State { marking: firing.after, ..now.clone() },
                Some(token) if outlook.taking(token).is_empty() => self.ended(Standing::Deviated, &firing.after),
                Some(token) => {
                    State { standing: Standing::Conforming, marking: firing.after, positions: outlook.after(token) }
                }
            };
            self.arrive(Some(firing.transition), next, &mut turns);
        }
        // A state with no other turn needs none to finish.
        let has_others = !turns.is_empty() || !scratch.cuts.is_empty();
        if has_others && self.may_finish(now, &outlook) && stepper.silence(scratch, &now.marking).is_some() {
            turns.push(Turn::Goes(None, self.ended(Standing::Finished, &now.marking)));
        }
        scratch.cuts.sort_unstable();
        scratch.cuts.dedup();
        turns.extend(scratch.cuts.drain(..).map(Turn::Stops));
        turns
    }

    /// Whether the environment need give nothing more.
    fn may_finish(&self, now: &State, outlook: &Outlook) -> bool {
        let ignored = &self.lowered.graph.environment.ignored;
        let comes = |label| ignored[label as usize] || self.machine.gifts(label, &now.marking).next().is_some();
        match now.standing {
            Standing::Conforming => outlook.accepts || !outlook.allowed().any(|it| comes(it.label)),
            standing => standing != Standing::Deviated,
        }
    }

    /// Adds a turn for each way in which the control that is due can go on from `next`.
    fn arrive(&self, by: Option<TransitionId>, next: State, turns: &mut Vec<Turn>) {
        for marking in self.sight.settled(&self.machine.stepper, next.marking) {
            turns.push(match self.lowered.net.overflow(&marking) {
                Some(place) => Turn::Stops(Cut::Overflow(place)),
                None => Turn::Goes(by, State { standing: next.standing, marking, positions: next.positions.clone() }),
            });
        }
    }

    /// Only the variables are left.
    fn ended(&self, standing: Standing, marking: &Marking) -> State {
        let values = marking.iter().copied().filter(|&place| self.lowered.net.places[place as usize].is_value);
        State { standing, marking: values.collect(), positions: Vec::new() }
    }
}
