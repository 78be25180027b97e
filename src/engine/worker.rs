//! What one thread holds between the expansion of states and the merging of their edges.

use super::numbered::Numbered;
use super::pages::prefetch_start;
use super::peers::Peers;
use super::shard::{Shard, host, owner};
use super::space::{Class, Edge, State, Successors};
use super::weights::{Weigh, Weights};

/// A list is fetched so many edges before they are written.
const LOOKAHEAD: usize = 16;

/// Workers sit on their own cache lines, as each writes the lengths of its lists all the time.
#[repr(align(128))]
pub(super) struct Worker<C, const N: usize> {
    pub context: C,
    pub successors: Successors<N>,
    /// Edges on their way: for each shard, and then for each host.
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
    pub fn route<H: Shard<N>>(&mut self, shards: usize, peers: Peers, weigh: &dyn Weigh, sources: Weights) {
        let (hosts, own) = (peers.count(), peers.index());
        self.begin_wave(shards + hosts);
        if hosts == 1 {
            self.route_by::<H>(|state| owner(state, shards));
        } else {
            self.route_by::<H>(|state| {
                let host = host(state, hosts);
                std::hint::select_unpredictable(host == own, owner(state, shards), shards + host)
            });
        }
        if !H::WEIGHS_BY_ARRIVAL && !self.successors.endings.is_empty() {
            self.weigh_endings(weigh, sources);
        }
    }

    /// Makes it one of those whose lists are merged next.
    pub fn begin_wave(&mut self, lists: usize) {
        self.is_busy = true;
        self.routed.resize_with(lists, Vec::new);
    }

    #[inline(always)]
    fn route_by<H: Shard<N>>(&mut self, list_of: impl Fn(&State<N>) -> usize) {
        let (routed, has_met) = (&mut self.routed[..], &mut self.has_met[..]);
        for edge in &self.successors.edges {
            let list = &mut routed[list_of(&edge.to)];
            // Another core has read this memory last.
            prefetch_start(list, list.len() + LOOKAHEAD);
            list.push(*edge);
            if let Some(has_met) = has_met.get_mut(edge.label as usize).filter(|_| !H::WEIGHS_BY_ARRIVAL) {
                *has_met = true;
            }
        }
    }

    #[inline(never)]
    fn weigh_endings(&mut self, weigh: &dyn Weigh, sources: Weights) {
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
