//! The type that each operation gives, and the part of each operand's type that matters to its result.

use super::types::{Product, Type, Types};
use crate::model::problem::{Column, Operator};
use crate::read::alloy::syntax::{JOIN, Operation, PRODUCT};

impl Types<'_> {
    /// The type of the result, or what the operation asks for and does not get.
    pub fn result(self, operation: Operation, operands: &[&Type]) -> Result<Type, &'static str> {
        use Operation::*;
        let all = |holds: &dyn Fn(&Type) -> bool, result: Type, wanted| {
            if operands.iter().all(|it| holds(it)) { Ok(result) } else { Err(wanted) }
        };
        let relation = |result: Type, wanted| if result.is_relation() { Ok(result) } else { Err(wanted) };
        let is_integer = |it: &Type| it.products.contains(&vec![Column::Integers]);
        const ALIKE: &str = "relations of the same arity";
        match (operation, operands) {
            (And | Or | Not | Implies | Iff, _) => all(&|it| it.is_formula, Type::FORMULA, "formulas"),
            (If, [condition, then, otherwise]) => {
                let mut result = self.union(&[then, otherwise]);
                result.is_formula = then.is_formula && otherwise.is_formula;
                let fits = condition.is_formula && result != Type::default();
                if fits {
                    Ok(result)
                } else {
                    Err("a formula, and then two formulas or two relations of the same arity")
                }
            }
            (Has(_), _) => all(&Type::is_relation, Type::FORMULA, "a set or a relation"),
            (Count, _) => all(&Type::is_relation, Type::integer(), "a set or a relation"),
            (Sum, _) => all(&|it| it.with_arity(1).is_relation(), Type::integer(), "a set"),
            (Less, _) => all(&is_integer, Type::FORMULA, "integers"),
            (Arithmetic(_), _) => all(&is_integer, Type::integer(), "integers"),
            (In | Equal | Disjoint, _) => relation(self.union(operands), ALIKE).map(|_| Type::FORMULA),
            (TotalOrder, _) if operands.iter().zip([1, 1, 2]).all(|(it, n)| it.with_arity(n).is_relation()) => {
                Ok(Type::FORMULA)
            }
            (TotalOrder, _) => Err("two sets and a binary relation"),
            (Union | Relational(Operator::Override), _) => relation(self.union(operands), ALIKE),
            (Relational(Operator::Difference), [a, b]) => relation(a.shaped_like(b), ALIKE),
            (Relational(Operator::Intersection), [a, b]) => relation(self.intersect(a, b), ALIKE),
            (Transpose | Closure | ReflexiveClosure, [a]) => {
                let pairs = relation(a.with_arity(2), "a binary relation")?;
                Ok(match operation {
                    Transpose => transposed(&pairs),
                    Closure => self.closure(pairs),
                    _ => Type::of(vec![Column::Universe; 2]),
                })
            }
            (_, [a, b]) => match self.combine(operation, a, b) {
                wide if wide.arities().any(|arity| arity > Type::MOST_COLUMNS) => Err("relations with fewer columns"),
                result => relation(
                    result,
                    match operation {
                        JOIN => "two relations, of which one has two columns or more",
                        Relational(Operator::Domain) => "a set, and then a relation",
                        Relational(Operator::Range) => "a relation, and then a set",
                        _ => "sets or relations",
                    },
                ),
            },
            _ => unreachable!("the parser gives each operation its number of operands"),
        }
    }

    fn union(self, operands: &[&Type]) -> Type {
        let common = operands.iter().fold(Type::empty(operands[0].arities()), |common, it| common.shaped_like(it));
        operands.iter().fold(common.clone(), |union, it| self.merge(union, &it.shaped_like(&common)))
    }

    /// For a join, a product or a restriction.
    pub fn combine(self, operation: Operation, left: &Type, right: &Type) -> Type {
        let arities = left.arities().flat_map(|a| right.arities().filter_map(move |b| arity(operation, a, b)));
        self.pairwise(Type::empty(arities), (left, right), |a, b| self.combine_products(operation, a, b))
    }

    fn combine_products(self, operation: Operation, left: &[Column], right: &[Column]) -> Option<Product> {
        arity(operation, left.len(), right.len())?;
        let Operation::Relational(operator) = operation else { return Some([left, right].concat()) };
        let (&last, before) = left.split_last()?;
        let shared = [self.meet(last, right[0])?];
        Some([before, &shared[..usize::from(operator != Operator::Join)], &right[1..]].concat())
    }

    fn closure(self, pairs: Type) -> Type {
        let mut reached = pairs.clone();
        loop {
            let further = self.merge(reached.clone(), &self.combine(JOIN, &reached, &pairs));
            if further == reached {
                return reached;
            }
            reached = further;
        }
    }

    /// What matters of each operand, if `wanted` is what matters of the result. It tells fields of one name apart.
    pub fn relevant(self, operation: Operation, operands: &[&Type], wanted: &Type) -> Vec<Type> {
        use Operation::*;
        let each = |part: &dyn Fn(&Type) -> Type| operands.iter().map(|it| part(it)).collect();
        match (operation, operands) {
            (And | Or | Not | Implies | Iff, _) => each(&|_| Type::FORMULA),
            (If, [_, a, b]) => vec![Type::FORMULA, self.intersect(a, wanted), self.intersect(b, wanted)],
            (Has(_) | Count, _) => each(&|it| it.shaped_like(it)),
            (Sum | Less | Arithmetic(_), _) => each(&|_| Type::integer()),
            (Equal, [a, b]) if self.intersects(a, b) => each(&|_| self.intersect(a, b)),
            (Equal | Disjoint, _) => each(&|it| operands.iter().fold(it.clone(), |it, other| it.shaped_like(other))),
            (In, [a, b]) => vec![a.shaped_like(b), self.intersect(a, b)],
            (TotalOrder, _) => {
                let set = operands[0].with_arity(1);
                vec![set.clone(), set.clone(), self.combine(PRODUCT, &set, &set)]
            }
            (Union | Relational(Operator::Override | Operator::Intersection), _) => {
                each(&|it| self.intersect(it, wanted))
            }
            (Relational(Operator::Difference), [_, b]) => vec![wanted.clone(), self.intersect(b, wanted)],
            (Transpose, _) => each(&|it| self.intersect(it, &transposed(wanted))),
            (Closure | ReflexiveClosure, _) => each(&|it| self.on_paths(it.with_arity(2), wanted)),
            _ => self.divide(operation, (operands[0], operands[1]), wanted).into(),
        }
    }

    /// The pairs that can lie on a path between the ends of a wanted pair.
    fn on_paths(self, pairs: Type, wanted: &Type) -> Type {
        let closure = self.closure(pairs.clone());
        let leads = |from, to| self.meet(from, to).is_some() || self.intersects(&closure, &Type::of(vec![from, to]));
        self.pairwise(Type::empty([2]), (&pairs, &wanted.with_arity(2)), |step, ends| {
            (leads(ends[0], step[0]) && leads(step[1], ends[1])).then(|| step.to_vec())
        })
    }

    /// What the two sides of a join, a product or a restriction give to the wanted tuples. If that is nothing, what they
    /// give to tuples of the wanted arity, and failing that, whatever has arities that fit.
    fn divide(self, operation: Operation, (left, right): (&Type, &Type), wanted: &Type) -> [Type; 2] {
        let fits = |a, b| arity(operation, a, b).is_some_and(|arity| wanted.with_arity(arity).is_relation());
        let (mut exact, mut loose) = (Vec::new(), Vec::new());
        for (a, b) in left.products.iter().flat_map(|a| right.products.iter().map(move |b| (a, b))) {
            let Some(result) = self.combine_products(operation, a, b).filter(|_| fits(a.len(), b.len())) else {
                continue;
            };
            loose.push([a.clone(), b.clone()]);
            for mut row in wanted.products.iter().filter_map(|it| self.overlap(it, &result)) {
                if operation == JOIN {
                    row.insert(a.len() - 1, self.meet(a[a.len() - 1], b[0]).expect("they are joined"));
                }
                exact.push([row[..a.len()].to_vec(), row[row.len() - b.len()..].to_vec()]);
            }
        }
        let pairs = if exact.is_empty() { loose } else { exact };
        if pairs.is_empty() {
            let of_left = Type::empty(left.arities().filter(|&a| right.arities().any(|b| fits(a, b))));
            let of_right = Type::empty(right.arities().filter(|&b| left.arities().any(|a| fits(a, b))));
            return [left.shaped_like(&of_left), right.shaped_like(&of_right)];
        }
        [0, 1].map(|side| self.add(Type::default(), pairs.iter().map(|pair| pair[side].clone())))
    }
}

/// The arity of a join, a product or a restriction, if it has one.
fn arity(operation: Operation, left: usize, right: usize) -> Option<usize> {
    match operation {
        JOIN => (left + right > 2).then(|| left + right - 2),
        Operation::Relational(Operator::Domain) => (left == 1).then_some(right),
        Operation::Relational(Operator::Range) => (right == 1).then_some(left),
        _ => Some(left + right),
    }
}

fn transposed(relation: &Type) -> Type {
    let mut pairs = relation.with_arity(2);
    pairs.products.iter_mut().for_each(|pair| pair.reverse());
    pairs
}
