//! The tokens that a net can fire are the beginnings of the runs that its check has with `--no-prune`.

use std::collections::BTreeSet;

use plancheck::conformance::Wanted;
use plancheck::job::Target;
use plancheck::model::PetriNet;
use plancheck::{Job, Settings, read};

use super::designs;

const MOST_RUNS: usize = 200;
const MOST_STATES: usize = 5000;

/// By the rule of firing alone. A hidden transition's name is in brackets.
fn traces(net: &PetriNet) -> Option<BTreeSet<Vec<String>>> {
    let first = (Vec::from_iter(net.places.iter().map(|place| place.tokens)), Vec::new());
    let (mut seen, mut open) = (BTreeSet::from([first.clone()]), vec![first]);
    while let Some((marking, trace)) = open.pop() {
        for transition in net.transitions.iter().filter(|it| it.inputs.iter().all(|&(at, n)| marking[at] >= n)) {
            let (mut marking, mut trace) = (marking.clone(), trace.clone());
            transition.inputs.iter().for_each(|&(at, n)| marking[at] -= n);
            transition.outputs.iter().for_each(|&(at, n)| marking[at] += n);
            // The reader adds the id to a name that several have.
            trace.extend(transition.name.split(" (").next().filter(|name| !name.starts_with('(')).map(str::to_owned));
            open.extend(seen.insert((marking.clone(), trace.clone())).then_some((marking, trace)));
        }
        if seen.len() > MOST_STATES {
            return None;
        }
    }
    Some(seen.into_iter().map(|(_, trace)| trace).collect())
}

/// Those of the first binding, if all its runs are known and they are few.
fn beginnings(design: &str) -> Option<BTreeSet<Vec<String>>> {
    let mut settings = Settings::default();
    (settings.prune, settings.bound) = (false, Some(3));
    let report = Job::text("a.mas", design).only("Main").settings(settings).threads(1).runs(Wanted::All).unwrap();
    if report.runs.first_infinite().is_some() {
        return None;
    }
    let runs = Vec::from_iter(report.runs.in_order().take(MOST_RUNS));
    let is_odd =
        |run: &plancheck::outcome::Run| run.fault.is_some_and(|it| ["never_ends", "range"].contains(&it.name()));
    if !report.is_whole() || runs.len() == MOST_RUNS || runs.iter().any(is_odd) {
        return None;
    }
    let first = runs.iter().filter(|run| run.check.binding == report.runs.checks()[0].binding);
    let prefixes = first.flat_map(|run| (0..=run.tokens.len()).map(|length| &run.tokens[..length]));
    let name = |it: &&plancheck::outcome::Event| match (&it.from, &it.to) {
        (Some(from), Some(to)) => format!("{from} -> {to}: {}", it.name),
        _ => it.name.clone(),
    };
    Some(prefixes.map(|tokens| tokens.iter().map(name).collect()).collect())
}

#[test]
fn random_nets_have_the_runs_of_their_checks() {
    let (mut all, mut compared) = (0, 0);
    for design in designs(45) {
        all += 1;
        let Some(expected) = beginnings(&design) else { continue };
        let pnml = match super::job(&design).only("Main").convert(Target::Pnml) {
            Ok(conversion) => conversion.text,
            Err(bad) if bad.to_string().contains("bits of variables") => continue,
            Err(bad) => panic!("{bad}\n{design}"),
        };
        let net = read::net_text("a.pnml", &pnml).unwrap_or_else(|bad| panic!("{bad}\n{design}")).net;
        if let Some(traces) = traces(&net) {
            assert_eq!(traces, expected, "{design}");
            compared += 1;
        }
    }
    assert!(3 * compared > all, "only {compared} of {all}");
}
