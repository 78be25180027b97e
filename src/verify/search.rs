//! One search of the product, with one machine and one width.

use std::collections::BTreeSet;

use super::ending::Ending;
use super::endless;
use super::findings::{Findings, Trace};
use super::product::{Aim, Product};
use super::room::Room;
use super::rules::Rules;
use crate::engine::{Class, Halt, Tour};
use crate::machine::Order;
use crate::source::Diagnostic;

/// A smaller search ends so soon that no run need be traced before.
const FEW_STATES: u64 = 1000;
/// With no time limit, runs are traced on the way once that costs this part of the search so far.
const SHARE_OF_TRACING: u64 = 16;
const STATES_BEFORE_TRACING: u64 = 100_000;
/// A search looks for accepting cycles at this size, and then each time that it has grown by this factor.
const FIRST_LOOK: u64 = 1 << 14;
const GROWTH_BETWEEN_LOOKS: u64 = 8;

/// Why a search has ended.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Finish {
    /// It has seen all that its machine gives.
    Complete,
    /// It has a run, and needs no more.
    Stopped,
    /// It was for better runs than those that are known, and took too long.
    GivenUp,
    /// It needs more room.
    Cramped(Room),
    /// It may have put a step off for ever.
    Ignoring,
    /// It cannot tell whose duty is starved, as instances change their numbers.
    Symmetric,
    /// It went on a hunch, which is wrong or has led to something that a run must show.
    Refuted,
}

/// `gives_up` says whether the verdict is known already.
pub(super) fn run(rules: &Rules, findings: &mut Findings, gives_up: bool) -> Result<Finish, Diagnostic> {
    let search = match rules.room.words {
        1 => search::<1>,
        2 => search::<2>,
        4 => search::<4>,
        8 => search::<8>,
        32 => search::<32>,
        _ => search::<256>,
    };
    search(rules, findings, gives_up)
}

fn search<const N: usize>(rules: &Rules, findings: &mut Findings, mut gives_up: bool) -> Result<Finish, Diagnostic> {
    let (check, options) = (rules.check, rules.check.options);
    let asks_for_traps = rules.order == Order::Few || check.duties() > 0;
    let has_hunch = rules.machine.shortcuts().hunch;
    let product = Product::<N> { rules, aim: Aim::Findings };
    let mut tour = Tour::new(&product, asks_for_traps, check.supervisor);
    let cycles = Product { rules, aim: Aim::Cycles };
    let (mut met, mut opening_edges, mut next_look) = (Met::default(), None, FIRST_LOOK);
    let trace = |tour: &mut Tour<_, N>, met: &mut Met, findings: &mut Findings| {
        let runs = tour.pause(|tour| tour.tracer().shortest_runs(&product, &met.take_untraced(tour.states)));
        let traces = runs.into_iter().map(|(class, stem)| Trace::new(rules.classes.ending(class), stem));
        findings.keep(rules, traces.collect(), rules.order == Order::Every)
    };
    let finish = loop {
        let classes = tour.advance();
        // The state before the opening is none of the subject's.
        let (states, waiting) = (tour.states - 1, tour.waiting());
        (findings.states, findings.edges) = (states, tour.edges - *opening_edges.get_or_insert(tour.edges));
        if has_hunch && classes.iter().any(|&class| !matches!(rules.classes.ending(class), Ending::Cramped { .. })) {
            break Finish::Refuted;
        }
        if let Some(room) = met.add(&classes, states, rules, findings) {
            break Finish::Cramped(room);
        }
        if findings.outgrowing(check).is_some() {
            tour.finish();
            return Ok(Finish::Stopped);
        }
        let passes = |most: &u64| waiting > 0 && states + waiting > *most;
        let limit = options.most_states.filter(passes);
        let finish = if !met.untraced.is_empty() && (check.automaton.is_some() || options.first_fault) {
            Some(Finish::Stopped)
        } else if waiting == 0 {
            Some(Finish::Complete)
        } else {
            options.most_states_to_shorten.filter(|most| gives_up && passes(most)).map(|_| Finish::GivenUp)
        };
        if finish.is_some() || limit.is_some() || met.is_worth_tracing(states, rules) {
            trace(&mut tour, &mut met, findings)?;
        }
        if let Some(finish) = finish {
            break finish;
        }
        let is_planned = states >= next_look;
        if check.needs_cycles() && !findings.has_runs() && (is_planned || limit.is_some()) {
            next_look = GROWTH_BETWEEN_LOOKS * states;
            findings.keep(rules, endless::lasso(&mut tour, &cycles, is_planned), false)?;
            gives_up = findings.has_runs();
            // At a limit it halts all the same, so that the checkpoint keeps the states for another look.
            if gives_up && limit.is_none() && (options.first_fault || rules.order != Order::Every) {
                break Finish::Stopped;
            }
        }
        if let Some(limit) = limit {
            tour.pause(|_| Halt::States(limit).raise())
        }
        if states >= FEW_STATES {
            findings.announce(check);
        }
    };
    tour.take_notes();
    let is_exact = !rules.notes.lock().expect("nothing halts with it").is_partial;
    if finish == Finish::Complete && check.needs_cycles() {
        findings.keep(rules, endless::lasso(&mut tour, &cycles, true), is_exact)?;
    }
    if is_exact && rules.order != Order::Every {
        met.all.iter().for_each(|&class| findings.know_shortest(&rules.classes.ending(class)));
    }
    let may_ignore = rules.order == Order::Few && !is_exact;
    if finish != Finish::Complete || !may_ignore && check.duties() == 0 {
        tour.finish();
        return Ok(finish);
    }
    match endless::livelocks(tour, rules, may_ignore) {
        Ok(livelocks) if has_hunch && !livelocks.is_empty() => Ok(Finish::Refuted),
        Ok(livelocks) => findings.keep(rules, livelocks, is_exact).map(|()| finish),
        Err(finish) => Ok(finish),
    }
}

