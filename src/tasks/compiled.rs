//! A system as a machine for one search.

use super::Tasks;
use super::bursts::{Burst, Bursts};
use super::faults;
use super::multicasts::{Answers, Multicasts};
use super::order::{Needs, Stubborn};
use super::runner::{Effect, Failure, MOST_WAYS, Runner};
use super::slice::Slice;
use super::steps::{Finder, Step};
use super::symmetry::{Sorter, Symmetry};
use super::watch::Watching;
use crate::data::Choices;
use crate::machine::{Flaw, Letter, Machine, Order, Shortcuts, Stepper, Steps, Stop, Watch};
use crate::source::Diagnostic;

pub(super) struct Compiled<'a> {
    pub tasks: &'a Tasks<'a>,
    pub watching: Watching<'a>,
    pub slice: Option<Slice>,
    pub order: Option<Needs>,
    symmetry: Option<Symmetry<'a>>,
    /// That which holds once the multicasts are over.
    late_symmetry: Option<(Multicasts<'a>, Symmetry<'a>)>,
    /// With them, `symmetry` does not mind multicasts.
    bursts: Option<Bursts>,
}

/// One way for all tasks to start.
pub(super) struct Opening {
    pub state: Vec<u64>,
    /// The movers that have entered their first states.
    pub entered: usize,
    /// It is that of the last of them.
    pub failure: Option<Failure>,
}

impl<'a> Compiled<'a> {
    pub fn new(tasks: &'a Tasks<'a>, watch: &Watch, shortcuts: Shortcuts) -> Result<Self, Vec<Diagnostic>> {
        let watching = Watching::new(tasks, watch)?;
        let order = Needs::new(tasks, shortcuts.order);
        let alike = |minds_multicasts| shortcuts.symmetry.then(|| Symmetry::new(tasks, &watching, minds_multicasts))?;
        let beyond_multicasts = alike(false);
        let bursts = Bursts::new(tasks).filter(|_| shortcuts.hunch && order.is_some() && beyond_multicasts.is_some());
        let (symmetry, late_symmetry) = match bursts {
            Some(_) => (beyond_multicasts, None),
            None => (alike(true), beyond_multicasts.and_then(|it| Some((Multicasts::new(tasks)?, it)))),
        };
        Ok(Self {
            slice: shortcuts.slice.then(|| Slice::new(tasks, &watching)).flatten(),
            order,
            symmetry,
            late_symmetry,
            bursts,
            watching,
            ..Self::plain(tasks)
        })
    }

    /// With no property and no shortcut.
    pub fn plain(tasks: &'a Tasks<'a>) -> Self {
        Self {
            tasks,
            watching: Watching::nothing(tasks),
            slice: None,
            order: None,
            symmetry: None,
            late_symmetry: None,
            bursts: None,
        }
    }

    /// Nothing, if there are too many.
    pub fn openings(&self) -> Option<Vec<Opening>> {
        let (initial, mut choices, mut all) = (self.tasks.initial(), Choices::default(), Vec::new());
        while all.len() < MOST_WAYS {
            let mut opening = Opening { state: initial.clone(), entered: 0, failure: None };
            while opening.entered < self.tasks.layout.movers.len() && opening.failure.is_none() {
                let runner = Runner::new(self.tasks, opening.entered, self.slice.as_ref());
                let effect = runner.open(&opening.state, &mut choices);
                if let Effect { failure: None, .. } = effect {
                    runner.store(&effect, &mut opening.state);
                }
                (opening.entered, opening.failure) = (opening.entered + 1, effect.failure);
            }
            all.push(opening);
            if !choices.advance() {
                return Some(all);
            }
        }
        None
    }
}

impl Machine for Compiled<'_> {
    fn bits(&self) -> usize {
        self.tasks.layout.bits
    }

    fn shortcuts(&self) -> Shortcuts {
        let order = self.order.as_ref().map_or(Order::Every, |needs| needs.order);
        Shortcuts {
            slice: self.slice.is_some(),
            symmetry: self.symmetry.is_some() || self.late_symmetry.is_some(),
            order,
            hunch: self.bursts.is_some(),
        }
    }

    fn stepper(&self) -> Box<dyn Stepper + '_> {
        Box::new(Worker {
            finder: Finder::new(self),
            stubborn: Stubborn::default(),
            sorter: Sorter::default(),
            answers: Answers::default(),
        })
    }
}

struct Worker<'a> {
    finder: Finder<'a>,
    stubborn: Stubborn,
    sorter: Sorter,
    answers: Answers,
}

