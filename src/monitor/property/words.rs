//! Properties, and what decides them, in words.

use super::atoms::each;
use super::{Automaton, Decision, patterns};
use crate::machine::Letter;
use crate::model::{Claim, EventPattern, Expression, Form, Ident, Indexed, Operator};
use crate::source::{Diagnostic, Names};

impl Automaton<'_> {
    /// What is wrong with a run that ends in `decision`, as a clause.
    ///
    /// # Errors
    ///
    /// If it shows the property itself to be wrong.
    pub fn explain(&self, decision: Decision) -> Result<String, Diagnostic> {
        let (names, state) = (self.atoms.names, |place| &self.states[place as usize].name);
        let any_of = |events: &[EventPattern]| {
            Vec::from_iter(events.iter().map(|it| format!("`{}`", event(it, names)))).join(" or ")
        };
        Ok(match (&self.property.claim, decision) {
            (_, Decision::Unclear(place, one, other)) => {
                let [one, other] = [one, other].map(|at| self.atoms.span(at.into()));
                return Err(patterns::unclear(state(place)).at(one, "").at(other, "it matches this too"));
            }
            (Claim::Never { sequence, until }, _) => {
                let mut backwards = sequence.iter().rev().map(|events| any_of(events));
                let last = format!("{} occurs", backwards.next().unwrap_or_default());
                let until =
                    until.iter().filter(|_| sequence.len() > 1).map(|it| format!(", with no {} between", any_of(it)));
                std::iter::once(last).chain(backwards.map(|it| format!(" after {it}"))).chain(until).collect()
            }
            (Claim::Precedes(first, then), _) => format!("{} occurs with no {} before it", any_of(then), any_of(first)),
            (Claim::LeadsTo(first, then), _) => {
                format!("the run finishes with no {} after {}", any_of(then), any_of(first))
            }
            (Claim::Possible(events), _) => format!("no run has {}", any_of(events)),
            (Claim::Invariant(condition), _) => format!("`{}` does not hold", expression(condition, names)),
            (Claim::Automaton(_), Decision::Now(place)) => {
                format!("the property's state `{}` has no transition for an event of the last step", state(place))
            }
            (Claim::Automaton(_), Decision::AtEnd(place)) => {
                format!("the run finishes in the property's state `{}`, which does not accept", state(place))
            }
            (_, Decision::Now(_)) => "the formula is false of this run, however it goes on".to_owned(),
            (_, Decision::AtEnd(_)) => "the formula is false of this run, which then idles for ever".to_owned(),
            (_, Decision::Never) => "the formula is false of this run, which goes round for ever".to_owned(),
        })
    }

    /// Says so, if the property holds only because some events are not among those `seen`.
    pub fn vacuity(&self, seen: Letter) -> Option<Diagnostic> {
        let &absent = self.premises.iter().find(|&&events| events & seen == 0)?;
        let name = &self.atoms.names[self.property.name.name];
        let message = format!("`{name}` holds only because no run has `{}`", self.either(absent));
        Some(Diagnostic::new(message).at(self.atoms.span(absent.trailing_zeros() as usize), "this never occurs"))
    }

    pub(super) fn either(&self, atoms: Letter) -> String {
        Vec::from_iter(each(atoms).map(|at| self.atoms.text(at))).join(" or ")
    }
}

pub(super) fn event(event: &EventPattern, names: &Names) -> String {
    let task = event.task.map(|task| format!("{}.", spelling(task, names))).unwrap_or_default();
    let by = event.by.as_ref().map(|by| format!(" by {}", indexed(by, names))).unwrap_or_default();
    format!("{} {task}{}{by}", event.verb.keyword(), spelling(event.name, names))
}

pub(super) fn indexed(Indexed { name, index }: &Indexed, names: &Names) -> String {
    let index = index.as_ref().map(|index| format!("[{}]", expression(index, names))).unwrap_or_default();
    format!("{}{index}", spelling(*name, names))
}

/// In quotes, if it could be taken for anything but one name.
fn spelling(name: Ident, names: &Names) -> String {
    let text = &names[name.name];
    let is_word =
        text.starts_with(char::is_alphabetic) && text.chars().all(|it| it.is_alphanumeric() || "_-".contains(it));
    if is_word && !["true", "false", "any", "none", "self"].contains(&text) {
        text.to_owned()
    } else {
        format!("{text:?}")
    }
}

/// Two expressions get the same text only if they mean the same.
pub(super) fn expression(whole: &Expression, names: &Names) -> String {
    let part = |part: &Expression, loosest: u8| match expression(part, names) {
        text if tightness(part) < loosest => format!("({text})"),
        text => text,
    };
    let own = tightness(whole);
    match &whole.form {
        Form::Number(number) => number.to_string(),
        Form::Truth(truth) => truth.to_string(),
        Form::Any => "any".to_owned(),
        Form::Nobody => "none".to_owned(),
        Form::Own => "self".to_owned(),
        Form::Sender => "sender".to_owned(),
        Form::Path(path) => Vec::from_iter(path.iter().map(|it| indexed(it, names))).join("."),
        Form::All(agent) => format!("all {}", spelling(*agent, names)),
        Form::Set(members) => format!("{{{}}}", Vec::from_iter(members.iter().map(|it| part(it, 0))).join(", ")),
        Form::Size(set) => format!("size({})", part(set, 0)),
        Form::Not(inner) => format!("not {}", part(inner, own)),
        Form::Negative(inner) => format!("-{}", part(inner, own)),
        Form::Binary(operator, pair) => {
            let left = part(&pair[0], own + u8::from(own == COMPARISON));
            format!("{left} {} {}", operator.symbol(), part(&pair[1], own + 1))
        }
    }
}

const COMPARISON: u8 = 3;

fn tightness(expression: &Expression) -> u8 {
    match expression.form {
        Form::Binary(Operator::Or, _) => 0,
        Form::Binary(Operator::And, _) => 1,
        Form::Not(_) => 2,
        Form::Binary(Operator::Plus | Operator::Minus, _) => 4,
        Form::Binary(Operator::Times | Operator::Quotient | Operator::Remainder, _) => 5,
        Form::Binary(..) => COMPARISON,
        _ => 6,
    }
}
