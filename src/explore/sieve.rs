//! Finds all the transitions that a packed marking enables, without testing any one of them.
//!
//! The marking is cut into windows of a few bits. For each window and value a table has the set of transitions that
//! those places allow, and the enabled ones are what all windows allow.

use super::layout::{Content, Layout};
use crate::engine::GROUP;
use crate::model::{NetTransition, PetriNet};
use crate::system::Field;

/// Slots share a window up to this width. Wider tables would crowd the cache.
const WINDOW_BITS: u32 = 8;
/// A count wider than this is not its own table index, but is first compared with the weights of its arcs.
const WIDEST_INDEX: u32 = 11;
/// So is any count with a window to itself, if its arcs have only so many weights.
const FEW_WEIGHTS: usize = 4;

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
    meaning: Meaning,
}

enum Meaning {
    /// For each value, the sum of the window's tokens in the high half, and the greatest in the low half.
    Narrow {
        tokens: Box<[u32]>,
    },
    Wide {
        weights: Box<[u64]>,
    },
}

/// A window, with the transitions of one block that each of its indexes allows.
type Table = (usize, Vec<Block>);

/// What one stored window adds to one derived word.
enum Share {
    Table { field: Field, word: usize, first: usize },
    Multiple { field: Field, word: usize, factor: u64 },
}

pub(super) struct Sieve {
    readers: Vec<Reader>,
    /// For each block: its transitions, and a table for each window that matters to them.
    blocks: Vec<(Block, Vec<Table>)>,
    /// The derived words when every stored place is empty.
    constants: Vec<u64>,
    shares: Vec<Share>,
    share_tables: Vec<u64>,
}

/// What a [`Sieve`] makes of a group of states.
pub(super) struct Reading {
    words: Vec<[u64; GROUP]>,
    indexes: Vec<[u64; GROUP]>,
    /// For each block, the transitions that each state enables.
    pub enabled: Vec<[Block; GROUP]>,
    /// The sums of the low and of the high halves of the places' tokens.
    tokens: [[u64; GROUP]; 2],
    /// The most tokens in one place of any state read so far.
    pub max_place: u64,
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
            blocks: Vec::new(),
            constants: vec![0; layout.derived_words],
            shares: Vec::new(),
            share_tables: Vec::new(),
        };
        let mut homes = vec![(0, 0); net.places.len()];
        for (at, window) in windows.iter().enumerate() {
            for (slot, (content, _)) in window.slots.iter().enumerate() {
                content.places().iter().for_each(|&place| homes[place] = (at, slot));
            }
            let tokens = |value| {
                let tokens = || window.marked(value).map(|(_, tokens)| tokens as u32);
                tokens().sum::<u32>() << 16 | tokens().max().unwrap_or(0)
            };
            let meaning = match &window.weights {
                Some(weights) => Meaning::Wide { weights: weights[..].into() },
                None => Meaning::Narrow { tokens: (0..=window.field.max).map(tokens).collect() },
            };
            sieve.readers.push(Reader { field: window.field, meaning });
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
        self.blocks.push((all, tables.into_iter().collect()));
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

    pub fn reading(&self, stored_words: usize) -> Reading {
        Reading {
            words: vec![[0; GROUP]; stored_words + self.constants.len()],
            indexes: vec![[0; GROUP]; self.readers.len()],
            enabled: vec![[Block::default(); GROUP]; self.blocks.len()],
            tokens: [[0; GROUP]; 2],
            max_place: 0,
        }
    }

    /// Reads a group of states. Each table is set up once for all of them, and their look-ups overlap.
    #[inline(always)]
    pub fn read<const N: usize>(&self, states: &[[u64; N]], reading: &mut Reading) {
        let (stored, derived) = reading.words.split_at_mut(N);
        for (word, column) in stored.iter_mut().enumerate() {
            *column = std::array::from_fn(|at| states[at.min(states.len() - 1)][word]);
        }
        derived.iter_mut().zip(&self.constants).for_each(|(column, &constant)| *column = [constant; GROUP]);
        for share in &self.shares {
            let (word, shares) = match *share {
                Share::Table { field, word, first } => {
                    let table = &self.share_tables[first..];
                    (word, each(values(field, stored), |value| table[value as usize]))
                }
                Share::Multiple { field, word, factor } => {
                    (word, each(values(field, stored), |value| value.wrapping_mul(factor)))
                }
            };
            derived[word].iter_mut().zip(shares).for_each(|(word, share)| *word = word.wrapping_add(share));
        }
        let (mut sums, mut most) = ([0u32; GROUP], [0u32; GROUP]);
        let (mut low, mut high, mut widest) = ([0u64; GROUP], [0u64; GROUP], [0i64; GROUP]);
        for (reader, indexes) in self.readers.iter().zip(&mut reading.indexes) {
            let values = values(reader.field, &reading.words);
            match &reader.meaning {
                Meaning::Wide { weights } => {
                    *indexes = reached(weights, values);
                    // The halves are summed apart, as a whole sum could wrap.
                    low = std::array::from_fn(|at| low[at] + (values[at] & u64::from(u32::MAX)));
                    high = std::array::from_fn(|at| high[at] + (values[at] >> 32));
                    widest = std::array::from_fn(|at| widest[at].max(values[at] as i64));
                }
                Meaning::Narrow { tokens } => {
                    *indexes = values;
                    let tokens = each(values, |value| tokens[value as usize]);
                    sums = std::array::from_fn(|at| sums[at] + (tokens[at] >> 16));
                    most = std::array::from_fn(|at| most[at].max(tokens[at] & 0xFFFF));
                }
            }
        }
        reading.tokens = [std::array::from_fn(|at| low[at] + u64::from(sums[at])), high];
        reading.max_place =
            (0..GROUP).fold(reading.max_place, |all, at| all.max(most[at].into()).max(widest[at] as u64));
        for ((all, tables), enabled) in self.blocks.iter().zip(&mut reading.enabled) {
            let mut left = [*all; GROUP];
            for (window, allowed) in tables {
                for (left, &index) in left.iter_mut().zip(&reading.indexes[*window]) {
                    let allowed = &allowed[index as usize];
                    *left = std::array::from_fn(|word| left[word] & allowed[word]);
                }
            }
            *enabled = left;
        }
    }
}

