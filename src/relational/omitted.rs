//! Gives a value to each field that a record leaves out, so that it need not repeat what the facts spell out.
//!
//! A field gets the tuples that equations among the facts give it, such as `Ask.owner = A` or
//! `all v: Visit | v.schedule = methods[v.held]`, and no others. The facts are still checked afterwards.

use std::collections::BTreeSet;

use ahash::AHashSet;

use super::evaluate::{Evaluator, Numbers, Obstacle};
use crate::model::alloy::Record;
use crate::model::problem::{
    Declaration, Expression, ExpressionId, FieldId, Formula, FormulaId, Instance, Operator, Part, Problem, Tuples,
    parts,
};
use crate::source::Diagnostic;

/// `all declared | owner.field = value`, or with no owner, `field = value`.
struct Equation {
    declared: Vec<Declaration>,
    owner: Option<ExpressionId>,
    field: FieldId,
    value: ExpressionId,
    /// The fields that it cannot be worked out without.
    needs: BTreeSet<FieldId>,
}

/// The record's instance with all fields, and what was assumed of them.
pub(super) fn fill_in(
    problem: &Problem,
    record: &Record,
    numbers: Numbers,
    poll: &dyn Fn(),
) -> Result<(Instance, Vec<Diagnostic>), Obstacle> {
    let (mut instance, mut equations, mut seen) = (record.instance.clone(), Vec::new(), AHashSet::new());
    problem.facts.iter().for_each(|&fact| collect(problem, fact, &[], &mut seen, &mut equations));
    equations.retain(|it| record.omitted.contains(&it.field) && !it.needs.contains(&it.field));
    let mut defined = BTreeSet::new();
    loop {
        let waiting = BTreeSet::from_iter(equations.iter().map(|it| it.field));
        let ready = Vec::from_iter(equations.extract_if(.., |it| it.needs.is_disjoint(&waiting)));
        if ready.is_empty() {
            break;
        }
        let mut evaluator = Evaluator::new(problem, &instance, numbers, poll);
        let values = ready.iter().map(|it| it.tuples(&mut evaluator)).collect::<Result<Vec<_>, _>>()?;
        for (equation, tuples) in ready.iter().zip(values) {
            instance.fields[equation.field.0].extend(tuples);
            defined.insert(equation.field);
        }
    }
    let assumptions =
        [(true, "taken from the equations among the facts"), (false, "taken to be empty")].map(|(is_defined, how)| {
            let fields = record.omitted.iter().filter(|field| defined.contains(field) == is_defined);
            let signatures = record.unlisted.iter().filter(|_| !is_defined).map(|&id| &problem[id].name);
            let names = signatures.chain(fields.map(|&field| &problem[field].name));
            let names = Vec::from_iter(names.map(|name| format!("`{name}`"))).join(", ");
            (!names.is_empty()).then(|| Diagnostic::new(format!("not in the record, and {how}: {names}")))
        });
    Ok((instance, assumptions.into_iter().flatten().collect()))
}

fn collect(
    problem: &Problem,
    formula: FormulaId,
    declared: &[Declaration],
    seen: &mut AHashSet<FormulaId>,
    found: &mut Vec<Equation>,
) {
    match &problem[formula] {
        _ if !seen.insert(formula) => {}
        Formula::And(all) => all.iter().for_each(|&one| collect(problem, one, declared, seen, found)),
        Formula::All(more, body) => collect(problem, *body, &[declared, more].concat(), seen, found),
        &Formula::Equal(left, right) => {
            for (side, value) in [(left, right), (right, left)] {
                let (owner, field) = match problem[side] {
                    Expression::Binary(Operator::Join, owner, field) => (Some(owner), field),
                    _ => (None, side),
                };
                if let Expression::Field(field) = problem[field] {
                    let needs = fields_in(problem, declared.iter().map(|it| it.bound).chain(owner).chain([value]));
                    found.push(Equation { declared: declared.to_vec(), owner, field, value, needs });
                }
            }
        }
        _ => {}
    }
}

fn fields_in(problem: &Problem, expressions: impl Iterator<Item = ExpressionId>) -> BTreeSet<FieldId> {
    let (mut open, mut seen, mut fields) =
        (Vec::from_iter(expressions.map(Part::from)), AHashSet::new(), BTreeSet::new());
    while let Some(part) = open.pop() {
        match part {
            Part::Expression(id) if let Expression::Field(field) = problem[id] => _ = fields.insert(field),
            _ => open.extend(parts(problem, part).into_iter().filter(|&below| seen.insert(below))),
        }
    }
    fields
}

impl Equation {
    /// Of several owners together, an equation does not say which has what.
    fn tuples(&self, evaluator: &mut Evaluator) -> Result<Tuples, Obstacle> {
        let mut tuples = Tuples::new();
        evaluator.each_binding(&self.declared, &mut |evaluator| {
            let owners = self.owner.map_or(Ok(Tuples::from([Vec::new()])), |owner| evaluator.tuples(owner))?;
            if let Some(owner) = owners.first().filter(|first| owners.len() == 1 && first.len() <= 1) {
                tuples.extend(evaluator.tuples(self.value)?.into_iter().map(|rest| [owner.clone(), rest].concat()));
            }
            Ok(true)
        })?;
        Ok(tuples)
    }
}