impl Worker<'_> {
    /// Keeps the steps that need be tried, and says whether the hunch, if there is one, still holds.
    fn narrow(&mut self, needs: &Needs, state: &[u64], out: &mut Steps) -> bool {
        let (before, finder) = (self.finder.steps.len(), &mut self.finder);
        match finder.machine.bursts.as_ref().map_or(Burst::None, |bursts| bursts.judge(finder, needs, state)) {
            Burst::None => self.stubborn.narrow(finder, needs, state),
            Burst::Goes(mover) => finder.steps.retain(|step| step.maker.mover as usize == mover),
            Burst::Refuted => return false,
        }
        if finder.steps.len() < before {
            out.leave_out();
        }
        true
    }

    /// `words` is that of `state`. Where it is a constant, copies need no loop.
    #[inline(always)]
    fn expand_words(&mut self, state: &[u64], words: usize, out: &mut Steps) {
        let state = &state[..words];
        self.finder.find(state);
        if let Some(needs) = &self.finder.machine.order
            && !self.narrow(needs, state, out)
        {
            let position = out.add().0;
            return out.stops.push((position, Stop::Cut(faults::CUT_OF_HUNCH)));
        }
        let finder = &self.finder;
        let is_plain = finder.machine.watching.is_deaf() && out.movers.is_none();
        out.targets.resize(finder.steps.len() * words, 0);
        for (position, step) in finder.steps.iter().enumerate() {
            let target = &mut out.targets[position * words..][..words];
            target.copy_from_slice(state);
            finder.apply(step, state, target);
            let [one, other] = step.both_acts().map(|act| &finder.tables.moves[act as usize]);
            if is_plain && !(one.is_unusual | other.is_unusual) {
                for fact in [one.facts[0], one.facts[1], other.facts[0], other.facts[1]] {
                    out.note(fact as usize);
                }
            } else {
                report(finder, step, position, out);
            }
        }
    }
}

/// Gives all of a step but its target.
#[inline(never)]
fn report(finder: &Finder, step: &Step, position: usize, out: &mut Steps) {
    let counts = |letter: &Letter| *letter != 0 || finder.machine.watching.counts_all_events;
    out.letters.extend(finder.transfers(step).filter(counts).map(|letter| (position, letter)));
    out.movers.iter_mut().for_each(|movers| movers.extend(step.parts().map(|part| (position, part.mover as usize))));
    step.parts().for_each(|part| out.note(finder.act(part).facts[0] as usize));
    for part in finder.parts_that_run(step) {
        let detail = &finder.tables.details[part.act as usize];
        out.note(finder.act(part).facts[1] as usize);
        out.letters.extend(detail.entry.filter(counts).map(|letter| (position, letter)));
        out.stops.extend(detail.failure.as_deref().map(|failure| (position, faults::stop(failure))));
    }
}

impl Stepper for Worker<'_> {
    fn open(&mut self, out: &mut Steps) {
        let Compiled { tasks, watching, .. } = self.finder.machine;
        let Some(openings) = self.finder.machine.openings() else {
            let position = out.add().0;
            return out.stops.push((position, Stop::Cut(faults::CUT_IN_OPENING)));
        };
        for Opening { state, entered, failure } in openings {
            let (position, target) = out.add();
            target.iter_mut().zip(state).for_each(|(word, opened)| *word = opened);
            for mover in 0..entered {
                out.note(tasks.fact_of_state(tasks.layout.movers[mover].task, 0));
                let letter = Some(watching.entry(mover, 0)).filter(|&letter| letter != 0 || watching.counts_all_events);
                out.letters.extend(letter.map(|letter| (position, letter)));
            }
            out.stops.extend(failure.map(|failure| (position, faults::stop(&failure))));
        }
    }

    fn expand(&mut self, state: &[u64], out: &mut Steps) {
        match state.len() {
            1 => self.expand_words(state, 1, out),
            2 => self.expand_words(state, 2, out),
            words => self.expand_words(state, words, out),
        }
    }

    fn simplify(&mut self, state: &mut [u64]) {
        let Compiled { tasks, slice, symmetry, late_symmetry, bursts, .. } = self.finder.machine;
        slice.iter().for_each(|slice| slice.forget(state));
        if bursts.as_ref().is_some_and(|bursts| bursts.sender(&tasks.layout, state).is_some()) {
            return;
        }
        let late = late_symmetry.as_ref().filter(|(multicasts, _)| multicasts.are_over(state, &mut self.answers));
        if let Some(symmetry) = late.map(|(_, symmetry)| symmetry).or(symmetry.as_ref()) {
            self.sorter.sort(symmetry, state);
        }
    }

    fn conditions(&mut self, state: &[u64]) -> Letter {
        self.finder.machine.watching.conditions(state)
    }

    fn unmet_duties(&mut self, state: &[u64], unmet: &mut dyn FnMut(usize)) {
        let tasks = self.finder.machine.tasks;
        for (duty, &mover) in tasks.dutiful.iter().enumerate() {
            if !tasks.resting_in(mover, state).is_some_and(|it| it.is_end || it.is_progress) {
                unmet(duty);
            }
        }
    }

    fn flaw_at_rest(&mut self, state: &[u64]) -> Option<Flaw> {
        self.finder.machine.tasks.flaw_at_rest(state)
    }

    fn flaw_of_livelock(&mut self, state: &[u64], starved: &[usize]) -> Flaw {
        self.finder.machine.tasks.flaw_of_livelock(state, starved)
    }
}
