//! The product and the interpreter agree on random processes, whatever the reductions and the threads.
//!
//! `PROCESS_SEEDS=5000` tries the first so many, and `PROCESS_SEEDS=500..501` a range of them.

use std::collections::{BTreeMap, BTreeSet};

use plancheck::model::{Claim, Property};
use plancheck::outcome::{Fault, FaultKind, Outcome, Warning, WarningKind};
use plancheck::{Settings, Verdict};

use super::answers::{Beyond, Entry, Searched, Warned, place};
use super::{labels, random};
use crate::plain::claims::Judgement;
use crate::plain::trial::{Asked, Disagreement, Features, Trial, agree, same};

const USUAL_SEEDS: u64 = 120;

/// The interpreter is slow, so larger processes are passed over.
const MOST_STATES: usize = 1200;

const BOUND: u32 = 2;

#[test]
fn on_random_processes() {
    let faults = ["uncaught", "deadlock", "livelock", "range", "no fault", "cut"];
    let warnings = ["NeverStarted", "NeverHandled", "NeverTaken", "Race"];
    let bites = ["slice saves", "order saves", "symmetry saves"];
    let common = [&faults[..], &warnings, &bites].concat();
    agree("PROCESS_SEEDS", USUAL_SEEDS, random::design, compare, &common);
}

pub fn compare(text: &str) -> Features {
    let input = plancheck::read::text("design.mas", text).map_err(|bad| format!("it cannot be read\n{bad:?}"))?;
    let Some(searched) = Searched::new(&input.design, BOUND as usize, MOST_STATES) else {
        return Ok(vec!["too large".to_owned()]);
    };
    let mut settings = Settings::default();
    settings.bound = Some(BOUND);
    let expected = Expected::new(&searched);
    let trial = Trial {
        text,
        design: &input.design,
        settings,
        states: None,
        judge: &|(property, is_fair)| searched.judge(searched.graph.clone(), &property.claim, is_fair, Beyond::Nothing),
        compare_subject: &|outcome| expected.compare(&searched, outcome),
        compare_property: &|outcome, asked, judgement| compare_property(&searched, outcome, asked, judgement),
    };
    Ok(trial.run()?.into_iter().chain(expected.features()).collect())
}

/// The answers for a process's own check.
struct Expected {
    /// Each entry with the moves in its shortest runs.
    faults: BTreeMap<Entry, usize>,
    /// There are none if the bound cuts a run.
    warnings: Option<Warned>,
}

impl Expected {
    fn new(searched: &Searched) -> Self {
        let faults = searched.faults(&searched.graph).into_iter().rev().collect();
        Self { faults, warnings: (!searched.is_cut()).then(|| searched.warnings()) }
    }

    fn compare(&self, searched: &Searched, outcome: &Outcome) -> Result<(), Disagreement> {
        same_verdict(outcome, (!self.faults.is_empty()).then_some(Verdict::Fail), searched, Verdict::Pass)?;
        let mut found =
            Vec::from_iter(outcome.faults.iter().map(|fault| (entry(fault), fault.run.len() - fault.lead_in)));
        found.sort();
        same("the faults, and the lengths of their runs", found, self.faults.clone().into_iter().collect())?;
        for fault in &outcome.faults {
            let lasso = searched.graph.along(&labels(&fault.run), &labels(&fault.cycle));
            same("the run has a cycle", lasso.has_cycle(), fault.kind == FaultKind::Livelock)?;
            let run = labels(&fault.run[..fault.run.len() - fault.lead_in]);
            let shown = searched.faults(&searched.graph.along(&run, &[]));
            same("the run has its fault", shown.contains(&(entry(fault), run.len())), true)
                .map_err(|it| format!("{it}\n  {run:?}"))?;
        }
        same("the warnings", outcome.warnings.iter().map(warned).collect(), self.warnings.clone().unwrap_or_default())
    }

    fn features(&self) -> BTreeSet<String> {
        let faults = self.faults.keys().map(|entry| entry.0.name());
        let others = [self.faults.is_empty().then_some("no fault"), self.warnings.is_none().then_some("cut")];
        let warnings = self.warnings.iter().flatten().map(|it| format!("{:?}", it.0));
        faults.chain(others.into_iter().flatten()).map(str::to_owned).chain(warnings).collect()
    }
}

fn compare_property(
    searched: &Searched,
    outcome: &Outcome,
    (Property { claim, .. }, is_fair): Asked,
    expected: Judgement,
) -> Result<(), Disagreement> {
    let is_formula = matches!(claim, Claim::Ltl(_));
    if is_formula && expected.is_kept && searched.is_cut() && outcome.verdict() != Verdict::Inconclusive {
        // The moves before the bound may settle a formula, whatever follows them.
        let idling = searched.judge(searched.graph.clone(), claim, is_fair, Beyond::Idling);
        return same("the verdict before the bound", outcome.verdict() == Verdict::Pass, idling.is_kept);
    }
    let is_possible = matches!(claim, Claim::Possible(_));
    let verdict = if expected.is_kept { Verdict::Pass } else { Verdict::Fail };
    let is_decided = expected.is_kept == is_possible;
    same_verdict(outcome, is_decided.then_some(verdict), searched, verdict)?;
    let (run, cycle) = match (&outcome.witness, &outcome.faults[..]) {
        _ if !is_decided => return Ok(()),
        (Some(witness), []) if is_possible => (labels(witness), Vec::new()),
        (None, [fault]) if fault.kind == FaultKind::Violation => (labels(&fault.run), labels(&fault.cycle)),
        found => return Err(format!("the deciding run\n  {found:?}")),
    };
    // A run with no cycle breaks a formula however it goes on.
    let along = match is_formula && cycle.is_empty() {
        true => searched.judge(searched.graph.beginning_with(&run), claim, is_fair, Beyond::Idling),
        false => searched.judge(searched.graph.along(&run, &cycle), claim, is_fair, Beyond::Nothing),
    };
    expected
        .shortest
        .map_or(Ok(()), |steps| same("the length of a shortest run", run.len(), 1 + steps))
        .and(same("the run decides the property", along.is_kept, expected.is_kept))
        .map_err(|it| format!("{it}\n  {run:?} then {cycle:?}"))
}

/// With no run that decides it, a check is inconclusive if the bound cuts one.
fn same_verdict(
    outcome: &Outcome,
    decided: Option<Verdict>,
    searched: &Searched,
    otherwise: Verdict,
) -> Result<(), Disagreement> {
    let expected = decided.unwrap_or(if searched.is_cut() { Verdict::Inconclusive } else { otherwise });
    same("the verdict", outcome.verdict(), expected)
        .map_err(|it| format!("{it}\n  {:?} {:?}", outcome.errors, outcome.limit))
}

fn entry(Fault { kind, span, stuck, message, .. }: &Fault) -> Entry {
    let parts = match kind {
        FaultKind::Uncaught => [last_name(message.as_ref().unwrap())].into(),
        FaultKind::Range => [place(*span)].into(),
        _ => stuck.iter().map(|it| it.task.clone()).collect(),
    };
    (*kind, parts)
}

fn warned(Warning { kind, diagnostic }: &Warning) -> (WarningKind, String) {
    match kind {
        WarningKind::NeverHandled => (*kind, place(diagnostic.span().unwrap())),
        _ => (*kind, last_name(&diagnostic.message)),
    }
}

fn last_name(message: &str) -> String {
    message.rsplit('`').nth(1).unwrap().to_owned()
}
