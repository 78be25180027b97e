//! The steps of a state: moves alone, moves that meet, and moves with a queue.

use super::compiled::Compiled;
use super::moves::{Move, NONE, Tables};
use super::program::Class;
use crate::machine::Letter;

/// A step, before its target is made.
#[derive(Clone, Copy)]
pub(super) struct Step {
    /// The mover that acts alone or transmits, and its move. A step that takes from a queue has none.
    pub maker: Part,
    /// The mover that takes something, and its move.
    pub taker: Part,
    pub parcel: u32,
    /// The queue that the parcel enters or leaves.
    pub queue: u32,
}

#[derive(Clone, Copy)]
pub(super) struct Part {
    pub mover: u32,
    pub act: u32,
}

impl Part {
    const NOBODY: Self = Self { mover: NONE, act: NONE };

    #[inline(always)]
    pub fn is_there(self) -> bool {
        self.act != NONE
    }
}

impl Step {
    /// The moves of both parts, or the only one twice. That takes no branch, and whether there are two cannot be predicted.
    #[inline(always)]
    pub fn both_acts(self) -> [u32; 2] {
        let either = |one: Part, other: Part| std::hint::select_unpredictable(one.is_there(), one.act, other.act);
        [either(self.maker, self.taker), either(self.taker, self.maker)]
    }

    /// In the order in which their actions run.
    #[inline(always)]
    pub fn parts(self) -> impl Iterator<Item = Part> {
        [self.maker, self.taker].into_iter().filter(|part| part.is_there())
    }
}

/// Finds the steps of one state after another.
pub(super) struct Finder<'a> {
    pub machine: &'a Compiled<'a>,
    pub tables: Tables<'a>,
    /// For each mover, in the last state.
    pub situations: Vec<u32>,
    pub steps: Vec<Step>,
    /// For each mover, the first class that shuts out those after it.
    firsts: Vec<Class>,
}

impl<'a> Finder<'a> {
    pub fn new(machine: &'a Compiled<'a>) -> Self {
        let movers = machine.tasks.layout.movers.len();
        let (situations, firsts) = (vec![0; movers], vec![Class::Bare; movers]);
        Self { machine, tables: Tables::new(machine), situations, steps: Vec::new(), firsts }
    }

    /// Puts all that are possible in `state` into `steps`.
    #[inline(always)]
    pub fn find(&mut self, state: &[u64]) {
        self.tables.make_room();
        self.steps.clear();
        for (mover, situation) in self.situations.iter_mut().enumerate() {
            *situation = self.tables.situation(mover, state);
        }
        let has_queues = self.machine.tasks.program.buffer > 0;
        for mover in 0..self.situations.len() {
            let situation = &self.tables.situations[self.situations[mover] as usize];
            let listens = situation.listens;
            for act in situation.moves.clone() {
                let (maker, parcel) = (Part { mover: mover as u32, act }, self.tables.moves[act as usize].parcel);
                match parcel {
                    NONE => self.steps.push(Step { maker, taker: Part::NOBODY, parcel, queue: NONE }),
                    _ if has_queues => self.enqueue(maker, parcel, state),
                    _ => self.meet(maker, parcel, state),
                }
            }
            if has_queues && listens != 0 {
                self.dequeue(mover, listens, state);
            }
        }
        if self.machine.tasks.has_priority {
            self.keep_first_classes();
        }
        if self.machine.tasks.has_stalled && !self.steps.iter().all(|step| self.is_stalled(step)) {
            let moves = &self.tables.moves;
            self.steps.retain(|step| !step.parts().any(|part| moves[part.act as usize].is_stalled));
        }
    }

    pub fn act(&self, part: Part) -> &Move {
        &self.tables.moves[part.act as usize]
    }

