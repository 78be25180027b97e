//! The one or two searches that together have all runs of a check.

use std::collections::BTreeMap;

use super::search::{Ending, Findings};
use crate::engine::{Count, Supervisor, walk};
use crate::system::Cut;

pub(super) struct Searched {
    /// Every run, up to its first deviation.
    pub pruned: Findings,
    /// Without pruning, the deviating runs as they go on.
    pub continued: Option<Findings>,
}

impl Searched {
    /// What the searches left out.
    pub fn cuts(&self) -> Vec<Cut> {
        self.both().flat_map(Findings::cuts).collect()
    }

    /// The endings whose runs are those of the continued search. A deviation after which the design never falls
    /// silent is not among them: it is still a fault, and keeps its pruned runs.
    pub fn continued_endings(&self) -> impl Iterator<Item = (Ending, &Count)> {
        self.continued.iter().flat_map(Findings::endings).filter(|(ending, _)| matches!(ending, Ending::Deviates(..)))
    }

    pub fn counts(&self) -> BTreeMap<Ending, Count> {
        let mut counts = BTreeMap::new();
        counts.extend(self.pruned.endings().chain(self.continued_endings()).map(|(it, count)| (it, count.clone())));
        counts
    }

    pub fn is_counted(&self) -> bool {
        self.both().all(|findings| findings.is_counted)
    }

    pub fn is_finite(&self) -> bool {
        self.both().flat_map(Findings::endings).all(|(_, count)| *count != Count::Infinite)
    }

    /// Counts afresh, by visiting every run of the listings. It gives the number of tokens fed.
    /// Of a search in pieces, it walks each piece, and keeps the combined counts.
    pub fn walk(&mut self, supervisor: &Supervisor) -> u128 {
        let mut tokens = 0;
        for findings in [&mut self.pruned].into_iter().chain(&mut self.continued) {
            for listing in std::mem::take(&mut findings.listings) {
                let walked = walk(&listing, supervisor);
                tokens += walked.tokens;
                if !findings.is_in_pieces() {
                    findings.reached.runs =
                        walked.runs.into_iter().map(|(it, runs)| (it, Count::Finite(runs))).collect();
                }
            }
        }
        tokens
    }

    fn both(&self) -> impl Iterator<Item = &Findings> {
        [&self.pruned].into_iter().chain(&self.continued)
    }
}
