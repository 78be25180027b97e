//! The runner's answers, kept as changes of bits.
//!
//! What a task can do depends on a few bits of a state, and those have far fewer values than the state. So a step
//! costs a look into a table and an exclusive or.

use std::ops::Range;

use ahash::AHashMap;

use super::compiled::Compiled;
use super::memo::Memo;
use super::program::{Class, Trigger};
use super::queues::Message;
use super::runner::{Effect, Failure, Runner};
use crate::data::Value;
use crate::machine::Letter;

/// What the tables of all threads may hold. They are then made again, for the states that the search has come to.
const MOVES_IN_ALL: usize = 1 << 19;
const FEWEST_MOVES: usize = 1 << 13;

const LISTED_TAKES: usize = 16;

/// Stands for no number.
pub(super) const NONE: u32 = u32::MAX;

/// One thread's tables.
pub(super) struct Tables<'a> {
    machine: &'a Compiled<'a>,
    /// For each mover, its situations.
    known: Vec<Memo>,
    /// For each queue, the parcels that have been at its head.
    heads: Vec<Memo>,
    parcel_numbers: AHashMap<Message, u32>,
    /// The moves by which a situation takes a parcel. If the sender has changed shared variables, its move is the third.
    takes: AHashMap<[u32; 3], Range<u32>>,
    most_moves: usize,
    pub situations: Vec<Situation>,
    pub moves: Vec<Move>,
    /// One for each move.
    pub details: Vec<Detail>,
    pub parcels: Vec<Parcel>,
    pub patches: Vec<Patch>,
    pub picked: Vec<Value>,
}

/// A mover with one position, and one value of each variable that it can read.
#[derive(Clone)]
pub(super) struct Situation {
    /// Those that take nothing.
    pub moves: Range<u32>,
    /// A bit for each signal that it may take, with many signals to a bit.
    pub listens: u64,
    pub position: u32,
    /// The first of its entries in [`Tables::takes`]. One state mostly asks for several, and here they lie together.
    takes: Vec<(u32, u32, Range<u32>)>,
}

/// A mover's part of a step.
#[derive(Clone, Copy)]
pub(super) struct Move {
    /// What it does to the first word that it changes.
    pub patch: Patch,
    /// What it transmits.
    pub parcel: u32,
    /// That its transition fires, and that its state is entered, or else a fact that means nothing.
    pub facts: [u32; 2],
    /// Whether it changes more words, or stops the run.
    pub is_unusual: bool,
    pub is_stalled: bool,
    pub writes_shared: bool,
    /// Whether a search that reduces orders must try every step beside it.
    pub is_visible: bool,
}

/// What is seldom asked of a move.
#[derive(Clone)]
pub(super) struct Detail {
    pub transition: u32,
    pub fires: bool,
    /// Its class, if priority applies to it, and whether it shuts out the lower ones.
    pub class: Option<(Class, bool)>,
    /// The letter of the state that it enters.
    pub entry: Option<Letter>,
    pub more_patches: Range<u32>,
    pub picked: Range<u32>,
    pub failure: Option<Box<Failure>>,
}

#[derive(Clone, Copy, Default)]
pub(super) struct Patch {
    pub word: usize,
    pub flips: u64,
}

/// A message, with all that the search asks of it.
pub(super) struct Parcel {
    pub message: Message,
    /// The bit of its signal in [`Situation::listens`].
    pub bit: u64,
    pub receivers: Range<usize>,
    /// Its queue, and its bits there. They are known once a move transmits it.
    pub queue: usize,
    pub place: Vec<u64>,
    pub sent: Letter,
    /// Taking an event is no event.
    pub received: Option<Letter>,
}

