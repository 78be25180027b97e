//! The hunch that every multicast into queues can go in one burst.
//!
//! While that holds, no task can tell in which order the messages went, so their receivers are alike. A burst must
//! find room in each queue, and be independent of all that the others can do meanwhile.

use super::Tasks;
use super::layout::{Layout, Position};
use super::order::Needs;
use super::program::Deed;
use super::steps::Finder;

pub(super) struct Bursts {
    /// Each mover that has a multicast, and for each of its positions whether it is in one.
    senders: Vec<(usize, Vec<bool>)>,
}

/// What a state says of the hunch.
pub(super) enum Burst {
    /// No mover is in a multicast.
    None,
    /// This mover is, and may go on alone.
    Goes(usize),
    Refuted,
}

impl Bursts {
    /// Nothing, if no multicast goes into queues.
    pub fn new(tasks: &Tasks) -> Option<Self> {
        let Tasks { program, layout, .. } = tasks;
        let positions = |mover: usize| {
            let is_in_multicast = |position: &Position| match *position {
                Position::Transmitting { transition, action, .. } => {
                    let deed = &tasks.task_of(mover).transitions[transition].actions[action].deed;
                    matches!(deed, Deed::Transmit(sent) if sent.is_multicast())
                }
                Position::Resting(_) => false,
            };
            Vec::from_iter(layout.shapes[layout.movers[mover].task].positions.iter().map(is_in_multicast))
        };
        let movers = (0..layout.movers.len()).map(|mover| (mover, positions(mover)));
        let senders = Vec::from_iter(movers.filter(|(_, positions)| positions.contains(&true)));
        (program.buffer > 0 && !senders.is_empty()).then_some(Self { senders })
    }

    /// A mover that is in a multicast. It goes by the receivers' numbers, so they must keep them until it has ended.
    pub fn sender(&self, layout: &Layout, state: &[u64]) -> Option<usize> {
        let position = |mover: usize| layout.movers[mover].position.get(state) as usize;
        self.senders.iter().find(|(mover, is_in_multicast)| is_in_multicast[position(*mover)]).map(|it| it.0)
    }

    /// `finder` has the steps of `state`.
    pub fn judge(&self, finder: &Finder, needs: &Needs, state: &[u64]) -> Burst {
        match self.sender(&finder.machine.tasks.layout, state) {
            Some(mover) if needs.lets_go_alone(finder, mover, state) => Burst::Goes(mover),
            Some(_) => Burst::Refuted,
            None => Burst::None,
        }
    }
}
