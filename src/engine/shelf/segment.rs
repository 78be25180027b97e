//! A sequence of records, and how one is written.

use std::sync::Arc;

use serde::{Deserialize, Serialize};

use super::codec::{self, SLACK, Shape};
use super::storage::{Lifetime, Slab};
use crate::engine::Supervisor;

/// A sheet that is read whole takes at most so many times its limit in bytes.
const MOST_UNPACKED: usize = 8;

/// Some blocks of records. It is what is mapped at a time.
#[derive(Serialize, Deserialize)]
pub(in crate::engine) struct Sheet {
    pub slab: Slab,
    pub shape: Shape,
    pub records: usize,
    /// The state of its first record.
    pub first: Box<[u64]>,
}

/// Records of one shape. In a ledger they are in the order of their states.
#[derive(Clone, Default, Serialize, Deserialize)]
pub(in crate::engine) struct Segment {
    pub sheets: Vec<Arc<Sheet>>,
    pub records: u64,
}

/// The bytes at which a sheet is full.
pub(super) fn sheet_bytes(supervisor: &Supervisor) -> usize {
    supervisor.budget.portion(2048, 64 << 10..=512 << 10)
}

pub(in crate::engine) struct Writer<'a> {
    supervisor: &'a Supervisor,
    lifetime: Lifetime,
    shape: Shape,
    segment: Segment,
    /// The sheet that is being filled, with room for a record that turns out not to fit its last block.
    bytes: Vec<u8>,
    first: Box<[u64]>,
    in_sheet: usize,
    /// Where the block begins, where its records end, and how far they may go.
    block: usize,
    end: usize,
    limit: usize,
    in_block: u16,
    last: Vec<u64>,
}

impl<'a> Writer<'a> {
    pub fn new(supervisor: &'a Supervisor, shape: Shape, lifetime: Lifetime) -> Self {
        let (segment, bytes, first, last) = Default::default();
        Self {
            supervisor,
            lifetime,
            shape,
            segment,
            bytes,
            first,
            in_sheet: 0,
            block: 0,
            end: 0,
            limit: 0,
            in_block: 0,
            last,
        }
    }

    /// `record` has the writer's shape.
    #[inline]
    pub fn push(&mut self, record: &[u64]) {
        debug_assert_eq!(record.len(), self.shape.len());
        if self.in_block.wrapping_sub(1) < u16::MAX - 1 {
            let end = codec::write(&mut self.bytes, self.end, record, &mut self.last);
            if end <= self.limit {
                (self.end, self.in_block) = (end, self.in_block + 1);
                return;
            }
        }
        self.begin_block(record);
    }

    pub fn finish(mut self) -> Segment {
        self.end_block();
        self.end_sheet(false);
        self.segment
    }

    #[inline(never)]
    fn begin_block(&mut self, record: &[u64]) {
        self.end_block();
        let size = self.limit.max(8 * self.shape.len() * self.in_sheet / MOST_UNPACKED);
        if size > self.supervisor.budget.trifle(32 << 10) && size >= sheet_bytes(self.supervisor) {
            self.end_sheet(true);
        }
        let key = &record[..self.shape.key];
        if self.in_sheet == 0 {
            self.first = key.into();
            self.last.resize(record.len(), 0);
        }
        (self.block, self.limit) = (self.limit, self.limit + self.shape.block());
        self.bytes.resize(self.bytes.len().max(self.limit + self.shape.longest_record() + SLACK), 0);
        let head = codec::write_head(&mut self.bytes[self.block..], key, &mut self.last);
        (self.end, self.in_block) = (codec::write(&mut self.bytes, self.block + head, record, &mut self.last), 1);
    }

    fn end_block(&mut self) {
        if self.in_block > 0 {
            codec::write_count(&mut self.bytes[self.block..], self.in_block);
            self.in_sheet += usize::from(std::mem::take(&mut self.in_block));
        }
    }

    fn end_sheet(&mut self, is_full: bool) {
        if self.in_sheet > 0 {
            let Supervisor { storage, budget, .. } = self.supervisor;
            let slab = storage.keep(&self.bytes[..self.end + SLACK], self.lifetime, is_full, budget);
            let (records, first) = (std::mem::take(&mut self.in_sheet), std::mem::take(&mut self.first));
            self.segment.records += records as u64;
            self.segment.sheets.push(Arc::new(Sheet { slab, shape: self.shape, records, first }));
            self.limit = 0;
        }
    }
}