impl<'a> Tables<'a> {
    pub fn new(machine: &'a Compiled<'a>) -> Self {
        let layout = &machine.tasks.layout;
        let known = layout.movers.iter().map(|mover| Memo::new([mover.bits, layout.instances[mover.instance].shared]));
        Self {
            machine,
            known: known.collect(),
            heads: layout.queues.all.iter().map(|queue| Memo::new([queue.head, Default::default()])).collect(),
            parcel_numbers: AHashMap::new(),
            takes: AHashMap::new(),
            most_moves: (MOVES_IN_ALL / rayon::current_num_threads()).max(FEWEST_MOVES),
            situations: Vec::new(),
            moves: Vec::new(),
            details: Vec::new(),
            parcels: Vec::new(),
            patches: Vec::new(),
            picked: Vec::new(),
        }
    }

    /// Forgets all, if it has grown too large. No number that it has given holds afterwards.
    #[inline(always)]
    pub fn make_room(&mut self) {
        if self.moves.len() + self.situations.len() + self.takes.len() + self.parcels.len() > self.most_moves {
            *self = Self::new(self.machine);
        }
    }

    #[inline(always)]
    pub fn situation(&mut self, mover: usize, state: &[u64]) -> u32 {
        self.known[mover].get(state).unwrap_or_else(|| self.learn_situation(mover, state))
    }

    /// The parcel at the head of a queue that is not empty.
    #[inline(always)]
    pub fn head(&mut self, queue: usize, state: &[u64]) -> u32 {
        self.heads[queue].get(state).unwrap_or_else(|| self.learn_head(queue, state))
    }

    /// The moves by which `mover`, which is in `situation`, takes `parcel`. Without a queue, `sending` is the sender's move.
    #[inline(always)]
    pub fn takes(&mut self, (mover, situation): (usize, u32), parcel: u32, sending: u32, state: &[u64]) -> Range<u32> {
        let sending = if self.moves.get(sending as usize).is_some_and(|it| it.writes_shared) { sending } else { NONE };
        let key = [situation, parcel, sending];
        let listed = self.situations[situation as usize].takes.iter().find(|it| (it.0, it.1) == (parcel, sending));
        match listed.map(|it| &it.2).or_else(|| self.takes.get(&key)) {
            Some(moves) => moves.clone(),
            None => self.learn_takes(mover, key, state),
        }
    }

    /// Makes the changes of a move.
    #[inline(always)]
    pub fn apply(&self, number: u32, state: &mut [u64]) {
        let Move { patch, is_unusual, .. } = self.moves[number as usize];
        state[patch.word] ^= patch.flips;
        if is_unusual {
            let Range { start, end } = self.details[number as usize].more_patches;
            self.patches[start as usize..end as usize].iter().for_each(|patch| state[patch.word] ^= patch.flips);
        }
    }

