//! The variables that stand for beliefs, and the expressions that read and write them.

use super::blocks::leaf;
use super::{Emitter, Kept};
use crate::model::{Assignment, Block, Domain, Expression, Form, Ident, Indexed, Operator, Statement, Variable};
use crate::read::jason::cast::{AgentId, Instance};
use crate::read::jason::formula::{Fact, Formula};
use crate::read::jason::moves::Change;
use crate::read::jason::syntax::Key;
use crate::source::Span;

pub(super) fn expression(form: Form, span: Span) -> Expression {
    Expression { form, span }
}

pub(super) fn binary(left: Expression, operator: Operator, right: Expression) -> Expression {
    Expression { span: left.span, form: Form::Binary(operator, [left, right].into()) }
}

pub(super) fn named(name: Ident, span: Span) -> Expression {
    Indexed { name: Ident { span, ..name }, index: None }.into()
}

/// It is balanced, so that its depth stays small.
pub(super) fn joined(operator: Operator, mut parts: Vec<Expression>) -> Expression {
    const MOST_IN_A_ROW: usize = 16;
    if parts.len() > MOST_IN_A_ROW {
        let second = parts.split_off(parts.len() / 2);
        return binary(joined(operator, parts), operator, joined(operator, second));
    }
    parts.into_iter().reduce(|left, right| binary(left, operator, right)).expect("there is a part")
}

impl Emitter<'_, '_> {
    pub(super) fn declare_variables(&mut self) {
        let span = self.agent.name.span;
        let number = |number: usize| expression(Form::Number(number as i64), span);
        for (kept, &top) in &self.outline.kept[self.id] {
            let (stem, domain, is_initial) = match kept {
                Kept::Form(key, form) => {
                    let form = &self.facts.beliefs[&(self.id, key.clone())].forms[*form];
                    let arguments = form.inflow.fields[1..]
                        .iter()
                        .map(|it| it.only_constant().unwrap_or("*").trim_start_matches('"'));
                    let arguments = String::from_iter(Vec::from_iter(arguments).join(",").chars().take(60));
                    let brackets = if key.1 == 0 { String::new() } else { format!("({arguments})") };
                    (format!("has {}{brackets}", key.0), Domain::Truth, form.is_initial)
                }
                Kept::Receipts(..) => continue,
                Kept::Count(key) => (format!("count of {}", key.0), Domain::Range(number(0), number(top)), false),
                &Kept::Tellers(ref key, teller) => {
                    let domain =
                        if self.has_instances(teller) { Domain::Agent(self.agents[teller]) } else { Domain::Truth };
                    (format!("{} from {}", key.0, self.cast.agents[teller].name.0), domain, false)
                }
            };
            let name = self.naming.unique(self.id, &stem, span);
            let (is_set, initial) =
                (matches!(domain, Domain::Agent(_)), is_initial.then(|| expression(Form::Truth(true), span)));
            self.agent.variables.push(Variable { name, domain, is_set, initial });
            self.variables.insert(kept.clone(), name);
        }
    }

    pub(super) fn has_instances(&self, agent: AgentId) -> bool {
        self.cast.agents[agent].instances > 1
    }

    pub(super) fn instance(&self, (agent, number): Instance, span: Span) -> Expression {
        let index = self.has_instances(agent).then(|| expression(Form::Number(number as i64), span));
        Indexed { name: Ident { span, ..self.agents[agent] }, index }.into()
    }

    pub(super) fn sender_is_a(&self, agent: AgentId, span: Span) -> Expression {
        let sender = expression(Form::Sender, span);
        match self.has_instances(agent) {
            true => binary(sender, Operator::In, expression(Form::All(self.agents[agent]), span)),
            false => binary(sender, Operator::Equal, self.instance((agent, 1), span)),
        }
    }

    /// Where `formula` can hold, or with `hopes` false where it must, as far as the variables tell.
    pub(super) fn bound(&self, formula: &Formula, hopes: bool) -> Formula {
        formula.bound(hopes, &|fact| self.is_kept(fact))
    }

    /// It holds where `must` does, and may wherever else `may` does.
    pub(super) fn between(&self, must: &Formula, may: &Formula, span: Span) -> Expression {
        let any = expression(Form::Any, span);
        let open = match may {
            _ if may == must => return self.exactly(may, span),
            Formula::Known(true) => any,
            _ => binary(self.exactly(may, span), Operator::And, any),
        };
        if *must == Formula::FALSE { open } else { binary(self.exactly(must, span), Operator::Or, open) }
    }

    /// `formula` has only facts that are kept.
    pub(super) fn exactly(&self, formula: &Formula, span: Span) -> Expression {
        let all = |operator, parts: &mut dyn Iterator<Item = Formula>| {
            joined(operator, parts.map(|it| self.exactly(&it, span)).collect())
        };
        match formula {
            Formula::Known(holds) => expression(Form::Truth(*holds), span),
            Formula::All(parts) => all(Operator::And, &mut parts.iter().cloned()),
            Formula::Not(inner) if let Formula::All(parts) = &**inner => {
                all(Operator::Or, &mut parts.iter().cloned().map(Formula::negated))
            }
            Formula::Not(inner) => expression(Form::Not(self.exactly(inner, span).into()), span),
            Formula::Is { fact: Fact::Believes(key, form), .. } => {
                named(self.variables[&Kept::Form(key.clone(), *form)], span)
            }
            Formula::Is { fact: Fact::AtLeast(key, least), .. } => {
                let count = named(self.variables[&Kept::Count(key.clone())], span);
                binary(count, Operator::AtLeast, expression(Form::Number(*least as i64), span))
            }
            &Formula::Is { fact: Fact::SenderIs(it), .. } => {
                binary(expression(Form::Sender, span), Operator::Equal, self.instance(it, span))
            }
            Formula::Is { fact: Fact::Open(_), .. } => expression(Form::Any, span),
        }
    }

    pub(super) fn change(&mut self, key: &Key, change: Change, span: Span) -> Block<Statement> {
        let number = |number: usize| expression(Form::Number(number as i64), span);
        let kept = match change {
            Change::Form(form, _) => Kept::Form(key.clone(), form),
            Change::OneMore | Change::NoneLeft => Kept::Count(key.clone()),
            Change::Told => return self.note_teller(key, span),
        };
        let Some(&variable) = self.variables.get(&kept) else { return Vec::new() };
        let value = match change {
            Change::Form(_, holds) => expression(Form::Truth(holds), span),
            // It stays at its greatest value.
            Change::OneMore => {
                let is_full =
                    binary(named(variable, span), Operator::Quotient, number(self.outline.kept[self.id][&kept]));
                binary(binary(named(variable, span), Operator::Plus, number(1)), Operator::Minus, is_full)
            }
            _ => number(0),
        };
        set(variable, value)
    }
}

pub(super) fn set(variable: Ident, value: Expression) -> Block<Statement> {
    let span = value.span;
    leaf(Statement::Set(Assignment { variable: Ident { span, ..variable }, value }.into()), span)
}
