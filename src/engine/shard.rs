//! One owner's share of the states: whole states in a dense list, found through an open-addressed index.

use super::space::{Edge, State};

/// The same on every machine, so that a state's shard is too. The low bits pick the shard, the high bits the cell.
#[inline]
pub(super) fn hash<const N: usize>(state: &State<N>) -> u64 {
    const ODD: u64 = 0x9E37_79B9_7F4A_7C15;
    let fold = |word: u64, factor: u64| {
        let product = u128::from(word) * u128::from(factor);
        product as u64 ^ (product >> 64) as u64
    };
    // Each word has its own factor, so the multiplications do not wait for each other.
    let sum = (0..N).fold(0u64, |sum, at| sum.wrapping_add(fold(state[at], ODD.wrapping_mul(2 * at as u64 + 1))));
    fold(sum, 0xD6E8_FEB8_6659_FD93)
}

const EMPTY: u32 = u32::MAX;
const FEWEST_CELLS: usize = 16;

#[derive(Default)]
pub(super) struct Shard<const N: usize> {
    /// In order of arrival.
    pub states: Vec<State<N>>,
    /// The same number of words for each state.
    pub weights: Vec<u64>,
    /// Positions in `states`. At most half of the cells are used.
    cells: Vec<u32>,
}

impl<const N: usize> Shard<N> {
    /// Forgets every state, and makes room for about `expected` new ones.
    pub fn clear(&mut self, expected: usize) {
        self.states.clear();
        self.weights.clear();
        self.reindex(expected * 4);
    }

    /// Adds the target of each edge if it is new, with a weight of `width` zeros, and lists the targets' positions.
    pub fn insert(&mut self, edges: &[Edge<N>], width: usize, positions: &mut Vec<u32>) {
        let mut len = self.states.len();
        if (len + edges.len()) * 2 > self.cells.len() {
            self.reindex((len + edges.len()) * 2);
        }
        self.states.resize(len + edges.len(), [0; N]);
        let (states, cells) = (&mut self.states[..], &mut self.cells[..]);
        positions.clear();
        positions.extend(edges.iter().map(|edge| {
            // Whether a state is new cannot be predicted. Writing it at the end first, and taking an empty cell to
            // point there, leaves collisions as the only branch.
            states[len] = edge.to;
            let mut cell = home(&edge.to, cells.len());
            loop {
                let position = cells[cell].min(len as u32);
                if same(&states[position as usize], &edge.to) {
                    cells[cell] = position;
                    len += usize::from(position as usize == len);
                    return position;
                }
                cell = (cell + 1) & (cells.len() - 1);
            }
        }));
        self.states.truncate(len);
        self.weights.resize(len * width, 0);
    }

    pub fn position(&self, state: &State<N>) -> Option<usize> {
        let mut cell = home(state, self.cells.len());
        loop {
            let position = *self.cells.get(cell)? as usize;
            if same(self.states.get(position)?, state) {
                return Some(position);
            }
            cell = (cell + 1) & (self.cells.len() - 1);
        }
    }

    fn reindex(&mut self, cells: usize) {
        let size = cells.next_power_of_two().max(FEWEST_CELLS);
        assert!(size <= 1 << 32, "a shard holds at most 2^31 states");
        self.cells.clear();
        self.cells.resize(size, EMPTY);
        for (position, state) in (0..).zip(&self.states) {
            let mut cell = home(state, size);
            while self.cells[cell] != EMPTY {
                cell = (cell + 1) & (size - 1);
            }
            self.cells[cell] = position;
        }
    }
}

#[inline]
fn home<const N: usize>(state: &State<N>, cells: usize) -> usize {
    (hash(state) >> 32) as usize & cells.wrapping_sub(1)
}

/// `==` on long arrays calls `memcmp`, which costs more than the comparison.
#[inline]
fn same<const N: usize>(a: &State<N>, b: &State<N>) -> bool {
    (0..N).fold(0, |difference, at| difference | (a[at] ^ b[at])) == 0
}
