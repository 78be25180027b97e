//! A slow, plain reading of the specification, which shares nothing with the engine but the model that both read.
//!
//! A [`script`] is the reference under one binding of [`roles`] to the [`cast`], as a [`term`]. A [`program`] is the
//! design as that reference sees it. Their [`paths`] decide the [`environment`] and the [`opening`]. The [`machine`]
//! takes single steps between [`configuration`]s, with the [`selection`] of plans and the values of a [`scope`].
//! [`executions`] gathers them in sets, the [`search`] follows every sequence of tokens, and [`runs`] counts.

mod cast;
mod configuration;
mod coverage;
mod environment;
mod executions;
mod graph;
mod machine;
mod opening;
mod others;
mod paths;
mod program;
mod roles;
mod runs;
mod scope;
mod script;
mod search;
mod selection;
mod term;
mod translation;

pub use cast::Cast;
pub use coverage::Coverage;
pub use roles::{Binding, bindings};
pub use runs::{Fault, Runs, Tally};
pub use script::Script;
pub use term::{Language, Token};

use std::collections::BTreeSet;

use plancheck::conformance::Settings;
use plancheck::model::Reference;
use plancheck::source::Name;

use environment::{Environment, assumed_waits};
use executions::Executions;
use machine::Machine;
use opening::Scene;
use others::Others;
use paths::Place;
use program::Address;
use script::Sort;
use search::Search;

/// Why a check has no figures.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum NoAnswer {
    /// The verdict is `error`. In every other case the interpreter gave up.
    WrongInput,
    TooLarge,
    Grows,
    /// The specification leaves it open, as when one name stands in a scenario as two sorts of step.
    Unspecified,
}

/// The exact answer of one check.
pub struct Answer {
    pub runs: Runs,
    /// There is one when nothing fails.
    pub coverage: Option<Coverage>,
    /// Each as `Agent.Trigger`.
    pub entries: BTreeSet<String>,
    pub repeated: bool,
    /// The actions, messages and declared goals of the plan graph.
    pub behaviour: BTreeSet<Name>,
    /// The names of the reference's tokens.
    pub named: BTreeSet<Name>,
}

/// Checks a design against a reference under one of its [`bindings`], giving up after `patience` steps of either.
pub fn interpret(
    cast: &Cast,
    reference: &Reference,
    binding: &Binding,
    settings: &Settings,
    patience: usize,
) -> Result<Answer, NoAnswer> {
    let script = &Script::new(cast, reference, binding.clone(), settings.loops)?;
    let others = &Others::of(script)?;
    let program = &translation::program(script, others);
    if program.tokens(&program.all_statements()).into_iter().any(|token| script.is(token, Sort::Percept)) {
        return Err(NoAnswer::WrongInput);
    }

    let one_round = Language::of(&script.term, patience)?;
    let environment = &Environment::new(script, program, &one_round.first_tokens());
    let scene = Scene { script, language: &one_round, program, environment };
    let openings = &scene.openings(&settings.from)?;
    let repeated = scene.is_repeated(&openings.plan_graph);
    let language = &if repeated { Language::repeating(&script.term, patience)? } else { one_round };

    let assumed = assumed_waits(script, others, program, &openings.plan_graph);
    let executions = Executions::new(Machine::new(program, settings.loops, &openings.plan_graph, assumed), patience);
    let runs =
        Search { program, language, environment, openings, executions, repeated, prune: settings.prune }.run()?;

    let passes = runs.faults().is_empty() && runs.shortest_range_fault().is_none();
    let coverage =
        passes.then(|| coverage::coverage(&script.term, repeated.then_some(language), &runs, patience)).transpose()?;
    let spell = |entry: &Address| format!("{}.{}", &cast.names[entry.agent], &cast.names[entry.event]);
    let entries = openings.sets.iter().flatten().map(spell).collect();
    let reached = program.behaviour.iter().filter(|it| openings.plan_graph.contains(&Place::Node(*it.0)));
    Ok(Answer {
        runs,
        coverage,
        entries,
        repeated,
        behaviour: reached.map(|it| *it.1).collect(),
        named: script.named().collect(),
    })
}
