//! Reaches the verdict ahead of the search that counts, and stops that search if it would take too long.

use super::judge::{Judge, Prospect, Situation};
use super::product::{Guide, Limits, Product};
use super::{Aim, Findings, Search, Wish};
use crate::engine::{Finish, Label, Space, has_grid_of, scatters_over, survey_until};
use crate::monitor::Pattern;
use crate::reduce::Narrower;

/// A search of fewer states ends so soon that its counts are worth waiting for.
const STATES_BEFORE_SCOUTING: u64 = 20_000;
const STATES_BEFORE_DIVING: u64 = 1_000_000;
const STATES_BEFORE_SAMPLING: u64 = 4_000_000;
const STEPS_OF_A_SAMPLE: u64 = 2_000_000;
/// The scout's states cost far more than packed ones, so it gets one for so many of those, beyond its head start.
/// Beside a search that sorts instances, they cost the same.
const SEARCH_SHARE: u64 = 2_000;
/// Where tokens commute, a few states for each are enough.
const HEAD_START: u64 = 256;
const HEAD_START_PER_TOKEN: u64 = 4;

/// What it does depends on the states that the search has expanded, and so on no clock or thread.
pub(super) struct Scout<'a> {
    search: Search<'a>,
    judge: Judge<'a>,
    pattern: &'a Pattern,
    limits: Limits<'a>,
    /// Past so many states, a search whose verdict is known stops.
    most_states: u64,
    /// The size of the search at which it next sets out, if ever.
    next_outing: Option<u64>,
    /// The narrowed search, once it has a verdict.
    pub findings: Option<Findings>,
    /// Whether the search itself has met a fault, or needs no verdict.
    has_verdict: bool,
    signs_tried: u8,
}

impl<'a> Scout<'a> {
    pub fn new(search: Search<'a>, judge: Judge<'a>, pattern: &'a Pattern, limits: Limits<'a>) -> Option<Self> {
        let most_states = search.most_states?;
        let needs_verdict = judge.aim != Aim::Continuations && search.wish != Wish::Size;
        Some(Self {
            search,
            judge,
            pattern,
            limits,
            most_states,
            next_outing: needs_verdict.then(|| most_states.min(STATES_BEFORE_SCOUTING)),
            findings: None,
            has_verdict: !needs_verdict,
            signs_tried: 0,
        })
    }

    /// Whether the search has gone on so long with no verdict that it should look far ahead for a fault.
    pub fn wants_dives(&self, states: u64) -> bool {
        states >= STATES_BEFORE_DIVING && !self.has_verdict && self.findings.is_none()
    }

    /// Whether the search of `space` should stop, now that it has expanded `states`.
    pub fn has_enough<const N: usize>(&mut self, space: &impl Space<N>, states: u64, has_fault: bool) -> bool {
        self.has_verdict |= has_fault;
        if self.next_outing.is_some_and(|due| states >= due) {
            self.next_outing = self
                .set_out(if self.limits.symmetry.is_some() { states } else { states / SEARCH_SHARE })
                .then_some(4 * states);
        }
        if self.findings.as_ref().is_some_and(|it| it.is_too_small || self.search.stops_at_a_fault() && it.has_fault())
        {
            return true;
        }
        let has_verdict = self.has_verdict || self.findings.is_some();
        has_verdict && (states > self.most_states || self.looks_too_large(space, states))
    }

    /// Tries each sign once the search has cost more than the sign does.
    fn looks_too_large<const N: usize>(&mut self, space: &impl Space<N>, states: u64) -> bool {
        match self.signs_tried {
            // The signs follow labels, whose meaning shifts as instances are sorted.
            _ if self.limits.symmetry.is_some() => false,
            0 if states >= STATES_BEFORE_SCOUTING => {
                self.signs_tried = 1;
                has_grid_of(space, self.most_states)
            }
            1 if states >= STATES_BEFORE_SAMPLING => {
                self.signs_tried = 2;
                scatters_over(space, self.most_states, STEPS_OF_A_SAMPLE)
            }
            _ => false,
        }
    }

    /// Searches with the narrowing. It says whether that may be worth doing again with a larger share.
    fn set_out(&mut self, share: u64) -> bool {
        let Some(narrowing) = self.search.narrowing(self.judge, self.pattern) else { return false };
        let allowance = HEAD_START + HEAD_START_PER_TOKEN * self.pattern.labels().count() as u64 + share;
        let findings = narrowing.search(self.search, self.judge, self.limits, allowance);
        let is_cut = findings.reached.finish == Finish::Spent || findings.cuts().next().is_some();
        let has_verdict = !is_cut && (findings.has_fault() || findings.reached.finish == Finish::Complete);
        self.findings = (has_verdict || findings.is_too_small).then_some(findings);
        !is_cut && !has_verdict
    }
}

/// Follows only the labels that a reduction picks.
pub(super) struct Narrowing<'a>(pub Box<dyn Narrower + 'a>);

impl Narrowing<'_> {
    /// Searches up to about `allowance` states. Its runs are not the shortest, and it has no counts.
    pub fn search(&self, search: Search, judge: Judge, limits: Limits, allowance: u64) -> Findings {
        let product = Product::<1>::new(judge, None, Limits { guide: Some(self), ..limits }, false);
        let survey = survey_until(&product, search.supervisor, |it| it.states > allowance && it.next > 0);
        Findings { is_counted: false, ..Findings::new(search, &product, survey, false) }
    }
}

impl Guide for Narrowing<'_> {
    fn steer(&self, now: &Situation, prospect: &mut Prospect) {
        let mut can_come: Vec<Label> = prospect.firings.iter().map(|firing| firing.label).collect();
        can_come.dedup();
        // Of several openings, the environment may begin at one only.
        if let ([position], 2.., false) = (&now.positions[..], can_come.len(), now.has_several_openings())
            && let Some(chosen) = self.0.narrow(&now.markings, position, &can_come)
        {
            prospect.next.retain(|(label, _)| chosen.contains(label));
        }
    }
}
