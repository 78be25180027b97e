//! Follows the runs of a search's machine on the machine that has no shortcuts, and tells them.
//!
//! Thousands of runs may part at one state that has as many steps. So they are followed, and told, all together.

use std::rc::Rc;

use ahash::AHashMap;
use indexmap::{IndexMap, IndexSet};

use super::Check;
use super::ending::{Ending, Finding};
use super::findings::Trace;
use super::rules::{Rules, of_step};
use crate::engine::Label;
use crate::machine::{Letter, Machine, Stepper, Steps, Stop, trimmed};
use crate::monitor::property::{Decision, Place, Reader};
use crate::outcome::{RunStep, StepKind};

/// A cycle is gone round until the state repeats, but for no more steps than this. Only a value that can affect nothing
/// takes longer.
const LONGEST_UNROLLING: usize = 10_000;

/// A machine's state with no words of zeros at its end, or nothing before the opening.
pub(super) type Situation = Option<Rc<[u64]>>;

/// A step of the machine with no shortcuts: its source, and its position there.
type Taken = (Situation, usize);

pub(super) struct Shown {
    pub run: Vec<RunStep>,
    pub cycle: Vec<RunStep>,
    /// The steps of a livelock's run that come after its ending.
    pub lead_in: usize,
    /// The last state before the ending, or at it.
    pub last: Situation,
}

/// A run that has been followed so far.
#[derive(Clone, Default)]
struct Walk {
    taken: Vec<Taken>,
    /// Where it stands in each machine.
    reduced: Situation,
    plain: Situation,
}

/// What a step leads to. Like steps have one in common.
#[derive(PartialEq, Eq, Hash)]
enum Lead {
    Simplified(Rc<[u64]>),
    Stop(Stop),
}

/// The plain machine's steps of one state, as far as they have been gone through.
#[derive(Default)]
struct Catalogue {
    count: usize,
    positions: AHashMap<Lead, Vec<usize>>,
}

pub(super) struct Replay<'a> {
    check: Check<'a>,
    reduced: Follower<'a>,
    plain: Follower<'a>,
}

/// Takes a machine's steps, with as many words as they need.
struct Follower<'a> {
    stepper: Box<dyn Stepper + 'a>,
    at: Situation,
    steps: Steps,
}

