//! The requests and replies of the line protocol.

use std::collections::{BTreeMap, BTreeSet};

use serde::de::{DeserializeOwned, IgnoredAny};
use serde::{Deserialize, Serialize};
use serde_json::value::RawValue;

use crate::purpose::plot::Stage;

/// Deeper parts of a state are compared as they are written.
const MOST_DEPTH: usize = 64;

#[derive(Serialize)]
#[serde(tag = "op", rename_all = "lowercase")]
pub(super) enum Request<'a> {
    Init { protocol: u32, member: String, senses: Vec<String>, does: Vec<String>, seed: u64 },
    Step { stimuli: BTreeMap<String, Stage>, choice: usize },
    Save,
    Restore { state: &'a RawValue },
}

#[derive(Deserialize)]
pub(super) struct Initialised {
    #[serde(default)]
    pub snapshot: bool,
}

#[derive(Deserialize)]
pub(super) struct Stepped {
    pub actions: Vec<String>,
    pub facts: Option<BTreeSet<String>>,
    pub choices: Option<usize>,
}

#[derive(Deserialize)]
pub(super) struct Saved {
    pub state: Box<RawValue>,
}

#[derive(Deserialize)]
pub(super) struct Restored {}

/// The reply in `line`, or else what is wrong with it, as a clause about the program.
pub(super) fn parse<T: DeserializeOwned>(line: &str) -> Result<T, String> {
    let line = line.trim_start_matches('\u{feff}');
    // serde would take a list for an object's fields.
    serde_json::from_str::<BTreeMap<String, IgnoredAny>>(line)
        .map_err(|cause| format!("wrote a line that is no JSON object ({cause})"))?;
    serde_json::from_str(line).map_err(|cause| format!("gave a reply that does not fit its request ({cause})"))
}

/// Text that is the same for equal values. Numbers keep their digits, so none is rounded on its way back.
pub(super) fn canonical(value: &RawValue) -> String {
    canonical_below(value.get(), MOST_DEPTH).unwrap_or_else(|| value.get().to_owned())
}

fn canonical_below(text: &str, depth: usize) -> Option<String> {
    let inner = |value: &RawValue| canonical_below(value.get(), depth - 1).unwrap_or_else(|| value.get().to_owned());
    let quoted = |string: &str| serde_json::Value::from(string).to_string();
    Some(match text.bytes().next().filter(|_| depth > 0)? {
        b'{' => {
            let fields: BTreeMap<String, &RawValue> = serde_json::from_str(text).ok()?;
            let fields = fields.into_iter().map(|(key, value)| format!("{}:{}", quoted(&key), inner(value)));
            format!("{{{}}}", Vec::from_iter(fields).join(","))
        }
        b'[' => {
            let items: Vec<&RawValue> = serde_json::from_str(text).ok()?;
            format!("[{}]", Vec::from_iter(items.into_iter().map(inner)).join(","))
        }
        b'"' => quoted(&serde_json::from_str::<String>(text).ok()?),
        _ => return None,
    })
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn equal_values_have_one_text_and_numbers_keep_their_digits() {
        let text = |json: &str| canonical(&parse::<Saved>(json).unwrap().state);
        let state = text(r#"{"state": {"b": [340282366920938463463374607431768211457, 0.1], "a": "\u00e9"}}"#);
        assert_eq!(state, r#"{"a":"é","b":[340282366920938463463374607431768211457,0.1]}"#);
        assert_eq!(text(r#"{"state": null}"#), "null");
        let deep = "[".repeat(10_000) + &"]".repeat(10_000);
        assert_eq!(text(&format!(r#"{{"state": {deep}}}"#)), deep);
    }
}
