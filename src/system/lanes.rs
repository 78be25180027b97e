//! Finds the enabled commands of a packed state, and fires the usual ones on the spot.
//!
//! A thread's value picks one entry from each of its lanes, so only the commands that wait at its place are tested.

use super::commands::{Command, Commands, Guard};
use super::layout::Slot;
use super::packing::{Field, Packing};
use crate::engine::{Label, State, Successors};

/// A thread's first few commands at each place are tested without a branch, whether or not the place has so many.
const DENSE_COMMANDS: usize = 2;

/// The step that an observer, which lies in the same state, usually takes with a command.
pub struct Usual {
    /// The label of the edge.
    pub label: Label,
    /// The observer's field.
    pub field: Field,
    /// Its value before.
    pub from: u64,
    /// Its value after.
    pub to: u64,
}

/// A command and its usual step, as one test and one addition.
#[derive(Clone, Copy)]
struct Entry<const N: usize> {
    /// Its `want` has bits outside its mask, for the usual step.
    guard: Guard<N>,
    /// The bits that must be as wanted for the usual step, those of the guard among them.
    usual_mask: State<N>,
    delta: State<N>,
    label: Label,
    command: u32,
    is_unusual: bool,
}

/// The commands of a net, by the threads that lead them.
pub struct Lanes<const N: usize> {
    /// An entry for each value of a field.
    dense: Vec<(Field, Box<[Entry<N>]>)>,
    /// The further commands for each value of a field.
    sparse: Vec<(Field, Vec<Vec<u32>>)>,
    commands: usize,
}

impl<const N: usize> Lanes<N> {
    /// `usual` gives a step for each command that may be fired with no further look at it.
    pub fn new(commands: &Commands<N>, packing: &Packing, usual: impl Fn(&Command<N>) -> Option<Usual>) -> Self {
        let values = |slot: &Slot| if let Slot::Thread(places) = slot { places.len() + 1 } else { 0 };
        let mut led = Vec::from_iter(packing.slots.iter().map(|(slot, _)| vec![Vec::new(); values(slot)]));
        let entry = |number: u32| {
            let command = &commands.all()[number as usize];
            Entry::new(number, commands.guards[number as usize], command, usual(command))
        };
        let mut lanes = Self { dense: Vec::new(), sparse: Vec::new(), commands: commands.all().len() };
        for (number, command) in (0..).zip(commands.all()) {
            match command.leader {
                Some((slot, value)) => led[slot][value as usize].push(number),
                None => lanes.dense.push((Field::default(), Box::new([entry(number)]))),
            }
        }
        for (mut by_value, &(_, field)) in led.into_iter().zip(&packing.slots) {
            let most = by_value.iter().map(Vec::len).max().unwrap_or(0);
            for rank in 0..most.min(DENSE_COMMANDS) {
                let at = |(value, numbers): (u64, &Vec<u32>)| {
                    numbers.get(rank).map_or_else(|| Entry::none(field, value), |&number| entry(number))
                };
                lanes.dense.push((field, (0..).zip(&by_value).map(at).collect()));
            }
            if most > DENSE_COMMANDS {
                by_value.iter_mut().for_each(|numbers| drop(numbers.drain(..numbers.len().min(DENSE_COMMANDS))));
                lanes.sparse.push((field, by_value));
            }
        }
        lanes
    }

    /// A list that is long enough for [`Self::fire_usual`].
    pub fn buffer(&self) -> Vec<u32> {
        vec![0; self.commands + 1]
    }

    /// Gives `out` an edge for each enabled command that takes its usual step, and returns the numbers of the other
    /// enabled ones. Or nothing, if an edge leads past a counter's limit.
    #[inline(always)]
    pub fn fire_usual<'a>(
        &self,
        commands: &Commands<N>,
        state: &State<N>,
        buffer: &'a mut [u32],
        out: &mut Successors<N>,
    ) -> Option<&'a [u32]> {
        let (words, mut has_others) = (*state, false);
        out.edges_where(
            &self.dense,
            #[inline(always)]
            |(field, entries)| {
                let entry = &entries[field.get(state) as usize];
                let (is_enabled, is_usual) = entry.test(&words);
                has_others |= is_enabled != is_usual;
                (is_usual, entry.label, std::array::from_fn(|at| words[at].wrapping_add(entry.delta[at])))
            },
        );
        let mut others = 0;
        if has_others {
            for (field, entries) in &self.dense {
                let entry = &entries[field.get(state) as usize];
                buffer[others] = entry.command;
                others += usize::from(entry.test(state) == (true, false));
            }
        }
        for (field, by_value) in &self.sparse {
            for &command in &by_value[field.get(state) as usize] {
                buffer[others] = command;
                others += usize::from(commands.guards[command as usize].holds(state));
            }
        }
        (!commands.has_counters() || out.targets().all(|next| commands.fits(next))).then_some(&buffer[..others])
    }
}

impl<const N: usize> Entry<N> {
    /// Whether the command is enabled, and whether it then takes its usual step.
    #[inline(always)]
    fn test(&self, state: &State<N>) -> (bool, bool) {
        let (mut objections, mut surprises) = (0, u64::from(self.is_unusual));
        for (at, word) in state.iter().enumerate() {
            let differences = word.wrapping_add(self.guard.offset[at]) ^ self.guard.want[at];
            objections |= differences & self.guard.mask[at];
            surprises |= differences & self.usual_mask[at];
        }
        (objections == 0, surprises == 0)
    }

    /// An entry that is not enabled where `field` has this value.
    fn none(field: Field, value: u64) -> Self {
        let mut guard = Guard::ALWAYS;
        field.add(&mut guard.mask, field.max);
        field.add(&mut guard.want, value ^ 1);
        Self::unusual(0, guard)
    }

    fn unusual(command: u32, guard: Guard<N>) -> Self {
        Self { guard, usual_mask: [0; N], delta: [0; N], label: 0, command, is_unusual: true }
    }

    fn new(number: u32, guard: Guard<N>, command: &Command<N>, usual: Option<Usual>) -> Self {
        let mut entry = Self::unusual(number, guard);
        // One sum cannot show both that a field is free and that it is in a range.
        let is_plain = !command.wakes_any() && (0..N).all(|at| command.vacant[at] & guard.mask[at] == 0);
        if let Some(Usual { label, field, from, to }) = usual.filter(|_| is_plain) {
            let usual_mask = std::array::from_fn(|at| guard.mask[at] | command.vacant[at]);
            entry = Self { usual_mask, delta: command.delta, label, is_unusual: false, ..entry };
            field.add(&mut entry.usual_mask, field.max);
            field.add(&mut entry.guard.want, from);
            field.add(&mut entry.delta, to.wrapping_sub(from));
        }
        entry
    }
}
