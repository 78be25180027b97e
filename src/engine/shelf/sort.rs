//! Turns the states of a table into sorted segments, one for each partition.

use super::codec::Shape;
use super::segment::{Segment, Writer};
use super::storage::Lifetime;
use crate::engine::Supervisor;
use crate::engine::pages::{Pages, prefetch};
use crate::engine::peers::Peers;
use crate::engine::shard::owner;
use crate::engine::space::State;

const LOOKAHEAD: usize = 12;

/// One thread's memory for sorting.
#[derive(Default)]
pub(in crate::engine) struct Sorter {
    /// A word of a state in the high half, and the state's position in the low one.
    entries: Pages<u128>,
    partitions: Vec<u16>,
}

/// Where sorted states go.
#[derive(Clone, Copy)]
pub(in crate::engine) struct Filing<'a> {
    pub supervisor: &'a Supervisor,
    /// The states of other hosts are left out.
    pub peers: Peers<'a>,
    pub partitions: usize,
    /// The states that are sorted at a time.
    pub batch: usize,
}

impl Sorter {
    /// Adds segments to `filed`, each with its partition. `values` has equally many words for each state.
    pub fn file<const N: usize>(
        &mut self,
        filing: Filing,
        states: &[State<N>],
        values: &[u64],
        filed: &mut Vec<(usize, Segment)>,
    ) {
        let Some(width) = values.len().checked_div(states.len()) else { return };
        let partition =
            |state| if filing.peers.owns(state) { owner(state, filing.partitions) } else { filing.partitions };
        for (first, batch) in (0..).step_by(filing.batch).zip(states.chunks(filing.batch)) {
            self.partitions.clear();
            self.partitions.extend(batch.iter().map(|state| partition(state) as u16));
            self.file_words(
                filing,
                Shape { key: N, value: width },
                batch.as_flattened(),
                &values[first * width..],
                filed,
            );
        }
    }

    fn file_words(
        &mut self,
        filing: Filing,
        shape: Shape,
        keys: &[u64],
        values: &[u64],
        filed: &mut Vec<(usize, Segment)>,
    ) {
        let mut ends = vec![0; filing.partitions + 1];
        self.partitions.iter().for_each(|&partition| ends[usize::from(partition)] += 1);
        ends.iter_mut().fold(0, |start, count| start + std::mem::replace(count, start));
        self.entries.reuse(self.partitions.len());
        let entries = &mut self.entries[..];
        for (at, &partition) in self.partitions.iter().enumerate() {
            let end = &mut ends[usize::from(partition)];
            entries[*end] = entry(keys[at * shape.key], at);
            *end += 1;
        }
        let (mut start, mut record) = (0, vec![0; shape.len()]);
        for (partition, &end) in ends[..filing.partitions].iter().enumerate() {
            let entries = &mut entries[std::mem::replace(&mut start, end)..end];
            if entries.is_empty() {
                continue;
            }
            sort(entries, keys, shape.key, 0);
            let mut writer = Writer::new(filing.supervisor, shape, Lifetime::Round);
            for (turn, &entry) in entries.iter().enumerate() {
                let ahead = entries.get(turn + LOOKAHEAD).map_or(0, |&it| position(it));
                prefetch(keys, ahead * shape.key);
                prefetch(values, ahead * shape.value);
                let (key, value) = record.split_at_mut(shape.key);
                key.iter_mut().zip(&keys[position(entry) * shape.key..]).for_each(|(word, from)| *word = *from);
                value.iter_mut().zip(&values[position(entry) * shape.value..]).for_each(|(word, from)| *word = *from);
                writer.push(&record);
            }
            filed.push((partition, writer.finish()));
        }
    }
}

/// Sorts by the word that the entries hold, which is number `word` of their states, and breaks ties by the next.
fn sort(entries: &mut [u128], keys: &[u64], words: usize, word: usize) {
    entries.sort_unstable_by_key(|entry| (entry >> 64) as u64);
    if word + 1 < words {
        for ties in entries.chunk_by_mut(|a, b| a >> 64 == b >> 64).filter(|ties| ties.len() > 1) {
            ties.iter_mut().for_each(|it| *it = entry(keys[position(*it) * words + word + 1], position(*it)));
            sort(ties, keys, words, word + 1);
        }
    }
}

fn entry(word: u64, position: usize) -> u128 {
    u128::from(word) << 64 | position as u128
}

fn position(entry: u128) -> usize {
    entry as u64 as usize
}
