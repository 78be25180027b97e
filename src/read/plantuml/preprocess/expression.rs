//! Evaluates expressions as they are read.

use super::Preprocessor;
use super::substitute::name;
use super::value::{Value, depends_on_unknown, is_true, text, truth, unknown, unknown_among};
use crate::read::errors::quote;
use crate::read::plantuml::cursor::Cursor;
use crate::source::Diagnostic;

/// From those that bind least.
const OPERATORS: &[&[&str]] = &[&["||"], &["&&"], &["==", "!="], &["<=", ">=", "<", ">"], &["+", "-"], &["*", "/"]];

impl Preprocessor<'_> {
    pub(super) fn holds(&mut self, condition: &str) -> Result<bool, Diagnostic> {
        let value = self.evaluate(condition)?;
        depends_on_unknown(value.as_str().unwrap_or_default(), self.at).map(|()| is_true(&value))
    }

    /// The value of all of `written`.
    pub(super) fn evaluate(&mut self, written: &str) -> Result<Value, Diagnostic> {
        self.spend(written.len())?;
        let mut cursor = Cursor(written);
        let value = self.expression(&mut cursor)?;
        if cursor.0.is_empty() || cursor.0 == ";" { Ok(value) } else { Err(self.unreadable(cursor)) }
    }

    pub(super) fn expression(&mut self, cursor: &mut Cursor) -> Result<Value, Diagnostic> {
        self.deeper(|this| this.operation(cursor, 0))
    }

    /// Operands with the operators from `level` on.
    fn operation(&mut self, cursor: &mut Cursor, level: usize) -> Result<Value, Diagnostic> {
        let mut left = self.operand(cursor)?;
        loop {
            cursor.skip_spaces();
            let found = (level..OPERATORS.len()).find_map(|level| Some((level, cursor.eat_any(OPERATORS[level])?)));
            let Some((level, operator)) = found else { return Ok(left) };
            let right = self.deeper(|this| this.operation(cursor, level + 1))?;
            left = operate(&left, operator, &right).ok_or_else(|| self.error(format!("`{operator}` fails here")))?;
            self.spend_on(&left)?;
        }
    }

    fn operand(&mut self, cursor: &mut Cursor) -> Result<Value, Diagnostic> {
        cursor.skip_spaces();
        if let Some(quoted) = cursor.between("\"", "\"").or_else(|| cursor.between("'", "'")) {
            return Ok(quoted.into());
        }
        if cursor.eat("(") {
            let value = self.expression(cursor)?;
            return if cursor.eat(")") { Ok(value) } else { Err(self.unreadable(*cursor)) };
        }
        if cursor.0.starts_with(['{', '[']) {
            let mut values = serde_json::Deserializer::from_str(cursor.0).into_iter();
            let value = values.next().and_then(Result::ok).ok_or_else(|| self.error("this is not JSON"))?;
            cursor.take(values.byte_offset());
            return Ok(value);
        }
        let start = *cursor;
        let word = name(cursor);
        if !word.is_empty() && cursor.0.starts_with('(') {
            return self.call(word, cursor);
        }
        if let Some(value) = self.read(word, cursor)? {
            if let Some(held) = value.as_str().filter(|_| cursor.0.starts_with('.')) {
                let error = self.error(format!("{} holds the text {}, which has no members", quote(word), quote(held)));
                return Err(error.help("to pass on a JSON value, write its variable without quotes".to_owned()));
            }
            return Ok(value);
        }
        // Any other word is a number, or stands for itself.
        *cursor = start;
        let sign = if cursor.eat("-") { "-" } else { "" };
        match cursor.take_while(|it| !it.is_whitespace() && !"\"'()],;+-*/<>=!&|".contains(it)) {
            "" => Err(self.unreadable(start)),
            word if word.starts_with('$') && self.expansion.library.is_some() => Ok(unknown(word)),
            word => {
                let word = format!("{sign}{word}");
                Ok(word.parse::<i64>().map_or(word.into(), Value::from))
            }
        }
    }

    fn unreadable(&self, rest: Cursor) -> Diagnostic {
        match rest.0 {
            "" => self.error("this expression is cut short"),
            rest => self.error(format!("this expression cannot be read from {} on", quote(rest))),
        }
    }
}

fn operate(left: &Value, operator: &str, right: &Value) -> Option<Value> {
    let numbers = left.as_i64().zip(right.as_i64());
    if operator == "+" && numbers.is_none() {
        return Some((text(left) + &text(right)).into());
    }
    if let Some(unknown) = unknown_among([left, right]) {
        return Some(unknown);
    }
    let order = || numbers.map_or_else(|| text(left).cmp(&text(right)), |(left, right)| left.cmp(&right));
    Some(match (operator, numbers) {
        ("||", _) => truth(is_true(left) || is_true(right)),
        ("&&", _) => truth(is_true(left) && is_true(right)),
        ("==", _) => truth(order().is_eq()),
        ("!=", _) => truth(order().is_ne()),
        ("<=", _) => truth(order().is_le()),
        (">=", _) => truth(order().is_ge()),
        ("<", _) => truth(order().is_lt()),
        (">", _) => truth(order().is_gt()),
        ("+", Some((left, right))) => left.checked_add(right)?.into(),
        ("-", Some((left, right))) => left.checked_sub(right)?.into(),
        ("*", Some((left, right))) => left.checked_mul(right)?.into(),
        ("/", Some((left, right))) => left.checked_div(right)?.into(),
        _ => format!("{}{operator}{}", text(left), text(right)).into(),
    })
}
