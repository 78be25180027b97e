//! Breadth-first search in rounds: workers steal chunks of a layer, route the edges by hash, and each shard merges
//! its own. No two threads ever write to one shard, so the states need no lock.
//!
//! A round goes in waves. Between two waves no edge is in flight, so that is where tables go to the shelves, and where
//! a checkpoint is cut.

mod pace;
mod post;
mod record;
mod room;
mod wave;

use std::sync::Mutex;

use fixedbitset::FixedBitSet;
use serde::{Deserialize, Serialize};

use super::checkpoint::Chronicle;
use super::layer::Layer;
use super::peers::{Peers, Pulse};
use super::shard::{Shard, owner};
use super::shelf::{Filter, Ledger, Settling, Shelves};
use super::space::{Class, Edge, NO_LABEL, Space, State};
use super::team::{Pool, Team};
use super::trend::Trend;
use super::weights::{Admit, Weigh};
use super::worker::Worker;
use super::{Halt, Phase, Position, Supervisor};
use pace::Pace;
use record::{Part, WarmUp};
use room::Room;

const FEWEST_SHARDS: usize = 4;
const MOST_SHARDS: usize = 256;

/// What a finished round met, on all hosts.
#[derive(Default)]
pub(super) struct Round {
    pub states: u64,
    pub edges: u64,
    /// A class may come many times.
    pub endings: Vec<(Class, Vec<u64>)>,
}

/// The size of a layer, on all hosts.
#[derive(Clone, Copy, Default, Serialize, Deserialize)]
pub(super) struct Front {
    pub states: u64,
    /// Those of its greatest weight, where all states are admitted or the last arrival admits them.
    pub bits: usize,
}

/// Says which edges end a run instead of leading on.
pub(super) type Traps<'a, const N: usize> = Option<&'a (dyn Fn(&State<N>) -> bool + Sync)>;

/// What a pass over a space is, and who does it.
#[derive(Clone, Copy)]
pub(super) struct Pass<'a> {
    pub supervisor: &'a Supervisor,
    pub team: &'a dyn Team,
    pub admit: Admit,
    pub phase: Phase,
}

impl<'a> Pass<'a> {
    /// On the current rayon pool.
    pub fn new(supervisor: &'a Supervisor, admit: Admit, phase: Phase) -> Self {
        Self { supervisor, team: &Pool, admit, phase }
    }
}

pub(super) struct Rounds<'a, S: Space<N>, H, const N: usize> {
    space: &'a S,
    pass: Pass<'a>,
    pub traps: Traps<'a, N>,
    /// The hot loops are compiled twice: for any processor, and for one with wide vectors and bit instructions.
    cpu: pulp::Arch,
    /// One for each member of the team, made when it first has a job.
    workers: Vec<Mutex<Option<Worker<S::Context, N>>>>,
    /// If they hold one round's states only, the first `used` of them are enough.
    shards: Vec<H>,
    used: usize,
    trend: Trend,
    pace: Pace,
    room: Room,
    layer: Layer<N>,
    /// The states of `layer` that have been expanded.
    expanded: usize,
    /// Once there are any, they have all states of earlier rounds.
    shelves: Option<Shelves>,
    /// What this host has met in the round so far.
    part: Part,
    /// The labels that were met before the checkpoint.
    earlier_labels: Vec<usize>,
    front: Front,
    position: Position,
    warm_up: Option<WarmUp>,
    chronicle: Option<Chronicle<'a>>,
    /// Why this host asks the others to halt.
    distress: Option<Halt>,
}

impl<'a, S: Space<N>, H: Shard<N>, const N: usize> Rounds<'a, S, H, N> {
    /// Starts at the initial state. Its weight is the one word `weight`, and if states are kept, it is stored as
    /// `weigh` says. `shard` is an empty one.
    pub fn new(space: &'a S, pass: Pass<'a>, shard: H, weigh: &dyn Weigh, weight: u64) -> Self {
        let layer = Layer::of(space.initial(), weight);
        let mut rounds = Self::empty(space, pass, shard);
        if pass.admit != Admit::Always {
            let home = &mut rounds.shards[owner(&layer.states[0], rounds.used)];
            home.reserve(1, 0);
            home.merge(&[Edge { to: layer.states[0], from: 0, label: NO_LABEL }], weigh, layer.weights_from(0));
            rounds.shards.iter_mut().for_each(H::end_round);
        }
        let warm_up = pass.supervisor.is_followed().then(WarmUp::default);
        Self { front: Front { states: 1, bits: layer.bits() }, layer, warm_up, ..rounds }
    }

