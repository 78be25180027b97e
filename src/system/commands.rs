//! A net compiled to guarded commands on packed states: a guard is a mask and a comparison, and firing is an addition.

use std::collections::BTreeMap;

use smallvec::SmallVec;

use super::layout::Slot;
use super::net::{Effect, Net, Timing, Transition, TransitionId};
use super::packing::{Field, Home, Packing};
use super::stepper::Stepper;
use crate::engine::{Label, State};

/// A thread's first few commands at each place are tested without a branch, whether or not the place has so many.
const DENSE_COMMANDS: usize = 2;

/// Holds if `(state + offset) & mask == want` in every word. The offset carries a field that is above a limit into
/// its spare bit.
#[derive(Clone, Copy)]
struct Guard<const N: usize> {
    offset: State<N>,
    mask: State<N>,
    want: State<N>,
}

impl<const N: usize> Guard<N> {
    const ALWAYS: Self = Self { offset: [0; N], mask: [0; N], want: [0; N] };
    const NEVER: Self = Self { want: [1; N], ..Self::ALWAYS };

    #[inline(always)]
    fn holds(&self, state: &State<N>) -> bool {
        let differences = (0..N).map(|at| state[at].wrapping_add(self.offset[at]) & self.mask[at] ^ self.want[at]);
        differences.fold(0, |all, word| all | word) == 0
    }
}

/// What one transition does to a packed state.
#[derive(Clone, Copy)]
pub struct Command<const N: usize> {
    delta: State<N>,
    /// The fields of the threads that it starts, which must be free. All bits, if its outputs alone do not fit.
    vacant: State<N>,
    /// Where `Commands::wakes` lists the urgent commands that it may enable.
    wakes: (u32, u32),
    /// The transition.
    pub id: TransitionId,
    /// Its label, or nothing if only the [`Stepper`] can handle a state in which it is enabled.
    pub label: Option<Label>,
    /// Whether the environment gives the label.
    pub is_given: bool,
    /// Whether the net cannot fall silent while it is enabled.
    pub is_certain: bool,
    /// Not zero if another command with the label may be enabled at the same time. Then both have this one bit.
    pub twin_bit: u64,
}

/// A command together with one step of an observer that lies in the same state.
#[derive(Clone, Copy)]
pub struct Joined<const N: usize> {
    mask: State<N>,
    want: State<N>,
    delta: State<N>,
}

impl<const N: usize> Joined<N> {
    /// Never fires.
    pub const NEVER: Self = Self { mask: [0; N], want: [1; N], delta: [0; N] };
}

/// The commands to test for each value of a field.
struct Lane {
    field: Field,
    /// Where its part of `Commands::dense` or `Commands::sparse` starts.
    first: usize,
}

/// The commands of a net.
pub struct Commands<const N: usize> {
    guards: Vec<Guard<N>>,
    commands: Vec<Command<N>>,
    dense_lanes: Vec<Lane>,
    /// Each guard stands beside its command's number, which saves a dependent load.
    dense: Vec<(Guard<N>, u32)>,
    sparse_lanes: Vec<Lane>,
    sparse: Vec<Vec<u32>>,
    /// The commands that no thread leads.
    loose: Vec<u32>,
    wakes: Vec<u32>,
    /// The spare bits of the counters.
    overflow: State<N>,
    /// Added to a state, it carries each counter above its limit into the spare bit.
    headroom: State<N>,
}

impl<const N: usize> Commands<N> {
    /// Compiles the net. [`Self::fire`] leaves it to the stepper to put more than `limit` tokens in a place.
    pub fn new(stepper: &Stepper, packing: &Packing, limit: impl Fn(&super::Place) -> u32) -> Self {
        let net = &stepper.net;
        let never = Command {
            delta: [0; N],
            vacant: [0; N],
            wakes: (0, 0),
            id: 0,
            label: None,
            is_given: false,
            is_certain: false,
            twin_bit: 0,
        };
        let mut it = Self {
            guards: vec![Guard::NEVER],
            commands: vec![never],
            dense_lanes: Vec::new(),
            dense: Vec::new(),
            sparse_lanes: Vec::new(),
            sparse: Vec::new(),
            loose: Vec::new(),
            wakes: Vec::new(),
            overflow: [0; N],
            headroom: [0; N],
        };
        let twin_bits = twin_bits(net, packing);
        let mut by_place = vec![Vec::new(); net.places.len()];
        for (id, transition) in net.numbered() {
            let label = match transition.effect {
                Effect::Makes(label) | Effect::Given(label) => Some(label),
                // A hidden step that only ends a thread helps no label.
                Effect::Hidden if transition.outputs.is_empty() && transition.timing != Timing::Urgent => continue,
                Effect::Opens { .. } => continue,
                Effect::Hidden | Effect::Unbuilt(_) => None,
            };
            let Some(guard) = guard(transition, packing) else { continue };
            let change = change(transition, packing)
                .filter(|_| transition.outputs.iter().all(|&place| limit(&net.places[place as usize]) > 0));
            let (delta, vacant) = change.unwrap_or(([0; N], [!0; N]));
            let list = match leader(transition, packing) {
                Some(_) => &mut by_place[transition.inputs[0] as usize],
                None => &mut it.loose,
            };
            list.push(it.commands.len() as u32);
            it.guards.push(guard);
            it.commands.push(Command {
                delta,
                vacant,
                wakes: (0, 0),
                id,
                label: label.filter(|_| change.is_some()),
                is_given: matches!(transition.effect, Effect::Given(_)),
                is_certain: stepper.is_certain(id),
                twin_bit: label.and_then(|label| twin_bits.get(&label).copied()).unwrap_or(0),
            });
        }
        for (slot, field) in &packing.slots {
            match slot {
                Slot::Thread(places) => it.add_lanes(*field, places.iter().map(|&place| &by_place[place as usize][..])),
                Slot::Counter(place, bits) => {
                    field.add(&mut it.overflow, 1 << bits);
                    field.add(
                        &mut it.headroom,
                        (field.max / 2).saturating_sub(limit(&net.places[*place as usize]).into()),
                    );
                }
                Slot::Implied { .. } => {}
            }
        }
        it.add_wakes(net);
        it
    }

