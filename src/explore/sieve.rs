//! Finds all the transitions that a packed marking enables, without testing any one of them.
//!
//! The marking is cut into windows of a few bits. For each window and value a table has the set of transitions that
//! those places allow, and the enabled ones are what all windows allow.

use super::layout::{Content, Layout};
use crate::model::{NetTransition, PetriNet};
use crate::system::Field;

/// Slots share a window up to this width. Wider tables would crowd the cache.
const WINDOW_BITS: u32 = 8;
/// A count wider than this is not its own table index, but is first compared with the weights of its arcs.
const WIDEST_INDEX: u32 = 11;

/// A set of transitions that stand together in the order of firing.
pub(super) type Block = [u64; 4];
pub(super) const BLOCK: usize = 256;

/// Some adjacent slots, with the fields that they have in the window's value.
struct Window {
    field: Field,
    slots: Vec<(Content, Field)>,
    /// For a wide count, the distinct weights of its arcs, in order. Its index is the number of those that it reaches.
    weights: Option<Vec<u64>>,
}

struct Reader {
    field: Field,
    weights: Option<Box<[u64]>>,
    /// Where its values begin in `Sieve::tokens`.
    first: usize,
}

/// What one stored window adds to one derived word.
enum Share {
    Table { field: Field, word: usize, first: usize },
    Multiple { field: Field, word: usize, factor: u64 },
}

pub(super) struct Sieve {
    readers: Vec<Reader>,
    /// The sum and the greatest of the tokens in a window.
    tokens: Vec<(u32, u32)>,
    /// For each block: its transitions, and each window that matters to them with where its table begins.
    blocks: Vec<(Block, Vec<(usize, usize)>)>,
    allowed: Vec<Block>,
    /// The derived words when every stored place is empty.
    constants: Vec<u64>,
    shares: Vec<Share>,
    share_tables: Vec<u64>,
}

/// One worker's memory for a [`Sieve`].
pub(super) struct Scratch {
    words: Vec<u64>,
    indexes: Vec<u32>,
}

impl Sieve {
    /// The derived words follow the `stored_words` of a state.
    pub fn new(net: &PetriNet, layout: &Layout, order: &[&NetTransition], stored_words: usize) -> Self {
        let stored = layout.stored.iter().map(|slot| (slot.content.clone(), slot.field));
        let derived = layout
            .derived
            .iter()
            .map(|(it, field)| (Content::Count(it.place), Field { word: field.word + stored_words as u32, ..*field }));
        let windows = windows(net, stored.chain(derived));
        let mut sieve = Self {
            readers: Vec::new(),
            tokens: Vec::new(),
            blocks: Vec::new(),
            allowed: Vec::new(),
            constants: vec![0; layout.derived_words],
            shares: Vec::new(),
            share_tables: Vec::new(),
        };
        let mut homes = vec![(0, 0); net.places.len()];
        for (at, window) in windows.iter().enumerate() {
            for (slot, (content, _)) in window.slots.iter().enumerate() {
                content.places().iter().for_each(|&place| homes[place] = (at, slot));
            }
            sieve.readers.push(Reader {
                field: window.field,
                weights: window.weights.as_deref().map(Box::from),
                first: sieve.tokens.len(),
            });
            let tokens = |value| {
                window.marked(value).fold((0, 0), |(sum, most), (_, it)| (sum + it as u32, most.max(it as u32)))
            };
            sieve.tokens.extend((0..=window.field.max).take_while(|_| window.weights.is_none()).map(tokens));
        }
        order.chunks(BLOCK).for_each(|transitions| sieve.add_block(transitions, &windows, &homes));
        sieve.add_shares(net, layout, windows.iter().filter(|window| (window.field.word as usize) < stored_words));
        sieve
    }

    fn add_block(&mut self, transitions: &[&NetTransition], windows: &[Window], homes: &[(usize, usize)]) {
        let mut all = Block::default();
        let mut tables = std::collections::BTreeMap::new();
        for (bit, transition) in transitions.iter().enumerate() {
            all[bit / 64] |= 1 << (bit % 64);
            for &(place, weight) in &transition.inputs {
                let (at, slot) = homes[place];
                let table = tables.entry(at).or_insert_with(|| vec![[u64::MAX; 4]; windows[at].indexes()]);
                let has_enough = windows[at].has_enough(slot, place, weight);
                for (index, allowed) in table.iter_mut().enumerate() {
                    allowed[bit / 64] &= !(u64::from(!has_enough(index)) << (bit % 64));
                }
            }
        }
        let place_table =
            |(window, table): (usize, Vec<Block>)| ((window, self.allowed.len()), self.allowed.extend(table)).0;
        let tables = tables.into_iter().map(place_table).collect();
        self.blocks.push((all, tables));
    }

