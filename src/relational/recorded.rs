//! Judges a record by evaluation alone, so that no scope limits it.

use super::evaluate::{Evaluator, Numbers, Obstacle, breach};
use super::omitted::fill_in;
use super::tell::Teller;
use crate::engine::Supervisor;
use crate::model::alloy::{Command, Model, Record, Scopes, implication};
use crate::model::problem::{Formula, FormulaId};
use crate::outcome::{Fault, FaultKind, Outcome, Warning, WarningKind};
use crate::source::{Diagnostic, Span};

/// Says in `outcome` whether the record satisfies what the command names.
pub(super) fn judge(
    model: &Model,
    record: &Record,
    command: &Command,
    supervisor: &Supervisor,
    outcome: &mut Outcome,
) -> Result<(), Diagnostic> {
    let (problem, teller, poll) = (&model.problem, Teller(model), || supervisor.poll());
    let numbers = Numbers::Exact(command.scopes.as_ref().map_or(Scopes::USUAL_BIT_WIDTH, |scopes| scopes.bit_width));
    let told = |obstacle| teller.obstacle(obstacle);
    let (instance, assumptions) = fill_in(problem, record, numbers, &poll).map_err(told)?;
    let mut evaluator = Evaluator::new(problem, &instance, numbers, &poll);
    let fault = |span: Span, message| Fault { message: Some(message), ..Fault::new(FaultKind::Counterexample, span) };
    let claims = match problem[command.goal] {
        _ if model.asks_of_facts(command) => {
            let breach = breach(problem, &instance, None).map(|breach| teller.breach(&breach));
            outcome.faults.extend(breach.map(|it| fault(it.span().unwrap_or(record.span), it.message)));
            outcome.assumptions = assumptions;
            problem.facts.clone()
        }
        Formula::Not(assertion) if command.is_check => {
            let vacuity = vacuity(model, assertion, &mut evaluator, &outcome.name).map_err(told)?;
            outcome.warnings.extend(vacuity.map(|diagnostic| Warning { kind: WarningKind::Vacuous, diagnostic }));
            vec![assertion]
        }
        _ => vec![command.goal],
    };
    for claim in claims {
        let blame = evaluator.blame(claim).map_err(told)?.map(|blame| teller.blame(&blame));
        outcome.faults.extend(blame.map(|(span, clause)| fault(span, clause)));
    }
    outcome.warnings.extend(evaluator.doubtful_width().map(|width| {
        let message = format!(
            "`Int` is taken as the integers of {width} bits and those of the record, but a number overflows that"
        );
        Warning { kind: WarningKind::Overflow, diagnostic: Diagnostic::new(message).at(outcome.span, "") }
    }));
    Ok(())
}

/// An implication says nothing of a record that breaks its premise.
fn vacuity(
    model: &Model,
    assertion: FormulaId,
    evaluator: &mut Evaluator,
    name: &str,
) -> Result<Option<Diagnostic>, Obstacle> {
    let Some((premise, _)) = implication(&model.problem, assertion) else { return Ok(None) };
    Ok(evaluator.blame(premise)?.map(|blame| {
        let (span, clause) = Teller(model).blame(&blame);
        Diagnostic::new(format!("`{name}` is vacuous: the record breaks its premise")).at(span, clause)
    }))
}
