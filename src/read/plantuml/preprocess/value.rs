//! The preprocessor's values are those of JSON. A text may have a mark in it for what cannot be known here.

pub(super) use serde_json::Value;

use crate::source::{Diagnostic, Span};

/// They stand round the name of what is unknown. Both are for private use.
const MARKS: [char; 2] = ['\u{f8f0}', '\u{f8f1}'];

pub(super) fn text(value: &Value) -> String {
    value.as_str().map_or_else(|| value.to_string(), str::to_owned)
}

pub(super) fn is_true(value: &Value) -> bool {
    match value {
        Value::Number(number) => number.as_i64() != Some(0),
        Value::Bool(truth) => *truth,
        _ => value.as_str() != Some(""),
    }
}

pub(super) fn truth(holds: bool) -> Value {
    Value::from(u8::from(holds))
}

/// The value of `what`, which would need the clock, the environment or a library. It does no harm in a footer.
pub(super) fn unknown(what: &str) -> Value {
    format!("{}{what}{}", MARKS[0], MARKS[1]).into()
}

/// The first unknown that any of `values` holds.
pub(super) fn unknown_among<'a>(values: impl IntoIterator<Item = &'a Value>) -> Option<Value> {
    values.into_iter().find_map(|value| named_in(value.as_str()?)).map(unknown)
}

/// Refuses a text that decides something, if a part of it is unknown.
pub(in crate::read::plantuml) fn depends_on_unknown(text: &str, span: Span) -> Result<(), Diagnostic> {
    let Some(what) = named_in(text) else { return Ok(()) };
    let help = "nothing is fetched or run, and a check depends only on the project's files; write the value here";
    Err(Diagnostic::new(format!("this depends on `{what}`, which is not evaluated")).at(span, "").help(help.to_owned()))
}

pub(in crate::read::plantuml) fn without_unknown(text: &str) -> String {
    text.split(MARKS).step_by(2).collect()
}

fn named_in(text: &str) -> Option<&str> {
    text.split(MARKS).nth(1)
}
