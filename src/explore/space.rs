//! The markings of a net, as a space for the engine.

use std::sync::Mutex;

use super::firing::Firing;
use super::layout::{Content, Layout};
use super::sieve::{BLOCK, Block, Reading, Sieve};
use super::{Misfit, effect, initial};
use crate::engine::{Space, State, Successors, take, to_bytes};
use crate::model::{NetTransition, PetriNet};

/// What a transition does to the stored words.
struct Change<const N: usize> {
    takes: State<N>,
    gives: State<N>,
    /// The groups that it puts a token into, which must have none left.
    fills: State<N>,
    /// The bits above the counts that cannot hold even what it adds.
    overflows: State<N>,
    others_below: u64,
}

pub(super) struct Markings<'a, const N: usize> {
    initial: State<N>,
    sieve: Sieve,
    firing: Firing<'a>,
    changes: Vec<Change<N>>,
    /// The bit above each count. A carry into one is an overflow.
    edges_of_counts: State<N>,
    /// What has gone into notes or come from them.
    noted: Mutex<Tally<N>>,
}

/// What has been seen of some markings. It does not depend on their order.
#[derive(Clone, Copy)]
pub(super) struct Tally<const N: usize> {
    pub edges: u64,
    pub max_place: u64,
    /// The most tokens in a marking, and the greatest state that has them.
    pub fullest: (u128, State<N>),
    /// The greatest state that enables nothing.
    pub deadlock: Option<State<N>>,
    bits: State<N>,
    carries: State<N>,
    clashes: State<N>,
}

pub(super) struct Context<const N: usize> {
    pub tally: Tally<N>,
    reading: Reading,
}

impl<'a, const N: usize> Markings<'a, N> {
    pub fn new(net: &'a PetriNet, layout: &Layout) -> Self {
        let firing = Firing::new(net);
        let change = |(transition, &others_below): (&&NetTransition, &u64)| {
            let mut it = Change { takes: [0; N], gives: [0; N], fills: [0; N], overflows: [0; N], others_below };
            for (place, change) in effect(transition) {
                let Some((slot, value)) = layout.homes[place] else { continue };
                let (field, amount) = (layout.stored[slot].field, value.wrapping_mul(change.unsigned_abs() as u64));
                if change > i128::from(field.max) {
                    // It cannot fit, so firing this must show as an overflow of the field, and of nothing else.
                    field.add(&mut it.overflows, field.max + 1);
                    continue;
                }
                field.add(if change < 0 { &mut it.takes } else { &mut it.gives }, amount);
                if change > 0 && matches!(layout.stored[slot].content, Content::OneOf(_)) {
                    field.add(&mut it.fills, field.max);
                }
            }
            it
        };
        let mut edges_of_counts = [0; N];
        for slot in layout.stored.iter().filter(|slot| matches!(slot.content, Content::Count(_))) {
            slot.field.add(&mut edges_of_counts, slot.field.max + 1);
        }
        Self {
            initial: layout
                .pack(initial(net).into_iter().enumerate())
                .expect("a guess has room for the initial marking"),
            sieve: Sieve::new(net, layout, &firing.order, N),
            changes: firing.order.iter().zip(&firing.others_below).map(change).collect(),
            firing,
            edges_of_counts,
            noted: Mutex::default(),
        }
    }

    /// What has been seen since the last call, here or elsewhere.
    pub fn take_tally<'c>(&self, contexts: impl Iterator<Item = &'c mut Context<N>>) -> Tally<N> {
        let mut tally = Tally::take(contexts);
        tally.absorb(std::mem::take(&mut self.noted()));
        tally
    }

    fn noted(&self) -> std::sync::MutexGuard<'_, Tally<N>> {
        self.noted.lock().expect("nothing panics with it")
    }
}

