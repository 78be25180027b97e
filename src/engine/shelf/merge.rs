//! Makes one sorted sequence of several.

use super::codec::{Shape, compare};
use super::cursor::Cursor;
use super::segment::{Segment, Writer, sheet_bytes};
use super::storage::Lifetime;
use crate::engine::Supervisor;
use crate::engine::weights::Weigh;

/// A merge looks whether it should stop after so many records.
const RECORDS_BETWEEN_POLLS: u32 = 1 << 16;

/// The job is to halt, and a merge was dropped for that. What it read is still there.
pub(super) struct Dropped;

/// Merges segments on one thread.
#[derive(Clone, Copy)]
pub(super) struct Merger<'a> {
    pub supervisor: &'a Supervisor,
    /// Joins the values of one state. With none, each record stays.
    pub weigh: Option<&'a dyn Weigh>,
    /// The merges that may run side by side.
    pub threads: usize,
}

impl Merger<'_> {
    /// Shows `visit` the records in order, as `shape`. Values that are shorter get zeros at their end.
    pub fn each(self, segments: &[Segment], shape: Shape, mut visit: impl FnMut(&mut [u64])) -> Result<(), Dropped> {
        let mut cursors = Vec::from_iter(segments.iter().map(|segment| Cursor::new(&segment.sheets)));
        cursors.retain_mut(Cursor::advance);
        let mut heap = Vec::from_iter(cursors.iter().enumerate().map(|(at, cursor)| (cursor.record()[0], at)));
        heap.sort_by(|a, b| cursors[a.1].record()[..shape.key].cmp(&cursors[b.1].record()[..shape.key]));
        let (mut record, mut count) = (vec![0; shape.len()], 0u32);
        while let Some(&(_, least)) = heap.first() {
            let mut words = cursors[least].record().iter();
            record.iter_mut().for_each(|word| *word = words.next().copied().unwrap_or(0));
            advance_least(&mut heap, &mut cursors, shape.key);
            let (key, value) = record.split_at_mut(shape.key);
            while let (Some(weigh), Some(&(word, least))) = (self.weigh, heap.first())
                && word == key[0]
                && compare(cursors[least].record(), key).is_eq()
            {
                weigh.join(value, &cursors[least].record()[shape.key..]);
                advance_least(&mut heap, &mut cursors, shape.key);
            }
            visit(&mut record);
            count = count.wrapping_add(1);
            if count.is_multiple_of(RECORDS_BETWEEN_POLLS) && self.supervisor.reason_to_halt().is_some() {
                return Err(Dropped);
            }
        }
        Ok(())
    }

    /// Merges the segments from `first` on, until they can all be read side by side.
    pub fn thin_out(self, segments: &mut Vec<Segment>, first: usize, lifetime: Lifetime) -> Result<(), Dropped> {
        while segments.len() - first > self.supervisor.budget.trifle(8) && segments.len() - first > self.widest() {
            let count = self.widest().min(segments.len() - first + 1 - self.widest());
            let merged = self.merge(&segments[first..first + count], lifetime)?;
            segments.drain(first..first + count);
            segments.push(merged);
        }
        Ok(())
    }

    /// Makes one segment of those from `first` on.
    pub fn unite(self, segments: &mut Vec<Segment>, first: usize) -> Result<(), Dropped> {
        if segments.len() > first + 1 {
            self.thin_out(segments, first, Lifetime::Round)?;
            let merged = self.merge(&segments[first..], Lifetime::Search)?;
            segments.splice(first.., [merged]);
        }
        Ok(())
    }

    fn merge(self, segments: &[Segment], lifetime: Lifetime) -> Result<Segment, Dropped> {
        let shapes = segments.iter().filter_map(|segment| segment.sheets.first()).map(|sheet| sheet.shape);
        let Some(shape) = shapes.max_by_key(|shape| shape.value) else { return Ok(Segment::default()) };
        let mut writer = Writer::new(self.supervisor, shape, lifetime);
        self.each(segments, shape, |record| writer.push(record))?;
        Ok(writer.finish())
    }

    /// The sheets that one merge may have mapped.
    fn widest(self) -> usize {
        (self.supervisor.budget.portion(16 * self.threads, 0..=usize::MAX) / sheet_bytes(self.supervisor)).clamp(3, 256)
    }
}

/// `heap` has the first word of each cursor's record, with the cursor's position.
#[inline(always)]
fn advance_least(heap: &mut Vec<(u64, usize)>, cursors: &mut [Cursor], key: usize) {
    let least = heap[0].1;
    if cursors[least].advance() {
        heap[0].0 = cursors[least].record()[0];
    } else {
        heap.swap_remove(0);
    }
    let is_before = |a: (u64, usize), b: (u64, usize)| {
        if a.0 != b.0 || key == 1 {
            return a.0 < b.0;
        }
        compare(cursors[a.1].record(), &cursors[b.1].record()[..key]).is_lt()
    };
    let (Some(&sinking), mut at) = (heap.first(), 0) else { return };
    while let Some(&left) = heap.get(2 * at + 1) {
        let child = 2 * at + 1 + usize::from(heap.get(2 * at + 2).is_some_and(|&right| is_before(right, left)));
        if !is_before(heap[child], sinking) {
            break;
        }
        (heap[at], at) = (heap[child], child);
    }
    heap[at] = sinking;
}
