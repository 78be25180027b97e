//! What the searches of one check have found so far. It is always fit to be shown.

use std::collections::{BTreeMap, BTreeSet};
use std::time::Duration;

use super::Check;
use super::ending::{Ending, Finding};
use super::replay::{Replay, Shown};
use super::room::Outgrown;
use super::rules::Rules;
use crate::engine::{Label, NoticeKind};
use crate::machine::Flaw;
use crate::monitor::property::Decision;
use crate::outcome::{Fault, FaultKind, Outcome, Warning};
use crate::source::Diagnostic;

/// A run as the engine gives it: the positions of its steps in the search's machine.
pub(super) struct Trace {
    pub ending: Ending,
    /// It leads to the ending.
    pub stem: Vec<Label>,
    /// It leads on from there to the cycle.
    pub approach: Vec<Label>,
    pub cycle: Vec<Label>,
}

#[derive(Default)]
pub(super) struct Findings {
    /// A property has at most one, under no flaw. It may stand for a witness.
    faults: BTreeMap<Option<Flaw>, Fault>,
    announced: BTreeSet<String>,
    pub warnings: Vec<Warning>,
    /// The first of the limits that have cut runs.
    pub cut: Option<u32>,
    pub outgrown: Option<Outgrown>,
    /// What has halted the check.
    pub limit: Option<Diagnostic>,
    pub is_complete: bool,
    /// Whether the search for all faults and their shortest runs took too long.
    pub is_given_up: bool,
    /// Those of the latest search.
    pub states: u64,
    pub edges: u64,
}

impl Trace {
    pub fn new(ending: Ending, stem: Vec<Label>) -> Self {
        Self { ending, stem, approach: Vec::new(), cycle: Vec::new() }
    }
}

impl Ending {
    fn finding(&self) -> &Finding {
        let (Self::In(finding) | Self::By(finding)) = self else { unreachable!("only a finding is traced") };
        finding
    }

    fn entry(&self) -> Option<Flaw> {
        if let Finding::Flaw(flaw) = self.finding() { Some(flaw.clone()) } else { None }
    }
}

impl Findings {
    /// Replays each of these runs that may be better than the one that is known.
    ///
    /// # Errors
    ///
    /// If one shows the property to be wrong, or does not replay.
    pub fn keep(&mut self, rules: &Rules, mut traces: Vec<Trace>, are_shortest: bool) -> Result<(), Diagnostic> {
        if traces.is_empty() {
            return Ok(());
        }
        let check = rules.check;
        let is_clear = |it: &Trace| !matches!(it.ending.finding(), Finding::Decision(Decision::Unclear(..)));
        traces.sort_by_cached_key(|it| (is_clear(it), it.stem.len(), it.stem.clone(), it.ending.clone()));
        let watch = check.automaton.map(|automaton| automaton.watch()).unwrap_or_default();
        let plain = check.subject.machine(&watch, Default::default()).map_err(|mut errors| errors.swap_remove(0))?;
        let (mut replay, mut done) = (Replay::new(rules, &*plain), BTreeSet::new());
        traces.retain(|trace| done.insert(trace.ending.entry()));
        let shown = replay.show(&traces).ok_or_else(|| does_not_replay(check))?;
        let mut explained = explain_flaws(check, &replay, traces.iter().zip(&shown));
        for (trace, Shown { run, cycle, lead_in, .. }) in traces.iter().zip(shown) {
            let fault = match (trace.ending.finding(), check.automaton) {
                (Finding::Flaw(flaw), _) => {
                    let fault = explained.remove(&flaw[..]).expect("each flaw has one trace");
                    let message = fault.message.map(|message| match (lead_in, run.len() - lead_in) {
                        (0, _) => message,
                        (_, 0) => format!("from the start, {message}"),
                        (_, steps) => format!("after step {steps}, {message}"),
                    });
                    Fault { message, lead_in, ..fault }
                }
                (&Finding::Decision(decision), automaton) => {
                    let automaton = automaton.expect("only a property is decided");
                    let message = Some(automaton.explain(decision)?);
                    Fault { message, ..Fault::new(FaultKind::Violation, automaton.property.span) }
                }
            };
            let (entry, fault) = (trace.ending.entry(), Fault { run, cycle, shortest: are_shortest, ..fault });
            let rank = |fault: &Fault| (!fault.shortest, fault.run.len() - fault.lead_in);
            if self.faults.get(&entry).is_none_or(|known| rank(&fault) < rank(known)) {
                self.faults.insert(entry, fault);
            }
        }
        Ok(())
    }

    /// Says that the search that met `ending` has left no step out after all.
    pub fn know_shortest(&mut self, ending: &Ending) {
        self.faults.get_mut(&ending.entry()).into_iter().for_each(|fault| fault.shortest = true);
    }

