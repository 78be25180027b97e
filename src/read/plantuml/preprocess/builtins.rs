//! The functions whose names begin with `%`. Those that would look outside the diagram give an unknown value.

use std::path::PathBuf;

use super::Preprocessor;
use super::macros::Arguments;
use super::value::{Value, depends_on_unknown, is_true, text, truth, unknown, unknown_among};
use crate::read::errors::quote;
use crate::source::Diagnostic;

/// Whether `name(` in a text calls a builtin. `100%(at most)` and `%d(x)` do not.
pub(super) fn is_one(name: &str) -> bool {
    name.strip_prefix('%').is_some_and(|word| word == "n" || word.len() > 1 && word.starts_with(char::is_lowercase))
}

impl Preprocessor<'_> {
    pub(super) fn builtin(&mut self, name: &str, mut arguments: Vec<Value>) -> Result<Value, Diagnostic> {
        if !is_one(name) && self.expansion.library.is_none() {
            return Err(self.error(format!("there is no macro {}", quote(name))));
        }
        let first = arguments.first().map(text).unwrap_or_default();
        let path = PathBuf::from(self.files.sources.path(self.at.file));
        let value = match (name, &arguments[..]) {
            ("%invoke_procedure" | "%call_user_func", [_, ..]) => {
                depends_on_unknown(&first, self.at)?;
                let arguments = Arguments { placed: arguments.split_off(1), ..Arguments::default() };
                self.deeper(|this| this.apply(&first, arguments))?
            }
            ("%set_variable_value", [_, value]) => {
                depends_on_unknown(&first, self.at)?;
                self.set(&first, value.clone(), "global");
                "".into()
            }
            _ if let Some(unknown) = unknown_among(&arguments) => unknown,
            ("%get_variable_value", [_]) if self.is_defined(&first, true) => {
                self.variable(&first).cloned().unwrap_or_default()
            }
            ("%get_variable_value", [_]) => "".into(),
            ("%variable_exists" | "%function_exists", [_]) => truth(self.is_defined(&first, true)),
            ("%eval", [_]) => self.evaluate(&first)?,
            ("%filename", []) => path.file_name().unwrap_or_default().to_string_lossy().into(),
            ("%filename_no_extension", []) => path.file_stem().unwrap_or_default().to_string_lossy().into(),
            // Includes are looked for beside their file anyway.
            ("%dirpath", []) => ".".into(),
            _ => pure(name, &first, &arguments).unwrap_or_else(|| unknown(name)),
        };
        self.spend_on(&value).map(|()| value)
    }
}

/// `first` is the text of the first argument.
fn pure(name: &str, first: &str, arguments: &[Value]) -> Option<Value> {
    let number = |value: &Value| text(value).trim().parse::<i64>().ok();
    let count = |value| usize::try_from(number(value)?).ok();
    Some(match (name, arguments) {
        ("%true", []) => truth(true),
        ("%false", []) => truth(false),
        ("%not", [value]) => truth(!is_true(value)),
        ("%and", _) => truth(arguments.iter().all(is_true)),
        ("%or", _) => truth(arguments.iter().any(is_true)),
        ("%boolval", [_]) => truth(["1", "true"].contains(&&*first.to_lowercase())),
        ("%intval", [value]) => number(value)?.into(),
        ("%mod", [left, right]) => number(left)?.checked_rem(number(right)?)?.into(),
        ("%string", [_]) => first.into(),
        ("%upper", [_]) => first.to_uppercase().into(),
        ("%lower", [_]) => first.to_lowercase().into(),
        ("%size", [Value::Array(items)]) => items.len().into(),
        ("%size", [Value::Object(members)]) => members.len().into(),
        ("%size" | "%strlen", [_]) => first.chars().count().into(),
        ("%substr", [_, start]) => String::from_iter(first.chars().skip(count(start)?)).into(),
        ("%substr", [_, start, most]) => String::from_iter(first.chars().skip(count(start)?).take(count(most)?)).into(),
        ("%strpos", [_, part]) => {
            first.find(&text(part)).map_or(Value::from(-1), |at| first[..at].chars().count().into())
        }
        ("%splitstr", [_, marks]) => {
            let marks = ahash::AHashSet::from_iter(text(marks).chars());
            first.split(|it| marks.contains(&it)).filter(|part| !part.is_empty()).collect()
        }
        ("%json_key_exists", [object, key]) => truth(object.get(text(key)).is_some()),
        ("%str2json", [_]) => serde_json::from_str(first).ok()?,
        ("%chr", [code]) => char::from_u32(number(code)?.try_into().ok()?)?.to_string().into(),
        ("%ord", [_]) => u32::from(first.chars().next()?).into(),
        ("%newline" | "%n", []) => "\\n".into(),
        ("%breakline", []) => "\n".into(),
        ("%tab", []) => "\t".into(),
        ("%dollar", []) => "$".into(),
        ("%percent", []) => "%".into(),
        ("%backslash", []) => "\\".into(),
        _ => return None,
    })
}
