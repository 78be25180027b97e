//! Tells when no multicast can come any more. Its order tells instances apart, so only from then on are they alike.
//!
//! It works out what the tasks of single agents can still do, if numbered ones may send anything. A transition cannot
//! fire if nothing that can fire sends its trigger, or if its condition is false and nothing that can fire changes that.
//! What it finds can only shrink along a run.

use ahash::AHashMap;
use smallvec::SmallVec;

use super::Tasks;
use super::layout::Position;
use super::program::{Action, Deed, Transition};
use super::runner::Runner;

/// A thread forgets its answers once it has so many.
const MOST_ANSWERS: usize = 1 << 14;

pub(super) struct Multicasts<'a> {
    tasks: &'a Tasks<'a>,
    /// The movers of the agents that have one instance, and the queues between them.
    movers: Vec<usize>,
    queues: Vec<usize>,
    /// For each signal, whether an agent with several instances has it.
    is_always_sent: Vec<bool>,
    /// The bits that the answer depends on.
    mask: Vec<u64>,
}

/// One thread's answers.
pub(super) type Answers = AHashMap<SmallVec<[u64; 2]>, bool>;

/// What can still happen.
struct Future {
    is_sent: Vec<bool>,
    /// By fact.
    is_entered: Vec<bool>,
    /// By the first bit of its field.
    written: Vec<usize>,
    has_multicast: bool,
}

impl<'a> Multicasts<'a> {
    /// Nothing, if there are none, or if they never surely end.
    pub fn new(tasks: &'a Tasks<'a>) -> Option<Self> {
        let Tasks { program, layout, .. } = tasks;
        let is_single = |agent: usize| program.vocabulary.agents[agent].count == 1;
        let (mut is_always_sent, mut has_any) = (vec![false; program.signals.len()], false);
        for (task, sent) in program.tasks.iter().flat_map(|task| task.transmissions().map(move |sent| (task, sent))) {
            if sent.is_multicast() && !is_single(task.agent) {
                return None;
            }
            has_any |= sent.is_multicast();
            is_always_sent[sent.signal] |= !is_single(task.agent);
        }
        let movers = Vec::from_iter((0..layout.movers.len()).filter(|&mover| is_single(tasks.task_of(mover).agent)));
        let mut queues = Vec::from_iter(0..layout.queues.all.len());
        queues.retain(|&it| {
            [layout.queues.all[it].from, layout.queues.all[it].to]
                .iter()
                .all(|it| is_single(layout.instances[it.instance(layout)].agent))
        });
        let mut mask = vec![0; layout.words()];
        for &mover in &movers {
            let task = tasks.task_of(mover);
            let read =
                task.transitions.iter().flat_map(|it| &it.condition).flat_map(|condition| condition.term.reads());
            let variables =
                read.filter(|slot| (1..task.first_bound).contains(slot)).map(|slot| layout.variable(mover, slot).bits);
            variables.chain([layout.movers[mover].position]).for_each(|bits| bits.fill(&mut mask, true));
        }
        queues.iter().for_each(|&queue| layout.queues.all[queue].bits.fill(&mut mask, true));
        has_any.then_some(Self { tasks, movers, queues, is_always_sent, mask })
    }

    pub fn are_over(&self, state: &[u64], answers: &mut Answers) -> bool {
        if answers.len() == MOST_ANSWERS {
            answers.clear();
        }
        let key = state.iter().zip(&self.mask).map(|(word, mask)| word & mask).collect();
        *answers.entry(key).or_insert_with(|| !self.future(state).has_multicast)
    }

    fn future(&self, state: &[u64]) -> Future {
        let (tasks, layout) = (self.tasks, &self.tasks.layout);
        let is_entered = vec![false; tasks.fact_count()];
        let mut future =
            Future { is_sent: self.is_always_sent.clone(), is_entered, written: Vec::new(), has_multicast: false };
        self.queues
            .iter()
            .flat_map(|&it| layout.queues.places(it, state))
            .for_each(|(_, signal, _)| future.is_sent[signal] = true);
        let mut doubtful = Vec::new();
        for &mover in &self.movers {
            let task = tasks.task_of(mover);
            match layout.position(mover, state) {
                Position::Resting(at) => future.is_entered[tasks.fact_of_state(layout.movers[mover].task, at)] = true,
                Position::Transmitting { transition, action, .. } => {
                    self.add(mover, &task.transitions[transition], action, &mut future)
                }
            }
            doubtful.extend(task.transitions.iter().map(|transition| (mover, transition)));
        }
        while !future.has_multicast {
            let before = doubtful.len();
            doubtful.retain(|&(mover, transition)| {
                let may_fire = self.may_fire(mover, transition, state, &future);
                may_fire.then(|| self.add(mover, transition, 0, &mut future)).is_none()
            });
            if doubtful.len() == before {
                break;
            }
        }
        future
    }

    fn may_fire(&self, mover: usize, transition: &Transition, state: &[u64], future: &Future) -> bool {
        let (layout, first_bound) = (&self.tasks.layout, self.tasks.task_of(mover).first_bound);
        let may_change = |slot: usize| {
            slot >= first_bound || slot > 0 && future.written.contains(&layout.variable(mover, slot).bits.start)
        };
        future.is_entered[self.tasks.fact_of_state(layout.movers[mover].task, transition.source)]
            && transition.taken().is_none_or(|signal| future.is_sent[signal])
            && transition.condition.as_ref().is_none_or(|condition| {
                condition.term.reads().into_iter().any(may_change)
                    || condition.term.can(&Runner::new(self.tasks, mover, None).slots(state), |result| result == Ok(1))
            })
    }

    /// Adds what a transition does from one of its actions on.
    fn add(&self, mover: usize, transition: &Transition, action: usize, future: &mut Future) {
        let (layout, task) = (&self.tasks.layout, self.tasks.task_of(mover));
        future.is_entered[self.tasks.fact_of_state(layout.movers[mover].task, transition.target)] = true;
        for Action { deed, .. } in transition.actions[action..].iter().chain(&task.states[transition.target].entry) {
            match deed {
                Deed::Set(slot, _) => future.written.push(layout.variable(mover, *slot).bits.start),
                Deed::Transmit(sent) => {
                    future.is_sent[sent.signal] = true;
                    future.has_multicast |= sent.is_multicast();
                }
                Deed::Assert(_) => {}
            }
        }
    }
}
