//! Holds all that goes over runs one at a time to the graph engine's outcomes.

use plancheck::conformance::{Checker, Engine, Settings, Wanted};
use plancheck::engine::Supervisor;
use plancheck::model::{Design, Reference};
use plancheck::outcome::{Count, Counts, FaultKind, Outcome, Stats};

use crate::compare::{Disagreement, gist, has_instances};

/// More would make the tests slow.
const MOST_RUNS: u64 = 20_000;

/// Tries the search for a first fault, the stream engine and the list of runs, where `usual` has counts.
pub fn agree(
    design: &Design,
    reference: &Reference,
    settings: &Settings,
    usual: &[Outcome],
) -> Result<(), Disagreement> {
    let Some(counts) = usual.iter().map(|it| it.counts.as_ref()).collect::<Option<Vec<_>>>() else { return Ok(()) };
    let check = |change: fn(&mut Settings)| {
        let mut settings = settings.clone();
        change(&mut settings);
        let mut outcomes = Checker::new(design, &settings).check(reference, &Supervisor::default());
        outcomes.iter_mut().for_each(|it| it.stats = Stats::default());
        outcomes
    };
    if !check(|it| it.first_fault = true).iter().map(Outcome::verdict).eq(usual.iter().map(Outcome::verdict)) {
        return Err("the verdict changes with first_fault".to_owned());
    }
    let total =
        |part: &dyn Fn(&Counts) -> Count| Vec::from_iter(counts.iter().map(|it| part(it))).iter().sum::<Count>();
    if total(&|it| it.passing.clone()).max(total(&Counts::failing)) > Count::from(MOST_RUNS) {
        return Ok(());
    }
    let streamed = check(|it| it.engine = Engine::Stream);
    if format!("{streamed:?}") != format!("{usual:?}") && !(has_instances(design) && gist(&streamed) == gist(usual)) {
        return Err(format!("the outcome changes with the stream engine:\n{streamed:?}"));
    }
    let runs = Checker::new(design, settings).runs(reference, Wanted::All, &Supervisor::default());
    let faults = Vec::from_iter(runs.in_order().map(|run| run.fault));
    for fault in FaultKind::ALL.map(Some).into_iter().chain([None]) {
        let listed = Count::from(faults.iter().filter(|&&it| it == fault).count() as u64);
        let counted = total(&|it| fault.map_or(&it.passing, |kind| &it.by_kind[kind as usize]).clone());
        if listed != counted {
            return Err(format!("{listed} runs are listed with the fault {fault:?}, but {counted} are counted"));
        }
    }
    Ok(())
}
