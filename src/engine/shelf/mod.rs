//! The states of a search that are not in its tables: sorted, compressed, and read in order only.
//!
//! The targets of a round's edges *arrive* as sorted segments. When the round is over they are *settled*: merged,
//! compared with the ledger of earlier rounds, and perhaps admitted to the next layer.

mod annex;
mod codec;
mod cursor;
mod filter;
mod ledger;
mod merge;
mod segment;
mod settle;
mod sort;
mod storage;
mod tape;
#[cfg(test)]
mod tests;

use std::sync::Arc;

use serde::{Deserialize, Serialize};

pub use annex::{Annex, Kept};
pub(super) use codec::Shape;
pub(super) use cursor::{Cursor, read_all};
pub(super) use filter::Filter;
pub(super) use ledger::Ledger;
pub(super) use segment::{Sheet, Writer};
pub(super) use settle::Settling;
pub(super) use sort::{Filing, Sorter};
pub(super) use storage::{Lifetime, Slab, Storage};
pub(super) use tape::{Home, Tape};

/// A copy shares the records, so a checkpoint takes one at no cost.
#[derive(Clone, Default, Serialize, Deserialize)]
pub(super) struct Shelves {
    /// The states of this layer that have yet to be expanded, the next ones last.
    pub waiting: Vec<Arc<Sheet>>,
    pub arrived: Ledger,
    pub settled: Ledger,
    /// The next layer, as far as it is known.
    pub admitted: Vec<Arc<Sheet>>,
    /// The bits of the greatest weight in it.
    pub admitted_bits: usize,
}

impl Shelves {
    pub fn new(partitions: usize) -> Self {
        Self { arrived: Ledger::new(partitions), settled: Ledger::new(partitions), ..Self::default() }
    }

    pub fn partitions(&self) -> usize {
        self.settled.partitions.len()
    }

    /// Makes the admitted states the layer, and gives their number and the bits of their greatest weight.
    pub fn turn_over(&mut self) -> (u64, usize) {
        self.waiting = std::mem::take(&mut self.admitted);
        // States that are alike have successors in common, which one table can then join before they are sorted.
        self.waiting.sort_unstable_by(|a, b| b.first.cmp(&a.first));
        (self.waiting.iter().map(|sheet| sheet.records as u64).sum(), std::mem::take(&mut self.admitted_bits))
    }

    pub fn slabs(&self) -> impl Iterator<Item = (&Slab, Lifetime)> {
        let passing = self.waiting.iter().chain(self.arrived.sheets()).chain(&self.admitted);
        let lasting = self.settled.sheets().map(|sheet| (&sheet.slab, Lifetime::Search));
        passing.map(|sheet| (&sheet.slab, Lifetime::Round)).chain(lasting)
    }
}
