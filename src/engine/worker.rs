//! What one thread holds between the expansion of states and the merging of their edges.

use super::numbered::Numbered;
use super::pages::prefetch_start;
use super::shard::{Shard, owner};
use super::space::{Class, Edge, Successors};
use super::weights::{Weigh, Weights};

/// A list is fetched so many edges before they are written.
const LOOKAHEAD: usize = 16;

/// Workers sit on their own cache lines, as each writes the lengths of its lists all the time.
#[repr(align(128))]
pub(super) struct Worker<C, const N: usize> {
    pub context: C,
    pub successors: Successors<N>,
    /// Edges on their way, for each shard.
    pub routed: Vec<Vec<Edge<N>>>,
    /// Whether it has expanded any state since the last merge.
    pub is_busy: bool,
    /// For each label, whether an edge has had it.
    pub has_met: Vec<bool>,
    endings: Numbered<N>,
}

impl<C, const N: usize> Worker<C, N> {
    pub fn new(context: C, labels: usize) -> Self {
        Self {
            context,
            successors: Successors::default(),
            routed: Vec::new(),
            is_busy: false,
            has_met: vec![false; labels],
            endings: Numbered::default(),
        }
    }

    /// Sends the edges in `successors` on their way, and weighs the endings.
    #[inline(always)]
    pub fn route<W: Weigh>(&mut self, shards: usize, weigh: &W, sources: Weights) {
        self.is_busy = true;
        self.routed.resize_with(shards, Vec::new);
        let (routed, has_met) = (&mut self.routed[..], &mut self.has_met[..]);
        for edge in &self.successors.edges {
            let list = &mut routed[owner(&edge.to, routed.len())];
            // Another core has read this memory last.
            prefetch_start(list, list.len() + LOOKAHEAD);
            list.push(*edge);
            if !W::IS_ARRIVAL {
                has_met[edge.label as usize] = true;
            }
        }
        if !W::IS_ARRIVAL && !self.successors.endings.is_empty() {
            self.weigh_endings(weigh, sources);
        }
    }

    #[inline(never)]
    fn weigh_endings(&mut self, weigh: &impl Weigh, sources: Weights) {
        self.endings.reserve(self.endings.len() + self.successors.endings.len(), 0);
        self.endings.merge(&self.successors.endings, weigh, sources);
    }

    /// Moves the classes of this round's endings, with their weights, to `all`.
    pub fn give_endings(&mut self, all: &mut Vec<(Class, Vec<u64>)>) {
        let (classes, weights) = self.endings.fresh();
        if let Some(width) = weights.len().checked_div(classes.len()) {
            all.extend(classes.iter().zip(weights.chunks(width)).map(|(it, sum)| (Edge::class_of(it), sum.to_vec())));
            self.endings.clear(0);
        }
    }
}