    fn add_wakes(&mut self, net: &Net) {
        let transition = |command: &Command<N>| &net.transitions[command.id as usize];
        let mut takers = vec![None; net.places.len()];
        for (number, command) in
            (0..).zip(&self.commands).skip(1).filter(|(_, it)| transition(it).timing == Timing::Urgent)
        {
            transition(command).inputs.iter().for_each(|&place| takers[place as usize] = Some(number));
        }
        for command in &mut self.commands[1..] {
            let first = self.wakes.len() as u32;
            self.wakes.extend(transition(command).outputs.iter().filter_map(|&place| takers[place as usize]));
            command.wakes = (first, self.wakes.len() as u32);
        }
    }

    fn add_lanes<'a>(&mut self, field: Field, by_place: impl Iterator<Item = &'a [u32]>) {
        let by_value: Vec<&[u32]> = std::iter::once(&[][..]).chain(by_place).collect();
        let most = by_value.iter().map(|commands| commands.len()).max().unwrap_or(0);
        for rank in 0..most.min(DENSE_COMMANDS) {
            self.dense_lanes.push(Lane { field, first: self.dense.len() });
            let numbers = by_value.iter().map(|commands| commands.get(rank).copied().unwrap_or(0));
            self.dense.extend(numbers.map(|number| (self.guards[number as usize], number)));
        }
        if most > DENSE_COMMANDS {
            self.sparse_lanes.push(Lane { field, first: self.sparse.len() });
            self.sparse
                .extend(by_value.iter().map(|commands| commands.get(DENSE_COMMANDS..).unwrap_or_default().to_vec()));
        }
    }

    /// A list that is long enough for [`Self::enabled`].
    pub fn buffer(&self) -> Vec<u32> {
        vec![0; self.commands.len() + 1]
    }

    /// Every command, in order of number.
    pub fn all(&self) -> &[Command<N>] {
        &self.commands
    }

    /// The numbers of the commands whose guards hold in `state`.
    #[inline(always)]
    pub fn enabled<'a>(&self, state: &State<N>, buffer: &'a mut [u32]) -> &'a [u32] {
        let mut found = 0;
        let mut test = |guard: &Guard<N>, command: u32| {
            buffer[found] = command;
            found += usize::from(guard.holds(state));
        };
        for lane in &self.dense_lanes {
            let (guard, command) = &self.dense[lane.first + lane.field.get(state) as usize];
            test(guard, *command);
        }
        for lane in &self.sparse_lanes {
            self.sparse[lane.first + lane.field.get(state) as usize]
                .iter()
                .for_each(|&it| test(&self.guards[it as usize], it));
        }
        self.loose.iter().for_each(|&command| test(&self.guards[command as usize], command));
        &buffer[..found]
    }

    /// The state after an enabled command and the urgent ones that follow, if it fits the packing and the limits.
    #[inline(always)]
    pub fn fire(&self, command: &Command<N>, state: &State<N>) -> Option<State<N>> {
        let next = self.apply(command, state)?;
        if command.wakes.0 == command.wakes.1 { Some(next) } else { self.settle(command, next) }
    }

    #[inline(never)]
    fn settle(&self, fired: &Command<N>, mut state: State<N>) -> Option<State<N>> {
        let woken = |command: &Command<N>| &self.wakes[command.wakes.0 as usize..command.wakes.1 as usize];
        let mut open = SmallVec::<[u32; 16]>::from_slice(woken(fired));
        while let Some(urgent) = open.pop() {
            if self.guards[urgent as usize].holds(&state) {
                state = self.apply(&self.commands[urgent as usize], &state)?;
                open.extend_from_slice(woken(&self.commands[urgent as usize]));
            }
        }
        Some(state)
    }

    #[inline(always)]
    fn apply(&self, command: &Command<N>, state: &State<N>) -> Option<State<N>> {
        self.add(state, &command.delta, |at| state[at] & command.vacant[at])
    }

    /// The sum, unless a counter overflows or `objection` is not zero for some word.
    #[inline(always)]
    fn add(&self, state: &State<N>, delta: &State<N>, objection: impl Fn(usize) -> u64) -> Option<State<N>> {
        let next: State<N> = std::array::from_fn(|at| state[at].wrapping_add(delta[at]));
        let overflow = |at: usize| (next[at] | next[at].wrapping_add(self.headroom[at])) & self.overflow[at];
        ((0..N).fold(0, |all, at| all | objection(at) | overflow(at)) == 0).then_some(next)
    }

    /// An enabled command and a step of `field` from one value to another, as one test and one addition.
    pub fn join(&self, command: &Command<N>, field: Field, from: u64, to: u64) -> Joined<N> {
        if command.wakes.0 != command.wakes.1 {
            return Joined::NEVER;
        }
        let mut joined = Joined { mask: command.vacant, want: [0; N], delta: command.delta };
        field.add(&mut joined.mask, field.max);
        field.add(&mut joined.want, from);
        field.add(&mut joined.delta, to.wrapping_sub(from));
        joined
    }

    /// The state after a joined command, if its test holds and the state fits.
    #[inline(always)]
    pub fn fire_joined(&self, joined: &Joined<N>, state: &State<N>) -> Option<State<N>> {
        self.add(state, &joined.delta, |at| state[at] & joined.mask[at] ^ joined.want[at])
    }

    /// Leaves to the stepper every state in which a command that `pick` picks is enabled.
    pub fn defer(&mut self, pick: impl Fn(&Command<N>) -> bool) {
        self.commands
            .iter_mut()
            .filter(|command| command.label.is_some() && pick(command))
            .for_each(|command| command.label = None);
    }
}

