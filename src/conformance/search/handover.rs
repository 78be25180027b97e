//! Ends a search's runs where a `par` falls into parts, so that those can be searched apart.

use dashmap::DashMap;

use super::Ending;
use super::judge::{Judge, Phase, Prospect, Situation};
use super::product::Guide;
use crate::engine::Label;
use crate::reduce::{Divider, Division};
use crate::system::Marking;

/// A way into a `par`.
#[derive(Clone, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub(super) struct Entrance {
    pub par: usize,
    /// The token of the `par` that has come already, if it took one to show that the run goes this way.
    pub first: Option<Label>,
    pub marking: Marking,
}

pub(super) struct Handovers<'a> {
    judge: Judge<'a>,
    divider: Box<dyn Divider + 'a>,
    numbers: DashMap<Entrance, Option<u32>, ahash::RandomState>,
    /// What [`Ending::Divides`] counts in. The order depends on timing.
    divisions: boxcar::Vec<(Entrance, Division)>,
}

impl<'a> Handovers<'a> {
    pub fn new(judge: Judge<'a>, divider: Box<dyn Divider + 'a>) -> Self {
        Self { judge, divider, numbers: DashMap::default(), divisions: boxcar::Vec::new() }
    }

    pub fn get(&self, number: u32) -> &(Entrance, Division) {
        &self.divisions[number as usize]
    }

    /// The entrance that has this number here, in at least two words.
    pub fn spell(&self, number: u32) -> Vec<u32> {
        let Entrance { par, first, marking } = &self.get(number).0;
        [*par as u32, first.map_or(0, |label| label + 1)].into_iter().chain(marking.iter().copied()).collect()
    }

    pub fn spelled(&self, spelling: &[u32]) -> Option<Ending> {
        let &[par, first, ref marking @ ..] = spelling else { return None };
        self.enter(Entrance { par: par as usize, first: first.checked_sub(1), marking: marking.into() })
    }

    /// Hands over at `situation`, if it is one marking and `par` finds that its one position is at a `par`.
    fn ending(&self, situation: &Situation, par: Option<usize>, first: Option<Label>) -> Option<Ending> {
        let ([marking], [_]) = (&situation.markings[..], &situation.positions[..]) else { return None };
        let par = par.filter(|par| self.divider.pars().binary_search(par).is_ok())?;
        self.enter(Entrance { par, first, marking: marking.clone() })
    }

    fn enter(&self, entrance: Entrance) -> Option<Ending> {
        let division = || self.divider.divide(entrance.par, &entrance.marking);
        let divide = || Some(self.divisions.push((entrance.clone(), division()?)) as u32);
        let number = *self.numbers.entry(entrance.clone()).or_insert_with(divide);
        number.map(Ending::Divides)
    }
}

impl Guide for Handovers<'_> {
    fn watched(&self) -> Vec<Label> {
        let pars = self.divider.pars().iter().map(|&par| &self.judge.monitor.outer_pars()[par]);
        pars.flat_map(|par| self.judge.monitor.first_labels(par)).collect()
    }

    fn handovers(&self) -> Option<&Handovers<'_>> {
        Some(self)
    }

    fn steer(&self, now: &Situation, prospect: &mut Prospect) {
        let monitor = self.judge.monitor;
        // A part cannot be told that the environment must not be the first.
        if (now.phase != Phase::Opening || self.judge.machine.always_listens())
            && let Some(ending) = self.ending(now, now.positions.first().and_then(|it| monitor.par_before(it)), None)
        {
            return *prospect = Prospect { endings: vec![(ending, None)], ..Prospect::default() };
        }
        let was_inside = Vec::from_iter(now.positions.iter().filter_map(|position| monitor.par_around(position)));
        prospect.next.retain(|(label, next)| {
            let par = next.positions.first().and_then(|it| monitor.par_around(it));
            let ending = self.ending(next, par.filter(|par| !was_inside.contains(par)), Some(*label));
            prospect.endings.extend(ending.map(|ending| (ending, Some(*label))));
            ending.is_none()
        });
    }
}