impl<'a> Replay<'a> {
    pub fn new(rules: &Rules<'a>, plain: &'a dyn Machine) -> Self {
        let check = rules.check;
        let follower = |machine: &'a dyn Machine| {
            let mut steps = Steps::new(rules.room.words.max(plain.bits().div_ceil(64)), check.subject.facts());
            steps.movers = check.is_fair().then(Vec::new);
            Follower { stepper: machine.stepper(), at: None, steps }
        };
        Self { check, reduced: follower(rules.machine), plain: follower(plain) }
    }

    /// Nothing, if the machine with no shortcuts lacks one of these runs.
    pub fn show(&mut self, traces: &[Trace]) -> Option<Vec<Shown>> {
        let mut walks = vec![Walk::default(); traces.len()];
        self.follow(&Vec::from_iter(traces.iter().map(|trace| &trace.stem[..])), &mut walks)?;
        let lasts = Vec::from_iter(walks.iter().map(|walk| walk.plain.clone()));
        traces.iter().zip(&lasts).all(|(trace, last)| self.ends_in(trace, last)).then_some(())?;
        self.follow(&Vec::from_iter(traces.iter().map(|trace| &trace.approach[..])), &mut walks)?;
        let cycles = traces.iter().zip(&mut walks).map(|(trace, walk)| self.go_round(&trace.cycle, walk));
        let cycles = cycles.collect::<Option<Vec<_>>>()?;

        let told = self.tell(walks.iter().flat_map(|walk| &walk.taken).chain(cycles.iter().flatten()));
        let tell = |taken: &[Taken]| Vec::from_iter(taken.iter().map(|taken| told[taken].clone()));
        self.plain.expand(&None);
        let is_only_way = self.plain.steps.len() == 1 && self.plain.steps.stops.is_empty();
        let shown = lasts.into_iter().enumerate().map(|(at, last)| {
            let mut run = tell(&walks[at].taken);
            let lead_in = run.len().saturating_sub(traces[at].stem.len());
            if is_only_way && run[0].kind == StepKind::Opening && run[0].changes.is_empty() {
                run.remove(0);
            }
            Shown { run, cycle: tell(&cycles[at]), lead_in, last }
        });
        Some(shown.collect())
    }

    /// The state as the subject takes it.
    pub fn state(&self, situation: &Situation) -> Option<Vec<u64>> {
        self.plain.padded(situation)
    }

    /// Whether the stem's `last` state has the flaw, if the trace is of one at rest.
    fn ends_in(&mut self, trace: &Trace, last: &Situation) -> bool {
        let (Ending::In(Finding::Flaw(flaw)), []) = (&trace.ending, &trace.cycle[..]) else { return true };
        let state = self.plain.expand(last).filter(|_| self.plain.steps.is_empty());
        state.and_then(|state| self.plain.stepper.flaw_at_rest(&state)).as_ref() == Some(flaw)
    }

    /// Gives the steps of a cycle. Those that come before it starts to repeat are added to `walk`.
    fn go_round(&mut self, labels: &[Label], walk: &mut Walk) -> Option<Vec<Taken>> {
        if labels.is_empty() {
            return Some(Vec::new());
        }
        let (first, mut starts) = (walk.taken.len(), AHashMap::new());
        let start = loop {
            if let Some(start) = starts.insert(walk.plain.clone(), walk.taken.len()) {
                break start;
            }
            if walk.taken.len() > first + LONGEST_UNROLLING {
                walk.taken.truncate(first + labels.len());
                break first;
            }
            self.follow(&[labels], std::slice::from_mut(walk))?;
        };
        let stem = &mut walk.taken;
        // The product may go round several times, or start later, before the automaton's state repeats too.
        let mut cycle = stem.split_off(start);
        let is_period =
            |&length: &usize| cycle.len().is_multiple_of(length) && cycle[length..] == cycle[..cycle.len() - length];
        cycle.truncate((1..=cycle.len()).find(is_period)?);
        let shared = stem.iter().rev().zip(cycle.iter().rev().cycle()).take_while(|(one, other)| one == other).count();
        stem.truncate(stem.len() - shared);
        let turn = shared % cycle.len();
        cycle.rotate_right(turn);
        Some(cycle)
    }

    /// Takes each of the `walks` on by its own `labels`. A state is expanded once for all that come to it together.
    fn follow(&mut self, labels: &[&[Label]], walks: &mut [Walk]) -> Option<()> {
        let mut order = Vec::from_iter(0..walks.len());
        order.sort_by_key(|&at| (&walks[at].plain, labels[at]));
        let together = order.chunk_by(|&one, &other| walks[one].plain == walks[other].plain);
        let mut open = Vec::from_iter(together.map(|party| (party, 0)));
        while let Some((party, depth)) = open.pop() {
            let party = &party[party.partition_point(|&at| labels[at].len() == depth)..];
            let Some(&first) = party.first() else { continue };
            self.reduced.expand(&walks[first].reduced);
            self.plain.expand(&walks[first].plain);
            let mut catalogue = Catalogue::default();
            for party in party.chunk_by(|&one, &other| labels[one][depth] == labels[other][depth]) {
                let wanted = labels[party[0]][depth] as usize;
                let lead = leads(&self.reduced.steps, wanted, &mut *self.reduced.stepper).swap_remove(0);
                let position = self.counterpart(wanted, &lead, &mut catalogue)?;
                let (reduced, plain) = match lead {
                    Lead::Simplified(target) => {
                        (Some(target), Some(Rc::from(trimmed(self.plain.steps.target(position)))))
                    }
                    Lead::Stop(_) => (self.reduced.at.clone(), self.plain.at.clone()),
                };
                for &at in party {
                    walks[at].taken.push((self.plain.at.clone(), position));
                    (walks[at].reduced, walks[at].plain) = (reduced.clone(), plain.clone());
                }
                open.push((party, depth + 1));
            }
        }
        Some(())
    }

    /// The position of the plain machine's first step that does all that the reduced one's at `wanted` does.
    fn counterpart(&mut self, wanted: usize, lead: &Lead, catalogue: &mut Catalogue) -> Option<usize> {
        let mut tried = 0;
        loop {
            if let Some(&position) = catalogue.positions.get(lead).and_then(|positions| positions.get(tried)) {
                if self.are_alike(wanted, position) {
                    return Some(position);
                }
                tried += 1;
            } else if catalogue.count < self.plain.steps.len() {
                for lead in leads(&self.plain.steps, catalogue.count, &mut *self.reduced.stepper) {
                    catalogue.positions.entry(lead).or_default().push(catalogue.count);
                }
                catalogue.count += 1;
            } else {
                return None;
            }
        }
    }

    /// Whether two steps that have one [`Lead`] agree in all else.
    fn are_alike(&mut self, wanted: usize, position: usize) -> bool {
        let Self { check, reduced, plain } = self;
        stops(&reduced.steps, wanted).all(|stop| stops(&plain.steps, position).any(|other| stop == other))
            && reduced.movers(wanted) == plain.movers(position)
            && reduced.effect(*check, wanted) == plain.effect(*check, position)
    }

    fn tell<'t>(&self, taken: impl Iterator<Item = &'t Taken>) -> AHashMap<Taken, RunStep> {
        let mut by_source = IndexMap::<_, IndexSet<_>>::new();
        taken.for_each(|(source, position)| _ = by_source.entry(source).or_default().insert(*position));
        let tell = |(source, positions): (&'t Situation, IndexSet<usize>)| {
            let positions = Vec::from_iter(positions);
            let told = self.check.subject.tell_each(self.state(source).as_deref(), &positions);
            positions.into_iter().map(move |position| (source.clone(), position)).zip(told)
        };
        by_source.into_iter().flat_map(tell).collect()
    }
}

