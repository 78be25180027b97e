//! A run as one line of JSON.

use serde::Serialize;

use super::{Role, escape_unprintable};
use crate::outcome::{Event, FaultKind, Run, Verdict};
use crate::write::words::verdict_name;

/// The run as one JSON object, ending in a line break. `with_steps` adds who sends and who receives each token.
/// A run with a numbered instance always has that, since its names alone may be those of another run.
pub fn run_line(run: &Run, with_steps: bool) -> String {
    let mut parties = run.tokens.iter().flat_map(|token| token.from.iter().chain(&token.to));
    let with_steps = with_steps || parties.any(|party| party.ends_with(']'));
    let line = Line {
        check: &run.check.name,
        binding: Role::all(&run.check.binding),
        verdict: verdict_name(if run.fault.is_some() { Verdict::Fail } else { Verdict::Pass }),
        kind: run.fault.map(FaultKind::name),
        run: run.tokens.iter().map(|token| token.name.as_str()).collect(),
        steps: with_steps.then(|| run.tokens.iter().copied().map(Step::new).collect()),
    };
    escape_unprintable(serde_json::to_string(&line).expect("every key is a string")) + "\n"
}

#[derive(Serialize)]
struct Line<'a> {
    check: &'a str,
    binding: Vec<Role<'a>>,
    verdict: &'static str,
    kind: Option<&'static str>,
    run: Vec<&'a str>,
    #[serde(skip_serializing_if = "Option::is_none")]
    steps: Option<Vec<Step<'a>>>,
}

#[derive(Serialize)]
struct Step<'a> {
    name: &'a str,
    from: Option<&'a str>,
    to: Option<&'a str>,
}

impl<'a> Step<'a> {
    fn new(token: &'a Event) -> Self {
        Self { name: &token.name, from: token.from.as_deref(), to: token.to.as_deref() }
    }
}