impl<const N: usize> Space<N> for Markings<'_, N> {
    type Context = Context<N>;

    fn context(&self) -> Context<N> {
        Context { tally: Tally::default(), reading: self.sieve.reading(N) }
    }

    fn initial(&self) -> State<N> {
        self.initial
    }

    fn labels(&self) -> usize {
        self.changes.len()
    }

    #[inline(always)]
    fn prepare(&self, Context { tally, reading }: &mut Context<N>, states: &[State<N>]) {
        self.sieve.read(states, reading);
        tally.max_place = reading.max_place;
    }

    /// A successor that does not fit is given all the same. The tally shows it, and the search is then thrown away.
    #[inline(always)]
    fn successors(&self, Context { tally, reading }: &mut Context<N>, state: &State<N>, out: &mut Successors<N>) {
        let tokens = reading.tokens(out.position());
        let (mut edges, mut carries, mut clashes) = (0, [0; N], [0; N]);
        for (block, (awake, enabled)) in self.firing.awake(out.arrival()).iter().zip(&reading.enabled).enumerate() {
            let enabled = &enabled[out.position()];
            edges += enabled.iter().map(|word| word.count_ones()).sum::<u32>();
            let mut to_fire: Block = std::array::from_fn(|word| enabled[word] & awake[word]);
            // One loop over all words has one exit to mispredict, where a loop for each would have four.
            let mut words = (0..to_fire.len()).fold(0u32, |words, word| words | u32::from(to_fire[word] != 0) << word);
            while words != 0 {
                let word = words.trailing_zeros() as usize % to_fire.len();
                let label = block * BLOCK + word * 64 + (to_fire[word] | 1).ilog2() as usize;
                let change = &self.changes[label];
                to_fire[word] &= change.others_below;
                words &= words - u32::from(to_fire[word] == 0);
                let mut next = [0; N];
                for at in 0..N {
                    let left = state[at].wrapping_sub(change.takes[at]);
                    next[at] = left.wrapping_add(change.gives[at]);
                    carries[at] |= left ^ change.gives[at] ^ next[at] | change.overflows[at];
                    clashes[at] |= left & change.fills[at];
                }
                out.edge(label as u32, next);
            }
        }
        tally.edges += u64::from(edges);
        if edges == 0 {
            tally.deadlock = tally.deadlock.max(Some(*state));
        }
        if (tokens, state) > (tally.fullest.0, &tally.fullest.1) {
            tally.fullest = (tokens, *state);
        }
        for at in 0..N {
            tally.bits[at] |= state[at];
            tally.carries[at] |= carries[at] & self.edges_of_counts[at];
            tally.clashes[at] |= clashes[at];
        }
    }

    fn take_notes(&self, contexts: &mut dyn Iterator<Item = &mut Context<N>>) -> Vec<u8> {
        let tally = Tally::take(contexts);
        self.noted().absorb(tally);
        let Tally { edges, max_place, fullest, deadlock, bits, carries, clashes } = tally;
        let states = [fullest.1, deadlock.unwrap_or([0; N]), bits, carries, clashes];
        to_bytes(&(edges, max_place, fullest.0, deadlock.is_some(), states.as_flattened()))
    }

    fn read_notes(&self, mut notes: &[u8]) {
        let (edges, max_place, tokens, is_dead, words): (_, _, _, bool, Vec<u64>) = take(&mut notes);
        let [fullest, deadlock, bits, carries, clashes] = std::array::from_fn(|at| words.as_chunks().0[at]);
        let (fullest, deadlock) = ((tokens, fullest), is_dead.then_some(deadlock));
        self.noted().absorb(Tally { edges, max_place, fullest, deadlock, bits, carries, clashes });
    }
}

impl<const N: usize> Default for Tally<N> {
    fn default() -> Self {
        Self {
            edges: 0,
            max_place: 0,
            fullest: (0, [0; N]),
            deadlock: None,
            bits: [0; N],
            carries: [0; N],
            clashes: [0; N],
        }
    }
}

impl<const N: usize> Tally<N> {
    fn take<'c>(contexts: impl Iterator<Item = &'c mut Context<N>>) -> Self {
        let mut all = Self::default();
        contexts.for_each(|context| all.absorb(std::mem::take(&mut context.tally)));
        all
    }

    pub fn absorb(&mut self, other: Self) {
        self.edges += other.edges;
        self.max_place = self.max_place.max(other.max_place);
        self.fullest = self.fullest.max(other.fullest);
        self.deadlock = self.deadlock.max(other.deadlock);
        for at in 0..N {
            self.bits[at] |= other.bits[at];
            self.carries[at] |= other.carries[at];
            self.clashes[at] |= other.clashes[at];
        }
    }

    pub fn misfit(&self, states: u64) -> Option<Misfit> {
        (self.carries != [0; N] || self.clashes != [0; N]).then(|| Misfit {
            states,
            bits: self.bits.into(),
            carries: self.carries.into(),
            clashes: self.clashes.into(),
        })
    }
}