impl Follower<'_> {
    /// Fills in the steps of `situation`, and gives the state as the machine has seen it.
    fn expand(&mut self, situation: &Situation) -> Option<Vec<u64>> {
        self.at.clone_from(situation);
        self.steps.fill(&mut *self.stepper, situation.as_deref())
    }

    fn padded(&self, situation: &Situation) -> Option<Vec<u64>> {
        situation.as_deref().map(|state| self.steps.padded(state))
    }

    fn movers(&self, position: usize) -> Vec<usize> {
        self.steps.movers.iter().flat_map(|movers| of_step(movers, position)).map(|&(_, mover)| mover).collect()
    }

    /// The conditions after a step, and what it does to each state of the automaton.
    fn effect(&mut self, check: Check, position: usize) -> Option<(Letter, Vec<Effect>)> {
        let (automaton, mut reader) = (check.automaton?, Reader::default());
        let is_stop = stops(&self.steps, position).next().is_some();
        let after = if is_stop { self.padded(&self.at) } else { Some(self.steps.target(position).to_vec()) };
        let conditions = after.filter(|_| automaton.has_conditions()).map_or(0, |it| self.stepper.conditions(&it));
        let events = of_step(&self.steps.letters, position).iter().map(|&(_, letter)| letter);
        let from = |place| reader.step(automaton, place, events.clone(), conditions).map(<[_]>::to_vec);
        Some((conditions, (0..automaton.places() as Place).map(from).collect()))
    }
}

type Effect = Result<Vec<(Place, u64)>, Decision>;

fn stops(steps: &Steps, position: usize) -> impl Iterator<Item = &Stop> {
    of_step(&steps.stops, position).iter().map(|(_, stop)| stop)
}

/// The stops of a step, or else its target as the `reduced` machine has it.
fn leads(steps: &Steps, position: usize, reduced: &mut dyn Stepper) -> Vec<Lead> {
    let mut leads = Vec::from_iter(stops(steps, position).cloned().map(Lead::Stop));
    if leads.is_empty() {
        let mut target = steps.target(position).to_vec();
        reduced.simplify(&mut target);
        leads.push(Lead::Simplified(trimmed(&target).into()));
    }
    leads
}
