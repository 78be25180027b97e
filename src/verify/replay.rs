//! Follows a run of a search's machine on the machine that has no shortcuts, and tells it.

use ahash::AHashMap;

use super::Check;
use super::ending::{Ending, Finding};
use super::findings::Trace;
use super::rules::{Rules, of_step};
use crate::engine::Label;
use crate::machine::{Letter, Machine, Stepper, Steps, Stop};
use crate::monitor::property::{Decision, Place, Reader};
use crate::outcome::{RunStep, StepKind};

/// A cycle is gone round until the state repeats, but for no more steps than this. Only a value that can affect nothing
/// takes longer.
const LONGEST_UNROLLING: usize = 10_000;

/// A machine's state with no words of zeros at its end, or nothing before the opening.
type Situation = Option<Vec<u64>>;

/// A step of the machine with no shortcuts: its source, and its position there.
type Taken = (Situation, usize);

pub(super) struct Shown {
    pub run: Vec<RunStep>,
    pub cycle: Vec<RunStep>,
    /// The steps of a livelock's run that come after its ending.
    pub lead_in: usize,
    /// The last state before the ending, or at it.
    pub state: Option<Vec<u64>>,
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

    /// Nothing, if the machine with no shortcuts has no such run.
    pub fn show(&mut self, trace: &Trace) -> Option<Shown> {
        (self.reduced.at, self.plain.at) = (None, None);
        let mut taken = Vec::new();
        self.follow(&trace.stem, &mut taken)?;
        let last = self.plain.at.clone();
        if let (Ending::In(Finding::Flaw(flaw)), []) = (&trace.ending, &trace.cycle[..]) {
            let state = self.plain.expand()?;
            (self.plain.steps.is_empty() && self.plain.stepper.flaw_at_rest(&state).as_ref() == Some(flaw))
                .then_some(())?;
        }
        self.follow(&trace.approach, &mut taken)?;
        let cycle = self.go_round(&trace.cycle, &mut taken)?;

        let (mut run, cycle) = (self.tell(&taken), self.tell(&cycle));
        self.plain.at = None;
        self.plain.expand();
        let is_only_way = self.plain.steps.len() == 1 && self.plain.steps.stops.is_empty();
        if is_only_way && run[0].kind == StepKind::Opening && run[0].changes.is_empty() {
            run.remove(0);
        }
        let lead_in = taken.len().saturating_sub(trace.stem.len());
        Some(Shown { run, cycle, lead_in, state: self.plain.padded(&last) })
    }

    /// Gives the steps of a cycle. Those that come before it starts to repeat are added to `stem`.
    fn go_round(&mut self, labels: &[Label], stem: &mut Vec<Taken>) -> Option<Vec<Taken>> {
        if labels.is_empty() {
            return Some(Vec::new());
        }
        let (first, mut starts) = (stem.len(), AHashMap::new());
        let start = loop {
            if let Some(start) = starts.insert(self.plain.at.clone(), stem.len()) {
                break start;
            }
            if stem.len() > first + LONGEST_UNROLLING {
                stem.truncate(first + labels.len());
                break first;
            }
            self.follow(labels, stem)?;
        };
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

    fn follow(&mut self, labels: &[Label], taken: &mut Vec<Taken>) -> Option<()> {
        for wanted in labels.iter().map(|&label| label as usize) {
            self.reduced.expand();
            self.plain.expand();
            let position = (0..self.plain.steps.len()).find(|&position| self.are_alike(wanted, position))?;
            taken.push((self.plain.at.clone(), position));
            if self.plain.stops(position).next().is_none() {
                self.reduced.at = Some(simplified(&mut *self.reduced.stepper, self.reduced.steps.target(wanted)));
                self.plain.at = Some(trimmed(self.plain.steps.target(position).to_vec()));
            }
        }
        Some(())
    }

    /// Whether the plain machine's step at `position` does all that the reduced one's at `wanted` does.
    fn are_alike(&mut self, wanted: usize, position: usize) -> bool {
        let Self { check, reduced, plain } = self;
        let is_stop = reduced.stops(wanted).next().is_some();
        if is_stop != plain.stops(position).next().is_some()
            || !reduced.stops(wanted).all(|stop| plain.stops(position).any(|other| stop == other))
        {
            return false;
        }
        let mut target = |steps: &Steps, position| simplified(&mut *reduced.stepper, steps.target(position));
        (is_stop || target(&reduced.steps, wanted) == target(&plain.steps, position))
            && reduced.movers(wanted) == plain.movers(position)
            && reduced.effect(*check, wanted) == plain.effect(*check, position)
    }

    fn tell(&self, taken: &[Taken]) -> Vec<RunStep> {
        taken
            .iter()
            .map(|(at, position)| self.check.subject.tell(self.plain.padded(at).as_deref(), *position))
            .collect()
    }
}

impl Follower<'_> {
    /// Fills in the steps, and gives the state as the machine has seen it.
    fn expand(&mut self) -> Option<Vec<u64>> {
        loop {
            let state = self.padded(&self.at);
            self.steps.clear();
            match &state {
                None => self.stepper.open(&mut self.steps),
                Some(state) => self.stepper.expand(state, &mut self.steps),
            }
            if self.steps.longest <= 64 * self.steps.words {
                return state;
            }
            self.steps.words = self.steps.longest.div_ceil(64);
        }
    }

    fn padded(&self, state: &Situation) -> Option<Vec<u64>> {
        let mut state = state.clone()?;
        state.resize(self.steps.words, 0);
        Some(state)
    }

    fn stops(&self, position: usize) -> impl Iterator<Item = &Stop> {
        of_step(&self.steps.stops, position).iter().map(|(_, stop)| stop)
    }

    fn movers(&self, position: usize) -> Vec<usize> {
        self.steps.movers.iter().flat_map(|movers| of_step(movers, position)).map(|&(_, mover)| mover).collect()
    }

    /// The conditions after a step, and what it does to each state of the automaton.
    fn effect(&mut self, check: Check, position: usize) -> Option<(Letter, Vec<Effect>)> {
        let (automaton, mut reader) = (check.automaton?, Reader::default());
        let is_stop = self.stops(position).next().is_some();
        let after = if is_stop { self.padded(&self.at) } else { Some(self.steps.target(position).to_vec()) };
        let conditions = after.filter(|_| automaton.has_conditions()).map_or(0, |it| self.stepper.conditions(&it));
        let events = of_step(&self.steps.letters, position).iter().map(|&(_, letter)| letter);
        let from = |place| reader.step(automaton, place, events.clone(), conditions).map(<[_]>::to_vec);
        Some((conditions, (0..automaton.places() as Place).map(from).collect()))
    }
}

type Effect = Result<Vec<(Place, u64)>, Decision>;

fn simplified(stepper: &mut dyn Stepper, state: &[u64]) -> Vec<u64> {
    let mut state = state.to_vec();
    stepper.simplify(&mut state);
    trimmed(state)
}

fn trimmed(mut state: Vec<u64>) -> Vec<u64> {
    while state.pop_if(|word| *word == 0).is_some() {}
    state
}