    /// Starts with what is on `shelves`.
    pub fn from_shelves(space: &'a S, pass: Pass<'a>, shard: H, shelves: Shelves) -> Self {
        let states = shelves.waiting.iter().map(|sheet| sheet.records as u64).sum();
        Self { shelves: Some(shelves), front: Front { states, bits: 0 }, ..Self::empty(space, pass, shard) }
    }

    fn empty(space: &'a S, pass: Pass<'a>, shard: H) -> Self {
        let used = (pass.team.size() * 2).next_power_of_two().clamp(FEWEST_SHARDS, MOST_SHARDS);
        Self {
            space,
            pass,
            traps: None,
            cpu: pulp::Arch::new(),
            workers: (0..pass.team.size()).map(|_| Mutex::default()).collect(),
            shards: (0..used).map(|_| shard.emptied()).collect(),
            used,
            trend: Trend::default(),
            pace: Pace::new(pass.team.size()),
            room: Room::new(&pass.supervisor.budget),
            layer: Layer::default(),
            expanded: 0,
            shelves: None,
            part: Part::default(),
            earlier_labels: Vec::new(),
            front: Front::default(),
            position: Position { phase: pass.phase, ..Position::default() },
            warm_up: None,
            chronicle: None,
            distress: None,
        }
    }

    /// The layer that is expanded next.
    pub fn front(&self) -> Front {
        self.front
    }

    /// Replaces the layer by the next. It gives nothing if the space was spent on the way, which only a first search heeds.
    pub fn advance(&mut self, weigh: &dyn Weigh) -> Option<Round> {
        self.warm_up();
        self.trend.add_layer(self.own_share());
        self.position.queue = self.front.states;
        self.pass.supervisor.progress.move_to(self.position);
        let (round, front) = self.share_round(weigh)?;
        (self.front, self.position.depth) = (front, self.position.depth + 1);
        self.position.behind += round.states;
        Some(round)
    }

    /// Ends the search, and gives the labels of its edges.
    pub fn labels(&mut self) -> FixedBitSet {
        let mut labels = FixedBitSet::with_capacity(self.space.labels());
        labels.extend(self.agree(Self::own_labels).into_iter().flatten());
        labels
    }

    /// Ends the search, and gives this host's states, with one segment to a partition.
    pub fn into_ledger(mut self, weigh: &dyn Weigh) -> Ledger {
        if self.shelves.is_none() {
            let is_small = self.chronicle.is_none() && self.position.behind < room::STATES_OF_ONE_PARTITION;
            self.shelve_tables(if is_small { 1 } else { self.partitions() });
        }
        self.release_tables();
        let settling = self.settling(weigh);
        let is_divided = |shelves: &Shelves| shelves.settled.partitions.iter().any(|segments| segments.len() > 1);
        self.work_off(is_divided, |shelves, _| settling.unite_some(shelves));
        let settled = self.shelves.take().unwrap_or_default().settled;
        self.finish_with(Shelves { settled: settled.clone(), ..Shelves::new(settled.partitions.len()) });
        settled
    }

    /// Ends the search. The checkpoints need only its log from now on.
    pub fn finish(self) {
        self.finish_with(Shelves::new(1));
    }

    /// The shard that a state of this host belongs to, and the ledger, which has the state if there is one.
    pub fn home(&self, state: &State<N>) -> (&H, Option<&Ledger>) {
        (&self.shards[owner(state, self.used)], self.shelves.as_ref().map(|shelves| &shelves.settled))
    }

    /// Between two rounds, each state that this host has met is in the one or the other.
    pub fn stores(&self) -> (&[H], Option<&Ledger>) {
        self.shelves.as_ref().map_or((&self.shards, None), |shelves| (&[], Some(&shelves.settled)))
    }

