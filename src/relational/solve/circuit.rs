//! A Boolean circuit of conjunctions and negations, in which equal gates are one.

use std::ops::Not;

use indexmap::IndexSet;
use smallvec::{SmallVec, smallvec};

use super::{Effort, Failure};

/// What an operand costs in the end: here, in the clauses, and in the solver's lists.
const BYTES_PER_OPERAND: u64 = 100;
/// Nodes are numbered in 31 bits.
const MOST_OPERANDS: u64 = 1 << 30;
const WORK_BETWEEN_LOOKS: usize = 1 << 14;
/// Up to so many bits are kept apart pair by pair, which needs no further variables.
const FEW: usize = 6;

/// A node or its negation.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Bit(u32);

pub const TRUE: Bit = Bit(0);
pub const FALSE: Bit = Bit(1);

impl Bit {
    fn of_node(node: usize) -> Bit {
        Bit((node as u32) << 1)
    }

    pub fn node(self) -> usize {
        (self.0 >> 1) as usize
    }

    pub fn is_negated(self) -> bool {
        self.0 & 1 == 1
    }

    pub fn negated_if(self, is_negated: bool) -> Bit {
        Bit(self.0 ^ u32::from(is_negated))
    }
}

impl Not for Bit {
    type Output = Bit;

    fn not(self) -> Bit {
        self.negated_if(true)
    }
}

type Operands = SmallVec<[Bit; 4]>;

pub struct Circuit<'a> {
    /// A gate is its operands, which are earlier nodes. An input is itself alone.
    nodes: IndexSet<Operands, ahash::RandomState>,
    /// For each node, the constant that the requirements so far make it, or itself.
    settled: Vec<Bit>,
    /// What must be true.
    pub required: Vec<Bit>,
    pub effort: &'a Effort<'a>,
    /// In operands.
    size: u64,
    work: usize,
}

impl<'a> Circuit<'a> {
    pub fn new(effort: &'a Effort<'a>) -> Self {
        let nodes = IndexSet::from_iter([smallvec![TRUE]]);
        Circuit { nodes, settled: vec![TRUE], required: Vec::new(), effort, size: 0, work: 0 }
    }

    pub fn node_count(&self) -> usize {
        self.nodes.len()
    }

    /// None for an input.
    pub fn operands(&self, node: usize) -> &[Bit] {
        let operands = &self.nodes[node];
        if operands.len() == 1 { &[] } else { operands }
    }

    pub fn input(&mut self) -> Bit {
        self.node(smallvec![Bit::of_node(self.nodes.len())])
    }

    fn node(&mut self, operands: Operands) -> Bit {
        let count = operands.len() as u64;
        let (node, is_new) = self.nodes.insert_full(operands);
        if is_new {
            self.size += count;
            self.settled.push(Bit::of_node(node));
        }
        self.settled[node]
    }

    /// The bit, or the constant that it is required to be.
    pub fn settled(&self, bit: Bit) -> Bit {
        self.settled[bit.node()].negated_if(bit.is_negated())
    }

    /// Makes the bit true in every solution, so that later gates can take it as a constant.
    pub fn require(&mut self, bit: Bit) {
        let mut pending = vec![bit];
        while let Some(bit) = pending.pop() {
            match self.settled(bit) {
                TRUE => continue,
                FALSE => return self.required.push(FALSE),
                _ => self.settled[bit.node()] = TRUE.negated_if(bit.is_negated()),
            }
            self.required.push(bit);
            if !bit.is_negated() {
                pending.extend(self.operands(bit.node()).iter().rev());
            }
        }
    }

    pub fn and(&mut self, a: Bit, b: Bit) -> Bit {
        let (a, b) = (self.settled(a), self.settled(b));
        match (a.min(b), a.max(b)) {
            (TRUE, other) => other,
            (FALSE, _) => FALSE,
            (a, b) if a == b => a,
            (a, b) if a == !b => FALSE,
            (a, b) => self.node(smallvec![a, b]),
        }
    }

    pub fn all(&mut self, bits: impl IntoIterator<Item = Bit>) -> Bit {
        self.conjunction(bits.into_iter().collect())
    }

