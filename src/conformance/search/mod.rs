//! Searches the product of a lowered design and a monitor.

mod completion;
mod ending;
mod findings;
mod goal;
mod growth;
mod handover;
mod interner;
mod judge;
mod lengths;
mod lookout;
mod packed;
mod pieces;
mod product;
mod scout;
mod sketch;
mod symmetry;

pub(super) use ending::Ending;
pub(super) use findings::{Findings, Witness};
pub(super) use goal::Goal;
pub(super) use judge::{Aim, Firing, Judge, Machine, Phase, Prospect, Situation};
pub(super) use lookout::{Lookout, Seen};
pub(super) use sketch::Sketch;

use std::cell::LazyCell;

use crate::engine::{Finish, Probe, Supervisor, probe};
use crate::monitor::Pattern;
use crate::outcome::{Severities, WarningKind};
use crate::reduce::{Problem, Reductions};
use crate::system::Cut;
use handover::Handovers;
use packed::Packed;
use product::{Guide, Limits, Product};
use scout::Narrowing;
use symmetry::{Candidates, Symmetry};

/// The tokens in crowded markings that a search visits before it asks whether the design grows without bound.
const EFFORT: usize = 3_000_000;
/// Likewise for one state.
pub(super) const EFFORT_OF_ONE_STEP: usize = 100_000;
/// A state that lies at this many distances costs about as much as keeping every state would.
const MOST_SPREAD: usize = 12;

/// Sorting instances keeps states from being packed, which costs about as much as so many of their renumberings save.
const RENUMBERINGS_THAT_PAY: f64 = 100.0;
/// Where finding the like instances takes more work than this, a share of it first goes to doing without them.
const WORK_WORTH_A_SKETCH: usize = 1 << 18;
/// Where instances could be sorted, `split` comes first only if it divides the design within so many states.
const STATES_BEFORE_DIVIDING: u64 = 200;

/// How much a search is to tell of the faults.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Wish {
    AllFaults,
    FirstFault,
    /// Only whether there are none.
    Pass,
    /// Nothing: only its size is wanted, so it may stop at `most_states` with no verdict.
    Size,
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
    pub wish: Wish,
    /// The reductions that may leave states out.
    pub reductions: Option<&'a Reductions>,
    /// The states past which it gives up counting, once it has the verdict.
    pub most_states: Option<u64>,
    pub lookout: Option<&'a Lookout<'a>>,
    pub supervisor: &'a Supervisor,
}

