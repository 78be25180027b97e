//! Designs with known answers, from `tests/cases/conformance.jsonl`.

use plancheck::conformance::{Loops, Settings};
use plancheck::outcome::{Counts, FaultKind, Verdict};
use serde::Deserialize;
use serde_json::{Value, json};

use crate::interpreter::Coverage;

#[derive(Deserialize)]
pub struct Case {
    pub name: String,
    pub design: String,
    args: Vec<String>,
    expect: Value,
}

pub fn all() -> Vec<Case> {
    let lines = include_str!("../cases/conformance.jsonl").lines();
    lines.map(|line| serde_json::from_str(line).expect("each line is a case")).collect()
}

impl Case {
    pub fn settings(&self) -> Settings {
        let mut settings = Settings::default();
        settings.from =
            self.value_of("--from").into_iter().flat_map(|list| list.split(',')).map(str::to_owned).collect();
        settings.loops = if self.value_of("--loops") == Some("once") { Loops::Once } else { Loops::Exact };
        settings.prune = !self.args.iter().any(|arg| arg == "--no-prune");
        settings
    }

    /// The reference to check, if the design has several.
    pub fn only(&self) -> Option<&str> {
        self.value_of("--only")
    }

    /// How an answer differs from the known one, if it does.
    pub fn difference(&self, verdict: Verdict, counts: Option<&Counts>, coverage: Option<Coverage>) -> Option<String> {
        let mut got = json!({ "verdict": format!("{verdict:?}").to_lowercase() });
        if let Some(counts) = counts {
            got["passing"] = counts.passing.to_string().into();
            got["failing"] = counts.failing().to_string().into();
            for kind in FaultKind::ALL {
                got["by_kind"][kind.name()] = counts.by_kind[kind as usize].to_string().into();
            }
        }
        if let Some(Coverage { flows, covered }) = coverage {
            got["coverage"] = json!({ "flows": flows, "covered": covered });
        }
        let differs = !agrees(&got, &self.expect);
        differs.then(|| format!("{} {:?}\n     got {got}\nexpected {}", self.name, self.args, self.expect))
    }

    fn value_of(&self, flag: &str) -> Option<&str> {
        self.args.iter().skip_while(|arg| *arg != flag).nth(1).map(String::as_str)
    }
}

/// A case checks only the keys that it has.
fn agrees(got: &Value, expected: &Value) -> bool {
    match expected {
        Value::Object(keys) => keys.iter().all(|(key, value)| agrees(&got[key], value)),
        _ => got == expected,
    }
}
