//! The executions of a design, which are its runs with the hidden events written in, as a space for the engine.
//!
//! Each hidden event gets a label of its own, after those of the tokens. The reference passes over these labels.
//! Executions are counted and not judged, so all that end are of one class.

use std::collections::BTreeMap;
use std::sync::Arc;
use std::sync::atomic::{AtomicUsize, Ordering::Relaxed};

use ahash::AHashMap;
use dashmap::DashMap;

use crate::conformance::lower::{Deed, Lowered};
use crate::conformance::search::{Aim, EFFORT_OF_ONE_STEP, Ending, Firing, Judge, Machine};
use crate::engine::{Class, Label, Space, State, Successors};
use crate::monitor::{Monitor, Outlook, Position};
use crate::system::{Cut, Effect, Marking, Net, Scratch, Timing};

/// Where work piles up, so many tokens in crowded markings cost about as much as one more state.
const EFFORT_OF_A_STATE: usize = 100;

/// All that is known after a sequence.
#[derive(Clone, PartialEq, Eq, Hash)]
struct Stage {
    /// Where the design can be, in order, each with whether the environment may give the next token there.
    markings: Vec<(Marking, bool)>,
    /// There are none after a deviation.
    positions: Vec<Position>,
    has_token: bool,
}

pub(super) struct Executions<'a> {
    machine: Machine<'a>,
    monitor: &'a Monitor,
    prunes: bool,
    tokens: usize,
    labels: usize,
    numbers: DashMap<Arc<Stage>, u64, ahash::RandomState>,
    stages: boxcar::Vec<Arc<Stage>>,
    effort: AtomicUsize,
    most_states: u64,
}

impl<'a> Executions<'a> {
    /// `net` is the lowered net, reduced or not.
    pub fn new(lowered: &'a Lowered<'a>, mut net: Net, monitor: &'a Monitor, prunes: bool, most_states: u64) -> Self {
        let tokens = lowered.graph.wiring.tokens.all.len();
        let events = label_hidden_events(lowered, &mut net, tokens);
        Self {
            machine: Machine::new(lowered, net),
            monitor,
            prunes,
            tokens,
            labels: tokens + events,
            numbers: DashMap::default(),
            stages: boxcar::Vec::new(),
            effort: AtomicUsize::new(0),
            most_states,
        }
    }

    fn state(&self, mut stage: Stage) -> State<1> {
        stage.markings.sort_unstable();
        stage.markings.dedup();
        let stage = Arc::new(stage);
        [*self.numbers.entry(stage.clone()).or_insert_with(|| self.stages.push(stage) as u64)]
    }

    /// For each label that can come next, where it can leave the design.
    fn moves(&self, scratch: &mut Scratch, now: &Stage, outlook: &Outlook) -> BTreeMap<Label, Vec<(Marking, bool)>> {
        let (judge, deaf) = (Judge::new(&self.machine, self.monitor, Aim::Faults), Outlook::default());
        let mut moves = BTreeMap::<_, Vec<_>>::new();
        for (marking, listens) in &now.markings {
            let outlook = if *listens { outlook } else { &deaf };
            for Firing { label, after, .. } in judge.firings_at(scratch, marking, outlook) {
                moves.entry(label).or_default().push((after, *listens || self.is_token(label)));
            }
            for label in outlook.allowed().map(|it| it.label).filter(|&label| self.is_ignored(label)) {
                moves.entry(label).or_default().push((marking.clone(), true));
            }
        }
        moves
    }

    /// Whether an execution ends here: where a run may, but only once no hidden event is left to occur.
    fn ends(&self, scratch: &mut Scratch, now: &Stage, outlook: &Outlook) -> bool {
        let is_accepted = now.has_token && outlook.accepts;
        let is_given = |marking: &Marking| {
            outlook
                .allowed()
                .any(|it| self.is_ignored(it.label) || self.machine.gifts(it.label, marking).next().is_some())
        };
        // A design with no way to open has one execution, the empty one.
        now.markings.is_empty()
            || is_accepted && self.machine.lowered.graph.is_repeated
            || now.markings.iter().any(|(marking, listens)| {
                (is_accepted || !listens || !is_given(marking))
                    && self.machine.stepper.silence(scratch, marking).is_some()
            })
    }

    fn is_token(&self, label: Label) -> bool {
        (label as usize) < self.tokens
    }

    fn is_ignored(&self, label: Label) -> bool {
        self.machine.lowered.graph.environment.ignored.contains(label as usize)
    }
}

impl Space<1> for Executions<'_> {
    type Context = Scratch;

    fn context(&self) -> Scratch {
        self.machine.stepper.scratch(EFFORT_OF_ONE_STEP)
    }

    fn initial(&self) -> State<1> {
        let markings = self.machine.stepper.net.openings().collect();
        self.state(Stage { markings, positions: self.monitor.initial(), has_token: false })
    }

    fn labels(&self) -> usize {
        self.labels
    }

    fn successors(&self, scratch: &mut Scratch, &[number]: &State<1>, out: &mut Successors<1>) {
        let (now, net) = (&*self.stages[number as usize], &self.machine.stepper.net);
        if let Some(place) = now.markings.iter().find_map(|(marking, _)| net.overflow(marking)) {
            return out.ending(Ending::Cut(Cut::Overflow(place)).class(), None);
        }
        let outlook = self.monitor.outlook(&now.positions);
        for (label, markings) in self.moves(scratch, now, &outlook) {
            let positions = match label {
                _ if self.is_ignored(label) => Vec::new(),
                _ if self.is_token(label) => outlook.after(label),
                _ => now.positions.clone(),
            };
            if self.prunes && positions.is_empty() {
                out.ending(Ending::Passes.class(), Some(label));
            } else {
                let has_token = now.has_token || self.is_token(label);
                out.edge(label, self.state(Stage { markings, positions, has_token }));
            }
        }
        if self.ends(scratch, now, &outlook) {
            out.ending(Ending::Passes.class(), None);
        }
        scratch.cuts.drain(..).for_each(|cut| out.ending(Ending::Cut(cut).class(), None));
        self.effort.fetch_add(std::mem::take(&mut scratch.effort), Relaxed);
    }

    fn stops_at(&self, class: Class) -> bool {
        matches!(Ending::of(class), Ending::Cut(_))
    }

    fn is_spent(&self) -> bool {
        (self.stages.count() + self.effort.load(Relaxed) / EFFORT_OF_A_STATE) as u64 > self.most_states
    }
}

/// Gives labels from `first` on to the steps at which a hidden event occurs, and says how many it has used.
fn label_hidden_events(lowered: &Lowered, net: &mut Net, first: usize) -> usize {
    let wiring = &lowered.graph.wiring;
    let mut labels = AHashMap::new();
    for transition in net.transitions.iter_mut().filter(|it| it.is_hidden()) {
        // A `wait` has no way, and nor has a statement that `--loops once` skips.
        if let Deed::Statement(site, way) = lowered.deeds[transition.origin as usize]
            && wiring.ways(site).contains(&way)
        {
            let (site, next) = (&wiring.index.sites[site], (first + labels.len()) as Label);
            let label = *labels.entry((site.agent, site.name, way.to)).or_insert(next);
            (transition.effect, transition.timing) = (Effect::Makes(label), Timing::Free);
        }
    }
    labels.len()
}
