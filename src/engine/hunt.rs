//! Looks for one run of a wanted class far beyond the depth that a breadth-first search has reached.
//!
//! A fixed number of divers each follow one path after another from the initial state, in varied but seeded ways. How
//! far they may go follows from the work that the search has done, so what they find depends on no clock or thread.

use ahash::AHashSet;
use fastrand::Rng;
use rayon::prelude::*;

use super::Supervisor;
use super::space::{Class, Label, NO_LABEL, Space, State, Successors};

const DIVERS: u64 = 16;

/// A search of fewer states ends so soon that its shortest run is worth waiting for.
const STATES_BEFORE_DIVING: u64 = 10_000;

/// The search expands so many states for each that the divers do, once they have had their head start.
const SEARCH_SHARE: u64 = 16;

/// The states that each diver may expand at once, besides two for each label. Runs seldom repeat many labels, so that
/// is enough to get to the end of one.
const HEAD_START: u64 = 1024;

const STATES_BETWEEN_POLLS: u64 = 1024;

/// What a diver makes of an ending.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Sighting {
    /// It is what the hunt is for.
    Quarry,
    /// Nothing at or beyond its state can be relied on.
    Obstacle,
    /// It does not matter.
    Other,
}

/// A run that a hunt found.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct Catch {
    /// What it does.
    pub run: Vec<Label>,
    /// The wanted classes in which it ends.
    pub classes: Vec<Class>,
}

/// Divers that keep their places between the rounds of a search.
pub struct Hunt<'a, S: Space<N>, const N: usize> {
    space: &'a S,
    sight: fn(Class) -> Sighting,
    /// They are made when they are first needed.
    divers: Vec<Diver<S::Context, N>>,
    /// The size of the search at which they next set out.
    next_outing: u64,
}

impl<'a, S: Space<N>, const N: usize> Hunt<'a, S, N> {
    /// The hunt ends for good if `space` is spent.
    pub fn new(space: &'a S, sight: fn(Class) -> Sighting) -> Self {
        Self { space, sight, divers: Vec::new(), next_outing: STATES_BEFORE_DIVING }
    }

    /// Gives the divers their share beside a search that has expanded `states`, on the current rayon pool.
    /// Of the runs that they find, it gives the first of the shortest.
    pub fn keep_up_with(&mut self, states: u64, supervisor: &Supervisor) -> Option<Catch> {
        if states < self.next_outing {
            return None;
        }
        self.next_outing = states + states / 4;
        if self.divers.is_empty() {
            self.divers = (0..DIVERS).map(|number| Diver::new(self.space, number)).collect();
        }
        let allowance = HEAD_START + 2 * self.space.labels() as u64 + states / (SEARCH_SHARE * DIVERS);
        let go_on = |diver: &mut Diver<_, N>| {
            let mut stints = (diver.expanded..allowance).step_by(STATES_BETWEEN_POLLS as usize);
            stints.find_map(|before| {
                supervisor.poll();
                let catch = diver.go_on(self.space, self.sight, allowance.min(before + STATES_BETWEEN_POLLS));
                supervisor.progress.add(diver.expanded.saturating_sub(before) as usize);
                catch
            })
        };
        let catches: Vec<Catch> = self.divers.par_iter_mut().filter_map(go_on).collect();
        // Which divers were interrupted depends on timing.
        if self.space.is_spent() {
            return None;
        }
        catches.into_iter().min_by(|a, b| (a.run.len(), a).cmp(&(b.run.len(), b)))
    }
}

/// How one dive chooses among edges.
#[derive(Clone, Copy)]
enum Style {
    /// The order in which the labels are numbered, which is the one that an author has in mind.
    FirstLabel,
    /// The opposite.
    LastLabel,
    /// Any edge, which keeps activities that run side by side roughly level.
    Even,
    /// By a random rank for each label, so that one activity is held up while the others get far ahead.
    Ranked(u64),
}

impl Style {
    fn of_dive(number: u64) -> Self {
        match number {
            0 => Style::FirstLabel,
            1 => Style::LastLabel,
            _ if number.is_multiple_of(3) => Style::Even,
            _ => Style::Ranked(Rng::with_seed(number).u64(..)),
        }
    }

    /// The edge that is least by this is taken. `step` is a random number that differs from step to step.
    fn reluctance(self, label: Label, step: u64) -> u64 {
        let scrambled = |seed: u64| Rng::with_seed(seed ^ u64::from(label)).u64(..);
        match self {
            Style::FirstLabel => label.into(),
            Style::LastLabel => (!label).into(),
            Style::Even => scrambled(step),
            Style::Ranked(seed) => scrambled(seed),
        }
    }
}

struct Diver<C, const N: usize> {
    context: C,
    successors: Successors<N>,
    random: Rng,
    /// The number of its dive among those of all divers.
    dive: u64,
    at: State<N>,
    run: Vec<Label>,
    /// The states of this dive, which it does not enter again.
    passed: AHashSet<State<N>>,
    expanded: u64,
}

impl<C, const N: usize> Diver<C, N> {
    fn new<S: Space<N, Context = C>>(space: &S, number: u64) -> Self {
        Self {
            context: space.context(),
            successors: Successors::default(),
            random: Rng::with_seed(number),
            dive: number,
            at: space.initial(),
            run: Vec::new(),
            passed: AHashSet::new(),
            expanded: 0,
        }
    }

    /// Dives until it has a catch, or has expanded `allowance` states in all.
    fn go_on<S: Space<N, Context = C>>(
        &mut self,
        space: &S,
        sight: fn(Class) -> Sighting,
        allowance: u64,
    ) -> Option<Catch> {
        while self.expanded < allowance && !space.is_spent() {
            self.expanded += 1;
            self.passed.insert(self.at);
            self.successors.expand(space, &mut self.context, &[self.at], 0);
            let sighted = |what| self.successors.endings.iter().filter(move |ending| sight(ending.class()) == what);
            let is_blocked = sighted(Sighting::Obstacle).next().is_some();
            if !is_blocked && let Some(last) = sighted(Sighting::Quarry).map(|ending| ending.label).min() {
                let run = self.run.iter().copied().chain((last != NO_LABEL).then_some(last)).collect();
                let classes = sighted(Sighting::Quarry).filter(|it| it.label == last).map(|it| it.class()).collect();
                return Some(Catch { run, classes });
            }
            if is_blocked || !self.descend() {
                (self.at, self.dive) = (space.initial(), self.dive + DIVERS);
                self.run.clear();
                self.passed.clear();
            }
        }
        None
    }

    /// Takes an edge to a state that is new in this dive, if there is one.
    fn descend(&mut self) -> bool {
        let (style, step) = (Style::of_dive(self.dive), self.random.u64(..));
        let open = self.successors.edges.iter().filter(|edge| !self.passed.contains(&edge.to));
        let Some(edge) = open.min_by_key(|edge| style.reluctance(edge.label, step)) else { return false };
        self.run.push(edge.label);
        self.at = edge.to;
        true
    }
}
