//! States with their values, divided by hash into partitions that are each a few sorted segments.

use std::sync::Arc;

use serde::{Deserialize, Serialize};

use super::cursor::Cursor;
use super::segment::{Segment, Sheet};
use crate::engine::shard::owner;
use crate::engine::space::State;

/// A copy shares the records. The number of partitions is a power of two.
#[derive(Clone, Default, Serialize, Deserialize)]
pub(in crate::engine) struct Ledger {
    pub partitions: Vec<Vec<Segment>>,
}

impl Ledger {
    pub fn new(partitions: usize) -> Self {
        Self { partitions: vec![Vec::new(); partitions] }
    }

    pub fn is_empty(&self) -> bool {
        self.partitions.iter().all(Vec::is_empty)
    }

    pub fn add(&mut self, segments: impl IntoIterator<Item = (usize, Segment)>) {
        for (partition, segment) in segments.into_iter().filter(|(_, segment)| segment.records > 0) {
            self.partitions[partition].push(segment);
        }
    }

    pub fn sheets(&self) -> impl Iterator<Item = &Arc<Sheet>> {
        self.partitions.iter().flatten().flat_map(|segment| &segment.sheets)
    }

    /// The sheets of a partition, in a ledger that has been united.
    pub fn only_segment(&self, partition: usize) -> &[Arc<Sheet>] {
        debug_assert!(self.partitions[partition].len() <= 1);
        self.partitions[partition].first().map_or(&[], |segment| &segment.sheets)
    }

    pub fn partition_of<const N: usize>(&self, state: &State<N>) -> usize {
        owner(state, self.partitions.len())
    }

    /// The first word of a value that `state` has.
    pub fn get<const N: usize>(&self, state: &State<N>) -> Option<u64> {
        let mut cursors = self.partitions[self.partition_of(state)].iter().map(|segment| Cursor::new(&segment.sheets));
        cursors.find_map(|mut cursor| cursor.seek(state).then(|| cursor.record()[N]))
    }
}
