//! Replaces the variables and the calls in a text.

use super::value::{self, Value};
use super::{Preprocessor, builtins};
use crate::read::plantuml::cursor::{Cursor, is_word};
use crate::source::Diagnostic;

/// The name of a variable or a macro, which may be empty.
pub(super) fn name<'a>(cursor: &mut Cursor<'a>) -> &'a str {
    let whole = cursor.0;
    cursor.eat_any(&["$", "%"]);
    cursor.take_while(is_word);
    &whole[..whole.len() - cursor.0.len()]
}

impl Preprocessor<'_> {
    pub(super) fn substitute(&mut self, text: &str) -> Result<String, Diagnostic> {
        self.substitute_line(text).map(Option::unwrap_or_default)
    }

    /// Gives nothing if the line calls a procedure, whose own lines then stand for it.
    pub(super) fn substitute_line(&mut self, text: &str) -> Result<Option<String>, Diagnostic> {
        let (mut cursor, mut made) = (Cursor(text), String::new());
        loop {
            made += cursor.take_while(|it| !is_word(it) && !"$%\\".contains(it));
            if cursor.0.is_empty() {
                return Ok(Some(made));
            }
            let start = cursor;
            let name = name(&mut cursor);
            if cursor.0.starts_with('(') && self.is_procedure(name) {
                self.prefix += &made;
                self.call(name, &mut cursor)?;
                let rest = self.deeper(|this| this.substitute(cursor.0))?;
                if let Some(last) = self.expansion.lines.last_mut().filter(|_| !rest.is_empty()) {
                    last.text += &rest;
                    last.is_verbatim = false;
                }
                return Ok(None);
            } else if cursor.0.starts_with('(') && (self.macros.contains_key(name) || builtins::is_one(name)) {
                made += &value::text(&self.call(name, &mut cursor)?);
            } else if let Some(value) = self.read(name, &mut cursor)? {
                // `##` joins a variable to the letters beside it.
                made.truncate(made.strip_suffix("##").unwrap_or(&made).len());
                made += &value::text(&value);
                cursor.eat("##");
            } else if name.starts_with(is_word) {
                made += name;
            } else {
                cursor = start;
                made += cursor.take(if cursor.0.starts_with("\\n") { 2 } else { 1 });
            }
        }
    }

    /// The value of the variable `name`, if there is one, or of the `.member` or `[index]` that follows it.
    pub(super) fn read(&mut self, name: &str, cursor: &mut Cursor) -> Result<Option<Value>, Diagnostic> {
        let Some(mut value) = self.variable(name).cloned() else { return Ok(None) };
        self.spend_on(&value)?;
        while value.is_object() || value.is_array() {
            let key = if let Some(member) = cursor.attempt(|it| it.eat(".").then(|| it.take_while(is_word))) {
                member.to_owned()
            } else if cursor.eat("[") {
                let index = self.expression(cursor)?;
                cursor.eat("]");
                value::text(&index)
            } else {
                break;
            };
            let part = if let (Ok(index), true) = (key.parse::<usize>(), value.is_array()) {
                value.get_mut(index)
            } else {
                value.get_mut(key)
            };
            value = part.map_or_else(|| "".into(), Value::take);
        }
        Ok(Some(value))
    }

    pub(super) fn spend_on(&mut self, value: &Value) -> Result<(), Diagnostic> {
        self.spend(value.as_str().map_or_else(|| value.to_string().len(), str::len))
    }
}
