//! The search for the run that decides a purpose.

use std::collections::BTreeSet;
use std::sync::atomic::Ordering::Relaxed;

use super::guide::Guide;
use super::product::{Product, Spot, Turn};
use super::space::{GOAL, Notes, Packed, Runs, STUCK, TOO_DEEP, WORDS, ending_in, pack};
use super::tell::{Evidence, Finish};
use crate::conformance::{Counting, Outgrown, Settings};
use crate::engine::{Class, Halt, Label, Tour};
use crate::model::purpose::Demand;
use crate::outcome::{Outcome, Severities};
use crate::source::Diagnostic;

/// The search looks for a cycle at this size, and then each time that it has grown by this factor.
const FIRST_LOOK: u64 = 1 << 10;
const GROWTH_BETWEEN_LOOKS: u64 = 4;

/// Once the verdict is known, a run of a kind that is preferred is looked for up to so many states, or agents' steps.
const MOST_STATES_FOR_A_BETTER_RUN: u64 = 1_000_000;
const MOST_STEPS_FOR_A_BETTER_RUN: u64 = 10_000;

const EVENTS_OF_A_STROLL: usize = 200;

/// Why a search is broken off.
pub(super) enum Setback {
    Failed(Diagnostic),
    Outgrown(Outgrown),
}

/// A run that decides the relation.
struct Found {
    stem: Vec<Turn>,
    cycle: Vec<Turn>,
}

pub(super) struct Search<'a> {
    runs: Runs<'a>,
    guide: &'a Guide<'a>,
    settings: &'a Settings,
    severities: Severities<'a>,
    /// It is kept up to date, since a halt may come at any time.
    outcome: &'a mut Outcome,
    found: Option<Found>,
    /// The runs of the faults that are allowed, which decide nothing.
    allowed: Vec<Found>,
    met: BTreeSet<Class>,
}

pub(super) fn run(
    product: &Product,
    settings: &Settings,
    severities: Severities,
    outcome: &mut Outcome,
) -> Result<(), Setback> {
    let guide = product.guide.expect("a check has a purpose");
    let notes = &Notes::new(guide.purpose.states.len());
    let runs = Runs { product, notes, goal: None };
    let mut tour = Tour::new(&runs, false, product.supervisor);
    let mut search =
        Search { runs, guide, settings, severities, outcome, found: None, allowed: Vec::new(), met: BTreeSet::new() };
    search.explore(&mut tour)?;
    search.confirm(&tour)?;
    tour.finish();
    if search.found.is_none() && search.outcome.limit.is_none() && guide.purpose.relation.is_shown_by_a_run() {
        let reached = (0..).zip(&notes.is_reached).filter(|(_, it)| it.load(Relaxed)).map(|(state, _)| state);
        search.outcome.faults = vec![product.unreachable(guide, reached)];
    }
    Ok(())
}

impl<'a> Search<'a> {
    fn explore(&mut self, tour: &mut Tour<Runs<'a>, WORDS>) -> Result<(), Setback> {
        let (relation, most_events) =
            (self.guide.purpose.relation, u64::from(self.settings.depth.unwrap_or(Settings::DEFAULT_DEPTH)));
        let is_of_every_run = relation.demand == Demand::Every;
        let best = match is_of_every_run {
            true if self.guide.can_end_in(relation.end.opposite()) => ending_in(relation.end.opposite()),
            true => STUCK,
            false => ending_in(relation.end),
        };
        let (mut next_look, mut is_stuck) = (FIRST_LOOK, false);
        for depth in 0..=most_events {
            self.runs.notes.is_deepest.store(depth == most_events, Relaxed);
            let new = Vec::from_iter(tour.advance().into_iter().filter(|&class| self.met.insert(class)));
            self.runs.notes.is_deepest.store(false, Relaxed);
            self.take_stock(tour, most_events.min(depth + 1))?;
            if new.contains(&best) && (self.keep(self.run_to(tour, best), &[], true) || !is_of_every_run) {
                return Ok(());
            }
            if is_of_every_run && best != STUCK && new.contains(&STUCK) {
                is_stuck = self.keep(self.run_to(tour, STUCK), &[], true);
            }
            let (is_over, states) = (tour.waiting() == 0, tour.states + tour.waiting());
            // A look expands the next layer too, which must not be the deepest.
            let is_due = self.found.is_none() && states >= next_look && depth + 1 < most_events;
            if is_of_every_run && !is_stuck && (is_over || is_due) {
                next_look = GROWTH_BETWEEN_LOOKS * states;
                let lasso = self.lasso(tour);
                self.take_stock(tour, most_events.min(depth + 1))?;
                lasso.into_iter().for_each(|(stem, cycle)| _ = self.keep(stem, &cycle, is_over));
            }
            if is_over {
                break;
            }
            if let Some(most) = self.settings.most_states.filter(|&most| states > most) {
                Halt::States(most).raise();
            }
            if self.found.is_some() && self.gives_up(states) {
                let help = "`--counts always`, without `--first-fault`, goes on".to_owned();
                let limit = Diagnostic::new("the search for a run that ends, or is stuck, was given up").help(help);
                self.outcome.limit = Some(limit);
                return Ok(());
            }
        }
        let too_deep = self.met.contains(&TOO_DEEP).then(|| {
            Diagnostic::new(format!("some runs were cut at the depth of {most_events} events"))
                .help("`--depth N` raises it; if a program takes no snapshots, its runs never come round".to_owned())
        });
        self.outcome.limit = self.runs.notes.limit.lock().expect("nothing halts with it").take().or(too_deep);
        Ok(())
    }

