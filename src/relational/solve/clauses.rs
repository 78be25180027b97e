//! From the circuit to clauses. A gate is defined only in the direction in which it is used, and one that is used once
//! is written into its user where that makes no more clauses.

use super::Failure;
use super::circuit::{Bit, Circuit, FALSE, TRUE, Values};
use super::sat::{Literal, Sat};

/// A clause with more other literals is not repeated for each operand of a conjunction in it.
const MOST_REPEATED: usize = 4;

#[derive(Clone, Default)]
struct Node {
    variable: Option<Literal>,
    /// Whether there are clauses for its being true, and for its being false.
    is_defined: [bool; 2],
    /// How many of the gates that are needed use it, up to 255.
    uses: u8,
}

pub struct Clauses<'a> {
    pub sat: Sat<'a>,
    nodes: Vec<Node>,
    /// Those that a clause names, and that have no clauses of their own yet.
    undefined: Vec<Bit>,
    /// So many of the circuit's requirements have their clauses.
    written: usize,
}

impl<'a> Clauses<'a> {
    pub fn new(sat: Sat<'a>) -> Self {
        Clauses { sat, nodes: Vec::new(), undefined: Vec::new(), written: 0 }
    }

    /// A solution of all that the circuit requires by now, in which the `assumed` bits are true as well.
    /// It stops once the solver has had so many conflicts in all.
    pub fn solve(&mut self, circuit: &mut Circuit, assumed: &[Bit], conflicts: u64) -> Result<Option<Values>, Failure> {
        if assumed.contains(&FALSE) || circuit.required.contains(&FALSE) {
            return Ok(None);
        }
        self.count_uses(circuit, [&circuit.required[self.written..], assumed].concat());
        while let Some(&bit) = circuit.required.get(self.written) {
            // The operands of a conjunction that is required are required themselves.
            let operands = circuit.operands(bit.node());
            if operands.is_empty() {
                let literal = self.literal(bit);
                self.sat.add(vec![literal]);
            } else if bit.is_negated() {
                self.write(circuit, Vec::new(), negations(operands));
            }
            self.written += 1;
            self.define(circuit)?;
        }
        let assumptions = Vec::from_iter(assumed.iter().filter(|&&bit| bit != TRUE).map(|&bit| self.literal(bit)));
        self.define(circuit)?;
        let has_solution = self.sat.solve(&assumptions, conflicts)?;
        let input = |node: usize| self.nodes[node].variable.is_some_and(|it| self.sat.is_true(it));
        Ok(has_solution.then(|| Values::new(circuit, input)))
    }

    fn count_uses(&mut self, circuit: &Circuit, mut pending: Vec<Bit>) {
        self.nodes.resize(circuit.node_count(), Node::default());
        while let Some(bit) = pending.pop() {
            let uses = &mut self.nodes[bit.node()].uses;
            *uses = uses.saturating_add(1);
            if *uses == 1 {
                pending.extend(circuit.operands(bit.node()));
            }
        }
        // The solver begins with its first variables, and makes them false. So the first instance tends to be small.
        for (index, node) in self.nodes.iter_mut().enumerate().skip(1) {
            if node.uses > 0 && circuit.operands(index).is_empty() {
                node.variable.get_or_insert_with(|| self.sat.variable());
            }
        }
    }

    fn literal(&mut self, bit: Bit) -> Literal {
        let node = &mut self.nodes[bit.node()];
        if !std::mem::replace(&mut node.is_defined[usize::from(bit.is_negated())], true) {
            self.undefined.push(bit);
        }
        let variable = *node.variable.get_or_insert_with(|| self.sat.variable());
        if bit.is_negated() { !variable } else { variable }
    }

    /// Writes that each gate which a clause has named means what it should.
    fn define(&mut self, circuit: &mut Circuit) -> Result<(), Failure> {
        while let Some(bit) = self.undefined.pop() {
            let (operands, literal) = (circuit.operands(bit.node()), self.literal(bit));
            if !bit.is_negated() {
                operands.iter().for_each(|&operand| self.write(circuit, vec![!literal], vec![operand]));
            } else if !operands.is_empty() {
                self.write(circuit, vec![!literal], negations(operands));
            }
            circuit.meter.spend(operands.len())?;
        }
        circuit.meter.spend(1)
    }

    /// Writes that one of the literals or one of the bits is true.
    fn write(&mut self, circuit: &Circuit, literals: Vec<Literal>, bits: Vec<Bit>) {
        let mut pending = vec![(literals, bits)];
        while let Some((mut literals, bits)) = pending.pop() {
            let Some(conjunctions) = self.flatten(circuit, &mut literals, bits) else { continue };
            match Vec::from_iter(conjunctions.iter().map(|bit| circuit.operands(bit.node())))[..] {
                [operands] if literals.len() <= MOST_REPEATED => {
                    pending.extend(operands.iter().map(|&operand| (literals.clone(), vec![operand])));
                }
                // So an equivalence needs no variables for its halves.
                [&[a, b], &[c, d]] if literals.len() <= 1 => {
                    pending.extend([[a, c], [a, d], [b, c], [b, d]].map(|pair| (literals.clone(), pair.to_vec())));
                }
                _ => {
                    literals.extend(conjunctions.into_iter().map(|bit| self.literal(bit)));
                    self.sat.add(literals);
                }
            }
        }
    }

    /// Adds the bits to a clause, but for the conjunctions that nothing else uses, which it gives. None if one is true.
    fn flatten(&mut self, circuit: &Circuit, literals: &mut Vec<Literal>, mut bits: Vec<Bit>) -> Option<Vec<Bit>> {
        let mut conjunctions = Vec::new();
        while let Some(bit) = bits.pop() {
            let operands = circuit.operands(bit.node());
            match circuit.settled(bit) {
                TRUE => return None,
                FALSE => {}
                _ if operands.is_empty() || self.nodes[bit.node()].uses > 1 => literals.push(self.literal(bit)),
                _ if bit.is_negated() => bits.extend(negations(operands)),
                _ => conjunctions.push(bit),
            }
        }
        Some(conjunctions)
    }
}

fn negations(bits: &[Bit]) -> Vec<Bit> {
    bits.iter().map(|&bit| !bit).collect()
}
