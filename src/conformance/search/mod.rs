//! Searches the product of a lowered design and a monitor.

mod ending;
mod first_fault;
mod growth;
mod interner;
mod judge;
mod product;

use std::collections::BTreeMap;

pub(super) use ending::Ending;
pub(super) use first_fault::FirstFault;
pub(super) use judge::{Aim, Judge, Machine, Prospect, Situation};

use crate::engine::{Count, Finish, Label, Listing, Probe, Progress, Reached, Space, probe, survey};
use crate::monitor::Pattern;
use crate::system::Cut;
use product::{Layout, Limits, Product};

/// The tokens in crowded markings that a search visits before it asks whether the design grows without bound.
const EFFORT: usize = 3_000_000;
/// Likewise for one state.
pub(super) const EFFORT_OF_ONE_STEP: usize = 100_000;
/// A state that lies at this many distances costs about as much as keeping every state would.
const MOST_SPREAD: usize = 12;

pub(super) struct Findings {
    pub reached: Reached,
    /// With [`Aim::Faults`], a run for each fault. It is a shortest one unless a dive caught it.
    pub runs: BTreeMap<Ending, Vec<Label>>,
    /// Where the design outgrows the net, if the search was given up for that.
    pub growth: Option<Cut>,
    /// Whether some sequence may leave the design in more than one marking.
    pub has_sets: bool,
    /// The optional percepts without which the design may not go on.
    pub needed_percepts: Vec<Label>,
    /// The graph that was searched, if it was asked for.
    listing: Option<Listing>,
    /// How the fault was found, if the search stopped at one.
    pub first_fault: Option<FirstFault>,
}

impl Findings {
    pub fn endings(&self) -> impl Iterator<Item = (Ending, &Count)> {
        self.reached.runs.iter().map(|(&class, count)| (Ending::of(class), count))
    }

    /// The graph of a search that was asked to list it.
    pub fn take_listing(&mut self) -> Listing {
        self.listing.take().expect("the search was asked to list")
    }

    /// Whether the search stopped so that a larger net can be searched instead.
    pub fn needs_larger_net(&self) -> bool {
        self.reached.finish == Finish::Stopped && self.first_fault.is_none()
    }

    /// What the search left out.
    pub fn cuts(&self) -> impl Iterator<Item = Cut> {
        let met = self.endings().filter_map(|(ending, _)| if let Ending::Cut(cut) = ending { Some(cut) } else { None });
        met.chain(self.growth)
    }
}

/// How to search one machine.
#[derive(Clone, Copy)]
pub(super) struct Search<'a> {
    /// Whether to stop early if the design is seen to grow without bound.
    pub gives_up: bool,
    /// The cuts after which a larger net is to be searched instead.
    pub stops_at: &'a (dyn Fn(Cut) -> bool + Sync),
    /// Whether to write the graph out.
    pub lists: bool,
    /// Whether a search for faults ends at the first.
    pub stops_at_fault: bool,
    pub progress: &'a Progress,
}

impl Search<'_> {
    /// `pattern` is the one that the judge's monitor follows.
    pub fn run(&self, judge: Judge, pattern: &Pattern) -> Findings {
        let is_layered =
            judge.aim != Aim::Continuations && pattern.spread().is_some_and(|spread| spread <= MOST_SPREAD);
        let limits = Limits { effort: self.gives_up.then_some(EFFORT), stops_at: self.stops_at };
        let findings = self.pack_and_run(judge, limits, is_layered);
        let finish = findings.reached.finish;
        if finish == Finish::Spent || finish == Finish::Complete && findings.cuts().any(|cut| cut == Cut::Effort) {
            let growth = findings.cuts().find(|&cut| cut != Cut::Effort).or_else(|| growth::outgrows(judge));
            return match growth {
                Some(cut @ Cut::Overflow(_)) if (self.stops_at)(cut) => {
                    Findings { growth, reached: Reached { finish: Finish::Stopped, ..findings.reached }, ..findings }
                }
                Some(_) => Findings { growth, ..findings },
                None => self.pack_and_run(judge, Limits { effort: None, ..limits }, is_layered),
            };
        }
        findings
    }

    /// Whether some run passes. If a limit leaves that open, it says no.
    pub fn has_passing_run(&self, judge: Judge, pattern: &Pattern) -> bool {
        let product = Product::<1>::new(judge, None, Limits { effort: None, stops_at: self.stops_at }, false);
        match probe(&product, Ending::Passes.class(), 4 * pattern.labels().count() + 256) {
            Probe::Found => true,
            Probe::Absent => false,
            Probe::Unknown => self.run(judge, pattern).endings().any(|(ending, _)| ending == Ending::Passes),
        }
    }

    fn pack_and_run(&self, judge: Judge, limits: Limits, is_layered: bool) -> Findings {
        let layout = Layout::new(judge);
        match layout.words {
            1 => self.survey::<1>(judge, Some(layout), limits, is_layered),
            2 => self.survey::<2>(judge, Some(layout), limits, is_layered),
            3 => self.survey::<3>(judge, Some(layout), limits, is_layered),
            4 => self.survey::<4>(judge, Some(layout), limits, is_layered),
            5..=8 => self.survey::<8>(judge, Some(layout), limits, is_layered),
            9..=16 => self.survey::<16>(judge, Some(layout), limits, is_layered),
            _ => self.survey::<1>(judge, None, limits, is_layered),
        }
    }

    fn survey<const N: usize>(
        &self,
        judge: Judge,
        layout: Option<Layout>,
        limits: Limits,
        is_layered: bool,
    ) -> Findings {
        let is_packed = layout.is_some();
        let mut product = Product::<N>::new(judge, layout, limits, is_layered);
        let (survey, catch) = if self.stops_at_fault && judge.aim == Aim::Faults {
            let twin = Product::<N>::new(judge, is_packed.then(|| Layout::new(judge)), limits, is_layered);
            first_fault::survey(&product, &twin, self.progress)
        } else {
            (survey(&product, self.progress), None)
        };
        let classes = || survey.reached.runs.keys().copied();
        let is_too_small = classes().any(|class| product.stops_at(class));
        let first_fault = (survey.reached.finish == Finish::Stopped && !is_too_small).then_some(if catch.is_some() {
            FirstFault::Caught
        } else {
            FirstFault::Met
        });
        let wants_runs = judge.aim == Aim::Faults && !is_too_small;
        let faults = classes().filter(|&class| wants_runs && Ending::of(class).fault().is_some());
        // A round that was given up has been expanded in part, and which part depends on timing.
        let needed_percepts =
            if survey.reached.finish == Finish::Complete { product.needed_percepts() } else { Vec::new() };
        product.lift_effort_limit();
        let runs = match catch {
            Some(catch) => catch.classes.iter().map(|&class| (class, catch.run.clone())).collect(),
            None => survey.shortest_runs(&product, &Vec::from_iter(faults), self.progress),
        };
        let wants_listing = self.lists && survey.reached.finish != Finish::Stopped;
        Findings {
            listing: wants_listing.then(|| survey.list(&product, self.progress)),
            reached: survey.reached,
            runs: runs.into_iter().map(|(class, run)| (Ending::of(class), run)).collect(),
            first_fault,
            growth: None,
            has_sets: product.has_sets(),
            needed_percepts,
        }
    }
}