    /// Turns a copy of `state` into the state after `step`.
    #[inline(always)]
    pub fn apply(&self, step: &Step, state: &[u64], target: &mut [u64]) {
        if let Some(queue) = self.machine.tasks.layout.queues.all.get(step.queue as usize) {
            if step.maker.is_there() {
                queue.push(target, &self.tables.parcels[step.parcel as usize].place);
            } else {
                queue.pop(state, target);
            }
        }
        if step.maker.is_there() {
            self.tables.apply(step.maker.act, target);
        }
        if step.taker.is_there() {
            self.tables.apply(step.taker.act, target);
        }
    }

    /// The parts of a step whose actions run, of which only the last can fail.
    pub fn parts_that_run(&self, step: &Step) -> impl Iterator<Item = Part> {
        let detail = |part: Part| self.tables.details.get(part.act as usize);
        let is_refused = detail(step.taker).is_some_and(|it| !it.fires);
        let is_preempted = !is_refused && detail(step.maker).is_some_and(|it| it.failure.is_some());
        let parts = [(step.maker, is_refused), (step.taker, is_preempted)];
        parts.into_iter().filter(|&(part, is_left)| part.is_there() && !is_left).map(|(part, _)| part)
    }

    /// The letters of a step's send or post, and of its receive.
    pub fn transfers(&self, step: &Step) -> impl Iterator<Item = Letter> {
        let parcel = self.tables.parcels.get(step.parcel as usize);
        let sent = parcel.filter(|_| step.maker.is_there()).map(|parcel| parcel.sent);
        sent.into_iter().chain(parcel.filter(|_| step.taker.is_there()).and_then(|parcel| parcel.received))
    }

    #[inline(always)]
    fn meet(&mut self, maker: Part, parcel: u32, state: &[u64]) {
        let (bit, receivers) =
            (self.tables.parcels[parcel as usize].bit, self.tables.parcels[parcel as usize].receivers.clone());
        for mover in receivers {
            if self.tables.situations[self.situations[mover] as usize].listens & bit != 0 {
                let acts = self.tables.takes((mover, self.situations[mover]), parcel, maker.act, state);
                for act in acts {
                    self.steps.push(Step { maker, taker: Part { mover: mover as u32, act }, parcel, queue: NONE });
                }
            }
        }
    }

    #[inline(always)]
    fn enqueue(&mut self, maker: Part, parcel: u32, state: &[u64]) {
        let queue = self.tables.parcels[parcel as usize].queue;
        if !self.machine.tasks.layout.queues.all[queue].is_full(state) {
            self.steps.push(Step { maker, taker: Part::NOBODY, parcel, queue: queue as u32 });
        }
    }

    #[inline(always)]
    fn dequeue(&mut self, mover: usize, listens: u64, state: &[u64]) {
        let queues = &self.machine.tasks.layout.queues;
        for &queue in queues.incoming[mover].iter().filter(|&&queue| !queues.all[queue].is_empty(state)) {
            let parcel = self.tables.head(queue, state);
            if self.tables.parcels[parcel as usize].bit & listens != 0 {
                for act in self.tables.takes((mover, self.situations[mover]), parcel, NONE, state) {
                    let taker = Part { mover: mover as u32, act };
                    self.steps.push(Step { maker: Part::NOBODY, taker, parcel, queue: queue as u32 });
                }
            }
        }
    }

    fn is_stalled(&self, step: &Step) -> bool {
        step.parts().any(|part| self.act(part).is_stalled)
    }

    fn keep_first_classes(&mut self) {
        let Self { tables, steps, firsts, .. } = self;
        let class = |part: Part| tables.details[part.act as usize].class;
        firsts.fill(Class::Bare);
        for part in steps.iter().flat_map(|step| step.parts()) {
            if let Some((class, true)) = class(part) {
                firsts[part.mover as usize] = class.min(firsts[part.mover as usize]);
            }
        }
        steps.retain(|step| step.parts().all(|part| class(part).is_none_or(|it| it.0 <= firsts[part.mover as usize])));
    }
}
