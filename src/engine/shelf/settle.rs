//! Decides which of a round's arrivals make the next layer, a partition at a time.

use super::Shelves;
use super::codec::Shape;
use super::cursor::Cursor;
use super::filter::Filter;
use super::merge::{Dropped, Merger};
use super::segment::{Segment, Writer};
use super::storage::Lifetime;
use crate::engine::Supervisor;
use crate::engine::shard::Depth;
use crate::engine::team::{Team, for_each};
use crate::engine::weights::{Admit, Weigh, bits_of};

/// One step takes more partitions than threads as long as they have so few records.
const RECORDS_PER_STEP: u64 = 1 << 20;

/// Fewer records cost less to settle than to share out.
const FEW_RECORDS: u64 = 256;

const BATCH: usize = 32;

/// The end of one round.
#[derive(Clone, Copy)]
pub(in crate::engine) struct Settling<'a> {
    pub supervisor: &'a Supervisor,
    pub team: &'a dyn Team,
    pub admit: Admit,
    pub weigh: &'a dyn Weigh,
    /// The words of a state.
    pub words: usize,
    /// That of the arrivals.
    pub depth: usize,
}

struct Partition<'a> {
    arrived: &'a mut Vec<Segment>,
    settled: &'a mut Vec<Segment>,
    filter: &'a mut Filter,
    /// The number of all partitions.
    count: usize,
    admitted: Segment,
    bits: usize,
}

impl Settling<'_> {
    /// Settles some partitions. A checkpoint can be taken after each step.
    pub fn step(self, shelves: &mut Shelves, filters: &mut Vec<Filter>) {
        let count = shelves.partitions();
        filters.resize_with(count, Filter::default);
        let pairs = shelves.arrived.partitions.iter_mut().zip(&mut shelves.settled.partitions);
        let (mut partitions, mut size) = (Vec::new(), 0);
        for ((arrived, settled), filter) in pairs.zip(filters).filter(|((arrived, _), _)| !arrived.is_empty()) {
            if partitions.len().is_multiple_of(self.team.size()) && size >= RECORDS_PER_STEP {
                break;
            }
            size += records(arrived) + records(settled) / 64;
            partitions.push(Partition { arrived, settled, filter, count, admitted: Segment::default(), bits: 0 });
        }
        let team = (size >= FEW_RECORDS && partitions.len() > 1).then_some(self.team);
        for_each(team, &mut partitions, |_, partition| _ = self.settle(partition));
        for Partition { admitted, bits, .. } in partitions {
            shelves.admitted.extend(admitted.sheets);
            shelves.admitted_bits = shelves.admitted_bits.max(bits);
        }
    }

    /// Makes one segment of each of some partitions of the ledger.
    pub fn unite_some(self, shelves: &mut Shelves) {
        let divided = shelves.settled.partitions.iter_mut().filter(|segments| segments.len() > 1);
        let mut partitions = Vec::from_iter(divided.take(self.team.size()));
        let team = (partitions.len() > 1).then_some(self.team);
        for_each(team, &mut partitions, |_, segments| _ = self.merger().unite(segments, 0));
    }

    fn settle(self, partition: &mut Partition) -> Result<(), Dropped> {
        let Self { supervisor, admit, weigh, words, .. } = self;
        self.merger().unite(partition.settled, first_to_merge(partition.settled))?;
        self.merger().thin_out(partition.arrived, 0, Lifetime::Round)?;
        if matches!(admit, Admit::First | Admit::FirstAndWeighAll) {
            let most_bytes = || supervisor.budget.portion(4 * partition.count, 0..=usize::MAX);
            partition.filter.prepare(partition.settled, records(partition.arrived), most_bytes);
        }

        let shape = Shape { key: words, value: weigh.width() };
        let mut noted = vec![Depth::exactly(self.depth).0; words + 1];
        let kept_shape = if admit == Admit::First { Shape { value: 1, ..shape } } else { shape };
        let mut kept = Writer::new(supervisor, kept_shape, Lifetime::Search);
        let mut admitted = Writer::new(supervisor, shape, Lifetime::Round);
        // A state that comes again has most likely come of late.
        let mut earlier = Vec::from_iter(partition.settled.iter().rev().map(|segment| Cursor::new(&segment.sheets)));
        let (mut total, mut any) = (vec![0; shape.len()], vec![0; shape.value]);
        let mut let_in = |record: &[u64]| {
            any.iter_mut().zip(&record[words..]).for_each(|(any, word)| *any |= word);
            admitted.push(record);
        };
        let mut decide = |record: &[u64], filter: &mut Filter| match admit {
            Admit::Always => let_in(record),
            Admit::Never => kept.push(record),
            Admit::First | Admit::FirstAndWeighAll => {
                let state = &record[..words];
                let is_new = !filter.test_and_add(state) || !earlier.iter_mut().any(|cursor| cursor.seek(state));
                if admit == Admit::FirstAndWeighAll {
                    kept.push(record);
                } else if is_new {
                    noted.iter_mut().zip(&record[..words]).for_each(|(word, from)| *word = *from);
                    kept.push(&noted);
                }
                if is_new {
                    let_in(record);
                }
            }
            Admit::Last => {
                total.copy_from_slice(record);
                for cursor in &mut earlier {
                    if cursor.seek(&record[..words]) {
                        weigh.join(&mut total[words..], &cursor.record()[words..]);
                    }
                }
                if total[words] == 0 { let_in(&total) } else { kept.push(record) }
            }
        };
        // Records wait in a batch while their words of the filter are fetched.
        let mut batch = Vec::new();
        self.merger().each(partition.arrived, shape, |record| {
            partition.filter.prefetch(&record[..words]);
            record.iter().for_each(|&word| batch.push(word));
            if batch.len() >= BATCH * shape.len() {
                batch.chunks(shape.len()).for_each(|record| decide(record, partition.filter));
                batch.clear();
            }
        })?;
        batch.chunks(shape.len()).for_each(|record| decide(record, partition.filter));
        let kept = kept.finish();
        (partition.admitted, partition.bits) = (admitted.finish(), bits_of(&any));
        partition.settled.extend((kept.records > 0).then_some(kept));
        partition.arrived.clear();
        Ok(())
    }

    fn merger(&self) -> Merger<'_> {
        let weigh = (self.admit != Admit::Never).then_some(self.weigh);
        Merger { supervisor: self.supervisor, weigh, threads: self.team.size() }
    }
}

fn records(segments: &[Segment]) -> u64 {
    segments.iter().map(|segment| segment.records).sum()
}

/// The first segment that is no larger than all after it together. Each segment costs an arrival a search, and each
/// merge costs a record a copy; this keeps both to a logarithm.
fn first_to_merge(segments: &[Segment]) -> usize {
    let mut later = records(segments);
    let is_small = |segment: &Segment| {
        later -= segment.records;
        segment.records <= later
    };
    segments.iter().position(is_small).unwrap_or(segments.len())
}