    fn take_stock(&mut self, tour: &Tour<Runs<'a>, WORDS>, depth: u64) -> Result<(), Setback> {
        let product = self.runs.product;
        product.failure().map_err(Setback::Failed)?;
        product.fits().map_err(Setback::Outgrown)?;
        (self.outcome.stats.states, self.outcome.stats.edges) = (tour.states, tour.edges);
        self.outcome.pursuit.iter_mut().for_each(|it| (it.depth, it.agent_steps) = (depth, product.cast.steps()));
        Ok(())
    }

    fn gives_up(&self, states: u64) -> bool {
        let is_long =
            states > MOST_STATES_FOR_A_BETTER_RUN || self.runs.product.cast.steps() > MOST_STEPS_FOR_A_BETTER_RUN;
        let counting = self.settings.counting;
        self.settings.first_fault || counting == Counting::Never || counting == Counting::Auto && is_long
    }

    /// The first of the shortest runs of a class that has been met.
    fn run_to(&self, tour: &Tour<Runs<'a>, WORDS>, class: Class) -> Vec<Turn> {
        self.follow(Spot::START, &tour.tracer().shortest_run(&self.runs, class, "run"))
    }

    /// A shortest run to a state on a cycle, among the states met so far, and the labels of a shortest cycle from there.
    fn lasso(&self, tour: &mut Tour<Runs<'a>, WORDS>) -> Option<(Vec<Turn>, Vec<Label>)> {
        let tracer = tour.tracer();
        let (stem, cycle) = tour.look(&self.runs, &|_| true, false, |chart| {
            let accepting = chart.accepting()?;
            let is_on_cycle = |state: &Packed| accepting.has(state);
            let stem = tracer.shortest_run(&Runs { goal: Some(&is_on_cycle), ..self.runs }, GOAL, "stem");
            let cycle = accepting.cycle(&pack(end_of(&self.follow(Spot::START, &stem))));
            Some((stem, cycle))
        })?;
        Some((self.follow(Spot::START, &stem), cycle))
    }

    fn follow(&self, mut from: Spot, labels: &[Label]) -> Vec<Turn> {
        let take = |&label: &Label| {
            let turn = self.runs.product.turns(from).each[label as usize];
            from = turn.to;
            turn
        };
        labels.iter().map(take).collect()
    }

    /// Makes a run the one that is shown, and says whether it decides the relation. An allowed fault does not.
    fn keep(&mut self, stem: Vec<Turn>, cycle: &[Label], is_shortest: bool) -> bool {
        let (product, last) = (self.runs.product, end_of(&stem));
        let turns = self.follow(last, cycle);
        let finish = if cycle.is_empty() { Finish::After(stem.last().copied()) } else { Finish::Round(last) };
        let (run, cycle) = (product.steps(Spot::START, &stem), product.steps(last, &turns));
        match product.evidence(finish).expect("the run decides the relation") {
            Evidence::Fault(mut fault) => {
                (fault.run, fault.cycle, fault.shortest) = (run, cycle, is_shortest);
                if self.severities.allows(&fault, self.outcome) {
                    self.outcome.allowed.retain(|known| known.kind != fault.kind);
                    self.outcome.allowed.push(*fault);
                    self.allowed.push(Found { stem, cycle: turns });
                    return false;
                }
                self.outcome.faults = vec![*fault];
            }
            Evidence::Witness => {
                self.outcome.witness = Some(run);
                self.outcome.pursuit.iter_mut().for_each(|pursuit| pursuit.witness_cycle.clone_from(&cycle));
            }
        }
        self.found = Some(Found { stem, cycle: turns });
        true
    }

    /// Replays the runs that are shown against the programs. If none is shown, another tries them in their place.
    fn confirm(&self, tour: &Tour<Runs<'a>, WORDS>) -> Result<(), Setback> {
        let product = self.runs.product;
        if product.roster.environment.first_program().is_none() {
            return Ok(());
        }
        let shown = self.found.iter().chain(&self.allowed);
        let mut runs = Vec::from_iter(shown.map(|Found { stem, cycle }| [&stem[..], cycle].concat()));
        if runs.is_empty() {
            runs.push(self.met.last().map_or_else(|| self.stroll(), |&class| self.run_to(tour, class)));
        }
        runs.iter().try_for_each(|run| product.confirm(run)).map_err(Setback::Failed)
    }

    /// Where no run is ever over, one that goes round several times. It is always the same.
    fn stroll(&self) -> Vec<Turn> {
        let mut random = fastrand::Rng::with_seed(0);
        let mut turn_from = |spot| random.choice(self.runs.product.turns(spot).each);
        std::iter::successors(turn_from(Spot::START), |turn| turn_from(turn.to)).take(EVENTS_OF_A_STROLL).collect()
    }
}

fn end_of(run: &[Turn]) -> Spot {
    run.last().map_or(Spot::START, |turn| turn.to)
}