impl Reading {
    /// The tokens in all places of one of the states.
    #[inline(always)]
    pub fn tokens(&self, position: usize) -> u128 {
        u128::from(self.tokens[0][position]) + (u128::from(self.tokens[1][position]) << 32)
    }
}

#[inline(always)]
fn values(field: Field, words: &[[u64; GROUP]]) -> [u64; GROUP] {
    each(words[field.word as usize], |word| word >> field.shift & field.max)
}

/// For each count, how many of the sorted `weights` it reaches.
#[inline(always)]
fn reached(weights: &[u64], counts: [u64; GROUP]) -> [u64; GROUP] {
    if weights.len() > FEW_WEIGHTS {
        return each(counts, |count| weights.partition_point(|&weight| weight <= count) as u64);
    }
    let mut reached = [0; GROUP];
    for &weight in weights {
        (0..GROUP).for_each(|at| reached[at] += u64::from(weight <= counts[at]));
    }
    reached
}

/// As `array::map`, which is not reliably inlined.
#[inline(always)]
fn each<T: Copy + Default>(values: [u64; GROUP], map: impl Fn(u64) -> T) -> [T; GROUP] {
    let mut results = [T::default(); GROUP];
    (0..GROUP).for_each(|at| results[at] = map(values[at]));
    results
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
                let slots = vec![(content, Field { word: 0, shift: 0, max: field.max })];
                windows.push(Window { field, slots, weights: None });
            }
        }
    }
    for window in &mut windows {
        if let [(Content::Count(place), field)] = window.slots[..]
            && (field.max.count_ones() > WIDEST_INDEX || weights[place].len() <= FEW_WEIGHTS)
        {
            window.weights = Some(weights[place].iter().copied().collect());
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
