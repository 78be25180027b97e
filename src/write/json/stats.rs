//! The JSON report of `stats`. Every field is always there and has one type, or is `null`.

use serde::Serialize;

use super::{Message, Role, of_checks};
use crate::outcome::{Figures, MeasuredCheck};
use crate::source::{Diagnostic, Sources};

/// The figures and the readers' notes as one JSON document, ending in a line break.
pub fn stats_json(sources: &Sources, checks: &[MeasuredCheck], notes: &[Diagnostic]) -> String {
    let checks = checks.iter().map(|check| Check {
        name: &check.name,
        kind: check.kind.name(),
        binding: Role::all(&check.binding),
        rows: check.rows.iter().map(Row::new).collect(),
        errors: Message::all(sources, &check.errors),
    });
    of_checks(sources, checks.collect(), notes)
}

#[derive(Serialize)]
struct Check<'a> {
    name: &'a str,
    kind: &'static str,
    binding: Vec<Role<'a>>,
    rows: Vec<Row<'a>>,
    errors: Vec<Message<'a>>,
}

#[derive(Serialize)]
struct Row<'a> {
    reduction: &'a str,
    plans: usize,
    events: usize,
    depth: usize,
    forking_plans: usize,
    places: usize,
    transitions: usize,
    states: Option<u64>,
    edges: Option<u64>,
    executions: Option<String>,
    states_omitted: Option<&'a str>,
    executions_omitted: Option<&'a str>,
}

impl<'a> Row<'a> {
    fn new(figures: &'a Figures) -> Self {
        let (search, executions) = (figures.search.as_ref(), figures.executions.as_ref());
        Self {
            reduction: &figures.reduction,
            plans: figures.plans,
            events: figures.events,
            depth: figures.depth,
            forking_plans: figures.forking_plans,
            places: figures.places,
            transitions: figures.transitions,
            states: search.ok().map(|it| it.states),
            edges: search.ok().map(|it| it.edges),
            executions: executions.ok().map(ToString::to_string),
            states_omitted: search.err().map(|why| &*why.message),
            executions_omitted: executions.err().map(|why| &*why.message),
        }
    }
}
