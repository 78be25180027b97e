//! From the circuit to clauses. A gate is defined only in the direction in which it is used, and one that is used once
//! is written into its user where that makes no more clauses.

use super::Failure;
use super::circuit::{Bit, Circuit, FALSE, TRUE, Values};
use super::knob;
use super::sat::{Literal, Sat};

pub struct Clauses<'a> {
    pub sat: Sat<'a>,
    /// For each node, its variable, or 0.
    variables: Vec<Literal>,
    /// For each node, whether there are clauses for its being true, and for its being false.
    is_defined: Vec<[bool; 2]>,
    /// For each node, how many of the gates that are needed use it, up to 255.
    uses: Vec<u8>,
    undefined: Vec<Bit>,
    /// So many of the circuit's requirements have their clauses.
    written: usize,
    k: [usize; 3],
}

impl<'a> Clauses<'a> {
    pub fn new(circuit: &Circuit<'a>) -> Self {
        let sat = Sat::new(circuit.effort.should_stop);
        Clauses {
            sat,
            variables: Vec::new(),
            is_defined: Vec::new(),
            uses: Vec::new(),
            undefined: Vec::new(),
            written: 0,
            k: [knob("D1", 4), knob("D2", 2), knob("FULL", 0)],
        }
    }

    /// A solution of all that the circuit requires by now, in which `assumed` is true as well.
    pub fn solve(&mut self, circuit: &mut Circuit, assumed: Bit) -> Result<Option<Values>, Failure> {
        let required = circuit.required[self.written..].to_vec();
        self.written = circuit.required.len();
        if assumed == FALSE || circuit.required.contains(&FALSE) {
            return Ok(None);
        }
        self.count_uses(circuit, &[&required[..], &[assumed]].concat());
        for bit in required {
            let operands = circuit.operands(bit.node());
            if operands.is_empty() {
                let literal = self.literal(bit);
                self.sat.add(&[literal]);
            } else if bit.is_negated() {
                self.write(circuit, Vec::new(), operands.iter().map(|&it| !it).collect());
            }
            self.define(circuit)?;
        }
        let assumptions = Vec::from_iter((assumed != TRUE).then(|| self.literal(assumed)));
        self.define(circuit)?;
        let is_true = |sat: &Sat, node: usize| self.variables[node] != 0 && sat.is_true(self.variables[node]);
        Ok(self.sat.solve(&assumptions)?.then(|| Values::new(circuit, |node| is_true(&self.sat, node))))
    }

    fn count_uses(&mut self, circuit: &Circuit, roots: &[Bit]) {
        let count = circuit.node_count();
        self.variables.resize(count, 0);
        self.is_defined.resize(count, [false; 2]);
        self.uses.resize(count, 0);
        let mut pending = roots.to_vec();
        while let Some(bit) = pending.pop() {
            let uses = &mut self.uses[bit.node()];
            *uses = uses.saturating_add(1);
            if *uses == 1 {
                pending.extend(circuit.operands(bit.node()));
            }
        }
        for node in 1..count {
            if self.uses[node] > 0 && self.variables[node] == 0 && circuit.operands(node).is_empty() {
                self.variables[node] = self.sat.variable(true);
            }
        }
    }

    fn literal(&mut self, bit: Bit) -> Literal {
        let node = bit.node();
        if self.variables[node] == 0 {
            self.variables[node] = self.sat.variable(false);
        }
        if !std::mem::replace(&mut self.is_defined[node][usize::from(bit.is_negated())], true) {
            self.undefined.push(bit);
            if self.k[2] == 1 {
                self.literal(!bit);
            }
        }
        if bit.is_negated() { -self.variables[node] } else { self.variables[node] }
    }

    /// Writes that each gate which a clause has named means what it should.
    fn define(&mut self, circuit: &mut Circuit) -> Result<(), Failure> {
        while let Some(bit) = self.undefined.pop() {
            let operands = circuit.operands(bit.node());
            let variable = self.variables[bit.node()];
            if !bit.is_negated() {
                operands.iter().for_each(|&operand| self.write(circuit, vec![-variable], vec![operand]));
            } else if !operands.is_empty() {
                self.write(circuit, vec![variable], operands.iter().map(|&it| !it).collect());
            }
            circuit.spend(operands.len())?;
        }
        circuit.spend(1)
    }

    /// Writes that one of the literals or one of the bits is true.
    fn write(&mut self, circuit: &Circuit, literals: Vec<Literal>, bits: Vec<Bit>) {
        let mut pending = vec![(literals, bits)];
        while let Some((mut literals, mut bits)) = pending.pop() {
            let mut conjunctions = Vec::new();
            while let Some(bit) = bits.pop() {
                let operands = circuit.operands(bit.node());
                let settled = circuit.settled(bit);
                if settled == FALSE {
                } else if settled == TRUE {
                    conjunctions.clear();
                    literals = vec![0];
                    break;
                } else if operands.is_empty() || self.uses[bit.node()] > 1 {
                    literals.push(self.literal(bit));
                } else if bit.is_negated() {
                    bits.extend(operands.iter().map(|&it| !it));
                } else {
                    conjunctions.push(bit);
                }
            }
            if literals == [0] {
                continue;
            }
            let size = |bit: Bit| circuit.operands(bit.node()).len();
            match conjunctions[..] {
                [only] if literals.len() <= self.k[0] => {
                    pending.extend(circuit.operands(only.node()).iter().map(|&it| (literals.clone(), vec![it])));
                }
                [a, b] if literals.len() < self.k[1] && size(a) == 2 && size(b) == 2 => {
                    for &x in circuit.operands(a.node()) {
                        pending.extend(circuit.operands(b.node()).iter().map(|&y| (literals.clone(), vec![x, y])));
                    }
                }
                _ => {
                    literals.extend(conjunctions.into_iter().map(|bit| self.literal(bit)));
                    self.sat.add(&literals);
                }
            }
        }
    }
}
