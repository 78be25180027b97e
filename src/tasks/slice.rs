//! Finds the values that can affect no step, fault or condition, so that a search can forget them.

use ahash::AHashSet;
use fixedbitset::FixedBitSet;

use super::Tasks;
use super::bits::Bits;
use super::layout::{Position, Shape};
use super::program::{Action, Deed, Program, Task};
use super::watch::Watching;
use crate::data::Typed;
use crate::source::Span;

pub(super) struct Slice {
    /// The assignments whose values nothing reads, and which cannot fail.
    dropped: AHashSet<Span>,
    /// The movers that have anything to forget: the bits of the position, the origin, and the task.
    movers: Vec<(Bits, usize, usize)>,
    /// For each task and position, the bits that nothing reads before they are written.
    dead: Vec<Vec<Vec<Bits>>>,
}

/// Which slots of one task are read before they are written.
struct Liveness<'a> {
    program: &'a Program<'a>,
    task: &'a Task,
    /// What a condition reads, and the shared variables that any task reads.
    always: &'a FixedBitSet,
    /// At rest in each state.
    states: Vec<FixedBitSet>,
    /// At each transmission, in the order of positions.
    transmissions: Vec<FixedBitSet>,
    /// Anywhere.
    anywhere: FixedBitSet,
    dropped: Vec<Span>,
}

impl Slice {
    /// Nothing, if every value is needed.
    pub fn new(tasks: &Tasks, watching: &Watching) -> Option<Self> {
        let (program, layout) = (&tasks.program, &tasks.layout);
        let mut always = vec![FixedBitSet::new(); program.tasks.len()];
        watching.slots().for_each(|(task, slot)| always[task].grow_and_insert(slot));
        let mut slice = Self { dropped: AHashSet::new(), movers: Vec::new(), dead: Vec::new() };
        for agent in &program.agents {
            let (tasks, shared) = (agent.tasks.clone(), 1..=agent.variables.len());
            loop {
                let assumed = always[tasks.clone()].to_vec();
                let each = program.tasks[tasks.clone()].iter().zip(&assumed);
                let results = Vec::from_iter(each.map(|(task, always)| Liveness::of(program, task, always)));
                let read = shared.clone().filter(|&slot| results.iter().any(|it| it.anywhere.contains(slot)));
                read.for_each(|slot| always[tasks.clone()].iter_mut().for_each(|it| it.grow_and_insert(slot)));
                if always[tasks.clone()] == assumed {
                    for (task, result) in tasks.clone().zip(results) {
                        slice.dead.push(result.dead_bits(&layout.shapes[task]));
                        slice.dropped.extend(result.dropped);
                    }
                    break;
                }
            }
        }
        let forgetful =
            layout.movers.iter().enumerate().filter(|(_, it)| slice.dead[it.task].iter().any(|it| !it.is_empty()));
        slice.movers = forgetful.map(|(at, mover)| (mover.position, layout.origin(at), mover.task)).collect();
        (!slice.movers.is_empty()).then_some(slice)
    }

    pub fn drops(&self, action: &Action) -> bool {
        self.dropped.contains(&action.span)
    }

    pub fn forget(&self, state: &mut [u64]) {
        for &(position, origin, task) in &self.movers {
            self.dead[task][position.get(state) as usize].iter().for_each(|bits| bits.within(origin).set(state, 0));
        }
    }
}

impl<'a> Liveness<'a> {
    fn of(program: &'a Program<'a>, task: &'a Task, always: &'a FixedBitSet) -> Self {
        let (states, anywhere) = (vec![always.clone(); task.states.len()], always.clone());
        let mut liveness =
            Self { program, task, always, states, transmissions: Vec::new(), anywhere, dropped: Vec::new() };
        while liveness.sweep() {}
        liveness.transmissions.reverse();
        liveness
    }

    /// Goes backwards through every transition, and says whether any state has gained a slot.
    fn sweep(&mut self) -> bool {
        let mut has_gained = false;
        (self.transmissions, self.dropped) = Default::default();
        for transition in self.task.transitions.iter().rev() {
            let mut live = self.states[transition.target].clone();
            let actions = transition.actions.iter().chain(&self.task.states[transition.target].entry);
            actions.rev().for_each(|action| self.pass(action, &mut live));
            transition.guards().for_each(|guard| self.read(guard, &mut live));
            let source = &mut self.states[transition.source];
            for slot in live.ones().filter(|&slot| slot < self.task.first_bound) {
                has_gained |= !source.contains(slot);
                source.grow_and_insert(slot);
            }
        }
        let mut live = self.states[0].clone();
        self.task.states[0].entry.iter().rev().for_each(|action| self.pass(action, &mut live));
        has_gained
    }

    /// Turns what is live after `action` into what is live before it.
    fn pass(&mut self, action: &Action, live: &mut FixedBitSet) {
        match &action.deed {
            Deed::Set(slot, value)
                if !live.contains(*slot) && value.fits(self.program.variable(self.task, *slot).of) =>
            {
                self.dropped.push(action.span);
            }
            Deed::Set(slot, value) => {
                if live.contains(*slot) && !self.always.contains(*slot) {
                    live.remove(*slot);
                }
                self.read(value, live);
            }
            Deed::Assert(condition) => self.read(condition, live),
            Deed::Transmit(transmission) => {
                transmission.arguments.iter().for_each(|argument| self.read(argument, live));
                self.transmissions.push(live.clone());
                transmission.to.term().into_iter().for_each(|receivers| self.read(receivers, live));
            }
        }
    }

    fn read(&mut self, typed: &Typed, live: &mut FixedBitSet) {
        for slot in typed.term.reads() {
            live.grow_and_insert(slot);
            self.anywhere.grow_and_insert(slot);
        }
    }

    fn dead_bits(&self, shape: &Shape) -> Vec<Vec<Bits>> {
        let each = shape.positions.iter().zip(self.states.iter().chain(&self.transmissions));
        let dead = each.map(|(position, live)| {
            let bound = match position {
                Position::Resting(_) => &[][..],
                Position::Transmitting { transition, .. } => &shape.transitions[*transition].0,
            };
            let fields = shape.variables.iter().chain(bound).zip(1..);
            fields.filter(|(field, slot)| field.bits.count > 0 && !live.contains(*slot)).map(|it| it.0.bits).collect()
        });
        dead.collect()
    }
}