    fn conjunction(&mut self, mut operands: Operands) -> Bit {
        operands.retain(|bit| {
            *bit = self.settled(*bit);
            *bit != TRUE
        });
        operands.sort_unstable();
        operands.dedup();
        match operands[..] {
            [] => TRUE,
            [FALSE, ..] => FALSE,
            [only] => only,
            _ if operands.windows(2).any(|pair| pair[0] == !pair[1]) => FALSE,
            _ => self.node(operands),
        }
    }

    pub fn or(&mut self, a: Bit, b: Bit) -> Bit {
        !self.and(!a, !b)
    }

    pub fn any(&mut self, bits: impl IntoIterator<Item = Bit>) -> Bit {
        !self.all(bits.into_iter().map(Not::not))
    }

    pub fn choose(&mut self, condition: Bit, then: Bit, otherwise: Bit) -> Bit {
        if then == otherwise {
            return then;
        }
        let (first, second) = (self.or(!condition, then), self.or(condition, otherwise));
        self.and(first, second)
    }

    pub fn same(&mut self, a: Bit, b: Bit) -> Bit {
        let (forth, back) = (self.or(!a, b), self.or(a, !b));
        self.and(forth, back)
    }

    pub fn at_most_one(&mut self, bits: &[Bit]) -> Bit {
        let mut clashes = Vec::new();
        let mut earlier = Vec::new();
        for &bit in bits {
            if earlier.len() == FEW {
                earlier = vec![self.any(earlier)];
            }
            clashes.extend(earlier.iter().map(|&other| self.and(other, bit)));
            earlier.push(bit);
        }
        !self.any(clashes)
    }

    /// Whether at least 1, 2, ... of the bits are true, as far as `most`.
    pub fn tally(&mut self, bits: &[Bit], most: usize) -> Result<Vec<Bit>, Failure> {
        if bits.len() <= 1 {
            return Ok(bits.to_vec());
        }
        let (left, right) = bits.split_at(bits.len() / 2);
        let (left, right) = (self.tally(left, most)?, self.tally(right, most)?);
        let at_least = |tally: &[Bit], count: usize| count.checked_sub(1).map_or(TRUE, |index| tally[index]);
        (1..=most.min(bits.len()))
            .map(|total| {
                let shares = total.saturating_sub(right.len())..=total.min(left.len());
                let ways = Vec::from_iter(shares.map(|it| self.and(at_least(&left, it), at_least(&right, total - it))));
                self.spend(ways.len())?;
                Ok(self.any(ways))
            })
            .collect()
    }

    /// In operands.
    pub fn size(&self) -> u64 {
        self.size
    }

    /// Counts memory that is held beside the circuit.
    pub fn hold(&mut self, bytes: usize) {
        self.size += (bytes as u64).div_ceil(BYTES_PER_OPERAND);
    }

    /// Fails if so many more operands would not fit in memory.
    pub fn expect(&self, operands: u64) -> Result<(), Failure> {
        let room = (self.effort.memory / BYTES_PER_OPERAND).min(MOST_OPERANDS);
        if self.size.saturating_add(operands) > room { Err(Failure::TooLarge) } else { Ok(()) }
    }

    /// Every long loop calls this, which now and then looks at the limits.
    pub fn spend(&mut self, work: usize) -> Result<(), Failure> {
        self.work += work + 1;
        if self.work < WORK_BETWEEN_LOOKS {
            return Ok(());
        }
        self.work = 0;
        if (self.effort.should_stop)() { Err(Failure::Stopped) } else { self.expect(0) }
    }
}

/// The value of every node in one solution.
pub struct Values(Vec<bool>);

impl Values {
    pub fn new(circuit: &Circuit, input: impl Fn(usize) -> bool) -> Values {
        let mut values = Values(vec![true]);
        for node in 1..circuit.node_count() {
            let operands = circuit.operands(node);
            let value = if operands.is_empty() { input(node) } else { operands.iter().all(|&bit| values.of(bit)) };
            values.0.push(value);
        }
        values
    }

    pub fn of(&self, bit: Bit) -> bool {
        self.0[bit.node()] != bit.is_negated()
    }
}
