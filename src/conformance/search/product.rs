//! The product of design and reference, as a space for the engine.
//!
//! The [`Judge`] defines it. Most states are one marking and one position that pack into the state's words, and most of
//! those only pass a token on; they take a short cut that gives the same edges.

use std::collections::{BTreeMap, BTreeSet};
use std::sync::atomic::{AtomicUsize, Ordering::Relaxed};

use dashmap::DashSet;
use fixedbitset::FixedBitSet;

use super::Ending;
use super::handover::Handovers;
use super::interner::{Entries, Interner};
use super::judge::{Judge, Phase, Prospect, Situation};
use super::symmetry::Symmetry;
use crate::engine::{Class, Label, Reached, Space, State, Successors, Supervisor, take, to_bytes};
use crate::monitor::PackedMonitor;
use crate::system::{Command, Commands, Cut, Effect, FieldAllocator, Lanes, Packing, Scratch, Usual};

/// Set in a state whose other bits are the number of an interned situation.
const INTERNED: u64 = 1;

/// Where a marking and a position lie in a state.
pub(super) struct Layout {
    design: Packing,
    reference: PackedMonitor,
    pub words: usize,
}

impl Layout {
    pub fn new(judge: Judge, guide: Option<&dyn Guide>) -> Self {
        let graph = judge.machine.lowered.graph;
        let mut fields = FieldAllocator::default();
        fields.field(INTERNED);
        let design = Packing::new(&judge.machine.stepper, &mut fields);
        let mut watched = FixedBitSet::with_capacity(judge.machine.labels());
        watched.extend((0..watched.len()).filter(|&label| judge.machine.is_outside[label]));
        watched.extend(guide.iter().flat_map(|guide| guide.watched()).map(|label| label as usize));
        let reference =
            PackedMonitor::new(judge.monitor, &watched, &graph.environment.ignored, graph.is_repeated, &mut fields);
        Self { design, reference, words: fields.words() }
    }
}

/// Changes what follows some states.
pub(super) trait Guide: Sync {
    /// In a packed product, it is sure to see the states in which one of these labels can begin a `par`.
    fn watched(&self) -> Vec<Label> {
        Vec::new()
    }

    fn steer(&self, now: &Situation, prospect: &mut Prospect);

    /// What gives the numbers of [`Ending::Divides`].
    fn handovers(&self) -> Option<&Handovers<'_>> {
        None
    }
}

/// What ends a search, or some of its runs, early.
#[derive(Clone, Copy)]
pub(super) struct Limits<'a> {
    /// The crowded markings that it may visit.
    pub effort: Option<usize>,
    /// The cuts after which a larger net is to be searched instead.
    pub stops_at: &'a (dyn Fn(Cut) -> bool + Sync),
    pub guide: Option<&'a dyn Guide>,
    /// With one, no state is packed, and labels are those of sorted situations.
    pub symmetry: Option<&'a Symmetry<'a>>,
    /// Whether a checkpoint or another host must be told what the search learns.
    pub is_followed: bool,
    pub supervisor: &'a Supervisor,
}

pub(super) struct Product<'a, const N: usize> {
    pub judge: Judge<'a>,
    packed: Option<Packed<N>>,
    interner: Interner<'a>,
    limits: Limits<'a>,
    effort_of_one_step: usize,
    is_layered: bool,
    pub may_go_round: bool,
    effort: AtomicUsize,
    /// The part of `effort` that is in notes.
    noted_effort: AtomicUsize,
    needed_percepts: DashSet<Label, ahash::RandomState>,
}

/// The situations that were interned, the percepts that are needed, and the effort that was spent.
type Notes = (Entries, BTreeSet<Label>, usize);

struct Packed<const N: usize> {
    layout: Layout,
    commands: Commands<N>,
    lanes: Lanes<N>,
}

pub(super) struct Context<const N: usize> {
    scratch: Scratch,
    enabled: Vec<u32>,
    /// Tokens, each with the state that the design's part in it leaves.
    untabled: Vec<(Label, State<N>)>,
    bytes: Vec<u8>,
}