    fn runner(&self, mover: usize) -> Runner<'a> {
        Runner::new(self.machine.tasks, mover, self.machine.slice.as_ref())
    }

    #[cold]
    fn learn_situation(&mut self, mover: usize, state: &[u64]) -> u32 {
        let (tasks, number) = (self.machine.tasks, self.situations.len() as u32);
        let (task, position) = (tasks.layout.movers[mover].task, tasks.layout.movers[mover].position.get(state) as u32);
        let task = &tasks.program.tasks[task];
        let transitions =
            task.states.get(position as usize).map_or(&[][..], |it| &task.transitions[it.transitions.clone()]);
        let listens = transitions.iter().filter_map(|it| it.taken()).fold(0, |bits, signal| bits | bit_of(signal));
        let moves = self.add_moves(mover, self.runner(mover).options(state), state);
        self.situations.push(Situation { moves, listens, position, takes: Vec::new() });
        self.known[mover].insert(state, number);
        number
    }

    #[cold]
    fn learn_head(&mut self, queue: usize, state: &[u64]) -> u32 {
        let message = self.machine.tasks.layout.queues.messages(queue, state).next().expect("the queue is not empty");
        let parcel = self.parcel(message);
        self.heads[queue].insert(state, parcel);
        parcel
    }

    #[cold]
    fn learn_takes(
        &mut self,
        mover: usize,
        key @ [situation, parcel, sending]: [u32; 3],
        before: &[u64],
    ) -> Range<u32> {
        let mut state = before.to_vec();
        if sending != NONE {
            self.apply(sending, &mut state);
        }
        let effects = self.runner(mover).takes(&self.parcels[parcel as usize].message, before, &state);
        let moves = self.add_moves(mover, effects, &state);
        let listed = &mut self.situations[situation as usize].takes;
        if listed.len() < LISTED_TAKES {
            listed.push((parcel, sending, moves.clone()));
        } else {
            self.takes.insert(key, moves.clone());
        }
        moves
    }

    fn add_moves(&mut self, mover: usize, effects: Vec<Effect>, state: &[u64]) -> Range<u32> {
        let (first, mut after) = (self.moves.len() as u32, state.to_vec());
        for effect in effects {
            after.copy_from_slice(state);
            if effect.failure.is_none() {
                self.runner(mover).store(&effect, &mut after);
            }
            after.iter_mut().zip(state).for_each(|(after, before)| *after ^= before);
            self.add_move(mover, effect, &after);
        }
        first..self.moves.len() as u32
    }

    fn add_move(&mut self, mover: usize, effect: Effect, flips: &[u64]) {
        let Compiled { tasks, watching, order, .. } = self.machine;
        let (layout, placed) = (&tasks.layout, tasks.layout.movers[mover]);
        let task = &tasks.program.tasks[placed.task];
        let written = &task.transitions[effect.transition];
        let mut patches = flips.iter().enumerate().filter(|it| *it.1 != 0).map(|(word, &flips)| Patch { word, flips });
        let patch = patches.next().unwrap_or_default();
        let more_patches = append(&mut self.patches, patches);
        let picks = effect.slots.iter().rev().take(if effect.fires { written.picks.len() } else { 0 });
        let picked = append(&mut self.picked, picks.rev().copied());
        let entry = effect.has_entered.then(|| watching.entry(mover, effect.position.0));
        let is_first = effect.fires || effect.failure.is_some_and(|failure| failure.span == written.span);
        let facts = tasks.facts_of(placed.task, &effect).map(|fact| fact as u32);
        let parcel = effect.message.map_or(NONE, |message| self.parcel_from(placed.task, message));
        let is_visible = effect.failure.is_some()
            || entry.is_some_and(|letter| letter != 0)
            || watching.is_changed_by(flips)
            || effect.fires && order.as_ref().is_some_and(|order| order.closes_cycle(placed.task, effect.transition));
        self.moves.push(Move {
            patch,
            parcel,
            facts,
            is_unusual: !more_patches.is_empty() || effect.failure.is_some(),
            is_stalled: is_first && matches!(written.trigger, Trigger::Stalled),
            writes_shared: layout.instances[placed.instance].shared.pieces().any(|piece| piece.get(flips) != 0),
            is_visible,
        });
        self.details.push(Detail {
            transition: effect.transition as u32,
            fires: effect.fires,
            class: (is_first && task.has_priority).then(|| (written.class(), effect.is_sure)),
            entry,
            more_patches,
            picked,
            failure: effect.failure.map(Box::new),
        });
    }

    fn parcel_from(&mut self, task: usize, message: Message) -> u32 {
        let (number, tasks) = (self.parcel(message), self.machine.tasks);
        let parcel = &mut self.parcels[number as usize];
        if tasks.program.buffer > 0 && parcel.place.is_empty() {
            (parcel.queue, parcel.place) = tasks.layout.queues.encode(task, &parcel.message);
        }
        number
    }

    fn parcel(&mut self, message: Message) -> u32 {
        *self.parcel_numbers.entry(message).or_insert_with_key(|message| {
            let (sent, received) = self.machine.watching.letters(message);
            let (bit, receivers) = (bit_of(message.signal), message.to.movers(&self.machine.tasks.layout));
            let message = message.clone();
            self.parcels.push(Parcel { message, bit, receivers, queue: 0, place: Vec::new(), sent, received });
            self.parcels.len() as u32 - 1
        })
    }
}

fn bit_of(signal: usize) -> u64 {
    1 << (signal % 64)
}

fn append<T>(list: &mut Vec<T>, items: impl Iterator<Item = T>) -> Range<u32> {
    let start = list.len() as u32;
    list.extend(items);
    start..list.len() as u32
}