/// The thread slot and the value that the transition's first input is stored as.
fn leader(transition: &Transition, packing: &Packing) -> Option<(usize, u64)> {
    match packing.homes[*transition.inputs.first()? as usize]? {
        Home::Value { slot, value } => Some((slot, value)),
        Home::Count { .. } | Home::Implied { .. } => None,
    }
}

/// Nothing, if no packed state enables the transition.
fn guard<const N: usize>(transition: &Transition, packing: &Packing) -> Option<Guard<N>> {
    let mut guard = Guard::ALWAYS;
    let mut senders = BTreeMap::new();
    for &place in &transition.inputs {
        match packing.homes[place as usize]? {
            Home::Value { slot, value } => {
                let field = packing.field(slot);
                if field.get(&guard.mask) != 0 {
                    return None;
                }
                field.add(&mut guard.mask, field.max);
                field.add(&mut guard.want, value);
            }
            Home::Count { slot } => {
                let field = packing.field(slot);
                field.add(&mut guard.offset, field.max / 2);
                field.add(&mut guard.mask, field.max / 2 + 1);
                field.add(&mut guard.want, field.max / 2 + 1);
            }
            Home::Implied { sent } => {
                _ = senders.entry(sent.slot).and_modify(|it| *it = sent.at_most.min(*it)).or_insert(sent.at_most)
            }
        }
    }
    for (slot, at_most) in senders {
        let field = packing.field(slot);
        field.add(&mut guard.offset, field.max / 2 - at_most);
        field.add(&mut guard.mask, field.max / 2 + 1);
    }
    Some(guard)
}

/// What the transition adds to a state and which fields it needs free. Nothing, if its outputs alone do not fit.
fn change<const N: usize>(transition: &Transition, packing: &Packing) -> Option<(State<N>, State<N>)> {
    let packed = |places: &[u32]| {
        let (mut marking, mut state) = (super::Marking::from_slice(places), [0; N]);
        marking.sort_unstable();
        packing.write(&marking, &mut state).then_some(state)
    };
    let (taken, added) = (packed(&transition.inputs)?, packed(&transition.outputs)?);
    let mut vacant = [0; N];
    for &place in &transition.outputs {
        if let Some(Home::Value { slot, .. }) = packing.homes[place as usize]
            && packing.field(slot).get(&taken) == 0
        {
            packing.field(slot).add(&mut vacant, packing.field(slot).max);
        }
    }
    Some((std::array::from_fn(|at| added[at].wrapping_sub(taken[at])), vacant))
}

/// A bit for each label whose transitions are not all at different places of one thread.
fn twin_bits(net: &Net, packing: &Packing) -> ahash::AHashMap<Label, u64> {
    let labelled = net.transitions.iter().filter_map(|transition| match transition.effect {
        Effect::Makes(label) | Effect::Given(label) => Some((label, leader(transition, packing))),
        _ => None,
    });
    let mut leaders: Vec<_> = labelled.collect();
    leaders.sort_unstable();
    let exclude_each_other = |pair: &[(Label, Option<(usize, u64)>)]| {
        pair[0].1.zip(pair[1].1).is_some_and(|(first, second)| first.0 == second.0 && first.1 != second.1)
    };
    let twins = leaders.chunk_by(|a, b| a.0 == b.0).filter(|same| !same.windows(2).all(exclude_each_other));
    twins.zip(0..).map(|(same, at)| (same[0].0, 1 << (at % u64::BITS))).collect()
}
