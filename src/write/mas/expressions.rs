//! Names, lists, expressions and types.

use super::Printer;
use super::blocks::WIDTH;
use crate::model::{Domain, Expression, Form, Ident, Indexed, Variable};
use crate::read::syntax::written;
use crate::source::Name;

/// Words that mean something else where an operand or a type is due.
const NO_OPERANDS: [&str; 4] = ["true", "false", "not", "bool"];

impl Printer<'_> {
    pub(super) fn name(self, name: Name) -> String {
        written(&self.names[name])
    }

    pub(super) fn list<'i>(self, idents: impl IntoIterator<Item = &'i Ident>) -> String {
        commas(idents.into_iter().map(|it| self.name(it.name)))
    }

    pub(super) fn expression(self, expression: &Expression) -> String {
        match &expression.form {
            Form::Number(number) => number.to_string(),
            Form::Truth(truth) => truth.to_string(),
            Form::Any => "any".into(),
            Form::Nobody => "none".into(),
            Form::Own => "self".into(),
            Form::Sender => "sender".into(),
            Form::Path(path) => Vec::from_iter(path.iter().map(|segment| self.segment(segment))).join("."),
            Form::All(agent) => format!("all {}", self.name(agent.name)),
            Form::Set(members) => format!("{{{}}}", commas(members.iter().map(|member| self.expression(member)))),
            Form::Size(set) => format!("size({})", self.expression(set)),
            Form::Not(condition) => format!("not {}", self.operand(condition)),
            Form::Negative(number) => format!("-{}", self.operand(number)),
            Form::Binary(operator, operands) => {
                let [left, right] = &**operands;
                let is_chain = matches!(left.form, Form::Binary(inner, _) if inner == *operator);
                let left = if is_chain { self.expression(left) } else { self.operand(left) };
                format!("{left} {} {}", operator.symbol(), self.operand(right))
            }
        }
    }

    pub(super) fn variable(self, Variable { name, domain, is_set, initial }: &Variable) -> String {
        let domain = match domain {
            Domain::Truth => "bool".to_owned(),
            Domain::Range(low, high) => self.range(low, high),
            Domain::Enumeration(values) => format!("{{{}}}", self.list(values)),
            Domain::Agent(agent) => self.operand_name(agent.name),
        };
        let initial = initial.as_ref().map(|it| format!(" = {}", self.expression(it))).unwrap_or_default();
        format!("var {}: {}{domain}{initial}", self.name(name.name), if *is_set { "set of " } else { "" })
    }

    pub(super) fn range(self, low: &Expression, high: &Expression) -> String {
        format!("{}..{}", self.expression(low), self.expression(high))
    }

    fn operand(self, operand: &Expression) -> String {
        let text = self.expression(operand);
        if matches!(operand.form, Form::Binary(..) | Form::Not(_)) { format!("({text})") } else { text }
    }

    fn segment(self, Indexed { name, index }: &Indexed) -> String {
        let index = index.as_ref().map(|index| format!("[{}]", self.expression(index)));
        self.operand_name(name.name) + &index.unwrap_or_default()
    }

    /// In an expression, digits are a number, and digits beside a `-` are taken for a subtraction.
    fn operand_name(self, name: Name) -> String {
        let word = self.name(name);
        let has_number = word.split('-').any(|part| part.bytes().all(|byte| byte.is_ascii_digit()));
        let needs_quotes = !word.starts_with('"') && (has_number || NO_OPERANDS.contains(&&*word));
        if needs_quotes { format!("\"{word}\"") } else { word }
    }
}

/// With commas between them, and a line break after one where the line is full.
pub(super) fn commas(items: impl IntoIterator<Item = String>) -> String {
    let (mut text, mut column) = (String::new(), 0);
    for item in items {
        let width = item.chars().count() + ", ".len();
        let is_full = column + width > WIDTH;
        if !text.is_empty() {
            text += if is_full { ",\n" } else { ", " };
        }
        column = width + if is_full { 0 } else { column };
        text += &item;
    }
    text
}
