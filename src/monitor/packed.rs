//! A monitor's position as fields of a state, and the steps that change one field only.

use ahash::{AHashMap, AHashSet};
use fixedbitset::FixedBitSet;

use super::graph::{IDLE, Kind, Monitor, NodeId};
use super::step::Position;
use crate::engine::Label;
use crate::system::{Field, FieldAllocator};

/// A node with more tokens than this before it gets no table entries, which keeps the tables near linear in size.
const MOST_REACHED: usize = 2048;

/// How one label moves one thread.
#[derive(Clone, Default)]
struct Table {
    field: Field,
    /// The value that `next` starts at.
    lowest: u64,
    /// The value after the label, or 0 where the table does not know.
    next: Box<[u32]>,
}

/// A change to one word of a state.
#[derive(Clone, Copy)]
pub struct Step {
    word: u32,
    change: u64,
}

impl Step {
    /// The state after it.
    #[inline]
    pub fn apply<const N: usize>(self, state: [u64; N]) -> [u64; N] {
        // Indexing by a variable would force the state out of the registers.
        std::array::from_fn(|at| state[at].wrapping_add(if at as u32 == self.word { self.change } else { 0 }))
    }
}

/// The fast form of a [`Monitor`].
pub struct PackedMonitor {
    /// For each thread, its field and the node of each value.
    threads: Vec<(Field, Vec<NodeId>)>,
    /// Each node's value in its thread.
    values: Vec<u32>,
    /// For each label, a table for each thread that has it.
    tables: Vec<smallvec::SmallVec<[Table; 1]>>,
    /// The values at which the tables do not tell all about the watched labels.
    unclear: Vec<(Field, FixedBitSet)>,
}

/// What a thread can reach from a node by choices alone.
#[derive(Default)]
struct Reach {
    /// Each label with the node after it.
    tokens: Vec<(Label, NodeId)>,
    /// The forks and ends, beyond which other threads move.
    frontier: Vec<NodeId>,
}

impl PackedMonitor {
    /// Lays `monitor` out in fields from `fields`. [`Self::is_clear`] looks out for the `watched` labels, and for
    /// acceptance if `watches_end`. [`Self::step`] never takes the `untabled` labels.
    pub fn new(
        monitor: &Monitor,
        watched: &FixedBitSet,
        untabled: &FixedBitSet,
        watches_end: bool,
        fields: &mut FieldAllocator,
    ) -> Self {
        let mut nodes = vec![vec![IDLE]; monitor.threads];
        let mut values = vec![0; monitor.nodes.len()];
        for (id, node) in monitor.nodes.iter().enumerate().skip(1) {
            values[id] = nodes[node.thread].len() as u32;
            nodes[node.thread].push(id as NodeId);
        }
        let threads: Vec<_> = nodes.into_iter().map(|nodes| (fields.field(nodes.len() as u64 - 1), nodes)).collect();
        let (rivals, leads_to_watched) =
            (Rivals::new(monitor, watched.len()), leads_to_watched(monitor, watched, watches_end));
        let mut tables = vec![smallvec::SmallVec::new(); watched.len()];
        let mut unclear = Vec::new();
        for (field, nodes) in &threads {
            let mut entries = AHashMap::<Label, Vec<(usize, u32)>>::new();
            let mut unclear_values = FixedBitSet::with_capacity(nodes.len());
            for (value, &id) in nodes.iter().enumerate().skip(1) {
                let Some(reach) = Reach::new(monitor, id) else {
                    unclear_values.set(value, leads_to_watched[id as usize]);
                    continue;
                };
                let mut is_unclear = reach.frontier.iter().any(|&id| leads_to_watched[id as usize]);
                for same in reach.tokens.chunk_by(|a, b| a.0 == b.0) {
                    let (label, next) = same[0];
                    let after = monitor.node(next).opens;
                    let may_stop = after.stop.is_some() || monitor.has_stop && after.end;
                    if same.len() == 1
                        && !may_stop
                        && !untabled.contains(label as usize)
                        && rivals.is_alone(label, &reach)
                    {
                        entries.entry(label).or_default().push((value, values[next as usize]));
                    } else {
                        is_unclear |= watched[label as usize];
                    }
                }
                unclear_values.set(value, is_unclear);
            }
            for (label, entries) in entries {
                let lowest = entries[0].0;
                let mut next = vec![0; entries[entries.len() - 1].0 - lowest + 1];
                entries.iter().for_each(|&(value, after)| next[value - lowest] = after);
                tables[label as usize].push(Table { field: *field, lowest: lowest as u64, next: next.into() });
            }
            unclear.extend((!unclear_values.is_clear()).then_some((*field, unclear_values)));
        }
        Self { threads, values, tables, unclear }
    }

    /// Writes `position` over the one in `state`.
    pub fn pack(&self, position: &Position, state: &mut [u64]) {
        for ((field, _), &node) in self.threads.iter().zip(position) {
            field.add(state, u64::from(self.values[node as usize]).wrapping_sub(field.get(state)));
        }
    }

