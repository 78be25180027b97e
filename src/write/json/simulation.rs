//! A simulated run, in the envelope of the JSON report. It has an `ending` where a check has a `verdict`.

use serde::Serialize;

use super::fault::{Fault, Pair, Step, strings};
use super::{Message, Premises, Role, of_checks};
use crate::simulate::{Ending, Simulated};
use crate::source::{Diagnostic, Sources};

/// The run and the notes as one JSON document, ending in a line break.
pub fn simulation_json(sources: &Sources, simulated: &Simulated, notes: &[Diagnostic]) -> String {
    let (simulation, premises) = (&simulated.simulation, simulated.premises.as_ref());
    let cycle = Some(&simulation.cycle[..]).filter(|cycle| !cycle.is_empty());
    let (limit, misfit) = match &simulation.ending {
        Ending::Limit(limit) => (Some(Message::new(sources, limit)), None),
        Ending::Misfit { wanted, possible } => {
            (None, Some(Misfit { step: simulation.run.len() + 1, wanted, possible }))
        }
        _ => (None, None),
    };
    let check = Check {
        name: &simulated.name,
        kind: simulated.kind.name(),
        ending: simulation.ending.name(),
        seed: simulated.seed.map(|seed| seed.to_string()),
        met_again: simulated.is_met_again(),
        run: strings(&simulation.run),
        cycle: cycle.map(strings),
        faults: simulation.ending.faults().iter().map(|fault| Fault::new(sources, fault)).collect(),
        limit,
        misfit,
        steps: Step::all(sources, &simulation.run),
        cycle_steps: cycle.map(|cycle| Step::all(sources, cycle)),
        states: simulation.states.iter().map(|state| Pair::all(state)).collect(),
        binding: Role::all(&simulated.binding),
        premises: Premises::new(premises),
    };
    of_checks(sources, vec![check], notes)
}

#[derive(Serialize)]
struct Check<'a> {
    name: &'a str,
    kind: &'static str,
    ending: &'static str,
    seed: Option<String>,
    met_again: Option<bool>,
    run: Vec<String>,
    cycle: Option<Vec<String>>,
    faults: Vec<Fault<'a>>,
    limit: Option<Message<'a>>,
    misfit: Option<Misfit<'a>>,
    steps: Vec<Step<'a>>,
    cycle_steps: Option<Vec<Step<'a>>>,
    states: Vec<Vec<Pair<'a>>>,
    binding: Vec<Role<'a>>,
    #[serde(flatten)]
    premises: Premises<'a>,
}

#[derive(Serialize)]
struct Misfit<'a> {
    step: usize,
    wanted: &'a str,
    possible: &'a [String],
}