    fn add_shares<'a>(&mut self, net: &PetriNet, layout: &Layout, stored: impl Iterator<Item = &'a Window>) {
        // The derived words are sums modulo 2^64. Parts may be negative, but each whole field is in range.
        let mut per_token = vec![std::collections::BTreeMap::<usize, u64>::new(); net.places.len()];
        for (dependent, field) in &layout.derived {
            field.add(&mut self.constants, dependent.constant as u64);
            for &(place, factor) in &dependent.terms {
                let share = per_token[place].entry(field.word as usize).or_default();
                *share = share.wrapping_add((factor as u64) << field.shift);
            }
        }
        for window in stored {
            let (field, places) = (window.field, || window.slots.iter().flat_map(|(content, _)| content.places()));
            for &word in std::collections::BTreeSet::from_iter(places().flat_map(|&place| per_token[place].keys())) {
                let share =
                    |place: usize, tokens: u64| per_token[place].get(&word).map_or(0, |it| it.wrapping_mul(tokens));
                if window.weights.is_some() {
                    self.shares.extend(places().map(|&place| Share::Multiple { field, word, factor: share(place, 1) }));
                } else {
                    self.shares.push(Share::Table { field, word, first: self.share_tables.len() });
                    let sum = |value| {
                        window.marked(value).fold(0u64, |sum, (place, tokens)| sum.wrapping_add(share(place, tokens)))
                    };
                    self.share_tables.extend((0..=field.max).map(sum));
                }
            }
        }
    }

    pub fn scratch(&self, stored_words: usize) -> Scratch {
        Scratch { words: vec![0; stored_words + self.constants.len()], indexes: vec![0; self.readers.len()] }
    }

    /// Reads a state for [`Self::enabled`], and returns the sum and the greatest of its places' tokens.
    #[inline(always)]
    pub fn read<const N: usize>(&self, state: &[u64; N], scratch: &mut Scratch) -> (u128, u64) {
        let (stored, derived) = scratch.words.split_at_mut(N);
        stored.copy_from_slice(state);
        if !self.constants.is_empty() {
            derived.iter_mut().zip(&self.constants).for_each(|(word, constant)| *word = *constant);
            for share in &self.shares {
                let (word, share) = match *share {
                    Share::Table { field, word, first } => (word, self.share_tables[first + field.get(state) as usize]),
                    Share::Multiple { field, word, factor } => (word, field.get(state).wrapping_mul(factor)),
                };
                derived[word] = derived[word].wrapping_add(share);
            }
        }
        let (mut narrow_sum, mut wide_sum, mut most) = (0u64, 0u128, 0u64);
        for (reader, index) in self.readers.iter().zip(&mut scratch.indexes) {
            let value = reader.field.get(&scratch.words);
            if let Some(weights) = &reader.weights {
                *index = weights.partition_point(|&weight| weight <= value) as u32;
                (wide_sum, most) = (wide_sum + u128::from(value), most.max(value));
            } else {
                let tokens = self.tokens[reader.first + value as usize];
                *index = value as u32;
                (narrow_sum, most) = (narrow_sum + u64::from(tokens.0), most.max(tokens.1.into()));
            }
        }
        (wide_sum + u128::from(narrow_sum), most)
    }

    /// The transitions of a block that the state read last enables.
    #[inline(always)]
    pub fn enabled(&self, block: usize, scratch: &Scratch) -> Block {
        let (mut enabled, ref tables) = self.blocks[block];
        for &(window, first) in tables {
            let allowed = &self.allowed[first + scratch.indexes[window] as usize];
            enabled = std::array::from_fn(|word| enabled[word] & allowed[word]);
        }
        enabled
    }
}

/// Groups slots, which come in order of word and shift.
fn windows(net: &PetriNet, slots: impl Iterator<Item = (Content, Field)>) -> Vec<Window> {
    let mut weights = vec![std::collections::BTreeSet::new(); net.places.len()];
    net.transitions.iter().flat_map(|it| &it.inputs).for_each(|&(place, weight)| _ = weights[place].insert(weight));
    let mut windows: Vec<Window> = Vec::new();
    for (content, field) in slots {
        let width = field.max.count_ones();
        match windows.last_mut() {
            Some(last) if last.field.word == field.word && field.shift + width - last.field.shift <= WINDOW_BITS => {
                let shift = field.shift - last.field.shift;
                last.field.max |= field.max << shift;
                last.slots.push((content, Field { word: 0, shift, max: field.max }));
            }
            _ => {
                let weights = match content {
                    Content::Count(place) if width > WIDEST_INDEX => Some(weights[place].iter().copied().collect()),
                    _ => None,
                };
                windows.push(Window {
                    field,
                    slots: vec![(content, Field { word: 0, shift: 0, max: field.max })],
                    weights,
                });
            }
        }
    }
    windows
}

impl Window {
    fn indexes(&self) -> usize {
        self.weights.as_ref().map_or(self.field.max as usize, Vec::len) + 1
    }

    /// The places that have tokens when the window has this value, with their tokens.
    fn marked(&self, value: u64) -> impl Iterator<Item = (usize, u64)> {
        self.slots.iter().filter_map(move |(content, field)| match (content, field.get(&[value])) {
            (_, 0) => None,
            (Content::Count(place), tokens) => Some((*place, tokens)),
            (Content::OneOf(places), at) => places.get(at as usize - 1).map(|&place| (place, 1)),
        })
    }

    /// Tells of each index whether `place`, which is in this slot, then has `weight` tokens.
    fn has_enough(&self, slot: usize, place: usize, weight: u64) -> impl Fn(usize) -> bool {
        let (content, field) = &self.slots[slot];
        let values = match (content, &self.weights) {
            (_, Some(weights)) => weights.partition_point(|&other| other <= weight) as u64..u64::MAX,
            (Content::Count(_), None) => weight..u64::MAX,
            (Content::OneOf(places), None) => {
                let value = places.partition_point(|&other| other < place) as u64 + 1;
                value..value + u64::from(weight == 1)
            }
        };
        move |index| values.contains(&field.get(&[index as u64]))
    }
}