impl<'a, const N: usize> Product<'a, N> {
    /// With no layout, every situation is interned.
    pub fn new(judge: Judge<'a>, layout: Option<Layout>, limits: Limits<'a>, is_layered: bool) -> Self {
        let machine = judge.machine;
        let compile = |layout: Layout| {
            // Effort is counted by the judge, so it must see the crowded markings.
            let limit =
                |place: &crate::system::Place| place.capacity.min(limits.effort.map_or(u32::MAX, |_| place.crowd - 1));
            let mut commands = Commands::new(&machine.stepper, &layout.design, limit);
            commands.defer(|command| {
                matches!(machine.stepper.transition(command.id).effect, Effect::Makes(label) if machine.lowered.awaited.contains_key(&label))
            });
            let usual = |command: &Command<N>| {
                let label = command.label.filter(|_| command.is_certain && command.twin_bit == 0)?;
                let (field, from, to) = layout.reference.usual_step(label)?;
                Some(Usual { label, field, from, to })
            };
            Packed { lanes: Lanes::new(&commands, &layout.design, usual), layout, commands }
        };
        let effort_of_one_step = limits.effort.map_or(usize::MAX, |_| super::EFFORT_OF_ONE_STEP);
        Self {
            judge,
            packed: layout.map(compile),
            interner: Interner::new(limits.supervisor, limits.is_followed),
            limits,
            effort_of_one_step,
            is_layered,
            may_go_round: false,
            effort: AtomicUsize::new(0),
            noted_effort: AtomicUsize::new(0),
            needed_percepts: DashSet::default(),
        }
    }

    /// Whether anything but the opening had to be interned, as a set of markings must be.
    pub fn has_sets(&self) -> bool {
        self.interner.len() > usize::from(self.judge.start.is_none())
    }

    /// The optional percepts without which the design may not go on.
    pub fn needed_percepts(&self) -> BTreeSet<Label> {
        let met = self.needed_percepts.iter().map(|label| *label);
        match self.limits.symmetry {
            Some(symmetry) => symmetry.like_labels(met),
            None => met.collect(),
        }
    }

    /// The runs of the design that paths through this space stand for.
    pub fn real_runs(&self, paths: BTreeMap<Class, Vec<Label>>) -> BTreeMap<Class, Vec<Label>> {
        match self.limits.symmetry {
            Some(symmetry) => symmetry.real_runs(self.judge, paths),
            None => paths,
        }
    }

    /// What a search of this space says of the design.
    pub fn real_counts(&self, mut reached: Reached) -> Reached {
        self.limits.symmetry.iter().for_each(|symmetry| symmetry.share_out(&mut reached));
        reached
    }

    /// Gives the edges of a state in which the design is sure to go on and each token leaves it in one packed marking.
    /// For any other state it says no, and what it gave must be taken back.
    #[inline(always)]
    fn short_cut(&self, context: &mut Context<N>, state: &State<N>, out: &mut Successors<N>) -> bool {
        let Some(Packed { layout, commands, lanes }) = &self.packed else { return false };
        if state[0] & INTERNED != 0 || !layout.reference.is_clear(state) {
            return false;
        }
        let Some(unusual) = lanes.fire_usual(commands, state, &mut context.enabled, out) else { return false };
        let (mut goes_on, mut twins, mut clashes) = (out.targets().next().is_some(), 0, 0);
        context.untabled.clear();
        for &number in unusual {
            let command = &commands.all()[number as usize];
            let Some(label) = command.label else { return false };
            let step = layout.reference.step(label, state);
            if step.is_none() && command.is_given {
                continue;
            }
            let Some(next) = commands.fire(command, state) else { return false };
            goes_on |= command.is_certain;
            (twins, clashes) = (twins | command.twin_bit, clashes | twins & command.twin_bit);
            match step {
                Some(step) => out.edge(label, step.apply(next)),
                None => context.untabled.push((label, next)),
            }
        }
        let is_plain = goes_on && clashes == 0;
        if is_plain && !context.untabled.is_empty() {
            self.ask_monitor(context, layout, state, out);
        }
        is_plain
    }

    /// Gives what comes of the tokens for which the monitor's tables have no entry.
    #[inline(never)]
    fn ask_monitor(&self, context: &mut Context<N>, layout: &Layout, state: &State<N>, out: &mut Successors<N>) {
        let outlook = self.judge.monitor.outlook(&[layout.reference.unpack(state)]);
        let mut prospect = Prospect::default();
        for &(label, mut next) in &context.untabled {
            if let [only] = outlook.taking(label) {
                layout.reference.pack(&only.to, &mut next);
                out.edge(label, next);
            } else {
                let markings = vec![layout.design.unpack(&next)];
                self.judge.take(&mut context.scratch, Phase::Conforming, &outlook, label, markings, &mut prospect);
            }
        }
        self.give(context, prospect, out);
    }

    #[inline(never)]
    fn ask_judge(&self, context: &mut Context<N>, state: &State<N>, out: &mut Successors<N>) {
        let now = self.situation(state);
        let mut prospect = self.judge.prospect(&mut context.scratch, &now);
        self.limits.guide.iter().for_each(|guide| guide.steer(&now, &mut prospect));
        self.give(context, prospect, out);
    }