    /// The position that `state` holds.
    pub fn unpack(&self, state: &[u64]) -> Position {
        self.threads.iter().map(|(field, nodes)| nodes[field.get(state) as usize]).collect()
    }

    /// How `label` changes `state`, if the tables know the one position that it leads to.
    #[inline]
    pub fn step(&self, label: Label, state: &[u64]) -> Option<Step> {
        self.tables[label as usize].iter().find_map(|table| {
            let value = table.field.get(state);
            let next = *table.next.get(value.wrapping_sub(table.lowest) as usize).filter(|&&next| next != 0)?;
            Some(Step { word: table.field.word, change: u64::from(next).wrapping_sub(value) << table.field.shift })
        })
    }

    /// The step that `label` most likely makes: a field, with its value before and after.
    pub fn usual_step(&self, label: Label) -> Option<(Field, u64, u64)> {
        // The node made first is the token's own, where a thread rests unless a choice comes before.
        self.tables[label as usize].first().map(|table| (table.field, table.lowest, table.next[0].into()))
    }

    /// Whether [`Self::step`] takes every watched label that is allowed, and acceptance, if watched, is not at hand.
    #[inline]
    pub fn is_clear(&self, state: &[u64]) -> bool {
        self.unclear.iter().all(|(field, values)| !values[field.get(state) as usize])
    }
}

impl Reach {
    fn new(monitor: &Monitor, from: NodeId) -> Option<Self> {
        let (mut reach, mut open, mut seen) = (Self::default(), vec![from], AHashSet::new());
        while let Some(id) = open.pop() {
            match &monitor.node(id).kind {
                Kind::Token { label, next, .. } => reach.tokens.push((*label, *next)),
                Kind::Fork { .. } | Kind::End { .. } => reach.frontier.push(id),
                Kind::Choice(nexts) if seen.insert(id) => open.extend(nexts),
                Kind::Boundary { next } => open.push(*next),
                Kind::Choice(_) | Kind::Join { .. } | Kind::Stop { .. } => {}
            }
            if reach.tokens.len() > MOST_REACHED {
                return None;
            }
        }
        reach.tokens.sort_unstable();
        reach.tokens.dedup();
        Some(reach)
    }
}

/// Where else than in its own thread a label could be taken at the same time.
struct Rivals {
    /// Labels that stand in two regions of one `par`.
    side_by_side: FixedBitSet,
    /// Labels that stand in two places, or in a `par` that may be held again.
    recurring: FixedBitSet,
}

impl Rivals {
    fn new(monitor: &Monitor, labels: usize) -> Self {
        let set = || FixedBitSet::with_capacity(labels);
        let (mut rivals, mut seen, mut regions) =
            (Self { side_by_side: set(), recurring: set() }, set(), AHashMap::new());
        for node in &monitor.nodes {
            let Kind::Token { label, .. } = node.kind else { continue };
            let (mut recurs, mut end) = (seen.put(label as usize), node.end);
            while let Kind::End { join: Some(join), region } = monitor.node(end).kind {
                recurs |= monitor.node(join).is_in_loop;
                if *regions.entry((label, join)).or_insert(region) != region {
                    rivals.side_by_side.insert(label as usize);
                }
                end = monitor.node(join).end;
            }
            rivals.recurring.extend(recurs.then_some(label as usize));
        }
        rivals
    }

    fn is_alone(&self, label: Label, reach: &Reach) -> bool {
        !self.side_by_side[label as usize] && (reach.frontier.is_empty() || !self.recurring[label as usize])
    }
}

/// The nodes from which something watched may be next. What follows a `par` is credited to its first region only,
/// as it cannot come before that one ends.
pub(super) fn leads_to_watched(monitor: &Monitor, watched: &FixedBitSet, watches_end: bool) -> FixedBitSet {
    let mut before = vec![Vec::new(); monitor.nodes.len()];
    let mut open = Vec::new();
    for (id, node) in monitor.nodes.iter().enumerate() {
        let nexts = match &node.kind {
            Kind::Choice(nexts) => nexts.clone(),
            Kind::Boundary { next } => vec![*next],
            Kind::Fork { join } => {
                Vec::from_iter(monitor.join(*join).iter().flat_map(|(regions, _)| *regions).copied())
            }
            Kind::End { join: Some(join), region: 0 } => Vec::from_iter(monitor.join(*join).map(|(_, next)| next)),
            _ => Vec::new(),
        };
        nexts.into_iter().for_each(|next| before[next as usize].push(id));
        let is_watched = match node.kind {
            Kind::Token { label, .. } => watched.contains(label as usize),
            Kind::End { join: None, .. } => watches_end,
            _ => false,
        };
        open.extend(is_watched.then_some(id));
    }
    let mut leads = FixedBitSet::with_capacity(monitor.nodes.len());
    while let Some(id) = open.pop() {
        if !leads.put(id) {
            open.extend(&before[id]);
        }
    }
    leads
}
