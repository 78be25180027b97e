//! A net compiled to guarded commands on packed states: a guard is a mask and a comparison, and firing is an addition.

use std::collections::BTreeMap;

use smallvec::SmallVec;

use super::layout::Slot;
use super::net::{Effect, Net, Timing, Transition, TransitionId};
use super::packing::{Home, Packing};
use super::stepper::Stepper;
use crate::engine::{Label, State};

/// Holds if `(state + offset) & mask == want` in every word. The offset carries a field that is above a limit into
/// its spare bit.
#[derive(Clone, Copy)]
pub(super) struct Guard<const N: usize> {
    pub offset: State<N>,
    pub mask: State<N>,
    pub want: State<N>,
}

impl<const N: usize> Guard<N> {
    pub const ALWAYS: Self = Self { offset: [0; N], mask: [0; N], want: [0; N] };

    #[inline(always)]
    pub fn holds(&self, state: &State<N>) -> bool {
        let differences = (0..N).map(|at| state[at].wrapping_add(self.offset[at]) & self.mask[at] ^ self.want[at]);
        differences.fold(0, |all, word| all | word) == 0
    }
}

/// What one transition does to a packed state.
#[derive(Clone, Copy)]
pub struct Command<const N: usize> {
    pub(super) delta: State<N>,
    /// The fields of the threads that it starts, which must be free. All bits, if its outputs alone do not fit.
    pub(super) vacant: State<N>,
    /// Where `Commands::wakes` lists the urgent commands that it may enable.
    wakes: (u32, u32),
    /// The thread slot that leads it, and the value there.
    pub(super) leader: Option<(usize, u64)>,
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

impl<const N: usize> Command<N> {
    pub(super) fn wakes_any(&self) -> bool {
        self.wakes.0 != self.wakes.1
    }
}

/// The commands of a net.
pub struct Commands<const N: usize> {
    pub(super) guards: Vec<Guard<N>>,
    commands: Vec<Command<N>>,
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
        let mut it =
            Self { guards: Vec::new(), commands: Vec::new(), wakes: Vec::new(), overflow: [0; N], headroom: [0; N] };
        let twin_bits = twin_bits(net, packing);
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
                .filter(|_| transition.code.is_none())
                .filter(|_| transition.outputs.iter().all(|&place| limit(&net.places[place as usize]) > 0));
            let (delta, vacant) = change.unwrap_or(([0; N], [!0; N]));
            it.guards.push(guard);
            it.commands.push(Command {
                delta,
                vacant,
                wakes: (0, 0),
                leader: leader(transition, packing),
                id,
                label: label.filter(|_| change.is_some()),
                is_given: matches!(transition.effect, Effect::Given(_)),
                is_certain: stepper.is_certain(id),
                twin_bit: label.and_then(|label| twin_bits.get(&label).copied()).unwrap_or(0),
            });
        }
        for (slot, field) in &packing.slots {
            if let Slot::Counter(place, bits) = slot {
                field.add(&mut it.overflow, 1 << bits);
                field.add(&mut it.headroom, (field.max / 2).saturating_sub(limit(&net.places[*place as usize]).into()));
            }
        }
        it.add_wakes(net);
        it
    }

    fn add_wakes(&mut self, net: &Net) {
        let transition = |command: &Command<N>| &net.transitions[command.id as usize];
        let mut takers = vec![None; net.places.len()];
        for (number, command) in (0..).zip(&self.commands).filter(|(_, it)| transition(it).timing == Timing::Urgent) {
            transition(command).inputs.iter().for_each(|&place| takers[place as usize] = Some(number));
        }
        for command in &mut self.commands {
            let first = self.wakes.len() as u32;
            self.wakes.extend(transition(command).outputs.iter().filter_map(|&place| takers[place as usize]));
            command.wakes = (first, self.wakes.len() as u32);
        }
    }

    /// Every command, in order of number.
    pub fn all(&self) -> &[Command<N>] {
        &self.commands
    }

    /// The state after an enabled command and the urgent ones that follow, if it fits the packing and the limits.
    #[inline(always)]
    pub fn fire(&self, command: &Command<N>, state: &State<N>) -> Option<State<N>> {
        let next = self.apply(command, state)?;
        if command.wakes_any() { self.settle(command, next) } else { Some(next) }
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
        let next: State<N> = std::array::from_fn(|at| state[at].wrapping_add(command.delta[at]));
        ((0..N).fold(0, |all, at| all | state[at] & command.vacant[at]) == 0 && self.fits(&next)).then_some(next)
    }

    /// Whether no counter of a state that a command has made is above its limit.
    #[inline(always)]
    pub(super) fn fits(&self, state: &State<N>) -> bool {
        let overflow = |at: usize| (state[at] | state[at].wrapping_add(self.headroom[at])) & self.overflow[at];
        (0..N).fold(0, |all, at| all | overflow(at)) == 0
    }

    pub(super) fn has_counters(&self) -> bool {
        self.overflow != [0; N]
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
