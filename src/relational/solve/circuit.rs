//! A Boolean circuit of conjunctions and negations, in which equal gates are one.

use std::ops::Not;

use indexmap::IndexSet;
use smallvec::{SmallVec, smallvec};

use super::meter::Meter;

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
    pub meter: Meter<'a>,
}

impl<'a> Circuit<'a> {
    pub fn new(meter: Meter<'a>) -> Self {
        let nodes = IndexSet::from_iter([smallvec![TRUE]]);
        Circuit { nodes, settled: vec![TRUE], required: Vec::new(), meter }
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
        let count = operands.len();
        let (node, is_new) = self.nodes.insert_full(operands);
        if is_new {
            self.meter.add_gate(count);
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