    /// With few orders, a run may first become a livelock at a state where no run does with all.
    pub fn drop_late_livelocks(&mut self) {
        self.faults.retain(|_, fault| fault.shortest || fault.kind != FaultKind::Livelock);
    }

    pub fn has_runs(&self) -> bool {
        !self.faults.is_empty()
    }

    pub fn are_all_shortest(&self) -> bool {
        self.faults.values().all(|fault| fault.shortest)
    }

    /// The cut that calls for a larger subject, if there is one.
    pub fn outgrowing(&self, check: Check) -> Option<u32> {
        self.cut.filter(|&cut| check.subject.is_outgrown_at(cut))
    }

    pub fn is_cut(&self) -> bool {
        self.cut.is_some() || self.outgrown.is_some()
    }

    /// Tells whoever watches of each fault, unless it has before.
    pub fn announce(&mut self, check: Check) {
        if check.automaton.is_some_and(|automaton| automaton.seeks_witness()) {
            return;
        }
        for words in self.faults.values().map(|fault| fault.kind.words()) {
            if self.announced.insert(words.to_owned()) {
                check.supervisor.progress.announce(NoticeKind::Fault, format!("`{}` has a fault: {words}", check.name));
            }
        }
    }

    pub fn outcome(&self, check: Check, mut outcome: Outcome, elapsed: Duration) -> Outcome {
        (outcome.stats.states, outcome.stats.edges, outcome.stats.elapsed) = (self.states, self.edges, elapsed);
        if let Some(cut) = self.outgrowing(check).filter(|_| self.limit.is_none()) {
            return Outcome { limit: Some(check.subject.explain_cut(cut)), ..outcome };
        }
        outcome.warnings.clone_from(&self.warnings);
        outcome.faults = self.faults.values().cloned().collect();
        outcome.faults.sort_by_key(|fault| fault.run.len() - fault.lead_in);
        let cut = self.cut.map(|cut| check.subject.explain_cut(cut)).or(self.outgrown.map(Outgrown::explain));
        let is_decided = check.automaton.is_some() && self.has_runs();
        outcome.limit = self.limit.clone().or(cut.filter(|_| !is_decided));
        outcome.uncounted = self.is_given_up.then(|| why_given_up(check));
        match check.automaton.filter(|automaton| automaton.seeks_witness()) {
            Some(_) if is_decided => {
                outcome.witness = outcome.faults.pop().map(|found| found.run);
                outcome.uncounted = outcome.uncounted.or(outcome.limit.take());
            }
            Some(automaton) if outcome.limit.is_none() => {
                let message = automaton.explain(Decision::Never).ok();
                outcome.faults.push(Fault { message, ..Fault::new(FaultKind::Unreachable, automaton.property.span) });
            }
            None if check.automaton.is_none() && check.options.first_fault && self.has_runs() => {
                outcome.faults.truncate(1);
                let help = "without `--first-fault` it finds every fault".to_owned();
                outcome.limit.get_or_insert(Diagnostic::new("the search stopped at its first fault").help(help));
            }
            _ => {}
        }
        outcome
    }
}

/// Puts the flaws of these runs into words. Those that show in one state are explained together.
fn explain_flaws<'t, 's>(
    check: Check,
    replay: &Replay,
    runs: impl Iterator<Item = (&'t Trace, &'s Shown)>,
) -> BTreeMap<&'t [u32], Fault> {
    let mut by_state = BTreeMap::<_, Vec<&[u32]>>::new();
    for (trace, shown) in runs {
        if let Finding::Flaw(flaw) = trace.ending.finding() {
            by_state.entry(&shown.last).or_default().push(flaw);
        }
    }
    let explained = by_state.into_iter().flat_map(|(last, flaws)| {
        let faults = check.subject.explain_each(&flaws, replay.state(last).as_deref());
        flaws.into_iter().zip(faults)
    });
    explained.collect()
}

fn why_given_up(check: Check) -> Diagnostic {
    let aim = if check.automaton.is_some() { "the shortest run" } else { "all faults and their shortest runs" };
    let reason = match check.options.most_states_to_shorten {
        None | Some(0) => format!("the search for {aim} was not asked for"),
        Some(most) => format!("the search for {aim} would take more than {most} states"),
    };
    Diagnostic::new(reason).help("`--counts always` makes it".to_owned())
}

fn does_not_replay(check: Check) -> Diagnostic {
    Diagnostic::new(format!("a run that was found for `{}` does not replay, which is a bug in plancheck", check.name))
        .help("please report it with this input; `--reduce none` may avoid it".to_owned())
}