impl Search<'_> {
    /// `pattern` is the one that the judge's monitor follows.
    pub fn run(&self, judge: Judge, pattern: &Pattern) -> Findings {
        let divides = matches!(judge.aim, Aim::Faults | Aim::Traps) && !judge.machine.lowered.graph.is_repeated;
        let divider = self.reductions.filter(|_| divides).and_then(|reductions| {
            let problem = problem(judge, pattern, reductions)?;
            reductions.iter().find_map(|reduction| reduction.divider(problem))
        });
        let symmetry = LazyCell::new(|| self.symmetry(judge));
        let whole = || self.guided(judge, pattern, Limits { symmetry: symmetry.as_ref(), ..self.limits(None) });
        let Some(handovers) = divider.map(|divider| Handovers::new(judge, divider)) else { return whole() };
        let glance = Search { wish: Wish::Size, most_states: Some(STATES_BEFORE_DIVIDING), lookout: None, ..*self };
        let divides_late = || !glance.guided(judge, pattern, self.limits(Some(&handovers))).is_counted;
        if self.candidates(judge).is_some() && divides_late() && symmetry.is_some() {
            return whole();
        }
        let findings = self.guided(judge, pattern, self.limits(Some(&handovers)));
        if !findings.endings().any(|(ending, _)| matches!(ending, Ending::Divides(_))) {
            return findings;
        }
        pieces::add_up(*self, judge, pattern, &handovers, findings).unwrap_or_else(whole)
    }

    /// Whether some run passes. If a limit leaves that open, it says no.
    pub fn has_passing_run(&self, judge: Judge, pattern: &Pattern) -> bool {
        self.supervisor.poll();
        let product = Product::<1>::new(judge, None, self.limits(None), false);
        match probe(&product, Ending::Passes.class(), 4 * pattern.labels().count() + 256) {
            Probe::Found => true,
            Probe::Absent => false,
            Probe::Unknown => {
                let findings = match self.symmetry(judge).zip(self.narrowing(judge, pattern)) {
                    Some((symmetry, narrowing)) => narrowing.search(
                        *self,
                        judge,
                        Limits { symmetry: Some(&symmetry), ..self.limits(None) },
                        u64::MAX,
                    ),
                    None => Search { most_states: Some(0), ..*self }.run(judge, pattern),
                };
                findings.endings().any(|(ending, _)| ending == Ending::Passes)
            }
        }
    }

    /// The smaller of the search that counts and the one that only gives the verdict, if either ends within `most_states`.
    pub fn smallest(&self, judge: Judge, pattern: &Pattern, most_states: u64) -> Option<Findings> {
        let search = Search { wish: Wish::Size, most_states: Some(most_states), ..*self };
        let whole = Some(search.run(judge, pattern)).filter(|it| it.is_counted || it.is_too_small);
        let allowance = whole.as_ref().map_or(most_states, |it| it.reached.states);
        let limits = Limits { effort: self.gives_up.then_some(EFFORT), ..self.limits(None) };
        let narrowed = self.narrowing(judge, pattern).map(|it| it.search(search, judge, limits, allowance));
        let narrowed = narrowed.filter(|it| it.reached.finish == Finish::Complete || it.is_too_small);
        whole.into_iter().chain(narrowed).min_by_key(|it| (!it.is_too_small, it.reached.states))
    }

    /// One search, up to the handovers.
    fn guided(&self, judge: Judge, pattern: &Pattern, unspent: Limits) -> Findings {
        let is_layered =
            judge.aim != Aim::Continuations && pattern.spread().is_some_and(|spread| spread <= MOST_SPREAD);
        let limits = Limits { effort: self.gives_up.then_some(EFFORT), ..unspent };
        let packed = Packed { search: *self, judge, pattern, limits, is_layered };
        let findings = packed.run();
        let finish = findings.reached.finish;
        if finish == Finish::Spent || finish == Finish::Complete && findings.cuts().any(|cut| cut == Cut::Effort) {
            let growth = findings.cuts().find(|&cut| cut != Cut::Effort).or_else(|| growth::outgrows(judge));
            let is_too_small = matches!(growth, Some(cut @ Cut::Overflow(_)) if (self.stops_at)(cut));
            return match growth {
                Some(_) => Findings { growth, is_too_small, ..findings },
                None => Packed { limits: unspent, ..packed }.run(),
            };
        }
        findings
    }

    /// Searches again a graph that has no cycle and no fault, so as to tell its runs by their lengths.
    fn in_layers(&self, judge: Judge, pattern: &Pattern, handovers: Option<&Handovers>) -> Findings {
        let search = Search { lists: false, most_states: None, ..*self };
        Packed { search, judge, pattern, limits: self.limits(handovers), is_layered: true }.run()
    }

    fn limits<'a>(&'a self, handovers: Option<&'a Handovers>) -> Limits<'a> {
        let guide = handovers.map(|it| it as &dyn Guide);
        Limits {
            effort: None,
            stops_at: self.stops_at,
            guide,
            symmetry: None,
            is_followed: self.supervisor.is_followed(),
            supervisor: self.supervisor,
        }
    }

    fn symmetry<'a>(&self, judge: Judge<'a>) -> Option<Symmetry<'a>> {
        let candidates = self.candidates(judge)?;
        let is_small = candidates.work > WORK_WORTH_A_SKETCH
            && !self.reductions?.are_named()
            && Sketch::new(judge, candidates.work / 32, self.supervisor).is_some();
        (!is_small).then(|| Symmetry::find(judge, &candidates))?
    }

    /// A listing holds every run as it is spelt, and a part of a design has instances of its own.
    fn candidates(&self, judge: Judge) -> Option<Candidates> {
        let reductions = self.reductions.filter(|_| !self.lists && judge.start.is_none())?;
        let is_packed = judge.machine.stepper.net.transitions.iter().all(|it| it.code.is_none());
        let fewest = if is_packed && !reductions.are_named() { RENUMBERINGS_THAT_PAY } else { 0.0 };
        reductions.shortcuts().symmetry.then(|| Candidates::of(judge, fewest))?
    }

    fn narrowing<'a>(&self, judge: Judge<'a>, pattern: &'a Pattern) -> Option<Narrowing<'a>> {
        let reductions = self.reductions.filter(|_| matches!(judge.aim, Aim::Faults | Aim::Passes))?;
        let problem = problem(judge, pattern, reductions)?;
        reductions.iter().find_map(|reduction| reduction.narrower(problem)).map(Narrowing)
    }

    /// Whether a reduction could give the verdict without the counts.
    pub fn can_narrow(&self, judge: Judge, pattern: &Pattern) -> bool {
        self.narrowing(judge, pattern).is_some()
    }

    fn stops_at_a_fault(&self) -> bool {
        matches!(self.wish, Wish::FirstFault | Wish::Pass)
    }
}

/// Nothing, where a run can stop short although an outside token is allowed, or where the pattern accepts it: the
/// reductions take it that such a token comes, and that the pattern is all there is to the monitor. Nor where the
/// verdict hangs on the warning about an optional percept, which only a search of every order is sure to find.
fn problem<'a>(judge: Judge<'a>, pattern: &'a Pattern, reductions: &Reductions) -> Option<Problem<'a>> {
    let Judge { machine, monitor, .. } = judge;
    let graph = machine.lowered.graph;
    let kinds = [WarningKind::OptionalPercept.name()];
    let mut rulings = Severities::of(graph.wiring.index.design).on(&kinds);
    let needs_every_order =
        rulings.any(|it| it.denies) && pattern.labels().any(|it| graph.wiring.tokens[it].is_percept);
    (!graph.has_spare_gifts && graph.gates.is_empty() && graph.must_begin.is_empty() && !needs_every_order).then(|| {
        Problem {
            net: &machine.stepper.net,
            pattern,
            monitor,
            is_outside: &machine.is_outside,
            is_named: reductions.are_named(),
        }
    })
}
