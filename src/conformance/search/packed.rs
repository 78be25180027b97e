//! One search, on states that are packed into as few words as they fit.

use std::cell::LazyCell;
use std::collections::{BTreeMap, BTreeSet};

use super::lookout::Watch;
use super::product::{Layout, Limits, Product};
use super::scout::Scout;
use super::{Aim, Ending, Findings, Judge, Search, Wish, Witness};
use crate::engine::{Catch, Class, Hunt, Milestone, Sighting, shorten, survey_until};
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
        if self.limits.symmetry.is_some() {
            return self.survey::<1>(None);
        }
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
        let (is_packed, layout_for) = (layout.is_some(), |limits: Limits| Layout::new(judge, limits.guide));
        let another = |limits| Product::<N>::new(judge, is_packed.then(|| layout_for(limits)), limits, self.is_layered);
        let unguided = || another(Limits { guide: None, symmetry: None, is_followed: false, ..limits });
        let mut product = Product::<N>::new(judge, layout, limits, self.is_layered);
        product.may_go_round = self.pattern.spread().is_none();
        let mut scout = Scout::new(search, judge, self.pattern, limits);
        // The dives have their own account of effort, so that a search that finds no fault ends as it would without them.
        let (twin, mut hunt, mut catch) = (LazyCell::new(unguided), None, None);
        let mut watch = Watch::default();
        let survey = survey_until(&product, search.supervisor, |milestone| {
            let (Milestone { states, classes, .. }, is_last) = (milestone, milestone.next == 0);
            if search.stops_at_a_fault() && has_fault(classes) {
                return true;
            }
            let wants_dives =
                search.wish == Wish::FirstFault || scout.as_ref().is_some_and(|it| it.wants_dives(states));
            if wants_dives && judge.aim == Aim::Faults && !is_last {
                catch = hunt.get_or_insert_with(|| Hunt::new(&*twin, sight)).keep_up_with(states, search.supervisor);
            }
            let has_fault = catch.is_some() || has_fault(classes);
            let has_enough = search.stops_at_a_fault() && has_fault
                || !is_last && scout.as_mut().is_some_and(|scout| scout.has_enough(&product, states, has_fault));
            if !has_enough {
                let found = || found_beside(catch.as_ref(), scout.as_ref());
                let unspent = || another(Limits { effort: None, ..limits });
                watch.follow((search, judge), milestone, found, |it| {
                    product.real_runs(milestone.shortest_runs(&unspent(), it, search.supervisor))
                });
            }
            has_enough
        });
        let mut findings = Findings::new(search, &product, survey, true);
        if findings.is_counted || findings.is_too_small {
            return findings;
        }
        let mut long_runs = BTreeSet::from_iter(catch.as_ref().map(|catch| catch.run.clone()));
        if let Some(mut scouted) = scout.and_then(|scout| scout.findings) {
            let runs = std::mem::take(&mut scouted.runs).into_iter();
            long_runs.extend(runs.filter(|(it, _)| !findings.runs.contains_key(it)).map(|(_, run)| run.labels));
            findings = with_scouted(findings, scouted);
        }
        for run in long_runs {
            let shortened = shorten(&*twin, &run, |class| sight(class) == Sighting::Quarry);
            findings.add_fault(shortened.expect("a narrowed search and a dive follow runs of the whole"));
        }
        findings.is_first_fault = search.wish == Wish::FirstFault && !findings.runs.is_empty();
        findings
    }
}

/// The faults that the divers or the scout have found.
fn found_beside(catch: Option<&Catch>, scout: Option<&Scout>) -> BTreeMap<Ending, Witness> {
    let mut found = Findings::of_no_search(0);
    found.runs.extend(scout.and_then(|scout| scout.findings.as_ref()).into_iter().flat_map(|it| it.runs.clone()));
    catch.into_iter().for_each(|catch| found.add_fault(catch.clone()));
    found.runs
}

/// The scout's findings in place of those of a search that it has stopped, but for the faults and cuts that that has met.
fn with_scouted(stopped: Findings, mut scouted: Findings) -> Findings {
    scouted.reached.runs.extend(stopped.reached.runs.into_iter().filter(|&(class, _)| !Ending::of(class).conforms()));
    scouted.reached.states += stopped.reached.states;
    scouted.reached.edges += stopped.reached.edges;
    Findings { runs: stopped.runs, ..scouted }
}

fn has_fault(classes: &[Class]) -> bool {
    classes.iter().any(|&class| sight(class) == Sighting::Quarry)
}

fn sight(class: Class) -> Sighting {
    match Ending::of(class) {
        Ending::Cut(_) => Sighting::Obstacle,
        ending if ending.fault().is_some() => Sighting::Quarry,
        _ => Sighting::Other,
    }
}
