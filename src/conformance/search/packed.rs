//! One search, on states that are packed into as few words as they fit.

use super::findings::Witness;
use super::first_fault::FirstFault;
use super::product::{Layout, Limits, Product};
use super::scout::{Scout, has_fault};
use super::{Aim, Ending, Findings, Judge, Search, Wish};
use crate::engine::{shorten, survey_until};
use crate::monitor::Pattern;

#[derive(Clone, Copy)]
pub(super) struct Packed<'a> {
    pub search: Search<'a>,
    pub judge: Judge<'a>,
    pub pattern: &'a Pattern,
    pub limits: Limits<'a>,
    pub is_layered: bool,
}

impl Packed<'_> {
    pub fn run(&self) -> Findings {
        let layout = Layout::new(self.judge, self.limits.guide);
        match layout.words {
            1 => self.survey::<1>(Some(layout)),
            2 => self.survey::<2>(Some(layout)),
            3 => self.survey::<3>(Some(layout)),
            4 => self.survey::<4>(Some(layout)),
            5..=8 => self.survey::<8>(Some(layout)),
            9..=16 => self.survey::<16>(Some(layout)),
            _ => self.survey::<1>(None),
        }
    }

    fn survey<const N: usize>(&self, layout: Option<Layout>) -> Findings {
        let Self { search, judge, limits, .. } = *self;
        let is_packed = layout.is_some();
        let unguided = |limits| {
            let layout = is_packed.then(|| Layout::new(judge, None));
            Product::<N>::new(judge, layout, Limits { guide: None, ..limits }, self.is_layered)
        };
        let mut product = Product::<N>::new(judge, layout, limits, self.is_layered);
        let twin = (search.wish == Wish::FirstFault && judge.aim == Aim::Faults).then(|| unguided(limits));
        let mut first_fault = twin.as_ref().map(FirstFault::new);
        let mut scout = Scout::new(search, judge, self.pattern, limits);
        let survey = survey_until(&product, search.progress, |states, classes, is_last| {
            search.stops_at_a_fault() && has_fault(classes)
                || first_fault.as_mut().is_some_and(|dives| dives.is_caught(states, search.progress))
                || !is_last && scout.as_mut().is_some_and(|scout| scout.has_enough(&product, states, classes))
        });
        let mut findings = Findings::new(search, &mut product, survey, first_fault.and_then(|it| it.catch), true);
        if !findings.is_counted
            && !findings.is_too_small
            && let Some(scouted) = scout.and_then(|scout| scout.findings)
        {
            findings = with_scouted(findings, scouted, || unguided(Limits { effort: None, ..limits }));
        }
        findings.is_first_fault =
            twin.is_some() && !findings.is_too_small && !findings.is_counted && !findings.runs.is_empty();
        findings
    }
}

/// The scout's findings in place of those of a search that it has stopped, but for the faults that that has met.
fn with_scouted<'a, const N: usize>(
    stopped: Findings,
    mut scouted: Findings,
    product: impl FnOnce() -> Product<'a, N>,
) -> Findings {
    let mut long_runs = std::mem::replace(&mut scouted.runs, stopped.runs);
    long_runs.retain(|ending, _| !scouted.runs.contains_key(ending));
    let long_runs = std::collections::BTreeSet::from_iter(long_runs.into_values().map(|run| run.labels));
    if !long_runs.is_empty() {
        let product = product();
        for catch in long_runs.iter().filter_map(|run| shorten(&product, run, |it| Ending::of(it).fault().is_some())) {
            Witness::of_catch(&catch).for_each(|(ending, run)| _ = scouted.runs.entry(ending).or_insert(run));
        }
    }
    let met = stopped.reached.runs.into_iter().filter(|&(class, _)| !Ending::of(class).conforms());
    scouted.reached.runs.extend(met);
    scouted.reached.states += stopped.reached.states;
    scouted.reached.edges += stopped.reached.edges;
    scouted
}
