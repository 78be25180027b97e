//! One thread's walk over runs, a token at a time.

use fixedbitset::FixedBitSet;

use super::listing::{Listing, Node, ROOT, narrow};
use super::shard::hash;

/// A point at which runs part: the tokens that are still to be tried there, and the row of the table that judges them.
/// It stands for all runs below those tokens, so it is also the unit of work that threads hand to each other.
#[derive(Clone, Copy, Default, serde::Serialize, serde::Deserialize)]
pub(super) struct Branch {
    next: u32,
    end: u32,
    row: u32,
}

impl Branch {
    pub fn is_spent(self) -> bool {
        self.next == self.end
    }

    /// One branch for each of its tokens.
    pub fn split(self) -> impl Iterator<Item = Self> {
        (self.next..self.end).map(move |next| Self { next, end: next + 1, ..self })
    }
}

/// What the table says of a token: what may follow it, which is nothing after a fault, and how a run that stops ends.
#[derive(Clone, Copy, Default)]
pub(super) struct Entry {
    pub onward: Branch,
    /// A position in [`Listing::endings`].
    pub ending: u32,
}

/// A listing, laid out for walking.
pub(super) struct Course {
    /// For each step, the column of its token.
    tokens: Vec<u32>,
    /// A row for each node and a column for each token. Few cells of a row are used, so rows lie in each other's gaps.
    table: Vec<Entry>,
    pub start: Entry,
    endings: usize,
}

impl Course {
    pub fn new(listing: &Listing) -> Self {
        let (mut tokens, mut rows) = (Vec::with_capacity(listing.steps.len()), Vec::new());
        let (mut used, mut row) = (FixedBitSet::new(), 0);
        for node in listing.nodes() {
            let first = tokens.len();
            for step in listing.steps_from(node) {
                // A space may give one label twice, and each then needs a cell.
                let free = tokens[first..].last().map_or(0, |column| column + 1);
                tokens.push(step.label.max(free));
            }
            let cells = |row: usize| tokens[first..].iter().map(move |&column| row + column as usize);
            while cells(row).any(|cell| used.contains(cell)) {
                row += 1;
            }
            cells(row).for_each(|cell| used.grow_and_insert(cell));
            rows.push(narrow(row));
        }

        let entry = |node: Node| {
            let span = listing.span(node);
            let onward = Branch { next: span.start, end: span.end, row: rows[node as usize] };
            Entry { onward, ending: listing.ending_of[node as usize] }
        };
        let mut table = vec![Entry::default(); used.len()];
        for node in listing.nodes() {
            for step in listing.span(node).map(|step| step as usize) {
                table[rows[node as usize] as usize + tokens[step] as usize] = entry(listing.steps[step].to);
            }
        }
        Self { tokens, table, start: entry(ROOT), endings: listing.endings.len() }
    }

    /// Tells it from a course in which a branch means something else.
    pub fn fingerprint(&self) -> u64 {
        let words = |Entry { onward, ending }: &Entry| [onward.next, onward.end, onward.row, *ending];
        let all = self.tokens.iter().copied().chain(self.table.iter().flat_map(words));
        all.fold(0, |so_far, word| hash(&[so_far, word.into()]))
    }
}

/// Spare counters that keep the busy ones of two walkers off one cache line.
const PADDING: usize = 16;

/// Its counters rise by one for each token, so they would take centuries to wrap.
pub(super) struct Walker<'a> {
    course: &'a Course,
    /// The branches of the current run that have tokens left, the earliest first.
    pub branches: Vec<Branch>,
    /// For each list of endings, how often a token led to it.
    pub arrivals: Vec<u64>,
    pub tokens: u64,
}

impl<'a> Walker<'a> {
    pub fn new(course: &'a Course) -> Self {
        let arrivals = vec![0; course.endings + PADDING];
        Self { course, branches: Vec::with_capacity(course.tokens.len().min(1024)), arrivals, tokens: 0 }
    }

    /// Walks whole runs, each from the last branch of the one before, until it has fed `enough` tokens or none is left.
    #[inline(never)]
    pub fn advance(&mut self, enough: u64) {
        // As locals, these stay in registers.
        let (tokens, table, arrivals) = (&self.course.tokens[..], &self.course.table[..], &mut self.arrivals[..]);
        let mut branches = std::mem::take(&mut self.branches);
        let mut fed = 0;
        while fed < enough
            && let Some(mut branch) = branches.pop()
        {
            loop {
                let entry = &table[branch.row as usize + tokens[branch.next as usize] as usize];
                fed += 1;
                arrivals[entry.ending as usize] += 1;
                branch.next += 1;
                if !branch.is_spent() {
                    branches.push(branch);
                }
                branch = entry.onward;
                if branch.is_spent() {
                    break;
                }
            }
        }
        self.branches = branches;
        self.tokens += fed;
    }
}