    fn give(&self, context: &mut Context<N>, prospect: Prospect, out: &mut Successors<N>) {
        for (label, mut next) in prospect.next {
            self.limits.symmetry.iter().for_each(|symmetry| _ = symmetry.sort(&mut next));
            out.edge(label, self.state(&next, &mut context.bytes));
        }
        for (ending, label) in prospect.endings {
            out.ending(ending.class(), label);
        }
        prospect.needed_percepts.iter().for_each(|&label| _ = self.needed_percepts.insert(label));
        match std::mem::take(&mut context.scratch.effort) {
            0 => {}
            effort => drop(self.effort.fetch_add(effort, Relaxed)),
        }
    }

    fn state(&self, situation: &Situation, bytes: &mut Vec<u8>) -> State<N> {
        let mut state = [0; N];
        if let (Some(Packed { layout, .. }), Phase::Conforming, [marking], [position]) =
            (&self.packed, situation.phase, &situation.markings[..], &situation.positions[..])
            && layout.design.pack(marking, &mut state)
        {
            layout.reference.pack(position, &mut state);
            return state;
        }
        state = [0; N];
        state[0] = self.interner.number(situation, bytes) << 1 | INTERNED;
        state
    }

    fn situation(&self, state: &State<N>) -> Situation {
        match &self.packed {
            Some(Packed { layout, .. }) if state[0] & INTERNED == 0 => Situation {
                phase: Phase::Conforming,
                markings: vec![layout.design.unpack(state)],
                positions: vec![layout.reference.unpack(state)],
            },
            _ => self.interner.situation(state[0] >> 1),
        }
    }
}

impl<const N: usize> Space<N> for Product<'_, N> {
    type Context = Context<N>;

    fn context(&self) -> Context<N> {
        let enabled = self.packed.as_ref().map(|packed| packed.lanes.buffer()).unwrap_or_default();
        Context {
            scratch: self.judge.machine.stepper.scratch(self.effort_of_one_step),
            enabled,
            untabled: Vec::new(),
            bytes: Vec::new(),
        }
    }

    fn initial(&self) -> State<N> {
        self.state(&self.judge.opening(), &mut Vec::new())
    }

    fn labels(&self) -> usize {
        // The way to a goal has edges that stand for no token.
        self.judge.machine.labels() + usize::from(self.judge.goal.is_some())
    }

    #[inline(always)]
    fn successors(&self, context: &mut Context<N>, state: &State<N>, out: &mut Successors<N>) {
        if !self.short_cut(context, state, out) {
            out.retract();
            self.ask_judge(context, state, out);
        }
    }

    fn is_layered(&self) -> bool {
        self.is_layered
    }

    fn may_go_round(&self) -> bool {
        self.may_go_round
    }

    fn tells_lengths(&self, class: Class) -> bool {
        (self.limits.guide.is_some() || self.judge.start.is_some()) && Ending::of(class).conforms()
    }

    fn stops_at(&self, class: Class) -> bool {
        matches!(Ending::of(class), Ending::Cut(cut) if (self.limits.stops_at)(cut))
    }

    fn is_spent(&self) -> bool {
        self.limits.effort.is_some_and(|most| self.effort.load(Relaxed) > most)
    }

    fn take_notes(&self, _: &mut dyn Iterator<Item = &mut Context<N>>) -> Vec<u8> {
        let effort = self.effort.load(Relaxed);
        let notes: Notes =
            (self.interner.tell(), self.needed_percepts(), effort - self.noted_effort.swap(effort, Relaxed));
        if notes == Notes::default() { Vec::new() } else { to_bytes(&notes) }
    }

    fn read_notes(&self, mut notes: &[u8]) {
        let (situations, needed_percepts, effort): Notes = take(&mut notes);
        self.interner.learn(situations);
        needed_percepts.into_iter().for_each(|label| _ = self.needed_percepts.insert(label));
        self.effort.fetch_add(effort, Relaxed);
        self.noted_effort.fetch_add(effort, Relaxed);
    }

    fn spell(&self, class: Class) -> Vec<u32> {
        match (Ending::of(class), self.limits.guide.and_then(Guide::handovers)) {
            (Ending::Divides(number), Some(handovers)) => handovers.spell(number),
            _ => vec![class],
        }
    }

    fn class_spelled(&self, spelling: &[u32]) -> Class {
        let handovers = self.limits.guide.and_then(Guide::handovers);
        handovers.and_then(|handovers| handovers.spelled(spelling)).map_or(spelling[0], Ending::class)
    }
}