    pub fn contexts(&mut self) -> impl Iterator<Item = &mut S::Context> {
        workers(&mut self.workers).map(|worker| &mut worker.context)
    }

    /// The hosts among which the states are divided. Each does a small search by itself.
    pub fn peers(&self) -> Peers<'a> {
        if self.chronicle.is_some() { self.pass.supervisor.peers() } else { Peers(None) }
    }

    /// Does this host's part of a round.
    fn search_round(&mut self, weigh: &dyn Weigh) -> Part {
        self.begin_round(weigh);
        loop {
            self.make_room(weigh);
            let pulse = self.wave(weigh);
            if pulse.is_spent {
                return Part { is_spent: true, ..self.take_part() };
            }
            self.obey(&pulse);
            if !pulse.has_more {
                break;
            }
        }
        Part { next: self.end_round(weigh), ..self.take_part() }
    }

    /// Makes the next layer.
    fn end_round(&mut self, weigh: &dyn Weigh) -> Front {
        let admit = self.pass.admit;
        let is_on_shelves =
            |shelves: &Shelves| admit != Admit::Always || !shelves.arrived.is_empty() || !shelves.admitted.is_empty();
        if self.shelves.as_ref().is_some_and(is_on_shelves) {
            self.shelve_tables(self.partitions());
        }
        let settling = self.settling(weigh);
        self.work_off(|shelves| !shelves.arrived.is_empty(), |shelves, filters| settling.step(shelves, filters));
        self.expanded = 0;
        if let Some(shelves) = self.shelves.as_mut().filter(|shelves| is_on_shelves(shelves)) {
            self.layer.load(&[], self.pass.team);
            let (states, bits) = shelves.turn_over();
            return Front { states, bits };
        }
        self.layer.gather(&self.shards[..self.used], weigh.width(), self.pass.team);
        self.shards[..self.used].iter_mut().for_each(H::end_round);
        Front {
            states: self.layer.states.len() as u64,
            bits: if admit == Admit::Always { self.layer.bits() } else { 0 },
        }
    }

    /// Takes steps on the shelves as long as any host has some left, with a chance to cut before each.
    fn work_off(&mut self, has_more: impl Fn(&Shelves) -> bool, step: impl Fn(&mut Shelves, &mut Vec<Filter>)) {
        loop {
            let has_more = self.shelves.as_ref().is_some_and(&has_more);
            if !has_more && self.peers().0.is_none() {
                return;
            }
            let pulse = self.peers().agree_on(self.pulse(has_more));
            if !pulse.has_more {
                return;
            }
            self.obey(&pulse);
            self.shelves.iter_mut().for_each(|shelves| step(shelves, &mut self.room.filters));
        }
    }

    fn settling<'w>(&self, weigh: &'w dyn Weigh) -> Settling<'w>
    where
        'a: 'w,
    {
        let Pass { supervisor, team, admit, .. } = self.pass;
        Settling { supervisor, team, admit, weigh, words: N, depth: self.position.depth as usize + 1 }
    }

    /// A later pass goes over states that the first search has paid for, and must go over all.
    fn is_spent(&self) -> bool {
        self.pass.phase == Phase::Searching && self.space.is_spent()
    }

    fn pulse(&self, has_more: bool) -> Pulse {
        let pulse = self.pass.supervisor.pulse(has_more);
        Pulse { halt: pulse.halt.or_else(|| self.distress.clone()), ..pulse }
    }

    /// About how many states of the layer are this host's.
    fn own_share(&self) -> usize {
        self.front.states as usize / self.peers().count()
    }

    fn own_labels(&mut self) -> Vec<usize> {
        let mut labels = FixedBitSet::from_iter(self.earlier_labels.iter().copied());
        for worker in workers(&mut self.workers) {
            labels.extend((0..).zip(&worker.has_met).filter_map(|(label, &has_met)| has_met.then_some(label)));
        }
        labels.ones().collect()
    }
}

fn workers<T>(each: &mut [Mutex<Option<T>>]) -> impl Iterator<Item = &mut T> {
    each.iter_mut().filter_map(|worker| worker.get_mut().expect("no worker has panicked").as_mut())
}