/// The classes of the findings that a search has met.
#[derive(Default)]
struct Met {
    all: BTreeSet<Class>,
    untraced: Vec<Class>,
    /// The size of the search when the first of those was met, and when it last traced.
    met_at: u64,
    traced_at: u64,
}

impl Met {
    /// Takes in a round's endings, and gives the larger room that they call for.
    fn add(&mut self, classes: &[Class], states: u64, rules: &Rules, findings: &mut Findings) -> Option<Room> {
        let (mut room, mut outgrown) = (rules.room, BTreeSet::new());
        for &class in classes {
            match rules.classes.ending(class) {
                Ending::In(_) | Ending::By(_) if self.all.insert(class) => {
                    self.met_at = if self.untraced.is_empty() { states } else { self.met_at };
                    self.untraced.push(class);
                }
                Ending::Cut(cut) => findings.cut = Some(findings.cut.map_or(cut, |known| known.min(cut))),
                Ending::Cramped { bits, steps } => match room.widened(rules.check, bits, steps) {
                    Ok(wider) => room = wider,
                    Err(limit) => _ = outgrown.insert(limit),
                },
                _ => {}
            }
        }
        findings.outgrown = findings.outgrown.into_iter().chain(outgrown).min();
        (room != rules.room).then_some(room)
    }

    /// A halt leaves no time to trace, so that is done now and then before.
    fn is_worth_tracing(&self, states: u64, rules: &Rules) -> bool {
        let least = if rules.check.supervisor.may_run_out_of_time() {
            FEW_STATES.max(4 * self.traced_at)
        } else {
            STATES_BEFORE_TRACING.max(SHARE_OF_TRACING * self.met_at)
        };
        !self.untraced.is_empty() && states >= least
    }

    fn take_untraced(&mut self, states: u64) -> Vec<Class> {
        self.traced_at = states;
        std::mem::take(&mut self.untraced)
    }
}
